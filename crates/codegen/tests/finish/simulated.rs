//! Finished code under the simulator's hazard checker, which shares no logic with the scoreboard.

use xebec_isa::Type::*;
use xebec_isa::{Annotation, Condition, MathFunction, Source, audit, encode};
use xebec_sim::{Argument, Entry, Fault, FaultKind, Launch, Memory};
use xebec_witness::{Ocloc, require};
use xebec_zebin::{Kernel, Program};

use super::relist::relist;
use super::*;

const KERNEL: &str = "
kernel void mix(global int *data, global int *total, local int *shared) {
    int id = get_global_id(0), value = data[id];
    shared[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < (value & 7); k++) {
        int other = shared[(id + k * value) & 63];
        if (other % 3 == 0)
            sum += sqrt((float)other) / (k + 1);
        else if (other & 4)
            atomic_add(total, mul_hi(other, 0x1234567));
        else
            value += other * id;
    }
    data[id] = value + (int)sum;
}";

fn run_mix(binary: &Program, entry: Entry) -> [Vec<u8>; 2] {
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(binary, &mut memory).unwrap();
    let input: Vec<u8> = (0..128_u32).flat_map(|index| (index * 7919 % 1000).to_le_bytes()).collect();
    let buffers = [memory.create_from(&input).unwrap(), memory.create_from(&[0; 4]).unwrap()];
    let arguments = vec![Argument::Buffer(buffers[0]), Argument::Buffer(buffers[1]), Argument::Local(256)];
    let mut launch = Launch::new("mix", &[128], arguments).with_local_size(&[64]);
    launch.options.entry = Some(entry);
    program.run(&memory, &launch).unwrap();
    buffers.map(|buffer| memory.read(buffer))
}

#[test]
fn igcs_kernels_give_the_same_results_with_our_scoreboard() {
    require!(Ocloc);
    for width in [8, 16, 32] {
        let theirs = Program::read(&Ocloc::default().simd(width).compile_source(KERNEL).unwrap()).unwrap();
        let expected = run_mix(&theirs, Entry::DriverIds);
        assert_ne!(expected[1], [0; 4]);
        for wait_for_everything in [false, true] {
            let mut ours = theirs.clone();
            let Kernel { code, execution_env, .. } = &mut ours.kernels[0];
            let entry = &mut execution_env.offset_to_skip_per_thread_data_load;
            let done =
                finish(relist(code, *entry), &DG2, Options { wait_for_everything, ..Options::default() }).unwrap();
            audit::round_trip(&done.bytes, &DG2).unwrap();
            (*code, *entry) = (done.bytes, done.second_entry_offset.unwrap());
            assert_eq!(
                [Entry::DriverIds, Entry::HardwareIds].map(|entry| run_mix(&ours, entry)),
                [(); 2].map(|()| expected.clone())
            );
        }
    }
}

/// Arithmetic, `math` and local memory on a few registers, with jumps forward and loops that end.
fn random_listing(seed: u64) -> Listing {
    const ADDRESS: u8 = 100;
    const FUEL: u8 = 101;
    let mut random = fastrand::Rng::with_seed(seed);
    let registers = 2..2 + random.u8(3..30);
    let mut body = vec![
        Instruction::mov(8, r(ADDRESS).destination(UD), Source::ud(0)).no_mask(),
        Instruction::mov(1, r(FUEL).destination(D), Source::d(6)).no_mask(),
        Instruction::mov(8, r(127).destination(UD), r(0).vector(UD)).no_mask(),
    ];
    let mut jumps = Vec::new();
    let mut starts = Vec::new();
    for step in 0..80 {
        starts.push(body.len() as u32);
        let [to, a, b] = [(); 3].map(|()| random.u8(registers.clone()));
        let (ty, flag) = (if random.bool() { D } else { F }, Flag(random.u8(0..3)));
        let instruction = match random.u8(0..12) {
            0 => Instruction::math(MathFunction::Inverse, 8, r(to).destination(F), r(a).vector(F)).no_mask(),
            1 => access(Operation::Load, Space::Local, Cache::Default, ADDRESS, to),
            2 => access(Operation::Store, Space::Local, Cache::Default, ADDRESS, a),
            3 => Instruction::compare(8, Condition::Less, flag, r(a).vector(ty), r(b).vector(ty)).no_mask(),
            4 => add(ty, to, a, b).predicated(flag, false),
            5 => Instruction::mov(1, r(to).at(4 * (a % 8)).destination(ty), r(a).at(4 * (b % 8)).scalar(D)).no_mask(),
            6 => Instruction { lanes: 16, ..add(ty, to & !1, a & !1, b & !1) },
            7 => {
                jumps.push((body.len(), random.usize(step + 1..=(step + 8).min(80))));
                jump().predicated(flag, random.bool())
            }
            8 if random.bool() => {
                let burn =
                    Instruction::binary(Opcode::Add, 1, r(FUEL).destination(D), r(FUEL).scalar(D), Source::w(-1));
                body.push(burn.no_mask().with_condition(Condition::Greater, Flag(3)));
                jumps.push((body.len(), random.usize(step.saturating_sub(12)..=step)));
                jump().predicated(Flag(3), false)
            }
            _ => add(ty, to, a, b),
        };
        body.push(instruction);
    }
    starts.push(body.len() as u32);
    jumps.into_iter().fold(listing(&body), |listing, (from, step)| jumping(listing, from, starts[step]))
}

/// Runs 16 threads, whose different junk sends them down different paths.
fn run_bare(code: Vec<u8>) -> Result<(), Fault> {
    let mut kernel = Kernel { name: "bare".into(), code, ..Kernel::default() };
    (kernel.execution_env.simd_size, kernel.execution_env.grf_count, kernel.execution_env.slm_size) = (8, 128, 1024);
    let mut binary = Program { kernels: vec![kernel], ..Program::default() };
    binary.target.product_family = DG2.product_family;
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(&binary, &mut memory)?;
    let mut launch = Launch::new("bare", &[128], Vec::new()).with_local_size(&[128]);
    launch.options.serial = true;
    program.run(&memory, &launch).map(drop)
}

#[test]
fn random_listings_have_no_hazard() {
    for seed in 0..400 {
        let code =
            finish(random_listing(seed), &DG2, Options { wait_for_everything: seed % 20 == 0, ..Options::default() })
                .unwrap();
        run_bare(code.bytes).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

#[test]
fn random_listings_have_no_hazard_in_pieces() {
    for seed in 0..400 {
        let options = Options { wait_for_everything: seed % 11 == 0, ..Options::default() };
        let [_, code] = whole_and_in_pieces(random_listing(seed), 1 + seed as usize % 12, &DG2, options);
        run_bare(code.bytes).unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
    }
}

#[test]
fn the_same_listings_have_hazards_without_their_distances() {
    for seed in 0..5 {
        let mut code = Vec::new();
        for instruction in finished(random_listing(seed), Options::default()) {
            let annotation = Annotation { distance: None, ..instruction.annotation };
            encode(&instruction.annotated(annotation), &DG2).unwrap().append_to(&mut code);
        }
        assert_eq!(run_bare(code).unwrap_err().kind, FaultKind::Hazard);
    }
}

//! `xebec reduce`, and `xebec run --check-result`, which judges its candidates.

use xebec_ir::interpreter::{Argument, Launch};
use xebec_ir::{Binary, Function, Op};
use xebec_pipeline::{Input, Options};
use xebec_reduce::Reference;
use xebec_witness::require;

use crate::folder::Folder;

/// Only the shift in `mix` matters to the planted fault.
const SOURCE: &str = "
constant int weights[4] = {3, -5, 7, -11};
typedef struct { int sum; short last; } Tally;
__attribute__((noinline)) int mix(int value, int unused, Tally *tally) {
    switch (value & 3) {
        case 0: tally->last = value; break;
        case 1: tally->sum ^= (value - 100) >> 2; break;
        default: tally->sum += weights[value & 3];
    }
    return tally->sum + tally->last;
}
kernel void other(global float *out) { out[get_global_id(0)] *= 2; }
kernel void k(global int *out) {
    int id = get_global_id(0), table[4];
    Tally tally = {id, 1};
    for (int i = 0; i < 4; i++) table[i] = mix(id + i, i, &tally);
    out[id] = id % 2 ? table[id & 3] : tally.sum;
}";

fn forget_signs(function: &mut Function) {
    let shifts = function.values.values_mut().filter(|instruction| instruction.op == Op::Binary(Binary::AShr));
    shifts.for_each(|shift| shift.op = Op::Binary(Binary::LShr));
}

/// Whether the kernel `k` is defined, and its binary gives another result.
fn is_miscompiled(text: &str, options: &Options) -> Option<bool> {
    let mut module = xebec_llvm::parse(text).expect("every candidate is valid");
    xebec_opt::make_interpretable(&mut module).unwrap();
    let (launch, arguments) = (Launch { step_limit: 10_000, ..Launch::new(&[4], &[4]) }, [Argument::words(&[0; 4])]);
    let kernel = module.kernels().find(|(_, kernel)| kernel.name == "k")?.1;
    let reference = Reference::new(&module, kernel, &launch, &arguments).ok()?;

    let build = xebec_pipeline::build(Input { bytes: text.as_bytes(), path: None }, options).unwrap();
    let mut memory = xebec_sim::Memory::new();
    let program = xebec_sim::Program::load(&build.program, &mut memory).unwrap();
    let buffer = memory.create(16).unwrap();
    let mut launch = xebec_sim::Launch::new("k", &[4], vec![xebec_sim::Argument::Buffer(buffer)]);
    launch.options.step_limit = 100_000;
    program.run(&memory, &launch).ok()?;
    Some(reference.first_difference(&[Argument::Buffer(memory.read(buffer))]).ok()?.is_some())
}

#[test]
fn a_planted_fault_is_cut_down_to_its_instruction() {
    require!(Clang);
    let mut planted = Options::default();
    planted.optimizer.appended = Some(("promote-private", forget_signs));
    let input = Input { bytes: SOURCE.as_bytes(), path: None };
    let module = xebec_pipeline::read(input, &planted, xebec_pipeline::Reach::Everything, &mut String::new()).unwrap();
    assert_eq!(is_miscompiled(&xebec_llvm::print(&module), &planted), Some(true));

    let small = xebec_reduce::reduce(module, |text| Ok::<_, ()>(is_miscompiled(text, &planted) == Some(true))).unwrap();
    let instructions = small.lines().filter(|line| line.starts_with("  ")).count();
    assert!(small.contains(" ashr ") && instructions <= 8 && small.matches("define").count() == 1, "{small}");
    assert_eq!(is_miscompiled(&small, &planted), Some(true));
    assert_eq!(is_miscompiled(&small, &Options::default()), Some(false), "{small}");
}

#[test]
fn a_command_judges_by_its_message_or_by_its_status() {
    require!(Clang);
    let folder = Folder::new();
    let greedy =
        "kernel void greedy(global int *out) { local int all[1 << 20]; all[out[0]] = out[3]; out[1] = all[out[2]]; }";
    folder.write("k.cl", [SOURCE, greedy].join("\n"));
    let reduce = |flags: &str, command: &[&str]| {
        let output = folder.command(&format!("reduce k.cl {flags} --")).args(command).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    };
    reduce("-o small.ll --message local", &[env!("CARGO_BIN_EXE_xebec"), "build", "./k.cl", "-o", "out"]);
    folder.fail("build small.ll", 1, "bytes of local memory");
    let small = String::from_utf8(folder.read("small.ll")).unwrap();
    assert!(small.lines().count() < 20 && !small.contains("mix"), "{small}");

    reduce("", &["grep", "-q", "fmul"]);
    let small = String::from_utf8(folder.read("reduced.ll")).unwrap();
    assert!(small.lines().count() < 20 && small.contains("fmul"), "{small}");

    folder.fail("reduce k.cl -- grep -q fdiv", 1, "does not show the failure");
    folder.fail("reduce k.cl -- ./absent", 1, "cannot run ./absent");
    folder.fail("reduce k.cl -o k.cl -- true", 2, "would be overwritten");
}

#[test]
fn a_result_is_held_to_the_interpreters_only_where_it_is_defined() {
    let folder = Folder::new();
    let run = "run k.ll --kernel k --global 4 --local 4 --arg zeros:u32:4 --check-result";
    let write = |body: &str| {
        let start = "%variable = alloca i32\n %id = call i32 @xebec.global_id.x()
            %own = getelementptr i32, ptr addrspace(1) %out, i32 %id";
        folder.write(
            "k.ll",
            format!("define spir_kernel void @k(ptr addrspace(1) %out) {{\n{start}\n{body}\nret void\n}}"),
        );
    };
    let agrees = |body: &str| {
        write(body);
        let output = folder.command(run).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "The result is the interpreter's.\n", "{body}");
    };
    let fails = |body: &str, words: &str| {
        write(body);
        folder.fail(run, 1, words);
    };
    agrees("store i32 %id, ptr addrspace(1) %own");
    agrees("%junk = load volatile i32, ptr %variable\n store i32 %junk, ptr addrspace(1) %own");
    agrees("%address = ptrtoint ptr addrspace(1) %own to i32\n store i32 %address, ptr addrspace(1) %own");
    agrees("%old = atomicrmw add ptr addrspace(1) %out, i32 %id monotonic");
    let (store, load) = ("store i32 %id, ptr addrspace(1) %own\n", "\n%first = load i32, ptr addrspace(1) %out\n");
    agrees(&format!("{store} call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.global() {load}"));
    fails(&format!("{store} {load}"), "work-item [1, 0, 0]: it races with work-item [0, 0, 0]");
    fails("store i32 %id, ptr addrspace(1) %out", "it races");
    fails("%part = udiv i32 1, %id", "it divides by zero");
    let guarded = "%junk = load volatile i32, ptr %variable\n %is = icmp ne i32 %junk, -842150451
        br i1 %is, label %yes, label %end\n yes:\n store i32 1, ptr addrspace(1) %own\n br label %end\n end:";
    fails(guarded, "its path depends on an undefined value");

    // The compiler may fuse these, and the interpreter does not.
    let fused = "%real = uitofp i32 %id to float\n %x = fadd float %real, 4097.0\n %square = fmul contract float %x, %x
        %rest = fadd contract float %square, -16777216.0\n store float %rest, ptr addrspace(1) %own";
    fails(fused, "the result differs from the interpreter's: word 0 of `out`");
}

//! IGC's code for calls of every kind.

use std::sync::OnceLock;

use xebec_isa::{DG2, File, Opcode, PVC, TGL, Target};
use xebec_sim::{Argument, Fault, FaultKind, Launch};
use xebec_witness::{Ocloc, Tool, available, llvm};
use xebec_zebin::Program;

use crate::support::{Device, random_dwords, run_listing};

const ITEMS: u32 = 140;
const TOOLS: [Tool; 4] = [Tool::Ocloc, Tool::Clang, Tool::Opt, Tool::LlvmSpirv];

/// IGC compiles stack calls at no greater width.
fn compile(text_for: impl Fn(&Target) -> String) -> Vec<Program> {
    let extensions = "--spirv-ext=+SPV_INTEL_function_pointers,+SPV_INTEL_variable_length_array";
    let at_width = |(target, simd): (&Target, u32)| {
        let spirv = llvm::text_to_spirv(&text_for(target), &[extensions]).unwrap();
        // Without the option, this release's prologue does not ask for the implicit arguments that its functions read.
        let ocloc = Ocloc::default().simd(simd).variable("IGC_VISAOptions", "-emitCrossThreadOffR0Reloc");
        Program::read(&ocloc.device(target.ocloc_name).compile_spirv(&spirv).unwrap()).unwrap()
    };
    [(&DG2, 8), (&DG2, 16), (&TGL, 16), (&PVC, 16)].map(at_width).into()
}

fn target_of(binary: &Program) -> &'static Target {
    Target::of_families(binary.target.product_family, binary.target.core_family).unwrap()
}

fn binaries() -> &'static [Program] {
    static BINARIES: OnceLock<Vec<Program>> = OnceLock::new();
    if !available(&TOOLS) {
        return &[];
    }
    BINARIES.get_or_init(|| {
        compile(|target| {
            // IGC 1.0.12504 crashes on a work-item query in a function for TGL, and miscompiles one for PVC.
            let queries = if target == &DG2 { "-DQUERIES" } else { "-UQUERIES" };
            let flags = ["-cl-std=CL2.0", "-fno-slp-vectorize", queries];
            let text = llvm::source_to_text(include_str!("calls.cl"), &flags).unwrap();
            // clang makes function pointers generic, and IGC drops the relocations of a table of such.
            text.replace(" addrspace(4)", "").replace("addrspacecast", "bitcast")
        })
    })
}

fn run(binary: &Program, kernel: &str, input: &[u32]) -> Result<Vec<u32>, Fault> {
    let mut device = Device::new(binary);
    let (out, input) = (device.buffer(&[0; ITEMS as usize]), device.buffer(input));
    let launch = Launch::new(kernel, &[ITEMS], vec![Argument::Buffer(out), Argument::Buffer(input)]);
    device.run(&launch.with_local_size(&[ITEMS / 2])).map(|_| device.dwords(out))
}

fn expect(binaries: &[Program], kernel: &str, answer: impl Fn(u32) -> u32) {
    let input = random_dwords(ITEMS as usize);
    for binary in binaries {
        let output = run(binary, kernel, &input).unwrap_or_else(|fault| panic!("{fault}"));
        assert_eq!(output, input.iter().map(|&n| answer(n)).collect::<Vec<_>>());
    }
}

/// Where a kernel's direct calls are, or those through a register.
fn calls_of(binary: &Program, kernel: &str, by_pointer: bool) -> Vec<u32> {
    let is_wanted = |each: &xebec_isa::Instruction| {
        matches!(each.opcode, Opcode::Call | Opcode::Calla)
            && each.sources[0].operand.is_in(File::General) == by_pointer
    };
    let instructions = xebec_isa::decode_all(&binary.kernel(kernel).unwrap().code, target_of(binary));
    instructions.filter(|(_, each)| each.as_ref().is_ok_and(is_wanted)).map(|(at, _)| at).collect()
}

#[test]
fn subroutines_in_a_divergent_loop() {
    if !available(&[Tool::Ocloc]) {
        return;
    }
    let source = "
        __attribute__((noinline)) uint halve(uint n) { if (n & 1) return 3 * n + 1; return n / 2; }
        __attribute__((noinline)) uint walk(uint n) { for (uint left = n % 7; left; left--) n = halve(n); return n; }
        kernel void walks(global uint *out, global const uint *in) {
            uint n = in[get_global_id(0)];
            out[get_global_id(0)] = n & 8 ? walk(n) : halve(n);
        }";
    let halve = |n: u32| if n & 1 == 1 { n.wrapping_mul(3).wrapping_add(1) } else { n / 2 };
    // The setting forces subroutines, or stack calls.
    for (target, stack) in [&DG2, &TGL, &PVC].into_iter().flat_map(|target| [(target, false), (target, true)]) {
        let ocloc = Ocloc::default().variable("IGC_FunctionControl", if stack { 3 } else { 2 });
        let binary = crate::support::compile(target, ocloc, source);
        assert_eq!(binary.kernel("walks").unwrap().execution_env.has_stack_calls, stack);
        assert!(!calls_of(&binary, "walks", false).is_empty());
        expect(&[binary], "walks", |n| if n & 8 != 0 { (0..n % 7).fold(n, |n, _| halve(n)) } else { halve(n) });
    }
}

#[test]
fn a_table_in_constant_data_sends_lanes_to_different_functions() {
    fn ones(n: u32) -> u32 {
        if n == 0 { 0 } else { ones(n >> 1) * 3 + (n & 1) }
    }
    assert!(binaries().iter().all(|binary| binary.constants.relocations.len() == 3));
    expect(binaries(), "table", |n| [3 * (n >> 24), !(n >> 24), ones(n >> 24)][n as usize % 3]);
}

#[test]
fn a_function_calls_the_pointer_that_it_is_passed() {
    expect(binaries(), "passed", |n| [5, 5, n, n.wrapping_mul(9)][n as usize % 4]);
}

#[test]
fn both_eus_of_a_fused_pair_take_their_own_call() {
    for binary in binaries().iter().filter(|binary| target_of(binary).has_fused_eus) {
        let calls = calls_of(binary, "table", true);
        assert_eq!(calls.len(), 2);
        for offset in calls {
            let mut damaged = binary.clone();
            let kernel = damaged.kernels.iter_mut().find(|kernel| kernel.name == "table").unwrap();
            kernel.code[offset as usize] = 0;
            let fault = run(&damaged, "table", &random_dwords(ITEMS as usize)).unwrap_err();
            assert_eq!((fault.kind, fault.site.unwrap().offset), (FaultKind::InvalidInstruction, offset));
        }
    }
}

#[test]
fn mutual_recursion_with_pointers_into_callers_frames() {
    fn even(n: u32, trail: [u32; 4]) -> u32 {
        let own = [n, 2 * n, 3 * n, trail[n as usize % 4]];
        let odd = |n| if n == 0 { 1 } else { 2 * even(n - 1, own) + 1 };
        if n == 0 { own[3] } else { odd(n - 1) + own[n as usize % 3] }
    }
    expect(binaries(), "mutual", |n| even(n % 12, [7, 8, 9, 10]));
}

#[test]
fn variable_length_arrays() {
    if available(&TOOLS) {
        expect(&compile(|_| include_str!("variable_length.ll").into()), "squares", |n| (n % 8 / 2).pow(2) + n % 8);
    }
}

#[test]
fn functions_find_work_item_ids_in_the_implicit_arguments() {
    // The driver would make the first shape's ids itself, and have the hardware walk the second along Y first.
    let asking = binaries().iter().filter(|binary| target_of(binary) == &DG2);
    for (binary, local) in asking.flat_map(|binary| [[3, 5, 3], [3, 4, 2], [8, 2, 2]].map(|l| (binary, l))) {
        let (groups, offset) = ([2, 3, 2], [10, 20, 30]);
        let global = [0, 1, 2].map(|axis| local[axis] * groups[axis]);
        let answers = |at: u32| {
            let id = [at % global[0], at / global[0] % global[1], at / global[0] / global[1]];
            let sizes = |axis: usize| local[axis] << 12 | groups[axis] << 16 | global[axis] << 20 | 3 << 28;
            [0, 1, 2].map(|axis| (id[axis] % local[axis]) | (id[axis] + offset[axis]) << 4 | sizes(axis))
        };
        let expected: Vec<u32> = (0..global.iter().product()).flat_map(answers).collect();
        let mut device = Device::new(binary);
        let out = device.buffer(&vec![0; expected.len()]);
        let launch = Launch::new("queries_in_a_function", &global, vec![Argument::Buffer(out), Argument::Null]);
        device.run(&Launch { global_offset: offset, ..launch.with_local_size(&local) }).unwrap();
        assert_eq!(device.dwords(out), expected);
    }
}

fn assert_overflow(fault: Fault, words: &str) {
    let text = fault.to_string();
    assert!(["stack overflow", "the stack size is", words].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn either_stack_can_overflow() {
    for binary in binaries() {
        assert_eq!(run(binary, "large_frames", &[3, 9]).unwrap(), [6; ITEMS as usize]);
        assert_overflow(run(binary, "large_frames", &[1000, 9]).unwrap_err(), "private memory");
        assert_eq!(run(binary, "small_frames", &[2]).unwrap(), [4; ITEMS as usize]);
        assert_overflow(run(binary, "small_frames", &[100_000]).unwrap_err(), "scratch memory");
    }
}

#[test]
fn the_software_exception_is_an_overflow() {
    let set = |bit| {
        run_listing(&format!("(W) or (1|M0) cr0.1<1>:ud cr0.1<0;1,0>:ud {bit}:ud {{A@1}}\n(W) sync.nop null {{A@1}}"))
    };
    if let Some((raised, other)) = set("0x20000000").zip(set("0x2000")) {
        assert_overflow(raised.unwrap_err(), "software exception");
        other.unwrap();
    }
}

#[test]
fn a_relocation_reaches_only_global_functions_of_one_section() {
    for binary in binaries() {
        let refusal = |change: fn(&mut xebec_zebin::Symbol)| {
            let mut changed = binary.clone();
            changed.symbols.iter_mut().filter(|symbol| symbol.name == "flip").for_each(change);
            xebec_sim::Program::load(&changed, &mut xebec_sim::Memory::new()).err().unwrap().detail
        };
        assert!(refusal(|symbol| symbol.global = false).contains("`flip`, which is not global"));
        assert!(refusal(|symbol| symbol.section = xebec_zebin::Section::Text(0)).contains("more than one section"));
    }
}

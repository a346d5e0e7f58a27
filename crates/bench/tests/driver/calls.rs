//! The driver links a binary with function pointers, and gives its functions the implicit arguments.

use std::collections::HashMap;

use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_witness::opencl::Host;
use xebec_witness::{Ocloc, llvm, require};
use xebec_zebin::{IMPLICIT_ARGUMENTS_SYMBOL, Kernel, Program, RelocationKind, SHARED_FUNCTIONS_KERNEL, Section};

use crate::capture::{self, PAGE};
use crate::{call, check, ours};

/// Groups that the hardware walks along X, that it walks along Y, and whose ids the driver makes.
const SHAPES: [&[u32]; 3] = [&[20], &[5, 8], &[3, 5, 6]];

/// The numbers in the table tell its page from the others.
const SOURCE: &str = "
    #pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
    typedef int (*step)(int);
    __attribute__((noinline)) int triple(int n) { return 3 * n; }
    __attribute__((noinline)) int place(int n) { return n + get_global_id(0) + get_num_groups(1); }
    __attribute__((noinline)) int again(int n) {
        step volatile next = n & 1 ? AGAIN : triple;
        return next(n / 2) + 1;
    }
    constant struct { long number; step function; } table[3] = {{0x1234567, triple}, {0x2345678, place}, {0x3456789, again}};
    kernel void through_pointers(global int *out, int value) {
        step volatile last = place;
        size_t id = get_global_id(0);
        out[id] = last(table[id % 3].function(value)) + table[id % 3].number;
    }";

/// `again` is the function whose address the function `again` takes.
fn text(again: &str) -> String {
    // clang makes function pointers generic, and IGC drops the relocations of a table of such.
    let text = llvm::source_to_text(SOURCE, &["-cl-std=CL2.0", &format!("-DAGAIN={again}")]).unwrap();
    text.replace(" addrspace(4)", "").replace("addrspacecast", "bitcast")
}

/// Every field must hold its symbol's offset plus one address for the symbol's section, which starts a page.
fn check_relocations(program: &Program, memory: &[u8]) {
    let code = program.kernels.iter().map(|kernel| (&kernel.code, &kernel.relocations, Some(kernel)));
    let mut bases = HashMap::new();
    for (bytes, relocations, kernel) in code.chain([(&program.constants.bytes, &program.constants.relocations, None)]) {
        let (is_data, has_stack) = (kernel.is_none(), kernel.is_some_and(Kernel::has_implicit_arguments));
        let loaded = capture::section(memory, bytes, relocations).expect("the section is loaded");
        let mut to_functions = 0;
        for relocation in relocations {
            let field = |bytes: &[u8]| u32::from_le_bytes(bytes[relocation.offset as usize..][..4].try_into().unwrap());
            if relocation.symbol == IMPLICIT_ARGUMENTS_SYMBOL {
                assert_eq!(field(loaded), if has_stack { 96 } else { field(bytes) });
            } else if relocation.kind != RelocationKind::AddressHigh {
                let symbol = program.symbol(&relocation.symbol).unwrap();
                let added = if is_data { field(bytes) } else { 0 };
                let base = field(loaded).wrapping_sub(added + symbol.offset as u32);
                assert!(base != 0 && (base as usize).is_multiple_of(PAGE), "{relocation:?}: {base:#x}");
                assert_eq!(*bases.entry(symbol.section).or_insert(base), base, "{relocation:?}");
                to_functions += usize::from(matches!(symbol.section, Section::Text(_)));
            }
        }
        assert!(to_functions >= if is_data { 3 } else { 1 });
    }
}

fn check_binary(target: &Target, binary: &[u8], groups: &[&[u32]]) {
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    let program = Program::read(binary).unwrap();
    assert!(program.kernels.iter().any(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL));
    assert_eq!(program.kernel("through_pointers").unwrap().has_implicit_arguments(), target.loads_own_payload);
    for group in groups {
        check_relocations(&program, &check(&host, binary, &call("through_pointers", group)).1);
    }
}

fn check_ours(target: &Target, again: &str, simd: u32, groups: &[&[u32]]) {
    // A capture holds the stacks of all 4,096 threads.
    check_binary(target, &ours(text(again).as_bytes(), target, simd, "-xebec-stack-size=16"), groups);
}

#[test]
fn the_driver_links_igcs_function_pointers_as_the_simulator_does() {
    require!(Ocloc, Driver, Clang, Opt, LlvmSpirv);
    // Without the option, this release's prologue does not ask for the implicit arguments that its functions read.
    let ocloc = Ocloc::default().variable("IGC_VISAOptions", "-emitCrossThreadOffR0Reloc");
    let spirv = llvm::text_to_spirv(&text("place"), &["--spirv-ext=+SPV_INTEL_function_pointers"]).unwrap();
    let mut program = Program::read(&ocloc.compile_spirv(&spirv).unwrap()).unwrap();
    // With IGC's stack sizes a capture would take most of a gigabyte.
    program
        .kernels
        .iter_mut()
        .flat_map(|kernel| &mut kernel.per_thread_memory_buffers)
        .for_each(|stack| stack.size = 64);
    check_binary(&DG2, &program.write().unwrap(), &SHAPES);
}

#[test]
fn the_driver_links_our_function_pointers() {
    require!(Driver, Clang);
    check_ours(&DG2, "place", 8, &SHAPES[1..]);
    check_ours(&DG2, "place", 16, &SHAPES);
}

#[test]
fn it_links_them_on_the_other_targets() {
    require!(Driver, Clang);
    check_ours(&TGL, "place", 16, &SHAPES[1..]);
    check_ours(&PVC, "place", 16, &SHAPES[1..]);
}

#[test]
fn the_driver_links_a_function_that_takes_its_own_address() {
    require!(Driver, Clang);
    check_ours(&DG2, "again", 16, &SHAPES[..1]);
}

#[test]
fn the_driver_takes_a_binary_with_line_tables() {
    require!(Driver, Clang);
    let binary = ours(SOURCE.as_bytes(), &DG2, 16, "-g -cl-std=CL2.0 -DAGAIN=place -xebec-stack-size=16");
    assert!(binary.windows(16).any(|name| name == b".rela.debug_line"));
    check_binary(&DG2, &binary, &SHAPES[..1]);
}

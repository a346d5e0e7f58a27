//! Our functions and IGC's call each other: each compiler's kernels run with the other's shared functions.

use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_sim::{Argument, Launch, Memory};
use xebec_witness::{Ocloc, llvm, require};
use xebec_zebin::{Program, SHARED_FUNCTIONS_KERNEL, Section, Symbol};

/// Two groups, each with a last thread that is partly empty.
const ITEMS: u32 = 44;

/// Here IGC 1.0.12504's function is wrong, so only its kernel is used, and ours gives the answer.
const MISCOMPILED: [(&str, u32, &str); 3] = [
    // It copies all 64 bytes of r0 to a place for 32.
    ("pvc", 16, "queries_case"),
    // It widens bytes in place, over those of the upper lanes.
    ("tgl", 16, "vectors_case"),
    // It reads the first lane's `char` from the stack for all lanes.
    ("tgl", 8, "many_case"),
];

fn shared_section(program: &Program) -> usize {
    program.kernels.iter().position(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL).unwrap()
}

fn splice(callers: &Program, callees: &Program) -> Program {
    let (to, from) = (shared_section(callers), shared_section(callees));
    let mut spliced = Program { functions: callees.functions.clone(), ..callers.clone() };
    spliced.kernels[to] = callees.kernels[from].clone();
    spliced.symbols.retain(|symbol| symbol.section != Section::Text(to));
    let moved = callees.symbols.iter().filter(|symbol| symbol.section == Section::Text(from));
    spliced.symbols.extend(moved.map(|symbol| Symbol { section: Section::Text(to), ..symbol.clone() }));
    spliced
}

fn run(binary: &Program, kernel: &str) -> Result<Vec<u8>, String> {
    let mut memory = Memory::new();
    let program = xebec_sim::Program::load(binary, &mut memory).unwrap();
    let mut rng = fastrand::Rng::with_seed(4);
    let input: Vec<u8> = (0..4 * (ITEMS + 1)).map(|_| rng.u8(..)).collect();
    let buffers = [memory.create(8 * ITEMS as usize).unwrap(), memory.create_from(&input).unwrap()];
    let launch = Launch::new(kernel, &[ITEMS], buffers.map(Argument::Buffer).into()).with_local_size(&[ITEMS / 2]);
    program.run(&memory, &launch).map_err(|fault| fault.to_string())?;
    Ok(memory.read(buffers[0]))
}

#[test]
fn our_functions_and_igcs_call_each_other() {
    call_each_other(&DG2, &[8, 16]);
}

#[test]
fn they_do_so_on_xe_lp() {
    call_each_other(&TGL, &[8, 16]);
}

#[test]
fn they_do_so_on_xe_hpc() {
    call_each_other(&PVC, &[16]);
}

fn call_each_other(target: &Target, widths: &[u32]) {
    require!(Ocloc, Clang, Opt, LlvmSpirv);
    // IGC 1.0.12504 crashes on a work-item query in a function whose kernel does not load its own payload.
    let queries = format!("-DQUERIES={}", u8::from(target.loads_own_payload));
    let text = llvm::source_to_text(include_str!("signatures.cl"), &["-cl-std=CL2.0", "-O1", &queries]).unwrap();
    let spirv = llvm::text_to_spirv(&text, &["--spirv-ext=+SPV_INTEL_function_pointers"]).unwrap();
    let mut failures = Vec::new();
    for &simd in widths {
        // Without the option, this release's prologue does not ask for the implicit arguments that its functions read.
        let ocloc = Ocloc::default()
            .device(target.ocloc_name)
            .simd(simd)
            .variable("IGC_VISAOptions", "-emitCrossThreadOffR0Reloc");
        let theirs = Program::read(&ocloc.compile_spirv(&spirv).unwrap()).unwrap();
        let mut options = xebec::Options::default();
        (options.target, options.simd) = (Some(target.name.into()), Some(simd));
        let ours = Program::read(&xebec::compile(text.as_bytes(), &options).unwrap().binary).unwrap();
        let mixtures =
            [("we call IGC", splice(&ours, &theirs)), ("IGC calls us", splice(&theirs, &ours)), ("ours", ours)];
        assert_eq!(theirs.entry_points().count(), include_str!("signatures.cl").matches("\nCASE(").count());
        for kernel in theirs.entry_points().map(|kernel| &kernel.name) {
            let is_miscompiled = MISCOMPILED.contains(&(target.name, simd, kernel));
            let expected = run(if is_miscompiled { &mixtures[2].1 } else { &theirs }, kernel).unwrap();
            for (mixture, binary) in &mixtures[usize::from(is_miscompiled)..] {
                match run(binary, kernel) {
                    Ok(output) if output == expected => {}
                    Ok(_) => failures.push(format!("{kernel}, SIMD{simd}, {mixture}: a different result")),
                    Err(fault) => failures.push(format!("{kernel}, SIMD{simd}, {mixture}: {fault}")),
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

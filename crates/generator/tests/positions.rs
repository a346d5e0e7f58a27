//! Source positions survive every pass.

use std::collections::BTreeSet;

use xebec_generator::{Cuts, generate};
use xebec_ir::{Function, Location, Module, Op, Position, Value};

/// Gives each instruction and each terminator a line of its own.
fn number_lines(module: &mut Module) {
    module.files.push("generated.cl".into());
    let mut functions = std::mem::take(&mut module.functions);
    let mut lines = 1..;
    let mut next = || module.add_position(Location { file: 0, line: lines.next().unwrap(), column: 0 });
    for function in functions.values_mut() {
        for block in function.layout.clone() {
            function[block].instructions.clone().into_iter().for_each(|value| function[value].position = next());
            function[block].position = next();
        }
    }
    module.functions = functions;
}

/// The instructions that do work on behalf of some line, and have none. Phis and a kernel's inputs belong to no line.
fn lost(function: &Function) -> Vec<Op> {
    let works = |op| !matches!(op, Op::Phi | Op::Alloca { .. } | Op::Argument { .. } | Op::BufferOffset(_));
    let is_lost = |&value: &Value| function[value].position == Position::default() && works(function[value].op);
    function.instructions().filter(is_lost).map(|value| function[value].op).collect()
}

fn effects(function: &Function) -> BTreeSet<u32> {
    let with_effects = function.instructions().filter(|&value| function[value].has_effects());
    with_effects.map(|value| function[value].position.0).collect()
}

#[test]
fn every_instruction_keeps_a_line_and_every_store_its_own() {
    let mut faults = BTreeSet::new();
    for seed in 0..60 {
        let case = generate(seed, &Cuts::default());
        let (mut module, mut options) = (case.module, xebec_pipeline::Options::default());
        options.add_build_options(case.build_options).unwrap();
        number_lines(&mut module);
        let written: BTreeSet<u32> = module.functions.values().flat_map(effects).collect();
        let optimizer = xebec_opt::Optimizer::new(module, xebec_pipeline::optimizer_settings(&options)).unwrap();
        let (id, _) = optimizer.module().kernels().next().unwrap();
        let mut known = 0;
        let lowered = optimizer.lower_watched(id, |pass, function| {
            let lost = lost(function);
            if lost.len() > known {
                faults.insert(format!("{pass} leaves instructions without a line"));
            }
            known = lost.len();
        });
        let xebec_opt::LoweredKernel { function, uses_stack, .. } = lowered.unwrap();
        let private = if uses_stack { xebec_ir::Surface::Flat } else { xebec_ir::Surface::Private };
        let is_global = |op| matches!(op, Op::Store(access) if access.surface != private);
        for store in function.instructions().filter(|&value| is_global(function[value].op)) {
            assert!(written.contains(&function[store].position.0), "seed {seed}: a store has another's line");
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

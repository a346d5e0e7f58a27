//! The ways to make a module smaller. None keeps its meaning, and the search drops a result that is not valid.

mod flow;
mod passes;
mod symbols;
mod values;

use std::ops::Range;

use xebec_ir::{Function, Module};

/// Changes a module at some of the places where it could.
pub type Edit = fn(&mut Module, &mut Sites);

/// From those that remove most to those that remove least.
pub const EDITS: &[Edit] = &[
    symbols::drop_exports,
    values::drop_positions,
    flow::empty_functions,
    values::drop_flags,
    |module, sites| flow::settle_branches(module, sites, false),
    |module, sites| flow::settle_branches(module, sites, true),
    flow::drop_cases,
    flow::merge_blocks,
    values::drop_effects,
    passes::run_passes,
    |module, sites| values::replace_with_constants(module, sites, 0),
    |module, sites| values::replace_with_operands(module, sites, 0),
    |module, sites| values::replace_with_operands(module, sites, 1),
    |module, sites| values::replace_with_operands(module, sites, 2),
    values::lift_phi_operands,
    flow::return_early,
    values::replace_with_earliest,
    |module, sites| values::replace_with_constants(module, sites, 1),
    |module, sites| values::replace_with_constants(module, sites, u64::MAX),
    |module, sites| flow::skip_blocks(module, sites, 0),
    |module, sites| flow::skip_blocks(module, sites, 1),
    values::zero_operands,
    symbols::drop_parameters,
    symbols::drop_results,
    symbols::drop_initial_values,
];

/// Numbers the places that an edit meets, and tells it which of them to change.
pub struct Sites {
    chosen: Range<usize>,
    next: usize,
}

impl Sites {
    pub fn new(chosen: Range<usize>) -> Self {
        Self { chosen, next: 0 }
    }

    /// How many places have been met.
    pub fn count(&self) -> usize {
        self.next
    }

    /// Whether to change the next place.
    fn take(&mut self) -> bool {
        self.next += 1;
        self.chosen.contains(&(self.next - 1))
    }
}

fn definitions(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    module.functions.values_mut().filter(|function| !function.layout.is_empty())
}

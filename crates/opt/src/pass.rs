//! What a pass is, and the one wrapper through which each runs.

use std::time::Instant;

use xebec_ir::{Block, Function, Invalid, Module, Position, Query, Refusal};

use crate::analysis::fingerprint::fingerprint;
use crate::lower::frames::LocalLayout;
use crate::{Optimizer, Settings, pipeline};

/// A named transformation of one function. Its file defines it as a constant, called `PASS` if it is the only one.
#[derive(Clone, Copy)]
pub struct Pass {
    /// Its name for `xebec opt --pass`.
    pub name: &'static str,
    /// One line for `xebec opt --list`.
    pub summary: &'static str,
    /// Takes valid IR and leaves valid IR, with no aliases. The function is not in the optimiser's module meanwhile.
    pub run: fn(&mut Unit, &Optimizer) -> Result<(), Refusal>,
}

/// A function on its way through the passes, with what they have found out about it.
pub struct Unit {
    /// The code.
    pub function: Function,
    /// Bytes of local memory given out so far.
    pub local_size: u32,
    /// Bytes of private memory given out so far.
    pub private_size: u32,
    /// Whether `lower-parameters` has run, so that this is a kernel or a callee on its way to the code generator.
    pub is_compiled: bool,
    /// Whether its group keeps private memory on the stack.
    pub uses_stack: bool,
    /// The local variables that its group has placed.
    pub locals: LocalLayout,
    /// The queries whose answers are its last parameters.
    pub passed_queries: Vec<Query>,
    /// The code as the verifier last saw it.
    pub verified: Option<Box<Function>>,
}

impl Unit {
    /// A function on its way in, which may have been lowered before.
    pub fn new(function: Function) -> Self {
        let sizes = function.kernel.as_ref().map(|kernel| (kernel.local_size, kernel.private_size));
        let (local_size, private_size) = sizes.unwrap_or_default();
        let (is_compiled, uses_stack, locals, passed_queries, verified) = Default::default();
        Self { function, local_size, private_size, is_compiled, uses_stack, locals, passed_queries, verified }
    }

    /// Most passes change nothing, and a comparison is much quicker than the verifier.
    #[cold]
    fn verify(&mut self, module: &Module) -> Result<(), Invalid> {
        if !self.verified.as_ref().is_some_and(|verified| is_same(verified, &self.function)) {
            xebec_ir::verify_function(module, &self.function)?;
            self.verified = Some(Box::new(self.function.clone()));
        }
        Ok(())
    }

    /// Tidies the function on its way out, and records in it the memory that it was given.
    pub fn finish(&mut self) {
        self.function.compact();
        if let Some(kernel) = &mut self.function.kernel {
            (kernel.local_size, kernel.private_size) = (self.local_size, self.private_size);
        }
    }
}

/// Whether the two are equal in all that the verifier reads.
fn is_same(old: &Function, new: &Function) -> bool {
    let is_same_block = |&block: &Block| {
        let (old, new) = (&old[block], &new[block]);
        (&old.instructions, &old.terminator, &old.predecessors)
            == (&new.instructions, &new.terminator, &new.predecessors)
    };
    (&old.parameters, old.result, &old.kernel, old.inlining, &old.attributes)
        == (&new.parameters, new.result, &new.kernel, new.inlining, &new.attributes)
        && (&old.layout, old.blocks.len()) == (&new.layout, new.blocks.len())
        && old.layout.iter().all(is_same_block)
        && *old.values == *new.values
}

/// An analysis that `xebec opt --print` can show.
#[derive(Clone, Copy)]
pub struct Printer {
    /// Its name for `xebec opt --print`.
    pub name: &'static str,
    /// One line for `xebec opt --list`.
    pub summary: &'static str,
    /// Whole lines about one function with a body.
    pub print: fn(&Function, &Module, &Settings) -> String,
}

impl Optimizer {
    /// Whether the user switched this pass off.
    pub(crate) fn is_off(&self, pass: &str) -> bool {
        self.settings.options.skipped.contains(pass)
    }

    /// Runs passes in order, timing, watching and verifying each on request.
    pub(crate) fn run<'a>(&self, passes: impl IntoIterator<Item = &'a Pass>, unit: &mut Unit) -> Result<(), Refusal> {
        for pass in passes {
            if self.is_off(pass.name) && pipeline::PLAIN_WHEN_OFF.iter().all(|plain| plain.name != pass.name) {
                continue;
            }
            let before = self.settings.options.list_changes.then(|| fingerprint(&unit.function));
            let start = self.settings.time.then(Instant::now);
            (pass.run)(unit, self)?;
            if let Some(start) = start {
                self.record_time(pass.name, start.elapsed());
            }
            if let Some((_, step)) = self.settings.options.appended.filter(|&(name, _)| name == pass.name) {
                step(&mut unit.function);
            }
            if before.is_some_and(|before| before != fingerprint(&unit.function)) {
                self.record_change(pass.name, &unit.function.name);
            }
            if (self.settings.verify || cfg!(debug_assertions))
                && let Err(invalid) = unit.verify(&self.module)
            {
                let reason = format!("internal error: the pass `{}` left invalid IR: {invalid}", pass.name);
                return Err(Refusal::new(&unit.function, Position::default(), reason));
            }
        }
        Ok(())
    }
}

//! The indirect group: the functions that are reached by their addresses, which all kernels share.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{self as ir, Calling, FunctionId, Module, Query, Refusal, Type};
use xebec_isa::Target;
use xebec_opt::{LoweredFunction, LoweredIndirect, LoweredKernel};

use super::Compiler;
use super::depth::{Depth, depth};
use super::link::Linker;
use crate::{Callee, Indirect, Needs, Options, Variant};

/// The width of functions that are reached by their addresses, unless a kernel requires another.
pub const INDIRECT_WIDTH: u8 = 16;
/// The workaround for calls through a register on fused EUs needs lanes 16 and up to be unused (IGC, `SWWA.cpp`).
const MAX_FUSED_INDIRECT_WIDTH: u8 = 16;

/// What kernels must know of the group.
#[derive(Default)]
pub struct IndirectGroup {
    /// The widths of its variants.
    pub widths: Vec<u8>,
    /// What a call through a pointer may need of its kernel.
    pub needs: Needs,
    /// The queries that it must answer for them.
    pub queries: Vec<Query>,
    /// How deep one such call can go by direct calls, at each width.
    pub depths: FxHashMap<u8, Depth>,
}

impl IndirectGroup {
    /// Chooses the widths. [`Compiler::compile_indirect`] fills in the rest.
    pub fn new(module: &Module, pointer_callers: &[FunctionId], target: &Target, options: &Options) -> Self {
        let usual = options.simd.unwrap_or(INDIRECT_WIDTH);
        let width = |(_, kernel): (_, &ir::Function)| {
            kernel.kernel.as_ref()?.required_sub_group_size.map_or(Some(usual), |size| u8::try_from(size).ok())
        };
        let counts =
            |(id, _): &(FunctionId, _)| pointer_callers.is_empty() || pointer_callers.binary_search(id).is_ok();
        let mut widths: Vec<u8> = module.kernels().filter(counts).filter_map(width).collect();
        widths.retain(|simd| target.simd_widths.contains(simd) && can_call_indirectly(*simd, target));
        widths.sort_unstable_by_key(|&simd| (simd != usual, simd));
        widths.dedup();
        if widths.is_empty() {
            widths.push(if can_call_indirectly(usual, target) { usual } else { INDIRECT_WIDTH });
        }
        Self { widths, ..Self::default() }
    }
}

impl Compiler<'_> {
    /// Compiles the functions that are reached by their addresses, if there are any. This comes before any kernel.
    pub fn compile_indirect(&mut self, lowered: &LoweredIndirect) -> Result<Option<Indirect>, Refusal> {
        let is_entry = |function: &&Arc<LoweredFunction>| function.function.attributes.calling == Calling::Indirect;
        if lowered.functions.is_empty() {
            return Ok(None);
        }
        // The driver wants a kernel here, although it never starts it.
        let mut placeholder = ir::Function::new("", Vec::new(), Type::Void);
        let entry = placeholder.add_block();
        placeholder.set_terminator(entry, ir::Terminator::Return(None));
        let mut placeholder = LoweredKernel {
            function: placeholder,
            local_size: 0,
            private_size: 0,
            uses_stack: false,
            callees: Vec::new(),
        };
        let assigned = self.stages().assign_alone(&mut placeholder)?;
        let compiled = self.stages().encode_alone(&placeholder, assigned)?;
        let mut linker = Linker::new(compiled.routine);

        let (mut variants, mut callees, mut needs) = (Vec::new(), Vec::new(), Needs::default());
        for &simd in &self.indirect.widths {
            let routines = self.routines(&lowered.functions, self.usual(simd))?;
            let entries = lowered.functions.iter().filter(is_entry).map(|function| function.id);
            self.indirect.depths.insert(simd, depth(&lowered.functions, &routines, entries).0);
            for function in &lowered.functions {
                let routine = &routines[&function.id];
                let (offset, size) = (linker.add(function.id, routine), routine.code.length as u32);
                needs |= routine.needs;
                if is_entry(&function) {
                    variants.push(Variant { function: function.id, simd: Some(simd), offset, size });
                } else {
                    callees.push(Callee { function: function.id, offset, size });
                }
            }
            linker.resolve();
        }
        // With several widths, a function's address is that of a table with a jump to each variant.
        let count = variants.len() / self.indirect.widths.len();
        for index in (0..count).filter(|_| self.indirect.widths.len() > 1) {
            let (function, offset) = (variants[index].function, linker.end());
            let targets = (0..self.indirect.widths.len()).map(|width| variants[width * count + index].offset);
            targets.for_each(|to| linker.add_jump(to, self.target));
            variants.push(Variant { function, simd: None, offset, size: linker.end() - offset });
        }
        self.indirect.needs = needs;
        self.indirect.queries = self.with_relayed_queries(Vec::new(), &lowered.functions);
        let (text, register_count) = (linker.finish(), self.target.register_count);
        Ok(Some(Indirect { text, widths: self.indirect.widths.clone(), register_count, variants, callees, needs }))
    }
}

pub fn can_call_indirectly(simd: u8, target: &Target) -> bool {
    !target.has_fused_eus || simd <= MAX_FUSED_INDIRECT_WIDTH
}

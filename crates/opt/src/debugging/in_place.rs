//! Puts the lowered kernels and callees back in their module, so that `--pass default` can print it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Calling, Function, FunctionId, Module, Op, Refusal, Type};

use crate::lower::at_entry;
use crate::lower::stack::FRAME_ALIGN;
use crate::optimizer::groups::has_frame;
use crate::{LoweredFunction, Optimizer};

impl Optimizer {
    /// Lowers every group, and puts the results in the module. A callee's further variants become functions of their own.
    pub(super) fn lower_in_place(&mut self) -> Result<(), Refusal> {
        let kernels = self.module.kernels().map(|(id, _)| Ok((id, self.lower(id)?)));
        let kernels = kernels.collect::<Result<Vec<_>, Refusal>>()?;
        let indirect = self.lower_indirect()?;
        let mut homes = Homes::default();
        homes.store(&mut self.module, &indirect.functions);
        for (id, kernel) in &kernels {
            let renamed = homes.store(&mut self.module, &kernel.callees);
            self.module.functions[*id] = redirected(&kernel.function, &renamed);
        }
        Ok(())
    }
}

/// Which function of the module holds each variant.
#[derive(Default)]
struct Homes {
    of_variants: FxHashMap<*const LoweredFunction, FunctionId>,
    /// How many variants each function has so far.
    counts: FxHashMap<FunctionId, u32>,
}

impl Homes {
    /// Gives the home of each of a group's functions.
    fn store(&mut self, module: &mut Module, group: &[Arc<LoweredFunction>]) -> FxHashMap<FunctionId, FunctionId> {
        let (mut renamed, mut new) = (FxHashMap::default(), Vec::new());
        for variant in group {
            let home = self.of_variants.entry(Arc::as_ptr(variant)).or_insert_with(|| {
                let number = *self.counts.entry(variant.id).and_modify(|count| *count += 1).or_default();
                new.push((variant, number));
                if number == 0 { variant.id } else { module.functions.push(variant.function.declaration()) }
            });
            renamed.insert(variant.id, *home);
        }
        for (variant, number) in new {
            let mut function = redirected(&variant.function, &renamed);
            if has_frame(&function) {
                let frame = Op::Alloca { size: variant.private_size, align: FRAME_ALIGN };
                at_entry(&mut function, |builder| builder.push(frame, Type::pointer(AddressSpace::Private), &[]));
            }
            if number > 0 {
                function.name += &format!(".variant{number}");
                if function.attributes.calling == Calling::Indirect {
                    function.attributes.calling = Calling::Stack;
                }
            }
            module.functions[renamed[&variant.id]] = function;
        }
        renamed
    }
}

fn redirected(function: &Function, renamed: &FxHashMap<FunctionId, FunctionId>) -> Function {
    let mut function = function.clone();
    for instruction in function.values.values_mut() {
        if let Op::Call(callee) = &mut instruction.op {
            *callee = renamed.get(callee).copied().unwrap_or(*callee);
        }
    }
    function
}

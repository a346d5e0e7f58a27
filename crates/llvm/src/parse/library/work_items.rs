//! The work-item functions, and the `__spirv_BuiltIn` variables and functions that say the same.

use rustc_hash::FxHashMap;
use xebec_ir::{Axis, Builder, Cast, Function, Instruction, IntPredicate, Op, Type, Value};

use super::Call;
use crate::common::beyond_the_axes;
use crate::parse::error::{Result, unsupported};
use crate::parse::lexer::Cursor;
use crate::spelling::{PLAIN_QUERIES, axis_query};

/// `name` is without `get_`.
pub(super) fn query(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let answer = match *call.operands {
        [] => builder.push(Op::Query(PLAIN_QUERIES.read(name)?), Type::I32, &[]),
        [dimension] => {
            let make = axis_query(name)?;
            let mut answer = builder.constant(Type::I32, beyond_the_axes(make(Axis::X)));
            let known = builder.function.constant_bits(dimension);
            for axis in Axis::ALL.into_iter().filter(|&axis| known.is_none_or(|known| known == axis as u64)) {
                let along = builder.push(Op::Query(make(axis)), Type::I32, &[]);
                answer = if known.is_some() {
                    along
                } else {
                    let asked = builder.compare_constant(IntPredicate::Eq, dimension, axis as u64);
                    builder.select(asked, along, answer)
                };
            }
            answer
        }
        _ => return None,
    };
    Some(builder.resize(answer, call.result, false))
}

/// OpenCL's name for what SPIR-V calls `BuiltIn` and this.
pub(super) fn opencl_name(spirv: &str) -> Option<&'static str> {
    Some(match spirv {
        "GlobalInvocationId" => "global_id",
        "LocalInvocationId" => "local_id",
        "WorkgroupId" => "group_id",
        "WorkgroupSize" => "local_size",
        "EnqueuedWorkgroupSize" => "enqueued_local_size",
        "GlobalSize" => "global_size",
        "GlobalOffset" => "global_offset",
        "NumWorkgroups" => "num_groups",
        "WorkDim" => "work_dim",
        "GlobalLinearId" => "global_linear_id",
        "LocalInvocationIndex" => "local_linear_id",
        "SubgroupSize" => "sub_group_size",
        "SubgroupMaxSize" => "max_sub_group_size",
        "SubgroupId" => "sub_group_id",
        "SubgroupLocalInvocationId" => "sub_group_local_id",
        "NumSubgroups" => "num_sub_groups",
        "NumEnqueuedSubgroups" => "enqueued_num_sub_groups",
        _ => return None,
    })
}

const INPUT_PREFIX: &str = "__spirv_BuiltIn";

pub fn is_input(name: &str) -> bool {
    name.starts_with(INPUT_PREFIX)
}

/// Pointers into `__spirv_BuiltIn` variables, with their byte offsets. Such a variable is not memory, so each pointer
/// must be followed to a load.
#[derive(Default)]
pub struct Inputs<'a>(FxHashMap<Value, (Cursor<'a>, u64)>);

impl<'a> Inputs<'a> {
    pub fn add(&mut self, function: &mut Function, ty: Type, name: Cursor<'a>, offset: u64) -> Value {
        let pointer = function.values.push(Instruction::new(Op::Undefined, ty, &[]));
        self.0.insert(pointer, (name, offset));
        pointer
    }

    /// What stands for an instruction on such a pointer.
    pub fn follow(&mut self, builder: &mut Builder, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let (name, offset) = *self.0.get(operands.first()?)?;
        match op {
            Op::Cast(Cast::AddressSpace) => Some(self.add(builder.function, ty, name, offset)),
            Op::Offset(scale) => {
                let step = scale.wrapping_mul(builder.function.constant_bits(*operands.get(1)?)?);
                Some(self.add(builder.function, ty, name, offset.wrapping_add(step)))
            }
            // The elements of a variable have 64 bits.
            Op::Load(_) if ty.is_int() && offset.is_multiple_of(8) && (ty.bits() == 64 || !ty.is_vector()) => {
                let name = opencl_name(name.text.strip_prefix(INPUT_PREFIX)?)?;
                let element = |lane: usize| {
                    let dimension = [builder.constant(Type::I64, offset / 8 + lane as u64)];
                    let operands = if axis_query(name).is_some() { &dimension[..] } else { &[] };
                    query(
                        builder,
                        name,
                        &Call { result: ty.element(), operands, aligns: &[], flags: Default::default() },
                    )
                };
                let elements: Vec<Value> = (0..ty.lanes()).map(element).collect::<Option<_>>()?;
                Some(if ty.is_vector() { builder.push(Op::Build, ty, &elements) } else { elements[0] })
            }
            _ => None,
        }
    }

    pub fn check_all_followed(&self, function: &Function) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let uses = function.use_counts();
        match self.0.iter().filter(|entry| uses[*entry.0] > 0).min_by_key(|entry| *entry.0) {
            Some((_, (name, _))) => Err(unsupported(name.offset(), format!("this use of `{}`", name.text))),
            None => Ok(()),
        }
    }
}

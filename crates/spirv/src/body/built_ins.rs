//! Built-in variables, which become queries.

use spirv::BuiltIn;
use xebec_ir::{Access, AddressSpace, Axis, IntPredicate, Op, Query, Type, Value};
use xebec_llvm::common::beyond_the_axes;

use super::Body;
use crate::error::{Result, bail, ensure, enumerant};

enum Meaning {
    Scalar(Query),
    PerAxis(fn(Axis) -> Query),
}

fn meaning(number: u32) -> Result<Meaning> {
    use Meaning::{PerAxis, Scalar};
    Ok(match BuiltIn::from_u32(number) {
        Some(BuiltIn::GlobalInvocationId) => PerAxis(Query::GlobalId),
        Some(BuiltIn::LocalInvocationId) => PerAxis(Query::LocalId),
        Some(BuiltIn::WorkgroupId) => PerAxis(Query::GroupId),
        Some(BuiltIn::GlobalOffset) => PerAxis(Query::GlobalOffset),
        Some(BuiltIn::GlobalSize) => PerAxis(Query::GlobalSize),
        Some(BuiltIn::WorkgroupSize) => PerAxis(Query::LocalSize),
        Some(BuiltIn::EnqueuedWorkgroupSize) => PerAxis(Query::EnqueuedLocalSize),
        Some(BuiltIn::NumWorkgroups) => PerAxis(Query::GroupCount),
        Some(BuiltIn::WorkDim) => Scalar(Query::WorkDimensions),
        Some(BuiltIn::GlobalLinearId) => Scalar(Query::GlobalLinearId),
        Some(BuiltIn::LocalInvocationIndex) => Scalar(Query::LocalLinearId),
        Some(BuiltIn::SubgroupSize) => Scalar(Query::SubGroupSize),
        Some(BuiltIn::SubgroupMaxSize) => Scalar(Query::MaxSubGroupSize),
        Some(BuiltIn::NumSubgroups) => Scalar(Query::SubGroupCount),
        Some(BuiltIn::NumEnqueuedSubgroups) => Scalar(Query::EnqueuedSubGroupCount),
        Some(BuiltIn::SubgroupId) => Scalar(Query::SubGroupId),
        Some(BuiltIn::SubgroupLocalInvocationId) => Scalar(Query::SubGroupLocalId),
        other => bail!("the built-in variable {} is not supported", enumerant(other, number)),
    })
}

impl Body<'_, '_> {
    /// The whole value of a built-in variable.
    pub(super) fn built_in(&mut self, number: u32, variable: u32) -> Result<Value> {
        let type_id = self.program.variable(variable)?.type_id;
        let ty = self.declarations.ty(self.declarations.pointee(type_id)?)?.ir;
        let meaning = meaning(number)?;
        let lanes = if matches!(meaning, Meaning::Scalar(_)) { 1 } else { 3 };
        ensure!(ty.is_int() && ty.lanes() == lanes, "this built-in variable cannot be {}", ty);
        let mut builder = self.builder();
        let mut ask = |query| {
            let answer = builder.push(Op::Query(query), Type::I32, &[]);
            builder.resize(answer, ty.element(), false)
        };
        match meaning {
            Meaning::Scalar(query) => Ok(ask(query)),
            Meaning::PerAxis(query) => {
                let elements = Axis::ALL.map(|axis| ask(query(axis)));
                let vector = builder.push(Op::Build, ty, &elements);
                self.dimensions.insert(vector, beyond_the_axes(query(Axis::X)));
                Ok(vector)
            }
        }
    }

    /// A private variable that holds a built-in's value, for code that does more with its address than load it whole.
    pub(super) fn copy_of_built_in(&mut self, number: u32, variable: u32) -> Result<Value> {
        let block = std::mem::replace(&mut self.block, self.prologue);
        let value = self.built_in(number, variable)?;
        self.block = block;
        let layout = self.program.module.aggregates.layout(self.function.ty(value));
        let mut builder = self.prologue();
        let alloca = Op::Alloca { size: layout.size as u32, align: layout.align };
        let pointer = builder.push(alloca, Type::pointer(AddressSpace::Private), &[]);
        builder.store(value, pointer, Access::aligned(layout.align));
        Ok(pointer)
    }

    /// An element of one of [`Body::dimensions`]. The translator passes any dimension on unchecked.
    pub(super) fn dimension(&mut self, vector: Value, index: Value) -> Value {
        let elements = self.function[vector].operands.clone();
        let beyond = self.function.constant(self.function.ty(vector).element(), self.dimensions[&vector]);
        if let Some(index) = self.function.constant_bits(index) {
            return elements.get(index as usize).copied().unwrap_or(beyond);
        }
        let mut builder = self.builder();
        elements.into_iter().zip(0..).fold(beyond, |others, (element, axis)| {
            let chosen = builder.compare_constant(IntPredicate::Eq, index, axis);
            builder.select(chosen, element, others)
        })
    }
}

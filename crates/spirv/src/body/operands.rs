//! From ids to values. A constant becomes a value of the function at its first use there.

use std::rc::Rc;

use xebec_ir::{AddressSpace, Builder, Cast, Op, Type, Value};
use xebec_llvm::common;

use super::flow::DistantUse;
use super::{Body, Local, Operand};
use crate::constants::{Constant, Content};
use crate::error::{Result, bail, ensure};

impl Body<'_, '_> {
    #[inline]
    pub(super) fn operand(&mut self, id: u32) -> Result<Operand> {
        match self.locals.get(id) {
            Some(&Local::Value { operand, block }) => {
                if block != self.block && block != self.function.entry() {
                    self.distant_uses.push(DistantUse { id, defined: block, used: self.block, site: self.site });
                }
                Ok(operand)
            }
            Some(Local::Label { .. }) => bail!("%{id} is a label, not a value"),
            None => self.first_use(id),
        }
    }

    #[inline]
    pub(super) fn typed(&mut self, id: u32, wanted: Type) -> Result<Value> {
        let Operand { value, ty, .. } = self.operand(id)?;
        ensure!(ty == wanted, "%{id} is {}, where {} is needed", ty, wanted);
        Ok(value)
    }

    /// A scalar integer of any width.
    pub(super) fn integer(&mut self, id: u32) -> Result<Value> {
        let Operand { value, ty, .. } = self.operand(id)?;
        ensure!(ty.is_int() && !ty.is_vector(), "%{id} is {}, where an integer is needed", ty);
        Ok(value)
    }

    pub(super) fn vector(&mut self, id: u32) -> Result<Operand> {
        let operand = self.operand(id)?;
        ensure!(operand.ty.is_vector(), "%{id} is {}, where a vector is needed", operand.ty);
        Ok(operand)
    }

    #[inline]
    pub(super) fn pointer(&mut self, id: u32) -> Result<Operand> {
        let operand = self.operand(id)?;
        ensure!(operand.ty.address_space().is_some(), "%{id} is {}, where a pointer is needed", operand.ty);
        Ok(operand)
    }

    /// A pointer that is written through.
    #[inline]
    pub(super) fn target(&mut self, id: u32) -> Result<Operand> {
        let operand = self.pointer(id)?;
        ensure!(operand.ty != Type::pointer(AddressSpace::Constant), "constant memory cannot be written");
        Ok(operand)
    }

    /// A scalar in each element of `ty`.
    pub(super) fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        common::splat(&mut self.builder(), scalar, ty)
    }

    pub(super) fn prologue(&mut self) -> Builder<'_> {
        Builder::new(&mut self.function, self.prologue)
    }

    fn first_use(&mut self, id: u32) -> Result<Operand> {
        let (constant, type_id) = self.declarations.typed_constant(id)?;
        let is_volatile = matches!(constant.content, Content::Address { variable, .. } if self.declarations.decorations(variable).volatile);
        let operand = Operand { value: self.constant(&constant)?, ty: constant.ty, type_id, is_volatile };
        self.locals.define(id, Local::Value { operand, block: self.function.entry() })?;
        Ok(operand)
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Result<Value> {
        let ty = constant.ty;
        match constant.content {
            Content::Bits(bits) => Ok(self.function.constant(ty, bits)),
            Content::Undefined => Ok(self.function.undefined(ty)),
            Content::Members(ref members) => {
                let key = Rc::as_ptr(members).cast();
                if let Some(&value) = self.composites.get(&key) {
                    return Ok(value);
                }
                self.declarations.budget.spend(members.len())?;
                let members = members.iter().map(|member| self.constant(member)).collect::<Result<Vec<_>>>()?;
                let value = match self.function.constant_bits(members[0]) {
                    Some(bits) if ty.is_vector() && members.iter().all(|&member| member == members[0]) => {
                        self.function.constant(ty, bits)
                    }
                    _ => self.prologue().push(Op::Build, ty, &members),
                };
                self.composites.insert(key, value);
                Ok(value)
            }
            Content::Function(id) => {
                let address = self.function.address_of(self.program.function(id)?);
                Ok(self.prologue().cast(if ty.is_int() { Cast::PointerToInt } else { Cast::AddressSpace }, address, ty))
            }
            Content::Address { variable, offset } => {
                let base = match self.declarations.decorations(variable).built_in {
                    Some(built_in) => self.copy_of_built_in(built_in, variable)?,
                    None => {
                        let global = self.program.global(variable)?;
                        self.function.global(global, self.program.module.globals[global].space)
                    }
                };
                let mut builder = self.prologue();
                let mut address = base;
                if offset != 0 {
                    let offset = builder.constant(Type::I64, offset);
                    address = builder.push(Op::Offset(1), builder.ty(base), &[base, offset]);
                }
                Ok(builder.cast(if ty.is_int() { Cast::PointerToInt } else { Cast::AddressSpace }, address, ty))
            }
        }
    }
}

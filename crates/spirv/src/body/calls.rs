//! Calls, direct and through pointers.

use smallvec::SmallVec;
use spirv::FunctionParameterAttribute;
use xebec_ir::{AddressSpace, Cast, Op, Parameter, Type, Value};

use super::{Body, Definition};
use crate::constants::{Constant, Content};
use crate::error::{Result, bail, ensure};
use crate::words::{exactly, leading};

impl Body<'_, '_> {
    pub(super) fn call(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let ([callee], ids) = leading(operands)?;
        let callee = self.program.function(callee)?;
        let signature = &self.program.module.functions[callee];
        let (count, result) = (signature.parameters.len(), signature.result);
        ensure!(ids.len() == count, "`{}` takes {count} arguments, not {}", signature.name, ids.len());
        let mut arguments = SmallVec::<[Value; 16]>::new();
        for (index, &id) in ids.iter().enumerate() {
            arguments.push(self.typed(id, self.program.module.functions[callee].parameters[index].ty)?);
        }
        Ok(self.builder().push(Op::Call(callee), result, &arguments))
    }

    pub(super) fn call_through_pointer(&mut self, Definition { id, ty, operands, .. }: Definition) -> Result<Value> {
        let ([pointer], ids) = leading(operands)?;
        let pointer = self.pointer(pointer)?.value;
        let arguments = ids.iter().map(|&id| self.operand(id)).collect::<Result<Vec<_>>>()?;
        let mut parameters: Vec<Parameter> = arguments.iter().map(|argument| Parameter::new(argument.ty)).collect();
        for &[index, attribute] in self.declarations.argument_attributes.get(&id).into_iter().flatten() {
            let Some(parameter) = parameters.get_mut(index as usize) else { bail!("the call has no argument {index}") };
            let [by_value, returned] = [FunctionParameterAttribute::ByVal, FunctionParameterAttribute::Sret]
                .map(|known| known as u32 == attribute);
            self.program.set_passing(parameter, arguments[index as usize].type_id, by_value, returned)?;
        }
        let prototype = self.program.prototypes.get(&mut self.program.module, &parameters, ty);
        let target = self.builder().cast(Cast::AddressSpace, pointer, Type::pointer(AddressSpace::Private));
        let operands: Vec<Value> = arguments.iter().map(|argument| argument.value).chain([target]).collect();
        Ok(self.builder().push(Op::Call(prototype), ty, &operands))
    }

    pub(super) fn function_pointer(&mut self, Definition { ty, operands, .. }: Definition) -> Result<Value> {
        ensure!(ty.address_space().is_some(), "a function's address is a pointer, not {}", ty);
        self.constant(&Constant { ty, content: Content::Function(exactly::<1>(operands)?[0]) })
    }
}

//! The parameters and results of functions and kernels.

use spirv::{FunctionControl, Op};
use xebec_ir::{AddressSpace, ByValue, Function, FunctionId, Inlining, Parameter, Type};

use super::Program;
use crate::error::{Result, bail, ensure};
use crate::kernels::EntryPoint;
use crate::types::Shape;
use crate::words::{Instruction, exactly};

impl<'a> Program<'a> {
    pub(super) fn declare_kernel(&mut self, entry: &EntryPoint<'a>) -> Result<FunctionId> {
        ensure!(self.symbols.insert(entry.name.clone()), "two kernels have this name");
        let mut function = self.signature(entry.name.clone(), entry.function, true)?;
        let inner = self.signature(String::new(), entry.body, true)?;
        ensure!(function.result == Type::Void, "a kernel cannot return a value");
        for (index, (parameter, inner)) in function.parameters.iter_mut().zip(inner.parameters).enumerate() {
            if parameter.name.is_empty() {
                parameter.name = inner.name;
            }
            parameter.by_value = parameter.by_value.or(inner.by_value);
            parameter.type_name = entry.type_names.get(index).cloned().unwrap_or_default();
            parameter.type_qualifiers = entry.type_qualifiers.get(index).cloned().unwrap_or_default();
            if let Type::Aggregate(_) = parameter.ty {
                parameter.by_value = Some(self.by_value(parameter.ty, 1)?);
                parameter.ty = Type::pointer(AddressSpace::Private);
            }
            let allowed = match parameter.ty.address_space() {
                Some(AddressSpace::Private) => parameter.by_value.is_some(),
                Some(space) => space != AddressSpace::Generic,
                None => parameter.ty.bits() >= 8 && parameter.ty.bits().is_power_of_two(),
            };
            ensure!(allowed, "parameter {index} is {}, which a kernel cannot take", parameter.ty);
        }
        function.kernel = Some(entry.kernel.clone());
        function.inlining = Inlining::Unspecified;
        function.attributes.linkage = entry.linkage;
        Ok(self.module.functions.push(function))
    }

    pub(super) fn signature(&self, name: String, definition: Instruction<'a>, is_kernel: bool) -> Result<Function> {
        let declarations = self.declarations;
        let [result_id, id, control, type_id] = exactly(definition.operands)?;
        let Shape::Function { result, parameters: types } = declarations.ty(type_id)?.shape else {
            bail!("%{type_id} is not a function type")
        };
        let result = declarations.ty(result)?.ir;
        ensure!(declarations.ty(result_id)?.ir == result, "the result type of %{id} differs from its function type's");
        let mut parameters = Vec::with_capacity(types.len());
        let mut following = declarations.following(definition);
        for &type_id in types {
            let Some(parameter) = following.next().filter(|next| next.is(Op::FunctionParameter)) else {
                bail!("%{id} has fewer parameters than its function type")
            };
            let parameter =
                self.parameter(parameter, type_id, is_kernel).map_err(|problem| problem.declared_by(parameter))?;
            parameters.push(parameter);
        }
        match following.find(|next| !next.is(Op::Line) && !next.is(Op::NoLine) && !next.is(Op::ExtInst)) {
            Some(next) if next.is(Op::Label) || next.is(Op::FunctionEnd) => {}
            _ => bail!("the parameters of %{id} are not followed by a block"),
        }
        let mut function = Function::new(name, parameters, result);
        let control = FunctionControl::from_bits_retain(control);
        // At -O0 clang marks every function `noinline optnone`, which is no wish of the source's.
        if control.contains(FunctionControl::INLINE) {
            function.inlining = Inlining::Always;
        } else if control.contains(FunctionControl::DONT_INLINE) && !control.contains(FunctionControl::OPT_NONE_EXT) {
            function.inlining = Inlining::Never;
        }
        Ok(function)
    }

    fn parameter(&self, instruction: Instruction, wanted: u32, is_kernel: bool) -> Result<Parameter> {
        let declarations = self.declarations;
        let [type_id, id] = exactly(instruction.operands)?;
        let ty = declarations.value_type(type_id)?;
        ensure!(ty == declarations.value_type(wanted)?, "the parameter's type differs from the function type's");
        let decorations = declarations.decorations(id);
        decorations.check()?;
        let mut parameter = Parameter { name: declarations.name(id), ..Parameter::new(ty) };
        declarations.budget.spend(parameter.name.len() / 4)?;
        if ty.address_space().is_some() {
            parameter.no_alias = decorations.no_alias;
            parameter.read_only = decorations.read_only;
            parameter.align = declarations.alignment(decorations)?;
        }
        if let (Shape::Handle(handle), true) = (declarations.ty(type_id)?.shape, is_kernel) {
            parameter.handle = Some(handle);
        }
        // The driver places what a local pointer parameter points to, and must be told its alignment.
        if ty == Type::pointer(AddressSpace::Local)
            && let Ok(pointee) = declarations.pointee(type_id).and_then(|pointee| declarations.ty(pointee))
            && is_kernel
        {
            parameter.align = parameter.align.max(self.module.aggregates.layout(pointee.ir).align);
        }
        self.set_passing(&mut parameter, type_id, decorations.by_value, decorations.returned)?;
        Ok(parameter)
    }

    /// Applies `ByVal` and `Sret` to a parameter or an argument of the type `type_id`.
    pub fn set_passing(&self, parameter: &mut Parameter, type_id: u32, by_value: bool, returned: bool) -> Result<()> {
        let pointee = || self.declarations.value_type(self.declarations.pointee(type_id)?);
        if by_value {
            let ty = parameter.ty;
            ensure!(ty == Type::pointer(AddressSpace::Private), "ByVal needs a private pointer, not {}", ty);
            parameter.by_value = Some(self.by_value(pointee()?, parameter.align)?);
        } else if returned {
            parameter.returned = Some(pointee()?);
        }
        Ok(())
    }

    fn by_value(&self, ty: Type, align: u32) -> Result<ByValue> {
        Ok(ByValue {
            size: self.private_size(ty)?,
            align: self.module.aggregates.layout(ty).align.max(align),
            ty: Some(ty),
        })
    }

    pub fn private_size(&self, ty: Type) -> Result<u32> {
        let size = self.module.aggregates.layout(ty).size;
        let Ok(size) = size.try_into() else { bail!("{size} bytes are too many for private memory") };
        Ok(size)
    }
}

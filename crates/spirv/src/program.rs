//! Builds the IR's module from what the kernels reach, with work lists of functions and variables.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{FunctionControl, Op};
use xebec_ir::link::Symbol;
use xebec_ir::{
    AddressSpace, Aggregates, ByValue, Calling, Function, FunctionId, FunctionPointer, Global, GlobalId, Inlining,
    Linkage, Location, Module, Parameter, Position, Prototypes, Relocation, Type,
};
use xebec_llvm::common::is_packed;

use crate::body::{self, Locals};
use crate::constants::{Constant, Content};
use crate::error::{Error, Result, bail, ensure};
use crate::kernels::EntryPoint;
use crate::scan::{Declarations, Entity, Variable};
use crate::types::{Shape, member};
use crate::words::{Instruction, exactly, string};

/// The module so far, and what is still to be read.
pub struct Program<'a> {
    pub declarations: &'a Declarations<'a>,
    pub module: Module,
    pub prototypes: Prototypes,
    /// Whether the definition that counts for a name is in another module.
    elsewhere: &'a dyn Fn(&str) -> bool,
    /// Such names that have been declared, until the linker takes them.
    pub imports: Vec<(String, Symbol)>,
    functions: FxHashMap<u32, FunctionId>,
    pending_functions: Vec<(FunctionId, Instruction<'a>)>,
    globals: FxHashMap<u32, GlobalId>,
    pending_globals: Vec<(GlobalId, Variable<'a>)>,
    files: FxHashMap<u32, u32>,
    symbols: FxHashSet<String>,
}

impl<'a> Program<'a> {
    pub fn new(
        declarations: &'a Declarations<'a>,
        aggregates: Aggregates,
        elsewhere: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let mut module = Module::default();
        module.aggregates = aggregates;
        Self {
            declarations,
            module,
            prototypes: Prototypes::default(),
            elsewhere,
            imports: Vec::new(),
            functions: FxHashMap::default(),
            pending_functions: Vec::new(),
            globals: FxHashMap::default(),
            pending_globals: Vec::new(),
            files: FxHashMap::default(),
            symbols: FxHashSet::default(),
        }
    }

    pub fn read_roots(&mut self, entry_points: &[EntryPoint<'a>], locals: &mut Locals) -> Result<(), Error> {
        let (mut kernels, elsewhere) = (Vec::new(), self.elsewhere);
        for entry in entry_points.iter().filter(|entry| !elsewhere(&entry.name)) {
            let id = self.declare_kernel(entry);
            let id =
                id.map_err(|problem| Error { function: Some(entry.name.clone()), ..problem.at(entry.function) })?;
            kernels.push((id, entry.body, entry.contraction));
        }
        // A function that kernels of both kinds may reach is read without contraction, which is never required.
        for &id in &self.declarations.indirect {
            self.function(id)?;
        }
        self.read_pending(locals, false)?;
        kernels.sort_by_key(|&(_, _, contraction)| contraction);
        for (id, body, contraction) in kernels {
            self.pending_functions.push((id, body));
            self.read_pending(locals, contraction)?;
        }
        Ok(())
    }

    pub fn read_pending(&mut self, locals: &mut Locals, contraction: bool) -> Result<(), Error> {
        loop {
            if let Some((id, definition)) = self.pending_functions.pop() {
                self.module.functions[id] = body::read(self, locals, id, definition, contraction)?;
            } else if let Some((id, variable)) = self.pending_globals.pop() {
                self.initialize(id, variable).map_err(|problem| problem.at(variable.declaration))?;
            } else {
                return Ok(());
            }
        }
    }

    /// The name by which another module defines a function or a variable, if one does.
    fn import(&self, id: u32, kind: &str, is_defined: bool) -> Result<Option<String>> {
        let name = self.declarations.name(id);
        let is_import = self.declarations.decorations(id).linkage != Linkage::Internal && (self.elsewhere)(&name);
        ensure!(is_import || is_defined, "the {kind} `{name}` has no definition");
        Ok(is_import.then_some(name))
    }

    fn declare_kernel(&mut self, entry: &EntryPoint<'a>) -> Result<FunctionId> {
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

    /// The function to call for an id. A kernel that is also called is read a second time, as a plain function.
    pub fn function(&mut self, id: u32) -> Result<FunctionId> {
        if let Some(&function) = self.functions.get(&id) {
            return Ok(function);
        }
        let definition = self.declarations.function(id)?;
        let name = self.symbol(id, "function");
        let import = self.import(id, "function", self.declarations.has_body(definition));
        let mut function = self.signature(name, definition, false)?;
        let import = match import {
            Ok(import) => import,
            // The translator leaves a builtin that it does not know as an import, and IGC finds it by that name.
            Err(undefined) => {
                let builtin = xebec_llvm::define_builtin(&self.module, &self.declarations.name(id), function);
                let mut builtin = builtin.ok_or(undefined)?;
                builtin.attributes.linkage = Linkage::Internal;
                let function = self.module.functions.push(builtin);
                self.functions.insert(id, function);
                return Ok(function);
            }
        };
        let decorations = self.declarations.decorations(id);
        function.attributes.linkage =
            if decorations.linkage == Linkage::Imported { Linkage::External } else { decorations.linkage };
        if decorations.referenced_indirectly {
            function.attributes.calling = Calling::Indirect;
        } else if decorations.stack_call {
            function.attributes.calling = Calling::Stack;
        }
        let function = self.module.functions.push(function);
        self.functions.insert(id, function);
        match import {
            Some(name) => self.imports.push((name, Symbol::Function(function))),
            None => self.pending_functions.push((function, definition)),
        }
        Ok(function)
    }

    /// A name that no other function or variable has.
    fn symbol(&mut self, id: u32, kind: &str) -> String {
        let mut name = self.declarations.name(id);
        if name.is_empty() {
            name = format!("{kind}.{id}");
        }
        while !self.symbols.insert(name.clone()) {
            name = format!("{name}.{id}");
        }
        name
    }

    fn signature(&self, name: String, definition: Instruction<'a>, is_kernel: bool) -> Result<Function> {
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

    pub fn variable(&self, id: u32) -> Result<Variable<'a>> {
        match self.declarations.entities.get(id) {
            Some(Entity::Variable(variable)) => Ok(*variable),
            _ => Err(self.declarations.not_a("a variable", id)),
        }
    }

    pub fn global(&mut self, id: u32) -> Result<GlobalId> {
        if let Some(&global) = self.globals.get(&id) {
            return Ok(global);
        }
        let (declarations, variable) = (self.declarations, self.variable(id)?);
        let decorations = declarations.decorations(id);
        ensure!(decorations.built_in.is_none(), "the address of a built-in variable is not a constant");
        let layout = self.module.aggregates.layout(declarations.value_type(declarations.pointee(variable.type_id)?)?);
        let import = self.import(id, "variable", decorations.linkage != Linkage::Imported)?;
        let global = Global {
            function_pointers: Vec::new(),
            linkage: if import.is_some() { Linkage::Imported } else { decorations.linkage },
            name: self.symbol(id, "variable"),
            space: variable.space,
            size: layout.size,
            align: layout.align.max(declarations.alignment(decorations)?),
            constant: variable.space == AddressSpace::Constant
                || decorations.constant && variable.space != AddressSpace::Local,
            bytes: Vec::new(),
            relocations: Vec::new(),
        };
        let global = self.module.globals.push(global);
        self.globals.insert(id, global);
        match import {
            Some(name) => self.imports.push((name, Symbol::Variable(global))),
            None => self.pending_globals.push((global, variable)),
        }
        Ok(global)
    }

    fn initialize(&mut self, global: GlobalId, variable: Variable) -> Result<()> {
        let declarations = self.declarations;
        let Some(initializer) = variable.initializer else { return Ok(()) };
        let constant = declarations.constant(initializer)?;
        let ty = declarations.ty(declarations.pointee(variable.type_id)?)?.ir;
        ensure!(constant.ty == ty, "the initial value is {}, not {}", constant.ty, ty);
        if variable.space == AddressSpace::Local {
            let undefined = matches!(constant.content, Content::Undefined);
            ensure!(undefined, "initial values for local memory are not supported");
        }

        self.write(global, 0, &constant)
    }

    fn write(&mut self, global: GlobalId, offset: u64, constant: &Constant) -> Result<()> {
        match constant.content {
            Content::Bits(0) | Content::Undefined => {}
            Content::Bits(bits) => {
                let size = self.module.aggregates.layout(constant.ty).size as usize;
                let bytes = &mut self.module.globals[global].bytes;
                self.declarations.budget.initialize(bytes, offset, &bits.to_le_bytes()[..size])?;
            }
            Content::Members(ref members) => {
                ensure!(!is_packed(constant.ty), "an initial value of {} is not supported", constant.ty);
                self.declarations.budget.spend(members.len())?;
                for (index, part) in (0..).zip(members.iter()) {
                    self.write(global, offset + member(constant.ty, index, &self.module.aggregates)?.1, part)?;
                }
            }
            Content::Function(id) => {
                let target = self.function(id)?;
                self.module.globals[global].function_pointers.push(FunctionPointer { offset, target });
            }
            Content::Address { variable, offset: addend } => {
                let target = self.global(variable)?;
                let local = self.module.globals[target].space == AddressSpace::Local;
                ensure!(!local, "an initial value cannot point into local memory");
                self.module.globals[global].relocations.push(Relocation { offset, target, addend: addend as i64 });
            }
        }
        Ok(())
    }

    /// The position of a line in the file that an `OpString` names. Line 0 stands for no line.
    pub fn position(&mut self, file_id: u32, line: u32, column: u32) -> Result<Position> {
        let Some(Entity::String(name)) = self.declarations.entities.get(file_id) else {
            return Err(self.declarations.not_a("a string", file_id));
        };
        if line == 0 {
            return Ok(Position::default());
        }
        let file = *self.files.entry(file_id).or_insert_with(|| {
            self.module.files.push(string(name));
            self.module.files.len() as u32 - 1
        });
        Ok(self.module.add_position(Location { file, line, column }))
    }
}

//! Builds the IR's module from what the kernels reach, with work lists of functions and variables.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{FunctionControl, Op};
use xebec_ir::{
    AddressSpace, Aggregates, ByValue, Function, FunctionId, Global, GlobalId, Inlining, Location, Module, Parameter,
    Position, Relocation, Type,
};

use crate::body::{self, Locals};
use crate::constants::{Constant, Content};
use crate::error::{Error, Result, bail, ensure};
use crate::kernels::{EntryPoint, entry_points};
use crate::scan::{Declarations, Entity, Variable};
use crate::types::{Shape, member};
use crate::words::{IdMap, Instruction, exactly, id_bound, string};

/// Nested constants can describe far more bytes than the module has.
const MAX_INITIALIZED_BYTES: u64 = 1 << 28;

/// The module so far, and what is still to be read.
pub struct Program<'a> {
    pub declarations: &'a Declarations<'a>,
    pub module: Module,
    functions: FxHashMap<u32, FunctionId>,
    pending_functions: Vec<(FunctionId, Instruction<'a>)>,
    globals: FxHashMap<u32, GlobalId>,
    pending_globals: Vec<(GlobalId, Variable<'a>)>,
    files: FxHashMap<u32, u32>,
    symbols: FxHashSet<String>,
}

pub fn read<'a>(declarations: &'a Declarations<'a>, aggregates: Aggregates) -> Result<Module, Error> {
    let mut program = Program {
        declarations,
        module: Module::default(),
        functions: FxHashMap::default(),
        pending_functions: Vec::new(),
        globals: FxHashMap::default(),
        pending_globals: Vec::new(),
        files: FxHashMap::default(),
        symbols: FxHashSet::default(),
    };
    program.module.aggregates = aggregates;
    let mut kernels = Vec::new();
    for entry in entry_points(declarations)? {
        let id = program.declare_kernel(&entry);
        let id = id.map_err(|problem| Error { function: Some(entry.name), ..problem.at(entry.function) })?;
        kernels.push((id, entry.body, entry.contraction));
    }
    // A function that kernels of both kinds reach is read without contraction, which is never required.
    kernels.sort_by_key(|&(_, _, contraction)| contraction);
    let mut locals: Locals = IdMap::new(id_bound(declarations.words));
    for (id, body, contraction) in kernels {
        program.pending_functions.push((id, body));
        while let Some((id, definition)) = program.pending_functions.pop() {
            program.module.functions[id] = body::read(&mut program, &mut locals, id, definition, contraction)?;
        }
    }
    while let Some((id, variable)) = program.pending_globals.pop() {
        program.initialize(id, variable).map_err(|problem| problem.at(variable.declaration))?;
    }
    Ok(program.module)
}

impl<'a> Program<'a> {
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
        Ok(self.module.functions.push(function))
    }

    /// The function to call for an id. A kernel that is also called is read a second time, as a plain function.
    pub fn function(&mut self, id: u32) -> Result<FunctionId> {
        if let Some(&function) = self.functions.get(&id) {
            return Ok(function);
        }
        let definition = self.declarations.function(id)?;
        let name = self.symbol(id, "function");
        let function = self.signature(name, definition, false)?;
        let function = self.module.functions.push(function);
        self.functions.insert(id, function);
        self.pending_functions.push((function, definition));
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
            Some(next) if next.is(Op::Label) => {}
            Some(next) if next.is(Op::FunctionEnd) => bail!(
                "the function `{}` is declared but not defined, and linking is not supported",
                declarations.name(id)
            ),
            _ => bail!("the parameters of %{id} are not followed by a block"),
        }
        let mut function = Function::new(name, parameters, result);
        if control & FunctionControl::INLINE.bits() != 0 {
            function.inlining = Inlining::Always;
        } else if control & FunctionControl::DONT_INLINE.bits() != 0 {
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
        if ty.address_space().is_some() {
            parameter.no_alias = decorations.no_alias;
            parameter.read_only = decorations.read_only;
            parameter.align = decorations.align.unwrap_or(1);
        }
        // The driver places what a local pointer parameter points to, and must be told its alignment.
        if ty == Type::pointer(AddressSpace::Local)
            && let Ok(pointee) = declarations.pointee(type_id).and_then(|pointee| declarations.ty(pointee))
            && is_kernel
        {
            parameter.align = parameter.align.max(self.module.aggregates.layout(pointee.ir).align);
        }
        if decorations.by_value {
            ensure!(ty == Type::pointer(AddressSpace::Private), "ByVal needs a private pointer, not {}", ty);
            let pointee = declarations.value_type(declarations.pointee(type_id)?)?;
            parameter.by_value = Some(self.by_value(pointee, parameter.align)?);
        }
        Ok(parameter)
    }

    fn by_value(&self, ty: Type, align: u32) -> Result<ByValue> {
        Ok(ByValue {
            size: self.private_size(ty)?,
            align: self.module.aggregates.layout(ty).align.max(align),
            ty: None,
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
        let global = Global {
            function_pointers: Vec::new(),
            linkage: Default::default(),
            name: self.symbol(id, "variable"),
            space: variable.space,
            size: layout.size,
            align: layout.align.max(decorations.align.unwrap_or(1)),
            constant: variable.space == AddressSpace::Constant
                || decorations.constant && variable.space != AddressSpace::Local,
            bytes: Vec::new(),
            relocations: Vec::new(),
        };
        let global = self.module.globals.push(global);
        self.globals.insert(id, global);
        self.pending_globals.push((global, variable));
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
        let size = self.module.globals[global].size;
        ensure!(
            size <= MAX_INITIALIZED_BYTES || !matches!(constant.content, Content::Members(_)),
            "initial values of more than {MAX_INITIALIZED_BYTES} bytes are not supported"
        );
        self.write(global, 0, &constant)
    }

    fn write(&mut self, global: GlobalId, offset: u64, constant: &Constant) -> Result<()> {
        match constant.content {
            Content::Bits(0) | Content::Undefined => {}
            Content::Bits(bits) => {
                let size = self.module.aggregates.layout(constant.ty).size as usize;
                let bytes = &mut self.module.globals[global].bytes;
                bytes.resize(offset as usize, 0);
                bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
            }
            Content::Members(ref members) => {
                for (index, part) in (0..).zip(members.iter()) {
                    self.write(global, offset + member(constant.ty, index, &self.module.aggregates)?.1, part)?;
                }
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

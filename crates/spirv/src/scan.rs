//! The one pass over the whole module.

use rustc_hash::FxHashMap;
use spirv::Op;
use xebec_ir::{AddressSpace, Aggregates, Linkage, ReadingBudget, Type};

use crate::Options;
use crate::constants::Constant;
use crate::decorations::Decorations;
use crate::error::{Error, Problem, Result, bail, ensure, problem};
use crate::support;
use crate::types::{Shape, TypeInfo};
use crate::words::{HEADER_WORDS, IdMap, Instruction, exactly, id_bound, leading, string};

/// `DebugSource` in the `NonSemantic.Shader.DebugInfo` sets.
const DEBUG_SOURCE: u32 = 35;

/// The decoration `ArgumentAttributeINTEL` of SPV_INTEL_function_pointers, which Khronos's grammar lacks.
const ARGUMENT_ATTRIBUTE: u32 = 6409;

/// What an id that is defined outside all functions stands for.
#[derive(Clone, Debug)]
pub enum Entity<'a> {
    Type(TypeInfo<'a>),
    /// A constant, and the id of its type.
    Constant(Constant, u32),
    Variable(Variable<'a>),
    /// The `OpFunction`.
    Function(Instruction<'a>),
    String(&'a [u32]),
    /// A source file of the debug information: the id of its name.
    DebugSource(u32),
    InstructionSet(InstructionSet),
    /// Any use of it is this problem.
    Refused(Problem),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub declaration: Instruction<'a>,
    pub type_id: u32,
    pub space: AddressSpace,
    pub initializer: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    OpenCl,
    /// Debug information that gives lines by instructions of its own.
    DebugLines,
    /// It does not change what the program does.
    Ignored,
}

/// All that stands outside the bodies of functions.
pub struct Declarations<'a> {
    pub words: &'a [u32],
    pub options: &'a Options,
    pub budget: ReadingBudget,
    pub entities: IdMap<Entity<'a>>,
    pub entry_points: Vec<Instruction<'a>>,
    pub execution_modes: Vec<Instruction<'a>>,
    /// The operands of each `OpString`.
    pub strings: Vec<&'a [u32]>,
    pub specialization_ids: Vec<u32>,
    /// The functions and variables that other modules can import.
    pub exported: Vec<u32>,
    /// The functions that are `ReferencedIndirectlyINTEL`.
    pub indirect: Vec<u32>,
    /// For a call through a pointer: an argument's index, and its `FunctionParameterAttribute`.
    pub argument_attributes: FxHashMap<u32, Vec<[u32; 2]>>,
    /// For each id, where its `OpName` starts, or 0.
    names: Vec<u32>,
    decorations: IdMap<Decorations<'a>>,
    undecorated: Decorations<'a>,
}

pub fn scan<'a>(words: &'a [u32], options: &'a Options) -> Result<(Declarations<'a>, Aggregates), Error> {
    support::check_preamble(words)?;
    let bound = id_bound(words);
    let declarations = Declarations {
        words,
        options,
        budget: ReadingBudget::new(size_of_val(words)),
        entities: IdMap::new(bound),
        entry_points: Vec::new(),
        execution_modes: Vec::new(),
        strings: Vec::new(),
        specialization_ids: Vec::new(),
        exported: Vec::new(),
        indirect: Vec::new(),
        argument_attributes: FxHashMap::default(),
        names: vec![0; bound],
        decorations: IdMap::new(bound),
        undecorated: Decorations::default(),
    };
    let mut scanner = Scanner {
        declarations,
        aggregates: Aggregates::default(),
        failed_constants: Vec::new(),
        has_memory_model: false,
    };
    let mut offset = HEADER_WORDS as u32;
    while (offset as usize) < words.len() {
        let mut instruction = Instruction::at(words, offset)?;
        scanner.declare(instruction).map_err(|problem| problem.at(instruction))?;
        if instruction.is(Op::Function) {
            while !instruction.is(Op::FunctionEnd) {
                instruction = Instruction::at(words, instruction.end())?;
            }
        }
        offset = instruction.end();
    }
    Ok(scanner.finish()?)
}

struct Scanner<'a> {
    declarations: Declarations<'a>,
    aggregates: Aggregates,
    /// These get a second try at the end: a variable that points to itself is named before it is declared.
    failed_constants: Vec<Instruction<'a>>,
    has_memory_model: bool,
}

impl<'a> Scanner<'a> {
    fn declare(&mut self, instruction: Instruction<'a>) -> Result<()> {
        let (declarations, operands) = (&mut self.declarations, instruction.operands);
        // Nearly half of a module's instructions can be names.
        if let (true, Some(&id)) = (instruction.is(Op::Name), operands.first()) {
            declarations.names.get_mut(id as usize).into_iter().for_each(|name| *name = instruction.offset);
            return Ok(());
        }
        match instruction.op()? {
            Op::Capability => support::check_capability(exactly::<1>(operands)?[0])?,
            Op::Extension => support::check_extension(&string(operands))?,
            Op::MemoryModel => {
                let [addressing, memory] = exactly(operands)?;
                support::check_memory_model(addressing, memory)?;
                self.has_memory_model = true;
            }
            Op::ExtInstImport => {
                let ([id], name) = leading(operands)?;
                self.define(id, instruction, instruction_set(&string(name)).map(Entity::InstructionSet))?;
            }
            Op::EntryPoint => declarations.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => declarations.execution_modes.push(instruction),
            Op::String => {
                let ([id], text) = leading(operands)?;
                declarations.strings.push(text);
                declarations.entities.define(id, Entity::String(text))?;
            }
            Op::Decorate | Op::DecorateId | Op::DecorateString => {
                let ([id], decoration) = leading(operands)?;
                self.decorate(id, decoration)?;
            }
            Op::MemberDecorate | Op::MemberDecorateString => {
                let ([id, _member], decoration) = leading(operands)?;
                self.decorate(id, decoration)?;
            }
            op @ (Op::GroupDecorate | Op::GroupMemberDecorate) => {
                let ([group], targets) = leading(operands)?;
                let group = *declarations.decorations(group);
                for &id in targets.iter().step_by(if op == Op::GroupDecorate { 1 } else { 2 }) {
                    declarations.budget.spend(group.linkage_name.map_or(0, <[u32]>::len))?;
                    let mut decorations = *declarations.decorations(id);
                    decorations.merge(&group);
                    declarations.decorations.insert(id, decorations)?;
                }
            }
            Op::Variable => {
                let ([_, id], _) = leading(operands)?;
                declarations.note_symbol(id);
                let variable = declarations.declare_variable(instruction);
                self.define(id, instruction, variable.map(Entity::Variable))?;
            }
            Op::Function => {
                let [_, id, _, _] = exactly(operands)?;
                declarations.note_symbol(id);
                self.define(id, instruction, Ok(Entity::Function(instruction)))?;
            }
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                let ([_, id, set, number], arguments) = leading(operands)?;
                if let (Ok(InstructionSet::DebugLines), DEBUG_SOURCE, [name, ..]) =
                    (declarations.instruction_set(set), number, arguments)
                {
                    declarations.entities.define(id, Entity::DebugSource(*name))?;
                }
            }
            Op::Nop | Op::Line | Op::NoLine | Op::MemberName | Op::ModuleProcessed | Op::DecorationGroup => {}
            Op::Source | Op::SourceContinued | Op::SourceExtension => {}
            Op::AliasDomainDeclINTEL | Op::AliasScopeDeclINTEL | Op::AliasScopeListDeclINTEL => {}
            // Refused at the call.
            Op::AsmTargetINTEL | Op::AsmINTEL => {}
            // Read with the instruction that they continue.
            Op::TypeStructContinuedINTEL
            | Op::ConstantCompositeContinuedINTEL
            | Op::SpecConstantCompositeContinuedINTEL => {}
            op if op.is_type() || op == Op::TypeForwardPointer => self.declare_type(op, instruction)?,
            op if op.is_constant() || matches!(op, Op::Undef | Op::ConstantFunctionPointerINTEL) => {
                let ([_, id], _) = leading(operands)?;
                let specialization_id = declarations.decorations(id).specialization_id;
                declarations.specialization_ids.extend(specialization_id);
                let constant = declarations.declare_constant(instruction, &self.aggregates);
                if constant.is_err() {
                    self.failed_constants.push(instruction);
                }
                self.define(id, instruction, constant)?;
            }
            op => bail!("Op{op:?} is not supported outside a function"),
        }
        Ok(())
    }

    fn decorate(&mut self, id: u32, decoration: &'a [u32]) -> Result<()> {
        if let [ARGUMENT_ATTRIBUTE, operands @ ..] = decoration {
            self.declarations.argument_attributes.entry(id).or_default().push(exactly(operands)?);
            return Ok(());
        }
        let mut decorations = *self.declarations.decorations(id);
        decorations.add(decoration)?;
        self.declarations.decorations.insert(id, decorations).map(drop)
    }

    fn declare_type(&mut self, op: Op, instruction: Instruction<'a>) -> Result<()> {
        let ([id], _) = leading(instruction.operands)?;
        let info = self.declarations.declare_type(op, instruction, &mut self.aggregates);
        match (self.declarations.entities.get(id), info) {
            (Some(Entity::Type(TypeInfo { ir, shape: Shape::ForwardPointer, .. })), Ok(info)) => {
                ensure!(op == Op::TypePointer && info.ir == *ir, "%{id} differs from its forward declaration");
                self.declarations.entities.insert(id, Entity::Type(info)).map(drop)
            }
            (Some(Entity::Refused(_)), Err(_)) if op == Op::TypePointer => Ok(()),
            (_, info) => self.define(id, instruction, info.map(Entity::Type)),
        }
    }

    fn define(&mut self, id: u32, instruction: Instruction, entity: Result<Entity<'a>>) -> Result<()> {
        let entity = self.declarations.decorations(id).check().and(entity);
        let entity = entity.unwrap_or_else(|problem| Entity::Refused(problem.declared_by(instruction)));
        self.declarations.entities.define(id, entity)
    }

    fn finish(mut self) -> Result<(Declarations<'a>, Aggregates)> {
        ensure!(self.has_memory_model, "the module has no OpMemoryModel");
        for instruction in self.failed_constants {
            let constant = self.declarations.declare_constant(instruction, &self.aggregates);
            let entity = constant.unwrap_or_else(|problem| Entity::Refused(problem.declared_by(instruction)));
            self.declarations.entities.insert(instruction.operands[1], entity)?;
        }
        Ok((self.declarations, self.aggregates))
    }
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    match name {
        "OpenCL.std" => Ok(InstructionSet::OpenCl),
        "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Ok(InstructionSet::Ignored),
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => Ok(InstructionSet::DebugLines),
        _ if name.starts_with("NonSemantic.") => Ok(InstructionSet::Ignored),
        _ => bail!("the extended instruction set {name:.100} is not supported"),
    }
}

impl<'a> Declarations<'a> {
    #[inline]
    pub fn decorations(&self, id: u32) -> &Decorations<'a> {
        self.decorations.get(id).unwrap_or(&self.undecorated)
    }

    /// The linkage name of an id, or else its debug name, or else nothing.
    pub fn name(&self, id: u32) -> String {
        let offset = self.names.get(id as usize).filter(|&&offset| offset != 0);
        let debug_name = || Some(&Instruction::at(self.words, *offset?).ok()?.operands[1..]);
        self.decorations(id).linkage_name.or_else(debug_name).map(string).unwrap_or_default()
    }

    /// The instructions after one of a function's, up to and with its `OpFunctionEnd`.
    pub fn following(&self, instruction: Instruction<'a>) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let words = self.words;
        let next = move |last: &Instruction| {
            if last.is(Op::FunctionEnd) { None } else { Instruction::at(words, last.end()).ok() }
        };
        std::iter::successors(Some(instruction), next).skip(1)
    }

    /// The further members of a struct or a composite that is too long for one instruction.
    pub fn continuation(&self, instruction: Instruction<'a>) -> impl Iterator<Item = u32> + use<'a> {
        let continuations = [
            Op::TypeStructContinuedINTEL,
            Op::ConstantCompositeContinuedINTEL,
            Op::SpecConstantCompositeContinuedINTEL,
            Op::CompositeConstructContinuedINTEL,
        ];
        let continues = move |next: &Instruction| continuations.iter().any(|&op| next.is(op));
        self.following(instruction).take_while(continues).flat_map(|next| next.operands).copied()
    }

    /// The problem with using `id` as what it is not.
    #[cold]
    pub fn not_a(&self, kind: &str, id: u32) -> Problem {
        match self.entities.get(id) {
            Some(Entity::Refused(problem)) => problem.clone(),
            Some(_) => problem!("%{id} is not {kind}"),
            None => problem!("%{id} is not {kind} that is defined before this use"),
        }
    }

    pub fn instruction_set(&self, id: u32) -> Result<InstructionSet> {
        match self.entities.get(id) {
            Some(Entity::InstructionSet(set)) => Ok(*set),
            _ => Err(self.not_a("an instruction set", id)),
        }
    }

    /// The `OpFunction` that defines an id.
    pub fn function(&self, id: u32) -> Result<Instruction<'a>> {
        match self.entities.get(id) {
            Some(Entity::Function(instruction)) => Ok(*instruction),
            _ => Err(self.not_a("a function", id)),
        }
    }

    /// Whether an `OpFunction` is followed by blocks.
    pub fn has_body(&self, function: Instruction<'a>) -> bool {
        self.following(function).any(|next| next.is(Op::Label))
    }

    fn note_symbol(&mut self, id: u32) {
        let Decorations { linkage, referenced_indirectly, .. } = *self.decorations(id);
        self.exported.extend(matches!(linkage, Linkage::External | Linkage::Once).then_some(id));
        self.indirect.extend((referenced_indirectly && linkage != Linkage::Imported).then_some(id));
    }

    fn declare_variable(&self, declaration: Instruction<'a>) -> Result<Variable<'a>> {
        let ([type_id, _, class], initializer) = leading(declaration.operands)?;
        let space = crate::types::address_space(class)?;
        ensure!(self.ty(type_id)?.ir == Type::pointer(space), "the variable's type is not a pointer to its storage");
        ensure!(space != AddressSpace::Generic, "a variable cannot have the Generic storage class");
        Ok(Variable { declaration, type_id, space, initializer: initializer.first().copied() })
    }
}

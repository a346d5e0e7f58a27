//! Decodes one function.
//!
//! A block is decoded when a branch first reaches it. So every dominator comes before the blocks that it dominates,
//! whatever their order in the file, and dead blocks are never read. Phis get their operands at the end, and then the
//! uses that cross blocks are checked for dominance.

mod arithmetic;
mod atomics;
mod built_ins;
mod calls;
mod collectives;
mod composites;
mod flow;
mod images;
mod library;
mod matrices;
mod memory;
mod operands;
mod printf;
mod tiles;

use rustc_hash::FxHashMap;
use spirv::Op as Spirv;
use xebec_ir::{Access, Block, Builder, Flags, Function, FunctionId, Position, Type, Unrolling, Value};

use crate::constants::Constant;
use crate::decorations::Decorations;
use crate::error::{Error, Problem, Result, bail, ensure};
use crate::opcodes;
use crate::program::Program;
use crate::scan::{Declarations, Entity, InstructionSet};
use crate::support::unsupported;
use crate::words::{IdMap, Instruction, exactly, leading};

/// `DebugLine` and `DebugNoLine` in the `NonSemantic.Shader.DebugInfo` sets.
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

/// What the ids of the current function stand for, and the constants that it has used so far.
pub type Locals = IdMap<Local>;

#[derive(Clone, Copy)]
pub enum Local {
    /// The block is the one that defines the id, even if the value is an earlier one under a new name.
    Value { operand: Operand, block: Block },
    /// The block is made when a branch first reaches the label.
    Label { offset: u32, block: Option<Block> },
}

#[derive(Clone, Copy)]
pub struct Operand {
    value: Value,
    ty: Type,
    type_id: u32,
    /// Whether it points into something that is decorated `Volatile`. As in C, that is lost in memory and in a call.
    is_volatile: bool,
}

/// An instruction with a result, taken apart.
#[derive(Clone, Copy)]
struct Definition<'a> {
    op: Spirv,
    id: u32,
    ty: Type,
    type_id: u32,
    decorations: &'a Decorations<'a>,
    /// Those after the result id.
    operands: &'a [u32],
}

type Decoder<Body> = fn(&mut Body, Definition) -> Result<Value>;

/// Where to report an error.
#[derive(Clone, Copy)]
struct Site<'a> {
    instruction: Instruction<'a>,
    position: Position,
}

struct Body<'a, 'p> {
    declarations: &'a Declarations<'a>,
    program: &'p mut Program<'a>,
    locals: &'p mut Locals,
    function: Function,
    contraction: bool,
    block: Block,
    site: Site<'a>,
    /// Variables and composite constants are made here, wherever they are first needed. It opens the entry block.
    prologue: Block,
    composites: FxHashMap<*const Constant, Value>,
    /// The vectors loaded from built-in variables, with what OpenCL gives for a dimension past the third.
    dimensions: FxHashMap<Value, u64>,
    pending_blocks: Vec<(Block, u32)>,
    phis: Vec<(Block, Value, Site<'a>)>,
    distant_uses: Vec<flow::DistantUse<'a>>,
    /// Hints that stand at the end of a loop and not in its header.
    latch_hints: Vec<(Block, Unrolling)>,
}

/// The function `id`, which is declared, with its body.
pub fn read<'a>(
    program: &mut Program<'a>,
    locals: &mut Locals,
    id: FunctionId,
    definition: Instruction<'a>,
    contraction: bool,
) -> Result<Function, Error> {
    locals.clear();
    let mut function = program.module.functions[id].clone();
    let entry = function.add_block();
    let mut body = Body {
        declarations: program.declarations,
        program,
        locals,
        prologue: function.blocks.push(Default::default()),
        function,
        contraction,
        block: entry,
        site: Site { instruction: definition, position: Position::default() },
        composites: FxHashMap::default(),
        dimensions: FxHashMap::default(),
        pending_blocks: Vec::new(),
        phis: Vec::new(),
        distant_uses: Vec::new(),
        latch_hints: Vec::new(),
    };
    match body.read(definition) {
        Ok(()) => Ok(body.function),
        Err(problem) => Err(body.locate(problem)),
    }
}

impl<'a> Body<'a, '_> {
    fn read(&mut self, definition: Instruction<'a>) -> Result<()> {
        self.find_labels_and_parameters(definition)?;
        while let Some((block, offset)) = self.pending_blocks.pop() {
            self.block = block;
            self.site.position = Position::default();
            let label = Instruction::at(self.declarations.words, offset).expect("the scan has seen it");
            for instruction in self.declarations.following(label) {
                self.site.instruction = instruction;
                let op = instruction.op()?;
                if let Some(terminator) = self.terminator(op, instruction.operands)? {
                    self.builder().terminate(terminator);
                    break;
                }
                self.instruction(op, instruction.operands)?;
            }
        }
        self.finish_flow()?;
        let entry = self.function.entry();
        let prologue = std::mem::take(&mut self.function[self.prologue].instructions);
        self.function[entry].instructions.splice(..0, prologue);
        Ok(())
    }

    fn find_labels_and_parameters(&mut self, definition: Instruction<'a>) -> Result<()> {
        let (mut parameters, mut instructions) = (0, 0);
        for instruction in self.declarations.following(definition) {
            self.site.instruction = instruction;
            instructions += 1;
            if instruction.is(Spirv::Label) {
                let [id] = exactly(instruction.operands)?;
                let block = self.pending_blocks.is_empty().then_some(self.block);
                self.pending_blocks.extend(block.map(|entry| (entry, instruction.offset)));
                self.locals.define(id, Local::Label { offset: instruction.offset, block })?;
            } else if instruction.is(Spirv::FunctionParameter) && parameters < self.function.parameters.len() {
                let [type_id, id] = exactly(instruction.operands)?;
                let ty = self.declarations.ty(type_id)?.ir;
                let mut value = self.function.parameter(parameters);
                // The IR has a kernel take a struct by its address.
                if self.function.ty(value) != ty {
                    let access = Access::aligned(self.program.module.aggregates.layout(ty).align);
                    value = self.builder().load(ty, value, access);
                }
                let is_volatile = self.declarations.decorations(id).volatile;
                self.define(id, Operand { value, ty, type_id, is_volatile })?;
                parameters += 1;
            }
        }
        self.declarations.budget.spend((self.site.instruction.offset - definition.offset) as usize)?;
        self.function.values.reserve(instructions);
        Ok(())
    }

    fn locate(&self, problem: Problem) -> Error {
        let location = self.program.module.describe(self.site.position);
        Error { function: Some(self.function.name.clone()), location, ..problem.at(self.site.instruction) }
    }

    #[inline]
    fn builder(&mut self) -> Builder<'_> {
        Builder { function: &mut self.function, block: self.block, position: self.site.position }
    }

    #[inline]
    fn define(&mut self, id: u32, operand: Operand) -> Result<()> {
        ensure!(self.declarations.entities.get(id).is_none(), "%{id} is defined twice");
        self.locals.define(id, Local::Value { operand, block: self.block })
    }

    /// Any instruction but a terminator.
    fn instruction(&mut self, op: Spirv, operands: &'a [u32]) -> Result<()> {
        use Spirv::*;
        let decode: Decoder<Self> = match op {
            Store => return self.store(operands),
            CopyMemory | CopyMemorySized => return self.copy_memory(op, operands),
            AtomicStore | AtomicFlagClear => return self.atomic_store(op, operands),
            ControlBarrier | ControlBarrierArriveINTEL | ControlBarrierWaitINTEL | MemoryBarrier => {
                return self.barrier(op, operands);
            }
            SubgroupBlockWriteINTEL => return self.block_write(operands),
            Subgroup2DBlockLoadINTEL
            | Subgroup2DBlockLoadTransformINTEL
            | Subgroup2DBlockLoadTransposeINTEL
            | Subgroup2DBlockPrefetchINTEL
            | Subgroup2DBlockStoreINTEL => return self.tile(op, operands),
            GroupWaitEvents => return self.wait_for_copies(operands),
            // Read with the instruction that it continues.
            CompositeConstructContinuedINTEL => return Ok(()),
            ImageWrite => return self.write_image(operands),
            SubgroupImageBlockWriteINTEL => return self.write_image_block(operands),
            RestoreMemoryINTEL => return self.restore_memory(operands),
            LoopMerge | LoopControlINTEL => return self.loop_control(op, operands),
            Line => {
                let [file, line, column] = exactly(operands)?;
                self.site.position = self.program.position(file, line, column)?;
                return Ok(());
            }
            NoLine => {
                self.site.position = Position::default();
                return Ok(());
            }
            Nop | SelectionMerge | LifetimeStart | LifetimeStop | AssumeTrueKHR => return Ok(()),
            AliasDomainDeclINTEL | AliasScopeDeclINTEL | AliasScopeListDeclINTEL => return Ok(()),
            Label | FunctionEnd => bail!("the block before this has no terminator"),
            ExtInst | ExtInstWithForwardRefsKHR => {
                let ([_, _, set, number], arguments) = leading(operands)?;
                match self.declarations.instruction_set(set)? {
                    InstructionSet::OpenCl => Self::library_call as Decoder<Self>,
                    InstructionSet::DebugLines => return self.debug_line(number, arguments),
                    InstructionSet::Ignored => return Ok(()),
                }
            }
            Load => Self::load,
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => Self::access_chain,
            Variable => Self::variable,
            PtrDiff | SizeOf => Self::measure,
            GenericCastToPtrExplicit | GenericPtrMemSemantics => Self::inspect_generic,
            FunctionCall => Self::call,
            FunctionPointerCallINTEL => Self::call_through_pointer,
            // Early translators put this in the function that uses it.
            ConstantFunctionPointerINTEL => Self::function_pointer,
            VariableLengthArrayINTEL => Self::variable_length_array,
            SaveMemoryINTEL => Self::save_memory,
            GroupAsyncCopy => Self::async_copy,
            ArithmeticFenceEXT => Self::arithmetic_fence,
            SampledImage => Self::sampled_image,
            Image => Self::image_of_sampled,
            SubgroupImageBlockReadINTEL => Self::read_image_block,
            ImageRead | ImageSampleExplicitLod => Self::read_image,
            ImageQuerySize | ImageQuerySizeLod | ImageQueryFormat | ImageQueryOrder => Self::query_image,
            SubgroupMatrixMultiplyAccumulateINTEL => Self::matrix_product,
            ConvertFToBF16INTEL | ConvertBF16ToFINTEL => Self::convert_bfloat,
            Phi => Self::phi,
            Undef => |body, definition| Ok(body.function.undefined(definition.ty)),
            CopyObject | CopyLogical | ExpectKHR => {
                |body, definition| body.typed(leading::<1>(definition.operands)?.0[0], definition.ty)
            }
            Select => Self::select,
            SNegate | FNegate | Not | LogicalNot | BitReverse | BitCount => Self::unary,
            SMod | FMod => Self::modulo,
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => Self::extended,
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => Self::bit_field,
            VectorTimesScalar | Dot | Any | All => Self::vector_operation,
            IsNan | IsInf | IsFinite | IsNormal | SignBitSet => Self::classify,
            CompositeConstruct => Self::construct,
            CompositeExtract => Self::extract,
            CompositeInsert => Self::insert,
            VectorExtractDynamic => Self::extract_dynamic,
            VectorInsertDynamic => Self::insert_dynamic,
            VectorShuffle => Self::shuffle,
            _ if opcodes::binary(op).is_some() => Self::binary,
            _ if opcodes::is_conversion(op) => Self::convert,
            _ if atomics::operation(op).is_some() => Self::atomic,
            _ if collectives::kind(op).is_some() => Self::collective,
            _ => return Err(unsupported(op)),
        };
        let ([type_id, id], operands) = leading(operands)?;
        let ty = match op {
            FunctionCall | FunctionPointerCallINTEL | ExtInst => self.declarations.ty(type_id)?.ir,
            _ => self.declarations.value_type(type_id)?,
        };
        let decorations = self.declarations.decorations(id);
        decorations.check()?;
        let value = decode(self, Definition { op, id, ty, type_id, decorations, operands })?;
        let made = self.function.ty(value);
        ensure!(made == ty, "the result is {}, but is declared as {}", made, ty);
        let is_volatile =
            ty.address_space().is_some() && (decorations.volatile || self.inherits_volatility(op, operands));
        if ty == Type::Void { Ok(()) } else { self.define(id, Operand { value, ty, type_id, is_volatile }) }
    }

    fn debug_line(&mut self, number: u32, arguments: &[u32]) -> Result<()> {
        if number == DEBUG_NO_LINE {
            self.site.position = Position::default();
        } else if number == DEBUG_LINE {
            let ([source, line, _, column], _) = leading(arguments)?;
            if let Some(&Entity::DebugSource(file)) = self.declarations.entities.get(source) {
                let (line, column) = (self.declarations.integer(line)?, self.declarations.integer(column)?);
                self.site.position = self.program.position(file, line as u32, column as u32)?;
            }
        }
        Ok(())
    }

    /// The fast-math flags of a floating-point operation.
    fn float_flags(&self, decorations: &Decorations) -> Result<Flags> {
        decorations.check_rounding()?;
        let mut flags = decorations.flags & Flags::FAST;
        flags
            .set(Flags::CONTRACT, (self.contraction || flags.contains(Flags::CONTRACT)) && !decorations.no_contraction);
        Ok(flags)
    }
}

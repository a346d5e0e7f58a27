//! A function: its signature, blocks and values.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::remembered_flow::RememberedFlow;
use crate::unplaced::Unplaced;
use crate::{
    AddressSpace, Attributes, Contents, FunctionId, GlobalId, Handle, Instruction, Op, Position, Table, Type, Values,
    define_id,
};

define_id! {
    /// An instruction of a [`Function`], and its result.
    pub struct Value;
}

define_id! {
    /// A basic block of a [`Function`].
    pub struct Block;
}

/// A new table of values has room for so many times its contents, since lowering adds about as much again.
const ROOM: usize = 2;

/// A function. Index it with a [`Value`] or a [`Block`].
#[derive(Clone, Debug)]
pub struct Function {
    /// Its symbol.
    pub name: String,
    /// What it takes.
    pub parameters: Vec<Parameter>,
    /// What it returns.
    pub result: Type,
    /// Present if the host can enqueue it.
    pub kernel: Option<Kernel>,
    /// What the source asks of the inliner.
    pub inlining: Inlining,
    /// How it is linked and called.
    pub attributes: Attributes,
    /// Every value ever made; those in no block and not used by one are garbage.
    pub values: Values,
    /// Every block ever made; those not in `layout` are garbage.
    pub blocks: Table<Block, BlockData>,
    /// The blocks in order. The first is the entry, which has no predecessor. Empty for a declaration.
    pub layout: Vec<Block>,
    /// The names that the source text gave, if it gave any.
    pub names: Names,
    unplaced: Unplaced,
    pub(crate) flow: RememberedFlow,
}

/// One of a function's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
    /// Its name in the source; may be empty.
    pub name: String,
    /// A kernel parameter's OpenCL C type, such as `float4*`; may be empty.
    pub type_name: String,
    /// Those of that type, such as `const volatile`, for the host to ask about. They promise nothing.
    pub type_qualifiers: String,
    /// Present if this is a private pointer to the callee's own copy of a struct.
    pub by_value: Option<ByValue>,
    /// Present if this is a kernel's image or sampler.
    pub handle: Option<Handle>,
    /// `sret`: this points to where the function leaves its result, which is of this type.
    pub returned: Option<Type>,
    /// This pointer is never null.
    pub non_null: bool,
    /// `restrict`: what is reached through this pointer is reached through no other.
    pub no_alias: bool,
    /// Nothing is written through this pointer.
    pub read_only: bool,
    /// This pointer is a multiple of so many bytes; 1 if nothing is known.
    pub align: u32,
}

impl Parameter {
    /// An unnamed parameter with no attributes.
    pub fn new(ty: Type) -> Self {
        let (name, type_name, type_qualifiers) = Default::default();
        Self {
            ty,
            name,
            type_name,
            type_qualifiers,
            by_value: None,
            handle: None,
            returned: None,
            non_null: false,
            no_alias: false,
            read_only: false,
            align: 1,
        }
    }
}

/// The bytes that a `byval` parameter points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByValue {
    /// In bytes.
    pub size: u32,
    /// In bytes.
    pub align: u32,
    /// Their type, if it is known. The stack-call convention passes a small struct by its members.
    pub ty: Option<Type>,
}

/// A kernel's attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// `reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    /// `work_group_size_hint`.
    pub group_size_hint: Option<[u32; 3]>,
    /// `intel_reqd_sub_group_size`.
    pub required_sub_group_size: Option<u32>,
    /// `vec_type_hint`, such as `uint4`.
    pub vector_hint: Option<String>,
    /// Whether it and all that it calls take `float` denormals for zero. Without a demand, the build's options decide.
    pub flush_denormals: Option<bool>,
    /// Bytes of local memory in which lowering has placed variables.
    pub local_size: u32,
    /// Bytes of private memory in which lowering has placed variables.
    pub private_size: u32,
}

/// A function's inlining attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// None.
    #[default]
    Unspecified,
    /// `alwaysinline`.
    Always,
    /// `noinline`.
    Never,
}

/// What the source asks of the unroller.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unrolling {
    /// Nothing.
    #[default]
    Unspecified,
    /// `#pragma unroll`.
    Full,
    /// `#pragma unroll N`.
    Times(u32),
    /// `#pragma nounroll`.
    Never,
}

/// Names from the source text, kept for printing only.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Those of values.
    pub values: FxHashMap<Value, String>,
    /// Those of blocks.
    pub blocks: FxHashMap<Block, String>,
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Phis, then the rest, in order.
    pub instructions: Vec<Value>,
    /// Where it goes next. Change it with [`Function::set_terminator`], which keeps predecessors and phis in step.
    pub terminator: Terminator,
    /// The terminator's source position.
    pub position: Position,
    /// Each block that can go here, once, in the order of the phis' operands.
    pub predecessors: SmallVec<[Block; 4]>,
    /// For a loop's header, the hint for that loop.
    pub unrolling: Unrolling,
}

/// How a block ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    /// No execution gets here.
    #[default]
    Unreachable,
    /// Leaves the function.
    Return(Option<Value>),
    /// Goes to one block.
    Jump(Block),
    /// Goes to one of two.
    Branch {
        /// An `i1`.
        condition: Value,
        /// The target if it is set.
        if_true: Block,
        /// The target otherwise.
        if_false: Block,
    },
    /// Goes to one of many.
    Switch {
        /// An integer.
        value: Value,
        /// The target if no case matches.
        default: Block,
        /// Distinct values, zero-extended, with their targets.
        cases: Vec<(u64, Block)>,
    },
}

impl Terminator {
    /// The value that it reads.
    pub fn operand(&self) -> Option<Value> {
        match *self {
            Self::Return(value) => value,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Unreachable | Self::Jump(_) => None,
        }
    }

    /// The value that it reads, for changing.
    pub fn operand_mut(&mut self) -> Option<&mut Value> {
        match self {
            Self::Return(value) => value.as_mut(),
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } => Some(value),
            Self::Unreachable | Self::Jump(_) => None,
        }
    }

    /// Each block that it can go to, once.
    #[inline]
    pub fn successors(&self) -> SmallVec<[Block; 4]> {
        match *self {
            Self::Unreachable | Self::Return(_) => SmallVec::new(),
            Self::Jump(target) => SmallVec::from_buf_and_len([target; 4], 1),
            Self::Branch { if_true, if_false, .. } => SmallVec::from_buf_and_len(
                [if_true, if_false, if_false, if_false],
                1 + usize::from(if_true != if_false),
            ),
            Self::Switch { default, ref cases, .. } => {
                let mut targets: SmallVec<[Block; 4]> = cases.iter().map(|case| case.1).chain([default]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
        }
    }

    /// Replaces each target with what `map` gives for it.
    pub fn map_targets(&mut self, mut map: impl FnMut(Block) -> Block) {
        match self {
            Self::Unreachable | Self::Return(_) => {}
            Self::Jump(target) => *target = map(*target),
            Self::Branch { if_true, if_false, .. } => (*if_true, *if_false) = (map(*if_true), map(*if_false)),
            Self::Switch { default, cases, .. } => {
                *default = map(*default);
                cases.iter_mut().for_each(|case| case.1 = map(case.1));
            }
        }
    }
}

impl Function {
    /// A declaration. Adding a block makes it a definition.
    pub fn new(name: impl Into<String>, parameters: Vec<Parameter>, result: Type) -> Self {
        Self {
            name: name.into(),
            parameters,
            result,
            kernel: None,
            inlining: Inlining::default(),
            attributes: Attributes::default(),
            values: Values::default(),
            blocks: Table::default(),
            layout: Vec::new(),
            names: Names::default(),
            unplaced: Unplaced::default(),
            flow: RememberedFlow::default(),
        }
    }

    /// The same function without its body.
    pub fn declaration(&self) -> Self {
        let (kernel, inlining, attributes) = (self.kernel.clone(), self.inlining, self.attributes.clone());
        Self { kernel, inlining, attributes, ..Self::new(self.name.clone(), self.parameters.clone(), self.result) }
    }

    /// The same function without its body, but with room for one like it.
    pub fn emptied(&self) -> Self {
        let mut function = self.declaration();
        let size = self.instruction_count() + self.unplaced.len();
        function.values.reserve(ROOM * size);
        function.unplaced = Unplaced::with_capacity(self.unplaced.len());
        function.blocks.reserve(self.layout.len() + 1);
        function.layout.reserve(self.layout.len());
        function
    }

    /// The block where execution starts.
    pub fn entry(&self) -> Block {
        self.layout[0]
    }

    /// Adds an empty block at the end of the layout.
    pub fn add_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData::default());
        self.layout.push(block);
        block
    }

    /// The one value for an opcode that stands in no block. Equal constants are the same [`Value`].
    pub fn unplaced(&mut self, op: Op, ty: Type) -> Value {
        debug_assert!(!op.is_placed());
        self.unplaced.get_or_add(&mut self.values, op, ty)
    }

    /// The constant with the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.unplaced(Op::Constant(bits & ty.mask()), ty)
    }

    /// The undefined value of a type.
    pub fn undefined(&mut self, ty: Type) -> Value {
        self.unplaced(Op::Undefined, ty)
    }

    /// The value of a parameter.
    pub fn parameter(&mut self, index: usize) -> Value {
        self.unplaced(Op::Parameter(index as u32), self.parameters[index].ty)
    }

    /// The address of a variable that lives in `space`.
    pub fn global(&mut self, global: GlobalId, space: AddressSpace) -> Value {
        self.unplaced(Op::Global(global), Type::pointer(space))
    }

    /// The address of a function.
    pub fn address_of(&mut self, function: FunctionId) -> Value {
        self.unplaced(Op::Function(function), Type::pointer(AddressSpace::Private))
    }

    /// False only if no value is of any of these kinds.
    #[inline]
    pub fn may_have(&self, kinds: Contents) -> bool {
        self.values.contents().intersects(kinds)
    }

    /// A value's type.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// A constant's bits.
    #[inline]
    pub fn constant_bits(&self, value: Value) -> Option<u64> {
        match self.values[value].op {
            Op::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    /// All instructions, in layout order.
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.layout.iter().flat_map(|&block| self.blocks[block].instructions.iter().copied())
    }

    /// How many instructions stand in blocks.
    pub fn instruction_count(&self) -> usize {
        self.layout.iter().map(|&block| self.blocks[block].instructions.len()).sum()
    }

    /// A block's phis.
    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> {
        let leading = self.blocks[block].instructions.iter().copied();
        leading
            .take_while(|&value| matches!(self[value].op, Op::Phi | Op::Alias(_)))
            .filter(|&value| self[value].op.is_phi())
    }

    /// The block that each instruction stands in.
    pub fn defining_blocks(&self) -> Table<Value, Option<Block>> {
        let mut blocks = Table::filled(self.values.len(), None);
        for &block in &self.layout {
            self.blocks[block].instructions.iter().for_each(|&value| blocks[value] = Some(block));
        }
        blocks
    }

    /// How often each value is an operand of an instruction or a terminator.
    pub fn use_counts(&self) -> Table<Value, u32> {
        let mut counts = Table::filled(self.values.len(), 0);
        for &block in &self.layout {
            let operands = self.blocks[block].instructions.iter().flat_map(|&value| &self[value].operands);
            operands.copied().chain(self.blocks[block].terminator.operand()).for_each(|operand| counts[operand] += 1);
        }
        counts
    }

    /// Makes the instruction `old` stand for `new`. Call [`resolve_aliases`](Self::resolve_aliases) before the pass
    /// ends.
    pub fn replace(&mut self, old: Value, new: Value) {
        debug_assert!(self[old].op.is_placed() && self.resolve(new) != old);
        self.values.set_op(old, Op::Alias(new));
        self.values.operands_mut(old).clear();
    }

    /// The value that `value` stands for.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while let Op::Alias(target) = self.values[value].op {
            value = target;
        }
        value
    }

    /// Like [`resolve`](Self::resolve), and shortens the chain for the next caller.
    #[inline]
    fn resolve_and_shorten(&mut self, mut value: Value) -> Value {
        let end = self.resolve(value);
        while let Op::Alias(target) = self.values[value].op {
            self.values.set_op(value, Op::Alias(end));
            value = target;
        }
        end
    }

    /// Makes one instruction's operands refer past aliases.
    #[inline]
    pub fn resolve_operands(&mut self, value: Value) {
        if self.values[value].operands.iter().any(|&operand| matches!(self.values[operand].op, Op::Alias(_))) {
            self.resolve_each_operand(value);
        }
    }

    fn resolve_each_operand(&mut self, value: Value) {
        for index in 0..self.values[value].operands.len() {
            let operand = self.values[value].operands[index];
            self.values.operands_mut(value)[index] = self.resolve_and_shorten(operand);
        }
    }

    /// Removes replaced instructions from their blocks, and makes every operand refer past them.
    pub fn resolve_aliases(&mut self) {
        for index in 0..self.layout.len() {
            let block = self.layout[index];
            let mut instructions = std::mem::take(&mut self.blocks[block].instructions);
            instructions.retain(|&value| {
                self.resolve_operands(value);
                !matches!(self[value].op, Op::Alias(_))
            });
            self.blocks[block].instructions = instructions;
            let resolved = self.blocks[block].terminator.operand().map(|operand| self.resolve_and_shorten(operand));
            if let (Some(operand), Some(resolved)) = (self.blocks[block].terminator.operand_mut(), resolved) {
                *operand = resolved;
            }
        }
    }

    /// Drops garbage values and blocks, and numbers the rest in layout order. All earlier ids become invalid.
    pub fn compact(&mut self) {
        let mut old_values = std::mem::take(&mut self.values);
        let mut old_blocks = std::mem::take(&mut self.blocks);
        let mut new_value: Table<Value, Option<Value>> = Table::filled(old_values.len(), None);
        let mut new_block: Table<Block, Option<Block>> = Table::filled(old_blocks.len(), None);
        let placed: usize = self.layout.iter().map(|&block| old_blocks[block].instructions.len()).sum();
        self.values.reserve(ROOM * (placed + self.unplaced.len()));
        self.unplaced.clear();
        for block in &mut self.layout {
            let mut data = std::mem::take(&mut old_blocks[*block]);
            for value in &mut data.instructions {
                let old = &mut old_values[*value];
                let moved = self.values.push(Instruction { operands: std::mem::take(&mut old.operands), ..*old });
                new_value[*value] = Some(moved);
                *value = moved;
            }
            let moved = self.blocks.push(data);
            new_block[*block] = Some(moved);
            *block = moved;
        }
        let mut renumber = |function: &mut Self, old: Value| {
            *new_value[old].get_or_insert_with(|| function.unplaced(old_values[old].op, old_values[old].ty))
        };
        for value in self.values.ids() {
            for index in 0..self[value].operands.len() {
                let old = self[value].operands[index];
                self.values.operands_mut(value)[index] = renumber(self, old);
            }
        }
        let moved = |old: Block| new_block[old].expect("edges join blocks of the layout");
        for block in self.blocks.ids() {
            let mut terminator = std::mem::take(&mut self[block].terminator);
            terminator.map_targets(moved);
            if let Some(operand) = terminator.operand_mut() {
                *operand = renumber(self, *operand);
            }
            self[block].terminator = terminator;
            self[block].predecessors.iter_mut().for_each(|predecessor| *predecessor = moved(*predecessor));
        }
        let Names { values, blocks } = std::mem::take(&mut self.names);
        self.names.values = values.into_iter().filter_map(|(old, name)| Some((new_value[old]?, name))).collect();
        self.names.blocks = blocks.into_iter().filter_map(|(old, name)| Some((new_block[old]?, name))).collect();
    }
}

impl Index<Value> for Function {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;

    #[inline]
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    #[inline]
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

//! A function: its signature, blocks and values.

use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::remembered_flow::RememberedFlow;
use crate::unplaced::Unplaced;
use crate::{
    AddressSpace, Attributes, Block, BlockData, Contents, FunctionId, GlobalId, Inlining, Instruction, Kernel, Op,
    Parameter, Table, Type, Values, define_id,
};

define_id! {
    /// An instruction of a [`Function`], and its result.
    pub struct Value;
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

/// Names from the source text, kept for printing only.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// Those of values.
    pub values: FxHashMap<Value, String>,
    /// Those of blocks.
    pub blocks: FxHashMap<Block, String>,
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

    /// The type of what a load, a store or an atomic operation reads or writes.
    #[inline]
    pub fn accessed_type(&self, access: &Instruction) -> Type {
        if access.ty == Type::Void { self.ty(access.operands[0]) } else { access.ty }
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

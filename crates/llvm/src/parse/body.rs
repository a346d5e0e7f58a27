//! A function's body: its blocks, the names in it, and operands.
//!
//! A value that is used before its definition gets a stand-in, which later becomes an alias.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use xebec_ir::{
    Block, BlockData, Builder, Cast, Flags, Function, FunctionId, Id, Instruction, Op, Position, Table, Type,
    Unrolling, Value,
};

use super::constants::Constant;
use super::edges::Phis;
use super::error::{Fault, Result, mistake};
use super::lexer::{Cursor, Kind, Name};
use super::library::Inputs;
use super::metadata::skip_node;
use super::nearby::Nearby;
use super::{Reader, Symbol};
use crate::spelling::EXTRA_FLAGS;

/// Lines with fewer bytes than this in the mean are mostly blank, and need no room.
const SHORT_LINE: usize = 16;

pub(super) struct Body<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub cursor: Cursor<'a>,
    pub function: Function,
    pub block: Block,
    /// Outside the layout. It collects what must move to the start of the entry block.
    pub prelude: Block,
    pub phis: Phis<'a>,
    pub loop_hints: Vec<(Block, Unrolling)>,
    /// The allocas of a fixed size that are not in the entry block, with their blocks.
    pub late_allocas: Vec<(Value, Block)>,
    pub frozen: Vec<Value>,
    pub inputs: Inputs<'a>,
    /// Where each instruction stands in the text.
    pub offsets: Table<Value, usize>,
    /// Where each block's terminator stands.
    block_offsets: Table<Block, usize>,
    /// In the order of the text, so that the names in use are near each other in memory.
    values: IndexMap<Name<'a>, Named<Value>, Nearby>,
    blocks: IndexMap<Name<'a>, Named<Block>, Nearby>,
    next_number: u32,
}

#[derive(Clone, Copy)]
struct Named<T> {
    id: T,
    /// The offset of the first use, until it is defined.
    awaited: Option<usize>,
}

pub(super) fn read<'a>(
    reader: &mut Reader<'a>,
    cursor: Cursor<'a>,
    id: FunctionId,
    names: &[Option<Cursor<'a>>],
    promises: Flags,
) -> Result<()> {
    let mut function = reader.module.functions[id].clone();
    // A line seldom makes more values than this.
    let text = reader.outline.rest_of_definition(reader.source, cursor.offset());
    let lines = text.matches('\n').count().min(text.len() / SHORT_LINE);
    function.values.reserve(3 * lines);
    let prelude = function.blocks.push(BlockData::default());
    let mut body = Body {
        reader,
        cursor,
        function,
        block: prelude,
        prelude,
        phis: Phis::default(),
        loop_hints: Vec::new(),
        late_allocas: Vec::new(),
        frozen: Vec::new(),
        inputs: Inputs::default(),
        offsets: Table::default(),
        block_offsets: Table::default(),
        values: IndexMap::with_capacity_and_hasher(lines, Nearby::default()),
        blocks: IndexMap::default(),
        next_number: 0,
    };
    for (index, &name) in names.iter().enumerate() {
        let value = body.function.parameter(index);
        body.define_value(name, value, cursor.offset())?;
    }
    body.cursor.expect(b'{')?;
    loop {
        body.read_block()?;
        while body.cursor.word() == "uselistorder" {
            body.skip_line()?;
        }
        if body.cursor.at(b'}') {
            break;
        }
    }
    for instruction in body.function.values.values_mut().filter(|_| !promises.is_empty()) {
        let is_arithmetic = matches!(instruction.op, Op::Binary(_) | Op::Builtin(_)) && instruction.ty.is_float();
        if is_arithmetic || matches!(instruction.op, Op::FloatCompare(_)) {
            instruction.flags |= promises;
        }
    }
    reader.module.functions[id] = body.finish()?;
    Ok(())
}

impl<'a> Body<'_, 'a> {
    fn read_block(&mut self) -> Result<()> {
        let offset = self.cursor.offset();
        let label = (self.cursor.kind == Kind::Label).then(|| self.cursor.bump());
        let name = self.name_or_next(label);
        self.block = self.block_named(name.clone(), offset);
        if self
            .blocks
            .insert(name.clone(), Named { id: self.block, awaited: None })
            .is_some_and(|old| old.awaited.is_none())
        {
            return Err(mistake(offset, format!("the block `%{name}` is defined twice")));
        }
        if label.is_some() && self.keeps_names() {
            let text = match name {
                Name::Text(text) => text.into_owned(),
                Name::Number(number) => number.to_string(),
            };
            self.function.names.blocks.insert(self.block, text);
        }
        self.function.layout.push(self.block);
        loop {
            let start = self.cursor;
            if start.kind == Kind::Group && start.text.starts_with("dbg_") {
                self.cursor.advance();
                self.cursor.skip()?;
            } else if self.statement().map_err(|fault| self.with_origin(fault, start))? {
                return Ok(());
            }
        }
    }

    /// A build never shows names, and they would take a third of the optimiser's time.
    fn keeps_names(&self) -> bool {
        self.reader.extent == super::Extent::Everything
    }

    /// Tells whether it ended the block.
    fn statement(&mut self) -> Result<bool> {
        let (offset, first_new) = (self.cursor.offset(), self.function.values.len());
        let name = (self.cursor.kind == Kind::Local).then(|| self.cursor.bump());
        if name.is_some() {
            self.cursor.expect(b'=')?;
        }
        let terminator = self.terminator()?;
        let made = if terminator.is_none() { self.instruction()? } else { None };
        let is_new = made.is_some_and(|value| value.index() >= first_new && self.function[value].op.is_placed());
        let mut position = Position::default();
        while self.cursor.eat(b',') {
            match (self.cursor.take(Kind::Metadata, "metadata, such as `!dbg`")?.text, made) {
                ("dbg", _) => position = self.reader.position(self.cursor)?,
                ("llvm.loop", _) => self.loop_hints.push((self.block, self.reader.unrolling(self.cursor)?)),
                (EXTRA_FLAGS, Some(value)) if is_new => {
                    self.function[value].flags |= self.reader.extra_flags(self.cursor)?
                }
                ("spirv.Decorations", _) => self.reader.check_decorations(self.cursor)?,
                // IGC's word for the same mark.
                ("remat", Some(value)) if is_new && self.function[value].op.is_pure() => {
                    self.function[value].flags |= Flags::REMATERIALIZED
                }
                _ => {}
            }
            skip_node(&mut self.cursor)?;
        }
        self.offsets.grow(self.function.values.len(), offset);
        for value in (first_new..self.function.values.len()).map(Value::new) {
            if self.function[value].op.is_placed() {
                self.function[value].position = position;
            }
        }
        match (made.filter(|&value| self.function.ty(value) != Type::Void), name) {
            (Some(value), _) => {
                self.define_value(name, value, offset)?;
                let is_kept = is_new && self.keeps_names();
                if let Some(Name::Text(text)) = name.filter(|_| is_kept).map(|name| name.name()) {
                    self.function.names.values.insert(value, text.into_owned());
                }
            }
            (None, Some(_)) => return Err(mistake(offset, "this instruction gives no value to name")),
            (None, None) => {}
        }
        let Some(terminator) = terminator else { return Ok(false) };
        self.block_offsets.grow(self.function.blocks.len(), 0);
        self.block_offsets[self.block] = offset;
        let data = &mut self.function[self.block];
        (data.terminator, data.position) = (terminator, position);
        Ok(true)
    }

    /// Adds the source position that the rest of the statement's line gives.
    fn with_origin(&mut self, mut fault: Fault, mut cursor: Cursor<'a>) -> Fault {
        while cursor.skip().is_ok() && !cursor.starts_line {
            if cursor.kind == Kind::Metadata
                && cursor.text == "dbg"
                && let Ok(position) = self.reader.position(cursor.peek())
                && let Some(place) = self.reader.module.location(position)
            {
                let file = &self.reader.module.files[place.file as usize];
                fault.0.origin = Some(format!("{file}:{}:{}", place.line, place.column));
            }
        }
        fault
    }

    fn skip_line(&mut self) -> Result<()> {
        self.cursor.skip()?;
        while !self.cursor.starts_line && !self.cursor.at(b'}') {
            self.cursor.skip()?;
        }
        Ok(())
    }

    fn name_or_next(&mut self, token: Option<Cursor<'a>>) -> Name<'a> {
        let name = token.map_or(Name::Number(self.next_number), |token| token.name());
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }

    fn define_value(&mut self, token: Option<Cursor<'a>>, value: Value, offset: usize) -> Result<()> {
        let name = self.name_or_next(token);
        let Some(earlier) = self.values.insert(name.clone(), Named { id: value, awaited: None }) else { return Ok(()) };
        let Some(first_use) = earlier.awaited else {
            return Err(mistake(offset, format!("`%{name}` is defined twice")));
        };
        self.check_type(&name, value, self.function.ty(earlier.id), first_use)?;
        if self.function.resolve(value) == earlier.id {
            return Err(mistake(offset, format!("`%{name}` is defined as itself")));
        }
        self.function[earlier.id].op = Op::Alias(value);
        Ok(())
    }

    fn check_type(&self, name: &Name, value: Value, ty: Type, offset: usize) -> Result<()> {
        let actual = self.function.ty(value);
        if actual == ty { Ok(()) } else { Err(mistake(offset, format!("`%{name}` has type {actual}, not {ty}"))) }
    }

    fn block_named(&mut self, name: Name<'a>, offset: usize) -> Block {
        let new = || Named { id: self.function.blocks.push(BlockData::default()), awaited: Some(offset) };
        self.blocks.entry(name).or_insert_with(new).id
    }

    /// `%name`.
    pub fn block_operand(&mut self) -> Result<Block> {
        let token = self.cursor.take(Kind::Local, "a block's name")?;
        Ok(self.block_named(token.name(), token.offset()))
    }

    pub fn ty(&mut self) -> Result<Type> {
        self.reader.value_type(&mut self.cursor)
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.cursor.kind != Kind::Local {
            let constant = self.reader.constant(&mut self.cursor, ty)?;
            return Ok(self.materialize(ty, &constant));
        }
        let token = self.cursor.bump();
        let new = || Named {
            id: self.function.values.push(Instruction::new(Op::Undefined, ty, &[])),
            awaited: Some(token.offset()),
        };
        let value = self.values.entry(token.name()).or_insert_with(new).id;
        if self.function.ty(value) != ty {
            self.check_type(&token.name(), value, ty, token.offset())?;
        }
        Ok(value)
    }

    pub fn typed(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// `, TYPE VALUE`.
    pub fn next_typed(&mut self) -> Result<Value> {
        self.cursor.expect(b',')?;
        self.typed()
    }

    /// Takes a comma, unless metadata follows it.
    pub fn another(&mut self) -> bool {
        self.cursor.at(b',') && self.cursor.peek().kind != Kind::Metadata && self.cursor.eat(b',')
    }

    /// Recurses only as deep as the constant's text does.
    fn materialize(&mut self, ty: Type, constant: &Constant<'a>) -> Value {
        match constant {
            Constant::Bits(bits) => self.function.constant(ty, *bits),
            Constant::Undefined => self.function.undefined(ty),
            Constant::Address(Symbol::Variable(id)) => self.function.unplaced(Op::Global(*id), ty),
            Constant::Address(Symbol::Function(id)) => self.function.address_of(*id),
            Constant::Input(name) => self.inputs.add(&mut self.function, ty, *name, 0),
            Constant::Bytes(bytes) => {
                let members: Vec<Value> =
                    bytes.iter().map(|&byte| self.function.constant(Type::I8, byte.into())).collect();
                self.emit(Op::Build, ty, &members, Flags::empty())
            }
            Constant::Operation(op, flags, operands) => {
                let operands: Vec<Value> =
                    operands.iter().map(|(ty, operand)| self.materialize(*ty, operand)).collect();
                self.emit(*op, ty, &operands, *flags)
            }
        }
    }

    pub fn builder(&mut self) -> Builder<'_> {
        Builder::new(&mut self.function, self.block)
    }

    pub fn emit(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        // Functions' own address space is read as the private one.
        if let (Op::Cast(Cast::AddressSpace), &[pointer]) = (op, operands)
            && self.function.ty(pointer) == ty
            && ty.address_space().is_some()
        {
            return pointer;
        }
        let mut builder = Builder::new(&mut self.function, self.block);
        self.inputs.follow(&mut builder, op, ty, operands).unwrap_or_else(|| builder.push_with(op, ty, operands, flags))
    }

    fn finish(mut self) -> Result<Function> {
        let values = self.values.iter().filter_map(|(name, value)| Some((value.awaited?, name)));
        let blocks = self.blocks.iter().filter_map(|(name, block)| Some((block.awaited?, name)));
        if let Some((offset, name)) = values.chain(blocks).min_by_key(|entry| entry.0) {
            return Err(mistake(offset, format!("`%{name}` is not defined")));
        }
        self.values = IndexMap::default();
        self.blocks = IndexMap::default();
        self.connect_blocks()?;
        let (entry, prelude) = (self.function.entry(), std::mem::take(&mut self.function[self.prelude].instructions));
        self.function[entry].instructions.splice(0..0, prelude);
        self.function.resolve_aliases();
        self.inputs.check_all_followed(&self.function)?;
        self.define_what_is_frozen();
        if let Err(invalid) = xebec_ir::verify_function(&self.reader.module, &self.function) {
            let of_block = invalid.block.and_then(|block| self.block_offsets.get(block));
            let offset = invalid.value.and_then(|value| self.offsets.get(value)).or(of_block);
            return Err(mistake(offset.copied().unwrap_or(self.cursor.offset()), invalid.reason));
        }
        self.function.compact();
        Ok(self.function)
    }

    /// The IR has no `freeze`. A value needs none if no broken promise can make it poison, and nothing that it is made
    /// from is undefined.
    fn define_what_is_frozen(&mut self) {
        let poisoning = Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP | Flags::EXACT | Flags::IN_BOUNDS;
        let mut seen = FxHashSet::default();
        while let Some(value) = self.frozen.pop() {
            let value = self.function.resolve(value);
            if !seen.insert(value) || self.function[value].op.reads_memory() {
                continue;
            }
            self.function[value].flags -= poisoning | Flags::NO_NANS | Flags::NO_INFINITIES;
            for index in 0..self.function[value].operands.len() {
                let operand = self.function[value].operands[index];
                if self.function[operand].op == Op::Undefined {
                    self.function[value].operands[index] = self.function.constant(self.function.ty(operand), 0);
                } else {
                    self.frozen.push(operand);
                }
            }
        }
    }
}

//! Terminators and phis, and the predecessor lists that join them.

use std::ops::Range;

use smallvec::SmallVec;
use xebec_ir::{Block, Flags, Op, Table, Terminator, Type, Unrolling, Value};

use super::body::Body;
use super::constants::Constant;
use super::error::{Result, mistake};
use crate::loop_hints;

/// One entry of a phi.
struct Incoming<'a> {
    value: Value,
    text: &'a str,
    from: Block,
    offset: usize,
}

/// The phis' entries, until all blocks are known.
#[derive(Default)]
pub(super) struct Phis<'a> {
    entries: Vec<Incoming<'a>>,
    /// Each phi, in the order of the text, and its part of those.
    parts: Vec<(Value, Range<usize>)>,
}

impl Body<'_, '_> {
    /// `None` if another instruction stands here.
    pub fn terminator(&mut self) -> Result<Option<Terminator>> {
        if !matches!(self.cursor.word(), "ret" | "br" | "switch" | "unreachable") {
            return Ok(None);
        }
        Ok(Some(match self.cursor.bump().text {
            "ret" => match self.reader.ty(&mut self.cursor)? {
                Type::Void => Terminator::Return(None),
                ty => Terminator::Return(Some(self.value(ty)?)),
            },
            "br" if self.cursor.eat_word("label") => Terminator::Jump(self.block_operand()?),
            "br" => Terminator::Branch { condition: self.typed()?, if_true: self.target()?, if_false: self.target()? },
            "switch" => {
                let (value, default, mut cases) = (self.typed()?, self.target()?, Vec::new());
                self.cursor.expect(b'[')?;
                while !self.cursor.eat(b']') {
                    let start = self.cursor;
                    match self.reader.typed_constant(&mut self.cursor)? {
                        (ty, Constant::Bits(bits)) if ty == self.function.ty(value) => {
                            cases.push((bits, self.target()?))
                        }
                        _ => return Err(start.expected(&format!("a number of type {}", self.function.ty(value)))),
                    }
                }
                Terminator::Switch { value, default, cases }
            }
            _ => Terminator::Unreachable,
        }))
    }

    /// `, label %name`.
    fn target(&mut self) -> Result<Block> {
        self.cursor.expect(b',')?;
        self.cursor.expect_word("label")?;
        self.block_operand()
    }

    pub fn phi(&mut self, flags: Flags) -> Result<Value> {
        let (ty, block, first) = (self.ty()?, self.block, self.phis.entries.len());
        // A constant may need instructions, which cannot stand among phis.
        self.block = self.prelude;
        let mut more = self.cursor.at(b'[');
        while more {
            self.cursor.expect(b'[')?;
            let start = self.cursor.offset();
            let (value, text) = (self.value(ty)?, self.cursor.since(start));
            self.cursor.expect(b',')?;
            let entry = Incoming { value, text, offset: self.cursor.offset(), from: self.block_operand()? };
            self.phis.entries.push(entry);
            self.cursor.expect(b']')?;
            more = self.another();
        }
        self.block = block;
        let phi = self.emit(Op::Phi, ty, &[], flags);
        self.phis.parts.push((phi, first..self.phis.entries.len()));
        Ok(phi)
    }

    pub fn connect_blocks(&mut self) -> Result<()> {
        let layout = self.function.layout.clone();
        for &block in &layout {
            for target in self.function.successors(block) {
                self.function[target].predecessors.push(block);
            }
        }
        let mut places = Table::filled(self.function.blocks.len(), None);
        let Phis { entries, parts } = std::mem::take(&mut self.phis);
        let mut phis = parts.into_iter().map(|(phi, part)| (phi, &entries[part]));
        for &block in &layout {
            let is_phi = |value: &&Value| self.function[**value].op == Op::Phi;
            let count = self.function[block].instructions.iter().filter(is_phi).count();
            self.fill_phis(block, phis.by_ref().take(count), &mut places)?;
        }
        if self.late_allocas.is_empty() && self.loop_hints.is_empty() {
            return Ok(());
        }
        let ranks = loop_hints::ranks(&self.function);
        for &(latch, hint) in self.loop_hints.iter().filter(|entry| entry.1 != Unrolling::Unspecified) {
            if let Some(header) = loop_hints::header(&self.function, &ranks, latch) {
                self.function[header].unrolling = hint;
            }
        }
        self.place_late_allocas(&ranks);
        Ok(())
    }

    /// `places` is scratch, all `None` between calls.
    fn fill_phis<'e>(
        &mut self,
        block: Block,
        phis: impl Iterator<Item = (Value, &'e [Incoming<'e>])>,
        places: &mut Table<Block, Option<usize>>,
    ) -> Result<()> {
        let mut phis = phis.peekable();
        let Some(&(_, first)) = phis.peek() else { return Ok(()) };
        // The first phi decides the order, so that it prints as it was written.
        let mut predecessors = std::mem::take(&mut self.function[block].predecessors);
        for (index, entry) in first.iter().enumerate() {
            places[entry.from].get_or_insert(index);
        }
        predecessors.sort_by_key(|&from| places[from]);
        first.iter().for_each(|entry| places[entry.from] = None);
        predecessors.iter().enumerate().for_each(|(index, &from)| places[from] = Some(index));
        for (phi, entries) in phis {
            let mut chosen: SmallVec<[Option<&Incoming>; 4]> = SmallVec::from_elem(None, predecessors.len());
            for entry in entries {
                let place = places[entry.from]
                    .ok_or_else(|| mistake(entry.offset, "this block does not branch to the phi's"))?;
                if chosen[place]
                    .replace(entry)
                    .is_some_and(|other| other.value != entry.value && other.text != entry.text)
                {
                    return Err(mistake(entry.offset, "the phi has another value for this block"));
                }
            }
            let operands = chosen.iter().map(|entry| entry.map(|entry| entry.value)).collect::<Option<_>>();
            self.function[phi].operands = operands
                .ok_or_else(|| mistake(self.offsets[phi], "the phi lacks a value for a block that branches here"))?;
        }
        predecessors.iter().for_each(|&from| places[from] = None);
        self.function[block].predecessors = predecessors;
        Ok(())
    }

    /// An alloca moves to the entry block if it runs at most once, and otherwise allocates each time. Any cycle through a
    /// block has an edge that retreats over it in reverse postorder.
    fn place_late_allocas(&mut self, ranks: &Table<Block, Option<usize>>) {
        let mut lowest_target = vec![usize::MAX; ranks.len() + 1];
        for (block, rank) in ranks.iter().filter_map(|(block, rank)| Some((block, (*rank)?))) {
            lowest_target[rank] =
                self.function.successors(block).iter().filter_map(|&to| ranks[to]).min().unwrap_or(usize::MAX);
        }
        for rank in (0..ranks.len()).rev() {
            lowest_target[rank] = lowest_target[rank].min(lowest_target[rank + 1]);
        }
        for &(alloca, block) in &self.late_allocas {
            let Op::Alloca { size, align } = self.function[alloca].op else { continue };
            if ranks[block].is_some_and(|rank| lowest_target[rank] <= rank) {
                let bytes = self.function.constant(Type::I64, size.into());
                self.function[alloca].op = Op::Allocate { align };
                self.function[alloca].operands.push(bytes);
            } else {
                self.function[self.prelude].instructions.push(alloca);
            }
        }
        for &block in &self.function.layout[1..] {
            let values = &self.function.values;
            self.function.blocks[block].instructions.retain(|&value| !matches!(values[value].op, Op::Alloca { .. }));
        }
    }
}

//! Tiles, by 2D block messages.
//!
//! A message's registers hold the rows one after another. All lanes run it, so they can be adjacent slots. Where each
//! holds a dword for every lane, that is all. Otherwise a move takes each of a lane's units out or puts it in, and a
//! register that is filled in parts, or read across its end, is a buffer among the uniforms.

use xebec_ir::{self as ir, Tile, TileAction, Value};
use xebec_isa::Type;
use xebec_isa::message::{Block2d, Block2dSize, Cache, DataSize};

use super::Selector;
use super::memory::asked_cache;
use super::operands::integer_type;
use crate::machine::{Lanes, Op, Operand, Shape};

/// `Op::Shuffle` reads a varying in this lane. All lanes must give the same place, and all must be on.
const FIRST_LANE: Operand = Operand::immediate(0);

/// Where a tile lies in a message's registers.
#[derive(Clone, Copy)]
struct Layout {
    tile: Tile,
    register_bytes: u32,
}

impl Layout {
    fn unit(self) -> Type {
        integer_type(self.tile.unit().bits(), false)
    }

    /// That of the first lane's unit. Each block starts a register.
    fn byte_of(self, index: u32) -> u32 {
        let (share, in_block) = (self.tile.share_bytes(), self.tile.units_in_block());
        let (block, unit, dwords) = (index / in_block, index % in_block, share.div_ceil(4));
        let start = block * self.tile.block_bytes().next_multiple_of(self.register_bytes);
        start + unit / dwords * Tile::LANES * share + unit % dwords * 4
    }

    fn move_at(self, byte: u32, store: bool) -> Op {
        Op::TileUnit { store, byte: byte as u16, pitch: self.tile.share_bytes() as u8 }
    }
}

impl Selector<'_> {
    /// Gives the first unit of a load. Its entry in `results` has the units, and then the registers.
    #[inline(never)]
    pub(super) fn tile(&mut self, value: Value, tile: Tile) -> Operand {
        let instruction = &self.source[value];
        let (place, data) = instruction.operands.split_at(Tile::PLACE_OPERANDS);
        let block_registers = self.target.registers_for(tile.block_bytes());
        let registers = if tile.units() == 0 { 0 } else { block_registers as u8 * tile.count };
        let usual = if tile.action == TileAction::Prefetch { Cache::CachedCached } else { Cache::Default };
        let message = Op::Tile(Block2d {
            store: tile.action == TileAction::Store,
            data_size: [DataSize::D8, DataSize::D16, DataSize::D32, DataSize::D64][tile.element_bytes.ilog2() as usize],
            transposed: tile.action == TileAction::LoadTransposed,
            packed: tile.action == TileAction::LoadPacked,
            cache: asked_cache(instruction.flags).unwrap_or(usual),
            registers,
        });
        let layout = Layout { tile, register_bytes: self.target.register_bytes };
        self.lanes = Lanes::Active;
        self.function.has_matrices = true;
        let data = self.tile_data(layout, registers, data);
        let sources = [&[self.tile_header(tile, place)], &data[..]].concat();
        if tile.result() == ir::Type::Void {
            self.push(message, Lanes::Active, &[], &sources);
            return FIRST_LANE;
        }
        let rows: Vec<Operand> = match tile.share_bytes() {
            ..=4 => (0..registers).map(|_| self.function.new_varying()).collect(),
            _ => vec![self.function.new_uniform(Shape::Registers(registers))],
        };
        self.push(message, Lanes::Active, &rows, &sources);
        let unit = |index: u32| {
            let byte = layout.byte_of(index);
            let (row, byte) = match tile.share_bytes() {
                4 => return rows[(byte / layout.register_bytes) as usize],
                ..4 => (rows[(byte / layout.register_bytes) as usize], byte % layout.register_bytes),
                _ => (rows[0], byte),
            };
            self.compute(layout.move_at(byte, false), Type::UD, &[row.typed(layout.unit())])
        };
        let units: Vec<Operand> = (0..tile.units()).map(unit).collect();
        let first = units[0];
        self.results.insert(value, [units, rows].concat());
        first
    }

    /// The registers that a store sends.
    fn tile_data(&mut self, layout: Layout, registers: u8, units: &[Value]) -> Vec<Operand> {
        let (share, mut data) = (layout.tile.share_bytes(), Vec::new());
        if share == 4 || units.is_empty() {
            self.add_run(&mut data, units);
            return data;
        }
        // A move reaches every lane's share, which may be more than a small block has.
        let room = registers.max(self.target.registers_for(Tile::LANES * share) as u8);
        let buffer = self.function.new_uniform(Shape::Registers(room));
        let units: Vec<Operand> = units.iter().map(|&unit| self.in_varying(self.plain(unit))).collect();
        for (index, unit) in (0..).zip(units) {
            let [to, from] = [buffer, unit].map(|operand| operand.typed(layout.unit()));
            self.push(layout.move_at(layout.byte_of(index), true), Lanes::Active, &[to], &[from]);
        }
        vec![buffer]
    }

    /// The register of a loaded tile that holds these two rows of words, one after the other.
    pub(super) fn loaded_pair(&self, words: &[Value]) -> Option<Operand> {
        let origin = |word: Value| match (self.source[word].op, &self.source[word].operands[..]) {
            (ir::Op::ExtractElement, &[vector, index]) => Some((vector, self.source.constant_bits(index)? as u32)),
            _ => None,
        };
        let ((load, first), second) = (origin(words[0])?, origin(*words.get(1)?)?);
        let ir::Op::Tile(tile) = self.source[load].op else { return None };
        let layout = Layout { tile, register_bytes: self.target.register_bytes };
        let byte = layout.byte_of(first);
        let is_pair = second == (load, first + 1)
            && byte.is_multiple_of(layout.register_bytes)
            && layout.byte_of(first + 1) == byte + layout.register_bytes / 2;
        is_pair.then(|| self.results[&load][(tile.units() + byte / layout.register_bytes) as usize])
    }

    fn tile_header(&mut self, tile: Tile, place: &[Value]) -> Operand {
        let size = Block2dSize { width: tile.width.into(), height: tile.height.into(), count: tile.count.into() };
        self.lanes = Lanes::One;
        let mut dwords: Vec<Operand> = place.iter().map(|&part| self.plain(part)).collect();
        for dword in dwords.iter_mut().filter(|dword| dword.varying().is_some()) {
            *dword = self.compute(Op::Shuffle, Type::UD, &[*dword, FIRST_LANE]);
        }
        dwords.push(Operand::immediate(size.bits()));
        let header = self.gather(&dwords, 4, 1);
        self.lanes = Lanes::Active;
        header
    }
}

//! Replaces each access to a promoted variable with operations on the current values of its slots.

use smallvec::SmallVec;
use xebec_ir::{
    Access, Binary, Block, Builder, Cast, Dominators, Function, Instruction, Op, Operands, Scalar, Table, Type, Value,
};

use super::survey::{Place, Slot, Survey, element_size};
use crate::analysis::alias::is_discard;
use crate::analysis::edge_indices::EdgeIndices;

/// `phis` gives the slots that get a phi in each block.
#[inline(never)]
pub fn rename(function: &mut Function, dominators: &Dominators, survey: &Survey, phis: &Table<Block, Vec<u32>>) {
    let current = survey.slots.iter().map(|slot| function.undefined(slot.ty)).collect();
    let mut made: Table<Block, Vec<Value>> = Table::filled(function.blocks.len(), Vec::new());
    for &block in dominators.preorder() {
        for &slot in &phis[block] {
            let ty = survey.slots[slot as usize].ty;
            let operands = Operands::from_elem(function.undefined(ty), function[block].predecessors.len());
            made[block].push(function.values.push(Instruction { operands, ..Instruction::new(Op::Phi, ty, &[]) }));
        }
    }
    let (entry, edges) = (function.entry(), EdgeIndices::new(function));
    let mut renamer = Renamer { builder: Builder::new(function, entry), survey, current, undo: Vec::new() };
    let mut path: Vec<(Block, usize)> = Vec::new();
    for &block in dominators.preorder() {
        while let Some((_, mark)) = path.pop_if(|(above, _)| !dominators.dominates(*above, block)) {
            renamer.undo.drain(mark..).rev().for_each(|(slot, value)| renamer.current[slot] = value);
        }
        path.push((block, renamer.undo.len()));
        phis[block].iter().zip(&made[block]).for_each(|(&slot, &phi)| renamer.set(slot as usize, phi));
        renamer.builder.block = block;
        for value in std::mem::replace(&mut renamer.builder.function[block].instructions, made[block].clone()) {
            if !renamer.replace(value) {
                renamer.builder.function[block].instructions.push(value);
            }
        }
        let function = &mut *renamer.builder.function;
        for target in function.successors(block).into_iter().filter(|&target| !phis[target].is_empty()) {
            let index = edges.get(function, block, target);
            for (&slot, &phi) in phis[target].iter().zip(&made[target]) {
                function.values.operands_mut(phi)[index] = renamer.current[slot as usize];
            }
        }
    }
    function.resolve_aliases();
}

struct Renamer<'a> {
    builder: Builder<'a>,
    survey: &'a Survey,
    current: Vec<Value>,
    /// The values that slots had before, to be put back on the way up the tree.
    undo: Vec<(usize, Value)>,
}

fn at(mut place: Place, bytes: u32) -> Place {
    place.offset += bytes;
    place
}

impl Renamer<'_> {
    fn set(&mut self, slot: usize, value: Value) {
        self.undo.push((slot, std::mem::replace(&mut self.current[slot], value)));
    }

    /// Whether the instruction concerned a promoted variable, and is no longer needed.
    fn replace(&mut self, value: Value) -> bool {
        let Instruction { op, ty, ref operands, position, .. } = self.builder.function[value];
        self.builder.position = position;
        match (op, operands.as_slice()) {
            (Op::Load(_), &[pointer]) => {
                let Some(place) = self.survey.place(pointer) else { return false };
                let lanes = 0..ty.lanes() as u32;
                let parts: Operands =
                    lanes.map(|lane| self.read(at(place, lane * element_size(ty)), ty.element())).collect();
                let loaded = if ty.is_vector() { self.builder.push(Op::Build, ty, &parts) } else { parts[0] };
                self.builder.function.replace(value, loaded);
            }
            (Op::Store(_), &[stored, pointer]) => {
                let Some(place) = self.survey.place(pointer) else { return false };
                let stored = self.builder.function.resolve(stored);
                let ty = self.builder.ty(stored);
                for lane in 0..ty.lanes() {
                    let element = match &self.builder.function[stored] {
                        _ if !ty.is_vector() => stored,
                        Instruction { op: Op::Build, operands, .. } => operands[lane],
                        _ => self.builder.extract(stored, lane),
                    };
                    self.write(at(place, lane as u32 * element_size(ty)), element);
                }
            }
            (Op::CopyMemory { target, source, .. }, &[to, from, count]) => {
                let Some(place) = self.survey.place(to).or(self.survey.place(from)) else { return false };
                self.copy((to, target), (from, source), &self.pieces(place, count));
            }
            (Op::SetMemory(_), &[pointer, _, count]) if is_discard(self.builder.function, value) => {
                let Some(place) = self.survey.place(pointer) else { return false };
                let count = self.count(count);
                for index in self.survey.slots_at(place, count) {
                    let slot = self.survey.slots[index];
                    if slot.lies_within(place, count) {
                        let undefined = self.builder.function.undefined(slot.ty);
                        self.set(index, undefined);
                    }
                }
            }
            (Op::SetMemory(_), &[pointer, byte, count]) => {
                let Some(place) = self.survey.place(pointer) else { return false };
                for piece in self.pieces(place, count) {
                    let wide = self.builder.resize(byte, Type::int(piece.size * 8), false);
                    let filled = self.builder.binary_constant(Binary::Mul, wide, u64::MAX / 0xff);
                    self.write(at(place, piece.offset), filled);
                }
            }
            _ => return self.survey.place(value).is_some(),
        }
        true
    }

    fn count(&self, count: Value) -> u32 {
        self.builder.function.constant_bits(count).expect("the survey saw a constant") as u32
    }

    /// Scalars that cover `count` bytes from `place`, each within one slot, with offsets from there.
    fn pieces(&self, place: Place, count: Value) -> Vec<Slot> {
        let count = self.count(count);
        let mut pieces = Vec::new();
        for &slot in &self.survey.slots[self.survey.slots_at(place, count)] {
            let bytes =
                slot.offset.max(place.offset) - place.offset..(slot.offset + slot.size - place.offset).min(count);
            if bytes.len() == slot.size as usize {
                pieces.push(Slot { offset: bytes.start, ..slot });
            } else {
                pieces.extend(bytes.map(|offset| Slot { offset, size: 1, ty: Type::I8 }));
            }
        }
        pieces
    }

    /// All is read before anything is written, so the ranges may overlap.
    fn copy(&mut self, (to, target): (Value, Access), (from, source): (Value, Access), pieces: &[Slot]) {
        let read = |&Slot { offset, ty, .. }: &Slot| match self.survey.place(from) {
            Some(place) => self.read(at(place, offset), ty),
            None => {
                let pointer = self.builder.offset_bytes(from, offset.into());
                self.builder.load(ty, pointer, source.at_offset(offset.into()))
            }
        };
        let values: SmallVec<[Value; 16]> = pieces.iter().map(read).collect();
        for (&Slot { offset, .. }, value) in pieces.iter().zip(values) {
            if let Some(place) = self.survey.place(to) {
                self.write(at(place, offset), value);
            } else {
                let pointer = self.builder.offset_bytes(to, offset.into());
                self.builder.store(value, pointer, target.at_offset(offset.into()));
            }
        }
    }

    fn read(&mut self, place: Place, ty: Type) -> Value {
        let size = element_size(ty);
        let mut whole = None;
        for index in self.survey.slots_at(place, size) {
            let (slot, value) = (self.survey.slots[index], self.current[index]);
            if (slot.offset, slot.size) == (place.offset, size) {
                return self.reinterpret(value, ty);
            }
            let part = self.moved(value, slot.offset, place.offset, size);
            whole = Some(whole.map_or(part, |whole| self.builder.or(whole, part)));
        }
        self.reinterpret(whole.expect("slots cover every access"), ty)
    }

    fn write(&mut self, place: Place, value: Value) {
        let size = element_size(self.builder.ty(value));
        for index in self.survey.slots_at(place, size) {
            let slot = self.survey.slots[index];
            let mut new = value;
            if (slot.offset, slot.size) != (place.offset, size) {
                let is_kept = |byte: &u32| !(place.offset..place.offset + size).contains(&(slot.offset + byte));
                let kept = (0..slot.size).filter(is_kept).fold(0, |mask, byte| mask | 0xff << (byte * 8));
                let old = self.reinterpret(self.current[index], Type::int(slot.size * 8));
                let rest = self.builder.binary_constant(Binary::And, old, kept);
                let part = self.moved(value, place.offset, slot.offset, slot.size);
                new = self.builder.or(rest, part);
            }
            let new = self.reinterpret(new, slot.ty);
            self.set(index, new);
        }
    }

    /// The integer of `size` bytes at offset `to`, in memory that is zero but for `value` at offset `from`.
    fn moved(&mut self, value: Value, from: u32, to: u32, size: u32) -> Value {
        let mut bits = self.reinterpret(value, Type::int(element_size(self.builder.ty(value)) * 8));
        if from < to {
            bits = self.builder.binary_constant(Binary::LShr, bits, ((to - from) * 8).into());
        }
        bits = self.builder.resize(bits, Type::int(size * 8), false);
        if from > to { self.builder.binary_constant(Binary::Shl, bits, ((from - to) * 8).into()) } else { bits }
    }

    /// The scalar of another type that has the same bytes in memory.
    fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let from = self.builder.ty(value);
        if from == ty {
            return value;
        }
        let cast = |ty: Type, pointer_cast| {
            if matches!(ty, Type::Scalar(Scalar::Pointer(_))) { pointer_cast } else { Cast::Bits }
        };
        let bits = self.builder.cast(cast(from, Cast::PointerToInt), value, Type::int(from.bits()));
        let bits = self.builder.resize(bits, Type::int(ty.bits()), false);
        self.builder.cast(cast(ty, Cast::IntToPointer), bits, ty)
    }
}

//! Loads whose values are at hand: from constant variables, from earlier loads, and from earlier stores.
//!
//! Blocks come in a topological order, and a loop announces its writes at its header. So every write on a path from an
//! access to a load that it dominates is logged between the two.

use xebec_ir::{Block, Cast, Flags, Linkage, Op, Operands, Surface, Type, Value};

use super::Folder;
use crate::analysis::alias::{Address, Location, Spaces, fills_its_size};
use crate::analysis::known_bits::KnownBits;
use crate::recent::Recent;

/// How many stores may lie between a load and the access that gives it its value.
const MAX_STORES_BETWEEN: usize = 64;

#[derive(Default)]
pub struct Memory {
    contents: Recent<Address, Content>,
    /// For each of the [`Spaces`], the writes so far. `None` may have been anywhere.
    writes: [Vec<Option<Location>>; 3],
}

#[derive(Clone, Copy)]
struct Content {
    value: Value,
    block: Block,
    /// The length of each log of writes when the value was there.
    seen: [u32; 3],
}

fn logs(spaces: Spaces) -> impl Iterator<Item = usize> {
    (0..3).filter(move |index| spaces.bits() >> index & 1 != 0)
}

impl Memory {
    /// Notes that anything in these spaces may have changed.
    pub fn forget(&mut self, spaces: Spaces) {
        logs(spaces).for_each(|log| self.writes[log].push(None));
    }

    fn remember(&mut self, location: &Location, value: Value, block: Block) {
        let seen = self.writes.each_ref().map(|log| log.len() as u32);
        self.contents.insert(location.address, Content { value, block, seen });
    }

    fn recall(&mut self, location: &Location) -> Option<Content> {
        let content = self.contents.get(&location.address)?;
        let is_intact = |log: usize| {
            let since = &self.writes[log][content.seen[log] as usize..];
            since.len() <= MAX_STORES_BETWEEN
                && since.iter().all(|write| write.as_ref().is_some_and(|write| !write.may_overlap(location)))
        };
        logs(location.spaces).all(is_intact).then_some(content)
    }
}

impl Folder<'_> {
    /// Any instruction that is not pure.
    pub(super) fn emit_impure(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let mut operands = Operands::from_slice(operands);
        match op {
            Op::Load(access) | Op::Store(access) if !flags.contains(Flags::VOLATILE) => {
                let first = operands.len() - access.surface.address_operands();
                if access.surface == Surface::Pointer {
                    operands[first] = self.without_generic_cast(operands[first]);
                }
                let accessed = if first == 0 { ty } else { self.ty(operands[0]) };
                if let Some(location) = Location::new(&self.function, access.surface, &operands[first..], accessed) {
                    return if first == 0 {
                        self.load(op, ty, &operands, flags, &location)
                    } else {
                        self.store(op, &operands, flags, &location)
                    };
                }
            }
            _ => {}
        }
        let value = self.append(op, ty, &operands, flags, KnownBits::unknown(ty));
        self.memory.forget(Spaces::written_by(&self.function, value));
        value
    }

    fn load(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags, location: &Location) -> Value {
        if let Some(constant) = self.load_constant(ty, location.address) {
            return constant;
        }
        if let Some(Content { value, block, .. }) = self.memory.recall(location)
            && self.scopes.is_open(block)
        {
            let is_number = |ty: Type| !ty.is_vector() && ty.address_space().is_none();
            let found = self.ty(value);
            if found == ty || (is_number(found) && is_number(ty) && found.bits() == ty.bits()) {
                return self.cast(Cast::Bits, value, ty);
            }
        }
        let value = self.append(op, ty, operands, flags, KnownBits::unknown(ty));
        self.memory.remember(location, value, self.block);
        value
    }

    fn store(&mut self, op: Op, operands: &[Value], flags: Flags, location: &Location) -> Value {
        if self.function[operands[0]].op.is_undefined() {
            return operands[0];
        }
        logs(location.spaces).for_each(|log| self.memory.writes[log].push(Some(*location)));
        self.memory.remember(location, operands[0], self.block);
        self.append(op, Type::Void, operands, flags, KnownBits::default())
    }

    fn load_constant(&mut self, ty: Type, address: Address) -> Option<Value> {
        let Op::Global(id) = self.function[address.base[0]?].op else { return None };
        let global = &self.module.globals[id];
        let size = u64::from(ty.scalar()?.size());
        let start = u64::try_from(address.offset).ok()?;
        let end = start + size * ty.lanes() as u64;
        let is_packed = ty.is_vector() && !fills_its_size(ty);
        let has_pointers = !global.relocations.is_empty() || !global.function_pointers.is_empty();
        let is_known = global.constant && global.linkage != Linkage::Imported;
        if !is_known || has_pointers || end > global.size || is_packed {
            return None;
        }
        let byte = |at: u64| u64::from(global.bytes.get(at as usize).copied().unwrap_or(0));
        let element =
            |at: u64| self.constant(ty.element(), (at..at + size).rev().fold(0, |bits, at| bits << 8 | byte(at)));
        let elements: Operands = (start..end).step_by(size as usize).map(element).collect();
        Some(if ty.is_vector() { self.emit(Op::Build, ty, &elements, Flags::empty()) } else { elements[0] })
    }
}

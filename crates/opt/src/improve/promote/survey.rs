//! Which variables can be promoted, and the scalar slots that each is cut into.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{AddressSpace, Block, Cast, Flags, Function, Op, Table, Type, Value};

use crate::analysis::alias::{fills_its_size, is_discard};

/// The longest copy or fill that is taken apart, in bytes.
const MAX_COPIED_BYTES: u64 = 2048;

/// A constant address inside a variable.
#[derive(Clone, Copy)]
pub struct Place {
    variable: u32,
    /// In bytes. It wraps, and only an access must be in bounds.
    pub offset: u32,
}

/// Some bytes of a variable that become one SSA variable.
#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: u32,
    pub size: u32,
    pub ty: Type,
}

impl Slot {
    /// Whether all its bytes are among the `size` bytes at `place`.
    pub fn lies_within(self, place: Place, size: u32) -> bool {
        place.offset <= self.offset && self.offset + self.size <= place.offset + size
    }
}

/// Some bytes of a variable that an instruction reads or writes.
pub struct Touch {
    pub block: Block,
    pub place: Place,
    pub size: u32,
    pub writes: bool,
    /// `None` for a copy or a fill; `Void` if the bytes are only discarded, which needs no slots.
    element: Option<Type>,
}

struct Variable {
    size: u32,
    align: u32,
    promoted: bool,
    slots: Range<usize>,
}

/// The variables of one function.
pub struct Survey {
    places: Table<Value, Option<Place>>,
    variables: Vec<Variable>,
    /// Variable by variable, in the order of their offsets.
    pub slots: Vec<Slot>,
    /// Those of the promoted variables, in the order of the code.
    pub touches: Vec<Touch>,
    /// Whether a promoted variable holds something that another's address depends on.
    pub may_free_others: bool,
}

/// The bytes that a scalar, or one element of a vector, takes.
pub fn element_size(ty: Type) -> u32 {
    ty.scalar().map_or(0, |scalar| scalar.size())
}

impl Survey {
    /// Gives `None` if nothing can be promoted. The layout is a reverse postorder.
    #[inline(never)]
    pub fn new(function: &Function) -> Option<Self> {
        let places = Table::filled(function.values.len(), None);
        let mut survey =
            Self { places, variables: Vec::new(), slots: Vec::new(), touches: Vec::new(), may_free_others: false };
        let mut holders = Vec::new();
        for &block in &function.layout {
            function[block].instructions.iter().for_each(|&value| survey.visit(function, block, value, &mut holders));
        }
        for &block in &function.layout {
            let merged = function.phis(block).flat_map(|phi| function[phi].operands.iter().copied());
            merged.chain(function[block].terminator.operand()).for_each(|value| survey.escape(value));
        }
        survey.keep_punned_padding_in_memory();
        if !survey.variables.iter().any(|variable| variable.promoted) {
            return None;
        }
        survey.may_free_others = holders.into_iter().any(|holder| survey.place(holder).is_some());
        survey.touches.retain(|touch| survey.variables[touch.place.variable as usize].promoted);
        survey.cut_slots();
        Some(survey)
    }

    /// Where a pointer points, if that is in a promoted variable.
    #[inline]
    pub fn place(&self, pointer: Value) -> Option<Place> {
        self.places.get(pointer).copied().flatten().filter(|place| self.variables[place.variable as usize].promoted)
    }

    /// The slots that hold some of `size` bytes at `place`.
    #[inline]
    pub fn slots_at(&self, place: Place, size: u32) -> Range<usize> {
        let all = self.variables[place.variable as usize].slots.clone();
        let first = all.start + self.slots[all.clone()].partition_point(|slot| slot.offset + slot.size <= place.offset);
        first..first + self.slots[first..all.end].iter().take_while(|slot| slot.offset < place.offset + size).count()
    }

    fn escape(&mut self, pointer: Value) {
        if let Some(place) = self.places[pointer] {
            self.variables[place.variable as usize].promoted = false;
        }
    }

    fn visit(&mut self, function: &Function, block: Block, value: Value, holders: &mut Vec<Value>) {
        let instruction = &function[value];
        let operands = instruction.operands.as_slice();
        let mut touch = |pointer: Value, size: Option<u64>, element: Option<Type>, writes: bool| {
            let Some(place) = self.places[pointer] else { return };
            let variable = &mut self.variables[place.variable as usize];
            match size.filter(|&size| u64::from(place.offset) + size <= variable.size.into()) {
                Some(size) if !instruction.flags.contains(Flags::VOLATILE) => {
                    self.touches.push(Touch { block, place, size: size as u32, writes, element });
                }
                _ => variable.promoted = false,
            }
        };
        let size_of = |ty: Type| ty.scalar().map(|scalar| u64::from(scalar.size()) * ty.lanes() as u64);
        let count = || function.constant_bits(operands[2]).filter(|&count| count <= MAX_COPIED_BYTES);
        match instruction.op {
            Op::Alloca { size, align } => {
                self.places[value] = Some(Place { variable: self.variables.len() as u32, offset: 0 });
                self.variables.push(Variable { size, align, promoted: true, slots: 0..0 });
            }
            Op::Offset(scale) => {
                let Some(place) = self.places[operands[0]] else { return };
                let index = function.constant_bits(operands[1]).filter(|_| !instruction.ty.is_vector());
                let Some(index) = index else { return self.escape(operands[0]) };
                let bytes = (sign_extend(function.ty(operands[1]).bits(), index) as u64).wrapping_mul(scale);
                self.places[value] = Some(Place { offset: place.offset.wrapping_add(bytes as u32), ..place });
            }
            Op::Cast(Cast::AddressSpace) => self.places[value] = self.places[operands[0]],
            Op::Load(_) => touch(operands[0], size_of(instruction.ty), Some(instruction.ty.element()), false),
            Op::Store(_) => {
                let ty = function.ty(operands[0]);
                touch(operands[1], size_of(ty), Some(ty.element()), true);
                if self.places[operands[0]].is_some() {
                    holders.push(operands[1]);
                    self.escape(operands[0]);
                }
            }
            Op::CopyMemory { .. } => {
                touch(operands[1], count(), None, false);
                touch(operands[0], count(), None, true);
            }
            Op::SetMemory(_) if is_discard(function, value) => {
                touch(operands[0], function.constant_bits(operands[2]), Some(Type::Void), true);
            }
            Op::SetMemory(_) => touch(operands[0], count(), None, true),
            _ => operands.iter().for_each(|&operand| self.escape(operand)),
        }
    }

    /// Slots do not model padding or packed elements, so a variable with an `i24` or an `<8 x i1>` in it must be seen in
    /// that one way. Any other waits until its accesses have been cut into bytes.
    fn keep_punned_padding_in_memory(&mut self) {
        let accesses = || self.touches.iter().filter(|touch| touch.element != Some(Type::Void));
        let view = |touch: &Touch| (touch.place.offset, touch.size, touch.element);
        let padded = accesses().filter(|touch| touch.element.is_some_and(|ty| !fills_its_size(ty)));
        let views: FxHashMap<u32, _> = padded.map(|touch| (touch.place.variable, view(touch))).collect();
        if views.is_empty() {
            return;
        }
        for touch in
            accesses().filter(|touch| views.get(&touch.place.variable).is_some_and(|&only| only != view(touch)))
        {
            self.variables[touch.place.variable as usize].promoted = false;
        }
    }

    fn cut_slots(&mut self) {
        let mut typed: Vec<(u32, Slot)> = Vec::with_capacity(self.touches.len());
        let mut copied: Vec<(u32, u32, u32)> = Vec::new();
        let mut seen = FxHashSet::default();
        for &Touch { place: Place { variable, offset }, size, element, .. } in &self.touches {
            match element {
                Some(ty) if ty != Type::Void && seen.insert((variable, offset, size, ty)) => {
                    let step = element_size(ty);
                    let offsets = (offset..offset + size).step_by(step as usize);
                    typed.extend(offsets.map(|offset| (variable, Slot { offset, size: step, ty })));
                }
                Some(_) => {}
                None => copied.push((variable, offset, offset + size)),
            }
        }
        typed.sort_by_key(|(variable, slot)| (*variable, slot.offset));
        copied.sort_unstable();
        let (mut typed, mut copied) = (typed.into_iter().peekable(), copied.into_iter().peekable());
        for (index, variable) in (0..).zip(&mut self.variables) {
            let first = self.slots.len();
            while let Some((_, mut slot)) = typed.next_if(|next| next.0 == index) {
                // Accesses that overlap share an integer that holds them all.
                while let Some((_, next)) =
                    typed.next_if(|next| next.0 == index && next.1.offset < slot.offset + slot.size)
                {
                    let size = slot.size.max(next.offset + next.size - slot.offset);
                    let agree = (next.offset, next.size) == (slot.offset, slot.size)
                        && next.ty.bits() == slot.ty.bits()
                        && (next.ty == slot.ty || holds_any_bits(slot.ty));
                    slot = Slot { size, ty: if agree { slot.ty } else { Type::Void }, ..slot };
                }
                match slot.ty {
                    Type::Void => push_integers(&mut self.slots, slot.offset..slot.offset + slot.size, 8),
                    _ => self.slots.push(slot),
                }
            }
            // Bytes that are only copied or filled get integers of their own.
            let (mut next, typed_end, mut covered) = (first, self.slots.len(), 0);
            while let Some((_, start, end)) = copied.next_if(|next| next.0 == index) {
                covered = covered.max(start);
                while covered < end {
                    let slot = self.slots[next..typed_end].first().filter(|slot| slot.offset < end).copied();
                    let gap_end = slot.map_or(end, |slot| slot.offset);
                    push_integers(&mut self.slots, covered..gap_end, variable.align.clamp(4, 8));
                    covered = covered.max(slot.map_or(end, |slot| slot.offset + slot.size));
                    next += usize::from(slot.is_some());
                }
            }
            self.slots[first..].sort_unstable_by_key(|slot| slot.offset);
            variable.slots = first..self.slots.len();
        }
        // A copy or a fill may bring any bits.
        for touch in self.touches.iter().filter(|touch| touch.writes && touch.element.is_none()) {
            let written = self.slots_at(touch.place, touch.size);
            self.slots[written].iter_mut().filter(|slot| !holds_any_bits(slot.ty)).for_each(|slot| slot.ty = Type::I64);
        }
    }
}

/// A local or private pointer becomes a 32-bit offset, so it would lose half of another member of its union.
fn holds_any_bits(ty: Type) -> bool {
    !matches!(ty.address_space(), Some(AddressSpace::Local | AddressSpace::Private))
}

/// Covers some bytes with aligned integers of at most `widest` bytes.
fn push_integers(slots: &mut Vec<Slot>, bytes: Range<u32>, widest: u32) {
    let mut offset = bytes.start;
    while offset < bytes.end {
        let size = 1 << widest.min(bytes.end - offset).ilog2().min(offset.trailing_zeros());
        slots.push(Slot { offset, size, ty: Type::int(size * 8) });
        offset += size;
    }
}

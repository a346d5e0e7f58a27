//! The bytes of local memory that a kernel's instructions read and write, and which of them can meet.

use smallvec::smallvec;
use xebec_ir::{Flags, Function, Module, Op, Type, Value};

use super::contents::{Byte, Bytes, bytes_of, plain_element};
use super::places::{Object, Place, Places};
use crate::analysis::progression::Progression;

/// With how many different footprints one is compared. Past that, it is taken to meet anything.
const MAX_COMPARISONS: usize = 256;

/// The largest footprint that is looked up by its offset: that of the widest vector in OpenCL.
const MAX_INDEXED_SIZE: i128 = 128;

/// Stands for a size that is not known. It reaches the end of any object.
const ANY_SIZE: i128 = 1 << 33;

/// So many bytes, from any address of a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Footprint {
    place: Place,
    size: i128,
}

impl Footprint {
    /// Whether it has one offset in one object, and is small.
    fn is_fixed(self) -> bool {
        self.place.object.is_some() && self.place.offsets.stride == 0 && self.size <= MAX_INDEXED_SIZE
    }

    /// How far this can start past the start of `other` when the two share a byte, if they ever do.
    fn overlap(self, other: Self) -> Option<Progression> {
        self.place.distances_from(other.place)?.within(1 - self.size, other.size - 1)
    }
}

/// Footprints, each with the bytes that it holds, arranged so that one need not be compared with all.
pub struct Footprints {
    /// By object and offset.
    fixed: Vec<(Footprint, Bytes)>,
    /// By object.
    moving: Vec<(Footprint, Bytes)>,
}

impl Footprints {
    #[inline(never)]
    pub fn new(all: impl Iterator<Item = (Footprint, Bytes)>) -> Self {
        let mut all: Vec<_> = all.collect();
        all.sort_unstable();
        all.dedup();
        let (fixed, moving) = all.into_iter().partition(|entry| entry.0.is_fixed());
        Self { fixed, moving }
    }

    /// At least those that can meet `footprint`; `None` if they are too many.
    fn near(&self, footprint: Footprint) -> Option<impl Iterator<Item = &(Footprint, Bytes)>> {
        fn part(
            all: &[(Footprint, Bytes)],
            object: Option<Object>,
            least: i128,
            greatest: i128,
        ) -> &[(Footprint, Bytes)] {
            let key = |entry: &(Footprint, Bytes)| (entry.0.place.object, entry.0.place.offsets.first);
            let start = all.partition_point(|entry| key(entry) < (object, least));
            &all[start..all.partition_point(|entry| key(entry) <= (object, greatest))]
        }
        let Place { object, offsets } = footprint.place;
        let parts = match object {
            None => [&self.moving[..], &self.fixed, &[]],
            Some(_) => [
                part(&self.moving, None, i128::MIN, i128::MAX),
                part(&self.moving, object, i128::MIN, offsets.last + footprint.size),
                part(&self.fixed, object, offsets.first - MAX_INDEXED_SIZE, offsets.last + footprint.size),
            ],
        };
        (parts.iter().map(|part| part.len()).sum::<usize>() <= MAX_COMPARISONS).then(|| parts.into_iter().flatten())
    }

    /// Whether any can share a byte with `footprint`.
    pub fn may_meet(&self, footprint: Footprint) -> bool {
        self.near(footprint).is_none_or(|mut near| near.any(|entry| footprint.overlap(entry.0).is_some()))
    }

    /// What they can put in each byte of a scalar's or a vector's footprint, unless that is anything at all.
    pub fn contents(&self, footprint: Footprint) -> Option<Bytes> {
        let mut contents: Bytes = smallvec![Byte::Undefined; footprint.size as usize];
        for (other, written) in self.near(footprint)? {
            let Some(distances) = footprint.overlap(*other) else { continue };
            for (index, byte) in (0..).zip(&mut contents) {
                let Some(distances) = distances.within(-index, other.size - 1 - index) else { continue };
                *byte = match written[..] {
                    [same] => byte.or(same),
                    _ => distances.members().map(|distance| written[(distance + index) as usize]).fold(*byte, Byte::or),
                };
            }
            if contents.iter().all(|&byte| byte == Byte::Varying) {
                return None;
            }
        }
        Some(contents)
    }
}

/// Every access that can reach local memory.
#[derive(Default)]
pub struct Accesses {
    pub reads: Vec<(Value, Footprint)>,
    pub writes: Vec<(Value, Footprint, Bytes)>,
}

impl Accesses {
    /// Those of a kernel without calls; `None` if its pointers are too hard to follow.
    pub fn new(function: &Function, module: &Module) -> Option<Self> {
        let (places, mut accesses) = (Places::new(function, module)?, Self::default());
        for value in function.instructions() {
            accesses.add(function, module, &places, value);
        }
        Some(accesses)
    }

    fn add(&mut self, function: &Function, module: &Module, places: &Places, value: Value) {
        let instruction = &function[value];
        let (op, operands) = (instruction.op, &instruction.operands[..]);
        let mut note = |place: Option<Place>, size: i128, reads: bool, writes: bool, data: Option<Value>| {
            let Some(footprint) = place.map(|place| Footprint { place, size }) else { return };
            if reads {
                self.reads.push((value, footprint));
            }
            if writes {
                let data = data.filter(|_| !instruction.flags.contains(Flags::VOLATILE));
                let bytes = data.map_or(smallvec![Byte::Varying], |data| bytes_of(function, data));
                self.writes.push((value, footprint, bytes));
            }
        };
        let size_of = |ty: Type| match plain_element(ty) {
            Some(scalar) => i128::from(scalar.size()) * ty.lanes() as i128,
            None => module.aggregates.layout(ty).size.into(),
        };
        let count = || function.constant_bits(operands[2]).map_or(ANY_SIZE, i128::from);
        let at = |surface, align: u32| Some(places.accessed(surface, *operands.last()?)?.aligned(align));
        match op {
            Op::Load(access) => note(at(access.surface, access.align()), size_of(instruction.ty), true, false, None),
            Op::Store(access) => {
                let size = size_of(function.ty(operands[0]));
                note(at(access.surface, access.align()), size, false, true, Some(operands[0]));
            }
            Op::Atomic(atomic) => {
                let size = size_of(function.accessed_type(instruction));
                note(at(atomic.surface, 1), size, true, true, None);
            }
            Op::SetMemory(_) => note(places.of(operands[0]), count(), false, true, Some(operands[1])),
            Op::CopyMemory { .. } => {
                note(places.of(operands[0]), count(), false, true, None);
                note(places.of(operands[1]), count(), true, false, None);
            }
            _ if op.reads_memory() || op.writes_memory() => {
                for &operand in operands {
                    note(places.of(operand).map(Place::whole_object), ANY_SIZE, true, op.writes_memory(), None);
                }
            }
            _ => {}
        }
    }
}

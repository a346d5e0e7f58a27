//! Merges loads, and stores, of neighbouring bytes into one message.
//!
//! Within a block, later loads move up to the first and earlier stores move down to the last, unless something on the
//! way may touch their bytes. A merged load may cover a small gap: the bytes on both sides are in the same object.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Access, AddressSpace, Binary, Builder, Flags, Function, Op, Rewrite, Surface, Type, Value};

use super::accesses::{MAX_DWORDS, elements_of};
use super::bits::repack;
use super::parts::{Pieces, Scheme};
use super::scalarize::Elements;
use crate::analysis::alias::{Location, Spaces};
use crate::analysis::symbolic::{Linear, Term};
use crate::pass::Pass;
use crate::recent::Recent;

pub const PASS: Pass = Pass {
    name: "merge-accesses",
    summary: "Merges loads, and stores, of neighbouring bytes",
    run: |unit, optimizer| {
        // In an object under 4 GB, the low halves of two addresses tell their distance.
        merge_accesses(&mut unit.function, if optimizer.settings.options.large_buffers { 64 } else { 32 });
        Ok(())
    },
};

/// How many accesses are searched for neighbours.
const WINDOW: usize = 48;

/// How many instructions an access may move past. Its data takes registers all that way.
const MAX_DISTANCE: usize = 256;

/// A longer block is taken in stretches of so many instructions, whose accesses stay in the processor's cache.
const MAX_STRETCH: usize = 8192;

/// The most unwanted bytes between two loads that are merged.
const MAX_GAP: i64 = 4;

/// An instruction that touches memory.
#[derive(Clone, Copy)]
struct Event {
    value: Value,
    /// Its place in the block.
    place: usize,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Plain(Plain),
    /// Nothing may move past it.
    Fence,
    /// Merged into another.
    Gone,
}

/// A load or store that is not volatile.
#[derive(Clone, Copy)]
struct Plain {
    is_store: bool,
    access: Access,
    location: Location,
    /// Equal for accesses whose addresses differ by a constant.
    family: usize,
    start: i64,
    end: i64,
    is_merged: bool,
}

impl Plain {
    fn may_overlap(&self, other: &Self) -> bool {
        if self.family == other.family {
            return self.start < other.end && other.start < self.end;
        }
        // The location of a merged access is only that of one member.
        match self.is_merged || other.is_merged {
            true => self.location.may_share_object(&other.location),
            false => self.location.may_overlap(&other.location),
        }
    }
}

/// What the addresses of one family share: all but a constant.
type Family = (Surface, Type, SmallVec<[Term; 4]>);

/// An access that could be merged, with the index of its event.
type Candidate = (usize, Plain);

/// One access that stands where its leader stood.
struct Merged {
    access: Access,
    ty: Type,
    /// From the leader's address to this one.
    distance: i64,
    /// The accesses that it replaces, by rising byte offset in it.
    members: SmallVec<[(Value, i64); 4]>,
}

fn merge_accesses(function: &mut Function, address_bits: u32) {
    let mut by_leader: FxHashMap<Value, Merged> = FxHashMap::default();
    for stretch in function.layout.iter().flat_map(|&block| function[block].instructions.chunks(MAX_STRETCH)) {
        let mut events = survey(function, stretch, address_bits);
        for is_store in [false, true] {
            for leader in 0..events.len() {
                by_leader.extend(gather(&mut events, leader, is_store).map(|merged| (events[leader].value, merged)));
            }
            events.retain(|event| !matches!(event.kind, Kind::Gone));
            events.reverse();
        }
    }
    if by_leader.is_empty() {
        return;
    }
    // What becomes of each member. A load's is filled in at its leader, which comes first.
    let members = by_leader.values().flat_map(|merged| &merged.members);
    let mut fates: FxHashMap<Value, Rewrite> = members.map(|member| (member.0, Rewrite::Remove)).collect();
    function.rewrite_all(|builder, value| {
        if !matches!(builder.function[value].op, Op::Load(_) | Op::Store(_)) {
            return Rewrite::Keep;
        }
        if let Some(merged) = by_leader.get(&value) {
            emit(builder, value, merged, &mut fates);
        }
        fates.get(&value).copied().unwrap_or(Rewrite::Keep)
    });
}

fn survey(function: &Function, instructions: &[Value], address_bits: u32) -> Vec<Event> {
    let mut families: Recent<Family, (usize, u64)> = Recent::default();
    let mut events = Vec::new();
    for (place, &value) in instructions.iter().enumerate() {
        let instruction = &function[value];
        let is_sampled = matches!(instruction.op, Op::Pixel(_, xebec_ir::PixelOp::Sample(_)));
        if is_sampled || !instruction.op.reads_memory() && !instruction.op.writes_memory() {
            continue;
        }
        let kind = match (instruction.op, instruction.address(), Location::of(function, value)) {
            (Op::Load(_) | Op::Store(_), _, Some(location)) if location.spaces == Spaces::PRIVATE => continue,
            (Op::Load(access) | Op::Store(access), &[address], Some(location))
                if location.spaces != Spaces::all() && is_whole_bytes(function.accessed_type(instruction)) =>
            {
                let (ty, moved) = (function.ty(address), function.accessed_type(instruction));
                let bits = if ty == Type::pointer(AddressSpace::Local) { 32 } else { ty.bits().min(address_bits) };
                let Linear { terms, constant } = Linear::new(function, address, bits);
                let key = (access.surface, ty, terms);
                let (family, origin) = families.get(&key).unwrap_or_else(|| {
                    families.insert(key, (place, constant));
                    (place, constant)
                });
                let start = sign_extend(bits, constant.wrapping_sub(origin)).clamp(i64::MIN / 4, i64::MAX / 4);
                let end = start + i64::from(moved.bits() / 8) * moved.lanes() as i64;
                let is_store = instruction.ty == Type::Void;
                Kind::Plain(Plain { is_store, access, location, family, start, end, is_merged: false })
            }
            _ => Kind::Fence,
        };
        events.push(Event { value, place, kind });
    }
    events
}

fn is_whole_bytes(ty: Type) -> bool {
    matches!(ty.bits(), 8 | 16 | 32) && ty.bits() * ty.lanes() as u32 <= 32 * MAX_DWORDS
}

/// Merges into the leader those of the events after it that can move there.
fn gather(events: &mut [Event], leader: usize, is_store: bool) -> Option<Merged> {
    let Kind::Plain(first) = events[leader].kind else { return None };
    if first.is_store != is_store {
        return None;
    }
    let reach = i64::from(4 * MAX_DWORDS);
    let mut candidates: SmallVec<[Candidate; 8]> = SmallVec::from_elem((leader, first), 1);
    for (index, event) in events.iter().enumerate().skip(leader + 1).take(WINDOW) {
        match event.kind {
            _ if event.place.abs_diff(events[leader].place) > MAX_DISTANCE => break,
            Kind::Fence => break,
            Kind::Plain(other)
                if (other.family, other.is_store) == (first.family, is_store)
                    && other.end.max(first.end) - other.start.min(first.start) <= reach =>
            {
                let is_in_the_way = |passed: &Event| matches!(&passed.kind, Kind::Plain(passed) if (is_store || passed.is_store) && passed.may_overlap(&other));
                if !events[leader..index].iter().any(is_in_the_way) {
                    candidates.push((index, other));
                }
            }
            _ => {}
        }
    }
    candidates.sort_by_key(|candidate| candidate.1.start);
    let (members, access, size) = best_run(&candidates, leader, is_store)?;
    let start = members[0].1.start;
    members.iter().for_each(|member| events[member.0].kind = Kind::Gone);
    events[leader].kind = Kind::Plain(Plain { access, start, end: start + size, is_merged: true, ..first });
    Some(Merged {
        access,
        ty: if size == 2 { Type::I16 } else { Type::dwords(size as usize / 4) },
        distance: start - first.start,
        members: members.iter().map(|member| (events[member.0].value, member.1.start - start)).collect(),
    })
}

/// The longest run of candidates that holds the leader and makes one access, with that access and its size.
fn best_run(candidates: &[Candidate], leader: usize, is_store: bool) -> Option<(&[Candidate], Access, i64)> {
    let middle = candidates.iter().position(|candidate| candidate.0 == leader)?;
    let mut best: Option<(&[Candidate], Access, i64)> = None;
    for first in 0..=middle {
        let Plain { start, mut end, mut access, .. } = candidates[first].1;
        for (last, (_, member)) in candidates.iter().enumerate().skip(first + 1) {
            let gap = member.start - end;
            end = end.max(member.end);
            if end - start > i64::from(4 * MAX_DWORDS) || if is_store { gap != 0 } else { gap > MAX_GAP } {
                break;
            }
            access.align_log2 =
                access.align_log2.max(member.access.at_offset((member.start - start) as u64).align_log2);
            let size = end - start;
            let is_one_access = matches!(size, 2 | 4) || size % 4 == 0 && access.align() >= 4;
            if is_one_access && last >= middle && best.is_none_or(|best| best.0.len() <= last - first) {
                best = Some((&candidates[first..=last], access, size));
            }
        }
    }
    best
}

fn emit(builder: &mut Builder, leader: Value, merged: &Merged, fates: &mut FxHashMap<Value, Rewrite>) {
    let mut address = builder.function[leader].address()[0];
    if merged.access.surface == Surface::Pointer {
        address = builder.offset_bytes(address, merged.distance as u64);
    } else if merged.distance != 0 {
        address = builder.binary_constant(Binary::Add, address, merged.distance as u64);
    }
    let caching = builder.function[leader].flags & Flags::CACHING;
    if builder.ty(leader) == Type::Void {
        let mut scalars = Pieces::new();
        for &(member, _) in &merged.members {
            scalars.extend(Elements::take_apart(builder, builder.function[member].operands[0]));
        }
        let elements = repack(builder, &scalars, elements_of(merged.ty));
        let data = Elements::put_together(builder, &elements, merged.ty);
        builder.push_with(Op::Store(merged.access), Type::Void, &[data, address], caching);
        return;
    }
    let loaded = builder.push_with(Op::Load(merged.access), merged.ty, &[address], caching);
    let scalars = Elements::take_apart(builder, loaded);
    for &(member, offset) in &merged.members {
        let (ty, skipped) = (builder.ty(member), offset as usize % 4);
        let types = std::iter::repeat_n(Type::I8, skipped).chain(elements_of(ty));
        let elements = repack(builder, &scalars[offset as usize / 4..], types);
        fates.insert(member, Rewrite::Replace(Elements::put_together(builder, &elements[skipped..], ty)));
    }
}

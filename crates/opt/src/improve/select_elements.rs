//! Keeps a small private array in registers although it has a variable index, by selecting among its elements.
//!
//! A load becomes a comparison and a select for each element that the index can reach, and a store does likewise. That
//! frees all the array's other accesses too. Otherwise the back end addresses registers indirectly or sends a message,
//! and the selects must cost no more than that.

use smallvec::SmallVec;
use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Block, Builder, Cast, Contents, Flags, Function, IntPredicate, Op, Rewrite, Table, Type, Value};

use super::promote::promote_and_simplify;
use crate::analysis::alias::fills_its_size;
use crate::analysis::frequency::frequency;
use crate::analysis::uniformity::Uniformity;
use crate::analysis::{KnownBits, known_bits};
use crate::pass::Pass;

/// The largest array that is considered, in bytes.
const MAX_ARRAY_SIZE: u32 = 256;
// Costs are in selects, each of which comes with a comparison.
/// What an array may cost in any case, since as values it takes registers only while they are live.
const BASE_ALLOWANCE: isize = 8;
/// What an access at a constant offset would otherwise cost: a move.
const ALLOWANCE_WITHOUT_INDEX: isize = 1;
/// The same with an index, which is clamped, scaled and put in the address register.
const ALLOWANCE_WITH_INDEX: isize = 2;
/// The same if the index varies. The lanes are then read or written one by one.
const ALLOWANCE_FOR_VARYING_LOAD: isize = 5;
const ALLOWANCE_FOR_VARYING_STORE: isize = 8;
/// How much the code may grow for the sake of accesses that run more often.
const MAX_GROWTH: isize = 256;

pub const PASS: Pass = Pass {
    name: "select-elements",
    summary: "Replaces variable indices into small private arrays with selects",
    run: |unit, optimizer| {
        if select_elements(&mut unit.function) {
            promote_and_simplify(&mut unit.function, &optimizer.module);
        }
        Ok(())
    },
};

/// An address in an array: a constant, plus at most one index times a stride.
#[derive(Clone, Copy)]
struct Place {
    array: Value,
    size: u32,
    offset: i32,
    index: Option<(Value, u32)>,
}

impl Place {
    /// Each value of the index that keeps an access of type `ty` inside the array, with the offset that it gives.
    fn choices(self, function: &Function, known: &Table<Value, KnownBits>, ty: Type) -> SmallVec<[(u64, u64); 16]> {
        let (Some((index, stride)), Some(scalar)) = (self.index, ty.scalar()) else { return SmallVec::new() };
        let last = i64::from(self.size) - i64::from(scalar.size()) * ty.lanes() as i64;
        let (start, stride, index_type) = (i64::from(self.offset), i64::from(stride), function.ty(index));
        let choice = |offset: i64| {
            let steps = (offset - start) / stride;
            let bits = steps as u64 & index_type.mask();
            (sign_extend(index_type.bits(), bits) == steps && known[index].admits(bits))
                .then_some((bits, offset as u64))
        };
        (start.rem_euclid(stride)..=last).step_by(stride as usize).filter_map(choice).collect()
    }
}

/// Whether anything changed.
fn select_elements(function: &mut Function) -> bool {
    let is_small = |value: &Value| matches!(function[*value].op, Op::Alloca { size: ..=MAX_ARRAY_SIZE, .. });
    if !function.may_have(Contents::ALLOCA) || !function[function.entry()].instructions.iter().any(is_small) {
        return false;
    }
    function.remove_unreachable_blocks();
    let known = known_bits(function);
    let places = find_places(function);
    let allowances = count_allowances(function, &known, &places);
    let mut changed = false;
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        let (Op::Load(access) | Op::Store(access), &[pointer]) = (instruction.op, instruction.address()) else {
            return Rewrite::Keep;
        };
        let place = places
            .get(pointer)
            .copied()
            .flatten()
            .filter(|place| allowances[place.array].iter().all(|&left| left >= 0));
        let Some(place @ Place { array, index: Some((index, _)), .. }) = place else { return Rewrite::Keep };
        let stored = matches!(instruction.op, Op::Store(_)).then(|| instruction.operands[0]);
        let ty = builder.ty(stored.unwrap_or(value));
        let mut loaded = builder.function.undefined(ty);
        for (bits, offset) in place.choices(builder.function, &known, ty) {
            let (pointer, chosen) = element(builder, array, offset, index, bits);
            let access = access.at_offset(offset);
            let old = builder.load(ty, pointer, access);
            loaded = builder.select(chosen, stored.unwrap_or(old), if stored.is_some() { old } else { loaded });
            stored.map(|_| builder.store(loaded, pointer, access));
        }
        changed = true;
        if stored.is_some() { Rewrite::Remove } else { Rewrite::Replace(loaded) }
    });
    super::dead_code::remove_dead_code(function);
    changed
}

/// The address of one element, and whether the index chooses it.
fn element(builder: &mut Builder, array: Value, offset: u64, index: Value, bits: u64) -> (Value, Value) {
    let index = builder.function.resolve(index);
    (builder.offset_bytes(array, offset), builder.compare_constant(IntPredicate::Eq, index, bits))
}

fn find_places(function: &Function) -> Table<Value, Option<Place>> {
    let mut places: Table<Value, Option<Place>> = Table::filled(function.values.len(), None);
    for value in function.instructions() {
        let operands = &function[value].operands;
        let step = |place: Place, stride: u64| match function.constant_bits(operands[1]) {
            Some(bits) => {
                let bytes = sign_extend(function.ty(operands[1]).bits(), bits).wrapping_mul(stride as i64);
                Some(Place { offset: place.offset.checked_add(bytes.try_into().ok()?)?, ..place })
            }
            None if place.index.is_some() || stride == 0 => None,
            None => Some(Place { index: Some((operands[1], stride.try_into().ok()?)), ..place }),
        };
        places[value] = match function[value].op {
            _ if function.ty(value).is_vector() => None,
            Op::Alloca { size: size @ ..=MAX_ARRAY_SIZE, .. } => {
                Some(Place { array: value, size, offset: 0, index: None })
            }
            Op::Offset(stride) => places[operands[0]].and_then(|place| step(place, stride)),
            Op::Cast(Cast::AddressSpace) => places[operands[0]],
            _ => None,
        };
    }
    places
}

/// For each array, how many more selects it would be worth: among those that run, and in the code. One is negative if
/// it should keep its indices, or must.
fn count_allowances(
    function: &Function,
    known: &Table<Value, KnownBits>,
    places: &Table<Value, Option<Place>>,
) -> Table<Value, [isize; 2]> {
    let (dominators, loops) = function.control_flow();
    let uniformity = Uniformity::new(function, &dominators, &loops);
    let mut allowances = Table::filled(function.values.len(), [BASE_ALLOWANCE, MAX_GROWTH]);
    let placed = |&block: &Block| function[block].instructions.iter().map(move |&value| (block, value));
    for (block, value) in function.layout.iter().flat_map(placed).filter(|&(_, value)| places[value].is_none()) {
        let instruction = &function[value];
        for (side, &operand) in instruction.operands.iter().enumerate() {
            let Some(place) = places[operand] else { continue };
            let accessed = match (instruction.op, side) {
                _ if instruction.flags.contains(Flags::VOLATILE) => None,
                (Op::Load(_), _) => Some(instruction.ty),
                (Op::Store(_), 1) => Some(function.ty(instruction.operands[0])),
                (Op::CopyMemory { .. } | Op::SetMemory(_), _) if place.index.is_none() => {
                    function.constant_bits(instruction.operands[2]).map(|_| Type::I32)
                }
                _ => None,
            };
            let allowance = match (place.index, instruction.op) {
                (None, _) => ALLOWANCE_WITHOUT_INDEX,
                (Some((index, _)), _) if uniformity.is_uniform(index) => ALLOWANCE_WITH_INDEX,
                (_, Op::Load(_)) => ALLOWANCE_FOR_VARYING_LOAD,
                _ => ALLOWANCE_FOR_VARYING_STORE,
            };
            let gain = accessed.filter(|&ty| fills_its_size(ty)).map_or(isize::MIN / 2, |ty| {
                let words = (ty.lanes() * ty.bits().div_ceil(32) as usize) as isize;
                words * (allowance - place.choices(function, known, ty).len() as isize)
            });
            let [run, written] = &mut allowances[place.array];
            *run = run.saturating_add(gain.saturating_mul(frequency(&loops, block) as isize));
            *written = written.saturating_add(gain);
        }
    }
    allowances
}

//! Puts private memory on the stack, which is global memory: each private pointer becomes a global one.
//!
//! A generic pointer into it is just its address, unless the module asks which pointers are private or global. Then it
//! has the private tag in the top three bits (IGC's `mustDistinguishBetweenPrivateAndGlobalPtr`). An address is
//! canonical, so extending its sign takes the tag off again.

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Binary, Builder, Cast, Function, IntPredicate, Op, Rewrite, Type, Value};

use super::bits::{halves, join, join_inputs};
use super::pointer_bits::{TAG_SHIFT, tag};
use super::segments::Places;
use super::{at_entry, substitute};
use crate::Optimizer;

/// What a frame's address is a multiple of.
pub const FRAME_ALIGN: u32 = 16;

const PRIVATE: Type = Type::pointer(AddressSpace::Private);
const GLOBAL: Type = Type::pointer(AddressSpace::Global);
const GENERIC: Type = Type::pointer(AddressSpace::Generic);

/// Does it for a function whose variables, which stand in no block any more, lie at these offsets from `start` bytes
/// into its frame, rounded up to `align`.
#[inline(never)]
pub fn flatten(function: &mut Function, variables: &[(Value, u64)], start: u32, align: u32, optimizer: &Optimizer) {
    let (places, has_tags) = (&optimizer.places, optimizer.shared.tags_private);
    let mut crossings: FxHashMap<Value, fn(&mut Builder, Value) -> Value> = FxHashMap::default();
    for value in function.instructions().filter(|&value| function[value].op == Op::Cast(Cast::AddressSpace)) {
        match (function.ty(function[value].operands[0]), function.ty(value)) {
            (PRIVATE, GENERIC) if has_tags => crossings.insert(value, add_tag),
            (GENERIC, PRIVATE) if has_tags => crossings.insert(value, strip_tag),
            _ => None,
        };
    }
    let private: Vec<Value> = function.values.ids().filter(|&value| function.ty(value) == PRIVATE).collect();
    let replacements = at_entry(function, |builder| {
        let mut replacements = Vec::new();
        if !variables.is_empty() {
            let start = builder.i32(start);
            let base = in_frame(builder, start, align);
            replacements.extend(variables.iter().map(|&(value, offset)| (value, builder.offset_bytes(base, offset))));
        }
        replacements.extend(private.into_iter().filter_map(|value| Some((value, retype(builder, value, places)?))));
        replacements
    });
    substitute(function, &replacements);
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        Rewrite::Replace(match (instruction.op, instruction.ty, &instruction.operands[..]) {
            (Op::Cast(_), _, &[source]) if let Some(cross) = crossings.get(&value) => cross(builder, source),
            (Op::Cast(Cast::AddressSpace), ty, &[source]) if builder.ty(source) == ty => source,
            (Op::InSpace(AddressSpace::Private), ..) if !has_tags => builder.constant(Type::BOOL, 0),
            (Op::InSpace(space), _, &[pointer]) if space != AddressSpace::Local => is_in_space(builder, pointer, space),
            (Op::Allocate { align }, GLOBAL, &[count]) => allocate(builder, count, align),
            (Op::SaveStack, GLOBAL, _) => {
                let mark = builder.push(Op::SaveStack, Type::I32, &[]);
                builder.cast(Cast::IntToPointer, mark, GLOBAL)
            }
            (Op::RestoreStack, _, &[mark]) => {
                builder.function.values.operands_mut(value)[0] = builder.cast(Cast::PointerToInt, mark, Type::I32);
                return Rewrite::Keep;
            }
            _ => return Rewrite::Keep,
        })
    });
}

/// Changes an instruction's type in place, and gives what stands for any other private pointer.
fn retype(builder: &mut Builder, value: Value, places: &Places) -> Option<Value> {
    match builder.function[value].op {
        op @ (Op::Constant(_) | Op::Undefined) => Some(builder.function.unplaced(op, GLOBAL)),
        Op::Function(function) => {
            let bits = join_inputs(builder, [false, true].map(|high| Op::FunctionAddress { function, high }));
            Some(builder.cast(Cast::IntToPointer, bits, GLOBAL))
        }
        Op::Global(id) => {
            let (segment, offset) = places[id]?;
            let bits = join_inputs(builder, [false, true].map(|high| Op::SegmentAddress { segment, high }));
            let start = builder.cast(Cast::IntToPointer, bits, GLOBAL);
            Some(builder.offset_bytes(start, offset))
        }
        op => {
            if op.is_placed() {
                builder.function[value].ty = GLOBAL;
            }
            None
        }
    }
}

/// A pointer to the first multiple of `align` that is at least `offset` bytes into the frame.
fn in_frame(builder: &mut Builder, offset: Value, align: u32) -> Value {
    let frame = join_inputs(builder, [false, true].map(|high| Op::StackFrame { high }));
    let offset = builder.resize(offset, Type::I64, false);
    let mut bits = builder.add(frame, offset);
    if align > FRAME_ALIGN {
        bits = builder.binary_constant(Binary::Add, bits, (align - 1).into());
        bits = builder.binary_constant(Binary::And, bits, u64::from(align).wrapping_neg());
    }
    builder.cast(Cast::IntToPointer, bits, GLOBAL)
}

/// More than any stack holds, and little enough for all lanes together to take less than 2 GB.
const MAX_ALLOCATION: u64 = 1 << 24;

fn allocate(builder: &mut Builder, count: Value, align: u32) -> Value {
    // A count that no stack can hold must not wrap round to one that fits.
    let count = builder.resize(count, Type::I64, false);
    let count = builder.binary_constant(Binary::UMin, count, MAX_ALLOCATION);
    let count = builder.resize(count, Type::I32, false);
    let padded = builder.binary_constant(Binary::Add, count, align.saturating_sub(FRAME_ALIGN).into());
    let offset = builder.push(Op::Allocate { align: align.clamp(4, FRAME_ALIGN) }, Type::I32, &[padded]);
    in_frame(builder, offset, align)
}

fn tag_bits(space: AddressSpace) -> u64 {
    tag(space).map_or(0, |tag| (tag >> TAG_SHIFT).into())
}

fn add_tag(builder: &mut Builder, pointer: Value) -> Value {
    let [low, high] = halves(builder, pointer);
    let cleared = builder.binary_constant(Binary::And, high, (1 << TAG_SHIFT) - 1);
    let tagged = builder.binary_constant(Binary::Or, cleared, tag_bits(AddressSpace::Private) << TAG_SHIFT);
    let any = builder.or(low, high);
    let is_null = builder.compare_constant(IntPredicate::Eq, any, 0);
    let high = builder.select(is_null, high, tagged);
    let bits = join(builder, [low, high]);
    builder.cast(Cast::IntToPointer, bits, GENERIC)
}

fn strip_tag(builder: &mut Builder, pointer: Value) -> Value {
    let [low, high] = halves(builder, pointer);
    let raised = builder.binary_constant(Binary::Shl, high, (32 - TAG_SHIFT).into());
    let high = builder.binary_constant(Binary::AShr, raised, (32 - TAG_SHIFT).into());
    let bits = join(builder, [low, high]);
    builder.cast(Cast::IntToPointer, bits, GLOBAL)
}

fn is_in_space(builder: &mut Builder, generic: Value, space: AddressSpace) -> Value {
    let [_, high] = halves(builder, generic);
    let found = builder.binary_constant(Binary::LShr, high, TAG_SHIFT.into());
    let [private, local] = [AddressSpace::Private, AddressSpace::Local]
        .map(|other| builder.compare_constant(IntPredicate::Eq, found, tag_bits(other)));
    if space == AddressSpace::Private {
        return private;
    }
    let is_tagged = builder.or(private, local);
    builder.not(is_tagged)
}

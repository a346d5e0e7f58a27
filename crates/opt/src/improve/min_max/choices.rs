//! The selects that are a minimum or a maximum: where the two agree on NaNs and on zeros of opposite sign, or where
//! those cannot occur or be seen.

use xebec_ir::evaluate::{self};
use xebec_ir::{Binary, Cast, Flags, FloatPredicate, Function, Op, Table, Type, Unary, Value};

use super::{is_never_nan, number};

/// For each value, how many of its uses have the same effect for 0 as for -0.
pub fn uses_blind_to_zero_sign(function: &Function, uses: &Table<Value, u32>) -> Table<Value, u32> {
    let mut blind = Table::filled(function.values.len(), 0);
    let excludes_zero = |op: Binary, operands: &[Value]| {
        let mut bounds = operands.iter().filter_map(|&operand| number(function, operand));
        bounds.any(|bound| if op == Binary::FMax { bound > 0.0 } else { bound < 0.0 })
    };
    // A use that comes later in this walk than its operand is counted too late, which only loses a chance.
    for &value in function.layout.iter().rev().flat_map(|&block| function[block].instructions.iter().rev()) {
        let (instruction, is_hidden) = (&function[value], blind[value] == uses[value]);
        let is_blind = match instruction.op {
            Op::FloatCompare(_) | Op::Unary(Unary::FAbs | Unary::Saturate) => true,
            Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned) => true,
            Op::Binary(op @ (Binary::FMin | Binary::FMax)) => is_hidden || excludes_zero(op, &instruction.operands),
            Op::Select if instruction.ty.is_float() => {
                let choice = Choice::of(function, value).filter(|choice| choice.cast.is_none());
                is_hidden || choice.is_some_and(|choice| excludes_zero(choice.op, &choice.operands))
            }
            _ => false,
        };
        if is_blind {
            instruction.operands.iter().filter(|&&x| function.ty(x).is_float()).for_each(|&x| blind[x] += 1);
        }
    }
    blind
}

/// A select that gives the lesser or the greater of the two numbers that it compares, or one cast of that.
pub struct Choice {
    pub op: Binary,
    pub ty: Type,
    pub operands: [Value; 2],
    /// When it gives the first.
    predicate: FloatPredicate,
    pub cast: Option<Cast>,
    /// Whether it promises that its result is no NaN, which says nothing of the operand that it passes over.
    gives_number: bool,
    pub flags: Flags,
}

impl Choice {
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        let (Op::Select, &[condition, x, y]) = (function[value].op, &function[value].operands[..]) else { return None };
        let test = &function[condition];
        let (Op::FloatCompare(predicate), &[a, b]) = (test.op, &test.operands[..]) else { return None };
        let cast = [x, y].into_iter().find_map(|arm| match function[arm].op {
            Op::Cast(cast) if function.ty(arm) != function.ty(a) => Some(cast),
            _ => None,
        });
        let stands_for = |arm, compared| cast.map_or(arm == compared, |cast| is_cast_of(function, cast, arm, compared));
        let predicate = match () {
            () if stands_for(x, a) && stands_for(y, b) => predicate,
            () if stands_for(x, b) && stands_for(y, a) => !predicate,
            () => return None,
        };
        let op = match predicate & (FloatPredicate::LESS | FloatPredicate::GREATER) {
            FloatPredicate::LESS => Binary::FMin,
            FloatPredicate::GREATER => Binary::FMax,
            _ => return None,
        };
        let gives_number = function[value].flags.contains(Flags::NO_NANS) && cast != Some(Cast::Bits);
        let any_zero = (function[value].flags | test.flags) & Flags::NO_SIGNED_ZEROS;
        let flags = test.flags & Flags::NO_NANS | any_zero;
        Some(Self { op, ty: function.ty(a), operands: [a, b], predicate, cast, gives_number, flags })
    }

    /// Whether the minimum or maximum can stand for the select.
    pub fn is_exact(&self, function: &Function, hides_zero_sign: bool) -> bool {
        let given = |outcome| self.operands[usize::from(!self.predicate.contains(outcome))];
        let nans_agree = self.gives_number
            || self.flags.contains(Flags::NO_NANS)
            || is_never_nan(function, given(FloatPredicate::UNORDERED));
        // Of two zeros the select gives a fixed side, and the minimum the negative one.
        let settles_zeros = |&operand: &Value| {
            let wins_ties = operand == given(FloatPredicate::EQUAL);
            let is_preferred = |zero: f64| zero.is_sign_negative() == (self.op == Binary::FMin);
            number(function, operand).is_some_and(|bound| bound != 0.0 || is_preferred(bound) == wins_ties)
        };
        let zeros_agree = self.flags.contains(Flags::NO_SIGNED_ZEROS)
            || self.operands.iter().any(settles_zeros)
            || matches!(self.cast, Some(Cast::FloatToSigned | Cast::FloatToUnsigned))
            || hides_zero_sign;
        nans_agree && zeros_agree
    }
}

/// Whether `result` is that cast of the float `source`. Between constants, it must be exact in both directions.
fn is_cast_of(function: &Function, cast: Cast, result: Value, source: Value) -> bool {
    let (Some(after), Some(before)) = (function.constant_bits(result), function.constant_bits(source)) else {
        return function[result].op == Op::Cast(cast) && function[result].operands[0] == source;
    };
    let inverse = match cast {
        Cast::FloatToSigned => Cast::SignedToFloat,
        Cast::FloatToUnsigned => Cast::UnsignedToFloat,
        Cast::FloatExtend => Cast::FloatTruncate,
        Cast::FloatTruncate => Cast::FloatExtend,
        Cast::Bits => Cast::Bits,
        _ => return false,
    };
    let (to, from) = (function.ty(result), function.ty(source));
    let convert =
        |cast, to: Type, from: Type, bits| evaluate::scalar(Op::Cast(cast), to.element(), from.element(), &[bits]);
    to.lanes() == from.lanes()
        && convert(cast, to, from, before) == Some(after)
        && convert(inverse, from, to, after) == Some(before)
}

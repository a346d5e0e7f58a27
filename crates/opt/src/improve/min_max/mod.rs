//! Finds floating-point minima, maxima and saturations, and shortens chains of them.
//!
//! A compare-and-select becomes a minimum or maximum where the two agree on NaNs and on zeros of opposite sign, or
//! where those cannot occur or be seen. Any chain of minima and maxima with constants is one [`Clamp`], which is
//! written out again if that is cheaper. Vectors are treated like scalars, where their constants are splats.

use smallvec::SmallVec;
use xebec_ir::evaluate::{self, from_f64, to_f64};
use xebec_ir::{
    Binary, Builder, Cast, Contents, Flags, FloatPredicate, Function, Op, Rewrite, Table, Type, Unary, Value,
};

use super::dead_code::remove_dead_code;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "combine-min-max",
    summary: "Turns compare-and-select into minima and maxima, nested clamps into one, and clamps into saturations",
    run: |unit, _| {
        combine(&mut unit.function);
        Ok(())
    },
};

/// How many links of a chain are looked at. Those below have been shortened already.
const MAX_LINKS: usize = 6;

fn combine(function: &mut Function) {
    if !function.may_have(Contents::FLOAT_ORDER) {
        return;
    }
    let is_candidate = |value| Link::of(function, value).is_some() || Choice::of(function, value).is_some();
    let candidates: Vec<Value> = function.instructions().filter(|&value| is_candidate(value)).collect();
    if candidates.is_empty() {
        return;
    }
    let mut uses = function.use_counts();
    let blind = uses_blind_to_zero_sign(function, &uses);
    let hides_zero_sign: Table<Value, bool> = uses.iter().map(|(value, &count)| blind[value] == count).collect();
    let exact_choice = |function: &Function, value| {
        Choice::of(function, value).filter(|choice| choice.is_exact(function, hides_zero_sign[value]))
    };
    let changes = |&value: &Value| exact_choice(function, value).is_some() || shorter(function, value, &uses).is_some();
    if !candidates.iter().any(changes) {
        return;
    }
    function.rewrite_all(|builder, value| {
        let mut result = value;
        let choice = exact_choice(builder.function, value);
        if let Some(choice) = &choice {
            if uses[builder.function[value].operands[0]] == 1 {
                choice.operands.iter().for_each(|&operand| uses[operand] = uses[operand].saturating_sub(1));
            }
            result = builder.push_with(Op::Binary(choice.op), choice.ty, &choice.operands, choice.flags);
        }
        if let Some(form) = shorter(builder.function, result, &uses) {
            result = form.build(builder, builder.ty(result));
        }
        if let Some(cast) = choice.and_then(|choice| choice.cast) {
            result = builder.cast(cast, result, builder.ty(value));
        }
        if result == value {
            return Rewrite::Keep;
        }
        uses.grow(builder.function.values.len(), 1);
        uses[result] = (uses[result] + uses[value]).saturating_sub(1);
        Rewrite::Replace(result)
    });
    remove_dead_code(function);
}

/// A constant that is not a NaN.
fn number(function: &Function, value: Value) -> Option<f64> {
    function.constant_bits(value).map(|bits| to_f64(function.ty(value).bits(), bits)).filter(|number| !number.is_nan())
}

fn is_never_nan(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    match instruction.op {
        Op::Constant(_) => number(function, value).is_some(),
        Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat) => true,
        _ => instruction.flags.contains(Flags::NO_NANS) || Link::of(function, value).is_some(),
    }
}

/// For each value, how many of its uses have the same effect for 0 as for -0.
fn uses_blind_to_zero_sign(function: &Function, uses: &Table<Value, u32>) -> Table<Value, u32> {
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
struct Choice {
    op: Binary,
    ty: Type,
    operands: [Value; 2],
    /// When it gives the first.
    predicate: FloatPredicate,
    cast: Option<Cast>,
    /// Whether it promises that its result is no NaN, which says nothing of the operand that it passes over.
    gives_number: bool,
    flags: Flags,
}

impl Choice {
    fn of(function: &Function, value: Value) -> Option<Self> {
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
    fn is_exact(&self, function: &Function, hides_zero_sign: bool) -> bool {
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

/// One step of a chain.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    AtLeast(f64),
    AtMost(f64),
    Saturate,
}

impl Link {
    /// The step that an instruction takes, and the value that it takes it from.
    fn of(function: &Function, value: Value) -> Option<(Self, Value)> {
        match (function[value].op, &function[value].operands[..]) {
            (Op::Unary(Unary::Saturate), &[x]) => Some((Self::Saturate, x)),
            (Op::Binary(op @ (Binary::FMin | Binary::FMax)), &[x, y]) => {
                let (bound, x) = [(y, x), (x, y)].into_iter().find_map(|(y, x)| Some((number(function, y)?, x)))?;
                Some((if op == Binary::FMin { Self::AtMost(bound) } else { Self::AtLeast(bound) }, x))
            }
            _ => None,
        }
    }
}

/// What a chain does to a number. Its first link takes a NaN to one bound, with which it then moves.
#[derive(Clone, Copy, Default)]
struct Clamp {
    low: Option<f64>,
    high: Option<f64>,
}

impl Clamp {
    fn then(self, link: Link) -> Self {
        // As in the IR's minimum and maximum, -0 is less than 0.
        let least = |x, y| std::cmp::min_by(x, y, f64::total_cmp);
        let greatest = |x, y| std::cmp::max_by(x, y, f64::total_cmp);
        let Self { low, high } = self;
        match link {
            Link::AtLeast(bound) => {
                Self { low: Some(greatest(low.unwrap_or(bound), bound)), high: high.map(|high| greatest(high, bound)) }
            }
            Link::AtMost(bound) => {
                Self { low: low.map(|low| least(low, bound)), high: Some(least(high.unwrap_or(bound), bound)) }
            }
            Link::Saturate => self.then(Link::AtLeast(0.0)).then(Link::AtMost(1.0)),
        }
    }

    fn bits(self) -> [Option<u64>; 2] {
        [self.low, self.high].map(|bound| bound.map(f64::to_bits))
    }

    /// The cheapest links that do this. The first flag allows a NaN to end at the low bound, the second at the high.
    fn links(self, [nan_to_low, nan_to_high]: [bool; 2]) -> [Option<Link>; 2] {
        let (at_least, at_most) = (self.low.map(Link::AtLeast), self.high.map(Link::AtMost));
        let (Some(low), Some(high)) = (self.low, self.high) else { return [at_least, at_most] };
        match (low.to_bits() == 0, high == 1.0) {
            // A saturation takes a NaN to 0.
            (true, true) if nan_to_low => [None, Some(Link::Saturate)],
            (false, true) if nan_to_low && low > 0.0 => [at_least, Some(Link::Saturate)],
            (true, false) if nan_to_high && high < 1.0 => [at_most, Some(Link::Saturate)],
            _ if nan_to_low => [at_least, at_most],
            _ => [at_most, at_least],
        }
    }
}

/// What replaces a chain.
enum Form {
    Constant(f64),
    Chain { source: Value, links: [Option<Link>; 2], flags: Flags },
}

impl Form {
    fn build(self, builder: &mut Builder, ty: Type) -> Value {
        let constant = |builder: &mut Builder, number| builder.constant(ty, from_f64(ty.bits(), number));
        match self {
            Self::Constant(number) => constant(builder, number),
            Self::Chain { source, links, flags } => links.into_iter().flatten().fold(source, |x, link| {
                let (op, bound) = match link {
                    Link::AtLeast(bound) => (Binary::FMax, bound),
                    Link::AtMost(bound) => (Binary::FMin, bound),
                    Link::Saturate => return builder.unary(Unary::Saturate, x),
                };
                let bound = constant(builder, bound);
                builder.push_with(Op::Binary(op), ty, &[x, bound], flags)
            }),
        }
    }
}

/// A cheaper form of the chain that ends in `value`.
fn shorter(function: &Function, value: Value, uses: &Table<Value, u32>) -> Option<Form> {
    let (last, before) = Link::of(function, value)?;
    // Outermost first. The first `dying` have no other users.
    let mut chain = SmallVec::<[Link; MAX_LINKS]>::new();
    let (mut first, mut source, mut dying) = (value, before, 1);
    chain.push(last);
    while let Some((link, inner)) = Link::of(function, source).filter(|_| chain.len() < MAX_LINKS) {
        dying += usize::from(dying == chain.len() && uses.get(source).is_none_or(|&count| count <= 1));
        chain.push(link);
        (first, source) = (source, inner);
    }
    let start =
        number(function, source).map_or(Clamp::default(), |known| Clamp { low: Some(known), high: Some(known) });
    let inner = chain[1..].iter().rev().fold(start, |clamp, &link| clamp.then(link));
    let clamp = inner.then(last);
    if let Some(low) = clamp.low.filter(|low| Some(low.to_bits()) == clamp.bits()[1]) {
        return Some(Form::Constant(low));
    }
    if clamp.bits() == inner.bits() {
        return Some(Form::Chain { source: before, links: [None; 2], flags: Flags::empty() });
    }
    // Only the first link meets a NaN, so only its flag can rule one out.
    let flags = function[first].flags & Flags::NO_NANS;
    let nan_to_high = matches!(chain[chain.len() - 1], Link::AtMost(_));
    let no_nans = !flags.is_empty() || is_never_nan(function, source);
    let links = clamp.links([!nan_to_high || no_nans, nan_to_high || no_nans]);
    let count = links.iter().flatten().count();
    let gains_saturation = links[1] == Some(Link::Saturate) && last != Link::Saturate;
    (count <= dying && (count < chain.len() || gains_saturation)).then_some(Form::Chain { source, links, flags })
}

//! Any chain of minima, maxima and saturations with constants is one [`Clamp`], which is written out again if that is
//! cheaper.

use smallvec::SmallVec;
use xebec_ir::evaluate::from_f64;
use xebec_ir::{Binary, Builder, Flags, Function, Op, Table, Type, Unary, Value};

use super::{is_never_nan, number};

/// How many links of a chain are looked at. Those below have been shortened already.
const MAX_LINKS: usize = 6;

/// One step of a chain.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    AtLeast(f64),
    AtMost(f64),
    Saturate,
}

impl Link {
    /// The step that an instruction takes, and the value that it takes it from.
    pub fn of(function: &Function, value: Value) -> Option<(Self, Value)> {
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
pub enum Form {
    Constant(f64),
    Chain { source: Value, links: [Option<Link>; 2], flags: Flags },
}

impl Form {
    pub fn build(self, builder: &mut Builder, ty: Type) -> Value {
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
pub fn shorter(function: &Function, value: Value, uses: &Table<Value, u32>) -> Option<Form> {
    let (last, before) = Link::of(function, value)?;
    // Outermost first. The first `dying` have no other users.
    let mut chain = SmallVec::<[Link; MAX_LINKS]>::new();
    let (mut first, mut source, mut dying) = (value, before, 1);
    let gives_any_zero = |link: Value| function[link].flags.contains(Flags::NO_SIGNED_ZEROS);
    // Whether the last link settles the sign of a zero, which one before it may leave open.
    let mut settles_zero = false;
    chain.push(last);
    while let Some((link, inner)) = Link::of(function, source).filter(|_| chain.len() < MAX_LINKS) {
        dying += usize::from(dying == chain.len() && uses.get(source).is_none_or(|&count| count <= 1));
        settles_zero |= gives_any_zero(source) && !gives_any_zero(value);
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
    if clamp.bits() == inner.bits() && !settles_zero {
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

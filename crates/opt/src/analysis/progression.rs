//! The values that an integer can take, as evenly spaced numbers between two bounds.
//!
//! The arithmetic here is exact. Machine arithmetic wraps, which keeps only the power of two in a stride: twelve times
//! an unknown number is any multiple of four. [`Progression::wrapped`] accounts for that.

use xebec_ir::evaluate::sign_extend;
use xebec_ir::{Function, Table, Value};

use super::KnownBits;
use super::symbolic::Linear;

/// `first`, `first + stride` and so on, up to `last`. The stride of a single number is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Progression {
    pub first: i128,
    pub last: i128,
    pub stride: i128,
}

impl Progression {
    /// One number.
    pub fn exactly(number: i128) -> Self {
        Self { first: number, last: number, stride: 0 }
    }

    /// Each signed number of so many bits that differs from `member` by a multiple of `stride`. There must be one.
    pub fn all(bits: u32, member: i128, stride: i128) -> Self {
        let half = 1 << (bits - 1);
        Self::between(-half, half - 1, member, stride)
    }

    /// The values of an integer, taken as signed.
    pub fn of(function: &Function, known: &Table<Value, KnownBits>, value: Value) -> Self {
        let sum_in = |bits: u32| {
            let sum = Linear::new(function, value, bits);
            sum.terms.iter().fold(Self::exactly(sign_extend(bits, sum.constant).into()), |total, term| {
                let factor = Self::of_bits(known[term.value], function.ty(term.value).bits(), term.signed);
                total.plus(factor.times(sign_extend(bits, term.scale)).wrapped(bits)).wrapped(bits)
            })
        };
        // At its own width, ranges show that nothing wraps. Extended, `nsw` does. Each answer holds, so take the fewest.
        let bits = function.ty(value).bits();
        let extended = (bits < 64).then(|| sum_in(64));
        let answers = [sum_in(bits), Self::of_bits(known[value], bits, true)].into_iter().chain(extended);
        answers.reduce(Self::narrowed).expect("there are answers")
    }

    fn of_bits(known: KnownBits, bits: u32, signed: bool) -> Self {
        let (least, greatest) = known.range(bits, signed);
        Self::between(least, greatest, least, 1 << (known.zeros | known.ones).trailing_ones().min(bits))
    }

    /// If there is no such number, `first` exceeds `last`.
    fn between(least: i128, greatest: i128, member: i128, stride: i128) -> Self {
        let first = least + (member - least).rem_euclid(stride);
        let last = greatest - (greatest - member).rem_euclid(stride);
        Self { first, last, stride: if first == last { 0 } else { stride } }
    }

    /// Those from `least` to `greatest`, if there are any.
    pub fn within(self, least: i128, greatest: i128) -> Option<Self> {
        let part = Self::between(self.first.max(least), self.last.min(greatest), self.first, self.stride.max(1));
        (part.first <= part.last).then_some(part)
    }

    /// At least those that are in both: the one with the longer stride, within the other's bounds.
    pub fn narrowed(self, other: Self) -> Self {
        let (sparse, dense) = if self.stride >= other.stride { (self, other) } else { (other, self) };
        sparse.within(dense.first, dense.last).unwrap_or(self)
    }

    /// At least those that are in either.
    pub fn or(self, other: Self) -> Self {
        let stride = gcd(gcd(self.stride, other.stride), (self.first - other.first).abs());
        Self { first: self.first.min(other.first), last: self.last.max(other.last), stride }
    }

    /// At least each sum of one from each.
    pub fn plus(self, other: Self) -> Self {
        Self { first: self.first + other.first, last: self.last + other.last, stride: gcd(self.stride, other.stride) }
    }

    /// The multiples. Wrap them before the next multiplication.
    pub fn times(self, factor: i64) -> Self {
        let [x, y, stride] = [self.first, self.last, self.stride].map(|number| number * i128::from(factor));
        Self { first: x.min(y), last: x.max(y), stride: stride.abs() }
    }

    /// What the low bits of each are, taken as signed.
    pub fn wrapped(self, bits: u32) -> Self {
        let half = 1 << (bits - 1);
        if -half <= self.first && self.last < half {
            return self;
        }
        Self::all(bits, self.first, 1 << self.stride.trailing_zeros().min(bits))
    }

    /// Each one, in rising order.
    pub fn members(self) -> impl Iterator<Item = i128> {
        std::iter::successors(Some(self.first), move |&number| (number < self.last).then(|| number + self.stride))
    }
}

fn gcd(mut x: i128, mut y: i128) -> i128 {
    while y != 0 {
        (x, y) = (y, x % y);
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    fn small() -> Vec<Progression> {
        let firsts = [-9, -4, 0, 1, 7].into_iter();
        let shapes = [(0, 0), (1, 3), (3, 2), (4, 1), (6, 3), (16, 1)];
        let make =
            |first: i128, (stride, steps): (i128, i128)| Progression { first, last: first + stride * steps, stride };
        firsts.flat_map(|first| shapes.map(|shape| make(first, shape))).collect()
    }

    #[test]
    fn no_operation_loses_a_number() {
        let holds = |all: Progression, number| all.members().any(|member| member == number);
        for x in small() {
            for a in x.members() {
                assert!(holds(x.times(-3), a * -3) && holds(x.times(0), 0));
                assert!(holds(x.wrapped(4), sign_extend(4, a as u64 & 15).into()), "{x:?}");
                for y in small() {
                    assert!(holds(x.or(y), a) && holds(y.or(x), a));
                    assert!(y.members().all(|b| holds(x.plus(y), a + b)));
                    assert!(!holds(y, a) || holds(x.narrowed(y), a));
                    assert_eq!(
                        x.within(y.first, y.last).is_some_and(|part| holds(part, a)),
                        y.first <= a && a <= y.last
                    );
                }
            }
        }
    }
}

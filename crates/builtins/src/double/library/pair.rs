//! Numbers of about 100 bits, as the sum of two doubles (Dekker, "A floating-point technique for extending the available
//! precision", 1971).

use std::f64::consts::{LN_2, LN_10, LOG10_2, PI};
use std::ops;

use crate::expr::{Expr, Operand};

/// A constant as the nearest `double` and what that leaves.
pub type Constant = (f64, f64);

pub const LOG_OF_2: Constant = (LN_2, 2.319_046_813_846_299_6e-17);
pub const LOG_OF_10: Constant = (LN_10, -2.170_756_223_382_249_4e-16);
pub const LOG10_OF_2: Constant = (LOG10_2, -2.803_728_127_785_170_4e-18);
pub const HALF_TURN: Constant = (PI, 1.224_646_799_147_353_2e-16);

#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub high: Expr<'a>,
    /// A few of the high part's last places at most.
    pub low: Expr<'a>,
}

impl<'a> Pair<'a> {
    pub fn of(x: Expr<'a>) -> Self {
        // The optimiser removes a sum with this zero, and not with the other.
        Self { high: x, low: x.constant(-0.0) }
    }

    pub fn constant(beside: Expr<'a>, (high, low): Constant) -> Self {
        Self { high: beside.constant(high), low: beside.constant(low) }
    }

    /// The exact sum.
    pub fn sum(x: Expr<'a>, y: impl Operand<'a>) -> Self {
        let y = y.beside(x);
        let is_first = x.abs().bits().gt(y.abs().bits());
        Self::ordered_sum(is_first.select(x, y), is_first.select(y, x))
    }

    /// The exact sum, where the first term is zero or the larger.
    pub fn ordered_sum(large: Expr<'a>, small: Expr<'a>) -> Self {
        let high = large + small;
        Self { high, low: (large - high) + small }
    }

    /// The exact product.
    pub fn product(x: Expr<'a>, y: Expr<'a>) -> Self {
        let high = x * y;
        Self { high, low: x.fma(y, -high) }
    }

    pub fn times(self, factor: Expr<'a>) -> Self {
        let Self { high, low } = Self::product(self.high, factor);
        Self { high, low: self.low.fma(factor, low) }
    }

    pub fn rounded(self) -> Expr<'a> {
        self.high + self.low
    }

    /// This number, or `other` where the condition holds.
    pub fn unless(self, condition: Expr<'a>, other: Self) -> Self {
        Self { high: self.high.unless(condition, other.high), low: self.low.unless(condition, other.low) }
    }
}

impl ops::Add for Pair<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::sum(self.high, other.high);
        Self::ordered_sum(high, low + (self.low + other.low))
    }
}

impl ops::Mul for Pair<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let Self { high, low } = self.times(other.high);
        Self { high, low: self.high.fma(other.low, low) }
    }
}

impl ops::Neg for Pair<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

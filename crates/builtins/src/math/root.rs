//! Roots and lengths: an estimate from the math unit, and one step of Newton's method.

use xebec_ir::Unary;

use super::exponent::{is_ordinary, normalise};
use super::{EXPONENT_MASK, power_bits};
use crate::expr::{Expr, two_to};

/// The square root within little more than 0.5 ULP, of zero or a finite number that is not within 2^-90 of it.
pub fn refined_sqrt(x: Expr) -> Expr {
    if x.is_double() {
        return x.unary(Unary::NativeSqrt);
    }
    // The addend keeps the reciprocal finite at zero.
    let reciprocal = (x + two_to(-126)).unary(Unary::NativeRsqrt);
    let estimate = x * reciprocal;
    (-estimate).fma(estimate, x).fma(reciprocal * 0.5, estimate)
}

/// The reciprocal of the square root within 1 ULP, of a moderate number.
pub fn refined_rsqrt(x: Expr) -> Expr {
    let estimate = x.unary(Unary::NativeRsqrt);
    if x.is_double() {
        return estimate;
    }
    (-(x * estimate)).fma(estimate, 1.0).fma(estimate * 0.5, estimate)
}

/// The square root as IEEE 754 defines it.
pub fn correctly_rounded_sqrt(x: Expr) -> Expr {
    let tiny = x.lt(two_to(-64));
    let square = x.unless(tiny, x * two_to(64));
    let near = refined_sqrt(square);
    // Tuckerman's test: the root passes the midpoint of two neighbours where the square passes their product.
    let [lower, upper] = [-1, 1].map(|step| (near.bits() + step).as_float());
    let root = near.unless((-lower).fma(near, square).le(0.0), lower).unless((-upper).fma(near, square).gt(0.0), upper);
    (x.gt(0.0) & x.is_finite()).select(root.unless(tiny, root * two_to(-32)), square.unary(Unary::NativeSqrt))
}

/// The cube root.
pub fn cbrt(x: Expr) -> Expr {
    let (cube, tiny) = normalise(x.abs());
    let estimate = (cube.unary(Unary::NativeLog2) * (1.0 / 3.0)).unary(Unary::NativeExp2);
    let root = (-cube).fma((estimate * estimate).reciprocal(), estimate).fma(-1.0 / 3.0, estimate);
    is_ordinary(x).select(root.unless(tiny, root * two_to(-8)).flip_sign(x), x)
}

/// The dot product.
pub fn sum_of_products<'a>(x: &[Expr<'a>], y: &[Expr<'a>]) -> Expr<'a> {
    x.iter().zip(y).skip(1).fold(x[0] * y[0], |sum, (&x, &y)| x.fma(y, sum))
}

/// The powers of two that take a vector's largest element to about one and back, so that squares neither overflow nor
/// vanish.
pub struct UnitScale<'a> {
    /// Toward one.
    pub down: Expr<'a>,
    /// Back.
    pub up: Expr<'a>,
    /// Whether an element is infinite.
    pub is_infinite: Expr<'a>,
}

/// Finds a vector's scale.
pub fn unit_scale<'a>(elements: &[Expr<'a>]) -> UnitScale<'a> {
    let largest = elements[1..].iter().fold(elements[0].abs(), |largest, element| largest.max(element.abs()));
    let (mask, least, one) = if largest.is_double() {
        (0x7ff << 52, 1 << 52, 1023 << 52)
    } else {
        (EXPONENT_MASK, power_bits(-126), power_bits(0))
    };
    let up = (largest.bits() & mask).clamp(least, 2 * one - least);
    let down = up.constant(2 * one) - up;
    UnitScale { down: down.as_float(), up: up.as_float(), is_infinite: largest.eq(f64::INFINITY) }
}

/// The Euclidean length. An infinity wins over a NaN.
pub fn length<'a>(elements: &[Expr<'a>]) -> Expr<'a> {
    if let [only] = elements {
        return only.abs();
    }
    let scale = unit_scale(elements);
    let scaled: Vec<Expr> = elements.iter().map(|&element| element * scale.down).collect();
    (refined_sqrt(sum_of_products(&scaled, &scaled)) * scale.up).unless(scale.is_infinite, f64::INFINITY)
}

//! The inverse trigonometric functions.

use std::f64::consts::PI;

use super::coefficients::{ARCSINE, ARCTANGENT};
use super::divide::Division;
use super::root::refined_sqrt;
use crate::double::library;
use crate::expr::Expr;

/// What angles are measured in.
#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    half_turn: f64,
}

/// For `asin` and its kin.
pub const RADIANS: Unit = Unit { half_turn: PI };

/// For `asinpi` and its kin.
pub const HALF_TURNS: Unit = Unit { half_turn: 1.0 };

impl Unit {
    fn convert(self, radians: Expr) -> Expr {
        if self == RADIANS { radians } else { radians * (self.half_turn / PI) }
    }
}

/// An odd series whose first term is `x`.
fn series<'a>(x: Expr<'a>, square: Expr<'a>, coefficients: &[f32]) -> Expr<'a> {
    (square.polynomial(coefficients) * square).fma(x, x)
}

/// `asin(|x|)` up to one half, and beyond that `acos(|x|) / 2`; and whether it is the latter.
fn small_arcsine(x: Expr, unit: Unit) -> (Expr, Expr) {
    let (far, folded) = (x.abs().gt(0.5), x.abs().fma(-0.5, 0.5));
    let (sine, square) = (far.select(refined_sqrt(folded), x.abs()), far.select(folded, x * x));
    let angle = if x.is_double() { library::small_arcsine(sine, square) } else { series(sine, square, &ARCSINE) };
    (unit.convert(angle), far)
}

/// The arcsine.
pub fn asin(x: Expr, unit: Unit) -> Expr {
    let (angle, far) = small_arcsine(x, unit);
    angle.unless(far, angle.fma(-2.0, unit.half_turn / 2.0)).flip_sign(x)
}

/// The arccosine.
pub fn acos(x: Expr, unit: Unit) -> Expr {
    let (angle, far) = small_arcsine(x, unit);
    let of_magnitude = far.select(angle * 2.0, unit.half_turn / 2.0 - angle);
    of_magnitude.unless(x.lt(0.0), unit.half_turn - of_magnitude)
}

/// The arctangent of a slope from zero to one, or, if `steep`, of its reciprocal.
fn first_quadrant<'a>(slope: Expr<'a>, steep: Expr<'a>, unit: Unit) -> Expr<'a> {
    let radians =
        if slope.is_double() { library::small_arctangent(slope) } else { series(slope, slope * slope, &ARCTANGENT) };
    let angle = unit.convert(radians);
    angle.unless(steep, unit.half_turn / 2.0 - angle)
}

/// The arctangent.
pub fn atan(x: Expr, unit: Unit) -> Expr {
    let steep = x.abs().gt(1.0);
    first_quadrant(steep.select(x.abs().reciprocal(), x.abs()), steep, unit).flip_sign(x)
}

/// The angle of the point `(x, y)`.
pub fn atan2<'a>(y: Expr<'a>, x: Expr<'a>, unit: Unit, divide: Division) -> Expr<'a> {
    let (across, up) = (x.abs(), y.abs());
    let steep = up.gt(across);
    // Selects keep a NaN, where a minimum would drop it.
    let slope = divide(steep.select(across, up), steep.select(up, across));
    let diagonal = up.constant(unit.half_turn / 4.0).unless(up.eq(0.0), 0.0);
    let angle = first_quadrant(slope, steep, unit).unless(up.eq(across), diagonal);
    angle.unless(x.bits().lt(0), unit.half_turn - angle).flip_sign(y)
}

//! The geometric functions.

use xebec_ir::{Builtin, Flags, Unary};

use crate::expr::{Expr, through_float};
use crate::math::root::{length, refined_rsqrt, sum_of_products, unit_scale};

/// Any geometric function.
pub fn expand<'a>(builtin: Builtin, flags: Flags, operands: &[Expr<'a>]) -> Option<Expr<'a>> {
    use Builtin as B;
    let formula: fn(&[Expr<'a>]) -> Expr<'a> = match builtin {
        B::Dot => |v| sum_of_products(&v[0].elements(), &v[1].elements()),
        B::Cross => |v| cross(v[0], v[1]),
        B::Length => |v| length(&v[0].elements()),
        B::Distance => |v| length(&(v[0] - v[1]).elements()),
        B::Normalize => |v| normalize(v[0]),
        B::FastLength => |v| square(&v[0].elements()).unary(Unary::NativeSqrt),
        B::FastDistance => |v| square(&(v[0] - v[1]).elements()).unary(Unary::NativeSqrt),
        B::FastNormalize => |v| v[0].with_elements(to_unit_length(&v[0].elements(), |x| x.unary(Unary::NativeRsqrt))),
        _ => return None,
    };
    if !matches!(builtin, B::Length | B::Distance | B::Normalize) {
        operands[0].inherit_flags(flags);
    }
    through_float(operands, |operands| Some(formula(operands)))
}

fn square<'a>(elements: &[Expr<'a>]) -> Expr<'a> {
    sum_of_products(elements, elements)
}

fn cross<'a>(x: Expr<'a>, y: Expr<'a>) -> Expr<'a> {
    let (a, b) = (x.elements(), y.elements());
    let products = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i].fma(b[j], -(a[j] * b[i])));
    x.with_elements(products.into_iter().chain([a[0].constant(0.0)]).take(a.len()))
}

/// A vector whose square is zero stays as it is.
fn to_unit_length<'a>(elements: &[Expr<'a>], rsqrt: fn(Expr) -> Expr) -> Vec<Expr<'a>> {
    let square = square(elements);
    let factor = rsqrt(square).unless(square.eq(0.0), 1.0);
    elements.iter().map(|&element| element * factor).collect()
}

fn normalize(v: Expr) -> Expr {
    let elements = v.elements();
    let scale = unit_scale(&elements);
    // Beside an infinity, which counts as one, finite elements count as zero.
    let factor = scale.down.unless(scale.is_infinite, 0.0);
    let scaled: Vec<Expr> = (elements.iter())
        .map(|&x| (x * factor).unless(x.eq(f64::INFINITY), 1.0).unless(x.eq(f64::NEG_INFINITY), -1.0))
        .collect();
    v.with_elements(to_unit_length(&scaled, refined_rsqrt))
}

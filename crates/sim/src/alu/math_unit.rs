//! The math unit's functions, each with an error that reaches the bound which `docs/builtins.md` assumes.
//!
//! The hardware's own errors are not published, so these are not its bits. A result depends on the operand alone. It has
//! no error if the true value is a float, or rounds to zero or an infinity, and it always has the true value's sign.

use crate::junk::scramble;

pub(super) fn reciprocal(x: f64) -> f64 {
    within_ulps(x, x.recip(), 1.0)
}

pub(super) fn sqrt(x: f64) -> f64 {
    within_ulps(x, x.sqrt(), 3.0)
}

pub(super) fn rsqrt(x: f64) -> f64 {
    within_ulps(x, x.sqrt().recip(), 2.0)
}

pub(super) fn exp2(x: f64) -> f64 {
    within_ulps(x, libm::exp2(x), 2.0)
}

pub(super) fn log2(x: f64) -> f64 {
    let exact = libm::log2(x);
    within(exact, exact.abs().max(1.0) / f64::from(1 << 21), noise(x))
}

pub(super) fn sin(x: f64) -> f64 {
    circular(x, libm::sin(x))
}

pub(super) fn cos(x: f64) -> f64 {
    circular(x, libm::cos(x))
}

/// This bound is thousands of ULPs, so the error is a smooth wave, as an interpolation's is. Noise would make
/// neighbouring operands give far-apart results.
fn circular(x: f64, exact: f64) -> f64 {
    within(exact, 1.0 / 2048.0, libm::sin(16.0 * x).powi(3)).clamp(-1.0, 1.0)
}

fn within_ulps(x: f64, exact: f64, ulps: f64) -> f64 {
    let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).max(f32::MIN_POSITIVE.into());
    within(exact, ulps * binade * f64::from(f32::EPSILON), noise(x))
}

/// A number from -1 to 1 that follows from the operand's magnitude. It has the operand's sign folded in, so that an odd
/// function stays odd.
fn noise(x: f64) -> f64 {
    scramble(x.abs().to_bits()) as i64 as f64 / i64::MAX as f64 * x.signum()
}

/// The float nearest to `exact + share * bound`, among those within the bound.
fn within(exact: f64, bound: f64, share: f64) -> f64 {
    let nearest = exact as f32;
    if f64::from(nearest) == exact || nearest == 0.0 || !nearest.is_finite() {
        return exact;
    }
    let moved = (exact + share * bound) as f32;
    let result = match f64::from(moved) - exact {
        error if error > bound => moved.next_down(),
        error if error < -bound => moved.next_up(),
        _ => moved,
    };
    if result.is_finite() && result != 0.0 && (result < 0.0) == (exact < 0.0) { result } else { nearest }.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    type Function = fn(f64) -> f64;
    type Bound<'a> = &'a dyn Fn(f64) -> f64;

    #[test]
    fn errors_come_near_their_bounds_and_keep_within_them() {
        let ulp = |y: f64| f64::from((y.abs() as f32).next_up() - y.abs() as f32);
        let functions: [(Function, Function, Bound); 7] = [
            (reciprocal, f64::recip, &ulp),
            (sqrt, f64::sqrt, &|y| 3.0 * ulp(y)),
            (rsqrt, |x| x.powf(-0.5), &|y| 2.0 * ulp(y)),
            (exp2, f64::exp2, &|y| 2.0 * ulp(y)),
            (log2, f64::log2, &|y| y.abs().max(1.0) * 2_f64.powi(-21)),
            (sin, f64::sin, &|_| 2_f64.powi(-11)),
            (cos, f64::cos, &|_| 2_f64.powi(-11)),
        ];
        for (index, (modelled, exact, bound)) in functions.into_iter().enumerate() {
            let operands = (1..20_000).map(|step| f64::from(step as f32 * 0.000_157));
            let worst = operands.map(|x| (modelled(x) - exact(x)).abs() / bound(exact(x))).fold(0.0, f64::max);
            assert!((0.9..=1.0).contains(&worst), "function {index} reaches {worst} of its bound");
        }
    }

    #[test]
    fn results_that_are_floats_have_no_error() {
        let results = [reciprocal(-8.0), reciprocal(0.0), sqrt(9.0), rsqrt(4.0), exp2(-140.0), log2(1.0), cos(0.0)];
        assert_eq!(results, [-0.125, f64::INFINITY, 3.0, 0.5, 2_f64.powi(-140), 0.0, 1.0]);
        assert!(sqrt(-1.0).is_nan() && sin(f64::INFINITY).is_nan() && sin(-0.0).is_sign_negative());
    }
}

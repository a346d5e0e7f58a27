//! The formats, and the operands that are tried in each.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, LOG10_2, PI, SQRT_2};

use fastrand::Rng;
use xebec_ir::evaluate;

use super::functions::Function;
use super::mpfr::{Exact, Signature, last_place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub name: &'static str,
    pub bits: u32,
    fraction_bits: i32,
    /// The first power of two that overflows.
    top: i32,
}

pub const DOUBLE: Format = Format { name: "double", bits: 64, fraction_bits: 52, top: 1024 };
pub const FLOAT: Format = Format { name: "float", bits: 32, fraction_bits: 23, top: 128 };
pub const HALF: Format = Format { name: "half", bits: 16, fraction_bits: 10, top: 16 };

/// Unlike `powi`, this reaches the denormals.
fn two_to(power: i32) -> f64 {
    2_f64.powi(power / 2) * 2_f64.powi(power - power / 2)
}

impl Format {
    pub fn encode(self, value: f64) -> u64 {
        match self {
            DOUBLE => value.to_bits(),
            FLOAT => (value as f32).to_bits().into(),
            _ => evaluate::from_f64(self.bits, value),
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            DOUBLE => f64::from_bits(bits),
            FLOAT => f32::from_bits(bits as u32).into(),
            _ => evaluate::to_f64(self.bits, bits & 0xffff),
        }
    }

    pub fn least_normal(self) -> f64 {
        2_f64.powi(2 - self.top)
    }

    /// In ULPs. An overflow counts as the power of two after the greatest number. A zero, an infinity or a NaN is
    /// prescribed, and the error of anything else in its place is infinite.
    pub fn error(self, got: f64, Exact { nearest: exact, excess }: Exact) -> f64 {
        if self == DOUBLE && exact.is_finite() && got.is_finite() && (exact != 0.0 || excess != 0.0) {
            // Just below a power of two, the last place is the smaller one.
            let inner = if excess * exact.signum() < 0.0 { exact.abs().next_down() } else { exact };
            let places = (got - exact) / two_to(last_place(exact)) - excess;
            return places.abs() * two_to(last_place(exact) - last_place(inner));
        }
        if exact == 0.0 || !exact.is_finite() || got.is_nan() {
            return if got.to_bits() == exact.to_bits() || got.is_nan() && exact.is_nan() {
                0.0
            } else {
                f64::INFINITY
            };
        }
        let top = 2_f64.powi(self.top);
        let (got, exact) = (got.clamp(-top, top), exact.clamp(-top, top));
        let binade = f64::from_bits(exact.to_bits() & f64::INFINITY.to_bits()).clamp(self.least_normal(), top / 2.0);
        (got - exact).abs() / binade * 2_f64.powi(self.fraction_bits)
    }

    /// Each with its neighbours, and with both signs. `few` leaves enough to try all pairs.
    pub fn edges(self, few: bool) -> Vec<f64> {
        let mut centres = vec![0.0, self.least_normal(), 0.5, 1.0, 2.0, 3.0, f64::INFINITY];
        centres.push(2_f64.powi(self.fraction_bits + 1));
        if !few {
            let powers = 1 - self.top - self.fraction_bits..=self.top + 1;
            centres
                .extend(powers.flat_map(|power| [two_to(power), f64::from(power) * LN_2, f64::from(power) * LOG10_2]));
            centres.extend((1..640).map(|quarters| f64::from(quarters) / 4.0));
            centres.extend([FRAC_1_SQRT_2, SQRT_2, SQRT_2 - 1.0, FRAC_PI_4, FRAC_PI_2, PI]);
            // Where `tgamma` overflows, and the float that is nearest to a multiple of π/2.
            centres.extend([35.0401, 16_367_173.0 * 2_f64.powi(72)]);
            if self == DOUBLE {
                centres.extend([171.624_376_956_302_7, 6_381_956_970_095_103.0 * two_to(797)]);
            }
        }
        let near =
            centres.into_iter().map(|centre| self.encode(centre)).flat_map(|bits| bits.saturating_sub(1)..=bits + 1);
        near.map(|bits| self.decode(bits)).flat_map(|value| [value, -value]).collect()
    }

    fn random(self, rng: &mut Rng) -> f64 {
        let magnitude = match rng.u8(..8) {
            0..3 => self.decode(rng.u64(..)),
            3..6 => rng.f64() * 2_f64.powi(rng.i32(-3..8)),
            6 => 1.0 + (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-self.fraction_bits..1)),
            _ => {
                (rng.f64() * 2_f64.powi(rng.i32(0..self.fraction_bits))).round()
                    * if rng.bool() { 0.5 } else { FRAC_PI_2 }
            }
        };
        self.decode(self.encode(if rng.bool() { magnitude } else { -magnitude }))
    }
}

/// Every operand of a function of one `half`. Otherwise the edge cases, and `samples` seeded random ones.
pub fn cases(function: &Function, format: Format, samples: usize) -> Vec<[f64; 3]> {
    let is_unary = matches!(function.signature, Signature::One | Signature::WithSign);
    if is_unary && format == HALF {
        return (0..=0xffff).map(|bits| [format.decode(bits), 0.0, 0.0]).collect();
    }
    let has_integer = function.signature == Signature::WithInteger;
    let firsts = format.edges(!is_unary);
    let seconds = match function.signature {
        _ if is_unary => vec![0.0],
        Signature::WithInteger => (-300..=300).chain([i32::MIN, i32::MAX, 1 << 24 | 1]).map(f64::from).collect(),
        _ => firsts.clone(),
    };
    let thirds = if function.signature == Signature::Three { firsts.clone() } else { vec![0.0] };
    let mut cases = Vec::new();
    for &x in &firsts {
        cases.extend(seconds.iter().flat_map(|&y| thirds.iter().map(move |&z| [x, y, z])));
    }
    let mut rng = Rng::with_seed(1);
    cases.extend((0..samples).map(|_| {
        let [x, mut y, z] = [(); 3].map(|()| format.random(&mut rng));
        if function.reference.starts_with("pow") && rng.bool() {
            // Random pairs mostly overflow. A large exponent with a finite result magnifies an error most.
            y = (2.0 * rng.f64() - 1.0) * f64::from(format.top) / x.abs().log2();
        } else if has_integer {
            y = (rng.i32(..) >> rng.u32(..32)).into();
        }
        [x, if has_integer { (y as i32).into() } else { format.decode(format.encode(y)) }, z]
    }));
    cases
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(nearest: f64) -> Exact {
        Exact { nearest, excess: 0.0 }
    }

    #[test]
    fn errors_are_counted_in_the_last_place_of_the_exact_result() {
        assert_eq!(FLOAT.error(1.0_f32.next_up().into(), whole(1.0)), 1.0);
        assert_eq!(DOUBLE.error(1.0_f64.next_up(), Exact { nearest: 1.0, excess: 0.25 }), 0.75);
        assert_eq!(DOUBLE.error(1.0, Exact { nearest: 1.0, excess: -0.25 }), 0.5);
        assert_eq!(DOUBLE.error(1e-323, Exact { nearest: 0.0, excess: 0.25 }), 1.75);
        assert_eq!(FLOAT.error(0.0, whole(2_f64.powi(-150))), 0.5);
        assert_eq!(HALF.error(2050.0, whole(2047.0)), 3.0);
        assert_eq!([65504.0, f64::INFINITY].map(|got| HALF.error(got, whole(1e9))), [1.0, 0.0]);
        for (got, exact) in [(0.0, -0.0), (f64::NAN, 1.0), (1.0, f64::NAN), (65504.0, f64::INFINITY)] {
            assert_eq!(HALF.error(got, whole(exact)), f64::INFINITY);
        }
    }
}

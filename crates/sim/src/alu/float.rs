//! Floating-point formats, and cr0's rounding and denormal modes.
//!
//! Halves and floats are computed in doubles, rounded to odd, and then rounded to their own format. A double has more
//! than two bits to spare, so that equals one rounding of the exact result (Boldo and Melquiond, "Emulation of FMA and
//! correctly rounded sums: proved algorithms using rounding to odd").

use std::cmp::Ordering;

use xebec_isa::Type;

use crate::junk::scramble;

/// The value of cr0.0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mode(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Up,
    Down,
    TowardZero,
}

/// The widths of a format's fraction and exponent.
fn fields(ty: Type) -> (i32, i32) {
    match ty {
        Type::HF => (10, 5),
        Type::BF => (7, 8),
        _ => (23, 8),
    }
}

impl Mode {
    const ALTERNATIVE: u32 = 1;
    const ROUNDING: u32 = 0x30;
    const DOUBLE_DENORMALS: u32 = 0x40;
    const FLOAT_DENORMALS: u32 = 0x80;
    const HALF_DENORMALS: u32 = 0x400;

    /// Rounds to nearest, and keeps denormals.
    pub const IEEE: Mode = Mode(Mode::FLOAT_DENORMALS | Mode::HALF_DENORMALS);

    /// Whether floats behave as the host's do, apart from rounding.
    pub fn is_like_host(self) -> bool {
        self.0 & (Mode::ALTERNATIVE | Mode::FLOAT_DENORMALS) == Mode::FLOAT_DENORMALS
    }

    pub fn rounds_to_nearest(self) -> bool {
        self.0 & Mode::ROUNDING == 0
    }

    /// Whether the mode without infinities is on.
    pub fn is_alternative(self) -> bool {
        self.0 & Mode::ALTERNATIVE != 0
    }

    /// The same, rounding to nearest, as the math unit always does.
    pub fn nearest(self) -> Mode {
        Mode(self.0 & !Mode::ROUNDING)
    }

    pub(super) fn rounding(self) -> Rounding {
        [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::TowardZero][(self.0 >> 4 & 3) as usize]
    }

    fn keeps_denormals(self, ty: Type) -> bool {
        self.0 & if ty == Type::HF { Mode::HALF_DENORMALS } else { Mode::FLOAT_DENORMALS } != 0
    }

    fn flush_double(self, value: f64) -> f64 {
        if value.is_subnormal() && self.0 & Mode::DOUBLE_DENORMALS == 0 { 0_f64.copysign(value) } else { value }
    }

    /// The number that `bits` of a float type stand for.
    pub fn decode(self, ty: Type, bits: u64) -> f64 {
        if ty == Type::DF {
            return self.flush_double(f64::from_bits(bits));
        }
        let (fraction_bits, exponent_bits) = fields(ty);
        let (fraction, top) = (bits & ((1 << fraction_bits) - 1), (1 << exponent_bits) - 1);
        let exponent = bits >> fraction_bits & top;
        let magnitude = match exponent {
            0 if !self.keeps_denormals(ty) => 0.0,
            0 => fraction as f64 * f64::from_bits((1024 - top / 2 - fraction_bits as u64) << 52),
            _ => {
                let exponent = if exponent == top { 2047 } else { exponent + 1023 - top / 2 };
                f64::from_bits(exponent << 52 | fraction << (52 - fraction_bits))
            }
        };
        if bits >> (fraction_bits + exponent_bits) & 1 == 1 { -magnitude } else { magnitude }
    }

    /// Rounds `value` to a float type.
    pub fn encode(self, ty: Type, value: f64) -> u64 {
        if ty == Type::DF {
            return self.flush_double(value).to_bits();
        }
        let (fraction_bits, exponent_bits) = fields(ty);
        let sign = u64::from(value.is_sign_negative()) << (fraction_bits + exponent_bits);
        let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
        let fraction = value.to_bits() & ((1 << 52) - 1);
        if value.is_nan() {
            return sign | infinity | 1 << (fraction_bits - 1) | fraction >> (52 - fraction_bits);
        } else if value.is_infinite() {
            return sign | infinity;
        } else if value == 0.0 {
            return sign;
        }
        let away = self.rounding() == if value < 0.0 { Rounding::Down } else { Rounding::Up };
        let nearest = self.rounding() == Rounding::Nearest;
        let exponent = (value.to_bits() >> 52 & 2047) as i32 - 1023 + (1 << (exponent_bits - 1)) - 1;
        let dropped = (52 - fraction_bits + (1 - exponent).max(0)).min(60);
        let significand = fraction | 1 << 52;
        let (kept, rest, half) = (significand >> dropped, significand & ((1 << dropped) - 1), 1 << (dropped - 1));
        let up = if nearest { rest > half || (rest == half && kept & 1 == 1) } else { away && rest != 0 };
        // The leading one adds to the exponent, and so does a carry out of the fraction.
        let magnitude = (((exponent - 1).max(0) as u64) << fraction_bits) + kept + u64::from(up);
        if magnitude >= infinity {
            sign | (infinity - u64::from(!nearest && !away))
        } else if magnitude >> fraction_bits == 0 && !self.keeps_denormals(ty) {
            sign
        } else {
            sign | magnitude
        }
    }

    /// `a + b`, rounded to odd.
    pub fn sum(self, a: f64, b: f64) -> f64 {
        let sum = a + b;
        if sum == 0.0 && self.rounding() == Rounding::Down {
            return -(-a - b);
        }
        // Knuth's two-sum gives the exact error.
        let part = sum - a;
        let error = (a - (sum - part)) + (b - part);
        match error {
            _ if !sum.is_finite() || sum.to_bits() & 1 == 1 => sum,
            error if error > 0.0 => sum.next_up(),
            error if error < 0.0 => sum.next_down(),
            _ => sum,
        }
    }
}

/// One of the floats on either side of `value`, by the value and the seed alone. A float stays, unless it is `approximate`.
pub(crate) fn round_at_random(value: f64, approximate: bool, seed: u64) -> f64 {
    let (nearest, choice) = (value as f32, scramble(value.to_bits() ^ scramble(seed)));
    let other = match f64::from(nearest).total_cmp(&value) {
        Ordering::Less => nearest.next_up(),
        Ordering::Greater => nearest.next_down(),
        Ordering::Equal if approximate => [nearest.next_down(), nearest.next_up()][usize::from(choice & 2 == 0)],
        Ordering::Equal => nearest,
    };
    if nearest.is_normal() && other.is_normal() { [nearest, other][choice as usize & 1].into() } else { value }
}

/// An integer as a double, rounded to odd.
pub(crate) fn from_integer(value: i128) -> f64 {
    let magnitude = value.unsigned_abs();
    let dropped = (128 - magnitude.leading_zeros()).saturating_sub(53);
    let kept = (magnitude >> dropped) as u64 | u64::from(magnitude & ((1 << dropped) - 1) != 0);
    let rounded = kept as f64 * f64::from_bits(u64::from(1023 + dropped) << 52);
    if value < 0 { -rounded } else { rounded }
}

/// The float in one byte of a `vf` immediate: a sign, three bits of exponent and four of fraction.
pub(crate) fn from_packed(byte: u8) -> u32 {
    let (sign, rest) = (u32::from(byte & 0x80) << 24, u32::from(byte & 0x7f));
    if rest == 0 { sign } else { sign | ((rest << 19) + (124 << 23)) }
}

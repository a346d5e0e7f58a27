//! Steps on all lanes at once, written without branches so that they become the host's vector instructions.

use std::array::from_fn;

use xebec_isa::Condition;

use super::operation::Domain;

#[inline(always)]
pub(super) fn zip<const N: usize>(a: [u32; N], b: [u32; N], combine: impl Fn(u32, u32) -> u32) -> [u32; N] {
    from_fn(|lane| combine(a[lane], b[lane]))
}

#[inline(always)]
pub(super) fn blend<const N: usize>(mask: u32, set: [u32; N], clear: [u32; N]) -> [u32; N] {
    from_fn(|lane| {
        let chosen = 0u32.wrapping_sub((mask & 1 << lane != 0).into());
        set[lane] & chosen | clear[lane] & !chosen
    })
}

/// A bit for each lane that is all ones.
#[inline(always)]
pub(super) fn mask_of<const N: usize>(truths: [u32; N]) -> u32 {
    (0..N).fold(0, |mask, lane| mask | truths[lane] & 1 << lane)
}

/// All ones in the lanes where the condition holds.
#[inline]
pub(super) fn compare<const N: usize>(domain: Domain, condition: Condition, a: [u32; N], b: [u32; N]) -> [u32; N] {
    #[inline(always)]
    fn test<T: PartialOrd + Copy, const N: usize>(condition: Condition, a: [T; N], b: [T; N]) -> [u32; N] {
        let mask = |truth: bool| 0u32.wrapping_sub(truth.into());
        match condition {
            Condition::Equal => from_fn(|lane| mask(a[lane] == b[lane])),
            Condition::NotEqual => from_fn(|lane| mask(a[lane] != b[lane])),
            Condition::Greater => from_fn(|lane| mask(a[lane] > b[lane])),
            Condition::GreaterOrEqual => from_fn(|lane| mask(a[lane] >= b[lane])),
            Condition::Less => from_fn(|lane| mask(a[lane] < b[lane])),
            _ => from_fn(|lane| mask(a[lane] <= b[lane])),
        }
    }
    match domain {
        Domain::Unsigned => test(condition, a, b),
        Domain::Signed => test(condition, a.map(u32::cast_signed), b.map(u32::cast_signed)),
        Domain::Float => test(condition, a.map(f32::from_bits), b.map(f32::from_bits)),
    }
}

/// `a + b * c` with one rounding. Going through a double is right unless that lands on a tie or among the denormals.
#[inline(always)]
pub(super) fn fused<const N: usize>(a: [f32; N], b: [f32; N], c: [f32; N]) -> [u32; N] {
    let sums: [f64; N] = from_fn(|lane| f64::from(a[lane]) + f64::from(b[lane]) * f64::from(c[lane]));
    let doubtful = |sum: f64| {
        (sum.to_bits() as u32 & 0x1fff_ffff == 0x1000_0000) | ((sum.abs() < f32::MIN_POSITIVE.into()) & (sum != 0.0))
    };
    if sums.iter().fold(false, |any, &sum| any | doubtful(sum)) {
        return from_fn(|lane| b[lane].mul_add(c[lane], a[lane]).to_bits());
    }
    sums.map(|sum| (sum as f32).to_bits())
}

//! The values that inputs and constants take.

use fastrand::Rng;
use xebec_ir::Type;
use xebec_ir::evaluate::from_f64;

fn total_bits(ty: Type) -> u32 {
    ty.bits() * ty.lanes() as u32
}

/// Every integer of up to 16 bits, the special floats, or an address near a carry.
pub fn every(ty: Type) -> Option<Vec<u64>> {
    if ty.address_space().is_some() {
        return Some(vec![0x1_ffff_ff80]);
    }
    if !ty.is_float() {
        return (total_bits(ty) <= 16).then(|| (0..1 << total_bits(ty)).collect());
    }
    let [one, infinity, nan] = [1.0, f64::INFINITY, f64::NAN].map(|number| from_f64(ty.bits(), number));
    let least_normal = 1 << infinity.trailing_zeros();
    let signed = [0, 1, least_normal, from_f64(ty.bits(), 0.5), one, from_f64(ty.bits(), 2.0), infinity - 1, infinity];
    let positive = [least_normal - 1, one - 1, one + 1, from_f64(ty.bits(), 0.1), from_f64(ty.bits(), 3.0), nan];
    Some(signed.into_iter().flat_map(|bits| [bits, bits | 1 << (ty.bits() - 1)]).chain(positive).collect())
}

/// A special float, or an integer that is often near an edge or near one of `others`.
pub fn sample(rng: &mut Rng, ty: Type, others: &[u64]) -> u64 {
    if ty.is_float() {
        return rng.choice(every(ty).unwrap()).unwrap();
    }
    let width = total_bits(ty);
    let power = 1_u64 << if rng.bool() { rng.u32(..width) } else { rng.u32(1..=width.div_ceil(8)) * 8 - 1 };
    let bits = match (rng.u8(..12), rng.choice(others)) {
        (0..3, Some(other)) => other.wrapping_add_signed(rng.i64(-1..=1)),
        (3, Some(other)) => u64::from(width).wrapping_sub(*other),
        (0 | 4 | 5, _) => rng.u64(..4),
        (6, _) => power,
        (7, _) => power - 1,
        (8, _) => power.wrapping_mul(2).wrapping_sub(1),
        (1 | 9, _) => rng.u64(..u64::from(width)),
        _ => rng.u64(..) >> rng.u32(..64),
    };
    (if rng.u8(..4) == 0 { !bits } else { bits }) & u64::MAX >> (64 - width)
}

pub fn count<T>(lists: &[Vec<T>]) -> usize {
    lists.iter().fold(1, |count, list| list.len().saturating_mul(count))
}

/// Each way to take one from each list.
pub fn combinations<T: Copy>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> {
    (0..count(lists)).map(|mut number| {
        let digit = |list: &Vec<T>| {
            let item = list[number % list.len()];
            number /= list.len();
            item
        };
        lists.iter().map(digit).collect()
    })
}

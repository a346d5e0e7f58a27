//! Edge cases and seeded random inputs, as bit patterns.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, PI, SQRT_2};

use fastrand::Rng;
use xebec_ir::{Type, evaluate};

pub fn samples() -> usize {
    std::env::var("XEBEC_BUILTINS_SAMPLES").map_or(20_000, |count| count.parse().unwrap())
}

pub fn number(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F32 => f32::from_bits(bits as u32).into(),
        Type::F16 => evaluate::to_f64(16, bits),
        _ => evaluate::sign_extend(ty.bits(), bits) as f64,
    }
}

pub fn nearest(ty: Type, value: f64) -> u64 {
    if ty == Type::F32 { (value as f32).to_bits().into() } else { evaluate::from_f64(ty.bits(), value) }
}

pub fn integer(ty: Type, signed: bool, bits: u64) -> i128 {
    if signed { evaluate::sign_extend(ty.bits(), bits).into() } else { bits.into() }
}

pub fn limits(ty: Type, signed: bool) -> (i128, i128) {
    let greatest = i128::from(ty.mask() >> u32::from(signed));
    (if signed { -greatest - 1 } else { 0 }, greatest)
}

/// Whether two floats are the same, taking all NaNs as one.
pub fn same(x: f64, y: f64) -> bool {
    x.to_bits() == y.to_bits() || (x.is_nan() && y.is_nan())
}

/// Each with its neighbours and its negation. `few` leaves enough to try all pairs.
fn edges(ty: Type, few: bool) -> Vec<u64> {
    let around = |bits: u64| [bits.wrapping_sub(1), bits, bits.wrapping_add(1)];
    let mut edges: Vec<u64> = if ty.is_int() {
        let powers = (0..ty.bits()).filter(|&power| !few || power < 3 || matches!(power % 8, 0 | 7));
        powers.flat_map(|power| around(1 << power)).flat_map(|bits| [bits, bits.wrapping_neg()]).collect()
    } else {
        let mut centres =
            vec![0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f32::MIN_POSITIVE.into(), 1.0 / 16384.0, 16777216.0];
        if !few {
            centres.extend((-149..128).map(|power| libm::scalbn(1.0, power)));
            centres.extend((1..440).map(|quarters| f64::from(quarters) / 4.0));
            centres.extend([
                FRAC_1_SQRT_2,
                SQRT_2,
                SQRT_2 - 1.0,
                FRAC_PI_4,
                FRAC_PI_2,
                PI,
                35.0401,
                38.531_84,
                65504.0,
            ]);
            centres.extend([128.0, 129.0, 126.0, 149.0, 150.0, 0.5].map(|power| power * LN_2));
            // The float that is nearest to a multiple of π/2.
            centres.push(libm::scalbn(16_367_173.0, 72));
        }
        let magnitudes = centres.into_iter().flat_map(|centre| around(nearest(ty, centre)));
        magnitudes.flat_map(|bits| [bits, bits ^ 1 << (ty.bits() - 1)]).collect()
    };
    edges.iter_mut().for_each(|bits| *bits &= ty.mask());
    edges.sort_unstable();
    edges.dedup();
    edges
}

pub fn random(ty: Type, rng: &mut Rng) -> u64 {
    if ty.is_int() {
        // Any length, and often with a run of zeros or ones at the end, which makes ties.
        let bits = (rng.u64(..) & ty.mask()) >> if rng.u8(..4) == 0 { 0 } else { rng.u32(..ty.bits()) };
        let bits =
            if rng.u8(..4) == 0 { (bits & u64::MAX << rng.u32(..ty.bits())).wrapping_sub(rng.u64(..2)) } else { bits };
        return (if rng.bool() { bits } else { bits.wrapping_neg() }) & ty.mask();
    }
    let magnitude = match rng.u8(..8) {
        0..3 => return rng.u64(..) & ty.mask(),
        3 | 4 => libm::scalbn(rng.f64(), rng.i32(-3..8)),
        5 => 1.0 + libm::scalbn(rng.f64() - 0.5, rng.i32(-20..1)),
        6 => libm::scalbn(rng.f64(), rng.i32(0..20)).round() * if rng.bool() { 0.5 } else { FRAC_PI_2 },
        _ => libm::scalbn(rng.f64(), rng.i32(-30..66)),
    };
    nearest(ty, if rng.bool() { magnitude } else { -magnitude })
}

/// All inputs if they have at most 16 bits, and otherwise the edge cases and random ones.
pub fn cases(types: &[Type]) -> Box<dyn Iterator<Item = Vec<u64>> + '_> {
    let exhaustive = types.iter().map(|ty| ty.bits()).sum::<u32>() <= 16;
    let mut combinations = vec![Vec::new()];
    for &ty in types {
        let mut values = if exhaustive { (0..=ty.mask()).collect() } else { edges(ty, types.len() > 1) };
        if types.len() > 2 {
            let top = 1 << (ty.bits() - 1);
            values.retain(|&bits| [0, 1, 2, top - 1, top, top + 1, ty.mask()].contains(&bits));
        }
        combinations = (combinations.iter())
            .flat_map(|earlier| values.iter().map(move |&value| [&earlier[..], &[value]].concat()))
            .collect();
    }
    let mut rng = Rng::with_seed(7);
    let count = if exhaustive { 0 } else { samples() };
    Box::new(
        combinations.into_iter().chain((0..count).map(move |_| types.iter().map(|&ty| random(ty, &mut rng)).collect())),
    )
}

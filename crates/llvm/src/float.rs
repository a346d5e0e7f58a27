//! LLVM writes a `float` constant as the `double` of the same value. A host's conversion may quiet a NaN, so those
//! are moved bit by bit.

const PAYLOAD_SHIFT: u32 = 52 - 23;

pub fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if value.is_nan() {
        u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << PAYLOAD_SHIFT
    } else {
        f64::from(value).to_bits()
    }
}

/// `None` if the value is not exactly a `float`.
pub fn narrow(bits: u64) -> Option<u32> {
    let value = f64::from_bits(bits);
    let narrowed = if value.is_nan() {
        ((bits >> 63) as u32) << 31 | 0xff << 23 | (bits >> PAYLOAD_SHIFT) as u32 & 0x7f_ffff
    } else {
        (value as f32).to_bits()
    };
    (widen(narrowed) == bits).then_some(narrowed)
}

//! The data that workloads start from, and kernels' arguments made of it.

use xebec_witness::opencl::Argument;

use crate::element::word_bytes;

/// Seeded values from 0 to 1.
pub fn fractions(count: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| random.f32()).collect()
}

/// A diffraction image: rings around the centre, counting noise, and a few pixels that are very hot.
pub fn detector_image(width: usize, height: usize) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixel = |index: usize| {
        let rings = 400.0 * (radius(index, width, height) / 2.0).sin().powi(8);
        let hot = if random.u8(..50) == 0 { random.i32(0..1 << 20) } else { 0 };
        rings as i32 + random.i32(20..60) + hot
    };
    (0..width * height).map(pixel).collect()
}

/// A pixel's distance from the centre of the image.
pub fn radius(index: usize, width: usize, height: usize) -> f32 {
    ((index % width) as f32 - width as f32 / 2.0).hypot((index / width) as f32 - height as f32 / 2.0)
}

pub fn int(value: usize) -> Argument {
    Argument::Value(word_bytes([value as u32]))
}

pub fn float(value: f32) -> Argument {
    Argument::Value(value.to_le_bytes().into())
}

pub fn float_buffer(values: &[f32]) -> Argument {
    Argument::Buffer(word_bytes(values.iter().map(|value| value.to_bits())))
}

pub fn int_buffer(values: &[i32]) -> Argument {
    Argument::Buffer(word_bytes(values.iter().map(|&value| value as u32)))
}

/// A buffer of `count` words that the kernel is to fill.
pub fn output(count: usize) -> Argument {
    Argument::Buffer(vec![0xa5; 4 * count])
}

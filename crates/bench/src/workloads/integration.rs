//! pyFAI's azimuthal integration: corrects an image, then sums it in rings with a sparse (CSR) matrix.

use super::*;

const WIDTH: usize = 128;
const HEIGHT: usize = 96;
const BINS: usize = 84;
const GROUP: u32 = 64;
/// The kernels sum in double words, so only a few roundings remain.
const TOLERANCE: f64 = 2e-6;
/// What a bin gets if no pixel falls in it.
const EMPTY: f32 = -1.0;

pub fn integrate(_: &Program, device: &mut Device) -> Result<()> {
    let counts = detector_image(WIDTH, HEIGHT);
    let pixels = counts.len();
    let mut random = fastrand::Rng::with_seed(2);
    let dark: Vec<f32> = (0..pixels).map(|_| 10.0 * random.f32()).collect();
    let flat: Vec<f32> = (0..pixels).map(|_| 0.9 + 0.2 * random.f32()).collect();
    let mask: Vec<u8> = (0..pixels).map(|_| u8::from(random.u8(..20) == 0)).collect();
    let mut call = |kernel: &str, items: u32, arguments: Vec<Argument>| {
        device(&Call::new(kernel, &[items.next_multiple_of(GROUP)], &[GROUP], arguments))
    };
    let flag = |on: bool| Argument::Value(vec![on.into()]);

    let image =
        Argument::Buffer(call("s32_to_float", pixels as u32, vec![int_buffer(&counts), output(pixels)])?.remove(1));
    let unused = || [flag(false), output(1)];
    let arguments = [
        &[image.clone()][..],
        &[flag(true), output(1)], // Poisson errors, so no variances
        &[flag(true), float_buffer(&dark)],
        &unused(), // the dark's variance
        &[flag(true), float_buffer(&flat)],
        &unused(), // solid angle
        &unused(), // polarisation
        &unused(), // absorption
        &[flag(true), Argument::Buffer(mask.clone())],
        &[flag(false), float(0.0), float(0.0)], // no dummy value
        &[float(1.0), output(4 * pixels)],
    ];
    let corrected = Argument::Buffer(call("corrections4", pixels as u32, arguments.concat())?.remove(21));

    let rings = rings();
    let matrix = compressed_rows(&rings);
    let mean = |signal: &dyn Fn(usize) -> f64, weight: &dyn Fn(usize) -> f64| -> Vec<f32> {
        let sum = |ring: &[(usize, f32)], term: &dyn Fn(usize) -> f64| -> f64 {
            ring.iter().map(|&(pixel, share)| f64::from(share) * term(pixel)).sum()
        };
        let bin = |ring: &Vec<_>| {
            if sum(ring, weight) > 0.0 { (sum(ring, signal) / sum(ring, weight)) as f32 } else { EMPTY }
        };
        rings.iter().map(bin).collect()
    };

    let raw_mean = mean(&|pixel| counts[pixel].into(), &|_| 1.0);
    let rest = [int(BINS), flag(false), float(EMPTY), int(1), output(BINS), output(BINS), output(BINS)];
    let buffers = call("csr_integrate", BINS as u32 * GROUP, [&[image][..], &matrix, &rest].concat())?;
    expect("csr_integrate", &floats(&buffers[10]), &raw_mean, TOLERANCE)?;

    let unless_masked = |pixel: usize, value: f32| if mask[pixel] == 0 { value.into() } else { 0.0 };
    let corrected_mean = mean(&|pixel| unless_masked(pixel, counts[pixel] as f32 - dark[pixel]), &|pixel| {
        unless_masked(pixel, flat[pixel])
    });
    let rest = [int(BINS), float(EMPTY), flag(false), output(8 * BINS), output(BINS), output(BINS)];
    for (kernel, items) in [("csr_integrate4", BINS as u32 * GROUP), ("csr_integrate4_single", BINS as u32)] {
        let buffers = call(kernel, items, [std::slice::from_ref(&corrected), &matrix, &rest].concat())?;
        expect(kernel, &floats(&buffers[8]), &corrected_mean, TOLERANCE)?;
    }
    Ok(())
}

/// For each ring, its pixels and their shares. A pixel is split between the two rings nearest to it.
fn rings() -> Vec<Vec<(usize, f32)>> {
    let mut rings = vec![Vec::new(); BINS];
    for pixel in 0..WIDTH * HEIGHT {
        let radius = radius(pixel, WIDTH, HEIGHT);
        rings[radius as usize].push((pixel, 1.0 - radius.fract()));
        rings[radius as usize + 1].push((pixel, radius.fract()));
    }
    rings
}

/// The matrix as the kernels take it: shares, pixels, and where each ring starts.
fn compressed_rows(rings: &[Vec<(usize, f32)>]) -> [Argument; 3] {
    let (pixels, shares): (Vec<i32>, Vec<f32>) =
        rings.iter().flatten().map(|&(pixel, share)| (pixel as i32, share)).unzip();
    let mut starts = vec![0];
    for ring in rings {
        starts.push(starts[starts.len() - 1] + ring.len() as i32);
    }
    [float_buffer(&shares), int_buffer(&pixels), int_buffer(&starts)]
}

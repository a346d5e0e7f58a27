//! Four of darktable's filters, on a small picture.

use std::array::from_fn;
use std::f32::consts::PI;

use xebec_sim::ChannelType;
use xebec_witness::opencl::ImageShape;

use super::*;
use crate::element::word_bytes;

const WIDTH: usize = 128;
const HEIGHT: usize = 64;
const TILE: [u32; 2] = [16, 16];
const TOLERANCE: f64 = 1e-5;

type Pixel = [f32; 4];

struct Picture(Vec<Pixel>);

impl Picture {
    fn new(pixel: impl Fn(isize, isize) -> Pixel) -> Picture {
        Picture((0..WIDTH * HEIGHT).map(|at| pixel((at % WIDTH) as isize, (at / WIDTH) as isize)).collect())
    }

    /// A sky, a sun and textured hills, with sensor noise, in RGB from 0 to 1.
    fn landscape() -> Picture {
        let noise = Picture::read(&word_bytes(fractions(4 * WIDTH * HEIGHT, 12).into_iter().map(f32::to_bits)));
        Picture::new(|x, y| {
            let (across, down) = (x as f32, y as f32);
            let colour = if down > 36.0 + 8.0 * (across / 17.0).sin() {
                [0.15, 0.35 + 0.1 * (across * 0.9).sin() * (down * 1.3).cos(), 0.1, 0.9]
            } else if (across - 90.0).hypot(down - 14.0) < 8.0 {
                [0.95, 0.9, 0.6, 0.9]
            } else {
                [0.3 + down / 128.0, 0.5 + down / 200.0, 0.9, 0.9]
            };
            from_fn(|channel| colour[channel] + 0.04 * noise.at(x, y)[channel])
        })
    }

    /// The same as lightness and two opponent colours, in the ranges of Lab.
    fn landscape_in_lab() -> Picture {
        let lab = |[r, g, b, alpha]: Pixel| [30.0 * r + 60.0 * g + 10.0 * b, 80.0 * (r - g), 80.0 * (g - b), alpha];
        Picture(Picture::landscape().0.into_iter().map(lab).collect())
    }

    fn read(bytes: &[u8]) -> Picture {
        Picture(floats(bytes).as_chunks().0.to_vec())
    }

    /// Outside the picture, its edge repeats.
    fn at(&self, x: isize, y: isize) -> Pixel {
        self.0[y.clamp(0, HEIGHT as isize - 1) as usize * WIDTH + x.clamp(0, WIDTH as isize - 1) as usize]
    }

    fn image(&self) -> Argument {
        let shape = ImageShape { size: [WIDTH as u32, HEIGHT as u32], data_type: ChannelType::Float as u32 };
        Argument::Image(shape, word_bytes(self.0.as_flattened().iter().map(|value| value.to_bits())))
    }

    fn expect(&self, what: &str, answer: &Picture) -> Result<()> {
        expect_near(what, self.0.as_flattened(), answer.0.as_flattened(), TOLERANCE)
    }
}

fn blank() -> Argument {
    Picture::new(|_, _| [f32::NAN; 4]).image()
}

fn size() -> [Argument; 2] {
    [WIDTH, HEIGHT].map(int)
}

fn vector(values: &[f32]) -> Argument {
    Argument::Value(word_bytes(values.iter().map(|value| value.to_bits())))
}

/// A call with a work-item for each pixel.
fn over_picture(kernel: &str, group: [u32; 2], arguments: &[&[Argument]]) -> Call {
    Call::new(kernel, &[WIDTH as u32, HEIGHT as u32], &group, arguments.concat())
}

/// An unsharp mask: a blur of the lightness along each axis through local memory, and a mix.
pub fn sharpen(_: &Program, device: &mut Device) -> Result<()> {
    const RADIUS: isize = 5;
    const BLOCK: u32 = 64;
    let (amount, threshold) = (0.5, 0.5);
    let bell: Vec<f32> = (-RADIUS..=RADIUS).map(|offset| (-(offset * offset) as f32 / 8.0).exp()).collect();
    let weights: Vec<f32> = bell.iter().map(|weight| weight / bell.iter().sum::<f32>()).collect();
    let original = Picture::landscape_in_lab();
    let mut blur = |kernel: &str, from: &Picture, group: [u32; 2], [across, down]: [isize; 2]| -> Result<Picture> {
        let first = [from.image(), blank(), float_buffer(&weights), int(RADIUS as usize)];
        let last = [int(BLOCK as usize), Argument::Local(4 * (BLOCK + 2 * RADIUS as u32))];
        let blurred = Picture::read(&device(&over_picture(kernel, group, &[&first, &size(), &last]))?[1]);
        let answer = Picture::new(|x, y| {
            let mut pixel = from.at(x, y);
            let taps = (-RADIUS..).zip(&weights);
            pixel[0] = taps.map(|(offset, weight)| weight * from.at(x + offset * across, y + offset * down)[0]).sum();
            pixel
        });
        blurred.expect(kernel, &answer).map(|()| blurred)
    };
    let half_blurred = blur("sharpen_hblur", &original, [BLOCK, 1], [1, 0])?;
    let blurred = blur("sharpen_vblur", &half_blurred, [1, BLOCK], [0, 1])?;
    let images = [original.image(), blurred.image(), blank()];
    let buffers = device(&over_picture("sharpen_mix", TILE, &[&images, &size(), &[amount, threshold].map(float)]))?;
    let answer = Picture::new(|x, y| {
        let mut pixel = original.at(x, y);
        pixel[0] += amount * shrunk(pixel[0] - blurred.at(x, y)[0], threshold);
        pixel
    });
    Picture::read(&buffers[2]).expect("sharpen_mix", &answer)
}

/// A value moved towards zero by `threshold`.
fn shrunk(value: f32, threshold: f32) -> f32 {
    value - value.clamp(-threshold, threshold)
}

/// One scale of the contrast equaliser: an edge-avoiding à-trous wavelet (Hanika, Dammertz and Lensch, 2011).
pub fn equalise(_: &Program, device: &mut Device) -> Result<()> {
    const SPLINE: [f32; 5] = [0.0625, 0.25, 0.375, 0.25, 0.0625];
    let (scale, sharpness, threshold, boost) = (1, 0.002, 0.25, 1.5);
    let filter: [f32; 25] = from_fn(|tap| SPLINE[tap / 5] * SPLINE[tap % 5]);
    let original = Picture::landscape_in_lab();
    let images = [original.image(), blank(), blank()];
    let settings = [int(scale), float(sharpness), float_buffer(&filter)];
    let buffers = device(&over_picture("eaw_decompose", TILE, &[&images, &size(), &settings]))?;
    let [coarse, detail] = [1, 2].map(|position| Picture::read(&buffers[position]));
    let answer = Picture::new(|x, y| {
        let centre = original.at(x, y);
        let mean = |channel: usize, guides: &[usize]| {
            let (mut sum, mut weights) = (0.0, 0.0);
            for (tap, weight) in (0..).zip(filter) {
                let other = original.at(x + ((tap % 5 - 2) << scale), y + ((tap / 5 - 2) << scale));
                let distance: f32 = guides.iter().map(|&guide| (other[guide] - centre[guide]).powi(2)).sum();
                let weight = weight * (-sharpness * distance).exp();
                (sum, weights) = (sum + weight * other[channel], weights + weight);
            }
            sum / weights
        };
        [mean(0, &[0]), mean(1, &[1, 2]), mean(2, &[1, 2]), centre[3]]
    });
    coarse.expect("the coarse picture", &answer)?;
    let rest = Picture::new(|x, y| from_fn(|channel| original.at(x, y)[channel] - coarse.at(x, y)[channel]));
    detail.expect("the detail", &rest)?;

    let images = [blank(), coarse.image(), detail.image()];
    let [thresholds, boosts] = [threshold, boost].map(|value| [value; 4].map(float));
    let buffers = device(&over_picture("eaw_synthesize", TILE, &[&images, &size(), &thresholds, &boosts]))?;
    let answer = Picture::new(|x, y| {
        from_fn(|channel| coarse.at(x, y)[channel] + boost * shrunk(detail.at(x, y)[channel], threshold))
    });
    Picture::read(&buffers[0]).expect("eaw_synthesize", &answer)
}

/// Deriche's recursive Gaussian down each column, and the transposition that follows it.
pub fn blur(_: &Program, device: &mut Device) -> Result<()> {
    const LIMIT: f32 = 128.0;
    let alpha = 1.695_f32 / 4.0;
    let decay = (-alpha).exp();
    let gain = (1.0 - decay).powi(2) / (1.0 + 2.0 * alpha * decay - decay * decay);
    let forward = [gain, gain * (alpha - 1.0) * decay];
    let backward = [gain * (alpha + 1.0) * decay, -gain * decay * decay];
    let feedback = [-2.0 * decay, decay * decay];
    let steady = [forward, backward].map(|[first, second]| (first + second) / (1.0 + feedback[0] + feedback[1]));

    let original = Picture::landscape_in_lab();
    let values = original.0.as_flattened();
    let arguments = [
        &[float_buffer(values), output(values.len())][..],
        &size(),
        &[forward, backward, feedback, steady].as_flattened().iter().copied().map(float).collect::<Vec<_>>(),
        &[vector(&[LIMIT; 4]), vector(&[-LIMIT; 4])],
    ];
    let blurred = device(&Call::new("gaussian_column_4c", &[WIDTH as u32], &[64], arguments.concat()))?.remove(1);
    // The filter's impulse response, which has died away within the reach.
    const REACH: isize = 60;
    let response = |offset: isize| gain * (1.0 + alpha * offset.abs() as f32) * decay.powi(offset.abs() as i32);
    let weights: Vec<f32> = (-REACH..=REACH).map(response).collect();
    let answer = Picture::new(|x, y| {
        from_fn(|channel| (y - REACH..).zip(&weights).map(|(row, weight)| weight * original.at(x, row)[channel]).sum())
    });
    Picture::read(&blurred).expect("the blurred columns", &answer)?;

    let buffers = [Argument::Buffer(blurred.clone()), output(values.len())];
    let tile = [int(TILE[0] as usize), Argument::Local(16 * TILE[0] * (TILE[0] + 1))];
    let turned = device(&over_picture("gaussian_transpose_4c", TILE, &[&buffers, &size(), &tile]))?.remove(1);
    let blurred = Picture::read(&blurred);
    let answer: Vec<f32> = (0..WIDTH * HEIGHT).flat_map(|at| blurred.0[at % HEIGHT * WIDTH + at / HEIGHT]).collect();
    expect("the transposition", &floats(&turned), &answer, 0.0)
}

/// Darkens and desaturates the corners, outside a superellipse.
pub fn vignette(_: &Program, device: &mut Device) -> Result<()> {
    let (shape, inner, falloff, brightness, saturation, dither) = (2.5, 0.6, 0.5, -0.5, -0.5, 0.0);
    let scale = [2.0 / WIDTH as f32, 2.0 / HEIGHT as f32];
    let original = Picture::landscape();
    let geometry = [vector(&scale), vector(&[1.0, 1.0]), vector(&[shape, 1.0 / shape])];
    let settings = [inner, falloff, brightness, saturation, dither].map(float);
    let arguments = [&[original.image(), blank()][..], &size(), &geometry, &settings, &[int(1)]];
    let buffers = device(&over_picture("vignette", TILE, &arguments))?;
    let answer = Picture::new(|x, y| {
        let term = |position: isize, scale: f32| (position as f32 * scale - 1.0).abs().powf(shape);
        let distance = (term(x, scale[0]) + term(y, scale[1])).powf(1.0 / shape);
        let weight = (1.0 - (PI * ((distance - inner) / falloff).clamp(0.0, 1.0)).cos()) / 2.0;
        let [r, g, b, alpha] = original.at(x, y);
        let grey = (r + g + b) / 3.0;
        let [r, g, b] =
            [r, g, b].map(|value| (value + (value - grey) * weight * saturation) * (1.0 + weight * brightness));
        [r, g, b, alpha]
    });
    Picture::read(&buffers[1]).expect("the vignette", &answer)
}

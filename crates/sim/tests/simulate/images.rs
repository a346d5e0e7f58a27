//! IGC's code for images, against the formulas of the OpenCL C specification.

use std::sync::OnceLock;

use xebec_sim::{
    Argument, ChannelOrder, ChannelType, FaultKind, Image, ImageFormat, ImageType, Launch, Sampler, SamplerAddressing,
    SamplerFilter,
};
use xebec_witness::{Ocloc, Tool, available};

use crate::support::Device;

const FLOATS: ImageFormat = ImageFormat { order: ChannelOrder::Rgba, data_type: ChannelType::Float };
/// Each kind, with its name in OpenCL C, a size, and the number of axes that are filtered.
const KINDS: [(ImageType, &str, [u32; 3], usize); 6] = [
    (ImageType::Buffer, "image1d_buffer", [7, 1, 1], 1),
    (ImageType::Image1d, "image1d", [7, 1, 1], 1),
    (ImageType::Image1dArray, "image1d_array", [7, 3, 1], 1),
    (ImageType::Image2d, "image2d", [7, 5, 1], 2),
    (ImageType::Image2dArray, "image2d_array", [7, 5, 3], 2),
    (ImageType::Image3d, "image3d", [7, 5, 3], 3),
];

fn devices() -> impl Iterator<Item = Device> {
    static BINARIES: OnceLock<Vec<xebec_zebin::Program>> = OnceLock::new();
    let compile = |simd| {
        let ocloc = Ocloc::default().simd(simd).options(&format!("-cl-std=CL2.0 -DSIMD={simd}"));
        xebec_zebin::Program::read(&ocloc.compile_source(include_str!("images.cl")).unwrap()).unwrap()
    };
    let compile_all = || if available(&[Tool::Ocloc]) { [8, 32].map(compile).into() } else { Vec::new() };
    BINARIES.get_or_init(compile_all).iter().map(Device::new)
}

fn positions([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (0..width * height * depth).map(move |at| [at % width, at / width % height, at / width / height].map(|i| i as i32))
}

fn texel([x, y, z]: [i32; 3]) -> [f32; 4] {
    [x * x + 1, 3 * y - x, z * 7 + y, x * y + z + 2].map(|value| value as f32)
}

fn pattern(device: &mut Device, kind: ImageType, size: [u32; 3]) -> Image {
    let bits: Vec<u32> = positions(size).flat_map(texel).map(f32::to_bits).collect();
    Image::packed(kind, FLOATS, size, device.buffer(&bits))
}

/// Sixteenths, so that many lie on the edge between two texels.
fn coordinates(scale: f32) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(3);
    (0..4 * 200).map(|_| rng.i32(-24..40) as f32 / 16.0 * scale).collect()
}

/// Runs a kernel that replaces each four coordinates with a colour.
fn colors(device: &mut Device, kernel: &str, mut arguments: Vec<Argument>, coordinates: &[f32]) -> Vec<f32> {
    let data = device.buffer(&coordinates.iter().map(|value| value.to_bits()).collect::<Vec<_>>());
    arguments.push(Argument::Buffer(data));
    device.run(&Launch::new(kernel, &[coordinates.len() as u32 / 4], arguments)).unwrap();
    device.dwords(data).into_iter().map(f32::from_bits).collect()
}

/// One axis's texels and weights, case by case as the specification has them.
fn taps(sampler: Sampler, s: f32, size: i32) -> Vec<(i32, f32)> {
    let (w, last, nearest) = (size as f32, size - 1, sampler.filter == SamplerFilter::Nearest);
    let u = match sampler.addressing {
        SamplerAddressing::Repeat => (s - s.floor()) * w,
        SamplerAddressing::Mirror => (s - 2.0 * (0.5 * s).round_ties_even()).abs() * w,
        _ => s * if sampler.normalized { w } else { 1.0 },
    };
    let (i, i0, a) = (u.floor() as i32, (u - 0.5).floor() as i32, (u - 0.5).rem_euclid(1.0));
    let pair = |i0, i1| vec![(i0, 1.0 - a), (i1, a)];
    match sampler.addressing {
        SamplerAddressing::Repeat if nearest => vec![(if i > last { i - size } else { i }, 1.0)],
        SamplerAddressing::Repeat => pair(if i0 < 0 { last } else { i0 }, if i0 == last { 0 } else { i0 + 1 }),
        SamplerAddressing::Mirror if nearest => vec![(i.min(last), 1.0)],
        SamplerAddressing::Mirror => pair(i0.max(0), (i0 + 1).min(last)),
        SamplerAddressing::ClampEdge if nearest => vec![(i.clamp(0, last), 1.0)],
        SamplerAddressing::ClampEdge => pair(i0.clamp(0, last), (i0 + 1).clamp(0, last)),
        _ if nearest => vec![(i, 1.0)],
        _ => pair(i0, i0 + 1),
    }
}

fn expected(sampler: Sampler, size: [u32; 3], axes: usize, at: &[f32]) -> [f32; 4] {
    let size = size.map(|size| size as i32);
    let along = |axis: usize| match axis < axes {
        true => taps(sampler, at[axis], size[axis]),
        false => vec![((at[axis].round_ties_even() as i32).clamp(0, size[axis] - 1), 1.0)],
    };
    let mut sum = [0.0; 4];
    for (x, a) in along(0) {
        for (y, b) in along(1) {
            for (z, c) in along(2) {
                if [x, y, z].into_iter().zip(size).all(|(at, size)| (0..size).contains(&at)) {
                    sum = std::array::from_fn(|channel| sum[channel] + a * b * c * texel([x, y, z])[channel]);
                }
            }
        }
    }
    sum
}

#[test]
fn every_kind_is_sampled_in_every_mode() {
    use SamplerAddressing::*;
    let modes = [
        (ClampBorder, false),
        (ClampEdge, false),
        (ClampBorder, true),
        (ClampEdge, true),
        (Repeat, true),
        (Mirror, true),
    ];
    for mut device in devices() {
        for &(kind, name, size, axes) in &KINDS[1..] {
            let image = Argument::Image(pattern(&mut device, kind, size));
            for (addressing, normalized) in modes {
                for filter in [SamplerFilter::Nearest, SamplerFilter::Linear] {
                    let sampler = Sampler { normalized, addressing, filter };
                    let at = coordinates(if normalized { 1.0 } else { 4.0 });
                    let arguments = vec![image.clone(), Argument::Sampler(sampler)];
                    let actual = colors(&mut device, &format!("sample_{name}"), arguments, &at);
                    for (at, actual) in at.chunks(4).zip(actual.chunks(4)) {
                        assert_eq!(actual, expected(sampler, size, axes, at), "{name} at {at:?} with {sampler:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn inline_samplers_and_chosen_channels() {
    let border =
        Sampler { normalized: false, addressing: SamplerAddressing::ClampBorder, filter: SamplerFilter::Nearest };
    let smooth = Sampler { normalized: true, addressing: SamplerAddressing::Repeat, filter: SamplerFilter::Linear };
    for mut device in devices() {
        let (size, at) = ([7, 5, 1], coordinates(3.0));
        let image = Argument::Image(pattern(&mut device, ImageType::Image2d, size));
        for (at, actual) in at.chunks(4).zip(colors(&mut device, "inline_samplers", vec![image], &at).chunks(4)) {
            let ([_, y, _, w], [x, _, z, _]) = (expected(border, size, 2, at), expected(smooth, size, 2, at));
            assert_eq!(actual, [y, w, x, z], "at {at:?}");
        }
    }
}

#[test]
fn every_kind_is_written_with_conversion_and_pitch() {
    let format = ImageFormat { order: ChannelOrder::Rg, data_type: ChannelType::Half };
    for mut device in devices() {
        for (kind, name, size, _) in KINDS {
            let from = pattern(&mut device, kind, size);
            let whole = device.buffer(&[0; 160]);
            let to = Image { kind, format, size, pitches: [32, 192], buffer: whole.slice(64, 576).unwrap() };
            // The last two are outside.
            let at: Vec<[i32; 3]> = positions(size).chain([[-1, 0, 0], [7, 0, 0]]).collect();
            let list =
                device.buffer(&at.iter().flat_map(|&[x, y, z]| [x, y, z, 0].map(|i| i as u32)).collect::<Vec<_>>());
            let arguments = vec![Argument::Image(from), Argument::Image(to), Argument::Buffer(list)];
            device.run(&Launch::new(&format!("copy_{name}"), &[at.len() as u32], arguments)).unwrap();
            let mut wanted = vec![0; 640];
            for [x, y, z] in positions(size) {
                let texel = format.encode(texel([x, y, z]).map(f32::to_bits));
                wanted[(64 + 4 * x + 32 * y + 192 * z) as usize..][..4].copy_from_slice(&texel);
            }
            assert_eq!(device.memory.read(whole), wanted, "{name}");
        }
    }
}

fn row(device: &mut Device, data_type: ChannelType, bytes: &[u8]) -> Image {
    let format = ImageFormat { order: ChannelOrder::R, data_type };
    Image::packed(ImageType::Image2d, format, [bytes.len() as u32, 1, 1], device.memory.create_from(bytes).unwrap())
}

#[test]
fn integers_saturate_and_are_read_back() {
    for mut device in devices() {
        for (addressing, first) in [(SamplerAddressing::ClampEdge, 0xfa), (SamplerAddressing::ClampBorder, 0)] {
            let [from, to] = [(); 2].map(|()| row(&mut device, ChannelType::Signed8, &[0xfd, 100, 0x90, 9]));
            let sampler = Argument::Sampler(Sampler { normalized: false, addressing, filter: SamplerFilter::Nearest });
            device
                .run(&Launch::new("integers", &[4], vec![Argument::Image(from), sampler, Argument::Image(to)]))
                .unwrap();
            assert_eq!(device.memory.read(to.buffer), [first, 0xfa, 127, 0x80]);
        }
        let image = row(&mut device, ChannelType::Unsigned8, &[0, 9, 200]);
        device.run(&Launch::new("rereads", &[3], vec![Argument::Image(image)])).unwrap();
        assert_eq!(device.memory.read(image.buffer), [3, 30, 255]);
    }
}

#[test]
fn the_payload_describes_images_that_fit() {
    for mut device in devices() {
        let format = ImageFormat { order: ChannelOrder::Rg, data_type: ChannelType::Snorm16 };
        let array = Image { format, ..pattern(&mut device, ImageType::Image2dArray, [2, 3, 4]) };
        let (volume, out) = (pattern(&mut device, ImageType::Image3d, [5, 6, 7]), device.buffer(&[0; 8]));
        let run = |first| {
            device.run(&Launch::new("queries", &[1], vec![first, Argument::Image(volume), Argument::Buffer(out)]))
        };
        run(Argument::Image(array)).unwrap();
        assert_eq!(device.dwords(out), [2, 3, 4, 5, 6, 7, 1, 1]);
        for (misfit, words) in [
            (Argument::Null, "must be an image, not a null pointer"),
            (Argument::Image(volume), "must be an image_2d_array, not an image_3d"),
            (Argument::Image(Image { size: [2, 3, 5], ..array }), "needs 456 bytes, and its buffer has 384"),
            (Argument::Image(Image { size: [2, 0, 4], ..array }), "has the size [2, 0, 4]"),
        ] {
            let fault = run(misfit).unwrap_err();
            assert!(fault.kind == FaultKind::InvalidLaunch && fault.detail.contains(words), "{fault}");
        }
    }
}

#[test]
fn groups_at_the_far_edges_may_be_smaller() {
    for mut device in devices() {
        for [width, height] in [[37, 7], [5, 6], [32, 2]] {
            let out = device.buffer(&vec![0; 8 * (width * height) as usize]);
            let mut launch =
                Launch::new("uneven", &[width, height], vec![Argument::Buffer(out)]).with_local_size(&[16, 3]);
            launch.options.non_uniform_groups = true;
            device.run(&launch).unwrap();
            let wanted = positions([width, height, 1]).flat_map(|[x, y, _]| {
                let (x, y) = (x as u32, y as u32);
                let size = [(width - x / 16 * 16).min(16), (height - y / 3 * 3).min(3)];
                [size[0], size[1], x / 16, y / 3, x % 16, y % 3, 16, width.div_ceil(16)]
            });
            assert_eq!(device.dwords(out), wanted.collect::<Vec<_>>());
        }
    }
}

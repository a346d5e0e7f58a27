//! Generates inputs for a kernel from the types of its parameters alone.
//!
//! Nothing says whether an integer is data, an index, a count or a flag. So each launch shape is tried with each of
//! several guesses, from tame to wild, and the caller drops the inputs on which IGC's binary leaves its buffers.

use fastrand::Rng;
use xebec_witness::opencl::{Addressing, Argument, Call, Sampler};
use xebec_zebin::{ArgumentInfo, Kernel};

use super::images::is_image;
use crate::element::{Element, Kind};

const LOCAL_BYTES: u32 = 8 << 10;
/// The texels by which an image is larger than the launch.
const IMAGE_MARGIN: std::ops::Range<u32> = 4..12;

struct Shape {
    global: &'static [u32],
    local: &'static [u32],
    offset: [u32; 3],
    buffer_bytes: usize,
}

const fn shape(global: &'static [u32], local: &'static [u32], offset: [u32; 3], buffer_kib: usize) -> Shape {
    Shape { global, local, offset, buffer_bytes: buffer_kib << 10 }
}

const SHAPES: [Shape; 8] = [
    // No races, whatever the kernel.
    shape(&[1], &[1], [0; 3], 16),
    shape(&[64], &[64], [0; 3], 256),
    shape(&[96], &[32], [0; 3], 32),
    // Threads with lanes to spare.
    shape(&[60], &[20], [3, 0, 0], 32),
    shape(&[12, 6], &[6, 3], [0; 3], 64),
    // A work-group for each row, and for each column.
    shape(&[16, 3], &[16, 1], [0; 3], 64),
    shape(&[3, 16], &[1, 16], [0; 3], 32),
    shape(&[8, 4, 4], &[4, 2, 2], [1, 2, 3], 64),
];

/// A guess at what a kernel's integers mean.
#[derive(Clone, Copy)]
enum Integers {
    /// From zero up to this bound: indices, flags and short counts.
    Below(u64),
    /// From one up to this bound: safe as divisors too.
    Positive(u64),
    /// Rising slowly through the buffer: the starts of rows.
    Sorted,
    /// Around the launch's width: sizes that work-items check their ids against.
    Width,
    /// Any bits, with the edges of the type made likely. Never zero or minus one, by which division is undefined.
    Wild,
}

#[derive(Clone, Copy)]
enum Floats {
    /// Between zero and one.
    Fractions,
    /// A few whole numbers, so that some are equal.
    Whole,
    /// Both signs and several magnitudes.
    Spread,
    /// Like `Spread`, with some zeros, infinities and NaNs.
    Special,
}

/// Integers in buffers, integers by value, and floats.
const RUNGS: [(Integers, Integers, Floats); 6] = [
    (Integers::Positive(8), Integers::Positive(4), Floats::Fractions),
    (Integers::Sorted, Integers::Width, Floats::Fractions),
    (Integers::Below(2), Integers::Below(2), Floats::Whole),
    (Integers::Sorted, Integers::Below(4), Floats::Special),
    (Integers::Wild, Integers::Positive(8), Floats::Spread),
    (Integers::Wild, Integers::Wild, Floats::Special),
];

/// The inputs to try, the same for the same seed. `types` has what each parameter is or holds.
pub fn calls(kernel: &Kernel, types: &[Element], seed: u64) -> impl Iterator<Item = Call> {
    let mut random = Rng::with_seed(seed);
    let trials = SHAPES.iter().flat_map(|shape| RUNGS.iter().map(move |rung| (shape, rung)));
    trials.map(move |(shape, &(in_buffers, by_value, floats))| {
        let (global, local) = match kernel.execution_env.required_work_group_size {
            Some(required) => {
                let groups = |axis: usize| shape.global.get(axis).map_or(1, |global| global / shape.local[axis]);
                ((0..3).map(|axis| groups(axis) * required[axis]).collect(), required.to_vec())
            }
            None => (shape.global.to_vec(), shape.local.to_vec()),
        };
        let argument = |(parameter, &element): (&ArgumentInfo, &Element)| {
            let mut filler = Filler { random: &mut random, element, floats, width: global[0] };
            match parameter.address_qualifier.as_str() {
                _ if is_image(parameter) => filler.image(in_buffers, global.get(1).copied().unwrap_or(1)),
                _ if parameter.type_and_size().0 == "sampler_t" => Argument::Sampler(filler.sampler()),
                "__local" => Argument::Local(LOCAL_BYTES),
                "__private" => {
                    Argument::Value(filler.fill(by_value, parameter.type_and_size().1.unwrap_or(0) as usize))
                }
                _ => Argument::Buffer(filler.fill(in_buffers, shape.buffer_bytes)),
            }
        };
        let arguments = kernel.argument_info.iter().zip(types).map(argument).collect();
        Call { global_offset: shape.offset, ..Call::new(&kernel.name, &global, &local, arguments) }
    })
}

struct Filler<'a> {
    random: &'a mut Rng,
    element: Element,
    floats: Floats,
    width: u32,
}

impl Filler<'_> {
    fn fill(&mut self, integers: Integers, size: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(size);
        let mut previous = 0;
        while bytes.len() < size {
            previous = match self.element.kind {
                Kind::Float => self.float().to_bits().into(),
                _ => self.integer(integers, previous),
            };
            self.element.push(&mut bytes, previous);
        }
        bytes.truncate(size);
        bytes
    }

    /// An image that holds every work-item's texel, and the ones that small offsets lead to.
    fn image(&mut self, integers: Integers, height: u32) -> Argument {
        let size = [self.width, height].map(|items| items + self.random.u32(IMAGE_MARGIN));
        let shape = self.element.image(size).expect("an image's element is a texel");
        Argument::Image(
            shape,
            self.fill(integers, (size[0] * size[1]) as usize * self.element.size * self.element.lanes),
        )
    }

    fn sampler(&mut self) -> Sampler {
        use Addressing::*;
        let addressing = [ClampToEdge, Clamp, Repeat, MirroredRepeat][self.random.usize(..4)];
        // Only normalised coordinates may repeat.
        let normalized = matches!(addressing, Repeat | MirroredRepeat) || self.random.bool();
        Sampler { normalized, addressing, linear: self.random.bool() }
    }

    fn integer(&mut self, integers: Integers, previous: u64) -> u64 {
        let sign_bit = 1u64 << (8 * self.element.size - 1);
        match integers {
            Integers::Below(bound) => self.random.u64(..bound),
            Integers::Positive(bound) => self.random.u64(1..=bound),
            // The cap keeps them good as indices too.
            Integers::Sorted => (previous + self.random.u64(..12)).min(1000),
            // A byte is rather a flag than a size.
            Integers::Width if self.element.size == 1 => self.random.u64(..2),
            Integers::Width => u64::from(self.width - self.random.u32(..self.width.min(3))),
            Integers::Wild => match self.random.u8(..8) {
                0 => sign_bit.wrapping_add_signed(self.random.i64(-2..2)),
                1 => self.random.i64(-9..-1) as u64,
                2 => self.random.u64(1..70),
                _ => (sign_bit * u64::from(self.random.bool())) | self.random.u64(1..sign_bit - 1),
            },
        }
    }

    fn float(&mut self) -> f32 {
        const SPECIAL: [f32; 5] = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        match self.floats {
            Floats::Fractions => self.random.f32(),
            Floats::Whole => self.random.u8(..4).into(),
            Floats::Special if self.random.u8(..12) == 0 => SPECIAL[self.random.usize(..SPECIAL.len())],
            Floats::Spread | Floats::Special => (self.random.f32() - 0.5) * f32::from(1u8 << self.random.u8(..8)),
        }
    }
}

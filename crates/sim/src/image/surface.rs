//! Reading, filtering and writing texels, by the formulas of the OpenCL C specification ("Image Addressing and
//! Filtering").

use xebec_zebin::{SamplerAddressing, SamplerFilter};

use super::{Color, Image, Sampler};
use crate::memory::{self, Allocation};

/// An image that has no [`Image::problem`], with the storage behind it.
#[derive(Clone, Copy)]
pub(crate) struct Surface<'a> {
    pub image: Image,
    pub allocation: &'a Allocation,
}

/// Along one axis: the two nearest texels, and the weight of the second.
type Neighbours = ([i32; 2], f32);

impl Surface<'_> {
    /// The colour at a position. Outside the image it is the border's, which is that of a texel of zeros.
    pub fn load(&self, position: [i32; 3]) -> Color {
        let (format, mut texel) = (self.image.format, [0; 16]);
        if let Some(offset) = self.offset_of(position) {
            memory::load(&self.allocation.words, offset, &mut texel[..format.texel_bytes()]);
        }
        format.unpack(texel)
    }

    /// Sets the colour at a position. Hardware drops a write outside the image.
    pub fn store(&self, position: [i32; 3], color: Color) {
        if let Some(offset) = self.offset_of(position) {
            let format = self.image.format;
            self.allocation.write(offset, &format.pack(color)[..format.texel_bytes()]);
        }
    }

    /// The colour that the sampler finds at the coordinates.
    pub fn sample(&self, sampler: Sampler, coordinates: [f32; 3]) -> Color {
        let Image { kind, format, size, .. } = self.image;
        let (axes, _) = Image::axes(kind);
        // OpenCL does not define filtering for integers.
        let linear = sampler.filter == SamplerFilter::Linear && !format.is_integer();
        let neighbours: [Neighbours; 3] = std::array::from_fn(|axis| {
            let (coordinate, size) = (coordinates[axis], size[axis] as i32);
            if axis < axes {
                neighbours(sampler, linear, coordinate, size)
            } else {
                ([(coordinate.round_ties_even() as i32).clamp(0, size - 1); 2], 0.0)
            }
        });
        if neighbours.iter().all(|&(_, weight)| weight == 0.0) {
            return self.load(neighbours.map(|([first, _], _)| first));
        }
        let mut sum = [0.0; 4];
        for corner in 0..1usize << axes {
            let side = |axis: usize| corner >> axis & 1;
            let share = |axis: usize| [1.0 - neighbours[axis].1, neighbours[axis].1][side(axis)];
            let weight: f32 = (0..axes).map(share).product();
            if weight != 0.0 {
                let color = self.load(std::array::from_fn(|axis| neighbours[axis].0[side(axis)]));
                sum = std::array::from_fn(|channel| sum[channel] + weight * f32::from_bits(color[channel]));
            }
        }
        sum.map(f32::to_bits)
    }

    /// Where byte `x` of row `y` is in the allocation, and whether the image has it. If not, the nearest texel stands in.
    pub fn nearest_byte(&self, x: i64, y: i64) -> (usize, bool) {
        let bytes = self.image.format.texel_bytes() as i64;
        let wanted = [x.div_euclid(bytes), y, 0];
        let nearest = std::array::from_fn(|axis| wanted[axis].clamp(0, i64::from(self.image.size[axis]) - 1) as i32);
        let texel = self.offset_of(nearest).expect("the nearest texel is in the image");
        (texel + x.rem_euclid(bytes) as usize, nearest.map(i64::from) == wanted)
    }

    /// Where a texel is in the allocation. Coordinates that the image does not have are ignored.
    fn offset_of(&self, position: [i32; 3]) -> Option<usize> {
        let Image { kind, format, size, pitches: [row, slice], buffer } = self.image;
        let ((axes, layered), pitches) = (Image::axes(kind), [format.texel_bytes(), row, slice]);
        let start = (buffer.address() - self.allocation.address) as usize;
        (0..axes + usize::from(layered)).try_fold(start, |offset, axis| {
            ((position[axis] as u32) < size[axis]).then(|| offset + position[axis] as usize * pitches[axis])
        })
    }
}

fn neighbours(sampler: Sampler, linear: bool, coordinate: f32, size: i32) -> Neighbours {
    let in_texels = match sampler.addressing {
        _ if !sampler.normalized => coordinate,
        SamplerAddressing::Repeat => (coordinate - coordinate.floor()) * size as f32,
        SamplerAddressing::Mirror => (coordinate - 2.0 * (0.5 * coordinate).round_ties_even()).abs() * size as f32,
        _ => coordinate * size as f32,
    };
    let place = if linear { in_texels - 0.5 } else { in_texels };
    let first = place.floor() as i32;
    let address = |index: i32| match sampler.addressing {
        // The driver gives `None` the border too (NEO, `SamplerHw::setArg`).
        SamplerAddressing::None | SamplerAddressing::ClampBorder => index,
        SamplerAddressing::ClampEdge => index.clamp(0, size - 1),
        SamplerAddressing::Repeat => index.rem_euclid(size),
        SamplerAddressing::Mirror => {
            let in_period = index.rem_euclid(2 * size);
            in_period.min(2 * size - 1 - in_period)
        }
    };
    let weight = if linear && place.is_finite() { place - place.floor() } else { 0.0 };
    ([first, first.saturating_add(1)].map(address), weight)
}

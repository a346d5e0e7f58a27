//! OpenCL's reads and writes in terms of the sampler's.
//!
//! The sampler falls short in two ways, which are met as IGC's library meets them (`BiFModule/Implementation/images.cl`).
//! It rounds a coordinate just below zero into the image, where a border should show; and its border is not used for
//! integer pixels, which are loaded without it.

use xebec_ir::{
    Addressing, Binary, Builder, Cast, FloatPredicate, ImageAccess, ImageShape, IntPredicate, Op, Operands, PixelOp,
    Property, Sampler, Scalar, Type, Unary, Value,
};

use crate::lower::parts::Scheme;
use crate::lower::scalarize::Elements;

pub const CHANNELS: Type = Type::Vector(Scalar::Int(32), 4);

#[derive(Clone, Copy)]
pub struct Image {
    pub parameter: u16,
    pub shape: ImageShape,
    pub access: ImageAccess,
}

impl Image {
    pub fn read(self, builder: &mut Builder, at: Value, ty: Type) -> Result<Value, String> {
        let coordinates = self.coordinates(builder, at)?;
        let channels = builder.push(Op::Pixel(self.parameter, PixelOp::Load), CHANNELS, &coordinates);
        Ok(as_pixel(builder, channels, ty))
    }

    pub fn write(self, builder: &mut Builder, at: Value, mut pixel: Value) -> Result<Value, String> {
        self.check_writable()?;
        let (mut operands, ty) = (self.coordinates(builder, at)?, builder.ty(pixel));
        if ty.is_float() {
            pixel = builder.cast(Cast::FloatExtend, pixel, ty.with_element(Type::F32));
        }
        let bits = builder.cast(Cast::Bits, pixel, ty.with_element(Type::I32));
        operands.extend(Elements::take_apart(builder, bits));
        operands.resize(self.shape.extents().len() + 4, builder.i32(0));
        Ok(builder.push(Op::Pixel(self.parameter, PixelOp::Store), Type::Void, &operands))
    }

    pub fn check_writable(self) -> Result<(), String> {
        if self.access == ImageAccess::ReadOnly { Err("a `read_only` image cannot be written".into()) } else { Ok(()) }
    }

    pub fn sample(self, builder: &mut Builder, sampler: Sampler, at: Value, ty: Type) -> Result<Value, String> {
        if self.access != ImageAccess::ReadOnly {
            return Err("only a `read_only` image can be read with a sampler".into());
        }
        let (mut coordinates, are_floats) = (self.coordinates(builder, at)?, builder.ty(at).is_float());
        if ty.is_int() {
            let channels = self.sample_integers(builder, sampler, &coordinates, are_floats)?;
            return Ok(as_pixel(builder, channels, ty));
        }
        if are_floats {
            self.snap(builder, sampler, &mut coordinates);
        }
        let channels = self.through_sampler(builder, sampler, &coordinates);
        Ok(as_pixel(builder, channels, ty))
    }

    fn coordinates(self, builder: &mut Builder, at: Value) -> Result<Operands, String> {
        let (all, count) = (Elements::take_apart(builder, at), self.shape.extents().len());
        let used = all.get(..count).ok_or_else(|| format!("`{}` needs {count} coordinates", self.shape.type_name()));
        used.map(Operands::from_slice)
    }

    fn through_sampler(self, builder: &mut Builder, sampler: Sampler, coordinates: &[Value]) -> Value {
        let floats: Operands = coordinates.iter().map(|&x| builder.cast(Cast::SignedToFloat, x, Type::F32)).collect();
        builder.push(Op::Pixel(self.parameter, PixelOp::Sample(sampler)), CHANNELS, &floats)
    }

    /// Moves each negative coordinate well into the border, if the sampler has one and takes the nearest pixel.
    fn snap(self, builder: &mut Builder, sampler: Sampler, coordinates: &mut [Value]) {
        let snaps = property(builder, sampler, Property::Snaps);
        if builder.function.constant_bits(snaps) == Some(0) {
            return;
        }
        // Nothing is below minus infinity, so the choice is made once and not for each coordinate.
        let [never, zero, outside] = [f64::NEG_INFINITY, 0.0, -1.0].map(|number| builder.float(Type::F32, number));
        let snaps = builder.compare_constant(IntPredicate::Ne, snaps, 0);
        let limit = builder.select(snaps, zero, never);
        for (x, _) in coordinates.iter_mut().zip(self.shape.extents()).filter(|(_, it)| **it != Property::ArraySize) {
            let is_below = builder.compare_floats(FloatPredicate::LESS, *x, limit);
            *x = builder.select(is_below, outside, *x);
        }
    }

    /// Integer pixels are never interpolated, and integer coordinates neither repeat nor are normalised.
    fn sample_integers(
        self,
        builder: &mut Builder,
        sampler: Sampler,
        coordinates: &[Value],
        are_floats: bool,
    ) -> Result<Value, String> {
        let mode = if are_floats { Addressing::Clamp } else { Addressing::ClampToEdge };
        let build = |builder: &mut Builder, has_mode: bool| match has_mode == are_floats {
            true => self.load_nearest(builder, sampler, coordinates),
            false => self.through_sampler(builder, sampler, coordinates),
        };
        if let Sampler::Constant(state) = sampler {
            return Ok(build(builder, state.addressing == mode));
        }
        let test = |builder: &mut Builder, _| {
            let addressing = property(builder, sampler, Property::Addressing);
            builder.compare_constant(IntPredicate::Eq, addressing, mode as u64)
        };
        super::cases(builder, 2, CHANNELS, test, |builder, index| Ok(build(builder, index == 0)))
    }

    /// Finds the pixel as section 8.2 of OpenCL's specification does, and loads it.
    fn load_nearest(self, builder: &mut Builder, sampler: Sampler, coordinates: &[Value]) -> Value {
        let index = |(&x, &extent): (&Value, &Property)| {
            let (mut x, is_layer) = (x, extent == Property::ArraySize);
            let size = builder.push(Op::Property(self.parameter, extent), Type::I32, &[]);
            if builder.ty(x).is_float() {
                if !is_layer {
                    let (normalized, one) = (property(builder, sampler, Property::Normalized), builder.i32(1));
                    let normalized = builder.compare_constant(IntPredicate::Ne, normalized, 0);
                    let scale = builder.select(normalized, size, one);
                    let scale = builder.cast(Cast::SignedToFloat, scale, Type::F32);
                    x = builder.fmul(x, scale);
                }
                x = builder.unary(if is_layer { Unary::RoundEven } else { Unary::Floor }, x);
                x = builder.cast(Cast::FloatToSigned, x, Type::I32);
            }
            if is_layer {
                let last = builder.binary_constant(Binary::Sub, size, 1);
                x = builder.binary_constant(Binary::SMax, x, 0);
                x = builder.binary(Binary::SMin, x, last);
            }
            x
        };
        let indices: Operands = coordinates.iter().zip(self.shape.extents()).map(index).collect();
        builder.push(Op::Pixel(self.parameter, PixelOp::Load), CHANNELS, &indices)
    }
}

fn property(builder: &mut Builder, sampler: Sampler, property: Property) -> Value {
    match sampler {
        Sampler::Parameter(index) => builder.push(Op::Property(index, property), Type::I32, &[]),
        Sampler::Constant(state) => builder.i32(match property {
            Property::Normalized => state.normalized.into(),
            Property::Snaps => (state.addressing == Addressing::Clamp && !state.linear).into(),
            _ => state.addressing as u32,
        }),
    }
}

fn as_pixel(builder: &mut Builder, channels: Value, ty: Type) -> Value {
    let bits = if ty.is_vector() { channels } else { builder.extract(channels, 0) };
    if ty.is_int() {
        return bits;
    }
    let floats = builder.cast(Cast::Bits, bits, ty.with_element(Type::F32));
    builder.cast(Cast::FloatTruncate, floats, ty)
}

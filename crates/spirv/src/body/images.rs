//! Reads, writes and queries of images. A sampled image is a struct of the two handles.

use spirv::{ImageOperands, Op as Spirv};
use xebec_ir::{Binary, Handle, ImageOp, Op, Property, Type, Value};
use xebec_llvm::common::{KNOWN_IMAGE_OPERANDS, first_code};

use super::{Body, Definition};
use crate::error::{Result, bail, ensure};
use crate::types::Shape;
use crate::words::{exactly, leading};

impl Body<'_, '_> {
    pub(super) fn sampled_image(&mut self, definition: Definition) -> Result<Value> {
        let [image, sampler] = exactly(definition.operands)?;
        let shape = self.declarations.ty(definition.type_id)?.shape;
        ensure!(matches!(shape, Shape::SampledImage), "the result is not a sampled image");
        let handles = [self.typed(image, Handle::IMAGE)?, self.typed(sampler, Handle::SAMPLER)?];
        Ok(self.builder().push(Op::Build, definition.ty, &handles))
    }

    pub(super) fn image_of_sampled(&mut self, definition: Definition) -> Result<Value> {
        Ok(self.handles(exactly::<1>(definition.operands)?[0])?[0])
    }

    pub(super) fn read_image(&mut self, definition: Definition) -> Result<Value> {
        let ([source, coordinate], options) = leading(definition.operands)?;
        self.check_image_operands(options)?;
        let coordinate = self.operand(coordinate)?.value;
        if definition.op == Spirv::ImageRead {
            let image = self.operand(source)?.value;
            return self.image_operation(ImageOp::Read, definition.ty, &[image, coordinate]);
        }
        let [image, sampler] = self.handles(source)?;
        self.image_operation(ImageOp::Sample, definition.ty, &[image, sampler, coordinate])
    }

    pub(super) fn write_image(&mut self, operands: &[u32]) -> Result<()> {
        let ([image, coordinate, pixel], options) = leading(operands)?;
        self.check_image_operands(options)?;
        let operands = [self.operand(image)?, self.operand(coordinate)?, self.operand(pixel)?].map(|it| it.value);
        self.image_operation(ImageOp::Write, Type::Void, &operands).map(drop)
    }

    pub(super) fn read_image_block(&mut self, definition: Definition) -> Result<Value> {
        let [image, coordinate] = exactly(definition.operands)?;
        let operands = [self.operand(image)?.value, self.operand(coordinate)?.value];
        self.image_operation(ImageOp::ReadBlock, definition.ty, &operands)
    }

    pub(super) fn write_image_block(&mut self, operands: &[u32]) -> Result<()> {
        let [image, coordinate, data] = exactly(operands)?;
        let operands = [self.operand(image)?, self.operand(coordinate)?, self.operand(data)?].map(|it| it.value);
        self.image_operation(ImageOp::WriteBlock, Type::Void, &operands).map(drop)
    }

    pub(super) fn query_image(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        let ([id], level) = leading(operands)?;
        level.iter().try_for_each(|&level| self.check_level(level))?;
        let image = self.operand(id)?;
        let Shape::Handle(Handle::Image(shape, _)) = self.declarations.ty(image.type_id)?.shape else {
            bail!("%{id} is not an image")
        };
        let properties: &[Property] = match op {
            Spirv::ImageQueryFormat => &[Property::ChannelType],
            Spirv::ImageQueryOrder => &[Property::ChannelOrder],
            _ => shape.extents(),
        };
        ensure!(ty.is_int() && ty.lanes() == properties.len(), "the answer cannot be {}", ty);
        let mut answers = Vec::new();
        for &property in properties {
            let answer = self.image_operation(ImageOp::Query(property), Type::I32, &[image.value])?;
            let answer = self.builder().binary_constant(Binary::Sub, answer, first_code(property));
            answers.push(self.builder().resize(answer, ty.element(), false));
        }
        Ok(if ty.is_vector() { self.builder().push(Op::Build, ty, &answers) } else { answers[0] })
    }

    fn handles(&mut self, id: u32) -> Result<[Value; 2]> {
        let sampled = self.operand(id)?;
        let shape = self.declarations.ty(sampled.type_id)?.shape;
        ensure!(matches!(shape, Shape::SampledImage), "%{id} is not a sampled image");
        let members = [(0, Handle::IMAGE), (1, Handle::SAMPLER)];
        Ok(members.map(|(index, ty)| self.builder().push(Op::ExtractMember(index), ty, &[sampled.value])))
    }

    fn image_operation(&mut self, op: ImageOp, result: Type, operands: &[Value]) -> Result<Value> {
        let types: Vec<Type> = operands.iter().map(|&operand| self.function.ty(operand)).collect();
        ensure!(op.fits(result, &types), "the types do not suit an operation on an image");
        Ok(self.builder().push(Op::Image(op), result, operands))
    }

    fn check_image_operands(&mut self, options: &[u32]) -> Result<()> {
        let Some((&mask, ids)) = options.split_first() else { return Ok(()) };
        let others = ImageOperands::from_bits_retain(mask & !KNOWN_IMAGE_OPERANDS);
        ensure!(others.is_empty(), "{others:?} is not supported");
        ids.iter().try_for_each(|&level| self.check_level(level))
    }

    fn check_level(&mut self, id: u32) -> Result<()> {
        let level = self.operand(id)?.value;
        ensure!(self.function.constant_bits(level) == Some(0), "mipmaps are not supported");
        Ok(())
    }
}

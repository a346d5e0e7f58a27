//! `cl_intel_subgroups`'s block reads and writes of images, cut into as many rows as one access moves.

use xebec_ir::{Binary, Builder, ImageAccess, ImageBlock, ImageShape, Op, PixelOp, Type, Value};

use super::pixels::{CHANNELS, Image};
use crate::lower::bits::repack;
use crate::lower::parts::{Pieces, Scheme};
use crate::lower::scalarize::Elements;

impl Image {
    pub fn read_block(self, builder: &mut Builder, at: Value, ty: Type) -> Result<Value, String> {
        if self.access == ImageAccess::WriteOnly {
            return Err("a `write_only` image cannot be read".into());
        }
        let mut elements = Pieces::new();
        for (block, corner) in self.blocks(builder, at, ty)? {
            let loaded = builder.push(Op::Pixel(self.parameter, PixelOp::LoadBlock(block)), CHANNELS, &corner);
            let dwords: Pieces = (0..block.dwords()).map(|index| builder.extract(loaded, index)).collect();
            elements.extend(repack(builder, &dwords, std::iter::repeat_n(ty.element(), block.rows.into())));
        }
        Ok(Elements::put_together(builder, &elements, ty))
    }

    pub fn write_block(self, builder: &mut Builder, at: Value, data: Value) -> Result<Value, String> {
        self.check_writable()?;
        let (ty, mut last) = (builder.ty(data), data);
        let mut elements = Elements::take_apart(builder, data).into_iter();
        for (block, corner) in self.blocks(builder, at, ty)? {
            let rows: Pieces = elements.by_ref().take(block.rows.into()).collect();
            let dwords = repack(builder, &rows, std::iter::repeat_n(Type::I32, block.dwords()));
            let operands = [&corner[..], &dwords[..]].concat();
            last = builder.push(Op::Pixel(self.parameter, PixelOp::StoreBlock(block)), Type::Void, &operands);
        }
        Ok(last)
    }

    /// The accesses that move a value of this type, each with the coordinates of its first byte.
    fn blocks(self, builder: &mut Builder, at: Value, ty: Type) -> Result<Vec<(ImageBlock, [Value; 2])>, String> {
        if self.shape != ImageShape::Image2d {
            return Err(format!("block reads and writes need an `image2d_t`, not an `{}`", self.shape.type_name()));
        }
        let ([x, y], element_bytes) = ([0, 1].map(|axis| builder.extract(at, axis)), (ty.bits() / 8) as u8);
        let step = usize::from(ImageBlock::most_rows(element_bytes));
        let access = |first: usize| {
            let block = ImageBlock { element_bytes, rows: step.min(ty.lanes() - first) as u8 };
            (block, [x, builder.binary_constant(Binary::Add, y, first as u64)])
        };
        Ok((0..ty.lanes()).step_by(step).map(access).collect())
    }
}

//! Media block messages. What lies outside the image is treated as `cl_intel_subgroups` says.

use xebec_isa::message::{BlockSize, MediaBlock};
use xebec_zebin::ImageType;

use super::Send;
use crate::device::Launched;
use crate::fault::{Executed, FaultKind, trap};
use crate::registers::Registers;

/// The hardware checks bounds as if every texel had this size.
const CHECKED_TEXEL_BYTES: usize = 4;

/// Moves the rectangle that the header describes.
pub(crate) fn execute(message: MediaBlock, send: &Send, registers: &mut Registers, launched: &Launched) -> Executed {
    let surface = launched.images.get(usize::from(message.surface)).and_then(Option::as_ref);
    let Some(surface) = surface.filter(|surface| surface.image.kind == ImageType::Image2d) else {
        return trap(FaultKind::OutOfBounds, format!("binding {} is not a 2D image", message.surface));
    };
    let texel_bytes = surface.image.format.texel_bytes();
    if texel_bytes > CHECKED_TEXEL_BYTES {
        return trap(FaultKind::Unsupported, format!("a block of an image with texels of {texel_bytes} bytes"));
    }
    let [x, y, size] = [0, 4, 8].map(|offset| registers.dword(send.payload.locate(offset)));
    // The header is one register, and a load sends nothing else.
    let register_bytes = send.payload.size() / (1 + usize::from(message.store) * usize::from(message.registers));
    let fills = |size: &BlockSize| (size.bytes() as usize).div_ceil(register_bytes) == usize::from(message.registers);
    let Some(size) = BlockSize::from_bits(size).filter(fills) else {
        return trap(FaultKind::InvalidInstruction, format!("the block size {size:#x} does not suit the message"));
    };
    let [x, y] = [x, y].map(|bits| i64::from(bits.cast_signed()));
    if message.store && (x % 4 != 0 || size.width % 4 != 0) {
        let detail = format!("a block write of {} bytes at x = {x}, where both must be multiples of 4", size.width);
        return trap(FaultKind::Misaligned, detail);
    }
    let is_checked = texel_bytes == CHECKED_TEXEL_BYTES;
    launched.junk.fill((y << 32 ^ x).cast_unsigned(), &mut registers.bytes[send.result.clone()]);
    for (row, column) in (0..size.height).flat_map(|row| (0..size.width).map(move |column| (row, column))) {
        let (offset, is_inside) = surface.nearest_byte(x + i64::from(column), y + i64::from(row));
        let place = (row * size.pitch() + column) as usize;
        match (message.store, is_inside) {
            (false, _) if is_inside || is_checked => {
                let byte = &mut registers.bytes[send.result.start + place..][..1];
                crate::memory::load(&surface.allocation.words, offset, byte);
            }
            (true, true) => {
                surface.allocation.write(offset, &[registers.bytes[send.payload.locate(register_bytes + place)]])
            }
            (true, false) if !is_checked => {
                let detail =
                    format!("a block write at ({x}, {y}) leaves an image whose texels are smaller than 4 bytes");
                return trap(FaultKind::OutOfBounds, detail);
            }
            _ => {}
        }
    }
    Ok(())
}

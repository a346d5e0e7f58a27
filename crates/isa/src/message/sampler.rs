//! Messages to the sampler (IGA's `MessageDecoderOther.cpp`; IGC's `TranslateSend3D.cpp` for the payloads).

use super::{HEADER, Lengths, Message, field};
use crate::Target;
use crate::coded::coded;

/// The descriptor of [`Message::SamplerFlush`], without its lengths.
pub(super) const FLUSH: u32 = HEADER | 3 << 17 | 0x1f << 12;
const HALF_RESULTS: u32 = 1 << 30;

coded! {
    /// How a [`Sampler`] message finds its texels.
    SamplerOperation {
        /// The parameters are floats: the level of detail, and then the coordinates.
        SampleLevel = 2, "sample_l";
        /// The parameters are the coordinates, as floats.
        SampleLevelZero = 24, "sample_lz";
        /// The parameters are the coordinates, as integers. No sampler state is used.
        LoadLevelZero = 26, "ld_lz";
    }
}

impl SamplerOperation {
    /// The parameters that come before the coordinates.
    pub const fn leading_parameters(self) -> u32 {
        matches!(self, SamplerOperation::SampleLevel) as u32
    }
}

/// A read through the sampler. The payload is the header if any, and then the parameters; those left out are 0.
///
/// An array's layer follows the last coordinate. The result is the leading channels of red, green, blue and alpha.
/// Bits 15:12 of a header's dword 2 name channels to leave out, and its dword 3 is r0's, which locates the sampler states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// What is done.
    pub operation: SamplerOperation,
    /// The image's index in the binding table.
    pub surface: u8,
    /// The sampler state's index, below [`Sampler::STATES`].
    pub sampler: u8,
    /// The lanes that the payload is laid out for: 8 or 16, whatever the execution size.
    pub lanes: u8,
    /// Whether the payload starts with a header register.
    pub header: bool,
    /// Whether channels are returned in 16 bits. Each still starts a register.
    pub half_results: bool,
    /// The registers sent and returned, which say how many parameters and channels there are.
    pub lengths: Lengths,
}

pub(super) fn decode(descriptor: u32, lengths: Lengths) -> Option<Message> {
    // Bit 29 says that the parameters have 16 bits.
    if field(descriptor, 29, 29) != 0 {
        return None;
    } else if field(descriptor, 19, 0) == FLUSH {
        return (descriptor & HALF_RESULTS == 0).then_some(Message::SamplerFlush);
    }
    Some(Message::Sampler(Sampler {
        operation: SamplerOperation::from_code(field(descriptor, 16, 12))?,
        surface: descriptor as u8,
        sampler: field(descriptor, 11, 8) as u8,
        lanes: *[8, 16].get(field(descriptor, 18, 17).wrapping_sub(1) as usize)?,
        header: descriptor & HEADER != 0,
        half_results: descriptor & HALF_RESULTS != 0,
        lengths,
    }))
}

impl Sampler {
    /// The sampler states that a descriptor can name.
    pub const STATES: u8 = 16;

    /// How many coordinates are sent and how many channels returned, if the lengths hold whole numbers of them.
    pub fn coordinates_and_channels(&self, target: &Target) -> Option<(u32, u32)> {
        let whole = |registers: u32, bytes: u32| {
            let each = target.registers_for(bytes * u32::from(self.lanes));
            registers.checked_div(each).filter(|count| count * each == registers)
        };
        let parameters = whole(self.lengths.payload().checked_sub(self.header.into())?, 4)?;
        let channels = whole(self.lengths.result.into(), self.channel_bytes())?;
        Some((parameters.checked_sub(self.operation.leading_parameters())?, channels))
    }

    /// The size of one lane's channel in the result.
    pub const fn channel_bytes(&self) -> u32 {
        if self.half_results { 2 } else { 4 }
    }

    pub(super) fn descriptor(&self) -> Option<u32> {
        let [surface, sampler, lanes] = [self.surface, self.sampler, self.lanes].map(u32::from);
        let names = self.operation.code() << 12 | sampler << 8 | surface;
        let forms = u32::from(self.header) * HEADER + u32::from(self.half_results) * HALF_RESULTS;
        (self.sampler < Sampler::STATES && matches!(lanes, 8 | 16)).then_some(forms + (lanes / 8) * (1 << 17) + names)
    }
}

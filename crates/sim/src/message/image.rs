//! Sampler and typed messages.

use xebec_isa::Type;
use xebec_isa::message::{Sampler, SamplerOperation, Typed};

use super::Send;
use crate::alu::Mode;
use crate::device::Launched;
use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::lanes_of;
use crate::registers::{Layout, Registers};

/// The bits of a sampler header's dword 2 that name the channels to leave out.
const OMITTED_CHANNELS: u32 = 0xf000;
/// The bits of r0.3 that locate the sampler states.
const SAMPLER_STATE_BITS: u32 = !0x1f;

/// A message to an image. Offsets count from the start of its payload.
pub(crate) struct ImageAccess {
    action: Action,
    surface: u8,
    /// Where the first coordinate is, and how many there are.
    start: usize,
    coordinates: usize,
    /// The bytes of one row of the payload, which is one coordinate or channel of all lanes, and of one of the result.
    pitch: usize,
    result_pitch: usize,
    half_results: bool,
    /// The channels moved, or `None` if a header names them.
    channels: Option<u32>,
}

#[derive(Clone, Copy)]
enum Action {
    Load,
    Store,
    Sample { state: u8 },
}

impl ImageAccess {
    pub(super) fn from_sampler(layout: &Layout, message: &Sampler) -> Executed<ImageAccess> {
        let Some((coordinates, channels)) = message.coordinates_and_channels(layout.target) else {
            return trap(FaultKind::InvalidInstruction, "the sampler message's lengths are not whole parameters");
        };
        let [pitch, result_pitch] = [4, message.channel_bytes() as usize]
            .map(|bytes| (bytes * usize::from(message.lanes)).next_multiple_of(layout.register_bytes));
        let loads = message.operation == SamplerOperation::LoadLevelZero;
        // Images have one level, so the level of detail changes nothing.
        let skipped = message.operation.leading_parameters() as usize;
        Ok(ImageAccess {
            action: if loads { Action::Load } else { Action::Sample { state: message.sampler } },
            surface: message.surface,
            start: usize::from(message.header) * layout.register_bytes + skipped * pitch,
            coordinates: coordinates as usize,
            pitch,
            result_pitch,
            half_results: message.half_results,
            channels: (!message.header).then_some((1 << channels.min(4)) - 1),
        })
    }

    pub(super) fn from_typed(layout: &Layout, message: &Typed) -> Executed<ImageAccess> {
        match message.coordinates() {
            Some(coordinates @ ..=3) if !message.header => Ok(ImageAccess {
                action: if message.store { Action::Store } else { Action::Load },
                surface: message.surface,
                start: 0,
                coordinates: coordinates as usize,
                pitch: layout.register_bytes,
                result_pitch: layout.register_bytes,
                half_results: false,
                channels: Some(message.channels.into()),
            }),
            _ => trap(FaultKind::Unsupported, "a typed message with a header or a level of detail"),
        }
    }

    /// Carries the access out for the `enabled` lanes. `sampler_states` is the thread's r0.3.
    pub fn execute(
        &self,
        send: &Send,
        registers: &mut Registers,
        launched: &Launched,
        sampler_states: u32,
        enabled: u32,
    ) -> Executed {
        let Some(surface) = launched.images.get(usize::from(self.surface)).and_then(Option::as_ref) else {
            return trap(FaultKind::OutOfBounds, format!("binding {} is not an image", self.surface));
        };
        if self.half_results && surface.image.format.is_integer() {
            return trap(FaultKind::Unsupported, "16-bit results from an image of integers");
        }
        let channels = self.channels.map_or_else(|| self.channels_in_header(send, registers, sampler_states), Ok)?;
        let parameter =
            |row: usize, lane: usize| registers.dword(send.payload.locate(self.start + row * self.pitch + 4 * lane));
        let coordinates = |lane: usize| -> [u32; 3] {
            std::array::from_fn(|axis| if axis < self.coordinates { parameter(axis, lane) } else { 0 })
        };
        // The result may overwrite the payload, so all of that is read first.
        let mut colors = [[0; 4]; 32];
        match self.action {
            Action::Load => {
                lanes_of(enabled).for_each(|lane| colors[lane] = surface.load(coordinates(lane).map(u32::cast_signed)));
            }
            Action::Sample { state } => {
                let Some(&(_, sampler)) = launched.dispatch.samplers.iter().find(|entry| entry.0 == u32::from(state))
                else {
                    return trap(FaultKind::OutOfBounds, format!("the kernel's metadata has no sampler {state}"));
                };
                for lane in lanes_of(enabled) {
                    colors[lane] = surface.sample(sampler, coordinates(lane).map(f32::from_bits));
                }
            }
            Action::Store => {
                for lane in lanes_of(enabled) {
                    for (row, channel) in lanes_of(channels).enumerate() {
                        colors[lane][channel] = parameter(self.coordinates + row, lane);
                    }
                    surface.store(coordinates(lane).map(u32::cast_signed), colors[lane]);
                }
            }
        }
        for (row, channel) in send.result.clone().step_by(self.result_pitch).zip(lanes_of(channels)) {
            for lane in lanes_of(enabled) {
                let bits = colors[lane][channel];
                if self.half_results {
                    registers.set_element(row + 2 * lane, 2, Mode::IEEE.encode(Type::HF, f32::from_bits(bits).into()));
                } else {
                    registers.set_dword(row + 4 * lane, bits);
                }
            }
        }
        Ok(())
    }

    fn channels_in_header(&self, send: &Send, registers: &Registers, sampler_states: u32) -> Executed<u32> {
        let [controls, states] = [8, 12].map(|offset| registers.dword(send.payload.locate(offset)));
        let channels = (!controls & OMITTED_CHANNELS) >> OMITTED_CHANNELS.trailing_zeros();
        if controls & !OMITTED_CHANNELS != 0 {
            trap(FaultKind::Unsupported, format!("the controls {controls:#x} in a sampler message's header"))
        } else if matches!(self.action, Action::Sample { .. }) && (states ^ sampler_states) & SAMPLER_STATE_BITS != 0 {
            trap(FaultKind::OutOfBounds, "the header does not name the sampler states that r0.3 gave the thread")
        } else if channels.count_ones() as usize * self.pitch < send.result.len() {
            trap(FaultKind::InvalidInstruction, "the result is longer than the channels that the header asks for")
        } else {
            Ok(channels)
        }
    }
}

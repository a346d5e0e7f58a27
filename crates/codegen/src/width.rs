//! Chooses the SIMD width from measured register demand, before any register is assigned.
//!
//! Wider threads hide more latency and run uniform code once for more work-items, but a spill costs more than either
//! gains. So the choice is the widest that does not spill, and failing that the narrowest. The same demand
//! chooses the register file, if the user leaves that open.

use smallvec::{SmallVec, smallvec};
use xebec_ir::{self as ir, Position, Refusal};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

use crate::allocate::UniformDemand;
use crate::calls::Window;
use crate::features::lacks;
use crate::frame::Frame;
use crate::machine::{Function, Instruction};
use crate::payload::Payload;
use crate::registers::Geometry;
use crate::{Options, RegisterMode};

/// The widths that the kernel may get, narrowest first. There is at least one.
pub fn allowed_widths(lowered: &LoweredKernel, target: &Target, options: &Options) -> Result<&'static [u8], Refusal> {
    options.register_file(target).widths_for(&lowered.function).map_err(|required| {
        let reason = format!("{} has no SIMD width of {required}; it has {:?}", target.name, target.simd_widths);
        Refusal::new(&lowered.function, Position::default(), reason)
    })
}

/// A register file that a function may get, with the widths that it may have there.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    pub register_count: u32,
    /// Narrowest first.
    pub widths: &'a [u8],
}

/// The register files that a kernel without a stack may get, smallest first. There is at least one.
pub fn allowed_rooms(
    lowered: &LoweredKernel,
    target: &Target,
    options: &Options,
) -> Result<SmallVec<[Room<'static>; 2]>, Refusal> {
    let function = &lowered.function;
    let usual = Room { register_count: target.register_count, widths: allowed_widths(lowered, target, options)? };
    let large = || large_room(function, usual.widths, target);
    Ok(match options.register_mode(&function.name) {
        RegisterMode::Usual => smallvec![usual],
        RegisterMode::Large => smallvec![large()?],
        RegisterMode::Automatic => [usual].into_iter().chain(large().ok()).collect(),
    })
}

pub fn large_register_count(kernel: &ir::Function, target: &Target) -> Result<u32, Refusal> {
    let has = |other: &Target| other.large_register_count.is_some();
    target.large_register_count.ok_or_else(|| lacks(kernel, target, "large register file", has))
}

/// A subslice holds fewer threads with the large file, and a required work-group must still fit in them.
pub fn large_room<'a>(kernel: &ir::Function, widths: &'a [u8], target: &Target) -> Result<Room<'a>, Refusal> {
    let register_count = large_register_count(kernel, target)?;
    let threads = target.eus_per_subslice * target.threads_per_eu * target.register_count / register_count;
    let sides = kernel.kernel.as_ref().and_then(|kernel| kernel.required_group_size).unwrap_or([1; 3]);
    let items = sides.into_iter().fold(1, u32::saturating_mul);
    let Some(first) = widths.iter().position(|&simd| threads * u32::from(simd) >= items) else {
        let simd = widths[widths.len() - 1];
        let most = threads * u32::from(simd);
        let reason = format!(
            "with {register_count} registers a work-group has at most {most} work-items at SIMD{simd}, not {items}"
        );
        return Err(Refusal::new(kernel, Position::default(), reason));
    };
    Ok(Room { register_count, widths: &widths[first..] })
}

/// Chooses among the widths that a selected function may get.
pub struct Widths<'a> {
    pub function: &'a Function,
    /// Its accesses to memory and images, which decide the room for staging at each width.
    pub messages: Vec<&'a Instruction>,
    pub payload: &'a Payload,
    /// The most varyings that are live at once.
    pub demand: u32,
    pub uniforms: UniformDemand,
    pub window: Option<Window>,
    pub target: &'static Target,
    pub options: &'a Options,
}

impl Widths<'_> {
    /// The width, and the registers that uniforms need at it. `None` if the frame is in registers and should not be.
    pub fn choose(&self, rooms: &[Room]) -> Option<(Geometry, u32)> {
        let frame = self.payload.frame;
        if !frame.is_in_registers() {
            let (&last, smaller) = rooms.split_last().expect("there is a register file");
            let wider = Room { widths: &last.widths[1..], ..last };
            let fitting = smaller.iter().chain([&wider]).find_map(|&room| self.widest(room, frame, self.demand));
            return Some(fitting.unwrap_or_else(|| self.measure(self.at(last, last.widths[0], frame))));
        }
        // Registers are worth any lanes beyond those of one message, but no others, nor half of the threads.
        let room = rooms[0];
        let chosen = self.widest(room, frame, self.demand)?;
        // In memory, it would take a slot for the lanes' addresses, and two as a staging area.
        let for_addresses = if chosen.0.staging_registers == 0 { 3 } else { 1 };
        let wider = |simd: &&u8| (chosen.0.simd + 1..=self.target.message_lanes).contains(simd);
        let wider: Vec<u8> = room.widths.iter().filter(wider).copied().collect();
        self.widest(Room { widths: &wider, ..room }, Frame::default(), self.demand + for_addresses)
            .is_none()
            .then_some(chosen)
    }

    /// The widest of a room's widths at which nothing spills.
    pub fn widest(&self, room: Room, frame: Frame, demand: u32) -> Option<(Geometry, u32)> {
        // Assignment takes its fewest slots even if they are not there, which a frame beyond them cannot allow.
        let least = |geometry: &Geometry| if frame.is_in_registers() { geometry.min_slots } else { 0 };
        let fits = |geometry: &Geometry, uniforms: u32| {
            demand.max(least(geometry)) <= geometry.budget(uniforms)
                && (self.target.loads_own_payload || geometry.shortfall() == 0)
        };
        let allowed = room.widths.iter().rev().filter(|&&simd| Frame::suits_scratch(frame.bytes, simd, self.target));
        let geometries = allowed.map(|&simd| self.at(room, simd, frame));
        // Uniforms are measured only at widths where the varyings alone would fit.
        geometries
            .filter(|geometry| fits(geometry, 1))
            .map(|geometry| self.measure(geometry))
            .find(|(geometry, uniforms)| fits(geometry, *uniforms))
    }

    pub fn at(&self, Room { register_count, .. }: Room, simd: u8, frame: Frame) -> Geometry {
        let file = self.options.file_of(register_count, self.target);
        let geometry = Geometry::new(&self.messages, self.payload, self.target, simd, file, self.window);
        Geometry { register_count, ..geometry }.beside(frame)
    }

    pub fn measure(&self, geometry: Geometry) -> (Geometry, u32) {
        (geometry, self.uniforms.at(self.function, &geometry))
    }
}

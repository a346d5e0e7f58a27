//! Chooses the SIMD width from measured register demand, before any register is assigned.
//!
//! Wider threads hide more latency and run uniform code once for more work-items, but a spill costs more than either
//! gains. So the choice is the widest that does not spill, and failing that the narrowest.

use xebec_ir::{Position, Refusal};
use xebec_isa::Target;
use xebec_opt::{LoweredKernel, RegisterFile};

use crate::Options;
use crate::allocate::UniformDemand;
use crate::calls::Window;
use crate::frame::Frame;
use crate::machine::Function;
use crate::payload::Payload;
use crate::registers::Geometry;

/// The widths that the kernel may get, narrowest first. There is at least one.
pub fn allowed_widths(lowered: &LoweredKernel, target: &Target, options: &Options) -> Result<&'static [u8], Refusal> {
    options.register_file(target).widths_for(&lowered.function).map_err(|required| {
        let reason = format!("{} has no SIMD width of {required}; it has {:?}", target.name, target.simd_widths);
        Refusal::new(&lowered.function, Position::default(), reason)
    })
}

/// Chooses among the widths that a selected function may get.
pub struct Widths<'a> {
    /// Narrowest first.
    pub allowed: &'a [u8],
    pub function: &'a Function,
    pub payload: &'a Payload,
    /// The most varyings that are live at once.
    pub demand: u32,
    pub uniforms: UniformDemand,
    pub window: Option<Window>,
    pub target: &'static Target,
    pub file: RegisterFile,
}

impl Widths<'_> {
    /// The width, and the registers that uniforms need at it. `None` if the frame is in registers and should not be.
    pub fn choose(&self) -> Option<(Geometry, u32)> {
        let frame = self.payload.frame;
        if !frame.is_in_registers() {
            let narrowest = || self.measure(self.at(self.allowed[0], frame));
            return Some(self.widest(&self.allowed[1..], frame, self.demand).unwrap_or_else(narrowest));
        }
        // Registers are worth any lanes beyond those of one message, but no others.
        let chosen = self.widest(self.allowed, frame, self.demand)?;
        // In memory, it would take a slot for the lanes' addresses, and two as a staging area.
        let for_addresses = if chosen.0.staging_registers == 0 { 3 } else { 1 };
        let wider = |simd: &&u8| (chosen.0.simd + 1..=self.target.message_lanes).contains(simd);
        let wider: Vec<u8> = self.allowed.iter().filter(wider).copied().collect();
        self.widest(&wider, Frame::default(), self.demand + for_addresses).is_none().then_some(chosen)
    }

    /// The widest of `widths` at which nothing spills.
    fn widest(&self, widths: &[u8], frame: Frame, demand: u32) -> Option<(Geometry, u32)> {
        // Assignment takes its fewest slots even if they are not there, which a frame beyond them cannot allow.
        let least = |geometry: &Geometry| if frame.is_in_registers() { geometry.min_slots } else { 0 };
        let fits = |geometry: &Geometry, uniforms: u32| demand.max(least(geometry)) <= geometry.budget(uniforms);
        let allowed = widths.iter().rev().filter(|&&simd| Frame::suits_scratch(frame.bytes, simd, self.target));
        let geometries = allowed.map(|&simd| self.at(simd, frame));
        // Uniforms are measured only at widths where the varyings alone would fit.
        geometries
            .filter(|geometry| fits(geometry, 1))
            .map(|geometry| self.measure(geometry))
            .find(|(geometry, uniforms)| fits(geometry, *uniforms))
    }

    fn at(&self, simd: u8, frame: Frame) -> Geometry {
        Geometry::new(self.function, self.payload, self.target, simd, self.file, self.window).beside(frame)
    }

    fn measure(&self, geometry: Geometry) -> (Geometry, u32) {
        (geometry, self.uniforms.at(self.function, &geometry))
    }
}

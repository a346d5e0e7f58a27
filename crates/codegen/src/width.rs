//! Chooses the SIMD width from measured register demand, before any register is assigned.
//!
//! Wider threads hide more latency and run uniform code once for more work-items, but a spill costs more than either
//! gains. So the choice is the widest that does not spill, and failing that the narrowest.

use xebec_ir::{Position, Refusal};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

use crate::Options;
use crate::allocate::uniform_demand;
use crate::calls::Window;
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

/// The width, and the registers that uniforms need at it.
pub fn choose_width(
    widths: &[u8],
    function: &Function,
    payload: &Payload,
    demand: u32,
    window: Option<Window>,
    target: &'static Target,
    options: &Options,
) -> (Geometry, u32) {
    let file = options.register_file(target);
    let measure = |geometry: Geometry| (geometry, uniform_demand(function, &geometry));
    let at = |simd: u8| Geometry::new(function, payload, target, simd, file, window);
    let fits = |geometry: &Geometry, uniforms: u32| demand <= geometry.budget(uniforms);
    let wider = widths[1..].iter().rev().filter(|&&simd| payload.frame.suits(simd, target)).map(|&simd| at(simd));
    // Uniforms are measured only at widths where the varyings alone would fit.
    let mut measured = wider.filter(|geometry| fits(geometry, 1)).map(measure);
    measured.find(|(geometry, uniforms)| fits(geometry, *uniforms)).unwrap_or_else(|| measure(at(widths[0])))
}

//! Chooses the SIMD width from measured register demand, before any register is assigned.
//!
//! Wider threads hide more latency and run uniform code once for more work-items, but a spill costs more than either
//! gains. So the choice is the widest that does not spill, and failing that the narrowest.

use xebec_ir::{Position, Refusal};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

use crate::Options;
use crate::allocate::uniform_demand;
use crate::machine::Function;
use crate::payload::Payload;
use crate::registers::{Geometry, RESERVED_SLOTS};

/// The widths that the kernel may get, narrowest first. There is at least one.
pub fn allowed_widths(lowered: &LoweredKernel, target: &Target, options: &Options) -> Result<Vec<u8>, Refusal> {
    let attributes = lowered.function.kernel.clone().unwrap_or_default();
    let Some(required) = attributes.required_sub_group_size.or(options.simd.map(u32::from)) else {
        // A thread wider than the work-group would have lanes that are never on.
        let sides = attributes.required_group_size.map(|size| size.map(u64::from));
        let items = sides.map_or(u64::MAX, |sides| sides.into_iter().fold(1, u64::saturating_mul));
        let too_narrow = target.simd_widths.iter().filter(|&&simd| u64::from(simd) < items).count();
        return Ok(target.simd_widths.iter().copied().take(too_narrow + 1).collect());
    };
    match target.simd_widths.iter().find(|&&simd| u32::from(simd) == required) {
        Some(&simd) => Ok(vec![simd]),
        None => {
            let reason = format!("{} has no SIMD width of {required}; it has {:?}", target.name, target.simd_widths);
            Err(Refusal::new(&lowered.function, Position::default(), reason))
        }
    }
}

/// The width, and the registers that uniforms need at it.
pub fn choose_width(
    widths: &[u8],
    function: &Function,
    payload: &Payload,
    demand: u32,
    target: &'static Target,
    options: &Options,
) -> (Geometry, u32) {
    let limit = options.register_limit.unwrap_or(u32::MAX).min(target.register_count);
    let measure = |geometry: Geometry| (geometry, uniform_demand(function, &geometry));
    let at = |simd: u8| Geometry::new(function, payload, target, simd, limit);
    let fits = |geometry: &Geometry, uniforms: u32| geometry.room_for_slots(uniforms) >= demand + RESERVED_SLOTS;
    let wider = widths[1..].iter().rev().filter(|&&simd| payload.frame.suits(simd, target)).map(|&simd| at(simd));
    // Uniforms are measured only at widths where the varyings alone would fit.
    let mut measured = wider.filter(|geometry| fits(geometry, 1)).map(measure);
    measured.find(|(geometry, uniforms)| fits(geometry, *uniforms)).unwrap_or_else(|| measure(at(widths[0])))
}

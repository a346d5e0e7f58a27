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

/// The most scratch memory of one thread (NEO `HwHelper::getMaxScratchSize` on Xe-HP and later).
pub const MAX_SCRATCH_BYTES: u32 = 256 * 1024;

/// The width, and the registers that uniforms need at it.
pub fn choose_width(
    lowered: &LoweredKernel,
    function: &Function,
    payload: &Payload,
    demand: u32,
    target: &'static Target,
    options: &Options,
) -> Result<(Geometry, u32), Refusal> {
    let attributes = lowered.function.kernel.clone().unwrap_or_default();
    let required = attributes.required_sub_group_size.or(options.simd.map(u32::from));
    let group_size =
        attributes.required_group_size.map(|size| size.iter().map(|&side| u64::from(side)).product::<u64>());
    let limit = options.register_limit.unwrap_or(u32::MAX).min(target.register_count);

    let widths = target.simd_widths.iter().rev().copied();
    let mut widths = widths.filter(|&simd| required.is_none_or(|required| required == simd.into())).peekable();
    while let Some(simd) = widths.next() {
        let geometry = Geometry::new(function, payload, target, simd, limit);
        let is_last = widths.peek().is_none();
        let is_half_empty = group_size.is_some_and(|size| size <= u64::from(simd / 2));
        let private_fits = u64::from(lowered.private_size) * u64::from(simd) <= MAX_SCRATCH_BYTES.into();
        if is_last || !is_half_empty && private_fits && geometry.room_for_slots(1) >= demand + RESERVED_SLOTS {
            let uniform_registers = uniform_demand(function, &geometry);
            if is_last || geometry.room_for_slots(uniform_registers) >= demand + RESERVED_SLOTS {
                return Ok((geometry, uniform_registers));
            }
        }
    }
    let reason =
        format!("{} has no SIMD width of {}; it has {:?}", target.name, required.unwrap_or(0), target.simd_widths);
    Err(Refusal::new(&lowered.function, Position::default(), reason))
}

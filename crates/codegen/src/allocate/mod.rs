//! Register assignment. Uniforms go first, since what they need decides how many slots the varyings get.

mod banks;
mod check;
mod edges;
mod hints;
mod next_use;
mod slot_sets;
mod spill_memory;
#[cfg(test)]
mod tests;
mod tiles;
mod uniform_spills;
mod uniforms;
mod varyings;

use xebec_ir::Table;

pub use self::check::check_assignment;
use self::slot_sets::ManySlots;
pub use self::uniforms::UniformDemand;
use crate::liveness::{Demand, Liveness};
use crate::machine::{Function, Slots, Uniform, Varying};
use crate::registers::{Geometry, Partition, RESERVED_SLOTS, RESERVED_SLOTS_WITH_SPILLS};

/// Where each virtual register is. A varying's slot is in its operands, since it may change along the way.
pub struct Assignment {
    pub partition: Partition,
    /// The byte of the register file at which each uniform starts.
    pub uniforms: Table<Uniform, u16>,
    /// The byte of scratch memory at which each spilled varying starts.
    pub memory: Table<Varying, Option<u32>>,
}

/// Gives `None` if the calling convention leaves too few registers.
pub fn assign_registers(
    function: &mut Function,
    liveness: &Liveness,
    demand: &Demand,
    geometry: Geometry,
) -> Option<Assignment> {
    let peak = demand.peak();

    // When both kinds cannot fit, uniforms keep up to a quarter of the file: a spilled one is reloaded for every read.
    let beside_varyings = geometry.room_for_uniforms(peak.max(geometry.min_slots) + RESERVED_SLOTS);
    let beside_spills = geometry.room_for_uniforms(geometry.min_slots + RESERVED_SLOTS_WITH_SPILLS);
    let least = geometry.min_uniform_registers();
    let limit = beside_varyings.max(beside_spills.min(geometry.file.count / 4)).max(least);
    let placement = uniforms::place_uniforms(function, &geometry, limit, beside_varyings);

    let partition = Partition::new(geometry, placement.registers, peak)?;
    let assign = match partition.slots <= Slots::BITS {
        true => varyings::assign_varyings::<Slots>,
        false => varyings::assign_varyings::<ManySlots>,
    };
    let memory = assign(function, liveness, demand, &partition, &placement.bytes);
    Some(Assignment { partition, uniforms: placement.bytes, memory })
}

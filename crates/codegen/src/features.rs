//! Refuses what a target lacks, and names the targets that have it.

use xebec_ir::{Function, Position, Refusal};
use xebec_isa::{TARGETS, Target};

use crate::registers::Geometry;

/// Checks a lowered function.
pub fn check(function: &Function, target: &Target) -> Result<(), Refusal> {
    if !target.has_sampler && function.parameters.iter().any(|parameter| parameter.handle.is_some()) {
        return Err(lacks(function, target, "images or samplers", |other| other.has_sampler));
    }
    Ok(())
}

/// Where the whole payload arrives in registers, it may leave too few for anything else.
pub fn check_payload(kernel: &Function, geometry: &Geometry) -> Result<(), Refusal> {
    let Geometry { target, simd, inline_registers, .. } = *geometry;
    if target.loads_own_payload || geometry.shortfall() == 0 {
        return Ok(());
    }
    let [read, most] =
        [0, geometry.shortfall()].map(|less| inline_registers.saturating_sub(less) * target.register_bytes);
    let reason = format!(
        "it reads {read} bytes of parameters and sizes, which {} passes in registers; at SIMD{simd} it has room for {most}",
        target.name
    );
    Err(Refusal::new(kernel, Position::default(), reason))
}

pub fn lacks(function: &Function, target: &Target, feature: &str, has: impl Fn(&Target) -> bool) -> Refusal {
    let others: Vec<&str> = TARGETS.iter().filter(|other| has(other)).map(|other| other.name).collect();
    let verb = if others.len() == 1 { "does" } else { "do" };
    let reason = format!("{} has no {feature}; {} {verb}", target.name, others.join(" and "));
    Refusal::new(function, Position::default(), reason)
}

//! Refuses what a target lacks, and names the targets that have it.

use xebec_ir::{Contents, Function, Op, Position, Refusal, Tile};
use xebec_isa::{TARGETS, Target};

use crate::registers::Geometry;

/// Checks a lowered function.
pub fn check(function: &Function, target: &Target) -> Result<(), Refusal> {
    if !target.has_sampler && function.parameters.iter().any(|parameter| parameter.handle.is_some()) {
        return Err(lacks(function, target, "images or samplers", |other| other.has_sampler));
    }
    match first_tile(function).filter(|_| !target.has_2d_blocks) {
        Some(position) => {
            Err(Refusal { position, ..lacks(function, target, "2D block accesses", |it| it.has_2d_blocks) })
        }
        None => Ok(()),
    }
}

pub fn first_tile(function: &Function) -> Option<Position> {
    let mut instructions = function.may_have(Contents::CONVERGENT).then(|| function.instructions())?;
    instructions.find(|&value| matches!(function[value].op, Op::Tile(_))).map(|tile| function[tile].position)
}

/// How a tile is dealt out depends on the width.
pub fn check_tiles(
    function: &Function,
    first: Option<Position>,
    Geometry { simd, .. }: &Geometry,
) -> Result<(), Refusal> {
    let Some(position) = first.filter(|_| u32::from(*simd) != Tile::LANES) else { return Ok(()) };
    let reason =
        format!("2D block accesses need `intel_reqd_sub_group_size({})`, and the width is {simd}", Tile::LANES);
    Err(Refusal::new(function, position, reason))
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

/// Spilling cannot go below what one instruction needs, and the calling convention may leave less.
pub fn too_few_registers(function: &Function, simd: u8) -> Refusal {
    let reason = format!("at SIMD{simd} its calls leave too few registers for its messages: choose a narrower width");
    Refusal::new(function, Position::default(), reason)
}

pub fn lacks(function: &Function, target: &Target, feature: &str, has: impl Fn(&Target) -> bool) -> Refusal {
    let others: Vec<&str> = TARGETS.iter().filter(|other| has(other)).map(|other| other.name).collect();
    let verb = if others.len() == 1 { "does" } else { "do" };
    let reason = format!("{} has no {feature}; {} {verb}", target.name, others.join(" and "));
    Refusal::new(function, Position::default(), reason)
}

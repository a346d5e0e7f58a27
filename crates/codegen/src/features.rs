//! Refuses what a target lacks, and names the targets that have it.

use xebec_ir::{Function, Position, Refusal};
use xebec_isa::{TARGETS, Target};

pub fn lacks(function: &Function, target: &Target, feature: &str, has: impl Fn(&Target) -> bool) -> Refusal {
    let others: Vec<&str> = TARGETS.iter().filter(|other| has(other)).map(|other| other.name).collect();
    let verb = if others.len() == 1 { "does" } else { "do" };
    let reason = format!("{} has no {feature}; {} {verb}", target.name, others.join(" and "));
    Refusal::new(function, Position::default(), reason)
}

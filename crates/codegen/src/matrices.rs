//! Refuses the matrix products that a target or a width cannot run.

use xebec_ir::{Function, Op, Refusal, Type};
use xebec_isa::{TARGETS, Target};

use crate::features::lacks;
use crate::width::Room;

/// The most that a message moves from one address, in dwords.
const MAX_BLOCK_DWORDS: usize = 64;

/// The engine works on a register of dwords, so it has one sub-group size.
fn engine_lanes(target: &Target) -> Option<u8> {
    target.has_systolic.then_some((target.register_bytes / 4) as u8)
}

/// Checks a lowered function that may get any width of the `rooms`.
#[cold]
pub fn check(function: &Function, rooms: &[Room], target: &Target) -> Result<(), Refusal> {
    let products = function.instructions().filter(|&value| matches!(function[value].op, Op::MatrixProduct(_)));
    let rows =
        function.instructions().filter(|&value| matches!(function[value].op, Op::LoadRows(_) | Op::StoreRows(_)));
    for instruction in products.chain(rows).map(|value| &function[value]) {
        let refuse = |reason: String| Err(Refusal::new(function, instruction.position, reason));
        let Some(lanes) = engine_lanes(target) else {
            let refusal = lacks(function, target, "matrix engine", |other| other.has_systolic);
            return Err(Refusal { position: instruction.position, ..refusal });
        };
        match instruction.op {
            Op::MatrixProduct(product) if product.lanes != lanes => {
                let others = TARGETS.iter().filter(|other| engine_lanes(other) == Some(product.lanes));
                let others: Vec<&str> = others.map(|other| other.name).collect();
                return refuse(format!(
                    "this matrix product is for sub-groups of {}, as on {}; those of {} are for {lanes}, and take the left factor as `{}`s",
                    product.lanes,
                    others.join(" and "),
                    target.name,
                    if lanes == 8 { "int" } else { "short" },
                ));
            }
            Op::LoadRows(_) | Op::StoreRows(_) => {
                let stored = instruction.operands.len() - instruction.address().len();
                let rows = if instruction.ty == Type::Void { stored } else { instruction.ty.lanes() };
                if rows * usize::from(lanes) > MAX_BLOCK_DWORDS {
                    return refuse(format!("{rows} rows of {lanes} dwords are more than one message moves"));
                }
            }
            _ => {}
        }
        if rooms.iter().any(|room| room.widths != [lanes]) {
            let name = target.name;
            return refuse(format!(
                "a matrix product on {name} needs sub-groups of {lanes}: give the kernel `intel_reqd_sub_group_size({lanes})`"
            ));
        }
    }
    Ok(())
}

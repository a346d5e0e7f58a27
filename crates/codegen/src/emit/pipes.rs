//! Sends copies and selects down the float pipe while the integer pipe has more to do.
//!
//! An instruction's pipe follows from its result's type. A `mov` or a predicated `sel` with one type and no modifier
//! copies bits, whatever the type. IGC counts on that too: it makes floats of integer copies from Xe-HP on
//! (`Optimizer::changeMoveType`), and changes the type of a raw `sel` (`HWConformity::fixFloatARFDst`).
//!
//! An EU's threads are at different places in the code, so what counts is each pipe's sum over a loop or a kernel.

use xebec_isa::{self as isa, Opcode, Type};

use crate::machine::{Instruction, Lanes, Op};

/// The lead from which the other pipe is worth the waits that cross between the two.
const WORTHWHILE_LEAD: i32 = 16;
/// The dwords that a pipe takes in one pass.
const PASS_LANES: u8 = 8;

/// Whether an instruction only moves whole dwords, each within its lane or from a scalar, as the float pipe can.
pub fn moves_dwords(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Alu(Opcode::Mov | Opcode::Sel))
        && instruction.lanes != Lanes::Two
        && instruction.condition.is_none()
        && !instruction.saturate
        && instruction.operands.iter().all(|x| matches!(x.ty, Type::D | Type::UD) && !x.negate && !x.absolute)
}

/// The load on the pipes since the start of the function, or of the latest loop.
#[derive(Default)]
pub struct Pipes {
    /// The integer pipe's passes less the float pipe's.
    integer_lead: i32,
}

impl Pipes {
    /// Counts an arithmetic instruction. If it only [moves dwords](moves_dwords), it first chooses its pipe.
    pub fn balance(&mut self, instruction: &mut isa::Instruction, only_moves: bool) {
        if only_moves && self.integer_lead >= WORTHWHILE_LEAD {
            let count = instruction.used_sources().len();
            instruction.sources[..count].iter_mut().for_each(|source| source.ty = Type::F);
            instruction.destination.ty = Type::F;
        }
        if instruction.opcode != Opcode::Math {
            let passes = i32::from(instruction.lanes.div_ceil(PASS_LANES));
            self.integer_lead += if instruction.destination.ty.is_float() { -passes } else { passes };
        }
    }
}

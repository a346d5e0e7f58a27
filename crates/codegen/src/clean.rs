//! Removes what selection left unread, and folds copies into the instructions that feed them.

use xebec_ir::Table;
use xebec_isa::{Condition, Opcode, Type};

use crate::Needs;
use crate::machine::{BlockData, Exit, Function, Instruction, Lanes, Op, Operand, Shape, Uniform, Varying};

/// How many instructions back a copy looks for the one that feeds it.
const FOLD_REACH: usize = 24;

pub fn clean(function: &mut Function) {
    let mut reads = Reads::count(function);
    let mut dead = Vec::new();
    for block in function.blocks.values_mut().rev() {
        remove_dead(block, &mut reads, &mut dead);
    }
    for block in function.blocks.values_mut() {
        fold_into_producers(&mut block.instructions, &reads, &function.uniforms);
        // Here the block is in the cache, and no later stage changes the answers.
        function.needs |= Needs::of_code(&block.instructions);
        let mut operands = block.instructions.iter().flat_map(|instruction| &instruction.operands);
        function.has_floats = function.has_floats || operands.any(|operand| operand.ty.is_float());
    }
}

/// How often each register is read.
pub struct Reads {
    varyings: Table<Varying, u32>,
    uniforms: Table<Uniform, u32>,
}

impl Reads {
    pub fn count(function: &Function) -> Self {
        let mut reads = Self {
            varyings: Table::filled(function.varying_count, 0),
            uniforms: Table::filled(function.uniforms.len(), 0),
        };
        for block in function.blocks.values() {
            block.phis.iter().flat_map(|phi| &phi.sources).flatten().for_each(|&source| reads.add(source, 1));
            for instruction in &block.instructions {
                instruction.sources().iter().for_each(|&source| reads.add(source, 1));
            }
        }
        reads
    }

    fn add(&mut self, operand: Operand, change: i32) {
        let count = match (operand.varying(), operand.uniform()) {
            (Some(varying), _) => &mut self.varyings[varying],
            (_, Some(uniform)) => &mut self.uniforms[uniform],
            _ => return,
        };
        *count = count.wrapping_add_signed(change);
    }

    pub fn of(&self, operand: Operand) -> u32 {
        match (operand.varying(), operand.uniform()) {
            (Some(varying), _) => self.varyings[varying],
            (_, Some(uniform)) => self.uniforms[uniform],
            _ => 0,
        }
    }
}

/// `dead` is an empty list to work in.
fn remove_dead(block: &mut BlockData, reads: &mut Reads, dead: &mut Vec<usize>) {
    let mut live_flags = match block.exit {
        Exit::Branch { test, .. } => 1_u8 << test.flag.0,
        _ => 0,
    };
    for (index, instruction) in block.instructions.iter_mut().enumerate().rev() {
        let flag = 1 << instruction.flag.0;
        let is_read = instruction.results().iter().any(|&result| reads.of(result) > 0);
        let sets_live_flag = instruction.writes_flag() && live_flags & flag != 0;
        if !is_read && !sets_live_flag && !instruction.has_effects() {
            instruction.sources().iter().for_each(|&source| reads.add(source, -1));
            dead.push(index);
            continue;
        }
        if !is_read && sets_live_flag && instruction.result_count == 1 {
            instruction.operands.remove(0);
            instruction.result_count = 0;
        }
        if instruction.writes_flag() {
            live_flags &= !flag;
        }
        if instruction.reads_flag() {
            live_flags |= flag;
        }
    }
    if !dead.is_empty() {
        let mut indices = 0..;
        block.instructions.retain(|_| {
            let index = indices.next();
            dead.pop_if(|first| Some(*first) == index).is_none()
        });
    }
    block.phis.retain(|phi| {
        let is_read = reads.of(phi.result) > 0;
        if !is_read {
            phi.sources.iter().flatten().for_each(|&source| reads.add(source, -1));
        }
        is_read
    });
}

/// Three things cost nothing when the instruction that computes their only source does them: a copy into a message, a
/// saturation, and a comparison with zero.
fn fold_into_producers(code: &mut Vec<Instruction>, reads: &Reads, shapes: &Table<Uniform, Shape>) {
    let mut kept = 0;
    for index in 0..code.len() {
        let (before, rest) = code.split_at_mut(index);
        if !fold(&mut before[kept - kept.min(FOLD_REACH)..kept], &rest[0], reads, shapes) {
            if kept != index {
                code.swap(kept, index);
            }
            kept += 1;
        }
    }
    code.truncate(kept);
}

fn fold(before: &mut [Instruction], user: &Instruction, reads: &Reads, shapes: &Table<Uniform, Shape>) -> bool {
    let is_zero_test = user.is(Opcode::Cmp)
        && matches!(user.condition, Some(Condition::Equal | Condition::NotEqual))
        && user.result_count == 0
        && !user.reads_flag()
        && user.sources()[1].bits() == Some(0);
    let is_saturation = user.is(Opcode::Mov) && user.saturate && user.results()[0].ty.is_float();
    if !is_zero_test && !is_saturation && (user.lanes != Lanes::One || user.as_copy().is_none()) {
        return false;
    }
    let source = user.sources()[0];
    let is_whole = source.offset == 0 && source.uniform().is_none_or(|uniform| shapes[uniform] == Shape::Dword);
    if !is_whole || source.negate || source.absolute || source.is_immediate() {
        return false;
    }
    let Some(at) = before.iter().rposition(|other| matches!(other.results(), [result] if result.place == source.place))
    else {
        return false;
    };
    let (producer, between) = before[at..].split_first_mut().expect("the position is in range");
    let only_read = reads.of(source) == 1;
    if !producer.is_plain_arithmetic() {
        return false;
    }

    if is_zero_test {
        let uses_flag = |other: &Instruction| other.reads_flag() || other.writes_flag() || other.clobbers_flags();
        let widens = only_read && (producer.lanes, user.lanes) == (Lanes::One, Lanes::All);
        let fits = matches!(producer.op, Op::Alu(Opcode::And | Opcode::Or | Opcode::Xor))
            && matches!(source.ty, Type::D | Type::UD)
            && (producer.lanes == user.lanes || widens)
            && !uses_flag(producer)
            && !between.iter().any(uses_flag);
        if fits {
            (producer.condition, producer.flag, producer.lanes) = (user.condition, user.flag, user.lanes);
            if only_read {
                producer.operands.remove(0);
                producer.result_count = 0;
            }
        }
        return fits;
    }

    let ty = producer.results()[0].ty;
    let can_saturate = ty == source.ty && !producer.writes_flag();
    // What a message sends cannot be spilled, so it must not be started while another is put together.
    let is_next_message = || !between.iter().any(|other| other.access().is_some() && other.lanes == Lanes::One);
    let fits =
        only_read && producer.lanes == user.lanes && if is_saturation { can_saturate } else { is_next_message() };
    if fits {
        producer.operands[0] = user.results()[0].typed(ty);
        producer.saturate |= is_saturation;
    }
    fits
}

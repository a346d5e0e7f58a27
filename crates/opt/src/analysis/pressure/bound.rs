//! A bound on the pressure that is quick to find, and spares most kernels the analysis.

use xebec_ir::{Aggregates, Function, Table};

use crate::analysis::register_file::{Dwords, RegisterFile};
use crate::analysis::uniformity::names_the_lane;

use super::sums::Sums;
use super::{Overhead, dwords};

/// Whether one look, with no analysis of control flow, shows that a kernel fits a width.
///
/// It takes a value that leaves its block as live everywhere, and as varying unless only the thread's inputs go into it.
pub fn surely_fits(function: &Function, aggregates: &Aggregates, file: &RegisterFile, simd: u8) -> bool {
    #[derive(Clone, Copy, Default)]
    struct Seen {
        start: u32,
        /// `u32::MAX` once it has left its block.
        end: u32,
        size: Dwords,
    }
    let mut seen = Table::filled(function.values.len(), Seen::default());
    let (mut overhead, mut point) = (Overhead::default(), 0);
    for &block in &function.layout {
        let first = point + 1;
        for &value in &function[block].instructions {
            let instruction = &function[value];
            point += 1;
            overhead.note(instruction.op);
            let mut varies = !instruction.op.is_pure() || names_the_lane(function, instruction);
            for &operand in &instruction.operands {
                let operand_seen = &mut seen[operand];
                let is_near = operand_seen.start >= first && !instruction.op.is_phi();
                operand_seen.end = operand_seen.end.max(if is_near { point + 1 } else { u32::MAX });
                varies = varies || operand_seen.size.uniform == 0 && function[operand].op.is_placed();
            }
            let count = dwords(instruction.ty, aggregates);
            let varying = if varies { count } else { 0 };
            let size = Dwords { varying, uniform: count - varying };
            seen[value] = Seen { start: point, end: seen[value].end.max(point + 1), size };
        }
        if let Some(operand) = function[block].terminator.operand() {
            seen[operand].end = seen[operand].end.max(if seen[operand].start >= first { point + 1 } else { u32::MAX });
        }
    }
    let mut sums = Sums::new(point + 1);
    for &Seen { start, end, size } in seen.values().filter(|seen| seen.start > 0) {
        sums.add(if end == u32::MAX { 0..point + 1 } else { start..end }, size);
    }
    let peak = sums.totals().fold(Dwords::default(), Dwords::most);
    function.kernel.is_some() && peak.varying.max(1) <= overhead.budget(file, simd, peak.uniform)
}

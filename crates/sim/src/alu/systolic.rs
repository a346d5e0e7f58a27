//! `dpas`: a small matrix product, added to a matrix (IGC's `documentation/visa/instructions/DPAS.md`).
//!
//! The sums and the result have a register for each row. The left matrix is packed row after row. The right one has a
//! register for each step of the depth, in which each lane's dword holds the next elements of its column.

use std::ops::Range;

use xebec_isa::{File, Instruction, Opcode, Operand, Type};

use super::Mode;
use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::{Gate, lanes_of};
use crate::registers::{Layout, Registers};
use crate::scoreboard::Footprint;

/// A `dpas` with its registers located.
pub(crate) struct Systolic {
    gate: Gate,
    rows: usize,
    depth: usize,
    /// The width of an integer element.
    bits: u32,
    register_bytes: usize,
    result: usize,
    /// `None` stands for zeros.
    sums: Option<usize>,
    right: (usize, Type),
    left: (usize, Type),
}

impl Systolic {
    pub fn new(
        layout: &Layout,
        instruction: &Instruction,
        shape: xebec_isa::Systolic,
    ) -> Executed<(Systolic, Footprint)> {
        if instruction.opcode == Opcode::Dpasw || !matches!(shape.halvings, [0, 0] | [1, 1]) || instruction.saturate {
            return trap(
                FaultKind::Unsupported,
                "`dpasw`, and `dpas` that saturates or has elements of 2 bits or of two widths",
            );
        }
        let (rows, depth, register_bytes) =
            (usize::from(shape.repeat), usize::from(shape.depth), layout.register_bytes);
        let locate = |operand: Operand, bytes| -> Executed<Range<usize>> {
            match operand.register() {
                Some(register) if register.file == File::General => layout.locate(register, bytes),
                _ => trap(FaultKind::InvalidInstruction, "the matrices of `dpas` are in general registers"),
            }
        };
        let [sums, right, left] = instruction.sources;
        let result = locate(instruction.destination.operand, rows * register_bytes)?;
        let read = [
            if sums.operand.is_null() { 0..0 } else { locate(sums.operand, rows * register_bytes)? },
            locate(right.operand, depth * register_bytes)?,
            locate(left.operand, rows * depth * 4)?,
        ];
        let systolic = Systolic {
            gate: Gate::new(instruction),
            rows,
            depth,
            bits: u8::BITS >> shape.halvings[0],
            register_bytes,
            result: result.start,
            sums: (!read[0].is_empty()).then_some(read[0].start),
            right: (read[1].start, right.ty),
            left: (read[2].start, left.ty),
        };
        Ok((systolic, Footprint::of_ranges(instruction, layout, read, result)))
    }

    pub fn execute(&self, registers: &mut Registers, active: u32) {
        let enabled = self.gate.running(active) & self.gate.passing(registers);
        let mut results = [[0; 16]; 8];
        for (row, results) in results.iter_mut().enumerate().take(self.rows) {
            for lane in lanes_of(enabled) {
                let in_row = |start: usize, row: usize| registers.dword(start + row * self.register_bytes + 4 * lane);
                results[lane] = (0..self.depth).fold(self.sums.map_or(0, |sums| in_row(sums, row)), |sum, step| {
                    let left = registers.dword(self.left.0 + 4 * (row * self.depth + step));
                    self.add_products(sum, left, in_row(self.right.0, step))
                });
            }
        }
        for (row, results) in results.iter().enumerate().take(self.rows) {
            lanes_of(enabled).for_each(|lane| {
                registers.set_dword(self.result + row * self.register_bytes + 4 * lane, results[lane])
            });
        }
    }

    /// One step of the depth. How the hardware rounds floats is not published; here a step rounds once, to nearest.
    fn add_products(&self, sum: u32, left: u32, right: u32) -> u32 {
        let (left_type, right_type) = (self.left.1, self.right.1);
        if left_type.is_float() {
            let half = |dword: u32, at: u32| Mode::IEEE.decode(left_type, (dword >> at & 0xffff).into());
            let products = half(left, 0) * half(right, 0) + half(left, 16) * half(right, 16);
            return ((f64::from(f32::from_bits(sum)) + products) as f32).to_bits();
        }
        let unused = u32::BITS - self.bits;
        let element = |dword: u32, at: u32, ty: Type| {
            let top = dword << (unused - at);
            if ty.is_signed() { top as i32 >> unused } else { (top >> unused) as i32 }
        };
        let places = (0..u32::BITS).step_by(self.bits as usize);
        sum.wrapping_add_signed(places.map(|at| element(left, at, left_type) * element(right, at, right_type)).sum())
    }
}

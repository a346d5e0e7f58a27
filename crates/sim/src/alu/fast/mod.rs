//! The common arithmetic instructions, on whole vectors of dwords.
//!
//! An instruction qualifies when 32 bits a lane give its exact result. Its operands are worked out once, and its code
//! is specialised for its operation and size, so that the host's compiler turns each step into vector instructions.

mod operand;
mod operation;
mod vector;

use std::array::from_fn;

use xebec_isa::{Condition, Detail, File, Instruction, Opcode, Type};

use super::float::Mode;
use super::operations::{boolean, function_of};
use crate::lanes::{Gate, lanes_of};
use crate::registers::{ACCUMULATORS, CONTROL, Layout, Registers};
use operand::{Elements, Input, Modifier};
use operation::{Domain, Operation, operation_of};
use vector::{blend, compare, fused, mask_of, zip};

/// Instructions of 32 lanes are too few to be worth the time that specialising for them takes to compile.
const ANY_OPERATION: usize = usize::MAX;

type Run = fn(&Fast, &mut Registers, u32);

/// An instruction in the form that [`Fast::execute`] wants.
#[derive(Clone, Debug)]
pub(crate) struct Fast {
    run: Run,
    gate: Gate,
    operation: Operation,
    domain: Domain,
    /// The condition of a `cmp` or `sel`, the truth table of a `bfn`, and the function of a `math`.
    test: Condition,
    table: u8,
    function: fn(f64) -> f64,
    /// Whether the result depends on cr0.
    rounds: bool,
    inputs: [Input; 3],
    output: Option<Elements>,
    /// For a result in an integer accumulator: where its upper halves go.
    upper_output: Option<Elements>,
    /// The distance from an accumulator's lower halves to its upper ones.
    register_bytes: u8,
    /// The condition that goes to the flag.
    condition: Option<Condition>,
    result_type: Type,
}

impl Fast {
    /// The fast form of an instruction whose operands are in range, if it has one.
    pub fn new(instruction: &Instruction, layout: &Layout) -> Option<Fast> {
        let (operation, domain) = operation_of(instruction)?;
        let destination = instruction.destination;
        let mut inputs = [Input::ZERO; 3];
        for (input, source) in inputs.iter_mut().zip(instruction.used_sources()) {
            *input = Input::new(instruction, source, layout)?;
        }
        let register = destination.operand.register()?;
        let output = match register.file {
            File::Null => None,
            _ => Some(Elements::new(layout.locate(register, 0).ok()?.start, destination.stride, destination.ty)?),
        };
        let in_integer_accumulator = register.file == File::Accumulator && !destination.ty.is_float();
        let upper = |lower: Elements| Elements { offset: lower.offset + layout.register_bytes as u16, ..lower };
        let implies_accumulator = instruction.writes_accumulator || instruction.opcode == Opcode::Mach;
        let plainly_placed = register.file == File::General && register.offset == 0 && destination.stride == 1;
        let condition = instruction.condition.filter(|_| instruction.writes_flag());
        let tests_float = condition.is_some() && destination.ty.is_float() && instruction.opcode != Opcode::Cmp;
        if tests_float || (implies_accumulator && !(plainly_placed && destination.ty.bytes() == 4)) {
            return None;
        }
        let has_float =
            destination.ty.is_float() || instruction.used_sources().iter().any(|source| source.ty.is_float());
        let copies = matches!(operation, Operation::Move | Operation::Select)
            && inputs.iter().all(|input| input.modifier == Modifier::None);
        Some(Fast {
            run: match instruction.lanes {
                1 => operation.code::<1>(),
                8 => operation.code::<8>(),
                16 => operation.code::<16>(),
                32 => Fast::run::<32, ANY_OPERATION>,
                _ => return None,
            },
            gate: Gate::new(instruction),
            operation,
            domain,
            test: instruction.condition.unwrap_or(Condition::Equal),
            table: if let Detail::Boolean(table) = instruction.detail { table } else { 0 },
            function: function_of(instruction).unwrap_or(|same| same),
            rounds: has_float && !copies,
            inputs,
            output,
            upper_output: output.filter(|_| in_integer_accumulator).map(upper),
            register_bytes: layout.register_bytes as u8,
            condition,
            result_type: destination.ty,
        })
    }

    /// Executes the instruction, unless cr0 asks for something that the host does not do.
    #[inline(always)]
    pub fn execute(&self, registers: &mut Registers, active: u32) -> bool {
        let applies =
            !self.rounds || Mode(registers.dword(CONTROL)).is_like_host() && registers.random_rounding.is_none();
        if applies {
            (self.run)(self, registers, active);
        }
        applies
    }

    fn run<const N: usize, const OPERATION: usize>(&self, registers: &mut Registers, active: u32) {
        let operation = Operation::ALL.get(OPERATION).copied().unwrap_or(self.operation);
        let passing = self.gate.passing(registers);
        let enabled = self.gate.running(active) & if operation == Operation::Select { u32::MAX } else { passing };
        if enabled == 0 {
            return;
        }
        let [a, b, c] = &self.inputs;
        let (a, b) = (a.load::<N>(registers), b.load::<N>(registers));
        let float = f32::from_bits;
        let accumulator = |upper: bool| {
            let offset = ACCUMULATORS as u16 + if upper { self.register_bytes.into() } else { 0 };
            Elements { offset, step: 4, ty: Type::UD }
        };
        let mut compared = None;
        let result: [u32; N] = match operation {
            Operation::Move => a,
            Operation::Not => a.map(|a| !a),
            Operation::Select => blend(passing, a, b),
            Operation::Add => zip(a, b, u32::wrapping_add),
            Operation::Add3 => zip(zip(a, b, u32::wrapping_add), c.load(registers), u32::wrapping_add),
            Operation::Multiply => zip(a, b, u32::wrapping_mul),
            Operation::MultiplyAdd => zip(a, zip(b, c.load(registers), u32::wrapping_mul), u32::wrapping_add),
            Operation::MultiplyWide => {
                let products: [i64; N] = from_fn(|lane| self.inputs[0].widen(a[lane]) * self.inputs[1].widen(b[lane]));
                for (output, shift) in [(self.output, 0), (self.upper_output, 32)] {
                    output.inspect(|output| {
                        output.store(registers, enabled, products.map(|whole| (whole >> shift) as u32))
                    });
                }
                return;
            }
            Operation::LowerProduct | Operation::UpperProduct => {
                let upper = operation == Operation::UpperProduct;
                let (low, high) = (accumulator(false).load::<N>(registers), accumulator(true).load::<N>(registers));
                let products: [i64; N] = from_fn(|lane| {
                    let rest = self.inputs[0].widen(a[lane]) * (self.inputs[1].widen(b[lane]) >> 16);
                    (i64::from(high[lane]) << 32 | i64::from(low[lane])).wrapping_add(rest << 16)
                });
                let (low, high) = (products.map(|whole| whole as u32), products.map(|whole| (whole >> 32) as u32));
                if upper {
                    accumulator(false).store(registers, enabled, low);
                    accumulator(true).store(registers, enabled, high);
                }
                if upper { high } else { low }
            }
            Operation::AddWithCarry | Operation::SubtractWithBorrow => {
                let adds = operation == Operation::AddWithCarry;
                let carries = if adds { zip(a, b, |a, b| (a > !b).into()) } else { zip(a, b, |a, b| (a < b).into()) };
                accumulator(false).store(registers, enabled, carries);
                accumulator(true).store(registers, enabled, [0; N]);
                if adds { zip(a, b, u32::wrapping_add) } else { zip(a, b, u32::wrapping_sub) }
            }
            Operation::And => zip(a, b, |a, b| a & b),
            Operation::Or => zip(a, b, |a, b| a | b),
            Operation::Xor => zip(a, b, |a, b| a ^ b),
            Operation::Boolean => {
                let c = c.load::<N>(registers);
                from_fn(|lane| boolean(self.table, a[lane], b[lane], c[lane]))
            }
            Operation::ShiftLeft => self.shift(a, b, u32::wrapping_shl),
            Operation::ShiftRight => self.shift(a, b, u32::wrapping_shr),
            Operation::ShiftRightSigned => self.shift(a, b, |a, count| (a as i32).wrapping_shr(count) as u32),
            // Spelled so, a rotation stays in vectors on a host that has no vector rotation.
            Operation::RotateLeft => self.shift(a, b, |a, count| a.wrapping_shl(count) + (a >> 1).wrapping_shr(!count)),
            Operation::RotateRight => {
                self.shift(a, b, |a, count| a.wrapping_shr(count) + (a << 1).wrapping_shl(!count))
            }
            Operation::Compare => *compared.insert(compare(self.domain, self.test, a, b)),
            Operation::FloatChoose => zip(a, b, |a, b| {
                let less = float(a).total_cmp(&float(b)).is_lt();
                if float(b).is_nan() || (!float(a).is_nan() && less == (self.test == Condition::Less)) { a } else { b }
            }),
            Operation::Choose => {
                let truths = compare(self.domain, self.test, a, b);
                from_fn(|lane| a[lane] & truths[lane] | b[lane] & !truths[lane])
            }
            Operation::FloatAdd | Operation::FloatMultiply | Operation::FloatMultiplyAdd | Operation::ToFloat
                if !Mode(registers.dword(CONTROL)).rounds_to_nearest() =>
            {
                let mut results = a;
                self.round_directed(Mode(registers.dword(CONTROL)), enabled, &mut results, &b, &c.load::<N>(registers));
                results
            }
            Operation::FloatAdd => zip(a, b, |a, b| (float(a) + float(b)).to_bits()),
            Operation::FloatMultiply => zip(a, b, |a, b| (float(a) * float(b)).to_bits()),
            Operation::FloatMultiplyAdd => fused(a.map(float), b.map(float), c.load(registers).map(float)),
            Operation::FloatFunction => {
                let mut results = a;
                lanes_of(enabled)
                    .for_each(|lane| results[lane] = ((self.function)(float(a[lane]).into()) as f32).to_bits());
                results
            }
            Operation::ToFloat if self.domain == Domain::Signed => a.map(|a| (a as i32 as f32).to_bits()),
            Operation::ToFloat => a.map(|a| (a as f32).to_bits()),
            Operation::FromFloat if self.result_type.is_signed() => a.map(|a| float(a) as i32 as u32),
            Operation::FromFloat => a.map(|a| float(a) as u32),
        };
        if let Some(output) = &self.output {
            output.store(registers, enabled, result);
        }
        if let Some(truths) = compared {
            self.gate.set_flags(registers, enabled, mask_of(truths));
        }
        let condition = self.condition.filter(|_| compared.is_none());
        if self.upper_output.is_some() || condition.is_some() {
            self.finish(registers, enabled, result, condition);
        }
    }

    /// Replaces the first source by the result in a rounding mode that the host lacks. Integer division uses one.
    #[inline(never)]
    fn round_directed(&self, mode: Mode, enabled: u32, a: &mut [u32], b: &[u32], c: &[u32]) {
        for lane in lanes_of(enabled) {
            let [x, y, z] = [a[lane], b[lane], c[lane]].map(|bits| f64::from(f32::from_bits(bits)));
            let exact = match (self.operation, self.domain) {
                (Operation::FloatAdd, _) => mode.sum(x, y),
                (Operation::FloatMultiply, _) => x * y,
                (Operation::FloatMultiplyAdd, _) => mode.sum(x, y * z),
                (_, Domain::Signed) => a[lane].cast_signed().into(),
                _ => a[lane].into(),
            };
            a[lane] = mode.encode(Type::F, exact) as u32;
        }
    }

    /// Writes what depends on the result as its type holds it: an accumulator's upper halves, and the flag.
    #[inline(never)]
    fn finish<const N: usize>(
        &self,
        registers: &mut Registers,
        enabled: u32,
        result: [u32; N],
        condition: Option<Condition>,
    ) {
        let signed = self.result_type.is_signed();
        let aligned = result.map(|bits| bits << (32 - 8 * self.result_type.bytes()));
        if let Some(upper) = &self.upper_output {
            upper.store(
                registers,
                enabled,
                if signed { aligned.map(|bits| (bits as i32 >> 31) as u32) } else { [0; N] },
            );
        }
        if let Some(condition) = condition {
            let domain = if signed { Domain::Signed } else { Domain::Unsigned };
            self.gate.set_flags(registers, enabled, mask_of(compare(domain, condition, aligned, [0; N])));
        }
    }

    #[inline(always)]
    fn shift<const N: usize>(&self, values: [u32; N], counts: [u32; N], shift: impl Fn(u32, u32) -> u32) -> [u32; N] {
        // One count for all lanes is a single instruction on any host.
        if self.inputs[1].is_uniform() {
            values.map(|value| shift(value, counts[0]))
        } else {
            zip(values, counts, shift)
        }
    }
}

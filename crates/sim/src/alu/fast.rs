//! The common arithmetic instructions, on whole vectors of dwords.
//!
//! An instruction qualifies when 32 bits a lane give its exact result. Its operands are worked out once, and its code
//! is specialised for its execution size, so that the host's compiler turns each step into vector instructions.

use std::array::from_fn;

use xebec_isa::{Condition, Detail, File, Instruction, Opcode, Operand, Source, Type};

use super::float::Mode;
use super::operations::boolean;
use crate::registers::{ACCUMULATORS, CONTROL, Gate, Layout, Registers, lanes_of, writes_flag};

/// An instruction in the form that [`Fast::execute`] wants.
#[derive(Clone, Debug)]
pub(crate) struct Fast {
    run: fn(&Fast, &mut Registers, u32),
    gate: Gate,
    operation: Operation,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operation {
    Move,
    Not,
    Select,
    Add,
    Add3,
    Multiply,
    MultiplyAdd,
    /// `mul` of a dword and a word into the accumulator.
    MultiplyWide,
    /// `mach`, which gives the upper half if it writes the accumulator.
    FinishProduct {
        upper: bool,
    },
    AddWithCarry,
    SubtractWithBorrow,
    And,
    Or,
    Xor,
    Boolean(u8),
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateLeft,
    RotateRight,
    Compare(Domain, Condition),
    /// `sel` with a condition.
    Choose(Domain, Condition),
    FloatAdd,
    FloatMultiply,
    FloatMultiplyAdd,
    ToFloat(Domain),
    FromFloat(Domain),
}

/// How dwords are read as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Domain {
    Signed,
    Unsigned,
    Float,
}

/// Evenly spaced elements in the registers.
#[derive(Clone, Copy, Debug)]
struct Elements {
    offset: u16,
    /// Bytes from one lane to the next.
    step: u8,
    ty: Type,
}

#[derive(Clone, Copy, Debug)]
enum Fetch {
    Constant(u32),
    Scalar(u16),
    Packed(u16),
    Other(Elements),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Modifier {
    None,
    Invert,
    Negate,
    /// Clears the sign if `absolute`, and then flips it if `negate`.
    Sign {
        absolute: bool,
        negate: bool,
    },
}

#[derive(Clone, Copy, Debug)]
struct Input {
    fetch: Fetch,
    modifier: Modifier,
    signed: bool,
}

impl Fast {
    /// The fast form of an instruction whose operands are in range, if it has one.
    pub fn new(instruction: &Instruction, layout: &Layout) -> Option<Fast> {
        let operation = operation_of(instruction)?;
        let destination = instruction.destination;
        let mut inputs = [Input { fetch: Fetch::Constant(0), modifier: Modifier::None, signed: false }; 3];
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
        let condition = instruction.condition.filter(|_| writes_flag(instruction));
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
                1 => Fast::run::<1>,
                8 => Fast::run::<8>,
                16 => Fast::run::<16>,
                32 => Fast::run::<32>,
                _ => return None,
            },
            gate: Gate::new(instruction),
            operation,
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
        let applies = !self.rounds || Mode(registers.dword(CONTROL)).is_like_host();
        if applies {
            (self.run)(self, registers, active);
        }
        applies
    }

    fn run<const N: usize>(&self, registers: &mut Registers, active: u32) {
        let passing = self.gate.passing(registers);
        let enabled = self.gate.running(active) & if self.operation == Operation::Select { u32::MAX } else { passing };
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
        let result: [u32; N] = match self.operation {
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
            Operation::FinishProduct { upper } => {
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
                let adds = self.operation == Operation::AddWithCarry;
                let carries = if adds { zip(a, b, |a, b| (a > !b).into()) } else { zip(a, b, |a, b| (a < b).into()) };
                accumulator(false).store(registers, enabled, carries);
                accumulator(true).store(registers, enabled, [0; N]);
                if adds { zip(a, b, u32::wrapping_add) } else { zip(a, b, u32::wrapping_sub) }
            }
            Operation::And => zip(a, b, |a, b| a & b),
            Operation::Or => zip(a, b, |a, b| a | b),
            Operation::Xor => zip(a, b, |a, b| a ^ b),
            Operation::Boolean(table) => {
                let c = c.load::<N>(registers);
                from_fn(|lane| boolean(table, a[lane], b[lane], c[lane]))
            }
            Operation::ShiftLeft => self.shift(a, b, u32::wrapping_shl),
            Operation::ShiftRight => self.shift(a, b, u32::wrapping_shr),
            Operation::ShiftRightSigned => self.shift(a, b, |a, count| (a as i32).wrapping_shr(count) as u32),
            Operation::RotateLeft => self.shift(a, b, u32::rotate_left),
            Operation::RotateRight => self.shift(a, b, u32::rotate_right),
            Operation::Compare(domain, condition) => *compared.insert(compare(domain, condition, a, b)),
            Operation::Choose(Domain::Float, condition) => zip(a, b, |a, b| {
                let less = float(a).total_cmp(&float(b)).is_lt();
                if float(b).is_nan() || (!float(a).is_nan() && less == (condition == Condition::Less)) { a } else { b }
            }),
            Operation::Choose(domain, condition) => {
                let truths = compare(domain, condition, a, b);
                from_fn(|lane| a[lane] & truths[lane] | b[lane] & !truths[lane])
            }
            Operation::FloatAdd => zip(a, b, |a, b| (float(a) + float(b)).to_bits()),
            Operation::FloatMultiply => zip(a, b, |a, b| (float(a) * float(b)).to_bits()),
            Operation::FloatMultiplyAdd => fused(a.map(float), b.map(float), c.load(registers).map(float)),
            Operation::ToFloat(Domain::Signed) => a.map(|a| (a as i32 as f32).to_bits()),
            Operation::ToFloat(_) => a.map(|a| (a as f32).to_bits()),
            Operation::FromFloat(Domain::Signed) => a.map(|a| float(a) as i32 as u32),
            Operation::FromFloat(_) => a.map(|a| float(a) as u32),
        };
        if let Some(output) = &self.output {
            output.store(registers, enabled, result);
        }
        if self.upper_output.is_some() || self.condition.is_some() {
            self.finish(registers, enabled, result, compared);
        }
    }

    /// Writes what depends on the result as its type holds it: an accumulator's upper halves, and the flag.
    #[inline(always)]
    fn finish<const N: usize>(
        &self,
        registers: &mut Registers,
        enabled: u32,
        result: [u32; N],
        compared: Option<[u32; N]>,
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
        if let Some(condition) = self.condition {
            let domain = if signed { Domain::Signed } else { Domain::Unsigned };
            let truths = compared.unwrap_or_else(|| compare(domain, condition, aligned, [0; N]));
            self.gate.set_flags(registers, enabled, (0..N).fold(0, |flags, lane| flags | truths[lane] & 1 << lane));
        }
    }

    #[inline(always)]
    fn shift<const N: usize>(&self, values: [u32; N], counts: [u32; N], shift: impl Fn(u32, u32) -> u32) -> [u32; N] {
        // One count for all lanes is a single instruction on any host.
        match self.inputs[1].fetch {
            Fetch::Constant(_) | Fetch::Scalar(_) => values.map(|value| shift(value, counts[0])),
            _ => zip(values, counts, shift),
        }
    }
}

#[inline(always)]
fn zip<const N: usize>(a: [u32; N], b: [u32; N], combine: impl Fn(u32, u32) -> u32) -> [u32; N] {
    from_fn(|lane| combine(a[lane], b[lane]))
}

#[inline(always)]
fn blend<const N: usize>(mask: u32, set: [u32; N], clear: [u32; N]) -> [u32; N] {
    from_fn(|lane| {
        let chosen = 0u32.wrapping_sub((mask & 1 << lane != 0).into());
        set[lane] & chosen | clear[lane] & !chosen
    })
}

/// All ones in the lanes where the condition holds.
#[inline(always)]
fn compare<const N: usize>(domain: Domain, condition: Condition, a: [u32; N], b: [u32; N]) -> [u32; N] {
    #[inline(always)]
    fn test<T: PartialOrd + Copy, const N: usize>(condition: Condition, a: [T; N], b: [T; N]) -> [u32; N] {
        let mask = |truth: bool| 0u32.wrapping_sub(truth.into());
        match condition {
            Condition::Equal => from_fn(|lane| mask(a[lane] == b[lane])),
            Condition::NotEqual => from_fn(|lane| mask(a[lane] != b[lane])),
            Condition::Greater => from_fn(|lane| mask(a[lane] > b[lane])),
            Condition::GreaterOrEqual => from_fn(|lane| mask(a[lane] >= b[lane])),
            Condition::Less => from_fn(|lane| mask(a[lane] < b[lane])),
            _ => from_fn(|lane| mask(a[lane] <= b[lane])),
        }
    }
    match domain {
        Domain::Unsigned => test(condition, a, b),
        Domain::Signed => test(condition, a.map(u32::cast_signed), b.map(u32::cast_signed)),
        Domain::Float => test(condition, a.map(f32::from_bits), b.map(f32::from_bits)),
    }
}

/// `a + b * c` with one rounding. Going through a double is right unless that lands on a tie or among the denormals.
#[inline(always)]
fn fused<const N: usize>(a: [f32; N], b: [f32; N], c: [f32; N]) -> [u32; N] {
    let sums: [f64; N] = from_fn(|lane| f64::from(a[lane]) + f64::from(b[lane]) * f64::from(c[lane]));
    let doubtful = |sum: f64| {
        (sum.to_bits() as u32 & 0x1fff_ffff == 0x1000_0000) | ((sum.abs() < f32::MIN_POSITIVE.into()) & (sum != 0.0))
    };
    if sums.iter().fold(false, |any, &sum| any | doubtful(sum)) {
        return from_fn(|lane| b[lane].mul_add(c[lane], a[lane]).to_bits());
    }
    sums.map(|sum| (sum as f32).to_bits())
}

impl Elements {
    fn new(offset: usize, stride: u8, ty: Type) -> Option<Elements> {
        Some(Elements { offset: offset as u16, step: stride.checked_mul(ty.bytes() as u8)?, ty })
    }

    fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        let at = |lane: usize| usize::from(self.offset) + lane * usize::from(self.step);
        match self.ty {
            Type::UB => from_fn(|lane| registers.bytes[at(lane)].into()),
            Type::B => from_fn(|lane| registers.bytes[at(lane)] as i8 as u32),
            Type::W => from_fn(|lane| i16::from_le_bytes(registers.array(at(lane))) as u32),
            Type::UW | Type::HF => from_fn(|lane| u16::from_le_bytes(registers.array(at(lane))).into()),
            _ => from_fn(|lane| registers.dword(at(lane))),
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&self, registers: &mut Registers, enabled: u32, values: [u32; N]) {
        let (offset, bytes) = (usize::from(self.offset), self.ty.bytes() as usize);
        if bytes != 4 || (self.step != 4 && N > 1) {
            return self.scatter(registers, enabled, &values);
        }
        let whole = enabled == u32::MAX >> (32 - N);
        let values = if whole { values } else { blend(enabled, values, packed(registers, offset)) };
        registers.bytes[offset..offset + 4 * N].copy_from_slice(values.map(u32::to_le_bytes).as_flattened());
    }

    fn scatter(&self, registers: &mut Registers, enabled: u32, values: &[u32]) {
        for lane in lanes_of(enabled) {
            let offset = usize::from(self.offset) + lane * usize::from(self.step);
            registers.set_element(offset, self.ty.bytes() as usize, values[lane].into());
        }
    }
}

#[inline(always)]
fn packed<const N: usize>(registers: &Registers, offset: usize) -> [u32; N] {
    let (dwords, _) = registers.bytes[offset..offset + 4 * N].as_chunks();
    from_fn(|lane| u32::from_le_bytes(dwords[lane]))
}

impl Input {
    fn new(instruction: &Instruction, source: &Source, layout: &Layout) -> Option<Input> {
        let fetch = match source.operand {
            Operand::Immediate(bits) if source.ty == Type::W => Fetch::Constant(bits.get() as i16 as u32),
            Operand::Immediate(bits) => Fetch::Constant(bits.get() as u32),
            Operand::Register(register) => {
                let (offset, stride) =
                    (layout.locate(register, 0).ok()?.start, source.region.stride(instruction.lanes)?);
                match (source.ty.bytes(), stride) {
                    (4, 0) => Fetch::Scalar(offset as u16),
                    (4, 1) => Fetch::Packed(offset as u16),
                    _ => Fetch::Other(Elements::new(offset, stride, source.ty)?),
                }
            }
            Operand::Indirect(_) => return None,
        };
        let modifier = match (source.absolute, source.negate) {
            (false, false) => Modifier::None,
            (absolute, negate) if source.ty == Type::F => Modifier::Sign { absolute, negate },
            (false, true) if instruction.opcode.is_logic() => Modifier::Invert,
            (false, true) if !source.ty.is_float() => Modifier::Negate,
            _ => return None,
        };
        Some(Input { fetch, modifier, signed: source.ty.is_signed() })
    }

    #[inline(always)]
    fn load<const N: usize>(&self, registers: &Registers) -> [u32; N] {
        let values = match self.fetch {
            Fetch::Packed(offset) => packed(registers, offset.into()),
            Fetch::Constant(value) => [value; N],
            Fetch::Scalar(offset) => [registers.dword(offset.into()); N],
            Fetch::Other(elements) => elements.load(registers),
        };
        match self.modifier {
            Modifier::None => values,
            Modifier::Invert => values.map(|value| !value),
            Modifier::Negate => values.map(u32::wrapping_neg),
            Modifier::Sign { absolute, negate } => {
                values.map(|value| value & !(u32::from(absolute) << 31) ^ u32::from(negate) << 31)
            }
        }
    }

    #[inline(always)]
    fn widen(&self, value: u32) -> i64 {
        if self.signed { (value as i32).into() } else { value.into() }
    }
}

/// The domain in which a dword holds each of these sources' values exactly.
fn domain_of(sources: &[Source]) -> Option<Domain> {
    let small = |source: &Source| source.bits().is_some_and(|bits| bits >> (8 * source.ty.bytes() - 1) == 0);
    if sources.iter().all(|source| source.ty == Type::F) {
        Some(Domain::Float)
    } else if sources.iter().any(|source| source.ty.is_float()) {
        None
    } else if sources.iter().all(|source| source.ty != Type::UD || small(source)) {
        Some(Domain::Signed)
    } else {
        let unsigned = |source: &Source| !source.negate && (!source.ty.is_signed() || small(source));
        sources.iter().all(unsigned).then_some(Domain::Unsigned)
    }
}

fn operation_of(instruction: &Instruction) -> Option<Operation> {
    let (sources, result) = (instruction.used_sources(), instruction.destination.ty);
    let types = || sources.iter().map(|source| source.ty).chain([result]);
    let unusual = |ty: Type| ty.bytes() == 8 || ty.is_packed_vector() || ty == Type::BF;
    let carries = matches!(instruction.opcode, Opcode::Addc | Opcode::Subb);
    if instruction.saturate
        || types().any(unusual)
        || matches!(instruction.condition, Some(Condition::Overflow | Condition::Unordered))
        || (instruction.writes_accumulator != carries && instruction.opcode != Opcode::Mach)
    {
        return None;
    }
    let (integers, floats) = (types().all(|ty| !ty.is_float()), types().all(|ty| ty == Type::F));
    let copies = integers || types().all(|ty| ty == result);
    let unmodified = sources.iter().all(|source| !source.negate);
    let first = sources.first()?;
    let in_accumulator = instruction.destination.operand.is_in(File::Accumulator);
    Some(match (instruction.opcode, instruction.condition) {
        (Opcode::Mov, _) if copies => Operation::Move,
        (Opcode::Mov, _) if result == Type::F && !first.ty.is_float() => Operation::ToFloat(domain_of(sources)?),
        (Opcode::Mov, _) if first.ty == Type::F && result == Type::D => Operation::FromFloat(Domain::Signed),
        (Opcode::Mov, _) if first.ty == Type::F && result == Type::UD => Operation::FromFloat(Domain::Unsigned),
        (Opcode::Sel, None) if copies => Operation::Select,
        (Opcode::Sel, Some(condition @ (Condition::Less | Condition::GreaterOrEqual)))
            if (integers || floats) && instruction.predicate.is_none() =>
        {
            Operation::Choose(domain_of(sources)?, condition)
        }
        (Opcode::Cmp, Some(condition)) => Operation::Compare(domain_of(sources)?, condition),
        (Opcode::Add, _) if floats => Operation::FloatAdd,
        (Opcode::Mul, _) if floats => Operation::FloatMultiply,
        (Opcode::Mad, _) if floats => Operation::FloatMultiplyAdd,
        _ if !integers => return None,
        (Opcode::Add, _) => Operation::Add,
        (Opcode::Add3, _) => Operation::Add3,
        (Opcode::Mul, _) if !in_accumulator => Operation::Multiply,
        (Opcode::Mul, None) if unmodified && result.bytes() == 4 && sources[1].ty.bytes() < 4 => {
            Operation::MultiplyWide
        }
        (Opcode::Mad, _) => Operation::MultiplyAdd,
        (Opcode::Mach, _) if unmodified => Operation::FinishProduct { upper: instruction.writes_accumulator },
        (Opcode::Addc, _) => Operation::AddWithCarry,
        (Opcode::Subb, _) => Operation::SubtractWithBorrow,
        (Opcode::Not, _) => Operation::Not,
        (Opcode::And, _) => Operation::And,
        (Opcode::Or, _) => Operation::Or,
        (Opcode::Xor, _) => Operation::Xor,
        (Opcode::Shl, _) => Operation::ShiftLeft,
        (Opcode::Shr, _) => Operation::ShiftRight,
        (Opcode::Asr, _) if first.ty != Type::UD => Operation::ShiftRightSigned,
        (Opcode::Asr, _) if !first.negate => Operation::ShiftRight,
        (Opcode::Rol, _) if first.ty.bytes() == 4 => Operation::RotateLeft,
        (Opcode::Ror, _) if first.ty.bytes() == 4 => Operation::RotateRight,
        _ => match instruction.detail {
            Detail::Boolean(table) => Operation::Boolean(table),
            _ => return None,
        },
    })
}

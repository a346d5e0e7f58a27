//! Any arithmetic instruction, one lane at a time.
//!
//! Integers are computed without bounds and then cut or clamped to the destination's type. An integer accumulator has
//! twice its type's width, and keeps the upper halves in the accumulator register after it.

use std::cmp::Ordering;

use xebec_isa::{Condition, Destination, File, Instruction, Opcode, Operand, Region, Source, Type};

use super::double;
use super::float::{self, Mode};
use super::operations::{self, holds};
use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::{Gate, lanes_of};
use crate::registers::{CONTROL, Layout, Registers};

#[derive(Clone, Copy, Debug)]
enum Value {
    Integer(i128),
    Float(f64),
    /// A float that is only copied: a NaN keeps its bits, and a denormal is not flushed.
    Copied(u64),
}

/// What one lane is about to write.
#[derive(Clone, Copy)]
struct Lane {
    result: Value,
    for_accumulator: Value,
    /// The outcome of a `cmp`, or a macro's early out.
    compared: Option<bool>,
}

/// Executes an instruction whose operands [`Footprint`](crate::scoreboard::Footprint) has found in range.
pub(crate) fn execute(instruction: &Instruction, layout: &Layout, registers: &mut Registers, active: u32) -> Executed {
    let gate = Gate::new(instruction);
    let passing = gate.passing(registers);
    let enabled = gate.running(active) & if instruction.opcode == Opcode::Sel { u32::MAX } else { passing };
    let mut alu = Alu { instruction, layout, mode: Mode(registers.dword(CONTROL)), registers };
    if instruction.opcode == Opcode::Math {
        alu.mode = alu.mode.nearest();
    }
    // Every lane reads before any writes.
    let mut lanes = [None; 32];
    for lane in lanes_of(enabled) {
        lanes[lane] = Some(alu.compute(lane as u32, passing >> lane & 1 == 1)?);
    }
    let mut flags = 0;
    for (lane, computed) in lanes.iter().enumerate().take(instruction.lanes.into()) {
        if let Some(computed) = computed {
            flags |= u32::from(alu.write(lane as u32, computed)?) << lane;
        }
    }
    if instruction.writes_flag() {
        gate.set_flags(registers, enabled, flags);
    }
    Ok(())
}

struct Alu<'a> {
    instruction: &'a Instruction,
    layout: &'a Layout,
    registers: &'a mut Registers,
    mode: Mode,
}

impl Alu<'_> {
    fn compute(&self, lane: u32, passing: bool) -> Executed<Lane> {
        let instruction = self.instruction;
        let mut bits = [0; 3];
        let mut values = [Value::Integer(0); 3];
        for (index, source) in instruction.used_sources().iter().enumerate() {
            bits[index] = self.read(source, lane)?;
            values[index] = self.value(source, bits[index])?;
        }
        let plain = |result| Ok(Lane { result, for_accumulator: result, compared: None });
        let copy = |index: usize| {
            let source = &instruction.sources[index];
            let unchanged = !(source.negate || source.absolute || instruction.saturate);
            let copied = unchanged && source.ty.is_float() && source.ty == instruction.destination.ty;
            plain(if copied { Value::Copied(bits[index]) } else { values[index] })
        };
        let [a, b, c] = values;
        match (instruction.opcode, instruction.condition) {
            (Opcode::Mov, _) => copy(0),
            (Opcode::Sel, None) => copy(usize::from(!passing)),
            (Opcode::Sel, Some(condition)) => plain(if a.is_chosen_over(b, condition) { a } else { b }),
            (Opcode::Csel, Some(condition)) => copy(usize::from(!holds(condition, c.order(Value::Integer(0))))),
            (Opcode::Cmp | Opcode::Cmpn, Some(condition)) => {
                let by_nan = instruction.opcode == Opcode::Cmpn && b.as_float().is_nan();
                let truth = if by_nan { condition != Condition::NotEqual } else { holds(condition, a.order(b)) };
                let result = Value::Copied(if truth { u64::MAX } else { 0 });
                Ok(Lane { result, for_accumulator: result, compared: Some(truth) })
            }
            _ => {
                let uses_accumulator = matches!(instruction.opcode, Opcode::Mac | Opcode::Mach);
                let accumulator = if uses_accumulator { self.read_accumulator(lane)? } else { Value::Integer(0) };
                if let [Value::Integer(a), Value::Integer(b), Value::Integer(c), Value::Integer(accumulator)] =
                    [a, b, c, accumulator]
                {
                    let (result, kept) = operations::integer(instruction, [a, b, c], accumulator)?;
                    return Ok(Lane {
                        result: Value::Integer(result),
                        for_accumulator: Value::Integer(kept),
                        compared: None,
                    });
                }
                let floats = values.map(Value::as_float);
                if let Some((number, is_final)) = double::first_step(instruction, floats[0], floats[1]) {
                    let result = Value::Float(number);
                    return Ok(Lane { result, for_accumulator: result, compared: Some(is_final) });
                }
                if instruction.destination.ty == Type::DF
                    && let Some(result) =
                        double::arithmetic(instruction.opcode, floats, accumulator.as_float(), self.mode)
                {
                    return plain(Value::Float(result));
                }
                let result = operations::float(instruction, floats, accumulator.as_float(), self.mode)?;
                plain(Value::Float(match (self.registers.random_rounding, instruction.destination.ty) {
                    (Some(seed), Type::F) if !instruction.is_macro() => {
                        float::round_at_random(result, instruction.opcode == Opcode::Math, seed)
                    }
                    _ => result,
                }))
            }
        }
    }

    #[inline(always)]
    fn place(&self, operand: Operand, region: Region, ty: Type, lane: u32) -> Executed<Option<usize>> {
        Ok(match operand {
            Operand::Indirect(place) => Some(self.registers.follow(self.layout, place, region, ty, lane)?),
            Operand::Register(register) if register.file != File::Null => {
                let element = if region.width == 1 { lane * u32::from(region.vertical) } else { region.element(lane) };
                Some(self.layout.offset_of(register) + (element * ty.bytes()) as usize)
            }
            _ => None,
        })
    }

    fn read(&self, source: &Source, lane: u32) -> Executed<u64> {
        let place = self.place(source.operand, source.region, source.ty, lane)?;
        let bits = source.bits().unwrap_or(0);
        // A packed immediate lies over the destination, gaps included: for two dwords, IGC writes 0 and 4 as 0x400.
        let Destination { stride, ty: result, .. } = self.instruction.destination;
        let lane = lane * (u32::from(stride) * result.bytes() / source.ty.bytes()).max(1);
        Ok(match (place, source.ty) {
            (Some(offset), ty) => self.registers.element(offset, ty.bytes() as usize),
            (None, Type::UV) => bits >> (lane % 8 * 4) & 15,
            (None, Type::V) => ((bits >> (lane % 8 * 4) << 60) as i64 >> 60) as u64,
            (None, Type::VF) => float::from_packed((bits >> (lane % 4 * 8)) as u8).into(),
            (None, _) => bits,
        })
    }

    /// The number that a source's bits stand for, after its modifiers.
    fn value(&self, source: &Source, bits: u64) -> Executed<Value> {
        if source.ty.is_float() {
            self.check_float()?;
            let number = self.mode.decode(source.ty, bits);
            let number = if source.absolute { number.abs() } else { number };
            return Ok(Value::Float(if source.negate { -number } else { number }));
        }
        let number = extend(source.ty, bits);
        if self.instruction.opcode.is_logic() {
            return Ok(Value::Integer(if source.negate { !number } else { number }));
        }
        let number = if source.absolute { number.abs() } else { number };
        Ok(Value::Integer(match source.ty {
            // The least dword is its own negation (Mesa, the lowering of `ISUB_SAT`). Narrower types are widened first.
            Type::D | Type::Q if source.negate => extend(source.ty, -number as u64),
            _ if source.negate => -number,
            _ => number,
        }))
    }

    fn check_float(&self) -> Executed {
        if self.mode.is_alternative() {
            trap(FaultKind::Unsupported, "the alternative floating-point mode")
        } else {
            Ok(())
        }
    }

    fn implied_accumulator(&self) -> Destination {
        let operand = Operand::Register(self.layout.implied_accumulator(self.instruction));
        Destination { operand, ..self.instruction.destination }
    }

    fn read_accumulator(&self, lane: u32) -> Executed<Value> {
        let Destination { operand, stride, ty } = self.implied_accumulator();
        let offset = self.place(operand, Region::strided(stride), ty, lane)?.unwrap_or_default();
        let bytes = ty.bytes() as usize;
        let low = self.registers.element(offset, bytes);
        if ty.is_float() {
            return Ok(Value::Float(self.mode.decode(ty, low)));
        }
        let unused = 64 - 8 * bytes;
        let high = (self.registers.element(offset + self.layout.register_bytes, bytes) << unused) as i64 >> unused;
        Ok(Value::Integer(i128::from(high) << (8 * bytes) | i128::from(low)))
    }

    /// Writes one lane's results, and returns its condition.
    fn write(&mut self, lane: u32, computed: &Lane) -> Executed<bool> {
        let instruction = self.instruction;
        if instruction.writes_accumulator {
            self.store(self.implied_accumulator(), lane, computed.for_accumulator)?;
        }
        let (ty, bits) = (instruction.destination.ty, self.store(instruction.destination, lane, computed.result)?);
        // A condition tests the result as it is written, after conversion and saturation.
        Ok(match (computed.compared, instruction.condition, computed.result) {
            (Some(truth), ..) => truth,
            (_, None, _) => false,
            (_, Some(Condition::Overflow), Value::Integer(exact)) if !ty.is_float() => {
                exact != extend(ty, exact as u64)
            }
            (_, Some(Condition::Overflow), exact) => {
                exact.as_float().is_finite() && self.mode.decode(ty, bits).is_infinite()
            }
            (_, Some(condition), _) if ty.is_float() => holds(condition, self.mode.decode(ty, bits).partial_cmp(&0.0)),
            (_, Some(condition), _) => holds(condition, Some(extend(ty, bits).cmp(&0))),
        })
    }

    fn store(&mut self, destination: Destination, lane: u32, value: Value) -> Executed<u64> {
        let Destination { operand, stride, ty } = destination;
        let bits = self.convert(ty, value)?;
        let Some(offset) = self.place(operand, Region::strided(stride), ty, lane)? else { return Ok(bits) };
        let bytes = ty.bytes() as usize;
        self.registers.set_element(offset, bytes, bits);
        if operand.is_in(File::Accumulator) && !ty.is_float() {
            let whole = match (self.instruction.opcode, value) {
                (Opcode::Mul | Opcode::Mac | Opcode::Mach, Value::Integer(product)) => product,
                _ => extend(ty, bits),
            };
            self.registers.set_element(offset + self.layout.register_bytes, bytes, (whole >> (8 * bytes)) as u64);
        }
        Ok(bits)
    }

    fn convert(&self, ty: Type, value: Value) -> Executed<u64> {
        let saturate = self.instruction.saturate;
        let bits = 8 * ty.bytes() - u32::from(ty.is_signed());
        let (least, most) = (if ty.is_signed() { -1 << bits } else { 0 }, (1i128 << bits) - 1);
        Ok(match value {
            Value::Copied(bits) => bits,
            _ if ty.is_float() => {
                self.check_float()?;
                let number = match value {
                    Value::Integer(number) if ty == Type::DF => double::from_integer(number, self.mode),
                    _ => value.as_float(),
                };
                let clamped = if number > 0.0 { number.min(1.0) } else { 0.0 };
                self.mode.encode(ty, if saturate { clamped } else { number })
            }
            Value::Integer(number) if !saturate => number as u64,
            Value::Integer(number) => number.clamp(least, most) as u64,
            // Always toward zero and clamped; a NaN gives 0.
            Value::Float(number) => (number as i128).clamp(least, most) as u64,
        })
    }
}

/// The integer in the low bits of `bits`.
fn extend(ty: Type, bits: u64) -> i128 {
    let unused = 64 - 8 * ty.bytes();
    if ty.is_signed() { ((bits << unused) as i64 >> unused).into() } else { (bits << unused >> unused).into() }
}

impl Value {
    fn as_float(self) -> f64 {
        match self {
            Value::Integer(number) => float::from_integer(number),
            Value::Float(number) => number,
            Value::Copied(bits) => f32::from_bits(bits as u32).into(),
        }
    }

    fn order(self, other: Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Integer(a), Value::Integer(b)) => Some(a.cmp(&b)),
            _ => self.as_float().partial_cmp(&other.as_float()),
        }
    }

    /// Whether `sel` takes this value. As a minimum or maximum it avoids a NaN, and puts -0 below +0.
    fn is_chosen_over(self, other: Value, condition: Condition) -> bool {
        match (self, other, condition) {
            (Value::Float(a), Value::Float(b), Condition::Less | Condition::GreaterOrEqual) => {
                b.is_nan() || (!a.is_nan() && holds(condition, Some(a.total_cmp(&b))))
            }
            _ => holds(condition, self.order(other)),
        }
    }
}

//! Expands a function, and runs it on a math unit that is as wrong as `docs/builtins.md` lets it be.

use xebec_builtins::{LateExpander, Options, expand_doubles, expand_early};
use xebec_ir::{
    AddressSpace, Binary, Builder, Builtin, Cast, Flags, Function, Id, Module, Op, Parameter, Query, Refusal, Rewrite,
    Terminator, Type, Unary, Value, evaluate, verify_function,
};

pub const POINTER: Type = Type::pointer(AddressSpace::Global);

/// More blocks than any expansion runs.
const MOST_BLOCKS: usize = 10_000;

pub fn vector(element: Type, lanes: usize) -> Type {
    if lanes == 1 { element } else { Type::Vector(element.scalar().unwrap(), lanes as u8) }
}

/// A function of these parameters that returns what `body` builds from them.
pub fn function(parameters: &[Type], body: impl FnOnce(&mut Builder, &[Value]) -> Value) -> Function {
    let mut function = Function::new("f", parameters.iter().map(|&ty| Parameter::new(ty)).collect(), Type::Void);
    let parameters: Vec<Value> = (0..parameters.len()).map(|index| function.parameter(index)).collect();
    let block = function.add_block();
    let mut builder = Builder::new(&mut function, block);
    let result = body(&mut builder, &parameters);
    builder.function.result = builder.ty(result);
    builder.terminate(Terminator::Return((builder.ty(result) != Type::Void).then_some(result)));
    function
}

pub fn single(op: Op, result: Type, parameters: &[Type], flags: Flags) -> Function {
    function(parameters, |builder, operands| builder.push_with(op, result, operands, flags))
}

pub fn expand(mut function: Function, options: Options) -> Result<Function, Refusal> {
    let verify = |function: &Function| verify_function(&Module::default(), function).unwrap();
    verify(&function);
    function.rewrite(expand_early)?;
    verify(&function);
    assert_eq!(function.layout.len(), 1, "the early stage adds no blocks");
    function.rewrite_all(split_vectors);
    expand_doubles(&mut function, false);
    let mut late = LateExpander::new(options);
    function.rewrite(|builder, value| late.expand(builder, value))?;
    verify(&function);
    function.instructions().for_each(|value| assert!(is_accepted(&function, value), "{:?}", function[value]));
    Ok(function)
}

fn split_vectors(builder: &mut Builder, value: Value) -> Rewrite {
    let instruction = builder.function[value].clone();
    if !instruction.ty.is_vector() || matches!(instruction.op, Op::Build | Op::Load(_)) {
        return Rewrite::Keep;
    }
    let mut elements = Vec::new();
    for lane in 0..instruction.ty.lanes() {
        let operands: Vec<Value> = instruction.operands.iter().map(|&operand| builder.extract(operand, lane)).collect();
        elements.push(builder.push_with(instruction.op, instruction.ty.element(), &operands, instruction.flags));
    }
    Rewrite::Replace(builder.push(Op::Build, instruction.ty, &elements))
}

/// Whether the code generator takes this arithmetic, once 64-bit integers are split.
fn is_accepted(function: &Function, value: Value) -> bool {
    use Binary::*;
    let (ty, from) = (function.ty(value), function[value].operands.first().map(|&operand| function.ty(operand)));
    match function[value].op {
        Op::Builtin(_) | Op::Binary(UDiv | SDiv | URem | SRem | FDiv | FRem) => false,
        Op::Binary(UMulHigh | SMulHigh) => ty == Type::I32,
        Op::Unary(Unary::Abs | Unary::FAbs | Unary::FNeg | Unary::Saturate) => true,
        Op::Binary(RotateLeft) | Op::Unary(_) => ty.bits() >= 32,
        Op::Cast(Cast::FloatToSigned | Cast::FloatToUnsigned) => (from, ty) == (Some(Type::F32), Type::I32),
        Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat) => {
            ty == Type::F32 && matches!(from, Some(Type::I8 | Type::I16 | Type::I32))
        }
        _ => true,
    }
}

/// The distance between floats of that width near `value`. At a power of two it is the smaller one, as OpenCL has it.
pub fn ulp(bits: u32, value: f64) -> f64 {
    let (precision, least) = if bits == 16 { (11, -24) } else { (24, -149) };
    libm::scalbn(1.0, (libm::ilogb(value.abs().next_down().max(1e-300)) + 1 - precision).max(least))
}

pub struct Machine {
    pub function: Function,
    /// A pointer is an index into this.
    pub memory: Vec<u8>,
    /// Whether the math unit errs at all.
    pub inexact: bool,
    pub answer: Box<dyn Fn(Query) -> u32>,
    registers: Vec<[u64; 16]>,
    random: fastrand::Rng,
}

impl Machine {
    pub fn new(function: Function, options: Options) -> Self {
        let function = expand(function, options).unwrap();
        let constant = |value| [function.constant_bits(value).unwrap_or(0); 16];
        let registers = function.values.ids().map(constant).collect();
        let answer = Box::new(|query| panic!("{query:?}"));
        Self { function, memory: vec![0; 512], inexact: true, answer, registers, random: fastrand::Rng::with_seed(1) }
    }

    pub fn of(op: Op, result: Type, parameters: &[Type]) -> Self {
        Self::new(single(op, result, parameters, Flags::empty()), Options::default())
    }

    pub fn builtin(builtin: Builtin, result: Type, parameters: &[Type]) -> Self {
        Self::of(Op::Builtin(builtin), result, parameters)
    }

    /// The instructions, without those that only rename bits.
    pub fn size(&self) -> usize {
        self.function.instructions().filter(|&value| self.function[value].op != Op::Cast(Cast::Bits)).count()
    }

    pub fn run(&mut self, arguments: &[u64]) -> u64 {
        self.run_vectors(arguments)[0]
    }

    /// The arguments are all the parameters' elements in a row.
    pub fn run_vectors(&mut self, mut arguments: &[u64]) -> &[u64] {
        for index in 0..self.function.parameters.len() {
            let parameter = self.function.parameter(index);
            let elements = arguments.split_off(..self.function.ty(parameter).lanes()).unwrap();
            self.registers[parameter.index()][..elements.len()].copy_from_slice(elements);
        }
        let (mut from, mut block) = (None, self.function.entry());
        for _ in 0..MOST_BLOCKS {
            if let Some(from) = from {
                let edge = self.function.predecessor_index(from, block);
                let incoming = |phi: Value| (phi, self.read(self.function[phi].operands[edge]));
                for (phi, bits) in self.function.phis(block).map(incoming).collect::<Vec<_>>() {
                    self.registers[phi.index()][0] = bits;
                }
            }
            for index in 0..self.function[block].instructions.len() {
                self.step(self.function[block].instructions[index]);
            }
            from = Some(block);
            block = match self.function[block].terminator {
                Terminator::Jump(target) => target,
                Terminator::Branch { condition, if_true, if_false } => {
                    [if_false, if_true][self.read(condition) as usize]
                }
                Terminator::Return(Some(value)) => {
                    return &self.registers[value.index()][..self.function.result.lanes()];
                }
                _ => return &[],
            };
        }
        panic!("the loop does not end");
    }

    fn read(&self, value: Value) -> u64 {
        self.registers[value.index()][0]
    }

    pub fn load(&self, ty: Type, address: usize) -> u64 {
        self.memory[address..][..ty.bits() as usize / 8].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
    }

    fn step(&mut self, value: Value) {
        let instruction = &self.function[value];
        let (op, ty, operands) = (instruction.op, instruction.ty, &instruction.operands[..]);
        let bits: [u64; 3] = std::array::from_fn(|index| operands.get(index).map_or(0, |&operand| self.read(operand)));
        let [x, y, z] = bits.map(|bits| f32::from_bits(bits as u32));
        let result = match op {
            Op::Phi => return,
            // The host is much faster than the soft floats of `evaluate`.
            Op::Fma if ty == Type::F32 => x.mul_add(y, z).to_bits().into(),
            Op::Binary(Binary::FAdd) if ty == Type::F32 => (x + y).to_bits().into(),
            Op::Binary(Binary::FSub) if ty == Type::F32 => (x - y).to_bits().into(),
            Op::Binary(Binary::FMul) if ty == Type::F32 => (x * y).to_bits().into(),
            Op::Unary(unary) if let Some((exact, bound)) = math_unit(unary, x.into()) => {
                let direction = if self.inexact { self.random.i8(-1..=1) } else { 0 };
                furthest(exact, bound * f64::from(direction)).to_bits().into()
            }
            Op::Query(query) => (self.answer)(query).into(),
            Op::Offset(stride) => bits[0].wrapping_add(bits[1].wrapping_mul(stride)),
            Op::ExtractElement => {
                self.registers[operands[0].index()][..self.function.ty(operands[0]).lanes()][bits[1] as usize]
            }
            Op::Build => {
                for (lane, &operand) in operands.iter().enumerate() {
                    self.registers[value.index()][lane] = self.read(operand);
                }
                return;
            }
            Op::Load(access) => {
                assert!(bits[0].is_multiple_of(access.align().into()));
                for lane in 0..ty.lanes() {
                    self.registers[value.index()][lane] =
                        self.load(ty, bits[0] as usize + lane * ty.bits() as usize / 8);
                }
                return;
            }
            Op::Store(access) => {
                assert!(bits[1].is_multiple_of(access.align().into()));
                let ty = self.function.ty(operands[0]);
                let elements = self.registers[operands[0].index()][..ty.lanes()].iter();
                let bytes = elements.flat_map(|element| element.to_le_bytes().into_iter().take(ty.bits() as usize / 8));
                bytes.enumerate().for_each(|(offset, byte)| self.memory[bits[1] as usize + offset] = byte);
                return;
            }
            _ => evaluate::scalar(op, ty, self.function.ty(operands[0]), &bits[..operands.len()])
                .unwrap_or_else(|| panic!("{op:?} of {bits:x?} is undefined")),
        };
        self.registers[value.index()][0] = result;
    }
}

/// The exact result of an operation of the math unit, and how far from it the unit may be.
fn math_unit(op: Unary, x: f64) -> Option<(f64, f64)> {
    let within = |ulps: f64, exact: f64| (exact, ulps * ulp(32, exact));
    let (exact, bound) = match op {
        Unary::NativeReciprocal => within(1.0, 1.0 / x),
        Unary::NativeSqrt => within(3.0, x.sqrt()),
        Unary::NativeRsqrt => within(2.0, 1.0 / x.sqrt()),
        Unary::NativeExp2 => within(2.0, libm::exp2(x)),
        Unary::NativeLog2 => (libm::log2(x), libm::log2(x).abs().max(1.0) / f64::from(1 << 21)),
        Unary::NativeSin => (libm::sin(x), 1.0 / 2048.0),
        Unary::NativeCos => (libm::cos(x), 1.0 / 2048.0),
        _ => return None,
    };
    let special = x == 0.0 || exact.abs() < 1e-46 || !(exact as f32).is_finite();
    Some((exact, if special { 0.0 } else { bound }))
}

/// The float that is furthest from `exact` toward `exact + error`, without passing that or changing sign.
fn furthest(exact: f64, error: f64) -> f32 {
    let (limit, nearest) = (exact + error, (exact + error) as f32);
    let within = match nearest {
        _ if error > 0.0 && f64::from(nearest) > limit => nearest.next_down(),
        _ if error < 0.0 && f64::from(nearest) < limit => nearest.next_up(),
        _ => nearest,
    };
    if within.is_sign_negative() == exact.is_sign_negative() { within } else { 0_f32.copysign(exact as f32) }
}

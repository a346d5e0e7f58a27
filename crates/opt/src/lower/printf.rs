//! `printf` appends a record to a buffer, which the driver formats on the host when the kernel has ended.
//!
//! The layout is that which NEO's `print_formatter.cpp` reads. The buffer's first dword is the offset of its first free
//! byte. A record is the format's address, then for each conversion a tag, a vector's length, and the value.
//!
//! The driver reads strings by their addresses on the host. [`Segment::Strings`] is a copy of the constants that stays
//! there, so a string has the same offset in both, however the code has come by its pointer.

use xebec_ir::{
    Access, AddressSpace, Atomic, AtomicOp, Binary, Builder, Builtin, Cast, Contents, Function, IntPredicate, Op,
    Ordering, Query, Refusal, Rewrite, Scope, Segment, Surface, Type, Value,
};

use super::bits::join_inputs;
use crate::Optimizer;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-printf",
    summary: "Makes `printf` append a record to the driver's buffer",
    run: |unit, optimizer| {
        const PRINTF: Op = Op::Builtin(Builtin::Printf);
        if !super::has(&unit.function, Contents::PRINTF, |instruction| instruction.op == PRINTF) {
            return Ok(());
        }
        unit.function.rewrite(|builder, value| match builder.function[value].op {
            PRINTF => lower(builder, value, optimizer).map(Rewrite::Replace),
            _ => Ok(Rewrite::Keep),
        })
    },
};

/// `CL_DEVICE_PRINTF_BUFFER_SIZE` of Intel's driver, which does not tell the kernel.
const BUFFER_BYTES: u32 = 4 << 20;
/// The longest format. It is read again for each call.
const MAX_FORMAT_BYTES: usize = 1 << 16;
/// The most conversions that may lack an argument. Each is given a zero, which takes code.
const MAX_MISSING_ARGUMENTS: usize = 64;

/// NEO's `PrintfDataType`.
#[derive(Clone, Copy)]
enum Tag {
    Byte = 1,
    Short,
    Int,
    Float,
    String,
    Long,
    Pointer,
    Double,
    Bytes,
    Shorts,
    Ints,
    Longs,
    Floats,
    Doubles,
}

#[inline(never)]
fn lower(builder: &mut Builder, call: Value, optimizer: &Optimizer) -> Result<Value, Refusal> {
    let operands = builder.function[call].operands.clone();
    let (format, arguments) = (operands[0], &operands[1..]);
    let text = match place(builder.function, format, optimizer) {
        Place::Constant(offset) => optimizer.segments.constant.bytes[offset..].split(|&byte| byte == 0).next(),
        Place::Unknown => None,
        Place::Variable => {
            let reason = "the format of `printf` must be a constant string";
            return Err(Refusal::new(builder.function, builder.position, reason));
        }
    };
    if let Some(text) = text {
        check_format(text, arguments.len())
            .map_err(|reason| Refusal::new(builder.function, builder.position, reason))?;
    }
    let mut record = Record { builder, optimizer, dwords: Vec::new() };
    let (address, has_format) = record.on_host(format);
    record.push(address);
    match text {
        // The driver finds the next record only if this one has exactly what its format asks for.
        Some(text) => {
            for (index, conversion) in conversions(text).enumerate() {
                match (conversion, arguments.get(index).copied()) {
                    (b's', argument) => record.string(argument),
                    (_, Some(argument)) => record.number(argument),
                    (_, None) => {
                        let zero = record.builder.i32(0);
                        record.number(zero);
                    }
                }
            }
        }
        None => arguments.iter().for_each(|&argument| record.string_or_number(argument)),
    }
    let dwords = record.dwords;
    Ok(append(builder, &dwords, has_format))
}

fn check_format(format: &[u8], arguments: usize) -> Result<(), String> {
    if format.len() > MAX_FORMAT_BYTES {
        return Err(format!("the format of `printf` has {} bytes; the limit is {MAX_FORMAT_BYTES}", format.len()));
    }
    match conversions(format).count().saturating_sub(arguments) {
        ..=MAX_MISSING_ARGUMENTS => Ok(()),
        missing => {
            Err(format!("{missing} conversions of `printf` have no argument; the limit is {MAX_MISSING_ARGUMENTS}"))
        }
    }
}

/// The letter that ends each conversion, or 0 if the format ends first.
fn conversions(format: &[u8]) -> impl Iterator<Item = u8> {
    let mut bytes = format.iter().copied().peekable();
    std::iter::from_fn(move || {
        loop {
            bytes.find(|&byte| byte == b'%')?;
            if bytes.next_if_eq(&b'%').is_none() {
                return Some(bytes.find(|byte| b"diouxXaAeEfFgGscp".contains(byte)).unwrap_or(0));
            }
        }
    })
}

/// What a pointer is seen to point into.
enum Place {
    /// The constant segment, at this offset.
    Constant(usize),
    Variable,
    Unknown,
}

fn place(function: &Function, mut pointer: Value, optimizer: &Optimizer) -> Place {
    let mut offset = 0_u64;
    loop {
        let instruction = &function[pointer];
        match instruction.op {
            Op::Cast(Cast::AddressSpace) => {}
            Op::Offset(stride) if let Some(bits) = function.constant_bits(instruction.operands[1]) => {
                let index = xebec_ir::evaluate::sign_extend(function.ty(instruction.operands[1]).bits(), bits);
                offset = offset.wrapping_add(stride.wrapping_mul(index as u64));
            }
            Op::Global(id) if let Some((Segment::Constant, start)) = optimizer.places[id] => {
                let is_inside = offset < optimizer.module.globals[id].size;
                return if is_inside { Place::Constant((start + offset) as usize) } else { Place::Unknown };
            }
            Op::Global(_) | Op::Alloca { .. } => return Place::Variable,
            _ => return Place::Unknown,
        }
        pointer = instruction.operands[0];
    }
}

struct Record<'a, 'b> {
    builder: &'a mut Builder<'b>,
    optimizer: &'a Optimizer,
    dwords: Vec<Value>,
}

impl Record<'_, '_> {
    /// Adds an `i32` or an `i64`.
    fn push(&mut self, bits: Value) {
        self.dwords.push(self.builder.resize(bits, Type::I32, false));
        if self.builder.ty(bits) == Type::I64 {
            let high = self.builder.binary_constant(Binary::LShr, bits, 32);
            self.dwords.push(self.builder.resize(high, Type::I32, false));
        }
    }

    fn push_constant(&mut self, dword: u32) {
        self.dwords.push(self.builder.i32(dword));
    }

    fn segment(&mut self, segment: Segment) -> Value {
        join_inputs(self.builder, [false, true].map(|high| Op::SegmentAddress { segment, high }))
    }

    /// The host's address of a string, and whether it has one. Any other gets that of the zero after the copy.
    fn on_host(&mut self, pointer: Value) -> (Value, Value) {
        let end = self.builder.constant(Type::I64, self.optimizer.segments.constant.bytes.len() as u64);
        let offset = match place(self.builder.function, pointer, self.optimizer) {
            Place::Constant(offset) => self.builder.constant(Type::I64, offset as u64),
            _ => {
                let bits = self.builder.cast(Cast::PointerToInt, pointer, Type::I64);
                let start = self.segment(Segment::Constant);
                self.builder.sub(bits, start)
            }
        };
        let is_inside = self.builder.compare(IntPredicate::Ult, offset, end);
        let (start, offset) = (self.segment(Segment::Strings), self.builder.select(is_inside, offset, end));
        (self.builder.add(start, offset), is_inside)
    }

    fn is_pointer(&self, value: Value) -> bool {
        let ty = self.builder.ty(value);
        !ty.is_vector() && ty.address_space().is_some()
    }

    fn string(&mut self, argument: Option<Value>) {
        let pointer = argument.filter(|&argument| self.is_pointer(argument));
        let pointer = pointer.unwrap_or_else(|| self.builder.constant(Type::pointer(AddressSpace::Constant), 0));
        let (address, _) = self.on_host(pointer);
        self.push_constant(Tag::String as u32);
        self.push(address);
    }

    /// For a format that is chosen as the kernel runs. The driver takes a pointer's tag for `%s` as well as for `%p`.
    fn string_or_number(&mut self, argument: Value) {
        if !self.is_pointer(argument) {
            return self.number(argument);
        }
        let (address, is_constant) = self.on_host(argument);
        let bits = self.builder.cast(Cast::PointerToInt, argument, Type::I64);
        let chosen = self.builder.select(is_constant, address, bits);
        self.push_constant(Tag::Pointer as u32);
        self.push(chosen);
    }

    fn number(&mut self, mut argument: Value) {
        // C widens a float to a double, and the driver does so again.
        while self.builder.function[argument].op == Op::Cast(Cast::FloatExtend) {
            argument = self.builder.function[argument].operands[0];
        }
        let ty = self.builder.ty(argument);
        let (alone, in_vector, bits) = match ty.bits() {
            _ if ty.element().address_space().is_some() => (Tag::Pointer, Tag::Longs, 64),
            64 if ty.is_float() => (Tag::Double, Tag::Doubles, 64),
            _ if ty.is_float() => (Tag::Float, Tag::Floats, 32),
            ..=8 => (Tag::Byte, Tag::Bytes, 8),
            9..=16 => (Tag::Short, Tag::Shorts, 16),
            17..=32 => (Tag::Int, Tag::Ints, 32),
            _ => (Tag::Long, Tag::Longs, 64),
        };
        self.push_constant(if ty.is_vector() { in_vector } else { alone } as u32);
        if ty.is_vector() {
            self.push_constant(ty.lanes() as u32);
        }
        // Narrow elements lie side by side, and padding then makes up a dword for each.
        let (start, together) = (self.dwords.len(), (32 / bits).max(1) as usize);
        for first in (0..ty.lanes()).step_by(together) {
            let mut packed = self.element(argument, first, bits.max(32));
            for index in first + 1..ty.lanes().min(first + together) {
                let element = self.element(argument, index, 32);
                let shifted =
                    self.builder.binary_constant(Binary::Shl, element, (index - first) as u64 * u64::from(bits));
                packed = self.builder.or(packed, shifted);
            }
            self.push(packed);
        }
        (self.dwords.len()..start + ty.lanes()).for_each(|_| self.push_constant(0));
    }

    /// The bits of a scalar or of one element, with zeros above them.
    fn element(&mut self, value: Value, index: usize, bits: u32) -> Value {
        let builder = &mut *self.builder;
        let element = if builder.ty(value).is_vector() { builder.extract(value, index) } else { value };
        match builder.ty(element) {
            Type::F16 => {
                let float = builder.cast(Cast::FloatExtend, element, Type::F32);
                builder.cast(Cast::Bits, float, Type::I32)
            }
            ty if ty.is_float() => builder.cast(Cast::Bits, element, Type::int(bits)),
            ty if ty.is_int() => builder.resize(element, Type::int(bits), false),
            _ => builder.cast(Cast::PointerToInt, element, Type::I64),
        }
    }
}

/// Reserves room and stores the record, if `wanted`. Gives 0 if it was stored, and otherwise -1.
///
/// The driver reads as far as the cursor says, so a record that does not fit moves it back. Only the one that straddles
/// the buffer's end can move it back into the buffer, and until it has done so no other fits.
fn append(builder: &mut Builder, dwords: &[Value], wanted: Value) -> Value {
    let atomic =
        |op| Op::Atomic(Atomic { op, surface: Surface::Pointer, scope: Scope::Device, ordering: Ordering::Relaxed });
    let buffer = join_inputs(builder, [Query::PrintfBufferLow, Query::PrintfBufferHigh].map(Op::Query));
    let buffer = builder.cast(Cast::IntToPointer, buffer, Type::pointer(AddressSpace::Global));
    let bytes = 4 * dwords.len() as u32;
    let [size, zero, all_ones] = [bytes, 0, u32::MAX].map(|number| builder.i32(number));
    let size = builder.select(wanted, size, zero);
    let start = builder.push(atomic(AtomicOp::Add), Type::I32, &[size, buffer]);
    let fits = builder.compare_constant(IntPredicate::Ule, start, BUFFER_BYTES.saturating_sub(bytes).into());
    let is_stored = builder.and(fits, wanted);
    let result = builder.select(is_stored, zero, all_ones);
    let [storing, undoing, after] = [(); 3].map(|()| builder.function.add_block());
    builder.branch(is_stored, storing, undoing);

    builder.block = storing;
    let offset = builder.resize(start, Type::I64, false);
    let record = builder.push(Op::Offset(1), builder.ty(buffer), &[buffer, offset]);
    for (index, &dword) in (0..).zip(dwords) {
        let address = builder.offset_bytes(record, 4 * index);
        builder.store(dword, address, Access::aligned(4));
    }
    builder.jump(after);

    builder.block = undoing;
    let earlier = builder.select(wanted, start, all_ones);
    builder.push(atomic(AtomicOp::UMin), Type::I32, &[earlier, buffer]);
    builder.jump(after);
    builder.block = after;
    result
}

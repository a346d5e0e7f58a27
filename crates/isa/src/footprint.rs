//! The register bytes that an instruction reads and writes, and the pipe that runs it.

use crate::{
    Descriptor, Detail, File, Format, Instruction, NO_MACRO, Opcode, Operand, Pipe, PredicateMode, Region, Register,
    Send, Source, Systolic, Target, Type,
};

/// The accumulator number of `mme0`.
pub(crate) const FIRST_MACRO_ACCUMULATOR: u8 = 8;
/// The most registers that a payload whose length is in a0 can have.
const MAX_MESSAGE_REGISTERS: u8 = 31;

/// Bytes of one register file, counted from the file's start.
///
/// A span runs from an operand's first byte to its last, with the gaps of a strided region: neither IGC nor Mesa counts
/// on the hardware to keep interleaved operands apart. An indirect operand's span is the whole general file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The register file.
    pub file: File,
    /// The first byte.
    pub start: u16,
    /// One past the last byte.
    pub end: u16,
}

impl Span {
    const fn new(file: File, start: u32, bytes: u32) -> Span {
        Span { file, start: start as u16, end: (start + bytes) as u16 }
    }

    /// Whether the spans share a byte.
    #[inline]
    pub fn overlaps(&self, other: &Span) -> bool {
        (self.file == other.file) & (self.start < other.end) & (other.start < self.end)
    }

    /// The numbers of the registers that the span touches, if it is in the general file.
    #[inline]
    pub fn registers(&self, target: &Target) -> std::ops::Range<u32> {
        let shift = target.register_bytes.trailing_zeros();
        u32::from(self.start) >> shift..(u32::from(self.end) + target.register_bytes - 1) >> shift
    }
}

/// What an instruction reads and writes, named or not: flags, the accumulator and a0 too.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The writes, and then the reads.
    spans: [Span; 10],
    write_count: u8,
    count: u8,
}

impl Footprint {
    /// Of an instruction that touches nothing.
    pub const EMPTY: Footprint = Footprint { spans: [Span::new(File::Null, 0, 0); 10], write_count: 0, count: 0 };

    /// Becomes [the instruction's](Instruction::footprint) in place, which saves a copy.
    #[inline]
    pub fn trace(&mut self, instruction: &Instruction, target: &Target) {
        if !instruction.touches_only_operands() {
            return instruction.trace_everything(self, target);
        }
        let (destination, lanes) = (&instruction.destination, instruction.lanes);
        let Operand::Register(written) = destination.operand else { return instruction.trace_everything(self, target) };
        self.spans[0] = named(written, Region::strided(destination.stride), destination.ty, lanes, target);
        let mut count = u8::from(written.file != File::Null);
        self.write_count = count;
        for source in instruction.used_sources() {
            match source.operand {
                Operand::Register(Register { file: File::Null, .. }) | Operand::Immediate(_) => {}
                Operand::Register(register) => {
                    self.spans[usize::from(count)] = named(register, source.region, source.ty, lanes, target);
                    count += 1;
                }
                Operand::Indirect(_) => return instruction.trace_everything(self, target),
            }
        }
        self.count = count;
    }

    /// The bytes that are written.
    #[inline]
    pub fn writes(&self) -> &[Span] {
        &self.spans[..self.write_count.into()]
    }

    /// The bytes that are read.
    #[inline]
    pub fn reads(&self) -> &[Span] {
        &self.spans[self.write_count.into()..self.count.into()]
    }

    /// Narrows the spans of indirect operands to the bytes that they are known to stay within.
    pub fn confine_indirect(&mut self, reach: Span, target: &Target) {
        let whole = whole_file(target);
        self.spans[..self.count.into()].iter_mut().filter(|span| **span == whole).for_each(|span| *span = reach);
    }

    #[inline]
    fn push(&mut self, span: Span) {
        if span.file != File::Null && span.start != span.end {
            self.spans[usize::from(self.count)] = span;
            self.count += 1;
        }
    }
}

fn whole_file(target: &Target) -> Span {
    Span::new(File::General, 0, target.max_register_count() * target.register_bytes)
}

fn start(register: Register, target: &Target) -> u32 {
    let size = if register.file == File::Flag { 4 } else { target.register_bytes };
    u32::from(register.number) * size + u32::from(register.offset)
}

fn registers(operand: Operand, count: u32, target: &Target) -> Span {
    let register = operand.register().unwrap_or(Register::NULL);
    Span::new(register.file, start(register, target), count * target.register_bytes)
}

#[inline]
fn elements(operand: Operand, region: Region, ty: Type, lanes: u8, target: &Target) -> Span {
    match operand {
        Operand::Register(register) => named(register, region, ty, lanes, target),
        Operand::Indirect(_) => whole_file(target),
        Operand::Immediate(_) => Span::new(File::Null, 0, 0),
    }
}

#[inline(always)]
fn named(register: Register, region: Region, ty: Type, lanes: u8, target: &Target) -> Span {
    let last = u32::from(lanes) - 1;
    // The usual regions are one lane wide, and need no division.
    let last = if region.width == 1 { last * u32::from(region.vertical) } else { region.element(last) };
    Span::new(register.file, start(register, target), (last + 1) * ty.bytes())
}

impl Instruction {
    /// The in-order pipe that runs the instruction, and counts it for distances (IGC's `getInstructionPipeXe`).
    #[inline]
    pub fn pipe(&self, target: &Target) -> Option<Pipe> {
        let is_long = |ty: Type| matches!(ty, Type::UQ | Type::Q | Type::DF);
        match self.opcode.format() {
            _ if self.is_out_of_order(target) || self.opcode == Opcode::Halt => None,
            Format::Bare | Format::Sync => None,
            Format::Branch => Some(Pipe::Integer),
            _ if target.in_order_pipes == 1 => Some(Pipe::Integer),
            _ if target.in_order_pipes == 4 => Some(self.pipe_of_four()),
            _ if is_long(self.destination.ty) || self.used_sources().iter().any(|s| is_long(s.ty)) => Some(Pipe::Long),
            _ if self.destination.ty.is_float() => Some(Pipe::Float),
            _ => Some(Pipe::Integer),
        }
    }

    /// Here the long pipe makes only doubles (`hasPartialInt64Support`, `hasQ2FInIntegerPipe`).
    fn pipe_of_four(&self) -> Pipe {
        match (self.destination.ty, self.sources[0].ty) {
            _ if self.opcode == Opcode::Math => Pipe::Math,
            (Type::DF, _) => Pipe::Long,
            (Type::F, Type::Q | Type::UQ) => Pipe::Integer,
            (to, _) if to.is_float() => Pipe::Float,
            _ => Pipe::Integer,
        }
    }

    /// Whether the accumulator is read without being named.
    fn reads_accumulator_implicitly(&self) -> bool {
        matches!(self.opcode, Opcode::Mac | Opcode::Mach)
    }

    /// Whether the accumulator is written without being named.
    fn writes_accumulator_implicitly(&self) -> bool {
        self.writes_accumulator || matches!(self.opcode, Opcode::Mach | Opcode::Addc | Opcode::Subb)
    }

    /// Whether the condition modifier's result goes to the flag. `sel` and `csel` only choose by it.
    pub fn writes_flag(&self) -> bool {
        let is_macro_math = self.opcode == Opcode::Math && self.is_macro();
        is_macro_math || self.condition.is_some() && !matches!(self.opcode, Opcode::Sel | Opcode::Csel)
    }

    /// The bytes of the flags that hold this instruction's lanes, widened to whole groups of `group` lanes.
    fn flag_span(&self, group: u32) -> Span {
        let lanes = u32::from(self.lanes).max(group);
        let first = u32::from(self.flag.0) * 16 + (u32::from(self.first_lane) & !(group - 1));
        Span::new(File::Flag, first / 8, (first % 8 + lanes).div_ceil(8))
    }

    /// The register bytes that the instruction touches. It must be one that can be encoded.
    pub fn footprint(&self, target: &Target) -> Footprint {
        let mut footprint = Footprint::EMPTY;
        footprint.trace(self, target);
        footprint
    }

    /// Whether this is arithmetic without a flag or an implicit accumulator, as most instructions are.
    #[inline]
    fn touches_only_operands(&self) -> bool {
        matches!(self.detail, Detail::None | Detail::Boolean(_))
            && self.predicate.is_none()
            && self.condition.is_none()
            && !self.writes_accumulator_implicitly()
            && !self.reads_accumulator_implicitly()
            && self.opcode != Opcode::Madm
    }

    #[inline(never)]
    fn trace_everything(&self, footprint: &mut Footprint, target: &Target) {
        footprint.count = 0;
        // An integer accumulator is wider than its type, so IGC counts both acc0 and acc1 for any implicit use.
        let accumulator = Span::new(File::Accumulator, 0, 2 * target.register_bytes);
        let macro_register = |index: usize| {
            let number = u32::from(FIRST_MACRO_ACCUMULATOR + self.macro_registers[index]);
            let bytes = if self.macro_registers[index] == NO_MACRO { 0 } else { target.register_bytes };
            Span::new(File::Accumulator, number * target.register_bytes, bytes)
        };

        let is_macro = self.is_macro();
        footprint.push(self.destination_span(target));
        if self.writes_flag() {
            footprint.push(self.flag_span(1));
        }
        if is_macro {
            footprint.push(macro_register(0));
        } else if self.writes_accumulator_implicitly() {
            footprint.push(accumulator);
        }
        footprint.write_count = footprint.count;

        let mut reads_address = matches!(self.destination.operand, Operand::Indirect(_));
        for (index, source) in self.used_sources().iter().enumerate() {
            footprint.push(self.source_span(index, source, target));
            reads_address |= matches!(source.operand, Operand::Indirect(_));
            if is_macro {
                footprint.push(macro_register(index + 1));
            }
        }
        if let Some(Send { descriptor: Descriptor::Address(_), .. } | Send { extended: Descriptor::Address(_), .. }) =
            self.as_send()
        {
            reads_address = true;
        }
        if reads_address && !is_macro {
            footprint.push(Span::new(File::Address, 0, 32));
        }
        if self.reads_accumulator_implicitly() {
            footprint.push(accumulator);
        }
        match self.predicate.map(|predicate| predicate.mode) {
            Some(PredicateMode::AnyVertical | PredicateMode::AllVertical) => {
                footprint.push(Span::new(File::Flag, 0, target.flag_count * 4));
            }
            Some(mode) => footprint.push(self.flag_span(mode.group())),
            None => {}
        }
    }

    #[inline(always)]
    pub(crate) fn destination_span(&self, target: &Target) -> Span {
        let destination = &self.destination;
        match &self.detail {
            Detail::Send(send) => registers(
                destination.operand,
                send.destination_length().unwrap_or(MAX_MESSAGE_REGISTERS).into(),
                target,
            ),
            Detail::Systolic(shape) => registers(destination.operand, shape.repeat.into(), target),
            // A call saves the return address and the mask.
            Detail::Branch(_) => elements(destination.operand, Region::strided(1), Type::D, 2, target),
            _ => elements(destination.operand, Region::strided(destination.stride), destination.ty, self.lanes, target),
        }
    }

    #[inline(always)]
    pub(crate) fn source_span(&self, index: usize, source: &Source, target: &Target) -> Span {
        let count = match (&self.detail, index) {
            (Detail::Send(send), 0) => send.source0_length().unwrap_or(MAX_MESSAGE_REGISTERS),
            (Detail::Send(Send { extended: Descriptor::Address(_), surface_offset: false, .. }), _) => {
                MAX_MESSAGE_REGISTERS
            }
            (Detail::Send(send), _) => send.source1_length,
            // Also for narrow elements, which fill fewer (workaround 14013341720).
            (Detail::Systolic(Systolic { depth, .. }), 1) => *depth,
            // Rows share a register there, and all eight count (IGC `hasDPASSrc2ReadSuppressionDepIssue`).
            (Detail::Systolic(Systolic { depth, .. }), 2) if target.register_bytes > 4 * u32::from(*depth) => {
                let first = source.operand.register().map_or(0, |register| register.number.into());
                target.registers_for(8 * 4 * u32::from(*depth)).min(target.max_register_count().saturating_sub(first))
                    as u8
            }
            (Detail::Systolic(Systolic { repeat, .. }), _) => *repeat,
            (Detail::Branch(_), _) => {
                let dwords = if matches!(self.opcode, Opcode::Ret | Opcode::Brc) { 2 } else { 1 };
                return elements(source.operand, Region::strided(1), Type::D, dwords, target);
            }
            _ => return elements(source.operand, source.region, source.ty, self.lanes, target),
        };
        registers(source.operand, count.into(), target)
    }
}

//! One instruction as text.

use std::fmt::{self, Display, Formatter, Write};

use super::branch_targets;
use crate::binary::is_wide;
use crate::footprint::FIRST_MACRO_ACCUMULATOR;
use crate::{
    Annotation, DG2, Descriptor, Detail, File, Flag, Format, Instruction, NO_MACRO, Opcode, Operand, Pipe,
    PredicateMode, Region, Register, Send, SharedFunction, Source, SyncFunction, Target, TokenMode, Type,
};

impl Instruction {
    /// The instruction as the target's assembler spells it. Branch targets are byte distances. The alternate form,
    /// `{:#}`, gives a float immediate's bits and not its value.
    pub fn text<'a>(&'a self, target: &'a Target) -> impl Display + 'a {
        Text { instruction: self, offset: None, target }
    }
}

/// In DG2's spelling, which shows every field of the record.
impl Display for Instruction {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        self.text(&DG2).fmt(formatter)
    }
}

impl Display for Flag {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        write!(formatter, "f{}.{}", self.0 / 2, self.0 % 2)
    }
}

/// The register without its offset.
impl Display for Register {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        match (self.file, self.number) {
            (File::Accumulator, number @ FIRST_MACRO_ACCUMULATOR..) => {
                write!(formatter, "mme{}", number - FIRST_MACRO_ACCUMULATOR)
            }
            (file, _) if is_single(file) => formatter.write_str(file.name()),
            (file, number) => write!(formatter, "{}{number}", file.name()),
        }
    }
}

impl Display for Annotation {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        if let Some(distance) = self.distance {
            let pipe = match distance.pipe {
                Pipe::Inferred => "",
                Pipe::All => "A",
                Pipe::Float => "F",
                Pipe::Integer => "I",
                Pipe::Long => "L",
                Pipe::Math => "M",
            };
            write!(formatter, "{pipe}@{}{}", distance.count, if self.token.is_some() { "," } else { "" })?;
        }
        let Some(token) = self.token else { return Ok(()) };
        let mode = match token.mode {
            TokenMode::Set => "",
            TokenMode::Source => ".src",
            TokenMode::Destination => ".dst",
        };
        write!(formatter, "${}{mode}", token.id)
    }
}

/// Whether the file has one register, which is written with no number or offset.
fn is_single(file: File) -> bool {
    matches!(file, File::Null | File::ChannelEnable | File::InstructionPointer)
}

/// An instruction, with labels for its branch targets if its own `offset` is known.
pub(super) struct Text<'a> {
    pub instruction: &'a Instruction,
    pub offset: Option<u32>,
    pub target: &'a Target,
}

impl Display for Text<'_> {
    fn fmt(&self, formatter: &mut Formatter) -> fmt::Result {
        let instruction = self.instruction;
        let mut line = format!("{:7} {}", guard(instruction, self.target), operation(instruction, self.target));
        let mut column = 33;
        for operand in self.operands(formatter.alternate()) {
            write!(line, "{:1$} {operand}", "", column - line.len().min(column))?;
            column += 18;
        }
        let options = options(instruction, self.target);
        if !options.is_empty() {
            write!(line, "  {{{}}}", options.join(","))?;
        }
        formatter.write_str(&line)
    }
}

fn guard(instruction: &Instruction, target: &Target) -> String {
    let predicate = instruction.predicate.map(|predicate| {
        let (not, dot) = (
            if predicate.inverted { "~" } else { "" },
            if predicate.mode == PredicateMode::PerLane { "" } else { "." },
        );
        let name = predicate.mode.name();
        format!("{not}{}{dot}{}", instruction.flag, name.get(..3).filter(|_| is_wide(target)).unwrap_or(name))
    });
    match (instruction.no_mask, predicate) {
        (false, None) => String::new(),
        (true, None) => "(W)".into(),
        (false, Some(predicate)) => format!("({predicate})"),
        (true, Some(predicate)) => format!("(W&{predicate})"),
    }
}

/// The opcode with its function, execution size and condition modifier.
fn operation(instruction: &Instruction, target: &Target) -> String {
    let Instruction { opcode, lanes, first_lane, flag, .. } = *instruction;
    let is_low = is_wide(target) && opcode == Opcode::Mach && !instruction.writes_accumulator;
    let mut text = if is_low { "macl" } else { opcode.name() }.to_string();
    _ = match instruction.detail {
        Detail::Math(function) => write!(text, ".{}", function.name()),
        Detail::Sync(function) => write!(text, ".{}", function.name()),
        Detail::Boolean(table) => write!(text, ".0x{table:02X}"),
        Detail::Send(Send { function: SharedFunction::ThreadDispatch, .. }) if target.ends_at_spawner => {
            write!(text, ".ts")
        }
        Detail::Send(send) => write!(text, ".{}", send.function.name()),
        Detail::Branch(branch) if branch.control => write!(text, ".b"),
        Detail::Systolic(shape) => write!(text, ".{}x{}", shape.depth, shape.repeat),
        Detail::Branch(_) | Detail::None => Ok(()),
    };
    if !matches!(opcode.format(), Format::Bare | Format::Sync) && opcode != Opcode::Jmpi {
        _ = write!(text, " ({lanes}|M{first_lane})");
    }
    if let Some(name) =
        instruction.condition.map(|condition| condition.name()).or(instruction.writes_flag().then_some("eo"))
    {
        _ = write!(text, " ({name}){flag}");
    }
    text
}

fn options(instruction: &Instruction, target: &Target) -> Vec<String> {
    let send = |option: fn(&Send) -> bool| instruction.as_send().is_some_and(option);
    let switches = [
        (instruction.writes_accumulator && !is_wide(target), "AccWrEn"),
        (instruction.atomic, "Atomic"),
        (instruction.breakpoint, "Breakpoint"),
        (instruction.compacted, "Compacted"),
        (send(|send| send.end_of_thread), "EOT"),
        (send(|send| send.serialize), "Serialize"),
        (send(|send| send.surface_offset), "ExBSO"),
    ];
    let switches = switches.into_iter().filter(|switch| switch.0).map(|switch| switch.1.to_string());
    switches.chain((instruction.annotation != Annotation::NONE).then(|| instruction.annotation.to_string())).collect()
}

/// The register with its offset in elements, or the indirect address.
fn place(operand: Operand, ty: Type) -> String {
    match operand {
        Operand::Register(register) => {
            use File::{ChannelEnable, FlowControl, InstructionPointer, MessageControl};
            let counts_bytes =
                matches!(register.file, ChannelEnable | InstructionPointer | MessageControl | FlowControl);
            match u32::from(register.offset) / if counts_bytes { 1 } else { ty.bytes() } {
                0 if is_single(register.file) => register.to_string(),
                index => format!("{register}.{index}"),
            }
        }
        Operand::Indirect(indirect) if indirect.offset == 0 => format!("r[a0.{}]", indirect.address),
        Operand::Indirect(indirect) => format!("r[a0.{},{}]", indirect.address, indirect.offset),
        Operand::Immediate(bits) => format!("0x{:X}", bits.get()),
    }
}

fn whole(operand: Operand) -> String {
    operand.register().map_or_else(|| place(operand, Type::UD), |register| register.to_string())
}

fn with_macro_register(operand: Operand, number: u8) -> String {
    if number == NO_MACRO { format!("{}.nomme", whole(operand)) } else { format!("{}.mme{number}", whole(operand)) }
}

fn immediate(bits: u64, ty: Type, float_bits: bool) -> String {
    let unused = 64 - 8 * ty.bytes();
    let float = f32::from_bits(bits as u32);
    match ty {
        Type::B | Type::W | Type::D | Type::Q => ((bits << unused) as i64 >> unused).to_string(),
        Type::F if !float_bits && (float.is_normal() || float == 0.0) => format!("{float:?}"),
        _ => format!("0x{bits:X}"),
    }
}

impl Text<'_> {
    fn operands(&self, float_bits: bool) -> Vec<String> {
        let instruction = self.instruction;
        let (destination, [first, second, third]) = (&instruction.destination, &instruction.sources);
        match instruction.detail {
            _ if instruction.opcode.format() == Format::Bare => Vec::new(),
            Detail::Sync(function) => vec![match (function, first.bits()) {
                (SyncFunction::AllRead | SyncFunction::AllWrite, Some(mask)) => {
                    let tokens: Vec<String> =
                        (0..32).filter(|id| mask >> id & 1 != 0).map(|id| format!("${id}")).collect();
                    format!("({})", tokens.join(","))
                }
                _ => place(first.operand, first.ty),
            }],
            Detail::Send(send) => {
                let descriptor = |descriptor, digits: usize| match descriptor {
                    Descriptor::Immediate(bits) => format!("0x{bits:0digits$X}"),
                    Descriptor::Address(dword) => format!("a0.{dword}"),
                };
                let has_length = matches!(send.extended, Descriptor::Immediate(_)) || send.surface_offset;
                // Before the load/store cache, the length was a part of the extended descriptor.
                let extended = match send.extended {
                    Descriptor::Immediate(bits) if !self.target.has_lsc => {
                        Descriptor::Immediate(bits | u32::from(send.source1_length) << 6)
                    }
                    other => other,
                };
                let length =
                    if has_length && self.target.has_lsc { format!(":{}", send.source1_length) } else { String::new() };
                let payloads = format!("{:7} {}{length}", whole(first.operand), whole(second.operand));
                let descriptors = format!("{} {}", descriptor(extended, 1), descriptor(send.descriptor, 8));
                vec![whole(destination.operand), payloads, descriptors]
            }
            Detail::Branch(_) => {
                let registers = [destination.operand, first.operand].into_iter().filter(|operand| !operand.is_null());
                let prefix = if self.offset.is_some() { "L" } else { "" };
                let targets =
                    branch_targets(instruction, self.offset.unwrap_or(0)).map(|target| format!("{prefix}{target}"));
                registers.map(|operand| place(operand, Type::D)).chain(targets).collect()
            }
            Detail::Systolic(shape) => {
                let ty = |source: &Source, halvings: u8| match halvings {
                    0 => source.ty.name().to_string(),
                    _ => format!("{}{}", if source.ty.is_signed() { 's' } else { 'u' }, 8 >> halvings.min(3)),
                };
                vec![
                    format!("{}:{}", whole(destination.operand), destination.ty.name()),
                    format!("{}:{}", whole(first.operand), first.ty.name()),
                    format!("{}:{}", whole(second.operand), ty(second, shape.halvings[0])),
                    format!("{}:{}", place(third.operand, third.ty), ty(third, shape.halvings[1])),
                ]
            }
            _ => {
                let sources = (0..instruction.used_sources().len()).map(|index| self.source(index, float_bits));
                std::iter::once(self.destination()).chain(sources).collect()
            }
        }
    }

    fn destination(&self) -> String {
        let Instruction { destination, saturate, macro_registers, .. } = self.instruction;
        let place = match self.instruction.is_macro() {
            true => with_macro_register(destination.operand, macro_registers[0]),
            false => format!("{}<{}>", place(destination.operand, destination.ty), destination.stride),
        };
        format!("{}{place}:{}", if *saturate { "(sat)" } else { "" }, destination.ty.name())
    }

    fn source(&self, index: usize, float_bits: bool) -> String {
        let instruction = self.instruction;
        let Source { operand, region, ty, negate, absolute } = instruction.sources[index];
        if let Operand::Immediate(bits) = operand {
            return format!("{}:{}", immediate(bits.get(), ty, float_bits), ty.name());
        }
        let (Region { vertical, width, horizontal }, place) = (region, place(operand, ty));
        let place = match (instruction.opcode.format(), index) {
            _ if instruction.is_macro() => with_macro_register(operand, instruction.macro_registers[index + 1]),
            (Format::Ternary, 2) => format!("{place}<{}>", if width == 1 { vertical } else { horizontal }),
            (Format::Ternary, _) => format!("{place}<{vertical};{horizontal}>"),
            _ if vertical == Region::ADDRESS_PER_ROW => format!("{place}<{width},{horizontal}>"),
            _ => format!("{place}<{vertical};{width},{horizontal}>"),
        };
        let sign = match (negate, instruction.opcode.is_logic()) {
            (false, _) => "",
            (true, false) => "-",
            (true, true) => "~",
        };
        format!("{sign}{}{place}:{}", if absolute { "(abs)" } else { "" }, ty.name())
    }
}

//! The register bytes that an instruction reads and writes.

use std::ops::Range;

use xebec_isa::{Destination, File, Instruction, Opcode, Operand, PredicateMode, Region, Register, Type};

use crate::fault::{Executed, FaultKind, trap};
use crate::lanes::{Gate, lanes_of};
use crate::registers::{ACCUMULATORS, ADDRESSES, FLAGS, Layout, Registers, STATE};

/// The bytes from an operand's first to its last, gaps included: neither of Intel's compilers counts on less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Span {
    start: u16,
    end: u16,
}

impl Span {
    fn is_empty(self) -> bool {
        self.start == self.end
    }

    fn bytes(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }

    /// The first byte in both.
    fn meets(self, other: Span) -> Option<usize> {
        let start = self.start.max(other.start);
        (start < self.end.min(other.end)).then_some(start.into())
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Span {
        Span { start: range.start as u16, end: range.end as u16 }
    }
}

/// What an instruction touches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Footprint {
    /// The three sources, the predicate, the implied accumulator, and a0.
    reads: [Span; 6],
    /// The destination, the flag, and the implied accumulator.
    writes: [Span; 3],
}

impl Footprint {
    /// Of an instruction that is not a `send`, leaving out the general registers that it reaches through a0.
    /// Fails if an operand lies outside its register file.
    pub fn new(instruction: &Instruction, layout: &Layout) -> Executed<Footprint> {
        let mut footprint = Footprint::of_flags(instruction, layout);
        let lanes = instruction.lanes;
        let mut span = |operand, region, ty| match operand {
            Operand::Register(register) if register.file != File::Null => direct(layout, register, region, ty, lanes),
            Operand::Indirect(_) => {
                footprint.reads[5] = (ADDRESSES..STATE).into();
                Ok(Span::default())
            }
            _ => Ok(Span::default()),
        };
        let mut sources = [Span::default(); 3];
        for (slot, source) in sources.iter_mut().zip(instruction.used_sources()) {
            *slot = span(source.operand, source.region, source.ty)?;
        }
        let Destination { operand, stride, ty } = instruction.destination;
        let destination = span(operand, Region::strided(stride), ty)?;
        footprint.reads[..3].copy_from_slice(&sources);
        footprint.writes[0] = destination;
        let accumulator =
            || direct(layout, layout.implied_accumulator(instruction), Region::strided(stride), ty, lanes);
        if matches!(instruction.opcode, Opcode::Mac | Opcode::Mach) {
            footprint.reads[4] = accumulator()?;
        }
        if instruction.writes_accumulator {
            footprint.writes[2] = accumulator()?;
        }
        Ok(footprint)
    }

    /// Of a message, a branch or a `dpas`, whose operands the caller has located.
    pub fn of_ranges<const SOURCES: usize>(
        instruction: &Instruction,
        layout: &Layout,
        sources: [Range<usize>; SOURCES],
        result: Range<usize>,
    ) -> Footprint {
        let mut footprint = Footprint::of_flags(instruction, layout);
        footprint.reads[..SOURCES].copy_from_slice(&sources.map(Span::from));
        footprint.writes[0] = result.into();
        footprint
    }

    fn of_flags(instruction: &Instruction, layout: &Layout) -> Footprint {
        let (mut footprint, gate) = (Footprint::default(), Gate::new(instruction));
        footprint.reads[3] = match instruction.predicate.map(|predicate| predicate.mode) {
            // An out-of-order instruction has read its predicate once it has issued.
            _ if instruction.is_out_of_order(layout.target) => Span::default(),
            None => Span::default(),
            Some(PredicateMode::AnyVertical | PredicateMode::AllVertical) => (FLAGS..FLAGS + 8).into(),
            Some(mode) => gate.flag_bytes(mode.group() as usize).into(),
        };
        if instruction.writes_flag() {
            footprint.writes[1] = gate.flag_bytes(1).into();
        }
        footprint
    }

    /// The same with the general registers that a0 now leads to in the `enabled` lanes.
    pub fn followed(
        mut self,
        instruction: &Instruction,
        layout: &Layout,
        registers: &Registers,
        enabled: u32,
    ) -> Executed<Footprint> {
        let Destination { operand, stride, ty } = instruction.destination;
        let sources = instruction.used_sources().iter().map(|source| (source.operand, source.region, source.ty));
        let destination = (&mut self.writes[0], (operand, Region::strided(stride), ty));
        for (span, (operand, region, ty)) in self.reads.iter_mut().zip(sources).chain([destination]) {
            let Operand::Indirect(place) = operand else { continue };
            let (mut start, mut end) = (usize::MAX, 0);
            for lane in lanes_of(enabled) {
                let channel = usize::from(instruction.first_lane) + lane;
                let at = registers
                    .follow(layout, place, region, ty, lane as u32)
                    .map_err(|trap| trap.in_channel(channel))?;
                (start, end) = (start.min(at), end.max(at + ty.bytes() as usize));
            }
            *span = (start.min(end)..end).into();
        }
        Ok(self)
    }

    /// The first byte of a general register that this reads and `earlier` writes. Hardware itself makes a read of a
    /// flag, an accumulator or a0 wait for its writer (IGC, `G4_BB_SB::SBDDD`).
    pub fn reads_result_of(&self, earlier: &Footprint) -> Option<usize> {
        first_meeting(&self.reads[..3], &earlier.writes[..1]).filter(|&byte| byte < ACCUMULATORS)
    }

    pub fn overwrites_result_of(&self, earlier: &Footprint) -> Option<usize> {
        first_meeting(&self.writes, &earlier.writes)
    }

    pub fn overwrites_source_of(&self, earlier: &Footprint) -> Option<usize> {
        first_meeting(&self.writes, &earlier.reads)
    }

    /// The bytes read, those of the three sources first.
    pub fn reads(&self) -> [Range<usize>; 6] {
        self.reads.map(Span::bytes)
    }

    /// The bytes written, those of the destination first.
    pub fn writes(&self) -> [Range<usize>; 3] {
        self.writes.map(Span::bytes)
    }

    pub fn writes_anything(&self) -> bool {
        self.writes.iter().any(|span| !span.is_empty())
    }

    /// Whether it names sr0, cr0 or another register that the scoreboard does not follow.
    pub fn names_untracked_register(&self) -> bool {
        self.reads.iter().chain(&self.writes).any(|span| usize::from(span.start) >= STATE)
    }
}

fn first_meeting(these: &[Span], those: &[Span]) -> Option<usize> {
    let these = these.iter().filter(|span| !span.is_empty());
    these.flat_map(|this| those.iter().filter_map(|that| this.meets(*that))).next()
}

fn direct(layout: &Layout, register: Register, region: Region, ty: Type, lanes: u8) -> Executed<Span> {
    let range = layout.span(register, region, ty, lanes)?;
    if register.file != File::Accumulator || ty.is_float() {
        return Ok(range.into());
    }
    // An integer accumulator is twice as wide as its type, and so takes a pair of registers (IGC, `needBothAcc`).
    if !register.number.is_multiple_of(2) || usize::from(register.offset) + range.len() > layout.register_bytes {
        return trap(FaultKind::InvalidInstruction, "integers in the accumulator must lie within acc0 or acc2");
    }
    Ok(layout.locate(register.at(0), 2 * layout.register_bytes)?.into())
}

/// The name of the register that holds a byte of the register files.
pub(super) fn register_name(layout: &Layout, byte: usize) -> String {
    match byte {
        ..ACCUMULATORS => format!("r{}", byte / layout.register_bytes),
        ACCUMULATORS..FLAGS => format!("acc{}", (byte - ACCUMULATORS) / layout.register_bytes),
        FLAGS..ADDRESSES => format!("f{}.{}", (byte - FLAGS) / 4, byte / 2 % 2),
        _ => "a0".to_owned(),
    }
}

//! What an instruction costs wherever it runs: its pipe, its passes, its bank conflicts and what it waits for.

use std::ops::Range;

use xebec_isa::{File, Format, Instruction, Opcode, Operand, Region, Timing};

use super::Bound;
use crate::code::{Action, Code};
use crate::lanes::Gate;
use crate::registers::{ACCUMULATORS, ADDRESSES, FLAGS, STATE};
use crate::scoreboard::{Footprint, awaited_pipes, pipe_of};

/// The slots in which a clock follows the registers whose readers hardware holds back by itself: one for each 32 bytes
/// of accumulators, one for each half of a flag register, and a0.
pub(super) const SLOTS: usize = ADDRESS_SLOT + 1;
pub(super) const FIRST_FLAG_SLOT: usize = (FLAGS - ACCUMULATORS) / 32;
const ADDRESS_SLOT: usize = FIRST_FLAG_SLOT + 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub(super) kind: Kind,
    /// The in-order pipe in which distances count it.
    pub(super) pipe: Option<usize>,
    /// A bit for each in-order pipe that its distance names.
    pub(super) awaited_pipes: u32,
    /// Cycles in its pipe or the math unit, and the part of them that is due to bank conflicts.
    pub(super) busy: u32,
    pub(super) conflicts: u32,
    /// A bit for each of the [`SLOTS`].
    pub(super) reads: u32,
    pub(super) writes: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Arithmetic(Bound),
    Math,
    Matrix,
    Branch,
    /// A message or a `sync`, which takes only a turn to issue.
    Issue,
}

impl Cost {
    /// The cost of each instruction.
    pub fn all(code: &Code) -> Vec<Cost> {
        let mut ports = ReadPorts::default();
        (0..code.steps.len()).map(|index| Cost::new(code, index, &mut ports)).collect()
    }

    fn new(code: &Code, index: usize, ports: &mut ReadPorts) -> Cost {
        let (instruction, footprint) = (&code.instructions[index], &code.footprints[index]);
        let (timing, pipe) = (&code.layout.target.timing, pipe_of(instruction, code.layout.target));
        let kind = match instruction.opcode.format() {
            _ if matches!(code.steps[index].action, Action::Refuse(_)) => Kind::Issue,
            _ if instruction.opcode == Opcode::Math => Kind::Math,
            Format::Systolic => Kind::Matrix,
            Format::Branch => Kind::Branch,
            _ if pipe.is_none() => Kind::Issue,
            _ if instruction.destination.ty.is_float() => Kind::Arithmetic(Bound::Float),
            _ => Kind::Arithmetic(Bound::Integer),
        };
        let register_bytes = code.layout.register_bytes;
        let passes = passes(instruction, footprint, register_bytes);
        let mut conflicts = 0;
        if let Kind::Arithmetic(_) = kind {
            conflicts = timing.bank_conflict * ports.read(instruction, footprint, passes, register_bytes, timing);
        } else {
            *ports = ReadPorts::default();
        }
        // A source with an address for each lane is read a lane at a time (IGC, `getOccupancy`).
        let gathers = instruction.used_sources().iter().any(|source| {
            matches!(source.operand, Operand::Indirect(_)) && source.region.vertical == Region::ADDRESS_PER_ROW
        });
        let busy = match kind {
            Kind::Arithmetic(_) if gathers => u32::from(instruction.lanes).max(passes) + conflicts,
            Kind::Arithmetic(_) => passes + conflicts,
            Kind::Math => passes * timing.math_pass,
            // A pass for each register that it writes.
            Kind::Matrix => passes,
            Kind::Branch | Kind::Issue => 1,
        };
        let mut reads = slots(footprint.reads());
        if instruction.is_out_of_order(code.layout.target) && instruction.predicate.is_some() {
            reads |= slots([Gate::new(instruction).flag_bytes(1)]);
        }
        if instruction.as_send().is_some_and(|send| send.surface_offset) {
            reads |= 1 << ADDRESS_SLOT;
        }
        let awaited_pipes = awaited_pipes(instruction, code.layout.target);
        Cost { kind, pipe, awaited_pipes, busy, conflicts, reads, writes: slots(footprint.writes()) }
    }
}

/// A pipe takes a register's worth of the widest type in a cycle, bytes counting as words, and writes one register
/// (Mesa, `sx` and `sd`).
fn passes(instruction: &Instruction, footprint: &Footprint, register_bytes: usize) -> u32 {
    let types = instruction.used_sources().iter().map(|source| source.ty).chain([instruction.destination.ty]);
    let widest = types.fold(2, |widest, ty| ty.bytes().max(widest));
    let written = general_registers(footprint.writes()[0].clone(), register_bytes).len() as u32;
    (u32::from(instruction.lanes) * widest).div_ceil(register_bytes as u32).max(written)
}

fn general_registers(bytes: Range<usize>, register_bytes: usize) -> Range<usize> {
    if bytes.is_empty() || bytes.start >= ACCUMULATORS {
        return 0..0;
    }
    bytes.start / register_bytes..bytes.end.div_ceil(register_bytes)
}

fn slots(ranges: impl IntoIterator<Item = Range<usize>>) -> u32 {
    let slot = |byte| match byte {
        ACCUMULATORS..FLAGS => (byte - ACCUMULATORS) / 32,
        FLAGS..ADDRESSES => (FIRST_FLAG_SLOT + (byte - FLAGS) / 2).min(ADDRESS_SLOT - 1),
        _ => ADDRESS_SLOT,
    };
    let followed = ranges.into_iter().filter(|range| (ACCUMULATORS..STATE).contains(&range.start));
    followed.flatten().fold(0, |slots, byte| slots | 1 << slot(byte))
}

/// The registers that each source position last read, and need not read again (IGC, `emitBankConflictXe`).
#[derive(Default)]
struct ReadPorts {
    latest: [Option<usize>; 3],
    /// A second source of floats keeps both of its registers.
    float_pair: Range<usize>,
}

impl ReadPorts {
    /// Reads an instruction's sources, and counts its bank conflicts.
    fn read(
        &mut self,
        instruction: &Instruction,
        footprint: &Footprint,
        passes: u32,
        register_bytes: usize,
        timing: &Timing,
    ) -> u32 {
        let sources = footprint.reads().map(|bytes| general_registers(bytes, register_bytes));
        let mut conflicts = 0;
        for pass in 0..passes as usize {
            let mut fetched = Vec::new();
            for (position, (latest, source)) in self.latest.iter_mut().zip(&sources).enumerate() {
                let register = source.clone().take(pass + 1).next_back();
                let is_kept = register == *latest || (position == 1 && *source == self.float_pair);
                fetched.extend(register.filter(|register| !is_kept && !fetched.contains(register)));
                *latest = register;
            }
            conflicts += conflicts_among(&fetched, timing);
        }
        let second = instruction.sources[1];
        let holds_floats = second.operand.is_in(File::General) && second.ty.is_float() && second.ty.bytes() >= 4;
        let written = general_registers(footprint.writes()[0].clone(), register_bytes);
        let is_kept = holds_floats && !sources[1].clone().any(|register| written.contains(&register));
        self.float_pair = if is_kept { sources[1].clone() } else { 0..0 };
        self.latest = self.latest.map(|latest| latest.filter(|register| !written.contains(register)));
        conflicts
    }
}

/// In a cycle a bank gives two registers, if they are in different bundles (IGC, `getConflictTimesForTGL`).
fn conflicts_among(registers: &[usize], timing: &Timing) -> u32 {
    let (run, bundles) = (timing.bank_registers as usize, timing.bundles as usize);
    let bank = |register: usize| register / run % 2;
    let place = |register: usize| (bank(register), register / (2 * run) % bundles);
    let repeats = |&at: &usize| registers[..at].iter().any(|&earlier| place(earlier) == place(registers[at]));
    let three_in_a_bank = matches!(*registers, [a, b, c] if bank(a) == bank(b) && bank(b) == bank(c));
    ((0..registers.len()).filter(repeats).count() as u32).max(three_in_a_bank.into())
}

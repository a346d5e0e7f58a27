//! Steers each varying away from the registers that will be read together with it.
//!
//! In one cycle a bank gives two registers, and a bundle one (IGC `G4_BB.cpp`, `getConflictTimesForTGL`). An instruction
//! that asks for more takes twice as long. So a value avoids the bank of the other sources of the instructions that read
//! it, as far as those have their slots already.

use xebec_ir::Table;
use xebec_isa::{Opcode, Type};

use super::slot_sets::SlotSet;
use crate::machine::{Instruction, Lanes, Op, Operand, Place, Uniform, Varying};
use crate::registers::Partition;

/// How many of a varying's readers are heard, from the first on.
const MAX_READERS: usize = 6;
/// The places, each a bundle of one bank, that are told apart.
const MAX_PLACES: usize = 32;
/// The weight of a conflict that is certain, against 1 for one that a later value can still avoid.
const CERTAIN: u32 = 4;

/// Another source of the same instruction.
#[derive(Clone, Copy)]
enum Partner {
    None,
    Varying(Varying),
    /// A uniform, by its place.
    Fixed(u8),
}

struct Reader {
    partners: [Partner; 2],
    /// The same varying's next reader.
    next: u32,
}

pub struct Banks<'a, S> {
    partition: &'a Partition,
    uniforms: &'a Table<Uniform, u16>,
    /// Indices into `readers`; `u32::MAX` for none.
    first_readers: Table<Varying, u32>,
    readers: Vec<Reader>,
    /// The place of each slot. Its lowest bit is the bank.
    places: Vec<u8>,
    in_bank: [S; 2],
    in_place: [S; MAX_PLACES],
    /// The fewest sources that make an instruction worth noting. Two seldom conflict unless a slot is one register.
    min_sources: usize,
}

fn place_of(register: u32, partition: &Partition) -> u8 {
    let timing = &partition.geometry.target.timing;
    (register / timing.bank_registers % (2 * timing.bundles).min(MAX_PLACES as u32)) as u8
}

impl<'a, S: SlotSet> Banks<'a, S> {
    pub fn new(varying_count: usize, partition: &'a Partition, uniforms: &'a Table<Uniform, u16>) -> Self {
        // A slot's other registers lie alike for all slots, so the first stands for them.
        let places: Vec<u8> =
            (0..partition.slots as u8).map(|slot| place_of(partition.register(slot, 0), partition)).collect();
        let (mut in_bank, mut in_place) = ([S::NONE; 2], [S::NONE; MAX_PLACES]);
        for (slot, &place) in (0..).zip(&places) {
            for set in [&mut in_bank[usize::from(place % 2)], &mut in_place[usize::from(place)]] {
                *set = *set | S::one(slot);
            }
        }
        let min_sources = if partition.geometry.slot_registers() == 1 { 2 } else { 3 };
        let first_readers = Table::filled(varying_count, u32::MAX);
        Self { partition, uniforms, first_readers, readers: Vec::new(), places, in_bank, in_place, min_sources }
    }

    /// Records what an instruction reads together. Instructions come last first.
    #[inline]
    pub fn note(&mut self, instruction: &Instruction) {
        let sources = instruction.sources();
        let is_arithmetic = matches!(instruction.op, Op::Alu(_) | Op::Boolean(_)) && instruction.lanes == Lanes::Active;
        if sources.len() < self.min_sources || !is_arithmetic {
            return;
        }
        let partners = [0, 1, 2].map(|index| match sources.get(index).map(|source| source.place) {
            Some(place) if sources[..index].iter().any(|earlier| earlier.place == place) => Partner::None,
            Some(Place::Varying(varying)) => Partner::Varying(varying),
            Some(Place::Uniform(uniform) | Place::Words(uniform)) => {
                let register = u32::from(self.uniforms[uniform]) / self.partition.geometry.target.register_bytes;
                Partner::Fixed(place_of(register + self.partition.uniform_shift, self.partition))
            }
            _ => Partner::None,
        });
        for (own, others) in [(0, [1, 2]), (1, [0, 2]), (2, [0, 1])] {
            let partners_of_own = others.map(|other| partners[other]);
            if let Partner::Varying(varying) = partners[own]
                && !matches!(partners_of_own, [Partner::None, Partner::None])
            {
                let next = std::mem::replace(&mut self.first_readers[varying], self.readers.len() as u32);
                self.readers.push(Reader { partners: partners_of_own, next });
            }
        }
    }

    /// Those of the `free` slots in which a varying causes the fewest conflicts.
    #[inline]
    pub fn best(&self, varying: Varying, free: S, slots: &Table<Varying, Option<u8>>) -> S {
        let first = self.readers.get(self.first_readers[varying] as usize);
        if first.is_none() {
            return free;
        }
        let (mut costs, mut taken) = ([0; 2], S::NONE);
        for reader in std::iter::successors(first, |reader| self.readers.get(reader.next as usize)).take(MAX_READERS) {
            let places = reader.partners.map(|partner| match partner {
                Partner::None => None,
                Partner::Varying(other) => slots[other].map(|slot| self.places[usize::from(slot)]),
                Partner::Fixed(place) => Some(place),
            });
            places.iter().flatten().for_each(|&place| taken = taken | self.in_place[usize::from(place)]);
            match places.map(|place| place.map(|place| usize::from(place % 2))) {
                _ if matches!(reader.partners, [Partner::None, _] | [_, Partner::None]) => {}
                [Some(one), Some(other)] if one == other => costs[one] += CERTAIN,
                [Some(bank), None] | [None, Some(bank)] => costs[bank] += 1,
                _ => {}
            }
        }
        let bank = if costs[0] == costs[1] { free } else { free & self.in_bank[usize::from(costs[0] > costs[1])] };
        [bank & !taken, free & !taken, bank].into_iter().find(|&slots| slots != S::NONE).unwrap_or(free)
    }
}

/// Makes a factor that adjacent `mad`s share their second source, which is then read only once (IGC `G4_BB.cpp`,
/// `emitBankConflictXe`). The last of `earlier` comes right before `next`.
pub fn share_factor(earlier: &mut [Instruction], next: &mut Instruction) {
    let factors = |instruction: &Instruction| match instruction.operands[..] {
        [Operand { ty: Type::F, .. }, _, x, y] if instruction.is(Opcode::Mad) => Some([x.varying(), y.varying()]),
        _ => None,
    };
    let (Some(own), Some((last, before))) = (factors(next), earlier.split_last_mut()) else { return };
    let Some(previous) = factors(last) else { return };
    let is_settled = || before.last().and_then(factors).is_some_and(|[kept, _]| kept.is_some() && kept == previous[0]);
    let position = |factor: Option<Varying>| own.iter().position(|&own| own.is_some() && own == factor);
    let shared = position(previous[0]).or_else(|| {
        let shared = position(previous[1]).filter(|_| !is_settled())?;
        last.operands.swap(2, 3);
        Some(shared)
    });
    if shared == Some(1) {
        next.operands.swap(2, 3);
    }
}

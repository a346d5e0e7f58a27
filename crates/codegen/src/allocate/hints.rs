//! Steers each varying toward the slot in which a later phi or message wants it, so that no move is needed there.
//!
//! The first value of such a group to be assigned decides where the others would like to be. Those slots are then
//! avoided by everything else until the phi or message has been reached.

use smallvec::SmallVec;
use xebec_ir::Table;
use xebec_isa::Opcode;

use super::banks::Banks;
use super::slot_sets::SlotSet;
use crate::machine::{Function, Instruction, Op, Operand, Varying};
use crate::registers::MAX_SLOTS;
use crate::timeline::Timeline;

/// Through how many phis a wish is followed.
const MAX_CHAIN: usize = 4;

#[derive(Clone, Copy, Default)]
struct Hint {
    wish: Option<u8>,
    /// A phi that this feeds, at once or through the steps of a running sum.
    phi: Option<Varying>,
    /// The payload that this is in, and where.
    payload: Option<(u32, u8)>,
    /// For a phi: when its last source has arrived.
    complete: u32,
}

struct Payload {
    members: SmallVec<[Varying; 4]>,
    time: u32,
}

/// What a varying would like.
pub enum Wish {
    Slot(u8),
    /// To be at `index` in `length` adjacent free slots.
    Within {
        index: u8,
        length: u8,
    },
}

pub struct Hints {
    hints: Table<Varying, Hint>,
    payloads: Vec<Payload>,
    /// Until when each slot is wished for.
    wished_until: [u32; MAX_SLOTS as usize],
}

/// The result of a step of a running sum, and the sum before it, which dies there. The two can share a slot.
fn accumulation(instruction: &Instruction) -> Option<(Varying, Varying)> {
    let &[result, addend, ..] = &instruction.operands[..] else { return None };
    let adds = instruction.is(Opcode::Mad) || instruction.is(Opcode::Add) && result.ty.is_float();
    result.varying().zip(addend.varying()).filter(|_| adds && addend.dies)
}

fn add_payload(hints: &mut Table<Varying, Hint>, payloads: &mut Vec<Payload>, run: &[Operand], time: u32) {
    let members: SmallVec<_> = run.iter().filter_map(|member| member.varying()).collect();
    for (place, &member) in (0..).zip(&members) {
        hints[member].payload = Some((payloads.len() as u32, place));
    }
    payloads.push(Payload { members, time });
}

impl Hints {
    /// Its walk over the instructions also serves `banks`.
    pub fn new(function: &Function, timeline: &Timeline, banks: &mut Banks<impl SlotSet>) -> Self {
        let mut hints: Table<Varying, Hint> = Table::filled(function.varying_count, Hint::default());
        let mut payloads = Vec::new();
        // Backward, so that the earliest use has the last word.
        for (block, data) in function.blocks.iter().rev() {
            for phi in &data.phis {
                let result = phi.result.varying().expect("only varying phis are left");
                hints[result].complete = data.latch.map_or(timeline.start(block), |latch| timeline.end(latch));
                for source in phi.sources.iter().flatten().filter_map(|source| source.varying()) {
                    hints[source].phi = Some(result);
                }
            }
        }
        for (block, data) in function.blocks.iter().rev() {
            for (index, instruction) in data.instructions.iter().enumerate().rev() {
                banks.note(instruction);
                if let Some((result, earlier)) = accumulation(instruction)
                    && let Hint { phi: phi @ Some(_), .. } = hints[result]
                    && let Hint { phi: None, payload: None, complete: 0, .. } = hints[earlier]
                {
                    hints[earlier].phi = phi;
                }
                let mut note = |run| add_payload(&mut hints, &mut payloads, run, timeline.start(block) + index as u32);
                if instruction.data().len() > 1 {
                    note(instruction.data());
                } else if let Op::MatrixProduct(_) = instruction.op {
                    instruction.matrices().into_iter().filter(|run| run.len() > 1).for_each(note);
                }
            }
        }
        Self { hints, payloads, wished_until: [0; MAX_SLOTS as usize] }
    }

    fn chain(&self, varying: Varying) -> impl Iterator<Item = Varying> {
        std::iter::successors(Some(varying), |&varying| self.hints[varying].phi).take(MAX_CHAIN)
    }

    /// What a varying would like, best first.
    pub fn wishes(&self, varying: Varying) -> impl Iterator<Item = Wish> {
        self.chain(varying).filter_map(|link| match self.hints[link] {
            Hint { wish: Some(slot), .. } => Some(Wish::Slot(slot)),
            Hint { payload: Some((payload, index)), .. } => {
                Some(Wish::Within { index, length: self.payloads[payload as usize].members.len() as u8 })
            }
            _ => None,
        })
    }

    /// Whether a value that is still to come would like this slot.
    pub fn is_wished_for(&self, slot: u8, now: u32) -> bool {
        self.wished_until[usize::from(slot)] > now
    }

    /// Records where a varying was defined, among `slots` slots.
    pub fn assigned(&mut self, varying: Varying, slot: u8, slots: u32) {
        if let Hint { phi: None, payload: None, complete: 0, .. } = self.hints[varying] {
            return;
        }
        self.hints[varying].wish = None;
        for link in self.chain(varying).collect::<SmallVec<[_; MAX_CHAIN]>>() {
            let hint = self.hints[link];
            if hint.wish.is_some() {
                return;
            }
            self.wish(link, slot, hint.complete);
            let Some((payload, index)) = hint.payload else { continue };
            let Payload { members, time } = &self.payloads[payload as usize];
            let (members, time) = (members.clone(), *time);
            if let Some(first) =
                slot.checked_sub(index).filter(|&first| usize::from(first) + members.len() <= slots as usize)
            {
                for (slot, member) in (first..).zip(members) {
                    if self.hints[member].wish.is_none() {
                        self.wish(member, slot, time);
                    }
                }
            }
        }
    }

    /// Makes a varying want a slot, which the others avoid until that time.
    pub fn wish(&mut self, varying: Varying, slot: u8, until: u32) {
        self.hints[varying].wish = Some(slot);
        let wished_until = &mut self.wished_until[usize::from(slot)];
        *wished_until = until.max(*wished_until);
    }
}

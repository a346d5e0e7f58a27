//! The software scoreboard: the hardware does not track general registers, so each instruction must say what it waits for.
//!
//! An in-order instruction is awaited by its distance in its pipe ([`pipes`]), and any other, such as a send, by the token that it
//! took ([`tokens`]). A forward dataflow carries what may still be running into each block. Within a block, each
//! instruction waits for exactly the running ones that it conflicts with, and [`placement`] finds room for those waits.
//!
//! The rules are those of IGC's `SWSB_G4IR.cpp`, with the stricter ones of Mesa's `brw_lower_scoreboard.cpp` for flags,
//! accumulators and a0.

mod carried;
mod effects;
mod pipes;
mod placement;
mod tokens;

pub(super) use carried::Carried;
use effects::Remembered;
use pipes::Pipes;
pub(super) use placement::Sync;
use placement::Waits;
use tokens::Tokens;
use xebec_isa::{Annotation, Distance, Opcode, Pipe, Target, TokenMode};

use super::blocks::{Block, stretches};
use super::{Line, Listing, Piece};

const ALL_PIPES: Distance = Distance { pipe: Pipe::All, count: 1 };

/// A wait as the target writes it. Where there is one pipe, it has no name.
fn spelled(distance: Distance, target: &Target) -> Distance {
    if target.in_order_pipes == 1 { Distance { pipe: Pipe::Inferred, ..distance } } else { distance }
}

/// What may still be running at one point of the code.
#[derive(Clone, Default)]
struct Running {
    pipes: Pipes,
    tokens: Tokens,
    /// The last instruction may have touched a register that the next cannot be told apart from, such as cr0.
    drain: bool,
}

impl Running {
    /// Becomes like the other, in the memory that it has.
    fn copy(&mut self, other: &Running) {
        self.pipes.copy(&other.pipes);
        self.tokens.copy(&other.tokens);
        self.drain = other.drain;
    }

    /// Adds what is running on another path. Says whether that adds anything to wait for.
    fn merge(&mut self, other: &Running) -> bool {
        let drain = other.drain && !self.drain;
        self.drain |= other.drain;
        drain | self.pipes.merge(&other.pipes) | self.tokens.merge(&other.tokens)
    }
}

struct Scoreboard<'a> {
    target: &'a Target,
    effects: Remembered,
    /// For each line, the token that it takes. It is chosen at the first visit and kept, so that the dataflow settles.
    chosen: Vec<Option<u8>>,
    carried: &'a mut Carried,
}

impl Scoreboard<'_> {
    /// Annotates a block's lines and gives their syncs. `running` goes from the block's start to its end.
    fn visit(&mut self, block: &Block, lines: &mut [Line], running: &mut Running) -> Vec<Sync> {
        let mut syncs = Vec::new();
        for index in block.lines.clone() {
            self.effects.remember(index, lines, self.target);
            let (instruction, effects) =
                (&lines[index].instruction, self.effects.get(index).expect("it was just remembered"));
            let distance = match running.drain || effects.waits_for_all_pipes {
                true => Some(ALL_PIPES),
                false => {
                    running.pipes.conflict(effects, |line| self.effects.conflict(effects, line, lines, self.target))
                }
            };
            let (mut sources, mut results) = running.tokens.conflicts(effects, self.target);
            // `PVCSendWARWA`: a message may say that it has read its sources before it has, so its end is awaited.
            if self.target.workarounds.late_send_reads {
                results |= std::mem::take(&mut sources);
            }
            running.pipes.wait(distance);
            let distance = distance.map(|distance| spelled(distance, self.target));
            let mut waits = Waits { distance, sources, results, takes: None };
            running.tokens.wait(sources, results);
            running.drain = effects.holds_up_next;

            if instruction.is_out_of_order(self.target) && !instruction.ends_thread() {
                let token = *self.chosen[index].get_or_insert_with(|| {
                    let token = running.tokens.choose(results, &self.carried.last_chosen);
                    self.carried.last_chosen[usize::from(token)] = self.carried.lines + index as u32 + 1;
                    token
                });
                // Taking a token waits for its last holder.
                waits = Waits {
                    sources: sources & !(1 << token),
                    results: results & !(1 << token),
                    takes: Some(token),
                    distance,
                };
                running.tokens.issue(token, effects, self.target);
            } else {
                running.pipes.issue(index as u32, effects);
            }
            // Nothing may come between the dummy `dpas` of workaround 18023229625 and the one that it precedes. The two
            // never wait for each other.
            let is_chained = waits.takes.is_some() && index > block.lines.start && lines[index - 1].instruction.atomic;
            let sync_line = index as u32 - u32::from(is_chained);
            placement::place(waits, &mut lines[block.lines.start..=index], sync_line, &mut syncs, self.target);
        }
        syncs
    }
}

/// Gives every line its annotation, and returns the syncs that must go before lines, in order.
pub(super) fn annotate(
    listing: &mut Listing,
    piece: Piece,
    blocks: &[Block],
    carried: &mut Carried,
    target: &Target,
    large_register_file: bool,
) -> Vec<Sync> {
    let token_count = if large_register_file { target.large_token_count } else { target.token_count };
    carried.last_chosen.resize(token_count as usize, 0);
    // The call that enters a function may still be writing its return address.
    carried.onward.drain |= piece.starts_function;
    let mut entering = carried.arrive(listing, blocks);
    let mut scoreboard =
        Scoreboard { target, effects: Remembered::new(listing), chosen: vec![None; listing.lines.len()], carried };
    let mut is_stale = vec![true; blocks.len()];
    let mut syncs = vec![Vec::new(); blocks.len()];
    let mut running = Running::default();
    for stretch in stretches(blocks) {
        // What runs into a block only grows, so this ends. Each sweep after the first visits only the blocks that a
        // back edge has brought something new, and a block's last visit has seen all of it.
        while let Some(first) = stretch.clone().find(|&index| is_stale[index]) {
            for index in first..stretch.end {
                if std::mem::take(&mut is_stale[index]) {
                    running.copy(entering[index].get_or_insert_default());
                    syncs[index] = scoreboard.visit(&blocks[index], &mut listing.lines, &mut running);
                    for successor in blocks[index].successors.iter().map(|&successor| successor as usize) {
                        is_stale[successor] |= entering[successor].get_or_insert_default().merge(&running);
                    }
                    if !piece.is_last {
                        scoreboard.carried.leave(listing, &blocks[index], &mut running);
                    }
                }
            }
        }
        entering[stretch].fill(None);
    }
    scoreboard.carried.lines += listing.lines.len() as u32;
    syncs.concat()
}

/// The plainly safe twin of [`annotate`]: nothing starts until the instruction before it has finished.
pub(super) fn wait_for_everything(listing: &mut Listing, carried: &mut Carried, target: &Target) -> Vec<Sync> {
    let mut syncs = Vec::new();
    for (index, line) in listing.lines.iter_mut().enumerate() {
        let instruction = &mut line.instruction;
        let takes_token = instruction.is_out_of_order(target) && !instruction.ends_thread();
        let pipes = Annotation { distance: Some(spelled(ALL_PIPES, target)), token: None };
        let token = Annotation::token(0, TokenMode::Destination);
        let mut sync = |annotation| syncs.push(Sync::nop(index as u32, annotation));
        let follows_token = std::mem::replace(&mut carried.follows_token, takes_token);
        instruction.annotation = match (instruction.opcode, follows_token) {
            // Nothing may come between a `join` and its label, and it reads no register.
            (Opcode::Join, true) => token,
            _ => {
                follows_token.then(|| sync(token));
                takes_token.then(|| sync(pipes));
                if takes_token { Annotation::token(0, TokenMode::Set) } else { pipes }
            }
        };
    }
    syncs
}

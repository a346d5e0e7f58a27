//! Where a loop reads the next element on each iteration, one message fetches those of four.
//!
//! A message costs about as much for one dword as for four neighbours. A short loop is [unrolled](unroll) around the
//! wider loads; any other keeps the elements [in a queue](queue). Either way, a test of the counter first shows that
//! all four iterations will run, so no byte is read that the loop would not have read.

mod queue;
mod streams;
mod unroll;

use xebec_ir::{Function, Op, Surface, Unrolling};

use self::streams::{Counted, Stream, exit_test};
use super::simplify::simplify;
use crate::analysis::cost::cost;
use crate::analysis::uniformity::Uniformity;
use crate::pass::Pass;

/// How many iterations share their loads.
const BATCH: usize = 4;
/// The greatest cost of a body that is copied.
const MAX_UNROLLED_COST: usize = 32;
/// The most loads of an unrolled loop that are widened. Each takes up to three more registers.
const MAX_UNROLLED_STREAMS: usize = 3;
/// The greatest cost of a body that gets queues. A longer one hides its messages, and is likely to need the registers.
const MAX_QUEUED_COST: usize = 512;
/// The most queues in a loop. They hold their registers all the way round.
const MAX_QUEUES: usize = 2;

pub const PASS: Pass = Pass {
    name: "batch-loads",
    summary: "Loads the neighbouring elements that four iterations of a loop read with one message",
    run: |unit, optimizer| {
        if batch_loads(&mut unit.function) {
            simplify(&mut unit.function, &optimizer.module);
        }
        Ok(())
    },
};

/// Whether a loop was unrolled.
fn batch_loads(function: &mut Function) -> bool {
    if !function.layout.iter().any(|&block| exit_test(function, block).is_some()) {
        return false;
    }
    function.remove_unreachable_blocks();
    let (dominators, loops) = function.control_flow();
    let homes = function.defining_blocks();
    let (mut short, mut long) = (Vec::new(), Vec::new());
    let mut uniformity = None;
    for id in loops.loops.ids() {
        let Some(counted) = Counted::new(function, &loops, &homes, id) else { continue };
        let mut streams = counted.streams(function, &dominators);
        if streams.is_empty() {
            continue;
        }
        let size: usize = counted.body(function).map(|value| cost(function, value)).sum();
        if size <= MAX_UNROLLED_COST && can_unroll(function, &counted) {
            streams.truncate(MAX_UNROLLED_STREAMS);
            short.push((counted, streams));
            continue;
        }
        // A queue takes instructions on each iteration, which only a message that gathers from many lines repays.
        streams.retain(|&Stream { load, access, bytes, .. }| {
            size <= MAX_QUEUED_COST
                && matches!(access.surface, Surface::Buffer(_))
                && bytes == 4
                && !uniformity.get_or_insert_with(|| Uniformity::new(function, &dominators, &loops)).is_uniform(load)
        });
        streams.truncate(MAX_QUEUES);
        long.extend((!streams.is_empty()).then_some((counted, streams)));
    }
    if !long.is_empty() {
        long.iter().for_each(|(counted, streams)| queue::add_queues(function, counted, streams));
        function.resolve_aliases();
    }
    !short.is_empty() && unroll::unroll_all(function, &short)
}

/// Whether the loop is one block that may be copied. Lanes may part between the copy and the original.
fn can_unroll(function: &Function, counted: &Counted) -> bool {
    let body = &function[counted.header];
    counted.header == counted.latch
        && !matches!(body.unrolling, Unrolling::Never | Unrolling::Times(1))
        && body
            .instructions
            .iter()
            .map(|&value| function[value].op)
            .all(|op| !op.is_convergent() && !matches!(op, Op::Call(_)))
}

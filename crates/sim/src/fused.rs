//! Fused EUs: two threads share one instruction pointer, so each runs the other's blocks with all of its own channels
//! off. Its NoMask instructions still execute there, which is why code must guard them (workaround 1808850743).
//!
//! The pairs are a work-group's threads 0 and 1, 2 and 3, and so on. After a branch, both go to the earlier of the two
//! places that they would go to alone. A function that only one of them calls is run by that one alone.

use std::cmp::Reverse;

use crate::code::Action;
use crate::fault::Trap;
use crate::flow::Branch;
use crate::thread::{Shared, Status, Thread};

/// A fault, after the position in the pair of the thread that met it and the index of its instruction.
type Faulted = (usize, (usize, Box<Trap>));

/// Runs one or two threads until they end or wait, or the count of instructions passes `until`.
pub(crate) fn run(threads: &mut [Thread], shared: &mut Shared, until: u64) -> Result<(), Faulted> {
    let [first, second] = threads else { return threads[0].run(shared, until).map_err(|fault| (0, fault)) };
    let (mut pair, steps) = ([first, second], &shared.launched.code.steps);
    let place = |thread: &Thread| (thread.status != Status::Ready, Reverse(thread.flow.depth), thread.flow.next);
    while shared.statistics.instructions <= until && pair.iter().any(|thread| thread.status == Status::Ready) {
        let places = [place(pair[0]), place(pair[1])];
        let end = steps.get(places[0].2).map_or(0, |step| step.run_end as usize);
        // With no instructions to spare, a thread executes one straight run.
        for position in (0..2).filter(|&position| places[position] <= places[1 - position]) {
            let now = shared.statistics.instructions;
            pair[position].run(shared, now).map_err(|fault| (position, fault))?;
        }
        let stays_in_function = |branch: &Branch| {
            !matches!(branch, Branch::Call { .. } | Branch::CallAddress { .. } | Branch::Return { .. })
        };
        if places[0] == places[1]
            && matches!(&steps[end - 1].action, Action::Branch(_, branch) if stays_in_function(branch))
        {
            let next = pair[0].flow.next.min(pair[1].flow.next);
            for (position, thread) in pair.iter_mut().enumerate().filter(|(_, thread)| thread.flow.next != next) {
                thread.detour(shared, next, next != end).map_err(|fault| (position, fault))?;
            }
        }
    }
    Ok(())
}

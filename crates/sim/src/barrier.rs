//! A work-group's barrier.

use crate::driver::Dispatch;
use crate::fault::{Executed, FaultKind, trap};

#[derive(Default)]
pub(crate) struct Barrier {
    arrived: u32,
    /// How many times every thread has arrived.
    pub passed: u64,
}

impl Barrier {
    /// Counts a thread in, and returns how many times the barrier had been passed. `request` is the message's dword 2.
    pub fn signal(&mut self, dispatch: &Dispatch, request: u32, expected: u32) -> Executed<u64> {
        if !dispatch.has_barrier {
            return trap(FaultKind::Barrier, "the kernel uses a barrier, but its `barrier_count` is 0");
        } else if request != expected {
            return trap(
                FaultKind::Barrier,
                format!("dword 2 of the barrier message is {request:#x}, not {expected:#x}"),
            );
        }
        let before = self.passed;
        self.arrived += 1;
        if self.arrived == dispatch.thread_count {
            *self = Barrier { arrived: 0, passed: before + 1 };
        }
        Ok(before)
    }
}

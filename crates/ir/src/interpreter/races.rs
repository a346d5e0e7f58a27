//! Finds two work-items that touch one byte, one of them to write it, with no barrier between them.
//!
//! Atomic operations are not followed, and a sub-group's barrier counts for its whole group.

use rustc_hash::FxHashMap;

use crate::AddressSpace;

/// Who makes an access, and when.
#[derive(Clone, Copy, Default)]
struct Stamp {
    group: u64,
    item: [u32; 3],
    /// How many barriers have been passed.
    phase: u64,
}

impl Stamp {
    fn precedes(self, later: Self) -> bool {
        self.group == later.group && (self.item == later.item || self.phase < later.phase)
    }
}

#[derive(Default)]
struct Accesses {
    write: Option<Stamp>,
    /// One is enough, since a work-item runs to the end of a phase before the next starts.
    read: Option<Stamp>,
}

/// The latest accesses to each byte that work-items share.
#[derive(Default)]
pub(super) struct Races {
    now: Stamp,
    global: FxHashMap<u64, Accesses>,
    local: FxHashMap<u64, Accesses>,
}

impl Races {
    pub fn start_group(&mut self) {
        self.now.group += 1;
        self.local.clear();
    }

    pub fn pass_barrier(&mut self) {
        self.now.phase += 1;
    }

    pub fn switch_to(&mut self, global_id: [u32; 3]) {
        self.now.item = global_id;
    }

    pub fn note(&mut self, space: AddressSpace, address: u64, size: u64, writing: bool) -> Result<(), String> {
        let (now, bytes) = (self.now, if space == AddressSpace::Local { &mut self.local } else { &mut self.global });
        for address in address..address + size {
            let Accesses { write, read } = bytes.entry(address).or_default();
            let [other_write, other_read] = [*write, *read].map(|stamp| stamp.filter(|stamp| !stamp.precedes(now)));
            if let Some(other) = other_write.or(other_read.filter(|_| writing)) {
                return Err(format!("it races with work-item {:?}", other.item));
            }
            if writing { *write = Some(now) } else { *read = other_read.or(Some(now)) }
        }
        Ok(())
    }
}

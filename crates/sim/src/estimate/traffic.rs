//! What a message costs, given the addresses that it really has.

use rustc_hash::FxHashMap;
use xebec_isa::Timing;

use crate::message::Space;

/// Who serves a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Path {
    Local,
    /// Memory behind the L1 cache. Each thread's scratch memory is its own, so `owner` tells them apart.
    Cached {
        space: Space,
        owner: u32,
    },
    Uncached,
    /// A typed access to an image.
    Typed,
    Sampler,
    Fence {
        is_local: bool,
    },
    Barrier,
}

/// One message, as far as its time depends on it.
pub(crate) struct Traffic {
    pub path: Path,
    pub lanes: u32,
    pub payload_registers: u32,
    pub payload_bytes: u32,
    pub result_bytes: u32,
    pub is_atomic: bool,
    pub is_store: bool,
    /// The dwords of local memory that it touches, or the cache lines of other memory. Lanes share those that they have
    /// in common, except in an atomic.
    pub places: Vec<u64>,
}

impl Traffic {
    /// Notes the accesses that start at `addresses` and are `bytes` long.
    pub fn touch(&mut self, addresses: impl Iterator<Item = u64>, bytes: usize, timing: &Timing) {
        let size = if self.path == Path::Local { 4 } else { u64::from(timing.line_bytes) };
        let places = |address: u64| address / size..=address.saturating_add(bytes as u64 - 1) / size;
        self.places.extend(addresses.flat_map(places));
        if !self.is_atomic {
            self.places.sort_unstable();
            self.places.dedup();
        }
    }

    /// How long its unit is busy: with the accesses, or with taking the payload, or with giving the result.
    pub(super) fn cycles(&self, timing: &Timing) -> u64 {
        let accesses = match self.path {
            Path::Barrier => return 0,
            Path::Fence { .. } => 1,
            Path::Typed | Path::Sampler => self.lanes.div_ceil(timing.image_lanes),
            Path::Cached { .. } | Path::Uncached => self.places.len() as u32,
            Path::Local => {
                let mut banks = vec![0; timing.local_banks as usize];
                self.places.iter().for_each(|dword| banks[(dword % u64::from(timing.local_banks)) as usize] += 1);
                banks.into_iter().max().unwrap_or_default()
            }
        };
        accesses.max(self.payload_bytes.max(self.result_bytes).div_ceil(timing.line_bytes)).into()
    }
}

/// The L1 cache. It starts empty for each work-group, never fills up, and knows when each line arrives.
#[derive(Default)]
pub(super) struct Cache(FxHashMap<(Space, u32, u64), u64>);

impl Cache {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// When the answer to a message begins, if its unit starts on it at `begin`.
    pub fn answer(&mut self, traffic: &Traffic, timing: &Timing, begin: u64) -> u64 {
        let after = |latency: u32| begin + u64::from(latency);
        match traffic.path {
            Path::Local => after(timing.local_latency),
            Path::Uncached | Path::Typed => after(timing.uncached_latency),
            Path::Sampler => after(timing.sampler_latency),
            Path::Fence { is_local: true } => after(timing.local_fence_latency),
            Path::Fence { is_local: false } => after(timing.fence_latency),
            Path::Barrier => after(timing.barrier_latency),
            Path::Cached { space, owner } => {
                let fetched = if traffic.is_store { begin } else { after(timing.uncached_latency) };
                // Threads are simulated in turn, so one may find a line that another asked for at a later time.
                let arrival = |&line: &u64| {
                    let arrival = self.0.entry((space, owner, line)).or_insert(fetched);
                    *arrival = fetched.min(*arrival);
                    *arrival
                };
                traffic.places.iter().map(arrival).fold(after(timing.cached_latency), u64::max)
            }
        }
    }
}

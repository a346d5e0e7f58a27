//! What the host asks for, and what it gets back.

use crate::estimate::Estimate;
use crate::fault::Fault;
use crate::image::{Image, Sampler};
use crate::memory::Buffer;

/// One enqueueing of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The kernel's name.
    pub kernel: String,
    /// What `get_work_dim` returns: 1, 2 or 3.
    pub dimensions: u32,
    /// Work-items in each dimension; 1 in those not used.
    pub global_size: [u32; 3],
    /// The first global id.
    pub global_offset: [u32; 3],
    /// Work-items in a group. `None` takes the size that the kernel requires, or else picks one as a driver would.
    pub local_size: Option<[u32; 3]>,
    /// One for each parameter, in order.
    pub arguments: Vec<Argument>,
    /// How to simulate it.
    pub options: Options,
}

impl Launch {
    /// A launch over one to three dimensions, with no offset and the default options.
    pub fn new(kernel: &str, global_size: &[u32], arguments: Vec<Argument>) -> Launch {
        Launch {
            kernel: kernel.to_owned(),
            dimensions: global_size.len() as u32,
            global_size: padded(global_size),
            global_offset: [0; 3],
            local_size: None,
            arguments,
            options: Options::default(),
        }
    }

    /// Sets the work-group's size in one to three dimensions.
    pub fn with_local_size(self, local_size: &[u32]) -> Launch {
        Launch { local_size: Some(padded(local_size)), ..self }
    }
}

fn padded(sizes: &[u32]) -> [u32; 3] {
    std::array::from_fn(|dimension| sizes.get(dimension).copied().unwrap_or(1))
}

/// The value of a kernel's parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    /// A global or constant pointer to the start of a buffer.
    Buffer(Buffer),
    /// A null global or constant pointer.
    Null,
    /// A local pointer to this many bytes for each work-group.
    Local(u32),
    /// A scalar, vector or struct, in the device's layout.
    Value(Vec<u8>),
    /// An image.
    Image(Image),
    /// A sampler.
    Sampler(Sampler),
}

/// How to simulate a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// The most instructions that one work-group's threads may execute together.
    pub step_limit: u64,
    /// Chooses the junk that fills registers and local, private and scratch memory, and the threads' hardware ids.
    /// Any seed but 0 also changes the order in which groups, and the threads of a group, are started.
    /// A kernel without races gives the same result for any seed.
    pub seed: u64,
    /// Has zeros for junk. Random bits soon make a NaN, which can hide that a result depends on them.
    pub zeros_for_junk: bool,
    /// A seed for rounding at random: each inexact sum or product of floats becomes either of its neighbours, and each
    /// result of the math unit may move by an ulp. The spread of such runs shows how many bits of a result mean
    /// anything (Vignes's CESTAC method).
    pub random_rounding: Option<u64>,
    /// Forces an entry point. `None` chooses as the driver does.
    pub entry: Option<Entry>,
    /// Runs work-groups one by one on the calling thread, so that even a kernel with races repeats its result.
    pub serial: bool,
    /// Allows a local size that does not divide the global size, as the driver does for programs of OpenCL C 2.0 and
    /// later. The last group in such a dimension is smaller.
    pub non_uniform_groups: bool,
    /// Lets a load pass the end of a buffer as far as the next multiple of 128 bytes, before which no other buffer can
    /// start. The first such load is then [`Outcome::overread`] and not a fault.
    pub allow_overreads: bool,
    /// Bytes after a work-group's local memory that it may touch too, as far as the GPU has them.
    pub local_padding: u16,
    /// Makes [`Outcome::estimate`], which takes several times as long.
    pub estimate: bool,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            step_limit: 1 << 30,
            seed: 0,
            zeros_for_junk: false,
            random_rounding: None,
            entry: None,
            serial: false,
            non_uniform_groups: false,
            allow_overreads: false,
            local_padding: 0,
            estimate: false,
        }
    }
}

/// Where a thread starts, which depends on who makes its local ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// At offset 0: the driver puts the ids in memory, and the kernel loads them.
    DriverIds,
    /// At `offset_to_skip_per_thread_data_load`: the hardware puts the ids in registers.
    HardwareIds,
}

/// The result of a launch that ran to its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// What was executed.
    pub statistics: Statistics,
    /// The text of the calls of `printf`, in the order in which they ran.
    pub printed: Vec<u8>,
    /// The first fault that [`Options::allow_overreads`] let pass.
    pub overread: Option<Fault>,
    /// The estimate of its cycles, if [`Options::estimate`] asked for one.
    pub estimate: Option<Estimate>,
}

/// Counts over a whole launch. An instruction or message counts once for a thread, however many channels run it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    /// Hardware threads.
    pub threads: u64,
    /// Instructions of every kind, messages included.
    pub instructions: u64,
    /// Loads, stores and atomics on global and private memory and on images, and loads of the payload.
    pub global_messages: u64,
    /// Loads, stores and atomics on shared local memory.
    pub local_messages: u64,
    /// Loads and stores on scratch memory.
    pub scratch_messages: u64,
    /// Memory fences.
    pub fences: u64,
    /// Arrivals at a barrier.
    pub barriers: u64,
}

impl Statistics {
    /// Every message but the one that ends a thread.
    pub fn messages(&self) -> u64 {
        self.global_messages + self.local_messages + self.scratch_messages + self.fences + self.barriers
    }
}

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Statistics) {
        self.threads += other.threads;
        self.instructions += other.instructions;
        self.global_messages += other.global_messages;
        self.local_messages += other.local_messages;
        self.scratch_messages += other.scratch_messages;
        self.fences += other.fences;
        self.barriers += other.barriers;
    }
}

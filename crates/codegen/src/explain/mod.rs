//! What the back end can tell of its choices, for `xebec report` and for the warning about a spill.
//!
//! Nothing here changes the code. An [`Explanation`] is made only on request, and a [`Spill`] only if there is one.
//!
//! A *value* is a varying: a dword for each lane. The *demand* is how many are live at once in the selected code, and
//! the *budget* how many fit in the registers that everything else leaves.

mod peak;
mod recorder;
mod spill;
pub(crate) mod trials;

use std::ops::Range;

use xebec_ir::Position;

pub(crate) use self::recorder::Recorder;
pub(crate) use self::spill::SpillWatch;
pub use crate::calls::Role;
pub use crate::frame::Home;

/// A function whose values did not all fit in registers.
#[derive(Clone, Debug)]
pub struct Spill {
    /// Its name.
    pub function: String,
    /// What they take of each thread's scratch memory.
    pub bytes: u32,
    /// Where the demand is greatest or, if it is within the budget, where the first uniform is spilled.
    pub position: Position,
    /// The greatest demand.
    pub demand: u32,
    /// The budget at the function's width.
    pub budget: u32,
}

/// How one function was compiled. Offsets count bytes from the start of its code.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// Its name.
    pub function: String,
    /// How it is entered.
    pub role: Role,
    /// The names of the functions that it calls directly, each once.
    pub callees: Vec<String>,
    /// Whether it calls through a pointer.
    pub calls_by_pointer: bool,
    /// Bytes of code.
    pub size: u32,
    /// The width and the register file that it got.
    pub chosen: Trial,
    /// For a kernel, what the choice of those saw: each register file with each width, smallest first.
    pub trials: Vec<Trial>,
    /// Bytes of each thread's scratch memory that its own spills take.
    pub spill_bytes: u32,
    /// For a kernel, where the private variables are, and their bytes for each work-item.
    pub frame: (Home, u32),
    /// The whole code, in order.
    pub runs: Vec<Run>,
    /// Outer ones first.
    pub loops: Vec<Loop>,
    /// The place that decides its demand.
    pub peak: Peak,
}

/// The demand against the budget, at one width in one register file.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The size of the file.
    pub register_count: u32,
    /// The width.
    pub simd: u8,
    /// The most values that are live at once.
    pub demand: u32,
    /// How many fit.
    pub budget: u32,
    /// What the figures are of.
    pub basis: Basis,
    /// What rules this choice out, whatever the demand.
    pub obstacle: Option<Obstacle>,
}

/// Where the figures of a [`Trial`] come from.
#[derive(Clone, Debug)]
pub enum Basis {
    /// The selected code, which is exact.
    Code {
        /// The registers of the uniforms, r0 included.
        uniforms: u32,
        /// Those of the private variables.
        frame: u32,
    },
    /// In a group with calls, the IR of the function with this name, which has the least room to spare.
    Estimate(String),
}

/// Why a kernel cannot have a width or a register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The kernel requires another width.
    RequiredWidth,
    /// The user asked for another.
    RequestedWidth,
    /// The user's options ask for the other register file, or do not allow this one.
    RequestedFile,
    /// The required work-group fits in a narrower thread.
    SmallGroup,
    /// The required work-group needs more threads than a subslice then holds.
    LargeGroup,
    /// The private variables would leave too little of scratch memory or of the registers.
    PrivateVariables,
    /// The parameters, which arrive in registers, would leave too few.
    Parameters,
    /// A group with calls is that wide only on request.
    Calls,
    /// A subroutine would take arguments in memory.
    Arguments,
    /// A call through a pointer needs the width of the functions that have addresses.
    PointerCalls,
    /// The convention for the stack does not cover the large register file.
    Stack,
}

/// The instructions that one machine operation became.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    /// Where the first is.
    pub offset: u32,
    /// Where it came from.
    pub position: Position,
    /// What its messages, or its branch, are for.
    pub work: Work,
    /// The values that were live there before scheduling.
    pub demand: u32,
    /// Those that are live there now. The scheduler spends spare registers on hiding latency.
    pub live: u32,
}

/// What a [`Run`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// None of the others.
    Other,
    /// It accesses global memory.
    Global,
    /// It accesses local memory.
    Local,
    /// It accesses private variables in memory.
    Private,
    /// It accesses an image.
    Image,
    /// It is a barrier or a fence.
    Barrier,
    /// It makes a call, with its saves, or keeps what the calling convention has in memory.
    Call,
    /// It stores a spilled value.
    Spill,
    /// It loads one.
    Fill,
    /// It is a branch on which lanes may disagree.
    Divergence,
}

/// A loop.
#[derive(Clone, Debug)]
pub struct Loop {
    /// Its code.
    pub code: Range<u32>,
    /// That of the branch back.
    pub position: Position,
    /// Whether lanes may leave it at different times.
    pub diverges: bool,
}

/// The first place with the greatest demand.
#[derive(Clone, Debug)]
pub struct Peak {
    /// Where its code is.
    pub offset: u32,
    /// Where it came from.
    pub position: Position,
    /// All that is live there.
    pub values: Vec<LiveValue>,
}

/// A value that is live at the [`Peak`].
#[derive(Clone, Copy, Debug)]
pub struct LiveValue {
    /// What makes it.
    pub origin: Origin,
    /// Where. For a phi, that is where its last source is made.
    pub made: Position,
    /// Its next read in the order of the code or, if only a loop leads to one, its last.
    pub read: Position,
    /// Whether it spends part of its life in memory.
    pub is_spilled: bool,
}

/// What makes a [`LiveValue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// Arithmetic.
    Computed,
    /// A read of memory or of an image.
    Loaded,
    /// An argument, or the result of a call.
    Received,
    /// A phi of a loop.
    Carried,
    /// Any other phi.
    Merged,
}

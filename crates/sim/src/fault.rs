//! Why a program cannot be loaded or launched, or why a kernel was stopped.

use std::fmt;

/// The class of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// The metadata, symbols or relocations make no sense.
    InvalidBinary,
    /// The sizes or arguments do not fit the kernel.
    InvalidLaunch,
    /// The host cannot supply the memory.
    OutOfMemory,
    /// Hardware has this feature, and the simulator does not.
    Unsupported,
    /// An instruction does not decode, or breaks a rule of the hardware.
    InvalidInstruction,
    /// A register is used before the scoreboard guarantees that an earlier instruction is done with it.
    Hazard,
    /// An access lies outside its buffer, or outside local, private, scratch or register memory.
    OutOfBounds,
    /// An access lies past the end of a stack, or the code's own check has found that one would.
    StackOverflow,
    /// An address is not aligned as its message demands.
    Misaligned,
    /// Not every thread of a work-group reaches a barrier, or the barrier is misused.
    Barrier,
    /// A branch leaves the code, or strands some of the thread's channels.
    ControlFlow,
    /// A work-group ran for more than [`Options::step_limit`](crate::Options::step_limit) instructions.
    StepLimit,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            FaultKind::InvalidBinary => "invalid binary",
            FaultKind::InvalidLaunch => "invalid launch",
            FaultKind::OutOfMemory => "out of memory",
            FaultKind::Unsupported => "not supported by the simulator",
            FaultKind::InvalidInstruction => "invalid instruction",
            FaultKind::Hazard => "scoreboard hazard",
            FaultKind::OutOfBounds => "access out of bounds",
            FaultKind::StackOverflow => "stack overflow",
            FaultKind::Misaligned => "misaligned access",
            FaultKind::Barrier => "barrier error",
            FaultKind::ControlFlow => "invalid control flow",
            FaultKind::StepLimit => "step limit reached",
        })
    }
}

/// What went wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Its class.
    pub kind: FaultKind,
    /// The particulars, as a phrase.
    pub detail: String,
    /// The kernel, if one is concerned.
    pub kernel: Option<String>,
    /// Where execution stopped, if it had begun.
    pub site: Option<Box<Site>>,
    /// The text of the calls of `printf` that were complete by then.
    pub printed: Vec<u8>,
}

/// The work-item and instruction at which a kernel was stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The work-group's id.
    pub group: [u32; 3],
    /// The work-item's local id. For a fault of a whole thread, that of its first running work-item.
    pub local_id: [u32; 3],
    /// The work-item's global id.
    pub global_id: [u64; 3],
    /// Bytes from the start of the kernel's code, or [`SHARED_CODE`](crate::SHARED_CODE) more than those from the start
    /// of the shared functions.
    pub offset: u32,
    /// The instruction in assembly text.
    pub instruction: String,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, detail: impl Into<String>) -> Fault {
        Fault { kind, detail: detail.into(), kernel: None, site: None, printed: Vec::new() }
    }

    pub(crate) fn in_kernel(self, name: &str) -> Fault {
        Fault { kernel: Some(name.to_owned()), ..self }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some(kernel) = &self.kernel {
            write!(formatter, "kernel `{kernel}`: ")?;
        }
        write!(formatter, "{}: {}", self.kind, self.detail)?;
        if let Some(site) = &self.site {
            let Site { group, local_id, global_id, offset, instruction } = &**site;
            write!(formatter, "\n  in work-item {global_id:?} (work-group {group:?}, local id {local_id:?})")?;
            write!(formatter, "\n  at offset {offset:#x}: {instruction}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// A fault as the part that finds it knows it. The work-group adds where it happened.
#[derive(Clone, Debug)]
pub(crate) struct Trap {
    pub kind: FaultKind,
    pub detail: String,
    /// The thread's channel at fault, if it is just one.
    pub channel: Option<usize>,
}

/// The result of executing something. The box keeps the common case in a register.
pub(crate) type Executed<T = ()> = Result<T, Box<Trap>>;

#[cold]
pub(crate) fn trap<T>(kind: FaultKind, detail: impl Into<String>) -> Executed<T> {
    Err(Box::new(Trap::new(kind, detail.into())))
}

impl Trap {
    pub fn new(kind: FaultKind, detail: String) -> Trap {
        Trap { kind, detail, channel: None }
    }

    pub fn in_channel(mut self: Box<Self>, channel: usize) -> Box<Self> {
        self.channel = Some(channel);
        self
    }
}

pub(crate) fn invalid_binary(detail: impl Into<String>) -> Fault {
    Fault::new(FaultKind::InvalidBinary, detail)
}

pub(crate) fn invalid_launch(detail: impl Into<String>) -> Fault {
    Fault::new(FaultKind::InvalidLaunch, detail)
}

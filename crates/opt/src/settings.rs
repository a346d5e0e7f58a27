//! What the optimiser is told besides the program.

use xebec_ir::Function;

use crate::{PassSet, RegisterFile};

/// All that the optimiser is told besides the program.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The target's.
    pub capabilities: Capabilities,
    /// The target's, as far as the user lets them be used.
    pub registers: RegisterFile,
    /// The user's.
    pub options: Options,
    /// Whether to verify the IR after each pass. Debug builds always do.
    pub verify: bool,
    /// Whether to measure [`Optimizer::times`](crate::Optimizer::times).
    pub time: bool,
}

impl Settings {
    /// No options, checks or timing.
    pub fn new(capabilities: Capabilities) -> Self {
        Self {
            capabilities,
            registers: RegisterFile::default(),
            options: Options::default(),
            verify: false,
            time: false,
        }
    }
}

/// What the target can do and hold.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// Bytes of local memory in a work-group.
    pub local_memory: u32,
    /// How many kernel parameters can be images, or be reached as [`Surface::Buffer`](xebec_ir::Surface::Buffer).
    pub buffer_surfaces: u32,
    /// Whether a call through a register needs the workaround for fused EUs, so that cloning is always better.
    pub fused_calls: bool,
    /// Whether the machine adds, multiplies, compares and converts `double`s.
    pub has_doubles: bool,
    /// Whether an atomic operation can add `float`s in global memory.
    pub adds_floats_atomically: bool,
}

/// The user's choices.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Buffers may be 4 GB or larger, so offsets into them need 64 bits.
    pub large_buffers: bool,
    /// Buffers are under 2 GB, so a signed 32-bit offset reaches all of one. `large_buffers` overrides it.
    pub small_buffers: bool,
    /// `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub correctly_rounded_divide_sqrt: bool,
    /// `-cl-denorms-are-zero`: the code will run in the mode that flushes `float` denormals.
    pub flush_denormals: bool,
    /// Which calls stay, and how they are made.
    pub calls: CallPolicy,
    /// The passes that are switched off.
    pub skipped: PassSet,
    /// Whether to record [`Optimizer::changes`](crate::Optimizer::changes).
    pub list_changes: bool,
    /// Runs as the last step of the named pass. Tests plant faults with it.
    pub appended: Option<AppendedStep>,
}

/// What becomes of calls. Recursion and calls through pointers always use the stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CallPolicy {
    /// As the attributes and the sizes say.
    #[default]
    Automatic,
    /// Every call is inlined, `noinline` or not.
    Inline,
    /// Every call is to a subroutine, unless its callee is `alwaysinline` or asks for the stack.
    Subroutine,
    /// Every call uses the stack, unless its callee is `alwaysinline`.
    Stack,
}

/// A pass's name, and what is done to each function after it.
pub type AppendedStep = (&'static str, fn(&mut Function));

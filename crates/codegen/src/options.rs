//! What the code generator is told.

use xebec_isa::Target;
use xebec_opt::RegisterFile;

/// A choice of register file. The large one halves the threads that an EU holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegisterMode {
    /// The target's usual registers.
    #[default]
    Usual,
    /// The large file.
    Large,
    /// The large file if the usual one would spill at every width.
    Automatic,
}

/// The user's choices.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which register file a kernel gets.
    pub registers: RegisterMode,
    /// The same for each kernel that has one of these in its name. The last that matches counts.
    pub kernel_registers: Vec<(String, RegisterMode)>,
    /// The SIMD width, for kernels that do not require one. By default it is the widest that does not spill.
    pub simd: Option<u8>,
    /// Uses only this many registers, or the few that any instruction needs, so that tests can force spills.
    pub register_limit: Option<u32>,
    /// Checks the register assignment and validates every instruction. Debug builds always do.
    pub check: bool,
    /// Waits for everything after every instruction, to tell whether the scoreboard pass is at fault.
    pub plain_scoreboard: bool,
    /// Bytes of stack for each work-item, where the compiler cannot tell how many are needed.
    pub stack_size: Option<u32>,
    /// Makes each stack function check that its frame fits.
    pub check_stack: bool,
    /// Runs kernels in the mode that flushes `float` denormals to zero, unless they demand otherwise.
    pub flush_denormals: bool,
    /// Records [`Text::explanations`].
    pub explain: bool,
}

impl Options {
    /// The registers and widths that these choices leave, for the optimiser and the back end alike.
    pub fn register_file(&self, target: &Target) -> RegisterFile {
        // The optimiser plans all kernels for one file, which must then be the smallest that any gets.
        let mut modes = self.kernel_registers.iter().map(|named| named.1).chain([self.registers]);
        let is_large = modes.all(|mode| mode == RegisterMode::Large);
        self.file_of(if is_large { target.max_register_count() } else { target.register_count }, target)
    }

    /// The choice of register file for the kernel with this name.
    pub fn register_mode(&self, kernel: &str) -> RegisterMode {
        self.kernel_registers.iter().rfind(|(part, _)| kernel.contains(part)).map_or(self.registers, |named| named.1)
    }

    /// What may be used of a thread's `count` registers.
    pub(crate) fn file_of(&self, count: u32, target: &Target) -> RegisterFile {
        RegisterFile {
            count: self.register_limit.unwrap_or(u32::MAX).min(count),
            register_bytes: target.register_bytes,
            widths: target.simd_widths,
            simd: self.simd,
        }
    }
}

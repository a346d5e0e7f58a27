//! The registers that values compete for.

/// A thread's registers, and the widths at which it can run.
#[derive(Clone, Copy, Debug)]
pub struct RegisterFile {
    /// How many registers may be used.
    pub count: u32,
    /// The size of one.
    pub register_bytes: u32,
    /// The target's SIMD widths, narrowest first.
    pub widths: &'static [u8],
    /// The user's width, for kernels that do not require one.
    pub simd: Option<u8>,
}

impl Default for RegisterFile {
    /// That of DG2.
    fn default() -> Self {
        Self { count: 128, register_bytes: 32, widths: &[8, 16, 32], simd: None }
    }
}

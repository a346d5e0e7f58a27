//! The units of register pressure, and the budget at each SIMD width. The optimiser and the back end both count so.
//!
//! A value takes whole dwords. A varying dword takes a *slot*, which has room for every lane; a uniform one is stored
//! once. The two kinds have separate parts of the file, so a kernel needs the sum of their peaks.

use xebec_ir::Function;

/// The last register, which holds headers of messages and ends the thread.
const RESERVED_REGISTERS: u32 = 1;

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

impl RegisterFile {
    /// Slots that hold no value: one breaks cycles of moves.
    pub const RESERVED_SLOTS: u32 = 1;

    /// The widths that a function may get, narrowest first; or the one that it requires, if the target lacks that.
    pub fn widths_for(&self, function: &Function) -> Result<&'static [u8], u32> {
        let kernel = function.kernel.as_ref();
        if let Some(required) = kernel.and_then(|kernel| kernel.required_sub_group_size).or(self.simd.map(u32::from)) {
            return self
                .widths
                .iter()
                .find(|&&simd| u32::from(simd) == required)
                .map(std::slice::from_ref)
                .ok_or(required);
        }
        // A thread wider than the work-group would have lanes that are never on.
        let sides = kernel.and_then(|kernel| kernel.required_group_size).map(|size| size.map(u64::from));
        let items = sides.map_or(u64::MAX, |sides| sides.into_iter().fold(1, u64::saturating_mul));
        let too_narrow = self.widths.iter().filter(|&&simd| u64::from(simd) < items).count();
        Ok(&self.widths[..self.widths.len().min(too_narrow + 1)])
    }

    /// The registers that hold so many bytes.
    pub fn registers_for(&self, bytes: u32) -> u32 {
        bytes.div_ceil(self.register_bytes)
    }

    /// The registers of one slot.
    pub fn slot_registers(&self, simd: u8) -> u32 {
        self.registers_for(4 * u32::from(simd))
    }

    /// The registers that are left beside so many.
    pub fn left(&self, taken: u32) -> u32 {
        self.count.saturating_sub(taken.saturating_add(RESERVED_REGISTERS))
    }

    /// The budget: how many varying dwords can be live at once, beside `others` registers that hold something else.
    pub fn budget(&self, simd: u8, others: u32) -> u32 {
        (self.left(others) / self.slot_registers(simd)).saturating_sub(Self::RESERVED_SLOTS)
    }
}

/// So many dwords of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dwords {
    /// Those that every lane has its own of.
    pub varying: u32,
    /// Those that the lanes share.
    pub uniform: u32,
}

impl Dwords {
    /// The greater count of each kind.
    pub fn most(self, other: Self) -> Self {
        Self { varying: self.varying.max(other.varying), uniform: self.uniform.max(other.uniform) }
    }

    /// What they take in a thread of that width.
    pub fn bytes(self, simd: u8) -> u64 {
        4 * (u64::from(self.varying) * u64::from(simd) + u64::from(self.uniform))
    }

    /// The same in registers.
    pub fn registers(self, file: &RegisterFile, simd: u8) -> u64 {
        u64::from(self.varying) * u64::from(file.slot_registers(simd))
            + (4 * u64::from(self.uniform)).div_ceil(file.register_bytes.into())
    }
}

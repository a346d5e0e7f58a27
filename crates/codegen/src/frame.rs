//! Where a kernel's private variables live, if the optimiser could not turn them into values.
//!
//! A small frame takes a range of registers, which instructions address indirectly. Any other goes to a global buffer,
//! in which the driver makes room for every thread that the device can hold, so that scratch memory holds only spills.
//! But the buffer's addresses are twice as long, so a kernel that does little besides accessing its frame has it in scratch.

use xebec_ir::{Function, Op, Position, Refusal, Surface};
use xebec_isa::Target;
use xebec_opt::{LoweredKernel, Uniformity, work_per_private_access};

/// The most private memory of one thread. For the 4,096 threads of the largest DG2 that is all of its 16 GiB.
const MAX_THREAD_BYTES: u32 = 4 << 20;
/// The largest frame that is tried in registers, for each lane and for the whole thread.
const MAX_BYTES_IN_LANES: u32 = 256;
const MAX_SHARED_BYTES: u32 = 1024;
/// The largest frame that gets twice its room for the sake of cheaper addresses, unless subroutines reach it.
const MAX_UNBROKEN_BYTES: u32 = 2048;
/// The instructions by which an access to the buffer exceeds one to scratch memory, with and without that room.
const UNBROKEN_COST: u64 = 2;
const BUFFER_COST: u64 = 8;
/// They may add one part in so many to a kernel's work.
const TOLERANCE: u64 = 8;

/// Where the private variables are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    /// Registers, with the lanes' dwords side by side.
    Registers,
    /// Registers, with one copy for all lanes, since all hold the same.
    SharedRegisters,
    /// The start of scratch memory, with the lanes' dwords side by side.
    Scratch,
    /// The driver's buffer, with the lanes' dwords side by side. The thread gets twice the room, and uses a stretch that
    /// crosses no multiple of 4 GiB, so the high half of every address is the same.
    UnbrokenBuffer,
    /// The driver's buffer, where each access costs a 64-bit addition.
    #[default]
    Buffer,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub home: Home,
    /// For each work-item, in whole dwords.
    pub bytes: u32,
}

impl Frame {
    /// The frame in registers, if that is worth trying, with the uniformity that holds then.
    pub fn in_registers(lowered: &LoweredKernel, target: &Target) -> Option<(Self, Uniformity)> {
        let bytes =
            Some(lowered.private_size).filter(|size| (1..=MAX_SHARED_BYTES).contains(size))?.next_multiple_of(4);
        let function = &lowered.function;
        if !target.has_byte_alu && indexes_private_bytes(function) {
            return None;
        }
        if let Some(uniformity) = Uniformity::with_shared_private_memory(function) {
            return Some((Self { home: Home::SharedRegisters, bytes }, uniformity));
        }
        (bytes <= MAX_BYTES_IN_LANES).then(|| (Self { home: Home::Registers, bytes }, Uniformity::of(function)))
    }

    /// The frame in memory, for a kernel without calls. `narrowest` is the least SIMD width that it may get.
    pub fn in_memory(lowered: &LoweredKernel, narrowest: u8, target: &Target) -> Result<Self, Refusal> {
        let frame = Self::in_buffer(lowered, narrowest)?;
        let cost = if frame.home == Home::UnbrokenBuffer { UNBROKEN_COST } else { BUFFER_COST };
        let takes_scratch = frame.bytes > 0
            && Self::suits_scratch(frame.bytes, narrowest, target)
            && work_per_private_access(&lowered.function) < TOLERANCE * cost;
        Ok(if takes_scratch { Self { home: Home::Scratch, ..frame } } else { frame })
    }

    /// The frame in the driver's buffer.
    pub fn in_buffer(lowered: &LoweredKernel, narrowest: u8) -> Result<Self, Refusal> {
        // A subroutine is compiled once for all kernels, so it must know how their frames are addressed.
        let size = lowered.private_size;
        let (home, copies) = match size <= MAX_UNBROKEN_BYTES || !lowered.callees.is_empty() {
            true => (Home::UnbrokenBuffer, 2),
            false => (Home::Buffer, 1),
        };
        let limit = MAX_THREAD_BYTES / u32::from(narrowest) / copies;
        if size > limit {
            let reason = format!("private variables take {size} bytes; more than {limit} is not supported");
            return Err(Refusal::new(&lowered.function, Position::default(), reason));
        }
        Ok(Self { home, bytes: size.next_multiple_of(4) })
    }

    /// A stack of so many bytes for each work-item.
    pub fn on_stack(kernel: &Function, size: u64, simd: u8) -> Result<Self, Refusal> {
        let limit = MAX_THREAD_BYTES / u32::from(simd);
        if size > limit.into() {
            let reason = format!("the stack takes {size} bytes; at SIMD{simd} more than {limit} is not supported");
            return Err(Refusal::new(kernel, Position::default(), reason));
        }
        Ok(Self { home: Home::Buffer, bytes: size as u32 })
    }

    /// Whether a thread of that width would leave a quarter of its scratch memory for spills, were so many bytes for
    /// each lane there. No thread is widened beyond that, wherever its frame is.
    pub fn suits_scratch(bytes: u32, simd: u8, target: &Target) -> bool {
        bytes <= target.scratch_bytes / 4 * 3 / u32::from(simd)
    }

    /// What it takes of a thread's scratch memory.
    pub fn scratch_bytes(self, simd: u8) -> u32 {
        if self.home == Home::Scratch { self.bytes * u32::from(simd) } else { 0 }
    }

    pub fn is_in_registers(self) -> bool {
        matches!(self.home, Home::Registers | Home::SharedRegisters)
    }

    /// The registers that it takes at a width.
    pub fn registers(self, simd: u8, target: &Target) -> u32 {
        match self.home {
            Home::Registers => target.registers_for(self.bytes * u32::from(simd)),
            Home::SharedRegisters => target.registers_for(self.bytes),
            Home::Scratch | Home::UnbrokenBuffer | Home::Buffer => 0,
        }
    }

    /// What it needs of the driver's buffer for each work-item.
    pub fn buffer_bytes(self) -> u32 {
        match self.home {
            Home::Registers | Home::SharedRegisters | Home::Scratch => 0,
            Home::UnbrokenBuffer => 2 * self.bytes,
            Home::Buffer => self.bytes,
        }
    }
}

/// Whether a byte of private memory is accessed at an offset that is not constant.
fn indexes_private_bytes(function: &Function) -> bool {
    function.instructions().map(|value| &function[value]).any(|instruction| {
        let (access, ty) = match instruction.op {
            Op::Load(access) => (access, instruction.ty),
            Op::Store(access) => (access, function.ty(instruction.operands[0])),
            _ => return false,
        };
        access.surface == Surface::Private
            && ty.bits() == 8
            && function.constant_bits(instruction.address()[0]).is_none()
    })
}

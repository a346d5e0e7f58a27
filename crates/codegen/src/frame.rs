//! Where a kernel's private variables live.
//!
//! They are in the thread's scratch memory if that leaves room for spills. A larger frame goes to a global buffer, in
//! which the driver makes room for every thread that the device can hold, and each access costs a 64-bit addition.

use xebec_ir::{Function, Position, Refusal};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

/// The most private memory of one thread. For the 4,096 threads of the largest DG2 that is all of its 16 GiB.
const MAX_THREAD_BYTES: u32 = 4 << 20;

/// Bytes for each work-item. One of the two is zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Frame {
    pub in_scratch: u32,
    pub in_buffer: u32,
}

impl Frame {
    /// `narrowest` is the least SIMD width that the kernel may get.
    pub fn new(lowered: &LoweredKernel, narrowest: u8, target: &Target) -> Result<Self, Refusal> {
        let (size, limit) = (lowered.private_size, MAX_THREAD_BYTES / u32::from(narrowest));
        if size > limit {
            let reason = format!("private variables take {size} bytes; more than {limit} is not supported");
            return Err(Refusal::new(&lowered.function, Position::default(), reason));
        }
        let size = size.next_multiple_of(4);
        let frame = Self { in_scratch: size, in_buffer: 0 };
        Ok(if frame.suits(narrowest, target) { frame } else { Self { in_scratch: 0, in_buffer: size } })
    }

    /// A stack of so many bytes for each work-item.
    pub fn on_stack(kernel: &Function, size: u64, simd: u8) -> Result<Self, Refusal> {
        let limit = MAX_THREAD_BYTES / u32::from(simd);
        if size > limit.into() {
            let reason = format!("the stack takes {size} bytes; at SIMD{simd} more than {limit} is not supported");
            return Err(Refusal::new(kernel, Position::default(), reason));
        }
        Ok(Self { in_scratch: 0, in_buffer: size as u32 })
    }

    /// Whether a thread of that width would leave a quarter of its scratch memory for spills, were the frame there.
    pub fn suits(self, simd: u8, target: &Target) -> bool {
        (self.in_scratch + self.in_buffer) * u32::from(simd) <= target.scratch_bytes / 4 * 3
    }
}

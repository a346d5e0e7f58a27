//! The memories that a thread can reach, and the check that an access stays inside one.
//!
//! Hardware drops a write outside a surface and returns zeros for a read, and a flat address may hit anything. Here each
//! of these is a fault.

use std::cell::OnceCell;
use std::sync::atomic::AtomicU32;

use xebec_isa::message::Operation;

use crate::device::Launched;
use crate::driver::{LOCAL_ID_TABLE_ADDRESS, PRINTF_ADDRESS, PRIVATE_ADDRESS};
use crate::fault::{Executed, FaultKind, Trap, trap};
use crate::launch::Argument;
use crate::memory::{Allocation, BUFFER_ALIGNMENT, Buffer, FIRST_ADDRESS, Memory};

/// What a message's addresses count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// 64-bit addresses: buffers and private memory.
    Flat,
    /// The buffer with this index in the binding table.
    Binding(u8),
    Local,
    Scratch,
    /// The heap that holds every thread's scratch memory, each at its r0.5.
    ScratchHeap,
    /// The driver's heap, which holds the launch's payload.
    Payload,
}

/// One thread's view of memory.
pub(crate) struct Spaces<'a> {
    pub launched: &'a Launched<'a>,
    pub memory: &'a Memory,
    pub local: &'a [AtomicU32],
    pub scratch: &'a [AtomicU32],
    /// The thread's r0.5.
    pub scratch_key: u32,
    /// This thread's part of private memory, which is all of it that the thread may touch.
    pub private: &'a [AtomicU32],
    pub private_address: u64,
    /// The first fault that the launch's `allow_overreads` let pass.
    pub overread: OnceCell<Box<Trap>>,
}

/// A range of addresses, and the words behind it.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    pub words: &'a [AtomicU32],
    start: u64,
    size: usize,
    /// Where `start` is in `words`, in bytes.
    pub offset: usize,
    pub read_only: bool,
}

impl<'a> Window<'a> {
    pub const EMPTY: Window<'static> = Window { words: &[], start: 0, size: 0, offset: 0, read_only: false };

    fn new(words: &'a [AtomicU32], start: u64, size: u32) -> Window<'a> {
        Window { words, start, size: size as usize, offset: 0, read_only: false }
    }

    fn of(allocation: &'a Allocation) -> Window<'a> {
        let Allocation { address, size, read_only, ref words } = *allocation;
        Window { words, start: address, size, offset: 0, read_only }
    }

    /// With the bytes up to where another buffer could start. Every allocation has words for them.
    fn rounded_up(self) -> Window<'a> {
        Window { size: (self.offset + self.size).next_multiple_of(BUFFER_ALIGNMENT as usize) - self.offset, ..self }
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, bytes: usize) -> bool {
        bytes <= self.size && address.wrapping_sub(self.start) <= (self.size - bytes) as u64
    }

    #[inline(always)]
    pub fn offset_of(&self, address: u64) -> usize {
        (address - self.start) as usize + self.offset
    }
}

impl Spaces<'_> {
    /// The window that holds the access. `channel` makes it, unless the whole thread does.
    pub(super) fn window(
        &self,
        space: Space,
        address: u64,
        bytes: usize,
        operation: Operation,
        channel: Option<usize>,
    ) -> Executed<Window<'_>> {
        let window = self.window_near(space, address);
        let problem = if !window.holds(address, bytes) {
            ""
        } else if window.read_only && operation != Operation::Load {
            ", which is constant"
        } else {
            return Ok(window);
        };
        let verb = match operation {
            Operation::Load => "a load of",
            Operation::Store => "a store of",
            Operation::Atomic { .. } => "an atomic on",
        };
        let detail = format!("{verb} {bytes} bytes at {}{problem}", self.describe(space, address));
        let dispatch = self.launched.dispatch;
        // Both stacks grow upwards.
        let is_past_a_stack = match space {
            Space::Scratch => address as i32 >= 0,
            Space::Flat => is_near(address, PRIVATE_ADDRESS) && address >= self.private_address,
            _ => false,
        };
        if dispatch.has_stack && is_past_a_stack {
            return trap(FaultKind::StackOverflow, format!("{detail}; {}", dispatch.stack_sizes()));
        }
        let is_buffer = matches!((space, address), (Space::Binding(_), _) | (Space::Flat, FIRST_ADDRESS..));
        let may_overread = self.launched.launch.options.allow_overreads && is_buffer && operation == Operation::Load;
        if may_overread && window.rounded_up().holds(address, bytes) {
            self.overread.get_or_init(|| Box::new(Trap { kind: FaultKind::OutOfBounds, detail, channel }));
            return Ok(window.rounded_up());
        }
        trap(FaultKind::OutOfBounds, detail)
    }

    /// The window that the address is in, if it is in any.
    #[inline]
    pub(super) fn window_near(&self, space: Space, address: u64) -> Window<'_> {
        let Launched { dispatch, payload, local_id_table, printf, .. } = self.launched;
        match space {
            Space::Local => Window::new(self.local, 0, dispatch.local_memory_size),
            Space::Scratch => Window::new(self.scratch, 0, dispatch.scratch_size),
            Space::ScratchHeap => Window::new(self.scratch, (self.scratch_key & !0x3ff).into(), dispatch.scratch_size),
            Space::Payload => Window::of(payload),
            Space::Binding(index) => self.binding(index).map_or(Window::EMPTY, |(buffer, allocation)| {
                let offset = (buffer.address() - allocation.address) as usize;
                Window { start: 0, size: buffer.size(), offset, ..Window::of(allocation) }
            }),
            Space::Flat if is_near(address, PRIVATE_ADDRESS) => {
                Window::new(self.private, self.private_address, dispatch.private_size)
            }
            Space::Flat if is_near(address, PRINTF_ADDRESS) => Window::of(printf),
            Space::Flat if is_near(address, LOCAL_ID_TABLE_ADDRESS) => Window::of(local_id_table),
            Space::Flat => self.memory.at_or_below(address).map_or(Window::EMPTY, Window::of),
        }
    }

    fn binding(&self, index: u8) -> Option<(Buffer, &Allocation)> {
        self.launched.surfaces.get(usize::from(index)).copied().flatten()
    }

    /// An address in a user's terms.
    pub(super) fn describe(&self, space: Space, address: u64) -> String {
        let argument = |found: Buffer| {
            let is_found = |argument: &Argument| matches!(argument, Argument::Buffer(buffer) if buffer.address() == found.address());
            let position = self.launched.launch.arguments.iter().position(is_found);
            position.map_or(format!("the buffer at {:#x}", found.address()), |index| format!("argument {index}"))
        };
        let mut window = self.window_near(space, address);
        let name = match space {
            Space::Local => "local memory".to_owned(),
            Space::Scratch | Space::ScratchHeap => "scratch memory".to_owned(),
            Space::Payload => "the payload".to_owned(),
            Space::Binding(index) => match self.binding(index) {
                Some((buffer, _)) => argument(buffer),
                None => return format!("offset {address} of binding {index}, which is null or not bound"),
            },
            Space::Flat if is_near(address, PRIVATE_ADDRESS) => "the thread's private memory".to_owned(),
            Space::Flat if is_near(address, PRINTF_ADDRESS) => "the printf buffer".to_owned(),
            Space::Flat if is_near(address, LOCAL_ID_TABLE_ADDRESS) => "the table of local ids".to_owned(),
            Space::Flat => match self.memory.nearest(address).filter(|nearest| is_near(address, nearest.address)) {
                Some(allocation) => {
                    window = Window::of(allocation);
                    argument(allocation.buffer())
                }
                None => return format!("address {address:#x}, which is in no buffer"),
            },
        };
        let distance = address.wrapping_sub(window.start);
        let offset = if space == Space::Flat { distance as i64 } else { (distance as i32).into() };
        format!("offset {offset} of {name} ({} bytes)", window.size)
    }
}

/// Whether an address is within a few lost carries of `base`.
fn is_near(address: u64, base: u64) -> bool {
    address.abs_diff(base) < 1 << 34
}

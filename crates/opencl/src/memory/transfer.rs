//! The commands that move bytes, for buffers and images alike.

use std::sync::Arc;

use opencl_sys::*;

use super::Memory;
use super::window::Window;
use crate::boundary::Host;
use crate::queue::{Command, Order, Queue};
use crate::{Result, ensure, lock};

/// The most bytes on their way at once. It is a multiple of every pattern's size.
const PIECE: usize = 1 << 20;

const NO_HOST_READ: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const NO_HOST_WRITE: cl_mem_flags = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;

/// A window that lies inside its memory object.
pub struct Part {
    memory: Arc<Memory>,
    pub(super) window: Window,
}

/// A window that the application has mapped.
pub struct Mapping {
    window: Window,
    is_written: bool,
}

impl Part {
    pub(super) fn new(memory: Arc<Memory>, window: Window) -> Result<Part> {
        ensure(window.end <= memory.buffer.size(), CL_INVALID_VALUE)?;
        Ok(Part { memory, window })
    }

    fn check(&self, command: &Command, forbidding: cl_mem_flags) -> Result {
        command.queue.context.check_same(&self.memory.context)?;
        ensure(self.memory.flags & forbidding == 0, CL_INVALID_OPERATION)
    }

    /// Visits each piece of each row, with its offset in the other window.
    fn for_each_piece(&self, other: Window, mut visit: impl FnMut(&xebec_sim::Memory, xebec_sim::Buffer, usize)) {
        let (view, width) = (self.memory.context.view(), self.window.region[0]);
        for (own, other) in self.window.rows().zip(other.rows()) {
            for done in (0..width).step_by(PIECE) {
                visit(&view, self.bytes(own + done, PIECE.min(width - done)), other + done);
            }
        }
    }

    fn bytes(&self, offset: usize, size: usize) -> xebec_sim::Buffer {
        self.memory.buffer.slice(offset, size).expect("the window lies inside")
    }

    fn download(&self, host: Host, window: Window) {
        self.for_each_piece(window, |view, piece, offset| host.offset(offset).write(&view.read(piece)));
    }

    pub(super) fn upload(&self, host: Host, window: Window) {
        self.for_each_piece(window, |view, piece, offset| view.write(piece, &host.offset(offset).read(piece.size())));
    }
}

/// Submits work that cannot fail.
fn submit(command: Command, work: impl FnOnce() + Send + 'static) -> Result {
    command.submit(|| {
        work();
        Ok(())
    })
}

pub(super) fn read(command: Command, part: Part, host: Host, window: Window) -> Result {
    part.check(&command, NO_HOST_READ)?;
    submit(command, move || part.download(host, window))
}

pub(super) fn write(command: Command, part: Part, host: Host, window: Window) -> Result {
    part.check(&command, NO_HOST_WRITE)?;
    submit(command, move || part.upload(host, window))
}

pub(super) fn copy(command: Command, from: Part, to: Part) -> Result {
    from.check(&command, 0).and(to.check(&command, 0))?;
    let base = |part: &Part| part.memory.buffer.address() as usize;
    ensure(!from.window.overlaps(base(&from), to.window, base(&to)), CL_MEM_COPY_OVERLAP)?;
    submit(command, move || {
        from.for_each_piece(to.window, |view, piece, at| view.write(to.bytes(at, piece.size()), &view.read(piece)));
    })
}

/// The pattern is made on the queue's thread, where floats round as they should.
pub(super) fn fill(command: Command, part: Part, pattern: impl FnOnce() -> Vec<u8> + Send + 'static) -> Result {
    part.check(&command, 0)?;
    submit(command, move || {
        let pattern = pattern();
        let bytes = pattern.repeat(PIECE.min(part.window.region[0]) / pattern.len());
        part.for_each_piece(part.window, |view, piece, _| view.write(piece, &bytes[..piece.size()]));
    })
}

pub(super) fn map(command: Command, part: Part, flags: cl_map_flags) -> Result<Host> {
    let is_invalidated = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    ensure(is_invalidated || flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0, CL_INVALID_VALUE)?;
    let is_written = flags != CL_MAP_READ;
    part.check(&command, if flags & CL_MAP_READ != 0 { NO_HOST_READ } else { 0 })?;
    part.check(&command, if flags & !CL_MAP_READ != 0 { NO_HOST_WRITE } else { 0 })?;
    let (memory, window) = (part.memory.clone(), part.window);
    let start = memory.mapped_start();
    submit(command, move || {
        if !is_invalidated {
            part.download(start, window);
        }
    })?;
    lock(&memory.mappings).push(Mapping { window, is_written });
    Ok(start.offset(window.offset))
}

pub fn unmap(queue: Arc<Queue>, memory: Arc<Memory>, pointer: Host, order: Order) -> Result {
    queue.context.check_same(&memory.context)?;
    let command = Command::new(queue, CL_COMMAND_UNMAP_MEM_OBJECT, order)?;
    let mut mappings = lock(&memory.mappings);
    let is_there = |mapping: &Mapping| memory.mapped_start().offset(mapping.window.offset) == pointer;
    let index = mappings.iter().rposition(is_there).ok_or(CL_INVALID_VALUE)?;
    let Mapping { window, is_written } = mappings.remove(index);
    drop(mappings);
    let (start, part) = (memory.mapped_start(), Part::new(memory, window)?);
    submit(command, move || {
        if is_written {
            part.upload(start, window);
        }
    })
}

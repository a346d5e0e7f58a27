//! Buffers, sub-buffers and their commands (section 5.2).

use std::sync::Arc;

use opencl_sys::*;

use super::Memory;
use super::transfer::{self, Part};
use super::window::Window;
use crate::boundary::{Host, Properties, Triple};
use crate::context::Context;
use crate::device::{ALIGNMENT, LARGEST_ALLOCATION};
use crate::queue::{Command, Order, Queue};
use crate::{Result, ensure};

/// Two origins, a region, and the two sides' pitches.
type Rectangles = ((Triple, (Triple, Triple)), ([usize; 2], [usize; 2]));

pub fn create(context: Arc<Context>, flags: cl_mem_flags, size: usize, host: Option<Host>) -> Result<Arc<Memory>> {
    create_with_properties(context, Properties::default(), flags, size, host)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    size: usize,
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    ensure((1..=LARGEST_ALLOCATION).contains(&size), CL_INVALID_BUFFER_SIZE)?;
    let memory = Arc::new(Memory::allocate(context, flags, size, host)?.with_properties(properties)?);
    if let Some(host) = host {
        let whole = Window::linear(0, size)?;
        part(memory.clone(), whole)?.upload(host, whole);
    }
    Ok(memory)
}

pub fn create_part(
    parent: Arc<Memory>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: Host,
) -> Result<Arc<Memory>> {
    ensure(parent.image.is_none() && parent.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    ensure(kind == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let [offset, size]: [usize; 2] = region.value();
    ensure(size > 0, CL_INVALID_BUFFER_SIZE)?;
    let memory = Memory::share(parent, flags, offset, size)?;
    ensure(offset.is_multiple_of(ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Arc::new(memory))
}

pub(super) fn part(buffer: Arc<Memory>, window: Window) -> Result<Part> {
    ensure(buffer.image.is_none(), CL_INVALID_MEM_OBJECT)?;
    Part::new(buffer, window)
}

fn windows(((first, (second, region)), pitches): Rectangles) -> Result<[Window; 2]> {
    let window = |origin: Triple, pitches: [usize; 2]| {
        let row = if pitches[0] == 0 { region.0[0] } else { pitches[0] };
        ensure(pitches[1].is_multiple_of(row), CL_INVALID_VALUE)?;
        Window::new(origin.0, region.0, pitches)
    };
    Ok([window(first, pitches.0)?, window(second, pitches.1)?])
}

pub fn read(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocks: bool,
    [offset, size]: [usize; 2],
    host: Host,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_READ_BUFFER, order)?.blocking(blocks);
    transfer::read(command, part(buffer, Window::linear(offset, size)?)?, host, Window::linear(0, size)?)
}

pub fn write(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocks: bool,
    [offset, size]: [usize; 2],
    host: Host,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_WRITE_BUFFER, order)?.blocking(blocks);
    transfer::write(command, part(buffer, Window::linear(offset, size)?)?, host, Window::linear(0, size)?)
}

pub fn copy(
    queue: Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    [source, destination, size]: [usize; 3],
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_COPY_BUFFER, order)?;
    transfer::copy(command, part(from, Window::linear(source, size)?)?, part(to, Window::linear(destination, size)?)?)
}

pub fn read_rectangle(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocks: bool,
    rectangles: Rectangles,
    host: Host,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_READ_BUFFER_RECT, order)?.blocking(blocks);
    let [own, hosts] = windows(rectangles)?;
    transfer::read(command, part(buffer, own)?, host, hosts)
}

pub fn write_rectangle(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocks: bool,
    rectangles: Rectangles,
    host: Host,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_WRITE_BUFFER_RECT, order)?.blocking(blocks);
    let [own, hosts] = windows(rectangles)?;
    transfer::write(command, part(buffer, own)?, host, hosts)
}

pub fn copy_rectangle(
    queue: Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    rectangles: Rectangles,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_COPY_BUFFER_RECT, order)?;
    let [source, destination] = windows(rectangles)?;
    transfer::copy(command, part(from, source)?, part(to, destination)?)
}

pub fn fill(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    pattern: Host,
    [unit, offset, size]: [usize; 3],
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_FILL_BUFFER, order)?;
    let is_type_size = unit.is_power_of_two() && unit <= ALIGNMENT;
    ensure(is_type_size && offset.is_multiple_of(unit) && size.is_multiple_of(unit), CL_INVALID_VALUE)?;
    if size == 0 && offset <= buffer.buffer.size() {
        return command.submit(|| Ok(()));
    }
    let pattern = pattern.read(unit);
    transfer::fill(command, part(buffer, Window::linear(offset, size)?)?, || pattern)
}

pub fn map(
    queue: Arc<Queue>,
    buffer: Arc<Memory>,
    blocks: bool,
    flags: cl_map_flags,
    [offset, size]: [usize; 2],
    order: Order,
) -> Result<Host> {
    let command = Command::new(queue, CL_COMMAND_MAP_BUFFER, order)?.blocking(blocks);
    transfer::map(command, part(buffer, Window::linear(offset, size)?)?, flags)
}

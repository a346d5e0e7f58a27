//! The commands on images (sections 5.3.3 to 5.3.6).

use std::sync::Arc;

use opencl_sys::*;
use xebec_sim::Image;

use super::transfer::{self, Part};
use super::window::Window;
use super::{Memory, buffer, image};
use crate::boundary::{Host, Out, Triple};
use crate::queue::{Command, Order, Queue};
use crate::{Result, ensure};

/// An origin and a region, in texels.
type Area = (Triple, Triple);

fn part(memory: Arc<Memory>, (Triple(origin), Triple(region)): Area) -> Result<(Image, Part)> {
    let image = memory.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    let fits = |axis: usize| origin[axis].saturating_add(region[axis]) <= image.size[axis] as usize;
    ensure((0..3).all(fits), CL_INVALID_VALUE)?;
    let in_bytes = |[x, y, z]: [usize; 3]| [x * image.format.texel_bytes(), y, z];
    Ok((image, Part::new(memory, Window::new(in_bytes(origin), in_bytes(region), image.pitches)?)?))
}

/// A part, and its window on the host.
fn exchange(memory: Arc<Memory>, area: Area, pitches: [usize; 2]) -> Result<(Part, Window)> {
    let (image, part) = part(memory, area)?;
    let window = Window::new([0; 3], part.window.region, image::steps(image.kind, pitches))?;
    Ok((part, window))
}

pub fn read(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocks: bool,
    area: Area,
    pitches: [usize; 2],
    host: Host,
    order: Order,
) -> Result {
    let (part, window) = exchange(image, area, pitches)?;
    transfer::read(Command::new(queue, CL_COMMAND_READ_IMAGE, order)?.blocking(blocks), part, host, window)
}

pub fn write(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocks: bool,
    area: Area,
    pitches: [usize; 2],
    host: Host,
    order: Order,
) -> Result {
    let (part, window) = exchange(image, area, pitches)?;
    transfer::write(Command::new(queue, CL_COMMAND_WRITE_IMAGE, order)?.blocking(blocks), part, host, window)
}

pub fn copy(queue: Arc<Queue>, from: Arc<Memory>, to: Arc<Memory>, origin: Triple, area: Area, order: Order) -> Result {
    let (source, from) = part(from, (origin, Triple(area.1.0)))?;
    let (destination, to) = part(to, area)?;
    ensure(source.format.codes() == destination.format.codes(), CL_IMAGE_FORMAT_MISMATCH)?;
    transfer::copy(Command::new(queue, CL_COMMAND_COPY_IMAGE, order)?, from, to)
}

pub fn copy_to_buffer(
    queue: Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    area: Area,
    offset: usize,
    order: Order,
) -> Result {
    let (_, from) = part(from, area)?;
    let to = buffer::part(to, from.window.packed_at(offset)?)?;
    transfer::copy(Command::new(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, order)?, from, to)
}

pub fn copy_from_buffer(
    queue: Arc<Queue>,
    from: Arc<Memory>,
    to: Arc<Memory>,
    offset: usize,
    area: Area,
    order: Order,
) -> Result {
    let (_, to) = part(to, area)?;
    let from = buffer::part(from, to.window.packed_at(offset)?)?;
    transfer::copy(Command::new(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, order)?, from, to)
}

pub fn fill(queue: Arc<Queue>, image: Arc<Memory>, color: Host, area: Area, order: Order) -> Result {
    let (Image { format, .. }, part) = part(image, area)?;
    let color = if format.codes().0 == CL_DEPTH { [color.value(), 0, 0, 0] } else { color.value() };
    transfer::fill(Command::new(queue, CL_COMMAND_FILL_IMAGE, order)?, part, move || format.encode(color))
}

pub fn map(
    queue: Arc<Queue>,
    image: Arc<Memory>,
    blocks: bool,
    flags: cl_map_flags,
    area: Area,
    (row, slice): (Out<usize>, Out<usize>),
    order: Order,
) -> Result<Host> {
    let (image, part) = part(image, area)?;
    let pitches = image::pitches(&image);
    ensure(row.is_wanted() && (slice.is_wanted() || pitches[1] == 0), CL_INVALID_VALUE)?;
    row.write(pitches[0]);
    slice.write(pitches[1]);
    transfer::map(Command::new(queue, CL_COMMAND_MAP_IMAGE, order)?.blocking(blocks), part, flags)
}

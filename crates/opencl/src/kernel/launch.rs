//! Running a kernel (section 5.10).

use std::io::Write;
use std::sync::Arc;

use opencl_sys::*;
use xebec_sim::Launch;

use super::Kernel;
use crate::boundary::In;
use crate::queue::{Command, Order, Queue};
use crate::{Result, ensure, lock};

pub fn range(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: cl_uint,
    offset: In<usize>,
    global: In<usize>,
    local: In<usize>,
    order: Order,
) -> Result {
    let command = Command::new(queue, CL_COMMAND_NDRANGE_KERNEL, order)?;
    ensure((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    // Sizes and ids are 32 bits in the payload.
    let read = |values: In<usize>, unused: u32, too_large: cl_int| {
        let Some(values) = values.list(dimensions as usize) else { return Ok(None) };
        let mut all = [unused; 3];
        for (place, value) in all.iter_mut().zip(values) {
            *place = value.try_into().or(Err(too_large))?;
        }
        Ok::<_, cl_int>(Some(all))
    };
    let mut launch = Launch::new(&kernel.metadata().name, &[1], Vec::new());
    launch.dimensions = dimensions;
    launch.global_size = read(global, 1, CL_INVALID_GLOBAL_WORK_SIZE)?.unwrap_or_default();
    launch.global_offset = read(offset, 0, CL_INVALID_GLOBAL_OFFSET)?.unwrap_or_default();
    launch.local_size = read(local, 1, CL_INVALID_WORK_ITEM_SIZE)?;
    submit(command, &kernel, launch)
}

pub fn task(queue: Arc<Queue>, kernel: Arc<Kernel>, order: Order) -> Result {
    let launch = Launch::new(&kernel.metadata().name, &[1], Vec::new()).with_local_size(&[1]);
    submit(Command::new(queue, CL_COMMAND_TASK, order)?, &kernel, launch)
}

fn submit(command: Command, kernel: &Kernel, mut launch: Launch) -> Result {
    let context = kernel.program.context.clone();
    command.queue.context.check_same(&context)?;
    let values = lock(&kernel.values).clone();
    let mut memories = Vec::new();
    for (index, value) in values.into_iter().enumerate() {
        let value = value.ok_or(CL_INVALID_KERNEL_ARGS)?;
        let released = || format!("kernel `{}`: argument {index} has been released", launch.kernel);
        if let Some(memory) = value.memory {
            memories.push(memory.upgrade().ok_or_else(|| context.report(CL_INVALID_KERNEL_ARGS, released()))?);
        }
        launch.arguments.push(value.argument);
    }
    if launch.global_size.contains(&0) {
        return command.submit(|| Ok(()));
    }
    launch.options.non_uniform_groups = kernel.attachment.allows_uneven_groups;
    launch.options.allow_overreads = context.device.padding.is_none();
    launch.options.local_padding = context.device.padding.unwrap_or(0);
    check_sizes(kernel, &launch)?;
    let executable = kernel.attachment.executable.clone();
    executable.loaded.dispatch(&launch).map_err(|fault| context.report(CL_OUT_OF_RESOURCES, fault))?;
    command.submit(move || {
        let outcome = executable.loaded.run(&context.view(), &launch);
        drop(memories);
        let printed = outcome.as_ref().map_or_else(|fault| &fault.printed, |outcome| &outcome.printed);
        if !printed.is_empty() {
            // The kernel has run, whether or not anyone reads the application's output.
            let mut output = std::io::stdout().lock();
            output.write_all(printed).and_then(|()| output.flush()).ok();
        }
        let outcome = outcome.map_err(|fault| context.report(CL_OUT_OF_RESOURCES, executable.explain(&fault)))?;
        if let Some(fault) = &outcome.overread {
            executable.warn_once(fault);
        }
        Ok(())
    })
}

fn check_sizes(kernel: &Kernel, launch: &Launch) -> Result {
    let ids_fit = |axis: usize| launch.global_offset[axis].checked_add(launch.global_size[axis] - 1).is_some();
    ensure((0..3).all(ids_fit), CL_INVALID_GLOBAL_OFFSET)?;
    let required = kernel.required_group();
    let Some(local) = launch.local_size.or(required) else { return Ok(()) };
    let most = kernel.program.context.device.target.max_work_group_size;
    ensure(local.iter().all(|&size| size <= most), CL_INVALID_WORK_ITEM_SIZE)?;
    let fits = (1..=kernel.largest_group()).contains(&(local.iter().product::<u32>() as usize));
    let is_even = (0..3).all(|axis| launch.global_size[axis].is_multiple_of(local[axis]));
    let is_allowed =
        required.is_none_or(|required| required == local) && (is_even || launch.options.non_uniform_groups);
    ensure(fits && is_allowed, CL_INVALID_WORK_GROUP_SIZE)
}

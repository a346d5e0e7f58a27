//! Asking about a kernel (section 5.9.4).

use std::sync::Arc;

use opencl_sys::*;
use xebec_sim::Argument;

use super::Kernel;
use crate::boundary::{Host, Out};
use crate::device::Device;
use crate::info::Info;
use crate::{Result, ensure, lock};

pub fn info(kernel: Arc<Kernel>, name: cl_kernel_info) -> Result<Info> {
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => Info::text(&kernel.metadata().name),
        CL_KERNEL_NUM_ARGS => Info::of(kernel.metadata().parameter_count() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => Info::references(&*kernel),
        CL_KERNEL_CONTEXT => Info::object(&*kernel.program.context),
        CL_KERNEL_PROGRAM => Info::object(&*kernel.program),
        CL_KERNEL_ATTRIBUTES => Info::text(xebec_runtime::attributes(&kernel.metadata().user_attributes)),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn work_group_info(kernel: Arc<Kernel>, _: Option<Arc<Device>>, name: cl_kernel_work_group_info) -> Result<Info> {
    let metadata = kernel.metadata();
    let lanes = metadata.execution_env.simd_size;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => Info::of(largest_allowed(&kernel)),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => {
            Info::of(kernel.required_group().unwrap_or_default().map(|size| size as usize))
        }
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => Info::of(lanes as usize),
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let values = lock(&kernel.values);
            let sizes = values.iter().flatten().map(|value| match value.argument {
                Argument::Local(size) => u64::from(size),
                _ => 0,
            });
            Info::of(sizes.sum::<u64>() + u64::from(metadata.execution_env.slm_size))
        }
        CL_KERNEL_PRIVATE_MEM_SIZE => {
            let each = metadata.per_thread_memory_buffers.iter();
            let sizes = each.map(|buffer| if buffer.is_simt_thread { buffer.size } else { buffer.size / lanes.max(1) });
            Info::of(sizes.map(u64::from).sum::<u64>())
        }
        CL_KERNEL_SPILL_MEM_SIZE_INTEL => Info::of(u64::from(metadata.spill_size())),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn largest_allowed(kernel: &Kernel) -> usize {
    let items = |size: [u32; 3]| size.into_iter().fold(1, u32::saturating_mul) as usize;
    kernel.required_group().map_or(usize::MAX, items).min(kernel.largest_group())
}

/// A sub-group is a hardware thread.
pub fn sub_group_info(
    kernel: Arc<Kernel>,
    _: Option<Arc<Device>>,
    name: cl_kernel_sub_group_info,
    input: (usize, Option<Host>),
    (room, place): (usize, Option<Host>),
    size: Out<usize>,
) -> Result {
    let metadata = kernel.metadata();
    let lanes = metadata.execution_env.simd_size.max(1) as usize;
    let dimensions = |bytes: usize| (1..=3).find(|count| count * size_of::<usize>() == bytes).ok_or(CL_INVALID_VALUE);
    let product = || {
        let start = input.1.ok_or(CL_INVALID_VALUE)?;
        let values = (0..dimensions(input.0)?).map(|index| start.offset(index * size_of::<usize>()).value());
        Ok::<_, cl_int>(values.fold(1, usize::saturating_mul))
    };
    let answer = match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => vec![product().map(|_| lanes)?],
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => vec![product()?.div_ceil(lanes)],
        CL_KERNEL_MAX_NUM_SUB_GROUPS => vec![largest_allowed(&kernel).div_ceil(lanes)],
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => vec![0],
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => {
            vec![metadata.user_attributes.intel_reqd_sub_group_size.unwrap_or(0) as usize]
        }
        // The room for the answer tells how many dimensions are wanted.
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let wanted = if place.is_some() { dimensions(room)? } else { 3 };
            let items = product()?.saturating_mul(lanes);
            let group = kernel.required_group().map_or([items, 1, 1], |size| size.map(|size| size as usize));
            let made = group[..wanted].iter().copied().fold(1, usize::saturating_mul);
            let fits = (1..=kernel.largest_group()).contains(&made) && made.next_multiple_of(lanes) == items;
            if fits { group[..wanted].to_vec() } else { vec![0; wanted] }
        }
        _ => return Err(CL_INVALID_VALUE),
    };
    let bytes: &[u8] = bytemuck::cast_slice(&answer);
    ensure(place.is_none() || room >= bytes.len(), CL_INVALID_VALUE)?;
    place.inspect(|place| place.write(bytes));
    size.write(bytes.len());
    Ok(())
}

pub fn argument_info(kernel: Arc<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let metadata = kernel.metadata();
    ensure((index as usize) < metadata.parameter_count(), CL_INVALID_ARG_INDEX)?;
    ensure(kernel.attachment.tells_parameters, CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    xebec_runtime::argument_info(metadata, index, name).map(|bytes| Info::list(&bytes))
}

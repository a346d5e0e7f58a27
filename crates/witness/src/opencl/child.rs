//! The child process: an ordinary OpenCL host program.

#![expect(unsafe_code, reason = "OpenCL is a C interface")]

use std::ptr;
use std::time::{Duration, Instant};

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::error_codes::ClError;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{
    Buffer, CL_FILTER_LINEAR, CL_FILTER_NEAREST, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_RGBA, ClMem, Image,
};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};

use super::{Argument, Buffers, Call, Code, ImageShape, REQUEST_FILE, RESPONSE_FILE, Request, Response, Sampler};
use crate::{Failure, Result};

/// A compiler loads its libraries for its first program, which a timed build should not be charged for.
const WARM_UP: &str = "kernel void warm_up(global float *p) { *p = sqrt(*p); }";

impl From<ClError> for Failure {
    fn from(error: ClError) -> Self {
        Failure(format!("OpenCL returned {error}"))
    }
}

/// Answers the request that a [`Host`](super::Host) left in the current folder.
pub fn serve() -> Result<()> {
    let Request { code, call } = serde_json::from_slice(&std::fs::read(REQUEST_FILE)?)?;
    let devices = get_all_devices(CL_DEVICE_TYPE_ALL)?;
    let device = *devices.first().ok_or_else(|| Failure("the platform has no device".into()))?;
    let context = Context::from_device(&Device::new(device))?;
    let response = match call {
        Some(call) => {
            let (program, log) = build(&context, &code)?;
            let (buffers, time) = run(&context, &program, call, matches!(code, Code::Binary(_)))?;
            // To answer this query PoCL would compile every kernel of the program.
            let binary = if matches!(code, Code::Binary(_)) { program.get_binaries()?.concat() } else { Vec::new() };
            Response { buffers, time, binary, log }
        }
        None => {
            build(&context, &Code::Source { text: WARM_UP.into(), options: String::new() })?;
            let start = Instant::now();
            let (program, log) = build(&context, &code)?;
            Response { time: start.elapsed(), buffers: Vec::new(), binary: program.get_binaries()?.concat(), log }
        }
    };
    Ok(std::fs::write(RESPONSE_FILE, serde_json::to_vec(&response)?)?)
}

/// The program, and its build log.
fn build(context: &Context, code: &Code) -> Result<(Program, String)> {
    let devices = context.devices();
    let (mut program, options) = match code {
        Code::Source { text, options } => (Program::create_from_source(context, text)?, options.as_str()),
        Code::Il(module) => (Program::create_from_il(context, module)?, ""),
        // SAFETY: the device is the context's own.
        Code::Binary(binary) => (unsafe { Program::create_from_binary(context, devices, &[binary])? }, ""),
    };
    let built = program.build(devices, options);
    let log = program.get_build_log(devices[0])?;
    built.map_err(|error| Failure(format!("the build failed with {error}:\n{log}")))?;
    Ok((program, log))
}

fn run(context: &Context, program: &Program, mut call: Call, is_captured: bool) -> Result<(Buffers, Duration)> {
    let kernel = Kernel::create(program, &call.kernel)?;
    let (mut buffers, mut images, mut samplers) = (Vec::new(), Vec::new(), Vec::new());
    for (index, argument) in (0..).zip(&mut call.arguments) {
        // SAFETY: each pointer goes with the length of the vector that it points into, and OpenCL copies the bytes.
        unsafe {
            match argument {
                Argument::Local(size) => kernel.set_arg_local_buffer(index, *size as usize)?,
                Argument::Value(bytes) => {
                    set_kernel_arg(kernel.get(), index, bytes.len(), bytes.as_ptr().cast()).map_err(ClError)?;
                }
                Argument::Buffer(bytes) => {
                    let buffer =
                        Buffer::<u8>::create(context, CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast())?;
                    kernel.set_arg(index, &buffer.get())?;
                    buffers.push((index as usize, buffer, bytes.len()));
                }
                Argument::Image(shape, texels) => {
                    let image = create_image(context, *shape, texels)?;
                    kernel.set_arg(index, &image.get())?;
                    images.push((index as usize, image, shape.size, texels.len()));
                }
                Argument::Sampler(sampler) => {
                    let sampler = create_sampler(context, *sampler)?;
                    kernel.set_arg(index, &sampler.get())?;
                    samplers.push(sampler);
                }
            }
        }
    }

    let widen = |sizes: &[u32]| -> [usize; 3] { std::array::from_fn(|axis| *sizes.get(axis).unwrap_or(&1) as usize) };
    let (offset, global) = (widen(&call.global_offset), widen(&call.global_size));
    let local = call.local_size.as_deref().map(widen);
    let local = local.as_ref().map_or(ptr::null(), |local| local.as_ptr());
    let dimensions = call.global_size.len().min(3) as u32;
    let queue = CommandQueue::create_default(context, 0)?;
    let start = Instant::now();
    // SAFETY: the arrays cover every dimension. A kernel that strays can harm only this process.
    unsafe { queue.enqueue_nd_range_kernel(kernel.get(), dimensions, offset.as_ptr(), global.as_ptr(), local, &[])? };
    if is_captured {
        // Nothing executes, and posing as Xe-HPC the driver would wait for ever: here, and to release these.
        queue.flush()?;
        std::mem::forget((queue, kernel, buffers, images, samplers));
        return Ok(Default::default());
    }
    queue.finish()?;
    let time = start.elapsed();

    let mut contents = vec![Vec::new(); call.arguments.len()];
    for (index, buffer, size) in buffers {
        contents[index].resize(size, 0);
        // SAFETY: the read blocks, and fills a vector as large as the buffer.
        unsafe { queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut contents[index], &[])? };
    }
    for (index, image, extent, size) in images {
        contents[index].resize(size, 0);
        let (origin, region, texels) = ([0; 3], widen(&extent), contents[index].as_mut_ptr().cast());
        // SAFETY: the read blocks, and fills a vector as large as the one that the image was made from.
        unsafe { queue.enqueue_read_image(&image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, texels, &[])? };
    }
    Ok((contents, time))
}

/// # Safety
/// `texels` must hold the whole image.
unsafe fn create_image(context: &Context, shape: ImageShape, texels: &mut [u8]) -> Result<Image> {
    let format = cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: shape.data_type };
    let description = cl_image_desc {
        image_type: CL_MEM_OBJECT_IMAGE2D,
        image_width: shape.size[0] as usize,
        image_height: shape.size[1] as usize,
        // SAFETY: the fields are integers and a pointer.
        ..unsafe { std::mem::zeroed() }
    };
    // SAFETY: OpenCL copies the texels, all of which the caller vouches for.
    Ok(unsafe { Image::create(context, CL_MEM_COPY_HOST_PTR, &format, &description, texels.as_mut_ptr().cast())? })
}

fn create_sampler(context: &Context, sampler: Sampler) -> Result<opencl3::memory::Sampler> {
    let filter = if sampler.linear { CL_FILTER_LINEAR } else { CL_FILTER_NEAREST };
    Ok(opencl3::memory::Sampler::create(context, sampler.normalized.into(), sampler.addressing as u32, filter)?)
}

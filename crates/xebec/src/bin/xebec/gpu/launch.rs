//! Makes the simulator's launch on a real device.

use std::ptr;

use anyhow::{Context as _, Result, ensure};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::error_codes::ClError;
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{self as cl, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::program::Program;
use opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format, cl_mem};
use xebec_runtime::{addressing_code, filter_code, image_type_code};
use xebec_sim::{Argument, Buffer, Image, ImageType, Launch, Memory};

use super::Gpu;

/// The device's copy of a buffer or an image of the simulator's.
enum DeviceCopy {
    Buffer(cl::Buffer<u8>),
    /// An image of `CL_MEM_OBJECT_IMAGE1D_BUFFER` lies in a buffer.
    Image {
        image: cl::Image,
        size: [u32; 3],
        _buffer: Option<cl::Buffer<u8>>,
    },
}

impl Gpu {
    /// Runs the kernel on copies of the arguments, and writes its results into `memory`.
    pub fn run(&self, binary: &[u8], launch: &Launch, local_size: [u32; 3], memory: &Memory) -> Result<()> {
        let context = Context::from_device(&self.device).context("cannot open the device")?;
        let queue = CommandQueue::create_default(&context, 0).context("cannot open the device")?;
        let kernel = Kernel::create(&self.load(&context, binary)?, &launch.kernel).context("cannot make the kernel")?;
        let (mut copies, mut samplers) = (Vec::new(), Vec::new());
        for (index, argument) in (0..).zip(&launch.arguments) {
            let set = set_argument(&context, &kernel, index, argument, memory, &mut samplers);
            copies.extend(set.with_context(|| format!("the driver refuses argument {index}"))?);
        }

        let [global, local] = [launch.global_size, local_size].map(widen);
        // SAFETY: the arrays cover every dimension, and the kernel is given none of the host's memory.
        let event = unsafe {
            queue.enqueue_nd_range_kernel(
                kernel.get(),
                launch.dimensions,
                ptr::null(),
                global.as_ptr(),
                local.as_ptr(),
                &[],
            )
        };
        let event = event.context("the driver refuses the launch")?;
        queue.finish().and_then(|()| event.wait()).context("the kernel failed")?;

        for (buffer, copy) in &copies {
            memory.write(*buffer, &copy.read(&queue, buffer.size()).context("cannot read the results")?);
        }
        Ok(())
    }

    fn load(&self, context: &Context, binary: &[u8]) -> Result<Program> {
        let devices = [self.device.id()];
        // SAFETY: the device is the context's own.
        let program = unsafe { Program::create_from_binary(context, &devices, &[binary]) };
        let mut program = program.context("the driver refuses the binary")?;
        program.build(&devices, "").with_context(|| {
            format!("the driver refuses the binary\n{}", program.get_build_log(devices[0]).unwrap_or_default())
        })?;
        ensure!(program.get_binaries()? == [binary], "the driver has rebuilt the binary with its own compiler");
        Ok(program)
    }
}

fn widen(sizes: [u32; 3]) -> [usize; 3] {
    sizes.map(|size| size as usize)
}

/// The copy and the sampler must outlive the launch.
fn set_argument(
    context: &Context,
    kernel: &Kernel,
    index: u32,
    argument: &Argument,
    memory: &Memory,
    samplers: &mut Vec<cl::Sampler>,
) -> opencl3::Result<Option<(Buffer, DeviceCopy)>> {
    // SAFETY: each caller passes null or so many bytes, which OpenCL copies.
    let set =
        |size, start: *const u8| unsafe { set_kernel_arg(kernel.get(), index, size, start.cast()).map_err(ClError) };
    let set_handle = |handle: cl_mem| set(size_of_val(&handle), ptr::from_ref(&handle).cast());
    let (buffer, copy) = match argument {
        Argument::Buffer(buffer) => (*buffer, DeviceCopy::Buffer(create_buffer(context, memory.read(*buffer))?)),
        Argument::Image(image) => (image.buffer, create_image(context, image, memory.read(image.buffer))?),
        Argument::Null => return set_handle(ptr::null_mut()).map(|()| None),
        Argument::Local(size) => return set(*size as usize, ptr::null()).map(|()| None),
        Argument::Value(bytes) => return set(bytes.len(), bytes.as_ptr()).map(|()| None),
        Argument::Sampler(state) => {
            let (addressing, filter) = (addressing_code(state.addressing), filter_code(state.filter));
            let sampler = samplers.push_mut(cl::Sampler::create(context, state.normalized.into(), addressing, filter)?);
            return set_handle(sampler.get()).map(|()| None);
        }
    };
    set_handle(match &copy {
        DeviceCopy::Buffer(buffer) => buffer.get(),
        DeviceCopy::Image { image, .. } => image.get(),
    })?;
    Ok(Some((buffer, copy)))
}

fn create_buffer(context: &Context, mut bytes: Vec<u8>) -> opencl3::Result<cl::Buffer<u8>> {
    // OpenCL has no empty buffers.
    bytes.resize(bytes.len().max(1), 0);
    // SAFETY: OpenCL copies so many bytes.
    unsafe { cl::Buffer::create(context, CL_MEM_COPY_HOST_PTR, bytes.len(), bytes.as_mut_ptr().cast()) }
}

fn create_image(context: &Context, image: &Image, mut texels: Vec<u8>) -> opencl3::Result<DeviceCopy> {
    let (image_channel_order, image_channel_data_type) = image.format.codes();
    let format = cl_image_format { image_channel_order, image_channel_data_type };
    let (size, (axes, has_layers)) = (widen(image.size), Image::axes(image.kind));
    let extent = |axis: usize| if axis < axes { size[axis] } else { 0 };
    let buffer = (image.kind == ImageType::Buffer).then(|| create_buffer(context, texels.clone())).transpose()?;
    let description = cl_image_desc {
        image_type: image_type_code(image.kind),
        image_width: extent(0),
        image_height: extent(1),
        image_depth: extent(2),
        image_array_size: if has_layers { size[axes] } else { 0 },
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: buffer.as_ref().map_or(ptr::null_mut(), ClMem::get),
    };
    let (flags, start) =
        if buffer.is_some() { (0, ptr::null_mut()) } else { (CL_MEM_COPY_HOST_PTR, texels.as_mut_ptr()) };
    // SAFETY: the images of `xebec run` have no gaps, so these are all the texels. OpenCL copies them.
    let copy = unsafe { cl::Image::create(context, flags, &format, &description, start.cast())? };
    Ok(DeviceCopy::Image { image: copy, size: image.size, _buffer: buffer })
}

impl DeviceCopy {
    /// `size` is that of the buffer which it was made from.
    fn read(&self, queue: &CommandQueue, size: usize) -> opencl3::Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        // SAFETY: each read blocks, and the vector has room for all that it reads.
        match self {
            DeviceCopy::Buffer(_) if size == 0 => {}
            DeviceCopy::Buffer(buffer) => {
                drop(unsafe { queue.enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut bytes, &[])? })
            }
            DeviceCopy::Image { image, size, .. } => {
                let (origin, region, place) = ([0; 3], widen(*size), bytes.as_mut_ptr().cast());
                unsafe {
                    queue.enqueue_read_image(image, CL_BLOCKING, origin.as_ptr(), region.as_ptr(), 0, 0, place, &[])?
                };
            }
        }
        Ok(bytes)
    }
}

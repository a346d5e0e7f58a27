//! Making images, and asking about them (section 5.3). Their texels are linear, with the pitches that they came with.

use std::ptr;
use std::sync::Arc;

use opencl_sys::*;
use xebec_runtime::image_type_code;
use xebec_sim::{Image, ImageFormat, ImageType};

use super::transfer::Part;
use super::window::Window;
use super::{Memory, check_flags};
use crate::boundary::{Host, In, Properties, Room};
use crate::context::Context;
use crate::device::{Device, LARGEST_ALLOCATION};
use crate::info::Info;
use crate::object::Handle;
use crate::{Result, ensure};

fn kind_of(code: cl_mem_object_type, order: cl_channel_order) -> Option<ImageType> {
    Some(match code {
        CL_MEM_OBJECT_IMAGE1D_BUFFER => ImageType::Buffer,
        CL_MEM_OBJECT_IMAGE1D => ImageType::Image1d,
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ImageType::Image1dArray,
        CL_MEM_OBJECT_IMAGE2D if order == CL_DEPTH => ImageType::Image2dDepth,
        CL_MEM_OBJECT_IMAGE2D => ImageType::Image2d,
        CL_MEM_OBJECT_IMAGE2D_ARRAY if order == CL_DEPTH => ImageType::Image2dArrayDepth,
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ImageType::Image2dArray,
        CL_MEM_OBJECT_IMAGE3D => ImageType::Image3d,
        _ => return None,
    })
}

fn is_supported(device: &Device, format: ImageFormat, code: cl_mem_object_type, flags: cl_mem_flags) -> bool {
    let is_flat = matches!(code, CL_MEM_OBJECT_IMAGE2D | CL_MEM_OBJECT_IMAGE2D_ARRAY);
    let order_fits = format.codes().0 != CL_DEPTH || is_flat && device.has_feature("cl_khr_depth_images");
    device.has_images() && order_fits && (format.is_writable() || flags & CL_MEM_READ_ONLY != 0)
}

pub fn formats(
    context: Arc<Context>,
    flags: cl_mem_flags,
    code: cl_mem_object_type,
    room: Room<cl_image_format>,
) -> Result {
    check_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    kind_of(code, CL_RGBA).ok_or(CL_INVALID_VALUE)?;
    let supported = ImageFormat::all().filter(|&format| is_supported(&context.device, format, code, flags));
    let codes: Vec<_> = supported.map(ImageFormat::codes).collect();
    room.fill(
        codes
            .into_iter()
            .map(|(order, kind)| cl_image_format { image_channel_order: order, image_channel_data_type: kind }),
    );
    Ok(())
}

pub fn create(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    shape: In<cl_image_desc>,
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    make(context, Properties::default(), flags, format, shape.read(), host)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    shape: In<cl_image_desc>,
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    make(context, properties, flags, format, shape.read(), host)
}

pub fn create_2d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    [width, height, row]: [usize; 3],
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    make(
        context,
        Properties::default(),
        flags,
        format,
        Some(shape(CL_MEM_OBJECT_IMAGE2D, [width, height, 1], [row, 0])),
        host,
    )
}

pub fn create_3d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    size: [usize; 3],
    pitches: [usize; 2],
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    ensure(size[2] > 1, CL_INVALID_IMAGE_SIZE)?;
    make(context, Properties::default(), flags, format, Some(shape(CL_MEM_OBJECT_IMAGE3D, size, pitches)), host)
}

fn shape(image_type: cl_mem_object_type, size: [usize; 3], pitches: [usize; 2]) -> cl_image_desc {
    cl_image_desc {
        image_type,
        image_width: size[0],
        image_height: size[1],
        image_depth: size[2],
        image_array_size: 0,
        image_row_pitch: pitches[0],
        image_slice_pitch: pitches[1],
        num_mip_levels: 0,
        num_samples: 0,
        buffer: ptr::null_mut(),
    }
}

fn make(
    context: Arc<Context>,
    properties: Properties,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    shape: Option<cl_image_desc>,
    host: Option<Host>,
) -> Result<Arc<Memory>> {
    ensure(context.device.has_images(), CL_INVALID_OPERATION)?;
    check_flags(flags)?;
    let format = format.read().ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let (order, data_type) = (format.image_channel_order, format.image_channel_data_type);
    let is_format = (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&data_type);
    ensure(is_format, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let shape = shape.filter(|shape| shape.num_mip_levels == 0 && shape.num_samples == 0);
    let shape = shape.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let kind = kind_of(shape.image_type, order).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let format = ImageFormat::from_codes(order, data_type)
        .filter(|&format| is_supported(&context.device, format, shape.image_type, flags));
    let format = format.ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)?;
    let size = size_of_shape(&shape, kind)?;

    let given = [shape.image_row_pitch, shape.image_slice_pitch];
    let has_layout = host.is_some() && given.iter().all(|pitch| pitch.is_multiple_of(format.texel_bytes()));
    ensure(given == [0, 0] || has_layout, CL_INVALID_IMAGE_DESCRIPTOR)?;
    let region = [size[0] as usize * format.texel_bytes(), size[1] as usize, size[2] as usize];
    let window = Window::new([0; 3], region, steps(kind, given)).or(Err(CL_INVALID_IMAGE_DESCRIPTOR))?;
    let bytes = window.pitches[1].checked_mul(region[2]).filter(|&bytes| bytes <= LARGEST_ALLOCATION);
    let bytes = bytes.ok_or(CL_INVALID_IMAGE_SIZE)?;

    let mut memory = if kind == ImageType::Buffer {
        let parent = Handle::from(shape.buffer).object::<Memory>().ok().filter(|parent| parent.image.is_none());
        let parent = parent.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
        context.check_same(&parent.context)?;
        ensure(host.is_none(), CL_INVALID_HOST_PTR)?;
        ensure(bytes <= parent.buffer.size(), CL_INVALID_IMAGE_DESCRIPTOR)?;
        Memory::share(parent, flags, 0, bytes)?
    } else {
        ensure(shape.buffer.is_null(), CL_INVALID_OPERATION)?;
        Memory::allocate(context, flags, bytes, host)?
    };
    memory.image = Some(Image { kind, format, size, pitches: window.pitches, buffer: memory.buffer });
    let memory = Arc::new(memory.with_properties(properties)?);
    if let Some(host) = host {
        Part::new(memory.clone(), window)?.upload(host, window);
    }
    Ok(memory)
}

/// The size as a region gives it, in which layers follow the last dimension.
fn size_of_shape(shape: &cl_image_desc, kind: ImageType) -> Result<[u32; 3]> {
    let size = match shape.image_type {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [shape.image_width, shape.image_array_size, 1],
        CL_MEM_OBJECT_IMAGE2D => [shape.image_width, shape.image_height, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [shape.image_width, shape.image_height, shape.image_array_size],
        CL_MEM_OBJECT_IMAGE3D => [shape.image_width, shape.image_height, shape.image_depth],
        _ => [shape.image_width, 1, 1],
    };
    let fits = size.iter().zip(Image::largest(kind)).all(|(size, largest)| (1..=largest as usize).contains(size));
    ensure(fits, CL_INVALID_IMAGE_SIZE).map(|()| size.map(|size| size as u32))
}

/// The steps of a region's second and third dimension, from the application's row and slice pitch.
pub(super) fn steps(kind: ImageType, [row, slice]: [usize; 2]) -> [usize; 2] {
    match image_type_code(kind) {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [if slice == 0 { row } else { slice }, 0],
        CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => [row, slice],
        _ => [row, 0],
    }
}

/// The reverse of [`steps`]. An image without slices has a slice pitch of 0.
pub(super) fn pitches(image: &Image) -> [usize; 2] {
    match image_type_code(image.kind) {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [image.pitches[0]; 2],
        CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => image.pitches,
        _ => [image.pitches[0], 0],
    }
}

pub fn info(memory: Arc<Memory>, name: cl_image_info) -> Result<Info> {
    let image = memory.image.ok_or(CL_INVALID_MEM_OBJECT)?;
    let size = |dimension: usize| Info::of(image.size[dimension] as usize);
    Ok(match (name, image_type_code(image.kind)) {
        (CL_IMAGE_FORMAT, _) => Info::of(<[cl_uint; 2]>::from(image.format.codes())),
        (CL_IMAGE_ELEMENT_SIZE, _) => Info::of(image.format.texel_bytes()),
        (CL_IMAGE_ROW_PITCH, _) => Info::of(pitches(&image)[0]),
        (CL_IMAGE_SLICE_PITCH, _) => Info::of(pitches(&image)[1]),
        (CL_IMAGE_WIDTH, _) => size(0),
        (CL_IMAGE_HEIGHT, CL_MEM_OBJECT_IMAGE2D | CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D)
        | (CL_IMAGE_ARRAY_SIZE, CL_MEM_OBJECT_IMAGE1D_ARRAY) => size(1),
        (CL_IMAGE_DEPTH, CL_MEM_OBJECT_IMAGE3D) | (CL_IMAGE_ARRAY_SIZE, CL_MEM_OBJECT_IMAGE2D_ARRAY) => size(2),
        (CL_IMAGE_HEIGHT | CL_IMAGE_DEPTH | CL_IMAGE_ARRAY_SIZE, _) => Info::of(0usize),
        (CL_IMAGE_BUFFER, _) => memory.parent.as_deref().map_or_else(Info::null, Info::object),
        (CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES, _) => Info::of(0u32),
        _ => return Err(CL_INVALID_VALUE),
    })
}

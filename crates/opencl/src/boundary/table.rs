//! The dispatch table, in the loader's order: which function serves each entry.

use std::convert::Infallible;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, LazyLock};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::{CL_INVALID_MEM_OBJECT, CL_INVALID_OPERATION, CL_INVALID_VALUE};

use super::Function;
use super::entry::entry;
use crate::Result;
use crate::context::{self, Context};
use crate::device::{self, Device};
use crate::event::{self, Event};
use crate::kernel::{self, Kernel, arguments, launch, query};
use crate::memory::sampler::{self, Sampler};
use crate::memory::{self, Memory, buffer, image, texels, transfer};
use crate::object::{Object, release, retain};
use crate::platform::{self, Platform};
use crate::program::{self, Program, build};
use crate::queue::{self, Queue};

static TABLE: LazyLock<cl_icd_dispatch> = LazyLock::new(table);

/// What the loader expects at the start of every object.
pub fn table_address() -> usize {
    ptr::from_ref(&*TABLE).expose_provenance()
}

/// The functions of extensions, and those that the loader asks for by name.
pub fn extension_function(name: Option<String>) -> Result<Function> {
    let address = match name.as_deref() {
        Some("clIcdGetPlatformIDsKHR") => TABLE.clGetPlatformIDs.map(|function| function as *mut c_void),
        Some("clGetPlatformInfo") => TABLE.clGetPlatformInfo.map(|function| function as *mut c_void),
        Some("clCreateProgramWithILKHR") => TABLE.clCreateProgramWithIL.map(|function| function as *mut c_void),
        Some("clGetKernelSubGroupInfoKHR") => TABLE.clGetKernelSubGroupInfo.map(|function| function as *mut c_void),
        Some("clCreateCommandQueueWithPropertiesKHR") => {
            TABLE.clCreateCommandQueueWithProperties.map(|function| function as *mut c_void)
        }
        _ => None,
    };
    address.map(Function).ok_or(CL_INVALID_VALUE)
}

fn nothing() -> Result {
    Ok(())
}

/// A call with nothing to do but check its object.
fn check<T: Object>(_: Arc<T>) -> Result {
    Ok(())
}

/// An optional feature that the device does not have (appendix H).
fn absent<T: Object>(_: Arc<T>) -> Result<Infallible> {
    Err(CL_INVALID_OPERATION)
}

/// A query about sharing with a graphics interface.
fn unshared() -> Result<Infallible> {
    Err(CL_INVALID_OPERATION)
}

fn no_memory() -> Result<Function> {
    Err(CL_INVALID_OPERATION)
}

fn no_pipe() -> Result<Infallible> {
    Err(CL_INVALID_MEM_OBJECT)
}

fn table() -> cl_icd_dispatch {
    cl_icd_dispatch {
        clGetPlatformIDs: entry(platform::list),
        clGetPlatformInfo: entry(platform::info),
        clGetDeviceIDs: entry(platform::devices),
        clGetDeviceInfo: entry(device::info),
        clCreateContext: entry(context::create),
        clCreateContextFromType: entry(context::create_from_type),
        clRetainContext: entry(retain::<Context>),
        clReleaseContext: entry(release::<Context>),
        clGetContextInfo: entry(context::info),
        clCreateCommandQueue: entry(queue::create),
        clRetainCommandQueue: entry(retain::<Queue>),
        clReleaseCommandQueue: entry(release::<Queue>),
        clGetCommandQueueInfo: entry(queue::info),
        clSetCommandQueueProperty: entry(absent::<Queue>),
        clCreateBuffer: entry(buffer::create),
        clCreateImage2D: entry(image::create_2d),
        clCreateImage3D: entry(image::create_3d),
        clRetainMemObject: entry(retain::<Memory>),
        clReleaseMemObject: entry(release::<Memory>),
        clGetSupportedImageFormats: entry(image::formats),
        clGetMemObjectInfo: entry(memory::info),
        clGetImageInfo: entry(image::info),
        clCreateSampler: entry(sampler::create),
        clRetainSampler: entry(retain::<Sampler>),
        clReleaseSampler: entry(release::<Sampler>),
        clGetSamplerInfo: entry(sampler::info),
        clCreateProgramWithSource: entry(program::from_source),
        clCreateProgramWithBinary: entry(program::from_binary),
        clRetainProgram: entry(retain::<Program>),
        clReleaseProgram: entry(release::<Program>),
        clBuildProgram: entry(build::build),
        clUnloadCompiler: entry(nothing),
        clGetProgramInfo: entry(program::info),
        clGetProgramBuildInfo: entry(program::build_info),
        clCreateKernel: entry(kernel::create),
        clCreateKernelsInProgram: entry(kernel::create_all),
        clRetainKernel: entry(retain::<Kernel>),
        clReleaseKernel: entry(release::<Kernel>),
        clSetKernelArg: entry(arguments::set),
        clGetKernelInfo: entry(query::info),
        clGetKernelWorkGroupInfo: entry(query::work_group_info),
        clWaitForEvents: entry(event::wait_for_all),
        clGetEventInfo: entry(event::info),
        clRetainEvent: entry(retain::<Event>),
        clReleaseEvent: entry(release::<Event>),
        clGetEventProfilingInfo: entry(event::profile),
        clFlush: entry(check::<Queue>),
        clFinish: entry(queue::finish),
        clEnqueueReadBuffer: entry(buffer::read),
        clEnqueueWriteBuffer: entry(buffer::write),
        clEnqueueCopyBuffer: entry(buffer::copy),
        clEnqueueReadImage: entry(texels::read),
        clEnqueueWriteImage: entry(texels::write),
        clEnqueueCopyImage: entry(texels::copy),
        clEnqueueCopyImageToBuffer: entry(texels::copy_to_buffer),
        clEnqueueCopyBufferToImage: entry(texels::copy_from_buffer),
        clEnqueueMapBuffer: entry(buffer::map),
        clEnqueueMapImage: entry(texels::map),
        clEnqueueUnmapMemObject: entry(transfer::unmap),
        clEnqueueNDRangeKernel: entry(launch::range),
        clEnqueueTask: entry(launch::task),
        clEnqueueNativeKernel: entry(absent::<Queue>),
        clEnqueueMarker: entry(queue::plain_marker),
        clEnqueueWaitForEvents: entry(queue::wait_for_events),
        clEnqueueBarrier: entry(queue::plain_barrier),
        clGetExtensionFunctionAddress: entry(extension_function),
        clCreateFromGLBuffer: entry(absent::<Context>),
        clCreateFromGLTexture2D: entry(absent::<Context>),
        clCreateFromGLTexture3D: entry(absent::<Context>),
        clCreateFromGLRenderbuffer: entry(absent::<Context>),
        clGetGLObjectInfo: entry(absent::<Memory>),
        clGetGLTextureInfo: entry(absent::<Memory>),
        clEnqueueAcquireGLObjects: entry(absent::<Queue>),
        clEnqueueReleaseGLObjects: entry(absent::<Queue>),
        clGetGLContextInfoKHR: entry(unshared),
        clGetDeviceIDsFromD3D10KHR: entry(unshared),
        clCreateFromD3D10BufferKHR: entry(absent::<Context>),
        clCreateFromD3D10Texture2DKHR: entry(absent::<Context>),
        clCreateFromD3D10Texture3DKHR: entry(absent::<Context>),
        clEnqueueAcquireD3D10ObjectsKHR: entry(absent::<Queue>),
        clEnqueueReleaseD3D10ObjectsKHR: entry(absent::<Queue>),
        clSetEventCallback: entry(event::add_callback),
        clCreateSubBuffer: entry(buffer::create_part),
        clSetMemObjectDestructorCallback: entry(memory::add_destructor),
        clCreateUserEvent: entry(event::create_user),
        clSetUserEventStatus: entry(event::set_user_status),
        clEnqueueReadBufferRect: entry(buffer::read_rectangle),
        clEnqueueWriteBufferRect: entry(buffer::write_rectangle),
        clEnqueueCopyBufferRect: entry(buffer::copy_rectangle),
        clCreateSubDevicesEXT: entry(device::partition),
        clRetainDeviceEXT: entry(check::<Device>),
        clReleaseDeviceEXT: entry(check::<Device>),
        clCreateEventFromGLsyncKHR: entry(absent::<Context>),
        clCreateSubDevices: entry(device::partition),
        clRetainDevice: entry(check::<Device>),
        clReleaseDevice: entry(check::<Device>),
        clCreateImage: entry(image::create),
        clCreateProgramWithBuiltInKernels: entry(program::from_built_ins),
        clCompileProgram: entry(build::compile),
        clLinkProgram: entry(build::link),
        clUnloadPlatformCompiler: entry(check::<Platform>),
        clGetKernelArgInfo: entry(query::argument_info),
        clEnqueueFillBuffer: entry(buffer::fill),
        clEnqueueFillImage: entry(texels::fill),
        clEnqueueMigrateMemObjects: entry(memory::migrate),
        clEnqueueMarkerWithWaitList: entry(queue::marker),
        clEnqueueBarrierWithWaitList: entry(queue::barrier),
        clGetExtensionFunctionAddressForPlatform: entry(platform::extension_function),
        clCreateFromGLTexture: entry(absent::<Context>),
        clGetDeviceIDsFromD3D11KHR: entry(unshared),
        clCreateFromD3D11BufferKHR: entry(absent::<Context>),
        clCreateFromD3D11Texture2DKHR: entry(absent::<Context>),
        clCreateFromD3D11Texture3DKHR: entry(absent::<Context>),
        clCreateFromDX9MediaSurfaceKHR: entry(absent::<Context>),
        clEnqueueAcquireD3D11ObjectsKHR: entry(absent::<Queue>),
        clEnqueueReleaseD3D11ObjectsKHR: entry(absent::<Queue>),
        clGetDeviceIDsFromDX9MediaAdapterKHR: entry(unshared),
        clEnqueueAcquireDX9MediaSurfacesKHR: entry(absent::<Queue>),
        clEnqueueReleaseDX9MediaSurfacesKHR: entry(absent::<Queue>),
        clCreateFromEGLImageKHR: entry(absent::<Context>),
        clEnqueueAcquireEGLObjectsKHR: entry(absent::<Queue>),
        clEnqueueReleaseEGLObjectsKHR: entry(absent::<Queue>),
        clCreateEventFromEGLSyncKHR: entry(absent::<Context>),
        clCreateCommandQueueWithProperties: entry(queue::create_with_properties),
        clCreatePipe: entry(absent::<Context>),
        clGetPipeInfo: entry(no_pipe),
        clSVMAlloc: entry(no_memory),
        clSVMFree: entry(absent::<Context>),
        clEnqueueSVMFree: entry(absent::<Queue>),
        clEnqueueSVMMemcpy: entry(absent::<Queue>),
        clEnqueueSVMMemFill: entry(absent::<Queue>),
        clEnqueueSVMMap: entry(absent::<Queue>),
        clEnqueueSVMUnmap: entry(absent::<Queue>),
        clCreateSamplerWithProperties: entry(sampler::create_with_properties),
        clSetKernelArgSVMPointer: entry(absent::<Kernel>),
        clSetKernelExecInfo: entry(absent::<Kernel>),
        clGetKernelSubGroupInfoKHR: entry(query::sub_group_info),
        clCloneKernel: entry(kernel::copy),
        clCreateProgramWithIL: entry(program::from_il),
        clEnqueueSVMMigrateMem: entry(absent::<Queue>),
        clGetDeviceAndHostTimer: entry(device::both_timers),
        clGetHostTimer: entry(device::host_timer),
        clGetKernelSubGroupInfo: entry(query::sub_group_info),
        clSetDefaultDeviceCommandQueue: entry(absent::<Context>),
        clSetProgramReleaseCallback: entry(absent::<Program>),
        clSetProgramSpecializationConstant: entry(program::specialize),
        clCreateBufferWithProperties: entry(buffer::create_with_properties),
        clCreateImageWithProperties: entry(image::create_with_properties),
        clSetContextDestructorCallback: entry(context::add_destructor),
        // This is OpenCL 3.1's, where the headers give it no type for an earlier platform.
        clGetKernelSuggestedLocalWorkSize: 0,
    }
}

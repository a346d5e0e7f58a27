//! The entries that make kernels, count their references and ask about them. Launches need nothing of the layer.
//!
//! SAFETY, for every block: the application's promise to the function of OpenCL that the entry serves.

use std::ffi::{c_char, c_void};

use opencl_sys::*;
use xebec_runtime::{attributes, text};
use xebec_zebin::Kernel;

use super::arguments::{answer, list, write};
use super::{Handle, driver};
use crate::registry;

pub unsafe extern "C" fn create(program: cl_program, name: *const c_char, code: *mut cl_int) -> cl_kernel {
    let state = registry::state(Handle::of(program));
    let kernel = unsafe { below!(clCreateKernel(state.twin().map_or(program, Handle::pointer), name, code)) };
    if !kernel.is_null() {
        registry::add_kernel(Handle::of(kernel), Handle::of(program));
    }
    kernel
}

pub unsafe extern "C" fn create_all(
    program: cl_program,
    room: cl_uint,
    kernels: *mut cl_kernel,
    count: *mut cl_uint,
) -> cl_int {
    let (state, mut made) = (registry::state(Handle::of(program)), 0);
    let asked = state.twin().map_or(program, Handle::pointer);
    let code = unsafe { below!(clCreateKernelsInProgram(asked, room, kernels, &mut made)) };
    if code == CL_SUCCESS {
        for &kernel in unsafe { list(kernels, made as usize) } {
            registry::add_kernel(Handle::of(kernel), Handle::of(program));
        }
        unsafe { write(count, made) };
    }
    code
}

pub unsafe extern "C" fn clone(kernel: cl_kernel, code: *mut cl_int) -> cl_kernel {
    let copy = unsafe { below!(clCloneKernel(kernel, code)) };
    if let Some(program) = registry::program_of(Handle::of(kernel)).filter(|_| !copy.is_null()) {
        registry::add_kernel(Handle::of(copy), program);
    }
    copy
}

pub unsafe extern "C" fn retain(kernel: cl_kernel) -> cl_int {
    registry::retain_kernel(Handle::of(kernel));
    unsafe { below!(clRetainKernel(kernel)) }
}

pub unsafe extern "C" fn release(kernel: cl_kernel) -> cl_int {
    registry::release_kernel(Handle::of(kernel));
    unsafe { below!(clReleaseKernel(kernel)) }
}

/// Asks the kernel's binary, if that is ours.
fn ask_binary<T>(kernel: Handle, ask: impl FnOnce(&Kernel) -> T) -> Option<T> {
    let state = registry::state(registry::program_of(kernel)?);
    state.metadata()?.kernel(&text(&driver::kernel_info(kernel, CL_KERNEL_FUNCTION_NAME)?)).map(ask)
}

pub unsafe extern "C" fn info(
    kernel: cl_kernel,
    name: cl_kernel_info,
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let ours = match name {
        CL_KERNEL_PROGRAM => registry::program_of(Handle::of(kernel)).map(|program| program.0.to_ne_bytes().into()),
        // For a zebin the driver would put spaces in them.
        CL_KERNEL_ATTRIBUTES => {
            ask_binary(Handle::of(kernel), |kernel| (attributes(&kernel.user_attributes) + "\0").into_bytes())
        }
        _ => None,
    };
    match ours {
        Some(bytes) => unsafe { answer(&bytes, room, place, size) },
        None => unsafe { below!(clGetKernelInfo(kernel, name, room, place, size)) },
    }
}

pub unsafe extern "C" fn argument_info(
    kernel: cl_kernel,
    index: cl_uint,
    name: cl_kernel_arg_info,
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> cl_int {
    match ask_binary(Handle::of(kernel), |kernel| xebec_runtime::argument_info(kernel, index, name)) {
        Some(Ok(bytes)) => unsafe { answer(&bytes, room, place, size) },
        Some(Err(code)) => code,
        None => unsafe { below!(clGetKernelArgInfo(kernel, index, name, room, place, size)) },
    }
}

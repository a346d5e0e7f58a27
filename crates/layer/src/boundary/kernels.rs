//! The entries that make kernels and count their references. Arguments and launches need nothing of the layer.
//!
//! SAFETY, for every block: the application's promise to the function of OpenCL that the entry serves.

use std::ffi::{c_char, c_void};

use opencl_sys::*;

use super::Handle;
use super::arguments::{list, write};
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

pub unsafe extern "C" fn info(
    kernel: cl_kernel,
    name: cl_kernel_info,
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let code = unsafe { below!(clGetKernelInfo(kernel, name, room, place, size)) };
    if (name, code) == (CL_KERNEL_PROGRAM, CL_SUCCESS)
        && let Some(program) = registry::program_of(Handle::of(kernel))
    {
        unsafe { write(place.cast(), program) };
    }
    code
}

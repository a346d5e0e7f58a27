//! Extensions that make or take a program. The application calls them by their addresses, past the loader's table.
//!
//! SAFETY, for every block: the application's promise to the function of OpenCL that the entry serves.

use std::ffi::{CStr, c_char, c_void};

use opencl_sys::*;

use super::arguments::string;
use super::{Handle, driver, programs};
use crate::registry;

const FUNCTION_POINTER: &CStr = c"clGetDeviceFunctionPointerINTEL";
type FunctionPointer = unsafe extern "C" fn(cl_device_id, cl_program, *const c_char, *mut cl_ulong) -> cl_int;

pub unsafe extern "C" fn address(platform: cl_platform_id, name: *const c_char) -> *mut c_void {
    let theirs = unsafe { below!(clGetExtensionFunctionAddressForPlatform(platform, name)) };
    match unsafe { string(name) }.as_bytes() {
        _ if theirs.is_null() => theirs,
        b"clCreateProgramWithILKHR" if has_il_in_its_core(Handle::of(platform)) => programs::from_il as *mut c_void,
        name if name == FUNCTION_POINTER.to_bytes() => function_pointer as FunctionPointer as *mut c_void,
        _ => theirs,
    }
}

/// From 2.1 on, the extension's function is the same as the one in the table.
fn has_il_in_its_core(platform: Handle) -> bool {
    driver::platform_info(platform, CL_PLATFORM_VERSION).is_some_and(|version| version[..] >= b"OpenCL 2.1"[..])
}

unsafe extern "C" fn function_pointer(
    device: cl_device_id,
    program: cl_program,
    name: *const c_char,
    pointer: *mut cl_ulong,
) -> cl_int {
    // Several platforms may have the function, and the device tells whose is meant.
    let platform = driver::device_handles(Handle::of(device), CL_DEVICE_PLATFORM).pop();
    let theirs = platform.and_then(|platform| unsafe {
        let address = below!(clGetExtensionFunctionAddressForPlatform(platform.pointer(), FUNCTION_POINTER.as_ptr()));
        std::mem::transmute::<*mut c_void, Option<FunctionPointer>>(address)
    });
    let state = registry::state(Handle::of(program));
    let asked = state.twin().map_or(program, Handle::pointer);
    theirs.map_or(CL_INVALID_DEVICE, |theirs| unsafe { theirs(device, asked, name, pointer) })
}

//! The calls that the layer makes of its own accord. Their handles are the application's, or come from the driver.

use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

use opencl_sys::{CL_SUCCESS, cl_device_info, cl_int, cl_kernel_info, cl_platform_info, cl_program_info, cl_uint};

use super::Handle;

/// Asks for the size of an answer, and then for the answer.
fn query(ask: impl Fn(usize, *mut c_void, *mut usize) -> cl_int) -> Option<Vec<u8>> {
    let mut size = 0;
    let mut bytes = (ask(0, null_mut(), &raw mut size) == CL_SUCCESS).then(|| vec![0; size])?;
    (size == 0 || ask(size, bytes.as_mut_ptr().cast(), null_mut()) == CL_SUCCESS).then_some(bytes)
}

fn as_handles(answer: Option<Vec<u8>>) -> Vec<Handle> {
    answer.unwrap_or_default().as_chunks().0.iter().map(|&bytes| Handle(usize::from_ne_bytes(bytes))).collect()
}

pub fn platform_info(platform: Handle, name: cl_platform_info) -> Option<Vec<u8>> {
    // SAFETY: `query` gives the room that it says.
    query(|room, place, size| unsafe { below!(clGetPlatformInfo(platform.pointer(), name, room, place, size)) })
}

pub fn device_info(device: Handle, name: cl_device_info) -> Option<Vec<u8>> {
    // SAFETY: likewise.
    query(|room, place, size| unsafe { below!(clGetDeviceInfo(device.pointer(), name, room, place, size)) })
}

pub fn kernel_info(kernel: Handle, name: cl_kernel_info) -> Option<Vec<u8>> {
    // SAFETY: likewise.
    query(|room, place, size| unsafe { below!(clGetKernelInfo(kernel.pointer(), name, room, place, size)) })
}

/// The answer to a query for handles, or none.
pub fn device_handles(device: Handle, name: cl_device_info) -> Vec<Handle> {
    as_handles(device_info(device, name))
}

/// The same of a program.
pub fn program_handles(program: Handle, name: cl_program_info) -> Vec<Handle> {
    // SAFETY: likewise.
    as_handles(query(|room, place, size| unsafe {
        below!(clGetProgramInfo(program.pointer(), name, room, place, size))
    }))
}

/// Builds for all devices, and waits.
pub fn build(program: Handle, options: &str) -> cl_int {
    let options = CString::new(options).expect("the options came as a C string");
    // SAFETY: the string outlives the call.
    unsafe { below!(clBuildProgram(program.pointer(), 0, null(), options.as_ptr(), None, null_mut())) }
}

/// A built program that has this binary on each device.
pub fn load(context: Handle, devices: &[Handle], binary: &[u8]) -> Result<Reference, cl_int> {
    let (sizes, mut starts) = (vec![binary.len(); devices.len()], vec![binary.as_ptr(); devices.len()]);
    let mut code = CL_SUCCESS;
    // SAFETY: each list has an entry for each device, and a handle is laid out as a pointer.
    let program = unsafe {
        below!(clCreateProgramWithBinary(
            context.pointer(),
            devices.len() as cl_uint,
            devices.as_ptr().cast(),
            sizes.as_ptr(),
            starts.as_mut_ptr(),
            null_mut(),
            &raw mut code,
        ))
    };
    let program = (!program.is_null()).then(|| Reference(Handle::of(program))).ok_or(code)?;
    match build(program.0, "") {
        CL_SUCCESS => Ok(program),
        code => Err(code),
    }
}

/// One reference to a program, which the layer holds.
pub struct Reference(Handle);

impl Reference {
    pub fn retain(program: Handle) -> Reference {
        // SAFETY: the program is alive.
        unsafe { below!(clRetainProgram(program.pointer())) };
        Reference(program)
    }

    pub fn handle(&self) -> Handle {
        self.0
    }

    /// Makes it the application's.
    pub fn hand_over(self) -> Handle {
        std::mem::ManuallyDrop::new(self).0
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: this reference has kept the program alive.
        unsafe { below!(clReleaseProgram(self.0.pointer())) };
    }
}

//! The entries that make programs and ask about them.
//!
//! SAFETY, for every block: the application's promise to the function of OpenCL that the entry serves. What the driver
//! has accepted can be read.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use opencl_sys::*;

use super::Handle;
use super::arguments::{answer, list};
use crate::compiler::Code;
use crate::metadata::Metadata;
use crate::registry::{self, State};

pub unsafe extern "C" fn from_source(
    context: cl_context,
    count: cl_uint,
    strings: *mut *const c_char,
    lengths: *const usize,
    code: *mut cl_int,
) -> cl_program {
    let program = unsafe { below!(clCreateProgramWithSource(context, count, strings, lengths, code)) };
    if !program.is_null() {
        let (strings, lengths) = unsafe { (list(strings, count as usize), list(lengths, count as usize)) };
        let piece = |(index, &start): (usize, &*const c_char)| match lengths.get(index) {
            None | Some(0) => unsafe { CStr::from_ptr(start) }.to_bytes(),
            Some(&length) => unsafe { list(start.cast(), length) },
        };
        let source = strings.iter().enumerate().map(piece).collect::<Vec<_>>().concat();
        registry::add_program(Handle::of(program), Some(Code::Source(source)), State::Driver);
    }
    program
}

pub unsafe extern "C" fn from_il(
    context: cl_context,
    start: *const c_void,
    length: usize,
    code: *mut cl_int,
) -> cl_program {
    let program = unsafe { below!(clCreateProgramWithIL(context, start, length, code)) };
    if !program.is_null() {
        let module = unsafe { list(start.cast(), length) }.to_vec();
        registry::add_program(Handle::of(program), Some(Code::Il(module)), State::Driver);
    }
    program
}

pub unsafe extern "C" fn from_binary(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    lengths: *const usize,
    binaries: *mut *const u8,
    statuses: *mut cl_int,
    code: *mut cl_int,
) -> cl_program {
    let program =
        unsafe { below!(clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, code)) };
    if !program.is_null()
        && let ([first, ..], [length, ..]) = unsafe { (list(binaries, count as usize), list(lengths, count as usize)) }
        && let Some(metadata) = Metadata::of_given(unsafe { list(*first, *length) })
    {
        registry::add_program(Handle::of(program), None, State::Loaded(metadata.into()));
    }
    program
}

pub unsafe extern "C" fn specialize(program: cl_program, id: cl_uint, size: usize, value: *const c_void) -> cl_int {
    let code = unsafe { below!(clSetProgramSpecializationConstant(program, id, size, value)) };
    if code == CL_SUCCESS {
        let value = unsafe { list(value.cast(), size) };
        registry::with_program(Handle::of(program), |record| {
            record.code.as_mut().map(|code| code.specialize(id, value))
        });
    }
    code
}

pub unsafe extern "C" fn retain(program: cl_program) -> cl_int {
    registry::retain_program(Handle::of(program));
    unsafe { below!(clRetainProgram(program)) }
}

pub unsafe extern "C" fn release(program: cl_program) -> cl_int {
    registry::release_program(Handle::of(program));
    unsafe { below!(clReleaseProgram(program)) }
}

pub unsafe extern "C" fn info(
    program: cl_program,
    name: cl_program_info,
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let state = registry::state(Handle::of(program));
    let is_of_original = matches!(name, CL_PROGRAM_REFERENCE_COUNT | CL_PROGRAM_SOURCE | CL_PROGRAM_IL);
    let asked = state.twin().filter(|_| !is_of_original).map_or(program, Handle::pointer);
    unsafe { below!(clGetProgramInfo(asked, name, room, place, size)) }
}

pub unsafe extern "C" fn build_info(
    program: cl_program,
    device: cl_device_id,
    name: cl_program_build_info,
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> cl_int {
    let state = registry::state(Handle::of(program));
    let asked = state.twin().map_or(program, Handle::pointer);
    let bytes = match (&state, name) {
        (State::Building, CL_PROGRAM_BUILD_STATUS) => CL_BUILD_IN_PROGRESS.to_ne_bytes().to_vec(),
        (State::Built(built), CL_PROGRAM_BUILD_OPTIONS) => [built.options.as_bytes(), &[0]].concat(),
        (State::Built(built), CL_PROGRAM_BUILD_LOG) => [built.log.as_bytes(), &[0]].concat(),
        _ => return unsafe { below!(clGetProgramBuildInfo(asked, device, name, room, place, size)) },
    };
    // The driver judges the device.
    match unsafe { below!(clGetProgramBuildInfo(asked, device, name, 0, null_mut(), &mut 0)) } {
        CL_SUCCESS => unsafe { answer(&bytes, room, place, size) },
        code => code,
    }
}

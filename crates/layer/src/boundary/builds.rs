//! The entries that build, compile and link. Each is done, and its callback called, when it returns.
//!
//! SAFETY, for every block: the application's promise to the function of OpenCL that the entry serves.

use std::ffi::{c_char, c_void};

use opencl_sys::*;

use super::Handle;
use super::arguments::{handles, list, string, write};
use crate::registry::{self, State};
use crate::steps::{self, Outcome, Request};

type Notify = Option<unsafe extern "C" fn(cl_program, *mut c_void)>;

/// `None` if the arguments are bad.
unsafe fn request(
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> Option<Request> {
    let devices = unsafe { handles(count, devices) }.filter(|_| notify.is_some() || data.is_null())?;
    Some(Request { devices: (count > 0).then_some(devices), options: unsafe { string(options) } })
}

pub unsafe extern "C" fn build(
    program: cl_program,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> cl_int {
    let request = unsafe { request(count, devices, options, notify, data) };
    match request.map_or(Outcome::Forward, |request| steps::build(Handle::of(program), request)) {
        Outcome::Done => {
            notify.inspect(|notify| unsafe { notify(program, data) });
            CL_SUCCESS
        }
        Outcome::Failed(code) => code,
        Outcome::Forward => unsafe { below!(clBuildProgram(program, count, devices, options, notify, data)) },
    }
}

pub unsafe extern "C" fn compile(
    program: cl_program,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    header_count: cl_uint,
    headers: *const cl_program,
    names: *mut *const c_char,
    notify: Notify,
    data: *mut c_void,
) -> cl_int {
    let named = unsafe { handles(header_count, headers) }
        .filter(|_| headers.is_null() == names.is_null())
        .map(|all| unsafe { list(names, all.len()) }.iter().map(|&name| unsafe { string(name) }).zip(all).collect());
    let arguments = unsafe { request(count, devices, options, notify, data) }.zip(named);
    let outcome = arguments.map(|(request, headers)| steps::compile(Handle::of(program), request, headers));
    if let Some(Outcome::Failed(code)) = outcome {
        return code;
    }
    let code = unsafe {
        below!(clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data))
    };
    // What the application is told has failed must not link.
    if code != CL_SUCCESS && matches!(outcome, Some(Outcome::Done)) {
        registry::set_state(Handle::of(program), State::Driver);
    }
    code
}

pub unsafe extern "C" fn link(
    context: cl_context,
    count: cl_uint,
    devices: *const cl_device_id,
    options: *const c_char,
    input_count: cl_uint,
    inputs: *const cl_program,
    notify: Notify,
    data: *mut c_void,
    code: *mut cl_int,
) -> cl_program {
    let arguments = unsafe { request(count, devices, options, notify, data).zip(handles(input_count, inputs)) };
    if let Some((request, inputs)) = &arguments
        && let Some(program) = steps::link(Handle::of(context), request, inputs)
    {
        notify.inspect(|notify| unsafe { notify(program.pointer(), data) });
        unsafe { write(code, CL_SUCCESS) };
        return program.pointer();
    }
    // The callback may release the inputs, or take a reference to the product, so it waits until the library is noted.
    let library = arguments.and_then(|(request, inputs)| steps::library(&request, &inputs));
    let (its_notify, its_data) = if library.is_some() { (None, std::ptr::null_mut()) } else { (notify, data) };
    let mut result = CL_SUCCESS;
    let program = unsafe {
        below!(clLinkProgram(context, count, devices, options, input_count, inputs, its_notify, its_data, &mut result))
    };
    if let Some(library) = library.filter(|_| !program.is_null()) {
        registry::add_program(Handle::of(program), None, if result == CL_SUCCESS { library } else { State::Driver });
        notify.inspect(|notify| unsafe { notify(program, data) });
    }
    unsafe { write(code, result) };
    program
}

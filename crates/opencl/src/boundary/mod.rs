//! The C boundary. Everything here relies on the application passing pointers that are what the specification says.

mod entry;
mod parameters;
mod pointers;
mod results;
mod table;

use std::ffi::{c_char, c_void};

use opencl_sys::{cl_int, cl_platform_id, cl_uint};

pub use parameters::{ErrorCallback, Notify, Properties, StatusCallback, Triple};
pub use pointers::{Host, HostBlock, In, Out, Room};
pub use results::{Function, Outcome};
pub use table::{extension_function, table_address};

/// How the loader finds the platform (`cl_khr_icd`).
///
/// # Safety
/// As for `clGetPlatformIDs`.
#[unsafe(no_mangle)]
unsafe extern "C" fn clIcdGetPlatformIDsKHR(room: cl_uint, list: *mut cl_platform_id, count: *mut cl_uint) -> cl_int {
    // SAFETY: the caller's promise.
    unsafe { entry::call(crate::platform::list, (room, (list, (count, ())))) }
}

/// How the loader finds the function above.
///
/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe { entry::call(extension_function, (name, ())) }
}

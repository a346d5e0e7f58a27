//! Reading C's arguments, and answering through them.

use std::ffi::{CStr, c_char, c_void};

use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

use super::Handle;

/// # Safety
/// `start` is null, or has `count` items that outlive the slice.
pub unsafe fn list<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller's promise.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// `None` if the two disagree on whether there are any.
///
/// # Safety
/// As for [`list`].
pub unsafe fn handles(count: cl_uint, start: *const *mut c_void) -> Option<Vec<Handle>> {
    // SAFETY: the caller's promise.
    let pointers = unsafe { list(start, count as usize) };
    ((count == 0) == start.is_null()).then(|| pointers.iter().copied().map(Handle::of).collect())
}

/// # Safety
/// `start` is null or a C string.
pub unsafe fn string(start: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if start.is_null() { String::new() } else { unsafe { CStr::from_ptr(start) }.to_string_lossy().into_owned() }
}

/// # Safety
/// `place` is null, or can be written.
pub unsafe fn write<T>(place: *mut T, value: T) {
    if !place.is_null() {
        // SAFETY: the caller's promise.
        unsafe { place.write_unaligned(value) };
    }
}

/// Answers a query.
///
/// # Safety
/// `place` is null or has `room` bytes, and `size` is as for [`write`].
pub unsafe fn answer(bytes: &[u8], room: usize, place: *mut c_void, size: *mut usize) -> cl_int {
    if !place.is_null() && room < bytes.len() {
        return CL_INVALID_VALUE;
    }
    // SAFETY: the caller's promise.
    unsafe {
        if !place.is_null() {
            place.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        write(size, bytes.len());
    }
    CL_SUCCESS
}

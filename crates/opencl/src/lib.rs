//! `libxebec_opencl.so`: an OpenCL 3.0 platform for the ICD loader, made of Xebec's compiler and simulator.
//!
//! `boundary` holds all that is unsafe. It turns C's arguments into checked values, calls a plain function, and turns
//! the result back; `boundary/table.rs` says which function serves which entry. The other modules are one kind of
//! object each. `docs/opencl.md` describes what applications see.
//!
//! Section numbers in comments are those of the OpenCL API specification, version 3.0. Only the C interface is public.

#[expect(unsafe_code, reason = "the C boundary")]
mod boundary;
mod context;
mod device;
mod event;
mod info;
mod kernel;
mod memory;
mod object;
mod platform;
mod program;
mod queue;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A value, or one of OpenCL's error codes.
type Result<T = ()> = std::result::Result<T, opencl_sys::cl_int>;

fn ensure(condition: bool, code: opencl_sys::cl_int) -> Result {
    if condition { Ok(()) } else { Err(code) }
}

/// A panic fails its own call, and not every later one.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic, which Rust has reported on standard error, into an error code.
fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or(Err(opencl_sys::CL_OUT_OF_HOST_MEMORY))
}

//! The kinds of result that an entry's function can have.

use std::convert::Infallible;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

use opencl_sys::{CL_INVALID_VALUE, CL_SUCCESS, cl_int};

use super::entry::Give;
use super::{Host, In, Out};
use crate::info::Info;
use crate::object::{Handle, Object, hand_out};
use crate::{Result, ensure};

/// An address that comes with no error code, or null.
pub struct Function(pub *mut c_void);

/// An object that is returned even though the call may have failed.
pub struct Outcome(pub Handle, pub Result);

type ErrorCode = (*mut cl_int, ());
type Answer = (usize, (*mut c_void, (*mut usize, ())));

/// Arguments whose last is `errcode_ret`.
pub trait EndsInErrorCode {
    fn last(self) -> Out<cl_int>;

    fn report(self, result: Result<*mut c_void>) -> *mut c_void
    where
        Self: Sized,
    {
        self.last().write(result.err().unwrap_or(CL_SUCCESS));
        result.unwrap_or_default()
    }
}

impl EndsInErrorCode for ErrorCode {
    fn last(self) -> Out<cl_int> {
        Out(self.0)
    }
}

impl<A, B, L> EndsInErrorCode for (A, (B, L))
where
    (B, L): EndsInErrorCode,
{
    fn last(self) -> Out<cl_int> {
        self.1.last()
    }
}

impl Give<(), cl_int> for () {
    unsafe fn give(result: Result, (): ()) -> cl_int {
        result.err().unwrap_or(CL_SUCCESS)
    }
}

impl Give<Answer, cl_int> for Info {
    unsafe fn give(result: Result<Info>, (room, (place, (size, ()))): Answer) -> cl_int {
        let answer = |info: Info| {
            let needed = if info.is_indirect { size_of::<usize>() } else { info.bytes.len() };
            ensure(place.is_null() || room >= needed, CL_INVALID_VALUE)?;
            Out(size).write(needed);
            let place = if info.is_indirect { In(place.cast()).read().unwrap_or_default() } else { place };
            Host::new(place).inspect(|place| place.write(&info.bytes));
            Ok(())
        };
        result.and_then(answer).err().unwrap_or(CL_SUCCESS)
    }
}

impl<T: Object> Give<ErrorCode, *mut c_void> for Arc<T> {
    unsafe fn give(result: Result<Self>, code: ErrorCode) -> *mut c_void {
        code.report(result.map(|object| hand_out(&object).into()))
    }
}

impl Give<ErrorCode, *mut c_void> for Host {
    unsafe fn give(result: Result<Self>, code: ErrorCode) -> *mut c_void {
        code.report(result.map(|host| ptr::with_exposed_provenance_mut(host.address())))
    }
}

impl Give<ErrorCode, *mut c_void> for Outcome {
    unsafe fn give(result: Result<Self>, code: ErrorCode) -> *mut c_void {
        let Outcome(handle, status) = result.unwrap_or_else(|error| Outcome(Handle::NULL, Err(error)));
        code.last().write(status.err().unwrap_or(CL_SUCCESS));
        handle.into()
    }
}

impl<L> Give<L, *mut c_void> for Function {
    unsafe fn give(result: Result<Self>, _: L) -> *mut c_void {
        result.map_or(ptr::null_mut(), |function| function.0)
    }
}

// A function that always refuses need not name its parameters.

impl<L> Give<L, cl_int> for Infallible {
    unsafe fn give(Err(code): Result<Self>, _: L) -> cl_int {
        code
    }
}

impl<L: EndsInErrorCode> Give<L, *mut c_void> for Infallible {
    unsafe fn give(Err(code): Result<Self>, list: L) -> *mut c_void {
        list.report(Err(code))
    }
}

impl<L> Give<L, ()> for Infallible {
    unsafe fn give(_: Result<Self>, _: L) {}
}

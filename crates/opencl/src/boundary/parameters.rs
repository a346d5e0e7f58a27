//! The kinds of parameter that an entry's function can have.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use opencl_sys::*;

use super::entry::Take;
use super::{Host, In, Out, Room};
use crate::object::{Handle, Object};
use crate::queue::Order;
use crate::{Result, ensure};

/// An origin or a region.
pub struct Triple(pub [usize; 3]);

/// Pairs of a name and a value with the zero that ends them, or nothing for a null pointer.
#[derive(Default)]
pub struct Properties(pub Vec<u64>);

impl Properties {
    /// Fails with `repeated` if a name comes twice.
    pub fn pairs(&self, repeated: cl_int) -> Result<&[[u64; 2]]> {
        let (pairs, _) = self.0.as_chunks::<2>();
        let is_new = |(index, pair): (usize, &[u64; 2])| pairs[..index].iter().all(|other| other[0] != pair[0]);
        ensure(pairs.iter().enumerate().all(is_new), repeated).map(|()| pairs)
    }
}

/// Tells the application that something has happened to an object.
pub type Notify = Box<dyn FnOnce(Handle) + Send>;
/// Tells the application of an event's status.
pub type StatusCallback = Box<dyn FnOnce(Handle, cl_int) + Send>;
/// Tells the application of an error.
pub type ErrorCallback = Box<dyn Fn(&str) + Send + Sync>;

/// Each rule: `[generics] parameter: |C's arguments| how to make it`.
macro_rules! parameters {
    (@list $last:tt) => { $last };
    (@list $first:tt $($rest:tt)+) => { ($first, parameters!(@list $($rest)+)) };
    ($([$($generic:tt)*] $parameter:ty: |$($value:ident: $kind:ty),+| $make:expr;)*) => {$(
        impl<L, $($generic)*> Take<parameters!(@list $($kind)+ L)> for $parameter {
            type Rest = L;

            unsafe fn take(parameters!(@list $($value)+ rest): parameters!(@list $($kind)+ L)) -> (Result<Self>, L) {
                ($make, rest)
            }
        }
    )*};
}

// SAFETY, for each block below: the promise of `Take::take`.
parameters! {
    [] cl_int: |value: cl_int| Ok(value);
    [] cl_uint: |value: cl_uint| Ok(value);
    [] cl_bitfield: |value: cl_bitfield| Ok(value);
    [] usize: |value: usize| Ok(value);
    [] bool: |value: cl_bool| Ok(value != CL_FALSE);
    [] [usize; 2]: |first: usize, second: usize| Ok([first, second]);
    [] [usize; 3]: |first: usize, second: usize, third: usize| Ok([first, second, third]);
    [] Triple: |values: *const usize| In(values.cast()).read().map(Triple).ok_or(CL_INVALID_VALUE);
    [] Properties: |start: *const cl_properties| Ok(unsafe { properties(start, |word| word) });
    [] Properties: |start: *const cl_context_properties| Ok(unsafe { properties(start, |word| word as u64) });
    [] Option<String>: |text: *const c_char| {
        Ok((!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()))
    };

    [T] In<T>: |start: *const T| Ok(In(start));
    [T] In<T>: |start: *mut T| Ok(In(start));
    [T] Out<T>: |start: *mut T| Ok(Out(start));
    [T] Room<T>: |capacity: cl_uint, items: *mut T, count: *mut cl_uint| {
        let room = Room { capacity: capacity as usize, items: Out(items), count: Out(count) };
        ensure(capacity > 0 || items.is_null(), CL_INVALID_VALUE).map(|()| room)
    };
    [] Option<Host>: |start: *const c_void| Ok(Host::new(start));
    [] Option<Host>: |start: *mut c_void| Ok(Host::new(start));
    [] Host: |start: *const c_void| Host::new(start).ok_or(CL_INVALID_VALUE);
    [] Host: |start: *mut c_void| Host::new(start).ok_or(CL_INVALID_VALUE);

    [] Handle: |handle: *mut c_void| Ok(Handle::from(handle));
    [T: Object] Arc<T>: |handle: *mut c_void| Handle::from(handle).object();
    [T: Object] Option<Arc<T>>: |handle: *mut c_void| {
        (!handle.is_null()).then(|| Handle::from(handle).object()).transpose()
    };
    [T: Object] Vec<Arc<T>>: |count: cl_uint, handles: *const *mut c_void| objects(count, handles);
    [] Order: |count: cl_uint, handles: *const cl_event, event: *mut cl_event| {
        objects(count, handles).map(|waits| Order { waits, event: Out(event) }).or(Err(CL_INVALID_EVENT_WAIT_LIST))
    };

    [] Option<Notify>: |function: Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>, data: *mut c_void| {
        callback(function, data, |function, data| -> Notify {
            Box::new(move |object| unsafe { function(object.into(), data.into()) })
        })
    };
    [] Option<StatusCallback>:
        |function: Option<unsafe extern "C" fn(cl_event, cl_int, *mut c_void)>, data: *mut c_void| {
        callback(function, data, |function, data| -> StatusCallback {
            Box::new(move |event, status| unsafe { function(event.into(), status, data.into()) })
        })
    };
    [] Option<ErrorCallback>:
        |function: Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void)>, data: *mut c_void| {
        callback(function, data, |function, data| -> ErrorCallback {
            Box::new(move |text| {
                let text = CString::new(text.replace('\0', " ")).expect("the zeros are gone");
                unsafe { function(text.as_ptr(), ptr::null(), 0, data.into()) }
            })
        })
    };
}

/// # Safety
/// `start` is null, or leads to pairs that end in a zero.
unsafe fn properties<T>(start: *const T, widen: fn(T) -> u64) -> Properties {
    let mut words = Vec::new();
    while !start.is_null() && (words.len().is_multiple_of(2) || words.last() != Some(&0)) {
        // SAFETY: the end has not been met.
        words.push(widen(unsafe { start.add(words.len()).read_unaligned() }));
    }
    Properties(words)
}

fn objects<T: Object>(count: cl_uint, handles: *const *mut c_void) -> Result<Vec<Arc<T>>> {
    ensure((count == 0) == handles.is_null(), CL_INVALID_VALUE)?;
    In(handles).list(count as usize).into_iter().flatten().map(|handle| Handle::from(handle).object()).collect()
}

/// The application's data travels as a handle does: an address that we never follow.
fn callback<F, T>(function: Option<F>, data: *mut c_void, wrap: impl FnOnce(F, Handle) -> T) -> Result<Option<T>> {
    ensure(function.is_some() || data.is_null(), CL_INVALID_VALUE)?;
    Ok(function.map(|function| wrap(function, data.into())))
}

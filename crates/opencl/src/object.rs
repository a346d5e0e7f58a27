//! Handles, and the application's references.
//!
//! Objects hold each other by `Arc`. A handle is only a key to look one up by, so a stale or mistyped handle is an
//! error code. The loader reads the dispatch table's address through a handle before we see it, so the word that a
//! handle points to is never freed.

use std::any::Any;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex, Weak};

use opencl_sys::{CL_INVALID_VALUE, cl_int, cl_uint};

use crate::boundary::{Notify, table_address};
use crate::{Result, lock};

/// A handle is used again only when this many others have been freed since.
const QUARANTINE: usize = 1 << 16;

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { known: BTreeMap::new(), freed: VecDeque::new() });

/// No object may be dropped while this is locked, since that locks it too.
struct Registry {
    known: BTreeMap<Handle, Known>,
    freed: VecDeque<Handle>,
}

struct Known {
    object: Weak<dyn Any + Send + Sync>,
    /// The application's references: their number, and the one `Arc` that stands for them.
    held: Option<(cl_uint, Arc<dyn Any + Send + Sync>)>,
}

/// What the application knows an object by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Handle = Handle(0);

    /// The living object of that type.
    pub fn object<T: Object>(self) -> Result<Arc<T>> {
        let object = lock(&REGISTRY).known.get(&self).and_then(|known| known.object.upgrade());
        object.and_then(|object| object.downcast().ok()).ok_or(T::INVALID)
    }

    /// How many references the application holds.
    pub fn references(self) -> cl_uint {
        lock(&REGISTRY).known.get(&self).and_then(|known| known.held.as_ref()).map_or(0, |held| held.0)
    }
}

impl From<*mut c_void> for Handle {
    fn from(pointer: *mut c_void) -> Handle {
        Handle(pointer.expose_provenance())
    }
}

impl From<Handle> for *mut c_void {
    fn from(handle: Handle) -> *mut c_void {
        ptr::with_exposed_provenance_mut(handle.0)
    }
}

/// An object's claim on its handle. As an object's last field, it calls the destructors when all else has gone.
pub struct Identity {
    pub handle: Handle,
    destructors: Mutex<Vec<Notify>>,
}

impl Identity {
    pub fn new() -> Identity {
        let reused = {
            let freed = &mut lock(&REGISTRY).freed;
            if freed.len() > QUARANTINE { freed.pop_front() } else { None }
        };
        let fresh = || Handle(Box::into_raw(Box::new(table_address())).expose_provenance());
        Identity { handle: reused.unwrap_or_else(fresh), destructors: Mutex::default() }
    }

    pub fn add_destructor(&self, destructor: Option<Notify>) -> Result {
        lock(&self.destructors).push(destructor.ok_or(CL_INVALID_VALUE)?);
        Ok(())
    }
}

impl Drop for Identity {
    fn drop(&mut self) {
        lock(&self.destructors).drain(..).rev().for_each(|destructor| destructor(self.handle));
        let mut registry = lock(&REGISTRY);
        registry.known.remove(&self.handle);
        registry.freed.push_back(self.handle);
    }
}

/// Something that has a handle.
pub trait Object: Any + Send + Sync {
    /// The error for a handle that is not one of these.
    const INVALID: cl_int;

    fn handle(&self) -> Handle;
}

/// Implements [`Object`] for a type with the field `identity`.
macro_rules! object {
    ($kind:ty, $invalid:expr) => {
        impl $crate::object::Object for $kind {
            const INVALID: opencl_sys::cl_int = $invalid;

            fn handle(&self) -> $crate::object::Handle {
                self.identity.handle
            }
        }
    };
}
pub(crate) use object;

/// Gives the application one more reference.
pub fn hand_out<T: Object>(object: &Arc<T>) -> Handle {
    let mut registry = lock(&REGISTRY);
    let new = || Known { object: Arc::<T>::downgrade(object), held: None };
    let known = registry.known.entry(object.handle()).or_insert_with(new);
    let (count, _) = known.held.get_or_insert_with(|| (0, object.clone()));
    *count = count.saturating_add(1);
    object.handle()
}

pub fn retain<T: Object>(object: Arc<T>) -> Result {
    hand_out(&object);
    Ok(())
}

pub fn release<T: Object>(object: Arc<T>) -> Result {
    // A parameter outlives the locals, so the object is dropped after the lock.
    let mut registry = lock(&REGISTRY);
    let held = &mut registry.known.get_mut(&object.handle()).ok_or(T::INVALID)?.held;
    match held {
        None => return Err(T::INVALID),
        Some((1, _)) => *held = None,
        Some((count, _)) => *count -= 1,
    }
    Ok(())
}

//! Contexts (section 4.4). Each has a device memory of its own.

use std::fmt::Display;
use std::sync::{Arc, Mutex};

use opencl_sys::*;

use crate::boundary::{ErrorCallback, Notify, Properties};
use crate::device::Device;
use crate::info::Info;
use crate::object::{Handle, Identity, object};
use crate::platform::{PLATFORM, Platform};
use crate::{Result, ensure, lock};

pub struct Context {
    pub device: Arc<Device>,
    pub memory: Mutex<xebec_sim::Memory>,
    properties: Properties,
    on_error: Option<ErrorCallback>,
    identity: Identity,
}
object!(Context, CL_INVALID_CONTEXT);

impl Context {
    /// The device's memory, for use without the lock: the copy shares its bytes.
    pub fn view(&self) -> xebec_sim::Memory {
        lock(&self.memory).clone()
    }

    /// Says what an error code cannot, and returns the code.
    pub fn report(&self, code: cl_int, problem: impl Display) -> cl_int {
        self.tell(problem);
        code
    }

    /// Writes to standard error and to the application's callback.
    pub fn tell(&self, problem: impl Display) {
        let text = problem.to_string();
        xebec_runtime::say(&text);
        self.on_error.as_ref().inspect(|callback| callback(&text));
    }

    /// Objects that are used together must be of one context.
    pub fn check_same(&self, other: &Context) -> Result {
        ensure(std::ptr::eq(self, other), CL_INVALID_CONTEXT)
    }
}

pub fn create(
    properties: Properties,
    devices: Vec<Arc<Device>>,
    on_error: Option<ErrorCallback>,
) -> Result<Arc<Context>> {
    for &[name, value] in properties.pairs(CL_INVALID_PROPERTY)? {
        match name as cl_context_properties {
            CL_CONTEXT_PLATFORM => drop(Handle(value as usize).object::<Platform>()?),
            CL_CONTEXT_INTEROP_USER_SYNC if value <= 1 => {}
            _ => return Err(CL_INVALID_PROPERTY),
        }
    }
    let device = devices.first().ok_or(CL_INVALID_VALUE)?.clone();
    Ok(Arc::new(Context { device, memory: Mutex::default(), properties, on_error, identity: Identity::new() }))
}

pub fn create_from_type(
    properties: Properties,
    kinds: cl_device_type,
    on_error: Option<ErrorCallback>,
) -> Result<Arc<Context>> {
    create(properties, vec![PLATFORM.device_of_type(kinds)?], on_error)
}

pub fn add_destructor(context: Arc<Context>, destructor: Option<Notify>) -> Result {
    context.identity.add_destructor(destructor)
}

pub fn info(context: Arc<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => Info::references(&*context),
        CL_CONTEXT_NUM_DEVICES => Info::of(1u32),
        CL_CONTEXT_DEVICES => Info::object(&*context.device),
        CL_CONTEXT_PROPERTIES => Info::list(&context.properties.0),
        _ => return Err(CL_INVALID_VALUE),
    })
}

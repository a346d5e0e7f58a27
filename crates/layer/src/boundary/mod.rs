//! The C boundary. Everything here relies on the application passing pointers that are what the specification says.
//!
//! This file is the loader's side (`cl_loader_layers`). `driver` calls down, and the others are called from above.

/// Calls the function of that name in what lies below the layer: another layer, or the loader and then the driver.
macro_rules! below {
    ($name:ident($($argument:expr),* $(,)?)) => {
        crate::boundary::below().$name.expect("the loader has every function")($($argument),*)
    };
}

mod arguments;
mod builds;
pub mod driver;
mod extensions;
mod kernels;
mod programs;

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_layer::{CL_LAYER_API_VERSION, CL_LAYER_API_VERSION_100, CL_LAYER_NAME, cl_layer_info};
use opencl_sys::{CL_INVALID_OPERATION, CL_INVALID_VALUE, CL_SUCCESS, cl_int, cl_uint};

use self::arguments::{answer, write};

/// The entries up to the last of OpenCL 3.0.
const ENTRIES: usize = std::mem::offset_of!(cl_icd_dispatch, clSetContextDestructorCallback) / size_of::<usize>() + 1;

static BELOW: OnceLock<cl_icd_dispatch> = OnceLock::new();
static OURS: OnceLock<cl_icd_dispatch> = OnceLock::new();

fn below() -> &'static cl_icd_dispatch {
    BELOW.get().expect("the loader starts a layer before it calls one")
}

/// One of the driver's objects. It is an address that we never follow.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Handle(usize);

impl Handle {
    fn of(pointer: *mut c_void) -> Handle {
        Handle(pointer.expose_provenance())
    }

    fn pointer(self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(self.0)
    }
}

/// The calls that the layer takes. All others go straight to what lies below.
fn table(below: &cl_icd_dispatch) -> cl_icd_dispatch {
    cl_icd_dispatch {
        clCreateProgramWithSource: Some(programs::from_source),
        clCreateProgramWithIL: Some(programs::from_il),
        clCreateProgramWithBinary: Some(programs::from_binary),
        clSetProgramSpecializationConstant: Some(programs::specialize),
        clRetainProgram: Some(programs::retain),
        clReleaseProgram: Some(programs::release),
        clGetProgramInfo: Some(programs::info),
        clGetProgramBuildInfo: Some(programs::build_info),
        clBuildProgram: Some(builds::build),
        clCompileProgram: Some(builds::compile),
        clLinkProgram: Some(builds::link),
        clCreateKernel: Some(kernels::create),
        clCreateKernelsInProgram: Some(kernels::create_all),
        clCloneKernel: Some(kernels::clone),
        clRetainKernel: Some(kernels::retain),
        clReleaseKernel: Some(kernels::release),
        clGetKernelInfo: Some(kernels::info),
        clGetKernelArgInfo: Some(kernels::argument_info),
        clGetExtensionFunctionAddressForPlatform: Some(extensions::address),
        ..*below
    }
}

/// # Safety
/// As for any query of OpenCL.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(name: cl_layer_info, room: usize, place: *mut c_void, size: *mut usize) -> cl_int {
    let bytes: &[u8] = match name {
        CL_LAYER_API_VERSION => &CL_LAYER_API_VERSION_100.to_ne_bytes(),
        CL_LAYER_NAME => concat!("Xebec ", env!("CARGO_PKG_VERSION"), "\0").as_bytes(),
        _ => return CL_INVALID_VALUE,
    };
    // SAFETY: the caller's promise.
    unsafe { answer(bytes, room, place, size) }
}

/// # Safety
/// `target` has so many entries, and the other two are places for the answer.
#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    entries: cl_uint,
    target: *const cl_icd_dispatch,
    our_entries: *mut cl_uint,
    our_table: *mut *const cl_icd_dispatch,
) -> cl_int {
    if target.is_null() || (entries as usize) < ENTRIES {
        return CL_INVALID_VALUE;
    }
    // SAFETY: an entry of zero is `None`, and both tables have as many as are copied.
    let copy = unsafe {
        let mut copy: cl_icd_dispatch = std::mem::zeroed();
        target.cast::<*const c_void>().copy_to_nonoverlapping((&raw mut copy).cast(), ENTRIES);
        copy
    };
    // A second start would put the layer below itself.
    if BELOW.set(copy).is_err() {
        return CL_INVALID_OPERATION;
    }
    // SAFETY: the caller's promise.
    unsafe {
        write(our_entries, ENTRIES as cl_uint);
        write(our_table, OURS.get_or_init(|| table(&copy)));
    }
    CL_SUCCESS
}

//! OpenCL's view of the compiler, which the platform, the layer and `xebec run --gpu` share. It makes no OpenCL call.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod codes;
mod identify;
mod kernel;
mod notice;
mod specialization;
mod unit;

pub use codes::{addressing_code, filter_code, image_type_code};
pub use identify::{INTEL_VENDOR_ID, identify, text};
pub use kernel::{argument_info, attributes};
pub use notice::say;
pub use specialization::specialize;
pub use unit::{
    CREATE_LIBRARY, EVEN_GROUPS, Header, Unit, as_opencl_c, compile, failure, has_option, link, link_settings, settings,
};
pub use xebec_spirv::is_spirv;

//! A real device, and the language that it promises.
//!
//! The host's code has asked the driver for the extensions, and the kernels must agree with it. So a source sees the
//! device's macros, not ours. If it then uses what we lack, our build fails, and the driver's takes over.

use std::collections::BTreeSet;

use opencl_sys::{CL_DEVICE_EXTENSIONS, CL_DEVICE_OPENCL_C_FEATURES, cl_name_version, cl_version};
use xebec_isa::Product;
use xebec_pipeline::{Error, Options, features};
use xebec_runtime::{failure, identify, text};

use crate::boundary::{Handle, driver};

#[derive(Clone, PartialEq)]
pub struct Device {
    pub product: &'static Product,
    /// Its extensions, and its features of OpenCL C 3.0.
    names: BTreeSet<String>,
}

impl Device {
    /// What all these devices are, if one binary serves them.
    pub fn common(handles: &[Handle]) -> Result<Device, Error> {
        let mut devices = handles.iter().map(|&handle| Device::new(handle)).collect::<Result<Vec<_>, _>>()?;
        devices.dedup();
        devices.pop().filter(|_| devices.is_empty()).ok_or_else(|| failure("its devices are not all of one kind"))
    }

    fn new(handle: Handle) -> Result<Device, Error> {
        let ask = |name| driver::device_info(handle, name);
        let product = identify(ask).map_err(failure)?;
        let [extensions, features] =
            [CL_DEVICE_EXTENSIONS, CL_DEVICE_OPENCL_C_FEATURES].map(|name| ask(name).unwrap_or_default());
        let features = features
            .chunks_exact(size_of::<cl_name_version>())
            .map(|entry| text(entry[size_of::<cl_version>()..].split(|&byte| byte == 0).next().unwrap_or_default()));
        Ok(Device { product, names: text(&extensions).split_whitespace().map(String::from).chain(features).collect() })
    }

    /// Puts the device's language before what the application's own options say.
    pub fn set_language(&self, settings: &mut Options) {
        // Clang's own extensions are in no device's list.
        let clangs = features(self.product.target).filter(|name| name.starts_with("__cl_clang")).map(String::from);
        let present = self.names.iter().cloned().chain(clangs).map(|name| (name, true));
        // An extension is more than its macro: without `cl_khr_fp64`, 0.5 is a float.
        settings.extensions.splice(..0, [("all".into(), false)].into_iter().chain(present));
        // Intel's compiler defines these in every version of OpenCL C, and clang only some of them.
        let always = self.names.iter().filter(|&name| name.starts_with("cl_") || name == "__opencl_c_images");
        settings.clang.splice(..0, always.map(|name| format!("-D{name}").into()));
    }
}

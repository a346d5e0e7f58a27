//! `xebec run --gpu`: finds a real device, through whichever OpenCL loader is installed.

mod check;
#[expect(unsafe_code, reason = "OpenCL is a C interface")]
mod launch;
mod verdict;

use anyhow::{Result, bail};
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::get_platforms;
use xebec_isa::Product;

pub use self::check::Check;

/// How the name of the device of our own platform starts.
const SIMULATOR: &str = "Xebec simulator";

pub struct Gpu {
    device: Device,
    pub name: String,
    pub product: &'static Product,
}

impl Gpu {
    /// The device with this number, or else the first real one that we have code for.
    pub fn choose(number: Option<usize>, target: Option<&str>) -> Result<Gpu> {
        let mut listing = String::new();
        for (index, device) in devices()?.into_iter().enumerate() {
            let name = device.name().unwrap_or_default();
            let obstacle = match xebec_runtime::identify(|query| device.get_data(query).ok()) {
                Err(reason) => reason,
                Ok(product) if target.is_some_and(|target| target != product.target.name) => {
                    format!("`{name}` is of the target {}, not the one asked for", product.target.name)
                }
                // A check of the simulator against itself must not pass for one on hardware.
                Ok(_) if number.is_none() && name.starts_with(SIMULATOR) => {
                    format!("`{name}` is no real GPU, and is used only with `--device {index}`")
                }
                Ok(product) if number.is_none_or(|number| number == index) => return Ok(Gpu { device, name, product }),
                Ok(_) => format!("`{name}` can be used"),
            };
            listing += &format!("\n  device {index}: {obstacle}");
        }
        if listing.is_empty() {
            bail!(
                "there is no GPU to run on: OpenCL finds no device. It needs Intel's driver (`intel-opencl-icd`), and \
                 access to /dev/dri/renderD*, which the group `render` usually has"
            );
        }
        match number {
            Some(number) => bail!("device {number} is no GPU to run on:{listing}"),
            None => bail!("there is no GPU to run on:{listing}"),
        }
    }
}

fn devices() -> Result<Vec<Device>> {
    let platforms = match get_platforms() {
        Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => Vec::new(),
        Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
            bail!("--gpu needs OpenCL's loader, libOpenCL.so.1 (`apt install ocl-icd-libopencl1` on Debian and Ubuntu)")
        }
        platforms => platforms?,
    };
    // A broken platform does not hide the others.
    let each = platforms.iter().flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
    Ok(each.map(Device::new).collect())
}

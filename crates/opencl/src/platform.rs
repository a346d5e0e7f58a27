//! The platform, and the settings that it takes from the environment (section 4.1).

use std::sync::{Arc, LazyLock};

use opencl_sys::*;

use crate::boundary::{self, Function, Room};
use crate::device::Device;
use crate::info::Info;
use crate::object::{Identity, Object, hand_out, object};
use crate::program::compiler::Compiler;
use crate::{Result, ensure};

pub const VERSION: cl_version = make_version(3, 0, 0);
/// The extensions of the interface. Those of the language are the compiler's.
pub const EXTENSIONS: [&str; 3] = ["cl_khr_create_command_queue", "cl_khr_icd", "cl_khr_il_program"];

pub static PLATFORM: LazyLock<Arc<Platform>> = LazyLock::new(|| {
    let device = configure().inspect_err(|problem| xebec_runtime::say(problem)).ok().map(Arc::new);
    device.as_ref().map(hand_out);
    let platform = Arc::new(Platform { device, identity: Identity::new() });
    hand_out(&platform);
    platform
});

pub struct Platform {
    /// There is none if a setting is wrong.
    device: Option<Arc<Device>>,
    identity: Identity,
}
object!(Platform, CL_INVALID_PLATFORM);

impl Platform {
    pub fn device_of_type(&self, kinds: cl_device_type) -> Result<Arc<Device>> {
        let ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
        let known = ours | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
        ensure(kinds & known != 0, CL_INVALID_DEVICE_TYPE)?;
        self.device.clone().filter(|_| kinds & ours != 0).ok_or(CL_DEVICE_NOT_FOUND)
    }
}

fn configure() -> std::result::Result<Device, String> {
    let setting =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.display().to_string());
    let mut options = xebec_pipeline::Options::default();
    if let Some(name) = setting("XEBEC_TARGET") {
        options.set_target(&name).map_err(|error| format!("XEBEC_TARGET: {error}"))?;
    }
    let compiler = match setting("XEBEC_COMPILER").as_deref() {
        None | Some("xebec") => Compiler::Xebec,
        Some("ocloc") => Compiler::Ocloc,
        Some(name) => return Err(format!("XEBEC_COMPILER: `{name}` is not known: choose xebec or ocloc")),
    };
    let padding = setting("XEBEC_PADDING").map(|text| {
        text.parse().map_err(|_| format!("XEBEC_PADDING: `{text}` is not a number of bytes from 0 to {}", u16::MAX))
    });
    Ok(Device::new(options.target, compiler, padding.transpose()?))
}

pub fn version_text() -> Info {
    Info::text(concat!("OpenCL 3.0 Xebec ", env!("CARGO_PKG_VERSION")))
}

pub fn list(room: Room<cl_platform_id>) -> Result {
    ensure(room.is_anything_wanted(), CL_INVALID_VALUE)?;
    room.fill(std::iter::once(PLATFORM.handle().into()));
    Ok(())
}

pub fn devices(_: Option<Arc<Platform>>, kinds: cl_device_type, room: Room<cl_device_id>) -> Result {
    ensure(room.is_anything_wanted(), CL_INVALID_VALUE)?;
    let found = PLATFORM.device_of_type(kinds);
    room.fill(found.iter().map(|device| device.handle().into()));
    found.map(drop)
}

pub fn info(_: Option<Arc<Platform>>, name: cl_platform_info) -> Result<Info> {
    Ok(match name {
        CL_PLATFORM_PROFILE => Info::text("FULL_PROFILE"),
        CL_PLATFORM_VERSION => version_text(),
        CL_PLATFORM_NUMERIC_VERSION => Info::of(VERSION),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR | CL_PLATFORM_ICD_SUFFIX_KHR => Info::text("Xebec"),
        CL_PLATFORM_EXTENSIONS => Info::text(EXTENSIONS.join(" ")),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => Info::versions(EXTENSIONS.map(|name| (name, make_version(1, 0, 0)))),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => Info::of(1u64),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn extension_function(_: Arc<Platform>, name: Option<String>) -> Result<Function> {
    boundary::extension_function(name)
}

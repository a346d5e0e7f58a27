//! The names by which `-device` knows each target.

use xebec_isa::{DG2, Target};

use crate::{Failure, Status};

pub struct Device {
    pub target: &'static Target,
    /// What ocloc adds to the names of its outputs.
    pub suffix: &'static str,
    /// The production steppings, from `platforms.h` in Intel's compute-runtime.
    names: &'static [&'static str],
}

static DEVICES: [Device; 1] = [Device {
    target: &DG2,
    suffix: "XE_HPG_COREdg2",
    names: &[
        "dg2",
        "acm-g10",
        "acm-g11",
        "acm-g12",
        "dg2-g10",
        "dg2-g11",
        "dg2-g12",
        "dg2-g10-c0",
        "dg2-g11-b1",
        "dg2-g12-a0",
        "ats-m150",
        "ats-m75",
        "12.55.8",
        "12.56.5",
        "12.57.0",
    ],
}];

pub fn find(name: &str) -> Result<&'static Device, Failure> {
    let spelling = name.to_ascii_lowercase().replace('_', "-");
    DEVICES.iter().find(|device| device.names.contains(&spelling.as_str())).ok_or_else(|| {
        let message = if name.contains([',', ':', '*']) {
            format!("building for several devices at once (`{name}`) is not supported")
        } else {
            let known: Vec<&str> = DEVICES.iter().flat_map(|device| device.names).copied().collect();
            format!("the device `{name}` is not supported: choose one of {}", known.join(", "))
        };
        Failure(Status::InvalidDevice, message)
    })
}

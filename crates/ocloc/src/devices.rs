//! The names by which `-device` knows each target.

use xebec_isa::{DG2, PVC, TGL, Target};

use crate::{Failure, Status};

pub struct Device {
    pub target: &'static Target,
    /// What ocloc adds to the names of its outputs.
    pub suffix: &'static str,
    /// Whether it is another product with the target's core, which a binary must then name alone.
    pub is_sibling: bool,
    /// The production steppings, from `platforms.h` in Intel's compute-runtime.
    names: &'static [&'static str],
}

static DEVICES: [Device; 4] = [
    Device {
        target: &DG2,
        suffix: "XE_HPG_COREdg2",
        is_sibling: false,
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
    },
    Device { target: &TGL, suffix: "Gen12LPlp", is_sibling: false, names: &["tgllp", "tgl", "12.0.0"] },
    Device {
        target: &TGL,
        suffix: "Gen12LPlp",
        is_sibling: true,
        names: &[
            "rkl", "adl-s", "adl-p", "adl-n", "rpl-s", "rpl-p", "dg1", "12.1.0", "12.2.0", "12.3.0", "12.4.0",
            "12.10.0",
        ],
    },
    Device { target: &PVC, suffix: "XE_HPC_COREpvc", is_sibling: false, names: &["pvc", "pvc-xt-c0", "12.60.7"] },
];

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

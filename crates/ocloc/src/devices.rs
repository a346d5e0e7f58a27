//! The names by which `-device` knows each target.

use xebec_isa::message::Operation;
use xebec_isa::{DG2, Instruction, Message, PVC, TGL, Target, decode_all};

use crate::{Failure, Status};

pub struct Device {
    pub target: &'static Target,
    /// What ocloc adds to the names of its outputs.
    pub suffix: &'static str,
    /// Whether it is another product with the target's core, which a binary must then name alone.
    pub is_sibling: bool,
    /// 14010595310: the lanes of a load or store with 64-bit addresses must agree in the upper halves.
    needs_near_addresses: bool,
    /// The production steppings, from `platforms.h` in Intel's compute-runtime.
    names: &'static [&'static str],
}

static DEVICES: [Device; 5] = [
    Device {
        target: &DG2,
        suffix: "XE_HPG_COREdg2",
        is_sibling: false,
        needs_near_addresses: false,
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
    Device {
        target: &TGL,
        suffix: "Gen12LPlp",
        is_sibling: false,
        needs_near_addresses: false,
        names: &["tgllp", "tgl", "12.0.0"],
    },
    Device {
        target: &TGL,
        suffix: "Gen12LPlp",
        is_sibling: true,
        needs_near_addresses: false,
        names: &["rkl", "adl-s", "adl-p", "adl-n", "rpl-s", "rpl-p", "12.1.0", "12.2.0", "12.3.0", "12.4.0"],
    },
    Device {
        target: &TGL,
        suffix: "Gen12LPlp",
        is_sibling: true,
        needs_near_addresses: true,
        names: &["dg1", "12.10.0"],
    },
    Device {
        target: &PVC,
        suffix: "XE_HPC_COREpvc",
        is_sibling: false,
        needs_near_addresses: false,
        names: &["pvc", "pvc-xt-c0", "12.60.7"],
    },
];

impl Device {
    /// Refuses code that is right for the target, but that a fault of this product alone could make wrong.
    pub fn check(&self, kernel: &str, code: &[u8]) -> Result<(), String> {
        let is_wide = |instruction: Instruction| {
            matches!(instruction.as_send().map(Message::decode), Some(Ok(Message::Scattered(access)))
                if access.a64 && instruction.lanes > 1 && matches!(access.operation, Operation::Load | Operation::Store))
        };
        if self.needs_near_addresses && decode_all(code, self.target).any(|(_, each)| each.is_ok_and(is_wide)) {
            return Err(format!(
                "kernel `{kernel}` loads or stores at a 64-bit address for each lane, which on {} needs workaround \
                 14010595310; that is not supported, and the other Xe-LP devices do without it",
                self.names[0]
            ));
        }
        Ok(())
    }
}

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

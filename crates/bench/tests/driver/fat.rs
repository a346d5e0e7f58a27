//! The driver takes the right member of our fat binary.

use std::path::Path;

use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_ocloc::{Session, Status};
use xebec_witness::opencl::{Argument, Call, Capture, Host};
use xebec_witness::require;
use xebec_zebin::Program;

use crate::capture;

/// Our `ocloc`'s output for one of the examples.
fn ocloc(flags: &str) -> Vec<u8> {
    let sources = [(Path::new("k.spv"), &include_bytes!("../../../../examples/collatz.spv")[..])];
    let mut session = Session::new(&sources, &[], true);
    let words = format!("-file k.spv -spirv_input {flags}").split(' ').map(Into::into).collect();
    assert_eq!(xebec_ocloc::run(words, &mut session), Status::SUCCESS);
    session.into_outputs().remove(0).1
}

fn load(target: &Target, fat_binary: &[u8]) -> xebec_witness::Result<Capture> {
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    host.capture(target.name, fat_binary, &Call::new("collatz", &[64], &[32], vec![Argument::Buffer(vec![0; 256])]))
}

/// Whether the driver, posing as the target, submits the code that these flags give by themselves.
fn submits(target: &Target, captured: &Capture, flags: &str) -> bool {
    let kernel = Program::read(&ocloc(flags)).unwrap().kernels.remove(0);
    let memory = capture::memory(&captured.file, target.loads_own_payload);
    capture::section(&memory, &kernel.code, &kernel.relocations).is_some()
}

#[test]
fn each_gpu_gets_its_own_member() {
    require!(Driver);
    // Any DG2 could load either of its two members, and the driver poses as the second.
    let fat = ocloc("-device acm-g11,pvc,acm-g10,tgllp -device_options acm-g11 -xebec-simd=8");
    let members = [(&DG2, "acm-g10"), (&TGL, "tgllp"), (&PVC, "pvc")];
    for (target, device) in members {
        let captured = load(target, &fat).unwrap();
        assert_eq!(captured.log, "", "{device}");
        for (_, other) in members {
            assert_eq!(submits(target, &captured, &format!("-device {other}")), other == device, "{device}, {other}");
        }
        assert!(!submits(target, &captured, "-device acm-g11 -options -xebec-simd=8"));
    }
}

#[test]
fn a_member_for_all_of_dg2_is_found_and_another_gpu_falls_back_on_the_ir() {
    require!(Driver);
    let fat = ocloc("-device pvc,dg2");
    assert!(submits(&DG2, &load(&DG2, &fat).unwrap(), "-device dg2"));
    assert!(load(&TGL, &fat).unwrap().log.contains("recompiled"));
    assert!(load(&TGL, &ocloc("-device pvc,dg2 -exclude_ir")).is_err());
}

//! Faulty kernels and launches.

use xebec_sim::{Argument, Fault, FaultKind, Launch};

use crate::support::{Device, binaries, int};

/// The fault of a launch that `prepare` makes, in each binary.
fn faults(prepare: impl Fn(&mut Device) -> Launch) -> impl Iterator<Item = Fault> {
    binaries().iter().map(move |binary| {
        let mut device = Device::new(binary);
        let launch = prepare(&mut device);
        device.run(&launch).unwrap_err()
    })
}

fn assert_fault(fault: &Fault, kind: FaultKind, words: &str) {
    assert!(fault.kind == kind && fault.to_string().contains(words), "{fault}");
}

fn copy(device: &mut Device, kernel: &str, sizes: [usize; 2], shift: i32) -> Launch {
    let [out, input] = sizes.map(|size| Argument::Buffer(device.memory.create(size).unwrap()));
    Launch::new(kernel, &[128], vec![out, input, int(shift)]).with_local_size(&[32])
}

#[test]
fn one_byte_past_the_end_names_the_work_item() {
    for fault in faults(|device| copy(device, "copies", [511, 512], 0)) {
        assert_fault(&fault, FaultKind::OutOfBounds, "a store of 4 bytes at offset 508 of argument 0 (511 bytes)");
        let site = fault.site.unwrap();
        assert_eq!((site.group, site.local_id, site.global_id), ([3, 0, 0], [31, 0, 0], [127, 0, 0]));
        assert!(site.instruction.contains("send"));
        assert_eq!(fault.kernel.unwrap(), "copies");
    }
}

#[test]
fn the_first_faulty_group_is_reported() {
    for fault in faults(|device| copy(device, "copies", [512, 160], 0)) {
        assert_eq!(fault.site.unwrap().global_id, [40, 0, 0]);
    }
}

#[test]
fn before_the_start() {
    for fault in faults(|device| copy(device, "copies", [512, 512], -1)) {
        assert_fault(&fault, FaultKind::OutOfBounds, "a load of 4 bytes at offset -4 of argument 1");
    }
}

#[test]
fn a_null_pointer() {
    let launch = |device: &mut Device| {
        let mut launch = copy(device, "copies", [512, 512], 0);
        launch.arguments[1] = Argument::Null;
        launch
    };
    faults(launch).for_each(|fault| assert_fault(&fault, FaultKind::OutOfBounds, "a load of 4 bytes"));
}

#[test]
fn a_misaligned_vector() {
    for fault in faults(|device| copy(device, "copies_vectors", [2048, 4096], 2)) {
        assert_fault(&fault, FaultKind::Misaligned, "offset 2 of argument 1");
    }
}

#[test]
fn beyond_private_and_local_memory() {
    for (private, local, words) in [(1 << 16, 0, "private memory"), (0, 4, "offset 16 of local memory (16 bytes)")] {
        let launch = |device: &mut Device| {
            let out = Argument::Buffer(device.buffer(&[0]));
            Launch::new("overruns", &[1], vec![out, int(private), int(local), Argument::Local(16)])
        };
        faults(launch).for_each(|fault| assert_fault(&fault, FaultKind::OutOfBounds, words));
    }
}

#[test]
fn a_barrier_that_some_threads_skip() {
    for fault in faults(|device| Launch::new("skips_barrier", &[64], vec![Argument::Buffer(device.buffer(&[0; 64]))])) {
        assert_fault(&fault, FaultKind::Barrier, "ended without reaching this barrier");
        assert_eq!(fault.site.unwrap().local_id, [32, 0, 0]);
    }
}

#[test]
fn an_endless_loop() {
    let launch = |device: &mut Device| {
        let mut launch = Launch::new("never_ends", &[1024], vec![Argument::Buffer(device.buffer(&[0]))]);
        launch.options.step_limit = 100_000;
        launch
    };
    faults(launch).for_each(|fault| assert_fault(&fault, FaultKind::StepLimit, "more than 100000 instructions"));
}

#[test]
fn launches_that_do_not_fit() {
    type Change = fn(&mut Launch);
    let changes: [(Change, &str); 8] = [
        (|launch| launch.kernel.push('?'), "there is no kernel `copies?`; the program has ids, integers"),
        (|launch| launch.arguments.truncate(2), "takes 3 arguments, but 2 were given"),
        (|launch| launch.arguments[0] = int(1), "must be a buffer, not a value of 4 bytes"),
        (
            |launch| launch.arguments[2] = Argument::Value(vec![0; 8]),
            "must be a value of 4 bytes, not a value of 8 bytes",
        ),
        (|launch| launch.arguments[2] = Argument::Null, "must be a value, not a null pointer"),
        (|launch| launch.local_size = Some([48, 1, 1]), "does not divide the global size"),
        (|launch| launch.local_size = Some([64, 64, 1]), "more than the 1024 work-items"),
        (|launch| launch.local_size = Some([0, 1, 1]), "has no work-items"),
    ];
    for (change, words) in changes {
        let launch = |device: &mut Device| {
            let mut launch = copy(device, "copies", [512, 512], 0);
            change(&mut launch);
            launch
        };
        faults(launch).for_each(|fault| assert_fault(&fault, FaultKind::InvalidLaunch, words));
    }
}

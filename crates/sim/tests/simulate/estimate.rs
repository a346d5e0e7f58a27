//! Each effect of the estimate of cycles, on a few lines of assembly and with DG2's timing.

use xebec_sim::{Argument, Bound, Estimate, Launch, Usage};
use xebec_witness::require;
use xebec_zebin::Kernel;

use crate::support::{Device, assemble};

/// As many groups of one thread as fill a subslice.
const GROUPS: u32 = 128;
/// The instructions that `assemble` puts before and after a listing.
const AROUND: usize = 5;
const SETTLE: &str = "(W) sync.nop null {A@1}";

fn launch(listing: &str, [groups, threads]: [u32; 2], change: impl Fn(&mut Kernel)) -> Estimate {
    let mut binary = assemble(listing).unwrap();
    change(&mut binary.kernels[0]);
    let mut device = Device::new(&binary);
    let buffer = Argument::Buffer(device.buffer(&[0; 1024]));
    let mut launch = Launch::new("listing", &[16 * threads * groups], vec![buffer]).with_local_size(&[16 * threads]);
    assert_eq!(device.run(&launch).unwrap().estimate, None);
    launch.options.estimate = true;
    let estimate = device.run(&launch).unwrap().estimate;
    launch.options.serial = true;
    assert_eq!(device.run(&launch).unwrap().estimate, estimate);
    estimate.unwrap()
}

/// What the last instruction of a listing costs one thread.
fn last(listing: &str) -> Usage {
    let profile = launch(listing, [1, 1], |_| {}).profile;
    profile[profile.len() - AROUND - 1].usage
}

/// Loads a dword for each lane into r30, from addresses that are `stride` bytes apart.
fn load(stride: u32, unit: &str, descriptor: u32) -> String {
    format!(
        "mul (16|M0) r6.0<1>:ud r2.0<1;1,0>:ud {stride}:uw\nsend.{unit} (16|M0) r30 r6 null:0 0x0 {descriptor:#x} {{A@1,$1}}"
    )
}

const CACHED: u32 = 0x6428_0500;
const UNCACHED: u32 = 0x6422_0500;
const LOCAL: u32 = 0x0420_0500;

#[test]
fn a_pipe_takes_a_register_in_a_cycle() {
    require!(Iga);
    for (instruction, cycles) in [
        ("add (8|M0) r20.0<1>:f r30.0<1;1,0>:f 1.0:f", 1),
        ("add (16|M0) r20.0<1>:f r30.0<1;1,0>:f 1.0:f", 2),
        ("add (16|M0) r20.0<1>:hf r30.0<1;1,0>:hf 1.0:hf", 1),
        ("add (16|M0) r20.0<1>:w r30.0<1;1,0>:w 1:w", 1),
        ("add (16|M0) r20.0<2>:w r30.0<1;1,0>:w 1:w", 2),
        ("math.inv (16|M0) r20.0<1>:f r30.0<1;1,0>:f {$1}", 8),
        ("mov (16|M0) a0.0<1>:uw 64:uw\nmov (16|M0) r20.0<1>:ud r[a0.0]<1,0>:ud", 16),
    ] {
        assert_eq!(last(instruction).busy, cycles, "{instruction}");
    }
}

#[test]
fn a_thread_waits_for_what_its_annotations_name() {
    require!(Iga);
    let stalls = |annotation: &str| {
        let writes = "mov (8|M0) r20.0<1>:ud 1:ud\nmov (8|M0) r21.0<1>:ud 1:ud";
        last(&format!("{writes}\nmov (8|M0) r22.0<1>:ud 1:ud {annotation}")).stalls
    };
    assert_eq!(["", "{I@1}", "{I@2}", "{F@1}", "{A@1}"].map(stalls), [0, 9, 8, 0, 9]);
    let math = "math.inv (16|M0) r20.0<1>:f r30.0<1;1,0>:f {$1}\n(W) sync.nop null";
    assert_eq!(["{$1.src}", "{$1.dst}", "{$2.dst}"].map(|wait| last(&format!("{math} {wait}")).stalls), [7, 20, 0]);
}

#[test]
fn flags_and_accumulators_hold_their_readers_back() {
    require!(Iga);
    let compare = "cmp (8|M0) (lt)f0.0 null<1>:ud r2.0<1;1,0>:ud 3:uw";
    let stalls = |flag| last(&format!("{compare}\n({flag}) mov (8|M0) r20.0<1>:ud 1:ud")).stalls;
    assert_eq!(["f0.0", "f1.0"].map(stalls), [15, 0]);
    assert_eq!(last("mov (8|M0) acc0.0<1>:f 1.0:f\nmov (8|M0) r20.0<1>:f acc0.0<1;1,0>:f").stalls, 5);
}

#[test]
fn sources_conflict_in_a_bank_unless_just_read() {
    require!(Iga);
    let mad = |[a, b, c]: [u32; 3]| format!("mad (16|M0) r100.0<1>:f r{a}.0<1;0>:f r{b}.0<1;0>:f r{c}.0<1>:f");
    let conflicts = |sources| last(&mad(sources)).conflicts;
    // Two banks; one bank; one bundle; one register twice.
    assert_eq!([[20, 22, 24], [20, 24, 28], [20, 22, 84], [20, 24, 24]].map(conflicts), [0, 2, 2, 0]);
    assert_eq!(last(&mad([20, 24, 28])).busy, 4);
    assert_eq!(last(&format!("{}\n{}", mad([40, 24, 42]), mad([20, 24, 28]))).conflicts, 0);
}

#[test]
fn a_message_takes_a_cycle_for_each_line_or_each_turn_of_a_bank() {
    require!(Iga);
    assert_eq!([0, 4, 16, 64].map(|stride| last(&load(stride, "ugm", CACHED)).busy), [1, 1, 4, 16]);
    assert_eq!([0, 4, 8, 12, 16].map(|stride| last(&load(stride, "slm", LOCAL)).busy), [1, 1, 2, 1, 4]);
    let atomic_increment = LOCAL | 8;
    assert_eq!([0, 4].map(|stride| last(&load(stride, "slm", atomic_increment)).busy), [16, 1]);
}

#[test]
fn latency_depends_on_where_the_data_is() {
    require!(Iga);
    let awaited = |unit, descriptor| format!("{}\n(W) sync.nop null {{$1.dst}}\n", load(4, unit, descriptor));
    assert_eq!(last(&awaited("slm", LOCAL)).stalls, 28);
    assert_eq!(last(&awaited("ugm", CACHED)).stalls, 200);
    assert_eq!(last(&awaited("ugm", CACHED).repeat(2)).stalls, 45);
    assert_eq!(last(&awaited("ugm", UNCACHED).repeat(2)).stalls, 200);
}

#[test]
fn a_jump_costs_more_than_a_branch_that_falls_through() {
    require!(Iga);
    let stalls = |flag: u32| {
        let listing = format!("(W) mov (1|M0) f0.0<1>:uw {flag}:uw\n{SETTLE}\n(W&f0.0) jmpi AFTER\nnop\nAFTER:");
        launch(&listing, [1, 1], |_| {}).profile[AROUND + 2].usage.stalls
    };
    assert_eq!(stalls(1) - stalls(0), 23 - 8);
}

#[test]
fn a_barrier_holds_each_thread_until_the_slowest_arrives() {
    require!(Iga);
    let stalls = |delay: usize| {
        let listing = format!(
            "(W) and (1|M0) (eq)f0.0 null<1>:ud r0.2<0;1,0>:ud 1:uw\n(W&f0.0) jmpi AFTER\n{}AFTER:
            (W) mov (8|M0) r20.0<1>:ud 0x02020000:ud
            (W) send.gtwy (1|M0) null r20 null:0 0x0 0x02000004 {{A@1,$1}}\n(W) sync.bar null",
            "nop\n".repeat(delay)
        );
        let profile = launch(&listing, [1, 2], |_| {}).profile;
        profile[profile.len() - AROUND - 1].usage.stalls
    };
    assert_eq!(stalls(140) - stalls(40), 100);
}

#[test]
fn the_busiest_unit_bounds_a_full_subslice() {
    require!(Iga);
    for (line, bound) in [
        ("mov (16|M0) r20.0<1>:f 1.0:f".to_owned(), Bound::Float),
        ("mov (16|M0) r20.0<1>:ud 1:ud".to_owned(), Bound::Integer),
        ("math.inv (16|M0) r20.0<1>:f r30.0<1;1,0>:f {$1}".to_owned(), Bound::Math),
        ("(W) sync.nop null".to_owned(), Bound::Issue),
        (format!("(W) sync.nop null {{$1.dst}}\n{}", load(64, "ugm", CACHED)), Bound::Memory),
        ("mov (8|M0) r20.0<1>:ud 1:ud {I@1}".to_owned(), Bound::Latency),
    ] {
        let estimate = launch(&format!("{line}\n").repeat(100), [GROUPS, 1], |_| {});
        assert_eq!((estimate.bound(), estimate.cycles), (bound, estimate.bounds[bound as usize]), "{line}");
    }
    let floats = launch(&"mov (16|M0) r20.0<1>:f 1.0:f\n".repeat(100), [GROUPS, 1], |_| {});
    assert_eq!(floats.cycles, 8 * 100 * 2);
}

#[test]
fn fewer_threads_hide_less_latency() {
    require!(Iga);
    let latency = |change: fn(&mut Kernel)| {
        let estimate = launch(&load(4, "ugm", CACHED), [GROUPS, 1], change);
        (estimate.resident_threads, estimate.bounds[Bound::Latency as usize])
    };
    let (threads, full) = latency(|_| {});
    assert_eq!(threads, 128);
    assert_eq!(latency(|kernel| kernel.execution_env.slm_size = 16 * 1024), (8, 16 * full));
    assert_eq!(latency(|kernel| kernel.execution_env.grf_count = 256), (64, 2 * full));
}

//! Forms that IGC seldom or never emits for OpenCL, as listings for Intel's assembler.

use xebec_sim::FaultKind;

use crate::support::run_listing;

/// Runs the lines, each after the one before has finished.
fn run(listing: &str) -> Option<Result<Vec<u32>, xebec_sim::Fault>> {
    let wait = |line: &str| {
        if line.ends_with(':') || line.contains("else") { "" } else { "(W) sync.allwr null\n(W) sync.nop null {A@1}\n" }
    };
    run_listing(&listing.lines().map(|line| format!("{line}\n{}", wait(line))).collect::<String>())
}

#[track_caller]
fn gives(listing: &str, expected: impl Fn(u32) -> u32) {
    if let Some(result) = run(listing) {
        assert_eq!(result.unwrap_or_else(|fault| panic!("{fault}")), (0..16).map(expected).collect::<Vec<_>>());
    }
}

/// Checks the result of an operation on immediates, which `r20`, `r21` and `r22` stand for.
#[track_caller]
fn computes(control: u32, operation: &str, inputs: &[u32], expected: u32) {
    let mut listing = format!("(W) mov (1|M0) cr0.0<1>:ud {control:#x}:ud\n");
    for (register, input) in (20..).zip(inputs) {
        listing += &format!("(W) mov (8|M0) r{register}.0<1>:ud {input:#x}:ud\n");
    }
    gives(&(listing + operation), |lane| if lane == 0 { expected } else { 0 });
}

#[track_caller]
fn faults(listing: &str, kind: FaultKind, words: &str) {
    if let Some(result) = run(listing) {
        let fault = result.unwrap_err();
        assert!(fault.kind == kind && fault.detail.contains(words), "{fault}");
    }
}

#[test]
fn regions_and_packed_immediates() {
    gives(
        "mov (8|M8) r11.0<1>:ud r2.1<4;2,0>:ud",
        |lane| if lane < 8 { 0 } else { [1, 5, 9, 13][lane as usize / 2 - 4] },
    );
    gives("mov (16|M0) r10.1<2>:uw r4.0<0;4,2>:uw", |lane| (lane % 4 * 2) << 16);
    gives("(W) mov (4|M0) r10.0<1>:f 0xB0403000:vf", |lane| {
        [0.0, 1.0, 2.0, -1f32].get(lane as usize).map_or(0, |value| value.to_bits())
    });
    gives("(W) mov (8|M0) r10.0<1>:w 0xF:v", |lane| if lane == 0 { 0xffff } else { 0 });
    gives("(W) add (2|M0) r10.0<1>:ud r2.1<0;1,0>:ud 0x400:uv", |lane| [1, 5].get(lane as usize).copied().unwrap_or(0));
}

#[test]
fn indirect_operands() {
    gives(
        "mul (16|M0) r5.0<1>:w r4.0<1;1,0>:w -4:w\nadd (16|M0) a0.0<1>:uw r5.0<1;1,0>:uw 120:uw\nmov (16|M0) r10.0<1>:ud r[a0.0,4]<1,0>:ud",
        |lane| 15 - lane,
    );
    gives(
        "(W) mov (1|M0) a0.1<1>:uw 324:uw\n(W) mov (1|M0) r[a0.1,8]<1>:ud 9:ud",
        |lane| if lane == 3 { 9 } else { 0 },
    );
    faults(
        "(W) mov (1|M0) a0.0<1>:uw 4096:uw\n(W) mov (1|M0) r10.0<1>:ud r[a0.0]<0;1,0>:ud",
        FaultKind::OutOfBounds,
        "byte 4096",
    );
}

#[test]
fn predicates_over_groups_of_lanes() {
    let under =
        |predicate| format!("(W) mov (1|M0) f1.0<1>:ud 0xF0100000:ud\n({predicate}) mov (16|M0) r10.0<1>:ud 1:ud");
    gives(&under("f1.1.any4h"), |lane| matches!(lane, 4..8 | 12..).into());
    gives(&under("~f1.1.all4h"), |lane| (lane < 12).into());
    gives(&under("f1.0.any16h"), |_| 0);
    gives(&under("f1.0.any32h"), |_| 1);
    gives("(W) mov (1|M0) f0.0<1>:uw 0x8000:uw\n(W&f0.0.any16h) mov (1|M0) r10.0<1>:ud 1:ud", |lane| {
        (lane == 0).into()
    });
}

#[test]
fn a_condition_tests_the_result_as_written() {
    let flags = |operation| format!("(W) mov (1|M0) f0.0<1>:uw 0:uw\n{operation}\n(f0.0) mov (16|M0) r10.0<1>:ud 1:ud");
    gives(&flags("shl (16|M0) (eq)f0.0 r20.0<1>:uw r4.0<1;1,0>:uw 14:uw"), |lane| (lane % 4 == 0).into());
    gives(&flags("add (16|M0) (ov)f0.0 r20.0<1>:w r4.0<1;1,0>:w 32760:w"), |lane| (lane >= 8).into());
    gives(&flags("cmp (8|M8) (gt)f0.0 null<1>:d r3.0<1;1,0>:d 12:w"), |lane| (lane > 12).into());
}

#[test]
fn bit_operations() {
    let unary = |name, ty| format!("(W) {name} (1|M0) r10.0<1>:ud r20.0<0;1,0>:{ty}");
    computes(0, &unary("fbh", "ud"), &[0], u32::MAX);
    computes(0, &unary("fbh", "d"), &[0xfff0_0000], 12);
    computes(0, &unary("fbl", "ud"), &[0x50], 4);
    computes(0, &unary("bfrev", "ud"), &[6], 0x6000_0000);
    let ternary = |name, ty| format!("(W) {name} (1|M0) r10.0<1>:{ty} r20.0<0;0>:{ty} r21.0<0;0>:{ty} r22.0<0>:{ty}");
    computes(0, &ternary("bfe", "d"), &[4, 8, 0xa00], -6i32 as u32);
    computes(0, &ternary("bfi2", "ud"), &[0xf0, 0x15, 0xfff], 0xf5f);
    computes(0, &ternary("dp4a", "d"), &[100, 0x01ff_0203, 0x0504_fd02], 101);
    computes(0, "(W) bfi1 (1|M0) r10.0<1>:ud r20.0<0;1,0>:ud 4:ud", &[3], 0x70);
    computes(0, "(W) avg (1|M0) r10.0<1>:ud r20.0<0;1,0>:ud r21.0<0;1,0>:ud", &[u32::MAX, 2], 0x8000_0001);
    computes(0, "(W) ror (1|M0) r10.0<1>:uw r20.0<0;1,0>:uw 20:uw", &[0x1234], 0x4123);
    computes(0, "(W) add (1|M0) (sat)r10.0<1>:d r20.0<0;1,0>:d -r21.0<0;1,0>:d", &[0, 1 << 31], 1 << 31);
}

#[test]
fn rounding_and_denormal_modes() {
    let add = "(W) add (1|M0) r10.0<1>:f r20.0<0;1,0>:f r21.0<0;1,0>:f";
    let (minus_one, tiny) = (0xbf80_0000, 0x2000_0000);
    for (rounding, expected) in [(0x00, minus_one), (0x10, minus_one - 1), (0x20, minus_one), (0x30, minus_one - 1)] {
        computes(0x80 | rounding, add, &[minus_one, tiny], expected);
    }
    computes(0x80, add, &[1, 2], 3);
    computes(0, add, &[1, 2], 0);
    computes(0, "(W) mov (1|M0) r10.0<1>:f r20.0<0;1,0>:f", &[1], 1);
    let narrow = "(W) mov (1|M0) r10.0<2>:hf r20.0<0;1,0>:f";
    computes(0x400, narrow, &[0x3380_0000], 1);
    computes(0, narrow, &[0x3380_0000], 0);
    computes(0x30, narrow, &[0x4800_0000], 0x7bff);
    computes(0, "(W) mov (1|M0) r10.0<1>:ud r20.0<0;1,0>:f", &[minus_one], 0);
    computes(
        0,
        "(W) sel (1|M0) (lt)f0.0 r10.0<1>:f r20.0<0;1,0>:f r21.0<0;1,0>:f",
        &[minus_one, 0x7fc0_0000],
        minus_one,
    );
    computes(
        0,
        "(W) csel (1|M0) (lt)f0.0 r10.0<1>:f r20.0<0;0>:f r21.0<0;0>:f r22.0<0>:f",
        &[tiny, 0, minus_one],
        tiny,
    );
}

#[test]
fn multiply_and_accumulate() {
    let listing = "mov (8|M0) acc0.0<1>:d r2.0<1;1,0>:d\nmac (8|M0) r10.0<1>:d r4.0<1;1,0>:w 10:w";
    gives(listing, |lane| if lane < 8 { 11 * lane } else { 0 });
    faults("addc (16|M0) r10.0<1>:ud r2.0<1;1,0>:ud 1:ud {AccWrEn}", FaultKind::InvalidInstruction, "ccumulator");
}

#[test]
fn structured_control_flow() {
    let listing = "
        cmp (16|M0) (lt)f0.0 null<1>:ud r2.0<1;1,0>:ud 3:uw
        (f0.0) if (16|M0) ELSE ENDIF
        mov (16|M0) r10.0<1>:ud 100:ud
        else (16|M0) ENDIF ENDIF
        ELSE:
        mov (16|M0) r20.0<1>:ud 0:ud
        LOOP:
        add (16|M0) r20.0<1>:ud r20.0<1;1,0>:ud 1:uw
        cmp (16|M0) (eq)f0.1 null<1>:ud r20.0<1;1,0>:ud 9:uw
        (f0.1) break (16|M0) WHILE WHILE
        cmp (16|M0) (lt)f0.0 null<1>:ud r20.0<1;1,0>:ud r2.0<1;1,0>:ud
        cmp (16|M0) (eq)f0.1 null<1>:ud r20.0<1;1,0>:ud 2:uw
        (f0.1) cont (16|M0) WHILE WHILE
        add (16|M0) r10.0<1>:ud r10.0<1;1,0>:ud 1:uw
        WHILE:
        (f0.0) while (16|M0) LOOP
        ENDIF:
        endif (16|M0) AFTER
        AFTER:";
    gives(listing, |lane| if lane < 3 { 100 } else { lane.min(8) - 1 });
}

#[test]
fn channels_must_come_back() {
    let divide = "cmp (16|M0) (lt)f0.0 null<1>:ud r2.0<1;1,0>:ud 3:uw\n(f0.0) goto (16|M0) WAIT WAIT\n";
    faults(&format!("{divide}WAIT:"), FaultKind::ControlFlow, "no `join`");
    faults(
        &format!("{divide}(W) jmpi AFTER\nWAIT:\njoin (16|M0) AFTER\nAFTER:"),
        FaultKind::ControlFlow,
        "channels 0x7 wait",
    );
    let listing = format!("{divide}(W) mov (1|M0) r10.0<1>:ud ce0.0<0;1,0>:ud\nWAIT:\njoin (16|M0) AFTER\nAFTER:");
    gives(&listing, |lane| if lane == 0 { 0xfff8 } else { 0 });
}

#[test]
fn scratch_through_a_surface_state() {
    let listing = |shift| {
        format!(
            "(W) and (1|M0) r5.0<1>:ud r0.5<0;1,0>:ud 0xFFFFFC00:ud
            (W) shr (1|M0) a0.2<1>:ud r5.0<0;1,0>:ud {shift}:ud
            (W) mov (1|M0) r6.0<1>:ud 960:ud
            (W) send.ugm (1|M0) null r6 r2:2 a0.2 0x4200D504 {{ExBSO,$1}}
            mul (16|M0) r6.0<1>:d r2.0<1;1,0>:d -4:w
            add (16|M0) r6.0<1>:d r6.0<1;1,0>:d 1020:w
            send.ugm (16|M0) r10 r6 null:0 a0.2 0x44200500 {{ExBSO,$1}}"
        )
    };
    gives(&listing(4), |lane| 15 - lane);
    faults(&listing(0), FaultKind::OutOfBounds, "scratch space");
    faults(&listing(4).replace("960", "964"), FaultKind::OutOfBounds, "offset 964 of scratch memory (1024 bytes)");
}

#[test]
fn legacy_surface_messages() {
    let listing = "shl (16|M0) r6.0<1>:ud r2.0<1;1,0>:ud 2:w
        send.dc1 (16|M0) null r6 r2:2 0x0 0x04025E00 {$1}
        xor (16|M0) r6.0<1>:ud r6.0<1;1,0>:ud 4:w
        send.dc1 (16|M0) r10 r6 null:0 0x0 0x04205E00 {$1}";
    gives(listing, |lane| lane ^ 1);
}

#[test]
fn misused_barriers() {
    faults("(W) sync.bar null", FaultKind::Barrier, "has not signalled");
    faults("(W) send.gtwy (1|M0) null r10 null:0 0x0 0x02000004 {$1}", FaultKind::Barrier, "is 0x0, not 0x1010000");
}

#[test]
fn refusals_name_the_feature() {
    faults("send.smpl (8|M0) r20 r2 null:0 0x0 0x04422000 {$1}", FaultKind::OutOfBounds, "binding 0 is not an image");
    faults("add (16|M0) r20.0<1>:ud r2.0<1;1,0>:ud r20.0<0;1,0>:ud", FaultKind::InvalidInstruction, "upper half");
    faults("illegal", FaultKind::InvalidInstruction, "illegal");
    faults("(W) send.gtwy (8|M0) null r120 null:0 0x0 0x02000010 {EOT}", FaultKind::InvalidInstruction, "copy of r0");
}

#[test]
fn an_address_on_the_host_reaches_nothing() {
    let host = std::sync::atomic::AtomicU64::new(7);
    let (low, high) = (host.as_ptr().addr() as u32, host.as_ptr().addr() >> 32);
    let address = format!("(W) mov (1|M0) r20.0<1>:ud {low:#x}:ud\n(W) mov (1|M0) r20.1<1>:ud {high:#x}:ud\n");
    // A load, a store and an atomic increment, each with a 64-bit address, and of a kind that needs no fence.
    for operands in ["r10 r20 null:0 0x0 0x02108580", "null r20 r10:1 0x0 0x020E8584", "r10 r20 null:0 0x0 0x04100588"]
    {
        faults(&format!("{address}(W) send.ugm (1|M0) {operands} {{$1}}"), FaultKind::OutOfBounds, "4 bytes");
    }
    assert_eq!(host.into_inner(), 7);
}

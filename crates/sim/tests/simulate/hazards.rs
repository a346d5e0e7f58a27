//! Each rule of the scoreboard, with a listing that keeps it and one that breaks it.

use xebec_sim::FaultKind;

use crate::support::run_listing;

/// Checks that `listing` passes with `enough` in place of `WAIT`, and is a hazard with `too_little`.
#[track_caller]
fn needs(listing: &str, enough: &str, too_little: &str, words: &str) {
    allows(&listing.replace("WAIT", enough));
    let Some(result) = run_listing(&listing.replace("WAIT", too_little)) else { return };
    let fault = result.unwrap_err();
    assert!(fault.kind == FaultKind::Hazard && fault.detail.contains(words), "{fault}");
}

#[track_caller]
fn allows(listing: &str) {
    if let Some(Err(fault)) = run_listing(listing) {
        panic!("{fault}");
    }
}

const INTEGER: &str = "mov (8|M0) r30.0<1>:ud 1:ud\n";
const FLOAT: &str = "mov (8|M0) r31.0<1>:f 1.0:f\n";
/// Loads r20 from the local addresses in r2.
const LOAD: &str = "send.slm (8|M0) r20 r2 null:0 0x0 0x02180500 {$1}\n";

#[test]
fn a_distance_counts_its_own_pipe() {
    let listing = format!("mov (8|M0) r20.0<1>:ud 1:ud\n{INTEGER}{FLOAT}mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud WAIT");
    for (enough, too_little) in [("{I@2}", "{I@3}"), ("{A@2}", "{F@1}"), ("{@2}", "")] {
        needs(&listing, enough, too_little, "read after write of r20: I@2");
    }
}

#[test]
fn a_result_is_ready_after_ten_more_instructions_of_its_pipe() {
    let listing = "mov (8|M0) r20.0<1>:ud 1:ud\nWAIT mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud";
    needs(listing, &INTEGER.repeat(10), &(INTEGER.repeat(9) + &FLOAT.repeat(20)), "read after write");
}

#[test]
fn a_jump_empties_the_pipes_but_does_not_wait_for_tokens() {
    let jump = format!("(W) jmpi AFTER\n{INTEGER}AFTER:\n");
    let read = "mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud";
    needs(&format!("mov (8|M0) r20.0<1>:ud 1:ud\nWAIT{read}"), &jump, "(W) jmpi AFTER\nAFTER:\n", "read after write");
    needs(&format!("{LOAD}{jump}{read} WAIT"), "{$1.dst}", "", "read after write");
}

#[test]
fn writes_conflict_only_across_pipes() {
    let listing = |first| format!("{first}\nmov (8|M0) r20.0<1>:WAIT r5.0<1;1,0>:ud");
    needs(&listing("mov (8|M0) r20.0<1>:ud 1:ud"), "ud", "f", "write after write of r20");
    needs(&listing("mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud"), "ud", "f", "write after read of r20");
}

#[test]
fn different_bytes_of_a_register_do_not_conflict() {
    needs("(W) mov (1|M0) r20.1<1>:ud 1:ud\n(W) mov (1|M0) r21.0<1>:ud r20.WAIT<0;1,0>:uw", "4", "3", "r20");
}

#[test]
fn flags_and_accumulators_are_ordered_only_for_reads() {
    let compare = "cmp (8|M0) (eq)f0.0 null<1>:f r5.0<1;1,0>:f 0.0:f\n";
    allows(&format!("{compare}(f0.0) mov (8|M0) r20.0<1>:ud 1:ud"));
    needs(
        &format!("(f0.0) mov (8|M0) r20.0<1>:ud 1:ud\n{} WAIT", compare.trim()),
        "{I@1}",
        "",
        "write after read of f0.0",
    );
    allows(&format!("(f0.0) {LOAD}{compare}"));
    let listing = "mov (8|M0) acc0.0<1>:ud 1:ud\nmov (8|M0) acc1.0<1>:f 1.0:f WAIT";
    needs(listing, "{I@1}", "", "write after write of acc1");
}

#[test]
fn tokens_guard_results_and_sources() {
    needs(
        &format!("{LOAD}mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud WAIT"),
        "{$1.dst}",
        "{$1.src}",
        "read after write of r20: $1.dst",
    );
    needs(&format!("{LOAD}mov (8|M0) r20.0<1>:ud 1:ud WAIT"), "{$1.dst}", "{$2.dst}", "write after write of r20");
    needs(&format!("{LOAD}mov (8|M0) r2.0<1>:ud 1:ud WAIT"), "{$1.src}", "", "write after read of r2: $1.src");
    needs(&format!("{LOAD}WAIT\nmov (8|M0) r20.0<1>:ud 1:ud"), "sync.allwr ($0,$1)", "sync.allrd null", "r20");
}

#[test]
fn a_message_waits_for_its_payload_and_for_readers_of_its_result() {
    let load = "send.slm (8|M0) r20 r2 null:0 0x0 0x02180500 WAIT";
    needs(&format!("shl (8|M0) r2.0<1>:ud r2.0<1;1,0>:ud 2:w\n{load}"), "{A@1,$1}", "{$1}", "read after write of r2");
    needs(&format!("mov (8|M0) r21.0<1>:f r20.0<1;1,0>:f\n{load}"), "{A@1,$1}", "{$1}", "write after read of r20");
}

#[test]
fn taking_a_token_waits_for_its_last_holder() {
    needs(&format!("{LOAD}math.inv (8|M0) r21.0<1>:f r20.0<1;1,0>:f WAIT"), "{$1}", "{$2}", "read after write of r20");
}

#[test]
fn one_unit_reads_sources_in_order() {
    let second = |unit| format!("{unit} (8|M0) r2 r3 null:0 0x0 0x02180500 {{$2}}");
    needs(
        &format!("{LOAD}WAIT"),
        &second("send.slm"),
        "math.inv (8|M0) r2.0<1>:f r3.0<1;1,0>:f {$2}",
        "write after read",
    );
}

#[test]
fn the_other_side_of_a_branch_may_read_its_own_channels() {
    let listing = format!(
        "cmp (16|M0) (lt)f0.0 null<1>:ud r2.0<1;1,0>:ud 4:uw
        (f0.0) goto (16|M0) OTHER OTHER
        {LOAD} goto (16|M0) OTHER END
        OTHER:
        join (16|M0) END
        WAIT mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud
        END:
        join (16|M0) AFTER
        AFTER:"
    );
    needs(&listing, "", "(W)", "read after write of r20");
    needs(
        &format!("{listing}\nmov (8|M0) r22.0<1>:ud r20.0<1;1,0>:ud {{WAITS}}")
            .replace("WAIT ", "")
            .replace("{WAITS}", "WAIT"),
        "{$1.dst}",
        "",
        "r20",
    );
}

#[test]
fn a_loop_carries_a_hazard_round() {
    let listing = format!(
        "AGAIN:
        add (8|M0) r10.0<1>:ud r10.0<1;1,0>:ud 1:uw {{A@1}}
        cmp (8|M0) (lt)f0.0 null<1>:ud r10.0<1;1,0>:ud 2:uw {{A@1}}
        mov (8|M0) r21.0<1>:ud r20.0<1;1,0>:ud WAIT
        sync.nop null {{A@1}}
        {LOAD}(W&f0.0) jmpi AGAIN"
    );
    needs(&listing, "{$1.dst}", "", "read after write of r20");
}

#[test]
fn an_indirect_operand_is_followed() {
    let listing = "(W) mov (1|M0) a0.0<1>:uw WAIT:uw {A@1}\nmov (8|M0) r20.0<1>:ud 1:ud\nmov (8|M0) r22.0<1>:ud r[a0.0]<1;1,0>:ud";
    needs(listing, "672", "640", "read after write of r20");
}

#[test]
fn a_control_register_is_written_alone() {
    let write = "(W) or (1|M0) cr0.0<1>:ud cr0.0<0;1,0>:ud 0x80:uw";
    needs(&format!("{FLOAT}{write} WAIT\nsync.nop null {{A@1}}"), "{A@1}", "{I@1}", "must run alone");
    needs(&format!("{write} {{A@1}}\n{} WAIT", FLOAT.trim()), "{A@1}", "", "must run alone");
}

#[test]
fn an_uncached_store_is_fenced_before_the_end() {
    let listing = "send.ugm (8|M0) null r10 r3:1 0x0 0x62020504 {$2}\nWAIT";
    needs(listing, "(W) send.ugm (1|M0) r20 r0 null:0 0x0 0x0210651F {$3}", "", "22013689345");
}

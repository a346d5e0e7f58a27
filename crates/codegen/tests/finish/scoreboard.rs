//! The waits that small listings get: those that they need, and no others.

use xebec_isa::Type::*;
use xebec_isa::{Condition, MathFunction, Source};

use super::*;

#[track_caller]
fn check(instructions: &[Instruction], expected: &str) {
    assert_eq!(waits(listing(instructions)), expected);
}

#[test]
fn a_distance_counts_only_its_own_pipe() {
    check(&[add(D, 1, 2, 3), add(F, 4, 5, 6), add(D, 7, 8, 9), add(D, 10, 1, 1)], "add; add; add; add I@2");
    check(&[add(D, 1, 2, 3), add(F, 4, 5, 6), add(D, 7, 8, 9), add(D, 10, 1, 4)], "add; add; add; add A@1");
}

#[test]
fn a_wait_covers_all_that_is_older() {
    check(&[add(D, 1, 9, 9), add(D, 2, 9, 9), add(D, 3, 2, 2), add(D, 4, 1, 1)], "add; add; add I@1; add");
}

#[test]
fn a_producer_has_finished_after_ten_more() {
    for (between, expected) in [(6, "add I@7"), (9, "add I@7"), (10, "; add")] {
        let mut instructions = vec![add(D, 1, 2, 2)];
        instructions.extend((0..between).map(|index| add(D, 20 + index, 2, 2)));
        instructions.push(add(D, 3, 1, 1));
        assert!(waits(listing(&instructions)).ends_with(expected));
    }
}

#[test]
fn only_another_pipe_can_overtake_a_read_or_write() {
    check(&[add(D, 1, 2, 3), add(D, 2, 4, 4), add(D, 1, 4, 4)], "add; add; add");
    check(&[add(D, 1, 2, 3), add(F, 2, 4, 4)], "add; add I@1");
    check(&[add(F, 1, 2, 3), add(D, 1, 4, 4)], "add; add F@1");
}

#[test]
fn scalars_in_one_register_are_apart_but_bytes_in_one_word_are_not() {
    let copy = |ty, to, from| Instruction::mov(1, r(1).at(to).destination(ty), r(1).at(from).scalar(ty)).no_mask();
    check(&[copy(D, 0, 16), copy(D, 4, 20), copy(D, 8, 0)], "mov; mov; mov I@2");
    check(&[copy(UB, 0, 16), copy(UB, 2, 16), copy(UB, 3, 16)], "mov; mov; mov I@1");
}

#[test]
fn flags_need_a_wait_only_across_pipes() {
    let compare = |ty| Instruction::compare(8, Condition::Less, Flag(1), r(1).vector(ty), r(2).vector(ty)).no_mask();
    check(&[compare(D), add(D, 3, 4, 5).predicated(Flag(1), false)], "cmp; add");
    check(&[compare(F), add(D, 3, 4, 5).predicated(Flag(1), false)], "cmp; add F@1");
    check(&[compare(F), add(D, 3, 4, 5).predicated(Flag(0), false)], "cmp; add");
}

#[test]
fn a_send_holds_its_flag_until_it_has_read_its_sources() {
    let compare = |flag| Instruction::compare(8, Condition::Less, flag, r(3).vector(D), r(4).vector(D));
    let guarded = store(1, 2).predicated(Flag(1), false);
    check(&[guarded, compare(Flag(0)), compare(Flag(1))], "send $0; cmp; cmp $0.src");
}

#[test]
fn a_control_register_runs_alone() {
    let mode = Instruction::mov(1, Register::CONTROL.destination(UD), Source::ud(0)).no_mask();
    check(&[add(D, 1, 2, 2), mode, add(F, 3, 4, 4), add(F, 5, 4, 4)], "add; mov A@1; add A@1; add");
}

#[test]
fn a_token_is_awaited_once_for_its_sources_and_once_for_its_result() {
    check(&[load(1, 2), add(D, 2, 3, 3), add(D, 4, 1, 1), add(D, 5, 1, 1)], "send $0; add $0.src; add $0.dst; add");
}

#[test]
fn a_dependent_send_takes_over_the_token() {
    check(&[load(1, 2), load(3, 2), store(2, 1), store(2, 3)], "send $0; send $1; send $0; send $1");
}

#[test]
fn a_distance_shares_the_field_only_where_the_hardware_infers_its_pipe() {
    let root = Instruction::math(MathFunction::Sqrt, 8, r(2).destination(F), r(1).vector(F)).no_mask();
    check(&[add(F, 1, 3, 3), root, add(F, 4, 3, 3), add(F, 5, 4, 2)], "add; math @1,$0; add; add @1,$0.dst");
    check(&[add(D, 1, 3, 3), root, add(F, 4, 2, 2)], "add; sync I@1; math $0; add $0.dst");
}

#[test]
fn a_second_wait_moves_up_or_into_a_sync() {
    check(&[load(1, 9), load(2, 9), add(D, 4, 5, 5), add(D, 3, 1, 2)], "send $0; send $1; add $1.dst; add $0.dst");
    check(&[load(1, 9), load(2, 9), add(D, 3, 1, 2)], "send $0; send $1; sync $1.dst; add $0.dst");
    check(&[load(1, 9), load(2, 9), load(3, 9), add(D, 3, 1, 2)], "send $0; send $1; send $2; sync 0b111; add");
}

#[test]
fn the_oldest_token_is_reused_when_all_are_held() {
    let stores: Vec<Instruction> = (0..18).map(|index| store(1, 10 + index)).collect();
    assert!(waits(listing(&stores)).ends_with("send $15; send $0; send $1"));
}

#[test]
fn a_wait_on_one_path_does_not_count_for_the_other() {
    let skipping = listing(&[load(1, 2), jump(), add(D, 3, 1, 1), add(D, 4, 1, 1)]);
    assert_eq!(waits(jumping(skipping, 1, 3)), "send $0; jmpi; add $0.dst; add $0.dst");
}

#[test]
fn a_distance_is_the_least_over_all_paths() {
    let skipping = listing(&[add(F, 1, 2, 2), jump(), add(F, 3, 2, 2), add(F, 4, 2, 2), add(F, 5, 1, 1)]);
    assert_eq!(waits(jumping(skipping, 1, 4)), "add; jmpi; add; add; add F@1");
}

#[test]
fn a_loop_carries_its_dependencies_around() {
    let body = listing(&[
        add(D, 9, 8, 8),
        add(D, 3, 1, 1),
        add(F, 6, 5, 5),
        load(1, 2),
        add(F, 5, 7, 7),
        jump(),
        add(D, 4, 1, 1),
    ]);
    assert_eq!(waits(jumping(body, 5, 1)), "add; add $0.dst; add F@1; send A@1,$0; add; jmpi; add $0.dst");
}

#[test]
fn many_paths_into_one_block_still_wait() {
    let mut instructions = Vec::new();
    for index in 0..60 {
        instructions.extend([add(F, 10 + index, 2, 2), jump()]);
    }
    instructions.push(add(F, 1, 10, 10));
    let all = (0..60).fold(listing(&instructions), |all, index| jumping(all, 2 * index + 1, 120));
    assert!(waits(all).ends_with("jmpi; add A@1"));
}

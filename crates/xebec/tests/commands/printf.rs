//! `printf`, from each kind of input to the text that `xebec run` prints.

use xebec_witness::{Ocloc, llvm, require};

use crate::folder::Folder;

const SOURCE: &str = include_str!("printf.cl");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("printf.cl", SOURCE);
    folder
}

#[test]
fn every_kind_of_value_from_every_kind_of_input() {
    require!(Clang, Opt, LlvmSpirv, Ocloc);
    let folder = folder();
    // This front end has `double`, to which it widens each float.
    folder.write("widened.spv", llvm::source_to_spirv(SOURCE, &["-w", "-DVALUES_ONLY"]).unwrap());
    folder.write("igc.zebin", Ocloc::default().options("-DVALUES_ONLY -DIGC").compile_source(SOURCE).unwrap());
    folder.succeed("build widened.spv --emit ir -o lowered.ll");
    folder.write("plain.ll", folder.succeed("opt widened.spv --pass simplify"));
    llvm::verify(&String::from_utf8(folder.read("plain.ll")).unwrap()).unwrap();
    folder.succeed("build printf.cl --options=-w -o ours.zebin");
    Ocloc::validate(&folder.read("ours.zebin")).unwrap();
    let expected = "\
        -3|   -3|3    |0x3|003|d|-120|65533|100%\n\
        5000000000 fffffffc81ee2a00\n\
        1.500000 +1.50e+00 1.5e+10 0x1.8p+0    1.500 inf\n\
        one|two   |th\n\
        1,2,253,4 -3,0,300 ff,3 5000000000,-3\n\
        1.5,2.0,-1.5 1.50,1.00 -3,-3,-3,-3,-3,-3,-3,-3,1,1,1,1,1,1,1,1\n\
        done\n";
    for input in ["igc.zebin", "ours.zebin", "widened.spv", "lowered.ll", "plain.ll"] {
        let line = format!("run {input} --kernel values --global 1 --arg i32:-3 --arg f32:1.5 --arg i64:5000000000");
        assert_eq!(folder.succeed(&line), expected, "{input}");
    }
}

#[test]
fn called_functions_print() {
    require!(Clang);
    let folder = folder();
    for calls in ["inline", "subroutine", "stack"] {
        let line = format!("run printf.cl --options=-w --calls {calls} --kernel called --global 4 --arg zeros:i32:4");
        let expected = "even 0\nodd 1\nodd 3\nargument 0 (global int* results): i32[4] = 1 1 0 1\n";
        assert_eq!(folder.succeed(&line), expected, "{calls}");
    }
}

#[test]
fn arguments_that_do_not_match_the_format_spoil_no_later_record() {
    require!(Clang);
    let printed =
        folder().succeed("run printf.cl --options=-w --kernel unusual --global 1 --arg zeros:i8:4 --arg i32:0");
    assert_eq!(printed, "1\n0 []\n[]\nsecond word 4\n-1\n");
}

#[test]
fn a_full_buffer_keeps_whole_records_and_fails_the_rest() {
    require!(Clang);
    let printed = folder().succeed("run printf.cl --options=-w --kernel fills --global 8000 --arg zeros:i32:1");
    let line = ["1"; 16].join(",").repeat(4) + "\n";
    assert!(printed == line.repeat(7598) + "argument 0 (global int* failures): i32[1] = 402\n");
}

#[test]
fn what_was_printed_before_a_fault_is_shown() {
    require!(Clang);
    let folder = Folder::new();
    let source = r#"kernel void k(global int *out) {
        int id = get_global_id(0);
        printf("%d %s %v2hhd\n", id, "at", (char2)id);
        out[id] = 1;
        printf("done\n");
    }"#;
    folder.write("k.cl", source);
    let output = folder.command("run k.cl --kernel k --global 2 --local 2 --arg zeros:i32:1").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "0 at 0,0\n1 at 1,1\n");
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("out of bounds"));
}

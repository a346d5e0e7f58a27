//! `xebec opt` and `xebec inspect`.

use crate::folder::Folder;

#[test]
fn opt_prints_text_that_is_an_input() {
    let folder = Folder::new();
    for (name, line) in [("read.ll", "opt collatz.spv"), ("lowered.ll", "build collatz.spv --emit ir")] {
        folder.write(name, folder.succeed(line));
    }
    assert!(folder.succeed("run read.ll --kernel collatz --global 3 --arg zeros:u32:3").ends_with("= 0 1 7\n"));
    assert_eq!(folder.succeed("opt collatz.spv --pass default").into_bytes(), folder.read("lowered.ll"));
    assert_ne!(folder.read("read.ll"), folder.read("lowered.ll"));
}

#[test]
fn opt_runs_what_it_lists() {
    let folder = Folder::new();
    folder.write("f.ll", "define i32 @f(i32 %x) {\r\n  %y = add i32 %x, 0\r\n  ret i32 %y\r\n}\r\n");
    let list = folder.succeed("opt --list");
    assert!(list.contains("\n  simplify ") && list.contains("\n  uniformity "), "{list}");
    assert!(folder.succeed("opt f.ll").contains("add i32"));
    assert!(folder.succeed("opt f.ll --pass simplify,simplify").contains("ret i32 %x"));
    assert!(folder.succeed("opt f.ll --print uniformity").starts_with("@f:"));
    folder.fail("opt f.ll --pass simplify,polish", 2, "no pass called `polish`");
    folder.fail("opt f.ll --print mood", 2, "no analysis called `mood`");
}

#[test]
fn an_analysis_names_values_and_blocks_as_the_printed_text_does() {
    let folder = Folder::new();
    folder.write(
        "f.ll",
        "define i8 @f(i8 %x, i8 %0) {\n  %2 = add i8 %0, 0\n  %3 = shl i8 %2, 2\n  %4 = add i8 %3, %x\n  ret i8 %4\n}\n",
    );
    let print = |flags: &str| folder.succeed(&format!("opt f.ll --pass simplify {flags}"));
    assert!(print("").contains("%2 = shl i8 %0, 2\n  %3 = add i8 "), "{}", print(""));
    assert_eq!(print("--print known-bits"), "@f:\n  %2: ??????00\n  %3: ????????\n");
    assert!(print("--print symbolic").contains("  %2 = 0 + 4 * %0\n"));
    assert_eq!(print("--print uniformity"), "@f:\n1: some lanes\n  %2: varying\n  %3: varying\n");
}

#[test]
fn opt_drops_the_blocks_that_are_named() {
    let folder = Folder::new();
    let body = "(i1 %c, ptr %p) {\nentry:\n  br i1 %c, label %side, label %0\nside:\n  store i8 7, ptr %p\n  br label %0\n\
                0:\n  store i8 8, ptr %p\n  ret void\n}\n";
    folder.write("one.ll", format!("define void @f{body}"));
    folder.write("two.ll", format!("define void @f{body}define void @g{body}"));
    let stores = |line: &str| ["i8 7", "i8 8"].map(|store| folder.succeed(line).matches(store).count());
    assert_eq!(stores("opt one.ll --pass drop-blocks --blocks side"), [0, 1]);
    assert_eq!(stores("opt one.ll --pass drop-blocks,simplify --blocks %0"), [1, 0]);
    assert_eq!(stores("opt two.ll --pass drop-blocks --blocks f:side,@g:%side,g:0"), [0, 1]);
    assert!(folder.succeed("opt --list").contains("\n  drop-blocks "));
    folder.fail("opt one.ll --pass drop-blocks --blocks side,top", 1, "no block called `top`");
    folder.fail("opt one.ll --pass drop-blocks --blocks entry", 1, "`entry` is the entry block of `f`");
    folder.fail("opt two.ll --pass drop-blocks --blocks side", 1, "say which, as in `f:side`");
    folder.fail("opt one.ll --pass drop-blocks", 2, "needs `--blocks`");
    folder.fail("opt one.ll --blocks side", 2, "needs `--pass drop-blocks`");
    folder.fail("opt one.ll --pass drop-blocks,drop-blocks --blocks side", 2, "only once");
}

#[test]
fn inspect_describes_each_kernel() {
    let folder = Folder::new();
    folder.succeed("build matmul.spv --simd 8");
    let json: serde_json::Value = serde_json::from_str(&folder.succeed("inspect matmul.zebin --json --asm")).unwrap();
    let kernel = &json["kernels"][0];
    let expected = serde_json::json!({
        "name": "matmul", "simd": 8, "registers": 128, "spill_bytes": 0, "local_bytes": 512, "barriers": 1,
        "required_group_size": [8, 8, 1],
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&kernel[key], value, "{key}"));
    assert_eq!(kernel["parameters"][3], serde_json::json!({ "name": "n", "type": "int", "address_space": "private" }));

    let text = folder.succeed("inspect matmul.zebin --asm");
    assert!(text.contains("kernel matmul(global float* c, ") && text.contains("  simd          8\n"), "{text}");
    assert!(text.ends_with(kernel["asm"].as_str().unwrap()) && text.contains("sync.bar"));

    folder.succeed("build matmul.spv --simd 32 --registers 1 --skip-pass rematerialize");
    assert!(!folder.succeed("inspect matmul.zebin").contains("spill bytes   0\n"));
    folder.fail("inspect matmul.spv", 1, "not a zebin");
}

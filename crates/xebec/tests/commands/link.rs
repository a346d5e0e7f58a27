//! `xebec build` with several inputs.

use std::path::Path;

use xebec_ir::interpreter::{self, Argument, Launch};
use xebec_pipeline::Input;
use xebec_witness::{llvm, require};

use crate::folder::Folder;

const RUN: &str = "--kernel k --global 1 --arg zeros:i32:1";

/// Stores what `f` gives.
const CALLER: &str = "target triple = \"spir64\"
    declare spir_func i32 @f()
    define spir_kernel void @k(i32 addrspace(1)* %out) {
      %x = call spir_func i32 @f()
      store i32 %x, i32 addrspace(1)* %out
      ret void
    }";

fn giving(linkage: &str, value: u32) -> String {
    format!("target triple = \"spir64\"\ndefine {linkage} spir_func i32 @f() {{ ret i32 {value} }}")
}

fn write_both(folder: &Folder, name: &str, text: &str) {
    folder.write(&format!("{name}.ll"), text);
    folder.write(&format!("{name}.spv"), llvm::text_to_spirv(text, &["--spirv-ext=+SPV_KHR_linkonce_odr"]).unwrap());
}

#[track_caller]
fn assert_gives(folder: &Folder, inputs: &str, value: i32) {
    folder.succeed(&format!("build {inputs} -o linked.zebin"));
    let said = folder.succeed(&format!("run linked.zebin {RUN}"));
    assert!(said.ends_with(&format!("= {value}\n")), "{inputs}: {said}");
}

#[test]
fn three_languages_import_from_each_other() {
    require!(Clang, LlvmSpirv, Opt);
    let folder = Folder::new();
    let first = "typedef struct { char tag; int value; } box;
        extern constant int primes[3];
        constant int base = 100;
        int open(box b);
        static int helper(void) { return 1; }
        kernel void k(global int *out) { box b = {0, primes[2]}; *out = open(b) + helper(); }";
    let second = "typedef struct { char tag; int value; } box;
        extern constant int base;
        int scale(int x), absent(void);
        static int helper(void) { return 20; }
        int open(box b) { return scale(b.value) + base + helper(); }
        int unreached(void) { return absent(); }";
    folder.write("a.spv", llvm::source_to_spirv(first, &["-O0"]).unwrap());
    folder.write("b.spv", llvm::source_to_spirv(second, &["-O0"]).unwrap());
    folder.write("a.cl", first);
    folder.write("b.cl", second);
    folder.write(
        "c.ll",
        "@primes = addrspace(2) constant [3 x i32] [i32 2, i32 3, i32 5]
        define i32 @scale(i32 %x) { %y = mul i32 %x, 1000  ret i32 %y }",
    );
    for inputs in ["a.spv b.spv c.ll", "c.ll b.cl a.spv", "b.spv a.cl c.ll"] {
        assert_gives(&folder, inputs, 5121);
    }
    folder.fail("build a.spv b.spv", 1, "has no definition");
}

#[test]
fn a_strong_definition_counts_and_otherwise_the_first() {
    require!(LlvmSpirv, Opt);
    let folder = Folder::new();
    write_both(&folder, "caller", CALLER);
    write_both(
        &folder,
        "own",
        &CALLER.replace("declare spir_func i32 @f()", "define linkonce_odr spir_func i32 @f() { ret i32 1 }"),
    );
    write_both(&folder, "once", &giving("linkonce_odr", 2));
    write_both(&folder, "strong", &giving("", 3));
    folder.write("weak.ll", giving("weak", 4));
    for (inputs, value) in [
        ("caller.spv once.spv weak.ll", 2),
        ("caller.ll weak.ll once.spv", 4),
        ("own.spv once.ll", 1),
        ("own.spv strong.ll", 3),
        ("own.ll once.spv strong.spv", 3),
    ] {
        assert_gives(&folder, inputs, value);
    }
}

#[test]
fn faults_name_the_symbol_and_the_files() {
    require!(LlvmSpirv, Opt);
    let folder = Folder::new();
    write_both(&folder, "caller", CALLER);
    write_both(&folder, "f", &giving("", 1));
    write_both(&folder, "hidden", &giving("internal", 1));
    folder.write("wide.ll", "define i64 @f(float %x) { ret i64 0 }");
    folder.write("data.ll", "@f = addrspace(1) global i32 0");
    for (inputs, words) in [
        ("hidden.ll caller.spv", "caller.spv: in function `k`: the function `f` has no definition"),
        ("caller.ll hidden.spv", "caller.ll: the function `f` has no definition"),
        ("caller.spv f.spv f.ll", "`f` is defined twice: in f.spv and in f.ll"),
        ("caller.spv caller.ll f.ll", "`k` is defined twice: in caller.spv and in caller.ll"),
        (
            "caller.spv wide.ll",
            "`f` is declared in caller.spv as the function `i32 ()`, but is defined in wide.ll as the function `i64 (float)`",
        ),
        ("caller.ll data.ll", "is defined in data.ll as a variable of 4 bytes in global memory"),
    ] {
        folder.fail(&format!("build {inputs}"), 1, words);
    }
    folder.fail("build caller.ll f.ll -o f.ll", 2, "would be overwritten");
    folder.fail("build - - -o out", 2, "only once");
}

#[test]
fn types_pointers_positions_and_names_are_renumbered() {
    let first = "@table = external addrspace(2) constant [1 x ptr]
        define internal { i8, i8 } @helper() { ret { i8, i8 } zeroinitializer }
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %unused = call { i8, i8 } @helper(), !dbg !DILocation(line: 1, scope: !0)
          %f = load ptr, ptr addrspace(2) @table
          %pair = call { i32, i32 } %f(i32 6)
          %x = extractvalue { i32, i32 } %pair, 1
          store i32 %x, ptr addrspace(1) %out
          ret void
        }
        !0 = distinct !DISubprogram(file: !DIFile(filename: \"first.cl\"))";
    let second = "@table = addrspace(2) constant [1 x ptr] [ptr @k]
        define internal { i32, i32 } @k(i32 %x) {
          %pair = call { i32, i32 } bitcast (ptr @helper to ptr)(i32 %x)
          ret { i32, i32 } %pair
        }
        define internal { i32, i32 } @helper(i32 %x) {
          %y = mul i32 %x, 7, !dbg !DILocation(line: 9, scope: !0)
          %pair = insertvalue { i32, i32 } undef, i32 %y, 1
          ret { i32, i32 } %pair
        }
        !0 = distinct !DISubprogram(file: !DIFile(filename: \"second.cl\"))";
    let inputs = [first, second].map(|text| Input { bytes: text.as_bytes(), path: None });
    let module = xebec_pipeline::read_linked(&inputs, &Default::default(), &mut String::new()).unwrap();
    xebec_ir::verify(&module).unwrap();
    let names: Vec<&str> = module.functions.values().map(|function| function.name.as_str()).collect();
    assert_eq!(names, ["k", "helper", "prototype.0", "k.1", "helper.1"]);
    let instructions = module.functions.values().flat_map(|function| function.values.values());
    let places: Vec<String> = instructions.filter_map(|each| module.describe(each.position)).collect();
    assert_eq!(places, ["first.cl:1", "second.cl:9"]);
    let mut arguments = [Argument::words(&[0])];
    interpreter::run(&module, module.kernels().next().unwrap().1, &Launch::new(&[1], &[1]), &mut arguments).unwrap();
    assert_eq!(arguments[0].to_words(), [42]);
}

#[test]
fn a_long_chain_between_two_files_needs_no_stack() {
    const LENGTH: usize = 10_000;
    let mut texts = [
        String::from("declare void @f1()\ndefine spir_kernel void @k() { call void @f1() ret void }\n"),
        String::new(),
    ];
    for link in 1..LENGTH {
        let next = link + 1;
        texts[link % 2] +=
            &format!("declare void @f{next}()\ndefine void @f{link}() {{ call void @f{next}() ret void }}\n");
    }
    texts[LENGTH % 2] += &format!("define void @f{LENGTH}() {{ ret void }}");
    let inputs = texts.each_ref().map(|text| Input { bytes: text.as_bytes(), path: None });
    let module = xebec_pipeline::read_linked(&inputs, &Default::default(), &mut String::new()).unwrap();
    assert_eq!(module.functions.len(), LENGTH + 1);
}

#[test]
fn the_library_links_as_the_command_does() {
    let folder = Folder::new();
    folder.succeed("build saxpy.spv reduce.spv");
    let files = ["saxpy.spv", "reduce.spv"].map(|name| (folder.read(name), Path::new(name)));
    let inputs = files.each_ref().map(|(bytes, path)| xebec::Input::new(bytes, Some(path)));
    assert!(xebec::link(&inputs, &Default::default()).unwrap().binary == folder.read("saxpy.zebin"));
    let listing = folder.succeed("inspect saxpy.zebin");
    assert!(listing.contains("saxpy") && listing.contains("reduce"), "{listing}");
}

//! Files as people really save them, and files of other kinds that they try.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::process::Command;

use xebec_witness::{Tool, require};

use crate::folder::Folder;

/// A file as NumPy writes it. `descr` is in the version's encoding.
fn npy(version: u8, descr: &[u8], rest: &str, data: &[u8]) -> Vec<u8> {
    let header = [b"{'descr': ", descr, b", ", rest.as_bytes(), b", }\n"].concat();
    let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, &header, data].concat()
}

#[test]
fn arrays_in_each_version_and_order() {
    let folder = Folder::new();
    let little = [1_f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes).concat();
    let big = [1_f32, 2., 3., 4., 5., 6.].map(f32::to_be_bytes).concat();
    let columns = [1_f32, 4., 2., 5., 3., 6.].map(f32::to_be_bytes).concat();
    let flat = |count: u32| format!("'fortran_order': False, 'shape': ({count},)");
    for file in [
        npy(1, b"'<f4'", &flat(6), &little),
        npy(2, b"'>f4'", &flat(6), &big),
        npy(3, b"'>f4'", "'fortran_order': True, 'shape': (2, 3)", &columns),
        npy(1, b"'>c8'", &flat(3), &big),
        npy(1, b"[('d\xe9but', '>f4'), ('fin', '>f4', (2,))]", &flat(2), &big),
        npy(1, b"[(('x', 's0'), '>f4'), (('y', 's1'), [(('z', 's2'), '>f4')])]", &flat(3), &big),
        npy(3, "[('λ', '<f4')]".as_bytes(), &flat(6), &little),
    ] {
        folder.write("x.npy", &file);
        let line = "run saxpy.spv --kernel saxpy --global 6 --arg zeros:f32:6 --arg f32:1";
        let run = |input: &str, save: &str| {
            folder.succeed(&line.replace("--arg f32", &format!("--arg {input} {save} --arg f32")))
        };
        run("x.npy", "--save 1=again.npy");
        for input in ["x.npy", "again.npy"] {
            assert!(run(input, "").ends_with("= 1.0 2.0 3.0 4.0 5.0 6.0\n"), "{}", file.escape_ascii());
        }
    }
}

#[test]
fn a_damaged_header_is_named() {
    let folder = Folder::new();
    let with_shape = |shape: &str| npy(1, b"'<f4'", &format!("'fortran_order': False, 'shape': {shape}"), &[]);
    for (file, words) in [
        (with_shape("(4294967296, 4294967296, 4)"), "its shape is impossible"),
        (with_shape("(0, 4294967296, 4294967296, 4)"), "its shape is impossible"),
        (with_shape("(-1,)"), "its shape is impossible"),
        (with_shape("(1,"), "not a dictionary"),
        (with_shape("(0,)")[..20].to_vec(), "cut short"),
    ] {
        folder.write("x.npy", &file);
        folder.fail("run saxpy.spv --kernel saxpy --global 1 --arg x.npy --arg zeros:f32:1 --arg f32:1", 1, words);
    }
}

#[test]
fn llvm_text_with_any_line_ends() {
    let folder = Folder::new();
    let text = folder.succeed("opt saxpy.spv");
    folder.write("clean.ll", &text);
    folder.write(
        "saved.ll",
        ["\u{feff}; SPIR-V, déjà lu\r\n".as_bytes(), b"; \xe9\r\n", text.replace('\n', "\r\n").as_bytes()].concat(),
    );
    folder.write("returns.ll", format!("; Only returns\r{}", text.replace('\n', "\r")));
    let [clean, saved, returns] =
        ["clean", "saved", "returns"].map(|name| folder.succeed(&format!("build {name}.ll --emit asm")));
    assert_eq!([&saved, &returns], [&clean; 2]);
}

#[test]
fn a_path_need_not_be_utf8() {
    require!(Clang);
    let folder = Folder::new();
    let place = folder.path("").join(OsStr::from_bytes(b"\xe9t\xe9-\xc3\xa9"));
    folder.write_array("x.npy", &[1], &[5_i32]);
    fs::create_dir(&place).unwrap();
    fs::rename(folder.path("x.npy"), place.join("x.npy")).unwrap();
    fs::write(place.join("two.h"), "#define TWO 2").unwrap();
    fs::write(place.join("k.cl"), "#include <two.h>\nkernel void k(global int *p) { *p *= TWO; }").unwrap();
    for line in [
        "run @/k.cl --kernel k --global 1 --arg @/x.npy --save 0=@/y.npy --options -I@",
        "build @/k.cl -I @ -o @/k.zebin --depfile k.d",
        "report @/k.cl -I @",
    ] {
        let word = |word: &str| word.split('@').map(OsStr::new).collect::<Vec<_>>().join(place.file_name().unwrap());
        let output = folder.command("").args(line.split(' ').map(word)).output().unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }
    assert!(fs::read(place.join("y.npy")).unwrap().ends_with(&10_i32.to_le_bytes()));
    assert!(folder.read("k.d").ends_with(b"\xe9t\xe9-\xc3\xa9/two.h:\n"));
    assert!(String::from_utf8_lossy(&folder.read("k.html")).contains("*p *= TWO"));
}

#[test]
fn other_languages_are_named() {
    let folder = Folder::new();
    for (text, words) in [
        ("\u{feff}; By hand\r\n\r\n   OpCapability Kernel\r\n", "with `spirv-as`"),
        ("%void = OpTypeVoid", "with `spirv-as`"),
        ("// Blur\r\n#version 450\r\nvoid main() {}", "a shader in GLSL"),
        ("RWStructuredBuffer<float> x;\n[numthreads(1, 1, 1)]\nvoid blur() {}", "a shader in HLSL"),
        ("@compute @workgroup_size(1)\nfn main() {}", "a shader in WGSL"),
    ] {
        folder.write("other", text);
        folder.fail("build other", 1, words);
    }
    require!(Clang);
    folder.write("both.cl", "#ifdef GLSL\n#version 450\n#endif\nkernel void k() { oops; }");
    folder.fail("build both.cl", 1, "undeclared identifier");
    folder.write("alike.cl", "typedef int Texture2D;\nTexture2D make(void) { return oops; }");
    folder.fail("build alike.cl", 1, "undeclared identifier");
}

#[test]
fn bitcode_is_read_by_either_tool() {
    require!(Clang, Opt);
    let (folder, clang) = (Folder::new(), Tool::Clang.path().unwrap());
    for (flag, target, name) in [("-S", "spir64", "k.ll"), ("-c", "spir64", "k.bc"), ("-c", "spir", "narrow.bc")] {
        let arguments = [flag, "-target", target, "-emit-llvm", "saxpy.cl", "-o", name];
        assert!(Command::new(&clang).args(arguments).current_dir(folder.path("")).status().unwrap().success());
    }
    let expected = folder.succeed("build k.ll --emit asm");
    assert_eq!(folder.succeed("build k.bc --emit asm"), expected);
    assert!(folder.succeed("build collatz.spv k.bc --emit asm").contains("// kernel saxpy"));

    let build = |name: &str| {
        let mut command = folder.command(&format!("build {name} --emit asm"));
        let output = command.env("PATH", folder.path("")).env_remove("XEBEC_CLANG").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert!(build("k.bc").contains("LLVM bitcode, which needs llvm-dis or clang: install one"));
    symlink(clang, folder.path("clang")).unwrap();
    assert_eq!(build("k.bc"), expected);
    assert!(build("narrow.bc").contains("target triple"));
}

//! `disasm` and `asm`, with each other and with ocloc's.

use xebec_witness::{Ocloc, Tool, require};

use crate::folder::Folder;

/// Has data, symbols and relocations.
const SOURCE: &str = "
    constant int table[2] = {11, 22};
    constant int *constant rows[2] = {table, table + 1};
    kernel void k(global int *p) { p[0] = *rows[p[1]] + 12345; printf(\"%d\", p[2]); }";

/// A folder whose `z` is our binary of that source.
fn with_binary() -> Folder {
    let folder = Folder::new();
    folder.write("data.cl", SOURCE);
    folder.succeed("-file data.cl -device dg2 -exclude_ir -o z");
    assert!(!folder.zebin("z").constants.relocations.is_empty());
    folder
}

/// The files of a dump, without the symbols' sizes, which ocloc loses.
fn dump(folder: &Folder, binary: &str) -> Vec<(String, Vec<u8>)> {
    folder.succeed(&format!("disasm -file {binary} -dump dump/ -skip-asm-translation"));
    let contents = |name: &str| match name {
        "dump/.symtab" => {
            folder.text(name).lines().flat_map(|row| row.split(" size=").next().unwrap().bytes()).collect()
        }
        _ => folder.read(name),
    };
    let names = folder.outputs().into_iter().filter(|name| name.starts_with("dump/"));
    names.map(|name| (name.clone(), contents(&name))).collect()
}

#[test]
fn a_binary_comes_back_whole_and_an_edit_is_assembled() {
    require!(Clang, Iga);
    let folder = with_binary();
    folder.succeed("disasm -file z -dump new/parts");
    folder.succeed("asm -file back -dump new/parts");
    assert_eq!(folder.zebin("new/parts/back"), folder.zebin("z"));

    let (name, listing) = ("new/parts/.text.k.asm", folder.text("new/parts/.text.k.asm"));
    assert!(listing.contains("12345"));
    folder.write(name, listing.replace("12345", "12346").replace('\n', "\r\n"));
    folder.succeed("asm -file edited -dump new/parts");
    folder.succeed("disasm -file new/parts/edited");
    assert_eq!(folder.text("dump/.text.k.asm"), listing.replace("12345", "12346"));

    folder.write("new/parts/.text.k", [0xff; 8192]);
    folder.succeed("asm -file junk -dump new/parts -skip-asm-translation");
    folder.succeed("disasm -file new/parts/junk -dump junk");
    assert!(folder.path("junk/.text.k").exists() && !folder.path("junk/.text.k.asm").exists());

    folder.write(name, "frobnicate r2");
    folder.fail("asm -file bad -dump new/parts", -11, "iga64 failed");
    folder.write("dump/.symtab", "Id\n0, UNDEF\n");
    folder.fail("asm -file bad", -5151, ".symtab: line 2");
    folder.write("dump/sections.txt", folder.text("dump/sections.txt").replace(".text.k", "../k.cl"));
    folder.fail("asm -file bad", -5151, "`../k.cl` cannot be a file");
}

#[test]
fn each_program_assembles_the_others_files() {
    require!(Ocloc, Clang);
    let theirs = Ocloc::default().compile_source(SOURCE).unwrap();
    for binary in [with_binary().read("z"), theirs] {
        let [ours, mut intels] = [Folder::new(), Folder::new()];
        intels.program = Tool::Ocloc.path().unwrap();
        [&ours, &intels].iter().for_each(|folder| folder.write("z", &binary));
        let original = dump(&intels, "z");
        assert!(dump(&ours, "z") == original);
        for (assembler, other) in [(&ours, &intels), (&intels, &ours)] {
            assembler.succeed(&format!("asm -file ../back -dump {}/", other.path("dump").display()));
            Ocloc::validate(&other.read("back")).unwrap();
            assert!(dump(other, "back") == original);
        }
    }
}

#[test]
fn a_name_may_be_longer_than_a_files() {
    let folder = Folder::new();
    let kernel = |last| format!("define spir_kernel void @{}{last}() {{\n  ret void\n}}\n", "k".repeat(300));
    folder.write("long.ll", kernel(1) + &kernel(2));
    folder.succeed("-file long.ll -device dg2 -o z");
    folder.succeed("disasm -file z");
    folder.succeed("asm -file back");
    assert_eq!(folder.zebin("dump/back"), folder.zebin("z"));
}

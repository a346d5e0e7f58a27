//! Each witness accepts what is right and refuses what is wrong, so that a test which relies on it can fail.

use xebec_witness::{Ocloc, iga, llvm, require, spirv_tools};

const KERNEL: &str = "kernel void k(global float *p) { p[get_global_id(0)] = sqrt(p[0]) * SCALE; }";

#[test]
fn ocloc_compiles_and_validates() {
    require!(Ocloc);
    assert!(Ocloc::default().compile_source(KERNEL).unwrap_err().0.contains("SCALE"));
    let ocloc = Ocloc::default().options("-D SCALE=2").simd(8);
    let binary = ocloc.compile_spirv(&ocloc.source_to_spirv(KERNEL).unwrap()).unwrap();
    assert!(String::from_utf8_lossy(&binary).contains("simd_size:       8"));
    assert!(Ocloc::validate(&binary).unwrap().contains("named k"));
    assert!(Ocloc::validate(&binary[..binary.len() / 2]).is_err());
}

/// It is little more than a call of `libocloc.so`, which is also the name of a library of ours: see `scripts/run-built`.
#[test]
fn ocloc_is_intels() {
    require!(Ocloc);
    let help = xebec_witness::Tool::Ocloc.command().unwrap().arg("--help").output().unwrap().stdout;
    assert!(!help.is_empty() && !String::from_utf8_lossy(&help).contains("Xebec"));
}

#[test]
fn iga_goes_both_ways() {
    require!(Iga);
    let code = iga::assemble(iga::XE_HPG, "add (8|M0) r2.0<1>:d r3.0<1;1,0>:d 77:w", &[]).unwrap();
    assert!(iga::disassemble(iga::XE_HPG, &code, &[]).unwrap().contains("77:w"));
    assert!(iga::assemble(iga::XE_HPG, "frobnicate r2", &[]).is_err());
}

#[test]
fn clang_writes_valid_spirv_at_both_levels() {
    require!(Clang, LlvmSpirv, SpirvVal);
    let [plain, optimised] = ["-O0", "-O2"].map(|level| llvm::source_to_spirv(KERNEL, &[level, "-DSCALE=2"]).unwrap());
    assert!(optimised.len() < plain.len());
    spirv_tools::validate(&plain).unwrap();
    assert!(spirv_tools::validate(&plain[..plain.len() - 4]).is_err());
}

#[test]
fn the_assembler_writes_the_version_asked_for() {
    require!(SpirvAs);
    assert_eq!(spirv_tools::assemble("OpCapability Kernel", "1.2").unwrap()[4..8], [0, 2, 1, 0]);
    assert!(spirv_tools::assemble("OpFrobnicate", "1.2").is_err());
}

#[test]
fn llvm_verifies() {
    require!(Clang, Opt);
    llvm::verify(&llvm::source_to_text(KERNEL, &["-DSCALE=2"]).unwrap()).unwrap();
    llvm::verify("define void @f(ptr addrspace(1) %p) {\n ret void\n}").unwrap();
    assert!(llvm::verify("define i32 @f() {\n %a = add i32 %a, 1\n ret i32 %a\n}").is_err());
}

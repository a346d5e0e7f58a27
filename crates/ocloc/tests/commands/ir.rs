//! The IR that goes in, comes out, and is embedded.

use xebec_witness::{Ocloc, Tool, require, spirv_tools};

use crate::folder::Folder;

/// Stores a constant of each kind. Their defaults are for the test to fill in.
const CONSTANTS: &str = r#"
    OpCapability Addresses
    OpCapability Kernel
    OpCapability Int8
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k"
    OpDecorate %small SpecId 0
    OpDecorate %large SpecId 1
    OpDecorate %chosen SpecId 2
    %void = OpTypeVoid
    %bool = OpTypeBool
    %char = OpTypeInt 8 0
    %long = OpTypeInt 64 0
    %pointer = OpTypePointer CrossWorkgroup %long
    %signature = OpTypeFunction %void %pointer
    %small = OpSpecConstant %char SMALL
    %large = OpSpecConstant %long LARGE
    %chosen = OpSpecConstantCHOSEN %bool
    %k = OpFunction %void None %signature
    %p = OpFunctionParameter %pointer
    %entry = OpLabel
    %widened = OpUConvert %long %small
    %sum = OpIAdd %long %widened %large
    %value = OpSelect %long %chosen %sum %widened
    OpStore %p %value
    OpReturn
    OpFunctionEnd"#;

#[test]
fn specialization_reaches_both_the_code_and_the_embedded_module() {
    require!(SpirvAs);
    let folder = Folder::new();
    let module = |small, large, chosen| {
        let text = CONSTANTS.replace("SMALL", small).replace("LARGE", large).replace("CHOSEN", chosen);
        spirv_tools::assemble(&text, "1.2").unwrap()
    };
    folder.write("defaults.spv", module("1", "2", "False"));
    folder.write("wanted.spv", module("3", "21474836487", "True"));
    folder.write("given.txt", "\u{feff}0: 259\r\n\r\n2: 1 \r\n1:21474836487\r\n3: 9");
    let said = folder.succeed("-file defaults.spv -spirv_input -device dg2 -o given.bin -spec_const given.txt");
    assert!(said.contains("no specialisation constant with the id 3"));
    folder.succeed("-file wanted.spv -spirv_input -device dg2 -o wanted.bin");
    assert_eq!(folder.read("given.bin"), folder.read("wanted.bin"));
}

#[test]
fn opencl_c_gets_spirv_that_both_compilers_take() {
    require!(Ocloc, Clang, LlvmSpirv);
    let folder = Folder::new();
    folder.write(
        "rich.cl",
        "R\"===(kernel void rich(global float *p, read_only image2d_t image) {
            printf(\"%d\", intel_sub_group_shuffle(get_local_id(0), 1) > 2);
            p[get_global_id(0)] = sin(read_imagef(image, (int2)(1, 2)).x);
        })===\"",
    );
    for options in ["-w", "-g"] {
        folder.succeed(&format!("-file rich.cl -device dg2 -output_no_suffix -options {options}"));
        let (binary, spirv) = (folder.read("rich"), folder.read("rich.spv"));
        assert_eq!(folder.zebin("rich").spirv, spirv);
        Ocloc::default().compile_spirv(&spirv).unwrap();
        folder.succeed("-file rich.spv -spirv_input -device dg2 -o again");
        assert_eq!(folder.zebin("again").kernels[0].name, "rich");

        let elsewhere = Folder::new();
        elsewhere.write("rich.cl", folder.read("rich.cl"));
        elsewhere.succeed(&format!("-file rich.cl -device dg2 -o rich -options {options}"));
        assert!(elsewhere.read("rich") == binary, "{options}: the binary depends on its folder");
    }
}

#[test]
fn without_the_translator_a_binary_goes_without_its_ir() {
    require!(Clang);
    let mut folder = Folder::new();
    folder.variables = vec![("PATH", folder.path("dump")), ("XEBEC_CLANG", Tool::Clang.path().unwrap())];
    folder.fail("-file k.cl -device dg2 -spv_only", -11, "needs llvm-spirv");
    assert!(folder.succeed("-file k.cl -device dg2 -output_no_suffix").contains("neither saved nor embedded"));
    assert_eq!((Vec::from_iter(folder.outputs()), folder.zebin("k").spirv), (vec!["k".into()], Vec::new()));
}

#[test]
fn no_ir_is_saved_beside_standard_output() {
    require!(Clang);
    let printed = Folder::new().succeed("-q -file k.cl -device dg2 -output /dev/fd/1 -output_no_suffix");
    assert!(printed.starts_with("\x7fELF"));
}

#[test]
fn cl_ext_decides_the_macros() {
    require!(Clang);
    let folder = Folder::new();
    folder.write(
        "macros.cl",
        "#if defined(cl_khr_fp64) || defined(cl_intel_subgroups) || defined(__opencl_c_images)\n#error others\n#endif\n\
         #ifndef cl_khr_global_int32_base_atomics\n#error missing\n#endif\nkernel void k() {}",
    );
    for standard in ["CL1.2", "CL3.0"] {
        let line =
            format!("-file macros.cl -spv_only -llvm_text -options -cl-std={standard} -internal_options -cl-ext=");
        folder.fail(&format!("{line}-all,+all"), -11, "error: others");
        folder.fail(&format!("{line}-all"), -11, "error: missing");
        let said =
            folder.succeed(&format!("-q {line}-all -internal_options -cl-ext=+cl_khr_global_int32_base_atomics"));
        assert_eq!(said, "");
    }
}

#[test]
fn linked_modules_compile_as_llvm_input() {
    require!(Clang, LlvmSpirv, Opt);
    let folder = Folder::new();
    folder.write("caller.cl", "int twice(int); kernel void k(global int *p) { p[get_global_id(0)] = twice(p[1]); }");
    folder.write("callee.cl", "int twice(int x) { return 2 * x; }");
    folder.write("whole.cl", folder.text("caller.cl") + &folder.text("callee.cl"));
    folder.succeed("-file caller.cl -spv_only -output_no_suffix");
    folder.succeed("-file callee.cl -spv_only -llvm_bc -output_no_suffix");
    folder.succeed("link -file caller.spv -file callee.bc -out linked.bc -options -create-library");
    folder.succeed("-file linked.bc -llvm_input -device dg2 -output_no_suffix");
    folder.succeed("-file whole.cl -device dg2 -exclude_ir -o whole");
    assert_eq!(folder.zebin("linked").kernels[0].code, folder.zebin("whole").kernels[0].code);
    folder.write("cut.bc", &folder.read("linked.bc")[..200]);
    folder.fail("-file cut.bc -llvm_input -device dg2", -11, "cut.bc: llvm-dis");
}

//! Kernels that demand their own modes for denormals.

use xebec_witness::{require, spirv_tools};

use crate::folder::Folder;

/// Three kernels that share a function, which divides the first element by the second.
fn module() -> Vec<u8> {
    let mut text = String::from(
        r#"OpCapability Addresses
        OpCapability Kernel
        OpCapability DenormPreserve
        OpCapability DenormFlushToZero
        OpExtension "SPV_KHR_float_controls"
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %flush "flush"
        OpEntryPoint Kernel %keep "keep"
        OpEntryPoint Kernel %plain "plain"
        OpExecutionMode %flush DenormFlushToZero 32
        OpExecutionMode %keep DenormPreserve 32
        %void = OpTypeVoid
        %float = OpTypeFloat 32
        %pair = OpTypeVector %float 2
        %pointer = OpTypePointer CrossWorkgroup %pair
        %signature = OpTypeFunction %void %pointer
        %dividing = OpTypeFunction %pair %pair
        %divide = OpFunction %pair None %dividing
        %both = OpFunctionParameter %pair
        %start = OpLabel
        %swapped = OpVectorShuffle %pair %both %both 1 0
        %quotient = OpFDiv %pair %both %swapped
        OpReturnValue %quotient
        OpFunctionEnd"#,
    );
    for name in ["flush", "keep", "plain"] {
        text += &format!(
            "\n%{name} = OpFunction %void None %signature\n%{name}_at = OpFunctionParameter %pointer\n%{name}_start = OpLabel
            %{name}_old = OpLoad %pair %{name}_at\n%{name}_new = OpFunctionCall %pair %divide %{name}_old
            OpStore %{name}_at %{name}_new\nOpReturn\nOpFunctionEnd"
        );
    }
    spirv_tools::assemble(&text, "1.2").unwrap()
}

#[test]
fn a_kernels_demand_beats_the_option() {
    require!(SpirvAs);
    let folder = Folder::new();
    folder.write("k.spv", module());
    folder.write("k.ll", folder.succeed("opt k.spv --pass simplify"));
    let least = f32::MIN_POSITIVE;
    for (input, calls) in [("k.spv", "inline"), ("k.spv", "subroutine"), ("k.ll", "stack")] {
        for option in ["", "-cl-denorms-are-zero"] {
            folder.succeed(&format!("build {input} --calls {calls} --options={option} -o k.zebin"));
            for (kernel, flushes) in [("flush", true), ("keep", false), ("plain", !option.is_empty())] {
                // A denormal quotient, a denormal divisor, and the least normal quotient.
                for (x, y, flushed) in
                    [(least, 2.0, 0.0), (least, least / 8.0, f32::INFINITY), (4.0 * least, 4.0, least)]
                {
                    folder.write_array("in.npy", &[2], &[x, y]);
                    folder.succeed(&format!("run k.zebin --kernel {kernel} --global 1 --arg in.npy --save 0=out.npy"));
                    let expected = if flushes { flushed } else { x / y };
                    assert_eq!(
                        folder.read_array::<f32>("out.npy").1[0],
                        expected,
                        "{kernel} {calls} {option}: {x:e} / {y:e}"
                    );
                }
            }
        }
    }
}

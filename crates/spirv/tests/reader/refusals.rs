//! What is wrong or not supported is named, with its place.

use xebec_spirv::{Error, Options};
use xebec_witness::require;

use crate::assembly::{Text, assemble};

fn refusal(bytes: &[u8]) -> Error {
    xebec_spirv::read(bytes, &Options::default()).unwrap_err()
}

#[track_caller]
fn assert_says(bytes: &[u8], words: &str) {
    let message = refusal(bytes).to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

#[test]
fn an_error_gives_the_instruction_the_function_and_the_line() {
    require!(SpirvAs);
    let text = Text {
        annotations: "%file = OpString \"sums.cl\"\nOpName %helper \"helper\"",
        body: "%nothing = OpFunctionCall %void %helper %out\nOpStore %out %c1",
        functions: "%helper = OpFunction %void None %signature\n%p = OpFunctionParameter %global\n%l = OpLabel
            OpLine %file 12 5\n%bad = OpFAdd %u32 %c1 %c2\nOpReturn\nOpFunctionEnd",
        ..Text::default()
    };
    let bytes = text.bytes();
    // The instruction has five words, and two follow it.
    let expected = format!(
        "sums.cl:12:5: in function `helper`: the operation cannot make i32 from i32 and i32 (OpFAdd at byte {:#x})",
        bytes.len() - 7 * 4
    );
    assert_eq!(refusal(&bytes).to_string(), expected);
}

#[test]
fn faulty_bodies() {
    require!(SpirvAs);
    let diamond =
        "OpBranchConditional %true %a %b\n%a = OpLabel\n%x = OpCopyObject %u32 %c1\nOpBranch %b\n%b = OpLabel";
    for (body, words) in [
        (format!("{diamond}\nOpStore %out %x").as_str(), "does not dominate"),
        (&format!("{diamond}\n%y = OpPhi %u32 %x %a"), "no value for one of"),
        (&format!("{diamond}\n%y = OpPhi %u32 %x %a %x %entry"), "does not dominate"),
        ("%x = OpIAdd %u32 %x %c1", "defined before this use"),
        ("OpStore %out %true", "is i1, where i32 is needed"),
        ("%x = OpLoad %f32 %out", "declared as float"),
        ("%x = OpLoad %u32 %out Aligned 3", "not a power of two"),
        ("%x = OpExtInst %u32 %std u_max %c1 %true", "where i32 is needed"),
        ("%x = OpCompositeExtract %u32 %c1 0", "has no member 0"),
        ("%x = OpFunctionCall %void %k", "takes 1 arguments, not 0"),
        ("OpBranch %entry\n%next = OpLabel", "first block"),
        ("%next = OpLabel", "no terminator"),
        ("OpSwitch %c1 %a 2 %a 2 %a\n%a = OpLabel", "appears twice"),
        ("%x = OpExtInst %u64 %std printf %out", "printf gives i32"),
        ("%x = OpGroupIAdd %u32 %c1 Reduce %c1", "must be a work-group or a sub-group"),
        ("%x = OpGroupFAdd %u32 %c2 Reduce %c1", "cannot make i32 from (i32)"),
        ("%x = OpGroupNonUniformElect %bool %c3", "non-uniform sub-group functions"),
        ("%x = OpBitcast %u64 %k", "is a function"),
    ] {
        assert_says(&Text { body, ..Text::default() }.bytes(), words);
    }
}

#[test]
fn unsupported_types() {
    require!(SpirvAs);
    let nested: String = (1..300).map(|n| format!("%n{n} = OpTypeStruct %n{}\n", n - 1)).collect();
    for (declarations, words) in [
        ("%t = OpTypeImage %void 2D 0 0 1 0 Unknown ReadOnly", "multisampled images are not supported (OpUndef at"),
        ("%s = OpTypeQueue\n%t = OpTypeStruct %s", "which needs OpTypeQueue"),
        ("%t = OpTypePipe ReadOnly", "pipes are not supported"),
        ("%t = OpTypeInt 128 0", "integers of 128 bits"),
        ("%t = OpTypePointer StorageBuffer %u32", "storage class StorageBuffer"),
        ("%n = OpConstant %u64 0x7fffffffffffffff\n%t = OpTypeArray %u32 %n", "does not fit"),
        (&format!("%n0 = OpTypeStruct %u32\n{nested}%t = OpTypeStruct %n299"), "nested more than 255 deep"),
    ] {
        assert_says(&Text { declarations, body: "%x = OpUndef %t", ..Text::default() }.bytes(), words);
    }
}

#[test]
fn unsupported_modules() {
    require!(SpirvAs);
    let text = Text { body: "%x = OpIAdd %u32 %c1 %c1", ..Text::default() }.assembly();
    let after_entry = |line| format!("%k \"k\"\n{line}");
    for (old, new, words) in [
        ("Physical64", "Physical32", "addressing model Physical32"),
        ("OpMemoryModel Physical64 OpenCL", "OpExtension \"SPV_XYZ_new\"\nOpMemoryModel Logical GLSL450", "Vulkan"),
        ("OpCapability Kernel", "OpCapability !99999\nOpExtension \"SPV_XYZ_new\"", "unknown extension SPV_XYZ_new"),
        ("OpCapability Kernel", "OpCapability !99999", "capability number 99999"),
        ("OpCapability Kernel", "OpExtension \"SPV_XYZ_new\"", "unknown extension SPV_XYZ_new"),
        ("OpCapability Kernel", "OpExtension \"SPV_INTEL_joint_matrix\"", "unknown extension SPV_INTEL_joint_matrix"),
        ("OpEntryPoint Kernel", "OpEntryPoint GLCompute", "Vulkan"),
        (
            "%k \"k\"",
            &after_entry("OpExecutionMode %k DenormFlushToZero 16"),
            "DenormFlushToZero is not supported for 16",
        ),
        (
            "%k \"k\"",
            &after_entry("OpExecutionMode %k DenormFlushToZero 32\nOpExecutionMode %k DenormPreserve 32"),
            "contradict",
        ),
        ("%k \"k\"", &after_entry("OpExecutionMode %k RoundingModeRTZ 32"), "execution mode RoundingModeRTZ"),
        ("%k \"k\"", &after_entry("OpDecorate %x NonUniform"), "decoration NonUniform"),
        ("%k \"k\"", &after_entry("OpEntryPoint Kernel %k \"k\""), "two kernels"),
    ] {
        assert_says(&assemble(&text.replace(old, new)), words);
    }
}

#[test]
fn what_would_change_a_result_is_not_dropped() {
    require!(SpirvAs);
    let declarations = "%one = OpConstant %f32 1\n%narrow = OpSpecConstantOp %u8 UConvert %minus7
        %record = OpTypeStruct %u32\n%truths = OpTypeVector %bool 2\n%both = OpConstantComposite %truths %true %true
        %to_truths = OpTypePointer CrossWorkgroup %truths\n%to_truth = OpTypePointer CrossWorkgroup %bool
        %blank = OpVariable %to_truths CrossWorkgroup\n%filled = OpVariable %to_truths CrossWorkgroup %both";
    for (annotations, body, words) in [
        ("OpDecorate %x FPRoundingMode RTZ", "%x = OpFAdd %f32 %one %one", "rounding modes on arithmetic"),
        ("OpDecorate %x FPRoundingMode RTZ", "%x = OpExtInst %f32 %std sqrt %one", "rounding modes on arithmetic"),
        ("OpDecorate %narrow SaturatedConversion", "%x = OpUConvert %u32 %narrow", "not supported in a constant"),
        ("OpMemberDecorate %record 0 Volatile", "%x = OpUndef %record", "Volatile is not supported on a struct's"),
        ("", "%x = OpAccessChain %to_truth %blank %c1", "a pointer to an element of <2 x i1>"),
        ("", "%x = OpLoad %truths %filled", "an initial value of <2 x i1>"),
    ] {
        assert_says(&Text { annotations, declarations, body, ..Text::default() }.bytes(), words);
    }
}

#[test]
fn damaged_files() {
    require!(SpirvAs);
    let bytes = Text::default().bytes();
    let with = |place: usize, byte| [&bytes[..place], &[byte], &bytes[place + 1..]].concat();
    assert_says(b"kernel void k() {}", "not SPIR-V");
    assert_says(&bytes[..12], "inside its header");
    assert_says(&bytes[..bytes.len() - 1], "not whole words");
    assert_says(&bytes[..bytes.len() - 4], "cut short inside a function");
    assert_says(&with(5, 7), "SPIR-V 1.7");
    assert_says(&with(15, 0xff), "id bound");
    assert_says(&with(22, 0), "length of zero");
}

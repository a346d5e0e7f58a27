//! The extensions that add instructions or modes. Those that the assembler lacks are written as numbers.

use xebec_ir::{Binary, Collective, Op, Scan, Team, Unary};
use xebec_witness::{require, spirv_tools};

use crate::assembly::{Text, read, run};

fn ops(text: Text) -> Vec<Op> {
    let module = read(&text.bytes());
    let kernel = module.kernels().next().unwrap().1;
    kernel.instructions().map(|value| kernel[value].op).collect()
}

#[test]
fn long_composites() {
    require!(SpirvAs);
    let declarations = "%three = OpTypeStruct %u8\nOpTypeStructContinuedINTEL %u32\nOpTypeStructContinuedINTEL %u32
        %byte = OpConstant %u8 1
        %whole = OpConstantComposite %three %byte %c3\nOpConstantCompositeContinuedINTEL %c7
        %pointer = OpTypePointer Function %three";
    // The continuation here becomes an `OpCompositeConstructContinuedINTEL`, 0x17d0.
    let body = "%variable = OpVariable %pointer Function %whole\n%field = OpAccessChain %private %variable %c2
        %x = OpLoad %u32 %field
        %built = OpCompositeConstruct %three %byte %x\nOpSpecConstantCompositeContinuedINTEL %c2\n%y = OpCompositeExtract %u32 %built 2";
    let mut bytes = Text { declarations, body, results: "x y", ..Text::default() }.bytes();
    let stand_in = bytes.chunks_mut(4).find(|word| **word == 0x2_17cc_u32.to_le_bytes()).unwrap();
    stand_in[0] = 0xd0;
    assert_eq!(run(&read(&bytes), 2), [7, 2]);
}

#[test]
fn uniform_group_instructions() {
    require!(SpirvAs);
    let body = "%x = OpGroupIMulKHR %u32 %c3 ExclusiveScan %c7\n%y = OpGroupLogicalXorKHR %bool %c2 Reduce %true";
    let expected = [(Team::SubGroup, Scan::Exclusive, Binary::Mul), (Team::WorkGroup, Scan::Reduce, Binary::Xor)];
    let expected = expected.map(|(team, scan, op)| Op::Collective(Collective::Combine(team, scan, op)));
    assert_eq!(ops(Text { body, ..Text::default() }), expected);
}

#[test]
fn arithmetic_fence_and_kernel_attributes() {
    require!(SpirvAs);
    let text = Text {
        annotations: "OpExecutionMode %k MaxWorkgroupSizeINTEL 8 1 1\nOpExecutionMode %k NoGlobalOffsetINTEL",
        declarations: "%one = OpConstant %f32 1",
        // 0x41801 starts an `OpArithmeticFenceEXT`.
        body: "OpNop\n!0x41801 %f32 %x %one",
        ..Text::default()
    };
    assert_eq!(ops(text), [Op::Unary(Unary::ArithmeticFence)]);
}

#[test]
fn what_the_translator_declares_for_kernels() {
    require!(SpirvAs);
    let annotations = "OpExecutionMode %k VecTypeHint 0x40005";
    let text = Text { annotations, body: "%x = OpBitReverse %u32 %c3", results: "x", ..Text::default() }.assembly();
    let start = "OpCapability Matrix\nOpCapability Shader\nOpCapability !6411
        OpExtension \"SPV_INTEL_non_constant_addrspace_printf\"\n%std =";
    let module = read(&spirv_tools::assemble(&text.replace("%std =", start), "1.2").unwrap());
    assert_eq!(run(&module, 1), [0xc000_0000]);
    assert_eq!(module.kernels().next().unwrap().1.kernel.as_ref().unwrap().vector_hint.as_deref(), Some("float4"));
}

//! What instructions mean, above all those that no OpenCL C gives.

use xebec_ir::{Binary, Flags, Op, Unrolling};
use xebec_spirv::Options;
use xebec_witness::require;

use crate::assembly::{Text, read, run};

pub const ARITHMETIC: Text = Text {
    annotations: "OpDecorate %up FPRoundingMode RTP\nOpDecorate %clamped SaturatedConversion",
    declarations: "%pair = OpTypeStruct %u32 %u32\n%by = OpConstant %u8 4\n%x = OpConstant %f32 -7.5
        %y = OpConstant %f32 2",
    body: "%smod = OpSMod %u32 %minus7 %c3\n%srem = OpSRem %u32 %minus7 %c3\n%exact = OpSMod %u32 %c7 %minus7
        %fmod = OpFMod %f32 %x %y\n%fmod_bits = OpBitcast %u32 %fmod
        %sum = OpIAddCarry %pair %minus7 %c7\n%carry = OpCompositeExtract %u32 %sum 1
        %less = OpISubBorrow %pair %c7 %c3\n%borrow = OpCompositeExtract %u32 %less 1
        %signed = OpSMulExtended %pair %minus7 %c7\n%signed_high = OpCompositeExtract %u32 %signed 1
        %unsigned = OpUMulExtended %pair %minus7 %c7\n%unsigned_high = OpCompositeExtract %u32 %unsigned 1
        %shifted = OpShiftLeftLogical %u32 %c7 %by\n%field = OpBitFieldSExtract %u32 %minus7 %c2 %c2
        %no_field = OpBitFieldUExtract %u32 %minus7 %c2 %c0\n%inserted = OpBitFieldInsert %u32 %minus7 %c2 %c3 %c2
        %ones = OpBitCount %u32 %minus7\n%negated = OpSNegate %u32 %minus7\n%up = OpConvertFToS %u32 %x
        %clamped = OpConvertFToU %u32 %x\n%positive = OpSatConvertSToU %u32 %minus7",
    results: "smod srem exact fmod_bits carry borrow signed_high unsigned_high shifted field no_field inserted ones
        negated up clamped positive",
    functions: "",
};

#[test]
fn arithmetic() {
    require!(SpirvAs);
    let half = 0.5_f32.to_bits() as i32;
    let expected = [2, -1, 0, half, 1, 0, -1, 6, 112, -2, 0, -15, 30, 7, -7, 0, 0];
    assert_eq!(ARITHMETIC.run(), expected.map(|value| value as u32));
}

#[test]
fn either_byte_order_and_every_version() {
    require!(SpirvAs);
    let (bytes, expected) = (ARITHMETIC.bytes(), ARITHMETIC.run());
    let unaligned = [&[0], &bytes[..]].concat();
    assert_eq!(run(&read(&unaligned[1..]), expected.len()), expected);
    for minor in 0..=6 {
        let mut swapped: Vec<u8> = bytes.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
        swapped[6] = minor;
        assert_eq!(run(&read(&swapped), expected.len()), expected);
    }
}

pub const SPECIALIZED: Text = Text {
    annotations: "OpDecorate %count SpecId 4\nOpDecorate %flag SpecId 9",
    declarations: "%count = OpSpecConstant %u32 3\n%flag = OpSpecConstantFalse %bool
        %length = OpSpecConstantOp %u32 IMul %count %c2\n%chosen = OpSpecConstantOp %u32 Select %flag %c7 %c1
        %both = OpSpecConstantComposite %u32x2 %count %length
        %turned = OpSpecConstantOp %u32x2 VectorShuffle %both %both 3 0
        %changed = OpSpecConstantOp %u32x2 CompositeInsert %c7 %turned 1
        %squares = OpSpecConstantOp %u32x2 IMul %changed %changed
        %square = OpSpecConstantOp %u32 CompositeExtract %squares 0\n%modulo = OpSpecConstantOp %u32 SMod %minus7 %count
        %array = OpTypeArray %u32 %length\n%array_pointer = OpTypePointer Function %array",
    body: "%list = OpVariable %array_pointer Function\n%size = OpSizeOf %u32 %list",
    results: "count chosen square modulo size",
    functions: "",
};

#[test]
fn specialization_constants() {
    require!(SpirvAs);
    assert_eq!(SPECIALIZED.run(), [3, 1, 36, 2, 24]);
    let with = |specializations| xebec_spirv::read(&SPECIALIZED.bytes(), &Options { specializations });
    assert_eq!(run(&with(vec![(4, 5), (9, 1)]).unwrap(), 5), [5, 7, 100, 3, 40]);
    assert!(with(vec![(8, 0)]).unwrap_err().reason.contains("no specialisation constant with the id 8"));
}

/// A ring of two nodes: the first variable's value names the second before it is declared.
pub const LINKED: Text = Text {
    annotations: "OpDecorate %packing CPacked\n%packing = OpDecorationGroup\nOpGroupDecorate %packing %node",
    declarations: "OpTypeForwardPointer %link CrossWorkgroup\n%node = OpTypeStruct %u32 %link
        %link = OpTypePointer CrossWorkgroup %node\n%link_pointer = OpTypePointer CrossWorkgroup %link
        %first_value = OpSpecConstantComposite %node %c3 %second\n%first = OpVariable %link CrossWorkgroup %first_value
        %second_value = OpSpecConstantComposite %node %c7 %first\n%second = OpVariable %link CrossWorkgroup %second_value
        %first_next = OpSpecConstantOp %link_pointer InBoundsAccessChain %first %c1",
    body: "%a = OpLoad %link %first_next Aligned 4\n%a_node = OpLoad %node %a\n%seven = OpCompositeExtract %u32 %a_node 0
        %b = OpCompositeExtract %link %a_node 1\n%b_value = OpAccessChain %global %b %c0\n%three = OpLoad %u32 %b_value
        %size = OpSizeOf %u32 %b\n%after = OpPtrAccessChain %link %b %c1\n%distance = OpPtrDiff %u32 %b %after",
    results: "seven three size distance",
    functions: "",
};

#[test]
fn variables_that_point_to_each_other() {
    require!(SpirvAs);
    assert_eq!(LINKED.run(), [7, 3, 12, u32::MAX]);
}

/// A use stands before its definition in the file, a loop has two entries, and a dead block needs a multisampled image.
pub const TANGLED: Text = Text {
    annotations: "",
    declarations: "%wide = OpConstant %u64 0x100000000\n%image = OpTypeImage %void 2D 0 0 1 0 Unknown ReadOnly",
    body: "OpBranch %start
        %left = OpLabel\n%a = OpPhi %u32 %seed %start %d %right %c0 %dead\n%b = OpIMul %u32 %a %c2\nOpBranch %right
        %dead = OpLabel\n%picture = OpUndef %image\nOpBranch %left
        %start = OpLabel\n%seed = OpIAdd %u32 %c0 %c1\nOpSwitch %wide %left 0 %left 0x100000000 %right
        %right = OpLabel\n%c = OpPhi %u32 %b %left %seed %start\n%d = OpIAdd %u32 %c %c1
        %more = OpULessThan %bool %d %c7\nOpBranchConditional %more %left %end\n%end = OpLabel",
    results: "d",
    functions: "",
};

#[test]
fn blocks_in_any_order() {
    require!(SpirvAs);
    assert_eq!(TANGLED.run(), [11]);
}

pub const BUILT_INS: Text = Text {
    annotations: "OpDecorate %ids BuiltIn GlobalInvocationId\nOpDecorate %sizes BuiltIn GlobalSize",
    declarations: "%input = OpTypePointer Input %u64x3\n%element = OpTypePointer Input %u64
        %ids = OpVariable %input Input\n%sizes = OpVariable %input Input",
    body: "%z_pointer = OpAccessChain %element %ids %c2\n%z = OpLoad %u64 %z_pointer\n%z32 = OpUConvert %u32 %z
        %all = OpLoad %u64x3 %ids\n%one = OpIAdd %u32 %c0 %c1\n%y = OpVectorExtractDynamic %u64 %all %one
        %y32 = OpUConvert %u32 %y\n%extent = OpLoad %u64x3 %sizes\n%eight = OpIAdd %u32 %c7 %c1
        %beyond = OpVectorExtractDynamic %u64 %extent %eight\n%beyond32 = OpUConvert %u32 %beyond",
    results: "z32 y32 beyond32",
    functions: "",
};

#[test]
fn built_in_variables() {
    require!(SpirvAs);
    assert_eq!(BUILT_INS.run(), [30, 20, 1]);
}

pub const AGGREGATES: Text = Text {
    annotations: "",
    declarations: "%row = OpTypeArray %u32x2 %c2\n%record = OpTypeStruct %u8 %row\n%zero = OpConstantNull %record
        %record_pointer = OpTypePointer Function %record\n%u32x4 = OpTypeVector %u32 4",
    body: "%from = OpVariable %record_pointer Function %zero\n%to = OpVariable %record_pointer Function
        %field = OpAccessChain %private %from %c1 %c0 %c1\nOpStore %field %c3\nOpCopyMemory %to %from
        %loaded = OpLoad %record %to\n%new = OpCompositeInsert %record %c7 %loaded 1 1 0
        %low = OpCompositeExtract %u32x2 %new 1 0\n%seven = OpCompositeExtract %u32 %new 1 1 0
        %four = OpCompositeConstruct %u32x4 %c1 %low %c2\n%mixed = OpVectorShuffle %u32x2 %low %four 4 0xffffffff
        %three = OpCompositeExtract %u32 %mixed 0
        %old = OpAtomicCompareExchange %u32 %field %c1 %c0 %c0 %c2 %c3\n%now = OpAtomicIDecrement %u32 %field %c1 %c0",
    results: "seven three old now",
    functions: "",
};

#[test]
fn aggregates_as_values() {
    require!(SpirvAs);
    assert_eq!(AGGREGATES.run(), [7, 3, 3, 2]);
}

#[test]
fn flags_and_hints() {
    require!(SpirvAs);
    let body = "%sum = OpIAdd %u32 %c1 %c2\n%x = OpConvertUToF %f32 %sum\n%product = OpFMul %f32 %x %x
        %difference = OpFSub %f32 %x %x\nOpBranch %loop\n%loop = OpLabel
        OpLoopMerge %end %loop MinIterations|PartialCount 2 4\nOpBranchConditional %true %end %loop\n%end = OpLabel";
    let decorations = "OpDecorate %sum NoSignedWrap\nOpDecorate %product FPFastMathMode NotNaN|NSZ
        OpDecorate %difference NoContraction";
    let relaxed = Flags::NO_NANS | Flags::NO_SIGNED_ZEROS;
    for (mode, contract) in [("", Flags::CONTRACT), ("OpExecutionMode %k ContractionOff\n", Flags::empty())] {
        let module = read(&Text { annotations: &format!("{mode}{decorations}"), body, ..Text::default() }.bytes());
        let kernel = module.kernels().next().unwrap().1;
        let flags = |op| kernel.values.values().find(|value| value.op == Op::Binary(op)).unwrap().flags;
        let expected = [Flags::NO_SIGNED_WRAP, relaxed | contract, Flags::empty()];
        assert_eq!([Binary::Add, Binary::FMul, Binary::FSub].map(flags), expected);
        assert_eq!(kernel[kernel.layout[1]].unrolling, Unrolling::Times(4));
    }
}

#[test]
fn what_no_kernel_reaches_is_not_read() {
    require!(SpirvAs);
    let text = Text {
        declarations: "%huge = OpTypeInt 128 0\n%sampler = OpTypeSampler\n%takes = OpTypeFunction %void %sampler
            %unused = OpVariable %global CrossWorkgroup",
        functions: "%f = OpFunction %void None %takes\n%s = OpFunctionParameter %sampler\n%l = OpLabel
            %wrong = OpFAdd %huge %s %l\nOpReturn\nOpFunctionEnd",
        ..Text::default()
    };
    let module = read(&text.bytes());
    assert_eq!((module.functions.len(), module.globals.len()), (1, 0));
}

#[test]
fn long_chains_need_no_stack() {
    require!(SpirvAs);
    let step = |n: u32| format!("%v{} = OpIAdd %u32 %v{n} %c1\nOpBranch %b{n}\n%b{n} = OpLabel\n", n + 1);
    let body = format!("%v0 = OpCopyObject %u32 %c0\n{}", (0..30_000).map(step).collect::<String>());
    assert_eq!(Text { body: &body, results: "v30000", ..Text::default() }.run(), [30_000]);
}

#[test]
fn decorations_give_alignment_and_volatility() {
    require!(SpirvAs);
    let text = Text {
        annotations: "OpDecorateId %plain AlignmentId %c64\nOpDecorate %out Volatile",
        declarations: "%c64 = OpConstant %u32 64",
        body: "%plain = OpVariable %private Function\n%x = OpLoad %u32 %plain\n%y = OpLoad %u32 %out",
        results: "x y",
        ..Text::default()
    };
    let module = read(&text.bytes());
    let kernel = module.kernels().next().unwrap().1;
    assert!(kernel.values.values().any(|value| value.op == Op::Alloca { size: 4, align: 64 }));
    let accesses = kernel.values.values().filter(|value| matches!(value.op, Op::Load(_) | Op::Store(_)));
    let volatile: Vec<bool> = accesses.map(|access| access.flags.contains(Flags::VOLATILE)).collect();
    assert_eq!(volatile, [false, true, true, true]);
}

#[test]
fn a_kernel_that_only_calls_another_keeps_its_own_modes() {
    require!(SpirvAs);
    let text = Text {
        annotations: "OpEntryPoint Kernel %other \"other\"\nOpExecutionMode %other LocalSize 8 1 1",
        body: "%nothing = OpFunctionCall %void %other %out",
        functions: "%other = OpFunction %void None %signature\n%p = OpFunctionParameter %global\n%l = OpLabel
            OpReturn\nOpFunctionEnd",
        ..Text::default()
    };
    let module = read(&text.bytes());
    let sizes = module.kernels().map(|(_, function)| function.kernel.as_ref().unwrap().required_group_size);
    assert_eq!(sizes.collect::<Vec<_>>(), [None, Some([8, 1, 1])]);
}

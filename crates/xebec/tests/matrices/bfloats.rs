//! Conversions to and from bfloat16.

use xebec_isa::TARGETS;
use xebec_witness::{require, spirv_tools};

use super::*;

/// Ties, their neighbours, denormals, the largest numbers, infinities and NaNs, with both signs.
fn floats() -> Vec<u32> {
    let highs = [0, 1, 0x7f, 0x80, 0x3f80, 0x3f81, 0x3fff, 0x7f7e, 0x7f7f, 0x7f80, 0x7fc0, 0x7fff];
    let with_lows = |high: u32| [0, 1, 0x7fff, 0x8000, 0x8001, 0xffff].map(|low| high << 16 | low);
    highs.into_iter().flat_map(|high| [high, high | 0x8000]).flat_map(with_lows).collect()
}

/// Checks what each of the [`floats`] is after it has been a bfloat16.
fn check(binary: &Program, items: u32) {
    let (got, _) = run(binary, "k", [&[items], &[items]], &[&floats()], &[]);
    for (bits, got) in floats().into_iter().zip(got) {
        // Past the largest number, infinity stands for the next power of two.
        let value = |bits: u32| f64::from(f32::from_bits(bits).abs()).min(2_f64.powi(128));
        if f32::from_bits(bits).is_nan() {
            assert!(f32::from_bits(got).is_nan() && got & 0xffff == 0, "{bits:#x} gives {got:#x}");
        } else {
            let below = bits & !0xffff;
            let key = |near: u32| ((value(near) - value(bits)).abs(), near >> 16 & 1);
            assert_eq!(got, if key(below + 0x10000) < key(below) { below + 0x10000 } else { below }, "{bits:#x}");
        }
    }
}

#[test]
fn opencl_c_rounds_to_even_and_keeps_nans() {
    require!(Clang);
    let source = "kernel void k(global float *p) {
        p += 4 * get_global_id(0);
        p[3] = intel_convert_as_bfloat16_float(intel_convert_bfloat16_as_ushort(p[3]));
        vstore3(intel_convert_as_bfloat163_float3(intel_convert_bfloat163_as_ushort3(vload3(0, p))), 0, p);
    }";
    TARGETS.iter().for_each(|target| check(&ours(source, target, ""), floats().len() as u32 / 4));
}

#[test]
fn so_do_constants_and_uniforms() {
    require!(Clang);
    let round = |x: String| format!("intel_convert_as_bfloat16_float(intel_convert_bfloat16_as_ushort({x}))");
    let constant = |(at, bits): (usize, &u32)| format!("p[{at}] = {};", round(format!("as_float({bits}u)")));
    let uniforms = format!("for (int i = 0; i < {}; i++) p[i] = {};", floats().len(), round("p[i]".into()));
    for body in [floats().iter().enumerate().map(constant).collect(), uniforms] {
        let source = format!("kernel void k(global float *p) {{ {body} }}");
        TARGETS.iter().for_each(|target| check(&ours(&source, target, ""), 1));
    }
}

#[test]
fn spirv_does_too() {
    require!(SpirvAs);
    let text = format!(
        "OpCapability Kernel\nOpCapability !6115\nOpExtension \"SPV_INTEL_bfloat16_conversion\"
        OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\" %id\nOpDecorate %id BuiltIn GlobalLinearId
        %void = OpTypeVoid\n%i16 = OpTypeInt 16 0\n%i64 = OpTypeInt 64 0\n%f32 = OpTypeFloat 32
        %input = OpTypePointer Input %i64\n%id = OpVariable %input Input
        %words = OpTypeVector %i16 2\n%floats = OpTypeVector %f32 2\n%pointer = OpTypePointer CrossWorkgroup %floats
        %f = OpTypeFunction %void %pointer\n%k = OpFunction %void None %f\n%p = OpFunctionParameter %pointer
        %entry = OpLabel\n%i = OpLoad %i64 %id\n%at = OpPtrAccessChain %pointer %p %i\n%x = OpLoad %floats %at\nOpNop
        !{:#x} %words %narrow %x\nOpNop\n!{:#x} %floats %wide %narrow\nOpStore %at %wide\nOpReturn\nOpFunctionEnd",
        4 << 16 | 6116,
        4 << 16 | 6117,
    );
    let module = spirv_tools::assemble(&text, "1.0").unwrap();
    TARGETS.iter().for_each(|target| check(&ours(&module, target, ""), floats().len() as u32 / 2));
}

//! 2D blocks, split barriers and cache hints: against IGC where it has them, and as instructions of SPIR-V.

use xebec_sim::{Argument, Launch, Memory, Program};
use xebec_witness::{Ocloc, require, spirv_tools};

use crate::folder::Folder;

/// Debian's IGC has these loads only under its own names: ours, its own, the type of a unit, and how many there are.
const LOADS: [(&str, &str, &str, usize); 5] = [
    ("8b_2r32x2c", "u8_m2k32v2", "ushort", 4),
    ("16b_4r16x2c", "u16_m4k16v2", "ushort", 8),
    ("transform_8b_32r16x1c", "transform_u8_k32", "uint", 8),
    ("transform_16b_16r16x1c", "transform_u16_k16", "uint", 8),
    ("transpose_32b_16r8x1c", "transpose_u32_k8", "uint", 8),
];

/// A kernel for each of [`LOADS`], whose `body` fills `units`.
fn kernels(body: impl Fn(&str, &str, String) -> String) -> String {
    let kernel = |(index, (ours, theirs, ty, count)): (usize, (&str, &str, &str, usize))| {
        format!(
            "__attribute__((intel_reqd_sub_group_size(16))) kernel void k{index}(global uchar *m, global uint *out, int x) {{
                union {{ {ty}{count} all; {ty} each[{count}]; }} units;
                {}
                for (int i = 0; i < {count}; i++) out[i * 16 + get_local_id(0)] = units.each[i];
            }}\n",
            body(ours, theirs, format!("{ty}{count}"))
        )
    };
    LOADS.into_iter().enumerate().map(kernel).collect()
}

fn element(index: usize) -> u8 {
    ((index as u32).wrapping_mul(0x9e37_79b9) >> 24) as u8
}

fn run(binary: &[u8], kernel: &str, x: i32) -> Result<Vec<u8>, String> {
    let mut memory = Memory::new();
    let program = Program::load(&xebec_zebin::Program::read(binary).unwrap(), &mut memory).unwrap();
    let matrix: Vec<u8> = (0..128 * 20).map(element).collect();
    let [matrix, out] = [matrix, vec![0; 512]].map(|bytes| memory.create_from(&bytes).unwrap());
    let arguments = vec![Argument::Buffer(matrix), Argument::Buffer(out), Argument::Value(x.to_le_bytes().into())];
    let launch = Launch::new(kernel, &[16], arguments).with_local_size(&[16]);
    program.run(&memory, &launch).map(|_| memory.read(out)).map_err(|fault| fault.to_string())
}

#[test]
fn tiles_are_loaded_as_igc_loads_them() {
    require!(Clang, Ocloc);
    let theirs = kernels(|_, name, vector| {
        let name = format!("__builtin_IB_subgroup_block_read_flat_{name}");
        format!("{vector} {name}(long, int, int, int, int2); units.all = {name}((long)m, 95, 19, 127, (int2)(x, 9));")
    });
    let theirs = Ocloc::default().device("12.60.7").compile_source(&theirs).unwrap();
    let folder = Folder::new();
    let call = |name: &str, _: &str, _| {
        format!("intel_sub_group_2d_block_read_{name}(m, 96, 20, 128, (int2)(x, 9), units.each);")
    };
    folder.write("k.cl", kernels(call));
    folder.succeed("build k.cl --target pvc --verify -o k.bin");
    let ours = folder.read("k.bin");
    for (index, x) in (0..LOADS.len()).flat_map(|index| [(index, -4), (index, 20)]) {
        let (kernel, name) = (format!("k{index}"), LOADS[index].0);
        let expected = run(&theirs, &kernel, x).unwrap();
        assert!(expected.iter().any(|&byte| byte != 0));
        assert_eq!(run(&ours, &kernel, x).unwrap(), expected, "{name} at {x}");
    }
    assert!(run(&ours, "k0", 3).unwrap_err().contains("column 3 does not start at a multiple of 4 bytes"));

    folder.write("k.ll", folder.succeed("opt k.cl --target pvc --pass default"));
    folder.succeed("build k.ll --target pvc --verify -o again.bin");
    assert_eq!(run(&folder.read("again.bin"), "k1", 4), run(&ours, "k1", 4));
}

/// Debian's assembler lacks these instructions, so they are written as numbers.
fn module(width: u32, decorations: &str, body: &str) -> Vec<u8> {
    let constants: String = [0, 1, 2, 3, 4, 8, 16, 64].map(|n| format!("%c{n} = OpConstant %u32 {n}\n")).concat();
    let text = format!(
        "OpCapability Addresses\nOpCapability Kernel\nOpExtension \"SPV_INTEL_2d_block_io\"
        OpExtension \"SPV_INTEL_cache_controls\"\nOpExtension \"SPV_INTEL_split_barrier\"
        OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\"\nOpExecutionMode %k SubgroupSize {width}\n{decorations}
        %void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n%pair = OpTypeVector %u32 2\n{constants}%origin = OpConstantNull %pair
        %global = OpTypePointer CrossWorkgroup %u32\n%private = OpTypePointer Function %u32
        %signature = OpTypeFunction %void %global %global
        %k = OpFunction %void None %signature\n%from = OpFunctionParameter %global\n%to = OpFunctionParameter %global
        %entry = OpLabel\n%unit = OpVariable %private Function\nOpNop\n{body}\nOpReturn\nOpFunctionEnd"
    );
    spirv_tools::assemble(&text, "1.4").unwrap()
}

const TILES: &str = "!0xb1857 %c4 %c16 %c1 %c1 %from %c64 %c8 %c64 %origin %unit
    OpNop\n!0xb185b %c4 %c16 %c1 %c1 %unit %to %c64 %c8 %c64 %origin";

#[test]
fn spirv_gives_cache_policies_and_the_halves_of_a_barrier() {
    require!(SpirvAs);
    // A load that streams through L1, and a store that passes by both caches.
    let hints = "OpDecorate %from !6442 !0 !2\nOpDecorate %to !6443 !0 !0\nOpDecorate %to !6443 !1 !0";
    let body = "!0x417fe %c2 %c2 %c0\n%x = OpLoad %u32 %from\nOpNop\n!0x417ff %c2 %c2 %c0\nOpStore %to %x";
    let folder = Folder::new();
    folder.write("k.spv", module(16, hints, body));
    folder.write("tiles.spv", module(16, hints, TILES));
    let in_order = |assembly: String, words: &[&str]| {
        let places: Vec<_> = words.iter().map(|word| assembly.find(word)).collect();
        assert!(places[0].is_some() && places.is_sorted(), "{words:?}:\n{assembly}");
    };
    for target in ["dg2", "pvc"] {
        let assembly = folder.succeed(&format!("build k.spv --target {target} --verify --emit asm"));
        in_order(assembly, &["send.gtwy", ".st.ca", "sync.bar", ".uc.uc"]);
    }
    in_order(folder.succeed("build k.spv --target tgl --verify --emit asm"), &["send.gtwy", "load", "sync.bar"]);
    let assembly = folder.succeed("build tiles.spv --target pvc --verify --emit asm");
    in_order(assembly, &["load_block2d.ugm.d32.a64.st.ca", "store_block2d.ugm.d32.a64.uc.uc"]);
}

#[test]
fn tiles_that_cannot_be_moved_are_refused() {
    require!(SpirvAs);
    let folder = Folder::new();
    folder.write("k.spv", module(16, "", TILES));
    folder.fail("build k.spv", 1, "`k`: dg2 has no 2D block accesses; pvc does");
    folder.write("wide.spv", module(32, "", TILES));
    folder.fail("build wide.spv --target pvc", 1, "need `intel_reqd_sub_group_size(16)`, and the width is 32");
    folder.write("odd.spv", module(16, "", &TILES.replace("%c16 %c1", "%c16 %c3")));
    folder.fail("build odd.spv --target pvc", 1, "load of width 16, height 3 and count 1 is not supported");
}

#[test]
fn tiles_reach_the_matrix_engine_without_a_move() {
    require!(Clang);
    let source =
        "__attribute__((intel_reqd_sub_group_size(16))) kernel void k(global uchar *m, global uint *out, int x) {
        union { short8 a; int8 b; ushort words[8]; uint dwords[8]; } left, right, sums = { .b = 0 };
        for (int k = 0; k < x; k++) {
            intel_sub_group_2d_block_read_8b_8r32x1c(m, 96, 20, 128, (int2)(32 * k, 1), left.words);
            intel_sub_group_2d_block_read_transform_8b_32r16x1c(m, 96, 20, 128, (int2)(4, 8 * k), right.dwords);
            sums.b = intel_sub_group_i8_i8_matrix_mad_k32(left.a, right.b, sums.b);
        }
        intel_sub_group_2d_block_write_32b_8r16x1c(out, 64, 8, 64, 0, sums.dwords);
    }";
    let folder = Folder::new();
    folder.write("k.cl", source);
    folder.succeed("build k.cl --target pvc --verify -o k.bin");
    let at = |x: usize, y: usize| if y < 20 { i32::from(element(y * 128 + x) as i8) } else { 0 };
    let term = |row, column, k: usize| at(k, 1 + row) * at(4 + column, 8 * (k / 32) + k % 32);
    let sum = |index: usize| (0..64).map(|k| term(index / 16, index % 16, k)).sum::<i32>();
    let expected: Vec<u8> = (0..128).map(sum).flat_map(i32::to_le_bytes).collect();
    assert_eq!(run(&folder.read("k.bin"), "k", 2).unwrap(), expected);

    let assembly = folder.succeed("build k.cl --target pvc --emit asm");
    let steps = &assembly[assembly.find("load_block2d").unwrap()..assembly.find("dpas").unwrap()];
    assert!(!steps.lines().any(|line| line.contains("mov") && line.contains("(16|")), "{assembly}");
}

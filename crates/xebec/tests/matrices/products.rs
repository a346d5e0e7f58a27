//! One product of each kind and shape, by every way in.

use xebec_isa::TGL;
use xebec_witness::{iga, require, spirv_tools};

use super::*;

/// The types of the two factors and of the sums, and the rows.
type Kind = (&'static str, &'static str, &'static str, usize);

fn kinds() -> Vec<Kind> {
    let mut kinds = Vec::new();
    for rows in [1, 2, 4, 8] {
        kinds.extend([("i8", "u8", "i32", rows), ("bf16", "bf16", "f32", rows)]);
    }
    let integers = [("i8", "i8"), ("u8", "i8"), ("u8", "u8"), ("i4", "u4"), ("u4", "i4")];
    kinds.extend(integers.map(|(left, right)| (left, right, "i32", 8)));
    kinds.push(("f16", "f16", "f32", 4));
    kinds
}

fn name((left, right, sum, rows): Kind) -> String {
    format!("{left}_{right}_{sum}_{rows}")
}

fn source(kinds: &[Kind], lanes: usize, declares: bool) -> String {
    let kernel = |&kind: &Kind| {
        let (left, right, sum, rows) = kind;
        let (sign, size) = (
            |ty: &str| if ty.starts_with('u') { "u" } else { "" },
            if rows > 1 { rows.to_string() } else { String::new() },
        );
        let a = format!("{}{}{size}", sign(left), if lanes == 8 { "int" } else { "short" });
        let b = format!("{}int8", sign(right));
        let c = [("i32", "int"), ("f32", "float"), ("f16", "half"), ("bf16", "short")]
            .iter()
            .find(|it| it.0 == sum)
            .unwrap()
            .1;
        let function = format!("intel_sub_group_{left}_{right}_matrix_mad_k{}", 256 / bits(left));
        let declaration = format!("{c}{size} __attribute__((overloadable)) {function}({a}, {b}, {c}{size});\n");
        format!(
            "{}__attribute__((intel_reqd_sub_group_size({lanes}))) kernel void {}(global {a} *a, global {b} *b, global {c}{size} *c) {{
                int i = get_global_id(0);
                c[i] = {function}(a[i], b[i], c[i]);
            }}\n",
            if declares { &declaration } else { "" },
            name(kind)
        )
    };
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".to_owned() + &kinds.iter().map(kernel).collect::<String>()
}

#[track_caller]
fn check(binary: &Program, kind: Kind, lanes: usize) {
    let (left, right, sum, rows) = kind;
    let depth = 256 / bits(left);
    let [mut a, mut b, c] =
        [matrix(left, rows, depth, 1), matrix(right, lanes, depth, 2), matrix("i4", rows, lanes, 3)];
    if bits(sum) == 16 {
        a.iter_mut().chain(&mut b).flatten().for_each(|number| *number %= 4);
    }
    let places = || (0..lanes).flat_map(|lane| (0..rows).map(move |row| (row, lane)));
    let shares = pack(left, places().flat_map(|(row, lane)| a[row].chunks(depth / lanes).nth(lane).unwrap().to_vec()));
    let sums = pack(sum, places().map(|(row, lane)| c[row][lane]));
    let wanted = pack(sum, places().map(|(row, lane)| c[row][lane] + dot(&a[row], &b[lane])));
    let size = [lanes as u32];
    let (got, _) = run(binary, &name(kind), [&size, &size], &[&shares, &pack(right, b.concat()), &sums], &[]);
    assert_eq!(got, wanted, "{} for {lanes} lanes", name(kind));
}

/// What iga64 makes of a kernel's last `dpas`, without its registers and waits.
fn form(binary: &Program, kind: Kind, target: &Target) -> Vec<String> {
    let listing = iga::disassemble(target.iga_name, &binary.kernel(&name(kind)).unwrap().code, &[]).unwrap();
    let line = listing.lines().rfind(|line| line.contains("dpas")).unwrap();
    line.split_whitespace().take(6).map(|word| word.rsplit(':').next().unwrap().into()).collect()
}

#[test]
fn each_kind_is_right_and_is_the_instruction_that_igc_makes() {
    require!(Clang, Ocloc, Iga);
    for (target, lanes) in ENGINES {
        let spirv = ocloc(target, "").source_to_spirv(&source(&kinds(), lanes, true)).unwrap();
        let theirs = Program::read(&ocloc(target, "").compile_spirv(&spirv).unwrap()).unwrap();
        let binaries = [ours(source(&kinds(), lanes, false), target, ""), ours(spirv, target, ""), theirs];
        for kind in kinds() {
            binaries.iter().for_each(|binary| check(binary, kind, lanes));
            assert_eq!(form(&binaries[0], kind, target), form(&binaries[2], kind, target));
            assert!(binaries[0].kernel(&name(kind)).unwrap().execution_env.has_dpas);
        }
    }
}

#[test]
fn sums_may_have_16_bits_in_sub_groups_of_16() {
    require!(Clang);
    let kinds = [("f16", "f16", "f16", 8), ("bf16", "bf16", "bf16", 1)];
    let binary = ours(source(&kinds, 16, false), &PVC, "");
    kinds.into_iter().for_each(|kind| check(&binary, kind, 16));
}

/// The assembler may be older than the instruction, so that is given as numbers.
fn module(kind: Kind, lanes: usize, depth: usize, operands: u32) -> Vec<u8> {
    let (share, sum) = (if lanes == 8 { "%i32" } else { "%i16" }, kind.2);
    let each = |text: &str| ["a", "b", "c"].map(|matrix| text.replace('#', matrix)).concat();
    let text = format!(
        "OpCapability Kernel\nOpCapability !6236\nOpExtension \"SPV_INTEL_subgroup_matrix_multiply_accumulate\"
        OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"{}\" %lane\nOpExecutionMode %k SubgroupSize {lanes}
        OpDecorate %lane BuiltIn SubgroupLocalInvocationId
        %void = OpTypeVoid\n%i16 = OpTypeInt 16 0\n%i32 = OpTypeInt 32 0\n%f32 = OpTypeFloat 32
        %input = OpTypePointer Input %i32\n%lane = OpVariable %input Input\n%depth = OpConstant %i32 {depth}
        %ta = OpTypeVector {share} 2\n%tb = OpTypeVector %i32 8\n%tc = OpTypeVector %{sum} 2\n{}
        %f = OpTypeFunction %void %pa %pb %pc\n%k = OpFunction %void None %f\n{}%entry = OpLabel\n%i = OpLoad %i32 %lane\n{}
        !{:#x} %tc %product %depth %va %vb %vc !{operands}\nOpStore %ec %product\nOpReturn\nOpFunctionEnd",
        name(kind),
        each("%p# = OpTypePointer CrossWorkgroup %t#\n"),
        each("%# = OpFunctionParameter %p#\n"),
        each("%e# = OpPtrAccessChain %p# %# %i\n%v# = OpLoad %t# %e# Aligned 4\n") + "OpNop",
        8 << 16 | 6237,
    );
    spirv_tools::assemble(&text, "1.1").unwrap()
}

#[test]
fn spirv_has_an_instruction_for_it() {
    require!(SpirvAs);
    let kinds = [
        (("i8", "u8", "i32", 2), 0x31),
        (("u4", "i4", "i32", 2), 0xc2),
        (("f16", "f16", "f32", 2), 0xc00),
        (("bf16", "bf16", "f32", 2), 0x3000),
    ];
    for (target, lanes) in ENGINES {
        for (kind, operands) in kinds {
            check(&ours(module(kind, lanes, 256 / bits(kind.0), operands), target, ""), kind, lanes);
        }
    }
    for (depth, operands) in [(16, 0x31), (32, 0x91), (16, 0xc00), (8, 0x300)] {
        let error = try_ours(module(kinds[0].0, 8, depth, operands), &DG2, "").unwrap_err();
        assert!(
            error.contains(&format!("with K = {depth} and the operands {operands:#x}, is not supported")),
            "{error}"
        );
    }
}

#[test]
fn what_the_engine_cannot_do_is_refused_by_name() {
    require!(Clang);
    let [narrow, wide] = [8, 16].map(|lanes| source(&[("i8", "i8", "i32", 2)], lanes, true));
    for (source, target, words) in [
        (narrow.clone(), &TGL, "tgl has no matrix engine; dg2 and pvc do"),
        (wide.clone(), &DG2, "is for sub-groups of 16, as on pvc; those of dg2 are for 8"),
        (narrow.replace("size(8)", "size(16)"), &PVC, "is for sub-groups of 8, as on dg2"),
        (wide.replace("size(16)", "size(32)"), &PVC, "needs sub-groups of 16"),
        (narrow.replace("intel_reqd_sub_group_size(8)", ""), &DG2, "`intel_reqd_sub_group_size(8)`"),
        (narrow.replace("int2", "int3"), &DG2, "intel_sub_group_i8_i8_matrix_mad_k32"),
        (narrow.replace("i8_matrix", "i2_matrix"), &DG2, "intel_sub_group_i8_i2_matrix_mad_k32"),
    ] {
        let error = try_ours(source, target, "").unwrap_err();
        assert!(error.contains(words), "{error}");
    }
}

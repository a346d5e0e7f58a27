//! The container against itself, against IGC's binaries, and against the driver's decoder.

use xebec_witness::{Ocloc, require};
use xebec_zebin::*;

fn kernel(name: &str) -> Kernel {
    let pointer = PayloadArgument {
        arg_index: Some(0),
        addrmode: Some(AddressMode::Stateless),
        addrspace: Some(AddressSpace::Global),
        access_type: Some(Access::ReadWrite),
        ..PayloadArgument::new(ArgumentType::ByPointer, 32, 8)
    };
    Kernel {
        name: name.into(),
        code: (0..64).collect(),
        execution_env: ExecutionEnvironment { simd_size: 16, grf_count: 128, ..Default::default() },
        payload_arguments: vec![PayloadArgument::new(ArgumentType::GlobalIdOffset, 0, 12), pointer],
        ..Default::default()
    }
}

fn program(kernels: Vec<Kernel>) -> Program {
    Program { target: TargetNotes { product_family: 1270, ..Default::default() }, kernels, ..Default::default() }
}

fn program_with_everything() -> Program {
    let relocation = |offset, kind, symbol: &str, addend| Relocation { offset, kind, symbol: symbol.into(), addend };
    let symbol = |name: &str, section, global| Symbol { name: name.into(), section, offset: 8, size: 8, global };
    let mut first = kernel("first");
    first.relocations = vec![
        relocation(12, RelocationKind::AddressLow, "table", 0),
        relocation(28, RelocationKind::AddressHigh, "from_the_driver", 0),
    ];
    first.user_attributes.reqd_work_group_size = Some([8, 2, 1]);
    first.user_attributes.vec_type_hint = Some("float4".into());
    first.execution_env.required_work_group_size = Some([8, 2, 1]);
    first.execution_env.has_global_atomics = true;
    first.per_thread_payload_arguments =
        vec![PerThreadArgument { arg_type: PerThreadType::LocalId, offset: 0, size: 96 }];
    first.per_thread_memory_buffers = vec![MemoryBuffer {
        kind: BufferType::Scratch,
        usage: BufferUsage::Spill,
        size: 1024,
        slot: 0,
        is_simt_thread: false,
    }];
    first.argument_info = vec![ArgumentInfo {
        index: 0,
        name: "y".into(),
        address_qualifier: "__global".into(),
        access_qualifier: "NONE".into(),
        type_name: "struct point*;8".into(),
        type_qualifiers: "restrict volatile".into(),
    }];
    Program {
        constants: Data { bytes: vec![7; 16], relocations: Vec::new() },
        globals: Data { bytes: vec![0; 16], relocations: vec![relocation(8, RelocationKind::Address, "table", -4)] },
        strings: Data { bytes: b"%d items\0".to_vec(), relocations: Vec::new() },
        symbols: vec![
            symbol("entry", Section::Text(1), false),
            symbol("table", Section::Constants, true),
            symbol("cursor", Section::Globals, true),
        ],
        spirv: vec![3, 2, 0x23, 7],
        ..program(vec![first, kernel("second")])
    }
}

const ODD_NAMES: [&str; 14] = [
    "null",
    "true",
    "no",
    "12",
    "1e3",
    "~",
    "a: b",
    "a #b",
    "- x",
    "[k]",
    "it's",
    "say \"k\"",
    "größe$",
    "back\\slash ",
];

#[test]
fn what_is_written_reads_back() {
    for program in [program_with_everything(), program(Vec::new()), program(ODD_NAMES.map(kernel).into())] {
        assert_eq!(Program::read(&program.write().unwrap()).unwrap(), program);
    }
}

#[test]
fn a_binary_reads_from_any_address() {
    let shifted = [&[0], &program_with_everything().write().unwrap()[..]].concat();
    assert_eq!(Program::read(&shifted[1..]).unwrap(), program_with_everything());
}

#[test]
fn thousands_of_kernels_read_back() {
    let program = program((0..8000).map(|number| kernel(&format!("k{number}"))).collect());
    assert!(Program::read(&program.write().unwrap()).unwrap() == program);
}

#[test]
fn the_driver_decodes_ours_without_a_warning() {
    require!(Ocloc);
    for program in [program_with_everything(), program(Vec::new()), program(ODD_NAMES.map(kernel).into())] {
        let report = Ocloc::validate(&program.write().unwrap()).unwrap();
        // The validator never looks at symbols, and says so for IGC's binaries too.
        let mut warnings = report.lines().filter(|line| line.contains("DeviceBinaryFormat") || line.contains("Yaml"));
        assert!(warnings.all(|line| line.ends_with("Ignoring symbol table")), "{report}");
        for kernel in &program.kernels {
            assert!(report.contains(&format!("named {}:", kernel.name)), "{} is not in {report}", kernel.name);
        }
    }
}

#[test]
fn names_that_the_driver_would_misread_are_refused() {
    for name in ["", "two\nlines", "nul\0", "both ' and \"", "ends in \\"] {
        assert!(matches!(program(vec![kernel(name)]).write(), Err(Error::Unrepresentable(_))), "{name:?}");
    }
    assert!(program(vec![kernel("k"), kernel("k")]).write().unwrap_err().to_string().contains("two kernels named `k`"));
}

#[test]
fn igc_binaries_read_and_survive_rewriting() {
    require!(Ocloc);
    let source = "
        constant int table[4] = {11, 22, 33, 44};
        __attribute__((reqd_work_group_size(16, 1, 1)))
        kernel void k(global int *out, local float4 *staging, short n) { out[get_global_id(0)] = table[n]; }";
    let program = Program::read(&Ocloc::default().simd(16).compile_source(source).unwrap()).unwrap();
    let kernel = program.kernel("k").unwrap();
    assert_eq!(program.target.product_family, 1270);
    assert_eq!((kernel.execution_env.simd_size, kernel.parameter_count()), (16, 3));
    assert_eq!(kernel.execution_env.required_work_group_size, Some([16, 1, 1]));
    assert_eq!(kernel.argument_info[2].type_and_size(), ("short", Some(2)));
    let table = program.symbol(&kernel.relocations[0].symbol).unwrap();
    assert_eq!((table.section, program.constants.bytes[table.offset as usize + 4]), (Section::Constants, 22));

    let rewritten = program.write().unwrap();
    Ocloc::validate(&rewritten).unwrap();
    assert_eq!(Program::read(&rewritten).unwrap(), program);
}

#[test]
fn damage_is_an_error_and_never_a_panic() {
    let binary = program_with_everything().write().unwrap();
    assert_eq!(Program::read(b"kernel void k() {}"), Err(Error::NotZebin));
    assert!((0..binary.len()).all(|length| Program::read(&binary[..length]).is_err()));

    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let mut damaged = binary.clone();
        for _ in 0..random.usize(1..4) {
            damaged[random.usize(..binary.len())] = random.u8(..);
        }
        let Ok(program) = Program::read(&damaged) else { continue };
        for kernel in &program.kernels {
            let size = kernel.code.len() as u64;
            assert!(kernel.relocations.iter().all(|relocation| relocation.offset + relocation.kind.size() <= size));
        }
    }
}

#[test]
fn a_small_file_cannot_stand_for_a_huge_one() {
    let mut one = kernel("k");
    let short = Relocation { offset: 0, kind: RelocationKind::Address, symbol: "s".into(), addend: 0 };
    one.relocations = vec![short.clone(); 2000];
    one.relocations.push(Relocation { symbol: "n".repeat(1 << 20), ..short });
    let mut file = program(vec![one]).write().unwrap();
    Program::read(&file).unwrap();
    // The short name runs on into the long one.
    let end = file.windows(4).position(|window| window == b"s\0nn").unwrap() + 1;
    file[end] = b'n';
    assert!(Program::read(&file).unwrap_err().to_string().contains("far more bytes"));
}

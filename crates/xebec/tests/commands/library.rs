//! The `xebec` crate's interface.

use xebec::{ErrorKind, Options, compile};
use xebec_witness::{require, spirv_tools};

use crate::folder::{Folder, examples};

#[test]
fn it_gives_what_the_command_writes() {
    let folder = Folder::new();
    folder.succeed("build reduce.spv --simd 32 --target dg2");
    let mut options = Options::default();
    options.simd = Some(32);
    let output = compile(&folder.read("reduce.spv"), &options).unwrap();
    assert!(output.binary == folder.read("reduce.zebin") && output.log.is_empty());
}

#[test]
fn errors_say_whose_fault_they_are() {
    let spirv = std::fs::read(examples().join("saxpy.spv")).unwrap();
    let mut options = Options::default();
    assert_eq!(compile(&spirv[..100], &options).unwrap_err().kind(), ErrorKind::Input);
    options.target = Some("gen9".into());
    assert_eq!(compile(&spirv, &options).unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn specialization_constants_reach_the_code() {
    require!(SpirvAs);
    let text = "OpCapability Kernel\nOpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\"
        OpDecorate %value SpecId 3\n%void = OpTypeVoid\n%u32 = OpTypeInt 32 0\n%p = OpTypePointer CrossWorkgroup %u32
        %f = OpTypeFunction %void %p\n%value = OpSpecConstant %u32 1\n%k = OpFunction %void None %f
        %out = OpFunctionParameter %p\n%entry = OpLabel\nOpStore %out %value\nOpReturn\nOpFunctionEnd";
    let mut options = Options::default();
    options.specializations.push((3, 42));
    let folder = Folder::new();
    folder.write("k", compile(&spirv_tools::assemble(text, "1.0").unwrap(), &options).unwrap().binary);
    assert!(folder.succeed("run k --kernel k --global 1 --arg zeros:u32:1").ends_with("= 42\n"));
}

/// What the reader lets through must not trip a later stage.
#[test]
fn damaged_spirv_is_never_our_fault() {
    for name in ["collatz", "matmul", "reduce", "saxpy"] {
        let original = std::fs::read(examples().join(name).with_extension("spv")).unwrap();
        let mut built = 0;
        for seed in 0..400 {
            let (mut bytes, mut random) = (original.clone(), fastrand::Rng::with_seed(seed));
            // The low byte of a word is an id, an opcode or a small number.
            let place = random.usize(5..bytes.len() / 4) * 4;
            bytes[place] = bytes[place].wrapping_add_signed(random.i8(-6..7));
            match compile(&bytes, &Options::default()) {
                Ok(_) => built += 1,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Input, "{name}, seed {seed}: {error}"),
            }
        }
        assert!((20..380).contains(&built), "{name}: {built} were built");
    }
}

//! IGC's binaries, damaged on purpose.

use fastrand::Rng;
use xebec_isa::{Annotation, DG2, Instruction, TokenMode};
use xebec_sim::{Argument, Entry, Fault, FaultKind, Launch, Memory, Program};

use crate::support::{Device, binaries, random_dwords};

/// `binary` with only one of the kernels that take an output and an input.
fn with_only(binary: &xebec_zebin::Program, name: &str) -> xebec_zebin::Program {
    xebec_zebin::Program { kernels: vec![binary.kernel(name).unwrap().clone()], ..binary.clone() }
}

fn run(binary: &xebec_zebin::Program, entry: Entry) -> Result<(), Fault> {
    let mut memory = Memory::new();
    let mut device = Device { program: Program::load(binary, &mut memory)?, memory };
    let buffers = [device.buffer(&[0; 1024]), device.buffer(&random_dwords(256))];
    let mut launch = Launch::new(&binary.kernels[0].name, &[64], buffers.map(Argument::Buffer).into());
    (launch.options.step_limit, launch.options.entry) = (100_000, Some(entry));
    device.run(&launch).map(drop)
}

/// Takes one wait at a time out of a kernel without branches. Returns how many of the waits that `strip`
/// chooses there were, and how many removals the simulator caught.
fn strip_each(strip: impl Fn(Annotation) -> Annotation) -> (usize, usize) {
    let (mut removed, mut caught) = (0, 0);
    for binary in binaries().iter().step_by(2) {
        let mut binary = with_only(binary, "integers");
        run(&binary, Entry::DriverIds).unwrap();
        let code = binary.kernels[0].code.clone();
        for (offset, instruction) in xebec_isa::decode_all(&code, &DG2) {
            let instruction = instruction.unwrap();
            let stripped = Instruction { annotation: strip(instruction.annotation), ..instruction };
            if stripped != instruction {
                binary.kernels[0].code = code.clone();
                let mut bytes = Vec::new();
                xebec_isa::encode(&stripped, &DG2).unwrap().append_to(&mut bytes);
                binary.kernels[0].code[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
                removed += 1;
                caught +=
                    usize::from(run(&binary, Entry::DriverIds).is_err_and(|fault| fault.kind == FaultKind::Hazard));
            }
        }
    }
    (removed, caught)
}

// IGC also gives distances that an earlier wait has made needless, so not every removal is a hazard. `hazards.rs` holds
// the exact cases.
#[test]
fn removing_a_distance_is_caught() {
    let (removed, caught) = strip_each(|annotation| Annotation { distance: None, ..annotation });
    assert!(binaries().is_empty() || (removed > 100 && caught * 10 >= removed * 8), "{caught} of {removed}");
}

#[test]
fn removing_a_wait_for_a_token_is_caught() {
    let taken = |annotation: Annotation| annotation.token.filter(|token| token.mode == TokenMode::Set);
    let (removed, caught) = strip_each(|annotation| Annotation { token: taken(annotation), ..annotation });
    assert!(binaries().is_empty() || (removed > 10 && caught == removed), "{caught} of {removed}");
}

#[test]
fn damaged_code_never_panics() {
    let mut rng = Rng::with_seed(3);
    let mut kinds = std::collections::HashSet::new();
    for binary in binaries() {
        for name in ["longs", "floats", "diverges", "arrays", "shuffles", "calls"] {
            let mut binary = with_only(binary, name);
            let code = binary.kernels[0].code.clone();
            for _ in 0..150 {
                binary.kernels[0].code = code.clone();
                let instruction = rng.usize(..code.len() / 16) * 16;
                for _ in 0..rng.u8(1..4) {
                    binary.kernels[0].code[instruction + rng.usize(..16)] ^= 1 << rng.u8(..8);
                }
                kinds.extend(run(&binary, Entry::DriverIds).err().map(|fault| fault.kind));
            }
        }
    }
    let expected = [FaultKind::InvalidInstruction, FaultKind::Hazard, FaultKind::OutOfBounds, FaultKind::ControlFlow];
    assert!(binaries().is_empty() || expected.iter().all(|kind| kinds.contains(kind)), "{kinds:?}");
}

#[test]
fn damaged_metadata_is_named() {
    type Change = fn(&mut xebec_zebin::Kernel);
    let changes: [(Change, &str); 8] = [
        (|kernel| kernel.payload_arguments = vec![kernel.payload_arguments[0].clone(); 20_000], "20000 arguments"),
        (|kernel| kernel.execution_env.simd_size = 0, "a SIMD width of 0"),
        (|kernel| kernel.execution_env.grf_count = 1000, "1000 registers"),
        (|kernel| kernel.execution_env.offset_to_skip_per_thread_data_load = 4, "no instruction starts at offset 0x4"),
        (|kernel| kernel.payload_arguments[0].offset = u32::MAX, "bytes of payload"),
        (|kernel| kernel.per_thread_payload_arguments[0].size = 1 << 20, "rows of local ids"),
        (|kernel| kernel.per_thread_memory_buffers[0].size = u32::MAX, "bytes of private memory"),
        (|kernel| kernel.binding_table_indices[0].bti_value = 4000, "no index 4000"),
    ];
    let Some(binary) = binaries().first() else { return };
    for (change, words) in changes {
        let mut binary = with_only(binary, "arrays");
        change(&mut binary.kernels[0]);
        let fault = run(&binary, Entry::HardwareIds).unwrap_err();
        assert!(fault.kind == FaultKind::InvalidBinary && fault.detail.contains(words), "{fault}");
    }
}

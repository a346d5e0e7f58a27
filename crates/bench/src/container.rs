//! Has the driver's own decoder judge a binary's container, through `ocloc validate`.

use anyhow::Result;
use xebec_isa::Target;
use xebec_witness::Ocloc;
use xebec_zebin::{PerThreadType, Program};

/// The size of a register to `ocloc validate` 22.43, which unlike the driver is told of no device.
const ASSUMED_REGISTER_BYTES: u32 = 32;

/// Reads a binary that `ocloc validate` accepts.
///
/// With wider registers, it takes each axis of a SIMD16 kernel's local ids for two, and rejects more than three: in
/// IGC's binaries too. If that is its complaint, it must accept the binary with those sizes as it would have them.
pub fn validated(binary: &[u8], target: &Target) -> Result<Program> {
    let (verdict, program) = (Ocloc::validate(binary), Program::read(binary));
    match verdict {
        Ok(_) => {}
        Err(failure) if failure.0.contains("Invalid size for argument of type local_id") => {
            let mut narrowed = Program::read(binary)?;
            let kernels = narrowed.kernels.iter_mut().filter(|kernel| kernel.execution_env.simd_size == 16);
            for slot in kernels.flat_map(|kernel| &mut kernel.per_thread_payload_arguments) {
                if slot.arg_type == PerThreadType::LocalId {
                    slot.size /= target.register_bytes / ASSUMED_REGISTER_BYTES;
                }
            }
            Ocloc::validate(&narrowed.write()?)?;
        }
        Err(failure) => return Err(failure.into()),
    }
    Ok(program?)
}

#[cfg(test)]
mod tests {
    use xebec_isa::{DG2, PVC};
    use xebec_witness::require;

    use super::*;

    #[test]
    fn only_the_size_of_a_register_is_excused() {
        require!(Ocloc);
        let source = "kernel void k(global int *out) { out[get_local_id(0)] = get_local_id(2); }";
        let binary = Ocloc::default().device(PVC.ocloc_name).simd(16).compile_source(source).unwrap();
        assert!(validated(&binary, &DG2).is_err());
        let mut program = validated(&binary, &PVC).unwrap();
        program.kernels[0].per_thread_payload_arguments[0].size += PVC.register_bytes;
        assert!(validated(&program.write().unwrap(), &PVC).is_err());
    }
}

//! Sets a specialisation constant by rewriting its default in the module, so that it goes with the module through
//! either compiler, a link, or a saved object.

use opencl_sys::{CL_INVALID_SPEC_ID, CL_INVALID_VALUE, cl_int};

/// Fails with the codes of `clSetProgramSpecializationConstant`, and then changes nothing.
pub fn specialize(module: &mut Vec<u8>, id: u32, value: &[u8]) -> Result<(), cl_int> {
    let mut bits = [0; 8];
    bits.get_mut(..value.len()).ok_or(CL_INVALID_VALUE)?.copy_from_slice(value);
    let specialized = xebec_spirv::specialize(module, &[(id, u64::from_le_bytes(bits))]).or(Err(CL_INVALID_SPEC_ID))?;
    if *specialized.sizes.get(&id).ok_or(CL_INVALID_SPEC_ID)? != value.len() {
        return Err(CL_INVALID_VALUE);
    }
    *module = specialized.bytes;
    Ok(())
}

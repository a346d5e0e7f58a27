//! Pyrit's derivation of WPA keys, which is among piglit's programs.

use anyhow::bail;

use super::*;
use crate::piglit;

/// PBKDF2 with 4096 rounds of HMAC-SHA1. The program's header has the test vector of IEEE 802.11-2012, M.4.3, which
/// is given to as many work-items as fill a thread of any width.
pub fn derive_wpa_keys(program: &Program, device: &mut Device) -> Result<()> {
    const ITEMS: usize = 32;
    const STATE_BYTES: usize = 20;
    let test = piglit::tests(program)?.into_iter().find(|test| test.call.kernel == "opencl_pmk_kernel");
    let test = test.context("the program has no test vector")?;
    let (Some(Argument::Buffer(input)), Some(key)) = (test.call.arguments.first(), test.expectations.first()) else {
        bail!("the test vector has no input or no answer");
    };
    // A work-item reads four SHA-1 states, and writes two, which begin with the key.
    let arguments = vec![Argument::Buffer(input[..4 * STATE_BYTES].repeat(ITEMS)), output(ITEMS * STATE_BYTES / 2)];
    let buffers = device(&Call::new(&test.call.kernel, &[ITEMS as u32], &[ITEMS as u32], arguments))?;
    let check = |states: &[u8]| expect("the key", &ints(&states[..key.bytes.len()]), &ints(&key.bytes), 0.0);
    buffers[1].chunks(2 * STATE_BYTES).try_for_each(check)
}

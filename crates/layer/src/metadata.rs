//! What a binary of ours says of its kernels.
//!
//! The layer answers for their arguments itself, because release 22.43 of Intel's driver crashes when it is asked about
//! those of any zebin: `Kernel::getArgInfo` reads a table that only the older format fills.

use std::sync::OnceLock;

use xebec_pipeline::{Error, guard, hosted};
use xebec_zebin::{Kernel, Program};

/// `e_machine` of ELF, and its value in a zebin.
const MACHINE: std::ops::Range<usize> = 18..20;
const INTEL_GT: u16 = 205;

pub struct Metadata {
    binary: Vec<u8>,
    /// Few applications ask, so it is read only then.
    program: OnceLock<Option<Program>>,
}

impl Metadata {
    pub fn new(binary: Vec<u8>) -> Metadata {
        Metadata { binary, program: OnceLock::new() }
    }

    /// Of a binary that the application has kept, if that may be ours.
    pub fn of_given(binary: &[u8]) -> Option<Metadata> {
        (binary.get(MACHINE)? == INTEL_GT.to_le_bytes()).then(|| Metadata::new(binary.into()))
    }

    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        let read = || guard::<_, Error>(|| Ok(hosted(|| Program::read(&self.binary).ok()))).ok().flatten();
        self.program.get_or_init(read).as_ref().filter(|program| !program.target.names_generator())?.kernel(name)
    }
}

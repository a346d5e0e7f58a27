//! Reads kernel SPIR-V into Xebec's IR.
//!
//! One scan of the module (`scan`) notes names and decorations, declares types and constants, and hops over function
//! bodies. Then only the functions and variables that a kernel reaches are decoded (`program`, `body`). A declaration
//! that is faulty or not supported is remembered as such, and becomes an error only where something reached uses it.
//!
//! Whatever the input, the result is an error or a module that passes the IR's verifier.
//!
//! Section numbers in comments are those of the SPIR-V specification, version 1.6. This crate is internal to Xebec:
//! its interface may change in any release.

mod body;
mod constants;
mod decorations;
mod error;
mod kernels;
mod opcodes;
mod program;
mod scan;
mod specialize;
mod support;
mod types;
mod unit;
mod words;

pub use error::Error;
pub use specialize::{Specialized, specialize};
pub use unit::{Outlined, Unit, Words};
pub use words::is_spirv;

/// How to read a module.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Values for specialisation constants: a `SpecId`, and the bits to use in place of its default.
    pub specializations: Vec<(u32, u64)>,
}

/// Reads a module of either byte order. The kernels come first in the result, in the order of their entry points.
pub fn read(bytes: &[u8], options: &Options) -> Result<xebec_ir::Module, Error> {
    let words = Words::new(bytes)?;
    let outlined = Outlined::new(&words, options)?;
    if let Some((id, _)) = options.specializations.iter().find(|(id, _)| !outlined.has_specialization(*id)) {
        error::bail!("the module has no specialisation constant with the id {id}");
    }
    Ok(Unit::new(&outlined, &|_| false)?.finish())
}

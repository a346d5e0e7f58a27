//! The choice of compiler, for both steps of a build.

use xebec_isa::Target;
use xebec_pipeline::{Build, Error};
use xebec_runtime::{Header, Unit, link_settings, settings};

use super::ocloc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Xebec,
    /// Intel's, so that the same applications test the simulator.
    Ocloc,
}

impl Compiler {
    pub fn compile(
        self,
        target: &'static Target,
        source: &Unit,
        headers: &[Header],
        log: &mut String,
    ) -> Result<Vec<u8>, Error> {
        match self {
            Compiler::Xebec => xebec_runtime::compile(&source.bytes, headers, settings(target, &source.options)?, log),
            Compiler::Ocloc => ocloc::compile(target, source, headers, log),
        }
    }

    pub fn link(
        self,
        target: &'static Target,
        units: &[Unit],
        options: &str,
        log: &mut String,
    ) -> Result<(Vec<u8>, Option<Build>), Error> {
        if self == Compiler::Ocloc {
            return Ok((ocloc::link(target, units, options, log)?, None));
        }
        let build = xebec_runtime::link(units, &link_settings(target, units, options)?)?;
        log.push_str(&build.log);
        Ok((build.bytes()?, Some(build)))
    }
}

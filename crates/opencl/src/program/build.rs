//! Building, compiling and linking (sections 5.8.4 and 5.8.5). Each is done, and its callback called, when it returns.

use std::ffi::c_char;
use std::sync::Arc;

use opencl_sys::*;
use xebec_pipeline::{Error, ErrorKind, guard, hosted};
use xebec_runtime::{CREATE_LIBRARY, EVEN_GROUPS, Header, Unit, as_opencl_c, failure, has_option, settings};

use super::archive::Archive;
use super::executable::Executable;
use super::{Origin, Product, Program};
use crate::boundary::{In, Notify, Outcome};
use crate::context::Context;
use crate::device::Device;
use crate::object::{Object, hand_out};
use crate::{Result, ensure, lock};

/// The options of a link that choose its product.
const LIBRARY_OPTIONS: [&str; 2] = [CREATE_LIBRARY, "-enable-link-options"];

impl Program {
    /// Does one step without the lock, and records how it went. `codes` are for bad options, and for other failures.
    fn step(
        &self,
        options: &str,
        notify: Option<Notify>,
        codes: [cl_int; 2],
        work: impl FnOnce(&mut String) -> std::result::Result<Product, Error> + Send,
    ) -> Result {
        {
            let mut state = lock(&self.state);
            let is_idle = state.status != CL_BUILD_IN_PROGRESS && Arc::strong_count(&state.attachment) == 1;
            ensure(is_idle, CL_INVALID_OPERATION)?;
            (state.status, state.options) = (CL_BUILD_IN_PROGRESS, options.to_owned());
        }
        let mut log = String::new();
        let product = guard(|| hosted(|| work(&mut log)));
        let result = product.as_ref().map(drop).map_err(|error| {
            log.push_str(&format!("error: {error}\n"));
            if error.kind == ErrorKind::Options { codes[0] } else { codes[1] }
        });
        {
            let mut state = lock(&self.state);
            state.status = if result.is_ok() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
            (state.log, state.product) = (log, product.ok());
        }
        if let Some(notify) = notify {
            notify(self.handle());
        }
        result
    }

    /// The source or IL.
    fn unit(&self, options: &str) -> Result<Unit> {
        let bytes = match &self.origin {
            Origin::Source(source) => as_opencl_c(source),
            Origin::Il { specialized, .. } => lock(specialized).clone(),
            Origin::Binary(_) | Origin::Link => return Err(CL_INVALID_OPERATION),
        };
        Ok(Unit { options: options.to_owned(), bytes })
    }

    fn link(&self, units: &[Unit], options: &str, log: &mut String) -> std::result::Result<Product, Error> {
        let device = &self.context.device;
        let (bytes, build) = device.compiler.link(device.target, units, options, log)?;
        let mut executable = Executable::load(&self.context, bytes, build).map_err(failure)?;
        executable.needs_even_groups = units.iter().any(Unit::needs_even_groups);
        Ok(Product::Executable(executable.into()))
    }
}

pub fn build(program: Arc<Program>, _: Vec<Arc<Device>>, options: Option<String>, notify: Option<Notify>) -> Result {
    let options = options.unwrap_or_default();
    let codes = [CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE];
    match &program.origin {
        Origin::Binary(Product::Archive(archive)) => {
            program.step(&options, notify, codes, |log| program.link(&archive.units, &options, log))
        }
        Origin::Binary(Product::Executable(given)) => program.step(&options, notify, codes, |_| {
            settings(program.context.device.target, &options)?;
            // Loaded anew, so that its variables have their initial values.
            let executable = Executable::load(&program.context, given.bytes.clone(), None).map_err(failure)?;
            Ok(Product::Executable(executable.into()))
        }),
        _ => {
            let unit = program.unit(&options)?;
            program.step(&options, notify, codes, |log| program.link(&[unit], "", log))
        }
    }
}

pub fn compile(
    program: Arc<Program>,
    _: Vec<Arc<Device>>,
    options: Option<String>,
    headers: Vec<Arc<Program>>,
    names: In<*const c_char>,
    notify: Option<Notify>,
) -> Result {
    let options = options.unwrap_or_default();
    ensure(headers.is_empty() == names.list(0).is_none(), CL_INVALID_VALUE)?;
    let names = if headers.is_empty() { Vec::new() } else { names.strings(&vec![0; headers.len()], true)? };
    let header = |(name, header): (&Vec<u8>, &Arc<Program>)| match &header.origin {
        Origin::Source(text) => Ok((String::from_utf8_lossy(name).into_owned(), text.clone())),
        _ => Err(CL_INVALID_OPERATION),
    };
    let headers: Vec<Header> = names.iter().zip(&headers).map(header).collect::<Result<_>>()?;
    let mut unit = program.unit(&options)?;
    let device = &program.context.device;
    program.step(&options, notify, [CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE], |log| {
        match program.origin {
            Origin::Source(_) => {
                let needed_even_groups = unit.needs_even_groups();
                unit.bytes = device.compiler.compile(device.target, &unit, &headers, log)?;
                // Intel's compiler gives SPIR-V, which no longer implies them.
                if needed_even_groups && !unit.needs_even_groups() {
                    unit.options = format!("{EVEN_GROUPS} {}", unit.options);
                }
            }
            _ => drop(settings(device.target, &options)?),
        }
        Ok(Product::Archive(Archive { is_library: false, units: vec![unit] }.into()))
    })
}

pub fn link(
    context: Arc<Context>,
    _: Vec<Arc<Device>>,
    options: Option<String>,
    inputs: Vec<Arc<Program>>,
    notify: Option<Notify>,
) -> Result<Outcome> {
    ensure(!inputs.is_empty(), CL_INVALID_VALUE)?;
    let mut units = Vec::new();
    for input in &inputs {
        let Some(Product::Archive(archive)) = lock(&input.state).product.clone() else {
            return Err(CL_INVALID_OPERATION);
        };
        units.extend_from_slice(&archive.units);
    }
    let options = options.unwrap_or_default();
    let [is_library, is_open] = LIBRARY_OPTIONS.map(|option| has_option(&options, option));
    let others: Vec<&str> = options.split_whitespace().filter(|word| !LIBRARY_OPTIONS.contains(word)).collect();
    let others = others.join(" ");
    ensure(is_library || !is_open, CL_INVALID_LINKER_OPTIONS)?;
    settings(context.device.target, &others).map_err(|error| context.report(CL_INVALID_LINKER_OPTIONS, error))?;

    // The application gets the program even if the link fails, for its log.
    let program = Program::new(context, Origin::Link);
    let handle = hand_out(&program);
    let result = program.step(&options, notify, [CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE], |log| {
        if is_library {
            Ok(Product::Archive(Archive { is_library, units }.into()))
        } else {
            program.link(&units, &others, log)
        }
    });
    Ok(Outcome(handle, result))
}

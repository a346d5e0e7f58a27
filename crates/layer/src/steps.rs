//! Building, compiling and linking: what we do of each, and what is left to the driver.
//!
//! Bad arguments always go to the driver, so that the error is the one that it gives without the layer.

use std::sync::Arc;
use std::time::Instant;

use opencl_sys::{CL_INVALID_OPERATION, CL_PROGRAM_CONTEXT, CL_PROGRAM_DEVICES, cl_int};
use xebec_pipeline::{Error, guard, hosted};
use xebec_runtime::{CREATE_LIBRARY, Header, failure, has_option};

use crate::boundary::Handle;
use crate::boundary::driver::{self, Reference};
use crate::compiler::{self, Code, Object};
use crate::device::Device;
use crate::metadata::Metadata;
use crate::notice;
use crate::registry::{self, Built, State};

/// The arguments that the three calls share.
pub struct Request {
    /// `None` stands for all.
    pub devices: Option<Vec<Handle>>,
    pub options: String,
}

/// What has become of a call.
pub enum Outcome {
    /// We have done our part.
    Done,
    Failed(cl_int),
    /// The driver is to get the call as it came.
    Forward,
}

/// A build or a compilation that has started: the program is [`State::Building`].
struct Job {
    code: Code,
    /// All of the program's.
    devices: Vec<Handle>,
    is_for_all: bool,
}

impl Job {
    fn start(program: Handle, request: &Request) -> Result<Job, Outcome> {
        let code = registry::with_program(program, |record| record.code.clone()).flatten().ok_or(Outcome::Forward)?;
        let devices = driver::program_handles(program, CL_PROGRAM_DEVICES);
        let chosen = request.devices.as_ref().unwrap_or(&devices);
        if !chosen.iter().all(|device| devices.contains(device)) {
            return Err(Outcome::Forward);
        }
        let is_for_all = devices.iter().all(|device| chosen.contains(device));
        let claim = |record: &mut registry::Program| match record.state {
            State::Building => Err(Outcome::Failed(CL_INVALID_OPERATION)),
            State::Built(_) if record.kernels > 0 => Err(Outcome::Failed(CL_INVALID_OPERATION)),
            _ if record.kernels > 0 => Err(Outcome::Forward),
            _ => Ok(std::mem::replace(&mut record.state, State::Building)),
        };
        if let State::Built(before) = registry::with_program(program, claim).unwrap_or(Err(Outcome::Forward))?
            && !is_for_all
        {
            // The other devices keep their executables, which from now on the original must have.
            driver::build(program, &before.options);
        }
        Ok(Job { code, devices, is_for_all })
    }

    fn compile(&self, options: &str, headers: &[Header], log: &mut String) -> Result<Object, Error> {
        let device = Device::common(&self.devices)?;
        if !self.is_for_all {
            return Err(failure("it is built for only some of its context's devices"));
        }
        guard(|| compiler::compile(device, &self.code, options, headers, log))
    }
}

/// Links the object, and has the driver load the binary. Warnings are added to `log`.
fn load(
    context: Handle,
    devices: &[Handle],
    object: &Object,
    options: &str,
    log: &mut String,
) -> Result<(Reference, Metadata), Error> {
    let binary = guard(|| hosted(|| compiler::link(object, options, log)))?;
    let rejected = |code| failure(format!("the driver rejects our binary with the error {code}"));
    Ok((driver::load(context, devices, &binary).map_err(rejected)?, Metadata::new(binary)))
}

/// `clBuildProgram`.
pub fn build(program: Handle, request: Request) -> Outcome {
    let (start, mut log) = (Instant::now(), String::new());
    let job = match Job::start(program, &request) {
        Ok(job) => job,
        Err(outcome) => return outcome,
    };
    let loaded = job.compile(&request.options, &[], &mut log).and_then(|object| {
        let context = driver::program_handles(program, CL_PROGRAM_CONTEXT).pop().unwrap_or_default();
        load(context, &job.devices, &object, "", &mut log).inspect(|_| notice::built(object.device.product, start))
    });
    let Ok((twin, metadata)) = loaded.inspect_err(notice::fell_back) else {
        registry::set_state(program, State::Driver);
        return Outcome::Forward;
    };
    let built = Built { twin: Some(twin), options: request.options, log, metadata };
    registry::set_state(program, State::Built(built.into()));
    Outcome::Done
}

/// `clCompileProgram`. The driver is to do it too, since it is not yet known who will link. `headers` are programs,
/// with the names that include them.
pub fn compile(program: Handle, request: Request, headers: Vec<(String, Handle)>) -> Outcome {
    let job = match Job::start(program, &request) {
        Ok(job) => job,
        Err(outcome) => return outcome,
    };
    let read = |(name, header)| match registry::with_program(header, |record| record.code.clone()).flatten() {
        Some(Code::Source(text)) => Ok((name, text)),
        _ => Err(failure(format!("the header `{name}` is not a source"))),
    };
    let headers: Result<Vec<Header>, Error> = headers.into_iter().map(read).collect();
    let object = headers.and_then(|headers| job.compile(&request.options, &headers, &mut String::new()));
    registry::set_state(program, State::Object(object.into()));
    Outcome::Done
}

/// Our objects of a link's inputs, as one.
fn gather(inputs: &[Handle]) -> Result<Object, Error> {
    let object = |&input| match registry::state(input) {
        State::Object(object) => Arc::unwrap_or_clone(object),
        _ => Err(failure("an input of its link was not compiled in this process")),
    };
    let mut objects = inputs.iter().map(object);
    let mut all = objects.next().unwrap_or_else(|| Err(failure("its link has no input")))?;
    for object in objects {
        let Object { device, units } = object?;
        if device != all.device {
            return Err(failure("its objects are for different devices"));
        }
        all.units.extend(units);
    }
    Ok(all)
}

/// `clLinkProgram`. The product is a new handle, so an executable needs no twin. A library is the driver's to make.
pub fn link(context: Handle, request: &Request, inputs: &[Handle]) -> Option<Handle> {
    let is_in_context = |&input| driver::program_handles(input, CL_PROGRAM_CONTEXT) == [context];
    if has_option(&request.options, CREATE_LIBRARY) || !inputs.iter().all(is_in_context) {
        return None;
    }
    let (start, mut log) = (Instant::now(), String::new());
    let loaded = gather(inputs).and_then(|object| {
        // Our objects are for all of a context's devices, so any input knows them.
        let all = driver::program_handles(inputs[0], CL_PROGRAM_DEVICES);
        let program = load(context, request.devices.as_ref().unwrap_or(&all), &object, &request.options, &mut log);
        program.inspect(|_| notice::built(object.device.product, start))
    });
    let (program, metadata) = loaded.inspect_err(notice::fell_back).ok()?;
    let (program, built) = (program.hand_over(), Built { twin: None, options: request.options.clone(), log, metadata });
    registry::add_program(program, None, State::Built(built.into()));
    Some(program)
}

/// If the link makes a library, the state that it is to have. We keep our own objects, as a later link may be ours.
pub fn library(request: &Request, inputs: &[Handle]) -> Option<State> {
    has_option(&request.options, CREATE_LIBRARY).then(|| State::Object(gather(inputs).into()))
}

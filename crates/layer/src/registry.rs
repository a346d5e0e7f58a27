//! The programs that the application has made from source, IL or a zebin or by linking, and their kernels.
//!
//! A record goes just before the driver may free its object, so a handle that is used again never finds an old one.
//! The driver is not called under the lock, because it may call the application, and that the layer.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xebec_pipeline::Error;

use crate::boundary::Handle;
use crate::boundary::driver::Reference;
use crate::compiler::{Code, Object};
use crate::metadata::Metadata;

pub struct Program {
    /// `None` for a binary, and for the product of a link.
    pub code: Option<Code>,
    pub state: State,
    /// The application's references, and one for each kernel.
    references: usize,
    pub kernels: usize,
}

/// Where the last build, compilation or link has left a program.
#[derive(Clone, Default)]
pub enum State {
    /// The driver knows all that there is to know.
    #[default]
    Driver,
    /// We are building it.
    Building,
    /// The driver has its object or library, and this is ours, or why there is none.
    Object(Arc<Result<Object, Error>>),
    Built(Arc<Built>),
    /// The application has made it from a zebin.
    Loaded(Arc<Metadata>),
}

/// An executable of ours.
pub struct Built {
    /// `None` for the product of a link, which is itself made from our binary.
    pub twin: Option<Reference>,
    pub options: String,
    pub log: String,
    pub metadata: Metadata,
}

struct Kernel {
    program: Handle,
    references: usize,
    /// A twin's kernel keeps the original alive, as its own kernel would.
    original: Option<Reference>,
}

struct Registry {
    programs: BTreeMap<Handle, Program>,
    kernels: BTreeMap<Handle, Kernel>,
}

fn registry() -> MutexGuard<'static, Registry> {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry { programs: BTreeMap::new(), kernels: BTreeMap::new() });
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn add_program(handle: Handle, code: Option<Code>, state: State) {
    let _replaced = registry().programs.insert(handle, Program { code, state, references: 1, kernels: 0 });
}

/// `None` if the program has no record. The work must not drop a [`State`], but return it.
pub fn with_program<T>(handle: Handle, work: impl FnOnce(&mut Program) -> T) -> Option<T> {
    registry().programs.get_mut(&handle).map(work)
}

pub fn state(handle: Handle) -> State {
    with_program(handle, |program| program.state.clone()).unwrap_or_default()
}

pub fn set_state(handle: Handle, state: State) {
    with_program(handle, |program| std::mem::replace(&mut program.state, state));
}

impl State {
    /// The program that has the kernels, if that is another. It lives as long as this state.
    pub fn twin(&self) -> Option<Handle> {
        let State::Built(built) = self else { return None };
        built.twin.as_ref().map(Reference::handle)
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        match self {
            State::Built(built) => Some(&built.metadata),
            State::Loaded(metadata) => Some(metadata),
            State::Driver | State::Building | State::Object(_) => None,
        }
    }
}

pub fn retain_program(handle: Handle) {
    with_program(handle, |program| program.references += 1);
}

pub fn release_program(handle: Handle) {
    let remove_last = |Registry { programs, .. }: &mut Registry| {
        programs.get_mut(&handle)?.references -= 1;
        (programs[&handle].references == 0).then(|| programs.remove(&handle))
    };
    let _removed = remove_last(&mut registry());
}

/// Records a new kernel of the program that the application knows as `program`.
pub fn add_kernel(handle: Handle, program: Handle) {
    let attach = |record: &mut Program| {
        (record.references, record.kernels) = (record.references + 1, record.kernels + 1);
        record.state.twin().is_some()
    };
    if let Some(has_twin) = with_program(program, attach) {
        let original = has_twin.then(|| Reference::retain(program));
        let _replaced = registry().kernels.insert(handle, Kernel { program, references: 1, original });
    }
}

pub fn program_of(kernel: Handle) -> Option<Handle> {
    registry().kernels.get(&kernel).map(|kernel| kernel.program)
}

pub fn retain_kernel(handle: Handle) {
    registry().kernels.entry(handle).and_modify(|kernel| kernel.references += 1);
}

pub fn release_kernel(handle: Handle) {
    let remove_last = |Registry { kernels, .. }: &mut Registry| {
        kernels.get_mut(&handle)?.references -= 1;
        if kernels[&handle].references == 0 { kernels.remove(&handle) } else { None }
    };
    let Some(Kernel { program, original, .. }) = remove_last(&mut registry()) else { return };
    with_program(program, |program| program.kernels -= 1);
    release_program(program);
    drop(original);
}

//! A zebin that is loaded on the device.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use xebec_pipeline::Build;
use xebec_sim::{Fault, SHARED_CODE};
use xebec_zebin::SHARED_FUNCTIONS_KERNEL;

use crate::context::Context;
use crate::lock;

pub struct Executable {
    pub bytes: Vec<u8>,
    pub binary: xebec_zebin::Program,
    pub loaded: xebec_sim::Program,
    /// Whether one of its units forbids uneven work-groups. A zebin does not record that.
    pub needs_even_groups: bool,
    /// What knows the source lines, if our compiler has just made the binary.
    build: Option<Build>,
    /// The kernels that have had a warning.
    warned: Mutex<BTreeSet<Option<String>>>,
    context: Arc<Context>,
}

impl Executable {
    pub(super) fn load(context: &Arc<Context>, bytes: Vec<u8>, build: Option<Build>) -> Result<Executable, String> {
        let binary = xebec_zebin::Program::read(&bytes).map_err(|error| error.to_string())?;
        let loaded =
            xebec_sim::Program::load(&binary, &mut lock(&context.memory)).map_err(|fault| fault.to_string())?;
        let executable = Executable {
            bytes,
            binary,
            loaded,
            needs_even_groups: false,
            build,
            warned: Mutex::default(),
            context: context.clone(),
        };
        let (its, ours) = (executable.loaded.target().name, context.device.target.name);
        if its == ours { Ok(executable) } else { Err(format!("the binary is for {its}, and the device is {ours}")) }
    }

    pub fn kernel_names(&self) -> Vec<String> {
        self.binary.entry_points().map(|kernel| kernel.name.clone()).collect()
    }

    /// Tells of a fault that did not stop its kernel, unless that kernel has had a warning.
    pub fn warn_once(&self, fault: &Fault) {
        if lock(&self.warned).insert(fault.kernel.clone()) {
            let advice = "the kernel ran on with an undefined value; XEBEC_PADDING=0 stops it instead";
            self.context.tell(format_args!("warning: {}\n  {advice}", self.explain(fault)));
        }
    }

    /// The fault, with its source line where that is known.
    pub fn explain(&self, fault: &Fault) -> String {
        let place = || {
            let offset = fault.site.as_ref()?.offset;
            match offset.checked_sub(SHARED_CODE) {
                Some(offset) => self.build.as_ref()?.source_of(SHARED_FUNCTIONS_KERNEL, offset),
                None => self.build.as_ref()?.source_of(fault.kernel.as_ref()?, offset),
            }
        };
        place().map_or_else(|| fault.to_string(), |place| format!("{fault}\n  from {place}"))
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        let mut memory = lock(&self.context.memory);
        self.loaded.data().into_iter().for_each(|buffer| memory.release(buffer));
    }
}

//! Kernel objects (section 5.9).

pub mod arguments;
pub mod launch;
pub mod query;

use std::sync::{Arc, Mutex};

use opencl_sys::*;

use self::arguments::Value;
use crate::boundary::Room;
use crate::object::{Identity, hand_out, object};
use crate::program::{Attachment, Program};
use crate::{Result, ensure, lock};

pub struct Kernel {
    program: Arc<Program>,
    attachment: Attachment,
    /// Its place among the binary's kernels.
    index: usize,
    /// One for each parameter.
    values: Mutex<Vec<Option<Value>>>,
    identity: Identity,
}
object!(Kernel, CL_INVALID_KERNEL);

impl Kernel {
    fn new(program: &Arc<Program>, attachment: &Attachment, name: &str) -> Option<Arc<Kernel>> {
        let binary = &attachment.executable.binary;
        let values = Mutex::new(vec![None; binary.kernel(name)?.parameter_count()]);
        let index = binary.kernels.iter().position(|kernel| kernel.name == name)?;
        let (program, attachment) = (program.clone(), attachment.clone());
        Some(Arc::new(Kernel { program, attachment, index, values, identity: Identity::new() }))
    }

    fn metadata(&self) -> &xebec_zebin::Kernel {
        &self.attachment.executable.binary.kernels[self.index]
    }

    fn required_group(&self) -> Option<[u32; 3]> {
        self.metadata().execution_env.required_work_group_size.filter(|size| !size.contains(&0))
    }

    fn largest_group(&self) -> usize {
        xebec_sim::largest_group(self.program.context.device.target, self.metadata()) as usize
    }
}

pub fn create(program: Arc<Program>, name: Option<String>) -> Result<Arc<Kernel>> {
    Kernel::new(&program, &program.attach()?, &name.ok_or(CL_INVALID_VALUE)?).ok_or(CL_INVALID_KERNEL_NAME)
}

pub fn create_all(program: Arc<Program>, room: Room<cl_kernel>) -> Result {
    let attachment = program.attach()?;
    let names = attachment.executable.kernel_names();
    ensure(room.capacity().is_none_or(|capacity| capacity >= names.len()), CL_INVALID_VALUE)?;
    let kernels: Vec<_> = names.iter().filter_map(|name| Kernel::new(&program, &attachment, name)).collect();
    room.fill(kernels.iter().map(|kernel| hand_out(kernel).into()));
    Ok(())
}

pub fn copy(kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    let copy = Kernel::new(&kernel.program, &kernel.attachment, &kernel.metadata().name).ok_or(CL_INVALID_KERNEL)?;
    lock(&copy.values).clone_from(&lock(&kernel.values));
    Ok(copy)
}

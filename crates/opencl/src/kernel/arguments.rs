//! Setting a kernel's arguments (section 5.9.2).

use std::sync::{Arc, Weak};

use opencl_sys::*;
use xebec_sim::Argument;
use xebec_zebin::{AddressMode, AddressSpace, ArgumentType};

use super::Kernel;
use crate::boundary::Host;
use crate::memory::Memory;
use crate::memory::sampler::Sampler;
use crate::object::Handle;
use crate::{Result, ensure, lock};

/// An argument. As the specification demands, it does not keep its memory object alive.
#[derive(Clone)]
pub struct Value {
    pub argument: Argument,
    pub memory: Option<Weak<Memory>>,
}

enum Parameter {
    Buffer,
    Local,
    Image,
    Sampler,
    /// With its size, if the binary tells.
    Plain(Option<u32>),
    /// Neither declared nor used.
    Unknown,
}

/// What the binary declares, or else what its payload shows.
fn parameter(kernel: &xebec_zebin::Kernel, index: u32) -> Parameter {
    if let Some(info) = kernel.argument_info.iter().find(|info| info.index == index) {
        let (name, size) = info.type_and_size();
        let is_space = |space| {
            kernel.payload_arguments.iter().any(|slot| slot.arg_index == Some(index) && slot.addrspace == Some(space))
        };
        return match info.address_qualifier.as_str() {
            _ if name == "sampler_t" || is_space(AddressSpace::Sampler) => Parameter::Sampler,
            _ if info.access_qualifier.starts_with("__") || is_space(AddressSpace::Image) => Parameter::Image,
            "__global" | "__constant" => Parameter::Buffer,
            "__local" => Parameter::Local,
            _ => Parameter::Plain(size.filter(|&size| size > 0)),
        };
    }
    let mut slots = kernel.payload_arguments.iter().filter(|slot| slot.arg_index == Some(index));
    let kind = slots.find_map(|slot| match (slot.arg_type, slot.addrspace, slot.addrmode) {
        (ArgumentType::ByValue, ..) => Some(Parameter::Plain(None)),
        (ArgumentType::ByPointer, Some(AddressSpace::Image), _) => Some(Parameter::Image),
        (ArgumentType::ByPointer, Some(AddressSpace::Sampler), _) => Some(Parameter::Sampler),
        (ArgumentType::ByPointer, _, Some(AddressMode::SharedLocal)) => Some(Parameter::Local),
        (ArgumentType::ByPointer | ArgumentType::BufferAddress, ..) => Some(Parameter::Buffer),
        _ => None,
    });
    kind.unwrap_or(Parameter::Unknown)
}

pub fn set(kernel: Arc<Kernel>, index: cl_uint, size: usize, value: Option<Host>) -> Result {
    let metadata = kernel.metadata();
    if index as usize >= metadata.parameter_count() {
        // A binary that declares nothing does not mention the last parameters either, if they are unused.
        return ensure(metadata.argument_info.is_empty() && metadata.parameter_count() > 0, CL_INVALID_ARG_INDEX);
    }
    let context = &kernel.program.context;
    let handle =
        || ensure(size == size_of::<usize>(), CL_INVALID_ARG_SIZE).map(|()| value.map(|at| Handle(at.value())));
    let plain = |argument| Value { argument, memory: None };
    let memory = |handle: Handle, argument: fn(&Memory) -> Option<Argument>| {
        let memory = handle.object::<Memory>()?;
        context.check_same(&memory.context).or(Err(CL_INVALID_MEM_OBJECT))?;
        let argument = argument(&memory).ok_or(CL_INVALID_MEM_OBJECT)?;
        Ok::<_, cl_int>(Value { argument, memory: Some(Arc::downgrade(&memory)) })
    };
    let value = match parameter(metadata, index) {
        Parameter::Buffer => match handle()? {
            None | Some(Handle::NULL) => plain(Argument::Null),
            Some(handle) => memory(handle, |memory| memory.image.is_none().then_some(Argument::Buffer(memory.reach)))?,
        },
        Parameter::Image => {
            let handle = handle()?.ok_or(CL_INVALID_ARG_VALUE)?;
            let info = metadata.argument_info.iter().find(|info| info.index == index);
            let forbidden = match info.map(|info| info.access_qualifier.as_str()) {
                Some("__read_only") => CL_MEM_WRITE_ONLY,
                Some("__write_only") => CL_MEM_READ_ONLY,
                Some("__read_write") => CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY,
                _ => 0,
            };
            ensure(handle.object::<Memory>()?.flags & forbidden == 0, CL_INVALID_ARG_VALUE)?;
            memory(handle, |memory| memory.image.map(Argument::Image))?
        }
        Parameter::Sampler => {
            let sampler = handle()?.ok_or(CL_INVALID_ARG_VALUE)?.object::<Sampler>()?;
            context.check_same(&sampler.context).or(Err(CL_INVALID_SAMPLER))?;
            plain(Argument::Sampler(sampler.state))
        }
        Parameter::Local => {
            ensure(value.is_none(), CL_INVALID_ARG_VALUE)?;
            ensure(size > 0, CL_INVALID_ARG_SIZE)?;
            plain(Argument::Local(size.try_into().unwrap_or(u32::MAX)))
        }
        Parameter::Plain(expected) => {
            let value = value.ok_or(CL_INVALID_ARG_VALUE)?;
            ensure(size > 0 && expected.is_none_or(|expected| expected as usize == size), CL_INVALID_ARG_SIZE)?;
            plain(Argument::Value(value.read(size)))
        }
        Parameter::Unknown => plain(Argument::Null),
    };
    lock(&kernel.values)[index as usize] = Some(value);
    Ok(())
}

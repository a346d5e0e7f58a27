//! Memory objects: what buffers and images share (section 5.5).
//!
//! As on a GPU with its own memory, the bytes are on the device, and reach the host only by a command. That holds
//! for `CL_MEM_USE_HOST_PTR` too, so a missing map or unmap shows.

pub mod buffer;
pub mod image;
pub mod sampler;
pub mod texels;
pub mod transfer;
mod window;

use std::sync::{Arc, Mutex, OnceLock};

use opencl_sys::*;
use xebec_sim::{Buffer, Image};

use self::transfer::Mapping;
use crate::boundary::{Host, HostBlock, Notify, Properties};
use crate::context::Context;
use crate::device::ALIGNMENT;
use crate::info::Info;
use crate::object::{Identity, object};
use crate::queue::{Command, Order, Queue};
use crate::{Result, ensure, lock};

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const PLACEMENT: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

pub struct Memory {
    pub context: Arc<Context>,
    pub flags: cl_mem_flags,
    pub buffer: Buffer,
    /// What a kernel may touch: that, and any padding.
    pub reach: Buffer,
    pub image: Option<Image>,
    /// The buffer whose bytes this shares.
    parent: Option<Arc<Memory>>,
    /// The application's bytes, with `CL_MEM_USE_HOST_PTR`.
    host: Option<Host>,
    /// Where mappings lie otherwise.
    staging: OnceLock<HostBlock>,
    mappings: Mutex<Vec<Mapping>>,
    properties: Properties,
    identity: Identity,
}
object!(Memory, CL_INVALID_MEM_OBJECT);

impl Memory {
    fn new(context: Arc<Context>, flags: cl_mem_flags, buffer: Buffer) -> Memory {
        Memory {
            context,
            flags,
            buffer,
            reach: buffer,
            image: None,
            parent: None,
            host: None,
            staging: OnceLock::new(),
            mappings: Mutex::default(),
            properties: Properties::default(),
            identity: Identity::new(),
        }
    }

    /// An object with bytes of its own, which are still to be copied from `host`.
    fn allocate(context: Arc<Context>, flags: cl_mem_flags, size: usize, host: Option<Host>) -> Result<Memory> {
        check_flags(flags)?;
        ensure(host.is_some() == (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0), CL_INVALID_HOST_PTR)?;
        let reach = lock(&context.memory).create(size + usize::from(context.device.padding.unwrap_or(0)));
        let reach = reach.map_err(|fault| context.report(CL_MEM_OBJECT_ALLOCATION_FAILURE, fault))?;
        let mut memory = Memory::new(context, flags, reach.slice(0, size).expect("it is at least so large"));
        memory.reach = reach;
        memory.host = host.filter(|_| flags & CL_MEM_USE_HOST_PTR != 0);
        Ok(memory)
    }

    /// An object that shares some of a buffer's bytes. It inherits the flags that it leaves out, and may allow no more.
    fn share(parent: Arc<Memory>, mut flags: cl_mem_flags, offset: usize, size: usize) -> Result<Memory> {
        check_flags(flags)?;
        let (kernel, host) = (flags & KERNEL_ACCESS, flags & HOST_ACCESS);
        let kernel_fits = parent.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY) & !kernel == 0 || kernel == 0;
        let host_fits = parent.flags & HOST_ACCESS & !host == 0 || [0, CL_MEM_HOST_NO_ACCESS].contains(&host);
        ensure(flags & PLACEMENT == 0 && kernel_fits && host_fits, CL_INVALID_VALUE)?;
        for group in [KERNEL_ACCESS, HOST_ACCESS, PLACEMENT] {
            flags |= if flags & group == 0 { parent.flags & group } else { 0 };
        }
        let buffer = parent.buffer.slice(offset, size).ok_or(CL_INVALID_VALUE)?;
        let mut memory = Memory::new(parent.context.clone(), flags, buffer);
        memory.host = parent.host.map(|host| host.offset(offset));
        memory.parent = Some(parent);
        Ok(memory)
    }

    /// OpenCL 3.0 defines no property of a memory object.
    fn with_properties(mut self, properties: Properties) -> Result<Memory> {
        ensure(properties.0.len() <= 1, CL_INVALID_PROPERTY)?;
        self.properties = properties;
        Ok(self)
    }

    fn offset_in(&self, parent: &Memory) -> usize {
        (self.buffer.address() - parent.buffer.address()) as usize
    }

    /// Where the first byte is when mapped.
    fn mapped_start(&self) -> Host {
        match (self.host, &self.parent) {
            (Some(host), _) => host,
            (None, Some(parent)) => parent.mapped_start().offset(self.offset_in(parent)),
            (None, None) => self.staging.get_or_init(|| HostBlock::new(self.buffer.size(), ALIGNMENT)).start,
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.parent.is_none() {
            lock(&self.context.memory).release(self.reach);
        }
    }
}

fn check_flags(flags: cl_mem_flags) -> Result {
    let is_known = flags & !(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT) == 0;
    let is_single = |group: cl_mem_flags| (flags & group).count_ones() <= 1;
    let is_placed_once = flags & CL_MEM_USE_HOST_PTR == 0 || is_single(PLACEMENT);
    ensure(is_known && is_single(KERNEL_ACCESS) && is_single(HOST_ACCESS) && is_placed_once, CL_INVALID_VALUE)
}

pub fn add_destructor(memory: Arc<Memory>, destructor: Option<Notify>) -> Result {
    memory.identity.add_destructor(destructor)
}

pub fn info(memory: Arc<Memory>, name: cl_mem_info) -> Result<Info> {
    let parent = memory.parent.as_deref();
    Ok(match name {
        CL_MEM_TYPE => {
            Info::of(memory.image.map_or(CL_MEM_OBJECT_BUFFER, |image| xebec_runtime::image_type_code(image.kind)))
        }
        CL_MEM_FLAGS => Info::of(memory.flags),
        CL_MEM_SIZE => Info::of(memory.buffer.size()),
        CL_MEM_HOST_PTR => Info::of(memory.host.map_or(0, Host::address)),
        CL_MEM_MAP_COUNT => Info::of(lock(&memory.mappings).len() as cl_uint),
        CL_MEM_REFERENCE_COUNT => Info::references(&*memory),
        CL_MEM_CONTEXT => Info::object(&*memory.context),
        CL_MEM_ASSOCIATED_MEMOBJECT => parent.map_or_else(Info::null, Info::object),
        CL_MEM_OFFSET => Info::of(parent.map_or(0, |parent| memory.offset_in(parent))),
        CL_MEM_USES_SVM_POINTER => Info::flag(false),
        CL_MEM_PROPERTIES => Info::list(&memory.properties.0),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// With one device, there is nowhere to move them.
pub fn migrate(queue: Arc<Queue>, objects: Vec<Arc<Memory>>, flags: cl_mem_migration_flags, order: Order) -> Result {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    ensure(!objects.is_empty() && flags & !known == 0, CL_INVALID_VALUE)?;
    objects.iter().try_for_each(|memory| queue.context.check_same(&memory.context))?;
    Command::new(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, order)?.submit(|| Ok(()))
}

//! A whole launch: its arguments and variables, the index space, and barriers.

use std::rc::Rc;

use super::item::{Item, Pause};
use super::loader::Memory;
use super::memory::Region;
use super::races::Races;
use super::registers::Prepared;
use super::{Argument, Fault, Launch};
use crate::{Function, FunctionId, GlobalId, Module, Op, Position, Query, Scope, Table};

/// The most work-items in a group.
const MAX_GROUP_SIZE: u64 = 1 << 16;

/// Runs `kernel`, which need not be in `module`, and gives the number of instructions executed. Buffers hold what
/// was written to them, even after a fault.
pub fn run(module: &Module, kernel: &Function, launch: &Launch, arguments: &mut [Argument]) -> Result<u64, Fault> {
    let refuse =
        |reason| Fault { reason, function: kernel.name.clone(), work_item: None, position: Position::default() };
    let mut shared = Shared::new(module, kernel, launch, arguments).map_err(refuse)?;
    let fresh_local = shared.local.clone();
    let counts = std::array::from_fn(|axis| launch.global_size[axis].div_ceil(launch.local_size[axis]));
    let outcome = ids(counts).try_for_each(|group| {
        shared.local.clone_from(&fresh_local);
        shared.races.start_group();
        run_group(&mut shared, group)
    });
    // The buffers were the first objects.
    let buffers = arguments.iter_mut().filter(|argument| matches!(argument, Argument::Buffer(_)));
    buffers.zip(shared.global.objects).for_each(|(argument, object)| *argument = Argument::Buffer(object.bytes));
    outcome.map(|()| shared.steps)
}

fn ids([x, y, z]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..z).flat_map(move |k| (0..y).flat_map(move |j| (0..x).map(move |i| [i, j, k])))
}

fn run_group(shared: &mut Shared, group: [u32; 3]) -> Result<(), Fault> {
    let launch = shared.launch;
    let size = std::array::from_fn(|axis| {
        launch.local_size[axis].min(launch.global_size[axis] - group[axis] * launch.local_size[axis])
    });
    let mut items: Vec<Item> =
        ids(size).map(|local| Item::new(shared, Place { group, local, size })).collect::<Result<_, _>>()?;
    loop {
        let mut of_group = None;
        for sub_group in items.chunks_mut(launch.sub_group_size as usize) {
            let pause = loop {
                let mut of_sub_group = None;
                for item in &mut *sub_group {
                    let pause = item.run(shared)?;
                    agree(shared, item, &mut of_sub_group, pause)?;
                }
                match of_sub_group {
                    Some(Pause::Barrier(Scope::SubGroup, ..)) => shared.races.pass_barrier(),
                    other => break other.unwrap_or(Pause::Finished),
                }
            };
            agree(shared, &sub_group[0], &mut of_group, pause)?;
        }
        if of_group == Some(Pause::Finished) {
            return Ok(());
        }
        shared.races.pass_barrier();
    }
}

fn agree(shared: &Shared, item: &Item, first: &mut Option<Pause>, pause: Pause) -> Result<(), Fault> {
    if *first.get_or_insert(pause) == pause {
        return Ok(());
    }
    Err(item.fault(shared, "not all work-items reach the same barrier".into()))
}

/// Where a work-item is in the index space.
#[derive(Clone, Copy)]
pub(super) struct Place {
    group: [u32; 3],
    local: [u32; 3],
    /// Of this group.
    size: [u32; 3],
}

impl Place {
    pub fn global_id(self, launch: &Launch) -> [u32; 3] {
        std::array::from_fn(|axis| self.without_offset(launch)[axis].wrapping_add(launch.global_offset[axis]))
    }

    fn without_offset(self, launch: &Launch) -> [u32; 3] {
        std::array::from_fn(|axis| self.group[axis] * launch.local_size[axis] + self.local[axis])
    }

    pub fn answer(self, launch: &Launch, query: Query) -> u32 {
        let linear = |id: [u32; 3], size: [u32; 3]| {
            (0..3).rev().fold(0_u32, |sum, axis| sum.wrapping_mul(size[axis]).wrapping_add(id[axis]))
        };
        let (width, index, count) =
            (launch.sub_group_size, linear(self.local, self.size), self.size.iter().product::<u32>());
        match query {
            Query::LocalId(axis) => self.local[axis as usize],
            Query::GroupId(axis) => self.group[axis as usize],
            Query::GlobalId(axis) => self.global_id(launch)[axis as usize],
            Query::LocalSize(axis) => self.size[axis as usize],
            Query::EnqueuedLocalSize(axis) => launch.local_size[axis as usize],
            Query::GlobalSize(axis) => launch.global_size[axis as usize],
            Query::GlobalOffset(axis) => launch.global_offset[axis as usize],
            Query::GroupCount(axis) => launch.global_size[axis as usize].div_ceil(launch.local_size[axis as usize]),
            Query::WorkDimensions => launch.dimensions,
            Query::GlobalLinearId => linear(self.without_offset(launch), launch.global_size),
            Query::LocalLinearId => index,
            // There is no such buffer here, so an access to it is a fault.
            Query::PrintfBufferLow | Query::PrintfBufferHigh => 0,
            Query::MaxSubGroupSize => width,
            Query::SubGroupLocalId => index % width,
            Query::SubGroupId => index / width,
            Query::SubGroupSize => width.min(count - index / width * width),
            Query::SubGroupCount => count.div_ceil(width),
            Query::EnqueuedSubGroupCount => launch.local_size.iter().product::<u32>().div_ceil(width),
        }
    }
}

/// What all work-items share.
pub(super) struct Shared<'a> {
    pub module: &'a Module,
    pub launch: &'a Launch,
    pub kernel: Rc<Prepared<'a>>,
    pub global: Region,
    /// The running group's.
    pub local: Region,
    /// What each work-item starts with.
    pub private: Region,
    pub races: Races,
    /// The address of each segment.
    pub segments: [u64; 2],
    /// Each parameter's value.
    pub argument_slots: Vec<Vec<u64>>,
    /// What the host set for each parameter.
    argument_bytes: Vec<Vec<u8>>,
    /// How far each pointer parameter is from the start of its surface.
    buffer_offsets: Vec<u64>,
    addresses: Table<GlobalId, u64>,
    functions: Table<FunctionId, Option<Rc<Prepared<'a>>>>,
    steps: u64,
}

impl<'a> Shared<'a> {
    fn new(
        module: &'a Module,
        kernel: &'a Function,
        launch: &'a Launch,
        arguments: &[Argument],
    ) -> Result<Self, String> {
        let group_size = launch.local_size.iter().fold(1_u64, |product, &size| product.saturating_mul(size.into()));
        if !(1..=MAX_GROUP_SIZE).contains(&group_size) || launch.sub_group_size == 0 {
            return Err(format!("a group must have 1 to {MAX_GROUP_SIZE} work-items, and a sub-group at least one"));
        }
        if arguments.len() != kernel.parameters.len() {
            return Err(format!("it takes {} arguments, not {}", kernel.parameters.len(), arguments.len()));
        }
        let mut memory = Memory {
            global: Region::global(launch.junk),
            local: Region::with_frame("local", launch.lowered.local_size, launch.junk)?,
            private: if launch.lowered.uses_stack {
                Region::stack(launch.lowered.private_size, launch.junk)?
            } else {
                Region::with_frame("private", launch.lowered.private_size, launch.junk)?
            },
        };
        let (argument_slots, argument_bytes) = memory.add_arguments(module, kernel, arguments)?.into_iter().unzip();
        let segments = memory.add_segments(launch)?;
        let addresses = memory.add_variables(module)?;
        // As the driver does, start a surface at the allocation only for a kernel that asks how far away that is.
        let mut buffer_offsets = vec![0; arguments.len()];
        for value in kernel.instructions() {
            if let Op::BufferOffset(parameter) = kernel[value].op
                && let Argument::Within { offset, .. } = arguments[usize::from(parameter)]
            {
                buffer_offsets[usize::from(parameter)] = offset.into();
            }
        }
        let kernel = Rc::new(Prepared::new(kernel, &module.aggregates, &addresses, 0, launch.junk_bits())?);
        let (Memory { global, local, private }, functions) = (memory, Table::filled(module.functions.len(), None));
        Ok(Self {
            module,
            launch,
            kernel,
            global,
            local,
            private,
            races: Races::default(),
            segments,
            argument_slots,
            argument_bytes,
            buffer_offsets,
            addresses,
            functions,
            steps: 0,
        })
    }

    pub fn prepared(&mut self, id: FunctionId) -> Result<Rc<Prepared<'a>>, String> {
        if let Some(prepared) = &self.functions[id] {
            return Ok(prepared.clone());
        }
        let frame_size = self.launch.lowered.frame_sizes.iter().find(|entry| entry.0 == id).map_or(0, |entry| entry.1);
        let prepared = Prepared::new(
            &self.module.functions[id],
            &self.module.aggregates,
            &self.addresses,
            frame_size,
            self.launch.junk_bits(),
        )?;
        Ok(self.functions[id].insert(Rc::new(prepared)).clone())
    }

    pub fn count_step(&mut self) -> Result<(), String> {
        self.steps += 1;
        if self.steps > self.launch.step_limit {
            return Err(format!("the launch has passed its limit of {} steps", self.launch.step_limit));
        }
        Ok(())
    }

    pub fn argument_bytes(&self, parameter: u16, offset: u32) -> &[u8] {
        self.argument_bytes.get(usize::from(parameter)).and_then(|bytes| bytes.get(offset as usize..)).unwrap_or(&[])
    }

    pub fn buffer_offset(&self, parameter: u16) -> u64 {
        self.buffer_offsets[usize::from(parameter)]
    }

    pub fn surface_start(&self, parameter: u16) -> u64 {
        self.argument_slots[usize::from(parameter)][0] - self.buffer_offset(parameter)
    }
}

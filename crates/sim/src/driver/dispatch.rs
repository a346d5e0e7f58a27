//! The shape of a launch: work-groups, threads, local ids and the entry point.

use std::ops::Range;

use xebec_isa::Target;
use xebec_zebin::{BufferType, Kernel, PerThreadType};

use super::{arguments, implicit};
use crate::fault::{Fault, invalid_binary, invalid_launch};
use crate::image::{Image, Sampler};
use crate::launch::{Entry, Launch};
use crate::memory::Buffer;

/// The orders, fastest dimension first, in which hardware can make local ids (NEO, `hw_walk_order.h`).
const WALK_ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];
/// The most work-items of a group whose size is left to the driver.
const DEFAULT_GROUP_SIZE: u32 = 256;
/// Limits that keep a damaged binary from exhausting the host. Each is at or above what the driver accepts.
const MOST_PAYLOAD_BYTES: u32 = 64 << 10;
const MOST_PAYLOAD_SLOTS: usize = 16 << 10;
const MOST_PRIVATE_BYTES: u64 = 4 << 20;

/// What the driver gives the hardware for one launch, or for those of its work-groups that have one size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dispatch {
    /// Work-items in a thread.
    pub simd_size: u32,
    /// Work-items in a group.
    pub local_size: [u32; 3],
    /// The local size that the host asked for. Groups at the far edges of a non-uniform launch are smaller.
    pub enqueued_local_size: [u32; 3],
    /// Work-groups in the launch.
    pub group_count: [u32; 3],
    /// The ids of those that this dispatch runs.
    pub groups: [Range<u32>; 3],
    /// Threads in a group.
    pub thread_count: u32,
    /// The channels that are on in a group's last thread.
    pub last_thread_mask: u32,
    /// The dimensions, fastest first, in which work-items fill the threads' channels.
    pub walk_order: [usize; 3],
    /// Who makes the local ids. `None` if the kernel uses none.
    pub entry: Option<Entry>,
    /// Where threads start, in bytes from the start of the code.
    pub entry_offset: u32,
    /// The cross-thread payload, inline data included.
    pub cross_thread: Vec<u8>,
    /// The leading bytes of `cross_thread` that travel in the dispatch command and arrive in a register.
    pub inline_size: usize,
    /// Each thread's local ids: for each dimension that it uses, 16 bits a channel, padded to whole registers.
    pub local_ids: Vec<Vec<u8>>,
    /// The record of implicit arguments, or nothing if the kernel does not ask for it.
    pub implicit_arguments: Vec<u8>,
    /// The table that the record leads to: like `local_ids`, but always of three dimensions.
    pub local_id_table: Vec<u8>,
    /// The binding table: each index, and its buffer unless the argument is null.
    pub bindings: Vec<(u32, Option<Buffer>)>,
    /// The images of the binding table, each with its index.
    pub images: Vec<(u32, Image)>,
    /// The sampler states, each with its index.
    pub samplers: Vec<(u32, Sampler)>,
    /// Bytes of shared local memory for each group.
    pub local_memory_size: u32,
    /// Bytes of private memory for each thread.
    pub private_size: u32,
    /// Bytes of scratch memory for each thread.
    pub scratch_size: u32,
    /// Whether private and scratch memory are stacks.
    pub has_stack: bool,
    /// Whether each group is given a barrier.
    pub has_barrier: bool,
    /// Whether the kernel is given a `printf` buffer.
    pub has_printf: bool,
}

impl Dispatch {
    /// The one to eight dispatches of a launch: the driver makes one for each size of group (NEO,
    /// `DispatchInfoBuilder`).
    pub(super) fn all(target: &Target, kernel: &Kernel, launch: &Launch) -> Result<Vec<Dispatch>, Fault> {
        check_environment(target, kernel)?;
        let (global, enqueued) = (launch.global_size, local_size(target, kernel, launch)?);
        let corner = |edges: usize| {
            std::array::from_fn(|dimension| {
                let (whole, rest) = (global[dimension] / enqueued[dimension], global[dimension] % enqueued[dimension]);
                match edges >> dimension & 1 {
                    0 => (0..whole, enqueued[dimension]),
                    _ => (whole..whole + u32::from(rest > 0), rest),
                }
            })
        };
        let is_empty = global.contains(&0);
        let is_needed = |part: &[(Range<u32>, u32); 3]| is_empty || part.iter().all(|(groups, _)| !groups.is_empty());
        let parts = (0..if is_empty { 1 } else { 8 }).map(corner).filter(is_needed);
        parts.map(|part| Dispatch::new(target, kernel, launch, enqueued, part)).collect()
    }

    /// `part` has the groups' ids and size in each dimension.
    fn new(
        target: &Target,
        kernel: &Kernel,
        launch: &Launch,
        enqueued_local_size: [u32; 3],
        part: [(Range<u32>, u32); 3],
    ) -> Result<Dispatch, Fault> {
        let environment = &kernel.execution_env;
        let simd_size = environment.simd_size;
        let local_size = part.each_ref().map(|&(_, size)| size);
        let items: u32 = local_size.iter().product();
        let mut dispatch = Dispatch {
            simd_size,
            local_size,
            enqueued_local_size,
            group_count: std::array::from_fn(|axis| launch.global_size[axis].div_ceil(enqueued_local_size[axis])),
            groups: part.map(|(groups, _)| groups),
            thread_count: items.div_ceil(simd_size),
            last_thread_mask: u32::MAX >> (31 - (items - 1) % simd_size),
            inline_size: environment.inline_data_payload_size.min(kernel.cross_thread_size()) as usize,
            private_size: private_size(kernel) as u32,
            scratch_size: kernel.scratch_size(),
            has_stack: environment.has_stack_calls,
            has_barrier: environment.barrier_count > 0,
            ..Dispatch::default()
        };
        dispatch.make_local_ids(target, kernel, launch)?;
        arguments::bind(&mut dispatch, target, kernel, launch)?;
        if kernel.has_implicit_arguments() {
            dispatch.implicit_arguments = implicit::record(&dispatch, launch);
        }
        Ok(dispatch)
    }

    /// The payload in memory: any implicit arguments, the cross-thread data that is not inline, and then any local ids
    /// that the driver makes.
    pub fn indirect_data(&self) -> Vec<u8> {
        let mut bytes = [&self.implicit_arguments, &self.cross_thread[self.inline_size..]].concat();
        if self.entry == Some(Entry::DriverIds) {
            bytes.extend(self.local_ids.iter().flatten());
        }
        bytes
    }

    /// The local id of one channel of a thread. Channels beyond the group's end count on in the slowest dimension.
    pub fn local_id(&self, thread: u32, channel: u32) -> [u32; 3] {
        self.id_in_order(self.walk_order, thread * self.simd_size + channel)
    }

    /// The sizes that a stack overflow is reported with.
    pub(crate) fn stack_sizes(&self) -> String {
        let (private, scratch) = (self.private_size / self.simd_size, self.scratch_size);
        format!("the stack size is {private} bytes for each work-item, with {scratch} bytes of scratch for each thread")
    }

    fn id_in_order(&self, [fastest, middle, slowest]: [usize; 3], position: u32) -> [u32; 3] {
        let mut id = [0; 3];
        id[fastest] = position % self.local_size[fastest];
        id[middle] = position / self.local_size[fastest] % self.local_size[middle];
        id[slowest] = position / self.local_size[fastest] / self.local_size[middle];
        id
    }

    fn make_local_ids(&mut self, target: &Target, kernel: &Kernel, launch: &Launch) -> Result<(), Fault> {
        let row_bytes = (2 * self.simd_size).next_multiple_of(target.register_bytes);
        let dimensions = match kernel.per_thread_payload_arguments.as_slice() {
            [] => 0,
            [ids] if ids.arg_type == PerThreadType::LocalId && (1..=3).contains(&(ids.size / row_bytes)) => {
                (ids.size / row_bytes) as usize
            }
            _ => return Err(invalid_binary("the per-thread payload is not one to three rows of local ids")),
        };
        let required = required_walk_order(kernel)?;
        // Hardware can only count through sizes that are powers of two, except in its last dimension
        // (NEO, `isRuntimeLocalIdsGenerationRequired`). The driver takes the first order that it can count in, whatever
        // the binary asks for: that applies only to the ids that the driver makes itself.
        let countable_order = |dimensions: usize| {
            WALK_ORDERS.into_iter().find(|order| {
                let counted = &order[..dimensions.saturating_sub(1)];
                counted.iter().all(|&dimension| self.local_size[dimension].is_power_of_two())
            })
        };
        let (hardware_order, order_of_three) = (countable_order(dimensions), countable_order(3));
        let chosen = if hardware_order.is_some() { Entry::HardwareIds } else { Entry::DriverIds };
        let chosen = if target.loads_own_payload { launch.options.entry.unwrap_or(chosen) } else { Entry::DriverIds };
        self.entry = (dimensions > 0).then_some(chosen);
        self.walk_order = required.unwrap_or(WALK_ORDERS[0]);
        if self.entry == Some(Entry::HardwareIds) {
            self.walk_order = hardware_order.unwrap_or(self.walk_order);
            self.entry_offset = kernel.execution_env.offset_to_skip_per_thread_data_load;
        }
        let ids_of = |thread, dimensions, order| {
            let mut rows = vec![0; dimensions * row_bytes as usize];
            for channel in 0..self.simd_size {
                for (row, id) in
                    rows.chunks_mut(row_bytes as usize).zip(self.id_in_order(order, thread * self.simd_size + channel))
                {
                    row[2 * channel as usize..][..2].copy_from_slice(&(id as u16).to_le_bytes());
                }
            }
            rows
        };
        let threads = 0..self.thread_count;
        let local_ids = threads.clone().map(|thread| ids_of(thread, dimensions, self.walk_order)).collect();
        if kernel.has_implicit_arguments() {
            // The driver chooses the table's order anew, as if the kernel used three dimensions. For a kernel that uses
            // fewer, the table may then disagree with the ids in its registers.
            let order = match launch.options.entry {
                _ if !target.loads_own_payload => self.walk_order,
                Some(Entry::DriverIds) => required.unwrap_or(WALK_ORDERS[0]),
                _ => order_of_three.or(required).unwrap_or(WALK_ORDERS[0]),
            };
            self.local_id_table = threads.flat_map(|thread| ids_of(thread, 3, order)).collect();
        }
        self.local_ids = local_ids;
        Ok(())
    }
}

fn check_environment(target: &Target, kernel: &Kernel) -> Result<(), Fault> {
    let environment = &kernel.execution_env;
    let (simd, registers, inline) =
        (environment.simd_size, environment.grf_count, environment.inline_data_payload_size);
    let lacking = if !target.simd_widths.iter().any(|&width| u32::from(width) == simd) {
        format!("a SIMD width of {simd}")
    } else if registers != target.register_count && Some(registers) != target.large_register_count {
        format!("{registers} registers for a thread")
    } else if inline != 0 && inline != target.inline_data_bytes {
        format!("{inline} bytes of inline data")
    } else if kernel.cross_thread_size() > MOST_PAYLOAD_BYTES {
        format!("{} bytes of payload", kernel.cross_thread_size())
    } else if kernel.payload_arguments.len() > MOST_PAYLOAD_SLOTS {
        format!("{} arguments in its payload", kernel.payload_arguments.len())
    } else if !target.loads_own_payload && preloaded_size(target, kernel) > registers * target.register_bytes {
        format!("{} bytes of payload in its registers", preloaded_size(target, kernel))
    } else if kernel.scratch_size() > target.scratch_bytes {
        format!("{} bytes of scratch memory for a thread", kernel.scratch_size())
    } else if private_size(kernel) > MOST_PRIVATE_BYTES {
        format!("{} bytes of private memory for a thread", private_size(kernel))
    } else {
        return Ok(());
    };
    Err(invalid_binary(format!("the kernel asks for {lacking}, which {} cannot give", target.name)))
}

/// The bytes of r0, the local ids and the cross-thread data, where all of them arrive in registers.
fn preloaded_size(target: &Target, kernel: &Kernel) -> u32 {
    let ids = kernel.per_thread_payload_arguments.first().map_or(0, |ids| ids.size);
    ids.max(target.register_bytes).saturating_add(target.register_bytes + kernel.cross_thread_size())
}

fn private_size(kernel: &Kernel) -> u64 {
    let buffers = kernel.per_thread_memory_buffers.iter().filter(|buffer| buffer.kind == BufferType::Global);
    let copies = |per_item| if per_item { u64::from(kernel.execution_env.simd_size) } else { 1 };
    buffers.map(|buffer| u64::from(buffer.size) * copies(buffer.is_simt_thread)).max().unwrap_or(0)
}

fn required_walk_order(kernel: &Kernel) -> Result<Option<[usize; 3]>, Fault> {
    // The format spells the orders of one and two dimensions with zeros for the rest.
    Ok(match kernel.execution_env.work_group_walk_order_dimensions.map(|order| order.map(|entry| entry as usize)) {
        None => None,
        Some([0, 0, 0] | [0, 1, 0]) => Some([0, 1, 2]),
        Some([1, 0, 0]) => Some([1, 0, 2]),
        Some(order) if WALK_ORDERS.contains(&order) => Some(order),
        Some(order) => return Err(invalid_binary(format!("{order:?} is not a walk order"))),
    })
}

/// The most work-items in a group of this kernel: all its threads must fit one subslice.
pub fn largest_group(target: &Target, kernel: &Kernel) -> u32 {
    let environment = &kernel.execution_env;
    let registers = target.eus_per_subslice * target.threads_per_eu * target.register_count;
    let threads = registers / environment.grf_count.max(1);
    target.max_work_group_size.min(threads.saturating_mul(environment.simd_size))
}

fn local_size(target: &Target, kernel: &Kernel, launch: &Launch) -> Result<[u32; 3], Fault> {
    let global = launch.global_size;
    if !(1..=3).contains(&launch.dimensions) {
        return Err(invalid_launch(format!("a launch has 1, 2 or 3 dimensions, not {}", launch.dimensions)));
    }
    if global.iter().try_fold(1u64, |items, &size| items.checked_mul(size.into())).is_none() {
        return Err(invalid_launch(format!("the global size {global:?} has too many work-items")));
    }
    let environment = &kernel.execution_env;
    let most = largest_group(target, kernel);
    let required = environment.required_work_group_size.filter(|size| !size.contains(&0));
    let local = launch.local_size.or(required).unwrap_or_else(|| {
        let mut room = most.min(DEFAULT_GROUP_SIZE);
        global.map(|size| {
            let divisor = (1..=room.min(size)).rev().find(|divisor| size.is_multiple_of(*divisor)).unwrap_or(1);
            room /= divisor;
            divisor
        })
    });
    let items = local.iter().fold(1u32, |items, &size| items.saturating_mul(size));
    let problem = match required {
        Some(required) if required != local => format!("is not the {required:?} that the kernel requires"),
        _ if items == 0 => "has no work-items".to_owned(),
        _ if items > most => format!("has more than the {most} work-items that this kernel can have in a group"),
        _ if launch.options.non_uniform_groups => return Ok(local),
        _ if global.iter().zip(local).any(|(size, local)| !size.is_multiple_of(local)) => {
            format!("does not divide the global size {global:?}")
        }
        _ => return Ok(local),
    };
    Err(invalid_launch(format!("the local size {local:?} {problem}")))
}

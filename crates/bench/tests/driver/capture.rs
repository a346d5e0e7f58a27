//! Reads the driver's capture (AUB) file: the memory that it filled, and the command that dispatches the kernel.
//!
//! The fields are those of `COMPUTE_WALKER` in NEO's `hw_cmds_generated_xe_hpg_core.inl`, which Xe-HPC shares, and
//! of `GPGPU_WALKER` and `INTERFACE_DESCRIPTOR_DATA` in its `hw_cmds_generated_gen12lp.inl`.

use std::collections::BTreeMap;

use xebec_zebin::Relocation;

pub const PAGE: usize = 4096;
const MEMORY_WRITE: u32 = 6;
const WALKER_HEADER: u32 = 0x7208_0025;
const LEGACY_WALKER_HEADER: u32 = 0x7105_000d;
const DESCRIPTOR_LOAD_HEADER: u32 = 0x7002_0002;
const COMPUTE_MODE_HEADER: u32 = 0x6105_0000;
const WALKER_WORDS: usize = 39;
/// The values of the walker's `WalkOrder` field (NEO, `hw_walk_order.h`).
const WALK_ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1], [1, 2, 0], [2, 1, 0]];

fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..][..4].try_into().unwrap())
}

/// The pages of the GPU's physical memory that the file writes to, in order.
pub fn memory(file: &[u8], is_discrete: bool) -> Vec<u8> {
    let mut pages = BTreeMap::new();
    let mut rest = file;
    while rest.len() >= 4 {
        let header = word(rest, 0);
        let is_record = header >> 29 == 7;
        // The top of the fourth word gives the address space, in which 1 is the GPU's own memory and 2 the host's.
        if is_record && header >> 16 & 0x7f == MEMORY_WRITE && word(rest, 12) >> 28 == if is_discrete { 1 } else { 2 } {
            let (address, size) = (word(rest, 4) as usize, word(rest, 16) as usize);
            for (address, &byte) in (address..).zip(&rest[20..][..size]) {
                pages.entry(address / PAGE).or_insert([0; PAGE])[address % PAGE] = byte;
            }
        }
        let words = if is_record { 1 + (header & 0xffff) as usize } else { 1 };
        rest = rest.get(4 * words..).unwrap_or_default();
    }
    pages.into_values().flatten().collect()
}

/// A section as the driver loaded it: it starts a page, and differs from `bytes` only in the relocations' fields.
pub fn section<'a>(memory: &'a [u8], bytes: &[u8], relocations: &[Relocation]) -> Option<&'a [u8]> {
    let is_patched =
        |at: u64| relocations.iter().any(|each| (each.offset..each.offset + each.kind.size()).contains(&at));
    let is_it = |loaded: &&[u8]| (0..bytes.len()).all(|at| loaded[at] == bytes[at] || is_patched(at as u64));
    memory.windows(bytes.len()).step_by(PAGE).find(is_it)
}

/// The fields of the walker that the simulator has a counterpart of.
#[derive(Debug, PartialEq)]
pub struct Walker {
    pub simd_size: u32,
    pub group_count: [u32; 3],
    pub thread_count: u32,
    pub last_thread_mask: u32,
    /// The kernel's code starts on a page.
    pub entry_offset: u32,
    pub has_barrier: bool,
    pub hardware_ids: Option<HardwareIds>,
    pub inline_data: Vec<u8>,
    /// The payload's size in memory, rounded up to 64 bytes.
    pub indirect_size: usize,
}

/// What the hardware is told when it is to make the local ids.
#[derive(Debug, PartialEq)]
pub struct HardwareIds {
    pub dimensions: u32,
    pub local_size: [u32; 3],
    pub walk_order: [usize; 3],
}

fn walker_command(memory: &[u8]) -> &[u8] {
    let start = (0..memory.len()).step_by(4).find(|&offset| word(memory, offset) == WALKER_HEADER).expect("no walker");
    &memory[start..][..4 * WALKER_WORDS]
}

/// Whether a `STATE_COMPUTE_MODE` sets `LargeGrfMode`, with the bit of its mask that lets that through.
pub fn has_large_register_file(memory: &[u8]) -> bool {
    let sets_it = |at| word(memory, at) == COMPUTE_MODE_HEADER && word(memory, at + 4) & 0x8000_8000 == 0x8000_8000;
    (0..memory.len() - 4).step_by(4).any(sets_it)
}

/// The width and height of the 2D surface at an index of the walker's binding table, were that table in this page.
pub fn surface_sizes(memory: &[u8], index: u32) -> impl Iterator<Item = Option<[u32; 2]>> {
    let entry = (word(walker_command(memory), 4 * 22) as usize & 0xfe0) + 4 * index as usize;
    memory.chunks(PAGE).map(move |page| {
        // `RENDER_SURFACE_STATE`.
        let state = &page[word(page, entry) as usize & 0xfc0..];
        (word(state, 0) >> 29 == 1).then(|| [0, 16].map(|low| (word(state, 8) >> low & 0x3fff) + 1))
    })
}

/// Of the walker's sampler with this index, were it in this page: its filter, its mode along X, and whether coordinates
/// are normalised.
pub fn sampler_states(memory: &[u8], index: u32) -> impl Iterator<Item = (u32, u32, bool)> {
    // `SAMPLER_STATE`.
    let state = (word(walker_command(memory), 4 * 21) as usize & 0xfe0) + 16 * index as usize;
    memory.chunks(PAGE).map(move |page| {
        let modes = word(page, state + 12);
        (word(page, state) >> 17 & 7, modes >> 6 & 7, modes >> 10 & 1 == 0)
    })
}

/// The first walker, the offset of its payload within a page, and the bytes of local memory that it allots.
pub fn walker(memory: &[u8]) -> (Walker, usize, u32) {
    let command = walker_command(memory);
    let field = |index: usize, low: u32, width: u32| word(command, 4 * index) >> low & u32::MAX >> (32 - width);
    let hardware_ids = (field(4, 29, 1) == 1).then(|| HardwareIds {
        dimensions: field(4, 26, 3).count_ones(),
        local_size: [0, 10, 20].map(|low| field(6, low, 10) + 1),
        walk_order: WALK_ORDERS[field(4, 22, 3) as usize],
    });
    let walker = Walker {
        simd_size: 8 << field(4, 30, 2),
        group_count: [7, 8, 9].map(|index| field(index, 0, 32)),
        thread_count: field(23, 0, 10),
        last_thread_mask: field(5, 0, 32),
        entry_offset: field(18, 0, 12),
        has_barrier: field(23, 28, 3) > 0,
        hardware_ids,
        inline_data: if field(4, 25, 1) == 1 { command[4 * 31..].to_vec() } else { Vec::new() },
        indirect_size: field(2, 0, 17) as usize,
    };
    let local_memory = field(23, 16, 5).checked_sub(1).map_or(0, |exponent| 1024 << exponent);
    (walker, field(3, 0, 12) as usize, local_memory)
}

/// The same for Xe-LP, and the registers that the hardware fills with each thread's own data and with cross-thread data.
pub fn legacy_walker(memory: &[u8]) -> (Walker, usize, u32, [u32; 2]) {
    let find =
        |header| &memory[(0..memory.len()).step_by(4).find(|&at| word(memory, at) == header).expect("no walker")..];
    let (command, load) = (find(LEGACY_WALKER_HEADER), find(DESCRIPTOR_LOAD_HEADER));
    let thread_count = (word(command, 4 * 4) & 0x3f) + 1;
    let (start, indirect_size) = (word(load, 12) as usize % PAGE, word(command, 4 * 2) as usize);
    // Of the pages, that of the descriptor is the one that agrees with the walker on the threads and their payload.
    let registers = |descriptor: &[u8]| [word(descriptor, 4 * 5) >> 16, word(descriptor, 4 * 7)];
    let agrees = |descriptor: &&[u8]| {
        let [own, shared] = registers(descriptor).map(|count| count as usize);
        word(descriptor, 4 * 6) & 0x3ff == thread_count
            && own > 0
            && (32 * (own * thread_count as usize + shared)).abs_diff(indirect_size) <= 32 * (1 + thread_count as usize)
    };
    let descriptor = memory.chunks(PAGE).map(|page| &page[start..]).find(agrees).expect("no interface descriptor");
    let walker = Walker {
        simd_size: 8 << (word(command, 4 * 4) >> 30),
        group_count: [7, 10, 12].map(|index| word(command, 4 * index)),
        thread_count,
        // The driver also sets the bits beyond the SIMD width.
        last_thread_mask: word(command, 4 * 13) & u32::MAX >> (32 - (8 << (word(command, 4 * 4) >> 30))),
        entry_offset: word(descriptor, 0) & 0xfff,
        has_barrier: word(descriptor, 4 * 6) >> 21 & 1 == 1,
        hardware_ids: None,
        inline_data: Vec::new(),
        indirect_size,
    };
    let local_memory = (word(descriptor, 4 * 6) >> 16 & 0x1f).checked_sub(1).map_or(0, |exponent| 1024 << exponent);
    (walker, word(command, 4 * 3) as usize % PAGE, local_memory, registers(descriptor))
}

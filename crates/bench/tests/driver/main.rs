//! Intel's real driver, writing to a capture file, loads a binary unchanged and dispatches it as the simulator does.

mod calls;
mod capture;
mod fat;
mod images;
mod layer;

use std::ops::Range;

use capture::{HardwareIds, PAGE, Walker};
use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_sim::{Dispatch, Entry, Launch, Memory};
use xebec_witness::opencl::{Argument, Call, Host};
use xebec_witness::{Ocloc, require};
use xebec_zebin::{AddressMode, ArgumentType, Kernel, Program};

/// Where the implicit arguments hold the address of the table of local ids.
const TABLE_ADDRESS: Range<usize> = 72..80;

const SOURCE: &str = "
    typedef struct { char tag; long wide; short narrow[3]; } record;
    constant int table[4] = {11, 22, 33, 44};

    // Uses every kind of parameter and every work-item query.
    kernel void everything(global long *out, char small, local char *bytes, record by_value, float4 vector,
                           local int4 *vectors, constant int *in) {
        local int own[5];
        size_t sum = get_work_dim();
        for (int axis = 0; axis < 3; axis++)
            sum = sum * get_global_size(axis) + get_num_groups(axis) * get_local_size(axis) + get_global_id(axis)
                + get_global_offset(axis);
        size_t id = get_local_id(0) + 3 * get_local_id(1) + 7 * get_local_id(2);
        own[id % 5] = bytes[id] = small;
        vectors[id] = as_int4(vector);
        barrier(CLK_LOCAL_MEM_FENCE);
        out[sum] = own[in[0]] + bytes[1] + vectors[2][id & 3] + by_value.tag + by_value.wide + by_value.narrow[2]
            + table[id & 3];
    }

    kernel void only_x(global int *out, int value) { out[get_global_id(0)] = value; }
    kernel void only_y(global int *out, int value) { out[get_local_id(1)] = value; }
    kernel void no_ids(global int *out, int value) { out[get_group_id(0)] = value; }";

/// Powers of two, which the hardware can count through, and other sizes; with full and partial last threads.
const GROUPS: [&[u32]; 7] = [&[64], &[20], &[8, 4], &[12, 3], &[5, 8], &[4, 2, 3], &[3, 5, 6]];

fn call(kernel: &str, group: &[u32]) -> Call {
    let value = |first: u8, size: u8| Argument::Value((first..first + size).collect());
    let buffer = || Argument::Buffer(vec![0; 4096]);
    let arguments = match kernel {
        "everything" => {
            vec![
                buffer(),
                value(1, 1),
                Argument::Local(101),
                value(2, 24),
                value(30, 16),
                Argument::Local(2048),
                buffer(),
            ]
        }
        _ => vec![buffer(), value(1, 4)],
    };
    let global: Vec<u32> = group.iter().zip(2..).map(|(size, groups)| size * groups).collect();
    let global_offset = std::array::from_fn(|axis| if axis < group.len() { 100 + axis as u32 } else { 0 });
    Call { global_offset, ..Call::new(kernel, &global, group, arguments) }
}

fn simulators_dispatch(program: &Program, call: &Call) -> Dispatch {
    let mut memory = Memory::new();
    let loaded = xebec_sim::Program::load(program, &mut memory).unwrap();
    let place = |argument: &Argument| match argument {
        Argument::Buffer(bytes) => xebec_sim::Argument::Buffer(memory.create_from(bytes).unwrap()),
        Argument::Local(size) => xebec_sim::Argument::Local(*size),
        Argument::Value(bytes) => xebec_sim::Argument::Value(bytes.clone()),
        Argument::Image(shape, texels) => images::simulated_image(*shape, memory.create_from(texels).unwrap()),
        Argument::Sampler(sampler) => images::simulated_sampler(*sampler),
    };
    let mut launch = Launch::new(&call.kernel, &call.global_size, call.arguments.iter().map(place).collect());
    launch.global_offset = call.global_offset;
    loaded.dispatch(&launch.with_local_size(call.local_size.as_ref().unwrap())).unwrap()
}

/// The slots of the payload that hold GPU addresses, which the driver and the simulator each choose for themselves.
fn address_slots(kernel: &Kernel) -> impl Iterator<Item = Range<usize>> {
    let holds_address = |slot: &&xebec_zebin::PayloadArgument| {
        matches!(
            slot.arg_type,
            ArgumentType::BufferAddress | ArgumentType::PrivateBaseStateless | ArgumentType::PrintfBuffer
        ) || slot.addrmode == Some(AddressMode::Stateless)
    };
    kernel
        .payload_arguments
        .iter()
        .filter(holds_address)
        .map(|slot| slot.offset as usize..(slot.offset + slot.size) as usize)
}

/// Returns the entry point that was used, and the GPU's memory.
fn check(host: &Host, binary: &[u8], call: &Call) -> (Option<Entry>, Vec<u8>) {
    let program = Program::read(binary).unwrap();
    let kernel = program.kernel(&call.kernel).unwrap();
    let case = format!("{} at SIMD{} in groups of {:?}", kernel.name, kernel.execution_env.simd_size, call.local_size);
    let target = Target::of_families(program.target.product_family, program.target.core_family).unwrap();
    let captured = host.capture(target.name, binary, call).unwrap();
    assert!(captured.binary == binary, "{case}: the driver rebuilt the program");
    assert_eq!(captured.log, "", "{case}");

    let memory = capture::memory(&captured.file, target.loads_own_payload);
    let from_each_page = |offset: usize, size: usize| memory[offset..].windows(size).step_by(PAGE);
    let loaded =
        capture::section(&memory, &kernel.code, &kernel.relocations).unwrap_or_else(|| panic!("{case}: no code"));
    assert_eq!(loaded != kernel.code, !kernel.relocations.is_empty(), "{case}: relocations");

    let mut dispatch = simulators_dispatch(&program, call);
    let (walker, payload_offset, local_memory) = if target.loads_own_payload {
        capture::walker(&memory)
    } else {
        let (walker, payload_offset, local_memory, registers) = capture::legacy_walker(&memory);
        let sizes = [dispatch.local_ids[0].len().max(32), dispatch.cross_thread.len()];
        assert_eq!(registers.map(|count| 32 * count as usize), sizes, "{case}: the registers that arrive filled");
        (walker, payload_offset, local_memory)
    };
    let indirect = dispatch.indirect_data();
    // Following the address would take the page tables. The page most like ours serves as well.
    let likeness =
        |page: &&[u8]| page.iter().zip(&indirect).filter(|(theirs, ours)| theirs == ours && **ours != 0).count();
    let their_indirect = if indirect.is_empty() {
        &[]
    } else {
        from_each_page(payload_offset, indirect.len()).max_by_key(likeness).unwrap()
    };
    let (record, after_record) = their_indirect.split_at(dispatch.implicit_arguments.len());
    if !record.is_empty() {
        // The table lies just before the record.
        let table = &dispatch.local_id_table;
        let start = their_indirect.as_ptr().addr() - memory.as_ptr().addr() - table.len().next_multiple_of(64);
        let address = usize::from_le_bytes(record[TABLE_ADDRESS].try_into().unwrap());
        assert!(address >= PAGE && address % PAGE == start % PAGE, "{case}: the table is at {address:#x}");
        assert_eq!(&memory[start..][..table.len()], table, "{case}: the table of local ids");
        dispatch.implicit_arguments[TABLE_ADDRESS].copy_from_slice(&record[TABLE_ADDRESS]);
    }
    let payload = [&walker.inline_data, after_record].concat();
    for slot in address_slots(kernel) {
        let is_null = |payload: &[u8]| payload[slot.clone()].iter().all(|&byte| byte == 0);
        assert_eq!(is_null(&payload), is_null(&dispatch.cross_thread), "{case}: the address at {slot:?}");
        dispatch.cross_thread[slot.clone()].copy_from_slice(&payload[slot]);
    }

    let row_size = (2 * dispatch.simd_size as usize).max(target.register_bytes as usize);
    // Where the hardware fills the registers, a thread without local ids is still given one.
    let unused =
        if target.loads_own_payload || dispatch.entry.is_some() { 0 } else { 32 * dispatch.thread_count as usize };
    let expected = Walker {
        simd_size: dispatch.simd_size,
        group_count: dispatch.group_count,
        thread_count: dispatch.thread_count,
        last_thread_mask: dispatch.last_thread_mask,
        entry_offset: dispatch.entry_offset,
        has_barrier: dispatch.has_barrier,
        hardware_ids: (dispatch.entry == Some(Entry::HardwareIds)).then(|| HardwareIds {
            dimensions: (dispatch.local_ids[0].len() / row_size) as u32,
            local_size: dispatch.local_size,
            walk_order: dispatch.walk_order,
        }),
        inline_data: dispatch.cross_thread[..dispatch.inline_size].to_vec(),
        // The driver does not count the record.
        indirect_size: (after_record.len() + unused).next_multiple_of(64),
    };
    assert_eq!(walker, expected, "{case}");
    assert_eq!(their_indirect, dispatch.indirect_data(), "{case}: the payload in memory");
    assert!(local_memory >= dispatch.local_memory_size, "{case}: {local_memory} bytes of local memory");
    (dispatch.entry, memory)
}

/// Checks every kernel and group shape on the binaries that `compile` makes for each SIMD width.
fn check_compiler(target: &Target, widths: &[u32], compile: impl Fn(u32) -> Vec<u8>) {
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    for &simd in widths {
        let binary = compile(simd);
        let entries = GROUPS.map(|group| check(&host, &binary, &call("everything", group)).0);
        assert_eq!(entries.contains(&Some(Entry::HardwareIds)), target.loads_own_payload);
        assert!(entries.contains(&Some(Entry::DriverIds)));
        for kernel in ["only_x", "only_y", "no_ids"] {
            for group in [&[8, 4][..], &[12, 3], &[3, 5, 6]] {
                check(&host, &binary, &call(kernel, group));
            }
        }
    }
}

#[test]
fn the_simulator_dispatches_igcs_binaries_as_the_driver_does() {
    require!(Ocloc, Driver);
    check_igc(&DG2, &[8, 16, 32]);
}

fn check_igc(target: &Target, widths: &[u32]) {
    check_compiler(target, widths, |simd| {
        Ocloc::default().device(target.ocloc_name).simd(simd).compile_source(SOURCE).unwrap()
    });
}

#[test]
fn it_does_so_on_xe_lp() {
    require!(Ocloc, Driver);
    check_igc(&TGL, &[16]);
}

#[test]
fn it_does_so_on_xe_hpc() {
    require!(Ocloc, Driver);
    check_igc(&PVC, &[16]);
}

fn ours(input: &[u8], target: &Target, simd: u32, build_options: &str) -> Vec<u8> {
    let mut options = xebec::Options::default();
    (options.target, options.simd, options.build_options) =
        (Some(target.name.into()), Some(simd), build_options.into());
    xebec::compile(input, &options).unwrap().binary
}

fn check_ours(target: &Target) {
    let spirv = Ocloc::default().source_to_spirv(SOURCE).unwrap();
    let widths: Vec<u32> = target.simd_widths.iter().map(|&simd| simd.into()).collect();
    check_compiler(target, &widths, |simd| ours(&spirv, target, simd, ""));
}

#[test]
fn the_driver_loads_our_binaries_and_dispatches_them_as_the_simulator_does() {
    require!(Ocloc, Driver);
    check_ours(&DG2);
}

#[test]
fn it_loads_ours_on_xe_lp() {
    require!(Ocloc, Driver);
    check_ours(&TGL);
}

#[test]
fn it_loads_ours_on_xe_hpc() {
    require!(Ocloc, Driver);
    let spirv = |source: &str| Ocloc::default().source_to_spirv(source).unwrap();
    let free = spirv(SOURCE);
    let required = spirv(&SOURCE.replace("kernel void", "__attribute__((intel_reqd_sub_group_size(16))) kernel void"));
    check_compiler(&PVC, &[16, 32], |simd| ours(if simd == 16 { &required } else { &free }, &PVC, simd, ""));

    // At that width a kernel computes its own local ids, unless it requires the width.
    let (host, binary) =
        (Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap(), ours(&free, &PVC, 16, ""));
    for (kernel, group) in [("everything", &[3, 5, 6][..]), ("only_x", &[20]), ("only_y", &[8, 4])] {
        assert_eq!(check(&host, &binary, &call(kernel, group)).0, None);
    }
}

#[test]
fn the_driver_switches_to_the_register_file_that_our_kernel_asks_for() {
    require!(Ocloc, Driver);
    let host = Host::new(env!("CARGO_BIN_EXE_xebec-bench"), "opencl-host").unwrap();
    let spirv = Ocloc::default().source_to_spirv(SOURCE).unwrap();
    for target in [&DG2, &PVC] {
        for (options, is_large) in [("", false), ("-cl-intel-256-GRF-per-thread", true)] {
            let memory = check(&host, &ours(&spirv, target, 16, options), &call("everything", &[8, 4])).1;
            assert_eq!(capture::has_large_register_file(&memory), is_large, "{}", target.name);
        }
    }
}

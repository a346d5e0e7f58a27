//! From the code generator's description of a kernel to the container's.

use std::collections::HashMap;

use xebec_codegen::{Callee, Contents, Indirect, Needs, Slot, Text};
use xebec_ir::{AddressSpace, FunctionId, Handle, Module, Parameter, Query, Scalar, Segment, Type};
use xebec_isa::Target;
use xebec_opt::{SegmentData, Segments};
use xebec_zebin::{
    Access, AddressMode, ArgumentInfo, ArgumentType, Binding, BufferType, BufferUsage, Data, ExecutionEnvironment,
    Kernel, MemoryBuffer, PayloadArgument, PerThreadArgument, PerThreadType, Program, Relocation, RelocationKind,
    Section, Symbol, TargetNotes, UserAttributes,
};

use crate::{Options, images};

/// A program with its data and no kernels yet.
pub fn program(target: &Target, module: &Module, segments: &Segments) -> Program {
    // Without the exact product, a binary loads on every GPU of the family.
    let notes =
        TargetNotes { product_family: target.product_family, core_family: target.core_family, ..Default::default() };
    let mut program = Program { target: notes, ..Program::default() };
    program.constants = data(&segments.constant, module);
    program.globals = data(&segments.global, module);
    for relocation in segments.constant.relocations.iter().chain(&segments.global.relocations) {
        define_symbol(&mut program, relocation.target);
    }
    program
}

/// The driver adds a symbol's address to the bytes that are there, so they hold the offset.
fn data(segment: &SegmentData, module: &Module) -> Data {
    let mut data = Data { bytes: segment.bytes.clone(), relocations: Vec::new() };
    for pointer in &segment.relocations {
        data.bytes[pointer.offset as usize..][..8].copy_from_slice(&pointer.addend.to_le_bytes());
        data.relocations.push(relocation(pointer.offset, RelocationKind::Address, pointer.target));
    }
    for pointer in &segment.function_pointers {
        let symbol = module.functions[pointer.target].name.clone();
        data.relocations.push(Relocation { offset: pointer.offset, kind: RelocationKind::Address, symbol, addend: 0 });
    }
    data
}

fn symbol_name(segment: Segment) -> &'static str {
    match segment {
        Segment::Constant => "__xebec_constants",
        Segment::Global => "__xebec_globals",
        Segment::Strings => "__xebec_strings",
    }
}

fn relocation(offset: u64, kind: RelocationKind, segment: Segment) -> Relocation {
    Relocation { offset, kind, symbol: symbol_name(segment).into(), addend: 0 }
}

fn define_symbol(program: &mut Program, segment: Segment) {
    if program.symbol(symbol_name(segment)).is_some() {
        return;
    }
    let (section, bytes) = match segment {
        Segment::Constant => (Section::Constants, &mut program.constants.bytes),
        Segment::Global => (Section::Globals, &mut program.globals.bytes),
        Segment::Strings => {
            program.strings.bytes = [&program.constants.bytes[..], &[0]].concat();
            (Section::Strings, &mut program.strings.bytes)
        }
    };
    // A variable of no size still has an address, and an empty section is not written.
    bytes.resize(bytes.len().max(1), 0);
    let size = bytes.len() as u64;
    // At the front, the search above finds it at once.
    program.symbols.insert(0, Symbol { name: symbol_name(segment).into(), section, offset: 0, size, global: true });
}

fn relocations(program: &mut Program, module: &Module, text: &Text) -> Vec<Relocation> {
    let convert = |half: &xebec_codegen::Relocation| {
        let symbol = match half.symbol {
            xebec_codegen::Symbol::Segment(segment) => {
                define_symbol(program, segment);
                symbol_name(segment)
            }
            xebec_codegen::Symbol::Function(id) => &module.functions[id].name,
            xebec_codegen::Symbol::PayloadOffset => xebec_zebin::IMPLICIT_ARGUMENTS_SYMBOL,
        };
        let kind = if half.high { RelocationKind::AddressHigh } else { RelocationKind::AddressLow };
        Relocation { offset: half.offset.into(), kind, symbol: symbol.into(), addend: 0 }
    };
    text.relocations.iter().map(convert).collect()
}

/// Adds the functions that are reached by their addresses, under the kernel that the driver expects for them.
pub fn add_indirect(program: &mut Program, module: &Module, indirect: Indirect) {
    let environment = |simd: u8| ExecutionEnvironment {
        simd_size: simd.into(),
        grf_count: indirect.register_count,
        barrier_count: indirect.needs.contains(Needs::BARRIER).into(),
        has_dpas: indirect.needs.contains(Needs::MATRIX_ENGINE),
        ..ExecutionEnvironment::default()
    };
    for variant in &indirect.variants {
        let name = &module.functions[variant.function].name;
        let name = match variant.simd.filter(|_| indirect.widths.len() > 1) {
            Some(simd) => format!("_ZGVxN{simd}_{name}"),
            None => name.clone(),
        };
        let execution_env = environment(variant.simd.unwrap_or(indirect.widths[0]));
        program.functions.push(xebec_zebin::Function { name: name.clone(), execution_env });
        let (section, offset, size) =
            (Section::Text(program.kernels.len()), variant.offset.into(), variant.size.into());
        program.symbols.push(Symbol { name, section, offset, size, global: true });
    }
    let (relocations, execution_env) = (relocations(program, module, &indirect.text), environment(indirect.widths[0]));
    let name = xebec_zebin::SHARED_FUNCTIONS_KERNEL.into();
    program.kernels.push(Kernel { name, code: indirect.text.bytes, relocations, execution_env, ..Kernel::default() });
    name_callees(program, module, &indirect.callees);
    // Release 22.43 of the driver refuses a cycle among the functions that are listed. It wants the list only to find
    // their callers' barriers, and our kernels declare those themselves.
    if has_cycle(&program.function_references()) {
        program.functions.clear();
    }
}

/// Takes away nodes that nothing leads to, until none is left or only cycles are (Kahn).
fn has_cycle(edges: &[(&str, &str)]) -> bool {
    let mut nodes: HashMap<&str, (usize, Vec<&str>)> = HashMap::new();
    for &(from, to) in edges {
        nodes.entry(from).or_default().1.push(to);
        nodes.entry(to).or_default().0 += 1;
    }
    let mut free: Vec<&str> = nodes.iter().filter(|(_, node)| node.0 == 0).map(|(&name, _)| name).collect();
    while let Some((_, targets)) = free.pop().and_then(|name| nodes.remove(name)) {
        for target in targets {
            let (incoming, _) = nodes.get_mut(target).expect("an edge still leads to it");
            *incoming -= 1;
            free.extend((*incoming == 0).then_some(target));
        }
    }
    !nodes.is_empty()
}

/// Gives the copies of functions in the last kernel local symbols. New drivers keep local and global symbols in one
/// table by name, so a copy must not have the plain name, which may be that of a function with an address.
fn name_callees(program: &mut Program, module: &Module, callees: &[Callee]) {
    let index = program.kernels.len() - 1;
    program.symbols.extend(callees.iter().map(|callee| Symbol {
        name: format!("{} in {}", module.functions[callee.function].name, program.kernels[index].name),
        section: Section::Text(index),
        offset: callee.offset.into(),
        size: callee.size.into(),
        global: false,
    }));
}

/// The name of the function that a symbol in a kernel's code stands for.
pub fn function_name<'a>(symbol: &'a Symbol, kernel: &Kernel) -> &'a str {
    let of_copy = symbol.name.strip_suffix(&kernel.name).and_then(|rest| rest.strip_suffix(" in "));
    of_copy.filter(|_| !symbol.global).unwrap_or(&symbol.name)
}

pub fn add_kernel(
    program: &mut Program,
    module: &Module,
    id: FunctionId,
    compiled: xebec_codegen::Kernel,
    options: &Options,
) {
    let function = &module.functions[id];
    let attributes = function.kernel.clone().unwrap_or_default();
    let relocations = relocations(program, module, &compiled.text);
    let mut payload: Vec<_> =
        compiled.payload.iter().map(|&slot| payload_argument(slot, &function.parameters)).collect();
    let mut bindings = Vec::new();
    for (bti_value, &index) in (0..).zip(&compiled.bindings) {
        let slot = Slot { contents: Contents::Parameter(index), offset: 0, size: 0 };
        let addrmode = Some(AddressMode::Stateful);
        payload.push(PayloadArgument { addrmode, ..payload_argument(slot, &function.parameters) });
        bindings.push(Binding { bti_value, arg_index: index.into() });
    }
    let inline_samplers = images::add_samplers(&compiled.samplers, &mut payload);
    let local_ids = PerThreadArgument { arg_type: PerThreadType::LocalId, offset: 0, size: compiled.local_id_bytes };
    let usage = match compiled.spill_bytes {
        0 => BufferUsage::Private,
        all if all == compiled.scratch_bytes => BufferUsage::Spill,
        _ => BufferUsage::Single,
    };
    let scratch =
        MemoryBuffer { kind: BufferType::Scratch, usage, size: compiled.scratch_bytes, slot: 0, is_simt_thread: false };
    let size = compiled.private_buffer_bytes;
    let private =
        MemoryBuffer { kind: BufferType::Global, usage: BufferUsage::Private, size, slot: 0, is_simt_thread: true };
    let execution_env = ExecutionEnvironment {
        simd_size: compiled.simd.into(),
        grf_count: compiled.register_count,
        barrier_count: compiled.needs.contains(Needs::BARRIER).into(),
        slm_size: compiled.local_bytes,
        // A stack's size says nothing of the pressure on registers.
        spill_size: if compiled.uses_stack { 0 } else { compiled.spill_bytes },
        inline_data_payload_size: compiled.inline_bytes,
        offset_to_skip_per_thread_data_load: compiled.second_entry.unwrap_or(0),
        required_sub_group_size: attributes.required_sub_group_size.unwrap_or(0),
        required_work_group_size: attributes.required_group_size,
        // The code reads r0 in place, and a preemption may not preserve it.
        disable_mid_thread_preemption: true,
        has_4gb_buffers: options.has_large_buffers(),
        has_dpas: compiled.needs.contains(Needs::MATRIX_ENGINE),
        has_fence_for_image_access: compiled.needs.contains(Needs::IMAGE_FENCE),
        has_global_atomics: compiled.needs.contains(Needs::GLOBAL_ATOMICS),
        has_stack_calls: compiled.uses_stack,
        has_no_stateless_write: !compiled.needs.contains(Needs::FLAT_WRITES),
        ..ExecutionEnvironment::default()
    };
    program.kernels.push(Kernel {
        name: function.name.clone(),
        code: compiled.text.bytes,
        relocations,
        user_attributes: UserAttributes {
            reqd_work_group_size: attributes.required_group_size,
            work_group_size_hint: attributes.group_size_hint,
            intel_reqd_sub_group_size: attributes.required_sub_group_size,
            vec_type_hint: attributes.vector_hint,
            ..UserAttributes::default()
        },
        execution_env,
        payload_arguments: payload,
        per_thread_payload_arguments: Vec::from_iter((local_ids.size > 0).then_some(local_ids)),
        binding_table_indices: bindings,
        inline_samplers,
        per_thread_memory_buffers: [scratch, private].into_iter().filter(|buffer| buffer.size > 0).collect(),
        argument_info: (0..)
            .zip(&function.parameters)
            .map(|(index, each)| argument_info(module, index, each))
            .collect(),
    });
    name_callees(program, module, &compiled.callees);
}

fn payload_argument(Slot { contents, offset, size }: Slot, parameters: &[Parameter]) -> PayloadArgument {
    let index = match contents {
        Contents::Parameter(index) => index,
        Contents::PrivateBuffer => return PayloadArgument::new(ArgumentType::PrivateBaseStateless, offset, size),
        Contents::BufferOffset(index) => {
            let slot = PayloadArgument::new(ArgumentType::BufferOffset, offset, size);
            return PayloadArgument { arg_index: Some(index.into()), ..slot };
        }
        Contents::Property(index, property) => {
            let slot = PayloadArgument::new(images::property_argument(property), offset, size);
            return PayloadArgument { arg_index: Some(index.into()), ..slot };
        }
        Contents::Query(query) => return PayloadArgument::new(implicit_argument(query), offset, size),
    };
    let parameter = &parameters[usize::from(index)];
    if let Some(Handle::Image(shape, access)) = parameter.handle {
        return images::image_argument(index, shape, access);
    }
    let slot = |kind| PayloadArgument { arg_index: Some(index.into()), ..PayloadArgument::new(kind, offset, size) };
    let pointer = |mode, space, read_only| PayloadArgument {
        addrmode: Some(mode),
        addrspace: Some(space),
        access_type: Some(if read_only { Access::ReadOnly } else { Access::ReadWrite }),
        ..slot(ArgumentType::ByPointer)
    };
    match parameter.ty.address_space() {
        Some(AddressSpace::Global) => {
            pointer(AddressMode::Stateless, xebec_zebin::AddressSpace::Global, parameter.read_only)
        }
        Some(AddressSpace::Constant) => pointer(AddressMode::Stateless, xebec_zebin::AddressSpace::Constant, true),
        Some(AddressSpace::Local) => PayloadArgument {
            slm_alignment: Some(xebec_codegen::local_alignment(parameter)),
            ..pointer(AddressMode::SharedLocal, xebec_zebin::AddressSpace::Local, false)
        },
        _ => slot(ArgumentType::ByValue),
    }
}

fn implicit_argument(query: Query) -> ArgumentType {
    match query {
        Query::GlobalOffset(_) => ArgumentType::GlobalIdOffset,
        Query::GlobalSize(_) => ArgumentType::GlobalSize,
        Query::LocalSize(_) => ArgumentType::LocalSize,
        Query::EnqueuedLocalSize(_) => ArgumentType::EnqueuedLocalSize,
        Query::GroupCount(_) => ArgumentType::GroupCount,
        Query::WorkDimensions => ArgumentType::WorkDimensions,
        Query::PrintfBufferLow => ArgumentType::PrintfBuffer,
        _ => unreachable!("the driver does not supply {query:?}"),
    }
}

fn argument_info(module: &Module, index: u32, parameter: &Parameter) -> ArgumentInfo {
    let size = parameter.by_value.map_or(module.aggregates.layout(parameter.ty).size, |bytes| bytes.size.into());
    let type_name =
        if parameter.type_name.is_empty() { plain_type_name(parameter) } else { parameter.type_name.clone() };
    let address_qualifier = match parameter.ty.address_space() {
        _ if parameter.handle == Some(Handle::Sampler) => "__private",
        Some(AddressSpace::Global) => "__global",
        Some(AddressSpace::Constant) => "__constant",
        Some(AddressSpace::Local) => "__local",
        _ => "__private",
    };
    ArgumentInfo {
        index,
        name: parameter.name.clone(),
        address_qualifier: address_qualifier.into(),
        access_qualifier: match parameter.handle {
            Some(Handle::Image(_, access)) => images::access_qualifier(access).into(),
            _ => "NONE".into(),
        },
        type_name: format!("{type_name};{size}"),
        type_qualifiers: if parameter.type_qualifiers.is_empty() { "NONE" } else { &parameter.type_qualifiers }.into(),
    }
}

/// As much of the OpenCL C type as the IR's type tells.
fn plain_type_name(parameter: &Parameter) -> String {
    let scalar = match parameter.ty.scalar() {
        _ if let Some(handle) = parameter.handle => handle.type_name(),
        Some(Scalar::Int(8)) => "char",
        Some(Scalar::Int(16)) => "short",
        Some(Scalar::Int(32)) => "int",
        Some(Scalar::Int(64)) => "long",
        Some(Scalar::Float(16)) => "half",
        Some(Scalar::Float(32)) => "float",
        Some(Scalar::Float(64)) => "double",
        Some(Scalar::Pointer(_)) if parameter.by_value.is_none() => "void*",
        _ => "struct",
    };
    match parameter.ty {
        Type::Vector(_, lanes) => format!("{scalar}{lanes}"),
        _ => scalar.into(),
    }
}

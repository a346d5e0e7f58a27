//! Gives each work-item its own copy of the module's constants in the private address space, which LLVM makes for
//! the initial values of arrays. No segment can hold them, since a private pointer is an offset into the frame.
//!
//! A callee's copy would not outlast its call. So the constants that callees name do go in a segment, and the module
//! then uses the stack, where a private pointer is an address.

use xebec_ir::{
    Access, AddressSpace, Builder, Cast, Flags, Function, FunctionId, Global, GlobalId, Module, Op, Position, Refusal,
    Table, Type, Value,
};

use super::segments::Places;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "copy-private-constants",
    summary: "Turns module-level data in the private address space into initialised variables",
    run: |unit, optimizer| copy_constants(&mut unit.function, &optimizer.module, &optimizer.places),
};

/// The copy is one store for each dword, so this bounds the code.
const MAX_BYTES: u64 = 1 << 18;

/// Makes a constant of each private variable that is only loaded or copied. clang leaves the mark off those that hold
/// the constant rows of an array's initial value.
pub fn mark_unwritten(module: &mut Module) {
    let is_candidate = |global: &Global| global.space == AddressSpace::Private && !global.constant;
    if !module.globals.values().any(is_candidate) {
        return;
    }
    let mut may_change = Table::filled(module.globals.len(), false);
    module
        .globals
        .values()
        .flat_map(|global| &global.relocations)
        .for_each(|pointer| may_change[pointer.target] = true);
    for function in module.functions.values().filter(|function| !function.layout.is_empty()) {
        note_changes(function, &mut may_change);
    }
    for id in module.globals.ids().filter(|&id| !may_change[id]) {
        let global = &mut module.globals[id];
        global.constant |= is_candidate(global);
    }
}

/// Notes each variable whose address a function uses for anything but reading.
fn note_changes(function: &Function, may_change: &mut Table<GlobalId, bool>) {
    let blocks = function.reverse_postorder();
    let instructions = || blocks.iter().flat_map(|&block| function[block].instructions.iter().copied());
    let passes_on = |op| matches!(op, Op::Offset(_) | Op::Cast(Cast::AddressSpace));
    let mut variables: Table<Value, Option<GlobalId>> = Table::default();
    for (_, instruction) in function.values.iter() {
        variables.push(if let Op::Global(id) = instruction.op { Some(id) } else { None });
    }
    for value in instructions().filter(|&value| passes_on(function[value].op)) {
        variables[value] = variables[function[value].operands[0]];
    }
    let other_uses = instructions().flat_map(|value| match (function[value].op, &function[value].operands[..]) {
        (Op::CopyMemory { .. }, operands) => &operands[..1],
        (op, _) if passes_on(op) || matches!(op, Op::Load(_)) => &[],
        (_, operands) => operands,
    });
    let returned = blocks.iter().filter_map(|&block| function[block].terminator.operand());
    other_uses.copied().chain(returned).filter_map(|value| variables[value]).for_each(|id| may_change[id] = true);
}

/// The private data that these functions can reach, in rising order.
pub fn of_callees(module: &Module, callees: &[FunctionId]) -> Result<Vec<GlobalId>, Refusal> {
    let mut constants: Vec<GlobalId> =
        module.globals.ids().filter(|&id| module.globals[id].space == AddressSpace::Private).collect();
    if constants.is_empty() {
        return Ok(constants);
    }
    let reached_by = |callees: &[FunctionId]| {
        let named = callees.iter().flat_map(|&id| super::used_globals(&module.functions[id]));
        super::segments::with_pointees(module, named.map(|(_, id)| id))
    };
    let reached = reached_by(callees);
    constants.retain(|&id| reached[id]);
    if let Some(&variable) = constants.iter().find(|&&id| !module.globals[id].constant)
        && let Some(&user) = callees.iter().find(|&&id| reached_by(&[id])[variable])
    {
        let name = &module.globals[variable].name;
        let reason =
            format!("the private variable `{name}` is not constant, so a function that uses it must be inlined");
        return Err(Refusal::new(&module.functions[user], Position::default(), reason));
    }
    Ok(constants)
}

fn copy_constants(function: &mut Function, module: &Module, places: &Places) -> Result<(), Refusal> {
    let is_private = |id: GlobalId| module.globals[id].space == AddressSpace::Private && places[id].is_none();
    if function.kernel.is_none() || !module.globals.ids().any(is_private) {
        return Ok(());
    }
    let used = super::used_globals(function).into_iter().map(|(_, id)| id).filter(|&id| is_private(id));
    let reached = super::segments::with_pointees(module, used);
    let copied: Vec<GlobalId> = module.globals.ids().filter(|&id| reached[id] && is_private(id)).collect();
    let total = copied.iter().fold(0_u64, |total, &id| total.saturating_add(module.globals[id].size));
    if total > MAX_BYTES {
        let reason = format!("private constants take {total} bytes; the limit is {MAX_BYTES}");
        return Err(Refusal::new(function, Position::default(), reason));
    }
    let replacements = super::at_entry(function, |builder| {
        let allocate = |&id: &GlobalId| {
            let (size, align) = (module.globals[id].size.next_multiple_of(4) as u32, module.globals[id].align.max(4));
            let variable = builder.push(Op::Alloca { size, align }, Type::pointer(AddressSpace::Private), &[]);
            (builder.function.global(id, AddressSpace::Private), variable)
        };
        let replacements: Vec<(Value, Value)> = copied.iter().map(allocate).collect();
        copied.iter().zip(&replacements).for_each(|(&id, pair)| initialise(builder, module, id, pair.1));
        replacements
    });
    super::substitute(function, &replacements);
    Ok(())
}

fn initialise(builder: &mut Builder, module: &Module, id: GlobalId, variable: Value) {
    let global = &module.globals[id];
    let store = |builder: &mut Builder, value: Value, offset: u64| {
        let address = builder.offset_bytes(variable, offset);
        builder.store(value, address, Access::aligned(4).at_offset(offset));
    };
    for offset in (0..global.size as usize).step_by(4) {
        let bytes = std::array::from_fn(|index| global.bytes.get(offset + index).copied().unwrap_or(0));
        let dword = builder.i32(u32::from_le_bytes(bytes));
        store(builder, dword, offset as u64);
    }
    for relocation in &global.relocations {
        let target = builder.function.global(relocation.target, module.globals[relocation.target].space);
        let addend = builder.constant(Type::I64, relocation.addend as u64);
        let pointer = builder.push_with(Op::Offset(1), builder.ty(target), &[target, addend], Flags::empty());
        store(builder, pointer, relocation.offset);
    }
    for pointer in &global.function_pointers {
        let target = builder.function.address_of(pointer.target);
        store(builder, target, pointer.offset);
    }
}

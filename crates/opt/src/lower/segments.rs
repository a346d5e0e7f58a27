//! Lays out the program-scope variables that some function uses, once for all kernels.

use xebec_ir::{
    AddressSpace, Function, FunctionPointer, Global, GlobalId, Module, Op, Position, Refusal, Relocation, Segment,
    Table,
};

use crate::{SegmentData, SegmentRelocation, Segments};

/// A segment is built in memory and stored in the binary, zeros and all.
const MAX_SEGMENT_BYTES: u64 = 1 << 30;

/// Where each variable that is in a segment starts.
pub type Places = Table<GlobalId, Option<(Segment, u64)>>;

/// These variables, and all that their initial values lead to.
pub fn with_pointees(module: &Module, roots: impl Iterator<Item = GlobalId>) -> Table<GlobalId, bool> {
    let mut reached = Table::filled(module.globals.len(), false);
    let mut pending: Vec<GlobalId> = roots.collect();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut reached[id], true) {
            pending.extend(module.globals[id].relocations.iter().map(|relocation| relocation.target));
        }
    }
    reached
}

fn named_globals(function: &Function) -> impl Iterator<Item = GlobalId> {
    function.values.values().filter_map(|value| if let Op::Global(id) = value.op { Some(id) } else { None })
}

/// Both segments' contents, and each variable's place.
pub fn lay_out(module: &Module) -> Result<(Segments, Places), Refusal> {
    lay_out_with(module, &[])
}

/// The same, with these private constants, which are in rising order, among the constant data.
pub fn lay_out_with(module: &Module, private: &[GlobalId]) -> Result<(Segments, Places), Refusal> {
    let mut segments = Segments::default();
    let mut places = Places::filled(module.globals.len(), None);
    if module.globals.is_empty() {
        return Ok((segments, places));
    }
    let refuse = |id: GlobalId, problem: &str| {
        let is_user = |function: &&Function| with_pointees(module, named_globals(function))[id];
        let function = module.functions.values().find(is_user).map(|user| user.name.clone()).unwrap_or_default();
        let reason = format!("the variable `{}` {problem}", module.globals[id].name);
        Refusal { reason, function, position: Position::default() }
    };
    // Code that is lowered already has offsets from the start of these.
    let (kept, others): (Vec<GlobalId>, Vec<GlobalId>) =
        module.globals.ids().partition(|&id| Segment::is_variable_name(&module.globals[id].name));
    let used = with_pointees(module, module.functions.values().flat_map(named_globals).chain(kept.iter().copied()));
    let mut ends = [(Segment::Constant, 0_u64), (Segment::Global, 0)];
    for id in kept.into_iter().chain(others).filter(|&id| used[id]) {
        let global = &module.globals[id];
        let segment = match global.space {
            AddressSpace::Private if private.binary_search(&id).is_ok() => Segment::Constant,
            AddressSpace::Local | AddressSpace::Private => continue,
            AddressSpace::Constant => Segment::Constant,
            _ if global.constant => Segment::Constant,
            _ => Segment::Global,
        };
        let (_, so_far) = &mut ends[usize::from(segment == Segment::Global)];
        let start = so_far.next_multiple_of(global.align.max(4).into());
        // Even an empty variable has an address of its own.
        let end = start.saturating_add(global.size.max(1));
        if end > MAX_SEGMENT_BYTES {
            return Err(refuse(id, &format!("takes program-scope data past the limit of {MAX_SEGMENT_BYTES} bytes")));
        }
        *so_far = end.next_multiple_of(4);
        places[id] = Some((segment, start));
    }
    // Only now that both are within the limit is any memory taken.
    ends.into_iter().for_each(|(segment, end)| data(&mut segments, segment).bytes = vec![0; end as usize]);
    for (id, global) in module.globals.iter() {
        let Some((segment, start)) = places[id] else { continue };
        data(&mut segments, segment).bytes[start as usize..][..global.bytes.len()].copy_from_slice(&global.bytes);
        let moved = |pointer: &FunctionPointer| FunctionPointer { offset: start + pointer.offset, ..*pointer };
        data(&mut segments, segment).function_pointers.extend(global.function_pointers.iter().map(moved));
        for relocation in &global.relocations {
            let (target, target_start) = places[relocation.target].ok_or_else(|| {
                refuse(id, "starts as a pointer to local or private memory, which has no fixed address")
            })?;
            let (offset, addend) = (start + relocation.offset, target_start.wrapping_add_signed(relocation.addend));
            data(&mut segments, segment).relocations.push(SegmentRelocation { offset, target, addend });
        }
    }
    Ok((segments, places))
}

/// Makes each segment a variable if the code refers to segments, so that the module can be printed and built later.
pub fn keep_in_module(module: &mut Module, segments: &Segments) {
    let mut values = module.functions.values().flat_map(|function| function.values.values());
    if !values.any(|value| matches!(value.op, Op::SegmentAddress { .. })) {
        return;
    }
    let parts = [
        (Segment::Constant, AddressSpace::Constant, &segments.constant),
        (Segment::Global, AddressSpace::Global, &segments.global),
    ];
    let mut ids = [None; 2];
    for &(segment, space, data) in parts.iter().filter(|part| !part.2.bytes.is_empty()) {
        let (name, bytes, constant) =
            (segment.variable_name().to_owned(), data.bytes.clone(), segment == Segment::Constant);
        let earlier = module.globals.ids().find(|&id| module.globals[id].name == name);
        let variable = Global {
            name,
            space,
            size: bytes.len() as u64,
            align: 4,
            constant,
            bytes,
            relocations: Vec::new(),
            function_pointers: data.function_pointers.clone(),
            linkage: Default::default(),
        };
        let id = earlier.unwrap_or_else(|| module.globals.push(variable.clone()));
        (module.globals[id], ids[segment as usize]) = (variable, Some(id));
    }
    for (id, (_, _, data)) in ids.into_iter().zip(parts).filter_map(|(id, part)| Some((id?, part))) {
        let relocation = |&SegmentRelocation { offset, target, addend }: &SegmentRelocation| {
            Some(Relocation { offset, target: ids[target as usize]?, addend: addend as i64 })
        };
        module.globals[id].relocations = data.relocations.iter().filter_map(relocation).collect();
    }
}

fn data(segments: &mut Segments, segment: Segment) -> &mut SegmentData {
    match segment {
        Segment::Constant | Segment::Strings => &mut segments.constant,
        Segment::Global => &mut segments.global,
    }
}

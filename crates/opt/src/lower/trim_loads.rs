//! Drops the dwords at either end of a vector load that nothing reads. Each would fill registers for every lane.

use xebec_ir::{Binary, Contents, Flags, Function, Op, Rewrite, Surface, Table, Type, Value};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "trim-loads",
    summary: "Drops the dwords at either end of a vector load that nothing reads",
    run: |unit, _| {
        trim_loads(&mut unit.function);
        Ok(())
    },
};

fn trim_loads(function: &mut Function) {
    if !function.may_have(Contents::VECTOR) {
        return;
    }
    // One bit for each element that is read. A use of the whole vector sets all.
    let mut read: Table<Value, u8> = Table::filled(function.values.len(), 0);
    let mut loads = Vec::new();
    for value in function.instructions() {
        let instruction = &function[value];
        match (instruction.op, &instruction.operands[..]) {
            (Op::Load(_), _) if instruction.ty.is_vector() => loads.push(value),
            (Op::ExtractElement, &[vector, index]) if let Some(index @ ..4) = function.constant_bits(index) => {
                read[vector] |= 1 << index;
            }
            (_, operands) => operands.iter().for_each(|&operand| read[operand] = u8::MAX),
        }
    }
    // The first element and the number of elements that stay.
    let kept = |function: &Function, load: Value| {
        let (instruction, read) = (&function[load], *read.get(load)?);
        let Op::Load(access) = instruction.op else { return None };
        let first = if access.surface == Surface::Flat { 0 } else { read.trailing_zeros() };
        let count = read.checked_ilog2()? + 1 - first;
        let is_lowered = access.surface != Surface::Pointer && instruction.ty == Type::dwords(instruction.ty.lanes());
        let is_shorter = count < instruction.ty.lanes() as u32 && !instruction.flags.contains(Flags::VOLATILE);
        (is_lowered && is_shorter).then_some((access, first, count))
    };
    if !loads.iter().any(|&load| kept(function, load).is_some()) {
        return;
    }
    let mut shorter: Table<Value, Option<(Value, u32)>> = Table::filled(function.values.len(), None);
    function.rewrite_all(|builder, value| {
        let instruction = &builder.function[value];
        if let (Op::ExtractElement, &[vector, index]) = (instruction.op, &instruction.operands[..])
            && let Some(&Some((load, first))) = shorter.get(vector)
            && let Some(index) = builder.function.constant_bits(index)
        {
            let is_vector = builder.ty(load).is_vector();
            return Rewrite::Replace(if is_vector {
                builder.extract(load, index as usize - first as usize)
            } else {
                load
            });
        }
        let Some((access, first, count)) = kept(builder.function, value) else { return Rewrite::Keep };
        let (mut address, hints) = (instruction.operands.clone(), instruction.flags);
        if first > 0 {
            let (base, constant) = match (builder.function[address[0]].op, &builder.function[address[0]].operands[..]) {
                (Op::Binary(Binary::Add), &[base, last]) if let Some(bits) = builder.function.constant_bits(last) => {
                    (base, bits)
                }
                _ => (address[0], 0),
            };
            address[0] = builder.binary_constant(Binary::Add, base, constant + u64::from(4 * first));
        }
        let op = Op::Load(access.at_offset((4 * first).into()));
        shorter[value] = Some((builder.push_with(op, Type::dwords(count as usize), &address, hints), first));
        Rewrite::Remove
    });
}

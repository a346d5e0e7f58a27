//! Gives a SPIR-V module's undefined values a definite one, to show which results depend on them.
//!
//! The front end has turned most variables into values, so one that is read before it is written is an `OpUndef`. Those
//! that stay in memory hold the simulator's junk.

use std::collections::HashMap;

use spirv::Op;

use crate::element::{word_bytes, words};

const HEADER_WORDS: usize = 5;
/// Where the header has the first id that is not used.
const BOUND: usize = 3;

/// The module with `fill` as each undefined 32-bit number, alone or in a vector, and null as any other undefined value.
///
/// `module` is valid and little-endian.
pub fn fill_undefined(module: &[u8], fill: u32) -> Vec<u8> {
    let all: Vec<u32> = words(module).collect();
    let (header, mut rest) = all.split_at(HEADER_WORDS);
    let (mut filled, mut functions) = (header.to_vec(), Vec::new());
    // The instruction that makes each type's fill, and its operands after the type and the id.
    let mut recipes: HashMap<u32, (Op, Vec<u32>)> = HashMap::new();
    let mut scalars = HashMap::new();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16).max(1) as usize);
        match (Op::from_u32(first & 0xffff), &instruction[1..]) {
            (Some(Op::Undef), &[ty, id]) => {
                let (op, operands) = recipes.get(&ty).cloned().unwrap_or((Op::ConstantNull, Vec::new()));
                push(&mut filled, op, &[&[ty, id], &operands[..]].concat());
            }
            (op, _) if op == Some(Op::Function) || !functions.is_empty() => functions.extend(instruction),
            (Some(Op::TypeInt | Op::TypeFloat), &[ty, 32, ..]) => {
                let id = filled[BOUND];
                filled[BOUND] += 1;
                filled.extend(instruction);
                push(&mut filled, Op::Constant, &[ty, id, fill]);
                recipes.insert(ty, (Op::Constant, vec![fill]));
                scalars.insert(ty, id);
            }
            (Some(Op::TypeVector), &[ty, element, lanes]) if let Some(&scalar) = scalars.get(&element) => {
                filled.extend(instruction);
                recipes.insert(ty, (Op::ConstantComposite, vec![scalar; lanes as usize]));
            }
            _ => filled.extend(instruction),
        }
    }
    word_bytes(filled.into_iter().chain(functions))
}

fn push(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}

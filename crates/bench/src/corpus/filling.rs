//! Gives a SPIR-V module's undefined values a definite one, to show which results depend on them.
//!
//! The front end has turned most variables into values, so one that is read before it is written is an `OpUndef`. Those
//! that stay in memory are filled too, since IGC may lay one over values that are the same in every run.

use std::collections::HashMap;

use spirv::Op;

use crate::element::{word_bytes, words};

const HEADER_WORDS: usize = 5;
/// Where the header has the first id that is not used.
const BOUND: usize = 3;
/// A longer array is left to the simulator's junk.
const MAX_ELEMENTS: u32 = 1024;

/// The module with `fill` as each undefined 32-bit number, alone or in a vector or an array, and null as any other undefined value.
///
/// `module` is valid and little-endian.
pub fn fill_undefined(module: &[u8], fill: u32) -> Vec<u8> {
    let all: Vec<u32> = words(module).collect();
    let (header, mut rest) = all.split_at(HEADER_WORDS);
    let (mut filled, mut functions) = (header.to_vec(), Vec::new());
    // The instruction that makes each type's fill, and its operands after the type and the id.
    let mut recipes: HashMap<u32, (Op, Vec<u32>)> = HashMap::new();
    // The constant that holds each type's fill, also under the types that point to it; and the small numbers.
    let (mut constants, mut numbers) = (HashMap::new(), HashMap::new());
    // They follow a function's variables. IGC passes over an initialiser there.
    let mut stores = Vec::new();
    while let Some(&first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((first >> 16).max(1) as usize);
        let repeated = |element, count: u32| {
            recipes.contains_key(element).then(|| (Op::ConstantComposite, vec![constants[element]; count as usize]))
        };
        let recipe = match (Op::from_u32(first & 0xffff), &instruction[1..]) {
            (Some(Op::Undef), &[ty, id]) => {
                let (op, operands) = recipes.get(&ty).cloned().unwrap_or((Op::ConstantNull, Vec::new()));
                push(&mut filled, op, &[&[ty, id], &operands[..]].concat());
                continue;
            }
            // It would make the variable undefined again.
            (Some(Op::LifetimeStart | Op::LifetimeStop), _) => continue,
            (Some(Op::Variable), &[ty, id, _]) if !functions.is_empty() => {
                functions.extend(instruction);
                constants.get(&ty).inspect(|&&initial| push(&mut stores, Op::Store, &[id, initial]));
                continue;
            }
            (op, _) if op == Some(Op::Function) || !functions.is_empty() => {
                functions.append(&mut stores);
                functions.extend(instruction);
                continue;
            }
            (Some(Op::TypeInt | Op::TypeFloat), &[_, 32, ..]) => Some((Op::Constant, vec![fill])),
            (Some(Op::TypeVector), [_, element, lanes]) => repeated(element, *lanes),
            (Some(Op::TypeArray), [_, element, length]) => {
                numbers.get(length).and_then(|&count| repeated(element, count))
            }
            (Some(Op::Constant), &[_, id, number @ ..=MAX_ELEMENTS] | &[_, id, number @ ..=MAX_ELEMENTS, 0]) => {
                numbers.insert(id, number);
                None
            }
            (Some(Op::TypePointer), &[ty, _, pointee]) if recipes.contains_key(&pointee) => {
                constants.insert(ty, constants[&pointee]);
                filled.extend(instruction);
                continue;
            }
            _ => None,
        };
        filled.extend(instruction);
        if let Some((op, operands)) = recipe {
            let (ty, id) = (instruction[1], filled[BOUND]);
            filled[BOUND] += 1;
            push(&mut filled, op, &[&[ty, id], &operands[..]].concat());
            constants.insert(ty, id);
            recipes.insert(ty, (op, operands));
        }
    }
    word_bytes(filled.into_iter().chain(functions))
}

fn push(module: &mut Vec<u32>, op: Op, operands: &[u32]) {
    module.push((operands.len() as u32 + 1) << 16 | op as u32);
    module.extend(operands);
}

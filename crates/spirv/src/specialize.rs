//! Writes values for specialisation constants into a module, so that whoever compiles it later gets them too.

use std::collections::HashMap;

use spirv::Op;

use crate::scan::scan;
use crate::words::{HEADER_WORDS, Instruction};
use crate::{Error, Options, words};

/// A module whose constants have other defaults.
pub struct Specialized {
    /// The module, little-endian.
    pub bytes: Vec<u8>,
    /// The given ids that no constant has.
    pub unused: Vec<u32>,
}

/// Takes a `SpecId` and bits for each constant. Bits beyond the constant's type are dropped.
pub fn specialize(bytes: &[u8], values: &[(u32, u64)]) -> Result<Specialized, Error> {
    let (module, options) = (words::from_bytes(bytes)?, Options::default());
    let (declarations, _) = scan(&module, &options)?;
    let mut result = module.to_vec();
    let mut widths = HashMap::new();
    let mut offset = HEADER_WORDS as u32;
    while (offset as usize) < module.len() {
        let instruction = Instruction::at(&module, offset)?;
        let place = &mut result[offset as usize..instruction.end() as usize];
        let value = |id| {
            let specialization_id = declarations.decorations(id).specialization_id?;
            values.iter().rfind(|(given, _)| *given == specialization_id).map(|&(_, bits)| bits)
        };
        match (instruction.op(), instruction.operands) {
            (Ok(Op::TypeInt | Op::TypeFloat), &[id, width @ 1..=64, ..]) => drop(widths.insert(id, width)),
            (Ok(Op::SpecConstantTrue | Op::SpecConstantFalse), &[_, id]) if let Some(bits) = value(id) => {
                let op = if bits != 0 { Op::SpecConstantTrue } else { Op::SpecConstantFalse };
                place[0] = place[0] & 0xffff_0000 | op as u32;
            }
            (Ok(Op::SpecConstant), &[ty, id, ..]) if let Some((bits, width)) = value(id).zip(widths.get(&ty)) => {
                let bits = bits & u64::MAX >> (64 - width);
                place[3..].iter_mut().zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, new)| *word = new);
            }
            (Ok(Op::Function), _) => break,
            _ => {}
        }
        offset = instruction.end();
    }
    let unused = values.iter().map(|&(id, _)| id).filter(|id| !declarations.specialization_ids.contains(id));
    Ok(Specialized { bytes: result.into_iter().flat_map(u32::to_le_bytes).collect(), unused: unused.collect() })
}

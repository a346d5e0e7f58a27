//! Writes values for specialisation constants into a module, so that whoever compiles it later gets them too.

use std::collections::HashMap;

use spirv::{Decoration, Op};

use crate::words::{HEADER_WORDS, Instruction};
use crate::{Error, words};

/// A module whose constants have other defaults.
pub struct Specialized {
    /// The module, little-endian.
    pub bytes: Vec<u8>,
    /// The bytes of each constant that was set, by its `SpecId`. A truth value has one.
    pub sizes: HashMap<u32, usize>,
}

/// Takes a `SpecId` and bits for each constant. Bits beyond the constant's type are dropped.
pub fn specialize(bytes: &[u8], values: &[(u32, u64)]) -> Result<Specialized, Error> {
    let module = words::from_bytes(bytes)?;
    let mut result = module.to_vec();
    // Decorations precede types, and types the constants (section 2.4).
    let (mut targets, mut widths, mut sizes) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut offset = HEADER_WORDS as u32;
    while (offset as usize) < module.len() {
        let instruction = Instruction::at(&module, offset)?;
        let place = &mut result[offset as usize..instruction.end() as usize];
        match (instruction.op(), instruction.operands) {
            (Ok(Op::Decorate), &[target, kind, id]) if kind == Decoration::SpecId as u32 => {
                targets.extend(values.iter().rfind(|value| value.0 == id).map(|&value| (target, value)));
            }
            (Ok(Op::TypeInt | Op::TypeFloat), &[id, width @ 1..=64, ..]) => drop(widths.insert(id, width)),
            (Ok(Op::SpecConstantTrue | Op::SpecConstantFalse), [_, target])
                if let Some(&(id, bits)) = targets.get(target) =>
            {
                let op = if bits != 0 { Op::SpecConstantTrue } else { Op::SpecConstantFalse };
                place[0] = place[0] & 0xffff_0000 | op as u32;
                sizes.insert(id, 1);
            }
            (Ok(Op::SpecConstant), [ty, target, ..])
                if let Some((&(id, bits), width)) = targets.get(target).zip(widths.get(ty)) =>
            {
                let bits = bits & u64::MAX >> (64 - width);
                place[3..].iter_mut().zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, new)| *word = new);
                sizes.insert(id, width.div_ceil(8) as usize);
            }
            (Ok(Op::Function), _) => break,
            _ => {}
        }
        offset = instruction.end();
    }
    Ok(Specialized { bytes: result.into_iter().flat_map(u32::to_le_bytes).collect(), sizes })
}

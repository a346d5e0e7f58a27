//! Sets a specialisation constant by rewriting its default in the module, so that it goes with the module through
//! either compiler, a link, or a saved object.

use opencl_sys::{CL_INVALID_SPEC_ID, CL_INVALID_VALUE, cl_int};
use spirv::{Decoration, MAGIC_NUMBER, Op};

const HEADER_WORDS: usize = 5;

/// Fails with the codes of `clSetProgramSpecializationConstant`, and then changes nothing.
pub fn specialize(module: &mut Vec<u8>, id: u32, value: &[u8]) -> Result<(), cl_int> {
    let ensure = |condition: bool, code: cl_int| if condition { Ok(()) } else { Err(code) };
    let decode = if module.starts_with(&MAGIC_NUMBER.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    let mut words: Vec<u32> = module.as_chunks().0.iter().copied().map(decode).collect();
    let mut bits = [0; 8];
    bits.get_mut(..value.len()).ok_or(CL_INVALID_VALUE)?.copy_from_slice(value);
    let bits = u64::from_le_bytes(bits);

    // Decorations precede types, and types the constants (section 2.4 of the SPIR-V specification).
    let (mut targets, mut widths, mut is_set) = (Vec::new(), Vec::new(), false);
    let mut rest = words.get_mut(HEADER_WORDS..).unwrap_or_default();
    while let Some(&first) = rest.first()
        && let Some([first, operands @ ..]) = rest.split_off_mut(..first as usize >> 16)
    {
        match (Op::from_u32(*first & 0xffff), operands) {
            (Some(Op::Decorate), &mut [target, kind, spec_id])
                if kind == Decoration::SpecId as u32 && spec_id == id =>
            {
                targets.push(target);
            }
            (Some(Op::TypeInt | Op::TypeFloat), &mut [result, width, ..]) => widths.push((result, width as usize)),
            (Some(Op::SpecConstantTrue | Op::SpecConstantFalse), &mut [_, result]) if targets.contains(&result) => {
                ensure(value.len() == 1, CL_INVALID_VALUE)?;
                *first = *first & !0xffff | if bits == 0 { Op::SpecConstantFalse } else { Op::SpecConstantTrue } as u32;
                is_set = true;
            }
            (Some(Op::SpecConstant), [kind, result, literal @ ..]) if targets.contains(result) => {
                ensure(widths.contains(&(*kind, value.len() * 8)), CL_INVALID_VALUE)?;
                literal.iter_mut().zip([bits as u32, (bits >> 32) as u32]).for_each(|(word, new)| *word = new);
                is_set = true;
            }
            _ => {}
        }
    }
    ensure(is_set, CL_INVALID_SPEC_ID)?;
    *module = words.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(())
}

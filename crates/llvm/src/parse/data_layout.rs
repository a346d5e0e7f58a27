//! A `target datalayout` that differs from that of `spir64`, which is the only one that the IR has.
//!
//! A text is refused only where the difference would change its meaning. The syntax and the defaults are those of
//! LLVM's language reference, under "Data Layout".

use std::collections::BTreeMap;

use xebec_ir::{AddressSpace, Scalar, Type};

use super::Reader;
use super::error::{Result, mistake};
use super::lexer::Cursor;

/// Everything is in bits.
pub(super) struct DataLayout {
    /// The size and alignment of a pointer, by address space.
    pointers: [(u32, u32); 5],
    /// The alignment for numbers and vectors, by a rule's letter and size. A later rule overrides an earlier one.
    rules: BTreeMap<(char, u32), u32>,
}

/// How much of a type's layout something depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    Size,
    SizeAndAlignment,
}

impl DataLayout {
    /// `None` if every type is laid out as on `spir64`. Text with an empty layout is taken to mean that.
    pub fn read(string: Cursor) -> Result<Option<Self>> {
        let refuse = |what: &str| {
            mistake(string.offset(), format!("a data layout with {what} is not supported: compile for `spir64`"))
        };
        let mut pointers = [None; 5];
        let mut rules = BTreeMap::from([(('i', 8), 8), (('i', 16), 16), (('i', 32), 32), (('i', 64), 32)]);
        for part in string.text.split('-') {
            let Some(letter) = part.chars().next() else { continue };
            let number = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<u32>().ok() };
            let numbers: Option<Vec<u32>> = part[letter.len_utf8()..].split(':').map(number).collect();
            match (letter, numbers.as_deref()) {
                ('E', _) => return Err(refuse("big-endian numbers")),
                ('a', Some(&[_, align, ..])) if align > 8 => return Err(refuse("a least alignment for structs")),
                ('p', Some(&[space, size, align, ..])) => {
                    pointers.get_mut(space as usize).into_iter().for_each(|rule| *rule = Some((size, align)));
                }
                ('i' | 'f' | 'v', Some(&[size, align, ..])) => _ = rules.insert((letter, size), align),
                ('p' | 'i' | 'f' | 'v', _) => {
                    return Err(mistake(string.offset(), format!("`{part}` is not a rule of a data layout")));
                }
                _ => {}
            }
        }
        let layout = Self { pointers: pointers.map(|rule| rule.or(pointers[0]).unwrap_or((64, 64))), rules };
        // These hold addresses, so they also decide what the host passes and how wide `size_t` is.
        for space in [AddressSpace::Global, AddressSpace::Constant, AddressSpace::Generic] {
            let (size, _) = layout.pointers[space as usize];
            if size != 64 {
                return Err(refuse(&format!("{size}-bit pointers")));
            }
        }
        let is_natural = |&(letter, size): &(char, u32)| {
            letter == 'i' && size > 64 || layout.align(letter, size) == natural_alignment(size)
        };
        let is_usual = layout.pointers == [(64, 64); 5] && layout.rules.keys().all(is_natural);
        Ok((!is_usual && !string.text.is_empty()).then_some(layout))
    }

    /// An integer with no rule of its own takes that of the next wider one.
    fn align(&self, letter: char, size: u32) -> u64 {
        let widest = if letter == 'i' { u32::MAX } else { size };
        let rule = self.rules.range((letter, size)..=(letter, widest)).next();
        rule.map_or(natural_alignment(size), |(_, &align)| align.max(8).into())
    }

    /// The size, with padding, and the alignment of a scalar or a vector.
    fn of(&self, ty: Type) -> Option<(u64, u64)> {
        let (size, align) = match ty.scalar()? {
            Scalar::Pointer(space) => {
                let (size, align) = self.pointers[space as usize];
                (size, align.max(8).into())
            }
            _ => (ty.bits(), self.align(if ty.is_float() { 'f' } else { 'i' }, ty.bits())),
        };
        let size = size.saturating_mul(ty.lanes() as u32);
        let align = if ty.is_vector() { self.align('v', size) } else { align };
        Some((u64::from(size).next_multiple_of(align), align))
    }
}

fn natural_alignment(size: u32) -> u64 {
    u64::from(size).next_power_of_two().max(8)
}

impl Reader<'_> {
    /// Refuses a type in memory that the text's data layout would place differently.
    pub(super) fn check_layout(&self, offset: usize, ty: Type, needs: Needs) -> Result<()> {
        let Some((size, align)) = self.outline.data_layout.as_ref().and_then(|layout| layout.of(ty)) else {
            return Ok(());
        };
        let usual = self.module.aggregates.layout(ty);
        let difference = if size != usual.size * 8 {
            format!("takes {} bytes", size / 8)
        } else if needs == Needs::SizeAndAlignment && align != u64::from(usual.align) * 8 {
            format!("is aligned to {} bytes", align / 8)
        } else {
            return Ok(());
        };
        Err(mistake(offset, format!("a data layout in which {ty} {difference} is not supported: compile for `spir64`")))
    }
}

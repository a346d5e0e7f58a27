//! Hashes names so that those with neighbouring numbers lie near each other in a table.
//!
//! Compilers number their values in order, with or without a word in front. In a long function, a table that scatters
//! them would miss the processor's cache at each definition.

use std::hash::{BuildHasherDefault, Hash, Hasher};

use rustc_hash::FxHasher;

use super::lexer::Name;

pub(super) type Nearby = BuildHasherDefault<NearbyHasher>;

/// Scatters all but the one `u16` that it is given, which it adds.
#[derive(Default)]
pub(super) struct NearbyHasher {
    rest: FxHasher,
    last_digits: u64,
}

impl Hasher for NearbyHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.rest.write(bytes);
    }

    fn write_u16(&mut self, last_digits: u16) {
        self.last_digits = last_digits.into();
    }

    /// The table places an entry by the low bits, and tells neighbours apart by the top seven.
    fn finish(&self) -> u64 {
        self.rest.finish().wrapping_add(self.last_digits << 57 | self.last_digits)
    }
}

impl Hash for Name<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Number(number) => {
                state.write_u32(number / 100);
                state.write_u16((number % 100) as u16);
            }
            Self::Text(text) => {
                let count = text.bytes().rev().take(2).take_while(u8::is_ascii_digit).count();
                let (word, digits) = text.as_bytes().split_at(text.len() - count);
                state.write(word);
                state.write_u16(digits.iter().fold(0, |number, digit| 10 * number + u16::from(digit - b'0')));
            }
        }
    }
}

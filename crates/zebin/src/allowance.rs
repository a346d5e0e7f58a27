//! Bounds the work that a file can ask of its reader.
//!
//! Sections may overlap, and any number of records may share one long name. So a damaged file could stand for the square
//! of its size.

use crate::Error;

/// What any file may stand for, besides [`GROWTH`] times its size.
const FREE_BYTES: u64 = 128 << 20;
const GROWTH: u64 = 4;

/// How many more bytes a reader may take out of a file.
pub struct Allowance(u64);

impl Allowance {
    /// That of a whole file.
    pub fn new(file: &[u8]) -> Self {
        Self(FREE_BYTES + GROWTH * file.len() as u64)
    }

    /// Counts bytes that are about to be made.
    pub fn spend(&mut self, count: u64) -> Result<(), Error> {
        let refuse = || Error::Damaged("its sections and names stand for far more bytes than it has".into());
        self.0 = self.0.checked_sub(count).ok_or_else(refuse)?;
        Ok(())
    }

    /// Counts a part of the file, and hands it on.
    pub fn take<'a>(&mut self, bytes: &'a [u8]) -> Result<&'a [u8], Error> {
        self.spend(bytes.len() as u64).map(|()| bytes)
    }
}

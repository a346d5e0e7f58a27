//! A box of bytes inside linear memory. Every read, write, copy, fill and map is of one.

use opencl_sys::CL_INVALID_VALUE;

use crate::{Result, ensure};

/// Its rows ascend, and do not overlap.
#[derive(Clone, Copy)]
pub struct Window {
    pub offset: usize,
    /// Bytes in a row, rows in a slice, and slices.
    pub region: [usize; 3],
    /// Just past the last byte.
    pub end: usize,
    /// Bytes from row to row, and from slice to slice.
    pub pitches: [usize; 2],
}

impl Window {
    pub fn linear(offset: usize, size: usize) -> Result<Window> {
        Window::new([offset, 0, 0], [size, 1, 1], [0, 0])
    }

    /// A pitch of 0 stands for the smallest that fits.
    pub fn new(origin: [usize; 3], region: [usize; 3], [row, slice]: [usize; 2]) -> Result<Window> {
        ensure(!region.contains(&0), CL_INVALID_VALUE)?;
        let row = if row == 0 { region[0] } else { row };
        let rows = row.checked_mul(region[1]).ok_or(CL_INVALID_VALUE)?;
        let slice = if slice == 0 { rows } else { slice };
        ensure(row >= region[0] && slice >= rows, CL_INVALID_VALUE)?;
        let at = |[x, y, z]: [usize; 3]| x.checked_add(y.checked_mul(row)?)?.checked_add(z.checked_mul(slice)?);
        let offset = at(origin).ok_or(CL_INVALID_VALUE)?;
        let end = at([region[0], region[1] - 1, region[2] - 1]).and_then(|span| span.checked_add(offset));
        Ok(Window { offset, region, end: end.ok_or(CL_INVALID_VALUE)?, pitches: [row, slice] })
    }

    /// The same box with no gaps, from another place.
    pub fn packed_at(self, offset: usize) -> Result<Window> {
        Window::new([offset, 0, 0], self.region, [0, 0])
    }

    /// Where each row starts.
    pub fn rows(self) -> impl Iterator<Item = usize> {
        let Window { offset, region: [_, rows, slices], pitches: [row, slice], .. } = self;
        (0..slices).flat_map(move |z| (0..rows).map(move |y| offset + z * slice + y * row))
    }

    /// Whether two windows share a byte, where each counts from its own address.
    pub fn overlaps(self, base: usize, other: Window, other_base: usize) -> bool {
        let mut others = other.rows().map(|start| other_base + start).peekable();
        self.rows().map(|start| base + start).any(|start| {
            while others.next_if(|other_start| other_start + other.region[0] <= start).is_some() {}
            others.peek().is_some_and(|&other_start| other_start < start + self.region[0])
        })
    }
}

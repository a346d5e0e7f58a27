//! The functions that the work-items of a sub-group or a work-group run together.

use crate::{AddressSpace, Binary, Scalar, Tile, TileAction, Type};

/// Whose values a collective function sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Team {
    /// The lanes of a thread, in their order.
    SubGroup,
    /// The work-items of a group, in the order of their linear ids.
    WorkGroup,
}

/// Which of the team's values go into a work-item's result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scan {
    /// All.
    Reduce,
    /// Its own and those before it.
    Inclusive,
    /// Those before it.
    Exclusive,
}

/// A function that is written out before optimisation. Values are numbers or vectors of them; ids are any integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Collective {
    /// `[x]`: a reduction or a scan, with an associative operation.
    Combine(Team, Scan, Binary),
    /// `[x, local id...]`: the value of the work-item with these one to three ids.
    Broadcast,
    /// `[x, lane]`: the value in that lane.
    Shuffle,
    /// `[x, mask]`: the value in the lane whose number differs in these bits.
    ShuffleXor,
    /// `[previous, current, distance]`: from so many lanes before, where `previous` comes before lane 0.
    ShuffleUp,
    /// `[current, next, distance]`: from so many lanes on, where `next` comes after the last lane.
    ShuffleDown,
    /// `[pointer]`: the lanes take elements in turn, once for each element of the result.
    BlockRead,
    /// `[pointer, x]`: the reverse.
    BlockWrite,
    /// `[target, source, count, stride]`: the work-group copies elements of so many bytes. The stride, in elements, is
    /// that of the side that is not local. A barrier completes it.
    Copy(u32),
    /// `[matrix, width in bytes, height, pitch, coordinates, array]`: each lane's units of the tile go to its private
    /// array, or come from it. A prefetch has no array.
    Tile(Tile),
}

impl Collective {
    /// Whether it can make `result` from operands of these types.
    pub fn fits(self, result: Type, types: &[Type]) -> bool {
        use Binary::*;
        let is_number = |ty: Type| ty.is_int() || ty.is_float();
        let is_id = |ty: &Type| matches!(ty, Type::Scalar(Scalar::Int(_)));
        let is_pointer = |ty: Type| matches!(ty, Type::Scalar(Scalar::Pointer(_)));
        let is_block = |ty: Type| is_number(ty) && matches!(ty.bits(), 8 | 16 | 32 | 64);
        let is_value = |ty: Type| ty == result && is_number(ty);
        match (self, types) {
            (Self::Combine(_, _, FAdd | FMul | FMin | FMax), &[x]) => x == result && x.is_float(),
            (Self::Combine(_, _, Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax), &[x]) => {
                x == result && x.is_int()
            }
            (Self::Broadcast, [x, ids @ ..]) => is_value(*x) && matches!(ids.len(), 1..=3) && ids.iter().all(is_id),
            (Self::Shuffle | Self::ShuffleXor, &[x, id]) => is_value(x) && is_id(&id),
            (Self::ShuffleUp | Self::ShuffleDown, &[x, y, id]) => is_value(x) && y == x && is_id(&id),
            (Self::BlockRead, &[pointer]) => is_pointer(pointer) && is_block(result),
            (Self::BlockWrite, &[pointer, x]) => is_pointer(pointer) && is_block(x) && result == Type::Void,
            (Self::Copy(size), &[target, source, count, stride]) => {
                let is_copy = is_pointer(target) && is_pointer(source) && is_id(&count) && is_id(&stride);
                is_copy && size.is_power_of_two() && result == Type::Void
            }
            (Self::Tile(tile), [matrix, width, height, pitch, start, array @ ..]) => {
                let arrays = usize::from(tile.action != TileAction::Prefetch);
                Tile::new(tile.action, tile.sizes()).is_ok()
                    && *matrix == Type::pointer(AddressSpace::Global)
                    && [width, height, pitch].into_iter().all(is_id)
                    && matches!(start, Type::Vector(Scalar::Int(_), 2))
                    && array.len() == arrays
                    && array.iter().copied().all(is_pointer)
                    && result == Type::Void
            }
            _ => false,
        }
    }
}

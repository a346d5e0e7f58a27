//! A function's table of values, which knows what kinds of instruction it may hold.
//!
//! Most passes have nothing to do in most functions. They ask here, and so do not read the whole function to find out.

use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{
    AddressSpace, Binary, Builtin, Cast, Flags, Instruction, Op, Operands, Scalar, Surface, Table, Type, Unary, Value,
};

bitflags::bitflags! {
    /// Kinds of value, by opcode or by type.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Contents: u32 {
        /// A call.
        const CALL = 1 << 0;
        /// The address of a function.
        const FUNCTION = 1 << 1;
        /// The address of a variable of the module.
        const GLOBAL = 1 << 2;
        /// An `alloca` of a fixed size.
        const ALLOCA = 1 << 3;
        /// Any other use of the stack.
        const STACK = 1 << 4;
        /// A builtin, `printf` included, or the `frem` that stands for `fmod`.
        const BUILTIN = 1 << 5;
        /// `printf`.
        const PRINTF = 1 << 6;
        /// A work-item query.
        const QUERY = 1 << 7;
        /// A barrier, a shuffle or a group function.
        const CONVERGENT = 1 << 8;
        /// An atomic operation.
        const ATOMIC = 1 << 9;
        /// A copy or a fill of memory.
        const BLOCK_COPY = 1 << 10;
        /// An operation on an image that is not lowered yet.
        const IMAGE = 1 << 11;
        /// A cast from an integer to a pointer, or a test of a pointer's address space.
        const POINTER_BITS = 1 << 12;
        /// A floating-point sum or difference.
        const FLOAT_SUM = 1 << 13;
        /// A floating-point comparison, minimum, maximum or saturation.
        const FLOAT_ORDER = 1 << 14;
        /// An integer `or`.
        const OR = 1 << 15;
        /// Arithmetic on truth values, or a comparison, which may be of them.
        const TRUTH = 1 << 16;
        /// A pointer into any space.
        const POINTER = 1 << 17;
        /// A generic pointer.
        const GENERIC = 1 << 18;
        /// A pointer into local memory.
        const LOCAL = 1 << 19;
        /// A pointer into private memory.
        const PRIVATE = 1 << 20;
        /// A vector.
        const VECTOR = 1 << 21;
        /// A struct or an array.
        const AGGREGATE = 1 << 22;
        /// An integer whose width is not 1, 8, 16, 32 or 64.
        const ODD_INTEGER = 1 << 23;
        /// A number of 64 bits.
        const WIDE = 1 << 24;
        /// A `double`.
        const DOUBLE = 1 << 25;
        /// A matrix product, or a move of its rows.
        const MATRIX = 1 << 26;
        /// An access that is not through a pointer, a kernel's parameter by its number, or the first lane's value.
        const LOWERED = 1 << 27;
    }
}

impl Contents {
    /// The kinds of one value.
    #[inline]
    pub fn of(op: Op, ty: Type) -> Self {
        Self::of_op(op, ty) | Self::of_type(ty)
    }

    #[inline]
    fn of_op(op: Op, ty: Type) -> Self {
        match op {
            Op::Call(_) => Self::CALL,
            Op::Function(_) | Op::FunctionAddress { .. } => Self::FUNCTION,
            Op::Global(_) => Self::GLOBAL,
            Op::Alloca { .. } => Self::ALLOCA,
            Op::Allocate { .. } | Op::SaveStack | Op::RestoreStack | Op::StackFrame { .. } => Self::STACK,
            Op::Builtin(Builtin::Printf) => Self::BUILTIN | Self::PRINTF,
            Op::Builtin(_) | Op::Binary(Binary::FRem) => Self::BUILTIN,
            Op::Query(_) => Self::QUERY,
            Op::Barrier(..) | Op::Arrive(_) | Op::Await(_) | Op::Collective(_) | Op::Shuffle | Op::Tile(_) => {
                Self::CONVERGENT
            }
            Op::MatrixProduct(_) => Self::CONVERGENT.union(Self::MATRIX),
            Op::LoadRows(access) | Op::StoreRows(access) => {
                Self::CONVERGENT | Self::MATRIX | Self::of_surface(access.surface)
            }
            Op::Load(access) | Op::Store(access) => Self::of_surface(access.surface),
            Op::Atomic(atomic) => Self::ATOMIC | Self::of_surface(atomic.surface),
            Op::Argument { .. } | Op::BufferOffset(_) | Op::Pixel(..) | Op::Property(..) | Op::FirstLane => {
                Self::LOWERED
            }
            Op::CopyMemory { .. } | Op::SetMemory(_) => Self::BLOCK_COPY,
            Op::Image(_) => Self::IMAGE,
            Op::Cast(Cast::IntToPointer) | Op::InSpace(_) => Self::POINTER_BITS,
            Op::Binary(Binary::FAdd | Binary::FSub) => Self::FLOAT_SUM,
            Op::Binary(Binary::FMin | Binary::FMax) | Op::Unary(Unary::Saturate) | Op::FloatCompare(_) => {
                Self::FLOAT_ORDER
            }
            Op::Binary(Binary::Or) => Self::OR,
            Op::IntCompare(_) => Self::TRUTH,
            Op::Unary(_) | Op::Binary(_) if ty.element() == Type::BOOL => Self::TRUTH,
            _ => Self::empty(),
        }
    }

    #[inline]
    fn of_surface(surface: Surface) -> Self {
        if surface == Surface::Pointer { Self::empty() } else { Self::LOWERED }
    }

    #[inline]
    fn of_type(ty: Type) -> Self {
        let (scalar, shape) = match ty {
            Type::Void => return Self::empty(),
            Type::Aggregate(_) => return Self::AGGREGATE,
            Type::Scalar(scalar) => (scalar, Self::empty()),
            Type::Vector(scalar, _) => (scalar, Self::VECTOR),
        };
        shape
            | match scalar {
                Scalar::Int(64) => Self::WIDE,
                Scalar::Float(64) => Self::WIDE | Self::DOUBLE,
                Scalar::Int(1 | 8 | 16 | 32) | Scalar::Float(_) => Self::empty(),
                Scalar::Int(_) => Self::ODD_INTEGER,
                Scalar::Pointer(AddressSpace::Generic) => Self::POINTER | Self::GENERIC,
                Scalar::Pointer(AddressSpace::Local) => Self::POINTER | Self::LOCAL,
                Scalar::Pointer(AddressSpace::Private) => Self::POINTER | Self::PRIVATE,
                Scalar::Pointer(_) => Self::POINTER,
            }
    }
}

/// Set in place of the contents once an instruction has been lent out for changing.
const UNKNOWN: u32 = u32::MAX;

/// Every value that a function ever made. It is a [`Table`], and changing an entry through that forgets the contents.
#[derive(Debug, Default)]
pub struct Values {
    table: Table<Value, Instruction>,
    /// The bits of a [`Contents`], or [`UNKNOWN`]. Threads that share a function may fill it in, all alike.
    contents: AtomicU32,
}

impl Values {
    /// Adds a value.
    #[inline]
    pub fn push(&mut self, instruction: Instruction) -> Value {
        *self.contents.get_mut() |= Contents::of(instruction.op, instruction.ty).bits();
        self.table.push(instruction)
    }

    /// Makes room for `additional` more values.
    pub fn reserve(&mut self, additional: usize) {
        self.table.reserve(additional);
    }

    /// A value's operands, for changing.
    #[inline]
    pub fn operands_mut(&mut self, value: Value) -> &mut Operands {
        &mut self.table[value].operands
    }

    /// A value's flags, for changing.
    #[inline]
    pub fn flags_mut(&mut self, value: Value) -> &mut Flags {
        &mut self.table[value].flags
    }

    /// Gives a value another opcode.
    #[inline]
    pub fn set_op(&mut self, value: Value, op: Op) {
        let instruction = &mut self.table[value];
        instruction.op = op;
        *self.contents.get_mut() |= Contents::of_op(op, instruction.ty).bits();
    }

    /// At least the kinds of all the values, garbage included.
    #[inline]
    pub fn contents(&self) -> Contents {
        match self.contents.load(Relaxed) {
            UNKNOWN => self.survey(),
            bits => Contents::from_bits_retain(bits),
        }
    }

    fn survey(&self) -> Contents {
        let contents: Contents = self.table.values().map(|it| Contents::of(it.op, it.ty)).collect();
        self.contents.store(contents.bits(), Relaxed);
        contents
    }
}

impl Clone for Values {
    fn clone(&self) -> Self {
        Self { table: self.table.clone(), contents: self.contents.load(Relaxed).into() }
    }
}

impl Deref for Values {
    type Target = Table<Value, Instruction>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.table
    }
}

impl DerefMut for Values {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        *self.contents.get_mut() = UNKNOWN;
        &mut self.table
    }
}

impl Index<Value> for Values {
    type Output = Instruction;

    #[inline]
    fn index(&self, value: Value) -> &Instruction {
        &self.table[value]
    }
}

impl IndexMut<Value> for Values {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Instruction {
        &mut self.deref_mut()[value]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contents_follow_every_change() {
        let mut values = Values::default();
        let value = values.push(Instruction::new(Op::Binary(Binary::Or), Type::I32, &[]));
        assert_eq!(values.contents(), Contents::OR);
        values.set_op(value, Op::Shuffle);
        assert!(values.contents().contains(Contents::CONVERGENT));
        values[value].ty = Type::I64;
        values.push(Instruction::new(Op::SaveStack, Type::I32, &[]));
        assert_eq!(values.contents(), Contents::CONVERGENT | Contents::WIDE | Contents::STACK);
        values.values_mut().for_each(|instruction| instruction.op = Op::Phi);
        assert_eq!(values.contents(), Contents::WIDE);
    }
}

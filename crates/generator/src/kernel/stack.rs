//! Private memory that a plain frame does not give: variable-length arrays and over-aligned variables.

use fastrand::Rng;
use xebec_ir::{Access, AddressSpace, Binary, Cast, Op, Type, Value};

use super::{Generator, Scope};
use crate::case::AREA;
use crate::choices::Choose;
use crate::kinds::Kind;

const PRIVATE: Type = Type::pointer(AddressSpace::Private);

impl Generator<'_> {
    /// An array, at least as large as an area, that must keep its contents across other statements.
    pub(super) fn variable_array(&mut self, rng: &mut Rng, body: &mut Rng, uniform: bool, inner: Scope) {
        let is_in_loop = !self.unit.counters.is_empty();
        self.note(Kind::VariableArray, true);
        self.note(Kind::VariableArrayInLoop, is_in_loop);
        let (ty, align) = (rng.pick(&[Type::I32, Type::I64]), rng.pick(&[16, 16, 16, 64, 256]));
        let (any, byte) = (self.expression(rng, ty, uniform), self.input(rng, Type::I8, false));
        let mut builder = self.build();
        let extra = builder.binary_constant(Binary::And, any, rng.pick(&[7, 0x3c]));
        let size = builder.binary_constant(Binary::Add, extra, AREA.into());
        let mark = (is_in_loop || rng.bool()).then(|| builder.push(Op::SaveStack, PRIVATE, &[]));
        let bytes = builder.resize(size, Type::I64, false);
        let array = builder.push(Op::Allocate { align }, PRIVATE, &[bytes]);
        builder.push(Op::SetMemory(Access::aligned(align)), Type::Void, &[array, byte, size]);
        let last_index = builder.binary_constant(Binary::Sub, size, 1);
        let last = self.element(array, last_index, 1);
        self.touch(rng, last, Type::I8);
        self.observe_alignment(array, align);

        // Leaving early would skip the end of the array's life, and in a loop fill the stack.
        let exits = std::mem::take(&mut self.unit.exits);
        self.unit.arrays.push(array);
        self.statements(body, inner);
        self.unit.arrays.pop();
        self.unit.exits = exits;

        self.touch(rng, array, Type::I64);
        self.touch(rng, last, Type::I8);
        if let Some(mark) = mark {
            self.build().push(Op::RestoreStack, Type::Void, &[mark]);
        }
    }

    pub(super) fn over_aligned(&mut self, rng: &mut Rng) {
        self.note(Kind::OverAligned, true);
        let align = rng.pick(&[32, 64, 128, 512]);
        let (variable, value) = (self.alloca(rng.pick(&[4, 20, 64]), align), self.expression(rng, Type::I32, false));
        self.build().store(value, variable, Access::aligned(align));
        let hidden = self.observe_alignment(variable, align);
        self.touch(rng, hidden, Type::I32);
    }

    /// Gives the pointer back, as one of which the compiler knows nothing.
    fn observe_alignment(&mut self, pointer: Value, align: u32) -> Value {
        let hidden = self.through_memory(pointer);
        let bits = self.build().cast(Cast::PointerToInt, hidden, Type::I64);
        let low = self.build().binary_constant(Binary::And, bits, u64::from(align) - 1);
        self.observe(low);
        hidden
    }
}

//! Appending instructions to a block, and rewriting a function by streaming it through such a builder.

use crate::{
    Access, Binary, Block, Cast, Flags, FloatPredicate, Function, Instruction, IntPredicate, Op, Position, Terminator,
    Type, Unary, Value,
};

/// Appends instructions to the end of a block. It folds nothing: that is the simplifier's job.
pub struct Builder<'a> {
    /// The function being built.
    pub function: &'a mut Function,
    /// Where instructions go.
    pub block: Block,
    /// The position that they get.
    pub position: Position,
}

/// What becomes of an instruction in [`Function::rewrite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrite {
    /// It stays, after whatever was built for it. It may have been changed in place.
    Keep,
    /// Its users get this value instead.
    Replace(Value),
    /// It goes; nothing that stays uses it.
    Remove,
}

impl Function {
    /// Removes unreachable blocks, then offers each instruction to `rule`, definitions before uses, with a builder
    /// that stands just before it. Its operands are already the replaced ones, except a phi's from back edges. What
    /// the rule builds is not offered again. The rule may branch and leave the builder in a new block, where the rest
    /// of the old block then goes.
    pub fn rewrite<E>(&mut self, mut rule: impl FnMut(&mut Builder, Value) -> Result<Rewrite, E>) -> Result<(), E> {
        self.remove_unreachable_blocks();
        let block_count = self.layout.len();
        let mut replaced = false;
        let mut old = Vec::new();
        for index in 0..block_count {
            let block = self.layout[index];
            old.clear();
            old.append(&mut self[block].instructions);
            // Set aside without touching the successors, so that the rule can end the block with a branch of its own.
            let terminator = std::mem::take(&mut self[block].terminator);
            let position = self[block].position;
            let mut builder = Builder::new(self, block);
            for &value in &old {
                if replaced {
                    builder.function.resolve_operands(value);
                }
                builder.position = builder.function[value].position;
                match rule(&mut builder, value)? {
                    Rewrite::Keep => {
                        // An alloca stays in the entry block, even if the rule has branched.
                        let is_alloca = matches!(builder.function[value].op, Op::Alloca { .. });
                        builder.function.blocks[if is_alloca { block } else { builder.block }].instructions.push(value);
                    }
                    Rewrite::Replace(new) => {
                        builder.function.replace(value, new);
                        replaced = true;
                    }
                    Rewrite::Remove => {}
                }
            }
            let last = builder.block;
            if last != block {
                for target in terminator.successors() {
                    let index = self.predecessor_index(block, target);
                    self[target].predecessors[index] = last;
                }
            }
            self[last].terminator = terminator;
            self[last].position = position;
        }
        if replaced {
            self.resolve_aliases();
        }
        if self.layout.len() > block_count {
            self.remove_unreachable_blocks();
        }
        Ok(())
    }

    /// [`rewrite`](Self::rewrite), with a rule that cannot fail.
    pub fn rewrite_all(&mut self, mut rule: impl FnMut(&mut Builder, Value) -> Rewrite) {
        let Ok(()) = self.rewrite(|builder, value| Ok::<_, std::convert::Infallible>(rule(builder, value)));
    }
}

macro_rules! binary_methods {
    ($($method:ident $op:ident,)*) => {$(
        #[doc = concat!("[`Binary::", stringify!($op), "`].")]
        pub fn $method(&mut self, x: Value, y: Value) -> Value {
            self.binary(Binary::$op, x, y)
        }
    )*};
}

impl<'a> Builder<'a> {
    /// A builder at the end of `block`.
    pub fn new(function: &'a mut Function, block: Block) -> Self {
        Self { function, block, position: Position::default() }
    }

    /// A value's type.
    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    /// Appends any instruction.
    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.push_with(op, ty, operands, Flags::empty())
    }

    /// Appends any instruction, with flags.
    #[inline]
    pub fn push_with(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let instruction = Instruction { flags, position: self.position, ..Instruction::new(op, ty, operands) };
        let value = self.function.values.push(instruction);
        self.function.blocks[self.block].instructions.push(value);
        value
    }

    /// The constant with the low bits of `bits`.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.function.constant(ty, bits)
    }

    /// An `i32` constant.
    pub fn i32(&mut self, value: u32) -> Value {
        self.constant(Type::I32, value.into())
    }

    /// The constant of a floating-point type that is nearest to `value`.
    pub fn float(&mut self, ty: Type, value: f64) -> Value {
        self.constant(ty, crate::evaluate::from_f64(ty.bits(), value))
    }

    /// An operation on one value.
    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.push(Op::Unary(op), self.ty(x), &[x])
    }

    /// An operation on two values.
    pub fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.push(Op::Binary(op), self.ty(x), &[x, y])
    }

    /// An operation on a value and a constant of its type.
    pub fn binary_constant(&mut self, op: Binary, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    binary_methods! {
        add Add, sub Sub, mul Mul, and And, or Or, xor Xor, shl Shl, lshr LShr, ashr AShr, fadd FAdd, fsub FSub, fmul FMul,
    }

    /// Flips every bit.
    pub fn not(&mut self, x: Value) -> Value {
        self.binary_constant(Binary::Xor, x, u64::MAX)
    }

    /// `x * y + z`, rounded once.
    pub fn fma(&mut self, x: Value, y: Value, z: Value) -> Value {
        self.push(Op::Fma, self.ty(x), &[x, y, z])
    }

    /// Compares integers or pointers.
    pub fn compare(&mut self, predicate: IntPredicate, x: Value, y: Value) -> Value {
        self.push(Op::IntCompare(predicate), self.ty(x).with_element(Type::BOOL), &[x, y])
    }

    /// Compares an integer with a constant.
    pub fn compare_constant(&mut self, predicate: IntPredicate, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.compare(predicate, x, y)
    }

    /// Compares floating-point numbers.
    pub fn compare_floats(&mut self, predicate: FloatPredicate, x: Value, y: Value) -> Value {
        self.push(Op::FloatCompare(predicate), self.ty(x).with_element(Type::BOOL), &[x, y])
    }

    /// Chooses one of two values.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.push(Op::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    /// Converts a value, unless it has that type already.
    pub fn cast(&mut self, cast: Cast, x: Value, ty: Type) -> Value {
        if self.ty(x) == ty { x } else { self.push(Op::Cast(cast), ty, &[x]) }
    }

    /// Truncates or extends an integer to `ty`.
    pub fn resize(&mut self, x: Value, ty: Type, signed: bool) -> Value {
        let extension = if signed { Cast::SignExtend } else { Cast::ZeroExtend };
        self.cast(if ty.bits() < self.ty(x).bits() { Cast::Truncate } else { extension }, x, ty)
    }

    /// The `i64` size of so many elements. One that does not fit stays huge, and does not wrap round to one that does.
    pub fn array_bytes(&mut self, count: Value, element_bytes: u64) -> Value {
        let may_wrap = self.ty(count).mask().checked_mul(element_bytes).is_none();
        let mut count = self.resize(count, Type::I64, false);
        if may_wrap {
            count = self.binary_constant(Binary::UMin, count, u64::MAX / element_bytes);
        }
        if element_bytes == 1 { count } else { self.binary_constant(Binary::Mul, count, element_bytes) }
    }

    /// One element of a vector.
    pub fn extract(&mut self, vector: Value, index: usize) -> Value {
        let index = self.i32(index as u32);
        self.push(Op::ExtractElement, self.ty(vector).element(), &[vector, index])
    }

    /// An operation on each element of some vectors in turn, and the vector of the results. Scalars are taken as they are.
    pub fn on_each_element(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        if !ty.is_vector() {
            return self.push(op, ty, operands);
        }
        let element = |index| {
            let scalars: Vec<Value> = operands.iter().map(|&operand| self.extract(operand, index)).collect();
            self.push(op, ty.element(), &scalars)
        };
        let elements: Vec<Value> = (0..ty.lanes()).map(element).collect();
        self.push(Op::Build, ty, &elements)
    }

    /// A pointer that many bytes further into the same object.
    pub fn offset_bytes(&mut self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let bytes = self.constant(Type::I64, bytes);
        self.push_with(Op::Offset(1), self.ty(pointer), &[pointer, bytes], Flags::IN_BOUNDS)
    }

    /// Reads through a pointer.
    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Value {
        self.push(Op::Load(access), ty, &[pointer])
    }

    /// Writes through a pointer.
    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Value {
        self.push(Op::Store(access), Type::Void, &[value, pointer])
    }

    /// Ends the current block. See [`Function::set_terminator`] about phis in the targets.
    pub fn terminate(&mut self, terminator: Terminator) {
        self.function.set_terminator(self.block, terminator);
        self.function[self.block].position = self.position;
    }

    /// Ends the current block with a jump.
    pub fn jump(&mut self, target: Block) {
        self.terminate(Terminator::Jump(target));
    }

    /// Ends the current block with a branch.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.terminate(Terminator::Branch { condition, if_true, if_false });
    }
}

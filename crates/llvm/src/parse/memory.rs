//! The instructions that address and access memory.

use xebec_ir::{
    Access, AddressSpace, Aggregate, Aggregates, Atomic, AtomicOp, Fence, Flags, IntPredicate, Op, Ordering, Scalar,
    Scope, Surface, Type, Unary, Value,
};

use super::attributes::{self, alignment};
use super::body::Body;
use super::data_layout::Needs;
use super::error::{Result, mistake, unsupported};
use super::lexer::Kind;
use super::types::address_space;
use crate::spelling::{ATOMIC_OPS, ORDERINGS, SCOPES};

/// What one index of a `getelementptr` adds.
pub(super) enum Step {
    /// This many bytes.
    Field(u64),
    /// The index times this many bytes.
    Scale(u64),
}

/// Moves `within` on to the type that the index selects. The first index steps over whole values.
pub(super) fn step_into(
    aggregates: &Aggregates,
    within: &mut Type,
    first: bool,
    index: Option<u64>,
    offset: usize,
) -> Result<Step> {
    *within = match *within {
        whole if first => whole,
        Type::Vector(scalar, _) => Type::Scalar(scalar),
        Type::Aggregate(id) => match aggregates.get(id) {
            Aggregate::Array { element, .. } => *element,
            Aggregate::Struct { .. } => {
                let field = index.and_then(|index| aggregates.member(id, index));
                let (ty, bytes) =
                    field.ok_or_else(|| mistake(offset, "this is not the number of one of the struct's fields"))?;
                *within = ty;
                return Ok(Step::Field(bytes));
            }
        },
        scalar => return Err(mistake(offset, format!("{scalar} cannot be indexed"))),
    };
    Ok(Step::Scale(aggregates.layout(*within).size))
}

impl Body<'_, '_> {
    pub fn alloca(&mut self, offset: usize) -> Result<Value> {
        let ty = self.reader.stored_type(&mut self.cursor, Needs::Size)?;
        let layout = self.reader.module.aggregates.layout(ty);
        let (mut count, mut align) = (self.function.constant(Type::I64, 1), layout.align);
        while self.another() {
            if self.cursor.eat_word("align") {
                align = alignment(&mut self.cursor)?;
            } else if self.cursor.word() == "addrspace" {
                if address_space(&mut self.cursor)? != AddressSpace::Private {
                    return Err(unsupported(offset, "an `alloca` outside private memory"));
                }
            } else {
                count = self.typed()?;
            }
        }
        let pointer = Type::pointer(AddressSpace::Private);
        if !matches!(self.function.ty(count), Type::Scalar(Scalar::Int(_))) {
            return Err(mistake(offset, "the count of an `alloca` must be an integer"));
        }
        let Some(count) = self.function.constant_bits(count) else {
            let mut builder = self.builder();
            let bytes = builder.array_bytes(count, layout.size);
            return Ok(builder.push(Op::Allocate { align }, pointer, &[bytes]));
        };
        let size = layout
            .size
            .saturating_mul(count)
            .try_into()
            .map_err(|_| unsupported(offset, "an `alloca` of 4 GB or more"))?;
        let value = self.emit(Op::Alloca { size, align }, pointer, &[], Flags::empty());
        self.late_allocas.extend((self.block != self.function.entry()).then_some((value, self.block)));
        Ok(value)
    }

    pub fn element_pointer(&mut self, flags: Flags) -> Result<Value> {
        let start = self.cursor.offset();
        let mut within = self.reader.indexed_type(&mut self.cursor)?;
        let mut pointer = self.next_typed()?;
        if self.function.ty(pointer).address_space().is_none() {
            return Err(mistake(start, "a `getelementptr` must start from a pointer"));
        }
        let (mut first, mut more) = (true, self.another());
        while more {
            let (offset, index) = (self.cursor.offset(), self.typed()?);
            let (ty, index_type) = (self.function.ty(pointer), self.function.ty(index));
            if !index_type.is_int() {
                return Err(mistake(offset, "an index must be an integer"));
            }
            if ty.is_vector() && index_type.is_vector() && ty.lanes() != index_type.lanes() {
                return Err(mistake(start, "the vectors of a `getelementptr` must have the same length"));
            }
            more = self.another();
            let constant = self.function.constant_bits(index);
            let shape = if index_type.is_vector() { index_type } else { ty };
            match step_into(&self.reader.module.aggregates, &mut within, first, constant, offset)? {
                // A lone index is how an `Offset` prints, so it stays whatever it is.
                _ if constant == Some(0) && (more || !first) && !index_type.is_vector() => {}
                Step::Scale(scale) => pointer = self.offset(scale, shape, [pointer, index], flags),
                Step::Field(bytes) => {
                    let bytes = self.function.constant(Type::I64, bytes);
                    pointer = self.offset(1, shape, [pointer, bytes], flags);
                }
            }
            first = false;
        }
        Ok(pointer)
    }

    /// One offset, or one for each element if `shape` is a vector.
    fn offset(&mut self, scale: u64, shape: Type, operands: [Value; 2], flags: Flags) -> Value {
        let ty = self.function.ty(operands[0]).element();
        if !shape.is_vector() || ty.scalar().is_none() {
            return self.emit(Op::Offset(scale), ty, &operands, flags);
        }
        let mut pointers = Vec::new();
        for lane in 0..shape.lanes() as u64 {
            let lane = self.function.constant(Type::I32, lane);
            let scalars = operands.map(|operand| match self.function.ty(operand) {
                whole if whole.is_vector() => {
                    self.emit(Op::ExtractElement, whole.element(), &[operand, lane], Flags::empty())
                }
                _ => operand,
            });
            pointers.push(self.emit(Op::Offset(scale), ty, &scalars, flags));
        }
        self.emit(Op::Build, shape.with_element(ty), &pointers, Flags::empty())
    }

    pub fn load(&mut self, mut flags: Flags) -> Result<Value> {
        let is_atomic = self.cursor.eat_word("atomic");
        flags |= attributes::flags(&mut self.cursor);
        let (start, ty, pointer) = (self.cursor.offset(), self.ty()?, self.next_typed()?);
        let op = if is_atomic { self.atomic(AtomicOp::Load, ty)? } else { Op::Load(self.access(ty, start)?) };
        Ok(self.emit(op, ty, &[pointer], flags))
    }

    pub fn store(&mut self, mut flags: Flags) -> Result<Value> {
        let is_atomic = self.cursor.eat_word("atomic");
        flags |= attributes::flags(&mut self.cursor);
        let (start, value, pointer) = (self.cursor.offset(), self.typed()?, self.next_typed()?);
        let ty = self.function.ty(value);
        let op = if is_atomic { self.atomic(AtomicOp::Store, ty)? } else { Op::Store(self.access(ty, start)?) };
        Ok(self.emit(op, Type::Void, &[value, pointer], flags))
    }

    pub fn read_modify_write(&mut self, flags: Flags) -> Result<Value> {
        let word = self.cursor.take(Kind::Word, "an operation")?;
        let subtracts = word.text == "fsub";
        let op = if subtracts {
            Some(AtomicOp::FAdd)
        } else {
            ATOMIC_OPS.read(word.text).filter(|op| op.data_operands() == 1)
        };
        let op = op.ok_or_else(|| unsupported(word.offset(), format!("`atomicrmw {}`", word.text)))?;
        let (pointer, mut value) = (self.typed()?, self.next_typed()?);
        if subtracts {
            value = self.builder().unary(Unary::FNeg, value);
        }
        let ty = self.function.ty(value);
        let op = self.atomic(op, ty)?;
        Ok(self.emit(op, ty, &[value, pointer], flags))
    }

    pub fn compare_exchange(&mut self, mut flags: Flags) -> Result<Value> {
        let offset = self.cursor.offset();
        self.cursor.eat_word("weak");
        flags |= attributes::flags(&mut self.cursor);
        let (pointer, expected, new) = (self.typed()?, self.next_typed()?, self.next_typed()?);
        let ty = self.function.ty(new);
        let op = self.atomic(AtomicOp::CompareExchange, ty)?;
        let old = self.emit(op, ty, &[expected, new, pointer], flags);
        let succeeded = self.builder().compare(IntPredicate::Eq, old, expected);
        let pair = self.reader.intern(offset, Aggregate::Struct { fields: vec![ty, Type::BOOL], packed: false })?;
        Ok(self.emit(Op::Build, pair, &[old, succeeded], Flags::empty()))
    }

    pub fn fence(&mut self) -> Result<Value> {
        let fence = Fence { scope: self.scope()?, ordering: self.ordering()?, global: true, local: true };
        Ok(self.emit(Op::Fence(fence), Type::Void, &[], Flags::empty()))
    }

    /// An optional `, align N`.
    fn access(&mut self, ty: Type, offset: usize) -> Result<Access> {
        let is_given = self.another();
        self.reader.check_layout(offset, ty, if is_given { Needs::Size } else { Needs::SizeAndAlignment })?;
        if !is_given {
            return Ok(Access::aligned(self.reader.module.aggregates.layout(ty).align));
        }
        self.cursor.expect_word("align")?;
        Ok(Access::aligned(alignment(&mut self.cursor)?))
    }

    fn atomic(&mut self, op: AtomicOp, ty: Type) -> Result<Op> {
        let (scope, mut ordering) = (self.scope()?, self.ordering()?);
        if op == AtomicOp::CompareExchange {
            ordering = match (ordering, self.ordering()?) {
                (Ordering::Release, Ordering::Acquire) => Ordering::AcquireRelease,
                (Ordering::Relaxed, on_failure) | (_, on_failure @ Ordering::Sequential) => on_failure,
                _ => ordering,
            };
        }
        let offset = self.cursor.offset();
        if self.access(ty, offset)?.align() < ty.bits() / 8 {
            return Err(unsupported(offset, "an atomic operation that is not naturally aligned"));
        }
        Ok(Op::Atomic(Atomic { op, surface: Surface::Pointer, scope, ordering }))
    }

    /// A scope with another name is taken for the widest.
    fn scope(&mut self) -> Result<Scope> {
        if !self.cursor.eat_word("syncscope") {
            return Ok(Scope::System);
        }
        self.cursor.expect(b'(')?;
        let name = self.cursor.take(Kind::String, "the scope's name")?;
        self.cursor.expect(b')')?;
        Ok(SCOPES.read(name.text).unwrap_or(Scope::System))
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.cursor.keyword("an ordering", |word| {
            if word == "unordered" { Some(Ordering::Relaxed) } else { ORDERINGS.read(word) }
        })
    }
}

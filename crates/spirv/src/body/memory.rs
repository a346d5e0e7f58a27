//! Variables, addresses, loads, stores and copies.

use spirv::{MemoryAccess, Op as Spirv};
use xebec_ir::{Access, AddressSpace, Binary, Cast, Flags, Op, Type, Value};
use xebec_llvm::common;

use super::{Body, Definition, Local, Operand};
use crate::decorations::alignment;
use crate::error::{Result, ensure};
use crate::types::{Step, address_space};
use crate::words::{exactly, leading};

const PRIVATE: Type = Type::pointer(AddressSpace::Private);

/// The memory operands that are followed by an id.
const FOLLOWED_BY_ID: MemoryAccess = MemoryAccess::MAKE_POINTER_AVAILABLE
    .union(MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryAccess::NO_ALIAS_INTEL_MASK);

/// Reads one set of memory operands, if there is one, and gives the words after it.
#[inline]
fn manner(pointer: Operand, operands: &[u32], natural_align: u32) -> Result<(Access, Flags, &[u32])> {
    let flags = |is_volatile| if is_volatile { Flags::VOLATILE } else { Flags::empty() };
    let Some((&mask, mut rest)) = operands.split_first() else {
        return Ok((Access::aligned(natural_align), flags(pointer.is_volatile), operands));
    };
    let mask = MemoryAccess::from_bits_retain(mask);
    let mut align = [natural_align];
    if mask.contains(MemoryAccess::ALIGNED) {
        (align, rest) = leading(rest)?;
    }
    let flags = flags(pointer.is_volatile || mask.contains(MemoryAccess::VOLATILE));
    let ids = (mask & FOLLOWED_BY_ID).bits().count_ones() as usize;
    Ok((Access::aligned(alignment(align[0])?), flags, rest.get(ids..).unwrap_or_default()))
}

impl Body<'_, '_> {
    #[inline]
    fn pointee(&self, pointer: Operand) -> Result<Type> {
        self.declarations.value_type(self.declarations.pointee(pointer.type_id)?)
    }

    /// Whether an instruction makes its pointer from one that is volatile.
    pub(super) fn inherits_volatility(&self, op: Spirv, operands: &[u32]) -> bool {
        use Spirv::*;
        let sources = match op {
            AccessChain
            | InBoundsAccessChain
            | PtrAccessChain
            | InBoundsPtrAccessChain
            | CopyObject
            | Bitcast
            | PtrCastToGeneric
            | GenericCastToPtr
            | GenericCastToPtrExplicit => &operands[..1],
            Select | Phi => operands,
            _ => &[],
        };
        let is_volatile = |&id| match self.locals.get(id) {
            Some(Local::Value { operand, .. }) => operand.is_volatile,
            _ => self.declarations.decorations(id).volatile,
        };
        sources.iter().any(is_volatile)
    }

    #[inline]
    fn natural_align(&self, ty: Type) -> u32 {
        self.program.module.aggregates.layout(ty).align
    }

    pub(super) fn variable(&mut self, Definition { type_id, decorations, operands, .. }: Definition) -> Result<Value> {
        let ([class], initializer) = leading(operands)?;
        ensure!(class == spirv::StorageClass::Function as u32, "a variable in a function must have Function storage");
        let ty = self.declarations.value_type(self.declarations.pointee(type_id)?)?;
        let (size, align) =
            (self.program.private_size(ty)?, self.natural_align(ty).max(self.declarations.alignment(decorations)?));
        let position = self.site.position;
        let pointer = self.prologue().push(Op::Alloca { size, align }, PRIVATE, &[]);
        self.function[pointer].position = position;
        if let Some(&initializer) = initializer.first() {
            let value = self.typed(initializer, ty)?;
            self.builder().store(value, pointer, Access::aligned(align));
        }
        Ok(pointer)
    }

    pub(super) fn variable_length_array(
        &mut self,
        Definition { type_id, decorations, operands, .. }: Definition,
    ) -> Result<Value> {
        let element = self.declarations.value_type(self.declarations.pointee(type_id)?)?;
        let layout = self.program.module.aggregates.layout(element);
        let length = self.integer(exactly::<1>(operands)?[0])?;
        let align = layout.align.max(self.declarations.alignment(decorations)?);
        let mut builder = self.builder();
        let bytes = builder.array_bytes(length, layout.size);
        Ok(builder.push(Op::Allocate { align }, PRIVATE, &[bytes]))
    }

    pub(super) fn save_memory(&mut self, _: Definition) -> Result<Value> {
        Ok(self.builder().push(Op::SaveStack, PRIVATE, &[]))
    }

    pub(super) fn restore_memory(&mut self, operands: &[u32]) -> Result<()> {
        let mark = self.typed(exactly::<1>(operands)?[0], PRIVATE)?;
        self.builder().push(Op::RestoreStack, Type::Void, &[mark]);
        Ok(())
    }

    pub(super) fn load(&mut self, Definition { operands, .. }: Definition) -> Result<Value> {
        let ([id], rest) = leading(operands)?;
        let decorations = self.declarations.decorations(id);
        if let Some(built_in) = decorations.built_in {
            return self.built_in(built_in, id);
        }
        let pointer = self.pointer(id)?;
        let ty = self.pointee(pointer)?;
        let (access, flags, _) = manner(pointer, rest, self.natural_align(ty))?;
        Ok(self.builder().push_with(Op::Load(access), ty, &[pointer.value], flags | decorations.load_caching))
    }

    pub(super) fn store(&mut self, operands: &[u32]) -> Result<()> {
        let ([pointer, value], rest) = leading(operands)?;
        let caching = self.declarations.decorations(pointer).store_caching;
        let pointer = self.target(pointer)?;
        let ty = self.pointee(pointer)?;
        let value = self.typed(value, ty)?;
        let (access, flags, _) = manner(pointer, rest, self.natural_align(ty))?;
        self.builder().push_with(Op::Store(access), Type::Void, &[value, pointer.value], flags | caching);
        Ok(())
    }

    pub(super) fn copy_memory(&mut self, op: Spirv, operands: &[u32]) -> Result<()> {
        let ([to, from], mut rest) = leading(operands)?;
        let (to, from) = (self.target(to)?, self.pointer(from)?);
        let (count, natural_align) = if op == Spirv::CopyMemorySized {
            let count;
            ([count], rest) = leading(rest)?;
            let count = self.integer(count)?;
            let known = self.function.constant_bits(count).map(|bytes| self.function.constant(Type::I64, bytes));
            (known.unwrap_or_else(|| self.builder().resize(count, Type::I64, false)), 1)
        } else {
            let ty = self.pointee(to)?;
            ensure!(self.pointee(from)? == ty, "the source and the target differ in type");
            let layout = self.program.module.aggregates.layout(ty);
            (self.function.constant(Type::I64, layout.size), layout.align)
        };
        let (target, target_flags, second) = manner(to, rest, natural_align)?;
        let (source, source_flags, _) = manner(from, if second.is_empty() { rest } else { second }, natural_align)?;
        let copy = Op::CopyMemory { target, source, overlapping: false };
        self.builder().push_with(copy, Type::Void, &[to.value, from.value, count], target_flags | source_flags);
        Ok(())
    }

    /// One `Offset` for each index that is not constant, and one for each run of those that are.
    pub(super) fn access_chain(&mut self, Definition { op, operands, .. }: Definition) -> Result<Value> {
        let ([base], indices) = leading(operands)?;
        let base = self.pointer(base)?;
        let in_bounds = matches!(op, Spirv::InBoundsAccessChain | Spirv::InBoundsPtrAccessChain);
        let flags = if in_bounds { Flags::IN_BOUNDS } else { Flags::empty() };
        let advance = |body: &mut Self, pointer, bytes| {
            if bytes == 0 {
                return pointer;
            }
            let bytes = body.function.constant(Type::I64, bytes);
            body.builder().push_with(Op::Offset(1), base.ty, &[pointer, bytes], flags)
        };
        let (mut pointer, mut current, mut bytes) = (base.value, self.declarations.pointee(base.type_id)?, 0_u64);
        for (place, &id) in indices.iter().enumerate() {
            let known = self.declarations.known_integer(id);
            let (index, aggregates) = (known.map(|(index, _)| index), &self.program.module.aggregates);
            let (next, step) = self.declarations.step(op, place, current, index, aggregates)?;
            current = next;
            if let Some((index, bits)) = known {
                bytes = bytes.wrapping_add(step.bytes(index, bits));
            } else if let Step::Stride(stride) = step {
                let index = self.integer(id)?;
                pointer = advance(self, pointer, std::mem::take(&mut bytes));
                pointer = self.builder().push_with(Op::Offset(stride), base.ty, &[pointer, index], flags);
            }
        }
        Ok(advance(self, pointer, bytes))
    }

    /// The size of what a pointer points to, or the distance between two pointers in such sizes.
    pub(super) fn measure(&mut self, Definition { op, ty, operands, .. }: Definition) -> Result<Value> {
        ensure!(ty.is_int() && !ty.is_vector(), "the result must be an integer, not {}", ty);
        let ([x], rest) = leading(operands)?;
        let x = self.pointer(x)?;
        let size = self.program.module.aggregates.layout(self.pointee(x)?).size;
        if op == Spirv::SizeOf {
            return Ok(self.function.constant(ty, size));
        }
        let y = self.typed(exactly::<1>(rest)?[0], x.ty)?;
        let mut builder = self.builder();
        let [x, y] = [x.value, y].map(|pointer| builder.cast(Cast::PointerToInt, pointer, Type::I64));
        let bytes = builder.sub(x, y);
        let elements = builder.binary_constant(Binary::SDiv, bytes, size);
        Ok(builder.resize(elements, ty, true))
    }

    /// The two instructions that ask where a generic pointer points.
    pub(super) fn inspect_generic(&mut self, Definition { op, operands, .. }: Definition) -> Result<Value> {
        let ([pointer], rest) = leading(operands)?;
        let pointer = self.typed(pointer, Type::pointer(AddressSpace::Generic))?;
        if op == Spirv::GenericPtrMemSemantics {
            return Ok(common::memory_semantics(&mut self.builder(), pointer));
        }
        let space = address_space(exactly::<1>(rest)?[0])?;
        let named = matches!(space, AddressSpace::Private | AddressSpace::Global | AddressSpace::Local);
        ensure!(named, "a generic pointer can only point into private, global or local memory");
        Ok(common::to_named_space(&mut self.builder(), pointer, space))
    }
}

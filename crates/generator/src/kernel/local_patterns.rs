//! Local memory that is filled with a pattern of constants, which is then spoiled in small ways, or not.

use fastrand::Rng;
use xebec_ir::{Access, AddressSpace, Binary, Cast, Flags, Global, Op, Scalar, Type, Value};

use super::Generator;
use crate::choices::Choose;

/// How many local variables a kernel may have before it gets no more patterns, so that they fit.
const MAX_VARIABLES: usize = 6;

const FIELD_TYPES: [Type; 9] = [
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I32,
    Type::F32,
    Type::F32,
    Type::I64,
    Type::Vector(Scalar::Int(16), 2),
    Type::Vector(Scalar::Float(32), 4),
];

/// A local variable with a record for each work-item.
#[derive(Clone, Copy)]
struct Records {
    base: Value,
    stride: u32,
}

fn size_of(ty: Type) -> u32 {
    ty.bits() / 8 * ty.lanes() as u32
}

impl Generator<'_> {
    /// Each work-item writes all of its own record, and after a barrier reads others'. Only for convergent code.
    pub(super) fn local_pattern(&mut self, rng: &mut Rng) {
        if self.module.globals.values().filter(|global| global.space == AddressSpace::Local).count() >= MAX_VARIABLES {
            return;
        }
        let (records, me) = (self.records(rng.pick(&[4, 6, 8, 12, 16, 20, 24])), self.local_item());
        let mut offset = 0;
        if rng.one_in(4) {
            let start = self.field(rng, records, me, 0, Type::I8).0;
            let (byte, count) =
                (self.constant(Type::I8, rng.pick(&[0, 0x80])), self.constant(Type::I64, records.stride.into()));
            self.build().push(Op::SetMemory(Access::aligned(1)), Type::Void, &[start, byte, count]);
            offset = records.stride;
        }
        while offset < records.stride {
            let ty = rng.pick(&FIELD_TYPES);
            if offset + size_of(ty) <= records.stride {
                self.write_field(rng, records, me, offset, ty);
                offset += size_of(ty);
            }
        }
        // Some work-items write again, across the fields.
        for _ in 0..rng.u32(..3) {
            let ([again, after], condition) = (self.blocks(), self.expression(rng, Type::BOOL, false));
            self.build().branch(condition, again, after);
            self.unit.block = again;
            let (offset, ty) = any_field(rng, records);
            self.write_field(rng, records, me, offset, ty);
            self.continue_in(after);
        }
        self.barrier(false);
        for _ in 0..rng.u32(1..4) {
            let (any, size) = (self.expression(rng, Type::I32, false), self.group_size());
            let other = self.build().binary_constant(Binary::URem, any, size.into());
            let (offset, ty) = any_field(rng, records);
            let (address, access) = self.field(rng, records, other, offset, ty);
            let mut value = self.build().load(ty, address, access);
            if ty.is_vector() && rng.bool() {
                value = self.build().extract(value, rng.usize(..ty.lanes()));
            }
            self.observe(value);
        }
        self.barrier(false);
    }

    fn records(&mut self, stride: u32) -> Records {
        let (name, space) = (format!("pattern{}", self.module.globals.len()), AddressSpace::Local);
        let (size, bytes, relocations) = (u64::from(stride * self.group_size()), Vec::new(), Vec::new());
        let id = self.module.globals.push(Global {
            name,
            space,
            size,
            align: 16,
            constant: false,
            bytes,
            relocations,
            function_pointers: Vec::new(),
            linkage: Default::default(),
        });
        Records { base: self.unit.function.global(id, space), stride }
    }

    /// Mostly constants that differ in few bits, such as the two zeros.
    fn write_field(&mut self, rng: &mut Rng, records: Records, me: Value, offset: u32, ty: Type) {
        let element = |this: &mut Self, rng: &mut Rng| {
            if rng.one_in(5) {
                let bits = this.expression(rng, Type::int(ty.bits()), false);
                // A clear bit in every byte keeps any float that is read from them finite.
                let finite = this.build().binary_constant(Binary::And, bits, 0xbfbf_bfbf_bfbf_bfbf);
                return this.build().cast(Cast::Bits, finite, ty.element());
            }
            this.constant(
                ty.element(),
                rng.pick(&[0, 0, 1 << (ty.bits() - 1), 0x8080_8080_8080_8080, 0x0102_0304_3f80_0607]),
            )
        };
        let elements: Vec<Value> = (0..ty.lanes()).map(|_| element(self, rng)).collect();
        let value = if ty.is_vector() { self.build().push(Op::Build, ty, &elements) } else { elements[0] };
        let (address, access) = self.field(rng, records, me, offset, ty);
        let flags = if rng.one_in(12) { Flags::VOLATILE } else { Flags::empty() };
        self.build().push_with(Op::Store(access), Type::Void, &[value, address], flags);
    }

    /// The address of a field, reached in one of several ways.
    fn field(&mut self, rng: &mut Rng, records: Records, index: Value, offset: u32, ty: Type) -> (Value, Access) {
        let Records { base, stride } = records;
        let access = Access::aligned(size_of(ty)).at_offset(stride.into()).at_offset(offset.into());
        let (record, offset) = match rng.u32(..8) {
            0 => {
                let next = self.build().binary_constant(Binary::Add, index, 1);
                (self.element(base, next, stride), u64::from(offset).wrapping_sub(stride.into()))
            }
            1 => {
                let bytes = self.build().binary_constant(Binary::Mul, index, stride.into());
                (self.element(base, bytes, 1), offset.into())
            }
            2 => {
                let mut builder = self.build();
                let (start, wide) =
                    (builder.cast(Cast::PointerToInt, base, Type::I64), builder.resize(index, Type::I64, false));
                let bytes = builder.binary_constant(Binary::Mul, wide, stride.into());
                let sum = builder.add(start, bytes);
                (builder.cast(Cast::IntToPointer, sum, builder.ty(base)), offset.into())
            }
            3 => {
                let generic = self.build().cast(Cast::AddressSpace, base, Type::pointer(AddressSpace::Generic));
                (self.element(generic, index, stride), offset.into())
            }
            _ => (self.element(base, index, stride), offset.into()),
        };
        (self.build().offset_bytes(record, offset), access)
    }
}

fn any_field(rng: &mut Rng, records: Records) -> (u32, Type) {
    let ty = Some(rng.pick(&FIELD_TYPES)).filter(|&ty| size_of(ty) <= records.stride).unwrap_or(Type::I16);
    let offset = rng.u32(..=records.stride - size_of(ty));
    (if rng.one_in(4) { offset } else { offset - offset % size_of(ty) }, ty)
}

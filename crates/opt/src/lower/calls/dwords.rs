//! Scalars and vectors as the dwords that carry them across a call.

use xebec_ir::{AddressSpace, Binary, Builder, Cast, IntPredicate, Scalar, Type, Value};

use crate::lower::bits::{halves, join, repack};
use crate::lower::parts::{Pieces, Scheme};
use crate::lower::pointer_bits::{BIAS, tag};
use crate::lower::scalarize::Elements;

/// IGC's local pointers are offsets with this bit set (`VALID_LOCAL_HIGH_BITS`), or bare offsets.
const FOREIGN_LOCAL_BIT: u32 = 28;

/// The bytes of each of a type's scalars. As in IGC, a local pointer has 32 bits and an odd integer is widened.
pub fn scalar_bytes(ty: Type) -> impl Iterator<Item = u8> {
    let bytes =
        ty.scalar().map(|scalar| if scalar == Scalar::Pointer(AddressSpace::Local) { 4 } else { scalar.size() });
    std::iter::repeat_n(bytes, ty.lanes()).flatten().map(|bytes| bytes as u8)
}

/// Who may be on the other side of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Peer {
    /// Only this module's code.
    Own,
    /// IGC's code too, so pointers into local memory travel in its form.
    Foreign,
}

impl Peer {
    /// Appends a value's dwords. Narrow scalars are extended with zeros.
    pub fn send(self, builder: &mut Builder, value: Value, dwords: &mut Vec<Value>) {
        let ty = builder.ty(value);
        for (element, bytes) in Elements::take_apart(builder, value).into_iter().zip(scalar_bytes(ty)) {
            let mut pieces = match bytes {
                8 => Pieces::from_slice(&halves(builder, element)),
                _ => repack(builder, &[element], [Type::I32]),
            };
            self.convert_local(builder, &mut pieces, ty, |builder, bits| {
                builder.binary_constant(Binary::Sub, bits, (BIAS - (1 << FOREIGN_LOCAL_BIT)).into())
            });
            dwords.extend(pieces);
        }
    }

    /// Takes a value's dwords off the front of `dwords`.
    pub fn receive(self, builder: &mut Builder, ty: Type, dwords: &mut impl Iterator<Item = Value>) -> Value {
        let mut elements = Pieces::new();
        for bytes in scalar_bytes(ty) {
            let mut pieces: Pieces = dwords.take(usize::from(bytes).div_ceil(4)).collect();
            self.convert_local(builder, &mut pieces, ty, |builder, bits| {
                let spare = u64::from(32 - FOREIGN_LOCAL_BIT);
                let raised = builder.binary_constant(Binary::Shl, bits, spare);
                let offset = builder.binary_constant(Binary::AShr, raised, spare);
                builder.binary_constant(Binary::Add, offset, BIAS.into())
            });
            let bits = if let [low, high] = pieces[..] { join(builder, [low, high]) } else { pieces[0] };
            elements.push(match ty.address_space() {
                Some(_) => builder.cast(Cast::IntToPointer, bits, ty.element()),
                None => repack(builder, &[bits], [ty.element()])[0],
            });
        }
        Elements::put_together(builder, &elements, ty)
    }

    /// Changes the low half of a pointer, if that points into local memory.
    fn convert_local(
        self,
        builder: &mut Builder,
        pieces: &mut [Value],
        ty: Type,
        convert: fn(&mut Builder, Value) -> Value,
    ) {
        let is_local = match (self, ty.address_space(), tag(AddressSpace::Local)) {
            (Self::Foreign, Some(AddressSpace::Local), _) => builder.compare_constant(IntPredicate::Ne, pieces[0], 0),
            (Self::Foreign, Some(AddressSpace::Generic), Some(tag)) => {
                builder.compare_constant(IntPredicate::Eq, pieces[1], tag.into())
            }
            _ => return,
        };
        let converted = convert(builder, pieces[0]);
        pieces[0] = builder.select(is_local, converted, pieces[0]);
    }
}

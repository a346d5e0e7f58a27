//! The functions of OpenCL's library that have one right result.

use fastrand::Rng;
use xebec_ir::{Access, Binary, Builtin, Cast, Conversion, Op, Rounding, Type, Value};

use super::Generator;
use super::expressions::{Tree, vector_of};
use crate::choices::Choose;
use crate::kinds::Kind;

const ROUNDINGS: [Rounding; 4] = [Rounding::NearestEven, Rounding::TowardZero, Rounding::Up, Rounding::Down];

impl Generator<'_> {
    pub(super) fn library(&mut self, tree: &mut Tree) -> Value {
        // The library has no other widths.
        let is_usual = |ty: Type| matches!(ty.bits(), 8 | 16 | 32 | 64);
        let other = tree.ty.with_element(self.any_type(&mut tree.rng).element());
        match tree.ty {
            ty if is_usual(ty) && is_usual(other) && tree.rng.one_in(3) => self.conversion(tree, other),
            ty if other.is_float() && !ty.is_float() && tree.rng.one_in(3) => {
                use Builtin::{Ilogb, IsFinite, IsInf, IsNan, IsNormal, SignBit};
                let builtin = tree.rng.pick(&[Ilogb, IsFinite, IsInf, IsNan, IsNormal, SignBit]);
                let answer = ty.with_element(if builtin == Ilogb { Type::I32 } else { Type::BOOL });
                let x = self.with_one_nan(tree, other);
                let result = self.builtin(builtin, answer, &[x]);
                self.convert(&mut tree.rng, result, ty)
            }
            ty if ty.is_float() => self.float_function(tree),
            ty if is_usual(ty) => self.integer_function(tree),
            _ => self.arithmetic(tree),
        }
    }

    fn builtin(&mut self, builtin: Builtin, ty: Type, operands: &[Value]) -> Value {
        self.note(if matches!(builtin, Builtin::Convert(_)) { Kind::Conversion } else { Kind::Builtin }, true);
        self.build().push(Op::Builtin(builtin), ty, operands)
    }

    /// An operand whose bits may be looked at.
    fn with_one_nan(&mut self, tree: &mut Tree, ty: Type) -> Value {
        let x = self.operand(tree, ty);
        let bits = self.bits_of(x);
        self.build().cast(Cast::Bits, bits, ty)
    }

    fn conversion(&mut self, tree: &mut Tree, from: Type) -> Value {
        let (ty, rng) = (tree.ty, &mut tree.rng);
        let conversion = Conversion {
            from_signed: !from.is_float() && rng.bool(),
            to_signed: !ty.is_float() && rng.bool(),
            saturate: !ty.is_float() && !rng.one_in(4),
            rounding: rng.pick(&ROUNDINGS),
        };
        let x = self.operand(tree, from);
        self.builtin(Builtin::Convert(conversion), ty, &[x])
    }

    fn integer_function(&mut self, tree: &mut Tree) -> Value {
        use Builtin::*;
        let (ty, rng) = (tree.ty, &mut tree.rng);
        let (builtin, count) = match rng.u32(..8) {
            0 if ty.bits() > 8 => (SwapBytes, 1),
            1 if ty.bits() > 8 => {
                let half = ty.with_element(Type::int(ty.bits() / 2));
                let operands = [(); 2].map(|()| self.operand(tree, half));
                return self.builtin(tree.rng.pick(&[SUpsample, UUpsample]), ty, &operands);
            }
            0..5 => {
                let averages = [SHadd, UHadd, SRhadd, URhadd];
                let others = [SAbsDiff, UAbsDiff, SAddSat, UAddSat, SSubSat, USubSat, Rotate, rng.pick(&averages)];
                (rng.pick(&others), 2)
            }
            5 => (rng.pick(&[FunnelShiftLeft, FunnelShiftRight]), 3),
            _ => (rng.pick(&[SClamp, UClamp, SMadHi, UMadHi, SMadSat, UMadSat, Bitselect, Select]), 3),
        };
        let operands: Vec<Value> = (0..count).map(|_| self.operand(tree, ty)).collect();
        self.builtin(builtin, ty, &operands)
    }

    fn float_function(&mut self, tree: &mut Tree) -> Value {
        use Builtin::*;
        let ty = tree.ty;
        let root = if self.features.float_division { Sqrt } else { Round };
        let builtin = tree.rng.pick(&[
            Round, Sign, Logb, root, root, Copysign, Fdim, Maxmag, Minmag, Nextafter, Step, Remainder, Ldexp, Fract,
            Modf, Frexp,
        ]);
        let x = self.operand(tree, ty);
        match builtin {
            Round | Sign | Logb | Sqrt => self.builtin(builtin, ty, &[x]),
            Fract | Modf | Frexp => {
                let second = if builtin == Frexp { ty.with_element(Type::I32) } else { ty };
                let layout = self.module.aggregates.layout(second);
                let slot = self.alloca(layout.size as u32, layout.align);
                let first = self.builtin(builtin, ty, &[x, slot]);
                let second = self.build().load(second, slot, Access::aligned(layout.align));
                let second = self.convert(&mut tree.rng, second, ty);
                self.build().binary(Binary::FAdd, first, second)
            }
            _ => {
                let y = self.with_one_nan(tree, if builtin == Ldexp { ty.with_element(Type::I32) } else { ty });
                self.builtin(builtin, ty, &[x, y])
            }
        }
    }

    /// `vstore_half` in any rounding mode, or `vload_half`.
    pub(super) fn move_halves(&mut self, rng: &mut Rng) {
        let (mut tree, lanes) = (self.root(rng), rng.pick(&[1, 2, 3, 4]));
        let (ty, index) = (vector_of(Type::F32, lanes), self.constant(Type::I64, rng.u64(..2)));
        let address = self.own_address(&mut tree, 4 * lanes as u32, 2);
        if rng.bool() {
            let load = if lanes == 1 { Builtin::VloadHalf } else { Builtin::VloadHalfn };
            let loaded = self.builtin(load, ty, &[index, address]);
            return self.observe(loaded);
        }
        let (any, floor) = (self.operand(&mut tree, ty), self.build().float(ty, -1e9));
        let number = self.build().binary(Binary::FMax, any, floor);
        self.builtin(Builtin::VstoreHalf(rng.pick(&ROUNDINGS)), Type::Void, &[number, index, address]);
    }
}

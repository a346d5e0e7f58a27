//! Constants and constant expressions, as trees that become either instructions or a variable's bytes.

use xebec_ir::evaluate::{self, sign_extend};
use xebec_ir::{AddressSpace, Aggregate, Binary, Cast, Flags, Op, Scalar, Type};

use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::memory::{Step, step_into};
use super::{Reader, Symbol, attributes, library};
use crate::float;
use crate::spelling::{BINARY_INSTRUCTIONS, CASTS, INT_PREDICATES};

pub(super) enum Constant<'a> {
    /// As in [`Op::Constant`].
    Bits(u64),
    Undefined,
    Address(Symbol),
    /// A string, which may be far too long to have a constant for each byte.
    Bytes(Vec<u8>),
    /// One of the `__spirv_BuiltIn` variables.
    Input(Cursor<'a>),
    /// A vector or an aggregate is an [`Op::Build`].
    Operation(Op, Flags, Vec<(Type, Constant<'a>)>),
}

pub(super) fn starts_constant(word: &str) -> bool {
    const WORDS: [&str; 15] = [
        "true",
        "false",
        "null",
        "undef",
        "poison",
        "zeroinitializer",
        "c",
        "splat",
        "getelementptr",
        "icmp",
        "select",
        "blockaddress",
        "fcmp",
        "extractelement",
        "shufflevector",
    ];
    WORDS.contains(&word) || CASTS.read(word).is_some() || BINARY_INSTRUCTIONS.read(word).is_some()
}

impl<'a> Reader<'a> {
    pub(super) fn typed_constant(&mut self, cursor: &mut Cursor<'a>) -> Result<(Type, Constant<'a>)> {
        let ty = self.value_type(cursor)?;
        Ok((ty, self.constant(cursor, ty)?))
    }

    pub(super) fn constant(&mut self, cursor: &mut Cursor<'a>, ty: Type) -> Result<Constant<'a>> {
        let first = cursor.bump();
        let (found, constant) = match (first.kind, first.word()) {
            (Kind::Number, _) => (ty, Constant::Bits(number(first, ty)?)),
            (_, "undef" | "poison") => (ty, Constant::Undefined),
            (_, "zeroinitializer") => (ty, Constant::Bits(0)),
            (_, "true" | "false") => (Type::BOOL, Constant::Bits((first.text == "true").into())),
            (_, "null") if matches!(ty, Type::Scalar(Scalar::Pointer(_))) => (ty, Constant::Bits(0)),
            (_, "c") => {
                let bytes = cursor.take(Kind::String, "a string")?.bytes();
                let array = Aggregate::Array { element: Type::I8, length: bytes.len() as u64 };
                (self.intern(first.offset(), array)?, Constant::Bytes(bytes))
            }
            (Kind::Global, _) if library::is_input(first.text) => (ty, Constant::Input(first)),
            (Kind::Global, _) => {
                let symbol = self.refer(first)?;
                let space = match symbol {
                    Symbol::Variable(id) => self.module.globals[id].space,
                    Symbol::Function(_) => AddressSpace::Private,
                };
                (Type::pointer(space), Constant::Address(symbol))
            }
            (Kind::Mark(b'[' | b'<' | b'{'), _) => {
                (ty, self.nested(first.offset(), |reader| reader.members(first, cursor, ty))?)
            }
            (_, word) if starts_constant(word) && word != "null" => {
                self.nested(first.offset(), |reader| reader.expression(first, cursor, ty))?
            }
            _ => return Err(first.expected(&format!("a value of type {ty}"))),
        };
        if found != ty {
            return Err(mistake(first.offset(), format!("this has type {found}, not {ty}")));
        }
        Ok(constant)
    }

    fn members(&mut self, open: Cursor<'a>, cursor: &mut Cursor<'a>, ty: Type) -> Result<Constant<'a>> {
        let packed = open.at(b'<') && cursor.eat(b'{');
        let close = match open.kind {
            Kind::Mark(b'[') => b']',
            Kind::Mark(b'<') if !packed => b'>',
            _ => b'}',
        };
        let count = match ty {
            Type::Vector(_, lanes) => lanes.into(),
            Type::Aggregate(id) => self.module.aggregates.member_count(id),
            _ => return Err(open.expected(&format!("a value of type {ty}"))),
        };
        let (mut members, mut more) = (Vec::new(), !cursor.eat(close));
        while more {
            let expected = match ty {
                Type::Aggregate(id) => self.module.aggregates.member(id, members.len() as u64).map(|member| member.0),
                _ => Some(ty.element()),
            };
            let (offset, member) = (cursor.offset(), self.typed_constant(cursor)?);
            if let Some(expected) = expected.filter(|&expected| expected != member.0) {
                return Err(mistake(offset, format!("this member has type {}, not {expected}", member.0)));
            }
            members.push(member);
            more = cursor.more(close)?;
        }
        if packed {
            cursor.expect(b'>')?;
        }
        if members.len() as u64 != count {
            return Err(mistake(
                open.offset(),
                format!("this has {} members, but its type has {count}", members.len()),
            ));
        }
        Ok(match members[..] {
            [(_, Constant::Bits(bits)), ..]
                if ty.is_vector()
                    && members.iter().all(|member| matches!(member.1, Constant::Bits(other) if other == bits)) =>
            {
                Constant::Bits(bits)
            }
            _ => Constant::Operation(Op::Build, Flags::empty(), members),
        })
    }

    fn expression(&mut self, first: Cursor<'a>, cursor: &mut Cursor<'a>, ty: Type) -> Result<(Type, Constant<'a>)> {
        let flags = attributes::flags(cursor);
        let op = match first.text {
            "getelementptr" => return self.element_pointer(cursor, flags & Flags::IN_BOUNDS),
            "splat" => {
                cursor.expect(b'(')?;
                let (element, constant) = self.typed_constant(cursor)?;
                cursor.expect(b')')?;
                return match constant {
                    Constant::Bits(_) | Constant::Undefined => Ok((ty.with_element(element), constant)),
                    _ => Err(unsupported(first.offset(), "a `splat` of an address")),
                };
            }
            "icmp" => Op::IntCompare(cursor.keyword("a predicate", |word| INT_PREDICATES.read(word))?),
            "select" => Op::Select,
            word => (CASTS.read(word).map(Op::Cast).or(BINARY_INSTRUCTIONS.read(word).map(Op::Binary)))
                .ok_or_else(|| unsupported(first.offset(), format!("the constant expression `{word}`")))?,
        };
        cursor.expect(b'(')?;
        let mut operands = vec![self.typed_constant(cursor)?];
        let (from, mut result) = (operands[0].0, ty);
        if let Op::Cast(_) = op {
            cursor.expect_word("to")?;
            result = self.value_type(cursor)?;
        }
        while cursor.more(b')')? {
            operands.push(self.typed_constant(cursor)?);
        }
        // An initial value never reaches the verifier, and nor does what is folded here.
        let fits = match (op, &operands[..]) {
            (Op::Cast(Cast::Bits | Cast::AddressSpace), [_]) if from == result && from.address_space().is_some() => {
                true
            }
            (Op::Cast(cast), [_]) => cast.fits(from, result),
            (Op::Binary(op), &[_, (second, _)]) => {
                from == ty && second == ty && op.is_float() == ty.is_float() && ty.address_space().is_none()
            }
            _ => true,
        };
        if !fits {
            return Err(mistake(
                first.offset(),
                format!("this `{}` cannot make {result} from its operands", first.text),
            ));
        }
        Ok((
            result,
            match (op, &operands[..]) {
                (Op::Cast(Cast::Bits | Cast::AddressSpace), [_]) if from == result => operands.swap_remove(0).1,
                (Op::Cast(Cast::IntToPointer), &[(Type::Scalar(Scalar::Int(_)), Constant::Bits(bits))]) => {
                    Constant::Bits(bits & result.mask())
                }
                _ => Constant::Operation(op, flags, operands),
            },
        ))
    }

    fn element_pointer(&mut self, cursor: &mut Cursor<'a>, flags: Flags) -> Result<(Type, Constant<'a>)> {
        if cursor.eat_word("inrange") {
            cursor.skip()?;
        }
        cursor.expect(b'(')?;
        let mut within = self.indexed_type(cursor)?;
        cursor.expect(b',')?;
        let (start, base, mut total, mut first) = (*cursor, self.typed_constant(cursor)?, 0_u64, true);
        if base.0.address_space().is_none() {
            return Err(start.expected("a pointer"));
        }
        while cursor.more(b')')? {
            cursor.eat_word("inrange");
            let offset = cursor.offset();
            let (Type::Scalar(Scalar::Int(width)), Constant::Bits(bits)) = self.typed_constant(cursor)? else {
                return Err(unsupported(offset, "in a constant `getelementptr`, an index that is not a number"));
            };
            total =
                total.wrapping_add(match step_into(&self.module.aggregates, &mut within, first, Some(bits), offset)? {
                    Step::Field(bytes) => bytes,
                    Step::Scale(scale) => scale.wrapping_mul(sign_extend(width.into(), bits) as u64),
                });
            first = false;
        }
        if total == 0 {
            return Ok(base);
        }
        Ok((base.0, Constant::Operation(Op::Offset(1), flags, vec![base, (Type::I64, Constant::Bits(total))])))
    }
}

fn number(token: Cursor, ty: Type) -> Result<u64> {
    let text = token.text;
    let hexadecimal = |prefix| u64::from_str_radix(text.strip_prefix(prefix)?, 16).ok();
    let double =
        || hexadecimal("0x").or_else(|| Some(text.parse::<f64>().ok().filter(|_| text.contains('.'))?.to_bits()));
    let bits = match ty {
        Type::Scalar(Scalar::Int(width)) => {
            let range = -(1_i128 << (width - 1))..1 << width;
            text.parse().ok().filter(|value| range.contains(value)).map(|value: i128| value as u64 & ty.mask())
        }
        Type::F16 => hexadecimal("0xH").filter(|&bits| bits <= 0xffff).or_else(|| {
            let double = double()?;
            let half = evaluate::from_f64(16, f64::from_bits(double));
            (evaluate::to_f64(16, half).to_bits() == double).then_some(half)
        }),
        Type::F32 => double().and_then(float::narrow).map(u64::from),
        Type::F64 => double(),
        _ => None,
    };
    bits.ok_or_else(|| mistake(token.offset(), format!("`{text}` is not a value of type {ty}")))
}

impl Constant<'_> {
    /// A scalar as a number, or as an offset from an address.
    pub fn resolve(&self, ty: Type) -> Option<(Option<Symbol>, u64)> {
        let (op, operands) = match self {
            Self::Bits(bits) => return Some((None, *bits)),
            Self::Undefined => return Some((None, 0)),
            Self::Address(symbol) => return Some((Some(*symbol), 0)),
            Self::Input(_) | Self::Bytes(_) => return None,
            Self::Operation(op, _, operands) => (*op, operands),
        };
        let whole = |(ty, operand): &(Type, Self)| {
            operand.resolve(*ty).filter(|_| matches!(ty, Type::Scalar(_)) && ty.bits() == 64)
        };
        match (op, &operands[..]) {
            _ if ty.bits() != 64 => None,
            (Op::Cast(Cast::AddressSpace | Cast::PointerToInt | Cast::IntToPointer), [operand]) => whole(operand),
            (Op::Offset(1) | Op::Binary(Binary::Add), [base, (_, Self::Bits(bytes))]) => {
                whole(base).map(|(variable, offset)| (variable, offset.wrapping_add(*bytes)))
            }
            _ => None,
        }
    }
}

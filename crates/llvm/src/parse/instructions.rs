//! The instructions that compute values.

use xebec_ir::{Cast, Flags, FloatPredicate, Op, Type, Unary, Value};

use super::attributes;
use super::body::Body;
use super::constants::Constant;
use super::error::{Result, mistake, unsupported};
use super::lexer::Kind;
use crate::spelling::{BINARY_INSTRUCTIONS, CASTS, FLOAT_PREDICATES, INT_PREDICATES};

const FOREIGN_INSTRUCTIONS: [&str; 11] = [
    "invoke",
    "callbr",
    "indirectbr",
    "resume",
    "landingpad",
    "va_arg",
    "catchswitch",
    "catchpad",
    "catchret",
    "cleanuppad",
    "cleanupret",
];

impl Body<'_, '_> {
    /// The result, which may be a value that existed before.
    pub fn instruction(&mut self) -> Result<Option<Value>> {
        let first = self.cursor.take(Kind::Word, "an instruction")?;
        let flags = attributes::flags(&mut self.cursor);
        let value = match first.text {
            "load" => self.load(flags)?,
            "store" => self.store(flags)?,
            "getelementptr" => self.element_pointer(flags & Flags::IN_BOUNDS)?,
            "alloca" => self.alloca(first.offset())?,
            "call" => return self.call(flags),
            "tail" | "notail" | "musttail" => {
                self.cursor.expect_word("call")?;
                let flags = attributes::flags(&mut self.cursor);
                return self.call(flags);
            }
            "phi" => self.phi(flags)?,
            "icmp" => {
                let predicate = self.cursor.keyword("a predicate", |word| INT_PREDICATES.read(word))?;
                self.comparison(Op::IntCompare(predicate), flags)?
            }
            "fcmp" => {
                let bits = self
                    .cursor
                    .keyword("a predicate", |word| FLOAT_PREDICATES.iter().position(|known| *known == word))?;
                self.comparison(Op::FloatCompare(FloatPredicate::from_bits_truncate(bits as u8)), flags)?
            }
            "fneg" => self.with_operands(Op::Unary(Unary::FNeg), 1, flags, |types| types[0])?,
            "select" => self.with_operands(Op::Select, 3, flags, |types| types[1])?,
            "extractelement" => self.with_operands(Op::ExtractElement, 2, flags, |types| types[0].element())?,
            "insertelement" => self.with_operands(Op::InsertElement, 3, flags, |types| types[0])?,
            "shufflevector" => self.shuffle()?,
            "extractvalue" => {
                let aggregate = self.typed()?;
                self.member_path(aggregate, None)?
            }
            "insertvalue" => {
                let (aggregate, member) = (self.typed()?, self.next_typed()?);
                self.member_path(aggregate, Some(member))?
            }
            "ptrtoaddr" => self.cast(Cast::PointerToInt)?,
            "freeze" => self.freeze()?,
            "atomicrmw" => self.read_modify_write(flags)?,
            "cmpxchg" => self.compare_exchange(flags)?,
            "fence" => self.fence()?,
            word => {
                if let Some(op) = BINARY_INSTRUCTIONS.read(word) {
                    let (ty, operands) = self.pair()?;
                    self.emit(Op::Binary(op), ty, &operands, flags)
                } else if let Some(cast) = CASTS.read(word) {
                    self.cast(cast)?
                } else if FOREIGN_INSTRUCTIONS.contains(&word) {
                    return Err(unsupported(first.offset(), format!("the instruction `{word}`")));
                } else {
                    return Err(first.expected("an instruction"));
                }
            }
        };
        Ok(Some(value))
    }

    fn pair(&mut self) -> Result<(Type, [Value; 2])> {
        let ty = self.ty()?;
        let first = self.value(ty)?;
        self.cursor.expect(b',')?;
        Ok((ty, [first, self.value(ty)?]))
    }

    fn comparison(&mut self, op: Op, flags: Flags) -> Result<Value> {
        let (ty, operands) = self.pair()?;
        Ok(self.emit(op, ty.with_element(Type::BOOL), &operands, flags))
    }

    fn with_operands(&mut self, op: Op, count: usize, flags: Flags, result: fn([Type; 3]) -> Type) -> Result<Value> {
        let mut operands = [self.typed()?; 3];
        for operand in &mut operands[1..count] {
            *operand = self.next_typed()?;
        }
        let ty = result(operands.map(|operand| self.function.ty(operand)));
        Ok(self.emit(op, ty, &operands[..count], flags))
    }

    fn cast(&mut self, cast: Cast) -> Result<Value> {
        let value = self.typed()?;
        self.cursor.expect_word("to")?;
        let ty = self.ty()?;
        // Typed pointers are cast to other pointers that are now the same type.
        let is_nothing = cast == Cast::Bits && ty == self.function.ty(value) && ty.address_space().is_some();
        Ok(if is_nothing { value } else { self.emit(Op::Cast(cast), ty, &[value], Flags::empty()) })
    }

    fn freeze(&mut self) -> Result<Value> {
        let is_named = {
            let mut ahead = self.cursor;
            self.reader.ty(&mut ahead)?;
            ahead.kind == Kind::Local
        };
        let value = self.typed()?;
        // A name that is not defined yet has an undefined stand-in.
        if !is_named && self.function[value].op == Op::Undefined {
            return Ok(self.function.constant(self.function.ty(value), 0));
        }
        self.frozen.push(value);
        Ok(value)
    }

    fn shuffle(&mut self) -> Result<Value> {
        let start = self.cursor.offset();
        let sources = [self.typed()?, self.next_typed()?];
        self.cursor.expect(b',')?;
        let (ty, offset) = (self.function.ty(sources[0]), self.cursor.offset());
        if !ty.is_vector() || self.function.ty(sources[1]) != ty {
            return Err(mistake(start, "`shufflevector` takes two vectors of one type"));
        }
        let (mask_type, mask) = self.reader.typed_constant(&mut self.cursor)?;
        let bad_mask = || mistake(offset, format!("the mask must be a vector of numbers below {}", 2 * ty.lanes()));
        if !mask_type.is_vector() || !mask_type.is_int() {
            return Err(bad_mask());
        }
        let (mut elements, mut extracted) = (Vec::new(), vec![None; 2 * ty.lanes()]);
        for lane in 0..mask_type.lanes() {
            let choice = match &mask {
                Constant::Operation(Op::Build, _, choices) => &choices[lane].1,
                whole => whole,
            };
            elements.push(match *choice {
                Constant::Undefined => self.function.undefined(ty.element()),
                Constant::Bits(index) => {
                    let index = index as usize;
                    let extract = || self.builder().extract(sources[index / ty.lanes()], index % ty.lanes());
                    *extracted.get_mut(index).ok_or_else(bad_mask)?.get_or_insert_with(extract)
                }
                _ => return Err(bad_mask()),
            });
        }
        Ok(self.emit(Op::Build, mask_type.with_element(ty.element()), &elements, Flags::empty()))
    }

    /// Reads the indices of `extractvalue`, or of `insertvalue` if there is a `replacement`.
    fn member_path(&mut self, mut value: Value, replacement: Option<Value>) -> Result<Value> {
        let mut path = Vec::new();
        self.cursor.expect(b',')?;
        loop {
            let (offset, index) = (self.cursor.offset(), self.cursor.number::<u32>()?);
            let member = match self.function.ty(value) {
                Type::Aggregate(id) => self.reader.module.aggregates.member(id, index.into()),
                _ => None,
            };
            let (ty, _) = member.ok_or_else(|| mistake(offset, format!("there is no member {index}")))?;
            path.push((value, index));
            let more = self.another();
            if more || replacement.is_none() {
                value = self.emit(Op::ExtractMember(index), ty, &[value], Flags::empty());
            }
            if !more {
                break;
            }
        }
        let Some(replacement) = replacement else { return Ok(value) };
        Ok(path.into_iter().rev().fold(replacement, |member, (whole, index)| {
            self.emit(Op::InsertMember(index), self.function.ty(whole), &[whole, member], Flags::empty())
        }))
    }
}

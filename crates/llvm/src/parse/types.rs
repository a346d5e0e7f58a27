//! Types. A typed pointer is read as an opaque one, and what it points to is skipped unread.

use xebec_ir::{AddressSpace, Aggregate, Handle, Type};

use super::Reader;
use super::data_layout::Needs;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::outline::at_boundary;

const FOREIGN_TYPES: [&str; 10] =
    ["bfloat", "fp128", "x86_fp80", "ppc_fp128", "x86_mmx", "x86_amx", "token", "metadata", "label", "target"];

/// Where functions live, for SPIR-V's translator. In the IR their addresses are private pointers.
const CODE_SPACE: usize = 9;

pub(super) fn starts_type(cursor: &Cursor) -> bool {
    match cursor.word() {
        "void" | "half" | "float" | "double" | "ptr" => true,
        "" => matches!(cursor.kind, Kind::Local | Kind::Mark(b'[' | b'<' | b'{')),
        word => integer_width(word).is_some() || FOREIGN_TYPES.contains(&word),
    }
}

fn integer_width(word: &str) -> Option<u32> {
    word.strip_prefix('i')?.parse().ok()
}

/// An optional `addrspace(N)`.
pub(super) fn address_space(cursor: &mut Cursor) -> Result<AddressSpace> {
    use AddressSpace::{Constant, Generic, Global, Local, Private};
    let offset = cursor.offset();
    if !cursor.eat_word("addrspace") {
        return Ok(Private);
    }
    cursor.expect(b'(')?;
    let number: usize = cursor.number()?;
    cursor.expect(b')')?;
    let space = [Private, Global, Constant, Local, Generic].get(if number == CODE_SPACE { 0 } else { number });
    space.copied().ok_or_else(|| unsupported(offset, format!("address space {number}")))
}

/// After a type: the last of any `*`s that follow, which alone says where the pointer points.
fn pointer_suffix(cursor: &mut Cursor) -> Result<Option<Type>> {
    let (mut ahead, mut last) = (*cursor, None);
    loop {
        if ahead.at(b'(') {
            ahead.skip()?;
        }
        let start = ahead;
        if ahead.eat_word("addrspace") {
            ahead.skip()?;
        }
        if !ahead.eat(b'*') {
            return last.map(|mut last| address_space(&mut last).map(Type::pointer)).transpose();
        }
        (*cursor, last) = (ahead, Some(start));
    }
}

impl<'a> Reader<'a> {
    pub(super) fn ty(&mut self, cursor: &mut Cursor<'a>) -> Result<Type> {
        if cursor.eat_word("ptr") {
            return Ok(Type::pointer(address_space(cursor)?));
        }
        if !starts_type(cursor) {
            return Err(cursor.expected("a type"));
        }
        let first = *cursor;
        cursor.skip()?;
        self.count_reading(first.offset(), cursor, 0)?;
        if let Some(pointer) = pointer_suffix(cursor)? {
            return Ok(pointer);
        }
        match first.word() {
            "void" => Ok(Type::Void),
            "half" => Ok(Type::F16),
            "float" => Ok(Type::F32),
            "double" => Ok(Type::F64),
            "" if first.kind == Kind::Local => self.named_type(first),
            "" => self.nested(first.offset(), |reader| reader.bracketed_type(first)),
            "target" => target_type(first, cursor),
            word => match integer_width(word) {
                Some(bits @ 1..=64) => Ok(Type::int(bits)),
                _ => Err(unsupported(first.offset(), format!("the type `{word}`"))),
            },
        }
    }

    /// Any type but `void`.
    pub(super) fn value_type(&mut self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let first = *cursor;
        match self.ty(cursor)? {
            Type::Void => Err(first.expected("the type of a value")),
            ty => Ok(ty),
        }
    }

    /// The type of something in memory.
    pub(super) fn stored_type(&mut self, cursor: &mut Cursor<'a>, needs: Needs) -> Result<Type> {
        let (offset, ty) = (cursor.offset(), self.value_type(cursor)?);
        self.check_layout(offset, ty, needs).map(|()| ty)
    }

    /// The type that a `getelementptr` steps through.
    pub(super) fn indexed_type(&mut self, cursor: &mut Cursor<'a>) -> Result<Type> {
        let (offset, ty) = (cursor.offset(), self.stored_type(cursor, Needs::Size)?);
        if self.holds_packed(ty) {
            return Err(unsupported(offset, "a `getelementptr` over a vector of integers of an unusual width"));
        }
        Ok(ty)
    }

    fn named_type(&mut self, token: Cursor<'a>) -> Result<Type> {
        let name = token.name();
        let problem = |what: &str| mistake(token.offset(), format!("the type `%{name}` {what}"));
        if let Some(known) = self.named_types.get(&name) {
            return known.ok_or_else(|| problem("contains itself"));
        }
        let mut definition = self.cursor(*self.outline.types.get(&name).ok_or_else(|| problem("is not defined"))?);
        if definition.word() == "opaque" {
            return Err(unsupported(token.offset(), format!("a value of the opaque type `%{name}`")));
        }
        self.named_types.insert(name.clone(), None);
        let read = match definition.kind {
            Kind::Local => self.nested(token.offset(), |reader| reader.ty(&mut definition)),
            _ => self.ty(&mut definition),
        };
        self.named_types.remove(&name);
        let ty = read?;
        if !at_boundary(&definition) {
            return Err(definition.expected("the end of the type"));
        }
        self.named_types.insert(name, Some(ty));
        Ok(ty)
    }

    fn bracketed_type(&mut self, mut cursor: Cursor<'a>) -> Result<Type> {
        let open = cursor.bump();
        if open.at(b'{') || open.at(b'<') && cursor.eat(b'{') {
            let (mut fields, mut more) = (Vec::new(), !cursor.eat(b'}'));
            while more {
                let needs = if open.at(b'<') { Needs::Size } else { Needs::SizeAndAlignment };
                fields.push(self.stored_type(&mut cursor, needs)?);
                more = cursor.more(b'}')?;
            }
            return self.intern(open.offset(), Aggregate::Struct { fields, packed: open.at(b'<') });
        }
        if cursor.word() == "vscale" {
            return Err(unsupported(open.offset(), "a scalable vector"));
        }
        let length: u64 = cursor.number()?;
        cursor.expect_word("x")?;
        let (at_element, element) = (cursor, self.value_type(&mut cursor)?);
        if open.at(b'[') {
            self.check_layout(at_element.offset(), element, Needs::SizeAndAlignment)?;
            cursor.expect(b']')?;
            return self.intern(open.offset(), Aggregate::Array { element, length });
        }
        cursor.expect(b'>')?;
        match (element, u8::try_from(length)) {
            (Type::Scalar(scalar), Ok(lanes @ 1..)) => Ok(Type::Vector(scalar, lanes)),
            (Type::Scalar(_), _) => Err(unsupported(open.offset(), format!("a vector of {length} elements"))),
            _ => Err(at_element.expected("a number or pointer type")),
        }
    }

    pub(super) fn intern(&mut self, offset: usize, aggregate: Aggregate) -> Result<Type> {
        let holds_packed = match &aggregate {
            Aggregate::Array { element, .. } => self.holds_packed(*element),
            Aggregate::Struct { fields, .. } => fields.iter().any(|&field| self.holds_packed(field)),
        };
        let ty = self.module.aggregates.intern(aggregate);
        self.holding_packed.extend(ty.filter(|_| holds_packed));
        ty.ok_or_else(|| mistake(offset, "this type's size does not fit in 64 bits"))
    }

    /// LLVM packs a vector bit by bit, and the IR leaves room for each element as if it stood alone.
    fn holds_packed(&self, ty: Type) -> bool {
        let in_llvm = u64::from(ty.bits() * ty.lanes() as u32).div_ceil(8).next_power_of_two();
        ty.is_vector() && in_llvm != self.module.aggregates.layout(ty).size || self.holding_packed.contains(&ty)
    }
}

/// These are only ever passed around, so each can be the pointer that it was before LLVM 17.
fn target_type(first: Cursor, cursor: &mut Cursor) -> Result<Type> {
    let name = cursor.peek().text;
    if !cursor.at(b'(') {
        return Err(cursor.expected("`(`"));
    }
    cursor.skip()?;
    match name {
        "spirv.Event" => Ok(Type::pointer(AddressSpace::Private)),
        "spirv.Image" | "spirv.SampledImage" => Ok(Handle::IMAGE),
        "spirv.Sampler" => Ok(Handle::SAMPLER),
        _ => Err(unsupported(first.offset(), format!("the type `{name}`"))),
    }
}

//! Attributes and flags. Each release of LLVM adds some, so any word in their place is skipped unless it is known.

use xebec_ir::{AddressSpace, ByValue, Flags, Parameter, Type};

use super::Reader;
use super::constants::starts_constant;
use super::data_layout::Needs;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::types::{address_space, starts_type};
use crate::spelling::FLAGS;

/// Those of a parameter or an argument that matter.
#[derive(Default)]
pub(super) struct Attributes {
    pub no_alias: bool,
    pub read_only: bool,
    pub align: Option<u32>,
    pub by_value: Option<Type>,
    pub returned: Option<Type>,
    pub non_null: bool,
    /// Of a call: that of the pointer called.
    pub space: Option<AddressSpace>,
}

/// The number after `align`.
pub(super) fn alignment(cursor: &mut Cursor) -> Result<u32> {
    let parenthesised = cursor.eat(b'(');
    let (offset, align) = (cursor.offset(), cursor.number::<u64>()?);
    if parenthesised {
        cursor.expect(b')')?;
    }
    if !align.is_power_of_two() {
        return Err(mistake(offset, format!("the alignment {align} is not a power of two")));
    }
    // LLVM says 2^32 of a null pointer.
    Ok(align.min(1 << 31) as u32)
}

/// Promises that the IR has no flag for are dropped.
pub(super) fn flags(cursor: &mut Cursor) -> Flags {
    let mut flags = Flags::empty();
    loop {
        match FLAGS.read(cursor.word()) {
            Some(flag) => flags |= flag,
            None if matches!(cursor.word(), "disjoint" | "nneg" | "samesign" | "nusw") => {}
            None => return flags,
        }
        cursor.advance();
    }
}

impl<'a> Reader<'a> {
    /// The type and attributes of a parameter or an argument.
    pub(super) fn parameter(&mut self, cursor: &mut Cursor<'a>) -> Result<Parameter> {
        let (offset, ty) = (cursor.offset(), self.value_type(cursor)?);
        let Attributes { no_alias, read_only, align, by_value, returned, non_null, .. } = self.attributes(cursor)?;
        let mut parameter =
            Parameter { no_alias, read_only, returned, non_null, align: align.unwrap_or(1), ..Parameter::new(ty) };
        if let Some(ty) = by_value {
            let layout = self.module.aggregates.layout(ty);
            let size = layout.size.try_into().map_err(|_| unsupported(offset, "a parameter of 4 GB or more"))?;
            parameter.by_value = Some(ByValue { size, align: align.unwrap_or(layout.align), ty: Some(ty) });
        }
        Ok(parameter)
    }

    /// Reads up to a type or a value. Linkage and calling conventions pass for attributes.
    pub(super) fn attributes(&mut self, cursor: &mut Cursor<'a>) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        loop {
            if cursor.kind == Kind::String {
                cursor.advance();
                if cursor.eat(b'=') {
                    cursor.take(Kind::String, "a string")?;
                }
                continue;
            }
            if cursor.kind != Kind::Word || starts_type(cursor) || starts_constant(cursor.text) {
                return Ok(attributes);
            }
            if cursor.text == "addrspace" {
                attributes.space = Some(address_space(cursor)?);
                continue;
            }
            let word = cursor.bump();
            match word.text {
                "noalias" => attributes.no_alias = true,
                "readonly" | "readnone" => attributes.read_only = true,
                "align" => attributes.align = Some(alignment(cursor)?),
                "byval" => {
                    cursor.expect(b'(')?;
                    attributes.by_value = Some(self.stored_type(cursor, Needs::Size)?);
                    cursor.expect(b')')?;
                }
                "sret" if cursor.eat(b'(') => {
                    attributes.returned = Some(self.stored_type(cursor, Needs::Size)?);
                    cursor.expect(b')')?;
                }
                "nonnull" => attributes.non_null = true,
                "inalloca" | "preallocated" | "byref" => {
                    return Err(unsupported(word.offset(), format!("the attribute `{}`", word.text)));
                }
                "cc" => cursor.advance(),
                _ if cursor.at(b'(') => cursor.skip()?,
                _ => {}
            }
        }
    }
}

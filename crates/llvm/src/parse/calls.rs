//! Calls. Those of intrinsics and of OpenCL's library become opcodes here.

use smallvec::SmallVec;
use xebec_ir::{Flags, Op, Operands, Type, Value};

use super::body::Body;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind, Name};
use super::library::{self, Call};
use super::outline::EntityKind;
use super::{Extent, Symbol};
use crate::intrinsic;

impl<'a> Body<'_, 'a> {
    pub fn call(&mut self, flags: Flags) -> Result<Option<Value>> {
        self.reader.attributes(&mut self.cursor)?;
        let result = self.reader.ty(&mut self.cursor)?;
        if self.cursor.at(b'(') {
            // The function's type, which the arguments repeat.
            self.cursor.skip()?;
        }
        let callee = self.cursor.bump();
        match (callee.kind, callee.word()) {
            (Kind::Global, _) if self.cursor.at(b'(') => {}
            (Kind::Global, _) => return Err(self.cursor.expected("`(`")),
            (_, "asm") => return Err(unsupported(callee.offset(), "inline assembly")),
            (Kind::Local, _) | (_, "bitcast") => return Err(unsupported(callee.offset(), "a call through a pointer")),
            _ => return Err(callee.expected("a function's name")),
        }
        if library::has_no_effect(callee.text) && result == Type::Void {
            self.cursor.skip()?;
            self.skip_call_attributes()?;
            return Ok(None);
        }
        let (operands, aligns) = self.arguments()?;
        self.skip_call_attributes()?;
        let value = self.resolve_call(callee, &Call { result, operands: &operands, aligns: &aligns, flags })?;
        match value.map_or(Type::Void, |value| self.function.ty(value)) {
            given if given == result => Ok(value),
            given => Err(mistake(
                callee.offset(),
                format!("with these arguments `{}` gives {given}, not {result}", callee.text),
            )),
        }
    }

    fn arguments(&mut self) -> Result<(Operands, SmallVec<[u32; 4]>)> {
        self.cursor.expect(b'(')?;
        let (mut operands, mut aligns, mut more) = (SmallVec::new(), SmallVec::new(), !self.cursor.eat(b')'));
        while more {
            let ty = self.ty()?;
            aligns.push(self.reader.attributes(&mut self.cursor)?.align.unwrap_or(1));
            operands.push(self.value(ty)?);
            more = self.cursor.more(b')')?;
        }
        Ok((operands, aligns))
    }

    /// Attributes and operand bundles. Only the line's end tells such a word from the next instruction.
    fn skip_call_attributes(&mut self) -> Result<()> {
        let ends = |word| matches!(word, "ret" | "br" | "switch" | "unreachable" | "store" | "call" | "tail" | "fence");
        while matches!(self.cursor.kind, Kind::Group | Kind::Word | Kind::String | Kind::Mark(b'(' | b'[' | b'='))
            && !self.cursor.starts_line
            && !ends(self.cursor.word())
        {
            if self.cursor.eat(b'=') {
                self.cursor.take(Kind::String, "a string")?;
            } else {
                self.cursor.skip()?;
            }
        }
        Ok(())
    }

    fn resolve_call(&mut self, callee: Cursor<'a>, call: &Call) -> Result<Option<Value>> {
        let name = callee.text;
        let refuse = |what: &str| unsupported(callee.offset(), format!("the {what} `{}`", library::plain_name(name)));
        // Intrinsics need no declaration.
        if let Some(words) = name.strip_prefix(intrinsic::PREFIX) {
            let (op, flags) = intrinsic::read(words).ok_or_else(|| refuse("intrinsic"))?;
            if let (Op::SegmentAddress { segment, .. }, Extent::Kernels) = (op, self.reader.extent)
                && !self.reader.outline.symbols.contains_key(&Name::Text(segment.variable_name().into()))
            {
                return Err(mistake(callee.offset(), format!("`@{}` is not defined", segment.variable_name())));
            }
            return Ok(Some(self.emit(op, call.result, call.operands, call.flags | flags)));
        }
        if let Some(words) = name.strip_prefix("llvm.").filter(|words| !words.starts_with(library::IGC_INTRINSICS)) {
            return library::llvm_intrinsic(&mut self.builder(), words, call)
                .map(Some)
                .ok_or_else(|| refuse("intrinsic"));
        }
        let entity = self.reader.entity(callee)?;
        if self.reader.outline.entities[entity].kind == EntityKind::Declaration {
            if let Some(value) = library::builtin(&mut self.builder(), name, call) {
                return Ok(value);
            }
            if self.reader.extent == Extent::Kernels {
                let name = library::plain_name(name);
                let message =
                    format!("the function `{name}` has no definition, and is not a builtin that is supported");
                return Err(mistake(callee.offset(), message));
            }
        }
        match self.reader.declare(entity)? {
            Symbol::Function(id) => Ok(Some(self.emit(Op::Call(id), call.result, call.operands, call.flags))),
            Symbol::Variable(_) => Err(mistake(callee.offset(), format!("`@{name}` is not a function"))),
        }
    }
}

//! Calls. Those of intrinsics and of OpenCL's library become opcodes here.

use smallvec::SmallVec;
use xebec_ir::{AddressSpace, Cast, Flags, Global, Linkage, Op, Operands, Parameter, Segment, Type, Value};

use super::body::Body;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind, Name};
use super::library::{self, Call};
use super::outline::EntityKind;
use super::{Extent, Symbol};
use crate::intrinsic;

impl<'a> Body<'_, 'a> {
    pub fn call(&mut self, flags: Flags) -> Result<Option<Value>> {
        let space = self.reader.attributes(&mut self.cursor)?.space.unwrap_or(AddressSpace::Private);
        let result = self.reader.ty(&mut self.cursor)?;
        if self.cursor.at(b'(') {
            // The function's type, which the arguments repeat.
            self.cursor.skip()?;
        }
        match (self.cursor.kind, self.cursor.word()) {
            (Kind::Global, _) => {}
            (_, "asm") => return Err(unsupported(self.cursor.offset(), "inline assembly")),
            _ => return self.call_through_pointer(space, result, flags).map(Some),
        }
        let callee = self.cursor.bump();
        if !self.cursor.at(b'(') {
            return Err(self.cursor.expected("`(`"));
        }
        if library::has_no_effect(callee.text) && result == Type::Void {
            self.cursor.skip()?;
            self.skip_call_attributes()?;
            return Ok(None);
        }
        let mut aligns = SmallVec::<[u32; 4]>::new();
        let operands = self.arguments(|parameter| aligns.push(parameter.align))?;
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

    fn call_through_pointer(&mut self, space: AddressSpace, result: Type, flags: Flags) -> Result<Value> {
        // Typed pointers need a cast even where the signatures differ only in what they point to.
        let is_typed_cast = self.cursor.word() == "bitcast" && self.cursor.peek().peek().word() != "ptr";
        let mut pointer = self.value(Type::pointer(space))?;
        let mut parameters = Vec::new();
        let mut operands = self.arguments(|parameter| parameters.push(parameter))?;
        self.skip_call_attributes()?;
        if let (true, Op::Function(id)) = (is_typed_cast, self.function[pointer].op) {
            let callee = &self.reader.module.functions[id];
            let types = parameters.iter().map(|each| each.ty);
            if callee.result == result && callee.parameters.iter().map(|each| each.ty).eq(types) {
                return Ok(self.emit(Op::Call(id), result, &operands, flags));
            }
        }
        pointer =
            self.emit(Op::Cast(Cast::AddressSpace), Type::pointer(AddressSpace::Private), &[pointer], Flags::empty());
        operands.push(pointer);
        let prototype = self.reader.prototypes.get(&mut self.reader.module, &parameters, result);
        xebec_ir::verify_function(&self.reader.module, &self.reader.module.functions[prototype])
            .map_err(|invalid| mistake(self.cursor.offset(), invalid.reason))?;
        Ok(self.emit(Op::Call(prototype), result, &operands, flags))
    }

    /// `describe` is told each one's type and attributes.
    fn arguments(&mut self, mut describe: impl FnMut(Parameter)) -> Result<Operands> {
        self.cursor.expect(b'(')?;
        let (mut operands, mut more) = (SmallVec::new(), !self.cursor.eat(b')'));
        while more {
            let parameter = self.reader.parameter(&mut self.cursor)?;
            operands.push(self.value(parameter.ty)?);
            describe(parameter);
            more = self.cursor.more(b')')?;
        }
        Ok(operands)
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
            let function = match call.operands {
                &[only] if let Op::Function(id) = self.function[only].op => Some(id),
                _ => None,
            };
            let (op, flags) = intrinsic::read(words, function).ok_or_else(|| refuse("intrinsic"))?;
            let operands = if matches!(op, Op::FunctionAddress { .. }) { &[] } else { call.operands };
            if let (Op::SegmentAddress { segment, .. }, Extent::Kernels) = (op, self.reader.extent) {
                self.check_segment(segment, callee.offset())?;
            }
            return Ok(Some(self.emit(op, call.result, operands, call.flags | flags)));
        }
        if let Some(words) = name.strip_prefix("llvm.").filter(|words| !words.starts_with(library::IGC_INTRINSICS)) {
            return library::llvm_intrinsic(&mut self.builder(), words, call)
                .map(Some)
                .ok_or_else(|| refuse("intrinsic"));
        }
        let entity = self.reader.entity(callee)?;
        if self.reader.outline.entities[entity].kind == EntityKind::Declaration
            && !self.reader.is_import(entity)
            && let Some(value) = library::builtin(&mut self.builder(), name, call)
        {
            return Ok(value);
        }
        match self.reader.refer(callee)? {
            Symbol::Function(id) => Ok(Some(self.emit(Op::Call(id), call.result, call.operands, call.flags))),
            Symbol::Variable(_) => Err(mistake(callee.offset(), format!("`@{name}` is not a function"))),
        }
    }

    /// Lowered code has offsets from the start of the variable, which must therefore open that very segment.
    fn check_segment(&mut self, segment: Segment, offset: usize) -> Result<()> {
        let name = segment.variable_name();
        let Some(&entity) = self.reader.outline.symbols.get(&Name::Text(name.into())) else {
            return Err(mistake(offset, format!("`@{name}` is not defined")));
        };
        if let Symbol::Variable(id) = self.reader.declare(entity)?
            && let Global { space, constant, linkage, .. } = self.reader.module.globals[id]
            && matches!(space, AddressSpace::Global | AddressSpace::Constant)
            && (space == AddressSpace::Global && !constant) == (segment == Segment::Global)
            && linkage != Linkage::Imported
        {
            return Ok(());
        }
        Err(mistake(offset, format!("`@{name}` must be defined as a variable in that kind of memory")))
    }
}

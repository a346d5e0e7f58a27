//! Variables outside functions, and their initial values as bytes.

use xebec_ir::{AddressSpace, FunctionPointer, Global, GlobalId, Linkage, Op, Relocation, Type};

use super::attributes::alignment;
use super::constants::Constant;
use super::data_layout::Needs;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::outline::{EntityKind, at_boundary};
use super::{Pending, Reader, Symbol, types};
use crate::calling;
use crate::common::is_packed;

impl<'a> Reader<'a> {
    /// An import's initial value is not read.
    pub(super) fn declare_variable(&mut self, mut cursor: Cursor<'a>, is_import: bool) -> Result<GlobalId> {
        let name = cursor.bump();
        let refuse = |subject: &str| Err(unsupported(name.offset(), format!("{subject}, such as `{}`,", name.text)));
        cursor.expect(b'=')?;
        let (mut space, mut linkage) = (AddressSpace::Private, calling::linkage(cursor.word()));
        let external = linkage == Linkage::Imported;
        while !matches!(cursor.word(), "global" | "constant") {
            match cursor.word() {
                "addrspace" => space = types::address_space(&mut cursor)?,
                "alias" | "ifunc" => return refuse("an alias"),
                "thread_local" => return refuse("a thread-local variable"),
                "" => return Err(cursor.expected("`global` or `constant`")),
                _ => cursor.advance(),
            }
        }
        let constant = cursor.bump().text == "constant";
        let ty = self.stored_type(&mut cursor, Needs::Size)?;
        match space {
            AddressSpace::Generic => return refuse("a variable in the generic address space"),
            _ if is_import => linkage = Linkage::Imported,
            // It has no initial value, so its declaration is as good as a definition.
            AddressSpace::Local if external => linkage = Linkage::External,
            _ => {}
        }
        let layout = self.module.aggregates.layout(ty);
        let (name, bytes, relocations) = (name.name().text().into(), Vec::new(), Vec::new());
        let id = self.module.globals.push(Global {
            function_pointers: Vec::new(),
            linkage,
            name,
            space,
            size: layout.size,
            align: layout.align,
            constant,
            bytes,
            relocations,
        });
        if external {
            self.variable_options(cursor, id)?;
        } else if !is_import {
            self.pending.push_back((cursor.offset(), Pending::InitialValue(id, ty)));
        }
        Ok(id)
    }

    pub(super) fn initial_value(&mut self, mut cursor: Cursor<'a>, id: GlobalId, ty: Type) -> Result<()> {
        let offset = cursor.offset();
        let constant = self.constant(&mut cursor, ty)?;
        self.write(id, 0, ty, &constant, offset)?;
        let global = &self.module.globals[id];
        let is_zero = global.bytes.is_empty() && global.relocations.is_empty() && global.function_pointers.is_empty();
        if global.space == AddressSpace::Local && !is_zero {
            return Err(mistake(offset, "a local variable cannot have an initial value"));
        }
        self.variable_options(cursor, id)
    }

    /// Nothing runs the functions in `@llvm.global_ctors`. C++ for OpenCL makes them kernels, which the host launches.
    pub(super) fn check_constructors(&self, offset: usize) -> Result<()> {
        let mut cursor = self.cursor(offset).peek();
        while !at_boundary(&cursor) {
            if cursor.kind == Kind::Global && self.kind(self.entity(cursor)?) == EntityKind::Function {
                return Err(unsupported(cursor.offset(), "a global constructor that is not a kernel"));
            }
            cursor.advance();
        }
        Ok(())
    }

    fn variable_options(&mut self, mut cursor: Cursor<'a>, id: GlobalId) -> Result<()> {
        while cursor.eat(b',') {
            if cursor.eat_word("align") {
                self.module.globals[id].align = alignment(&mut cursor)?;
            }
            while !cursor.at(b',') && !at_boundary(&cursor) {
                cursor.skip()?;
            }
        }
        if cursor.kind == Kind::Group {
            cursor.advance();
        }
        if at_boundary(&cursor) { Ok(()) } else { Err(cursor.expected("`,` or the end of the variable")) }
    }

    /// Recurses only as deep as the constant's text does, which begins at `start`.
    fn write(&mut self, id: GlobalId, offset: u64, ty: Type, constant: &Constant, start: usize) -> Result<()> {
        let refusal = || unsupported(start, "this initial value");
        let element_size = u64::from(ty.scalar().map_or(0, |scalar| scalar.size()));
        if is_packed(ty) {
            return constant.resolve(ty).filter(|&value| value == (None, 0)).map(drop).ok_or_else(refusal);
        }
        if let Constant::Operation(Op::Build, _, members) = constant {
            return members.iter().zip(0..).try_for_each(|((member_type, member), index)| {
                let within = match ty {
                    Type::Aggregate(aggregate) => {
                        self.module.aggregates.member(aggregate, index).ok_or_else(refusal)?.1
                    }
                    _ => index * element_size,
                };
                self.write(id, offset + within, *member_type, member, start)
            });
        }
        let global = &mut self.module.globals[id];
        let mut put = |offset, value: &[u8]| {
            self.budget.initialize(&mut global.bytes, offset, value).map_err(|limit| mistake(start, limit.to_string()))
        };
        if let Constant::Bytes(bytes) = constant {
            return bytes.iter().rposition(|&byte| byte != 0).map_or(Ok(()), |last| put(offset, &bytes[..=last]));
        }
        match constant.resolve(ty).ok_or_else(refusal)? {
            (None, 0) => {}
            (None, bits) => {
                for lane in 0..ty.lanes() as u64 {
                    put(offset + lane * element_size, &bits.to_le_bytes()[..element_size as usize])?;
                }
            }
            (Some(_), _) if ty.is_vector() => return Err(refusal()),
            (Some(Symbol::Variable(target)), addend) => {
                global.relocations.push(Relocation { offset, target, addend: addend as i64 })
            }
            (Some(Symbol::Function(target)), 0) => global.function_pointers.push(FunctionPointer { offset, target }),
            (Some(Symbol::Function(_)), _) => return Err(refusal()),
        }
        Ok(())
    }
}

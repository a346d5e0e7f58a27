//! One quick pass that finds where everything is defined, so that the rest can be read in any order, or never.

use rustc_hash::FxHashMap;
use xebec_ir::Linkage;

use super::data_layout::DataLayout;
use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind, Name};
use crate::calling;

/// The offset of each definition.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub types: FxHashMap<Name<'a>, usize>,
    pub metadata: FxHashMap<Name<'a>, usize>,
    pub attribute_groups: FxHashMap<Name<'a>, usize>,
    /// Of the value of `!igc.functions`.
    pub igc_functions: Option<usize>,
    /// Of the value of `!spirv.ExecutionMode`.
    pub execution_modes: Option<usize>,
    /// Only if it is not that of `spir64`.
    pub data_layout: Option<DataLayout>,
    /// Variables and functions, in order.
    pub entities: Vec<Entity<'a>>,
    /// Indices into `entities`.
    pub symbols: FxHashMap<Name<'a>, usize>,
}

pub(super) struct Entity<'a> {
    pub name: Name<'a>,
    pub kind: EntityKind,
    /// Of a variable's name, or of `define` or `declare`.
    pub offset: usize,
}

impl Entity<'_> {
    /// Any declaration is [`Linkage::Imported`].
    pub fn linkage(&self, source: &str) -> Linkage {
        let next = Cursor::new(source, self.offset).peek();
        match (self.kind, calling::linkage(next.word())) {
            (EntityKind::Variable, _) => calling::linkage(next.peek().word()),
            (EntityKind::Declaration, _) => Linkage::Imported,
            (EntityKind::Kernel, Linkage::Internal) | (_, Linkage::Imported) => Linkage::External,
            (_, linkage) => linkage,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EntityKind {
    Variable,
    Declaration,
    Function,
    Kernel,
}

/// Whether a top-level definition starts here, or the text ends.
pub(super) fn at_boundary(cursor: &Cursor) -> bool {
    match cursor.kind {
        Kind::End => true,
        Kind::Local | Kind::Global | Kind::Metadata => cursor.peek().at(b'='),
        Kind::Word if cursor.text.starts_with('$') => cursor.starts_line,
        _ => {
            matches!(
                cursor.word(),
                "define"
                    | "declare"
                    | "attributes"
                    | "target"
                    | "source_filename"
                    | "module"
                    | "uselistorder"
                    | "uselistorder_bb"
            ) && !cursor.peek().at(b'(')
        }
    }
}

fn skip_to_boundary(cursor: &mut Cursor) -> Result<()> {
    while !at_boundary(cursor) {
        cursor.skip()?;
    }
    Ok(())
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a str) -> Result<Self> {
        let (mut outline, mut cursor) = (Self::default(), Cursor::new(source, 0));
        while cursor.kind != Kind::End {
            outline.definition(&mut cursor)?;
        }
        Ok(outline)
    }

    /// The text from an offset in a function up to the next function or variable, or to the first line that is `}`.
    pub fn rest_of_definition<'s>(&self, source: &'s str, offset: usize) -> &'s str {
        let next = self.entities.get(self.entities.partition_point(|entity| entity.offset <= offset));
        let rest = &source[offset..next.map_or(source.len(), |entity| entity.offset)];
        rest.split_once("\n}").map_or(rest, |parts| parts.0)
    }

    fn definition(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let first = cursor.bump();
        match (first.kind, first.word()) {
            (Kind::Local, _) => {
                cursor.expect(b'=')?;
                cursor.expect_word("type")?;
                record(&mut self.types, first, cursor.offset())?;
                skip_to_boundary(cursor)
            }
            (Kind::Global, _) => {
                cursor.expect(b'=')?;
                self.add_entity(first, EntityKind::Variable, first.offset())?;
                skip_to_boundary(cursor)
            }
            (Kind::Metadata, _) => {
                cursor.expect(b'=')?;
                if matches!(first.name(), Name::Number(_)) {
                    record(&mut self.metadata, first, cursor.offset())?;
                } else if first.text == "igc.functions" {
                    self.igc_functions = Some(cursor.offset());
                } else if first.text == "spirv.ExecutionMode" {
                    self.execution_modes = Some(cursor.offset());
                }
                super::metadata::skip_node(cursor)
            }
            (_, "define" | "declare") => self.function(first, cursor),
            (_, "attributes") => {
                let name = cursor.take(Kind::Group, "a group's number, such as `#0`")?;
                cursor.expect(b'=')?;
                self.attribute_groups.insert(name.name(), cursor.offset());
                if cursor.at(b'{') { cursor.skip() } else { cursor.expect(b'{') }
            }
            (_, "target" | "source_filename") => {
                let subject = cursor.word();
                if first.text == "target" {
                    cursor.keyword("`triple` or `datalayout`", |word| {
                        matches!(word, "triple" | "datalayout").then_some(())
                    })?;
                }
                cursor.expect(b'=')?;
                let value = cursor.take(Kind::String, "a string")?;
                match subject {
                    "triple" => check_triple(value),
                    "datalayout" => DataLayout::read(value).map(|layout| self.data_layout = layout),
                    _ => Ok(()),
                }
            }
            (_, "module") => Err(unsupported(first.offset(), "inline assembly")),
            (_, word) if word.starts_with('$') || word.starts_with("uselistorder") => skip_to_boundary(cursor),
            _ => Err(first.expected("a function, variable, type or metadata definition")),
        }
    }

    fn function(&mut self, first: Cursor<'a>, cursor: &mut Cursor<'a>) -> Result<()> {
        let mut is_kernel = false;
        while cursor.kind != Kind::Global && !at_boundary(cursor) {
            is_kernel |= cursor.word() == "spir_kernel";
            cursor.skip()?;
        }
        let name = cursor.take(Kind::Global, "the function's name")?;
        if first.text == "declare" {
            self.add_entity(name, EntityKind::Declaration, first.offset())?;
            return skip_to_boundary(cursor);
        }
        self.add_entity(name, if is_kernel { EntityKind::Kernel } else { EntityKind::Function }, first.offset())?;
        while !cursor.at(b'{') {
            if at_boundary(cursor) {
                return Err(cursor.expected("the function's body"));
            }
            cursor.eat(b'!');
            cursor.skip()?;
        }
        cursor.skip()
    }

    fn add_entity(&mut self, name: Cursor<'a>, kind: EntityKind, offset: usize) -> Result<()> {
        record(&mut self.symbols, name, self.entities.len())?;
        self.entities.push(Entity { name: name.name(), kind, offset });
        Ok(())
    }
}

fn record<'a>(table: &mut FxHashMap<Name<'a>, usize>, name: Cursor<'a>, entry: usize) -> Result<()> {
    match table.insert(name.name(), entry) {
        Some(_) => Err(mistake(name.offset(), format!("`{}` is defined twice", name.text))),
        None => Ok(()),
    }
}

/// Other targets number their address spaces, and lay out their structs, in other ways. `igil` is IGC's own.
fn check_triple(triple: Cursor) -> Result<()> {
    let architecture = triple.text.split('-').next().unwrap_or("");
    if architecture.is_empty() || ["spir64", "spirv64", "igil"].iter().any(|known| architecture.starts_with(known)) {
        return Ok(());
    }
    Err(mistake(triple.offset(), format!("the target `{}` is not supported: compile for `spir64`", triple.text)))
}

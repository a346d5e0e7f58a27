//! Metadata is never built. The few nodes that matter are read from the text where they stand.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use xebec_ir::{Flags, Location, Position, Unrolling};

use super::Reader;
use super::error::{Result, mistake};
use super::lexer::{Cursor, Kind, Name};
use crate::spelling::FLAGS;

/// Moves past `!7`, `!{...}` or `!DIThing(...)`.
pub(super) fn skip_node(cursor: &mut Cursor) -> Result<()> {
    cursor.eat_word("distinct");
    if !cursor.eat(b'!') {
        let name = cursor.take(Kind::Metadata, "metadata")?;
        if matches!(name.name(), Name::Number(_)) {
            return Ok(());
        }
    }
    if cursor.at(b'{') || cursor.at(b'(') { cursor.skip() } else { Err(cursor.expected("`{` or `(`")) }
}

/// `!"text"`.
pub(super) fn string(mut item: Cursor<'_>) -> Result<Cow<'_, str>> {
    item.expect(b'!')?;
    Ok(item.take(Kind::String, "a string")?.string())
}

fn field<'a>(fields: &[Cursor<'a>], name: &str) -> Option<Cursor<'a>> {
    fields.iter().find(|field| field.kind == Kind::Label && field.text == name).map(|field| field.peek())
}

/// That of a `DIFile`.
fn path<'a>(fields: &[Cursor<'a>]) -> Cow<'a, str> {
    let [folder, name] = ["directory", "filename"].map(|key| field(fields, key).map_or("".into(), |it| it.string()));
    if matches!(&*folder, "" | ".") || name.starts_with('/') { name } else { format!("{folder}/{name}").into() }
}

impl<'a> Reader<'a> {
    /// Where each item of a list starts. The cursor is just inside the bracket, in a node that begins at `start`.
    fn items(&self, start: usize, mut cursor: Cursor<'a>, close: u8) -> Result<Vec<Cursor<'a>>> {
        let (mut items, mut more, mut tokens) = (Vec::new(), !cursor.at(close), 0);
        while more {
            items.push(cursor);
            while !cursor.at(b',') && !cursor.at(close) {
                cursor.skip()?;
                tokens += 1;
            }
            more = cursor.more(close)?;
        }
        self.count_reading(start, &cursor, tokens + items.len())?;
        Ok(items)
    }

    /// Follows a reference, if this is one.
    fn node(&self, mut cursor: Cursor<'a>) -> Result<Cursor<'a>> {
        if cursor.kind == Kind::Metadata
            && let name @ Name::Number(_) = cursor.name()
        {
            let offset = self.outline.metadata.get(&name);
            cursor = self.cursor(*offset.ok_or_else(|| mistake(cursor.offset(), format!("`!{name}` is not defined")))?);
        }
        let start = cursor.offset();
        cursor.eat_word("distinct");
        self.count_reading(start, &cursor, 1)?;
        Ok(cursor)
    }

    pub(super) fn tuple(&self, node: Cursor<'a>) -> Result<Vec<Cursor<'a>>> {
        let mut cursor = self.node(node)?;
        let start = cursor.offset();
        cursor.expect(b'!')?;
        cursor.expect(b'{')?;
        self.items(start, cursor, b'}')
    }

    fn fields(&self, node: Cursor<'a>) -> Result<Vec<Cursor<'a>>> {
        let mut cursor = self.node(node)?;
        let start = cursor.take(Kind::Metadata, "debug information")?.offset();
        cursor.expect(b'(')?;
        self.items(start, cursor, b')')
    }

    /// `!igc.functions` pairs each function with its properties, and a `function_type` of 0 is a kernel.
    pub(super) fn kernels_in_metadata(&self) -> Result<FxHashSet<usize>> {
        let mut kernels = FxHashSet::default();
        let Some(list) = self.outline.igc_functions else { return Ok(kernels) };
        for entry in self.tuple(self.cursor(list))? {
            let [mut name, properties] = self.tuple(entry)?[..] else { continue };
            while name.kind != Kind::Global && !name.at(b',') {
                name.skip()?;
            }
            // A function that was deleted has left `null`.
            if name.kind != Kind::Global {
                continue;
            }
            for property in self.tuple(properties)? {
                if let Ok([key, value]) = self.tuple(property).as_deref()
                    && string(*key).is_ok_and(|key| key == "function_type")
                    && value.peek().number::<u32>()? == 0
                {
                    kernels.insert(self.entity(name)?);
                }
            }
        }
        Ok(kernels)
    }

    /// After `!dbg`.
    pub(super) fn position(&mut self, node: Cursor<'a>) -> Result<Position> {
        let node = self.node(node)?;
        if let Some(&position) = self.positions.get(&node.offset()) {
            return Ok(position);
        }
        let fields = self.fields(node)?;
        let number = |name| field(&fields, name).map_or(Ok(0), |mut value| value.number());
        let (line, column) = (number("line")?, number("column")?);
        let mut position = Position::default();
        if let Some(scope) = field(&fields, "scope").filter(|_| line > 0) {
            let file = self.file(scope)?;
            position = self.module.add_position(Location { file, line, column });
        }
        self.positions.insert(node.offset(), position);
        Ok(position)
    }

    fn file(&mut self, scope: Cursor<'a>) -> Result<u32> {
        let scope = self.node(scope)?;
        if let Some(&file) = self.files.get(&scope.offset()) {
            return Ok(file);
        }
        let name = match field(&self.fields(scope)?, "file").filter(|file| file.word() != "null") {
            Some(file) => path(&self.fields(file)?),
            None => Cow::default(),
        };
        let file = *self.named_files.entry(name.into_owned()).or_insert_with_key(|name| {
            self.module.files.push(name.clone());
            self.module.files.len() as u32 - 1
        });
        self.files.insert(scope.offset(), file);
        Ok(file)
    }

    /// After `!llvm.loop`.
    pub(super) fn unrolling(&self, node: Cursor<'a>) -> Result<Unrolling> {
        for item in self.tuple(node)? {
            // The first item is the node itself, and others may be positions.
            let Ok(hint) = self.tuple(item) else { continue };
            let Some(Ok(name)) = hint.first().map(|&name| string(name)) else { continue };
            match (name.strip_prefix("llvm.loop.unroll."), &hint[1..]) {
                (Some("full" | "enable"), _) => return Ok(Unrolling::Full),
                (Some("disable"), _) => return Ok(Unrolling::Never),
                (Some("count"), [count]) => return Ok(Unrolling::Times(count.peek().number()?)),
                _ => {}
            }
        }
        Ok(Unrolling::Unspecified)
    }

    /// After `!xebec.flags`.
    pub(super) fn extra_flags(&self, node: Cursor<'a>) -> Result<Flags> {
        let flag = |item: Cursor| FLAGS.read(&string(item)?).ok_or_else(|| item.peek().expected("a flag"));
        self.tuple(node)?.into_iter().map(flag).collect()
    }
}

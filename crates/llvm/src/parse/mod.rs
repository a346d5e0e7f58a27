//! Reads LLVM text: our own, clang's from version 14 on, and IGC's.
//!
//! An [`outline`] finds the definitions. Each is then read when something first refers to it, from a queue, so only
//! types and constants recurse, and no deeper than [`MAX_NESTING`].

mod attributes;
mod body;
mod calls;
mod constants;
mod data_layout;
mod edges;
mod error;
mod header;
mod instructions;
mod lexer;
mod library;
mod memory;
mod metadata;
mod nearby;
mod outline;
mod spirv_marks;
mod types;
mod unit;
mod variables;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::link::Symbol;
use xebec_ir::{
    Calling, Flags, FunctionId, GlobalId, Linkage, Module, Position, Prototypes, ReadingBudget, Segment, Type,
};

pub use self::error::Error;
use self::error::{Result, mistake};
use self::lexer::{Cursor, Name};
pub use self::library::{define_builtin, from_bfloat, matrix_product, to_bfloat};
use self::outline::{EntityKind, Outline};
pub use self::unit::{Outlined, Unit};

/// How deeply types and constants may nest.
const MAX_NESTING: u32 = 128;
/// Passing over so many bytes takes about as long as reading a token.
const BYTES_FOR_A_TOKEN: usize = 32;

/// Reads every function and variable. A function that is only declared, and is no builtin, stays a declaration.
pub fn parse(text: &str) -> std::result::Result<Module, Error> {
    read(text, Extent::Everything)
}

/// Reads only the kernels, the functions that are "referenced-indirectly", and what they reach, all of which
/// must be defined.
pub fn parse_kernels(text: &str) -> std::result::Result<Module, Error> {
    read(text, Extent::Kernels)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Everything,
    Kernels,
}

fn read(text: &str, extent: Extent) -> std::result::Result<Module, Error> {
    let outlined = Outlined::new(text)?;
    Ok(Unit::start(&outlined, extent, &|_| false)?.finish())
}

struct Reader<'a> {
    source: &'a str,
    outline: &'a Outline<'a>,
    extent: Extent,
    /// Whether the definition that counts for a name is in another module.
    elsewhere: &'a dyn Fn(&str) -> bool,
    /// Such names that have been declared, until the linker takes them.
    imports: Vec<(String, Symbol)>,
    module: Module,
    /// For each entity of the outline that has been declared.
    symbols: Vec<Option<Symbol>>,
    /// The entities that `!igc.functions` calls kernels.
    listed_kernels: FxHashSet<usize>,
    /// The initial values and bodies still to read, by offset.
    pending: VecDeque<(usize, Pending<'a>)>,
    /// `None` while the definition is being read.
    named_types: FxHashMap<Name<'a>, Option<Type>>,
    /// By the offset of the location.
    positions: FxHashMap<usize, Position>,
    /// By the offset of the scope.
    files: FxHashMap<usize, u32>,
    /// The same by their names.
    named_files: FxHashMap<String, u32>,
    budget: ReadingBudget,
    /// The structs and arrays that hold a vector which takes more room in the IR than in LLVM.
    holding_packed: FxHashSet<Type>,
    prototypes: Prototypes,
    depth: u32,
}

enum Pending<'a> {
    InitialValue(GlobalId, Type),
    /// With the parameters' names, and the flags that all its floating-point arithmetic gets.
    Body(FunctionId, Vec<Option<Cursor<'a>>>, Flags),
}

impl<'a> Reader<'a> {
    fn new(source: &'a str, outline: &'a Outline<'a>, extent: Extent, elsewhere: &'a dyn Fn(&str) -> bool) -> Self {
        Self {
            source,
            outline,
            extent,
            elsewhere,
            imports: Vec::new(),
            module: Module::default(),
            symbols: vec![None; outline.entities.len()],
            listed_kernels: FxHashSet::default(),
            pending: VecDeque::new(),
            named_types: FxHashMap::default(),
            positions: FxHashMap::default(),
            files: FxHashMap::default(),
            named_files: FxHashMap::default(),
            budget: ReadingBudget::new(source.len()),
            holding_packed: FxHashSet::default(),
            prototypes: Prototypes::default(),
            depth: 0,
        }
    }

    fn declare_roots(&mut self) -> Result<()> {
        self.check_execution_modes()?;
        self.listed_kernels = self.kernels_in_metadata()?;
        for (index, entity) in self.outline.entities.iter().enumerate() {
            let name = entity.name.text();
            match self.kind(index) {
                _ if self.is_import(index) => {}
                EntityKind::Kernel => drop(self.declare(index)?),
                EntityKind::Function if self.has_symbol(self.cursor(entity.offset))? => drop(self.declare(index)?),
                EntityKind::Variable if name == "llvm.global_ctors" => self.check_constructors(entity.offset)?,
                // Lowered code refers to these by opcode and not by name.
                EntityKind::Variable if Segment::is_variable_name(name) => drop(self.declare(index)?),
                _ if self.extent == Extent::Kernels
                    || library::is_reserved(name) && entity.kind != EntityKind::Function => {}
                // What cannot be represented is refused only where it is used.
                EntityKind::Declaration | EntityKind::Variable => match self.declare(index) {
                    Err(fault) if !fault.0.unsupported => return Err(fault),
                    _ => {}
                },
                EntityKind::Function => drop(self.declare(index)?),
            }
        }
        Ok(())
    }

    fn read_pending(&mut self) -> Result<()> {
        while let Some((offset, pending)) = self.pending.pop_front() {
            let cursor = self.cursor(offset);
            match pending {
                Pending::InitialValue(id, ty) => self.initial_value(cursor, id, ty)?,
                Pending::Body(id, names, promises) => body::read(self, cursor, id, &names, promises)?,
            }
        }
        Ok(())
    }

    fn cursor(&self, offset: usize) -> Cursor<'a> {
        Cursor::new(self.source, offset)
    }

    /// The outline's index for the `@name` at the cursor.
    fn entity(&self, name: Cursor<'a>) -> Result<usize> {
        let index = self.outline.symbols.get(&name.name());
        index.copied().ok_or_else(|| mistake(name.offset(), format!("`@{}` is not defined", name.text)))
    }

    fn kind(&self, index: usize) -> EntityKind {
        match self.outline.entities[index].kind {
            EntityKind::Function if self.listed_kernels.contains(&index) => EntityKind::Kernel,
            kind => kind,
        }
    }

    fn is_import(&self, index: usize) -> bool {
        let entity = &self.outline.entities[index];
        (self.elsewhere)(entity.name.text()) && entity.linkage(self.source) != Linkage::Internal
    }

    fn declare(&mut self, index: usize) -> Result<Symbol> {
        if let Some(symbol) = self.symbols[index] {
            return Ok(symbol);
        }
        let entity = &self.outline.entities[index];
        let cursor = self.cursor(entity.offset);
        let is_import = self.is_import(index);
        let symbol = match self.kind(index) {
            EntityKind::Variable => Symbol::Variable(self.declare_variable(cursor, is_import)?),
            _ if is_import => Symbol::Function(self.declare_function(cursor, EntityKind::Declaration)?),
            kind => Symbol::Function(self.declare_function(cursor, kind)?),
        };
        self.symbols[index] = Some(symbol);
        self.imports.extend(is_import.then(|| (entity.name.text().to_owned(), symbol)));
        Ok(symbol)
    }

    /// Declares what code or an initial value names. In a build it must have a definition.
    fn refer(&mut self, name: Cursor<'a>) -> Result<Symbol> {
        let index = self.entity(name)?;
        let symbol = self.declare(index);
        let plain = library::plain_name(name.text);
        let message = match symbol {
            _ if self.extent == Extent::Everything || self.is_import(index) => return symbol,
            Ok(Symbol::Function(id)) if self.module.functions[id].attributes.calling == Calling::Prototype => {
                return symbol;
            }
            _ if self.kind(index) == EntityKind::Declaration => {
                format!("the function `{plain}` has no definition, and is not a builtin that is supported")
            }
            Ok(Symbol::Variable(id)) if self.module.globals[id].linkage == Linkage::Imported => {
                format!("the variable `{plain}` has no definition")
            }
            _ => return symbol,
        };
        Err(mistake(name.offset(), message))
    }

    /// Counts a stretch of the text, from `start` up to a cursor, that may be read many times.
    fn count_reading(&self, start: usize, end: &Cursor, tokens: usize) -> Result<()> {
        let steps = tokens + (end.end() - start) / BYTES_FOR_A_TOKEN;
        self.budget.spend(steps).map_err(|limit| mistake(start, limit.to_string()))
    }

    fn nested<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(mistake(offset, format!("types and constants can nest only {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}

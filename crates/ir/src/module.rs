//! A whole program: its functions, its variables and its source positions.

use crate::{AddressSpace, Aggregates, Function, Linkage, Table, define_id};

define_id! {
    /// A function of a [`Module`].
    pub struct FunctionId;
}

define_id! {
    /// A variable of a [`Module`].
    pub struct GlobalId;
}

/// A program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Kernels, other functions, and declarations (which have no blocks).
    pub functions: Table<FunctionId, Function>,
    /// Variables in the global, constant and local address spaces, and LLVM's private constants.
    pub globals: Table<GlobalId, Global>,
    /// Struct and array types.
    pub aggregates: Aggregates,
    /// Source file names, for [`Location::file`].
    pub files: Vec<String>,
    locations: Vec<Location>,
}

impl Module {
    /// Records a place in the source.
    pub fn add_position(&mut self, location: Location) -> Position {
        if self.locations.last() != Some(&location) {
            self.locations.push(location);
        }
        Position(self.locations.len() as u32)
    }

    /// The place that a position stands for, if it is known.
    pub fn location(&self, position: Position) -> Option<Location> {
        self.locations.get((position.0 as usize).checked_sub(1)?).copied()
    }

    /// A position as `file:line:column`, if it is known.
    pub fn describe(&self, position: Position) -> Option<String> {
        let Location { file, line, column } = self.location(position)?;
        let column = if column == 0 { String::new() } else { format!(":{column}") };
        Some(format!("{}:{line}{column}", self.files.get(file as usize)?))
    }

    /// An empty module with the same positions, for describing them after this one has been given away.
    pub fn positions_only(&self) -> Self {
        Self { files: self.files.clone(), locations: self.locations.clone(), ..Self::default() }
    }

    /// The functions whose addresses are in the initial values of variables, once for each pointer.
    pub fn functions_in_data(&self) -> impl Iterator<Item = FunctionId> {
        self.globals.values().flat_map(|global| &global.function_pointers).map(|pointer| pointer.target)
    }

    /// The kernels, in order.
    pub fn kernels(&self) -> impl Iterator<Item = (FunctionId, &Function)> {
        self.functions.iter().filter(|(_, function)| function.kernel.is_some())
    }
}

/// Where an instruction came from: a handle for [`Module::location`]. The default is "unknown".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position(pub u32);

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// An index into [`Module::files`].
    pub file: u32,
    /// From 1.
    pub line: u32,
    /// From 1; 0 if unknown.
    pub column: u32,
}

/// A variable outside any function's frame. It has no type: it is bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// Its name; may be empty.
    pub name: String,
    /// Where it lives.
    pub space: AddressSpace,
    /// In bytes.
    pub size: u64,
    /// In bytes.
    pub align: u32,
    /// Whether nothing ever writes it.
    pub constant: bool,
    /// Its first bytes; the rest are zero. Local variables have no initial value.
    pub bytes: Vec<u8>,
    /// The pointers in its initial value.
    pub relocations: Vec<Relocation>,
    /// The pointers to functions in it.
    pub function_pointers: Vec<FunctionPointer>,
    /// Who sees it.
    pub linkage: Linkage,
}

/// A 64-bit pointer to a function in the initial value of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionPointer {
    /// Where the pointer is stored, in bytes from the start of what holds it.
    pub offset: u64,
    /// The function.
    pub target: FunctionId,
}

/// A 64-bit pointer to one variable in the initial value of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Where the pointer is stored, in bytes from the start of the variable that holds it.
    pub offset: u64,
    /// The variable pointed into.
    pub target: GlobalId,
    /// The byte offset into `target`.
    pub addend: i64,
}

/// Why a valid function cannot be compiled: it needs something unsupported, or passes a limit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in function `{function}`: {reason}")]
pub struct Refusal {
    /// A whole clause that names the cause, such as "recursion is not supported".
    pub reason: String,
    /// The function's name.
    pub function: String,
    /// The instruction at fault.
    pub position: Position,
}

impl Refusal {
    /// A refusal of something in `function`.
    pub fn new(function: &Function, position: Position, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), function: function.name.clone(), position }
    }
}

/// A block of program-scope variables that is loaded as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Segment {
    /// Those that are never written.
    Constant,
    /// The others.
    Global,
    /// A copy of the constants, and a zero byte, that stays on the host for `printf`. Code only passes its address on.
    Strings,
}

impl Segment {
    /// The variable that holds the segment's contents in a module that is already lowered.
    pub const fn variable_name(self) -> &'static str {
        match self {
            Self::Constant | Self::Strings => "xebec.segment.constant",
            Self::Global => "xebec.segment.global",
        }
    }

    /// Whether this is a [`variable_name`](Self::variable_name).
    pub fn is_variable_name(name: &str) -> bool {
        [Self::Constant, Self::Global].iter().any(|segment| segment.variable_name() == name)
    }
}

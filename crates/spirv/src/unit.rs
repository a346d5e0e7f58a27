//! Reading a module bit by bit, as a linker asks for its symbols.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;

use xebec_ir::link::Symbol;
use xebec_ir::{Aggregates, Linkage, Module};

use crate::kernels::{EntryPoint, entry_points};
use crate::program::Program;
use crate::scan::{Declarations, scan};
use crate::{Error, Options, words};

/// A module in this machine's byte order.
pub struct Words<'a>(Cow<'a, [u32]>);

impl<'a> Words<'a> {
    /// Checks the header.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self(words::from_bytes(bytes)?))
    }
}

/// A module that has been scanned, but whose functions have not been decoded.
pub struct Outlined<'a> {
    declarations: Declarations<'a>,
    aggregates: Aggregates,
    entry_points: Vec<EntryPoint<'a>>,
    /// The id of each. Only linking needs them.
    exports: OnceCell<BTreeMap<String, (u32, Linkage)>>,
}

impl<'a> Outlined<'a> {
    /// Scans it.
    pub fn new(words: &'a Words, options: &'a Options) -> Result<Self, Error> {
        let (declarations, aggregates) = scan(&words.0, options)?;
        Ok(Self { entry_points: entry_points(&declarations)?, declarations, aggregates, exports: OnceCell::new() })
    }

    /// Whether it has a specialisation constant with this `SpecId`.
    pub fn has_specialization(&self, id: u32) -> bool {
        self.declarations.specialization_ids.contains(&id)
    }

    /// What other modules can import, kernels included, each name once.
    pub fn exports(&self) -> Vec<(String, Linkage)> {
        self.exported_ids().iter().map(|(name, &(_, linkage))| (name.clone(), linkage)).collect()
    }

    fn exported_ids(&self) -> &BTreeMap<String, (u32, Linkage)> {
        self.exports.get_or_init(|| {
            let declarations = &self.declarations;
            let kernels =
                self.entry_points.iter().map(|entry| (entry.name.clone(), (entry.body.operands[1], entry.linkage)));
            let others = declarations
                .exported
                .iter()
                .map(|&id| (declarations.name(id), (id, declarations.decorations(id).linkage)));
            kernels.chain(others).collect()
        })
    }
}

/// A module that is being decoded.
pub struct Unit<'a> {
    outlined: &'a Outlined<'a>,
    program: Program<'a>,
    locals: crate::body::Locals,
}

impl<'a> Unit<'a> {
    /// Decodes the kernels, the functions that are `ReferencedIndirectlyINTEL`, and what they reach. A name for which
    /// `elsewhere` holds is an import, even if this module has a definition of its own.
    pub fn new(outlined: &'a Outlined<'a>, elsewhere: &'a dyn Fn(&str) -> bool) -> Result<Self, Error> {
        let mut program = Program::new(&outlined.declarations, outlined.aggregates.clone(), elsewhere);
        let mut locals = words::IdMap::new(words::id_bound(outlined.declarations.words));
        program.read_roots(&outlined.entry_points, &mut locals)?;
        Ok(Self { outlined, program, locals })
    }

    /// Decodes one of the [exports](Outlined::exports), and what it reaches.
    pub fn export(&mut self, name: &str) -> Result<Symbol, Error> {
        let (id, _) = self.outlined.exported_ids()[name];
        let symbol = match self.outlined.declarations.function(id) {
            Ok(_) => Symbol::Function(self.program.function(id)?),
            Err(_) => Symbol::Variable(self.program.global(id)?),
        };
        // Its callers may forbid contraction.
        self.program.read_pending(&mut self.locals, false)?;
        Ok(symbol)
    }

    /// The imports that have been reached since the last call.
    pub fn take_imports(&mut self) -> Vec<(String, Symbol)> {
        std::mem::take(&mut self.program.imports)
    }

    /// All that has been decoded. The kernels come first, in the order of their entry points.
    pub fn finish(self) -> Module {
        self.program.module
    }
}

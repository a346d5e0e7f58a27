//! Reading a text bit by bit, as a linker asks for its symbols.

use xebec_ir::link::Symbol;
use xebec_ir::{Linkage, Module};

use super::lexer::Name;
use super::outline::Outline;
use super::{Error, Extent, Reader};

/// A text whose definitions have been found, but not read.
pub struct Outlined<'a> {
    source: &'a str,
    outline: Outline<'a>,
}

impl<'a> Outlined<'a> {
    /// Finds them.
    pub fn new(text: &'a str) -> Result<Self, Error> {
        let source = text.strip_prefix('\u{feff}').unwrap_or(text);
        Ok(Self { source, outline: Outline::new(source).map_err(|fault| Error::new(source, fault))? })
    }

    /// What other modules can import, each name once.
    pub fn exports(&self) -> Vec<(String, Linkage)> {
        let all = self.outline.entities.iter().map(|entity| (entity.name.text(), entity.linkage(self.source)));
        all.filter(|(name, linkage)| !name.is_empty() && matches!(linkage, Linkage::External | Linkage::Once))
            .map(|(name, linkage)| (name.to_owned(), linkage))
            .collect()
    }
}

/// A text that is being read.
pub struct Unit<'a>(Reader<'a>);

impl<'a> Unit<'a> {
    /// Reads what [`parse_kernels`](super::parse_kernels) does. A name for which `elsewhere` holds is an import, even if
    /// this text has a definition of its own.
    pub fn new(outlined: &'a Outlined<'a>, elsewhere: &'a dyn Fn(&str) -> bool) -> Result<Self, Error> {
        Self::start(outlined, Extent::Kernels, elsewhere)
    }

    pub(super) fn start(
        outlined: &'a Outlined<'a>,
        extent: Extent,
        elsewhere: &'a dyn Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let mut reader = Reader::new(outlined.source, &outlined.outline, extent, elsewhere);
        reader
            .declare_roots()
            .and_then(|()| reader.read_pending())
            .map_err(|fault| Error::new(outlined.source, fault))?;
        Ok(Self(reader))
    }

    /// Reads one of the [exports](Outlined::exports), and what it reaches.
    pub fn export(&mut self, name: &str) -> Result<Symbol, Error> {
        let reader = &mut self.0;
        let symbol = reader.declare(reader.outline.symbols[&Name::Text(name.to_owned().into())]);
        symbol
            .and_then(|symbol| reader.read_pending().map(|()| symbol))
            .map_err(|fault| Error::new(reader.source, fault))
    }

    /// The imports that have been reached since the last call.
    pub fn take_imports(&mut self) -> Vec<(String, Symbol)> {
        std::mem::take(&mut self.0.imports)
    }

    /// All that has been read.
    pub fn finish(self) -> Module {
        self.0.module
    }
}

//! Writes the IR as text that LLVM 15 and later accept.
//!
//! Everything is numbered in the order of its first use, so the text does not depend on ids, and printing what was
//! parsed from it gives the same text.

/// Appends to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)+) => {{
        let _ = std::fmt::Write::write_fmt(&mut $text, format_args!($($format)+));
    }};
}

mod constants;
mod function;
mod instruction;
mod metadata;
mod names;
mod types;

use rustc_hash::FxHashMap;
use xebec_ir::{Function, Module};

use self::metadata::Metadata;
use self::names::Symbols;
pub use self::names::name_as_printed;
use self::types::Types;

const TARGET: &str = "target datalayout = \"e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024\"\n\
                      target triple = \"spir64\"\n";

/// The whole module.
pub fn print(module: &Module) -> String {
    let mut printer = Printer::new(module);
    let mut variables = String::new();
    for id in module.globals.ids() {
        put!(variables, "{}\n", constants::variable(module, &printer.symbols, id));
    }
    let functions: Vec<String> = (module.functions.iter())
        .filter(|(_, function)| !function::is_implied(function))
        .map(|(id, function)| {
            let symbol = printer.symbols.functions[id].clone();
            function::print(&mut printer, function, &symbol)
        })
        .collect();
    let head = [TARGET.into(), printer.types.definitions(), variables];
    let tail = [printer.declarations, printer.metadata.finish()];
    let parts: Vec<String> = head.into_iter().chain(functions).chain(tail).filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

/// One function, for debugging, without the definitions that it refers to. It need not be in `module`, and it may
/// hold aliases, or operands that are in no block.
pub fn print_function(module: &Module, function: &Function) -> String {
    function::print(&mut Printer::new(module), function, &names::spell('@', &function.name))
}

/// What the functions of one module share.
struct Printer<'a> {
    module: &'a Module,
    symbols: Symbols,
    types: Types<'a>,
    metadata: Metadata,
    declarations: String,
    /// The signature of each intrinsic declared so far.
    signatures: FxHashMap<String, (String, String)>,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module) -> Self {
        Self {
            module,
            symbols: Symbols::new(module),
            types: Types::new(&module.aggregates),
            metadata: Metadata::default(),
            declarations: String::new(),
            signatures: FxHashMap::default(),
        }
    }

    /// Declares an intrinsic. Gives its name, which is `stem` with a number if another signature has taken that.
    fn declare(&mut self, stem: &str, result: &str, parameters: &str) -> String {
        let mut name = stem.to_owned();
        for number in 1.. {
            match self.signatures.get(&name) {
                Some(signature) if signature.0 == result && signature.1 == parameters => return name,
                Some(_) => name = format!("{stem}.{number}"),
                None => break,
            }
        }
        put!(self.declarations, "declare {result} @{name}({parameters})\n");
        self.signatures.insert(name.clone(), (result.into(), parameters.into()));
        name
    }
}

//! Gives everything a name that nothing else in its scope has.

use rustc_hash::FxHashMap;
use xebec_ir::{Block, Function, FunctionId, GlobalId, Module, Segment, Table, Type, Value};

use super::function::written;
use crate::intrinsic;
use crate::spelling::is_name_byte;

/// One scope of names.
#[derive(Default)]
struct Scope {
    /// For each name taken, the last suffix tried on it.
    taken: FxHashMap<String, u32>,
    unnamed: u32,
}

impl Scope {
    /// `wanted`, or something like it; the next number if it is empty. LLVM requires numbers to appear in order.
    pub fn claim(&mut self, sigil: char, wanted: &str) -> String {
        if wanted.is_empty() {
            self.unnamed += 1;
            return format!("{sigil}{}", self.unnamed - 1);
        }
        let wanted = wanted.replace('\0', "_");
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wanted.clone()).or_default();
            *suffix += 1;
            name = format!("{wanted}.{suffix}");
        }
        let spelled = spell(sigil, &name);
        self.taken.insert(name, 0);
        spelled
    }
}

/// A name with its sigil, in quotes if it needs them.
pub(super) fn spell(sigil: char, name: &str) -> String {
    if name.bytes().all(is_name_byte) && name.starts_with(|c: char| !c.is_ascii_digit() && c != '-') {
        format!("{sigil}{name}")
    } else {
        format!("{sigil}{}", quote(name.as_bytes()))
    }
}

pub(super) fn quote(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        match byte {
            b' '..=b'~' if byte != b'"' && byte != b'\\' => text.push(byte.into()),
            _ => put!(text, "\\{byte:02X}"),
        }
    }
    text + "\""
}

/// The names within a function.
pub(super) struct Locals {
    pub parameters: Vec<String>,
    /// Empty for a value that no instruction gives.
    pub values: Table<Value, String>,
    pub labels: Table<Block, String>,
}

impl Locals {
    pub fn new(function: &Function) -> Self {
        let mut scope = Scope::default();
        let parameters = function.parameters.iter().map(|parameter| scope.claim('%', &parameter.name)).collect();
        let mut values = Table::filled(function.values.len(), String::new());
        let mut labels: Table<Block, String> = function.blocks.ids().map(|block| format!("%<{block:?}>")).collect();
        for &block in &function.layout {
            labels[block] = scope.claim('%', label_name(function, block));
            for value in written(function, block).filter(|&value| function.ty(value) != Type::Void) {
                values[value] = scope.claim('%', function.names.values.get(&value).map_or("", String::as_str));
            }
        }
        Self { parameters, values, labels }
    }
}

/// Empty for a block that the source only numbered, since numbers must be given out in order.
pub(super) fn label_name(function: &Function, block: Block) -> &str {
    let name = function.names.blocks.get(&block).filter(|name| !name.bytes().all(|byte| byte.is_ascii_digit()));
    name.map_or("", String::as_str)
}

/// Names each parameter, block and value as [`print`](crate::print) spells it, so that other output can refer to that text.
pub fn name_as_printed(function: &mut Function) {
    let Locals { parameters, values, labels } = Locals::new(function);
    let bare = |name: &str| name.strip_prefix('%').map(str::to_owned);
    for (parameter, name) in function.parameters.iter_mut().zip(parameters) {
        parameter.name = bare(&name).unwrap_or_default();
    }
    function.names.values = values.iter().filter_map(|(value, name)| Some((value, bare(name)?))).collect();
    function.names.blocks = function.layout.iter().filter_map(|&block| Some((block, bare(&labels[block])?))).collect();
}

/// The names of a module's functions and variables.
pub(super) struct Symbols {
    pub functions: Table<FunctionId, String>,
    pub globals: Table<GlobalId, String>,
}

impl Symbols {
    pub fn new(module: &Module) -> Self {
        let mut scope = Scope::default();
        let mut claim = |name: &str, defined: bool| {
            let reserved = name.starts_with(intrinsic::PREFIX) && !Segment::is_variable_name(name)
                || defined && name.starts_with("llvm.");
            if reserved { scope.claim('@', &format!("_{name}")) } else { scope.claim('@', name) }
        };
        // The host asks for a kernel by name, so kernels choose first.
        let mut functions = Table::filled(module.functions.len(), String::new());
        for (id, kernel) in module.kernels().filter(|(_, kernel)| !kernel.name.is_empty()) {
            functions[id] = claim(&kernel.name, true);
        }
        let globals = module.globals.values().map(|global| claim(&global.name, true)).collect();
        for (id, function) in module.functions.iter() {
            if functions[id].is_empty() && !super::function::is_implied(function) {
                functions[id] = claim(&function.name, !function.layout.is_empty());
            }
        }
        Self { functions, globals }
    }
}

//! Builds the IR's module from what the kernels reach, with work lists of functions and variables.

mod signatures;
mod variables;

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::link::Symbol;
use xebec_ir::{Aggregates, Calling, FunctionId, GlobalId, Linkage, Location, Module, Position, Prototypes};

use crate::body::{self, Locals};
use crate::error::{Error, Result, ensure};
use crate::kernels::EntryPoint;
use crate::scan::{Declarations, Entity, Variable};
use crate::words::{Instruction, string};

/// The module so far, and what is still to be read.
pub struct Program<'a> {
    pub declarations: &'a Declarations<'a>,
    pub module: Module,
    pub prototypes: Prototypes,
    /// Whether the definition that counts for a name is in another module.
    elsewhere: &'a dyn Fn(&str) -> bool,
    /// Such names that have been declared, until the linker takes them.
    pub imports: Vec<(String, Symbol)>,
    functions: FxHashMap<u32, FunctionId>,
    pending_functions: Vec<(FunctionId, Instruction<'a>)>,
    globals: FxHashMap<u32, GlobalId>,
    pending_globals: Vec<(GlobalId, Variable<'a>)>,
    files: FxHashMap<u32, u32>,
    symbols: FxHashSet<String>,
}

impl<'a> Program<'a> {
    pub fn new(
        declarations: &'a Declarations<'a>,
        aggregates: Aggregates,
        elsewhere: &'a dyn Fn(&str) -> bool,
    ) -> Self {
        let mut module = Module::default();
        module.aggregates = aggregates;
        Self {
            declarations,
            module,
            prototypes: Prototypes::default(),
            elsewhere,
            imports: Vec::new(),
            functions: FxHashMap::default(),
            pending_functions: Vec::new(),
            globals: FxHashMap::default(),
            pending_globals: Vec::new(),
            files: FxHashMap::default(),
            symbols: FxHashSet::default(),
        }
    }

    pub fn read_roots(&mut self, entry_points: &[EntryPoint<'a>], locals: &mut Locals) -> Result<(), Error> {
        let (mut kernels, elsewhere) = (Vec::new(), self.elsewhere);
        for entry in entry_points.iter().filter(|entry| !elsewhere(&entry.name)) {
            let id = self.declare_kernel(entry);
            let id =
                id.map_err(|problem| Error { function: Some(entry.name.clone()), ..problem.at(entry.function) })?;
            kernels.push((id, entry.body, entry.contraction));
        }
        // A function that kernels of both kinds may reach is read without contraction, which is never required.
        for &id in &self.declarations.indirect {
            self.function(id)?;
        }
        self.read_pending(locals, false)?;
        kernels.sort_by_key(|&(_, _, contraction)| contraction);
        for (id, body, contraction) in kernels {
            self.pending_functions.push((id, body));
            self.read_pending(locals, contraction)?;
        }
        Ok(())
    }

    pub fn read_pending(&mut self, locals: &mut Locals, contraction: bool) -> Result<(), Error> {
        loop {
            if let Some((id, definition)) = self.pending_functions.pop() {
                self.module.functions[id] = body::read(self, locals, id, definition, contraction)?;
            } else if let Some((id, variable)) = self.pending_globals.pop() {
                self.initialize(id, variable).map_err(|problem| problem.at(variable.declaration))?;
            } else {
                return Ok(());
            }
        }
    }

    /// The name by which another module defines a function or a variable, if one does.
    fn import(&self, id: u32, kind: &str, is_defined: bool) -> Result<Option<String>> {
        let name = self.declarations.name(id);
        let is_import = self.declarations.decorations(id).linkage != Linkage::Internal && (self.elsewhere)(&name);
        ensure!(is_import || is_defined, "the {kind} `{name}` has no definition");
        Ok(is_import.then_some(name))
    }

    /// The function to call for an id. A kernel that is also called is read a second time, as a plain function.
    pub fn function(&mut self, id: u32) -> Result<FunctionId> {
        if let Some(&function) = self.functions.get(&id) {
            return Ok(function);
        }
        let definition = self.declarations.function(id)?;
        let name = self.symbol(id, "function");
        let import = self.import(id, "function", self.declarations.has_body(definition));
        let mut function = self.signature(name, definition, false)?;
        let import = match import {
            Ok(import) => import,
            // The translator leaves a builtin that it does not know as an import, and IGC finds it by that name.
            Err(undefined) => {
                let builtin = xebec_llvm::define_builtin(&self.module, &self.declarations.name(id), function);
                let mut builtin = builtin.ok_or(undefined)?;
                builtin.attributes.linkage = Linkage::Internal;
                let function = self.module.functions.push(builtin);
                self.functions.insert(id, function);
                return Ok(function);
            }
        };
        let decorations = self.declarations.decorations(id);
        function.attributes.linkage =
            if decorations.linkage == Linkage::Imported { Linkage::External } else { decorations.linkage };
        if decorations.referenced_indirectly {
            function.attributes.calling = Calling::Indirect;
        } else if decorations.stack_call {
            function.attributes.calling = Calling::Stack;
        }
        let function = self.module.functions.push(function);
        self.functions.insert(id, function);
        match import {
            Some(name) => self.imports.push((name, Symbol::Function(function))),
            None => self.pending_functions.push((function, definition)),
        }
        Ok(function)
    }

    /// A name that no other function or variable has.
    fn symbol(&mut self, id: u32, kind: &str) -> String {
        let mut name = self.declarations.name(id);
        if name.is_empty() {
            name = format!("{kind}.{id}");
        }
        while !self.symbols.insert(name.clone()) {
            name = format!("{name}.{id}");
        }
        name
    }

    /// The position of a line in the file that an `OpString` names. Line 0 stands for no line.
    pub fn position(&mut self, file_id: u32, line: u32, column: u32) -> Result<Position> {
        let Some(Entity::String(name)) = self.declarations.entities.get(file_id) else {
            return Err(self.declarations.not_a("a string", file_id));
        };
        if line == 0 {
            return Ok(Position::default());
        }
        let file = *self.files.entry(file_id).or_insert_with(|| {
            self.module.files.push(string(name));
            self.module.files.len() as u32 - 1
        });
        Ok(self.module.add_position(Location { file, line, column }))
    }
}

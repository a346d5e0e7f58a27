//! Joins modules whose imports have been matched with definitions.
//!
//! Every function and variable that stays gets its new id first. Then one walk over each module renumbers what it
//! refers to: functions, variables, aggregates and source positions.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Aggregate, AggregateId, Calling, Function, FunctionId, Global, GlobalId, Id, Linkage, Location, Module, Op,
    Position, Prototypes, Table, Type,
};

/// What a name stands for in one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A function.
    Function(FunctionId),
    /// A variable.
    Variable(GlobalId),
}

/// One of the modules to link.
#[derive(Debug)]
pub struct Part {
    /// Its file, for messages.
    pub name: String,
    /// Its contents.
    pub module: Module,
    /// Its declarations that other parts define.
    pub imports: Vec<Import>,
}

/// A declaration, and the definition that it stands for.
#[derive(Debug)]
pub struct Import {
    /// The name that they share.
    pub name: String,
    /// In the part that imports.
    pub declaration: Symbol,
    /// The index of the part that exports.
    pub part: usize,
    /// In that part.
    pub definition: Symbol,
}

/// A declaration that does not agree with its definition.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{symbol}` is declared in {} as {}, but is defined in {} as {}", files[0], forms[0], files[1], forms[1])]
pub struct Mismatch {
    symbol: String,
    files: [String; 2],
    forms: [String; 2],
}

/// The one module, with the parts' kernels in order. Internal names that clash get a number.
pub fn link(mut parts: Vec<Part>) -> Result<Module, Box<Mismatch>> {
    let mut linked = Module::default();
    let mut maps: Vec<Map> = parts.iter_mut().map(|part| Map::adopt_types(&mut part.module, &mut linked)).collect();
    check_imports(&parts, &linked)?;
    let mut prototypes = Prototypes::default();
    let mut kept = Vec::new();
    for (part, map) in parts.iter_mut().zip(&mut maps) {
        kept.push(map.adopt_symbols(part, &mut linked, &mut prototypes));
    }
    for (index, part) in parts.iter().enumerate() {
        for import in &part.imports {
            match (import.declaration, import.definition) {
                (Symbol::Function(from), Symbol::Function(to)) => {
                    let to = maps[import.part].functions[to];
                    maps[index].functions[from] = to;
                    heed_declaration(&mut linked.functions[to], &part.module.functions[from]);
                }
                (Symbol::Variable(from), Symbol::Variable(to)) => {
                    let to = maps[import.part].globals[to];
                    maps[index].globals[from] = to;
                    linked.globals[to].align = linked.globals[to].align.max(part.module.globals[from].align);
                }
                _ => unreachable!("the kinds have been compared"),
            }
        }
    }
    for ((part, map), symbols) in parts.iter().zip(&maps).zip(kept) {
        let positions = adopt_positions(&part.module, &mut linked);
        for symbol in symbols {
            match symbol {
                Symbol::Function(id) => map.renumber_function(&mut linked.functions[id], &positions),
                Symbol::Variable(id) => map.renumber_variable(&mut linked.globals[id]),
            }
        }
    }
    separate_names(&mut linked);
    Ok(linked)
}

/// The ids in the linked module for those of one part.
struct Map {
    aggregates: Table<AggregateId, Type>,
    functions: Table<FunctionId, FunctionId>,
    globals: Table<GlobalId, GlobalId>,
}

impl Map {
    /// Also puts the part's signatures in terms of the linked types, so that they can be compared.
    fn adopt_types(module: &mut Module, linked: &mut Module) -> Self {
        let mut map = Self { aggregates: Table::default(), functions: Table::default(), globals: Table::default() };
        // An aggregate is made after its members.
        for id in (0..).map(AggregateId::new).take_while(|&id| module.aggregates.contains(id)) {
            let mut aggregate = module.aggregates.get(id).clone();
            match &mut aggregate {
                Aggregate::Struct { fields, .. } => fields.iter_mut().for_each(|field| map.retype(field)),
                Aggregate::Array { element, .. } => map.retype(element),
            }
            map.aggregates.push(linked.aggregates.intern(aggregate).expect("it had a size in its own module"));
        }
        for function in module.functions.values_mut() {
            map.retype(&mut function.result);
            for parameter in &mut function.parameters {
                let copied = parameter.by_value.as_mut().and_then(|copy| copy.ty.as_mut());
                let types = [&mut parameter.ty].into_iter().chain(copied).chain(&mut parameter.returned);
                types.for_each(|ty| map.retype(ty));
            }
        }
        map
    }

    fn retype(&self, ty: &mut Type) {
        if let Type::Aggregate(id) = *ty {
            *ty = self.aggregates[id];
        }
    }

    /// Moves what the part defines into the linked module, and lists it by its new ids. Imports are mapped later.
    fn adopt_symbols(&mut self, part: &mut Part, linked: &mut Module, prototypes: &mut Prototypes) -> Vec<Symbol> {
        let imported: FxHashSet<Symbol> = part.imports.iter().map(|import| import.declaration).collect();
        let mut kept = Vec::new();
        for id in part.module.functions.ids() {
            let function = &mut part.module.functions[id];
            let is_shared =
                function.attributes.calling == Calling::Prototype && function.attributes.convention.is_none();
            self.functions.push(match function.parameters.split_last() {
                _ if imported.contains(&Symbol::Function(id)) => id,
                Some((_, parameters)) if is_shared => prototypes.get(linked, parameters, function.result),
                _ => {
                    let moved =
                        linked.functions.push(std::mem::replace(function, Function::new("", Vec::new(), Type::Void)));
                    kept.push(Symbol::Function(moved));
                    moved
                }
            });
        }
        for id in part.module.globals.ids() {
            let global = &mut part.module.globals[id];
            self.globals.push(if imported.contains(&Symbol::Variable(id)) {
                id
            } else {
                let moved = linked.globals.push(Global { bytes: std::mem::take(&mut global.bytes), ..global.clone() });
                kept.push(Symbol::Variable(moved));
                moved
            });
        }
        kept
    }

    fn renumber_function(&self, function: &mut Function, positions: &[Position]) {
        for instruction in function.values.values_mut() {
            self.retype(&mut instruction.ty);
            instruction.position = positions[instruction.position.0 as usize];
            match &mut instruction.op {
                Op::Call(id) | Op::Function(id) | Op::FunctionAddress { function: id, .. } => *id = self.functions[*id],
                Op::Global(id) => *id = self.globals[*id],
                _ => {}
            }
        }
        function.blocks.values_mut().for_each(|block| block.position = positions[block.position.0 as usize]);
        // This rebuilds the table by which equal constants and addresses are one value.
        function.compact();
    }

    fn renumber_variable(&self, global: &mut Global) {
        global.relocations.iter_mut().for_each(|pointer| pointer.target = self.globals[pointer.target]);
        global.function_pointers.iter_mut().for_each(|pointer| pointer.target = self.functions[pointer.target]);
    }
}

/// The linked position for each of a module's, by its number.
fn adopt_positions(module: &Module, linked: &mut Module) -> Vec<Position> {
    let first_file = linked.files.len() as u32;
    linked.files.extend(module.files.iter().cloned());
    let locations = (1..).map_while(|number| module.location(Position(number)));
    let moved =
        locations.map(|location| linked.add_position(Location { file: first_file + location.file, ..location }));
    [Position::default()].into_iter().chain(moved).collect()
}

fn check_imports(parts: &[Part], linked: &Module) -> Result<(), Box<Mismatch>> {
    for part in parts {
        for import in &part.imports {
            let other = &parts[import.part];
            let agree = match (import.declaration, import.definition) {
                (Symbol::Function(declared), Symbol::Function(defined)) => {
                    signature(&part.module.functions[declared], linked)
                        .eq(signature(&other.module.functions[defined], linked))
                }
                (Symbol::Variable(declared), Symbol::Variable(defined)) => {
                    let (declared, defined) = (&part.module.globals[declared], &other.module.globals[defined]);
                    // C lets a declaration leave out an array's length.
                    declared.space == defined.space && (declared.size == defined.size || declared.size == 0)
                }
                _ => false,
            };
            if !agree {
                let forms = [
                    describe(&part.module, import.declaration, linked),
                    describe(&other.module, import.definition, linked),
                ];
                let files = [part.name.clone(), other.name.clone()];
                return Err(Box::new(Mismatch { symbol: import.name.clone(), files, forms }));
            }
        }
    }
    Ok(())
}

/// The type of the result and of each parameter, with the size of any struct that is passed or returned through it.
fn signature(function: &Function, linked: &Module) -> impl Iterator<Item = (Type, Option<u64>)> {
    let parameters = function.parameters.iter().map(|each| {
        let returned = each.returned.map(|ty| linked.aggregates.layout(ty).size);
        (each.ty, each.by_value.map(|copy| copy.size.into()).or(returned))
    });
    [(function.result, None)].into_iter().chain(parameters)
}

fn describe(module: &Module, symbol: Symbol, linked: &Module) -> String {
    let spell = |(ty, copied): (Type, Option<u64>)| match (ty, copied) {
        (_, Some(size)) => format!("{size} bytes by value"),
        (Type::Aggregate(_), _) => format!("{ty} of {} bytes", linked.aggregates.layout(ty).size),
        _ => ty.to_string(),
    };
    match symbol {
        Symbol::Function(id) => {
            let types: Vec<String> = signature(&module.functions[id], linked).map(spell).collect();
            format!("the function `{} ({})`", types[0], types[1..].join(", "))
        }
        Symbol::Variable(id) => {
            let Global { size, space, .. } = module.globals[id];
            format!("a variable of {size} bytes in {} memory", format!("{space:?}").to_lowercase())
        }
    }
}

/// A declaration too can ask for a stack call, or for a symbol.
fn heed_declaration(definition: &mut Function, declaration: &Function) {
    let (own, asked) = (&mut definition.attributes.calling, declaration.attributes.calling);
    if definition.kernel.is_none()
        && matches!((*own, asked), (Calling::Unspecified, Calling::Stack) | (_, Calling::Indirect))
    {
        *own = asked;
    }
}

/// Kernels keep their names, then exports, then whatever comes first.
fn separate_names(module: &mut Module) {
    let functions = module.functions.values_mut().map(|function| {
        let is_internal = function.attributes.linkage == Linkage::Internal;
        ((function.kernel.is_none(), is_internal), &mut function.name)
    });
    let globals =
        module.globals.values_mut().map(|global| ((true, global.linkage == Linkage::Internal), &mut global.name));
    let mut names: Vec<_> = functions.chain(globals).filter(|(_, name)| !name.is_empty()).collect();
    names.sort_by_key(|&(rank, _)| rank);
    // For each name taken, the last number tried on it.
    let mut taken: FxHashMap<String, u32> = FxHashMap::default();
    names.retain(|(_, name)| taken.insert((*name).clone(), 0).is_some());
    for (_, name) in names {
        let wanted = name.clone();
        while taken.contains_key(name) {
            let number = taken.entry(wanted.clone()).or_default();
            *number += 1;
            *name = format!("{wanted}.{number}");
        }
        taken.insert(name.clone(), 0);
    }
}

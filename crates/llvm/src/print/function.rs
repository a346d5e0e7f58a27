//! A function's header, blocks and terminators.

use rustc_hash::FxHashMap;
use xebec_ir::{
    Block, Calling, Function, Handle, Id, Inlining, Linkage, Location, Op, Parameter, Position, Table, Terminator,
    Type, Unrolling, Value,
};

use super::constants::constant;
use super::names::{Locals, label_name, quote};
use super::{Printer, types};
use crate::spelling::{FLUSH_DENORMALS, HINTED_ELEMENTS, IMAGE_ACCESSES, PLACED_MEMORY};
use crate::{calling, loop_hints};

/// A function being written.
pub(super) struct Writer<'a, 'm> {
    pub printer: &'a mut Printer<'m>,
    pub function: &'a Function,
    pub text: String,
    parameters: Vec<String>,
    values: Table<Value, String>,
    pub labels: Table<Block, String>,
    /// How many times one block names another, where that is more than once.
    pub repeated_edges: FxHashMap<(Block, Block), usize>,
    pub subprogram: Option<usize>,
}

pub(super) fn print(printer: &mut Printer, function: &Function, symbol: &str) -> String {
    let mut writer = Writer::new(printer, function);
    writer.header(symbol);
    if function.layout.is_empty() {
        return writer.text + "\n";
    }
    writer.text += " {\n";
    let hints = writer.loop_hints();
    for (index, &block) in function.layout.iter().enumerate() {
        if index > 0 || !label_name(function, block).is_empty() {
            put!(writer.text, "{}{}:\n", if index > 0 { "\n" } else { "" }, &writer.labels[block][1..]);
        }
        for value in written(function, block) {
            writer.text += "  ";
            if function.ty(value) != Type::Void {
                put!(writer.text, "{} = ", writer.values[value]);
            }
            writer.instruction(block, &function[value]);
            writer.text += "\n";
        }
        let terminator = writer.terminator(&function[block].terminator);
        put!(writer.text, "  {terminator}");
        writer.position(function[block].position);
        if let Some(node) = hints.get(&block) {
            put!(writer.text, ", !llvm.loop !{node}");
        }
        writer.text += "\n";
    }
    writer.text + "}\n"
}

pub(super) fn written(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    function[block].instructions.iter().copied().filter(|&value| function[value].op.is_placed())
}

pub(super) fn calling_convention(function: &Function) -> &'static str {
    match function.kernel {
        Some(_) => "spir_kernel ",
        None if function.name.starts_with("llvm.") && function.layout.is_empty() => "",
        None => "spir_func ",
    }
}

/// Whether this is a prototype that needs no declaration, since LLVM's own indirect calls say all of it.
pub(super) fn is_implied(function: &Function) -> bool {
    function.attributes.calling == Calling::Prototype
        && function.attributes.convention.is_none()
        && function.parameters.last().is_some_and(|target| target.ty.address_space().is_some())
}

impl<'a, 'm> Writer<'a, 'm> {
    fn new(printer: &'a mut Printer<'m>, function: &'a Function) -> Self {
        let Locals { parameters, values, labels } = Locals::new(function);
        let mut repeated_edges = FxHashMap::default();
        for &block in &function.layout {
            match function[block].terminator {
                Terminator::Branch { if_true, if_false, .. } if if_true == if_false => {
                    repeated_edges.insert((block, if_true), 2);
                }
                Terminator::Switch { default, ref cases, .. } => {
                    for target in cases.iter().map(|case| case.1).chain([default]) {
                        *repeated_edges.entry((block, target)).or_default() += 1;
                    }
                }
                _ => {}
            }
        }
        Self { printer, function, text: String::new(), parameters, values, labels, repeated_edges, subprogram: None }
    }

    fn header(&mut self, symbol: &str) {
        let function = self.function;
        let keyword = if function.layout.is_empty() { "declare" } else { "define" };
        let result = self.ty(function.result);
        let parameters: Vec<String> = (0..function.parameters.len()).map(|index| self.parameter(index)).collect();
        let inlining = match function.inlining {
            Inlining::Unspecified => "",
            Inlining::Always => " alwaysinline",
            Inlining::Never => " noinline",
        };
        let (convention, parameters) = (calling_convention(function), parameters.join(", "));
        let linkage = match function.attributes.linkage {
            _ if function.layout.is_empty() => "",
            Linkage::Internal if function.kernel.is_some() => "",
            linkage => calling::linkage_word(linkage),
        };
        let strings = calling::spell(&function.attributes);
        put!(self.text, "{keyword} {linkage}{convention}{result} {symbol}({parameters}){inlining}{strings}");
        if function.layout.is_empty() {
            return;
        }
        self.kernel_metadata();
        let positions = function.layout.iter().flat_map(|&block| {
            written(function, block).map(|value| function[value].position).chain([function[block].position])
        });
        if let Some(first) = positions.filter_map(|position| self.location(position)).next() {
            let node = self.printer.metadata.subprogram(self.printer.module, &function.name, first);
            put!(self.text, " !dbg !{node}");
            self.subprogram = Some(node);
        }
    }

    /// The attributes that callee and caller must both state.
    pub fn passing(&mut self, parameter: &Parameter) -> String {
        match (parameter.by_value, parameter.returned) {
            (Some(copy), _) => {
                let ty = copy.ty.map_or_else(|| types::bytes(copy.size.into()), |ty| self.ty(ty));
                format!(" byval({ty}) align {}", copy.align)
            }
            (None, Some(ty)) => format!(" sret({})", self.ty(ty)),
            (None, None) => String::new(),
        }
    }

    fn parameter(&mut self, index: usize) -> String {
        let parameter = &self.function.parameters[index];
        let mut text = self.ty(parameter.ty);
        if parameter.ty.address_space().is_some() && !parameter.ty.is_vector() {
            text += if parameter.no_alias { " noalias" } else { "" };
            text += if parameter.read_only { " readonly" } else { "" };
            text += if parameter.non_null { " nonnull" } else { "" };
            text += &self.passing(parameter);
            if parameter.by_value.is_none() && parameter.align > 1 {
                put!(text, " align {}", parameter.align);
            }
        }
        if !self.function.layout.is_empty() {
            put!(text, " {}", self.parameters[index]);
        }
        text
    }

    fn kernel_metadata(&mut self) {
        let Some(kernel) = &self.function.kernel else { return };
        let sizes =
            [("reqd_work_group_size", kernel.required_group_size), ("work_group_size_hint", kernel.group_size_hint)];
        for (name, size) in sizes {
            if let Some([x, y, z]) = size {
                put!(self.text, " !{name} !{{i32 {x}, i32 {y}, i32 {z}}}");
            }
        }
        if let Some(size) = kernel.required_sub_group_size {
            put!(self.text, " !intel_reqd_sub_group_size !{{i32 {size}}}");
        }
        if let Some(hint) = &kernel.vector_hint {
            let name = hint.trim_start_matches('u');
            let split = |(word, element)| Some((word, name.strip_prefix(element)?));
            if let Some((word, lanes)) = HINTED_ELEMENTS.into_iter().find_map(split) {
                let ty = if lanes.is_empty() { word.into() } else { format!("<{lanes} x {word}>") };
                let is_signed = u8::from(word.starts_with('i') && name == hint);
                put!(self.text, " !vec_type_hint !{{{ty} undef, i32 {is_signed}}}");
            }
        }
        if let Some(flush) = kernel.flush_denormals {
            put!(self.text, " !{FLUSH_DENORMALS} !{{i32 {}}}", u8::from(flush));
        }
        if let (local @ 1.., private) | (local, private @ 1..) = (kernel.local_size, kernel.private_size) {
            put!(self.text, " !{PLACED_MEMORY} !{{i32 {local}, i32 {private}}}");
        }
        let parameters = &self.function.parameters;
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.type_name.as_str()).collect();
        let qualifiers = parameters.iter().map(|parameter| parameter.type_qualifiers.as_str()).collect();
        for (kind, texts) in [("type", names), ("type_qual", qualifiers)] {
            if texts.iter().any(|text| !text.is_empty()) {
                let quoted: Vec<String> = texts.iter().map(|text| quote(text.as_bytes())).collect();
                put!(self.text, " !kernel_arg_{kind} !{{!{}}}", quoted.join(", !"));
            }
        }
        if parameters.iter().any(|parameter| parameter.handle.is_some()) {
            let list = |word: fn(Option<Handle>) -> &'static str| {
                parameters.iter().map(|each| format!("!\"{}\"", word(each.handle))).collect::<Vec<_>>().join(", ")
            };
            let types = list(|handle| handle.map_or("", Handle::type_name));
            let accesses = list(|handle| match handle {
                Some(Handle::Image(_, access)) => IMAGE_ACCESSES.spell(access),
                _ => "none",
            });
            put!(self.text, " !kernel_arg_base_type !{{{types}}} !kernel_arg_access_qual !{{{accesses}}}");
        }
    }

    /// The hint of each latch that has one.
    fn loop_hints(&mut self) -> FxHashMap<Block, usize> {
        let function = self.function;
        if function.layout.iter().all(|&block| function[block].unrolling == Unrolling::Unspecified) {
            return FxHashMap::default();
        }
        let ranks = loop_hints::ranks(function);
        let mut of_header = FxHashMap::default();
        let hint = |&latch: &Block| {
            let header = loop_hints::header(function, &ranks, latch)?;
            let node =
                of_header.entry(header).or_insert_with(|| self.printer.metadata.loop_hint(function[header].unrolling));
            Some((latch, (*node)?))
        };
        function.layout.iter().filter_map(hint).collect()
    }

    fn terminator(&mut self, terminator: &Terminator) -> String {
        match *terminator {
            Terminator::Unreachable => "unreachable".into(),
            Terminator::Return(None) => "ret void".into(),
            Terminator::Return(Some(value)) => format!("ret {}", self.typed(value)),
            Terminator::Jump(target) => format!("br label {}", self.labels[target]),
            Terminator::Branch { condition, if_true, if_false } => {
                let condition = self.typed(condition);
                format!("br {condition}, label {}, label {}", self.labels[if_true], self.labels[if_false])
            }
            Terminator::Switch { value, default, ref cases } => {
                let (ty, value) = (self.function.ty(value), self.typed(value));
                let mut text = format!("switch {value}, label {} [\n", self.labels[default]);
                for &(case, target) in cases {
                    put!(text, "    {ty} {}, label {}\n", constant(ty, case), self.labels[target]);
                }
                text + "  ]"
            }
        }
    }

    fn location(&self, position: Position) -> Option<Location> {
        self.printer.module.location(position).filter(|location| location.line > 0)
    }

    /// Attaches a position, and tells whether it is known.
    pub fn position(&mut self, position: Position) -> bool {
        let (Some(subprogram), Some(location)) = (self.subprogram, self.location(position)) else { return false };
        put!(self.text, ", !dbg {}", self.printer.metadata.location(self.printer.module, subprogram, location));
        true
    }

    pub fn ty(&mut self, ty: Type) -> String {
        self.printer.types.spell(ty)
    }

    pub fn value(&self, value: Value) -> String {
        let value = self.function.resolve(value);
        match self.function[value].op {
            Op::Constant(bits) => constant(self.function.ty(value), bits),
            Op::Undefined => "undef".into(),
            Op::Parameter(index) => self.parameters[index as usize].clone(),
            Op::Global(id) => self.printer.symbols.globals[id].clone(),
            Op::Function(id) => self.printer.symbols.functions[id].clone(),
            _ if self.values[value].is_empty() => format!("%<Value{} in no block>", value.index()),
            _ => self.values[value].clone(),
        }
    }

    pub fn typed(&mut self, value: Value) -> String {
        self.ty(self.function.ty(value)) + " " + &self.value(value)
    }
}

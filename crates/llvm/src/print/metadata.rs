//! The numbered metadata: the scopes that LLVM requires around source positions, and loop hints.

use rustc_hash::FxHashMap;
use xebec_ir::{Location, Module, Unrolling};

use super::names::quote;

#[derive(Default)]
pub(super) struct Metadata {
    text: String,
    count: usize,
    /// The compile unit, once a function has needed it.
    unit: Option<usize>,
    files: FxHashMap<String, usize>,
    /// By subprogram and file.
    scopes: FxHashMap<(usize, usize), usize>,
}

impl Metadata {
    fn add(&mut self, node: &str) -> usize {
        put!(self.text, "!{} = {node}\n", self.count);
        self.count += 1;
        self.count - 1
    }

    fn file(&mut self, module: &Module, location: Location) -> usize {
        let name = module.files.get(location.file as usize).map_or("", String::as_str);
        if let Some(&node) = self.files.get(name) {
            return node;
        }
        let node = self.add(&format!("!DIFile(filename: {}, directory: \"\")", quote(name.as_bytes())));
        self.files.insert(name.into(), node);
        node
    }

    /// The scope of a function whose first position is `first`.
    pub fn subprogram(&mut self, module: &Module, name: &str, first: Location) -> usize {
        let file = self.file(module, first);
        let unit = self.unit.unwrap_or_else(|| {
            self.add(&format!(
                "distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !{file}, emissionKind: LineTablesOnly)"
            ))
        });
        self.unit = Some(unit);
        let (name, kind) = (quote(name.as_bytes()), "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition");
        let node = self.add(&format!("distinct !DISubprogram(name: {name}, file: !{file}, {kind}, unit: !{unit})"));
        self.scopes.insert((node, file), node);
        node
    }

    pub fn location(&mut self, module: &Module, subprogram: usize, location: Location) -> String {
        let file = self.file(module, location);
        let scope = self.scopes.get(&(subprogram, file)).copied().unwrap_or_else(|| {
            self.add(&format!("!DILexicalBlockFile(scope: !{subprogram}, file: !{file}, discriminator: 0)"))
        });
        self.scopes.insert((subprogram, file), scope);
        // LLVM's columns have 16 bits.
        let column = u16::try_from(location.column).unwrap_or(0);
        format!("!DILocation(line: {}, column: {column}, scope: !{scope})", location.line)
    }

    pub fn loop_hint(&mut self, unrolling: Unrolling) -> Option<usize> {
        let hint = match unrolling {
            Unrolling::Unspecified => return None,
            Unrolling::Full => "!\"llvm.loop.unroll.full\"".into(),
            Unrolling::Times(count) => format!("!\"llvm.loop.unroll.count\", i32 {count}"),
            Unrolling::Never => "!\"llvm.loop.unroll.disable\"".into(),
        };
        Some(self.add(&format!("distinct !{{!{}, !{{{hint}}}}}", self.count)))
    }

    pub fn finish(mut self) -> String {
        let Some(unit) = self.unit else { return self.text };
        let version = self.add("!{i32 2, !\"Debug Info Version\", i32 3}");
        format!("!llvm.dbg.cu = !{{!{unit}}}\n!llvm.module.flags = !{{!{version}}}\n{}", self.text)
    }
}

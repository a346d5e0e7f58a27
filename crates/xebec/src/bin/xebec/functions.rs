//! The functions in a binary. Symbols say where they are, and the code says how they are called.

use std::collections::{BTreeMap, HashMap};

use xebec_isa::{Detail, File, Opcode, Target};
use xebec_zebin::{Program, SHARED_FUNCTIONS_KERNEL, Section, Symbol};

/// A stack call puts its return address in the frame descriptor.
const FRAME_DESCRIPTOR: u8 = 127;

pub struct Function<'a> {
    pub name: &'a str,
    /// `subroutine`, `stack` or `pointer`.
    pub call: &'static str,
    pub symbol: &'a Symbol,
}

pub struct Functions<'a> {
    /// For each kernel, those in its own code, in order.
    within: Vec<Vec<Function<'a>>>,
    calls_by_pointer: Vec<bool>,
    shared: Option<usize>,
}

impl<'a> Functions<'a> {
    pub fn new(program: &'a Program, target: &Target) -> Self {
        let mut symbols = vec![Vec::new(); program.kernels.len()];
        for symbol in &program.symbols {
            if let Section::Text(index) = symbol.section {
                symbols[index].push(symbol);
            }
        }
        let shared = program.kernels.iter().position(|kernel| kernel.name == SHARED_FUNCTIONS_KERNEL);
        let mut found = Functions { within: Vec::new(), calls_by_pointer: Vec::new(), shared };
        for (index, (kernel, mut symbols)) in program.kernels.iter().zip(symbols).enumerate() {
            let has_stack = kernel.execution_env.has_stack_calls || shared == Some(index);
            let (mut calls, mut calls_by_pointer) = (HashMap::new(), false);
            for (offset, instruction) in xebec_isa::decode_all(&kernel.code, target) {
                let Ok(instruction) = instruction else { break };
                let is_call = matches!(instruction.opcode, Opcode::Call | Opcode::Calla);
                if is_call && instruction.sources[0].operand.is_in(File::General) {
                    calls_by_pointer = true;
                } else if let (Opcode::Call, Detail::Branch(fields)) = (instruction.opcode, instruction.detail) {
                    let link = instruction.destination.operand.register();
                    let by_stack = has_stack && link.is_some_and(|link| link.number == FRAME_DESCRIPTOR);
                    let start = u64::from(offset.wrapping_add_signed(fields.jip));
                    calls.insert(start, if by_stack { "stack" } else { "subroutine" });
                }
            }
            symbols.sort_by_key(|symbol| symbol.offset);
            // IGC's symbols for a kernel's entry points are neither global nor called.
            let function = |symbol: &'a Symbol| {
                let call = if symbol.global { "pointer" } else { calls.get(&symbol.offset)? };
                Some(Function { name: xebec_pipeline::function_name(symbol, kernel), call, symbol })
            };
            found.within.push(symbols.into_iter().filter_map(function).collect());
            found.calls_by_pointer.push(calls_by_pointer);
        }
        found
    }

    /// Those in a kernel's code and, if it calls through a pointer, all that have an address.
    pub fn of_kernel(&self, index: usize) -> impl Iterator<Item = &Function<'a>> {
        let shared = self.shared.filter(|&shared| shared != index && self.calls_by_pointer[index]);
        let addressed = shared.into_iter().flat_map(|shared| &self.within[shared]).filter(|each| each.symbol.global);
        self.within[index].iter().chain(addressed)
    }

    /// The function that holds a byte of a kernel's code.
    pub fn at(&self, index: usize, offset: u32) -> Option<&Function<'a>> {
        let holds = |symbol: &Symbol| u64::from(offset).checked_sub(symbol.offset).is_some_and(|at| at < symbol.size);
        self.within[index].iter().rfind(|function| holds(function.symbol))
    }

    /// A comment for the start of each function in a kernel's listing.
    pub fn headings(&self, index: usize) -> BTreeMap<u32, String> {
        let heading = |function: &Function| {
            (function.symbol.offset as u32, format!("// function {} ({})", function.name.escape_debug(), function.call))
        };
        self.within[index].iter().map(heading).collect()
    }
}

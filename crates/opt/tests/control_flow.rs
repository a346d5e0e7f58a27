//! Runs generated kernels on the interpreter before and after the passes that move and copy code.
//!
//! The kernels are written as clang writes them, with every variable in memory. Their jumps go anywhere, so they have
//! loops with several exits, latches and entries.

use fastrand::Rng;
use xebec_ir::interpreter::{self, Argument, Launch};
use xebec_ir::{
    Access, AddressSpace, Binary, Block, Builder, Function, FunctionId, IntPredicate, Kernel, Module, Op, Parameter,
    Terminator, Type, Value,
};
use xebec_opt::{Capabilities, Settings};

const PASSES: [&str; 13] = [
    "inline-early",
    "sink",
    "merge-branches",
    "reduce-strength",
    "simplify",
    "inline",
    "simplify-cfg",
    "thread-jumps",
    "unroll",
    "rotate-loops",
    "select-elements",
    "reassociate",
    "hoist-invariants",
];
const VARIABLES: u64 = 4;
const WORD: Access = Access::aligned(4);

#[test]
fn passes_keep_what_generated_kernels_compute() {
    let settings = Settings {
        verify: true,
        ..Settings::new(Capabilities {
            local_memory: 0,
            buffer_surfaces: 0,
            fused_calls: true,
            has_doubles: false,
            adds_floats_atomically: true,
        })
    };
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let mut before = Module::default();
        let callee = before.functions.push(generate(&mut rng, None));
        before.functions.push(generate(&mut rng, Some(callee)));
        let mut names: Vec<&str> = (0..6).map(|_| PASSES[rng.usize(..PASSES.len())]).collect();
        names.insert(rng.usize(..2), "promote-private");
        let context = || format!("seed {seed}, passes {}, on\n{}", names.join(","), xebec_llvm::print(&before));
        let after = xebec_opt::run_passes(before.clone(), &names, settings)
            .unwrap_or_else(|error| panic!("{error}\n{}", context()));
        for _ in 0..3 {
            let words: Vec<u32> = (0..16).map(|_| rng.u32(..8)).collect();
            assert_eq!(run(&before, &words), run(&after, &words), "{}", context());
        }
    }
}

/// Runs all the passes on a kernel whose `%n` is the first word of `%out`.
fn optimised(body: &str) -> Module {
    let start = "define spir_kernel void @k(ptr addrspace(1) %out) {\nentry:\n%n = load i32, ptr addrspace(1) %out";
    let module = xebec_llvm::parse(&format!("{start}\n{body}\nret void\n}}")).unwrap();
    let settings = Settings {
        verify: true,
        ..Settings::new(Capabilities {
            local_memory: 0,
            buffer_surfaces: 0,
            fused_calls: true,
            has_doubles: false,
            adds_floats_atomically: true,
        })
    };
    xebec_opt::run_passes(module, &[&["promote-private"], &PASSES[..]].concat(), settings).unwrap()
}

#[test]
fn each_of_many_edges_keeps_its_own_value() {
    for count in [40, 1100] {
        let cases: String = (0..count).map(|case| format!("i32 {case}, label %c{case}\n")).collect();
        let block = |case| format!("c{case}:\nstore i32 {}, ptr %v\nbr label %join\n", 7 * case + 3);
        let blocks: String = (0..count).map(block).collect();
        let module = optimised(&format!(
            "%v = alloca i32\nstore i32 1, ptr %v\nswitch i32 %n, label %join [\n{cases}]\n{blocks}\
             join:\n%r = load i32, ptr %v\nstore i32 %r, ptr addrspace(1) %out"
        ));
        for n in [0, 1, 33, count - 1] {
            assert_eq!(run(&module, &[n]), [7 * n + 3]);
        }
        assert_eq!(run(&module, &[count]), [1]);
    }
}

#[test]
fn a_deep_nest_computes_the_same() {
    const DEPTH: u32 = 40;
    let header = |level: u32| {
        format!(
            "br label %h{level}\nh{level}:\n%m{level} = mul i32 %n, {level}\n\
                 %old{level} = load i32, ptr addrspace(1) %out\n%new{level} = add i32 %old{level}, %m{level}\n\
                 store i32 %new{level}, ptr addrspace(1) %out\n"
        )
    };
    let latch = |level: u32| {
        format!(
            "%c{level} = icmp eq i32 %new{level}, 0\nbr i1 %c{level}, label %h{level}, label %x{level}\nx{level}:\n"
        )
    };
    let body: String = (1..=DEPTH).map(header).chain((1..=DEPTH).rev().map(latch)).collect();
    assert_eq!(run(&optimised(&body), &[3]), [3 + 3 * DEPTH * (DEPTH + 1) / 2]);
}

fn run(module: &Module, words: &[u32]) -> Vec<u32> {
    let mut arguments = [Argument::words(words)];
    interpreter::run(module, module.kernels().next().unwrap().1, &Launch::new(&[1], &[1]), &mut arguments).unwrap();
    arguments[0].to_words()
}

struct Generator<'a> {
    builder: Builder<'a>,
    rng: &'a mut Rng,
    callee: Option<FunctionId>,
    buffer: Value,
    variables: Vec<Value>,
    array: Value,
}

/// A kernel that calls `callee`, or without one a function to be called. Either takes a buffer of 16 words.
fn generate(rng: &mut Rng, callee: Option<FunctionId>) -> Function {
    let name = if callee.is_some() { "kernel" } else { "callee" };
    let mut function = Function::new(name, vec![Parameter::new(Type::pointer(AddressSpace::Global))], Type::Void);
    function.kernel = callee.map(|_| Kernel::default());
    let (entry, buffer) = (function.add_block(), function.parameter(0));
    let blocks: Vec<Block> = (0..rng.usize(3..10)).map(|_| function.add_block()).collect();
    let mut builder = Builder::new(&mut function, entry);
    let mut alloca = |size| builder.push(Op::Alloca { size, align: 4 }, Type::pointer(AddressSpace::Private), &[]);
    let (array, variables) = (alloca(16), (0..VARIABLES).map(|_| alloca(4)).collect::<Vec<_>>());
    let counters: Vec<Value> = blocks.iter().map(|_| alloca(4)).collect();
    let elements: Vec<Value> = (0..4).map(|index| builder.offset_bytes(array, 4 * index)).collect();
    let zero = builder.i32(0);
    for &variable in variables.iter().chain(&counters).chain(&elements) {
        builder.store(zero, variable, WORD);
    }
    builder.jump(blocks[0]);
    let mut generator = Generator { builder, rng, callee, buffer, variables, array };
    for (index, &block) in blocks.iter().enumerate() {
        generator.builder.block = block;
        (0..generator.rng.usize(..3)).for_each(|_| generator.statement());
        generator.terminate(&blocks, index, counters[index]);
    }
    function
}

impl Generator<'_> {
    fn variable(&mut self) -> Value {
        self.variables[self.rng.usize(..self.variables.len())]
    }

    fn place(&mut self) -> Value {
        let (base, mask) = match self.rng.u8(..6) {
            0 => (self.buffer, 15),
            1 => (self.array, 3),
            _ => return self.variable(),
        };
        let index = if self.rng.bool() { self.builder.i32(self.rng.u32(..4)) } else { self.read() };
        let index = self.builder.binary_constant(Binary::And, index, mask);
        self.builder.push(Op::Offset(4), self.builder.ty(base), &[base, index])
    }

    fn read(&mut self) -> Value {
        let place = self.place();
        self.builder.load(Type::I32, place, WORD)
    }

    fn statement(&mut self) {
        let constant = self.builder.i32(self.rng.u32(..4));
        let value = match (self.rng.u8(..8), self.callee) {
            (0, Some(callee)) => {
                self.builder.push(Op::Call(callee), Type::Void, &[self.buffer]);
                return;
            }
            (1 | 2, _) => constant,
            _ => (0..self.rng.usize(1..4)).fold(self.read(), |sum, _| {
                let term = if self.rng.bool() { self.read() } else { constant };
                self.builder.binary(
                    [Binary::Add, Binary::Add, Binary::Xor, Binary::Mul][self.rng.usize(..4)],
                    sum,
                    term,
                )
            }),
        };
        let place = self.place();
        self.builder.store(value, place, WORD);
    }

    /// Only a block's own counter lets it go back, so every kernel ends.
    fn terminate(&mut self, blocks: &[Block], index: usize, counter: Value) {
        if index + 1 == blocks.len() {
            for (slot, variable) in (12..).zip(self.variables.clone()) {
                let (value, place) =
                    (self.builder.load(Type::I32, variable, WORD), self.builder.offset_bytes(self.buffer, 4 * slot));
                self.builder.store(value, place, WORD);
            }
            return self.builder.terminate(Terminator::Return(None));
        }
        let next = blocks[index + 1];
        let [later, other] = [0; 2].map(|_| blocks[self.rng.usize(index + 1..blocks.len())]);
        match self.rng.u8(..8) {
            0 => self.builder.jump(later),
            1 => {
                let value = self.read();
                self.builder.terminate(Terminator::Switch {
                    value,
                    default: next,
                    cases: vec![(0, later), (2, other)],
                });
            }
            kind @ 2..=4 => {
                let count = self.builder.load(Type::I32, counter, WORD);
                let count = self.builder.binary_constant(Binary::Add, count, 1);
                self.builder.store(count, counter, WORD);
                let again = self.builder.compare_constant(IntPredicate::Ult, count, self.rng.u64(1..5));
                if kind == 2 {
                    return self.builder.branch(again, blocks[self.rng.usize(..=index)], next);
                }
                let body = self.builder.function.add_block();
                self.builder.branch(again, body, next);
                self.builder.block = body;
                self.statement();
                self.builder.jump(blocks[if kind == 3 { index } else { self.rng.usize(..=index) }]);
            }
            _ => {
                let value = self.read();
                let condition = self.builder.compare_constant(IntPredicate::Ult, value, self.rng.u64(1..4));
                self.builder.branch(condition, next, later);
            }
        }
    }
}

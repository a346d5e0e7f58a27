//! Builds a kernel as a front end would at -O0: variables are allocas, made when they are first used.
//!
//! Three rules keep the result unique. A work-item writes only its own areas, apart from commutative atomics and
//! exchanges between barriers. Barriers stand only in convergent code, whose branches test uniform values. And the bits
//! of a NaN are never observed.

mod arithmetic;
mod callees;
mod calls;
mod collectives;
mod control;
mod expressions;
mod features;
mod guards;
mod library;
mod local_patterns;
mod memory;
mod packing;
mod recomputed;
mod sharing;
mod signatures;
mod spaces;
mod stack;
mod stencils;
mod streams;
mod whole_floats;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use xebec_ir::interpreter::Launch;
use xebec_ir::{
    Access, AddressSpace, Axis, Binary, Block, Builder, Cast, Contents, Flags, Function, FunctionId, GlobalId, Kernel,
    Module, Op, Query, Terminator, Type, Value,
};

use self::callees::{Callee, Family};
use self::control::Exit;
use self::features::Features;
use self::memory::Area;
use self::signatures::Role;
use crate::case::{self, Case, Given, KERNEL, RESULT_SLOTS};
use crate::choices::{Choose, Cut, Cuts, Node, keyed};
use crate::kinds::{Kind, Kinds};

/// The case for a seed.
pub fn generate(seed: u64, cuts: &Cuts) -> Case {
    let mut rng = keyed(seed, "case");
    let (launch, features) = (case::launch(&mut rng), Features::new(&mut rng));
    let required_group_size = rng.one_in(3).then_some(launch.local_size);
    let arguments = case::arguments(&mut rng, &launch);
    let mut function = Function::new(KERNEL, case::parameters(&mut rng), Type::Void);
    function.kernel = Some(Kernel { required_group_size, ..Kernel::default() });
    let mut generator = Generator {
        seed,
        cuts,
        features,
        launch,
        module: Module::default(),
        nodes: Vec::new(),
        kinds: Kinds::new(),
        callees: FxHashMap::default(),
        prototypes: FxHashMap::default(),
        globals: FxHashMap::default(),
        unit: Unit::new(function, seed),
    };
    generator.body(&mut rng);
    let Generator { mut module, unit, launch, features, nodes, mut kinds, .. } = generator;
    let kernel = unit.finish();
    let second = (kinds.contains(&Kind::Call) && rng.one_in(12)).then(|| second_kernel(&mut rng, &kernel));
    kinds.extend(second.is_some().then_some(Kind::SecondKernel));
    let mut kernels: Vec<Function> = second.into_iter().chain([kernel]).collect();
    rng.shuffle(&mut kernels);
    kernels.into_iter().for_each(|kernel| _ = module.functions.push(kernel));
    for (contents, kind) in [(Contents::DOUBLE, Kind::Double), (Contents::ODD_INTEGER, Kind::OddInteger)] {
        kinds.extend(module.functions.values().any(|function| function.may_have(contents)).then_some(kind));
    }
    let build_options = if features.float_division { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
    Case { module, launch, arguments, build_options, kinds, nodes }
}

/// A copy, which may require another width than the first kernel gets.
fn second_kernel(rng: &mut Rng, first: &Function) -> Function {
    let mut second = first.clone();
    second.name = "second".into();
    second.kernel = Some(Kernel { required_sub_group_size: rng.bool().then_some(16), ..Kernel::default() });
    second
}

struct Generator<'a> {
    seed: u64,
    cuts: &'a Cuts,
    features: Features,
    launch: Launch,
    module: Module,
    nodes: Vec<Node>,
    kinds: Kinds,
    /// Each with its first caller.
    callees: FxHashMap<Callee, (FunctionId, Option<Callee>)>,
    prototypes: FxHashMap<Family, FunctionId>,
    globals: FxHashMap<&'static str, GlobalId>,
    unit: Unit,
}

/// The function being built.
struct Unit {
    function: Function,
    /// The kernel is none, and has no roles.
    callee: Option<Callee>,
    roles: Vec<Role>,
    seed: u64,
    /// The entry block, which gets allocas and initial values until the function is finished.
    setup: Block,
    first: Block,
    block: Block,
    variables: FxHashMap<Variable, Value>,
    /// The variables whose last values are results.
    assigned: Vec<Variable>,
    areas: FxHashMap<Area, Value>,
    /// The counters of the loops around the current block. Each is below [`control::MAX_TRIPS`].
    counters: Vec<Value>,
    exits: Vec<Exit>,
    /// The variable-length arrays that are alive. Each can serve as an area.
    arrays: Vec<Value>,
    /// Whether many values are being kept alive.
    is_pressed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variable {
    ty: Type,
    /// Whether it is assigned only uniform values, and only in convergent code.
    uniform: bool,
    index: u32,
}

/// Takes in values along the way, so that they count even if no variable keeps them.
const CHECKSUM: Variable = Variable { ty: Type::I32, uniform: false, index: u32::MAX };

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Scope {
    /// Whether all work-items of a group get here together.
    convergent: bool,
    depth: u32,
}

impl Unit {
    fn new(mut function: Function, seed: u64) -> Self {
        let (setup, first) = (function.add_block(), function.add_block());
        let (variables, areas) = Default::default();
        let (callee, roles, assigned, counters, exits, arrays, is_pressed) = Default::default();
        Self {
            function,
            callee,
            roles,
            seed,
            setup,
            first,
            block: first,
            variables,
            assigned,
            areas,
            counters,
            exits,
            arrays,
            is_pressed,
        }
    }

    /// Removes what cuts have left unused, so that a shrunk case is short to read.
    fn finish(mut self) -> Function {
        let function = &mut self.function;
        function.set_terminator(self.setup, Terminator::Jump(self.first));
        function.remove_unreachable_blocks();
        let mut uses = function.use_counts();
        for block in function.layout.clone().into_iter().rev() {
            let mut instructions = std::mem::take(&mut function[block].instructions);
            instructions.reverse();
            instructions.retain(|&value| {
                let is_needed = uses[value] > 0 || function[value].has_effects();
                function[value].operands.iter().for_each(|&operand| uses[operand] -= u32::from(!is_needed));
                is_needed
            });
            instructions.reverse();
            function[block].instructions = instructions;
        }
        function.compact();
        self.function
    }
}

impl Generator<'_> {
    fn build(&mut self) -> Builder<'_> {
        Builder::new(&mut self.unit.function, self.unit.block)
    }

    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.unit.function.constant(ty, bits)
    }

    /// Starts a node below the one that owns `parent`.
    fn node(&mut self, parent: &mut Rng, cuts: &'static [Cut]) -> (Rng, Option<Cut>) {
        let name = parent.u64(..);
        self.nodes.push(Node { name, cuts });
        (Rng::with_seed(name), self.cuts.0.get(&name).copied())
    }

    fn in_setup<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let block = std::mem::replace(&mut self.unit.block, self.unit.setup);
        let result = build(self);
        self.unit.block = block;
        result
    }

    fn is_kernel(&self) -> bool {
        self.unit.callee.is_none()
    }

    fn note(&mut self, kind: Kind, applies: bool) {
        self.kinds.extend(applies.then_some(kind));
    }

    fn given(&mut self, given: Given) -> Value {
        self.unit.function.parameter(given as usize)
    }

    fn query(&mut self, query: Query) -> Value {
        self.note(Kind::QueryInCallee, !self.is_kernel());
        self.build().push(Op::Query(query), Type::I32, &[])
    }

    fn group_size(&self) -> u32 {
        self.launch.local_size.iter().product()
    }

    /// A number from 0 that no other work-item of the launch has.
    fn item(&mut self) -> Value {
        if self.launch.dimensions > 1 || self.launch.global_offset != [0; 3] {
            return self.query(Query::GlobalLinearId);
        }
        self.query(Query::GlobalId(Axis::X))
    }

    /// The same within the group.
    fn local_item(&mut self) -> Value {
        self.query(if self.launch.dimensions > 1 { Query::LocalLinearId } else { Query::LocalId(Axis::X) })
    }

    fn element(&mut self, base: Value, index: Value, scale: u32) -> Value {
        let ty = self.unit.function.ty(base);
        self.build().push_with(Op::Offset(scale.into()), ty, &[base, index], Flags::IN_BOUNDS)
    }

    fn alloca(&mut self, size: u32, align: u32) -> Value {
        self.in_setup(|this| this.build().push(Op::Alloca { size, align }, Type::pointer(AddressSpace::Private), &[]))
    }

    /// The variable's address.
    fn slot(&mut self, variable: Variable) -> (Value, Access) {
        let layout = self.module.aggregates.layout(variable.ty);
        let access = Access::aligned(layout.align);
        if let Some(&slot) = self.unit.variables.get(&variable) {
            return (slot, access);
        }
        let slot = self.alloca(layout.size as u32, layout.align);
        self.in_setup(|this| {
            let (mut rng, cut) = this.node(&mut keyed(this.unit.seed, variable), &[Cut::Drop]);
            let initial = match (variable.ty, variable.ty.address_space()) {
                (_, Some(space)) => this.initial_pointer(space),
                (Type::Aggregate(_), _) => this.constant(variable.ty, 0),
                _ if cut.is_some() || variable == CHECKSUM || rng.one_in(4) => this.literal(&mut rng, variable.ty),
                _ => this.input(&mut rng, variable.ty, variable.uniform),
            };
            this.build().store(initial, slot, access);
        });
        self.unit.variables.insert(variable, slot);
        (slot, access)
    }

    fn read(&mut self, variable: Variable) -> Value {
        let (slot, access) = self.slot(variable);
        self.build().load(variable.ty, slot, access)
    }

    fn write(&mut self, variable: Variable, value: Value) {
        let (slot, access) = self.slot(variable);
        self.build().store(value, slot, access);
        if variable.ty.scalar().is_some()
            && variable.ty.address_space().is_none()
            && !self.unit.assigned.contains(&variable)
        {
            self.unit.assigned.push(variable);
        }
    }

    /// An `i32` that depends on all of a number, vector or struct.
    fn digest(&mut self, value: Value) -> Value {
        if let ty @ Type::Aggregate(_) = self.unit.function.ty(value) {
            let zero = self.constant(Type::I32, 0);
            return self.member_types(ty).into_iter().zip(0..).fold(zero, |sum, (ty, index)| {
                let member = self.build().push(Op::ExtractMember(index), ty, &[value]);
                let (digest, sum) = (self.digest(member), self.build().binary_constant(Binary::Mul, sum, 31));
                self.build().add(sum, digest)
            });
        }
        let mut value = self.bits_of(value);
        let ty = self.unit.function.ty(value);
        let mut builder = self.build();
        if ty.bits() > 32 {
            let high = builder.binary_constant(Binary::LShr, value, 32);
            let mixed = builder.binary_constant(Binary::Mul, high, 41);
            value = builder.add(value, mixed);
        }
        let words = builder.resize(value, ty.with_element(Type::I32), false);
        if !ty.is_vector() {
            return words;
        }
        let first = builder.extract(words, 0);
        (1..ty.lanes()).fold(first, |sum, lane| {
            let (sum, word) = (builder.binary_constant(Binary::Mul, sum, 31), builder.extract(words, lane));
            builder.add(sum, word)
        })
    }

    /// An integer with a number's bits; the same one for every NaN.
    fn bits_of(&mut self, value: Value) -> Value {
        let mut builder = self.build();
        let ty = builder.ty(value);
        if !ty.is_float() {
            return value;
        }
        let integer = ty.with_element(Type::int(ty.bits()));
        let (bits, nan) = (builder.cast(Cast::Bits, value, integer), builder.constant(integer, u64::MAX));
        let is_nan = builder.compare_floats(xebec_ir::FloatPredicate::UNORDERED, value, value);
        builder.select(is_nan, nan, bits)
    }

    fn observe(&mut self, value: Value) {
        let (digest, old) = (self.digest(value), self.read(CHECKSUM));
        let scaled = self.build().binary_constant(Binary::Mul, old, 33);
        let new = self.build().add(scaled, digest);
        self.write(CHECKSUM, new);
    }

    /// The kernel's statements, and then its results.
    fn body(&mut self, rng: &mut Rng) {
        let (scope, [end]) = (Scope { convergent: true, depth: 0 }, self.blocks());
        self.unit.exits.push(self.exit(end, scope));
        for _ in 0..self.features.statements {
            self.statement(rng, scope);
        }
        self.continue_in(end);
        for ((digest, _), slot) in self.results().into_iter().zip(0..RESULT_SLOTS) {
            self.store_result(digest, slot);
        }
        self.build().terminate(Terminator::Return(None));
    }

    /// The digests of the variables that were assigned.
    fn results(&mut self) -> Vec<(Value, Variable)> {
        let assigned = self.unit.assigned.clone();
        let digest = |variable: Variable| {
            let is_kept = self.node(&mut keyed(self.unit.seed, ("result", variable)), &[Cut::Drop]).1.is_none();
            let value = is_kept.then(|| self.read(variable))?;
            Some((self.digest(value), variable))
        };
        assigned.into_iter().filter_map(digest).collect()
    }

    fn store_result(&mut self, digest: Value, slot: u32) {
        let (results, item) = (self.given(Given::Results), self.item());
        let row = u64::from(slot * self.launch.global_size.iter().product::<u32>()) * 4;
        let mine = self.element(results, item, 4);
        let address = self.build().offset_bytes(mine, row);
        self.build().store(digest, address, Access::aligned(4));
    }
}

//! Builds a kernel as a front end would at -O0: variables are allocas, made when they are first used.
//!
//! Three rules keep the result unique. A work-item writes only its own areas, apart from commutative atomics and
//! exchanges between barriers. Barriers stand only in convergent code, whose branches test uniform values. And the bits
//! of a NaN are never observed.

mod arithmetic;
mod control;
mod expressions;
mod guards;
mod local_patterns;
mod memory;
mod packing;
mod recomputed;
mod sharing;
mod spaces;
mod stencils;

use fastrand::Rng;
use rustc_hash::FxHashMap;
use xebec_ir::interpreter::Launch;
use xebec_ir::{
    Access, AddressSpace, Axis, Binary, Block, Builder, Cast, Flags, Function, FunctionId, GlobalId, Inlining, Kernel,
    Module, Op, Parameter, Query, Terminator, Type, Value,
};

use self::control::Exit;
use self::memory::Area;
use crate::case::{self, Case, Given, RESULT_SLOTS};
use crate::choices::{Choose, Cut, Cuts, Node, keyed};

/// How deeply generated functions call each other.
const MAX_CALL_DEPTH: u32 = 2;

/// The case for a seed.
pub fn generate(seed: u64, cuts: &Cuts) -> Case {
    let mut rng = keyed(seed, "case");
    let (launch, features) = (case::launch(&mut rng), Features::new(&mut rng));
    let required_group_size = rng.one_in(3).then_some(launch.local_size);
    let arguments = case::arguments(&mut rng, &launch);
    let mut function = Function::new("generated", case::parameters(&mut rng), Type::Void);
    function.kernel = Some(Kernel { required_group_size, ..Kernel::default() });
    let mut generator = Generator {
        seed,
        cuts,
        features,
        launch,
        module: Module::default(),
        nodes: Vec::new(),
        helpers: FxHashMap::default(),
        globals: FxHashMap::default(),
        unit: Unit::new(function, 0, seed),
    };
    generator.body(&mut rng);
    let Generator { mut module, unit, launch, features, nodes, .. } = generator;
    module.functions.push(unit.finish());
    let build_options = if features.float_division { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
    Case { module, launch, arguments, build_options, nodes }
}

/// Each kernel leaves out much, so that what remains meets itself often (Groce et al., "Swarm Testing", 2012).
struct Features {
    /// Those of the variables.
    types: Vec<Type>,
    statements: u32,
    expression_depth: u32,
    /// These are weights, and may be zero.
    branches: u32,
    loops: u32,
    gotos: u32,
    memory: u32,
    generic_pointers: u32,
    atomics: u32,
    barriers: u32,
    calls: u32,
    structs: u32,
    pressure: u32,
    division: u32,
    float_division: bool,
}

impl Features {
    fn new(rng: &mut Rng) -> Self {
        let (vectors, floats, odd) = (rng.one_in(3), rng.bool(), rng.one_in(4));
        let ty = |rng: &mut Rng| {
            let odd_type = Type::int(rng.pick(&[3, 7, 13, 24, 31, 33, 40, 57]));
            let (floats, odd) = (u32::from(floats), u32::from(odd));
            let element = rng.weighted(&[
                (2, Type::I32),
                (3, Type::I64),
                (2, Type::I16),
                (2, Type::I8),
                (1, Type::BOOL),
                (4 * floats, Type::F32),
                (2 * floats, Type::F16),
                (4 * odd, odd_type),
            ]);
            match element {
                Type::Scalar(scalar) if vectors && rng.bool() => Type::Vector(scalar, rng.pick(&[2, 2, 3, 4, 4, 8])),
                _ => element,
            }
        };
        let types = std::iter::once(Type::I32).chain((0..rng.u32(..4)).map(|_| ty(rng))).collect();
        let mut weight = |in_ten: u32| if rng.u32(..10) < in_ten { rng.u32(1..=3) } else { 0 };
        Self {
            types,
            branches: weight(8),
            loops: weight(7),
            gotos: weight(3),
            memory: weight(6),
            generic_pointers: weight(4),
            atomics: weight(3),
            barriers: weight(3),
            calls: weight(3),
            structs: weight(2),
            pressure: weight(2),
            division: weight(3),
            float_division: rng.one_in(5),
            statements: rng.u32(3..12),
            expression_depth: rng.u32(1..4),
        }
    }
}

struct Generator<'a> {
    seed: u64,
    cuts: &'a Cuts,
    features: Features,
    launch: Launch,
    module: Module,
    nodes: Vec<Node>,
    /// By result type and call depth.
    helpers: FxHashMap<(Type, u32), FunctionId>,
    globals: FxHashMap<&'static str, GlobalId>,
    unit: Unit,
}

/// The function being built.
struct Unit {
    function: Function,
    /// 0 for the kernel.
    call_depth: u32,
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
    fn new(mut function: Function, call_depth: u32, seed: u64) -> Self {
        let (setup, first) = (function.add_block(), function.add_block());
        let (variables, areas) = Default::default();
        let (assigned, counters, exits) = Default::default();
        Self { function, call_depth, seed, setup, first, block: first, variables, assigned, areas, counters, exits }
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
        self.unit.call_depth == 0
    }

    fn given(&mut self, given: Given) -> Value {
        self.unit.function.parameter(given as usize)
    }

    fn query(&mut self, query: Query) -> Value {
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

    /// An `i32` that depends on all of a number or vector.
    fn digest(&mut self, value: Value) -> Value {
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

    /// The statements, and then the results: stored by the kernel, returned by a helper.
    fn body(&mut self, rng: &mut Rng) {
        let (end, is_kernel) = (self.unit.function.add_block(), self.is_kernel());
        let scope = Scope { convergent: is_kernel, depth: 2 * self.unit.call_depth.min(1) };
        self.unit.exits.push(self.exit(end, scope));
        for _ in 0..if is_kernel { self.features.statements } else { 3 } {
            self.statement(rng, scope);
        }
        self.continue_in(end);
        let mut total = None;
        for (variable, slot) in self.unit.assigned.clone().into_iter().zip(0..RESULT_SLOTS) {
            if self.node(&mut keyed(self.unit.seed, ("result", variable)), &[Cut::Drop]).1.is_some() {
                continue;
            }
            let value = self.read(variable);
            let digest = self.digest(value);
            if is_kernel {
                self.store_result(digest, slot);
            } else {
                total = Some(total.map_or(digest, |total| self.build().xor(total, digest)));
            }
        }
        let ty = self.unit.function.result;
        let returned = (!is_kernel).then(|| match total {
            Some(total) => self.convert(rng, total, ty),
            None => self.unit.function.parameter(0),
        });
        self.build().terminate(Terminator::Return(returned));
    }

    fn store_result(&mut self, digest: Value, slot: u32) {
        let (results, item) = (self.given(Given::Results), self.item());
        let row = u64::from(slot * self.launch.global_size.iter().product::<u32>()) * 4;
        let mine = self.element(results, item, 4);
        let address = self.build().offset_bytes(mine, row);
        self.build().store(digest, address, Access::aligned(4));
    }

    /// A function of a value of type `ty`, an `i32`, a generic pointer to an area, and an area by value.
    fn helper(&mut self, ty: Type) -> FunctionId {
        let key = (ty, self.unit.call_depth + 1);
        if let Some(&id) = self.helpers.get(&key) {
            return id;
        }
        let mut rng = keyed(self.seed, ("helper", key));
        let types = [ty, Type::I32, Type::pointer(AddressSpace::Generic), Type::pointer(AddressSpace::Private)];
        let mut function = Function::new("helper", types.map(Parameter::new).into(), ty);
        function.parameters[3].by_value = Some(xebec_ir::ByValue { size: case::AREA, align: 16, ty: None });
        function.inlining = rng.pick(&[Inlining::Unspecified, Inlining::Always, Inlining::Never]);
        let caller = std::mem::replace(&mut self.unit, Unit::new(function, key.1, rng.u64(..)));
        self.body(&mut rng);
        let id = self.module.functions.push(std::mem::replace(&mut self.unit, caller).finish());
        self.helpers.insert(key, id);
        id
    }
}

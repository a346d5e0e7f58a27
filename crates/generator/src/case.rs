//! A kernel with all that it takes to run it.

use fastrand::Rng;
use xebec_ir::interpreter::{Argument, Launch};
use xebec_ir::{AddressSpace, ByValue, Global, Module, Parameter, Scalar, Type, evaluate};

use crate::choices::{Choose, Node};
use crate::kinds::Kinds;

/// A generated kernel, with its launch.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its kernel is called `generated`. There may be a second, which is compiled but not run.
    pub module: Module,
    /// The index space.
    pub launch: Launch,
    /// The arguments before the run.
    pub arguments: Vec<Argument>,
    /// The OpenCL options that it must be built with.
    pub build_options: &'static str,
    /// The kinds of code in it.
    pub kinds: Kinds,
    pub(crate) nodes: Vec<Node>,
}

/// The name of the kernel that is run.
pub(crate) const KERNEL: &str = "generated";
/// Bytes that each work-item has to itself, in each kind of memory.
pub(crate) const AREA: u32 = 64;
/// Bytes of input that nothing writes.
pub(crate) const INPUT_BYTES: u32 = 1024;
/// Words of results for each work-item.
pub(crate) const RESULT_SLOTS: u32 = 48;
/// Words that all work-items update atomically.
pub(crate) const COUNTERS: u32 = 32;

/// The kernel's parameters, up to those that are plain numbers.
#[derive(Clone, Copy)]
pub(crate) enum Given {
    Results,
    /// An area for each work-item.
    Work,
    /// The same memory as `Work`.
    Alias,
    Input,
    Table,
    Counters,
    /// An area for each work-item.
    Shared,
    /// An area, by value.
    Record,
    FirstNumber,
}

/// The types of the remaining parameters.
pub(crate) const NUMBERS: [Type; 7] =
    [Type::I32, Type::I8, Type::I64, Type::F32, Type::I16, Type::Vector(Scalar::Int(32), 4), Type::I32];

pub(crate) fn launch(rng: &mut Rng) -> Launch {
    let local: &[u32] =
        rng.pick(&[&[1][..], &[5], &[8], &[16], &[20], &[32], &[33], &[48], &[4, 3], &[8, 4], &[3, 2, 3], &[2, 4, 2]]);
    let mut global = local.to_vec();
    global[rng.pick(&[0, local.len() - 1])] *= rng.pick(&[1, 1, 2]);
    let mut launch = Launch::new(&global, local);
    if rng.one_in(4) {
        launch.global_offset[0] = rng.pick(&[1, 100, 70_000]);
    }
    launch
}

pub(crate) fn parameters(rng: &mut Rng) -> Vec<Parameter> {
    let mut pointer = |name: &str, space, may_be_restrict: bool| Parameter {
        name: name.into(),
        no_alias: may_be_restrict && rng.bool(),
        read_only: matches!(name, "input" | "table") && rng.bool(),
        align: rng.pick(&[1, 4, 16]),
        ..Parameter::new(Type::pointer(space))
    };
    let pointers = [
        pointer("results", AddressSpace::Global, true),
        pointer("work", AddressSpace::Global, false),
        pointer("alias", AddressSpace::Global, false),
        pointer("input", AddressSpace::Global, true),
        pointer("table", AddressSpace::Constant, true),
        pointer("counters", AddressSpace::Global, false),
        pointer("shared", AddressSpace::Local, false),
        Parameter {
            by_value: Some(ByValue { size: AREA, align: 16, ty: None }),
            ..pointer("record", AddressSpace::Private, false)
        },
    ];
    let number = |(index, &ty)| Parameter { name: format!("number{index}"), ..Parameter::new(ty) };
    pointers.into_iter().chain(NUMBERS.iter().enumerate().map(number)).collect()
}

pub(crate) fn arguments(rng: &mut Rng, launch: &Launch) -> Vec<Argument> {
    let (items, group): (u32, u32) = (launch.global_size.iter().product(), launch.local_size.iter().product());
    let mut arguments = vec![
        Argument::Buffer(vec![0; (items * RESULT_SLOTS * 4) as usize]),
        Argument::Buffer(data(rng, items * AREA)),
        Argument::Within { buffer: Given::Work as usize, offset: 0 },
        Argument::Buffer(data(rng, INPUT_BYTES)),
        Argument::Buffer(data(rng, INPUT_BYTES)),
        Argument::Buffer(data(rng, COUNTERS * 4)),
        Argument::Local(group * AREA),
        Argument::Value(data(rng, AREA)),
    ];
    arguments.extend(NUMBERS.map(|ty| Argument::Value(data(rng, ty.bits() / 8 * ty.lanes() as u32))));
    arguments
}

/// A variable of the module, which starts with these bytes. In the constant and private spaces it never changes.
pub(crate) fn variable(name: &str, space: AddressSpace, size: u32, bytes: Vec<u8>) -> Global {
    Global {
        name: name.into(),
        space,
        size: size.into(),
        align: 16,
        constant: matches!(space, AddressSpace::Constant | AddressSpace::Private),
        bytes,
        relocations: Vec::new(),
        function_pointers: Vec::new(),
        linkage: Default::default(),
    }
}

/// Bytes that are of interest whatever type they are read as.
pub(crate) fn data(rng: &mut Rng, size: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    while bytes.len() < size as usize {
        let ty = rng.pick(&[Type::I32, Type::I32, Type::I64, Type::F32, Type::F16, Type::I16, Type::F64]);
        for _ in 0..64 / ty.bits() {
            bytes.extend(&interesting(rng, ty).to_le_bytes()[..ty.bits() as usize / 8]);
        }
    }
    bytes.truncate(size as usize);
    bytes
}

/// The bits of a scalar, often at or near an edge.
pub(crate) fn interesting(rng: &mut Rng, ty: Type) -> u64 {
    let bits = ty.bits();
    let value = match (ty.is_float(), rng.u32(..8)) {
        (_, 0 | 1) => rng.u64(..),
        (true, 2) if bits == 64 && rng.bool() => {
            rng.pick(&[1e-310, 1e300, 9.3e18, -9.3e18, 1e-46, 3.5e38_f64]).to_bits()
        }
        (true, 2) => evaluate::from_f64(
            bits,
            rng.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e-40, 1e-6, 2e9, 4_294_967_296.0, 65504.0]),
        ),
        (true, 3 | 4) => evaluate::from_f64(bits, rng.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.0])),
        (true, 5) => evaluate::from_f64(bits, f64::from(rng.i32(-600..600)) / 2.0),
        (true, _) => evaluate::from_f64(bits, rng.f64() * 8.0 - 4.0),
        (false, 2) => (1_u64 << rng.u32(..bits)).wrapping_add_signed(rng.i64(-1..=1)),
        (false, 3) => (1_u64 << (rng.pick(&[8, 16, 24, 32, 64]).min(bits) - rng.u32(..2)).min(63)) - rng.u64(..2),
        (false, 4) => rng.i64(-9..0) as u64,
        (false, 5) => rng.u64(..300),
        (false, _) => rng.u64(..9),
    };
    value & ty.mask()
}

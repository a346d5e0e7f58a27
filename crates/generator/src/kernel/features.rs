//! What one kernel is made of.

use fastrand::Rng;
use xebec_ir::{Scalar, Type};

use crate::choices::Choose;

/// Each kernel leaves out much, so that what remains meets itself often (Groce et al., "Swarm Testing", 2012).
pub(super) struct Features {
    /// Those of the variables.
    pub types: Vec<Type>,
    pub statements: u32,
    pub expression_depth: u32,
    /// These are weights, and may be zero.
    pub branches: u32,
    pub loops: u32,
    pub gotos: u32,
    pub memory: u32,
    pub generic_pointers: u32,
    pub atomics: u32,
    /// Not zero if there are collective functions, since they too need convergent code.
    pub barriers: u32,
    pub calls: u32,
    pub variable_arrays: u32,
    pub over_aligned: u32,
    pub structs: u32,
    pub pressure: u32,
    pub division: u32,
    pub library: u32,
    pub whole_floats: u32,
    pub collectives: u32,
    pub float_division: bool,
    /// How deeply functions call each other, apart from recursion.
    pub call_levels: u32,
    /// The level that has a recursive family.
    pub recursive_level: Option<u32>,
    pub function_pointers: bool,
    pub wide_signatures: bool,
    pub split_barriers: bool,
    /// Whether there are private constants, and pointers in constant data.
    pub unusual_data: bool,
}

impl Features {
    pub fn new(rng: &mut Rng) -> Self {
        let (vectors, floats, doubles, odd) = (rng.one_in(3), rng.bool(), rng.one_in(8), rng.one_in(4));
        let ty = |rng: &mut Rng| {
            let any_width = rng.u32(2..64);
            let odd_type = Type::int(rng.pick(&[24, 31, 33, 40, any_width, any_width]));
            let (floats, odd) = (u32::from(floats), u32::from(odd));
            let element = rng.weighted(&[
                (2, Type::I32),
                (3, Type::I64),
                (2, Type::I16),
                (2, Type::I8),
                (1, Type::BOOL),
                (4 * floats, Type::F32),
                (2 * floats, Type::F16),
                (10 * u32::from(doubles), Type::F64),
                (4 * odd, odd_type),
            ]);
            match element {
                // Each operation on a `double` is long.
                Type::F64 if vectors && rng.one_in(4) => Type::Vector(Scalar::Float(64), 2),
                Type::F64 => element,
                Type::Scalar(scalar) if vectors && rng.bool() => Type::Vector(scalar, rng.pick(&[2, 2, 3, 4, 4, 8])),
                _ => element,
            }
        };
        let types = std::iter::once(Type::I32).chain((0..rng.u32(..4)).map(|_| ty(rng))).collect();
        let mut weight = |in_ten: u32| if rng.u32(..10) < in_ten { rng.u32(1..=3) } else { 0 };
        let collectives = weight(1);
        Self {
            types,
            collectives,
            branches: weight(8),
            loops: weight(7),
            gotos: weight(3),
            memory: weight(6),
            generic_pointers: weight(4),
            atomics: weight(3),
            barriers: weight(2).max(collectives.min(1)),
            calls: weight(6),
            variable_arrays: weight(1),
            over_aligned: weight(1),
            structs: weight(2),
            pressure: weight(2),
            division: weight(3),
            library: weight(3),
            whole_floats: weight(2),
            float_division: rng.one_in(5),
            call_levels: rng.pick(&[1, 2, 2, 3]),
            recursive_level: rng.one_in(3).then(|| rng.pick(&[1, 1, 2])),
            function_pointers: rng.one_in(3),
            wide_signatures: rng.bool(),
            split_barriers: rng.one_in(6),
            unusual_data: rng.one_in(5),
            statements: rng.u32(3..12),
            expression_depth: rng.u32(1..4),
        }
    }
}

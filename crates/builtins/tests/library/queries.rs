//! The derived work-item functions.

use xebec_builtins::Options;
use xebec_ir::{Access, Axis, Kernel, Op, Query, Type};

use crate::machine::{Machine, POINTER, function};

/// A work-item in a last group, which is smaller than the enqueued 16 by 4 by 1.
fn supplied(query: Query) -> u32 {
    let (values, axis) = match query {
        Query::LocalId(axis) => ([7, 3, 0], axis),
        Query::GroupId(axis) => ([2, 1, 5], axis),
        Query::LocalSize(axis) => ([10, 4, 1], axis),
        Query::EnqueuedLocalSize(axis) => ([16, 4, 1], axis),
        Query::GlobalSize(axis) => ([42, 8, 6], axis),
        Query::GlobalOffset(axis) => ([100, 200, 300], axis),
        Query::MaxSubGroupSize => return 16,
        Query::SubGroupId => return 37 / 16,
        _ => panic!("{query:?} is not supplied"),
    };
    values[axis as usize]
}

#[test]
fn queries() {
    let required =
        Kernel { required_group_size: Some([16, 4, 1]), required_sub_group_size: Some(16), ..Kernel::default() };
    for (query, expected) in [
        (Query::GlobalId(Axis::X), 139),
        (Query::GlobalId(Axis::Y), 207),
        (Query::GlobalId(Axis::Z), 305),
        (Query::GlobalLinearId, (5 * 8 + 7) * 42 + 39),
        (Query::LocalLinearId, 37),
        (Query::LocalSize(Axis::X), 10),
        (Query::SubGroupId, 2),
        (Query::SubGroupSize, 8),
        (Query::SubGroupCount, 3),
        (Query::EnqueuedSubGroupCount, 4),
    ] {
        for kernel in [None, Some(required.clone())] {
            let mut function = function(&[POINTER], |builder, pointer| {
                let answer = builder.push(Op::Query(query), Type::I32, &[]);
                builder.store(answer, pointer[0], Access::aligned(4))
            });
            let known = kernel.is_some();
            function.kernel = kernel;
            let mut machine = Machine::new(function, Options::default());
            machine.answer = Box::new(move |query| {
                assert!(
                    !known
                        || !matches!(
                            query,
                            Query::EnqueuedLocalSize(_) | Query::MaxSubGroupSize | Query::LocalId(Axis::Z)
                        )
                );
                supplied(query)
            });
            machine.run_vectors(&[0]);
            assert_eq!(machine.load(Type::I32, 0), expected, "{query:?}");
        }
    }
}

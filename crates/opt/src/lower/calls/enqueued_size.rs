//! Works out the enqueued local size in a stack function, since the driver's record has only the group's own size.
//!
//! The two differ in the last group of a non-uniform launch. All groups before it have the enqueued size.

use xebec_ir::{Binary, Calling, IntPredicate, Op, Query, Rewrite, Type};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "derive-enqueued-size",
    summary: "Computes the enqueued local size in a stack function from the sizes that it can read",
    run: |unit, _| {
        if !matches!(unit.function.attributes.calling, Calling::Stack | Calling::Indirect) {
            return Ok(());
        }
        unit.function.rewrite(|builder, value| {
            let Op::Query(Query::EnqueuedLocalSize(axis)) = builder.function[value].op else {
                return Ok(Rewrite::Keep);
            };
            let [own, all, groups, group] = [Query::LocalSize, Query::GlobalSize, Query::GroupCount, Query::GroupId]
                .map(|query| builder.push(Op::Query(query(axis)), Type::I32, &[]));
            let last = builder.binary_constant(Binary::Sub, groups, 1);
            let (rest, divisor) =
                (builder.binary(Binary::Sub, all, own), builder.binary_constant(Binary::UMax, last, 1));
            let earlier = builder.binary(Binary::UDiv, rest, divisor);
            // A launch of one group has no group 1, and keeps its own size.
            let is_last = builder.compare(IntPredicate::Eq, group, divisor);
            Ok(Rewrite::Replace(builder.select(is_last, earlier, own)))
        })
    },
};

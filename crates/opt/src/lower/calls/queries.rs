//! A subroutine has no payload, so its callers pass it the answers to its work-item queries, as its last parameters.

use xebec_ir::{Axis, Op, Query, Rewrite};

use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "read-passed-queries",
    summary: "Makes a subroutine read its work-item queries from its last parameters",
    run: |unit, _| {
        let (function, passed) = (&mut unit.function, &unit.passed_queries);
        if passed.is_empty() {
            return Ok(());
        }
        let first = function.parameters.len() - passed.len();
        function.rewrite_all(|builder, value| {
            let op = builder.function[value].op;
            let index = passed.iter().position(|&query| op == Op::Query(query));
            index.map_or(Rewrite::Keep, |index| Rewrite::Replace(builder.function.parameter(first + index)))
        });
        Ok(())
    },
};

/// The queries that a thread cannot answer by itself, in the order in which they are passed.
pub fn passable() -> impl Iterator<Item = Query> {
    use Query::*;
    let kinds = [LocalId, LocalSize, EnqueuedLocalSize, GlobalSize, GlobalOffset, GroupCount];
    kinds.into_iter().flat_map(|kind| Axis::ALL.map(kind)).chain([WorkDimensions, PrintfBufferLow, PrintfBufferHigh])
}

//! The order of the passes. `docs/passes.md` describes each.

use crate::analysis::{known_bits, pressure, remat_chains, symbolic, uniformity};
use crate::functions::stage::{self, ModulePass};
use crate::improve::{
    batch_loads, dead_code, fuse, hoist, inline, local_constants, merge_branches, min_max, pack_bytes, place_fences,
    promote, reassociate, rebase, reduce_strength, rematerialize, rotate_loops, select_elements, simplify,
    simplify_cfg, sink, split_aggregates, thread_jumps, trim_variables, unroll,
};
use crate::lower::calls::{enqueued_size, queries, targets};
use crate::lower::{
    accesses, address_spaces, addresses, alignment, atomics, block_copies, buffers, builtins, check, close_loops,
    collectives, frames, images, layout, localize_vectors, matrices, merge_accesses, odd_integers, parameters, printf,
    private_constants, reducible, scalarize, switches, tables, trim_loads, wide_integers,
};
use crate::pass::{Pass, Printer};

/// For each function that a kernel calls, once, after all that it calls itself.
pub const CALLEE: &[&[Pass]] = &[TIDY, &[inline::EARLY, promote::PASS, unroll::PASS]];

/// For the whole module, between `CALLEE` and `CALLED`. `functions::stage` says how they interleave.
pub const MODULE: &[ModulePass] = &[stage::DOUBLES, stage::INLINE, stage::PRUNE, stage::GROUP];

/// For each function that is not inlined everywhere, once.
pub const CALLED: &[&[Pass]] = &[&[simplify::PASS], IMPROVE];

/// For each function that computes with `double`, first of all, so that what can be done in `float` is not emulated.
pub const BEFORE_DOUBLES: &[&[Pass]] = &[TIDY, &[simplify::PASS, dead_code::PASS]];

/// For each kernel.
pub const KERNEL: &[&[Pass]] = &[&[parameters::PASS], TIDY, IMPROVE, LOWER, CLEAN_UP, CONTROL_FLOW];

/// Puts a function's own code in order while it is small, before inlining multiplies the work.
pub const TIDY: &[Pass] = &[
    // First, because `simplify` believes a cast from private.
    address_spaces::FIX,
    // A front end asks for all three axes of each id.
    dead_code::PASS,
    collectives::PASS,
    builtins::THIN,
    promote::PASS,
    simplify_cfg::PASS,
    thread_jumps::PASS,
    rotate_loops::PASS,
];

/// Inlines what is still to be inlined, and improves the function while it still has the source's types.
const IMPROVE: &[Pass] = &[
    inline::PASS,
    address_spaces::INFER,
    split_aggregates::PASS,
    promote::PASS,
    simplify_cfg::PASS,
    thread_jumps::PASS,
    unroll::PASS,
    local_constants::PASS,
    select_elements::PASS,
    rotate_loops::PASS,
    merge_branches::PASS,
    simplify_cfg::PASS,
    address_spaces::FIX,
    address_spaces::PHI_LOADS,
];

/// Takes values and memory to the code generator's subset.
const LOWER: &[Pass] = &[
    matrices::BLOCKS,
    printf::PASS,
    enqueued_size::PASS,
    private_constants::PASS,
    images::PASS,
    alignment::PASS,
    block_copies::PASS,
    address_spaces::RESOLVE,
    atomics::PASS,
    accesses::PASS,
    scalarize::PASS,
    switches::PASS,
    odd_integers::PASS,
    min_max::PASS,
    simplify::PASS,
    trim_variables::PASS,
    promote::PASS,
    local_constants::PASS,
    fuse::DOUBLES,
    builtins::PASS,
    frames::STACK,
    rebase::PASS,
    buffers::PASS,
    merge_accesses::PASS,
    tables::PASS,
    frames::LOCAL,
    frames::PRIVATE,
    addresses::PASS,
    wide_integers::PASS,
];

/// Improves what lowering made, within that subset.
const CLEAN_UP: &[Pass] = &[
    dead_code::PASS,
    simplify::PASS,
    simplify_cfg::PASS,
    min_max::PASS,
    trim_loads::PASS,
    reassociate::PASS,
    fuse::PASS,
    sink::PASS,
    hoist::PASS,
    batch_loads::PASS,
    reduce_strength::PASS,
    pack_bytes::PASS,
    place_fences::PASS,
];

/// Takes control flow to the code generator's subset.
const CONTROL_FLOW: &[Pass] = &[
    queries::PASS,
    localize_vectors::PASS,
    reducible::PASS,
    layout::SHAPE,
    targets::PASS,
    close_loops::PASS,
    matrices::EDGES,
    rematerialize::PASS,
    layout::PASS,
    check::PASS,
];

/// The passes that run even when they are switched off, and then only do what the code generator cannot do without.
pub const PLAIN_WHEN_OFF: &[Pass] = &[layout::PASS, addresses::PASS, frames::LOCAL, check::PASS];

/// The analyses that can be printed.
pub const PRINTERS: &[Printer] =
    &[known_bits::PRINTER, pressure::PRINTER, remat_chains::PRINTER, symbolic::PRINTER, uniformity::PRINTER];

//! Takes a program's kernels through the optimiser and the back end, in batches.
//!
//! The compiler's own code is larger than a core's cache, and a small kernel runs most of it only once. So small kernels
//! go through each stage together, and all but the first find its code in the cache. Threads take whole batches.

use std::cmp::Reverse;
use std::error::Error as _;
use std::sync::LazyLock;

use rayon::prelude::*;
use xebec_codegen::{Compiler, Kernel};
use xebec_ir::{Function, Refusal};
use xebec_opt::Optimizer;

use crate::{Error, guard};

/// The most instructions in a batch of several kernels. Larger batches gain no more, and share out worse.
pub const BATCH_INSTRUCTIONS: usize = 2000;
/// With threads, a batch of several holds at most one part in so many of the program, so that they end together.
const PARTS_FOR_THREADS: usize = 24;

/// Neighbours in the program's order.
struct Batch {
    /// The place of the first.
    start: usize,
    kernels: Vec<Function>,
    instructions: usize,
}

fn batches(kernels: Vec<Function>, optimizer: &Optimizer, most: usize, uses_threads: bool) -> Vec<Batch> {
    let sizes: Vec<usize> = kernels.iter().map(|kernel| optimizer.expanded_size(kernel)).collect();
    let total = sizes.iter().copied().fold(0, usize::saturating_add);
    let limit = if uses_threads { most.min(total / PARTS_FOR_THREADS) } else { most };
    let mut batches: Vec<Batch> = Vec::new();
    for (start, (kernel, size)) in kernels.into_iter().zip(sizes).enumerate() {
        let has_room = |last: &mut Batch| last.instructions.saturating_add(size) <= limit && limit > 0;
        let mut batch = batches.pop_if(has_room).unwrap_or(Batch { start, kernels: Vec::new(), instructions: 0 });
        batch.kernels.push(kernel);
        batch.instructions += size;
        batches.push(batch);
    }
    batches
}

/// Whether there is a pool to work on. Under a cap on memory or on processes the global one may fail to start, and
/// rayon would then panic at each use.
fn has_threads() -> bool {
    // The only error without a cause is that the pool is there already.
    static HAS_GLOBAL_POOL: LazyLock<bool> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().build_global().err().is_none_or(|it| it.source().is_none()));
    rayon::current_thread_index().is_some() || *HAS_GLOBAL_POOL
}

/// The code of each kernel, in order, or what `refused` makes of the place and the refusal of the first that has one.
pub fn compile_kernels(
    kernels: Vec<Function>,
    optimizer: &Optimizer,
    compiler: &Compiler,
    batch_instructions: usize,
    uses_threads: bool,
    refused: impl Fn(usize, Refusal) -> Error + Sync,
) -> Result<Vec<Kernel>, Error> {
    let compile = |batch: Batch| -> Result<Vec<Kernel>, Error> {
        let mut later = None;
        let lowered = optimizer.lower_together(batch.kernels).into_iter();
        let sound = lowered.map_while(|lowered| lowered.map_err(|refusal| later = Some(Err(refusal))).ok()).collect();
        let results = compiler.compile_together(sound).into_iter().chain(later).zip(batch.start..);
        results.map(|(result, place)| result.map_err(|refusal| refused(place, refusal))).collect()
    };
    let batches = batches(kernels, optimizer, batch_instructions, uses_threads);
    let compiled: Vec<Vec<Kernel>> = if uses_threads && batches.len() > 1 && has_threads() {
        // The largest first, so that no thread is left alone with one at the end.
        let mut queue: Vec<_> = batches.into_iter().enumerate().collect();
        queue.sort_by_key(|(_, batch)| Reverse(batch.instructions));
        let work = queue.into_iter().par_bridge();
        let mut results: Vec<_> = work.map(|(index, batch)| (index, guard(|| compile(batch)))).collect();
        results.sort_by_key(|result| result.0);
        results.into_iter().map(|result| result.1).collect::<Result<_, _>>()?
    } else {
        batches.into_iter().map(compile).collect::<Result<_, _>>()?
    };
    Ok(compiled.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use crate::{ErrorKind, Input, Options, build};

    #[test]
    fn a_panic_does_not_hide_the_refusal_of_an_earlier_kernel() {
        let mut options = Options::default();
        options.optimizer.appended = Some(("simplify", |function| assert_ne!(function.name, "crashes")));
        let kernel = |name, size| {
            format!("define spir_kernel void @{name}() !intel_reqd_sub_group_size !{{i32 {size}}} {{\nret void\n}}\n")
        };
        let (refused, crashes) = (kernel("refused", 4), kernel("crashes", 8));
        let kind = |text: String| build(Input { bytes: text.as_bytes(), path: None }, &options).unwrap_err().kind;
        assert_eq!(kind(format!("{refused}{crashes}")), ErrorKind::Input);
        assert_eq!(kind(format!("{crashes}{refused}")), ErrorKind::Internal);
    }
}

//! How deep calls can go, and so how large a kernel's two stacks must be.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{FunctionId, Refusal};
use xebec_isa::Target;
use xebec_opt::{LoweredFunction, LoweredKernel};

use super::convention::STACK_ALIGNMENT;
use super::{Linkage, Patch, Role, Routine, Routines, Start};
use crate::Options;
use crate::frame::Frame;

/// The bytes of stack for each work-item, where the compiler cannot tell how many are needed. IGC gives as many.
const DEFAULT_STACK_SIZE: u32 = 4096;

/// How far the stack functions below some function take each stack, in bytes for the thread.
#[derive(Clone, Copy, Default)]
pub struct Depth {
    pub scratch: u32,
    stack: u32,
}

impl Depth {
    fn deepest(callees: impl Iterator<Item = FunctionId>, depths: &FxHashMap<FunctionId, Self>) -> Self {
        let most = |most: Self, each: &Self| Self {
            scratch: most.scratch.max(each.scratch),
            stack: most.stack.max(each.stack),
        };
        callees.filter_map(|id| depths.get(&id)).fold(Self::default(), most)
    }

    pub fn plus(self, other: Self) -> Self {
        Self { scratch: self.scratch.saturating_add(other.scratch), stack: self.stack.saturating_add(other.stack) }
    }
}

/// The deepest that calls of `roots` take the stacks without going round a cycle, and whether they meet none.
pub fn depth(
    functions: &[Arc<LoweredFunction>],
    routines: &Routines,
    roots: impl Iterator<Item = FunctionId>,
) -> (Depth, bool) {
    let mut has_no_cycle = true;
    let mut depths: FxHashMap<FunctionId, Depth> = FxHashMap::default();
    for function in functions {
        let Routine { role, extent, patches, .. } = &*routines[&function.id];
        let calls = patches.iter().filter_map(|patch| if let Patch::Call(id) = *patch { Some(id) } else { None });
        has_no_cycle &= calls.clone().all(|id| depths.contains_key(&id));
        let mut depth = Depth::deepest(calls, &depths);
        if *role == Role::StackFunction {
            let stack = extent.frame_end.saturating_add(extent.outgoing);
            depth = depth.plus(Depth { scratch: extent.scratch_end, stack });
        }
        depths.insert(function.id, depth);
    }
    (Depth::deepest(roots, &depths), has_no_cycle)
}

/// Where the depth cannot be known, each work-item gets the user's stack size on top of what can be. Saved
/// registers and spills, in scratch memory, then get twice as much.
pub fn size_stacks(
    lowered: &LoweredKernel,
    linkage: &mut Linkage,
    depth: Depth,
    is_bounded: bool,
    target: &Target,
    options: &Options,
) -> Result<Frame, Refusal> {
    let simd = u32::from(linkage.simd);
    if !lowered.uses_stack {
        return Frame::in_buffer(lowered, linkage.simd);
    }
    let extra = if is_bounded { 0 } else { options.stack_size.unwrap_or(DEFAULT_STACK_SIZE) };
    let known = [linkage.frame_end, linkage.outgoing, depth.stack].map(u64::from).iter().sum::<u64>();
    let size = (known.div_ceil(simd.into()) + u64::from(extra)).next_multiple_of(STACK_ALIGNMENT.into());
    let frame = Frame::on_stack(&lowered.function, size, linkage.simd)?;
    linkage.start = Start {
        scratch_stack: depth.scratch.saturating_add(extra.saturating_mul(2 * simd)).min(target.scratch_bytes),
        stack: frame.bytes * simd,
        ..linkage.start
    };
    Ok(frame)
}

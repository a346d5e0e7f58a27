//! Moves a barrier's fence on local memory back to the accesses that it waits for, if some paths to it have none.
//!
//! Local memory has no cache, so its fence only waits for the thread's own messages. In a tree reduction most threads
//! skip the accesses, and can skip the fence with them. At each barrier, all earlier accesses are still fenced.

use smallvec::{SmallVec, smallvec};
use xebec_ir::{Block, Builder, Contents, Fence, Function, Op, Scope, Surface, Table, Type, Value};

use crate::pass::Pass;

/// How many blocks are searched from one barrier.
const MAX_BLOCKS: usize = 16;

pub const PASS: Pass = Pass {
    name: "place-fences",
    summary: "Fences local memory before a barrier only on the paths that have accessed it",
    run: |unit, _| {
        if unit.function.may_have(Contents::CONVERGENT) {
            place_fences(&mut unit.function);
        }
        Ok(())
    },
};

/// The last thing that a stretch of code does to local memory.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Access,
    Fence,
}

fn effect(function: &Function, value: Value) -> Option<Last> {
    let may_be_local = |surface| matches!(surface, Surface::Local | Surface::Pointer).then_some(Last::Access);
    match function[value].op {
        Op::Load(access) | Op::Store(access) => may_be_local(access.surface),
        Op::Atomic(atomic) => may_be_local(atomic.surface),
        Op::Fence(fence) | Op::Barrier(_, fence) => {
            (fence.local && fence.scope > Scope::WorkItem).then_some(Last::Fence)
        }
        Op::Call(_) | Op::Builtin(_) | Op::Collective(_) | Op::CopyMemory { .. } | Op::SetMemory(_) => {
            Some(Last::Access)
        }
        _ => None,
    }
}

fn place_fences(function: &mut Function) {
    let mut ends = Table::filled(function.blocks.len(), None);
    // The barriers that no access precedes in their block, and whether a fence does.
    let mut barriers = Vec::new();
    for &block in &function.layout {
        // A caller may have accessed anything.
        let is_start = block == function.entry();
        let mut last = is_start.then_some(if function.kernel.is_some() { Last::Fence } else { Last::Access });
        for &value in &function[block].instructions {
            let Some(effect) = effect(function, value) else { continue };
            if let (Op::Barrier(scope, fence), None | Some(Last::Fence)) = (function[value].op, last) {
                barriers.push((block, value, scope, fence, last.is_some()));
            }
            last = Some(effect);
        }
        ends[block] = last;
    }
    let mut loops = None;
    for (block, barrier, scope, fence, is_fenced) in barriers {
        let sources = if is_fenced { Some(SmallVec::new()) } else { unfenced_before(function, &ends, block) };
        let Some(sources) = sources else { continue };
        if !sources.is_empty() {
            // No thread may meet more fences than before, but for one on its way into a loop.
            let loops = loops.get_or_insert_with(|| function.control_flow().1);
            let is_rare = |(index, &source): (usize, &Block)| {
                let around = loops.innermost(source);
                around.is_none_or(|id| loops.contains(id, block))
                    && sources[..index].iter().all(|&other| loops.innermost(other) != around)
            };
            if !sources.iter().enumerate().all(is_rare) {
                continue;
            }
        }
        for source in sources {
            let position = function[barrier].position;
            Builder { function, block: source, position }.push(
                Op::Fence(Fence { global: false, ..fence }),
                Type::Void,
                &[],
            );
            ends[source] = Some(Last::Fence);
        }
        function.values.set_op(barrier, Op::Barrier(scope, Fence { local: false, ..fence }));
    }
}

/// The blocks whose accesses reach the start of a block with no fence between, unless every path has some.
fn unfenced_before(
    function: &Function,
    ends: &Table<Block, Option<Last>>,
    block: Block,
) -> Option<SmallVec<[Block; 4]>> {
    let (mut seen, mut pending): (SmallVec<[Block; MAX_BLOCKS]>, SmallVec<[Block; 4]>) =
        (smallvec![], smallvec![block]);
    while let Some(block) = pending.pop() {
        for &above in &function[block].predecessors {
            if seen.len() == MAX_BLOCKS {
                return None;
            }
            if !seen.contains(&above) {
                seen.push(above);
                pending.extend(ends[above].is_none().then_some(above));
            }
        }
    }
    let has_fenced_path = seen.iter().any(|&block| ends[block] == Some(Last::Fence));
    has_fenced_path.then(|| seen.into_iter().filter(|&block| ends[block] == Some(Last::Access)).collect())
}

//! Control flow, as `goto` and `join`.
//!
//! Each lane has its own place in the code, and the thread runs the earliest of them. A forward `goto` parks the lanes
//! that take it until the `join` at its UIP. A backward one parks those that do *not* take it, just after itself. When
//! no lane is left on, either instruction jumps to its JIP: the next `join` at which lanes may be parked. (The `goto`
//! and `join` pages of Intel's Programmer's Reference Manual; IGC `visa/FlowGraph.cpp`, `processGoto`.)

use std::collections::BTreeSet;

use smallvec::SmallVec;
use xebec_ir::{Id, Table};
use xebec_isa::{self as isa, Opcode};

use super::Emitter;
use super::pipes::Pipes;
use crate::finish::{Label, Line, Listing};
use crate::machine::{Block, BlockData, Exit, Function, Instruction, Slots, Test};

/// With lanes parked at more points than this, every slot is taken to be in use.
const MAX_PENDING_POINTS: usize = 64;

/// So many lines are finished while they are still in the cache. A cut may cost a needless wait, and so may each label
/// that is reached across it.
pub(super) const PIECE_LINES: usize = 4096;

/// A place that control can go to. They are in the order of the code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Point(Block, Stage);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Before the block's `join`, if it has one.
    Join,
    /// After it: where a loop starts again.
    Body,
    /// After the `goto` that ends a loop.
    AfterLoop,
}

impl Point {
    const PER_BLOCK: u32 = 3;

    fn label(self, first: u32) -> Label {
        Label(first + Self::PER_BLOCK * self.0.index() as u32 + self.1 as u32)
    }
}

/// Where a block's exit parks lanes.
fn parking_points(block: Block, data: &BlockData) -> [Option<Point>; 2] {
    let next = Block::new(block.index() + 1);
    let onward = |target: Block| (target > next).then_some(Point(target, Stage::Join));
    match data.exit {
        Exit::End => [None, None],
        Exit::Jump(target) => [onward(target), None],
        Exit::Branch { targets: [back, out], .. } if back <= block => {
            let falls_out = out == next && data.edge_moves[1].is_empty();
            [Some(if falls_out { Point(next, Stage::Join) } else { Point(block, Stage::AfterLoop) }), onward(out)]
        }
        Exit::Branch { targets: [taken, other], .. } => [Some(Point(taken, Stage::Join)), onward(other)],
    }
}

/// For a loop's header, the points behind the loop at which it parks lanes, unless the loop around it has them too.
fn loop_exits(function: &Function, parking: &Table<Block, [Option<Point>; 2]>) -> Table<Block, SmallVec<[Point; 2]>> {
    let mut exits = Table::filled(function.blocks.len(), SmallVec::new());
    // The header and the end of each loop around the block, from the outside in.
    let mut open: Vec<(Block, Point)> = Vec::new();
    for (block, data) in function.blocks.iter() {
        while open.pop_if(|(_, end)| end.0 < block).is_some() {}
        open.extend(data.latch.map(|latch| (block, Point(latch, Stage::AfterLoop))));
        for &point in parking[block].iter().flatten() {
            if let Some(&(header, _)) = open.get(open.partition_point(|&(_, end)| end > point)) {
                exits[header].push(point);
            }
        }
    }
    exits
}

struct Flow {
    first_label: u32,
    /// The points ahead at which lanes may be parked.
    pending: BTreeSet<Point>,
}

impl Flow {
    /// The slots that the lanes at the pending points need.
    fn parked_slots(&self, function: &Function) -> Slots {
        if self.pending.len() > MAX_PENDING_POINTS {
            return Slots::MAX;
        }
        let slots = |&Point(block, stage): &Point| function.occupied[block][usize::from(stage == Stage::AfterLoop)];
        self.pending.iter().map(slots).fold(0, |all, each| all | each)
    }
}

impl Emitter<'_> {
    /// Outside loops, a listing that has grown long goes to `take_piece`, if there is one.
    pub(super) fn blocks(&mut self, mut take_piece: Option<&mut dyn FnMut(&mut Listing)>) {
        let function = self.function;
        let first_label = self.listing.new_labels(Point::PER_BLOCK as usize * function.blocks.len() + 1).0;
        let mut flow = Flow { first_label, pending: BTreeSet::new() };
        let end = Point(Block::new(function.blocks.len()), Stage::Join);
        let parking: Table<Block, _> =
            function.blocks.iter().map(|(block, data)| parking_points(block, data)).collect();
        let exits = loop_exits(function, &parking);

        let mut last_latch = None;
        for (block, data) in function.blocks.iter() {
            self.position = data.instructions.first().map_or(data.position, |first| first.position);
            self.arrive(Point(block, Stage::Join), &mut flow);
            self.arrive(Point(block, Stage::Body), &mut flow);
            if data.latch.is_some() {
                self.pipes = Pipes::default();
                // From the second iteration on, lanes may be parked at any of the loop's exits.
                flow.pending.extend(&exits[block]);
            }
            if !function.calls.is_empty() {
                self.parked_slots = flow.parked_slots(function);
            }
            self.private_areas = 0;
            last_latch = last_latch.max(data.latch);
            for instruction in &data.instructions {
                self.instruction(instruction);
                if self.listing.lines.len() >= PIECE_LINES
                    && let Some(take_piece) = &mut take_piece
                    && last_latch < Some(block)
                    && self.listing.can_be_cut()
                {
                    take_piece(&mut self.listing);
                }
            }
            self.position = data.position;

            let (test, targets) = match data.exit {
                Exit::End => (None, &[][..]),
                Exit::Jump(_) => (None, data.exit.successors()),
                Exit::Branch { test, .. } => (Some(test), data.exit.successors()),
            };
            for (index, (&target, moves)) in targets.iter().zip(&data.edge_moves).enumerate() {
                // The lanes that are left after the first target all go to the second.
                let test = test.filter(|_| index == 0);
                self.edge_moves(moves, test);
                self.position = data.position;
                if target <= block {
                    let after = Point(block, Stage::AfterLoop);
                    self.goto(test, after.label(flow.first_label), Point(target, Stage::Body).label(flow.first_label));
                    self.arrive(after, &mut flow);
                } else if let Some(point) = parking[block][index] {
                    flow.pending.insert(point);
                    let nearest = *flow.pending.first().expect("a point was just added");
                    self.goto(test, nearest.label(flow.first_label), point.label(flow.first_label));
                }
            }
        }
        self.arrive(end, &mut flow);
    }

    fn edge_moves(&mut self, moves: &[Instruction], test: Option<Test>) {
        for mut instruction in moves.iter().cloned() {
            test.inspect(|&test| instruction.predicate_on(test));
            self.instruction(&instruction);
        }
    }

    /// Places a point's label, and a `join` if lanes may be parked there.
    fn arrive(&mut self, point: Point, flow: &mut Flow) {
        self.listing.place(point.label(flow.first_label));
        if flow.pending.remove(&point) {
            let join = isa::Instruction::branch(Opcode::Join, self.geometry.simd);
            let at = self.listing.lines.len();
            self.push(join);
            let jip =
                flow.pending.first().map_or_else(|| self.listing.label_here(), |next| next.label(flow.first_label));
            self.listing.lines[at].jip = Some(jip);
        }
    }

    fn goto(&mut self, test: Option<Test>, jip: Label, uip: Label) {
        let goto = isa::Instruction::branch(Opcode::Goto, self.geometry.simd);
        let goto = test.map_or(goto, |test| goto.predicated(self.flag(test.flag), test.inverted));
        self.branch(goto, jip, Some(uip));
    }

    pub(super) fn branch(&mut self, instruction: isa::Instruction, jip: Label, uip: Option<Label>) {
        self.push_line(Line { jip: Some(jip), uip, ..Line::new(instruction, self.position.0) });
    }
}

//! Follows a function's operations from selection to their bytes.
//!
//! The stages pass source positions on without reading them, and whatever they add takes the position of the operation
//! that it serves. So the recorder puts a serial number in each operation's position, and reads from the finished
//! code's positions which bytes came of which. Then it puts the real positions back.

use std::collections::BTreeSet;

use xebec_ir::{self as ir, Id, Position};
use xebec_isa::message::Operation;

use super::peak::{self, Place};
use super::{Explanation, Home, LiveValue, Loop, Peak, Role, Run, Trial, Work};
use crate::allocate::Assignment;
use crate::calls::Linkage;
use crate::finish::Code;
use crate::frame::Frame;
use crate::liveness::{Demand, Liveness};
use crate::machine::{Block, Callee, Exit, Function, Op, Space, Step, Varying};

/// An operation as selection left it, or a block's exit.
struct Point {
    block: Block,
    op: Option<Op>,
    /// What its [`Run`]s will say.
    run: Run,
}

pub struct Recorder {
    explanation: Explanation,
    points: Vec<Point>,
    /// The point at the peak.
    peak: usize,
    /// Which varying each of the peak's values is.
    peak_varyings: Vec<Varying>,
    /// The header and the latch of each of the loops.
    loop_blocks: Vec<(Block, Block)>,
    /// For each operation after assignment, the point that it serves and its own work.
    operations: Vec<(usize, Work)>,
}

/// Serial numbers start at 1, since the code that starts a thread has the position 0.
fn serial(index: usize) -> Position {
    Position(index as u32 + 1)
}

fn index_of(Position(serial): Position) -> usize {
    serial as usize - 1
}

impl Recorder {
    /// Starts with a function whose width has been chosen, and which is not yet scheduled.
    #[cold]
    pub fn start(
        source: &ir::Function,
        function: &mut Function,
        (liveness, demand): (&Liveness, &Demand),
        (chosen, trials): (Trial, Vec<Trial>),
        frame: Frame,
        linkage: Option<&Linkage>,
    ) -> Box<Self> {
        let place = Place::of_peak(function, demand);
        let (peak_varyings, values): (_, Vec<LiveValue>) =
            peak::live_values(function, liveness, place).into_iter().unzip();
        debug_assert_eq!(values.len() as u32, demand.peak());
        let loop_blocks: Vec<_> =
            function.blocks.iter().filter_map(|(header, data)| Some((header, data.latch?))).collect();
        let explanation = Explanation {
            function: source.name.clone(),
            role: linkage.map_or(Role::Kernel, |linkage| linkage.role),
            callees: linkage.map_or(Vec::new(), |linkage| callees(function, linkage.module)),
            calls_by_pointer: function.calls.iter().any(|call| call.callee == Callee::Pointer),
            size: 0,
            chosen,
            trials,
            spill_bytes: 0,
            frame: (frame.home, frame.bytes),
            runs: Vec::new(),
            loops: loop_blocks.iter().map(|&(header, latch)| describe_loop(function, header, latch)).collect(),
            peak: Peak { offset: 0, position: place.position(function), values },
        };
        let points = number_points(function, liveness, demand, frame.home);
        let peak = index_of(place.position(function));
        Box::new(Self { explanation, points, peak, peak_varyings, loop_blocks, operations: Vec::new() })
    }

    /// Measures what is live in the new order.
    #[cold]
    pub fn scheduled(&mut self, function: &Function, demand: &Demand) {
        for (block, data) in function.blocks.iter() {
            for (instruction, &live) in data.instructions.iter().zip(&demand.at[block]) {
                self.points[index_of(instruction.position)].run.live = live;
            }
        }
    }

    /// What a serial number stands for, until the function has been [assigned](Self::assigned).
    pub fn real_position(&self, serial: Position) -> Position {
        self.points[index_of(serial)].run.position
    }

    /// Numbers the operations again, to tell the spill code from the operations that it serves.
    #[cold]
    pub fn assigned(&mut self, function: &mut Function, assignment: &Assignment, spill_bytes: u32) {
        self.explanation.spill_bytes = spill_bytes;
        for (value, &varying) in self.explanation.peak.values.iter_mut().zip(&self.peak_varyings) {
            value.is_spilled = assignment.memory[varying].is_some();
        }
        for data in function.blocks.values_mut() {
            let instructions = data.instructions.iter_mut().chain(data.edge_moves.iter_mut().flatten());
            let operations = instructions.map(|instruction| (Some(instruction.op), &mut instruction.position));
            for (op, position) in operations.chain([(None, &mut data.position)]) {
                let point = &self.points[index_of(*position)];
                let work = match op {
                    _ if op == point.op => point.run.work,
                    Some(Op::Fill { .. }) => Work::Fill,
                    Some(Op::Access(access)) if access.operation == Operation::Load => Work::Fill,
                    Some(Op::Spill { .. } | Op::Access(_)) => Work::Spill,
                    _ => Work::Other,
                };
                self.operations.push((index_of(*position), work));
                *position = serial(self.operations.len() - 1);
            }
        }
    }

    /// Reads where everything went, and leaves the code with the positions that it would have had without us.
    #[cold]
    pub fn finish(self, code: &mut Code) -> Box<Explanation> {
        let Self { mut explanation, points, peak, loop_blocks, operations, .. } = self;
        // The block that each run is in. Blocks are in the order of the code.
        let mut blocks = Vec::new();
        let mut peak_offset = None;
        for (offset, position) in &mut code.positions {
            let mut run = Run { offset: *offset, position: Position::default(), work: Work::Other, demand: 0, live: 0 };
            let mut block = None;
            if *position != 0 {
                let (point, work) = operations[index_of(Position(*position))];
                (run, block) = (Run { offset: *offset, work, ..points[point].run }, Some(points[point].block));
                // The operation itself, rather than the spill code around it.
                if point == peak && (peak_offset.is_none() || work == points[point].run.work) {
                    peak_offset = Some(*offset);
                }
            }
            *position = run.position.0;
            explanation.runs.push(run);
            blocks.push(block);
        }
        code.positions.dedup_by_key(|run| run.1);

        explanation.size = code.length as u32;
        let start_of = |block: Block| {
            let run = explanation.runs.get(blocks.partition_point(|&other| other < Some(block)));
            run.map_or(explanation.size, |run| run.offset)
        };
        for (found, (header, latch)) in explanation.loops.iter_mut().zip(loop_blocks) {
            found.code = start_of(header)..start_of(Block::new(latch.index() + 1));
        }
        // An exit that falls through has no code.
        explanation.peak.offset = peak_offset.unwrap_or_else(|| start_of(points[peak].block));
        Box::new(explanation)
    }
}

fn number_points(function: &mut Function, liveness: &Liveness, demand: &Demand, home: Home) -> Vec<Point> {
    let mut points = Vec::new();
    for block in function.blocks.ids() {
        let leaving = liveness.live_out(function, block).collect::<BTreeSet<_>>().len() as u32;
        let mut add = |op, work, demand, position: &mut Position| {
            let position = std::mem::replace(position, serial(points.len()));
            points.push(Point { block, op, run: Run { offset: 0, position, work, demand, live: demand } });
        };
        let data = &mut function.blocks[block];
        for (instruction, &demand) in data.instructions.iter_mut().zip(&demand.at[block]) {
            add(Some(instruction.op), work_of(instruction.op, home), demand, &mut instruction.position);
        }
        let diverges = matches!(data.exit, Exit::Branch { uniform: false, .. });
        add(None, if diverges { Work::Divergence } else { Work::Other }, leaving, &mut data.position);
    }
    points
}

fn work_of(op: Op, home: Home) -> Work {
    match op {
        Op::Access(access) => match access.space {
            Space::GENERAL_STATE => Work::Other,
            Space::Flat | Space::Binding(_) => Work::Global,
            Space::Local => Work::Local,
            Space::Private => Work::Private,
            Space::Scratch if home == Home::Scratch => Work::Private,
            Space::Scratch => Work::Call,
        },
        Op::Tile(_) => Work::Global,
        Op::Image(..) => Work::Image,
        Op::Fence(_) | Op::Barrier { .. } => Work::Barrier,
        Op::Linkage(Step::Call(_)) => Work::Call,
        _ => Work::Other,
    }
}

/// Its code is not known yet.
fn describe_loop(function: &Function, header: Block, latch: Block) -> Loop {
    let leaves_apart = |index: usize| match function.blocks[Block::new(index)].exit {
        Exit::Branch { uniform: false, targets, .. } => targets.iter().any(|to| !(header..=latch).contains(to)),
        _ => false,
    };
    let diverges = (header.index()..=latch.index()).any(leaves_apart);
    Loop { code: 0..0, position: function.blocks[latch].position, diverges }
}

fn callees(function: &Function, module: &ir::Module) -> Vec<String> {
    let direct = function.calls.iter().filter_map(|call| match call.callee {
        Callee::Subroutine(id, _) | Callee::Stack(id) => Some(id),
        Callee::Pointer => None,
    });
    direct.collect::<BTreeSet<_>>().into_iter().map(|id| module.functions[id].name.clone()).collect()
}

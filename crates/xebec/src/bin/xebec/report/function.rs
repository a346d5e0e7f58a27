//! One function on the page: its instructions, its loops, its costliest lines and what is live at its peak.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Serialize, Serializer};
use xebec_codegen::explain::{Explanation, Origin, Role, Work};

use super::tables::{Line, Tables};

#[derive(Serialize)]
pub struct FunctionView {
    pub name: String,
    /// How it is entered.
    role: &'static str,
    callees: Vec<String>,
    calls_by_pointer: bool,
    pub simd: u8,
    pub demand: u32,
    pub budget: u32,
    pub spill_bytes: u32,
    pub rows: Vec<Row>,
    pub loops: Vec<LoopView>,
    /// Those with the most instructions first.
    pub lines: Vec<(Line, Tally)>,
    pub peak: PeakView,
}

/// One instruction. A kernel can have very many, so it is written as an array.
pub struct Row {
    /// Bytes from the start of the kernel's code.
    offset: u32,
    /// An index into the page's texts.
    text: u32,
    pub line: Option<Line>,
    /// `Other` for all but the messages and the branch that do the work.
    pub work: Work,
    demand: u32,
    live: u32,
    /// How many loops it is in.
    pub depth: u32,
}

/// What some instructions come to.
#[derive(Default, Serialize)]
pub struct Tally {
    pub instructions: u32,
    /// Accesses to memory and images, apart from those for spills and calls.
    accesses: u32,
    /// Stores and loads of spilled values.
    spills: u32,
    /// The most loops that any is in.
    depth: u32,
}

#[derive(Serialize)]
pub struct LoopView {
    pub rows: Range<usize>,
    line: Option<Line>,
    pub diverges: bool,
    /// How many loops are around it.
    nesting: u32,
    tally: Tally,
}

#[derive(Serialize)]
pub struct PeakView {
    pub row: usize,
    pub line: Option<Line>,
    /// The largest first.
    pub groups: Vec<ValueGroup>,
}

/// The live values that one line makes in one way.
#[derive(Serialize)]
pub struct ValueGroup {
    pub count: u32,
    spilled: u32,
    origin: &'static str,
    pub made: Option<Line>,
    /// Where they are read next.
    read: BTreeSet<Line>,
}

impl FunctionView {
    /// `instructions` are the offset and the text of each in the kernel's code, where the function's starts at `start`.
    pub fn new(start: u32, found: &Explanation, instructions: &[(u32, String)], tables: &mut Tables) -> Self {
        let index_of = |offset: u32| instructions.partition_point(|instruction| instruction.0 < start + offset);
        let row_of = |offset: u32| index_of(offset) - index_of(0);
        let row = |(offset, text): &(u32, String)| {
            let run = found.runs[found.runs.partition_point(|run| start + run.offset <= *offset) - 1];
            let opcode = if run.work == Work::Divergence { " goto " } else { " send." };
            let work = if text.contains(opcode) { run.work } else { Work::Other };
            let (text, line) = (tables.text(text), tables.line(run.position));
            Row { offset: *offset, text, line, work, demand: run.demand, live: run.live, depth: 0 }
        };
        let mut rows: Vec<Row> = instructions[index_of(0)..index_of(found.size)].iter().map(row).collect();

        let mut loops = Vec::new();
        for each in &found.loops {
            let range = row_of(each.code.start)..row_of(each.code.end);
            let nesting = rows[range.start].depth;
            rows[range.clone()].iter_mut().for_each(|row| row.depth += 1);
            let tally = rows[range.clone()].iter().fold(Tally::default(), Tally::with);
            loops.push(LoopView {
                rows: range,
                line: tables.line(each.position),
                diverges: each.diverges,
                nesting,
                tally,
            });
        }
        let peak = PeakView {
            row: row_of(found.peak.offset),
            line: tables.line(found.peak.position),
            groups: value_groups(found, tables),
        };
        Self {
            name: found.function.clone(),
            role: match found.role {
                Role::Kernel => "kernel",
                Role::Subroutine => "subroutine",
                Role::StackFunction => "stack call",
            },
            callees: found.callees.clone(),
            calls_by_pointer: found.calls_by_pointer,
            simd: found.chosen.simd,
            demand: found.chosen.demand,
            budget: found.chosen.budget,
            spill_bytes: found.spill_bytes,
            lines: tally_lines(&rows),
            rows,
            loops,
            peak,
        }
    }
}

impl Tally {
    fn with(self, row: &Row) -> Self {
        let is_access = matches!(row.work, Work::Global | Work::Local | Work::Private | Work::Image);
        Self {
            instructions: self.instructions + 1,
            accesses: self.accesses + u32::from(is_access),
            spills: self.spills + u32::from(matches!(row.work, Work::Spill | Work::Fill)),
            depth: self.depth.max(row.depth),
        }
    }
}

fn tally_lines(rows: &[Row]) -> Vec<(Line, Tally)> {
    let mut lines: BTreeMap<Line, Tally> = BTreeMap::new();
    for (line, row) in rows.iter().filter_map(|row| Some((row.line?, row))) {
        let tally = lines.entry(line).or_default();
        *tally = std::mem::take(tally).with(row);
    }
    let mut lines: Vec<_> = lines.into_iter().collect();
    lines.sort_by_key(|(_, tally)| Reverse(tally.instructions));
    lines
}

fn value_groups(found: &Explanation, tables: &mut Tables) -> Vec<ValueGroup> {
    let mut groups = BTreeMap::new();
    for value in &found.peak.values {
        let origin = match value.origin {
            Origin::Computed => "computed",
            Origin::Loaded => "loaded",
            Origin::Received => "passed",
            Origin::Carried => "loop-carried",
            Origin::Merged => "merged",
        };
        let made = tables.line(value.made);
        let new = ValueGroup { count: 0, spilled: 0, origin, made, read: BTreeSet::new() };
        let group = groups.entry((made, value.origin)).or_insert(new);
        group.count += 1;
        group.spilled += u32::from(value.is_spilled);
        group.read.extend(tables.line(value.read));
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| Reverse(group.count));
    groups
}

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let work = match self.work {
            Work::Other => "",
            Work::Global | Work::Local | Work::Private | Work::Image => "access",
            Work::Barrier => "barrier",
            Work::Call => "save",
            Work::Spill => "spill",
            Work::Fill => "fill",
            Work::Divergence => "diverges",
        };
        (self.offset, self.text, self.line, work, self.demand, self.live).serialize(serializer)
    }
}

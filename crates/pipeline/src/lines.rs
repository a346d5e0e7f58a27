//! From the code generator's source positions to the container's line table.

use xebec_ir::{Location, Module, Position};
use xebec_zebin::{LineTable, Place, Program, Section, Sequence};

use crate::function_name;

/// Where the code of one kernel's section came from.
#[derive(Debug)]
pub struct Positions {
    /// The byte offset at which each run of one position starts. Each function starts one.
    pub runs: Vec<(u32, Position)>,
    /// The bytes before the padding.
    pub length: u32,
}

/// A sequence for each function that has a line. `positions` are in the order of the program's kernels.
#[cold]
pub fn line_table(program: &Program, positions: &[Positions], sources: &Module) -> LineTable {
    let mut functions = vec![Vec::new(); program.kernels.len()];
    for symbol in &program.symbols {
        if let Section::Text(index) = symbol.section {
            let code = symbol.offset as u32..(symbol.offset + symbol.size) as u32;
            functions[index].push((function_name(symbol, &program.kernels[index]), code));
        }
    }
    let mut table = LineTable { files: sources.files.clone(), sequences: Vec::new() };
    for (kernel, (mut functions, Positions { runs, length })) in functions.into_iter().zip(positions).enumerate() {
        functions.sort_by_key(|(_, code)| code.start);
        let own = 0..functions.first().map_or(*length, |(_, code)| code.start);
        for (name, code) in [(program.kernels[kernel].name.as_str(), own)].into_iter().chain(functions) {
            let [first, end] = [code.start, code.end].map(|offset| runs.partition_point(|run| run.0 < offset));
            let row = |&(offset, position): &(u32, Position)| (offset, sources.location(position).map(place));
            let mut rows: Vec<_> = runs[first..end].iter().map(row).collect();
            rows.dedup_by_key(|row| row.1);
            if rows.iter().any(|row| row.1.is_some()) {
                table.sequences.push(Sequence { kernel, function: name.into(), code, rows });
            }
        }
    }
    table
}

fn place(Location { file, line, column }: Location) -> Place {
    Place { file, line, column }
}

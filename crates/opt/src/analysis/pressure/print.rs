//! The text of `--print pressure`.

use std::fmt::Write;

use xebec_ir::{Function, Module};

use crate::Settings;
use crate::analysis::labels::{block_label, instruction_label};
use crate::analysis::register_file::Dwords;
use crate::analysis::uniformity::Uniformity;
use crate::pass::Printer;

use super::Pressure;

pub const PRINTER: Printer = Printer {
    name: "pressure",
    summary: "The live bytes and registers at each instruction, at the SIMD width that fits",
    print,
};

fn print(function: &Function, module: &Module, settings: &Settings) -> String {
    let (dominators, loops) = function.control_flow();
    let uniformity = Uniformity::new(function, &dominators, &loops);
    let pressure = Pressure::new(function, &module.aggregates, &dominators, &loops, &uniformity);
    let file = &settings.registers;
    let widths = match file.widths_for(function) {
        Ok(widths) => widths,
        Err(required) => return format!("the target has no SIMD width of {required}\n"),
    };
    let simd = widths.iter().copied().rfind(|&simd| pressure.fits(file, simd)).unwrap_or(widths[0]);
    let figures = |live: Dwords| {
        let (bytes, registers) = (live.bytes(simd), live.registers(file, simd));
        format!("{bytes} bytes, {registers} registers ({} varying, {} uniform)", live.varying, live.uniform)
    };
    let budget = pressure.budget(file, simd);
    let mut text = format!("SIMD{simd}: peak {}; room for {budget} varying\n", figures(pressure.peak));
    for &block in function.layout.iter().filter(|&&block| dominators.is_reachable(block)) {
        writeln!(text, "{}:", block_label(function, block)).expect("a string takes any text");
        let instructions = function[block].instructions.iter().enumerate();
        let labels = instructions.map(|(place, &value)| instruction_label(function, value, place));
        for (label, point) in labels.chain(["end".into()]).zip(pressure.points[block].clone()) {
            writeln!(text, "  {label}: {}", figures(pressure.at[point as usize])).expect("a string takes any text");
        }
    }
    text
}

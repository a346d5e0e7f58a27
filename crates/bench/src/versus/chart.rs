//! `chart`: the README's picture, drawn from a saved run of the benchmark.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use html_escape::encode_text;

use super::report::Report;

const WIDTH: f64 = 760.0;
const ROW: f64 = 20.0;
/// Where bars start, and the length of the longest.
const LEFT: f64 = 150.0;
const LONGEST: f64 = 300.0;
/// The picture has a background of its own, so it reads the same on a dark page.
const STYLE: &str = "text{font:12px sans-serif;fill:#1f2328}.title{font-weight:bold}.label{text-anchor:end}\
    .note{fill:#59636e}.ahead{fill:#2f74c0}.behind{fill:#d9822b}line{stroke:#1f2328;stroke-dasharray:3}";

#[derive(Args)]
pub struct Arguments {
    /// What `versus --json` wrote
    figures: PathBuf,
    /// The SVG file to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
}

struct Bar {
    label: String,
    ratio: f64,
    /// Whether the ratio is in our favour.
    is_ahead: bool,
    note: String,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { figures, output } = arguments;
    ensure!(!xebec_pipeline::is_same_destination(figures, output), "the output would replace the figures");
    let report = Report::read(figures)?;
    let times = report.parts().into_iter().filter_map(|part| {
        let gains = part.gains(|cost| cost.cpu_seconds);
        let (ratio, (name, worst)) = (gains.mean()?, gains.least()?);
        let label = format!("{} ({})", part.title, gains.iter().count());
        Some(Bar { label, ratio, is_ahead: ratio >= 1.0, note: format!("worst {worst:.0}×, {name}") })
    });
    let times: Vec<Bar> = times.collect();
    ensure!(!times.is_empty(), "{} has no times; save a run without --quick", figures.display());
    let cycles = report.part(None).executed_ratios(|run| run.cycles);
    let cycles = cycles.iter().chain(cycles.mean().map(|mean| ("geometric mean", mean)));
    let cycles =
        cycles.map(|(name, ratio)| Bar { label: name.into(), ratio, is_ahead: ratio <= 1.0, note: String::new() });

    let mut picture = Picture::default();
    picture.panel(
        "CPU time to compile, ocloc's over Xebec's: geometric mean of programs (longer is better)",
        &times,
        0,
    );
    let title = "Estimated cycles on the simulator, Xebec's code over IGC's (shorter is better)";
    picture.panel(title, &cycles.collect::<Vec<_>>(), 2);
    std::fs::write(output, picture.svg()).with_context(|| format!("writing {}", output.display()))
}

#[derive(Default)]
struct Picture {
    body: String,
    /// The top of the next row.
    top: f64,
}

impl Picture {
    /// Bars from zero, with a line where the compilers are equal.
    fn panel(&mut self, title: &str, bars: &[Bar], decimals: usize) {
        if bars.is_empty() {
            return;
        }
        self.top += ROW / 2.0;
        self.text("title", 12.0, title);
        self.top += ROW * 1.2;
        let (first, scale) = (self.top, LONGEST / bars.iter().map(|bar| bar.ratio).fold(1.0, f64::max));
        for Bar { label, ratio, is_ahead, note } in bars {
            let (class, top, length) = (if *is_ahead { "ahead" } else { "behind" }, self.top + 3.0, ratio * scale);
            _ = writeln!(self.body, r#"<rect class="{class}" x="{LEFT}" y="{top}" width="{length:.1}" height="14"/>"#);
            self.text("label", LEFT - 8.0, label);
            self.text("value", LEFT + length.max(scale) + 6.0, &format!("{ratio:.decimals$}×"));
            if !note.is_empty() {
                self.text("note", LEFT + LONGEST + 50.0, note);
            }
            self.top += ROW;
        }
        _ = writeln!(self.body, r#"<line x1="{0:.1}" x2="{0:.1}" y1="{first}" y2="{1}"/>"#, LEFT + scale, self.top);
    }

    fn text(&mut self, class: &str, left: f64, text: &str) {
        let (baseline, text) = (self.top + 14.0, encode_text(text));
        _ = writeln!(self.body, r#"<text class="{class}" x="{left:.1}" y="{baseline}">{text}</text>"#);
    }

    fn svg(&self) -> String {
        let (height, body) = (self.top + ROW / 2.0, &self.body);
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img">
<title>Xebec beside Intel's compiler</title>
<style>{STYLE}</style>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
{body}</svg>
"##
        )
    }
}

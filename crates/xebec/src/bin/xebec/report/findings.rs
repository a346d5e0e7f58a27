//! The few sentences at the top of a kernel's page: what may make it slow, the worst first.

use serde::Serialize;
use xebec_codegen::explain::{Explanation, Home, Work};
use xebec_isa::Target;
use xebec_zebin::Kernel;

use super::function::{FunctionView, Row};
use super::tables::Line;
use super::widths;

/// A line is singled out if it makes this many instructions, and one part in so many of the kernel's.
const COSTLY_INSTRUCTIONS: u32 = 200;
const COSTLY_PARTS: u32 = 3;
/// How the names of the functions that compute on `double` start.
const DOUBLE_LIBRARY: &str = "xebec.double.";
/// Work-groups of this size are common, so local memory is mentioned if they could not fill a subslice.
const COMMON_GROUP: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Bad,
    Costly,
    Plain,
}

#[derive(Serialize)]
pub struct Finding {
    level: Level,
    title: String,
    /// The page shows what is between backticks as code.
    text: String,
    links: Vec<Link>,
}

/// Something to look at. The page writes its source line after the label.
#[derive(Serialize)]
struct Link {
    label: String,
    /// An index into the kernel's functions.
    function: usize,
    /// One of its instructions, unless the whole line is meant.
    row: Option<usize>,
    line: Option<Line>,
}

pub struct Subject<'a> {
    pub kernel: &'a Kernel,
    /// That of the kernel's own code. The section of shared functions has none.
    pub own: Option<&'a Explanation>,
    pub functions: &'a [FunctionView],
    pub target: &'a Target,
}

/// So many of a thing whose plural ends in "s".
fn some(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

impl Finding {
    fn new(level: Level, title: impl Into<String>, text: String) -> Self {
        Self { level, title: title.into(), text, links: Vec::new() }
    }

    fn with(mut self, link: Option<Link>) -> Self {
        self.links.extend(link);
        self
    }
}

impl Subject<'_> {
    pub fn findings(&self) -> Vec<Finding> {
        let all = [
            Some(self.spills()),
            self.width(),
            self.register_file(),
            self.private_variables(),
            self.local_memory(),
            self.calls(),
            self.doubles(),
            self.costly_line(),
            self.divergence(),
            self.messages(),
        ];
        let mut findings: Vec<Finding> = all.into_iter().flatten().collect();
        findings.sort_by_key(|finding| finding.level);
        findings
    }

    fn rows(&self, works: &'static [Work]) -> impl Iterator<Item = &Row> {
        self.functions.iter().flat_map(|function| &function.rows).filter(|row| works.contains(&row.work))
    }

    fn count(&self, works: &'static [Work]) -> usize {
        self.rows(works).count()
    }

    /// The end of a sentence about some instructions.
    fn in_loops(&self, works: &'static [Work]) -> String {
        match self.rows(works).filter(|row| row.depth > 0).count() {
            0 => String::new(),
            count if count == self.count(works) => " in a loop".into(),
            count => format!(", {count} of them in a loop"),
        }
    }

    /// The first instruction that does some work, of those in the most loops.
    fn link_to(&self, works: &[Work]) -> Option<Link> {
        let rows =
            self.functions.iter().enumerate().flat_map(|(function, view)| {
                view.rows.iter().enumerate().map(move |(index, row)| (function, index, row))
            });
        let found = rows.filter(|(.., row)| works.contains(&row.work)).rev().max_by_key(|(.., row)| row.depth);
        found.map(|(function, index, row)| Link {
            label: "One is at".into(),
            function,
            row: Some(index),
            line: row.line,
        })
    }

    fn spills(&self) -> Finding {
        let worst = self.functions.iter().enumerate().rev().max_by_key(|(_, function)| function.spill_bytes);
        let Some((index, worst)) = worst.filter(|(_, function)| function.spill_bytes > 0) else {
            return Finding::new(Level::Plain, "No spills", "Every value stays in registers.".into());
        };
        let FunctionView { name, simd, demand, budget, peak, .. } = worst;
        let title = format!("Spills {} bytes", worst.spill_bytes);
        let place = if self.functions.len() > 1 { format!(" in `{name}`") } else { String::new() };
        let (stores, loads) = (some(self.count(&[Work::Spill]), "store"), some(self.count(&[Work::Fill]), "load"));
        let cost = format!("That takes {stores} and {loads}{}.", self.in_loops(&[Work::Spill, Work::Fill]));
        if demand <= budget {
            let text = format!("The values that all lanes share do not fit{place}. {cost}");
            return Finding::new(Level::Bad, title, text).with(self.link_to(&[Work::Spill, Work::Fill]));
        }
        let mut text = format!("{demand} values are live at once{place}, and {budget} fit at SIMD{simd}. {cost}");
        text.extend(self.own.into_iter().flat_map(|own| widths::remedies(own, *demand, index > 0)));
        let at_peak = Link { label: "The peak is at".into(), function: index, row: Some(peak.row), line: peak.line };
        let largest = peak.groups.first().filter(|group| group.count > 1 && group.made.is_some()).map(|group| {
            let label = format!("{} of its values are made at", group.count);
            Link { label, function: index, row: None, line: group.made }
        });
        Finding::new(Level::Bad, title, text).with(Some(at_peak)).with(largest)
    }

    fn width(&self) -> Option<Finding> {
        let own = self.own?;
        let simd = own.chosen.simd;
        let is_forced_narrow = own.trials.iter().any(|trial| trial.simd > simd && trial.obstacle.is_none());
        let level = if is_forced_narrow && simd == self.target.simd_widths[0] { Level::Costly } else { Level::Plain };
        Some(Finding::new(level, format!("SIMD{simd}"), widths::width_reason(own)))
    }

    fn register_file(&self) -> Option<Finding> {
        let count = self.own?.chosen.register_count;
        let level = if count > self.target.register_count { Level::Costly } else { Level::Plain };
        Some(Finding::new(level, format!("{count} registers"), widths::file_reason(self.own?, self.target)))
    }

    fn private_variables(&self) -> Option<Finding> {
        let (home, bytes) = Some(self.own?.frame).filter(|frame| frame.1 > 0)?;
        if self.kernel.execution_env.has_stack_calls {
            let text = format!("Each work-item has {bytes} bytes in global memory for its private variables.");
            return Some(Finding::new(Level::Plain, "Stack", text));
        }
        if matches!(home, Home::Registers | Home::SharedRegisters) {
            let text = format!("{bytes} bytes of private variables are in registers, so fewer values fit.");
            return Some(Finding::new(Level::Plain, "Private array", text));
        }
        let mut text = format!("{bytes} bytes of each work-item's variables are in memory.");
        text += " An array goes there if it is indexed by a variable, or passed to a call.";
        if let count @ 1.. = self.count(&[Work::Private]) {
            text += &format!(" That takes {}{}.", some(count, "message"), self.in_loops(&[Work::Private]));
        }
        Some(Finding::new(Level::Costly, "Private memory", text).with(self.link_to(&[Work::Private])))
    }

    fn local_memory(&self) -> Option<Finding> {
        let (environment, target) = (&self.kernel.execution_env, self.target);
        let (bytes, simd) = (environment.slm_size, environment.simd_size);
        let groups = target.timing.subslice_local_bytes.checked_div(bytes)?.max(1);
        let room = target.eus_per_subslice * target.threads_per_eu * target.register_count / environment.grf_count;
        let required = environment.required_work_group_size.map(|sides| sides.into_iter().fold(1, u32::saturating_mul));
        let threads = groups.saturating_mul(required.unwrap_or(COMMON_GROUP).div_ceil(simd));
        let start =
            format!("With {bytes} bytes for each, a subslice holds at most {}", some(groups as usize, "work-group"));
        let (level, text) = match required {
            _ if threads >= room => return None,
            Some(_) => (Level::Costly, format!("{start}: {threads} of its {room} threads.")),
            None => {
                let items = room.div_ceil(groups) * simd;
                (Level::Plain, format!("{start}. To fill its {room} threads, each needs {items} work-items."))
            }
        };
        Some(Finding::new(level, "Local memory", text))
    }

    fn calls(&self) -> Option<Finding> {
        let count = Some(self.count(&[Work::Call])).filter(|&count| count > 0)?;
        let (messages, in_loops) = (some(count, "message"), self.in_loops(&[Work::Call]));
        let text = format!("Calls save registers or pass values in memory, with {messages}{in_loops}.");
        Some(Finding::new(Level::Costly, "Calls", text).with(self.link_to(&[Work::Call])))
    }

    fn doubles(&self) -> Option<Finding> {
        let library = self.functions.iter().filter(|function| function.name.starts_with(DOUBLE_LIBRARY));
        let count = library.map(|function| function.rows.len()).reduce(|sum, count| sum + count)?;
        let text = match self.target.has_float64 {
            true => format!("The library's functions for it take {count} instructions."),
            false => format!(
                "{} has no arithmetic for it. The functions that do the work take {count} instructions.",
                self.target.name
            ),
        };
        Some(Finding::new(Level::Costly, "double", text))
    }

    fn costly_line(&self) -> Option<Finding> {
        let all = self.functions.iter().map(|function| function.rows.len() as u32).sum::<u32>();
        let firsts = self.functions.iter().enumerate().filter_map(|(index, it)| Some((index, it.lines.first()?)));
        let (index, (line, tally)) = firsts.max_by_key(|(_, (_, tally))| tally.instructions)?;
        let count = Some(tally.instructions).filter(|&count| count >= COSTLY_INSTRUCTIONS.max(all / COSTLY_PARTS))?;
        let label = format!("{count} of the {all} instructions come from");
        let link = Link { label, function: index, row: None, line: Some(*line) };
        Some(Finding::new(Level::Plain, "One large line", String::new()).with(Some(link)))
    }

    fn divergence(&self) -> Option<Finding> {
        let count = Some(self.count(&[Work::Divergence])).filter(|&count| count > 0)?;
        let branches = if count == 1 { "1 branch".into() } else { format!("{count} branches") };
        let mut text = format!("Lanes may disagree at {branches}, and the thread then runs both ways.");
        let loops = self.functions.iter().flat_map(|function| &function.loops).filter(|each| each.diverges).count();
        if loops > 0 {
            text += &format!(" It stays in {} until its last lane is done.", some(loops, "loop"));
        }
        Some(Finding::new(Level::Plain, "Divergence", text).with(self.link_to(&[Work::Divergence])))
    }

    fn messages(&self) -> Option<Finding> {
        let kinds: [(&[Work], _); 4] = [
            (&[Work::Global], "to global memory"),
            (&[Work::Local], "to local memory"),
            (&[Work::Image], "to images"),
            (&[Work::Barrier], "for barriers and fences"),
        ];
        let counted = kinds.into_iter().filter(|(works, _)| self.count(works) > 0);
        let parts: Vec<_> =
            counted.map(|(works, what)| format!("{} {what}{}", self.count(works), self.in_loops(works))).collect();
        (!parts.is_empty()).then(|| Finding::new(Level::Plain, "Messages", parts.join("; ") + "."))
    }
}

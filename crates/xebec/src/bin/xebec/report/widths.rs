//! Why a kernel has its width and its register file, as a table and in words.

use serde::Serialize;
use xebec_codegen::explain::{Basis, Explanation, Obstacle, Trial};
use xebec_isa::Target;

#[derive(Serialize)]
pub struct TrialView {
    registers: u32,
    simd: u8,
    demand: u32,
    budget: u32,
    /// The registers that one value takes.
    value_registers: u32,
    /// Those that the uniforms and the private variables take, if the figures are exact.
    other_registers: Option<u32>,
    /// If they are an estimate, the function that they are of.
    estimated_for: Option<String>,
    is_chosen: bool,
    /// What rules it out.
    obstacle: Option<&'static str>,
}

impl TrialView {
    pub fn new(trial: &Trial, kernel: &Explanation, target: &Target) -> Self {
        let Trial { register_count, simd, demand, budget, ref basis, obstacle } = *trial;
        let (other_registers, estimated_for) = match basis {
            Basis::Code { uniforms, frame } => (Some(uniforms + frame), None),
            Basis::Estimate(function) => (None, Some(function.clone())),
        };
        let is_chosen = (register_count, simd) == (kernel.chosen.register_count, kernel.chosen.simd);
        Self {
            registers: register_count,
            simd,
            demand,
            budget,
            value_registers: target.registers_for(4 * u32::from(simd)),
            other_registers,
            estimated_for,
            is_chosen,
            obstacle: obstacle.filter(|_| !is_chosen).map(clause),
        }
    }
}

fn clause(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::RequiredWidth => "the kernel requires its width",
        Obstacle::RequestedWidth => "the options set the width",
        Obstacle::RequestedFile => "not asked for",
        Obstacle::SmallGroup => "the work-group is too small to fill it",
        Obstacle::LargeGroup => "the work-group would not fit in a subslice",
        Obstacle::PrivateVariables => "the private variables are too large",
        Obstacle::Parameters => "the parameters take too many registers",
        Obstacle::Calls => "a kernel with calls or a stack gets it only on request",
        Obstacle::Arguments => "a call would pass arguments in memory",
        Obstacle::PointerCalls => "a call through a pointer sets the width",
        Obstacle::Stack => "a kernel with a stack cannot have it",
    }
}

fn fits(trial: &Trial) -> bool {
    trial.demand <= trial.budget
}

/// Why the kernel is no wider.
pub fn width_reason(kernel: &Explanation) -> String {
    let Trial { register_count, simd, demand, budget, .. } = kernel.chosen;
    let in_file = || kernel.trials.iter().filter(|trial| trial.register_count == register_count);
    if in_file().any(|trial| trial.obstacle == Some(Obstacle::RequiredWidth)) {
        return "The kernel requires it, by `intel_reqd_sub_group_size`.".into();
    }
    if in_file().any(|trial| trial.obstacle == Some(Obstacle::RequestedWidth)) {
        return "The options ask for it.".into();
    }
    match in_file().find(|trial| trial.simd > simd) {
        None if demand <= budget => {
            format!("It is the widest. At most {demand} values are live at once, and {budget} fit.")
        }
        None => "No narrower width is allowed.".into(),
        Some(&Trial { simd: wider, obstacle: Some(obstacle), .. }) => {
            format!("SIMD{wider} is ruled out: {}.", clause(obstacle))
        }
        Some(_) if demand > budget && !in_file().any(|trial| trial.obstacle.is_none() && fits(trial)) => {
            "No width is free of spills, and the narrowest has the fewest.".into()
        }
        Some(Trial { simd: wider, demand, budget, basis: Basis::Estimate(function), .. }) => {
            format!(
                "SIMD{wider} is expected to spill: about {demand} values are live in `{function}`, and {budget} fit."
            )
        }
        Some(Trial { simd: wider, demand, budget, .. }) => {
            format!("SIMD{wider} would spill: {demand} values are live at once, and {budget} would fit.")
        }
    }
}

/// Why the kernel has its register file, and what that means for the threads.
pub fn file_reason(kernel: &Explanation, target: &Target) -> String {
    let count = kernel.chosen.register_count;
    let (usual, threads) = (target.threads_per_eu, target.threads_per_eu * target.register_count / count);
    if count == target.register_count {
        return match target.large_register_count {
            Some(_) => format!("The usual file, with which an EU holds {threads} threads."),
            None => format!("The only file that {} has. An EU holds {threads} threads.", target.name),
        };
    }
    let is_automatic = kernel.trials.iter().any(|trial| trial.register_count < count && trial.obstacle.is_none());
    let cause = if is_automatic { "The usual file would spill at every width" } else { "The options ask for them" };
    format!("{cause}. An EU then holds {threads} threads in place of {usual}, so it hides less latency.")
}

/// A sentence for each choice that the user can make, and with which so many values are expected to fit. A callee gains
/// no room in the large file.
pub fn remedies(kernel: &Explanation, demand: u32, is_callee: bool) -> impl Iterator<Item = String> {
    let Trial { register_count: count, simd: width, .. } = kernel.chosen;
    let fitting = || kernel.trials.iter().rev().filter(move |trial| fits(trial) && demand <= trial.budget);
    let narrower = fitting().find(|trial| {
        let is_possible = matches!(trial.obstacle, None | Some(Obstacle::RequiredWidth | Obstacle::RequestedWidth));
        is_possible && trial.register_count == count && trial.simd < width
    });
    let larger = fitting().find(|trial| {
        matches!(trial.obstacle, None | Some(Obstacle::RequestedFile)) && trial.register_count > count && !is_callee
    });
    let narrower = narrower.map(|Trial { simd, budget, .. }| format!(" At SIMD{simd}, {budget} would fit."));
    let larger = larger.map(|Trial { register_count, simd, budget, .. }| {
        format!(" With `-cl-intel-{register_count}-GRF-per-thread`, {budget} would fit at SIMD{simd}.")
    });
    narrower.into_iter().chain(larger)
}

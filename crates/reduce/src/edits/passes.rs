//! Lets the optimiser do what takes many steps at once, such as turning a variable into values.
//!
//! If one of these passes is at fault, its result no longer fails, and is dropped like any other.

use xebec_ir::Module;
use xebec_opt::CallPolicy;
use xebec_pipeline::{Error, Options, guard, optimizer_settings};

use super::Sites;

const RECIPES: [&[&str]; 5] = [
    &["simplify"],
    &["simplify-cfg"],
    &["split-aggregates", "promote-private"],
    &["promote-private", "inline", "promote-private"],
    &["expand-thin-builtins", "infer-address-spaces", "lower-block-copies", "promote-private", "simplify"],
];

pub fn run_passes(module: &mut Module, sites: &mut Sites) {
    for recipe in RECIPES.iter().filter(|_| sites.take()) {
        let mut settings = optimizer_settings(&Options::default());
        settings.options.calls = CallPolicy::Inline;
        if let Ok(Ok(changed)) = guard::<_, Error>(|| Ok(xebec_opt::run_passes(module.clone(), recipe, settings))) {
            *module = changed;
        }
    }
}

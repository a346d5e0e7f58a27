//! What the targets of both readers share: the pipeline behind them.

use xebec_isa::TARGETS;
use xebec_pipeline::{ErrorKind, Input, Options, build};

/// Builds a program with every check on. Each part of `choice` sets an option, and 0 gives the defaults.
pub fn compile(bytes: &[u8], mut choice: u32) {
    let mut choose = |count: usize| {
        let chosen = choice as usize % count;
        choice /= count as u32;
        chosen
    };
    let target = TARGETS[choose(TARGETS.len())];
    let mut words = String::from("-xebec-check");
    if let Some(width) = target.simd_widths.get(choose(4).wrapping_sub(1)) {
        words += &format!(" -xebec-simd={width}");
    }
    words += ["", " -xebec-calls=inline", " -xebec-calls=subroutine", " -xebec-calls=stack"][choose(4)];
    for option in
        [" -g", " -cl-fast-relaxed-math", " -cl-intel-greater-than-4GB-buffer-required", " -xebec-registers=40"]
    {
        words += ["", "", "", option][choose(4)];
    }
    let mut options = Options { target, ..Options::default() };
    options.add_build_options(&words).expect("the options are valid");
    if let Err(error) = build(Input { bytes, path: None }, &options).and_then(|build| build.bytes()) {
        assert!(error.kind != ErrorKind::Internal, "{error}\n(for {} with {words})", target.name);
    }
}

//! What the layer says on standard error. Build logs are left to the compilers, since applications act on them.

use std::sync::LazyLock;
use std::time::Instant;

use xebec_isa::Product;
use xebec_pipeline::Error;
use xebec_runtime::say;

const VARIABLE: &str = "XEBEC_LAYER";

#[derive(Clone, Copy)]
enum Level {
    Quiet,
    Usual,
    Verbose,
}

static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var(VARIABLE).unwrap_or_default().as_str() {
    "" => Level::Usual,
    "quiet" => Level::Quiet,
    "verbose" => Level::Verbose,
    other => {
        say(format_args!("{VARIABLE}: `{other}` is neither `quiet` nor `verbose`, and is ignored"));
        Level::Usual
    }
});

pub fn built(product: &Product, start: Instant) {
    if matches!(*LEVEL, Level::Verbose) {
        say(format_args!("built a program for {} in {:.1} ms", product.names[0], start.elapsed().as_secs_f64() * 1e3));
    }
}

pub fn fell_back(reason: &Error) {
    let mut lines = reason.message.lines();
    let reason = match *LEVEL {
        Level::Quiet => return,
        Level::Verbose => &reason.message,
        // Of clang's messages, the first error.
        Level::Usual => lines.clone().find(|line| line.contains("error: ")).or(lines.next()).unwrap_or_default(),
    };
    say(format_args!("a program is left to the driver's compiler: {reason}"));
}

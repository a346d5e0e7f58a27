//! The parser of LLVM's text, and the pipeline behind it. A first line such as `; 123` chooses the options.

use super::pipeline;
use crate::{Outcome, Seeds, Target, bytes, repository};

pub const TARGET: Target = Target { name: "llvm", run, seeds, tools: &[], mutate: bytes::mutate, mutants: 300 };

fn run(input: &[u8]) -> Outcome {
    let text = String::from_utf8_lossy(input);
    if xebec_llvm::parse(&text).is_err() {
        return Outcome::Refused;
    }
    let choice = text.lines().next().and_then(|line| line.strip_prefix("; ")?.parse().ok());
    pipeline::compile(input, choice.unwrap_or(0));
    Outcome::Accepted
}

fn seeds(_: Seeds) -> Vec<Vec<u8>> {
    repository::files("crates/xebec/tests/commands/calls", "ll")
}

//! Compiles one file for a GPU, as a build script or a run-time library would.
//!
//! ```sh
//! cargo run --example compile -- examples/saxpy.spv dg2 saxpy.zebin
//! ```

use std::error::Error;
use std::process::ExitCode;

fn compile(input: &str, target: &str, output: &str) -> Result<(), Box<dyn Error>> {
    let mut options = xebec::Options::default();
    options.target = Some(target.into());
    // For OpenCL C: messages name this file, and its headers are found beside it.
    options.source_path = Some(input.into());

    let compiled = xebec::compile(&std::fs::read(input)?, &options)?;
    eprint!("{}", compiled.log);
    // These bytes are what `clCreateProgramWithBinary` and `zeModuleCreate` take.
    std::fs::write(output, &compiled.binary)?;
    Ok(())
}

fn main() -> ExitCode {
    let result = match &std::env::args().collect::<Vec<_>>()[1..] {
        [input, target, output] => compile(input, target, output),
        _ => Err("give an input, a target and an output".into()),
    };
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

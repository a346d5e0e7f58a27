//! `accuracy`: each math function's worst error against MPFR, compiled by Xebec and run on the simulator. Then the
//! basic operations on `double`, against the host.

mod exact;
mod functions;
mod inputs;
mod mpfr;

use anyhow::{Context, Result, ensure};
use clap::Args;
use rayon::prelude::*;
use xebec_isa::Target;
use xebec_witness::opencl::{Argument, Call};

use self::functions::{FUNCTIONS, Function, REDUCED};
use self::inputs::{DOUBLE, FLOAT, Format, HALF};
use self::mpfr::{Exact, Mpfr, Signature};
use crate::corpus::passes;
use crate::device::Simulator;
use crate::progress::Progress;

const GROUP_SIZE: usize = 256;

/// How many cases a core gives to MPFR at a time.
const BATCH: usize = 4096;

#[derive(Args)]
pub struct Arguments {
    /// Random inputs for each function and type, beside the edge cases
    #[arg(long, default_value_t = 1_000_000, value_name = "N")]
    samples: usize,
    /// Inputs for each basic operation on `double`, the edge cases included
    #[arg(long, default_value_t = 10_000_000, value_name = "N")]
    operands: usize,
    /// Only this type; may be repeated
    #[arg(long = "type", value_parser = ["float", "half", "double"])]
    types: Vec<String>,
    /// Only functions with this text in their name; may be repeated
    #[arg(long = "function", value_name = "TEXT")]
    functions: Vec<String>,
}

pub fn run(arguments: &Arguments, target: &'static Target) -> Result<()> {
    let mpfr = Mpfr::load()?;
    let chosen: Vec<&Function> =
        FUNCTIONS.iter().filter(|each| passes(&arguments.functions, each.expression)).collect();
    let mut operations = exact::operations();
    operations.retain(|each| passes(&arguments.types, DOUBLE.name) && passes(&arguments.functions, &each.expression));
    ensure!(!chosen.is_empty() || !operations.is_empty(), "no function matches");
    let mut table = String::from(
        "| Function | `float` | Allowed | `half` | Allowed | `double` | Allowed |\n|---|--:|--:|--:|--:|--:|--:|\n",
    );
    let (progress, mut failures) = (Progress::new("measuring", chosen.len() + operations.len()), Vec::new());
    for function in chosen {
        let on_request = if function.options.is_empty() { "" } else { ", correctly rounded" };
        let name = format!("`{}`{on_request}", function.expression);
        let mut cells = |format: Format, limit: Option<f64>| {
            let Some(limit) = limit.filter(|_| passes(&arguments.types, format.name)) else { return Ok("|".into()) };
            let Worst { error, case, got, exact } = measure(&mpfr, function, format, arguments.samples, target)
                .with_context(|| format!("{name} on {}", format.name))?;
            if error > limit || error.is_infinite() {
                failures.push(format!("{name} on {} gives {got:e} for {case:?}, not {exact:e}", format.name));
            }
            anyhow::Ok(format!("{error:.2} | {}", if limit.is_finite() { limit.to_string() } else { "any".into() }))
        };
        table += &progress.step(&name, || {
            let float = cells(FLOAT, Some(function.float_limit))?;
            let half = cells(HALF, function.half_limit)?;
            let double = cells(DOUBLE, function.double_limit())?;
            anyhow::Ok(format!("| {name} | {float} | {half} | {double} |\n"))
        })?;
    }
    let mut agreeing = 0;
    for operation in &operations {
        let difference =
            progress.step(&operation.expression, || operation.first_difference(arguments.operands, target))?;
        agreeing += usize::from(difference.is_none());
        failures.extend(difference);
    }
    drop(progress);
    print!("{table}");
    if !operations.is_empty() {
        let (all, inputs) = (operations.len(), arguments.operands);
        println!("\n{agreeing} of {all} basic operations on `double` give the host's bits for {inputs} inputs.");
    }
    ensure!(failures.is_empty(), "{} are past their limits:\n{}", failures.len(), failures.join("\n"));
    Ok(())
}

struct Worst {
    error: f64,
    case: [f64; 3],
    got: f64,
    exact: f64,
}

fn measure(mpfr: &Mpfr, function: &Function, format: Format, samples: usize, target: &'static Target) -> Result<Worst> {
    let cases = inputs::cases(function, format, samples);
    let results = simulate(function, format, &cases, target)?;
    let batches = cases.par_chunks(BATCH).map(|batch| mpfr.evaluate(function.reference, function.signature, batch));
    let references = batches.collect::<Result<Vec<_>>>()?.concat();
    let judged = cases.into_iter().zip(results).zip(references).filter_map(|((case, got), reference)| {
        let exact = reference.nearest;
        // MPFR differs from IEEE 754 and from OpenCL on the reciprocal root of -0, and on `powr` of 1 and NaN.
        let exact = match function.reference {
            "rec_sqrt" => exact.copysign(case[0]),
            "powr" if case[1].is_nan() => f64::NAN,
            _ => exact,
        };
        let error = format.error(got, Exact { nearest: exact, ..reference });
        is_specified(function, case, exact).then_some(Worst { error, case, got, exact })
    });
    judged.max_by(|one, other| one.error.total_cmp(&other.error)).context("no input is in the function's domain")
}

/// The `half_` functions need not support denormals, nor angles beyond 65,536.
fn is_specified(function: &Function, [x, y, _]: [f64; 3], exact: f64) -> bool {
    let is_denormal = |value: f64| value != 0.0 && value.abs() < FLOAT.least_normal();
    let is_large_angle = matches!(function.reference, "sin" | "cos" | "tan") && x.abs() > 65536.0;
    function.float_limit != REDUCED || !(is_large_angle || [x, y, exact].into_iter().any(is_denormal))
}

fn simulate(function: &Function, format: Format, cases: &[[f64; 3]], target: &'static Target) -> Result<Vec<f64>> {
    let has_integer = function.signature == Signature::WithInteger;
    let (ty, second, expression) = (format.name, if has_integer { "int" } else { format.name }, function.expression);
    let source = format!(
        "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void measure(global {ty} *xs, global {second} *ys, global {ty} *zs) {{
            size_t id = get_global_id(0);
            {ty} x = xs[id], z = zs[id];
            {second} y = ys[id];
            xs[id] = ({expression});
        }}"
    );
    let (count, size) = (cases.len().next_multiple_of(GROUP_SIZE), format.bits as usize / 8);
    let buffer = |index: usize| {
        let values = cases.iter().cycle().take(count).map(|case| case[index]);
        Argument::Buffer(if has_integer && index == 1 {
            values.flat_map(|value| (value as i32).to_le_bytes()).collect()
        } else {
            values.flat_map(|value| format.encode(value).to_le_bytes().into_iter().take(size)).collect()
        })
    };
    let call = Call::new("measure", &[count.try_into()?], &[GROUP_SIZE as u32], (0..3).map(buffer).collect());
    let run = Simulator::compile(&source, function.options, target)?.run(&call, Default::default())?;
    let bits = |bytes: &[u8]| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok(run.buffers[0].chunks(size).map(|bytes| format.decode(bits(bytes))).collect())
}

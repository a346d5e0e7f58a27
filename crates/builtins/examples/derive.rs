//! Derives the library's polynomials, and prints `src/math/coefficients.rs`:
//!
//! ```text
//! cargo run -p xebec-builtins --example derive | rustfmt > coefficients.rs
//! ```
//!
//! Each is a minimax fit by Lawson's algorithm: least squares, repeated with more weight wherever the error was large.
//! The coefficients are rounded to `float` from the lowest up, and the rest are fitted again after each, so that they
//! make up for its rounding.

use std::f64::consts::{LOG2_E, PI};

use libm::{asin, atan, atanh, cos, erf, erfc, exp, expm1, lgamma, log1p, log2, sin, sinh, sqrt, tan, tgamma};

const POINTS: usize = 400;
const ROUNDS: usize = 300;

struct Fit {
    name: &'static str,
    about: &'static str,
    terms: usize,
    range: (f64, f64),
    /// The wanted value, and what an error in it is multiplied by in the function's result.
    target: Box<dyn Fn(f64) -> (f64, f64)>,
}

fn fit(
    name: &'static str,
    about: &'static str,
    terms: usize,
    range: (f64, f64),
    target: impl Fn(f64) -> (f64, f64) + 'static,
) -> Fit {
    Fit { name, about, terms, range, target: Box::new(target) }
}

/// `function(x) = slope * x + x³ * P(x²)`, with a small relative error.
fn odd(function: fn(f64) -> f64, slope: f64) -> impl Fn(f64) -> (f64, f64) {
    move |square| {
        let x = sqrt(square);
        ((function(x) - slope * x) / (x * square), x * square / function(x))
    }
}

/// `function(x) = x + x² * P(x)`, with a small relative error.
fn through_origin(function: fn(f64) -> f64) -> impl Fn(f64) -> (f64, f64) {
    move |x| ((function(x) - x) / (x * x), x * x / function(x))
}

fn relative(value: f64) -> (f64, f64) {
    (value, 1.0 / value)
}

fn fits() -> Vec<Fit> {
    // A little more than an eighth of a turn, since the number of turns is itself rounded.
    let eighth = (0.0, 0.79 * 0.79);
    let log2_ratio = |s| 2.0 * LOG2_E * atanh(s);
    vec![
        fit("SINE", "sin(x) = x + x³ P(x²)", 3, eighth, odd(sin, 1.0)),
        fit("COSINE", "cos(x) = 1 + x² P(x²)", 4, eighth, |z| ((cos(sqrt(z)) - 1.0) / z, z / cos(sqrt(z)))),
        fit("TANGENT", "tan(x) = x + x³ P(x²)", 6, eighth, odd(tan, 1.0)),
        fit("ARCSINE", "asin(x) = x + x³ P(x²)", 5, (0.0, 0.25), odd(asin, 1.0)),
        fit("ARCTANGENT", "atan(x) = x + x³ P(x²)", 8, (0.0, 1.0), odd(atan, 1.0)),
        fit("HYPERBOLIC_SINE", "sinh(x) = x + x³ P(x²)", 3, (0.0, 1.0), odd(sinh, 1.0)),
        fit("EXPM1", "exp(x) - 1 = x + x² P(x)", 5, (-0.347, 0.347), through_origin(expm1)),
        fit("LOG1P", "log(1 + x) = x + x² P(x)", 8, (-0.293, 0.4143), through_origin(log1p)),
        fit("LOG2_RATIO", "log2((1 + x) / (1 - x)) = 2 x / log(2) + x³ P(x²)", 3, (0.0, 0.0295), {
            odd(log2_ratio, 2.0 * LOG2_E)
        }),
        fit("ERF", "erf(x) = x + x P(x²)", 6, (0.0, 1.0), |z| (erf(sqrt(z)) / sqrt(z) - 1.0, sqrt(z) / erf(sqrt(z)))),
        // The least weight keeps the far end right, where the function must round to one.
        fit("LOG2_ERFC", "log2(erfc(x)) = P(x - 1)", 7, (0.0, 3.0), |t| (log2(erfc(t + 1.0)), erfc(t + 1.0).max(1e-6))),
        fit("SCALED_ERFC", "exp(x²) erfc(x) = t P(1 - 4 t), t = 1 / (x + 2)", 10, (-1.0, 0.67), |u| {
            let t = (1.0 - u) / 4.0;
            let x = 1.0 / t - 2.0;
            relative(exp(x * x) * erfc(x) / t)
        }),
        fit("RECIPROCAL_GAMMA", "1 / Γ(1 + x) = 1 + x P(x)", 8, (-0.5, 0.5), |x| {
            ((1.0 / tgamma(1.0 + x) - 1.0) / x, x * tgamma(1.0 + x))
        }),
        fit("LOG_GAMMA", "log(Γ(x)) = (x - 1) (x - 2) P(x - 1.5)", 13, (-0.75, 1.0), |t| {
            relative(lgamma(t + 1.5) / ((t + 0.5) * (t - 0.5)))
        }),
    ]
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}

fn subtract(from: &mut [f64], factor: f64, column: &[f64]) {
    from.iter_mut().zip(column).for_each(|(from, entry)| *from -= factor * entry);
}

/// The combination of the columns that is nearest to `wanted`, by modified Gram-Schmidt.
fn least_squares(mut columns: Vec<Vec<f64>>, wanted: Vec<f64>) -> Vec<f64> {
    let count = columns.len();
    columns.push(wanted);
    let mut shares = vec![vec![0.0; count + 1]; count];
    for (index, shares) in shares.iter_mut().enumerate() {
        let (done, later) = columns.split_at_mut(index + 1);
        for (column, share) in later.iter_mut().zip(&mut shares[index + 1..]) {
            *share = dot(column, &done[index]) / dot(&done[index], &done[index]);
            subtract(column, *share, &done[index]);
        }
    }
    let mut solution = vec![0.0; count];
    for index in (0..count).rev() {
        solution[index] = shares[index][count] - dot(&shares[index][..count], &solution);
    }
    solution
}

/// The combination of the columns whose largest distance from `wanted` is least.
fn minimax(columns: &[Vec<f64>], wanted: &[f64]) -> Vec<f64> {
    let (mut weights, mut solution) = (vec![1.0; POINTS], Vec::new());
    for _ in 0..ROUNDS {
        let weigh = |column: &[f64]| column.iter().zip(&weights).map(|(entry, &weight)| entry * sqrt(weight)).collect();
        solution = least_squares(columns.iter().map(|column| weigh(column)).collect(), weigh(wanted));
        let mut errors = wanted.to_vec();
        columns.iter().zip(&solution).for_each(|(column, &factor)| subtract(&mut errors, factor, column));
        weights.iter_mut().zip(errors).for_each(|(weight, error)| *weight *= error.abs());
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
    }
    solution
}

/// The coefficients, and the largest weighted error that they leave.
fn solve(fit: &Fit) -> (Vec<f32>, f64) {
    let (low, high) = fit.range;
    let chebyshev = |index: usize| (1.0 - cos(PI * (index as f64 + 0.5) / POINTS as f64)) / 2.0;
    let points: Vec<f64> = (0..POINTS).map(|index| low + (high - low) * chebyshev(index)).collect();
    let (mut errors, weights): (Vec<f64>, Vec<f64>) =
        points.iter().map(|&point| (fit.target)(point)).map(|(value, weight)| (value * weight, weight)).unzip();
    let next_power = |column: &Vec<f64>| Some(column.iter().zip(&points).map(|(entry, point)| entry * point).collect());
    let columns: Vec<Vec<f64>> = std::iter::successors(Some(weights), next_power).take(fit.terms).collect();
    let round_next = |index: usize| {
        let coefficient = minimax(&columns[index..], &errors)[0] as f32;
        subtract(&mut errors, coefficient.into(), &columns[index]);
        coefficient
    };
    let coefficients = (0..fit.terms).map(round_next).collect();
    (coefficients, errors.iter().fold(0.0, |largest, error| error.abs().max(largest)))
}

fn source() -> String {
    let declare = |fit: Fit| {
        let (coefficients, error) = solve(&fit);
        let (Fit { name, about, terms, range: (low, high), .. }, error) = (fit, log2(error));
        let comment = format!("/// `{about}`, for P on {low:.3} to {high:.3}; error 2^{error:.1}.");
        format!("\n{comment}\npub const {name}: [f32; {terms}] = {coefficients:?};\n")
    };
    let declarations: String = fits().into_iter().map(declare).collect();
    format!("//! Polynomials, lowest coefficient first. `examples/derive.rs` writes this file.\n{declarations}")
}

fn main() {
    print!("{}", source());
}

#[test]
fn the_library_holds_these_coefficients() {
    let unformatted = |text: &str| text.replace([' ', '\r', '\n', ','], "");
    assert_eq!(unformatted(include_str!("../src/math/coefficients.rs")), unformatted(&source()));
}

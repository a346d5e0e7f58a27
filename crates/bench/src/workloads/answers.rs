//! Reads a kernel's results, and holds them to the host's answers.

use anyhow::{Result, ensure};

use crate::element::words;

pub fn floats(bytes: &[u8]) -> Vec<f32> {
    words(bytes).map(f32::from_bits).collect()
}

pub fn ints(bytes: &[u8]) -> Vec<i32> {
    words(bytes).map(|word| word as i32).collect()
}

/// Checks that each value is within a relative `tolerance` of the answer.
pub fn expect<T: Copy + Into<f64>>(what: &str, actual: &[T], answer: &[T], tolerance: f64) -> Result<()> {
    expect_within(what, actual, answer, |answer| tolerance * answer.abs())
}

/// The same relative to the answer's largest value, for sums whose terms cancel.
pub fn expect_near(what: &str, actual: &[f32], answer: &[f32], tolerance: f64) -> Result<()> {
    let largest = answer.iter().fold(0.0, |largest, value| value.abs().max(largest));
    expect_within(what, actual, answer, |_| tolerance * f64::from(largest))
}

pub fn expect_within<T: Copy + Into<f64>>(
    what: &str,
    actual: &[T],
    answer: &[T],
    error: impl Fn(f64) -> f64,
) -> Result<()> {
    ensure!(actual.len() == answer.len(), "{what} has {} values, not {}", actual.len(), answer.len());
    for (index, (&actual, &answer)) in actual.iter().zip(answer).enumerate() {
        let (actual, answer): (f64, f64) = (actual.into(), answer.into());
        ensure!((actual - answer).abs() <= error(answer), "{what}: [{index}] is {actual}, not {answer}");
    }
    Ok(())
}

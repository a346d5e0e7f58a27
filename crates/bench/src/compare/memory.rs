//! What counts as the same memory.
//!
//! Integers and structs must be equal. OpenCL bounds the error of each float operation, not of a kernel: compilers may
//! fuse and round differently, and cancellation magnifies that. So the bound for a float is [`TOLERANCE`] times the
//! sum of its own ulp and of how far IGC's result moves when the input floats move by one ulp.

use std::fmt;

use xebec_witness::opencl::{Argument, Buffers, Call};

use crate::element::{Element, Kind, word_bytes, words};

/// The loosest bound that OpenCL gives a full-precision function (`pow`), in ulps.
const TOLERANCE: f64 = 16.0;

/// The first scalar that differs.
#[derive(Debug)]
pub struct Difference {
    pub argument: usize,
    element: Element,
    index: usize,
    expected: u64,
    actual: u64,
    /// How many more differ in that buffer.
    others: usize,
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Difference { element, index, others, .. } = self;
        write!(formatter, "differs at [{}]", index / element.stride())?;
        if element.lanes > 1 {
            write!(formatter, ".s{:x}", index % element.stride())?;
        }
        let (expected, actual) = (element.show(self.expected), element.show(self.actual));
        write!(formatter, " and {others} more: IGC's has {expected}, ours {actual}")
    }
}

pub fn identical(types: &[Element], expected: &Buffers, actual: &Buffers) -> bool {
    let mut buffers = types.iter().zip(expected).zip(actual);
    buffers.all(|((element, expected), actual)| {
        expected == actual || element.scalars(expected).eq(element.scalars(actual))
    })
}

/// Compares all buffers. `nearby` are IGC's results on inputs from [`nudge_floats`].
pub fn difference(types: &[Element], expected: &Buffers, actual: &Buffers, nearby: &[Buffers]) -> Option<Difference> {
    let mut unequal = types.iter().enumerate().filter(|&(argument, _)| expected[argument] != actual[argument]);
    unequal.find_map(|(argument, &element)| {
        let float_at = |buffers: &Buffers, index: usize| f32::from_le_bytes(buffers[argument].as_chunks().0[index]);
        let excused = |index: usize| {
            let nearby = nearby.iter().map(|buffers| float_at(buffers, index));
            element.kind == Kind::Float && is_close(float_at(expected, index), float_at(actual, index), nearby)
        };
        let pairs = element.scalars(&expected[argument]).zip(element.scalars(&actual[argument]));
        let mut wrong = pairs.filter(|&((index, expected), (_, actual))| expected != actual && !excused(index));
        let ((index, expected), (_, actual)) = wrong.next()?;
        Some(Difference { argument, element, index, expected, actual, others: wrong.count() })
    })
}

fn is_close(expected: f32, actual: f32, nearby: impl Iterator<Item = f32> + Clone) -> bool {
    let same = |other: f32| other == actual || other.is_nan() && actual.is_nan();
    if !expected.is_finite() || !actual.is_finite() {
        return nearby.chain([expected]).any(same);
    }
    let distance = |other: f32| (f64::from(other) - f64::from(expected)).abs();
    let ulp = f64::from(expected.abs()) - f64::from(expected.abs().next_down());
    let sensitivity = nearby.filter(|other| other.is_finite()).map(distance).fold(0.0, f64::max);
    distance(actual) <= TOLERANCE * (ulp + sensitivity)
}

/// Moves each normal float of the input by at most one ulp. Equal floats stay equal, as kernels test for markers.
pub fn nudge_floats(types: &[Element], call: &Call, seed: u64) -> Call {
    let nudge = |bits: u32| {
        let step = fastrand::Rng::with_seed(seed << 32 | u64::from(bits)).i32(-1..=1);
        if f32::from_bits(bits).is_normal() { bits.wrapping_add_signed(step) } else { bits }
    };
    let mut nudged = call.clone();
    for (argument, element) in nudged.arguments.iter_mut().zip(types) {
        if let (Argument::Buffer(bytes) | Argument::Image(_, bytes) | Argument::Value(bytes), Kind::Float) =
            (argument, element.kind)
        {
            *bytes = word_bytes(words(bytes).map(nudge));
        }
    }
    nudged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differs(name: &str, expected: &[f32], actual: &[f32], nearby: &[f32]) -> bool {
        let buffers = |values: &[f32]| vec![word_bytes(values.iter().map(|value| value.to_bits()))];
        let nearby: Vec<_> = nearby.iter().map(|&value| buffers(&[value])).collect();
        difference(&[Element::parse(name).unwrap()], &buffers(expected), &buffers(actual), &nearby).is_some()
    }

    #[test]
    fn floats_have_a_tolerance_and_integers_none() {
        let ulps = |count: u32| [f32::from_bits(1.5f32.to_bits() + count)];
        assert!(!differs("float", &ulps(0), &ulps(16), &[]));
        assert!(differs("float", &ulps(0), &ulps(17), &[]));
        assert!(differs("int", &ulps(0), &ulps(1), &[]));
    }

    #[test]
    fn special_values_match_only_their_kind() {
        assert!(!differs("float", &[f32::NAN], &[-f32::NAN], &[]));
        assert!(differs("float", &[f32::NAN], &[1.0], &[f32::NAN]));
        assert!(differs("float", &[1.0], &[2.0], &[f32::INFINITY]));
        assert!(differs("float", &[f32::MAX], &[f32::INFINITY], &[]));
    }

    #[test]
    fn cancellation_widens_the_bound() {
        assert!(differs("float", &[0.0], &[1e-7], &[0.0]));
        assert!(!differs("float", &[0.0], &[1e-7], &[1e-7]));
        assert!(differs("float", &[0.0], &[1e-4], &[1e-7]));
    }

    #[test]
    fn the_padding_of_a_3_vector_is_ignored() {
        assert!(!differs("int3", &[1.0, 2.0, 3.0, 4.0], &[1.0, 2.0, 3.0, 9.0], &[]));
        assert!(differs("int4", &[1.0, 2.0, 3.0, 4.0], &[1.0, 2.0, 3.0, 9.0], &[]));
    }
}

//! What counts as the same memory.
//!
//! Integers and structs must be equal. OpenCL bounds the error of each float operation, not of a kernel: compilers may
//! fuse and round differently, and cancellation magnifies that. So the bound for a float is [`TOLERANCE`] times the
//! sum of its own ulp and of how far IGC's result moves when the input floats move by one ulp and its operations
//! round at random.

use std::fmt;

use xebec_witness::opencl::{Argument, Buffers, Call};

use crate::element::{Element, Kind, word_bytes, words};

/// The loosest bound that OpenCL gives a full-precision function (`pow`), in ulps.
const TOLERANCE: f64 = 16.0;

/// A scalar that differs.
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

impl Difference {
    /// Whether a second opinion has our value, as nearly as IGC's would have had to.
    pub fn is_settled_by(&self, opinion: &Buffers, nearby: &[Buffers]) -> bool {
        let &Difference { argument, element: Element { kind, size, .. }, index, .. } = self;
        if kind != Kind::Float {
            return opinion[argument][index * size..][..size] == self.actual.to_le_bytes()[..size];
        }
        let [expected, actual] = [self.expected, self.actual].map(|bits| f32::from_bits(bits as u32));
        let theirs = float_at(opinion, argument, index);
        let moved = nearby.iter().map(|buffers| theirs + (float_at(buffers, argument, index) - expected));
        is_close(theirs, actual, moved.filter(|moved| moved.is_finite()))
    }

    /// Gives this scalar its expected value.
    pub fn undo(&self, actual: &mut Buffers) {
        let size = self.element.size;
        actual[self.argument][self.index * size..][..size].copy_from_slice(&self.expected.to_le_bytes()[..size]);
    }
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
    let mut wrong = differing(types, expected, actual, nearby);
    let first = wrong.next()?;
    Some(Difference { others: wrong.take_while(|next| next.argument == first.argument).count(), ..first })
}

/// Every scalar that differs, in order.
pub fn differing(
    types: &[Element],
    expected: &Buffers,
    actual: &Buffers,
    nearby: &[Buffers],
) -> impl Iterator<Item = Difference> {
    let unequal = types.iter().enumerate().filter(|&(argument, _)| expected[argument] != actual[argument]);
    unequal.flat_map(move |(argument, element)| {
        let excused = move |index: usize| {
            let nearby = nearby.iter().map(|buffers| float_at(buffers, argument, index));
            element.kind == Kind::Float
                && is_close(float_at(expected, argument, index), float_at(actual, argument, index), nearby)
        };
        let pairs = element.scalars(&expected[argument]).zip(element.scalars(&actual[argument]));
        pairs.filter(move |&((index, expected), (_, actual))| expected != actual && !excused(index)).map(
            move |((index, expected), (_, actual))| Difference {
                argument,
                element: *element,
                index,
                expected,
                actual,
                others: 0,
            },
        )
    })
}

fn float_at(buffers: &Buffers, argument: usize, index: usize) -> f32 {
    f32::from_le_bytes(buffers[argument].as_chunks().0[index])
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
    fn a_second_opinion_settles_only_a_value_that_it_has() {
        let buffers = |value: f32| vec![word_bytes([value.to_bits()])];
        let nearby = [buffers(1.00001)];
        let difference =
            difference(&[Element::parse("float").unwrap()], &buffers(1.0), &buffers(5.0), &nearby).unwrap();
        let settled =
            [5.0, 5.0001, 5.001, 1.0, f32::NAN].map(|theirs| difference.is_settled_by(&buffers(theirs), &nearby));
        assert_eq!(settled, [true, true, false, false, false]);
    }

    #[test]
    fn the_padding_of_a_3_vector_is_ignored() {
        assert!(!differs("int3", &[1.0, 2.0, 3.0, 4.0], &[1.0, 2.0, 3.0, 9.0], &[]));
        assert!(differs("int4", &[1.0, 2.0, 3.0, 4.0], &[1.0, 2.0, 3.0, 9.0], &[]));
    }
}

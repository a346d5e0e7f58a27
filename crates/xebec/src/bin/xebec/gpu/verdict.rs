//! What counts as the same result on the device and on the simulator.
//!
//! Both run one binary, so nearly all bits should be equal. But the hardware's math unit and sampler round in their own
//! ways, and a kernel can magnify that without bound. So a value that differs is excused only as far as the simulator's
//! own value moves when it rounds at random.

use crate::element::{Element, Kind};

/// The loosest bound that OpenCL gives a full-precision function (`pow`), in ulps.
const TOLERANCE: f64 = 16.0;

/// The share of an array's largest value that a linear filter may be off by. Its weights are taken to have eight bits,
/// on each of three axes.
const FILTER_ERROR: f64 = 3.0 / 256.0;

/// How the values of one array are compared.
#[derive(Clone, Copy)]
pub struct Rule {
    pub element: Element,
    /// A distance that is allowed for each value. With `None`, integers must be equal.
    slack: Option<f64>,
}

impl Rule {
    /// `is_normalized` says that the integers stand for floats, and `is_filtered` that the kernel has a linear sampler.
    pub fn new(element: Element, expected: &[u8], is_normalized: bool, is_filtered: bool) -> Rule {
        let magnitudes = expected.chunks(element.size).map(|bytes| element.value(bytes).abs());
        let largest = || magnitudes.filter(|value| value.is_finite()).fold(0.0, f64::max);
        let slack = (element.kind == Kind::Float || is_normalized).then(|| {
            // A conversion to a normalised integer may round either way.
            f64::from(u8::from(is_normalized)) + if is_filtered { FILTER_ERROR * largest() } else { 0.0 }
        });
        Rule { element, slack }
    }

    /// Whether `actual` may stand for `expected`, given that the simulator can also get `other`.
    pub fn excuses(self, actual: &[u8], expected: &[u8], other: &[u8]) -> bool {
        let Some(slack) = self.slack.filter(|_| actual != other) else { return actual == other };
        let ulp = || {
            let neighbour = [&[expected[0] ^ 1], &expected[1..]].concat();
            (self.element.value(&neighbour) - self.element.value(expected)).abs()
        };
        let [actual, expected, other] = [actual, expected, other].map(|bytes| self.element.value(bytes));
        if ![actual, expected, other].iter().all(|value| value.is_finite()) {
            return actual.is_nan() && other.is_nan();
        }
        let ulp = if self.element.kind == Kind::Float { ulp() } else { 0.0 };
        (actual - expected).abs() <= TOLERANCE * (ulp + (other - expected).abs()) + slack
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excuses(name: &str, [is_normalized, is_filtered]: [bool; 2], values: [&str; 3]) -> bool {
        let element = Element::named(name).unwrap();
        let [actual, expected, other] = values.map(|text| element.parse(text).unwrap());
        Rule::new(element, &expected, is_normalized, is_filtered).excuses(&actual, &expected, &other)
    }

    #[test]
    fn floats_get_16_ulps_and_what_rounding_moves() {
        for (name, values, is_excused) in [
            ("f32", ["16777248", "16777216", "16777216"], true),
            ("f32", ["16777250", "16777216", "16777216"], false),
            ("f16", ["1040", "1024", "1024"], true),
            ("f16", ["1041", "1024", "1024"], false),
            ("f64", ["1.0000001", "1", "1"], false),
            ("f32", ["1e-6", "0", "0"], false),
            ("f32", ["1e-6", "0", "1e-7"], true),
            ("f32", ["1e-5", "0", "1e-7"], false),
            ("f32", ["-NaN", "NaN", "NaN"], true),
            ("f32", ["1", "NaN", "NaN"], false),
            ("f32", ["2", "1", "inf"], false),
            ("f32", ["inf", "3.4e38", "3.4e38"], false),
            ("u64", ["0xffffffffffffffff", "0xfffffffffffffffe", "0xfffffffffffffffe"], false),
            ("i32", ["6", "5", "6"], true),
            ("i32", ["7", "5", "6"], false),
        ] {
            assert_eq!(excuses(name, [false; 2], values), is_excused, "{name} {values:?}");
        }
    }

    #[test]
    fn images_get_a_step_and_a_filters_error() {
        assert!(excuses("u8", [true, false], ["201", "200", "200"]));
        assert!(!excuses("u8", [true, false], ["202", "200", "200"]));
        assert!(excuses("f32", [false, true], ["101", "100", "100"]));
        assert!(!excuses("f32", [false, true], ["102", "100", "100"]));
        assert!(!excuses("u32", [false, true], ["1001", "1000", "1000"]));
    }
}

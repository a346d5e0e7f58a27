//! The functions that are measured, with the limits of the OpenCL C specification's "Relative Error as ULPs".

use super::mpfr::Signature::{self, One, Three, Two, WithInteger, WithSign};

/// The limit of a function that must be correctly rounded.
const ROUNDED: f64 = 0.5;

/// The limit of the `half_` functions, which take and give `float`.
pub const REDUCED: f64 = 8192.0;

pub struct Function {
    /// OpenCL C in `x`, `y` and `z`. `z` may be written.
    pub expression: &'static str,
    pub options: &'static str,
    /// MPFR's function, without `mpfr_`.
    pub reference: &'static str,
    pub signature: Signature,
    /// In ULPs of `float`. It is infinite where the specification sets none.
    pub float_limit: f64,
    /// In ULPs of `half`, if the function has that type.
    pub half_limit: Option<f64>,
}

const fn both(expression: &'static str, reference: &'static str, signature: Signature, limits: [f64; 2]) -> Function {
    Function { expression, options: "", reference, signature, float_limit: limits[0], half_limit: Some(limits[1]) }
}

const fn reduced(expression: &'static str, reference: &'static str, signature: Signature) -> Function {
    Function { half_limit: None, ..both(expression, reference, signature, [REDUCED; 2]) }
}

const fn on_request(expression: &'static str, reference: &'static str, signature: Signature) -> Function {
    let options = "-cl-fp32-correctly-rounded-divide-sqrt";
    Function { options, half_limit: None, ..both(expression, reference, signature, [ROUNDED; 2]) }
}

impl Function {
    /// In ULPs of `double`, if the function has that type. The limits are those of `float`, with two exceptions.
    pub fn double_limit(&self) -> Option<f64> {
        self.half_limit.map(|_| if matches!(self.reference, "div" | "sqrt") { ROUNDED } else { self.float_limit })
    }
}

pub const FUNCTIONS: &[Function] = &[
    both("x / y", "div", Two, [2.5, 1.0]),
    on_request("x / y", "div", Two),
    both("sqrt(x)", "sqrt", One, [3.0, 1.5]),
    on_request("sqrt(x)", "sqrt", One),
    both("rsqrt(x)", "rec_sqrt", One, [2.0, 1.0]),
    both("cbrt(x)", "cbrt", One, [2.0, 2.0]),
    both("hypot(x, y)", "hypot", Two, [4.0, 2.0]),
    both("exp(x)", "exp", One, [3.0, 2.0]),
    both("exp2(x)", "exp2", One, [3.0, 2.0]),
    both("exp10(x)", "exp10", One, [3.0, 2.0]),
    both("expm1(x)", "expm1", One, [3.0, 2.0]),
    both("log(x)", "log", One, [3.0, 2.0]),
    both("log2(x)", "log2", One, [3.0, 2.0]),
    both("log10(x)", "log10", One, [3.0, 2.0]),
    both("log1p(x)", "log1p", One, [2.0, 2.0]),
    both("pow(x, y)", "pow", Two, [16.0, 4.0]),
    both("powr(x, y)", "powr", Two, [16.0, 4.0]),
    both("pown(x, y)", "pow_si", WithInteger, [16.0, 4.0]),
    both("rootn(x, y)", "rootn_si", WithInteger, [16.0, 4.0]),
    both("sin(x)", "sin", One, [4.0, 2.0]),
    both("cos(x)", "cos", One, [4.0, 2.0]),
    both("sincos(x, &z)", "sin", One, [4.0, 2.0]),
    both("sincos(x, &z), z", "cos", One, [4.0, 2.0]),
    both("tan(x)", "tan", One, [5.0, 2.5]),
    both("sinpi(x)", "sinpi", One, [4.0, 2.0]),
    both("cospi(x)", "cospi", One, [4.0, 2.0]),
    both("tanpi(x)", "tanpi", One, [6.0, 2.0]),
    both("asin(x)", "asin", One, [4.0, 2.0]),
    both("acos(x)", "acos", One, [4.0, 2.0]),
    both("atan(x)", "atan", One, [5.0, 2.0]),
    both("atan2(x, y)", "atan2", Two, [6.0, 2.0]),
    both("asinpi(x)", "asinpi", One, [5.0, 2.0]),
    both("acospi(x)", "acospi", One, [5.0, 2.0]),
    both("atanpi(x)", "atanpi", One, [5.0, 2.0]),
    both("atan2pi(x, y)", "atan2pi", Two, [6.0, 2.0]),
    both("sinh(x)", "sinh", One, [4.0, 2.0]),
    both("cosh(x)", "cosh", One, [4.0, 2.0]),
    both("tanh(x)", "tanh", One, [5.0, 2.0]),
    both("asinh(x)", "asinh", One, [4.0, 2.0]),
    both("acosh(x)", "acosh", One, [4.0, 2.0]),
    both("atanh(x)", "atanh", One, [5.0, 2.0]),
    both("erf(x)", "erf", One, [16.0, 4.0]),
    both("erfc(x)", "erfc", One, [16.0, 4.0]),
    both("tgamma(x)", "gamma", One, [16.0, 4.0]),
    both("lgamma(x)", "lgamma", WithSign, [f64::INFINITY; 2]),
    both("fma(x, y, z)", "fma", Three, [ROUNDED; 2]),
    both("fdim(x, y)", "dim", Two, [ROUNDED; 2]),
    both("ldexp(x, y)", "mul_2si", WithInteger, [ROUNDED; 2]),
    both("fmod(x, y)", "fmod", Two, [0.0; 2]),
    both("remainder(x, y)", "remainder", Two, [0.0; 2]),
    both("modf(x, &z), z", "rint_trunc", One, [0.0; 2]),
    both("ceil(x)", "rint_ceil", One, [0.0; 2]),
    both("floor(x)", "rint_floor", One, [0.0; 2]),
    both("trunc(x)", "rint_trunc", One, [0.0; 2]),
    both("round(x)", "rint_round", One, [0.0; 2]),
    both("rint(x)", "rint", One, [0.0; 2]),
    reduced("half_divide(x, y)", "div", Two),
    reduced("half_sqrt(x)", "sqrt", One),
    reduced("half_rsqrt(x)", "rec_sqrt", One),
    reduced("half_exp(x)", "exp", One),
    reduced("half_exp2(x)", "exp2", One),
    reduced("half_exp10(x)", "exp10", One),
    reduced("half_log(x)", "log", One),
    reduced("half_log2(x)", "log2", One),
    reduced("half_log10(x)", "log10", One),
    reduced("half_powr(x, y)", "powr", Two),
    reduced("half_sin(x)", "sin", One),
    reduced("half_cos(x)", "cos", One),
    reduced("half_tan(x)", "tan", One),
];

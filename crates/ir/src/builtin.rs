//! The functions of OpenCL's library, as opcodes.
//!
//! Names, operands and results are those of the OpenCL.std extended instruction set, without its literal operands:
//! a load's width is that of its result, and a rounding mode is part of the opcode. `dot`, `any`, `all` and the `is_`
//! and `sign_bit` tests are SPIR-V's core instructions, whose truth values are `i1`. The funnel shifts and
//! `swap_bytes` are LLVM's `fshl`, `fshr` and `bswap`.

/// An IEEE 754 rounding direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// `rte`.
    NearestEven,
    /// `rtz`.
    TowardZero,
    /// `rtp`.
    Up,
    /// `rtn`.
    Down,
}

/// A `convert_` function. The two types are those of the operand and the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Conversion {
    /// Whether an integer operand is signed.
    pub from_signed: bool,
    /// Whether an integer result is signed.
    pub to_signed: bool,
    /// Whether a value out of range is clamped.
    pub saturate: bool,
    /// How an inexact result is rounded.
    pub rounding: Rounding,
}

macro_rules! builtins {
    (
        pure { $($pure:ident $pure_name:literal,)* }
        reading { $($reading:ident $reading_name:literal,)* }
        writing { $($writing:ident $writing_name:literal,)* }
    ) => {
        /// A function of OpenCL's library.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Builtin {
            $(#[doc = $pure_name] $pure,)*
            $(#[doc = $reading_name] $reading,)*
            $(#[doc = $writing_name] $writing,)*
            /// A conversion with saturation or a rounding mode.
            Convert(Conversion),
            /// `vstore_half` and `vstore_halfn`: `[data, index, pointer]`.
            VstoreHalf(Rounding),
            /// `vstorea_halfn`: `[data, index, pointer]`.
            VstoreaHalf(Rounding),
        }

        impl Builtin {
            /// The function's name, without any rounding mode or saturation.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$pure => $pure_name,)*
                    $(Self::$reading => $reading_name,)*
                    $(Self::$writing => $writing_name,)*
                    Self::Convert(_) => "convert",
                    Self::VstoreHalf(_) => "vstore_half",
                    Self::VstoreaHalf(_) => "vstorea_half",
                }
            }

            /// The function with this name, among those that take no rounding mode.
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($pure_name => Some(Self::$pure),)*
                    $($reading_name => Some(Self::$reading),)*
                    $($writing_name => Some(Self::$writing),)*
                    _ => None,
                }
            }

            /// Whether it loads through a pointer operand.
            pub const fn reads_memory(self) -> bool {
                matches!(self, $(Self::$reading)|*)
            }

            /// Whether it stores through a pointer operand.
            pub const fn writes_memory(self) -> bool {
                matches!(self, $(Self::$writing)|* | Self::VstoreHalf(_) | Self::VstoreaHalf(_))
            }
        }
    };
}

builtins! {
    pure {
        Acos "acos", Acosh "acosh", Acospi "acospi", Asin "asin", Asinh "asinh", Asinpi "asinpi", Atan "atan",
        Atan2 "atan2", Atanh "atanh", Atanpi "atanpi", Atan2pi "atan2pi", Cbrt "cbrt", Ceil "ceil",
        Copysign "copysign", Cos "cos", Cosh "cosh", Cospi "cospi", Erfc "erfc", Erf "erf", Exp "exp", Exp2 "exp2",
        Exp10 "exp10", Expm1 "expm1", Fabs "fabs", Fdim "fdim", Floor "floor", Fma "fma", Fmax "fmax", Fmin "fmin",
        Fmod "fmod", Hypot "hypot", Ilogb "ilogb", Ldexp "ldexp", Lgamma "lgamma", Log "log", Log2 "log2",
        Log10 "log10", Log1p "log1p", Logb "logb", Mad "mad", Maxmag "maxmag", Minmag "minmag", Nan "nan",
        Nextafter "nextafter", Pow "pow", Pown "pown", Powr "powr", Remainder "remainder", Rint "rint", Rootn "rootn",
        Round "round", Rsqrt "rsqrt", Sin "sin", Sinh "sinh", Sinpi "sinpi", Sqrt "sqrt", Tan "tan", Tanh "tanh",
        Tanpi "tanpi", Tgamma "tgamma", Trunc "trunc", HalfCos "half_cos", HalfDivide "half_divide",
        HalfExp "half_exp", HalfExp2 "half_exp2", HalfExp10 "half_exp10", HalfLog "half_log", HalfLog2 "half_log2",
        HalfLog10 "half_log10", HalfPowr "half_powr", HalfRecip "half_recip", HalfRsqrt "half_rsqrt",
        HalfSin "half_sin", HalfSqrt "half_sqrt", HalfTan "half_tan", NativeCos "native_cos",
        NativeDivide "native_divide", NativeExp "native_exp", NativeExp2 "native_exp2", NativeExp10 "native_exp10",
        NativeLog "native_log", NativeLog2 "native_log2", NativeLog10 "native_log10", NativePowr "native_powr",
        NativeRecip "native_recip", NativeRsqrt "native_rsqrt", NativeSin "native_sin", NativeSqrt "native_sqrt",
        NativeTan "native_tan", Fclamp "fclamp", Degrees "degrees", FmaxCommon "fmax_common", FminCommon "fmin_common",
        Mix "mix", Radians "radians", Step "step", Smoothstep "smoothstep", Sign "sign", Cross "cross",
        Distance "distance", Length "length", Normalize "normalize", FastDistance "fast_distance",
        FastLength "fast_length", FastNormalize "fast_normalize", SAbs "s_abs", SAbsDiff "s_abs_diff",
        SAddSat "s_add_sat", UAddSat "u_add_sat", SHadd "s_hadd", UHadd "u_hadd", SRhadd "s_rhadd", URhadd "u_rhadd",
        SClamp "s_clamp", UClamp "u_clamp", Clz "clz", Ctz "ctz", SMadHi "s_mad_hi", UMadSat "u_mad_sat",
        SMadSat "s_mad_sat", SMax "s_max", UMax "u_max", SMin "s_min", UMin "u_min", SMulHi "s_mul_hi",
        Rotate "rotate", SSubSat "s_sub_sat", USubSat "u_sub_sat", UUpsample "u_upsample", SUpsample "s_upsample",
        Popcount "popcount", SMad24 "s_mad24", UMad24 "u_mad24", SMul24 "s_mul24", UMul24 "u_mul24", UAbs "u_abs",
        UAbsDiff "u_abs_diff", UMulHi "u_mul_hi", UMadHi "u_mad_hi", Shuffle "shuffle", Shuffle2 "shuffle2",
        Bitselect "bitselect", Select "select", Dot "dot", IsNan "is_nan", IsInf "is_inf", IsFinite "is_finite",
        IsNormal "is_normal", SignBit "sign_bit", Any "any", All "all", FunnelShiftLeft "funnel_shift_left",
        FunnelShiftRight "funnel_shift_right", SwapBytes "swap_bytes",
    }
    reading {
        Vloadn "vloadn", VloadHalf "vload_half", VloadHalfn "vload_halfn", VloadaHalfn "vloada_halfn",
    }
    writing {
        Fract "fract", Frexp "frexp", LgammaR "lgamma_r", Modf "modf", Remquo "remquo", Sincos "sincos",
        Vstoren "vstoren", Printf "printf",
    }
}

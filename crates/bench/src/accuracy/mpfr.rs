//! MPFR, loaded when it is wanted, so that nothing else needs it to be installed.

#![expect(unsafe_code, reason = "MPFR is a C library")]

use std::ffi::{c_int, c_long, c_void};
use std::mem::MaybeUninit;

use anyhow::{Context, Result};
use libloading::Library;

const LIBRARY: &str = "libmpfr.so.6";
const ADVICE: &str = "this needs MPFR 4.2 or later (Debian package libmpfr6)";
/// `MPFR_RNDN`.
const NEAREST: c_int = 0;

/// `__mpfr_struct`.
#[repr(C)]
struct Number {
    precision: c_long,
    sign: c_int,
    exponent: c_long,
    limbs: *mut c_void,
}

type Pointer = *mut Number;

/// What a function takes between its result and its rounding mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Signature {
    One,
    Two,
    Three,
    /// A number and an integer.
    WithInteger,
    /// A place for a sign, and a number.
    WithSign,
}

/// The precision of results.
const PRECISION: c_long = 96;

/// A result, to more places than a `double` has.
#[derive(Clone, Copy)]
pub struct Exact {
    pub nearest: f64,
    /// What `nearest` lacks, in its [`last_place`]. Zero unless that is finite.
    pub excess: f64,
}

/// The power of two that the last bit of a `double` stands for.
pub fn last_place(x: f64) -> i32 {
    ((x.to_bits() >> 52 & 0x7ff) as i32).max(1) - 1075
}

pub struct Mpfr(Library);

impl Mpfr {
    pub fn load() -> Result<Self> {
        // SAFETY: loading MPFR runs nothing that could do harm.
        unsafe { Library::new(LIBRARY) }.map(Self).context(ADVICE)
    }

    /// # Safety
    /// `T` must be the function's type.
    unsafe fn function<T: Copy>(&self, name: &str) -> Result<T> {
        Ok(*unsafe { self.0.get::<T>(format!("mpfr_{name}").as_bytes()) }.context(ADVICE)?)
    }

    /// The results of `mpfr_NAME`.
    pub fn evaluate(&self, name: &str, signature: Signature, cases: &[[f64; 3]]) -> Result<Vec<Exact>> {
        // SAFETY: the types are those in mpfr.h, and each number is used only between its `init2` and its `clear`.
        unsafe {
            let init: unsafe extern "C" fn(Pointer, c_long) = self.function("init2")?;
            let clear: unsafe extern "C" fn(Pointer) = self.function("clear")?;
            let set: unsafe extern "C" fn(Pointer, f64, c_int) -> c_int = self.function("set_d")?;
            let get: unsafe extern "C" fn(Pointer, c_int) -> f64 = self.function("get_d")?;
            let subtract: unsafe extern "C" fn(Pointer, Pointer, f64, c_int) -> c_int = self.function("sub_d")?;
            let scale: unsafe extern "C" fn(Pointer, Pointer, c_long, c_int) -> c_int = self.function("div_2si")?;
            let one: unsafe extern "C" fn(Pointer, Pointer, c_int) -> c_int = self.function(name)?;
            let two: unsafe extern "C" fn(Pointer, Pointer, Pointer, c_int) -> c_int = self.function(name)?;
            let three: unsafe extern "C" fn(Pointer, Pointer, Pointer, Pointer, c_int) -> c_int =
                self.function(name)?;
            let with_integer: unsafe extern "C" fn(Pointer, Pointer, c_long, c_int) -> c_int = self.function(name)?;
            let with_sign: unsafe extern "C" fn(Pointer, *mut c_int, Pointer, c_int) -> c_int = self.function(name)?;

            let mut storage = [const { MaybeUninit::<Number>::uninit() }; 4];
            let numbers @ [x, y, z, result] = storage.each_mut().map(MaybeUninit::as_mut_ptr);
            numbers.iter().for_each(|&number| init(number, PRECISION));
            let evaluate = |case: &[f64; 3]| {
                for (number, &value) in numbers.into_iter().zip(case) {
                    set(number, value, NEAREST);
                }
                match signature {
                    Signature::One => one(result, x, NEAREST),
                    Signature::Two => two(result, x, y, NEAREST),
                    Signature::Three => three(result, x, y, z, NEAREST),
                    Signature::WithInteger => with_integer(result, x, case[1] as c_long, NEAREST),
                    Signature::WithSign => with_sign(result, &mut 0, x, NEAREST),
                };
                let nearest = get(result, NEAREST);
                subtract(result, result, nearest, NEAREST);
                scale(result, result, last_place(nearest).into(), NEAREST);
                Exact { nearest, excess: if nearest.is_finite() { get(result, NEAREST) } else { 0.0 } }
            };
            let results = cases.iter().map(evaluate).collect();
            numbers.iter().for_each(|&number| clear(number));
            Ok(results)
        }
    }
}

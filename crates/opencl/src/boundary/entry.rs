//! Makes a C function out of a plain Rust one.
//!
//! C's arguments become a list, `(a, (b, (c, ())))`. Each parameter of the Rust function [`Take`]s what it needs from
//! the front, such as a count and a pointer for a `Vec`, and the result is [`Give`]n through those that are left, such
//! as `errcode_ret`. The compiler thus checks each function against the signature in Khronos's headers.

use crate::{Result, guard};

/// A parameter that is made from the first arguments of the list `L`.
pub trait Take<L>: Sized {
    /// The arguments after those.
    type Rest;

    /// # Safety
    /// The arguments are what the specification requires for this kind of parameter.
    unsafe fn take(list: L) -> (Result<Self>, Self::Rest);
}

/// A result that is delivered through the last arguments `L`, and a return value `R`.
pub trait Give<L, R>: Sized {
    /// # Safety
    /// As for [`Take::take`].
    unsafe fn give(result: Result<Self>, list: L) -> R;
}

impl<L> Take<L> for () {
    type Rest = L;

    unsafe fn take(list: L) -> (Result, L) {
        (Ok(()), list)
    }
}

impl<L, A: Take<L>, B: Take<A::Rest>> Take<L> for (A, B) {
    type Rest = B::Rest;

    unsafe fn take(list: L) -> (Result<Self>, Self::Rest) {
        // SAFETY: the caller's promise.
        let (first, rest) = unsafe { A::take(list) };
        // SAFETY: likewise.
        let (second, rest) = unsafe { B::take(rest) };
        (first.and_then(|first| Ok((first, second?))), rest)
    }
}

/// A function whose parameters are the list `P`.
pub trait Handler<P>: Copy {
    /// What it returns when it succeeds.
    type Output;

    /// Calls it.
    fn handle(self, parameters: P) -> Result<Self::Output>;
}

/// The type of a C function that `F` can serve.
pub trait Signature<F, P> {
    /// That function.
    fn serve() -> Self;
}

/// The entry of the dispatch table that calls `handler`.
pub fn entry<F: Handler<P>, P, S: Signature<F, P>>(_handler: F) -> Option<S> {
    Some(S::serve())
}

/// # Safety
/// As for [`Take::take`].
pub unsafe fn call<F: Handler<P>, P: Take<L>, L, R>(handler: F, list: L) -> R
where
    F::Output: Give<P::Rest, R>,
{
    // SAFETY: the caller's promise. Neither step panics: they only copy, and look handles up.
    unsafe {
        let (parameters, rest) = P::take(list);
        F::Output::give(guard(|| handler.handle(parameters?)), rest)
    }
}

macro_rules! list {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, list!($($rest)*)) };
}

/// Implements the two traits for functions of so many parameters, and of any fewer.
macro_rules! arities {
    (@one $($value:ident $kind:ident)*) => {
        impl<F: Copy + Fn($($kind),*) -> Result<O>, O, $($kind),*> Handler<list!($($kind)*)> for F {
            type Output = O;

            fn handle(self, list!($($value)*): list!($($kind)*)) -> Result<O> {
                self($($value),*)
            }
        }

        impl<F: Handler<P>, P: Take<list!($($kind)*)>, R, $($kind),*> Signature<F, P>
            for unsafe extern "C" fn($($kind),*) -> R
        where
            F::Output: Give<P::Rest, R>,
        {
            fn serve() -> Self {
                unsafe extern "C" fn function<F: Handler<P>, P: Take<list!($($kind)*)>, R, $($kind),*>(
                    $($value: $kind),*
                ) -> R
                where
                    F::Output: Give<P::Rest, R>,
                {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: `F` has no bytes and is `Copy`, and `entry` was shown one. The rest is the
                    // application's promise.
                    unsafe { call::<F, P, _, R>(std::mem::zeroed(), list!($($value)*)) }
                }
                function::<F, P, R, $($kind),*>
            }
        }
    };
    () => { arities!(@one); };
    ($first:ident $first_kind:ident $($value:ident $kind:ident)*) => {
        arities!(@one $first $first_kind $($value $kind)*);
        arities!($($value $kind)*);
    };
}

arities!(a T1 b T2 c T3 d T4 e T5 f T6 g T7 h T8 i T9 j T10 k T11 l T12 m T13 n T14);

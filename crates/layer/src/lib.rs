//! `libxebec_layer.so`: a layer for OpenCL's loader that builds an application's programs with Xebec.
//!
//! Every handle that the application sees is the driver's own. A program that it makes from source or IL is left
//! unbuilt, and gets a *twin*: a second program, which the driver makes from our binary. Kernels and the results of the
//! build come from the twin, and the rest from the original. So the driver can always build the original after all.
//!
//! `boundary` holds all that is unsafe. `steps` decides who builds, `compiler` makes our binary, and `registry` keeps
//! what is known of each handle. `docs/runtime.md` is the manual. Only the C interface is public.

#[expect(unsafe_code, reason = "the C boundary")]
mod boundary;
mod compiler;
mod device;
mod metadata;
mod notice;
mod registry;
mod steps;

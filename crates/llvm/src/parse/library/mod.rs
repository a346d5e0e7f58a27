//! The functions and variables that are known by name: LLVM's intrinsics, OpenCL C's library, and SPIR-V's
//! instructions as the LLVM-to-SPIR-V translator spells them.
//!
//! Nothing here checks types: an ill-typed call makes ill-typed instructions, which the verifier reports on its line.

mod atomics;
mod collectives;
mod igc;
mod images;
mod intrinsics;
mod mangling;
mod matrices;
mod opencl;
mod spirv;
mod tiles;
mod transfers;
mod work_items;

use xebec_ir::{Builder, Builtin, Flags, Function, Inlining, Module, Op, Terminator, Type, Value};

pub(super) use self::intrinsics::{has_no_effect, llvm_intrinsic};
pub use self::matrices::{from_bfloat, matrix_product, to_bfloat};
pub(super) use self::work_items::{Inputs, is_input};
use crate::common::splat;

/// After `llvm.`: IGC's own intrinsics, most of which stay calls.
pub(super) const IGC_INTRINSICS: &str = "genx.";

pub(super) struct Call<'a> {
    pub result: Type,
    pub operands: &'a [Value],
    /// Each operand's `align` attribute.
    pub aligns: &'a [u32],
    pub flags: Flags,
}

impl Call<'_> {
    /// The same call as one instruction.
    fn becomes(&self, builder: &mut Builder, op: Op) -> Value {
        builder.push_with(op, self.result, self.operands, self.flags)
    }

    /// The call as a builtin whose operands all have as many elements as the result.
    fn broadcast(&self, builder: &mut Builder, builtin: Builtin) -> Value {
        let operands: Vec<Value> = self.operands.iter().map(|&operand| splat(builder, operand, self.result)).collect();
        builder.push_with(Op::Builtin(builtin), self.result, &operands, self.flags)
    }
}

/// Whether a declaration with this name is left out of the module unless a call of it stays a call.
pub(super) fn is_reserved(name: &str) -> bool {
    let is_intrinsic = name.strip_prefix("llvm.").is_some_and(|words| !words.starts_with(IGC_INTRINSICS));
    is_intrinsic
        || [crate::intrinsic::PREFIX, "_Z", "__spirv_", "__to_", images::SAMPLER_INITIALIZER]
            .iter()
            .any(|prefix| name.starts_with(prefix))
}

/// The name as the source had it.
pub(super) fn plain_name(symbol: &str) -> &str {
    mangling::demangle(symbol).name
}

/// Gives a body to the declaration of a function of OpenCL C's library, known by its mangled name.
///
/// `None` if that is no builtin that is supported, or if the types do not suit it.
pub fn define_builtin(module: &Module, symbol: &str, mut function: Function) -> Option<Function> {
    let operands: Vec<Value> = (0..function.parameters.len()).map(|index| function.parameter(index)).collect();
    let aligns = vec![1; operands.len()];
    let call = Call { result: function.result, operands: &operands, aligns: &aligns, flags: Flags::empty() };
    let entry = function.add_block();
    let mut builder = Builder::new(&mut function, entry);
    let result = builtin(&mut builder, symbol, &call)?.filter(|_| call.result != Type::Void);
    let last = builder.block;
    function[last].terminator = Terminator::Return(result);
    function.inlining = Inlining::Always;
    xebec_ir::verify_function(module, &function).ok().map(|()| function)
}

/// `None` if this is no builtin that is supported; otherwise the result, if it has one.
pub(super) fn builtin(builder: &mut Builder, symbol: &str, call: &Call) -> Option<Option<Value>> {
    if let Some(name) = symbol.strip_prefix("llvm.genx.GenISA.") {
        return igc::intrinsic(builder, name, call).map(Some);
    }
    if symbol == images::SAMPLER_INITIALIZER {
        return images::sampler(builder, call).map(Some);
    }
    let symbol = mangling::demangle(symbol);
    if matrices::may_name(symbol.name) {
        return matrices::function(builder, symbol.name, call).map(Some);
    }
    if let Some(value) = collectives::function(builder, symbol, call) {
        return Some(Some(value));
    }
    match symbol.name.strip_prefix("__spirv_") {
        Some(name) if name.starts_with("Image") || name == "SampledImage" => {
            images::instruction(builder, name, symbol, call).map(Some)
        }
        Some(name) => spirv::instruction(builder, name, call),
        None if symbol.name == "printf" => Some(Some(call.becomes(builder, Op::Builtin(Builtin::Printf)))),
        None if symbol.is_mangled && symbol.name.contains("_image") => {
            images::function(builder, symbol.name, call).map(Some)
        }
        None if symbol.is_mangled => opencl::function(builder, symbol, call),
        // clang makes these calls itself, and does not mangle them.
        None => opencl::to_named_space(builder, symbol.name.strip_prefix("__to_")?, call).map(Some),
    }
}

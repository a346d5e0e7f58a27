//! `vload`, `vstore` and their half forms.

use xebec_ir::{Builder, Builtin, Op, Rounding, Value};

use super::Call;
use crate::spelling::ROUNDINGS;

/// Takes OpenCL C's names, such as `vstore_half4_rtz`.
pub(super) fn vector_access(builder: &mut Builder, name: &str, call: &Call) -> Option<Value> {
    let with_mode = name.rsplit_once('_').and_then(|(name, mode)| Some((name, ROUNDINGS.read(mode)?)));
    let (name, rounding) = with_mode.unwrap_or((name, Rounding::NearestEven));
    let builtin = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "vload" => Builtin::Vloadn,
        "vload_half" | "vloada_half" if !call.result.is_vector() => Builtin::VloadHalf,
        "vload_half" => Builtin::VloadHalfn,
        "vloada_half" => Builtin::VloadaHalfn,
        "vstore" => Builtin::Vstoren,
        "vstore_half" => Builtin::VstoreHalf(rounding),
        "vstorea_half" => Builtin::VstoreaHalf(rounding),
        _ => return None,
    };
    Some(call.becomes(builder, Op::Builtin(builtin)))
}

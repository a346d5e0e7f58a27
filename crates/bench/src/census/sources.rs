//! The forms that IGC was not seen to emit, each with what shows that the hardware has it.

use xebec_isa::Target;

type Names = &'static [&'static str];

const ANY_INTEGER: Names = &["ub", "b", "uw", "w", "ud", "d"];
const NO_BYTE: Names = &["uw", "w", "ud", "d"];
const UNSIGNED: Names = &["ub", "uw", "ud"];

const MODELS: &str = "the opcode's types in IGA's `Models/bxml/ModelXe{,HPG,HPC}.hpp`";
const SATURATION: &str = "those types, and \"Saturation\" in IGC's `documentation/visa/instructions/{MOV,SEL}.md`";
const LOCAL: &str = "IGC's `LSC_UNTYPED.md`: local memory takes the default cache policy";
const SIZES: &str = "IGC's `LSC_UNTYPED.md`: an access to a surface has any execution size up to the native one";
const SCRATCH: &str = "Mesa's `brw_lower_fill_spill.cpp`: d32 by lane or transposed; `LSC_UNTYPED.md` has the policies";

/// Opcodes, the types of their result and of their sources, and the source of that. The three models agree on these.
const TYPES: [(Names, Names, Names, &str); 7] = [
    (&["add", "and", "asr", "cmp", "mov", "not", "or", "sel", "shl", "xor"], ANY_INTEGER, ANY_INTEGER, MODELS),
    (&["add3", "mad"], NO_BYTE, NO_BYTE, MODELS),
    (&["mul"], &["ud", "d"], NO_BYTE, MODELS),
    (&["rol"], &["uw", "ud"], &["uw", "ud"], MODELS),
    (&["shr"], UNSIGNED, UNSIGNED, MODELS),
    (&["mov.sat", "sel.sat"], ANY_INTEGER, ANY_INTEGER, SATURATION),
    (&["mov.sat", "sel.sat"], &["f"], &["f"], SATURATION),
];

/// How the name of a message of the load/store cache starts and ends, and the source.
const MESSAGES: [(Names, Names, &str); 4] = [
    (&["load.slm.", "store.slm.", "atomic_iadd.slm.d32."], &[".a32"], LOCAL),
    (&["atomic_iadd.ugm.d32", "atomic_isub.ugm.d32", "atomic_icas.ugm.d32"], &[".a32.bti[0]"], SIZES),
    (
        &["load.ugm.d32.", "store.ugm.d32.", "store.ugm.d16u32.", "store.ugm.d8u32."],
        &["ca.ca.bti[0]", "wb.wb.bti[0]"],
        SIZES,
    ),
    (&["load.ugm.d32.", "load.ugm.d32x8t.", "store.ugm.d32.", "store.ugm.d32x8t."], &["ca.ca.ss", "wb.wb.ss"], SCRATCH),
];

pub fn of(form: &str, target: &Target) -> Option<&'static str> {
    match form.split(' ').collect::<Vec<_>>().as_slice() {
        ["types", opcode, result, sources @ ..] => TYPES.iter().find_map(|&(opcodes, results, operands, source)| {
            let fits = results.contains(result) && sources.iter().all(|ty| operands.contains(ty));
            (opcodes.contains(opcode) && fits).then_some(source)
        }),
        ["message", name, ..] if target.has_lsc => MESSAGES.iter().find_map(|&(starts, ends, source)| {
            let fits = starts.iter().any(|start| name.starts_with(start)) && ends.iter().any(|end| name.ends_with(end));
            fits.then_some(source)
        }),
        _ => match form {
            "region d from 1: source0 d sr<0>" => Some("Mesa's `brw_from_nir.cpp`, for `load_topology_id_intel`"),
            "region d from 3: source0 w r<2>" => Some("IGC's `isGoodAlign1TernarySrc`: any single stride up to 4"),
            _ => None,
        },
    }
}

#[cfg(test)]
mod tests {
    use xebec_isa::{DG2, TGL};

    use super::*;

    #[test]
    fn a_source_covers_only_its_own_forms() {
        assert_eq!(of("types shr ud uw ud", &DG2), Some(MODELS));
        assert_eq!(of("message load.slm.d32.a32 (8)", &DG2), Some(LOCAL));
        assert_eq!(of("message load.slm.d32.a32 (8)", &TGL), None);
        for form in ["types shr ud w ud", "types add f d d", "message load.slm.d32.a32.uc.uc (8)", "width add d (32)"] {
            assert_eq!(of(form, &DG2), None, "{form}");
        }
    }
}

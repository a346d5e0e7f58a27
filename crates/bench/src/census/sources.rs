//! The forms that IGC was not seen to emit, each with what shows that the hardware has it.

use xebec_isa::{Instruction, Message, Opcode, Target};

type Names = &'static [&'static str];

const ANY_INTEGER: Names = &["ub", "b", "uw", "w", "ud", "d"];
const NO_BYTE: Names = &["uw", "w", "ud", "d"];
const UNSIGNED: Names = &["ub", "uw", "ud"];

const MODELS: &str = "the opcode's types in IGA's `Models/bxml/ModelXe{,HPG,HPC}.hpp`";
const SATURATION: &str = "those types, and \"Saturation\" in IGC's `documentation/visa/instructions/{MOV,SEL}.md`";
const INDIRECT: &str =
    "IGC's `MOV.md`: either operand may be indirect; `LowerGEPForPrivMem.cpp` bars bytes only on PVC";
const IN_PLACE: &str =
    "Mesa's `special_requirements_for_handling_double_precision_data_types`: a float lies where its result does";
const TERNARY: &str =
    "IGC's `isGoodAlign1TernarySrc`: a scalar, a single stride up to 4, or 16 bits in the first source";
const DUMMY: &str = "IGC's `insertDummyCsel`";

/// Opcodes, the types of their result and of their sources, and the source of that. The three models agree on these.
const TYPES: [(Names, Names, Names, &str); 8] = [
    (&["add", "and", "asr", "cmp", "mov", "not", "or", "sel", "shl", "xor"], ANY_INTEGER, ANY_INTEGER, MODELS),
    (&["add3", "mad"], NO_BYTE, NO_BYTE, MODELS),
    (&["mul"], &["ud", "d"], NO_BYTE, MODELS),
    (&["rol"], &["uw", "ud"], &["uw", "ud"], MODELS),
    (&["shr"], UNSIGNED, UNSIGNED, MODELS),
    (&["mov.sat", "sel.sat"], ANY_INTEGER, ANY_INTEGER, SATURATION),
    (&["mov.sat"], ANY_INTEGER, &["f"], SATURATION),
    (&["mov.sat", "sel.sat"], &["f"], &["f"], SATURATION),
];

/// The source of a form that `example` has.
pub fn of(form: &str, example: &Instruction, target: &Target) -> Option<&'static str> {
    if let Some(send) = example.as_send() {
        return super::messages::source(Message::decode(send).ok()?, example.lanes, target);
    }
    let typed = match form.split(' ').collect::<Vec<_>>().as_slice() {
        ["types", opcode, result, sources @ ..] => TYPES.iter().find_map(|&(opcodes, results, operands, source)| {
            let fits = results.contains(result) && sources.iter().all(|ty| operands.contains(ty));
            (opcodes.contains(opcode) && fits).then_some(source)
        }),
        _ => None,
    };
    typed.or_else(|| of_single(form, example, target))
}

fn of_single(form: &str, example: &Instruction, target: &Target) -> Option<&'static str> {
    Some(match form {
        "control nop (1)" => "IGC's `SWWA.cpp`, for workaround 16013338947",
        "types csel w w w w" | "types csel f f f f" | "width csel w (4)" | "width csel f (4)" => DUMMY,
        "width rol d (1)" | "width and w (8)" | "width shl w (8)" => "IGC's `{ROL,AND,SHL}.md`: any execution size",
        "types dpas.8x1 d d b b"
        | "types dpas.8x1 f f bf bf"
        | "width dpas.8x1 d (8)"
        | "width dpas.8x1 f (8)"
        | "region d from 3: source0 d null<1>"
        | "region f from 3: source0 f null<1>"
            if example.opcode == Opcode::Dpas =>
        {
            "IGC's `DPAS.md`: any count of rows, and a null first source for zero"
        }
        "control calla (16)" | "control calla (32)" if target.has_register_calls => "IGC's `supportCallaRegSrc`",
        "region d from 1: source0 b r<4>" | "region d from 2: source0 b r<0>" | "region d from 2: source0 b r<4>" => {
            "IGC's `fixByteXBarRestriction`, which confines bytes only where the result is narrower than a dword"
        }
        "region d from 1: source0 d r<2>" => "IGC's `A64LSLoopHead`, which copies the upper halves of addresses so",
        "region w from 2: source1 w r<2>" => "IGC's `fixByteXBarRestriction`: either source may be every other word",
        "region d from 1: source0 d sr<0>" => "Mesa's `brw_from_nir.cpp`, for `load_topology_id_intel`",
        "region d from 3: source0 w r<2>"
        | "region d from 3: source0 w r<0>"
        | "region d from 3: source1 w r<0>"
        | "region d from 3: source2 w r<0>"
        | "region d from 3: source0 w immediate" => TERNARY,
        "region b from 1: result r[a0]<4>"
        | "region d from 1: source0 b r[a0]<1,0>"
        | "region d from 1: source0 b r[a0]<4>"
            if target.has_byte_alu =>
        {
            INDIRECT
        }
        "region w from 1: result r[a0]<2>"
        | "region d from 1: source0 w r[a0]<0>"
        | "region d from 1: source0 w r[a0]<1,0>"
        | "region d from 1: source0 w r[a0]<2>" => INDIRECT,
        "region f from 1: source0 hf r<2>"
        | "region hf from 2: result r<2>"
        | "region hf from 2: source0 hf r<2>"
        | "region hf from 2: source1 hf r<2>" => IN_PLACE,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use xebec_isa::{DG2, PVC, Register, Source, Type};

    use super::*;

    #[test]
    fn a_source_covers_only_its_own_forms() {
        let example = Instruction::mov(1, Register::general(2).destination(Type::UD), Source::ud(0));
        assert_eq!(of("types shr ud uw ud", &example, &DG2), Some(MODELS));
        let bytes = "region d from 1: source0 b r[a0]<1,0>";
        assert_eq!([&DG2, &PVC].map(|target| of(bytes, &example, target)), [Some(INDIRECT), None]);
        for form in ["types shr ud w ud", "types add f d d", "width add d (32)"] {
            assert_eq!(of(form, &example, &DG2), None, "{form}");
        }
    }
}

//! Each opcode's own rules (PRM, "EU Instructions"; IGC's `HWConformity.cpp` where it says so).

use super::Result;
use crate::violation::require;
use crate::{Condition, Detail, File, Instruction, MathFunction, Opcode, Source, Target, Type};

const DWORDS: &[Type] = &[Type::D, Type::UD];
const WORDS_AND_DWORDS: &[Type] = &[Type::W, Type::UW, Type::D, Type::UD];

fn is_modified(source: &Source) -> bool {
    source.negate || source.absolute
}

fn is_accumulator(source: &Source) -> bool {
    source.operand.is_in(File::Accumulator)
}

fn all_types(instruction: &Instruction, holds: impl Fn(Type) -> bool) -> bool {
    holds(instruction.destination.ty) && instruction.used_sources().iter().all(|source| holds(source.ty))
}

pub(super) fn check_exists(instruction: &Instruction, target: &Target) -> Result {
    let exists = match instruction.opcode {
        Opcode::Add3 => target.has_add3,
        Opcode::Bfn => target.has_bfn,
        Opcode::Dpas => target.has_systolic,
        Opcode::Dpasw => target.has_systolic && target.has_fused_eus,
        // Xe-LP has no `madm`.
        _ => !instruction.is_macro() || target.in_order_pipes > 1,
    };
    require(exists, "this GPU does not have the operation")
}

pub(super) fn check(instruction: &Instruction, target: &Target) -> Result {
    use Opcode::*;
    let (opcode, sources, to) = (instruction.opcode, instruction.used_sources(), instruction.destination.ty);
    let all_among = |types: &[Type]| all_types(instruction, |ty| types.contains(&ty));
    require(opcode == Movi || sources.iter().all(|source| !source.operand.is_null()), "a source cannot be null")?;
    require(!sources.get(2).is_some_and(is_accumulator), "the third source cannot be an accumulator")?;
    if matches!(opcode, Not | And | Or | Xor | Shr | Shl | Asr | Ror | Rol | Avg | Mach | Lzd | Fbh | Fbl | Cbit | Dp4a)
    {
        require(all_types(instruction, |ty| !ty.is_float()), "this operation takes only integers")?;
    }
    if matches!(opcode, Ror | Rol | Addc | Subb | Bfrev | Bfe | Bfi1 | Bfi2 | Fbh | Fbl | Cbit | Dp4a) {
        require(!sources.iter().any(is_modified), "this operation has no source modifiers")?;
    }
    if opcode.is_logic()
        || matches!(opcode, Bfn | Ror | Rol | Bfrev | Bfe | Bfi1 | Bfi2 | Fbh | Fbl | Cbit | Cmp | Cmpn | Frc | Mach)
    {
        require(!instruction.saturate, "this operation cannot saturate")?;
    }
    if matches!(opcode, Bfrev | Bfe | Bfi1 | Bfi2 | Fbh | Fbl | Cbit | Movi | Dp4a | Mach) {
        require(instruction.condition.is_none(), "this operation has no condition modifier")?;
    }
    // IGC's dummy for `fixReadSuppressioninFPU0` has none, and chooses between equals.
    let is_dummy =
        opcode == Csel && target.workarounds.float_read_suppression && sources[0].operand == sources[1].operand;
    if matches!(opcode, Cmp | Cmpn | Csel) && !is_dummy {
        require(instruction.condition.is_some(), "this operation needs a condition modifier")?;
    }
    match opcode {
        Not | And | Or | Xor => logic(instruction),
        Mul => multiply(instruction),
        Math => math(instruction, target),
        Mach | Addc | Subb => through_accumulator(instruction, target),
        Sel => require(
            instruction.condition.is_some() != instruction.predicate.is_some(),
            "`sel` needs either a predicate or a condition modifier",
        ),
        Csel => {
            require(instruction.predicate.is_none(), "`csel` cannot have a predicate")?;
            let alike = all_types(instruction, |ty| ty.bytes() == to.bytes() && matches!(ty.bytes(), 2 | 4));
            require(alike, "the operands of `csel` are all words or all dwords")
        }
        Madm => require(all_among(&[Type::F]) || all_among(&[Type::DF]), "the operands of `madm` are all f or all df"),
        Mad if DWORDS.contains(&to) => require(sources[2].ty.bytes() == 2, "an integer `mad` multiplies by a word"),
        Add3 | Bfn => require(all_among(WORDS_AND_DWORDS), "this operation takes only integer words and dwords"),
        Ror | Rol => require(
            to.bytes() > 1 && !to.is_signed() && sources[0].ty == to,
            "a rotation keeps its type, which is uw or ud",
        ),
        // IGC finds the first lane of a 16-bit mask so.
        Fbl if sources[0].ty == Type::UW && to == Type::UD => Ok(()),
        Bfe | Bfi1 | Bfrev | Fbh | Fbl => {
            let is_short_immediate = |source: &Source| source.is_immediate() && !source.ty.is_float();
            let dwords = sources.iter().all(|source| DWORDS.contains(&source.ty) || is_short_immediate(source));
            require(dwords && DWORDS.contains(&to), "this operation takes only integer dwords")
        }
        Bfi2 => require(all_among(DWORDS), "`bfi2` takes only integer dwords"),
        Frc | Rndu | Rndd | Rnde | Rndz => require(all_among(&[Type::F]), "this operation takes only 32-bit floats"),
        _ => Ok(()),
    }
}

fn logic(instruction: &Instruction) -> Result {
    let sources = instruction.used_sources();
    require(!sources.iter().any(|source| source.absolute), "a logic operation cannot take an absolute value")?;
    require(!sources.iter().any(|s| is_accumulator(s) && s.negate), "a logic operation cannot invert an accumulator")?;
    let tests_sign_or_zero = !matches!(instruction.condition, Some(Condition::Overflow | Condition::Unordered));
    require(tests_sign_or_zero, "a logic operation cannot test for overflow or NaN")
}

fn multiply(instruction: &Instruction) -> Result {
    let [first, second, _] = &instruction.sources;
    if first.ty.is_float() {
        return Ok(());
    }
    require(!is_accumulator(first) && !is_accumulator(second), "an integer `mul` cannot read an accumulator")?;
    // Without the long pipe the multiplier is 32 by 16 bits, and a dword's upper half would be ignored.
    let is_long = instruction.destination.ty.bytes() == 8;
    require(second.ty.bytes() == 2 || is_long, "an integer `mul` multiplies by a word: its second source")?;
    if first.ty.bytes() == 4 {
        require(!is_modified(second), "a word that multiplies a dword cannot have a source modifier")?;
        let plain = !instruction.saturate && instruction.condition.is_none();
        require(plain, "a dword `mul` cannot saturate or have a condition modifier")?;
    }
    Ok(())
}

/// IGC's `HWConformity::fixMULHInst` and `fixAddcSubb`.
fn through_accumulator(instruction: &Instruction, target: &Target) -> Result {
    let to = instruction.destination.ty;
    if instruction.opcode == Opcode::Mach {
        // Intel's decoder for Xe-HPC knows no other type for the second source.
        let second_fits = !crate::binary::is_wide(target) || DWORDS.contains(&instruction.sources[1].ty);
        require(DWORDS.contains(&to) && second_fits, "`mach` takes only integer dwords")?;
    } else {
        require(to == Type::UD && instruction.sources[0].ty == to, "`addc` and `subb` work on ud")?;
        require(instruction.writes_accumulator, "`addc` and `subb` need AccWrEn")?;
    }
    require(
        u32::from(instruction.lanes) * 4 <= target.register_bytes,
        "the accumulator holds only one register of integer dwords",
    )
}

fn math(instruction: &Instruction, target: &Target) -> Result {
    use MathFunction::*;
    let removed =
        matches!(instruction.detail, Detail::Math(Divide | Power | QuotientAndRemainder | Quotient | Remainder));
    require(!removed || target.has_math_division, "`math` has no division or power on Xe-HP and later")?;
    let to = instruction.destination.ty;
    let has_unit = matches!(to, Type::F | Type::HF) || to == Type::DF && instruction.is_macro();
    if matches!(instruction.detail, Detail::Math(QuotientAndRemainder | Quotient | Remainder)) {
        require(all_types(instruction, |ty| DWORDS.contains(&ty)), "a division in `math` takes only integer dwords")?;
        require(!instruction.used_sources().iter().any(is_modified), "a division in `math` has no source modifiers")?;
    } else {
        require(has_unit && all_types(instruction, |ty| ty == to), "the operands of `math` are all f or all hf")?;
    }
    let sources = instruction.used_sources();
    let general = instruction.destination.operand.is_in(File::General)
        && sources.iter().all(|source| source.operand.is_in(File::General) || source.is_immediate());
    require(general, "`math` can name only general registers")?;
    // Workaround 22016140776.
    let broadcasts =
        instruction.lanes > 1 && sources.iter().any(|source| source.region.stride(instruction.lanes) == Some(0));
    require(to != Type::HF || !broadcasts, "`math` cannot broadcast a half float")
}

pub(super) fn check_systolic(instruction: &Instruction, target: &Target) -> Result {
    let is_full = matches!(instruction.detail, Detail::Systolic(shape) if shape.depth == 8);
    require(
        is_full && u32::from(instruction.lanes) * 4 == target.register_bytes,
        "`dpas` has depth 8 and a register of lanes",
    )?;
    // IGC `DPAS.md`, "Alignment".
    let whole = [instruction.destination.operand, instruction.sources[0].operand, instruction.sources[1].operand];
    require(
        whole.iter().all(|operand| operand.register().is_none_or(|register| register.offset == 0)),
        "the result and the first two sources of `dpas` each start a register",
    )?;
    let [sum, left, right] = instruction.sources.map(|source| source.ty);
    let to = instruction.destination.ty;
    let floats = to == Type::F && sum == Type::F && left == right && matches!(left, Type::HF | Type::BF);
    let integers = DWORDS.contains(&to) && DWORDS.contains(&sum) && left.bytes() == 1 && right.bytes() == 1;
    require(floats || integers, "`dpas` sums bytes into dwords, or 16-bit floats of one type into 32-bit ones")
}

pub(super) fn check_branch(instruction: &Instruction) -> Result {
    let Detail::Branch(branch) = instruction.detail else { return Ok(()) };
    require(branch.jip % 8 == 0 && branch.uip % 8 == 0, "a branch's offsets are multiples of 8")?;
    match instruction.opcode {
        Opcode::Jmpi => require(instruction.lanes == 1 && instruction.no_mask, "`jmpi` has one lane and NoMask"),
        Opcode::Goto => require(branch.control == (branch.uip <= 0), "a `goto` has BranchCtrl exactly if it goes back"),
        Opcode::Join => require(instruction.predicate.is_none(), "`join` cannot have a predicate"),
        _ => Ok(()),
    }
}

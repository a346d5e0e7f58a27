use fastrand::Rng;
use rustc_apfloat::ieee::{Half, Single};
use rustc_apfloat::{Float, Round};
use xebec_isa::{
    Condition, DG2, Destination, Detail, File, Flag, Instruction, MathFunction, Opcode, Region, Register, Source, Type,
};

use super::fast::Fast;
use super::{Mode, float, general};
use crate::registers::{CONTROL, Layout, Registers, STATE};
use crate::scoreboard::Footprint;

const ROUNDINGS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardPositive, Round::TowardNegative, Round::TowardZero];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Bits that are often at an edge, as an integer or as a float, and never a NaN with a payload.
fn dword(rng: &mut Rng) -> u32 {
    let edges = [0, 1, 31, 32, 0x8000, 0xffff, 0x7f80_0000, 0x7f7f_ffff, 0x3f80_0000, 0x0080_0000, 0x4f00_0000];
    match rng.u8(..4) {
        0 => pick(rng, &edges) ^ rng.u32(..2) << 31,
        1 => 0x3e00_0000 + (rng.u32(..1 << 14) << 12),
        2 => rng.u32(..8).wrapping_neg(),
        _ => rng.u32(..),
    }
}

fn check_arithmetic<F: Float>(ty: Type, bits: impl Fn(&mut Rng) -> u64) {
    let mut rng = Rng::with_seed(1);
    for _ in 0..100_000 {
        let rounding = rng.usize(..4);
        let (mode, round) = (Mode(Mode::IEEE.0 | (rounding as u32) << 4), ROUNDINGS[rounding]);
        let inputs = [(); 3].map(|()| bits(&mut rng));
        let ([a, b, c], [x, y, z]) =
            (inputs.map(|bits| mode.decode(ty, bits)), inputs.map(|bits| F::from_bits(bits.into())));
        let integer = i128::from(rng.i64(..) >> rng.u32(..64));
        for (ours, theirs) in [
            (mode.sum(a, b), x.add_r(y, round)),
            (a * b, x.mul_r(y, round)),
            (mode.sum(a, b * c), y.mul_add_r(z, x, round)),
            (float::from_integer(integer), F::from_i128_r(integer, round)),
        ] {
            let ours = F::from_bits(mode.encode(ty, ours).into());
            let same = ours.bitwise_eq(theirs.value) || (ours.is_nan() && theirs.value.is_nan());
            assert!(same, "{inputs:x?} {integer} {round:?}: {ours} is not {}", theirs.value);
        }
    }
}

#[test]
fn floats_round_as_apfloat_does() {
    check_arithmetic::<Single>(Type::F, |rng| dword(rng).into());
}

#[test]
fn halves_round_as_apfloat_does() {
    check_arithmetic::<Half>(Type::HF, |rng| rng.u16(..).into());
}

fn random_instruction(rng: &mut Rng) -> Instruction {
    use Opcode::*;
    use Type::*;
    let opcode = pick(
        rng,
        &[
            Mov, Mov, Not, Sel, Sel, Add, Add3, Mul, Mul, Mad, Mach, Addc, Subb, And, Or, Xor, Bfn, Shl, Shr, Asr, Rol,
            Ror, Cmp, Cmp, Rnde, Math,
        ],
    );
    let types: &[Type] = pick(rng, &[&[F], &[D, UD], &[D, UD, W, UW, B, UB], &[D, UD, W, F, HF]]);
    let mut instruction = Instruction::new(opcode, pick(rng, &[1, 8, 8, 16, 32]));
    for source in &mut instruction.sources {
        let (ty, region) = (pick(rng, types), Region::strided(pick(rng, &[0, 1, 1, 2])));
        *source = Register::general(rng.u8(..8)).source(region, ty);
        (source.negate, source.absolute) = (rng.u8(..4) == 0, rng.u8(..8) == 0 && !opcode.is_logic());
        if rng.u8(..4) == 0 && ty.bytes() > 1 {
            *source = Source::immediate(ty, dword(rng).into());
        }
    }
    let registers =
        [Register::general(20), Register::general(20), Register::NULL, Register::new(File::Accumulator, 2, 0)];
    instruction.destination = pick(rng, &registers).destination(pick(rng, types));
    instruction.destination = Destination { stride: pick(rng, &[1, 1, 2]), ..instruction.destination };
    instruction.writes_accumulator = matches!(opcode, Addc | Subb) || (opcode == Mach && rng.bool());
    instruction.detail = match opcode {
        Bfn => Detail::Boolean(rng.u8(..)),
        Math => Detail::Math(pick(rng, MathFunction::ALL)),
        _ => Detail::None,
    };
    instruction.first_lane = instruction.lanes.max(8) * rng.u8(..32 / instruction.lanes.max(8));
    let flag = Flag::new(rng.u8(..2), 0);
    if rng.u8(..3) == 0 {
        instruction = instruction.predicated(flag, rng.bool());
    }
    if opcode == Cmp || rng.u8(..3) == 0 {
        instruction = instruction.with_condition(pick(rng, Condition::ALL), flag);
    }
    instruction
}

#[test]
fn fast_forms_agree_with_the_definitions() {
    let (mut rng, layout, mut registers) = (Rng::with_seed(2), Layout::new(&DG2, 128), Registers::new());
    let mut compared = 0;
    for round in 0..200_000 {
        if round % 100 == 0 {
            (0..STATE).step_by(4).for_each(|offset| registers.set_dword(offset, dword(&mut rng)));
            registers.set_dword(CONTROL, Mode::IEEE.0 | pick(&mut rng, &[0, 0, 0, 0x10, 0x20, 0x30]));
        }
        let instruction = random_instruction(&mut rng);
        let in_range = Footprint::new(&instruction, &layout).is_ok();
        let Some(fast) = Fast::new(&instruction, &layout).filter(|_| in_range) else { continue };
        let active = if rng.bool() { u32::MAX } else { rng.u32(..) };
        let (mut quick, mut defined) = (registers.clone(), registers.clone());
        assert!(fast.execute(&mut quick, active));
        general::execute(&instruction, &layout, &mut defined, active).unwrap();
        compared += 1;
        if quick.bytes == defined.bytes {
            continue;
        }
        for offset in (0..STATE).step_by(4) {
            let pair = [quick.dword(offset), defined.dword(offset)];
            let both_nan =
                instruction.destination.ty == Type::F && pair.iter().all(|&bits| f32::from_bits(bits).is_nan());
            assert!(pair[0] == pair[1] || both_nan, "{pair:x?} at byte {offset} after {instruction:?}");
        }
    }
    assert!(compared > 40_000, "only {compared} instructions had a fast form");
}

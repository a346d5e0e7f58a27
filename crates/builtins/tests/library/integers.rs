//! The integer functions and operations, against 128-bit arithmetic.

use fastrand::Rng;
use xebec_builtins::Options;
use xebec_ir::{Binary, Builder, Builtin, Builtin::*, Op, Type, Unary, Value, evaluate};

use crate::inputs::{cases, integer, limits, random, samples};
use crate::machine::{Machine, function};

const WIDTHS: [u32; 4] = [8, 16, 32, 64];

fn check_at(ty: Type, builtin: Builtin, count: usize, signed: bool, reference: impl Fn(&[i128]) -> i128) {
    let types = vec![ty; count];
    let mut machine = Machine::builtin(builtin, ty, &types);
    for case in cases(&types) {
        let arguments: Vec<i128> = case.iter().map(|&bits| integer(ty, signed, bits)).collect();
        assert_eq!(machine.run(&case), reference(&arguments) as u64 & ty.mask(), "{builtin:?} of {ty:?} {arguments:?}");
    }
}

#[test]
fn arithmetic() {
    for (width, signed) in WIDTHS.into_iter().flat_map(|width| [(width, false), (width, true)]) {
        let ty = Type::int(width);
        let (least, greatest) = limits(ty, signed);
        let check = |pair: [Builtin; 2], count, reference: &dyn Fn(&[i128]) -> i128| {
            check_at(ty, pair[usize::from(signed)], count, signed, reference);
        };
        check([UAbs, SAbs], 1, &|x| x[0].abs());
        check([UAbsDiff, SAbsDiff], 2, &|x| (x[0] - x[1]).abs());
        check([UMin, SMin], 2, &|x| x[0].min(x[1]));
        check([UMax, SMax], 2, &|x| x[0].max(x[1]));
        check([UClamp, SClamp], 3, &|x| x[0].max(x[1]).min(x[2]));
        check([UAddSat, SAddSat], 2, &|x| (x[0] + x[1]).clamp(least, greatest));
        check([USubSat, SSubSat], 2, &|x| (x[0] - x[1]).clamp(least, greatest));
        check([UHadd, SHadd], 2, &|x| (x[0] + x[1]) >> 1);
        check([URhadd, SRhadd], 2, &|x| (x[0] + x[1] + 1) >> 1);
        check([UMulHi, SMulHi], 2, &|x| x[0].wrapping_mul(x[1]) >> width);
        check([UMadHi, SMadHi], 3, &|x| (x[0].wrapping_mul(x[1]) >> width) + x[2]);
        check([UMadSat, SMadSat], 3, &|x| x[0].saturating_mul(x[1]).saturating_add(x[2]).clamp(least, greatest));
        if width == 32 {
            check([UMul24, SMul24], 2, &|x| x[0] * x[1]);
            check([UMad24, SMad24], 3, &|x| x[0] * x[1] + x[2]);
        }
    }
}

#[test]
fn bits() {
    for width in [8, 16, 24, 32, 48, 64] {
        let ty = Type::int(width);
        let check =
            |builtin, count, reference: &dyn Fn(&[i128]) -> i128| check_at(ty, builtin, count, false, reference);
        let turn = |amount: i128| amount % i128::from(width);
        check(Clz, 1, &|x| (x[0].leading_zeros() - (128 - width)).into());
        check(Ctz, 1, &|x| x[0].trailing_zeros().min(width).into());
        check(Popcount, 1, &|x| x[0].count_ones().into());
        check(Rotate, 2, &|x| (x[0] << width | x[0]) << turn(x[1]) >> width);
        check(FunnelShiftLeft, 3, &|x| (x[0] << width | x[1]) << turn(x[2]) >> width);
        check(FunnelShiftRight, 3, &|x| (x[0] << width | x[1]) >> turn(x[2]));
        check(Bitselect, 3, &|x| (x[0] & !x[2]) | (x[1] & x[2]));
        check(Select, 3, &|x| if x[2] == 0 { x[0] } else { x[1] });
        if width % 16 == 0 {
            check(SwapBytes, 1, &|x| x[0].swap_bytes() >> (128 - width));
        }
    }
}

#[test]
fn funnel_shifts_of_one_value_rotate() {
    for (builtin, expected) in [(FunnelShiftLeft, 0x2345_6781), (FunnelShiftRight, 0x8123_4567)] {
        let function =
            function(&[Type::I32; 2], |builder, x| builder.push(Op::Builtin(builtin), Type::I32, &[x[0], x[0], x[1]]));
        let mut machine = Machine::new(function, Options::default());
        assert_eq!([36, 0].map(|amount| machine.run(&[0x1234_5678, amount])), [expected, 0x1234_5678]);
        assert!(machine.size() <= 3);
    }
}

#[test]
fn upsample() {
    for (builtin, width) in
        [SUpsample, UUpsample].into_iter().flat_map(|builtin| [8, 16, 32].map(|width| (builtin, width)))
    {
        let types = [Type::int(width); 2];
        let mut machine = Machine::builtin(builtin, Type::int(width * 2), &types);
        cases(&types).for_each(|case| assert_eq!(machine.run(&case), case[0] << width | case[1]));
    }
}

/// Where the operation is undefined, the expansion must still end.
fn check_operation(op: Op, ty: Type, count: usize, more: &[Vec<u64>]) {
    let types = vec![ty; count];
    let mut machine = Machine::of(op, ty, &types);
    println!("{op:?} i{}: {} operations", ty.bits(), machine.size());
    for case in cases(&types).chain(more.iter().cloned()) {
        let got = machine.run(&case);
        assert_eq!(got, evaluate::scalar(op, ty, ty, &case).unwrap_or(got), "{op:?} of {ty:?} {case:x?}");
    }
}

const DIVISIONS: [Binary; 4] = [Binary::UDiv, Binary::SDiv, Binary::URem, Binary::SRem];

#[test]
fn division() {
    for ty in [1, 8, 16, 17, 18, 32, 33, 64].map(Type::int) {
        // An estimate goes wrong first beside a multiple of the divisor.
        let mut rng = Rng::with_seed(6);
        let beside_multiple = |_| {
            let (x, y) = (random(ty, &mut rng), random(ty, &mut rng).max(1));
            vec![(x - x % y).wrapping_sub(rng.u64(..2)) & ty.mask(), y]
        };
        let hard: Vec<_> = (0..samples()).map(beside_multiple).collect();
        DIVISIONS.into_iter().for_each(|op| check_operation(Op::Binary(op), ty, 2, &hard));
    }
}

#[test]
fn division_of_operands_that_are_known_to_be_short() {
    type Narrowing = (fn(&mut Builder, Value) -> Value, fn(u64) -> u64);
    fn extended<const WIDTH: u32, const SIGNED: bool>(builder: &mut Builder, x: Value) -> Value {
        let narrow = builder.resize(x, Type::int(WIDTH), false);
        builder.resize(narrow, Type::I64, SIGNED)
    }
    let narrowings: [Narrowing; 8] = [
        (extended::<16, false>, |x| x as u16 as u64),
        (extended::<16, true>, |x| x as i16 as u64),
        (extended::<32, false>, |x| x as u32 as u64),
        (extended::<32, true>, |x| x as i32 as u64),
        (|builder, x| builder.binary_constant(Binary::And, x, 0x1_ffff), |x| x & 0x1_ffff),
        (|builder, x| builder.binary_constant(Binary::LShr, x, 32), |x| x >> 32),
        (|builder, _| builder.constant(Type::I64, 1000), |_| 1000),
        (|_, x| x, |x| x),
    ];
    let inputs: Vec<_> = cases(&[Type::I64; 2]).step_by(7).collect();
    for (op, left, right) in DIVISIONS.into_iter().flat_map(|op| (0..64).map(move |pair| (op, pair / 8, pair % 8))) {
        let function = function(&[Type::I64; 2], |builder, x| {
            let (x, y) = (narrowings[left].0(builder, x[0]), narrowings[right].0(builder, x[1]));
            builder.binary(op, x, y)
        });
        let mut machine = Machine::new(function, Options::default());
        if left.max(right) < 7
            && (matches!(op, Binary::SDiv | Binary::SRem) || [left, right].iter().all(|kind| ![1, 3].contains(kind)))
        {
            assert_eq!(machine.function.layout.len(), 1, "{op:?} {left} {right} has a loop");
        }
        for case in &inputs {
            let (got, operands) = (machine.run(case), [narrowings[left].1(case[0]), narrowings[right].1(case[1])]);
            assert_eq!(
                got,
                evaluate::scalar(Op::Binary(op), Type::I64, Type::I64, &operands).unwrap_or(got),
                "{op:?} {operands:x?}"
            );
        }
    }
}

#[test]
fn high_products_and_reversals() {
    for ty in [5, 8, 16, 24, 40, 64].map(Type::int) {
        check_operation(Op::Binary(Binary::UMulHigh), ty, 2, &[]);
        check_operation(Op::Binary(Binary::SMulHigh), ty, 2, &[]);
        check_operation(Op::Unary(Unary::ReverseBits), ty, 1, &[]);
    }
}

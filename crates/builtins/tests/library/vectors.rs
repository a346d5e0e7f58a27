//! Vectors: elements, geometry and memory.

use fastrand::Rng;
use xebec_ir::{Builtin, Builtin::*, Conversion, Rounding, Type};

use crate::accuracy::error;
use crate::conversions::{ROUNDINGS, to_half};
use crate::inputs::{nearest, number, random, same, samples};
use crate::machine::{Machine, POINTER, vector};

const LENGTHS: [usize; 5] = [2, 3, 4, 8, 16];

fn randoms(ty: Type, count: usize, rng: &mut Rng) -> Vec<u64> {
    (0..count).map(|_| random(ty, rng)).collect()
}

#[test]
fn each_element_is_the_scalar_function() {
    let (float, half, int, long) = (Type::F32, Type::F16, Type::I32, Type::I64);
    let upward = Conversion { from_signed: true, to_signed: true, saturate: true, rounding: Rounding::Up };
    let mut table: Vec<(Builtin, Type, Vec<Type>)> = vec![
        (Convert(upward), half, vec![long]),
        (Convert(upward), Type::I8, vec![float]),
        (Convert(upward), Type::I16, vec![long]),
        (SwapBytes, long, vec![long]),
        (SMadSat, int, vec![int; 3]),
        (FunnelShiftLeft, long, vec![long; 3]),
        (SUpsample, long, vec![int; 2]),
        (Nan, float, vec![int]),
    ];
    for ty in [float, half] {
        table.extend([Round, Sign, Exp2, NativeTan, Sin, Log, Degrees].map(|builtin| (builtin, ty, vec![ty])));
        table.extend([Nextafter, Maxmag, Step, Pow, Fmod].map(|builtin| (builtin, ty, vec![ty; 2])));
        table.extend([Smoothstep, Mix, Bitselect, Fclamp].map(|builtin| (builtin, ty, vec![ty; 3])));
        table.extend([(Ldexp, ty, vec![ty, int]), (Ilogb, int, vec![ty]), (IsNormal, Type::BOOL, vec![ty])]);
        table.extend([Fract, Modf, Frexp, Sincos, LgammaR].map(|builtin| (builtin, ty, vec![ty, POINTER])));
        table.push((Remquo, ty, vec![ty, ty, POINTER]));
    }
    let mut rng = Rng::with_seed(8);
    for ((builtin, result, types), lanes) in table.iter().flat_map(|row| LENGTHS.map(|lanes| (row, lanes))) {
        let widen = |&ty: &Type| if ty == POINTER { ty } else { vector(ty, lanes) };
        let mut whole = Machine::builtin(*builtin, widen(result), &types.iter().map(widen).collect::<Vec<_>>());
        let mut part = Machine::builtin(*builtin, *result, types);
        (whole.inexact, part.inexact) = (false, false);
        let stored = if matches!(builtin, Frexp | LgammaR | Remquo) { int } else { *result };
        for _ in 0..20 {
            let arguments: Vec<_> =
                types.iter().map(|&ty| if ty == POINTER { vec![0] } else { randoms(ty, lanes, &mut rng) }).collect();
            for (lane, got) in whole.run_vectors(&arguments.concat()).to_vec().into_iter().enumerate() {
                let case: Vec<u64> = arguments.iter().map(|elements| elements[lane % elements.len()]).collect();
                assert_eq!(got, part.run(&case), "{builtin:?} of {case:x?}");
                assert_eq!(whole.load(stored, lane * stored.bits() as usize / 8), part.load(stored, 0));
            }
        }
    }
}

#[test]
fn choices() {
    let mut rng = Rng::with_seed(9);
    for lanes in LENGTHS {
        let ty = vector(Type::I16, lanes);
        let [x, y, mask] = [(); 3].map(|()| randoms(Type::I16, lanes, &mut rng));
        let selected: Vec<u64> = (0..lanes).map(|lane| if mask[lane] < 0x8000 { x[lane] } else { y[lane] }).collect();
        assert_eq!(Machine::builtin(Select, ty, &[ty; 3]).run_vectors(&[&x[..], &y, &mask].concat()), selected);

        for set in 0..=lanes {
            let truths: Vec<u64> = (0..lanes).rev().map(|lane| u64::from(lane < set)).collect();
            let got = [Any, All]
                .map(|builtin| Machine::builtin(builtin, Type::BOOL, &[vector(Type::BOOL, lanes)]).run(&truths));
            assert_eq!(got, [u64::from(set > 0), u64::from(set == lanes)]);
        }

        for length in [2, 4, 8, 16].into_iter().filter(|_| lanes != 3) {
            let (result, mask) = (vector(Type::I16, length), randoms(Type::I16, length, &mut rng));
            for (builtin, source, types) in
                [(Shuffle, x.clone(), &[ty, result][..]), (Shuffle2, [&x[..], &y].concat(), &[ty, ty, result])]
            {
                let expected: Vec<u64> = mask.iter().map(|&index| source[index as usize % source.len()]).collect();
                assert_eq!(
                    Machine::builtin(builtin, result, types).run_vectors(&[&source[..], &mask].concat()),
                    expected
                );
            }
        }
    }
}

#[test]
fn loads_and_stores() {
    let mut rng = Rng::with_seed(10);
    for (ty, lanes) in
        [Type::I8, Type::F16, Type::F32, Type::F64].into_iter().flat_map(|ty| LENGTHS.map(|lanes| (ty, lanes)))
    {
        // The pointer is aligned for one element only.
        let size = ty.bits() as usize / 8;
        let (data, start) = (randoms(Type::int(ty.bits()), lanes, &mut rng), size + 2 * lanes * size);
        let mut store = Machine::builtin(Vstoren, Type::Void, &[vector(ty, lanes), Type::I64, POINTER]);
        store.memory.fill(0xa5);
        store.run_vectors(&[&data[..], &[2, size as u64]].concat());
        assert_eq!((0..lanes).map(|lane| store.load(ty, start + lane * size)).collect::<Vec<_>>(), data);
        assert!(store.memory[..start].iter().chain(&store.memory[start + lanes * size..]).all(|&byte| byte == 0xa5));
        let mut load = Machine::builtin(Vloadn, vector(ty, lanes), &[Type::I64, POINTER]);
        load.memory = store.memory;
        assert_eq!(load.run_vectors(&[2, size as u64]), data);
    }
}

#[test]
fn loads_and_stores_of_halves() {
    let mut rng = Rng::with_seed(11);
    for (lanes, (rounding, round)) in
        [1_usize, 2, 3, 4, 8, 16].into_iter().flat_map(|lanes| ROUNDINGS.map(|mode| (lanes, mode)))
    {
        let packed = (VstoreHalf(rounding), if lanes == 1 { VloadHalf } else { VloadHalfn }, 2, lanes);
        let aligned = (VstoreaHalf(rounding), VloadaHalfn, 32, lanes.next_power_of_two());
        for (store, load, base, stride) in [packed, aligned] {
            let ty = vector(Type::F32, lanes);
            let data: Vec<u64> = (0..lanes).map(|_| nearest(Type::F32, rng.f64() * 8.0 - 4.0)).collect();
            let halves: Vec<u64> = data.iter().map(|&bits| to_half(number(Type::F32, bits), round)).collect();
            let mut store = Machine::builtin(store, Type::Void, &[ty, Type::I64, POINTER]);
            store.run_vectors(&[&data[..], &[3, base]].concat());
            let stored = (0..=lanes).map(|lane| store.load(Type::F16, base as usize + (3 * stride + lane) * 2));
            assert_eq!(stored.collect::<Vec<_>>(), [&halves[..], &[0]].concat());
            let mut load = Machine::builtin(load, ty, &[Type::I64, POINTER]);
            load.memory = store.memory;
            let widened: Vec<u64> = halves.iter().map(|&bits| nearest(Type::F32, number(Type::F16, bits))).collect();
            assert_eq!(load.run_vectors(&[3, base]), widened);
        }
    }
}

fn run(machine: &mut Machine, ty: Type, arguments: &[f64]) -> Vec<f64> {
    let bits: Vec<u64> = arguments.iter().map(|&x| nearest(ty, x)).collect();
    machine.run_vectors(&bits).iter().map(|&bits| number(ty, bits)).collect()
}

#[test]
fn lengths_at_any_scale() {
    let mut rng = Rng::with_seed(12);
    for (ty, fast, powers) in [(Type::F32, false, -149..127), (Type::F32, true, -30..30), (Type::F16, false, -24..15)] {
        let builtins = if fast { [FastLength, FastDistance, FastNormalize] } else { [Length, Distance, Normalize] };
        for lanes in 1..=4 {
            let mut worst = [0.0_f64; 3];
            let whole = vector(ty, lanes);
            let mut length = Machine::builtin(builtins[0], ty, &[whole]);
            let mut distance = Machine::builtin(builtins[1], ty, &[whole; 2]);
            let mut normalize = Machine::builtin(builtins[2], whole, &[whole]);
            for _ in 0..samples() / 8 {
                let power = rng.i32(powers.clone());
                let both: Vec<f64> = (0..2 * lanes)
                    .map(|_| number(ty, nearest(ty, libm::scalbn(rng.f64() * 2.0 - 1.0, power))))
                    .collect();
                let (x, y) = both.split_at(lanes);
                let size = x.iter().map(|x| x * x).sum::<f64>().sqrt();
                let apart = x.iter().zip(y).map(|(x, y)| (x - y) * (x - y)).sum::<f64>().sqrt();
                worst[0] = worst[0].max(error(ty, run(&mut length, ty, x)[0], size));
                worst[1] = worst[1].max(error(ty, run(&mut distance, ty, &both)[0], apart));
                for (got, &x) in run(&mut normalize, ty, x).into_iter().zip(x) {
                    worst[2] = worst[2].max(error(ty, got, if size == 0.0 { x } else { x / size }));
                }
            }
            println!("{builtins:?} of {lanes} f{}: {worst:.2?} ULP", ty.bits());
            let n = lanes as f64;
            let bounds = match (ty, fast) {
                (_, true) => [8192.0; 3],
                (Type::F16, _) => [0.25 + 0.5 * n, 2.0 * n, 1.0 + n],
                _ => [2.75 + 0.5 * n, 2.5 + 2.0 * n, 2.0 + n],
            };
            assert!(worst.iter().zip(bounds).all(|(&error, bound)| error <= bound), "{builtins:?}: {worst:?}");
        }
    }
}

#[test]
fn normalizing_special_values() {
    let (ty, infinity) = (vector(Type::F32, 3), f64::INFINITY);
    let mut machine = Machine::builtin(Normalize, ty, &[ty]);
    machine.inexact = false;
    for (x, expected) in [
        ([0.0, -0.0, 0.0], [0.0, -0.0, 0.0]),
        ([-3e38, -infinity, 1.0], [-0.0, -1.0, 0.0]),
        ([1.0, f64::NAN, infinity], [f64::NAN; 3]),
        ([0.0, f64::NAN, 0.0], [f64::NAN; 3]),
    ] {
        assert!(
            run(&mut machine, Type::F32, &x).into_iter().zip(expected).all(|(got, expected)| same(got, expected)),
            "{x:?}"
        );
    }
}

#[test]
fn products() {
    let (x, y) = ([1.0, 2.0, 3.0, 4.0], [7.0, -5.0, 11.0, 13.0]);
    for (ty, lanes) in [Type::F32, Type::F16].into_iter().flat_map(|ty| (1..=4).map(move |lanes| (ty, lanes))) {
        let (whole, both) = (vector(ty, lanes), [&x[..lanes], &y[..lanes]].concat());
        assert_eq!(run(&mut Machine::builtin(Dot, ty, &[whole; 2]), ty, &both), [[7.0, -3.0, 30.0, 82.0][lanes - 1]]);
        if lanes >= 3 {
            assert_eq!(
                run(&mut Machine::builtin(Cross, whole, &[whole; 2]), ty, &both),
                [37.0, 10.0, -19.0, 0.0][..lanes]
            );
        }
    }
}

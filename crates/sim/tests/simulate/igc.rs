//! IGC's code for `kernels.cl` must give the answers that OpenCL defines.

use xebec_sim::{Argument, Entry, Launch, Statistics};
use xebec_witness::{Ocloc, Tool, available};

use crate::support::{Device, binaries, int, other_binaries, random_dwords};

/// Two groups, each with a last thread that is partly empty at any width.
const ITEMS: usize = 140;
const GROUP: usize = 70;

/// Runs `test` for each binary and each entry point, with a function that completes a launch's options.
fn for_each_way(test: impl Fn(&mut Device, &dyn Fn(Launch) -> Launch)) {
    for (seed, binary) in (0..).zip(binaries().iter().chain(other_binaries())) {
        for entry in [Entry::DriverIds, Entry::HardwareIds] {
            test(&mut Device::new(binary), &|mut launch| {
                (launch.options.entry, launch.options.seed) = (Some(entry), seed);
                launch
            });
        }
    }
}

/// Runs `kernel(out, in, more...)` and hands its output to `check`.
fn run_each(kernel: &str, input: &[u32], outputs: usize, more: &[Argument], check: impl Fn(Vec<u32>, Statistics)) {
    for_each_way(|device, complete| {
        let (out, input) = (device.buffer(&vec![0; outputs]), device.buffer(input));
        let arguments = [&[Argument::Buffer(out), Argument::Buffer(input)], more].concat();
        let launch = complete(Launch::new(kernel, &[ITEMS as u32], arguments).with_local_size(&[GROUP as u32]));
        let outcome = device.run(&launch).unwrap_or_else(|fault| panic!("{fault}"));
        check(device.dwords(out), outcome.statistics);
    });
}

fn expect(kernel: &str, input: &[u32], expected: impl IntoIterator<Item = u32>) {
    let expected: Vec<u32> = expected.into_iter().collect();
    run_each(kernel, input, expected.len(), &[], |out, _| assert_eq!(out, expected));
}

fn random_floats(count: usize) -> Vec<u32> {
    random_dwords(count).iter().map(|&bits| ((bits | 1) as i32 as f32 / 3e7 + 0.01).to_bits()).collect()
}

#[test]
fn work_item_functions() {
    // The driver would make the first shape's ids itself, and have the hardware walk the second along Y first.
    for local in [[3, 5, 3], [3, 4, 2], [8, 2, 2]] {
        for binary in binaries() {
            let mut device = Device::new(binary);
            let (groups, offset) = ([2, 3, 2], [10, 20, 30]);
            let global = [0, 1, 2].map(|d| local[d] * groups[d]);
            let mut expected = Vec::new();
            for at in 0..global.iter().product() {
                let id = [at % global[0], at / global[0] % global[1], at / global[0] / global[1]];
                let pack = |part: &dyn Fn(usize) -> u32, top: u32| part(0) | part(1) << 8 | part(2) << 16 | top << 24;
                expected.extend([
                    pack(&|d| id[d] % local[d], 3),
                    pack(&|d| id[d] / local[d], 2),
                    pack(&|d| id[d] + offset[d], local[1]),
                ]);
            }
            let out = device.buffer(&vec![0; expected.len()]);
            let launch = Launch::new("ids", &global, vec![Argument::Buffer(out)]).with_local_size(&local);
            let launch = Launch { global_offset: offset, ..launch };
            device.run(&launch).unwrap();
            assert_eq!(device.dwords(out), expected);
            let dispatch = device.program.dispatch(&launch).unwrap();
            let way = match local {
                [3, 5, 3] => (Some(Entry::DriverIds), [0, 1, 2]),
                [3, 4, 2] => (Some(Entry::HardwareIds), [1, 2, 0]),
                _ => (Some(Entry::HardwareIds), [0, 1, 2]),
            };
            assert_eq!((dispatch.entry, dispatch.walk_order), way);
        }
    }
}

#[test]
fn integers() {
    let input = random_dwords(2 * ITEMS);
    let answers = |&[a, b]: &[u32; 2]| {
        let (signed_a, signed_b) = (a as i32, b as i32);
        [
            a.wrapping_mul(b),
            ((u64::from(a) * u64::from(b)) >> 32) as u32,
            ((i64::from(signed_a) * i64::from(signed_b)) >> 32) as u32,
            a / (b >> 9 | 1),
            signed_a.wrapping_rem(signed_b >> 20 | 2) as u32,
            a.rotate_left(b) ^ a.wrapping_shl(b) ^ signed_a.wrapping_shr(b) as u32,
            a.wrapping_shr(b).leading_zeros() | b.count_ones() << 8,
            signed_a.saturating_add(signed_b) as u32,
            a.saturating_sub(b),
            u32::from((a as i8).max(b as i8) as u8) | u32::from((a as u16).wrapping_mul(b as u16)) << 8,
            a & !(a >> 7) | b & a >> 7,
            (a as i16).clamp(0, 255) as u32 | u32::from((b as i16).unsigned_abs()) << 8,
        ]
    };
    expect("integers", &input, input.as_chunks().0.iter().flat_map(answers));
}

#[test]
fn long_integers() {
    let input = random_dwords(4 * ITEMS);
    let answers = |dwords: &[u32; 4]| {
        let [a, b] = [0, 2].map(|at| u64::from(dwords[at]) | u64::from(dwords[at + 1]) << 32);
        let shifted = if (a as i64) < b as i64 { a << (b % 64) } else { (a as i64 >> (b % 64)) as u64 };
        [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a / (b >> 27 | 1), shifted]
    };
    let longs = input.as_chunks().0.iter().flat_map(answers);
    expect("longs", &input, longs.flat_map(|long| [long as u32, (long >> 32) as u32]));
}

#[test]
fn exact_floats() {
    let input = random_floats(2 * ITEMS);
    let answers = |bits: &[u32; 2]| {
        let ([a, b], tiny) = (bits.map(f32::from_bits), 2f32.powi(-70));
        let truncated = bits[0] & !(u32::MAX >> 24 >> bits[0].leading_zeros());
        [
            a.mul_add(b, -a),
            a.min(-b.abs()),
            a.floor() + b.round_ties_even() * 1024.0,
            a.clamp(0.0, 1.0),
            a as i32 as f32,
            truncated as f32,
            a * tiny * (b * tiny),
            a / b,
            a.abs().sqrt(),
            a.floor() * 0.5 + 3.0,
        ]
    };
    expect("floats", &input, input.as_chunks().0.iter().flat_map(answers).map(f32::to_bits));
}

#[test]
fn math_functions() {
    let input = random_floats(ITEMS);
    run_each("functions", &input, 4 * ITEMS, &[], |out, _| {
        for (results, &bits) in out.chunks(4).zip(&input) {
            let a = f64::from(f32::from_bits(bits));
            let exact = [a.sin(), (a / 8.0).exp2(), a.abs().ln(), a.cos() / a.abs().sqrt()];
            // The math unit's cosine has an absolute error.
            let slack = [0.0, 0.0, 0.0, 1.0 / 2048.0 / a.abs().sqrt()];
            for ((&result, exact), slack) in results.iter().zip(exact).zip(slack) {
                let result = f64::from(f32::from_bits(result));
                assert!((result - exact).abs() <= exact.abs() * 1e-6 + slack, "{result} is not {exact}, for {a}");
            }
        }
    });
}

#[test]
fn divergence() {
    let input = random_dwords(ITEMS);
    let answer = |&value: &u32| {
        let (mut n, mut steps) = (value % 1000, 0);
        if n % 7 == 3 {
            return 0;
        }
        while n > 1 {
            steps += 1;
            if steps > 90 {
                break;
            } else if n % 2 == 0 {
                n /= 2;
            } else {
                steps += input[..n as usize % 3].iter().map(|value| value & 1).sum::<u32>();
                n = 3 * n + 1;
            }
        }
        [steps, input[steps as usize % 8].wrapping_add(n), n, 0][steps as usize % 4]
    };
    expect("diverges", &input, input.iter().map(answer));
}

#[test]
fn private_arrays() {
    let input = random_dwords(ITEMS);
    let answer = |&value: &u32| {
        let (small, large) = (value / 4 % 4, value / 8 % 300);
        let first = if small == value % 4 { 5 } else { value >> small };
        first.wrapping_add(if large == value % 300 { 7 } else { value.wrapping_mul(large) })
    };
    expect("arrays", &input, input.iter().map(answer));
}

#[test]
fn spills() {
    let input = random_dwords(ITEMS);
    let answer = |&value: &u32| {
        let mut values: Vec<u32> = (0..150).map(|k| value.wrapping_mul(2 * k + 1)).collect();
        for k in (0..150).cycle().take(150 * (value % 3) as usize) {
            values[k] = values[k].wrapping_add(values[(k + 37) % 150] >> 3);
        }
        values.iter().fold(0, |sum, value| sum ^ value)
    };
    let spilling = std::cell::Cell::new(0);
    run_each("spills", &input, ITEMS, &[], |out, statistics| {
        assert_eq!(out, input.iter().map(answer).collect::<Vec<_>>());
        spilling.set(spilling.get() + usize::from(statistics.scratch_messages > 0));
    });
    // Each binary runs twice. Only PVC's with 256 registers has room for all the values.
    assert_eq!(spilling.get(), 2 * (binaries().len() + other_binaries().len()).saturating_sub(1));
}

#[test]
fn local_memory_and_barriers() {
    let input = random_dwords(ITEMS);
    let answers = input.chunks(GROUP).flat_map(|group| {
        let sum = group.iter().fold(0u32, |sum, &value| sum.wrapping_add(value));
        (0..GROUP).map(move |i| sum.wrapping_add((group[GROUP - 1 - i] & 0xffff) + (group[(i + 1) % GROUP] & 0xff)))
    });
    let expected: Vec<u32> = answers.collect();
    // The first size leaves the second pointer to be aligned.
    let locals = [Argument::Local(2 * GROUP as u32 + 2), Argument::Local(4 * GROUP as u32)];
    run_each("reduces", &input, ITEMS, &locals, |out, statistics| {
        assert_eq!(out, expected);
        assert_eq!(statistics.barriers, 8 * statistics.threads);
    });
}

#[test]
fn atomics_from_many_groups() {
    let input = random_dwords(40 * GROUP);
    let sum =
        |parity| input.iter().filter(|&value| value % 2 == parity).fold(0u32, |sum, &value| sum.wrapping_add(value));
    let (most, count) = (input.iter().map(|&value| value as i32).max().unwrap(), input.len() as u32);
    let expected =
        [sum(0), sum(1), most as u32, input.iter().fold(0, |all, value| all ^ value), 3 * count, count.wrapping_neg()];
    for_each_way(|device, complete| {
        let buffers = [device.buffer(&[0; 6]), device.buffer(&[0; 2]), device.buffer(&input)];
        let launch = Launch::new("atomics", &[count], buffers.map(Argument::Buffer).into());
        device.run(&complete(launch.with_local_size(&[GROUP as u32]))).unwrap();
        assert_eq!(device.dwords(buffers[0]), expected);
        let wide: u64 = input.iter().map(|&value| u64::from(value) << 8).sum();
        assert_eq!(device.memory.read(buffers[1]), wide.to_le_bytes());
    });
}

#[test]
fn a_thread_can_spin_on_a_later_one() {
    for_each_way(|device, complete| {
        let out = device.buffer(&[0]);
        device.run(&complete(Launch::new("spins", &[64], vec![Argument::Buffer(out)]).with_local_size(&[64]))).unwrap();
        assert_eq!(device.dwords(out), [42]);
    });
}

#[test]
fn sub_group_shuffles() {
    let input = random_dwords(64);
    for_each_way(|device, complete| {
        let buffers = [device.buffer(&[0; 64]), device.buffer(&input)];
        let launch = complete(Launch::new("shuffles", &[64], buffers.map(Argument::Buffer).into()));
        device.run(&launch).unwrap();
        let width = device.program.dispatch(&launch).unwrap().simd_size as usize;
        let answer = |i: usize| {
            input[i / width * width..][..width].iter().fold(input[i ^ 5], |sum, &value| sum.wrapping_add(value))
        };
        assert_eq!(device.dwords(buffers[0]), (0..64).map(answer).collect::<Vec<_>>());
    });
}

#[test]
fn nested_divergent_calls() {
    let input = random_dwords(ITEMS);
    let halve = |n: u32| if n % 2 == 1 { n.wrapping_mul(3).wrapping_add(1) } else { n / 2 };
    let answer = |(i, &n): (u32, &u32)| match (n % 5, n % 3) {
        (0, _) => halve(i),
        (_, 0) => n,
        _ => halve(halve(n)),
    };
    expect("calls", &input, (0..).zip(&input).map(answer));
}

#[test]
fn recursion_on_a_stack() {
    if !available(&[Tool::Ocloc]) {
        return;
    }
    let source = "
        __attribute__((noinline)) uint fibonacci(uint n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        kernel void recurses(global uint *out) { out[get_global_id(0)] = fibonacci(get_global_id(0) % 10); }";
    // Unoptimised, IGC links the function by its symbol.
    for options in ["", "-cl-opt-disable", "-cl-intel-256-GRF-per-thread"] {
        let binary = Ocloc::default().options(options).compile_source(source).unwrap();
        let mut device = Device::new(&xebec_zebin::Program::read(&binary).unwrap());
        let out = device.buffer(&[0; 20]);
        device
            .run(&Launch::new("recurses", &[20], vec![Argument::Buffer(out)]))
            .unwrap_or_else(|fault| panic!("{options} {fault}"));
        assert_eq!(device.dwords(out), [0, 1, 1, 2, 3, 5, 8, 13, 21, 34].repeat(2));
    }
}

#[test]
fn values_constants_and_an_unaligned_sub_buffer() {
    for_each_way(|device, complete| {
        let whole = device.memory.create(9).unwrap();
        let record = [1i32, 10, 20, 30, 2].iter().flat_map(|field| field.to_le_bytes()).collect();
        let pair = [0, 4u64 << 32].iter().flat_map(|long| long.to_le_bytes()).collect();
        let values = [vec![-3i8 as u8], record, pair].map(Argument::Value);
        let arguments = [&[Argument::Buffer(whole.slice(3, 5).unwrap())], &values[..], &[Argument::Null]].concat();
        device.run(&complete(Launch::new("parameters", &[5], arguments))).unwrap();
        assert_eq!(device.memory.read(whole), [0, 0, 0, 17, 32, 38, 26, 27, 0]);
    });
}

#[test]
fn variables_last_from_one_launch_to_the_next() {
    for_each_way(|device, complete| {
        let out = device.buffer(&[0]);
        for expected in [101, 102] {
            device.run(&complete(Launch::new("counts", &[1], vec![Argument::Buffer(out)]))).unwrap();
            assert_eq!(device.dwords(out), [expected]);
        }
    });
}

#[test]
fn printf_gives_text() {
    for_each_way(|device, complete| {
        let outcome = device.run(&complete(Launch::new("prints", &[1], vec![int(1234)]))).unwrap();
        assert_eq!(outcome.printed, b"1234\n");
    });
}

#[test]
fn junk_follows_the_seed_and_nothing_else() {
    let Some(binary) = binaries().first() else { return };
    let junk = |seed, serial| {
        let mut device = Device::new(binary);
        let out = device.buffer(&[0; 256]);
        let mut launch = Launch::new("reads_junk", &[256], vec![Argument::Buffer(out), Argument::Local(64)]);
        (launch.local_size, launch.options.seed, launch.options.serial) = (Some([16, 1, 1]), seed, serial);
        (device.run(&launch).unwrap(), device.dwords(out))
    };
    assert_eq!(junk(5, true), junk(5, false));
    assert!(junk(0, true).1.iter().zip(junk(6, true).1).all(|(first, second)| *first != second));
}

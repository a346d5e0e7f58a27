//! What only some GPUs have: fused EUs that need guards, doubles, and the matrix engines.

use xebec_isa::{DG2, PVC, TGL};
use xebec_sim::{Argument, Launch};
use xebec_witness::{Ocloc, iga, require};

use crate::support::{Device, compile, random_dwords};

/// Runs one group, and gives what the first buffer then holds.
fn run(binary: &xebec_zebin::Program, kernel: &str, items: u32, buffers: &[&[u32]]) -> Vec<u32> {
    let mut device = Device::new(binary);
    let buffers: Vec<_> = buffers.iter().map(|dwords| device.buffer(dwords)).collect();
    let launch = Launch::new(kernel, &[items], buffers.iter().copied().map(Argument::Buffer).collect());
    device.run(&launch.with_local_size(&[items])).unwrap_or_else(|fault| panic!("{fault}"));
    device.dwords(buffers[0])
}

#[test]
fn a_missing_guard_shows_on_fused_eus() {
    require!(Ocloc, Iga);
    let source = "kernel void k(global int *out) { out[get_local_id(0)] = 0; }";
    let mut binary = compile(&TGL, Ocloc::default().simd(16), source);
    // Only the second thread enters the block, which leaves 7 in a register for all lanes to store.
    let mut stored_by_each_thread = |guard: &str| {
        let listing = format!(
            "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud
             (W) mov (1|M0) r20.0<1>:ud 0:ud
             cmp (16|M0) (ge)f0.0 null<1>:uw r1.0<16;16,1>:uw 16:uw
             (f0.0) if (16|M0) after after
             (W) mov (1|M0) f1.0<1>:ud 0:ud
             cmp (16|M0) (eq)f1.0 null<1>:uw r1.0<16;16,1>:uw r1.0<16;16,1>:uw
             ({guard}) mov (1|M0) r20.0<1>:ud 7:ud
             after:
             endif (16|M0) store
             store:
             shl (16|M0) r22.0<1>:ud r1.0<16;16,1>:uw 2:uw
             mov (16|M0) r24.0<1>:ud r20.0<0;1,0>:ud {{@1}}
             send.dc1 (16|M0) null r22 r24 0x80 0x04025E00 {{@1,$0}}
             (W) send.dc0 (8|M0) r30 r0 null 0x0 0x0219E000 {{$1}}
             (W) mov (8|M0) null<1>:ud r30.0<8;8,1>:ud {{$1.dst}}
             (W) send.ts (8|M0) null r127 null 0x0 0x02000010 {{EOT,@1}}"
        );
        binary.kernels[0].code = iga::assemble(TGL.iga_name, &listing, &[]).unwrap();
        let out = run(&binary, "k", 32, &[&[1; 32]]);
        [out[0], out[16]]
    };
    assert_eq!(stored_by_each_thread("W&f1.0.any16h"), [0, 7]);
    assert_eq!(stored_by_each_thread("W"), [7, 7]);
}

#[test]
fn each_written_memory_needs_its_fence_before_the_end_1807084924() {
    require!(Ocloc, Iga);
    let source = "kernel void k(global int *out) { local volatile int own[8]; own[get_local_id(0)] = out[0]++; }";
    let mut binary = compile(&TGL, Ocloc::default().simd(8), source);
    let mut complaint = |parts: &[&str]| {
        let listing = format!(
            "(W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud
             (W) mov (16|M0) r22.0<1>:ud 0:ud
             {}
             (W) send.ts (8|M0) null r127 null 0x0 0x02000010 {{EOT,@1}}",
            parts.join("\n")
        );
        binary.kernels[0].code = iga::assemble(TGL.iga_name, &listing, &[]).unwrap();
        let mut device = Device::new(&binary);
        let launch = Launch::new("k", &[8], vec![Argument::Buffer(device.buffer(&[0]))]);
        device.run(&launch.with_local_size(&[8])).err().map(|fault| fault.detail).unwrap_or_default()
    };
    let [global, local] =
        ["00", "FE"].map(|index| format!("send.dc1 (8|M0) null r22 r23 0x40 0x02026E{index} {{@1,$0}}"));
    let [global_fence, local_fence] =
        ["00", "FE"].map(|index| format!("(W) send.dc0 (8|M0) r30 r0 null 0x0 0x0219E0{index} {{@1,$1}}"));
    let wait = "(W) mov (8|M0) null<1>:ud r30.0<8;8,1>:ud {$1.dst}";
    assert_eq!(complaint(&[&global, &local, &global_fence, wait, &local_fence, wait]), "");
    assert!(complaint(&[&global, &local, &global_fence, wait]).contains("writes to local memory"));
    assert!(complaint(&[&global, &local_fence, wait]).contains("writes to global memory"));
    assert!(complaint(&[&global, &global_fence]).contains("1807084924"));
    assert!(complaint(&[&global_fence, wait, &global]).contains("1807084924"));
}

#[test]
fn doubles_give_the_hosts_bits() {
    require!(Ocloc);
    let source = "kernel void k(global double *out, global double2 *in) {
        double a = in[get_global_id(0)].x, b = in[get_global_id(0)].y;
        long n = as_long(a);
        vstore8((double8)(a + b, a * b, fma(a, b, a), a / b, sqrt(a), n, convert_double_rtz(n), (float)a), get_global_id(0), out);
    }";
    let binary = compile(&PVC, Ocloc::default(), source);
    let mut input = random_dwords(4 * 512);
    // Half of the pairs are moderate, so that `madm` refines their quotients and roots.
    input.iter_mut().skip(1).step_by(2).take(512).for_each(|high| *high = *high & 0x81ff_ffff | 0x3e00_0000);
    let doubles = |dwords: &[u32]| -> Vec<f64> {
        dwords.as_chunks().0.iter().map(|&[low, high]| f64::from_bits(u64::from(high) << 32 | u64::from(low))).collect()
    };
    let out = doubles(&run(&binary, "k", 512, &[&[0; 16 * 512], &input]));
    for (&[a, b], got) in doubles(&input).as_chunks().0.iter().zip(out.chunks(8)) {
        let n = a.to_bits() as i64;
        let dropped = 11_u32.saturating_sub(n.unsigned_abs().leading_zeros());
        let cut = ((n.unsigned_abs() >> dropped << dropped) as f64).copysign(n as f64);
        let wanted = [a + b, a * b, a.mul_add(b, a), a / b, a.sqrt(), n as f64, cut, f64::from(a as f32)];
        let same = |(x, y): (&f64, &f64)| x.to_bits() == y.to_bits() || x.is_nan() && y.is_nan();
        assert!(wanted.iter().zip(got).all(same), "{a:e} and {b:e} give {got:?}, not {wanted:?}");
    }
}

/// Each lane has a column of the sums and of `b`, and its share of each row of `a`. Two products are independent, so
/// that IGC chains them.
const PRODUCTS: &str = "
    #define PRODUCT(name, function, B, C) \
        C __attribute__((overloadable)) function(A a, B b, C sums); \
        __attribute__((intel_reqd_sub_group_size(LANES))) kernel void name(global C *c, global A *a, global B *b) { \
            int i = get_global_id(0); \
            C first = function(a[i], b[i], c[i]), second = function(a[i + LANES], b[i], c[i + LANES]); \
            c[i] = first; c[i + LANES] = second; \
        }
    PRODUCT(bytes, intel_sub_group_i8_u8_matrix_mad_k32, uint8, int8)
    PRODUCT(halves, intel_sub_group_f16_f16_matrix_mad_k16, int8, float8)
    PRODUCT(bfloats, intel_sub_group_bf16_bf16_matrix_mad_k16, int8, float8)";

#[test]
fn dpas_multiplies_matrices() {
    require!(Ocloc);
    // Small integers, whose sums are exact however they are rounded.
    let half = |n: i32| {
        if n == 0 {
            0
        } else {
            let bits = (n as f32).to_bits();
            bits >> 16 & 0x8000 | (((bits & 0x7fff_ffff) >> 13) - (112 << 10))
        }
    };
    type Bits<'a> = &'a dyn Fn(i32) -> u32;
    let float: Bits = &|n| (n as f32).to_bits();
    let kinds: [(&str, usize, Bits, Bits); 3] = [
        ("bytes", 1, &|n| n as u32, &|n| n as u32),
        ("halves", 2, &half, float),
        ("bfloats", 2, &|n| float(n) >> 16, float),
    ];
    for (target, lanes, a_type) in [(&DG2, 8, "int8"), (&PVC, 16, "short8")] {
        let binary = compile(target, Ocloc::default().options(&format!("-DLANES={lanes} -DA={a_type}")), PRODUCTS);
        for (kernel, size, element, sum) in kinds {
            let (depth, mut random) = (32 / size, fastrand::Rng::with_seed(3));
            let mut matrix = |rows, columns, least| -> Vec<Vec<i32>> {
                (0..rows).map(|_| (0..columns).map(|_| random.i32(least..least + 256)).collect()).collect()
            };
            let (a, b, c) = (matrix(16, depth, -128), matrix(depth, lanes, 0), matrix(16, lanes, -128));
            let pack = |elements: Vec<i32>| -> Vec<u32> {
                let bytes: Vec<u8> =
                    elements.iter().flat_map(|&n| element(n).to_le_bytes().into_iter().take(size)).collect();
                bytes.as_chunks().0.iter().map(|&dword| u32::from_le_bytes(dword)).collect()
            };
            // The row and the lane of each component of the vectors in `a` and `c`.
            let places = || (0..16 * lanes).map(|at| (at / (8 * lanes) * 8 + at % 8, at / 8 % lanes));
            let share = depth / lanes;
            let left = pack(places().flat_map(|(row, lane)| a[row][lane * share..][..share].to_vec()).collect());
            let right = pack((0..lanes).flat_map(|lane| b.iter().map(move |row| row[lane])).collect());
            let sums: Vec<u32> = places().map(|(row, lane)| sum(c[row][lane])).collect();
            let product =
                |(row, lane): (usize, usize)| c[row][lane] + (0..depth).map(|k| a[row][k] * b[k][lane]).sum::<i32>();
            let wanted: Vec<u32> = places().map(product).map(sum).collect();
            assert_eq!(
                run(&binary, kernel, lanes as u32, &[&sums, &left, &right]),
                wanted,
                "{kernel} on {}",
                target.name
            );
        }
    }
}

//! What differs between the targets for a user.

use xebec_witness::{Tool, require};

use crate::folder::Folder;

#[test]
fn what_a_target_lacks_is_refused_with_those_that_have_it() {
    if !xebec_witness::available(&[Tool::Clang]) {
        return;
    }
    let folder = Folder::new();
    folder.write("image.cl", "kernel void k(write_only image2d_t i) { write_imagef(i, (int2)0, 1.0f); }");
    folder.fail("build image.cl --target pvc", 1, "`k`: pvc has no images or samplers; dg2 and tgl do");
    let large = "build saxpy.spv --target tgl --options -cl-intel-256-GRF-per-thread";
    folder.fail(large, 1, "`saxpy`: tgl has no large register file; dg2 and pvc do");
    folder.succeed("build saxpy.spv --target tgl --options -cl-intel-enable-auto-large-GRF-mode");
}

#[test]
fn pvc_reads_no_byte_indirectly_or_as_a_float() {
    if !xebec_witness::available(&[Tool::Clang]) {
        return;
    }
    let folder = Folder::new();
    let body = "uchar t[24]; for (int i = 0; i < 24; i++) t[i] = p[id + i]; f[id] = t[p[id]];";
    folder.write(
        "k.cl",
        format!("kernel void k(global uchar *p, global float *f) {{ int id = get_local_id(0); {body} }}"),
    );
    let has_both = |target: &str, first: &str| {
        let assembly =
            folder.succeed(&format!("build k.cl --simd 16 --emit asm --skip-pass select-elements --target {target}"));
        assembly.lines().any(|line| line.contains(first) && line.contains(":ub"))
    };
    assert!(has_both("dg2", "r[a0") && !has_both("pvc", "r[a0") && !has_both("pvc", ">:f "));
}

#[test]
fn a_payload_that_arrives_in_registers_must_leave_room() {
    let each = |part: &dyn Fn(usize) -> String| (0..120).map(part).collect::<String>();
    let parameters = each(&|n| format!(", <4 x i32> %a{n}"));
    let stores = each(&|n| format!("  store volatile <4 x i32> %a{n}, ptr addrspace(1) %p\n"));
    let folder = Folder::new();
    folder.write(
        "k.ll",
        format!("define spir_kernel void @k(ptr addrspace(1) %p{parameters}) {{\n{stores}  ret void\n}}"),
    );
    folder.succeed("build k.ll --target tgl --verify");
    folder.fail("build k.ll --target tgl --simd 32", 1, "which tgl passes in registers; at SIMD32 it has room for");
}

#[test]
fn what_opencl_c_asks_in_vain_is_refused_with_its_kernel() {
    require!(Clang);
    let folder = Folder::new();
    let refuse = |target: &str, body: &str, words: &str| {
        let callee = format!("__attribute__((noinline)) void f(global int8 *p, global float8 *q) {{ {body}; }}");
        let kernels = "kernel void first() {} kernel void second(global int8 *p, global float8 *q) { f(p, q); }";
        folder.write("k.cl", callee + kernels);
        folder.fail(&format!("build k.cl --target {target}"), 1, words);
    };
    let tile = "uint a[8]; intel_sub_group_2d_block_read_32b_8r16x1c(p, 128, 40, 128, (int2)0, a); p->x = a[0]";
    refuse("dg2", tile, "`f`: dg2 has no 2D block accesses; pvc does (reached from kernel `second`)");
    refuse(
        "tgl",
        "*p = intel_sub_group_i8_i8_matrix_mad_k32(*p, *p, *p)",
        "dg2 and pvc do (reached from kernel `second`)",
    );
    refuse("dg2", "*p = intel_sub_group_i8_i8_split_matrix_mad_k32(p->lo, *p, *p)", "split matrix products are not");
    refuse("pvc", "*q = intel_sub_group_tf32_tf32_matrix_mad_k8(q->lo, *q, *q)", "products of tf32 are not");
}

#[test]
fn simd16_on_pvc_has_the_right_local_ids_and_suits_intels_decoder() {
    require!(Clang, Ocloc);
    let folder = Folder::new();
    let source = "kernel void all(global uint *out) {
            uint x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
            out[get_sub_group_id() * 16 + get_sub_group_local_id()] = x | y << 10 | z << 20;
        }
        kernel void first(global uint *out) {
            out[get_sub_group_id() * 16 + get_sub_group_local_id()] = get_local_id(0) + get_local_size(0);
        }";
    folder.write("k.cl", source);
    folder.succeed("build k.cl --target pvc --simd 16 --verify -o k.bin");
    xebec_witness::Ocloc::validate(&folder.read("k.bin")).unwrap();
    for [x, y, z] in [[1024, 1, 1], [1, 1, 1023], [3, 341, 1], [7, 5, 29], [41, 3, 8], [1, 1, 1]] {
        let run = |kernel: &str| {
            let (size, count) = (format!("{x},{y},{z}"), x * y * z);
            folder.succeed(&format!(
                "run k.bin --kernel {kernel} --global {size} --local {size} --arg zeros:u32:{count} --save 0=out.npy"
            ));
            folder.read_array::<u32>("out.npy").1
        };
        let all: Vec<u32> = (0..x * y * z).map(|at| (at % x) | (at / x % y) << 10 | (at / x / y) << 20).collect();
        assert_eq!(run("all"), all);
        assert_eq!(run("first"), all.iter().map(|ids| ids % 1024 + x).collect::<Vec<_>>());
    }
}

#[test]
fn a_kernel_that_calls_through_no_pointer_has_no_say_in_their_width() {
    require!(Clang);
    let folder = Folder::new();
    let source = "#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
        int8 square(int8 a) { return intel_sub_group_i8_i8_matrix_mad_k32(a, a, a); }
        int8 next(int8 a) { return a + 1; }
        __attribute__((intel_reqd_sub_group_size(8))) kernel void k(global int8 *p, int n) { *p = (n ? square : next)(*p); }
        kernel void other(global int *p) { *p = 1; }";
    folder.write("k.cl", source);
    folder.succeed("build k.cl --verify");
}

#[test]
fn the_driver_is_told_that_a_2d_block_is_written() {
    require!(Clang);
    let folder = Folder::new();
    let kernel = |name: &str, action: &str| {
        format!(
            "__attribute__((intel_reqd_sub_group_size(16))) kernel void {name}(global uint *p, local uint *out) {{
                uint a = 1; intel_sub_group_2d_block_{action}_32b_1r16x1c(p, 64, 4, 64, (int2)0, &a); *out = a; }}"
        )
    };
    folder.write("k.cl", kernel("reads", "read") + &kernel("writes", "write"));
    folder.succeed("build k.cl --target pvc");
    let kernels = xebec_zebin::Program::read(&folder.read("k.zebin")).unwrap().kernels;
    assert_eq!([0, 1].map(|index| kernels[index].execution_env.has_no_stateless_write), [true, false]);
}

/// The cycle gets one header with two ways in, which the fences keep apart. A fused thread runs both.
#[test]
fn threads_enter_a_loop_by_different_ways() {
    let folder = Folder::new();
    folder.write(
        "k.ll",
        "define spir_kernel void @k(ptr addrspace(1) %out) {
        start:
          %thread = call i32 @xebec.sub_group_id()
          %odd = trunc i32 %thread to i1
          br i1 %odd, label %left, label %right
        left:
          fence seq_cst
          br label %a
        right:
          fence acquire
          br label %b
        a:
          %i = phi i32 [ 0, %left ], [ %j2, %b ]
          %i2 = add i32 %i, 1
          %more = icmp ult i32 %i2, 5
          br i1 %more, label %b, label %end
        b:
          %j = phi i32 [ 2, %right ], [ %i2, %a ]
          %j2 = add i32 %j, 2
          br label %a
        end:
          %place = getelementptr i32, ptr addrspace(1) %out, i32 %thread
          store i32 %i2, ptr addrspace(1) %place
          ret void
        }
        declare i32 @xebec.sub_group_id()",
    );
    let said = folder.succeed("run k.ll --target tgl --simd 16 --kernel k --global 32 --local 32 --arg zeros:u32:2");
    assert!(said.ends_with("= 5 7\n"), "{said}");
}

/// With `simplify` off, a byte of a constant reaches selection as a part of an argument. No target has byte immediates.
#[test]
fn a_constant_byte_is_packed() {
    let folder = Folder::new();
    folder.write(
        "k.ll",
        "%s = type <{ <4 x i16>, [1 x i8], float, i8, float, [1 x i8] }>
        define internal void @f(ptr addrspace(1) %out, %s %s) noinline {
          %byte = extractvalue %s %s, 3
          store i8 %byte, ptr addrspace(1) %out
          ret void
        }
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %s = insertvalue %s zeroinitializer, i8 18, 3
          call void @f(ptr addrspace(1) %out, %s %s)
          ret void
        }",
    );
    for target in ["dg2", "tgl", "pvc"] {
        let launch = "--kernel k --global 1 --arg zeros:u8:1";
        let said = folder.succeed(&format!("run k.ll --target {target} --calls stack --skip-pass simplify {launch}"));
        assert!(said.ends_with("= 18\n"), "{said}");
    }
}

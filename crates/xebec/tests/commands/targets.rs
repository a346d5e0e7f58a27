//! What differs between the targets for a user.

use xebec_witness::Tool;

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

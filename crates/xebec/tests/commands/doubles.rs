//! `double`: what is emulated, what is called, and the functions that work-items run together.

use xebec_witness::require;

use crate::folder::Folder;

/// The lowered IR of a kernel with this statement.
fn lowered(statement: &str, options: &str) -> String {
    let folder = Folder::new();
    folder.write("k.cl", format!("kernel void k(global float *f, global double16 *d) {{ {statement}; }}"));
    folder.succeed(&format!("build k.cl --emit ir -o k.ll --options={options}"));
    String::from_utf8(folder.read("k.ll")).unwrap()
}

#[test]
fn unsuffixed_constants_cost_nothing_where_float_gives_the_same() {
    require!(Clang);
    let is_emulated = |statement, options| lowered(statement, options).contains("ctlz");
    for statement in ["f[0] *= 0.5", "f[0] = f[1] * 0.25 + 3.0", "float x = *f; *f = x < 2.0 ? 1.0 : x", "f[0] /= 4.0"]
    {
        assert!(!is_emulated(statement, ""), "{statement}");
    }
    assert!(is_emulated("f[0] *= 0.1", ""));
    assert!(!is_emulated("f[0] *= 0.1", "-cl-single-precision-constant"));
}

#[test]
fn many_operations_share_a_routine() {
    require!(Clang);
    assert!(!lowered("d[0].s0 *= d[1].s0", "").contains("xebec.double"));
    assert_eq!(lowered("d[0] *= d[1] * d[2]", "").matches("xebec.double.multiply(").count(), 32 + 1);
}

#[test]
fn groups_combine_doubles_and_print_them() {
    require!(Clang);
    let folder = Folder::new();
    let source = r#"kernel void k() {
        double x = 1 + get_local_id(0) * 0x1p-40;
        double sum = work_group_reduce_add(x), before = work_group_scan_exclusive_max(x);
        double least = sub_group_reduce_min(-x), other = intel_sub_group_shuffle(x, 3);
        if (get_local_id(0) == 5)
            printf("%a %a %d %a\n", sum, before, least == -1 - (get_sub_group_size() - 1) * 0x1p-40, other);
    }"#;
    folder.write("k.cl", source);
    let printed = folder.succeed("run k.cl --kernel k --options=-cl-std=CL2.0 --global 64 --local 64");
    assert_eq!(printed, "0x1.000000001f8p+6 0x1.0000000004p+0 1 0x1.0000000003p+0\n");
}

#[test]
fn the_passes_can_be_checked_with_the_library() {
    require!(Clang);
    let folder = Folder::new();
    let source = "kernel void k(global double *d) {
        int i = get_global_id(0);
        int2 power;
        d[i] = pow(3.0, i + 2.0) + exp2((double)i) + frexp((double2)(i, 8), &power).y + power.y;
    }";
    folder.write("k.cl", source);
    let output = folder.command("run k.cl --kernel k --global 2 --arg zeros:f64:2 --check-passes").output().unwrap();
    assert!(output.stderr.starts_with(b"No pass changes") && output.stdout.ends_with(b"14.5 33.5\n"), "{output:?}");
}

//! The large register file.

use xebec_zebin::Program;

use crate::folder::Folder;

/// A kernel that holds `count` values at once.
fn holding(name: &str, count: usize, attachments: &str) -> String {
    let load = |n| format!("  %x{n} = call i32 @xebec.load.buffer0.align4(i32 %x{})\n", n - 1);
    let store = |n| format!("  call void @xebec.store.buffer0.align4(i32 %x{n}, i32 %x{})\n", count + 1 - n);
    let body: String = (1..=count).map(load).chain((1..=count).map(store)).collect();
    format!(
        "define spir_kernel void @{name}(ptr addrspace(1) %p) {attachments} {{
  %x0 = call i32 @xebec.local_id.x()
{body}  ret void
}}
"
    )
}

/// Each kernel's registers and width, and whether it spills.
fn figures(text: &str, build_options: &str) -> Result<Vec<(u32, u32, bool)>, xebec::Error> {
    let mut options = xebec::Options::default();
    options.build_options = build_options.into();
    let program = Program::read(&xebec::compile(text.as_bytes(), &options)?.binary).unwrap();
    let kernels = program.kernels.iter();
    Ok(kernels.map(|k| (k.execution_env.grf_count, k.execution_env.simd_size, k.scratch_size() > 0)).collect())
}

#[test]
fn each_kernel_gets_the_register_file_that_is_asked_for() {
    let text = holding("light", 100, "") + &holding("heavy", 200, "");
    let (light, heavy) = ([(128, 8, false), (256, 16, false)], [(128, 8, true), (256, 8, false)]);
    for (options, is_large) in [
        ("", [0, 0]),
        ("-cl-intel-256-GRF-per-thread", [1, 1]),
        ("-ze-opt-large-register-file", [1, 1]),
        ("-ze-intel-256-GRF-per-thread -cl-intel-128-GRF-per-thread", [0, 0]),
        ("-cl-intel-enable-auto-large-GRF-mode", [0, 1]),
        ("-ze-opt-large-grf-kernel igh", [1, 0]),
        ("-ze-opt-regular-grf-kernel heavy -ze-opt-large-register-file", [1, 0]),
    ] {
        assert_eq!(figures(&text, options).unwrap(), [light[is_large[0]], heavy[is_large[1]]], "{options}");
    }
}

#[test]
fn a_required_work_group_fits_in_half_of_the_threads() {
    let text = holding("k", 200, "!reqd_work_group_size !{i32 1024, i32 1, i32 1}");
    assert_eq!(figures(&text, "-cl-intel-256-GRF-per-thread").unwrap(), [(256, 16, true)]);
    assert_eq!(figures(&text, "-xebec-simd=8 -cl-intel-enable-auto-large-GRF-mode").unwrap(), [(128, 8, true)]);
    let refusal = figures(&text, "-xebec-simd=8 -cl-intel-256-GRF-per-thread").unwrap_err();
    assert!(refusal.to_string().contains("at most 512 work-items at SIMD8, not 1024"), "{refusal}");
}

#[test]
fn a_kernel_with_subroutines_can_have_the_large_file() {
    let calling = |name, count| {
        let call = format!("  call spir_func void @f(i32 %x{count}, ptr addrspace(1) %p)\n  call void");
        holding(name, count, "").replacen("  call void", &call, 1)
    };
    let callee = "define spir_func void @f(i32 %x, ptr addrspace(1) %p) noinline {\n  store i32 %x, ptr addrspace(1) %p\n  ret void\n}\n";
    let text = [callee, &calling("light", 80), &calling("heavy", 180)].concat();
    assert_eq!(figures(&text, "").unwrap(), [(128, 8, false), (128, 8, true)]);
    assert_eq!(figures(&text, "-cl-intel-enable-auto-large-GRF-mode").unwrap(), [(128, 8, false), (256, 8, false)]);
    assert_eq!(figures(&text, "-cl-intel-256-GRF-per-thread").unwrap(), [(256, 16, false), (256, 8, false)]);
}

#[test]
fn the_automatic_mode_counts_what_a_callee_takes() {
    let load = |n| format!("  %x{n} = load volatile i32, ptr addrspace(1) %at\n");
    let store = |n| format!("  store volatile i32 %x{n}, ptr addrspace(1) %at\n");
    let body: String = (0..60).map(load).chain((0..60).map(store)).collect();
    let callee = format!("define spir_func void @f(ptr addrspace(1) %at) noinline {{\n{body}  ret void\n}}\n");
    let call = "  %at = getelementptr i32, ptr addrspace(1) %p, i32 %x80\n  call spir_func void @f(ptr addrspace(1) %at)\n  call void";
    let text = callee + &holding("k", 80, "").replacen("  call void", call, 1);
    assert_eq!(figures(&text, "").unwrap(), [(128, 8, true)]);
    assert_eq!(figures(&text, "-cl-intel-enable-auto-large-GRF-mode").unwrap(), [(256, 8, false)]);
}

#[test]
fn a_kernel_with_a_stack_says_that_it_keeps_the_usual_file() {
    let folder = Folder::new();
    folder.write(
        "calls.ll",
        "define spir_func void @f(ptr addrspace(1) %p) {\n  store i32 1, ptr addrspace(1) %p\n  ret void\n}
define spir_kernel void @k(ptr addrspace(1) %p) {\n  call spir_func void @f(ptr addrspace(1) %p)\n  ret void\n}",
    );
    let output = folder.command("build calls.ll --calls stack --options -ze-opt-large-register-file").output().unwrap();
    assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("`k` keeps 128 registers"));
    let line = "build calls.ll --calls stack --target tgl --options";
    folder.fail(&format!("{line} -ze-opt-large-register-file"), 1, "`k`: tgl has no large register file");
    folder.succeed(&format!("{line} -cl-intel-enable-auto-large-GRF-mode"));
}

//! OpenCL C as input: versions, macros, options, diagnostics, and finding clang.

use xebec_isa::{DG2, PVC};
use xebec_pipeline::features;
use xebec_witness::{Ocloc, Tool, llvm, require};

use crate::folder::Folder;

#[test]
fn each_version_has_the_macros_of_the_target_and_no_others() {
    require!(Clang);
    let folder = Folder::new();
    let absent =
        ["__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_pipes", "__opencl_c_device_enqueue", "cl_amd_media_ops"];
    let images = ["__IMAGE_SUPPORT__", "__opencl_c_images", "__opencl_c_read_write_images", "cl_khr_3d_image_writes"];
    let versions = [("", 120), ("-cl-std=CL2.0", 200), ("-cl-std=CL3.0", 300)];
    for (target, (option, version)) in [&DG2, &PVC].into_iter().flat_map(|target| versions.map(|each| (target, each))) {
        let mut source =
            format!("#if __OPENCL_C_VERSION__ != {version} || __OPENCL_VERSION__ != 300\n#error\n#endif\n");
        let absent = absent.iter().chain(images.iter().filter(|_| !target.has_sampler));
        source.extend(absent.map(|name| format!("#ifdef {name}\n#error {name}\n#endif\n")));
        let is_early =
            |name: &str| name.starts_with("cl_khr_fp") || name.starts_with("cl_") && name.contains("subgroup");
        let present = features(target).filter(|name| version >= 200 || is_early(name));
        let present = present.chain(target.has_sampler.then_some("__IMAGE_SUPPORT__"));
        source.extend(present.map(|name| format!("#ifndef {name}\n#error {name}\n#endif\n")));
        folder.write("k.cl", source + "kernel void k() {}");
        folder.succeed(&format!("build k.cl --target {} --options={option}", target.name));
    }
}

#[test]
fn the_standard_options_are_taken() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global float *x) { *x = __FAST_RELAXED_MATH__ + *x * 0.5; }");
    let options = "-cl-single-precision-constant -cl-denorms-are-zero -cl-fp32-correctly-rounded-divide-sqrt \
        -cl-opt-disable -cl-strict-aliasing -cl-uniform-work-group-size -cl-no-subgroup-ifp -cl-mad-enable \
        -cl-no-signed-zeros -cl-unsafe-math-optimizations -cl-finite-math-only -cl-fast-relaxed-math -Werror \
        -cl-std=CL3.0 -cl-kernel-arg-info -g";
    let output = folder.command("run k.cl --kernel k --global 1 --arg zeros:f32:1 --options").arg(options).output();
    let output = output.unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(String::from_utf8_lossy(&output.stdout).starts_with("argument 0 (global float* x): f32[1] = 1"));
}

#[test]
fn diagnostics_have_the_names_and_lines_of_the_users_files() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("my kernels/a.h", "\u{feff}\r\n#warning in the header\r\n");
    folder.write("my kernels/no kernel.cl", "\u{feff}// Nothing here.\r\n#include \"a.h\"\r\n");
    let output = folder.command("build -o out").arg("my kernels/no kernel.cl").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    for words in ["from my kernels/no kernel.cl:2:", "my kernels/a.h:2:2: warning: in the header", "has no kernel"] {
        assert!(said.contains(words), "{said}");
    }
    folder.write("warns.cl", "#warning careful\nkernel void k() {}");
    folder.fail("build warns.cl --options=-Werror", 1, "warns.cl:1:2: error: careful");
}

#[test]
fn clang_is_found_by_its_number_or_by_the_setting() {
    require!(Clang);
    let folder = Folder::new();
    let said = |path: &str, setting: &str| {
        let mut command = folder.command("build saxpy.cl");
        let output = command.env("PATH", folder.path(path)).env("XEBEC_CLANG", setting).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    std::fs::create_dir(folder.path("my tools")).unwrap();
    std::os::unix::fs::symlink(Tool::Clang.path().unwrap(), folder.path("my tools/clang-17")).unwrap();
    assert_eq!(said("my tools", ""), "");
    assert_eq!(said("nowhere", "my tools/clang-17"), "");
    assert!(said("nowhere", "").contains("apt install clang"));
    assert!(said("my tools", "missing").contains("cannot run missing, which XEBEC_CLANG names"));
}

#[test]
fn what_intels_front_end_leaves_to_the_compiler_is_understood() {
    require!(Ocloc);
    // The translator has no instruction for the first two, and writes functions of its own for the orders of the third.
    let source = "
        __attribute__((intel_reqd_sub_group_size(8)))
        kernel void k(global short *sums, global atomic_float *left, global atomic_int *count, int order, int scope) {
            short id = get_global_id(0);
            sums[id] = intel_sub_group_scan_inclusive_add(id) + intel_sub_group_reduce_min((short)(id - 100));
            atomic_fetch_sub(left, 0.25f);
            atomic_fetch_add_explicit(count, 3, (memory_order)order, (memory_scope)scope);
        }";
    let folder = Folder::new();
    folder.write("k.spv", Ocloc::default().options("-cl-std=CL2.0").source_to_spirv(source).unwrap());
    for calls in ["auto", "stack"] {
        let arguments = "--arg zeros:i16:8 --arg zeros:f32:1 --arg zeros:i32:1 --arg i32:5 --arg i32:2";
        let shown =
            folder.succeed(&format!("run k.spv --verify --calls {calls} --kernel k --global 8 --local 8 {arguments}"));
        let values: Vec<_> = shown.lines().map(|line| line.split_once(" = ").unwrap().1).collect();
        assert_eq!(values, ["-100 -99 -97 -94 -90 -85 -79 -72", "-2.0", "24"]);
    }
}

#[test]
fn depth_images_are_declared() {
    require!(Clang);
    let folder = Folder::new();
    // Newer releases of clang declare the functions on depth images only with this macro.
    folder.write("depth.cl", "#ifndef cl_khr_depth_images\n#error\n#endif\nkernel void k(image2d_depth_t a) {}");
    folder.succeed("build depth.cl");
}

#[test]
fn get_fence_is_read_from_the_translators_text() {
    require!(Ocloc, Opt, LlvmSpirv);
    let source = "kernel void k(global int *out, local int *shared) {
        int i = get_global_id(0);
        out[i] = get_fence(i ? (int *)out : (int *)shared) == (i ? CLK_GLOBAL_MEM_FENCE : CLK_LOCAL_MEM_FENCE);
    }";
    let spirv = Ocloc::default().options("-cl-std=CL2.0").source_to_spirv(source).unwrap();
    let folder = Folder::new();
    folder.write("k.ll", llvm::spirv_to_text(&spirv).unwrap());
    let shown = folder.succeed("run k.ll --kernel k --global 2 --arg zeros:i32:2 --arg local:4");
    assert!(shown.ends_with("= 1 1\n"), "{shown}");
}

#[test]
fn sub_groups_are_in_the_default_version() {
    require!(Clang);
    let folder = Folder::new();
    let source = "kernel void k(global int4 *out) {
        int id = get_sub_group_local_id();
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        int4 all = (int4)(sub_group_reduce_add(id), sub_group_shuffle(id, 2), sub_group_shuffle_down(id, 3),
                          sub_group_broadcast((char2)id, 1).y);
        if (id == 0) *out = all;
    }";
    folder.write("k.cl", source);
    assert!(folder.succeed("run k.cl --kernel k --global 4 --local 4 --arg zeros:i32:4").ends_with("= 6 2 3 1\n"));
}

#[test]
fn odd_starts_and_ends_change_nothing() {
    require!(Clang);
    let folder = Folder::new();
    for (start, end) in [("", "\0"), ("", "\n\0\0\n"), (";\n", ""), ("\u{feff} ; ", "\0")] {
        folder.write("k.cl", format!("{start}kernel void k(global int *out) {{ *out = A; }}{end}"));
        let shown = folder.succeed("run k.cl --options=-DA='a' --kernel k --global 1 --arg zeros:i32:1");
        assert!(shown.ends_with("= 97\n"), "{shown}");
    }
    for nothing in ["", "\u{feff}"] {
        folder.write("empty.cl", nothing);
        let output = folder.command("build empty.cl").output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stderr).contains("has no kernel"));
        folder.write("empty.spv", nothing);
        folder.fail("build empty.spv", 1, "the input is empty");
    }
}

#[test]
fn the_hinted_vector_type_survives_being_printed() {
    require!(Clang);
    let folder = Folder::new();
    for hint in ["uint4", "char", "float16"] {
        folder.write("k.cl", format!("__attribute__((vec_type_hint({hint}))) kernel void k() {{}}"));
        folder.succeed("build k.cl --emit ir -o k.ll");
        folder.succeed("build k.ll -o k.zebin");
        let binary = xebec_zebin::Program::read(&folder.read("k.zebin")).unwrap();
        assert_eq!(binary.kernels[0].user_attributes.vec_type_hint.as_deref(), Some(hint));
    }
}

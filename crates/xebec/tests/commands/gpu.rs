//! `xebec run --gpu`, without a GPU: on our own platform, and on Intel's driver as it writes a capture file.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::process::Command;

use xebec_witness::opencl::{capture_file, client, posing_driver};
use xebec_witness::{Tool, require};

use crate::folder::Folder;

const XEBEC: &str = env!("CARGO_BIN_EXE_xebec");
const COLLATZ: &str = "run collatz.spv --kernel collatz --global 16 --arg zeros:u32:16";

const EVERYTHING: &str = "
    kernel void k(global float *sums, constant int *numbers, local float *shared, float3 scale, read_only IMAGE in,
                  sampler_t sampler, write_only image2d_t out) {
        int x = get_local_id(0);
        shared[x] = READ.x * scale.z + numbers[x];
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[get_global_id(0)] = shared[3 - x] + get_group_id(0);
        if (get_group_id(0) == 0) write_imagef(out, (int2)(x, 1), (float4)(x / 4.0f));
    }";

fn simulated() -> Command {
    let library = format!("{DLL_PREFIX}xebec_opencl{DLL_SUFFIX}");
    client(&std::env::current_exe().unwrap().with_file_name(library), XEBEC)
}

/// The exit status, and the two streams.
fn run(mut command: Command, folder: &Folder, line: &str) -> (i32, String, String) {
    let output = command.args(line.split_whitespace()).current_dir(folder.path("")).output().unwrap();
    let [printed, said] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    (output.status.code().unwrap(), printed, said)
}

#[track_caller]
fn fails(command: Command, folder: &Folder, line: &str, words: &str) -> String {
    let (status, _, said) = run(command, folder, line);
    assert!(status == 1 && said.contains(words), "{line}: {status}\n{said}");
    said
}

/// A launch of [`EVERYTHING`] with an image of this kind.
fn everything(folder: &Folder, kind: &str, read: &str, shape: &[u64]) -> String {
    folder.write("k.cl", EVERYTHING.replace("IMAGE", kind).replace("READ", &format!("read_imagef(in, {read})")));
    let texels: Vec<f32> = (1..=shape.iter().product()).map(|count: u64| count as f32).collect();
    folder.write_array("in.npy", shape, &texels);
    folder.write_array("numbers.npy", &[4], &[100_i32, 200, 300, 400]);
    "run k.cl --kernel k --global 8 --local 4 --arg zeros:f32:8 --arg numbers.npy --arg local:16 --arg f32:1,2,3 \
     --arg image:in.npy --arg sampler:normalized,repeat,linear --arg image:normalized:zeros:u8:2,4,4"
        .into()
}

#[test]
fn every_kind_of_argument_reaches_the_device_and_comes_back() {
    require!(Clinfo, Clang);
    let folder = Folder::new();
    for (kind, read, shape) in [
        ("image1d_buffer_t", "x", &[5, 4][..]),
        ("image1d_array_t", "sampler, (float2)(x * 0.4f, 2)", &[3, 5]),
        ("image2d_t", "sampler, (float2)(x * 0.4f, 0.7f)", &[3, 5, 2]),
        ("image2d_array_t", "sampler, (float4)(x * 0.4f, 0.7f, 1, 0)", &[2, 3, 5]),
        ("image3d_t", "sampler, (float4)(x * 0.4f, 0.7f, 0.6f, 0)", &[2, 3, 5]),
    ] {
        let line = everything(&folder, kind, read, shape);
        let expected = folder.succeed(&line)
            + "The device agrees with the simulator in every bit. The kernel changes 20 values.\n";
        let said = "Running on Xebec simulator of dg2 (acm-g10).\n".into();
        assert_eq!(run(simulated(), &folder, &format!("{line} --gpu --check --device 0")), (0, expected, said));
    }
}

#[test]
fn the_device_chooses_the_target() {
    require!(Clinfo);
    let (folder, line) = (Folder::new(), format!("{COLLATZ} --gpu --device 0"));
    let tiger_lake = || {
        let mut command = simulated();
        command.env("XEBEC_TARGET", "tgl");
        command
    };
    assert_eq!(run(tiger_lake(), &folder, &format!("{line} --save 0=steps.npy")).0, 0);
    assert_eq!(folder.read_array::<u32>("steps.npy").1[..4], [0, 1, 7, 2]);
    fails(tiger_lake(), &folder, &format!("{line} --target dg2"), "is of the target tgl, not the one asked for");
    folder.succeed("build collatz.spv");
    fails(tiger_lake(), &folder, &line.replace(".spv", ".zebin"), "the binary is for dg2");
}

#[test]
fn a_check_fails_on_intels_driver_where_no_kernel_executes() {
    require!(Driver, Clang);
    for target in ["dg2", "adl-s"] {
        let (folder, driver) = (Folder::new(), || posing_driver(target, XEBEC).unwrap());
        let said = fails(driver(), &folder, &format!("{COLLATZ} --gpu --check"), "the device and the simulator differ");
        assert!(said.contains("15 of 16 values\n    [1] is 0 on the device, and 1 on the simulator"), "{said}");
        assert!(!capture_file(&folder.path("")).unwrap().is_empty() && !said.contains("order of threads"));
        let line = everything(&folder, "image2d_t", "sampler, (float2)(x * 0.4f, 0.7f)", &[3, 5, 2]);
        let said = fails(driver(), &folder, &format!("{line} --gpu --check"), "sums): 8 of 8 values");
        assert!(said.contains("out): 12 of 32 values"), "{said}");
    }
}

#[test]
fn a_check_says_when_it_cannot_judge() {
    require!(Driver, Clang);
    let (folder, driver) = (Folder::new(), || posing_driver("dg2", XEBEC).unwrap());
    folder.write(
        "k.cl",
        "kernel void idle(global int *p) {}
         kernel void stray(global int *p) { p[64] = 1; }
         kernel void tickets(global int *p) { p[1 + get_group_id(0)] = atomic_inc(p); }",
    );
    for (kernel, words) in
        [("idle", "a comparison shows nothing"), ("stray", "out of bounds"), ("tickets", "the order of threads")]
    {
        let line = format!("run k.cl --kernel {kernel} --global 63 --local 1 --arg zeros:i32:64 --gpu --check");
        fails(driver(), &folder, &line, words);
    }
}

#[test]
fn without_a_gpu_the_message_says_what_there_is() {
    require!(Driver, Pocl);
    let (folder, line) = (Folder::new(), format!("{COLLATZ} --gpu --check"));
    std::fs::create_dir(folder.path("no-vendors")).unwrap();
    for (command, words) in [
        (client(&folder.path("no-vendors"), XEBEC), "there is no GPU to run on: OpenCL finds no device"),
        (client(&Tool::Pocl.path().unwrap(), XEBEC), "is not an Intel GPU"),
        (posing_driver("skl", XEBEC).unwrap(), "(PCI id 0x1912) is not a supported GPU"),
        (simulated(), "device 0: `Xebec simulator of dg2` is no real GPU"),
    ] {
        fails(command, &folder, &line, words);
    }
    fails(simulated(), &folder, &format!("{line} --device 3"), "device 3 is no GPU to run on");
    folder.fail(&format!("{COLLATZ} --check"), 2, "--gpu");
}

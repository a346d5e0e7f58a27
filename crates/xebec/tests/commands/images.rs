//! Images and samplers, against known answers.

use xebec_sim::{
    Argument, ChannelOrder, ChannelType, Image, ImageFormat, ImageType, Launch, Memory, Program, Sampler,
    SamplerAddressing, SamplerFilter,
};
use xebec_witness::{Ocloc, llvm, require};

use crate::folder::Folder;

const ANSWERS: [(&str, [i32; 8]); 5] = [
    ("constants", [1700, 1700, 1717, 2121, 2525, 2929, 2900, 2900]),
    ("choices", [117, 21, 125, 29, 129, 0, 129, 0]),
    ("normalized", [0, 0, 3, 7, 11, 15, 0, 0]),
    ("queries", [4, 2, 0x10b5, 0x10d9, 102, 106, 110, 114]),
    ("rewritten", [159, 151, 143, 135, 127, 119, 111, 103]),
];

/// The channels of the first image count from 0, and those of the second from 100.
fn run(binary: &[u8], kernel: &str) -> Vec<i32> {
    let mut memory = Memory::new();
    let program = Program::load(&xebec_zebin::Program::read(binary).unwrap(), &mut memory).unwrap();
    let format = ImageFormat { order: ChannelOrder::Rgba, data_type: ChannelType::Signed32 };
    let [a, b] = [0_i32, 100].map(|first| {
        let bytes: Vec<u8> = (first..first + 32).flat_map(i32::to_le_bytes).collect();
        Argument::Image(Image::packed(ImageType::Image2d, format, [4, 2, 1], memory.create_from(&bytes).unwrap()))
    });
    let given =
        Sampler { normalized: false, addressing: SamplerAddressing::ClampBorder, filter: SamplerFilter::Nearest };
    let out = memory.create(32).unwrap();
    let mut launch = Launch::new(kernel, &[8], vec![a, b, Argument::Sampler(given), Argument::Buffer(out)]);
    launch.local_size = Some([8, 1, 1]);
    program.run(&memory, &launch).unwrap();
    memory.read(out).chunks(4).map(|bytes| i32::from_le_bytes(bytes.try_into().unwrap())).collect()
}

#[test]
fn images_give_known_answers() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("images.cl", include_str!("images.cl"));
    for simd in [8, 16, 32] {
        folder.succeed(&format!("build images.cl --options=-cl-std=CL2.0 --simd {simd}"));
        for (kernel, answer) in ANSWERS {
            assert_eq!(run(&folder.read("images.zebin"), kernel), answer, "{kernel} at SIMD{simd}");
        }
    }
}

#[test]
fn spirvs_image_instructions_are_read_as_calls_too() {
    require!(Ocloc, Opt, LlvmSpirv);
    let folder = Folder::new();
    let text = |source: &str| {
        llvm::spirv_to_text(&Ocloc::default().options("-cl-std=CL2.0").source_to_spirv(source).unwrap()).unwrap()
    };
    folder.write("images.ll", text(include_str!("images.cl")));
    folder.succeed("build images.ll --verify");
    for (kernel, answer) in ANSWERS {
        assert_eq!(run(&folder.read("images.zebin"), kernel), answer, "{kernel}");
    }

    let sizes = "kernel void k(image1d_array_t a, image2d_array_t b, image3d_t c, global int *out) {
        vstore4((int4)(get_image_array_size(a), get_image_array_size(b), get_image_height(b), get_image_depth(c)), 0, out);
    }";
    folder.write("sizes.ll", text(sizes));
    let images = "--arg image:zeros:u8:2,3 --arg image:zeros:u8:4,5,6 --arg image:zeros:u8:7,8,9,4";
    let shown = folder.succeed(&format!("run sizes.ll --kernel k --global 1 {images} --arg zeros:i32:4"));
    assert!(shown.ends_with("= 2 4 5 7\n"), "{shown}");
}

const FORMATS: &str = "
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    #define AT (int2)(get_global_id(0), get_global_id(1))
    kernel void shift(read_only image2d_t in, sampler_t sampler, float2 by, write_only image2d_t out) {
        write_imagef(out, AT, read_imagef(in, sampler, convert_float2(AT) + by));
    }
    kernel void halves(read_only image2d_t in, sampler_t sampler, write_only image2d_t out) {
        write_imageh(out, AT, read_imageh(in, AT).wzyx + read_imageh(in, sampler, (float2)(1.0f, 0.5f)));
    }
    kernel void depths(read_only image2d_array_depth_t in, sampler_t sampler, write_only image2d_depth_t out) {
        write_imagef(out, AT, read_imagef(in, (int4)(AT, 1, 0)) + read_imagef(in, sampler, (float4)(1, 0.5f, 0, 0)));
    }";

#[test]
fn run_takes_images_and_samplers_and_saves_images() {
    require!(Clang, Ocloc);
    let folder = Folder::new();
    folder.write("formats.cl", FORMATS);
    folder.write("formats.spv", Ocloc::default().options("-cl-std=CL2.0").source_to_spirv(FORMATS).unwrap());
    for simd in [8, 16] {
        let binary = Ocloc::default().simd(simd).options("-cl-std=CL2.0").compile_source(FORMATS).unwrap();
        folder.write(&format!("igc{simd}.zebin"), binary);
    }
    folder.write_array("gray.npy", &[2, 3], &[0_u8, 51, 102, 153, 204, 255]);
    folder.write_array("color.npy", &[1, 2, 4], &[1.0_f32, 2.0, 3.0, 4.0, 3.0, 6.0, 9.0, 2048.0]);
    folder.write_array("layers.npy", &[2, 1, 2], &[0.125_f32, 0.375, 0.5, 2.0]);
    for input in ["formats.cl", "formats.spv", "igc8.zebin", "igc16.zebin"] {
        let options = if input.ends_with(".cl") { "--options=-cl-std=CL2.0" } else { "" };
        let run = |rest: &str| folder.succeed(&format!("run {input} {options} --kernel {rest}"));
        let shifted = |sampler: &str, by: &str| {
            let out = "--arg image:normalized:zeros:u8:2,3 --save 3=out.npy";
            run(&format!(
                "shift --global 3,2 --arg image:normalized:gray.npy --arg sampler:{sampler} --arg f32:{by} {out}"
            ));
            folder.read_array::<u8>("out.npy")
        };
        assert_eq!(shifted("nearest", "1,0"), (vec![2, 3], vec![51, 102, 102, 204, 255, 255]));
        assert_eq!(shifted("clamp", "1,0").1, [51, 102, 0, 204, 255, 0]);
        assert_eq!(shifted("linear", "0.5,0.8333333").1, [51, 102, 153, 153, 204, 255]);
        assert_eq!(shifted("normalized,repeat", "0.1,0.6").1, [153; 6]);
        assert_eq!(shifted("normalized,mirrored-repeat", "0.1,0.1").1, [0, 102, 0, 153, 255, 153]);

        let shown = run("halves --global 2 --arg image:color.npy --arg sampler:linear --arg image:zeros:f16:1,2,4");
        assert!(shown.ends_with("f16[1, 2, 4] = 6.0 7.0 8.0 1027.0 2050.0 13.0 12.0 1029.0\n"), "{shown}");

        let depths = "depths --global 2 --arg image:layers.npy --arg sampler:linear";
        let shown = run(&format!("{depths} --arg image:zeros:f32:1,2"));
        assert!(shown.ends_with("= 0.75 2.25\n"), "{shown}");
        let shown = run(&format!("{depths} --arg image:normalized:zeros:u16:1,2"));
        assert!(shown.ends_with("= 49151 65535\n"), "{shown}");
    }

    let shift = |image: &str, sampler: &str, by: &str| {
        format!(
            "run formats.spv --kernel shift --global 1 --arg {image} --arg {sampler} --arg {by} --arg image:gray.npy"
        )
    };
    for (image, sampler, status, words) in [
        ("gray.npy", "sampler:nearest", 1, "an image is written image:FILE.npy"),
        ("image:zeros:f32:2,2,3", "sampler:nearest", 1, "1, 2 or 4 channels"),
        ("image:zeros:f64:2,2", "sampler:nearest", 1, "at most 32 bits"),
        ("image:normalized:color.npy", "sampler:nearest", 1, "8 or 16 bits"),
        ("image:zeros:u8:1,20000", "sampler:nearest", 1, "16384"),
        ("image:gray.npy", "image:gray.npy", 1, "it is not an image"),
        ("image:gray.npy", "u32:1", 1, "sampler"),
        ("image:gray.npy", "sampler:repeat", 2, "only `normalized` coordinates"),
        ("image:gray.npy", "sampler:linear,nearest", 2, "an earlier word"),
        ("image:gray.png", "sampler:linear", 2, "write image:FILE.npy"),
    ] {
        folder.fail(&shift(image, sampler, "f32:0,0"), status, words);
    }
    folder.fail(&(shift("image:gray.npy", "sampler:none", "f32:0,0") + " --save 3=gray.npy"), 2, "gray.npy");
}

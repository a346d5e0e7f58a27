//! Block reads and writes of images, by both compilers, against what `cl_intel_subgroups` demands.

use xebec_sim::{Argument, ChannelOrder, ChannelType, Image, ImageFormat, ImageType, Launch, Memory, Program};
use xebec_witness::{Ocloc, llvm, require};

use crate::folder::Folder;

/// An image's bytes along each axis.
const WIDTH: i32 = 272;
const HEIGHT: i32 = 20;
/// Each element's type, its functions' suffix, its bytes, and its longest vector.
const ELEMENTS: [(&str, &str, usize, usize); 5] = [
    ("uint", "", 4, 8),
    ("uint", "_ui", 4, 1),
    ("ushort", "_us", 2, 8),
    ("uchar", "_uc", 1, 16),
    ("ulong", "_ul", 8, 8),
];
/// Where a block is read, and where it is then written: inside, over each edge, and far outside.
const CORNERS: [[i32; 4]; 5] = [
    [3, 1, 8, 2],
    [-8, -1, -4, -1],
    [WIDTH - 4, HEIGHT - 1, WIDTH - 4, HEIGHT - 1],
    [-400, 90, 0, -90],
    [400, -90, 400, 0],
];

/// Each function's suffix, with its type, the bytes of an element, and its rows.
fn variants() -> impl Iterator<Item = (String, String, usize, usize)> {
    ELEMENTS.into_iter().flat_map(|(element, suffix, bytes, longest)| {
        [1, 2, 4, 8, 16].into_iter().filter(move |&rows| rows <= longest).map(move |rows| {
            let length = if rows == 1 { String::new() } else { rows.to_string() };
            (format!("{suffix}{length}"), format!("{element}{length}"), bytes, rows)
        })
    })
}

/// Each kernel exchanges its work-items' values for a block's. Only the first of two sub-groups does, and no compiler
/// can know that its lanes agree on the corners.
fn source(simd: usize) -> String {
    let kernel = |(suffix, ty, ..): (String, String, usize, usize)| {
        format!(
            "__attribute__((intel_reqd_sub_group_size({simd})))
            kernel void k{suffix}(read_only image2d_t a, write_only image2d_t b, global int4 *corners, global {ty} *values) {{
                size_t id = get_global_id(0);
                if (id >= {simd}) return;
                {ty} old = values[id];
                values[id] = intel_sub_group_block_read{suffix}(a, corners[id].xy);
                intel_sub_group_block_write{suffix}(b, corners[id].zw, old);
            }}\n"
        )
    };
    variants().map(kernel).collect()
}

fn pattern(length: usize, seed: u32) -> Vec<u8> {
    (seed..).take(length).map(|index| (index.wrapping_mul(index).wrapping_mul(0x9e37_79b9) >> 24) as u8).collect()
}

fn pixels(seed: u32) -> Vec<u8> {
    pattern((WIDTH * HEIGHT) as usize, seed)
}

/// The second image and the values after a run with texels of this order, or the fault.
fn run(
    binary: &[u8],
    kernel: &str,
    simd: usize,
    order: ChannelOrder,
    corners: [i32; 4],
    values: &[u8],
) -> Result<[Vec<u8>; 2], String> {
    let mut memory = Memory::new();
    let program = Program::load(&xebec_zebin::Program::read(binary).unwrap(), &mut memory).unwrap();
    let data_type = if order == ChannelOrder::Rg { ChannelType::Signed32 } else { ChannelType::Unsigned8 };
    let format = ImageFormat { order, data_type };
    let corners = corners.map(i32::to_le_bytes).concat().repeat(simd);
    let [a, b, corners, values] =
        [&pixels(1), &pixels(9000), &corners, values].map(|bytes| memory.create_from(bytes).unwrap());
    let size = [WIDTH as u32 / format.texel_bytes() as u32, HEIGHT as u32, 1];
    let image = |buffer| Argument::Image(Image::packed(ImageType::Image2d, format, size, buffer));
    let arguments = vec![image(a), image(b), Argument::Buffer(corners), Argument::Buffer(values)];
    let mut launch = Launch::new(kernel, &[2 * simd as u32], arguments);
    launch.local_size = Some([2 * simd as u32, 1, 1]);
    program.run(&memory, &launch).map_err(|fault| fault.to_string())?;
    Ok([b, values].map(|buffer| memory.read(buffer)))
}

/// The same by the specification: outside the image, a read gives the edge's texel of four bytes and a write nothing.
fn expected(simd: usize, bytes: usize, rows: usize, [x, y, to_x, to_y]: [i32; 4], values: &[u8]) -> [Vec<u8>; 2] {
    let (from, mut to, mut read) = (pixels(1), pixels(9000), Vec::new());
    assert_eq!(values.len(), simd * rows * bytes);
    for (index, &value) in values.iter().enumerate() {
        let (column, row) = ((index / (rows * bytes) * bytes + index % bytes) as i32, (index / bytes % rows) as i32);
        let texel = (x + column).div_euclid(4).clamp(0, WIDTH / 4 - 1);
        read.push(from[((y + row).clamp(0, HEIGHT - 1) * WIDTH + 4 * texel + (x + column).rem_euclid(4)) as usize]);
        if (0..WIDTH).contains(&(to_x + column)) && (0..HEIGHT).contains(&(to_y + row)) {
            to[((to_y + row) * WIDTH + to_x + column) as usize] = value;
        }
    }
    [to, read]
}

fn check(binary: &[u8], simd: usize) {
    for (suffix, _, bytes, rows) in variants() {
        let values = pattern(simd * rows * bytes, 20000);
        // Only texels of four bytes have a defined outside.
        let cases =
            CORNERS.map(|corners| (ChannelOrder::Rgba, corners)).into_iter().chain([(ChannelOrder::R, CORNERS[0])]);
        for (order, corners) in cases {
            let found = run(binary, &format!("k{suffix}"), simd, order, corners, &values).unwrap();
            assert!(
                found == expected(simd, bytes, rows, corners, &values),
                "k{suffix}, SIMD{simd}, {order:?}, {corners:?}"
            );
        }
    }
}

fn build(folder: &Folder, name: &str, contents: impl AsRef<[u8]>, flags: &str) -> Vec<u8> {
    folder.write(name, contents);
    folder.succeed(&format!("build {name} --verify -o out.zebin {flags}"));
    folder.read("out.zebin")
}

#[test]
fn igcs_blocks_follow_the_specification() {
    require!(Ocloc);
    // It refuses them at SIMD32.
    for simd in [8, 16] {
        check(&Ocloc::default().compile_source(&source(simd)).unwrap(), simd);
    }
}

#[test]
fn our_blocks_follow_the_specification() {
    require!(Clang);
    for simd in [8, 16, 32] {
        check(&build(&Folder::new(), "k.cl", source(simd), ""), simd);
    }
}

#[test]
fn blocks_are_read_from_spirv_and_from_the_translators_text() {
    require!(Ocloc, Opt, LlvmSpirv);
    let (folder, spirv) = (Folder::new(), Ocloc::default().source_to_spirv(&source(16)).unwrap());
    check(&build(&folder, "k.spv", &spirv, ""), 16);
    check(&build(&folder, "k.ll", llvm::spirv_to_text(&spirv).unwrap(), ""), 16);
}

#[test]
fn blocks_survive_being_printed() {
    require!(Clang);
    let folder = Folder::new();
    folder.write("k.cl", source(8));
    let text = folder.succeed("opt k.cl");
    assert!(text.contains("image.block_read") && text.contains("image.block_write"), "{text}");
    check(&build(&folder, "k.ll", text, ""), 8);
    let accesses = |text: &str| -> Vec<String> {
        text.split(['@', '(']).filter(|name| name.starts_with("xebec.pixel.")).map(String::from).collect()
    };
    let lowered = folder.succeed("opt k.ll --pass default");
    assert!(
        lowered.contains("0.block_load.bytes8.rows1") && lowered.contains("1.block_store.bytes1.rows16"),
        "{lowered}"
    );
    folder.write("lowered.ll", &lowered);
    assert_eq!(accesses(&folder.succeed("opt lowered.ll")), accesses(&lowered));
}

#[test]
fn a_block_is_read_back_from_constant_corners_in_a_called_function() {
    require!(Clang);
    let source = "
        __attribute__((noinline)) uchar2 get(read_write image2d_t b, int y) {
            return intel_sub_group_block_read_uc2(b, (int2)(4, y));
        }
        __attribute__((intel_reqd_sub_group_size(32)))
        kernel void k(read_only image2d_t a, read_write image2d_t b, global int4 *corners, global uchar2 *values) {
            if (get_sub_group_id() != 0) return;
            uchar2 before = get(b, 2);
            intel_sub_group_block_write_uc2(b, (int2)(4, 2), (uchar2)(7, 9));
            values[get_global_id(0)] = (uchar2)(before.y, get(b, corners->y).x);
        }";
    let binary = build(&Folder::new(), "k.cl", source, "--options=-cl-std=CL2.0");
    let [_, values] = run(&binary, "k", 32, ChannelOrder::R, [0, 3, 0, 0], &[0; 64]).unwrap();
    let before = &pixels(9000)[3 * WIDTH as usize + 4..][..32];
    assert_eq!(values, before.iter().flat_map(|&byte| [byte, 9]).collect::<Vec<_>>());
}

#[test]
fn what_the_specification_leaves_undefined_is_a_fault() {
    require!(Clang);
    let binary = build(&Folder::new(), "k.cl", source(8), "");
    for (order, corners, words) in [
        (ChannelOrder::Rgba, [0, 0, 2, 0], "multiples of 4"),
        (ChannelOrder::R, [0, 0, WIDTH - 4, 0], "texels are smaller than 4 bytes"),
        (ChannelOrder::Rg, [0; 4], "texels of 8 bytes"),
    ] {
        let fault = run(&binary, "k", 8, order, corners, &[0; 32]).unwrap_err();
        assert!(fault.contains(words), "{fault}");
    }
}

//! silx's decoder for the byte-offset compression of CBF detector images: the whole chain of kernels.

use super::*;

const WIDTH: usize = 160;
const HEIGHT: usize = 120;
const GROUP: usize = 128;

pub fn decode(_: &Program, device: &mut Device) -> Result<()> {
    let image = detector_image(WIDTH, HEIGHT);
    let mut stream = compress(&image);
    let size = stream.len();
    // The kernels look one entry past the end.
    let padded = (size + 1).next_multiple_of(GROUP);
    stream.resize(padded, 0);
    let mut call = |kernel: &str, items: usize, group: usize, arguments: Vec<Argument>| {
        device(&Call::new(kernel, &[items as u32], &[group as u32], arguments))
    };
    let buffer = |bytes: &[u8]| Argument::Buffer(bytes.into());

    let mask = &call("fill_int_mem", padded, GROUP, vec![output(padded), int(padded), int(0), int(0)])?[0];
    let counter = &call("fill_int_mem", 1, 1, vec![output(1), int(1), int(0), int(0)])?[0];
    let arguments =
        vec![buffer(&stream), int(size), int(size), buffer(mask), output(padded), buffer(counter), output(padded)];
    let marked = call("mark_exceptions", padded, GROUP, arguments)?;
    let (mask, values, counter, exceptions) = (&marked[3], &marked[4], &marked[5], &marked[6]);
    let escapes = stream.iter().filter(|&&byte| byte == 0x80).count();
    expect("the count of exceptions", &ints(counter), &[escapes as i32], 0.0)?;

    let arguments = vec![buffer(&stream), int(size), buffer(mask), buffer(exceptions), buffer(values)];
    let treated = call("treat_exceptions", escapes, 1, arguments)?;
    let (values, positions) = scan(&ints(&treated[4])[..size], &ints(&treated[2]));

    let arguments =
        vec![int_buffer(&values), int_buffer(&positions), int(size), int(image.len()), output(image.len() + 1)];
    let as_ints = ints(&call("copy_result_int", padded, GROUP, arguments.clone())?[4]);
    expect("the image", &as_ints[..image.len()], &image, 0.0)?;
    let as_floats = floats(&call("copy_result_float", padded, GROUP, arguments)?[4]);
    let answer: Vec<f32> = image.iter().map(|&count| count as f32).collect();
    expect("the image as floats", &as_floats[..image.len()], &answer, 0.0)
}

/// Each pixel's difference from the last in one byte or, after an escape, in two or four.
fn compress(image: &[i32]) -> Vec<u8> {
    let mut stream = Vec::new();
    for (pixel, last) in image.iter().zip([0].iter().chain(image)) {
        let difference = pixel - last;
        let (escape, size): (&[u8], usize) = match difference.abs() {
            ..=127 => (&[], 1),
            128..=32767 => (&[0x80], 2),
            _ => (&[0x80, 0x00, 0x80], 4),
        };
        stream.extend(escape.iter().chain(&difference.to_le_bytes()[..size]));
    }
    stream
}

/// The running pixel value at each byte, and the pixels before it. silx has PyOpenCL generate this kernel.
fn scan(differences: &[i32], mask: &[i32]) -> (Vec<i32>, Vec<i32>) {
    let (mut value, mut count) = (0i32, 0);
    let (mut values, mut positions) = (Vec::new(), vec![0]);
    for (&difference, &masked) in differences.iter().zip(mask) {
        if masked <= 0 {
            (value, count) = (value.wrapping_add(difference), count + 1);
        }
        values.push(value);
        positions.push(count);
    }
    (values, positions)
}

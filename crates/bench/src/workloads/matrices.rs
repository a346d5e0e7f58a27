//! The example `tiled_matmul.cl`: matrix products on the matrix engine.

use super::*;

const ROWS: usize = 64;
const COLUMNS: usize = 128;
const STEPS: usize = 16;
/// As in the example: the rows of a band of A, and the tiles of a band of B.
const BAND_ROWS: usize = 16;
const ACROSS: usize = 4;
/// The bytes of a row of A in one step.
const STEP_BYTES: usize = 32;

pub fn program(corpus: &Corpus) -> Result<Program> {
    let options = format!("-DLANES={}", corpus.target.register_bytes / 4);
    corpus.add("tiled-matmul", include_str!("../../../../examples/tiled_matmul.cl"), &options)
}

/// Its numbers are small integers, whose sums are exact however they are rounded.
pub fn bfloats(program: &Program, device: &mut Device) -> Result<()> {
    let bfloat = |number: i8| f32::from(number).to_le_bytes()[2..].to_vec();
    let (sums, answer) = multiply(program, device, "product_bf16", bfloat)?;
    expect("the product", &floats(&sums), &answer.iter().map(|&sum| sum as f32).collect::<Vec<_>>(), 0.0)
}

pub fn bytes(program: &Program, device: &mut Device) -> Result<()> {
    let (sums, answer) = multiply(program, device, "product_int8", |number| vec![number as u8])?;
    expect("the product", &ints(&sums), &answer, 0.0)
}

/// Gives what the kernel made, and the answer.
fn multiply(
    program: &Program,
    device: &mut Device,
    kernel: &str,
    encode: fn(i8) -> Vec<u8>,
) -> Result<(Vec<u8>, Vec<i32>)> {
    let lanes: usize = program.options.rsplit_once("-DLANES=").context("the options name no width")?.1.parse()?;
    let (per_step, per_dword) = (STEP_BYTES / encode(0).len(), 4 / encode(0).len());
    let (depth, mut random) = (STEPS * per_step, fastrand::Rng::with_seed(12));
    let [a, b] = [ROWS, COLUMNS].map(|lines| (0..lines * depth).map(|_| random.i8(..)).collect::<Vec<i8>>());
    // Both have their lines one after another here: rows of A, and columns of B.
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for step in (0..depth).step_by(per_step) {
        let part = |matrix: &[i8], line: usize, start: usize, count: usize| -> Vec<u8> {
            matrix[line * depth + step + start..][..count].iter().flat_map(|&number| encode(number)).collect()
        };
        left.extend((0..ROWS).map(|row| ((row / BAND_ROWS, step, row), part(&a, row, 0, per_step))));
        for (column, start) in
            (0..COLUMNS).flat_map(|column| (0..per_step).step_by(per_dword).map(move |start| (column, start)))
        {
            right.push((
                (column / (ACROSS * lanes), step, column / lanes, start, column),
                part(&b, column, start, per_dword),
            ));
        }
    }
    left.sort();
    right.sort();
    let arguments = vec![
        Argument::Buffer(left.into_iter().flat_map(|part| part.1).collect()),
        Argument::Buffer(right.into_iter().flat_map(|part| part.1).collect()),
        output(ROWS * COLUMNS),
        int(STEPS),
    ];
    let global = [COLUMNS / ACROSS, ROWS / BAND_ROWS].map(|size| size as u32);
    let mut buffers = device(&Call::new(kernel, &global, &[lanes as u32, 1], arguments))?;
    let sum = |at: usize| {
        (0..depth).map(|k| i32::from(a[at / COLUMNS * depth + k]) * i32::from(b[at % COLUMNS * depth + k])).sum()
    };
    Ok((buffers.swap_remove(2), (0..ROWS * COLUMNS).map(sum).collect()))
}

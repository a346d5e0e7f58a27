//! CLBlast's matrix products, in single precision. Its kernels are strings in its library, and the parameters are its
//! tuning database's defaults for Intel GPUs (`src/database/kernels`).

use super::*;

const GEMM_PARAMETERS: &str = "KWG=32 KWI=2 MDIMA=16 MDIMC=16 MWG=64 NDIMB=8 NDIMC=8 NWG=64 SA=1 SB=1 VWM=4 VWN=4";
const GEMV_PARAMETERS: &str = "VW2=2 WGS2=256 WPT2=2 VW3=4 WGS3=64 WPT3=16";
const ALPHA: f32 = 1.5;
const BETA: f32 = 0.5;
const TOLERANCE: f64 = 5e-6;

pub fn gemm_program(corpus: &Corpus) -> Result<Program> {
    program(corpus, "gemm", &["void GlobalToLocalA(", "void XgemmBody("], GEMM_PARAMETERS)
}

pub fn gemv_program(corpus: &Corpus) -> Result<Program> {
    program(corpus, "gemv", &["void XgemvFastRot("], GEMV_PARAMETERS)
}

/// Joins the library's common header and, for each mark, its shortest string with that text.
fn program(corpus: &Corpus, name: &str, marks: &[&str], parameters: &str) -> Result<Program> {
    let path = corpus.package("libclblast1")?.join("usr/lib/x86_64-linux-gnu/libclblast.so.1");
    let library = std::fs::read(&path).with_context(|| format!("reading {}", path.display()))?;
    let strings: Vec<&str> = library.split(|&byte| byte == 0).filter_map(|bytes| str::from_utf8(bytes).ok()).collect();
    let part = |mark: &&str| {
        let found = strings.iter().copied().filter(|string| string.contains(mark)).min_by_key(|string| string.len());
        found.with_context(|| format!("{} has no source with `{mark}`", path.display()))
    };
    let source: String = ["#ifndef PRECISION"].iter().chain(marks).map(part).collect::<Result<_>>()?;
    corpus.add(name, &source, &format!("-w -D PRECISION=32{}", crate::corpus::defines(parameters)))
}

pub fn gemm(_: &Program, device: &mut Device) -> Result<()> {
    let (rows, columns, depth) = (128, 128, 256);
    let [a, b, c] =
        [(rows * depth, 6), (columns * depth, 7), (rows * columns, 8)].map(|(count, seed)| fractions(count, seed));
    let element = |at: usize| updated(c[at], (0..depth).map(|k| a[k * rows + at % rows] * b[k * columns + at / rows]));
    let matrices = [&a, &b, &c].map(|matrix| float_buffer(matrix));
    let arguments = [&[rows, columns, depth].map(int)[..], &[ALPHA, BETA].map(float), &matrices, &[0, 0].map(int)];
    // A group of 16 by 8 work-items has a tile of 64 by 64.
    let buffers = device(&Call::new("Xgemm", &[rows as u32 / 4, columns as u32 / 8], &[16, 8], arguments.concat()))?;
    expect("the product", &floats(&buffers[7]), &(0..c.len()).map(element).collect::<Vec<_>>(), TOLERANCE)
}

/// A matrix stored by columns, and one stored by rows.
pub fn gemv(_: &Program, device: &mut Device) -> Result<()> {
    const SIZE: usize = 512;
    let [a, x, y] = [(SIZE * SIZE, 9), (SIZE, 10), (SIZE, 11)].map(|(count, seed)| fractions(count, seed));
    for (kernel, items, group, by_rows) in [("XgemvFast", SIZE / 2, 256, false), ("XgemvFastRot", SIZE, 64, true)] {
        let entry = |row: usize, column: usize| if by_rows { a[row * SIZE + column] } else { a[column * SIZE + row] };
        let element = |row: usize| updated(y[row], (0..SIZE).map(|column| entry(row, column) * x[column]));
        let strided = |values: &[f32], stride: usize| [float_buffer(values), int(0), int(stride)];
        let arguments = [
            &[int(SIZE), int(SIZE), float(ALPHA), float(BETA), int(by_rows.into())][..],
            &strided(&a, SIZE),
            &strided(&x, 1),
            &strided(&y, 1),
            &[0; 4].map(int), // neither conjugated, nor packed, nor banded
        ];
        let buffers = device(&Call::new(kernel, &[items as u32], &[group], arguments.concat()))?;
        expect(kernel, &floats(&buffers[11]), &(0..SIZE).map(element).collect::<Vec<_>>(), TOLERANCE)?;
    }
    Ok(())
}

fn updated(old: f32, products: impl Iterator<Item = f32>) -> f32 {
    ALPHA * products.map(f64::from).sum::<f64>() as f32 + BETA * old
}

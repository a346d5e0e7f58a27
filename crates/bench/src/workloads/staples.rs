//! Our own kernels, from `kernels.cl`: a reduction, a stencil and an n-body step.

use super::*;

pub fn program(corpus: &Corpus) -> Result<Program> {
    corpus.add("staples", include_str!("kernels.cl"), "")
}

pub fn reduce(_: &Program, device: &mut Device) -> Result<()> {
    const GROUP: u32 = 256;
    const GROUPS: u32 = 16;
    let values = fractions(100_000, 3);
    let mut pass = |values: &[f32], groups: u32| {
        let arguments =
            vec![float_buffer(values), output(groups as usize), Argument::Local(4 * GROUP), int(values.len())];
        device(&Call::new("reduce", &[groups * GROUP], &[GROUP], arguments)).map(|buffers| floats(&buffers[1]))
    };
    let partial = pass(&values, GROUPS)?;
    expect("the sum", &pass(&partial, 1)?, &[values.iter().map(|&value| f64::from(value)).sum::<f64>() as f32], 2e-6)
}

pub fn stencil(_: &Program, device: &mut Device) -> Result<()> {
    const SIZE: [usize; 3] = [64, 32, 24];
    const RATE: f32 = 0.125;
    let [width, height, depth] = SIZE;
    let before = fractions(width * height * depth, 4);
    let step = |at: usize| {
        let steps = [1, width, width * height];
        if steps.iter().zip(SIZE).any(|(step, size)| [0, size - 1].contains(&(at / step % size))) {
            return before[at];
        }
        let around: f32 = steps.iter().map(|step| before[at - step] + before[at + step]).sum();
        before[at] + RATE * (around - 6.0 * before[at])
    };
    let arguments = [&[float_buffer(&before), output(before.len())][..], &SIZE.map(int), &[float(RATE)]].concat();
    let buffers = device(&Call::new("stencil", &[width as u32, height as u32], &[32, 4], arguments))?;
    expect_near("the heat", &floats(&buffers[1]), &(0..before.len()).map(step).collect::<Vec<_>>(), 1e-6)
}

pub fn nbody(_: &Program, device: &mut Device) -> Result<()> {
    const BODIES: usize = 512;
    const GROUP: u32 = 128;
    const SOFTENING: f32 = 0.01;
    let values = fractions(4 * BODIES, 5);
    let (bodies, _) = values.as_chunks::<4>();
    let acceleration = |own: &[f32; 4]| {
        let mut sum = [0.0; 4];
        for other in bodies {
            let offset = [0, 1, 2].map(|axis| f64::from(other[axis] - own[axis]));
            let square = offset.iter().map(|part| part * part).sum::<f64>() + f64::from(SOFTENING);
            sum.iter_mut().zip(offset).for_each(|(sum, part)| *sum += part * f64::from(other[3]) / square.powf(1.5));
        }
        sum.map(|part| part as f32)
    };
    let arguments =
        vec![float_buffer(&values), output(values.len()), Argument::Local(16 * GROUP), int(BODIES), float(SOFTENING)];
    let buffers = device(&Call::new("nbody", &[BODIES as u32], &[GROUP], arguments))?;
    expect_near(
        "the accelerations",
        &floats(&buffers[1]),
        &bodies.iter().flat_map(acceleration).collect::<Vec<_>>(),
        1e-5,
    )
}

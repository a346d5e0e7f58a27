//! silx's median filter: a work-group for each column sorts each window with a bitonic network in local memory.

use super::*;

const WIDTH: usize = 37;

/// The image's height, the window's half height and half width, and the work-group that silx picks for that window.
///
/// The kernel lacks a barrier between one row and the next, so a group that spans several threads gets a single row.
const CASES: [(usize, usize, usize, u32); 4] = [(23, 1, 1, 8), (23, 3, 3, 8), (1, 3, 7, 32), (1, 8, 6, 64)];

pub fn filter(_: &Program, device: &mut Device) -> Result<()> {
    for (height, half_height, half_width, group) in CASES {
        let image: Vec<f32> = detector_image(WIDTH, height).into_iter().map(|count| count as f32).collect();
        let sizes = [half_height, half_width, height, WIDTH].map(int);
        let arguments =
            [&[float_buffer(&image), output(image.len()), Argument::Local(32 * group)][..], &sizes].concat();
        let buffers = device(&Call::new("medfilt2d", &[group, WIDTH as u32], &[group, 1], arguments))?;
        let answer: Vec<f32> = (0..image.len()).map(|pixel| median(&image, pixel, half_height, half_width)).collect();
        let what = format!("the {}x{} median", 2 * half_height + 1, 2 * half_width + 1);
        expect(&what, &floats(&buffers[1]), &answer, 0.0)?;
    }
    Ok(())
}

/// The median of a window, in which pixels outside the image repeat the edge.
fn median(image: &[f32], pixel: usize, half_height: usize, half_width: usize) -> f32 {
    let around = |centre: usize, half: usize, size: usize| {
        (centre..=centre + 2 * half).map(move |shifted| shifted.saturating_sub(half).min(size - 1))
    };
    let rows = around(pixel / WIDTH, half_height, image.len() / WIDTH);
    let mut window: Vec<f32> =
        rows.flat_map(|y| around(pixel % WIDTH, half_width, WIDTH).map(move |x| image[y * WIDTH + x])).collect();
    window.sort_by(f32::total_cmp);
    window[window.len() / 2]
}

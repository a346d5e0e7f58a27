//! silx's median filter: a work-group for each column sorts each window with a bitonic network in local memory.

use super::*;

const WIDTH: usize = 37;
const HEIGHT: usize = 23;

pub fn filter(_: &Program, device: &mut Device) -> Result<()> {
    let image: Vec<f32> = detector_image(WIDTH, HEIGHT).into_iter().map(|count| count as f32).collect();
    // The window's half height and half width, and the work-group that silx picks for it.
    for (half_height, half_width, group) in [(1, 1, 8), (5, 4, 32), (8, 6, 64)] {
        let arguments = vec![
            float_buffer(&image),
            output(image.len()),
            Argument::Local(32 * group),
            int(half_height),
            int(half_width),
            int(HEIGHT),
            int(WIDTH),
        ];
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
    let rows = around(pixel / WIDTH, half_height, HEIGHT);
    let mut window: Vec<f32> =
        rows.flat_map(|y| around(pixel % WIDTH, half_width, WIDTH).map(move |x| image[y * WIDTH + x])).collect();
    window.sort_by(f32::total_cmp);
    window[window.len() / 2]
}

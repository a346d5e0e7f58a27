//! The basic operations on `double`, which must give the host's bits. All NaNs count as one.

use anyhow::Result;
use fastrand::Rng;
use xebec_ir::evaluate;
use xebec_isa::Target;
use xebec_witness::opencl::{Argument, Call};

use super::GROUP_SIZE;
use super::inputs::DOUBLE;
use crate::device::Simulator;

/// The cases of one launch.
const BATCH: usize = 1 << 18;

pub struct Operation {
    /// OpenCL C in the doubles `x`, `y` and `z`, and in `n`, a `long` with the bits of `x`. It gives a `double`.
    pub expression: String,
    on_host: Box<dyn Fn([f64; 3]) -> f64>,
}

fn operation(expression: impl Into<String>, on_host: impl Fn([f64; 3]) -> f64 + 'static) -> Operation {
    Operation { expression: expression.into(), on_host: Box::new(on_host) }
}

/// The bits of a rounded float, from those of the nearest and from how that compares with the exact number.
fn directed(mode: &str, nearest: u64, is_negative: bool, order: Option<std::cmp::Ordering>) -> u64 {
    let Some(order) = order.filter(|order| order.is_ne() && mode != "rte") else { return nearest };
    let (is_outside, wants_outside) = (order.is_gt() != is_negative, mode == if is_negative { "rtn" } else { "rtp" });
    nearest + u64::from(wants_outside) - u64::from(is_outside)
}

pub fn operations() -> Vec<Operation> {
    let mut all = vec![
        operation("x + y", |[x, y, _]| x + y),
        operation("x - y", |[x, y, _]| x - y),
        operation("x * y", |[x, y, _]| x * y),
        operation("x / y", |[x, y, _]| x / y),
        operation("fma(x, y, z)", |[x, y, z]| x.mul_add(y, z)),
        operation("sqrt(x)", |[x, ..]| x.sqrt()),
        operation("fmod(x, y)", |[x, y, _]| x % y),
        // Adding zero hides which of two zeros was chosen, which is left open.
        operation("fmin(x, y) + 0", |[x, y, _]| if x.is_nan() || y < x { y + 0.0 } else { x + 0.0 }),
        operation("fmax(x, y) + 0", |[x, y, _]| if x.is_nan() || y > x { y + 0.0 } else { x + 0.0 }),
        operation(
            "(x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x >= y) + 32 * (x > y)",
            |[x, y, _]| {
                [x > y, x >= y, x != y, x == y, x <= y, x < y]
                    .into_iter()
                    .fold(0.0, |sum, bit| 2.0 * sum + f64::from(bit))
            },
        ),
        operation("round(x)", |[x, ..]| x.round()),
        operation("as_float((int)n)", |[x, ..]| f32::from_bits(x.to_bits() as u32).into()),
        operation("(int)n", |[x, ..]| (x.to_bits() as i32).into()),
        operation("(uint)n", |[x, ..]| (x.to_bits() as u32).into()),
    ];
    type Rounding = fn(f64) -> f64;
    let modes: [(&str, &str, Rounding); 4] = [
        ("rte", "rint", f64::round_ties_even),
        ("rtz", "trunc", f64::trunc),
        ("rtp", "ceil", f64::ceil),
        ("rtn", "floor", f64::floor),
    ];
    for (mode, name, to_whole) in modes {
        all.push(operation(format!("{name}(x)"), move |[x, ..]| to_whole(x)));
        for (bits, expression) in [
            (32, format!("convert_float_{mode}(x)")),
            (16, format!("vstore_half_{mode}(x, 0, (half *)&spare), vload_half(0, (half *)&spare)")),
        ] {
            all.push(operation(expression, move |[x, ..]| {
                let nearest = if bits == 32 { (x as f32).to_bits().into() } else { evaluate::from_f64(bits, x) };
                let order = evaluate::to_f64(bits, nearest).partial_cmp(&x);
                evaluate::to_f64(bits, directed(mode, nearest, x < 0.0, order))
            }));
        }
        for (ty, signed) in [("long", true), ("ulong", false)] {
            all.push(operation(format!("convert_double_{mode}(({ty})n)"), move |[x, ..]| {
                let n = if signed { i128::from(x.to_bits() as i64) } else { x.to_bits().into() };
                f64::from_bits(directed(mode, (n as f64).to_bits(), n < 0, (n as f64 as i128).partial_cmp(&n)))
            }));
        }
        // Each type has one mode, since a mode is only a rounding before the conversion.
        let (ty, bits) = [("int", 32), ("long", 64), ("short", 16), ("char", 8)]
            [modes.iter().position(|other| other.0 == mode).expect("it is one of them")];
        for (prefix, least, greatest) in [("", -1_i128 << (bits - 1), (1 << (bits - 1)) - 1), ("u", 0, (1 << bits) - 1)]
        {
            // A `double` holds half a `long` exactly.
            for shift in if bits == 64 { &[0, 32][..] } else { &[0] } {
                let expression = format!("(uint)(convert_{prefix}{ty}_sat_{mode}(x) >> {shift})");
                all.push(operation(expression, move |[x, ..]| {
                    (((to_whole(x) as i128).clamp(least, greatest) >> shift) as u32).into()
                }));
            }
        }
    }
    all
}

/// Long runs of zeros and ones make ties and carries. The exponent is anywhere, near the ends, or near that of `near`.
fn random(rng: &mut Rng, near: f64) -> f64 {
    let mut fraction = match rng.u8(..4) {
        0 => near.to_bits().wrapping_add_signed(rng.i64(-2..=2)),
        1 => rng.u64(..) >> rng.u32(..64),
        _ => rng.u64(..),
    };
    if rng.u8(..3) == 0 {
        fraction = (fraction & u64::MAX << rng.u32(..53)).wrapping_sub(rng.u64(..2));
    }
    let own = (near.to_bits() >> 52 & 0x7ff) as i64;
    let field = match rng.u8(..8) {
        0 | 1 => rng.i64(0..2048),
        2 => [0, 2047, 1023 - 127, 1023 + 127][rng.usize(..4)] + rng.i64(-30..30),
        3 | 4 => own + rng.i64(-110..110),
        5 => own + rng.i64(-2..=2),
        _ => own,
    };
    f64::from_bits(u64::from(rng.bool()) << 63 | (field.clamp(0, 2047) as u64) << 52 | fraction & ((1 << 52) - 1))
}

/// All pairs of edge cases, and then random operands without end.
fn cases() -> impl Iterator<Item = [f64; 3]> {
    let (edges, mut rng) = (DOUBLE.edges(true), Rng::with_seed(1));
    let pairs = edges.iter().flat_map(|&x| edges.iter().map(move |&y| (x, y)));
    let listed: Vec<_> = pairs.map(|(x, y)| [x, y, edges[rng.usize(..edges.len())]]).collect();
    listed.into_iter().chain(std::iter::repeat_with(move || {
        let centre = 2_f64.powi(rng.i32(-2..66));
        let x = random(&mut rng, centre);
        let near = [x, x, 1.0, f64::MIN_POSITIVE / x][rng.usize(..4)];
        let y = random(&mut rng, near);
        // Squares and multiples make exact roots and quotients.
        let x = [x, x, x, x, y * y, x * y][rng.usize(..6)];
        [x, y, random(&mut rng, x * y)]
    }))
}

impl Operation {
    /// Describes the first of `count` cases in which the simulator and the host differ.
    pub fn first_difference(&self, count: usize, target: &'static Target) -> Result<Option<String>> {
        let source = format!(
            "kernel void compute(global double *xs, global double *ys, global double *zs) {{
                size_t id = get_global_id(0);
                double x = xs[id], y = ys[id], z = zs[id];
                long n = as_long(x);
                ushort spare;
                xs[id] = ({});
            }}",
            self.expression
        );
        let (mut simulator, mut cases) = (Simulator::compile(&source, "", target)?, cases());
        for start in (0..count).step_by(BATCH) {
            let batch: Vec<_> = cases.by_ref().take(BATCH.min(count - start).next_multiple_of(GROUP_SIZE)).collect();
            let buffer = |index: usize| Argument::Buffer(batch.iter().flat_map(|it| it[index].to_le_bytes()).collect());
            let call = Call::new("compute", &[batch.len() as u32], &[GROUP_SIZE as u32], (0..3).map(buffer).collect());
            let run = simulator.run(&call, Default::default())?;
            for (&case, &bytes) in batch.iter().zip(run.buffers[0].as_chunks().0) {
                let (got, wanted) = (f64::from_le_bytes(bytes), (self.on_host)(case));
                if got.to_bits() != wanted.to_bits() && !(got.is_nan() && wanted.is_nan()) {
                    return Ok(Some(format!("`{}` gives {got:e} for {case:?}, not {wanted:e}", self.expression)));
                }
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use xebec_witness::{Tool, available};

    #[test]
    fn a_sample_has_the_bits_of_the_host() {
        if available(&[Tool::Clang]) {
            for operation in super::operations() {
                assert_eq!(operation.first_difference(8192, &xebec_isa::DG2).unwrap(), None);
            }
        }
    }
}

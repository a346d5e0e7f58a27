//! Programs on which compiling a function for each kernel, inlining without bound, or recursing on calls would show.

use super::{LINEAR, Limit, Shape, process_cost};

const fn shape(name: &'static str, text: fn(usize) -> String, sizes: [usize; 2], limit: Limit) -> Shape {
    Shape { name, text, sizes, measure: process_cost, limit }
}

pub const SHAPES: &[Shape] = &[
    shape("calls: kernels that share a function", shared_function, [1, 200], Limit::Ratio(5.0)),
    shape("calls: tree of 2^size instructions", tree, [15, 30], Limit::Milliseconds(1000.0)),
    shape("calls: chain that is inlined", |depth| chain(depth, ""), [1000, 10_000], LINEAR),
    shape("calls: chain of noinline", |depth| chain(depth, "noinline"), [1000, 10_000], LINEAR),
];

/// The instructions of the function that kernels share.
const SHARED_SIZE: usize = 5000;

/// Kernels that each store what `@f0` makes of their id.
fn kernels(count: usize) -> String {
    let kernel = |number| {
        format!(
            "define spir_kernel void @k{number}(ptr addrspace(1) %out, i32 %seed) {{
  %wide = call i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %own = add i32 %seed, {number}
  %result = call spir_func i32 @f0(i32 %id, i32 %own)
  %place = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %wide
  store i32 %result, ptr addrspace(1) %place
  ret void
}}
"
        )
    };
    (0..count).map(kernel).chain(["declare i64 @_Z13get_global_idj(i32)\n".into()]).collect()
}

fn function(number: usize, attributes: &str, body: &str) -> String {
    format!("define internal spir_func i32 @f{number}(i32 %x0, i32 %y) {attributes} {{\n{body}}}\n")
}

/// A body that returns what so many rounds of four instructions make of its parameters.
fn mixing(rounds: usize) -> String {
    super::programs::mixing(rounds) + &format!("  ret i32 %x{rounds}\n")
}

fn shared_function(count: usize) -> String {
    kernels(count) + &function(0, "noinline \"visaStackCall\"", &mixing(SHARED_SIZE / 4))
}

/// Each level calls the next twice, and the last has four instructions.
fn tree(exponent: usize) -> String {
    let depth = exponent.saturating_sub(2);
    let level = |number: usize| {
        let next = number + 1;
        let body = format!(
            "  %first = call spir_func i32 @f{next}(i32 %x0, i32 %y)
  %second = call spir_func i32 @f{next}(i32 %y, i32 %first)
  ret i32 %second
"
        );
        function(number, "", &body)
    };
    (0..depth).map(level).chain([function(depth, "", &mixing(1)), kernels(1)]).collect()
}

/// Each link has work before its call and after it.
fn chain(depth: usize, attributes: &str) -> String {
    let link = |number: usize| {
        let next = number + 1;
        let body = format!(
            "  %scaled = mul i32 %x0, %y
  %moved = add i32 %scaled, {next}
  %inner = call spir_func i32 @f{next}(i32 %moved, i32 %y)
  %high = lshr i32 %inner, 7
  %result = xor i32 %inner, %high
  ret i32 %result
"
        );
        function(number, attributes, &body)
    };
    (0..depth).map(link).chain([function(depth, attributes, &mixing(1)), kernels(1)]).collect()
}

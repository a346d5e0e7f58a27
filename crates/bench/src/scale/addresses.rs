//! Kernels that are all addresses, on which comparing each with every other, or walking shared operands, would show.

use super::{LINEAR, Shape, optimizer_cost};

const fn shape(name: &'static str, text: fn(usize) -> String, size: usize) -> Shape {
    Shape { name, text, sizes: [size / 10, size], measure: optimizer_cost, limit: LINEAR }
}

pub const SHAPES: &[Shape] = &[
    shape("addresses a constant apart", constant_apart, 100_000),
    shape("addresses a value apart", value_apart, 100_000),
    shape("addresses that are unrelated", unrelated, 100_000),
    shape("addresses in local memory", local, 100_000),
    shape("chain of shared operands", shared_chain, 1000),
    shape("chain of shared operands, deeper", shared_chain, 10_000),
];

/// A kernel with `%id`, `%index0` and `%sum0`, and a step for each number from 1 on.
fn kernel(count: usize, step: impl Fn(usize, usize) -> String) -> String {
    let steps: String = (1..=count).map(|now| step(now, now - 1)).collect();
    format!(
        "declare i64 @_Z13get_global_idj(i32)
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, ptr addrspace(3) %shared, i32 %stride) {{
  %wide = call i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %index0 = mul nsw i32 %id, %stride
  %sum0 = add i32 %id, 1
{steps}  %result = getelementptr inbounds i32, ptr addrspace(1) %out, i64 %wide
  store i32 %sum{count}, ptr addrspace(1) %result
  ret void
}}
"
    )
}

/// Adds the element at `%index{now}` to the sum.
fn gather(now: usize, before: usize, space: u32, base: &str) -> String {
    format!(
        "  %wide{now} = sext i32 %index{now} to i64
  %address{now} = getelementptr inbounds i32, ptr addrspace({space}) {base}, i64 %wide{now}
  %word{now} = load i32, ptr addrspace({space}) %address{now}
  %sum{now} = add i32 %sum{before}, %word{now}
"
    )
}

fn constant_apart(count: usize) -> String {
    kernel(count, |now, before| {
        format!("  %index{now} = add nsw i32 %index0, {}\n{}", 5 * now, gather(now, before, 1, "%in"))
    })
}

fn value_apart(count: usize) -> String {
    kernel(count, |now, before| {
        format!("  %index{now} = add nsw i32 %index{before}, %stride\n{}", gather(now, before, 1, "%in"))
    })
}

fn unrelated(count: usize) -> String {
    kernel(count, |now, before| {
        let store = format!("  store i32 %sum{now}, ptr addrspace(1) %address{now}\n");
        format!("  %index{now} = xor i32 %sum{before}, {now}\n{}{store}", gather(now, before, 1, "%in"))
    })
}

fn local(count: usize) -> String {
    kernel(count, |now, before| {
        let store = format!("  store i32 %sum{now}, ptr addrspace(3) %address{now}\n");
        format!("  %index{now} = add nsw i32 %id, {}\n{}{store}", 3 * now, gather(now, before, 3, "%shared"))
    })
}

/// Each index uses the one before it twice, so the chain has 2^depth paths.
fn shared_chain(depth: usize) -> String {
    kernel(depth, |now, before| {
        let op = ["add nsw", "sub nsw", "xor"][now % 3];
        format!(
            "  %scaled{now} = mul nsw i32 %index{before}, %stride
  %index{now} = {op} i32 %scaled{now}, %index{before}
{}",
            gather(now, before, 1, "%in")
        )
    })
}

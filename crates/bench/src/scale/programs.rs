//! Large programs of each kind that could make some stage slower than linear. The size counts instructions.

use std::fmt::Write;

use super::{LINEAR, Shape, process_cost};

const fn shape(name: &'static str, text: fn(usize) -> String) -> Shape {
    Shape { name, text, sizes: [100_000, 1_000_000], measure: process_cost, limit: LINEAR }
}

pub const SHAPES: &[Shape] = &[
    shape("program: straight-line code", straight_line),
    shape("program: many blocks", many_blocks),
    shape("program: many loops, 8 deep", |size| loop_nests(size, 8)),
    shape("program: loops 100 or 1,000 deep", |size| loop_nests(size, size / 1000)),
    shape("program: many kernels", many_kernels),
    shape("program: heavy spilling", heavy_spilling),
];

/// A kernel whose body takes `%x0` to `%x{last}`, which is stored at `%place`.
fn kernel(number: usize, body: &str, last: usize) -> String {
    format!(
        "define spir_kernel void @k{number}(ptr addrspace(1) %data, i32 %y) {{
  %wide = call i64 @_Z13get_global_idj(i32 0)
  %place = getelementptr inbounds i32, ptr addrspace(1) %data, i64 %wide
  %x0 = load i32, ptr addrspace(1) %place
  br label %b0
b0:
{body}  store i32 %x{last}, ptr addrspace(1) %place
  ret void
}}
"
    )
}

fn module(kernels: impl IntoIterator<Item = String>) -> String {
    kernels.into_iter().chain(["declare i64 @_Z13get_global_idj(i32)\n".into()]).collect()
}

/// Four instructions, none of which folds away, that make `%x{now}` of `%x{now - 1}` and another value.
fn mix(text: &mut String, now: usize, other: &str) {
    let (before, shift, factor) = (now - 1, 1 + now % 31, 2 * (now % 30_000) + 3);
    _ = write!(
        text,
        "  %h{now} = lshr i32 %x{before}, {shift}
  %m{now} = xor i32 %h{now}, %x{before}
  %p{now} = mul i32 %m{now}, {factor}
  %x{now} = add i32 %p{now}, {other}
"
    );
}

pub fn mixing(rounds: usize) -> String {
    let mut text = String::new();
    (1..=rounds).for_each(|now| mix(&mut text, now, "%y"));
    text
}

fn straight_line(size: usize) -> String {
    module([kernel(0, &mixing(size / 4), size / 4)])
}

fn many_kernels(size: usize) -> String {
    let body = mixing(24);
    module((0..size / 100).map(|number| kernel(number, &body, 24)))
}

/// A row of divergent diamonds, whose sides touch memory and so stay branches.
fn many_blocks(size: usize) -> String {
    let diamond = |before: usize| {
        let now = before + 1;
        format!(
            "  %c{now} = icmp ult i32 %x{before}, {now}
  br i1 %c{now}, label %t{now}, label %f{now}
t{now}:
  store i32 %x{before}, ptr addrspace(1) %place
  %u{now} = mul i32 %x{before}, %y
  br label %b{now}
f{now}:
  %a{now} = getelementptr i32, ptr addrspace(1) %data, i32 %x{before}
  %l{now} = load i32, ptr addrspace(1) %a{now}
  %v{now} = xor i32 %l{now}, %x{before}
  br label %b{now}
b{now}:
  %x{now} = phi i32 [ %u{now}, %t{now} ], [ %v{now}, %f{now} ]
"
        )
    };
    module([kernel(0, &(0..size / 10).map(diamond).collect::<String>(), size / 10)])
}

/// Nests of loops, one after another. Each loop has a counter, and carries the value that its body mixes.
fn loop_nests(size: usize, depth: usize) -> String {
    const ROUNDS: usize = 4;
    let (mut text, mut now, mut block) = (String::new(), 0, 0);
    for _ in 0..size / (depth * (4 * ROUNDS + 6)) {
        let (first_block, last) = (block, now + depth * (ROUNDS + 1));
        for level in 0..depth {
            let (from, header, latch) = (block, block + 1, first_block + 2 * depth - 1 - level);
            _ = write!(
                text,
                "  br label %b{header}
b{header}:
  %i{header} = phi i32 [ 0, %b{from} ], [ %n{header}, %b{latch} ]
  %x{} = phi i32 [ %x{now}, %b{from} ], [ %x{last}, %b{latch} ]
",
                now + 1
            );
            (now + 2..now + 2 + ROUNDS).for_each(|round| mix(&mut text, round, &format!("%i{header}")));
            (now, block) = (now + 1 + ROUNDS, header);
        }
        for header in (first_block + 1..=first_block + depth).rev() {
            block += 1;
            _ = write!(
                text,
                "  %n{header} = add i32 %i{header}, 1
  %c{header} = icmp ult i32 %n{header}, %y
  br i1 %c{header}, label %b{header}, label %b{block}
b{block}:
"
            );
        }
    }
    module([kernel(0, &text, now)])
}

/// Each round also needs the result of one long before, so that many more values are alive than there are registers.
fn heavy_spilling(size: usize) -> String {
    const ALIVE: usize = 500;
    let mut text = String::new();
    (1..=size / 4).for_each(|now| mix(&mut text, now, &format!("%x{}", now.saturating_sub(ALIVE))));
    module([kernel(0, &text, size / 4)])
}

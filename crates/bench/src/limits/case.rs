//! An extreme input, and what must come of it.

/// One input.
pub struct Case {
    pub name: &'static str,
    pub input: fn() -> Input,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Builds,
    /// With words of the message.
    Refused(&'static str),
}

pub enum Input {
    /// LLVM text or OpenCL C.
    Text(String),
    /// Assembly text.
    Spirv(String),
    /// A file of so many zeros, which take no room on the disk.
    Sparse(u64),
    Existing(&'static str),
}

pub const fn builds(name: &'static str, input: fn() -> Input) -> Case {
    Case { name, input, outcome: Outcome::Builds }
}

pub const fn refused(name: &'static str, words: &'static str, input: fn() -> Input) -> Case {
    Case { name, input, outcome: Outcome::Refused(words) }
}

/// A line for each number from 1 to `count`.
pub fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// The same with commas between.
pub fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(", ")
}

/// An LLVM kernel whose body has a buffer `%data`, a uniform `%y`, and a varying `%x0` that was loaded from `%place`.
pub fn kernel(number: usize, body: &str) -> String {
    format!(
        "define spir_kernel void @k{number}(ptr addrspace(1) %data, i32 %y) {{
  %id = call i64 @_Z13get_global_idj(i32 0)
  %place = getelementptr i32, ptr addrspace(1) %data, i64 %id
  %x0 = load i32, ptr addrspace(1) %place
  br label %b0
b0:
{body}
  ret void
}}
"
    )
}

/// So many such kernels, after some definitions.
pub fn kernels(definitions: &str, count: usize, body: &str) -> Input {
    let kernels = lines(count, |number| kernel(number, body));
    Input::Text(format!("declare i64 @_Z13get_global_idj(i32)\n{definitions}\n{kernels}"))
}

/// One of them.
pub fn program(definitions: &str, body: &str) -> Input {
    kernels(definitions, 1, body)
}

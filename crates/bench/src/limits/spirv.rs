//! Extreme SPIR-V. Past its reader, a module takes the same way as LLVM's text.

use super::case::{Case, Input, builds, lines, refused};

const REREAD: &str = "shared parts";

pub const CASES: &[Case] = &[
    builds("SPIR-V: greatest id bound", || module("", "%4194302 = OpTypeFloat 32", "")),
    refused("SPIR-V: id bound of 4 billion", "id bound", || module("", "%4000000000 = OpTypeFloat 32", "")),
    refused("SPIR-V: deep type", "nested more than 255", || module("", &levels(10_000, 1, "%one"), &store(10_000))),
    builds("SPIR-V: deepest constant", || module("", &levels(255, 1, "%one"), &store(255))),
    refused("SPIR-V: doubling past 64 bits", "64 bits", || module("", &levels(100, 2, "%one"), &store(100))),
    refused("SPIR-V: doubling value", "65536 members", || module("", &levels(40, 2, "%one"), &store(40))),
    refused("SPIR-V: doubling initial value", REREAD, || variables(25, 1, "%one")),
    refused("SPIR-V: doubling zeros", REREAD, || variables(40, 1, "%zero")),
    refused("SPIR-V: initial value, shared", REREAD, || variables(20, 1000, "%one")),
    refused("SPIR-V: constant in many functions", REREAD, constant_in_functions),
    refused("SPIR-V: insertions into a constant", REREAD, insertions),
    builds("SPIR-V: chain of operations", || {
        let link = |n: usize| format!("%s{n} = OpSpecConstantOp %int IAdd %s{} %one", n - 1);
        module("", &format!("%s0 = OpSpecConstant %int 1\n{}", lines(100_000, link)), "OpStore %data %s100000")
    }),
    refused("SPIR-V: one body, many kernels", REREAD, || {
        let entries = lines(5000, |n| format!("OpEntryPoint Kernel %k \"k{n}\""));
        module(&entries, "", &"OpStore %data %one Volatile\n".repeat(50_000))
    }),
    refused("SPIR-V: many modes, many kernels", REREAD, || {
        let entries = lines(50_000, |n| format!("OpEntryPoint Kernel %k \"k{n}\""));
        module(&(entries + &"OpExecutionMode %k ContractionOff\n".repeat(50_000)), "", "")
    }),
    refused("SPIR-V: one long name, many symbols", REREAD, shared_name),
    builds("SPIR-V: wide struct, each member reached", || {
        let indices = lines(60_000, |n| format!("%i{n} = OpConstant %int {}", n - 1));
        let types = format!("%wide = OpTypeStruct{}\n%p = OpTypePointer CrossWorkgroup %wide", " %int".repeat(60_000));
        let chains = lines(60_000, |n| format!("%m{n} = OpAccessChain %pointer %all %i{n}"));
        module("", &(indices + &types), &format!("%all = OpBitcast %p %data\n{chains}"))
    }),
    refused("SPIR-V: huge vector", "vectors of", || {
        module("", "%t1 = OpTypeVector %int 4000000000\n%c1 = OpConstantNull %t1", "%copy = OpCopyObject %t1 %c1")
    }),
    refused("SPIR-V: huge private array", "private memory", || {
        let array = "%n = OpConstant %int 4000000000\n%t = OpTypeArray %int %n\n%p = OpTypePointer Function %t";
        module("", array, "%v = OpVariable %p Function")
    }),
    builds("SPIR-V: huge work-group", || module("OpExecutionMode %k LocalSize 65536 65536 65536", "", "")),
];

/// A kernel `%k` of a buffer `%data`.
fn module(preamble: &str, declarations: &str, body: &str) -> Input {
    Input::Spirv(format!(
        "OpCapability Kernel
OpCapability Addresses
OpCapability Linkage
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k \"k\"
{preamble}
%void = OpTypeVoid
%int = OpTypeInt 32 0
%zero = OpConstant %int 0
%one = OpConstant %int 1
%pointer = OpTypePointer CrossWorkgroup %int
%signature = OpTypeFunction %void %pointer
{declarations}
{}",
        function("k", "data", body)
    ))
}

fn function(name: &str, parameter: &str, body: &str) -> String {
    format!(
        "%{name} = OpFunction %void None %signature
%{parameter} = OpFunctionParameter %pointer
%{name}_entry = OpLabel
{body}
OpReturn
OpFunctionEnd"
    )
}

/// Each type `%tN` is `width` of the one before, and so is its constant `%cN`. `%p` points to the last.
fn levels(depth: usize, width: usize, leaf: &str) -> String {
    let level = |n: usize| {
        let (ty, constant) =
            if n == 1 { ("%int".into(), leaf.into()) } else { (format!("%t{}", n - 1), format!("%c{}", n - 1)) };
        let [types, constants] = [ty, constant].map(|id: String| format!(" {id}").repeat(width));
        format!("%t{n} = OpTypeStruct{types}\n%c{n} = OpConstantComposite %t{n}{constants}")
    };
    format!("{}%p = OpTypePointer CrossWorkgroup %t{depth}\n", lines(depth, level))
}

fn store(level: usize) -> String {
    format!("%all = OpBitcast %p %data\nOpStore %all %c{level}")
}

fn variables(depth: usize, count: usize, leaf: &str) -> Input {
    let variables = lines(count, |n| format!("%v{n} = OpVariable %p CrossWorkgroup %c{depth}"));
    let uses = lines(count, |n| format!("%u{n} = OpBitcast %pointer %v{n}\nOpStore %u{n} %one"));
    module("", &(levels(depth, 2, leaf) + &variables), &uses)
}

/// Functions `%fN` with these bodies, and a call of each.
fn functions(count: usize, body: impl Fn(usize) -> String) -> (String, String) {
    let definitions = lines(count, |n| function(&format!("f{n}"), &format!("a{n}"), &body(n)));
    (definitions, lines(count, |n| format!("%r{n} = OpFunctionCall %void %f{n} %data")))
}

fn constant_in_functions() -> Input {
    let (definitions, calls) = functions(10_000, |n| format!("%m{n} = OpCompositeExtract %int %c1 0"));
    module("", &(levels(1, 60_000, "%one") + &definitions), &calls)
}

fn insertions() -> Input {
    let array = "%n = OpConstant %int 60000\n%t = OpTypeArray %int %n\n%s0 = OpConstantNull %t\n";
    let insert = |n: usize| format!("%s{n} = OpSpecConstantOp %t CompositeInsert %one %s{} {n}", n - 1);
    module("", &format!("{array}{}", lines(10_000, insert)), "%m = OpCompositeExtract %int %s10000 0")
}

fn shared_name() -> Input {
    let (definitions, calls) = functions(20_000, |_| String::new());
    let (name, members) = ("f".repeat(200_000), lines(20_000, |n| format!("%f{n}")));
    let group = format!("OpDecorate %g LinkageAttributes \"{name}\" Export\n%g = OpDecorationGroup");
    module(&format!("{group}\nOpGroupDecorate %g {members}"), &definitions, &calls)
}

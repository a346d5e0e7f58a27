//! Extreme files, types, constants, metadata and variables, in LLVM's text and in OpenCL C.

use super::case::{Case, Input, builds, kernels, lines, list, program, refused};

const NESTED: &str = "nest only 128 deep";
const REREAD: &str = "shared parts";
const PRIVATE: &str = "private variables take";
const MEMBERS: &str = "more than 65536 members";
const PROGRAM: &str = "instructions in one program";

pub const CASES: &[Case] = &[
    refused("file: endless", "the limit of 64 MiB", || Input::Existing("/dev/zero")),
    refused("file: sparse, 10 GB", "the limit of 256 MiB", || Input::Sparse(10_000_000_000)),
    refused("type: deep", NESTED, || program("", &format!("%v = alloca {}", nest("[1 x ", "i32", "]", 50_000)))),
    refused("type: deep by names", NESTED, || program(&named_types(100_000, 1), "%v = alloca %t100000")),
    refused("type: doubling past 64 bits", "64 bits", || program(&named_types(100, 2), "%v = alloca %t100")),
    refused("type: doubling, loaded", MEMBERS, || program(&named_types(50, 2), &copy("%t50"))),
    refused("type: doubling and empty", MEMBERS, || program(&named_types(99, 2).replace("i32", ""), &copy("%t99"))),
    builds("type: wide struct, each member read", wide_struct),
    builds("type: a million stars", || program("", &format!("%v = alloca i32{}", "*".repeat(1_000_000)))),
    refused("type: huge vector", "a vector of", || program("", &copy("<1000000 x i32>"))),
    builds("type: longest vector", || program("", &copy("<255 x i64>"))),
    refused("type: huge integer", "the type `i8388607`", || program("", &copy("i8388607"))),
    builds("type: many layout rules", layout_rules),
    refused("constant: deep expression", NESTED, || {
        program("", &format!("store i64 {}, ptr addrspace(1) %data", nest("add (i64 1, i64 ", "1", ")", 100_000)))
    }),
    builds("constant: string of 20 MB", || {
        variable(2, &format!("constant [20000000 x i8] c\"{}\"", "a".repeat(20_000_000)))
    }),
    builds("constant: a million numbers", || {
        variable(2, &format!("constant [1000000 x i32] [{}]", list(1_000_000, |number| format!("i32 {number}"))))
    }),
    builds("constant: chain of variables", || {
        let link = |n| format!("@v{n} = addrspace(1) global ptr addrspace(1) @v{}", n % 100_000 + 1);
        program(&lines(100_000, link), &touch(1, "@v1"))
    }),
    refused("constant: far initial values", "initial values", || {
        let far = "{ [100000000 x i8], i8 } { [100000000 x i8] zeroinitializer, i8 1 }";
        variables(100, 1, &format!("global {far}"))
    }),
    builds("metadata: deep", || program(&format!("!0 = {}", nest("!{", "", "}", 1_000_000)), "")),
    builds("metadata: many files", many_files),
    refused("metadata: wide and shared", REREAD, || {
        let nodes = format!("!0 = !{{{}}}\n!1 = !{{{}}}", list(50_000, |_| "!1".into()), list(50_000, |_| "!0".into()));
        program(&nodes, "br label %b1, !llvm.loop !0\nb1:")
    }),
    refused("metadata: long name, shared", REREAD, || {
        let kernel = |n| format!("define spir_kernel void @k{n}(i32 %x) !kernel_arg_name !0 {{\nret void\n}}");
        Input::Text(format!("!0 = !{{!\"{}\"}}\n{}", "a".repeat(1_000_000), lines(10_000, kernel)))
    }),
    refused("attributes: wide and shared", REREAD, || {
        let kernel = |n| format!("define spir_kernel void @k{n}() #0 {{\nret void\n}}");
        Input::Text(format!("attributes #0 = {{ {} }}\n{}", "nounwind ".repeat(50_000), lines(10_000, kernel)))
    }),
    builds("name: 10 MB", || {
        Input::Text(format!("define spir_kernel void @{}() {{\nret void\n}}", "k".repeat(10_000_000)))
    }),
    refused("name: long, in many kernels", PROGRAM, || {
        let name = "f".repeat(1_000_000);
        let long = format!("define void @{name}() noinline {{\nfence seq_cst\nret void\n}}");
        kernels(
            &format!("{long}\ndefine void @g() noinline {{\ncall void @{name}()\nret void\n}}"),
            2000,
            "call void @g()",
        )
    }),
    refused("global: 1 TB", "program-scope data", || variable(1, "global [1000000000000 x i8] zeroinitializer")),
    refused("global: many of 600 MB", "program-scope data", || variables(9, 1, "global [600000000 x i8] undef")),
    refused("global: huge alignment", "program-scope data", || variables(9, 1, "global i32 0, align 1073741824")),
    builds("global: 100 MB", || variable(1, "global [100000000 x i8] zeroinitializer")),
    refused("constant memory: 2^63 bytes", "program-scope data", || {
        variable(2, "constant [9223372036854775808 x i8] zeroinitializer")
    }),
    refused("local: 4 GB", "local memory", || variable(3, "global [4294967300 x i8] undef")),
    refused("local: a sum past 64 bits", "local memory", || variables(4, 3, "global [4611686018427387904 x i8] undef")),
    refused("local: huge alignment", "local memory", || variables(9, 3, "global i32 undef, align 1073741824")),
    refused("private: constant of 1 TB", "private constants", || {
        variable(0, "constant [1000000000000 x i8] zeroinitializer")
    }),
    refused("private: constant in many kernels", PROGRAM, || {
        kernels(&format!("@v = constant [200000 x i8] c\"{}\"", "a".repeat(200_000)), 2000, &touch(0, "@v"))
    }),
    refused("private: 1 TB", "4 GB", || program("", &private("[1000000000000 x i8]", 1))),
    refused("private: 100 MB", PRIVATE, || program("", &private("[100000000 x i8]", 1))),
    refused("private: a sum past 32 bits", PRIVATE, || program("", &private("[2147483648 x i8]", 4))),
    refused("private: huge alignment", PRIVATE, || program("", &private("[9 x i32], align 2147483648", 3))),
    refused("private: 4 GB, cleared", PRIVATE, || {
        let clear = "call void @llvm.memset.p0.i64(ptr %v1, i8 1, i64 4294967295, i1 false)";
        program("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)", &(private("[4294967295 x i8]", 1) + clear))
    }),
    refused("private: 100 MB on the stack", "the stack takes", || {
        let body = private("[100000000 x i8]", 1) + "call void @f(ptr addrspace(1) %place, i32 %x0)";
        let recursive = format!("define void @f(ptr addrspace(1) %place, i32 %x0) {{\n{body}\nret void\n}}");
        program(&recursive, "call void @f(ptr addrspace(1) %place, i32 %x0)")
    }),
    builds("private: many variables", || {
        program(
            "",
            &lines(50_000, |n| {
                format!("%v{n} = alloca i32\nstore i32 %x{}, ptr %v{n}\n%x{n} = load i32, ptr %v{n}", n - 1)
            }),
        )
    }),
    refused("value: huge array, loaded", MEMBERS, || program("", &copy("[1000000000 x i32]"))),
    refused("value: huge zeros, stored", MEMBERS, || {
        program("", "store [1000000000 x i32] zeroinitializer, ptr addrspace(1) %data")
    }),
    refused("value: huge and undefined, passed", MEMBERS, || {
        let huge = "[1000000000 x i32]";
        let callee = format!("define i32 @f({huge} %a) noinline {{\n%r = extractvalue {huge} %a, 7\nret i32 %r\n}}");
        program(&callee, &format!("%r = call i32 @f({huge} undef)\nstore i32 %r, ptr addrspace(1) %data"))
    }),
    refused("value: large arrays, stored often", "members in one function", || {
        program("", &"store volatile [60000 x i32] zeroinitializer, ptr addrspace(1) %place\n".repeat(500))
    }),
    refused("value: large arrays, in many kernels", PROGRAM, || kernels("", 2000, &copy("[60000 x i32]"))),
    builds("value: large array, cleared", || {
        program("", "store [60000 x i32] zeroinitializer, ptr addrspace(1) %place")
    }),
    refused("value: large array, held", "scratch memory", || program("", &copy("[60000 x i32]"))),
    refused("by value: 4 GB to a kernel", "the parameters take", || {
        Input::Text("define spir_kernel void @k(ptr byval([4294967295 x i8]) %s) {\nret void\n}".into())
    }),
    refused("by value: 4 GB to a function", PRIVATE, || {
        let by_value = "ptr byval([4294967295 x i8])";
        let callee = format!("define void @f({by_value} %s) noinline {{\nstore volatile i8 1, ptr %s\nret void\n}}");
        program(&callee, &format!("%v = alloca i8\ncall void @f({by_value} %v)"))
    }),
    builds("copy: 2^63 bytes", || {
        let name = "void @llvm.memmove.p1.p1.i64";
        let call =
            format!("call {name}(ptr addrspace(1) %data, ptr addrspace(1) %place, i64 9223372036854775807, i1 0)");
        program(&format!("declare {name}(ptr addrspace(1), ptr addrspace(1), i64, i1)"), &call)
    }),
    refused("printf: many conversions", "conversions", || printf(&"%d".repeat(30_000), 2000)),
    refused("printf: long format", "the format of `printf`", || printf(&"a".repeat(5_000_000), 5000)),
    builds("work-group: 2^96 items", || {
        let sizes = "!reqd_work_group_size !{i32 4294967295, i32 4294967295, i32 4294967295}";
        Input::Text(format!("define spir_kernel void @k() {sizes} {{\nret void\n}}"))
    }),
    refused("OpenCL C: huge local array", "local memory", || {
        source("volatile local int a[1 << 28]; a[*p] = 1; *p = a[p[1]];")
    }),
    refused("OpenCL C: huge private array", PRIVATE, || source("int a[1 << 28] = {1}; a[*p] = 1; *p = a[p[1]];")),
    refused("OpenCL C: deep brackets", "nesting level", || source(&format!("*p = {};", nest("(", "1", ")", 100_000)))),
];

fn nest(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), inside, &close.repeat(depth)].concat()
}

/// Each `%tN` is `width` of the one before.
fn named_types(depth: usize, width: usize) -> String {
    let level = |n: usize| format!("%t{n} = type {{ {} }}", list(width, |_| format!("%t{}", n - 1)));
    format!("%t0 = type {{ i32 }}\n{}", lines(depth, level))
}

fn copy(ty: &str) -> String {
    format!("%all = load {ty}, ptr addrspace(1) %place\nstore {ty} %all, ptr addrspace(1) %data")
}

/// Keeps a variable in memory.
fn touch(space: u8, name: &str) -> String {
    let (pointer, label) = (format!("ptr addrspace({space})"), &name[1..]);
    format!(
        "%at.{label} = getelementptr i32, {pointer} {name}, i32 %x0
%in.{label} = load volatile i32, {pointer} %at.{label}
store volatile i32 %in.{label}, ptr addrspace(1) %place
"
    )
}

fn variables(count: usize, space: u8, definition: &str) -> Input {
    let definitions = lines(count, |n| format!("@v{n} = addrspace({space}) {definition}"));
    program(&definitions, &lines(count, |n| touch(space, &format!("@v{n}"))))
}

fn variable(space: u8, definition: &str) -> Input {
    variables(1, space, definition)
}

/// Variables that are in use together.
fn private(ty: &str, count: usize) -> String {
    lines(count, |n| format!("%v{n} = alloca {ty}\nstore volatile i32 %x0, ptr %v{n}"))
        + &lines(count, |n| touch(0, &format!("%v{n}")))
}

fn wide_struct() -> Input {
    const FIELDS: usize = 50_000;
    let add = |n: usize| format!("%m{n} = extractvalue %t %all, {}\n%x{n} = add i32 %x{0}, %m{n}", n - 1);
    let store = format!("store i32 %x{FIELDS}, ptr addrspace(1) %place");
    let body = format!("%all = load %t, ptr addrspace(1) %data\n{}{store}", lines(FIELDS, add));
    program(&format!("%t = type {{ {} }}", list(FIELDS, |_| "i32".into())), &body)
}

fn layout_rules() -> Input {
    program(&format!("target datalayout = \"e-i64:64{}\"", "-v32:32".repeat(200_000)), "")
}

fn many_files() -> Input {
    const FILES: usize = 100_000;
    let nodes = |n: usize| {
        let (location, scope, file) = (3 * n, 3 * n + 1, 3 * n + 2);
        format!(
            "!{location} = !DILocation(line: 1, scope: !{scope})
!{scope} = !DILexicalBlockFile(file: !{file})
!{file} = !DIFile(filename: \"{n:06}.h\")"
        )
    };
    program(&lines(FILES, nodes), &lines(FILES, |n| format!("%x{n} = add i32 %x0, 1, !dbg !{}", 3 * n)))
}

fn printf(format: &str, calls: usize) -> Input {
    let text = format!("@text = addrspace(2) constant [{} x i8] c\"{format}\\00\"", format.len() + 1);
    let call = "call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @text)\n";
    program(&format!("{text}\ndeclare i32 @printf(ptr addrspace(2), ...)"), &call.repeat(calls))
}

fn source(body: &str) -> Input {
    Input::Text(format!("kernel void k(global int *p) {{ {body} }}"))
}

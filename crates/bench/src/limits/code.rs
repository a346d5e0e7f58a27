//! Extreme control flow and calls, in LLVM's text.

use super::case::{Case, Input, builds, kernels, lines, list, program, refused};

const PROGRAM: &str = "instructions in one program";

pub const CASES: &[Case] = &[
    builds("chain: sums", || chain(|n| format!("%x{n} = add i32 %x{}, %y", n - 1))),
    builds("chain: selects", || {
        chain(|n| format!("%c{n} = icmp eq i32 %x0, {n}\n%x{n} = select i1 %c{n}, i32 %y, i32 %x{}", n - 1))
    }),
    builds("chain: pointers", || {
        let link = |n| format!("%p{n} = getelementptr i8, ptr addrspace(1) %p{}, i32 %x0", n - 1);
        let last = "store i32 1, ptr addrspace(1) %p50000";
        program("", &format!("%p0 = getelementptr i8, ptr addrspace(1) %data, i32 1\n{}{last}", lines(50_000, link)))
    }),
    builds("chain: casts, defined backwards", || {
        let block = |n: usize| format!("b{n}:\n%p{n} = addrspacecast ptr %p{} to ptr\nbr label %b{}", n + 1, n - 1);
        let blocks = lines(100_000, block).replace("label %b0\n", "label %end\n");
        program("", &format!("%p100001 = alloca i32\nbr label %b100000\n{blocks}end:"))
    }),
    refused("switch: 200,000 cases", "cases; the limit", || switch(200_000, 3)),
    builds("switch: many cases, few blocks", || switch(30_000, 3)),
    builds("switch: many blocks, one phi", || switch(30_000, 30_000)),
    builds("branches: deep", || branch_nest(20_000)),
    builds("branches: many early exits", || {
        let exit = |n| format!("{}\n{}\nb{n}:", effect(n), branch(n, "end", &format!("b{n}")));
        program("", &format!("{}br label %end\nend:\n{}", lines(30_000, exit), effect(0)))
    }),
    builds("phis: many in one loop", || {
        let phi = |n| format!("%x{n} = phi i32 [ {n}, %b0 ], [ %x{}, %b1 ]", n - 1);
        let last = "store volatile i32 %x3000, ptr addrspace(1) %place";
        program("", &format!("br label %b1\nb1:\n{}{last}\n{}\nend:", lines(3000, phi), branch(0, "b1", "end")))
    }),
    builds("phis: variables times joins", || variables_and_joins(5000)),
    builds("loops: 30,000 deep", || program("", &loop_nest(30_000, "%y", ""))),
    builds("loops: many latches", || {
        let latch = |n| format!("{}\n{}\nb{}:", effect(n), branch(n, "b1", &format!("b{}", n + 1)), n + 1);
        program("", &format!("br label %b1\nb1:\n{}", lines(30_000, latch)))
    }),
    builds("unrolling: nested hints", || program(UNROLL, &loop_nest(12, "16", HINT))),
    builds("unrolling: 2^32 trips", || program(UNROLL, &loop_nest(3, "-1", HINT))),
    builds("unrolling: many kernels", || kernels(UNROLL, 1000, &loop_nest(2, "150", HINT))),
    builds("unrolling: many functions", || {
        let body = format!("b0:\n{}", loop_nest(2, "150", HINT));
        let functions = lines(300, |n| function(n, "", &body));
        program(&(functions + UNROLL), &lines(300, call))
    }),
    builds("unrolling: long vectors", || program(UNROLL, &loop_nest(2, "150", HINT).replace("\n%n2 =", COPY_VECTOR))),
    builds("irreducible: a ring of entries", || {
        let (cases, next) = (lines(5000, |n| format!("i32 {n}, label %b{n}")), |n| format!("b{}", n % 5000 + 1));
        let block = |n| format!("b{n}:\n{}\n{}", effect(n), branch(n, &next(n), "end"));
        program("", &format!("switch i32 %x0, label %end [{cases}]\n{}end:", lines(5000, block)))
    }),
    builds("irreducible: a ladder of 300", || ladder(300)),
    refused("irreducible: a ladder of 20,000", "untangling", || ladder(20_000)),
    builds("calls: doubling", || program(&call_tree(60, 2, ""), &call(60))),
    builds("calls: doubling, always inlined", || program(&call_tree(40, 2, "alwaysinline"), &call(40))),
    builds("calls: doubling 1,000 times, always", || program(&call_tree(1000, 2, "alwaysinline"), &call(1000))),
    builds("calls: doubling, in many kernels", || kernels(&call_tree(14, 2, ""), 1000, &call(14))),
    refused("calls: doubling, always, many kernels", PROGRAM, || {
        kernels(&call_tree(14, 2, "alwaysinline"), 3000, &call(14))
    }),
    builds("calls: many wrappers of a large one", || {
        let wrapper = |n| function(n, "", &call(0).replace("i32 %x0", "i32 7").repeat(4));
        program(&(function(0, "", &lines(5000, effect)) + &lines(2000, wrapper)), &lines(2000, call))
    }),
    builds("calls: doubling, of math functions", || {
        let tree = call_tree(16, 2, "").replacen(&effect(0), REMAINDERS, 1);
        program(&tree.replace("i32 %x0)\n", "i32 7)\n"), &call(16))
    }),
    builds("calls: long chain", || program(&call_tree(50_000, 1, ""), &call(50_000))),
    refused("calls: long chain, never inlined", "scratch memory", || {
        program(&call_tree(2000, 1, "noinline"), &call(2000))
    }),
    builds("calls: long cycle", || {
        program(&lines(10_000, |n| function(n, "", &(call(n % 10_000 + 1) + "\n" + &effect(n)))), &call(1))
    }),
    refused("calls: many kernels, one huge callee", PROGRAM, || {
        kernels(&function(0, "", &lines(100_000, effect)), 2000, &call(0))
    }),
    refused("calls: many kernels, one long chain", PROGRAM, || {
        kernels(&call_tree(10_000, 1, "noinline"), 5000, &call(10_000))
    }),
    refused("parameters: of a kernel", "parameters; the limit", || {
        let parameters = list(30_000, |n| format!("i32 %a{n}"));
        Input::Text(format!("define spir_kernel void @k({parameters}) {{\nret void\n}}"))
    }),
    refused("parameters: of a function", "parameters; the limit", || many_parameters(100_000)),
    builds("parameters: 1,000 of a function", || many_parameters(1000)),
    refused("scratch: many live values", "scratch memory", || {
        let load = |n| format!("%x{n} = load volatile i32, ptr addrspace(1) %place");
        let store = |n| format!("store volatile i32 %x{n}, ptr addrspace(1) %place");
        program("", &(lines(20_000, load) + &lines(20_000, store)))
    }),
    refused("scratch: live through many blocks", "live into each", || {
        let load = |n| format!("%x{n} = load volatile i32, ptr addrspace(1) %place");
        let skip = |n| {
            format!("{}\nt{n}:\n{}\nbr label %b{n}\nb{n}:", branch(n, &format!("t{n}"), &format!("b{n}")), effect(n))
        };
        let store = |n| format!("store volatile i32 %x{n}, ptr addrspace(1) %place");
        program("", &(lines(10_000, load) + &lines(10_000, skip) + &lines(10_000, store)))
    }),
];

const UNROLL: &str = "!0 = !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.full\"}";
/// Lowering makes thousands of instructions of each of these.
const COPY_VECTOR: &str = "
%v = load volatile <100 x i48>, ptr addrspace(1) %place
store volatile <100 x i48> %v, ptr addrspace(1) %data
%n2 =";
const REMAINDERS: &str = "%v = load volatile <16 x float>, ptr addrspace(1) %place
%w = frem <16 x float> %v, %v
store volatile <16 x float> %w, ptr addrspace(1) %place";
const HINT: &str = ", !llvm.loop !0";

/// An instruction that stays.
fn effect(number: usize) -> String {
    format!("store volatile i32 {number}, ptr addrspace(1) %place")
}

/// A divergent branch that nothing decides.
fn branch(number: usize, if_true: &str, if_false: &str) -> String {
    format!(
        "%l{number} = load volatile i32, ptr addrspace(1) %place
%c{number} = icmp eq i32 %l{number}, 0
br i1 %c{number}, label %{if_true}, label %{if_false}"
    )
}

fn chain(link: fn(usize) -> String) -> Input {
    program("", &(lines(100_000, link) + "store i32 %x100000, ptr addrspace(1) %place"))
}

fn switch(cases: usize, blocks: usize) -> Input {
    let cases = lines(cases, |n| format!("i32 {}, label %b{}", 3 * n, n % blocks + 1));
    let incoming = list(blocks, |n| format!("[ {}, %b{n} ]", 7 * n));
    let blocks = lines(blocks, |n| format!("b{n}:\nbr label %end"));
    let end = format!("end:\n%r = phi i32 [ 0, %b0 ], {incoming}\nstore i32 %r, ptr addrspace(1) %place");
    program("", &format!("switch i32 %x0, label %end [{cases}]\n{blocks}{end}"))
}

fn branch_nest(depth: usize) -> Input {
    let open = |n| format!("{}\nb{n}:", branch(n, &format!("b{n}"), &format!("e{n}")));
    let close = |n| format!("{}\nbr label %e{1}\ne{1}:", effect(n), depth + 1 - n);
    program("", &(lines(depth, open) + &lines(depth, close)))
}

/// Each variable is set at the bottom of one nest of branches, and so needs a phi at each of its joins.
fn variables_and_joins(count: usize) -> Input {
    let variables = lines(count, |n| format!("%v{n} = alloca i32\nstore i32 0, ptr %v{n}"));
    let open = lines(count, |n| format!("{}\nb{n}:", branch(n, &format!("b{n}"), &format!("e{n}"))));
    let set = lines(count, |n| format!("store i32 {n}, ptr %v{n}"));
    let close = lines(count, |n| format!("{}\nbr label %e{1}\ne{1}:", effect(n), count + 1 - n));
    let read =
        lines(count, |n| format!("%r{n} = load i32, ptr %v{n}\nstore volatile i32 %r{n}, ptr addrspace(1) %place"));
    program("", &[variables, open, set, close, read].concat())
}

fn loop_nest(depth: usize, trips: &str, hint: &str) -> String {
    let open = |n: usize| format!("br label %b{n}\nb{n}:\n%i{n} = phi i32 [ 0, %b{} ], [ %n{n}, %e{n} ]", n - 1);
    let close = |from_inside: usize| {
        let n = depth + 1 - from_inside;
        format!(
            "e{n}:
store volatile i32 %i{n}, ptr addrspace(1) %place
%n{n} = add i32 %i{n}, 1
%c{n} = icmp ult i32 %n{n}, {trips}
br i1 %c{n}, label %b{n}, label %e{}{hint}",
            n - 1
        )
    };
    format!("{}br label %e{depth}\n{}e0:", lines(depth, open), lines(depth, close))
}

/// Blocks in a row, entered at both ends, of which each goes to both neighbours.
fn ladder(rungs: usize) -> Input {
    let name = |n: usize| if (1..=rungs).contains(&n) { format!("b{n}") } else { "end".into() };
    let rung = |n: usize| format!("b{n}:\n{}", branch(n, &name(n - 1), &name(n + 1)));
    program("", &format!("{}\n{}end:", branch(0, "b1", &name(rungs)), lines(rungs, rung)))
}

fn function(number: usize, attribute: &str, body: &str) -> String {
    format!("define internal void @f{number}(ptr addrspace(1) %place, i32 %x0) {attribute} {{\n{body}\nret void\n}}\n")
}

fn call(number: usize) -> String {
    format!("call void @f{number}(ptr addrspace(1) %place, i32 %x0)\n")
}

/// Each `@fN` calls the one before `width` times.
fn call_tree(depth: usize, width: usize, attribute: &str) -> String {
    let level = |n: usize| function(n, attribute, &(call(n - 1).repeat(width) + &effect(n)));
    function(0, attribute, &effect(0)) + &lines(depth, level)
}

fn many_parameters(count: usize) -> Input {
    let (parameters, sums) =
        (list(count, |n| format!("i32 %a{n}")), lines(count, |n| format!("%s{n} = xor i32 %s{}, %a{n}", n - 1)));
    let callee = format!("define i32 @f(i32 %s0, {parameters}) noinline {{\n{sums}ret i32 %s{count}\n}}");
    let call = format!("%r = call i32 @f(i32 %x0, {})", list(count, |n| format!("i32 {n}")));
    program(&callee, &format!("{call}\nstore i32 %r, ptr addrspace(1) %place"))
}

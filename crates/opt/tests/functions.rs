//! The inliner's thresholds, the cloning threshold and the groups' verifier, on modules too large or many for cases.

use xebec_ir::{Calling, Module};
use xebec_opt::{CallPolicy, Capabilities, Groups, Optimizer, SYMBOL_TABLE_KERNEL, Settings};

fn settings(fused_calls: bool) -> Settings {
    Settings::new(Capabilities {
        local_memory: 65536,
        buffer_surfaces: 64,
        fused_calls,
        has_doubles: false,
        adds_floats_atomically: true,
    })
}

fn run(text: &str, passes: &[&str], fused_calls: bool) -> Module {
    xebec_opt::run_passes(xebec_llvm::parse(text).unwrap(), passes, settings(fused_calls)).unwrap()
}

fn defined(module: &Module) -> Vec<&str> {
    module.functions.values().filter(|it| !it.layout.is_empty()).map(|it| it.name.as_str()).collect()
}

fn calls(callee: &str, count: usize) -> String {
    format!("call spir_func void @{callee}(ptr addrspace(1) %p)\n").repeat(count)
}

fn stores(count: usize) -> String {
    "store volatile i32 0, ptr addrspace(1) %p\n".repeat(count)
}

fn function(name: &str, attributes: &str, body: &str) -> String {
    format!("define internal spir_func void @{name}(ptr addrspace(1) %p) {attributes} {{\n{body}ret void\n}}\n")
}

fn kernel(name: &str, attributes: &str, body: &str) -> String {
    format!("define spir_kernel void @{name}(ptr addrspace(1) %p) {attributes} {{\n{body}ret void\n}}\n")
}

#[test]
fn a_kernel_inlines_everything_up_to_its_threshold() {
    // Each call counts 1 + 998 + 1, and the kernel's return 1.
    let text = |count| function("f", "", &stores(998)) + &kernel("k", "", &calls("f", count));
    assert_eq!(defined(&run(&text(109), &["inline"], true)), ["k"]);
    assert_eq!(defined(&run(&text(110), &["inline"], true)), ["f", "k"]);
}

#[test]
fn a_large_kernel_inlines_what_is_cheap() {
    let text = [
        function("large", "", &stores(4000)),
        function("five", "", &stores(4)),
        function("six", "", &stores(5)),
        function("once", "", &stores(50)),
        function("always", "alwaysinline", &stores(50)),
        function("in_small", "", &stores(50)),
        function("small", "", &calls("in_small", 2)),
        kernel(
            "k",
            "",
            &(calls("large", 30)
                + &calls("once", 1)
                + &["five", "six", "always", "small"].map(|it| calls(it, 2)).concat()),
        ),
    ];
    assert_eq!(defined(&run(&text.concat(), &["inline"], true)), ["large", "six", "small", "k"]);
}

#[test]
fn a_tree_is_not_expanded_and_a_chain_takes_one_walk() {
    let levels = |depth: usize, count| {
        let level =
            |number| function(&format!("f{number}"), "", &(stores(1) + &calls(&format!("f{}", number + 1), count)));
        (0..depth).map(level).collect::<String>()
            + &function(&format!("f{depth}"), "", &stores(1))
            + &kernel("k", "", &calls("f0", 1))
    };
    let size = |module: &Module| module.functions.values().map(|it| it.instruction_count()).sum::<usize>();
    let tree = Optimizer::new(xebec_llvm::parse(&levels(70, 2)).unwrap(), settings(true)).unwrap();
    assert!(size(tree.module()) < 20_000);
    let chain = run(&levels(10_000, 1), &["inline"], true);
    assert_eq!((defined(&chain), size(&chain)), (vec!["k"], 10_001));
}

#[test]
fn inlining_stops_when_the_program_has_used_its_room() {
    // It counts as 2,003 instructions, and a copy costs nothing.
    let hollow = format!("br i1 false, label %dead, label %end\ndead:\n{}br label %end\nend:\n", stores(2000));
    let stays = |text: String| defined(&run(&text, &["inline"], true)).contains(&"f");
    let forced = |count| function("f", "alwaysinline", &hollow) + &kernel("k", "", &calls("f", count));
    assert_eq!([280, 281].map(|count| stays(forced(count))), [false, true]);
    let kernels = |count| (0..count).map(|number| kernel(&format!("k{number}"), "", &calls("f", 50)));
    let chosen = |count| function("f", "", &hollow) + &kernels(count).collect::<String>();
    assert_eq!([7, 8].map(|count| stays(chosen(count))), [false, true]);
}

#[test]
fn functions_share_the_room_for_unrolling() {
    let body = "br label %loop
        loop:
        %i = phi i32 [ 0, %0 ], [ %next, %loop ]
        store volatile i32 %i, ptr addrspace(1) %p
        %next = add i32 %i, 1
        %more = icmp ult i32 %next, 1000
        br i1 %more, label %loop, label %end, !llvm.loop !{!{!\"llvm.loop.unroll.full\"}}
        end:\n";
    let body = &body.replace("%next = ", &(stores(9) + "%next = "));
    let loop_stays = |others| {
        let others: String = (0..others).map(|number| kernel(&format!("k{number}"), "", "")).collect();
        run(&(kernel("k", "", body) + &others), &["unroll"], true).kernels().next().unwrap().1.may_loop()
    };
    assert_eq!([500, 5000].map(loop_stays), [false, true]);
}

#[test]
fn variables_stay_in_memory_if_their_phis_would_outgrow_the_room() {
    let lines = |line: fn(usize) -> String| (0..800).map(line).collect::<String>();
    let body = [
        "%c = load i1, ptr addrspace(1) %p\n".into(),
        lines(|n| format!("%v{n} = alloca i32\n")),
        lines(|n| format!("br i1 %c, label %b{n}, label %e{n}\nb{n}:\n")),
        lines(|n| format!("store i32 {n}, ptr %v{n}\n")),
        lines(|n| format!("br label %e{0}\ne{0}:\n", 799 - n)),
        lines(|n| format!("%r{n} = load i32, ptr %v{n}\nstore volatile i32 %r{n}, ptr addrspace(1) %p\n")),
    ];
    let module = run(&kernel("k", "", &body.concat()), &["promote-private"], true);
    assert_eq!(xebec_llvm::print(&module).matches("alloca").count(), 800);
}

#[test]
fn the_policy_says_how_functions_are_called() {
    use Calling::{Stack, Subroutine, Unspecified};
    let names = ["plain", "never", "always", "forced"];
    let functions = names.iter().zip(["", "noinline", "alwaysinline", "\"visaStackCall\""]);
    let text = functions.map(|(name, attribute)| function(name, attribute, &stores(1))).collect::<String>()
        + &kernel("k", "", &names.map(|name| calls(name, 1)).concat());
    for (policy, expected) in [
        (CallPolicy::Automatic, [Unspecified, Subroutine, Unspecified, Stack]),
        (CallPolicy::Inline, [Unspecified, Unspecified, Unspecified, Stack]),
        (CallPolicy::Subroutine, [Subroutine, Subroutine, Unspecified, Stack]),
        (CallPolicy::Stack, [Stack, Stack, Unspecified, Stack]),
    ] {
        let mut settings = settings(true);
        settings.options.calls = policy;
        let optimizer = Optimizer::new(xebec_llvm::parse(&text).unwrap(), settings).unwrap();
        let calling =
            |name| optimizer.module().functions.values().find(|it| it.name == name).unwrap().attributes.calling;
        assert_eq!(names.map(calling), expected, "{policy:?}");
    }
}

#[test]
fn only_a_reached_call_of_an_undefined_function_is_refused() {
    let start =
        "declare spir_func void @absent(ptr addrspace(1))\n".to_owned() + &function("f", "", &calls("absent", 1));
    let prepare = |body: &str| {
        Optimizer::new(xebec_llvm::parse(&(start.clone() + &kernel("k", "", body))).unwrap(), settings(true))
    };
    assert!(prepare("").is_ok());
    assert_eq!(prepare(&calls("f", 1)).unwrap_err().reason, "`absent` is called but not defined");
}

/// Two kernels that call the stack function `name`.
fn shared(name: &str, body: &str, widths: [&str; 2]) -> String {
    let head = "@tile = internal addrspace(3) global i32 undef\ndeclare spir_func void @_Z7barrierj(i32)\n";
    let callers = kernel("a", widths[0], &calls(name, 1)) + &kernel("b", widths[1], &calls(name, 1));
    head.to_owned() + &function(name, "\"visaStackCall\"", body) + &callers
}

#[test]
fn a_stack_function_of_two_groups_is_compiled_once_where_that_is_allowed() {
    let grouped = |text: &str, fused_calls| defined(&run(text, &["group-functions"], fused_calls)).join(" ");
    let plain = shared("f", &stores(1), ["", ""]);
    assert_eq!(grouped(&plain, false), format!("a b {SYMBOL_TABLE_KERNEL} f"));
    assert_eq!(grouped(&plain, true), "a f b f.b");
    assert_eq!(grouped(&shared("__builtin_f", "", ["", ""]), false), "a __builtin_f b __builtin_f.b");
    for body in ["store i32 0, ptr addrspace(3) @tile\n", "call spir_func void @_Z7barrierj(i32 1)\n"] {
        assert_eq!(grouped(&shared("f", body, ["", ""]), false), "a f b f.b");
        // The walk up the callers passes through a cycle.
        let below = shared("f", &calls("g", 1), ["", ""]) + &function("g", "", &(calls("g", 1) + body));
        assert_eq!(grouped(&below, false), "a f g b f.b g.b");
    }
    let widths =
        shared("f", &stores(1), ["!intel_reqd_sub_group_size !{i32 8}", "!intel_reqd_sub_group_size !{i32 32}"]);
    assert_eq!(grouped(&widths, false), format!("a b {SYMBOL_TABLE_KERNEL} _ZGVxN8_f _ZGVxN32_f"));
}

#[test]
fn grouping_again_changes_nothing_and_leaves_no_stale_group() {
    let text = shared("f", &stores(1), ["", ""]);
    let once = xebec_llvm::print(&run(&text, &["group-functions"], false));
    assert_eq!(xebec_llvm::print(&run(&once, &["group-functions"], false)), once);
    let stale = kernel("k", "", "") + &kernel(SYMBOL_TABLE_KERNEL, "", "");
    assert_eq!(defined(&run(&stale, &["group-functions"], false)), ["k"]);
}

#[test]
fn the_verifier_finds_a_call_that_leaves_its_group() {
    let mut module = run(&shared("f", "", ["", ""]), &["group-functions"], true);
    assert_eq!(Groups::from_order(&module).verify(&module), Ok(()));
    let ids: Vec<_> = module.functions.ids().collect();
    let call = module.functions[ids[2]].instructions().next().unwrap();
    module.functions[ids[2]][call].op = xebec_ir::Op::Call(ids[1]);
    assert_eq!(Groups::from_order(&module).verify(&module).unwrap_err().reason, "the call of `f` leaves its group");
}

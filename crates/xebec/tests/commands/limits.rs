//! Each limit of `docs/limits.md`, from just past it. `cargo campaign limits` has the large inputs and the times.

use std::process::Command;

use xebec_witness::spirv_tools::assemble;

use crate::folder::Folder;

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (1..=count).map(text).collect()
}

fn kernels(count: usize, body: &str) -> String {
    each(count, |n| {
        format!("define spir_kernel void @k{n}(ptr addrspace(1) %p, i32 %x) {{\nb0:\n{body}\nret void\n}}\n")
    })
}

fn kernel(body: &str) -> String {
    kernels(1, body)
}

#[track_caller]
fn assert_refused(input: impl AsRef<[u8]>, words: &str) {
    let error = xebec::compile(input.as_ref(), &Default::default()).map(drop).unwrap_err();
    assert!(error.kind() == xebec::ErrorKind::Input && error.to_string().contains(words), "{:.500}", error.to_string());
}

fn spirv(declarations: &str, body: &str) -> Vec<u8> {
    let text = format!(
        "OpCapability Kernel
        OpCapability Addresses
        OpMemoryModel Physical64 OpenCL
        OpEntryPoint Kernel %k \"k\"
        %void = OpTypeVoid
        %t0 = OpTypeInt 32 0
        %c0 = OpConstant %t0 1
        %pointer = OpTypePointer CrossWorkgroup %t0
        %signature = OpTypeFunction %void %pointer
        {declarations}
        %k = OpFunction %void None %signature
        %data = OpFunctionParameter %pointer
        %entry = OpLabel
        {body}
        OpReturn
        OpFunctionEnd"
    );
    assemble(&text, "1.2").unwrap()
}

/// Stores through a variable whose type and initial value have `width` members at each level.
fn nested_spirv(depth: usize, width: usize) -> Vec<u8> {
    let levels = each(depth, |n| {
        let [types, constants] = ["t", "c"].map(|letter| format!(" %{letter}{}", n - 1).repeat(width));
        format!("%t{n} = OpTypeStruct{types}\n%c{n} = OpConstantComposite %t{n}{constants}\n")
    });
    let variable = format!("%p = OpTypePointer CrossWorkgroup %t{depth}\n%v = OpVariable %p CrossWorkgroup %c{depth}");
    spirv(&(levels + &variable), "%first = OpBitcast %pointer %v\nOpStore %first %c0")
}

fn nested_text(depth: usize) -> String {
    let value = format!("{}1{}", "add (i64 1, i64 ".repeat(depth), ")".repeat(depth));
    let ty = format!("{}i32{}", "{ ".repeat(depth), " }".repeat(depth));
    kernel(&format!("store i64 {value}, ptr addrspace(1) %p\nstore {ty} zeroinitializer, ptr addrspace(1) %p"))
}

/// So many varying values are live through so many branches.
fn holding(values: usize, branches: usize) -> String {
    let start = "%id = call i64 @_Z13get_global_idj(i32 0)
        %own = getelementptr i32, ptr addrspace(1) %p, i64 %id
        %c = icmp eq i32 %x, 0\n";
    let loads = each(values, |n| format!("%v{n} = load volatile i32, ptr addrspace(1) %own\n"));
    let skip = |n| format!("br i1 %c, label %t{n}, label %b{n}\nt{n}:\nfence seq_cst\nbr label %b{n}\nb{n}:\n");
    let stores = each(values, |n| format!("store volatile i32 %v{n}, ptr addrspace(1) %own\n"));
    kernel(&[start, &loads, &each(branches, skip), &stores].concat()) + "declare i64 @_Z13get_global_idj(i32)"
}

#[test]
fn inputs_have_limits_on_their_size() {
    let (size, words) = ((256 << 20) + 1, "larger than the limit of 256 MiB");
    assert_refused(vec![0; size], words);
    let folder = Folder::new();
    std::fs::File::create(folder.path("sparse")).unwrap().set_len(size as u64).unwrap();
    for (input, words) in [("sparse", words), ("/dev/zero", "longer than the limit of 64 MiB")] {
        let output = folder.command(&format!("build {input} -o out")).output().unwrap();
        assert!(output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(words));
    }
}

#[test]
fn spirv_has_limits_on_ids_nesting_and_shared_parts() {
    xebec_witness::require!(SpirvAs);
    assert_refused(
        spirv("%4194303 = OpTypeFloat 32", ""),
        "the id bound is 4194304; for a module of this size the limit",
    );
    assert_refused(nested_spirv(256, 1), "nested more than 255 deep");
    assert_refused(nested_spirv(2, 2100), "shared parts are used so often");
    let far = "%n = OpConstant %t0 67108864
        %array = OpTypeArray %t0 %n
        %zeros = OpConstantNull %array
        %t = OpTypeStruct %array %t0
        %c = OpConstantComposite %t %zeros %c0
        %p = OpTypePointer CrossWorkgroup %t
        %v = OpVariable %p CrossWorkgroup %c";
    assert_refused(spirv(far, "%first = OpBitcast %pointer %v"), "initial values pass the limit of 268435456 bytes");
    let longer = "%n = OpConstant %t0 65536
        %array = OpTypeArray %t0 %n
        %zeros = OpConstantNull %array
        %c = OpSpecConstantOp %array CompositeInsert %c0 %zeros 0";
    assert_refused(spirv(longer, "%first = OpCompositeExtract %t0 %c 0"), "a constant of more than 65535 members");
}

#[test]
fn text_has_limits_on_nesting_and_shared_parts() {
    assert_refused(nested_text(129), "can nest only 128 deep");
    let name = format!("!0 = !{{!\"{}\"}}\n", "a".repeat(1 << 20));
    let loops = each(200, |n| format!("br label %b{n}, !llvm.loop !1\nb{n}:\n"));
    assert_refused(name + "!1 = !{!0}\n" + &kernel(&loops), "shared parts are used so often");
    let group = format!("attributes #0 = {{ \"{}\" }}\n", "a".repeat(1 << 20));
    let uses = each(200, |n| format!("define spir_kernel void @k{n}() #0 {{\nret void\n}}\n"));
    assert_refused(group + &uses, "shared parts are used so often");
    let far = "@v = addrspace(1) global { [268435456 x i8], i8 } { [268435456 x i8] undef, i8 1 }\n";
    assert_refused(kernel("store i8 0, ptr addrspace(1) @v") + far, "initial values pass the limit of 268435456 bytes");
    assert_refused(kernel("load <256 x i8>, ptr addrspace(1) %p"), "a vector of 256 elements");
    assert_refused(kernel("load i65, ptr addrspace(1) %p"), "the type `i65`");
}

#[test]
fn the_deepest_inputs_compile_on_a_small_stack() {
    xebec_witness::require!(SpirvAs);
    let chain = each(600, |n| format!("define void @f{n}() {{\ncall void @f{}()\nret void\n}}\n", n + 1));
    let chain = chain + "define void @f601() {\nret void\n}\n" + &kernel("call void @f1()");
    for input in [nested_spirv(255, 1), nested_text(128).into_bytes(), chain.into_bytes()] {
        // Unoptimised code takes several times the stack.
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn(move || xebec::compile(&input, &Default::default()).unwrap()).unwrap().join().unwrap();
    }
}

#[test]
fn a_function_has_limits_on_parameters_and_edges() {
    let parameters = format!("define spir_kernel void @k(i8{}) {{\nret void\n}}", ", i8".repeat(4096));
    assert_refused(parameters, "it has 4097 parameters; the limit is 4096");
    let switch = |cases: String| format!("switch i32 %x, label %end [{cases}]\n");
    let cases = switch(each(65537, |n| format!("i32 {n}, label %end\n")));
    assert_refused(kernel(&(cases + "end:")), "a switch has 65537 cases; the limit is 65536");
    let edges = each(65536, |_| "br label %end\n".into());
    assert_refused(
        kernel(&format!("br label %end\n{edges}end:")),
        "a block has 65537 predecessors; the limit is 65536",
    );
}

#[test]
fn values_have_limits_on_their_members() {
    let store = |length: u32| format!("store volatile [{length} x i8] zeroinitializer, ptr addrspace(1) %p\n");
    assert_refused(kernel(&store(65537)), "more than 65536 members is used as one value");
    assert_refused(kernel(&store(65536).repeat(17)), "have 1114112 members in one function; the limit is");
    let callee = format!("define void @f(ptr addrspace(1) %p) {{\n{}ret void\n}}\n", store(65536).repeat(16));
    let program = callee + &kernels(64, "call void @f(ptr addrspace(1) %p)");
    assert_refused(program, "`k64`: the kernels up to this one, each with a copy of all that it calls, pass the limit");
}

#[test]
fn each_kind_of_memory_has_a_limit() {
    let variable = |space: u8, size: u64| {
        let access = kernel(&format!("store volatile i32 %x, ptr addrspace({space}) @v"));
        access + &format!("@v = addrspace({space}) global [{size} x i8] undef")
    };
    assert_refused(variable(1, (1 << 30) + 1), "program-scope data past the limit of 1073741824 bytes");
    assert_refused(variable(3, 65537), "take 65540 bytes; the device has 65536 bytes of local memory");
    assert_refused(variable(0, 262145), "private constants take 262145 bytes; the limit is 262144");
    let private = "%v = alloca [524289 x i8]\n%at = getelementptr i8, ptr %v, i32 %x\nstore volatile i8 1, ptr %at";
    assert_refused(kernel(private), "private variables take 524292 bytes; more than");
    let recursive = format!("define void @f(i32 %x) {{\n{private}\ncall void @f(i32 %x)\nret void\n}}\n");
    assert_refused(recursive + &kernel("call void @f(i32 %x)"), "the stack takes");
    assert_refused(holding(8500, 0), "bytes of scratch memory, and has 262144");
    let by_value = "define spir_kernel void @k(ptr byval([2049 x i8]) %s) {\nret void\n}";
    assert_refused(by_value, "bytes; the driver allows 2048");
}

#[test]
fn too_many_values_cannot_be_live_through_too_many_blocks() {
    assert_refused(holding(4500, 2000), "the values that are live into each of its blocks pass the limit of");
}

#[test]
fn printf_has_limits_on_its_format() {
    let printing = |format: String| {
        let text = format!("@text = addrspace(2) constant [{} x i8] c\"{format}\\00\"\n", format.len() + 1);
        let call = kernel("call i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @text)");
        text + "declare i32 @printf(ptr addrspace(2), ...)\n" + &call
    };
    assert_refused(printing("a".repeat(65537)), "has 65537 bytes; the limit is 65536");
    assert_refused(printing("%d".repeat(65)), "65 conversions of `printf` have no argument; the limit is 64");
}

#[test]
fn a_cycle_cannot_have_too_many_entries_with_phis() {
    const ENTRIES: usize = 1500;
    let cases = each(ENTRIES, |n| format!("i32 {n}, label %b{n}\n"));
    let ring = each(ENTRIES, |n| {
        let (before, after) = ((n + ENTRIES - 2) % ENTRIES + 1, n % ENTRIES + 1);
        format!(
            "b{n}:\n%v{n} = phi i32 [ {n}, %b0 ], [ %l{before}, %b{before} ]
            store volatile i32 %v{n}, ptr addrspace(1) %p
            %l{n} = load volatile i32, ptr addrspace(1) %p
            br label %b{after}\n"
        )
    });
    let text = kernel(&format!("switch i32 %x, label %end [{cases}]\n{ring}end:"));
    assert_refused(text, "untangling its cycles with several entries passes the limit of");
}

#[test]
fn running_out_of_memory_is_an_error_that_says_so() {
    let folder = Folder::new();
    let large = kernel("store i8 0, ptr addrspace(1) @v") + "@v = addrspace(1) global [900000000 x i8] zeroinitializer";
    folder.write("large.ll", large);
    let mut command = Command::new("prlimit");
    command.args(["--as=536870912", env!("CARGO_BIN_EXE_xebec"), "build", "large.ll"]).current_dir(folder.path(""));
    let output = command.env("RUST_BACKTRACE", "0").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && said.contains("error: out of memory"), "{}: {said}", output.status);
}

#[test]
fn a_build_does_without_threads_that_cannot_start() {
    let folder = Folder::new();
    folder.write("two.ll", kernels(2, &"add i32 %x, 1\n".repeat(1500)));
    let mut command = Command::new("prlimit");
    command.args(["--as=1073741824", env!("CARGO_BIN_EXE_xebec"), "build", "two.ll"]).current_dir(folder.path(""));
    let output = command.env("RUST_MIN_STACK", "2000000000").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// The lowered text of the first kernel.
fn first_kernel(program: String) -> String {
    let folder = Folder::new();
    folder.write("k.ll", program);
    let text = folder.succeed("build k.ll --emit ir");
    let start = text.find("@k1(").unwrap();
    text[start..][..text[start..].find("\n}").unwrap()].into()
}

#[test]
fn kernels_that_share_a_callee_all_inline_it() {
    let sums = each(4000, |n| format!("%v{n} = mul i32 %v{}, %v0\n", n - 1));
    let callee = format!(
        "define void @f(ptr addrspace(1) %p, i32 %v0, i1 %rare) alwaysinline {{
        br i1 %rare, label %long, label %end
        long:\n{sums}store i32 %v4000, ptr addrspace(1) %p\nbr label %end
        end:\nret void\n}}\n"
    );
    let text = first_kernel(callee + &kernels(170, "call void @f(ptr addrspace(1) %p, i32 %x, i1 false)"));
    assert!(!text.contains("@f("), "{text}");
}

#[test]
fn unrolling_does_not_depend_on_the_other_kernels() {
    let body = "br label %b1
        b1:\n%i = phi i32 [ 0, %b0 ], [ %j, %b1 ]\n%j = add i32 %i, 1\n%c = icmp ult i32 %j, 1000
        store volatile i32 %i, ptr addrspace(1) %p\nstore volatile i32 %x, ptr addrspace(1) %p
        br i1 %c, label %b1, label %end, !llvm.loop !0\nend:";
    let others = kernels(400, "").replace("@k", "@other");
    let text = first_kernel(kernel(body) + &others + "!0 = !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.full\"}");
    assert_eq!(text.matches("@xebec.store").count(), 2000);
}

/// The text after some passes.
fn after(passes: &str, program: String) -> String {
    let folder = Folder::new();
    folder.write("k.ll", program);
    folder.succeed(&format!("opt k.ll --pass {passes}"))
}

#[test]
fn unrolling_counts_what_lowering_will_make() {
    let copies = |ty: &str| {
        let body = format!(
            "br label %b1
            b1:\n%i = phi i32 [ 0, %b0 ], [ %j, %b1 ]\n%j = add i32 %i, 1\n%c = icmp ult i32 %j, 1000
            %v = load volatile {ty}, ptr addrspace(1) %p\nstore volatile {ty} %v, ptr addrspace(1) %p
            br i1 %c, label %b1, label %end, !llvm.loop !0\nend:"
        );
        let program = kernel(&body) + "!0 = !{!0, !1}\n!1 = !{!\"llvm.loop.unroll.full\"}";
        after("unroll", program).matches("store volatile").count()
    };
    assert_eq!(["<16 x i32>", "<255 x i48>"].map(copies), [1000, 1]);
}

#[test]
fn inlining_counts_what_lowering_will_make() {
    let calls_left = |operation: &str| {
        let function = |n, body| format!("define internal void @f{n}(ptr addrspace(1) %p) {{\n{body}ret void\n}}\n");
        let call = |n| format!("call void @f{n}(ptr addrspace(1) %p)\n");
        let leaf = format!(
            "%v = load volatile <16 x float>, ptr addrspace(1) %p\n%w = {operation} <16 x float> %v, %v
            store volatile <16 x float> %w, ptr addrspace(1) %p\n"
        );
        let tree = function(0, leaf) + &each(10, |n| function(n, call(n - 1).repeat(2)));
        after("inline", tree + &kernel(&call(10))).contains("void @f")
    };
    assert_eq!(["fadd", "frem"].map(calls_left), [false, true]);
}

/// Whatever takes an image must be inlined.
#[test]
fn long_functions_do_not_keep_an_ordinary_filter_from_being_inlined() {
    xebec_witness::require!(Clang);
    let folder = Folder::new();
    let tap = "float4 tap(read_only image2d_t image, int x) { return powr(read_imagef(image, (int2)(x, 0)), 2.2f); }";
    let sum = |name: &str, part: &str, count| {
        let terms = each(count, |n| format!("{part}(image, x + {n}) + "));
        format!("float4 {name}(read_only image2d_t image, int x) {{ return {terms}0; }}\n")
    };
    let kernel =
        |n, body| format!("kernel void k{n}(read_only image2d_t image, global float4 *p) {{ *p = {body}; }}\n");
    let wide = [tap.into(), sum("row", "tap", 25), sum("box", "row", 20), kernel(0, "box(image, 0) + box(image, 1)")];
    folder.write("wide.cl", wide.concat());
    let powers = format!("{}tap(image, 0){}", "powr(".repeat(100), ", 2.2f)".repeat(100));
    let shared = format!("{tap}\nfloat4 shared(read_only image2d_t image) {{ return {powers}; }}\n");
    folder.write("many.cl", shared + &each(200, |n| kernel(n, "shared(image)")));
    for name in ["wide", "many"] {
        let text = folder.succeed(&format!("opt {name}.cl --pass inline"));
        let kernels: Vec<&str> = text.split("\ndefine ").filter(|it| it.starts_with("spir_kernel")).collect();
        assert!(!kernels.is_empty() && kernels.iter().all(|it| !it.contains("call spir_func")), "{name}");
    }
}

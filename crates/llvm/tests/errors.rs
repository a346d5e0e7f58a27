//! Bad text gets a message and a place, and never a panic.

use xebec_llvm::{parse, parse_kernels};

#[test]
fn an_error_shows_its_line_with_a_caret() {
    let expected = "expected `,`, but found `2`\n --> f.ll:2:18\n  |\n2 |   %x = add i32 1 2\n  |                  ^";
    for end in ["\n", "\r\n", "\r"] {
        let mut error = parse(&["define void @f() {", "  %x = add i32 1 2", "}"].join(end)).unwrap_err();
        error.path = Some("f.ll".into());
        assert_eq!((error.to_string().as_str(), error.line, error.column), (expected, 2, 18));
    }
}

#[test]
fn mistakes_in_a_body_are_named_on_their_line() {
    let cases = [
        ("%x = add i32 %y, 1", "`%y` is not defined"),
        ("%x = add i64 %i, 1", "`%i` has type i32, not i64"),
        ("%i = add i32 1, 1", "`%i` is defined twice"),
        ("%x = add i32 %x, 1", "is not defined on every path"),
        ("%x = freeze i32 %x", "`%x` is defined as itself"),
        ("%x = add i8 256, 1", "`256` is not a value of type i8"),
        ("%x = fadd float 0.1, 1.0", "`0.1` is not a value of type float"),
        ("%x = store i32 1, ptr null", "gives no value to name"),
        ("%x = load i32, ptr null, align 3", "not a power of two"),
        ("%x = frobnicate i32 1", "expected an instruction, but found `frobnicate`"),
        ("%x = extractvalue {i32} undef, 1", "there is no member 1"),
        ("%x = getelementptr {i32}, ptr null, i32 0, i32 %i", "not the number of one of the struct's fields"),
        ("%x = add <2 x i32> <i32 1>, undef", "has 1 members, but its type has 2"),
        ("br label %nowhere\nnext:", "`%nowhere` is not defined"),
        ("br label %next next: %x = phi i32 [1, %next]", "this block does not branch to the phi's"),
        ("call void @absent()", "`@absent` is not defined"),
        ("%x = load i32, ptr null, !dbg !9", "`!9` is not defined"),
        ("%x = fneg float inttoptr (i32 1 to float)", "this `inttoptr` cannot make float"),
        ("%x = getelementptr i8, float 1.0", "must start from a pointer"),
        ("%x = getelementptr [2 x i8], ptr null, float 0.0, i32 1", "an index must be an integer"),
        ("%x = shufflevector <2 x i8> undef, <2 x i8> undef, <2 x float> zeroinitializer", "the mask must be"),
        ("%x = call <1 x float> @xebec.image.read(ptr addrspace(1) null, i32 0)", "-> <1 x float>"),
        ("%x = add i128 1, 1", "the type `i128` is not supported"),
        ("%x = load i32, ptr addrspace(7) null", "address space 7 is not supported"),
        ("%x = alloca i8, float 1.0", "the count of an `alloca` must be an integer"),
        ("%x = atomicrmw nand ptr null, i32 1 monotonic", "`atomicrmw nand` is not supported"),
        ("call void asm \"nop\", \"\"()", "inline assembly is not supported"),
        ("%x = getelementptr {[2 x <8 x i1>], i8}, ptr null, i32 %i", "a vector of integers of an unusual width"),
        ("%x = trunc i32 %i to i8, !spirv.Decorations !{!{i32 28}}", "decoration `SaturatedConversion` in"),
        ("%x = sitofp i32 %i to float, !spirv.Decorations !{!{i32 4469}, !{i32 39, i32 1}}", "`FPRoundingMode`"),
        ("call void @llvm.trap()", "the intrinsic `llvm.trap` is not supported"),
        ("%x = call i32 @xebec.local_id.x.later()", "the intrinsic `xebec.local_id.x.later` is not supported"),
        ("%x = load <2 x i32>, ptr @__spirv_BuiltInWorkgroupId", "this use of `__spirv_BuiltInWorkgroupId` is not"),
        ("store ptr @_Z12write_imagefv, ptr null", "the function `write_imagef` has no definition"),
        ("call void @_Z12write_imagefv()", "the function `write_imagef` has no definition"),
    ];
    for (line, expected) in cases {
        let text =
            format!("declare void @_Z12write_imagefv()\ndefine spir_kernel void @k(i32 %i) {{\n{line}\nret void\n}}");
        let error = parse_kernels(&text).unwrap_err();
        assert!(error.line == 3 && error.message.contains(expected), "{line}: {error}");
    }
}

#[test]
fn mistakes_outside_bodies_are_named() {
    let cases = [
        ("kernel void k() {}", "expected a function, variable, type or metadata definition"),
        ("target triple = \"spir\"", "the target `spir` is not supported: compile for `spir64`"),
        ("define void @f() {\n ret void", "this `{` is never closed"),
        ("!spirv.ExecutionMode = !{!{ptr @k, i32 31}, !{ptr @k, i32 4463, i32 32}}", "mode `RoundingModeRTZ` in"),
        ("@a = global i8 0\n@a = global i8 1", "`a` is defined twice"),
        ("@a = constant [1 x i8] c\"x", "a string that never ends"),
        ("@a = addrspace(3) global i8 1", "a local variable cannot have an initial value"),
        (
            "@llvm.global_ctors = appending global [1 x {i32, ptr}] [{i32, ptr} {i32 1, ptr @f}] define void @f() { ret void }",
            "a global constructor that is not a kernel is not supported",
        ),
        ("@a = global double ptrtoint (ptr @a to double)", "this `ptrtoint` cannot make double"),
        ("@a = global ptr add (ptr @a, i8 1)", "this `add` cannot make ptr"),
        ("@a = global i64 getelementptr (i8, i64 5, i32 1)", "expected a pointer"),
        ("define spir_kernel void @0() { ret void }", "a kernel needs a name"),
        ("declare void @f({} sret(i32))", "only a pointer can be `sret`"),
        ("%t = type { %t }\n@a = global %t undef", "the type `%t` contains itself"),
        ("@a = global [9999999999 x [9999999999 x i8]] undef", "does not fit in 64 bits"),
        (
            "define spir_kernel void @k(ptr addrspace(1) %i) !kernel_arg_base_type !{!\"image2d_msaa_t\"} { ret void }",
            "`image2d_msaa_t` is not supported",
        ),
    ];
    for (text, expected) in cases {
        let error = parse(text).unwrap_err();
        assert!(error.message.contains(expected), "{text}: {error}");
    }
}

#[test]
fn a_segment_must_be_a_variable_of_its_kind() {
    let kernel = "define spir_kernel void @k() {\n%x = call i32 @xebec.segment_address.global.low()\nret void\n}";
    let read = |definition: &str| parse_kernels(&format!("@xebec.segment.global = {definition}\n{kernel}"));
    read("addrspace(1) global i32 0").unwrap();
    for wrong in ["addrspace(1) constant i32 0", "addrspace(3) global i32 undef", "external addrspace(1) global i32"] {
        assert!(read(wrong).unwrap_err().message.contains("in that kind of memory"), "{wrong}");
    }
    let imported = parse("@xebec.segment.global = external addrspace(1) global i32").unwrap();
    parse(&xebec_llvm::print(&imported)).unwrap();
}

#[test]
fn a_refusal_gives_the_place_in_the_source() {
    let text =
        "define void @f() {\n call void @llvm.trap(), !dbg !DILocation(line: 7, column: 3, scope: !0)\n ret void\n}
        !0 = distinct !DISubprogram(file: !DIFile(filename: \"k.cl\"))";
    assert_eq!(parse(text).unwrap_err().origin.as_deref(), Some("k.cl:7:3"));
}

#[test]
fn deep_nesting_meets_a_limit_and_not_the_stack() {
    let depth = 50_000;
    let arrays = format!("@a = global {}i8{} undef", "[1 x ".repeat(depth), "]".repeat(depth));
    let casts = format!("@a = global ptr {}null{}", "bitcast (ptr ".repeat(depth), " to ptr)".repeat(depth));
    let names = (0..depth).map(|n| format!("%t{n} = type %t{}\n", n + 1)).collect::<String>() + "@a = global %t0 undef";
    for text in [arrays, casts, names] {
        assert!(parse(&text).unwrap_err().message.contains("can nest only"));
    }
}

#[test]
fn a_data_layout_is_refused_where_it_changes_the_meaning() {
    let (short_local, loose_long) = ("e-p3:32:32-i64:64", "e-p:64:64:64");
    let cases = [
        ("", "%x = alloca {i32, i64}", None),
        (
            "e-i64:64-i128:64-v24:32-v96:128-n8:16:32:64-G1-Fi8-m:e-ni:7-a:0:32-p7:160:256",
            "%x = alloca {i8, i64}",
            None,
        ),
        ("E-i64:64", "", Some((1, "big-endian"))),
        ("e-p:32:32-i64:64", "", Some((1, "32-bit pointers"))),
        ("e-i64:64-a:32", "", Some((1, "a least alignment for structs"))),
        ("e-i64", "", Some((1, "`i64` is not a rule"))),
        (short_local, "%x = load i32, ptr addrspace(3) null", None),
        (short_local, "%x = load ptr addrspace(1), ptr null", None),
        (short_local, "%x = load ptr addrspace(3), ptr null, align 4", Some((3, "takes 4 bytes"))),
        (short_local, "%x = getelementptr ptr addrspace(3), ptr null, i32 1", Some((3, "takes 4 bytes"))),
        (short_local, "%x = alloca [2 x ptr addrspace(3)]", Some((3, "takes 4 bytes"))),
        (loose_long, "%x = getelementptr i64, ptr null, i32 1", None),
        (loose_long, "%x = alloca <{i32, i64}>", None),
        (loose_long, "store i64 0, ptr null, align 4", None),
        (loose_long, "store i64 0, ptr null", Some((3, "i64 is aligned to 4 bytes"))),
        (loose_long, "%x = alloca {i32, i40}", Some((3, "i40 is aligned to 4 bytes"))),
        ("e-i64:64-v96:32", "%x = alloca <3 x float>", Some((3, "takes 12 bytes"))),
    ];
    for (layout, line, expected) in cases {
        let text = format!("target datalayout = \"{layout}\"\ndefine void @f() {{\n{line}\nret void\n}}");
        match (parse(&text), expected) {
            (Ok(_), None) => {}
            (Err(error), Some((line, words))) if error.line == line && error.message.contains(words) => {}
            (found, _) => panic!("{layout}, {line}: {:?}", found.err()),
        }
    }
}

//! What lowering promises besides its text: refusals, the segments, and results for pointers that are hard to get right.

use xebec_ir::interpreter::{self, Argument, Launch, Lowered};
use xebec_ir::{Module, Refusal, Segment};
use xebec_opt::{Capabilities, LoweredKernel, Optimizer, Options, Settings, check_lowered};

const CAPABILITIES: Capabilities = Capabilities {
    local_memory: 65536,
    buffer_surfaces: 64,
    fused_calls: true,
    has_doubles: false,
    adds_floats_atomically: true,
};

fn module(variables: &str, parameters: &str, body: &str) -> Module {
    let text = format!("{variables}\ndefine spir_kernel void @k({parameters}) {{\nentry:\n{body}\n}}");
    let module = xebec_llvm::parse(&text).unwrap_or_else(|error| panic!("{error}"));
    xebec_ir::verify(&module).unwrap();
    module
}

fn lower(module: Module, settings: Settings) -> Result<(Optimizer, LoweredKernel), Refusal> {
    let optimizer = Optimizer::new(module, settings)?;
    let kernel = optimizer.lower(optimizer.module().kernels().next().unwrap().0)?;
    Ok((optimizer, kernel))
}

/// Runs one work-item of the lowered kernel, with surfaces and without, and gives the first buffer.
fn run(module: &Module, arguments: &[Argument]) -> Vec<u32> {
    let plain = Settings::new(CAPABILITIES);
    let large = Settings { options: Options { large_buffers: true, ..Options::default() }, ..plain };
    let one_surface = Settings::new(Capabilities { buffer_surfaces: 1, ..CAPABILITIES });
    let [plain, large, one_surface] = [plain, large, one_surface].map(|settings| {
        let (optimizer, kernel) = lower(module.clone(), settings).unwrap();
        let lowered =
            Lowered { local_size: kernel.local_size, private_size: kernel.private_size, ..Lowered::default() };
        let mut arguments = arguments.to_vec();
        interpreter::run(
            optimizer.module(),
            &kernel.function,
            &Launch { lowered, ..Launch::new(&[1], &[1]) },
            &mut arguments,
        )
        .unwrap();
        arguments[0].to_words()
    });
    assert_eq!((&large, &one_surface), (&plain, &plain));
    plain
}

#[test]
fn a_pointer_into_a_buffer_can_be_indexed_backwards() {
    let module = module(
        "",
        "ptr addrspace(1) %out, ptr addrspace(1) %middle, i32 %index",
        "%at = getelementptr inbounds i32, ptr addrspace(1) %middle, i32 %index
         %x = load i32, ptr addrspace(1) %at, align 4
         store i32 %x, ptr addrspace(1) %out, align 4
         ret void",
    );
    let back = Argument::Value((-2_i32).to_le_bytes().to_vec());
    assert_eq!(
        run(&module, &[Argument::words(&[0, 11, 22, 33]), Argument::Within { buffer: 0, offset: 12 }, back]),
        [11, 11, 22, 33]
    );
}

#[test]
fn null_survives_casts_and_memory_in_every_space() {
    for (pointer, variable) in [("ptr addrspace(3)", "@first"), ("ptr", "%own"), ("ptr addrspace(1)", "%out")] {
        let body = format!(
            "%own = alloca i32
             %slot = alloca ptr addrspace(4)
             store volatile i32 0, {pointer} {variable}
             %is_set = trunc i32 %flag to i1
             %named = select i1 %is_set, {pointer} {variable}, {pointer} null
             %generic = addrspacecast {pointer} %named to ptr addrspace(4)
             store volatile ptr addrspace(4) %generic, ptr %slot
             %bits = load volatile i64, ptr %slot
             %loaded = load volatile ptr addrspace(4), ptr %slot
             %back = addrspacecast ptr addrspace(4) %loaded to {pointer}
             %a = icmp ne i64 %bits, 0
             %b = icmp ne {pointer} %back, null
             %c = icmp ugt {pointer} %back, null
             %d = icmp eq {pointer} %back, {variable}
             %ab = insertelement <4 x i1> undef, i1 %a, i32 0
             %bc = insertelement <4 x i1> %ab, i1 %b, i32 1
             %cd = insertelement <4 x i1> %bc, i1 %c, i32 2
             %all = insertelement <4 x i1> %cd, i1 %d, i32 3
             %words = zext <4 x i1> %all to <4 x i32>
             store <4 x i32> %words, ptr addrspace(1) %out, align 4
             ret void"
        );
        let module =
            module("@first = internal addrspace(3) global i32 undef", "ptr addrspace(1) %out, i32 %flag", &body);
        for flag in [0_u32, 1] {
            let found = run(&module, &[Argument::words(&[9; 4]), Argument::Value(flag.to_le_bytes().to_vec())]);
            assert_eq!(found, [flag; 4], "{pointer}");
        }
    }
}

#[test]
fn segments_hold_what_is_used_and_what_that_points_to() {
    let module = module(
        "@unused = addrspace(2) constant [100 x i32] zeroinitializer
         @letter = addrspace(2) constant i8 65
         @numbers = addrspace(2) constant [2 x i16] [i16 1, i16 2], align 8
         @pointer = addrspace(1) global ptr addrspace(2) getelementptr (i16, ptr addrspace(2) @numbers, i64 1)",
        "",
        "%x = load volatile i8, ptr addrspace(2) @letter
         store i8 %x, ptr addrspace(1) @pointer
         ret void",
    );
    let (optimizer, _) = lower(module, Settings::new(CAPABILITIES)).unwrap();
    let segments = optimizer.segments();
    assert_eq!(segments.constant.bytes, [65, 0, 0, 0, 0, 0, 0, 0, 1, 0, 2, 0]);
    assert_eq!(segments.global.bytes, [0; 8]);
    let relocations = segments.global.relocations.iter().map(|each| (each.offset, each.target, each.addend));
    assert_eq!(relocations.collect::<Vec<_>>(), [(0, Segment::Constant, 10)]);
}

#[test]
fn what_cannot_be_lowered_is_refused_by_name() {
    let touch = |pointer: &str| format!("store volatile i8 0, {pointer}\nret void");
    let cases = [
        ("", "ptr %p", touch("ptr %p"), "kernel parameter 0 points to private memory"),
        ("", "{ i32 } %s", "ret void".into(), "a struct that is not `byval`"),
        ("", "ptr byval([40000 x i8]) %s", "ret void".into(), "the parameters take at least 40000 bytes"),
        ("", "", format!("%p = alloca [2000000000 x i8]\n{}", touch("ptr %p")), "private variables take 2000000000"),
        ("@v = addrspace(1) global [2000000000 x i8] zeroinitializer", "", touch("ptr addrspace(1) @v"), "`v` takes"),
        ("@v = private constant [300000 x i8] zeroinitializer", "", touch("ptr @v"), "private constants take 300000"),
        (
            "@l = addrspace(3) global i8 undef\n@v = addrspace(1) global ptr addrspace(3) @l",
            "",
            touch("ptr addrspace(1) @v"),
            "`v` starts as a pointer to local or private memory",
        ),
    ];
    for (variables, parameters, body, expected) in cases {
        let refusal = lower(module(variables, parameters, &body), Settings::new(CAPABILITIES)).unwrap_err();
        assert!(refusal.reason.contains(expected) && !refusal.reason.contains("fault"), "{refusal}");
    }
}

#[test]
fn a_lowered_signature_that_nothing_calls_is_dropped() {
    let unused = [
        r#"declare i32 @through(i32, i32) "xebec-prototype" "xebec-convention"="(2)->(4)""#,
        "define void @asks(i32 %id) \"xebec-subroutine\" \"xebec-convention\"=\"->()\" {\nret void }",
    ];
    for function in unused {
        let mut settings = Settings::new(CAPABILITIES);
        settings.verify = true;
        lower(module(function, "", "ret void"), settings).unwrap();
    }
}

#[test]
fn lowered_text_that_lowering_would_not_write_is_refused_by_name() {
    let subroutine = "define void @f() \"xebec-subroutine\" \"xebec-convention\"=\"->()\" {
        %x = call i32 @xebec.local_id.x()\nstore i32 %x, ptr addrspace(1) null\nret void }";
    let caller = "define spir_kernel void @j() { call void @k(ptr addrspace(3) null)\nret void }";
    let cases = [
        ("", "%x = call i64 @xebec.load.flat.align8(i32 0, i32 0)", "cannot move i64"),
        ("", "call void @xebec.store.local.align4({i8, i8} undef, i32 0)", "cannot move aggregate"),
        ("", "%x = call i32 @xebec.load.private.align1(i32 0)", "at an alignment of 1"),
        ("", "%x = call i32 @xebec.atomic.add.private.device.monotonic(i32 1, i32 0)", "in private memory"),
        ("", "%x = call i64 @xebec.atomic.add.local.device.monotonic(i64 1, i32 0)", "local memory has no such"),
        ("", "%x = call i7 @xebec.argument.0.offset0()", "cannot be read as i7"),
        ("", "%x = call i8 @xebec.argument.0.offset1()", "at offset 0"),
        ("", "%x = call i32 @xebec.first_lane(i32 0)", "calls through a pointer"),
        (caller, "%x = call i32 @xebec.argument.0.offset0()", "only a kernel that nothing calls"),
        (subroutine, "call void @f()", "cannot ask for LocalId(X)"),
        ("", "%x = call i32 @xebec.stack_frame.low()\ncall void @xebec.store.private.align4(i32 %x, i32 0)", "stack"),
    ];
    for (others, body, expected) in cases {
        let module = module(others, "ptr addrspace(3) %shared", &format!("{body}\nret void"));
        let refusal = lower(module, Settings::new(CAPABILITIES)).unwrap_err();
        assert!(refusal.reason.contains(expected) && !refusal.reason.contains("fault"), "{refusal}");
    }
}

#[test]
fn rare_forms_are_lowered() {
    let recursive = "define void @f(i32 %x) \"xebec-subroutine\" \"xebec-convention\"=\"->()\" {
        call void @f(i32 %x)\nstore i32 %x, ptr addrspace(1) null\nret void }";
    let odd_count = "%array = call ptr @xebec.allocate.align4(i7 %n)\nstore volatile i8 1, ptr %array";
    let same_bits = "%same = bitcast i7 %n to i7\n%sum = add i7 %same, 1\n%again = bitcast i7 %sum to i7
        store i7 %again, ptr addrspace(1) null";
    for (others, body) in [(recursive, "call void @f(i32 1)"), ("", odd_count), ("", same_bits)] {
        lower(module(others, "i7 %n", &format!("{body}\nret void")), Settings::new(CAPABILITIES)).unwrap();
    }
}

#[test]
fn the_check_finds_each_breach_of_the_contract() {
    let cases = [
        ("%x = add i64 1, 2\nret void", "Binary(Add)"),
        ("%x = add i1 true, true\nret void", "Binary(Add)"),
        ("%x = add <2 x i32> zeroinitializer, zeroinitializer\nret void", "Binary(Add)"),
        ("%x = fptosi float 1.0 to i8\nret void", "FloatToSigned"),
        ("%x = load i32, ptr addrspace(1) null\nret void", "Load"),
        ("%x = call i32 @xebec.load.private.align2.i32(i32 0)\nret void", "Load"),
        ("%x = call <2 x i32> @xebec.load.local.align2.v2i32(i32 0)\nret void", "Load"),
        ("unreachable", "`unreachable`"),
        ("br i1 true, label %a, label %b\na:\nret void\nb:\nret void", "a return before the last block"),
        ("br i1 true, label %a, label %b\na:\nbr label %b\nb:\nbr label %a", "closes no loop"),
        ("br label %a\na:\nbr i1 true, label %a, label %b\nb:\nbr label %a", "one latch"),
        (
            "br label %a\na:\nbr i1 true, label %b, label %c\nb:\nbr label %d\nc:\nbr label %a\nd:\nret void",
            "one latch",
        ),
    ];
    for (body, expected) in cases {
        let refusal = check_lowered(module("", "", body).kernels().next().unwrap().1, false).unwrap_err();
        assert!(refusal.reason.contains(expected), "{body}: {refusal}");
    }
}

//! LLVM's text as others write it.

use xebec_ir::interpreter::{Argument, Launch, run};
use xebec_ir::{Inlining, Module, Unrolling};
use xebec_llvm::{parse, parse_kernels, print, print_function};

fn read(text: &str) -> Module {
    parse(text).unwrap_or_else(|error| panic!("{error}"))
}

/// The instructions of the first function that has any, as we print them.
fn instructions(text: &str) -> Vec<String> {
    let module = read(text);
    let function = module.functions.values().find(|function| !function.layout.is_empty()).unwrap();
    print_function(&module, function).lines().filter_map(|line| line.strip_prefix("  ")).map(String::from).collect()
}

/// Runs instructions that end by defining `%result`, of type `ty`.
fn evaluate(body: &str, ty: &str) -> Vec<u32> {
    let module = read(&format!(
        "define spir_kernel void @k(ptr addrspace(1) %out) {{\n{body}\nstore {ty} %result, ptr addrspace(1) %out\nret void\n}}"
    ));
    let mut arguments = [Argument::words(&[0; 4])];
    run(&module, module.kernels().next().unwrap().1, &Launch::new(&[1], &[1]), &mut arguments).unwrap();
    arguments[0].to_words()
}

#[test]
fn typed_pointers_become_opaque_and_indices_become_offsets() {
    let text = r#"
        %"struct.my node" = type { i8, [3 x <3 x float>], %"struct.my node" addrspace(1)*, void (%opaque*)* }
        %opaque = type opaque
        @rows = internal unnamed_addr addrspace(3) global [4 x [8 x i16]] undef, align 2
        define dso_local spir_func i32 @f(%"struct.my node" addrspace(1)* nocapture noundef %0, i64 %i) local_unnamed_addr #0 {
          %2 = getelementptr inbounds %"struct.my node", %"struct.my node" addrspace(1)* %0, i64 0, i32 1, i64 %i, i32 2
          %3 = bitcast float addrspace(1)* %2 to i32 addrspace(1)*
          store i16 1, i16 addrspace(4)* addrspacecast (i16 addrspace(3)* getelementptr inbounds ([4 x [8 x i16]], [4 x [8 x i16]] addrspace(3)* @rows, i64 0, i64 1, i64 2) to i16 addrspace(4)*), !tbaa !0
          %4 = load i32, i32 addrspace(1)* %3, align 4
          ret i32 %4
        }
        attributes #0 = { nounwind "frame-pointer"="none" }
        !0 = !{!"short", !0, i64 0}"#;
    let expected = [
        "%2 = getelementptr inbounds i8, ptr addrspace(1) %0, i64 16",
        "%3 = getelementptr inbounds [16 x i8], ptr addrspace(1) %2, i64 %i",
        "%4 = getelementptr inbounds [4 x i8], ptr addrspace(1) %3, i32 2",
        "%5 = getelementptr inbounds i8, ptr addrspace(3) @rows, i64 20",
        "%6 = addrspacecast ptr addrspace(3) %5 to ptr addrspace(4)",
        "store i16 1, ptr addrspace(4) %6, align 2",
        "%7 = load i32, ptr addrspace(1) %4, align 4",
        "ret i32 %7",
    ];
    assert_eq!(instructions(text), expected);
}

#[test]
fn newer_syntax_and_debug_information_are_passed_over() {
    let text = "
        define range(i32 0, 9) i32 @f(ptr captures(none) initializes((0, 4)) %p, i8 %x) {
            #dbg_value(ptr %p, !1, !DIExpression(DW_OP_deref), !2)
          call void @llvm.dbg.value(metadata i8 %x, metadata !1, metadata !DIExpression()), !dbg !2
          call void @llvm.lifetime.start.p0(ptr nonnull %p) #3
          %wide = zext nneg i8 %x to i32
          %q = getelementptr inbounds nuw i8, ptr %p, i64 4
          store <2 x i32> splat (i32 7), ptr %q, align 4
          %both = or disjoint i32 %wide, poison
          ret i32 %both
        }
        declare void @llvm.dbg.value(metadata, metadata, metadata)
        !2 = !DILocation(line: 0, scope: !1)";
    let expected = [
        "%wide = zext i8 %x to i32",
        "%q = getelementptr inbounds i8, ptr %p, i64 4",
        "store <2 x i32> <i32 7, i32 7>, ptr %q, align 4",
        "%both = or i32 %wide, undef",
        "ret i32 %both",
    ];
    assert_eq!(instructions(text), expected);
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let clean = include_str!("every_opcode.ll");
    assert_eq!(print(&read(&format!("\u{feff}{}", clean.replace('\n', "\r\n")))), clean);
}

#[test]
fn what_is_frozen_loses_its_promises() {
    let text = "define i32 @f(i32 %x) {
          %sum = add nsw i32 %x, 1
          %twice = shl nuw i32 %sum, 1
          %frozen = freeze i32 %twice
          %any = freeze i32 undef
          %kept = add nsw i32 %frozen, %any
          ret i32 %kept
        }";
    assert_eq!(
        instructions(text)[..3],
        ["%sum = add i32 %x, 1", "%twice = shl i32 %sum, 1", "%kept = add nsw i32 %twice, 0"]
    );
}

#[test]
fn composite_instructions_mean_what_llvm_says() {
    let shuffle =
        "%result = shufflevector <2 x i32> <i32 1, i32 2>, <2 x i32> <i32 3, i32 4>, <3 x i32> <i32 3, i32 0, i32 3>";
    assert_eq!(evaluate(shuffle, "<3 x i32>"), [4, 1, 4, 0]);
    let nested = "%result = insertvalue {i32, [3 x i32]} {i32 1, [3 x i32] [i32 2, i32 3, i32 4]}, i32 9, 1, 1";
    assert_eq!(evaluate(nested, "{i32, [3 x i32]}"), [1, 2, 9, 4]);
    assert_eq!(
        evaluate("%result = call i32 @llvm.vector.reduce.mul.v3i32(<3 x i32> <i32 2, i32 3, i32 7>)", "i32")[0],
        42
    );
    assert_eq!(evaluate("%result = call i32 @llvm.scmp.i32.i8(i8 -1, i8 1)", "i32")[0], u32::MAX);
    assert_eq!(evaluate("%result = call i32 @llvm.ucmp.i32.i8(i8 -1, i8 1)", "i32")[0], 1);
    let maximum = evaluate("%result = call float @llvm.maximum.f32(float 1.0, float 0x7FF8000000000000)", "float");
    assert!(f32::from_bits(maximum[0]).is_nan());
}

#[test]
fn overflow_is_found_as_the_host_finds_it() {
    let edges = [0_i8, 1, -1, 11, 12, 64, 127, -128];
    for (x, y) in edges.into_iter().flat_map(|x| edges.map(|y| (x, y))) {
        let (a, b) = (x as u8, y as u8);
        let overflows = [
            ("sadd", x.checked_add(y).is_none()),
            ("ssub", x.checked_sub(y).is_none()),
            ("smul", x.checked_mul(y).is_none()),
            ("uadd", a.checked_add(b).is_none()),
            ("usub", a.checked_sub(b).is_none()),
            ("umul", a.checked_mul(b).is_none()),
        ];
        for (op, expected) in overflows {
            let body = format!(
                "%pair = call {{i8, i1}} @llvm.{op}.with.overflow.i8(i8 {x}, i8 {y})\n%result = extractvalue {{i8, i1}} %pair, 1"
            );
            assert_eq!(evaluate(&body, "i1")[0], u32::from(expected), "{op} {x} {y}");
        }
    }
}

#[test]
fn each_float_is_in_its_own_class() {
    let halves = ["7D00", "FE00", "FC00", "BC00", "8001", "8000", "0000", "03FF", "0400", "7C00"];
    for (class, half) in halves.into_iter().enumerate() {
        let is_in = |classes: u32| {
            evaluate(&format!("%result = call i1 @llvm.is.fpclass.f16(half 0xH{half}, i32 {classes})"), "i1")[0]
        };
        assert_eq!((is_in(1 << class), is_in(0x3ff ^ 1 << class)), (1, 0), "{half}");
    }
}

#[test]
fn library_names_become_opcodes() {
    let cases = [
        ("i64 @_Z12get_local_idj(i32 1)", "@xebec.local_id.y()"),
        ("i32 @_Z3minjj(i32 %i, i32 %i)", "@xebec.builtin.u_min."),
        ("<2 x i8> @_Z3maxDv2_cc(<2 x i8> undef, i8 1)", "@xebec.builtin.s_max.v2i8(<2 x i8> undef, <2 x i8> %1)"),
        ("float @_Z5clampfff(float %f, float %f, float %f)", "@xebec.builtin.fclamp."),
        ("float @_Z13convert_floatj(i32 %i)", "uitofp"),
        ("i8 @_Z21convert_uchar_sat_rtpf(float %f)", "convert.unsigned.unsigned.sat.rtp."),
        ("i32 @_Z5isnanf(float %f)", "zext i1"),
        ("<2 x i32> @_Z6islessDv2_fS_(<2 x float> undef, <2 x float> undef)", "sext <2 x i1>"),
        ("<3 x float> @_Z12vloada_half3mPU3AS1KDh(i64 0, ptr addrspace(1) %p)", "builtin.vloada_halfn."),
        ("void @_Z15vstore_half_rtnfmPU3AS1Dh(float %f, i64 0, ptr addrspace(1) %p)", "builtin.vstore_half.rtn."),
        ("void @_Z7barrierj(i32 1)", "barrier.workgroup.fence.workgroup.acq_rel.local()"),
        (
            "i32 @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1) %p, i32 1)",
            "atomicrmw umax ptr addrspace(1) %p, i32 1 syncscope(\"device\") monotonic",
        ),
        ("i32 @_Z8atom_decPU3AS1Vi(ptr addrspace(1) %p)", "atomicrmw sub"),
        (
            "i32 @_Z16atomic_fetch_minPU3AS1VU7_Atomicii(ptr addrspace(1) %p, i32 1)",
            "atomicrmw min ptr addrspace(1) %p, i32 1 syncscope(\"device\") seq_cst",
        ),
        (
            "i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 2, i32 1)",
            "load atomic i32, ptr addrspace(1) %p syncscope(\"workgroup\") acquire",
        ),
        ("ptr addrspace(3) @__to_local(ptr addrspace(4) null)", "@xebec.in_space.local("),
        ("i64 @_Z26__spirv_BuiltInWorkgroupIdi(i32 2)", "@xebec.group_id.z()"),
        (
            "void @_Z22__spirv_ControlBarrieriii(i32 2, i32 1, i32 528)",
            "barrier.workgroup.fence.device.seq_cst.global()",
        ),
        ("<2 x i32> @_Z24__spirv_ocl_vloadn_Rint2mPU3AS1Kii(i64 0, ptr addrspace(1) %p, i32 2)", "builtin.vloadn."),
        ("i8 @_Z33__spirv_ConvertFToS_Rchar_sat_rtef(float %f)", "convert.signed.signed.sat.rte."),
        (
            "i32 @_Z29__spirv_AtomicCompareExchangePU3AS1iiiiii(ptr addrspace(1) %p, i32 1, i32 0, i32 0, i32 7, i32 3)",
            "cmpxchg.pointer.device.monotonic.i32.p1(i32 3, i32 7,",
        ),
    ];
    for (call, expected) in cases {
        let callee =
            call[..call.rfind('@').unwrap()].to_owned() + call[call.rfind('@').unwrap()..].split('(').next().unwrap();
        let text = format!(
            "declare {callee}()\ndefine void @f(i32 %i, float %f, ptr addrspace(1) %p) {{\ncall {call}\nret void\n}}"
        );
        let printed = instructions(&text).join("\n");
        assert!(printed.contains(expected), "{call}:\n{printed}");
    }
}

#[test]
fn loads_of_spirv_inputs_become_queries() {
    let text = "@__spirv_BuiltInWorkgroupSize = external addrspace(1) constant <3 x i64>
        define i64 @f() {
          %y = load i64, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @__spirv_BuiltInWorkgroupSize, i64 8)
          ret i64 %y
        }";
    assert_eq!(instructions(text)[0], "%1 = call i32 @xebec.local_size.y()");
}

#[test]
fn only_what_kernels_reach_must_be_supported() {
    let text = "define i128 @unused() { ret i128 0 }
        define void @used() { ret void }
        define spir_kernel void @k() { call void @used() ret void }";
    let names: Vec<String> = parse_kernels(text).unwrap().functions.into_iter().map(|function| function.name).collect();
    assert_eq!(names, ["k", "used"]);
    assert_eq!(parse(text).unwrap_err().message, "the type `i128` is not supported");
}

const SOURCE: &str = "
    typedef struct { char tag; int values[3]; } Row;
    constant Row rows[2] = { { 1, { 10, 20, 30 } }, { -2, { 40, 50, 60 } } };
    int pick(Row row, int i) { return row.tag * row.values[i % 3]; }
    __attribute__((reqd_work_group_size(4, 1, 1)))
    kernel void k(global int *restrict out, uint2 shift) {
        local int shared[4], total;
        int id = get_global_id(0), lane = get_local_id(0), sum = 0;
        shared[lane] = pick(rows[id / 4], id);
        total = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(&total, shared[lane]);
        barrier(CLK_LOCAL_MEM_FENCE);
        #pragma nounroll
        for (int i = 0; i <= lane; i++) sum += shared[i];
        out[id] = sum + total + convert_int((float)shift.yx.x) + get_local_size(lane);
    }";

#[test]
fn clang_s_text_computes_what_the_source_says() {
    xebec_witness::require!(Clang, Opt);
    for flags in [&["-O0", "-g"][..], &["-O2", "-g"], &["-O2", "-cl-std=CL2.0", "-gline-tables-only"]] {
        let text = xebec_witness::llvm::source_to_text(SOURCE, &[flags, &["-cl-kernel-arg-info"]].concat()).unwrap();
        let module = parse_kernels(&text).unwrap_or_else(|error| panic!("{error}"));
        let kernel = module.kernels().next().unwrap().1;
        let mut arguments = [Argument::words(&[0; 8]), Argument::Value(vec![0, 0, 0, 0, 200, 0, 0, 0])];
        run(&module, kernel, &Launch::new(&[8], &[4]), &mut arguments).unwrap();
        assert_eq!(arguments[0].to_words(), [284, 301, 331, 341, -296, -419, -499, -599].map(|word: i32| word as u32));

        assert_eq!(kernel.kernel.as_ref().unwrap().required_group_size, Some([4, 1, 1]));
        let out = &kernel.parameters[0];
        assert_eq!((&*out.name, &*out.type_name, out.no_alias), ("out", "int*", true));
        assert!(module.functions.values().all(|function| function.inlining != Inlining::Never));
        let functions = || module.functions.values();
        assert!(
            functions().flat_map(|function| function.blocks.values()).any(|block| block.unrolling == Unrolling::Never)
        );
        let atomic = functions()
            .flat_map(|function| function.values.values())
            .find(|value| matches!(value.op, xebec_ir::Op::Atomic(_)));
        let place = module.describe(atomic.unwrap().position).unwrap();
        assert!(place.starts_with('/') && place.ends_with("/kernel.cl:12:9"), "{place}");
        xebec_witness::llvm::verify(&print(&module)).unwrap();
    }
}

#[test]
fn igc_s_list_of_functions_makes_kernels() {
    let text = r#"
        define void @typed(float* %p) { ret void }
        define void @helper() { ret void }
        define void @opaque() { ret void }
        define void @unlisted() { ret void }
        !igc.functions = !{!0, !1, !2, !3}
        !0 = !{void (float*)* @typed, !4}
        !1 = !{ptr @helper, !{!{!"function_type", i32 2}}}
        !2 = distinct !{null, !4}
        !3 = !{ptr @opaque, !4}
        !4 = !{!{!"implicit_arg_desc"}, !{!"other", !4}, !5}
        !5 = !{!"function_type", i32 0}"#;
    for module in [read(text), parse_kernels(text).unwrap(), read(&print(&read(text)))] {
        assert_eq!(module.kernels().map(|(_, kernel)| &*kernel.name).collect::<Vec<_>>(), ["typed", "opaque"]);
    }
}

#[test]
fn igc_s_intrinsics_become_their_twins() {
    let text = "declare i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32)
        declare float @llvm.genx.GenISA.DCL.SystemValue.f32(i32)
        declare void @llvm.genx.GenISA.threadgroupbarrier()
        declare half @llvm.genx.GenISA.fsat.f16(half)
        define void @f(half %h) {
          %x = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 17)
          %y = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 18)
          %z = call float @llvm.genx.GenISA.DCL.SystemValue.f32(i32 19)
          %below = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 16)
          %above = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 20)
          call void @llvm.genx.GenISA.threadgroupbarrier()
          %unit = call half @llvm.genx.GenISA.fsat.f16(half %h)
          ret void
        }";
    let expected = [
        "%x = call i32 @xebec.local_id.x()",
        "%y = call i32 @xebec.local_id.y()",
        "%1 = call i32 @xebec.local_id.z()",
        "%z = bitcast i32 %1 to float",
        "%below = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 16)",
        "%above = call i32 @llvm.genx.GenISA.DCL.SystemValue.i32(i32 20)",
        "call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.global.local()",
        "%unit = call half @xebec.saturate.f16(half %h)",
        "ret void",
    ];
    assert_eq!(instructions(text), expected);
}

#[test]
fn constant_expressions_are_computed_wherever_they_stand() {
    let text = "@words = addrspace(1) global [3 x i32] [i32 10, i32 20, i32 30]
        @last = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(1)
          getelementptr inbounds nuw (i8, ptr addrspace(1) @words, i64 8) to ptr addrspace(4))
        define spir_kernel void @k(ptr addrspace(1) %out) {
          br label %next
        next:
          %second = phi i32 addrspace(1)* [ getelementptr ([3 x i32], [3 x i32] addrspace(1)* @words, i64 0, i64 1), %0 ]
          %pointer = load ptr addrspace(4), ptr addrspace(1) @last
          %x = load i32, ptr addrspace(4) %pointer
          %y = load i32, i32 addrspace(1)* %second
          %address = ptrtoaddr ptr addrspace(1) %second to i64
          %distance = sub i64 %address, ptrtoint (ptr addrspace(1) @words to i64)
          %z = trunc nuw nsw i64 %distance to i32
          %a = insertelement <4 x i32> <i32 0, i32 0, i32 0, i32 select (i1 icmp eq (i32 1, i32 2), i32 5, i32 6)>, i32 %x, i32 0
          %b = insertelement <4 x i32> %a, i32 %y, i32 1
          %c = insertelement <4 x i32> %b, i32 %z, i32 2
          store <4 x i32> %c, ptr addrspace(1) %out
          ret void
        }";
    let (module, mut arguments) = (read(text), [Argument::words(&[0; 4])]);
    run(&module, module.kernels().next().unwrap().1, &Launch::new(&[1], &[1]), &mut arguments).unwrap();
    assert_eq!(arguments[0].to_words(), [30, 20, 4, 6]);
}

#[test]
fn attributes_and_metadata_of_no_use_change_nothing() {
    let plain = "define spir_kernel void @k(ptr addrspace(1) %p, float %f) {
          %x = load i32, ptr addrspace(1) %p, align 4
          %y = call float @llvm.fabs.f32(float %f)
          %less = icmp ult i32 %x, 3
          ret void
        }";
    let adorned = r#"source_filename = "k.cl"
        $k = comdat any
        define protected spir_kernel void @k(ptr addrspace(1) dead_on_return future(1, [2]) "key"="value" %p,
            float noundef nofpclass(nan inf) %f) #0 section "code" comdat align 16 !future !0 {
          %x = load i32, ptr addrspace(1) %p, align 4, !range !{i32 0, i32 9}, !noundef !{}, !a.b-c !0, !DIAssignID !1
            #dbg_assign(i32 %x, !0, !DIExpression(), !1, ptr addrspace(1) %p, !DIExpression(), !0)
            #dbg_declare(!DIArgList(i32 %x, float %f), !0, !DIExpression(DW_OP_LLVM_arg, 0), !0)
            #dbg_label(!0, !0)
          %y = tail call noundef float @llvm.fabs.f32(float noundef %f) #1 nounwind "k"="v" [ "bundle"(i32 1) ], !fpmath !{float 2.5}
          %less = icmp samesign ult i32 %x, 3
          ret void
        }
        declare !dbg !0 float @llvm.fabs.f32(float) nocreateundeforpoison #1
        attributes #0 = { convergent memory(argmem: readwrite, errnomem: none) denormal_fpenv(ieee|ieee) "}"="{" alignstack=8 }
        !future.list = !{!0, !1}
        !0 = !{!"a ; \22 }", null, i128 1, ptr @k, !{!0}, [2 x i8] c"})"}
        !1 = distinct !DIAssignID()"#;
    assert_eq!(print(&read(adorned)), print(&read(plain)));
}

#[test]
fn an_alloca_that_can_run_twice_or_has_no_fixed_size_allocates() {
    let text = "define void @f(i32 %n) {
          %array = alloca i16, i32 %n
          br label %once
        once:
          %fixed = alloca i32
          br label %again
        again:
          %each = alloca i64
          br label %again
        }";
    let expected = [
        "%fixed = alloca [4 x i8], align 4",
        "%1 = zext i32 %n to i64",
        "%2 = mul i64 %1, 2",
        "%array = alloca i8, i64 %2, align 2",
        "br label %once",
        "br label %again",
        "%each = call ptr @xebec.allocate.align8.p0.i64(i64 8)",
        "br label %again",
    ];
    assert_eq!(instructions(text), expected);
}

#[test]
fn typed_function_pointers_are_private_pointers() {
    let text = "define void @f(void (i8*) addrspace(9)* %code, void (i8*) addrspace(4)* %generic) {
          %plain = addrspacecast void (i8*) addrspace(9)* %code to void (i8*)*
          call void %plain(i8* null)
          call addrspace(4) void %generic(i8* null)
          call void bitcast (void (i32*)* @g to void (i8*)*)(i8* null)
          ret void
        }
        declare void @g(i32*)";
    let expected = [
        "call spir_func void %code(ptr null)",
        "%1 = addrspacecast ptr addrspace(4) %generic to ptr",
        "call spir_func void %1(ptr null)",
        "call spir_func void @g(ptr null)",
        "ret void",
    ];
    assert_eq!(instructions(text), expected);
}

#[test]
fn a_build_reads_the_functions_that_have_symbols() {
    let text = r#"define void @unused() { ret void }
        define void @forced() "igc-force-stackcall" { ret void }
        define void @wanted() #0 { call void @forced() ret void }
        attributes #0 = { "referenced-indirectly" "visaStackCall" }"#;
    let module = parse_kernels(text).unwrap();
    let found: Vec<_> = module.functions.values().map(|each| (each.name.as_str(), each.attributes.calling)).collect();
    assert_eq!(found, [("wanted", xebec_ir::Calling::Indirect), ("forced", xebec_ir::Calling::Stack)]);
}

#[test]
fn a_frozen_value_is_made_from_nothing_undefined() {
    let body = "%part = insertelement <2 x i32> poison, i32 7, i32 0
        br label %next
        next:
        %any = phi i32 [undef, %0]
        %most = insertelement <2 x i32> %part, i32 %any, i32 0
        %result = freeze <2 x i32> %most";
    assert_eq!(evaluate(body, "<2 x i32>"), [0; 4]);
}

#[test]
fn a_spirv_fence_without_an_order_still_orders_accesses() {
    let text = "declare void @_Z21__spirv_MemoryBarrierii(i32, i32)
        define void @f() {
          call void @_Z21__spirv_MemoryBarrierii(i32 1, i32 512)
          ret void
        }";
    assert_eq!(instructions(text)[0], "call void @xebec.fence.device.acq_rel.global()");
}

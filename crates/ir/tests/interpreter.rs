//! The interpreter, on kernels whose results are worked out by hand.

use xebec_ir::interpreter::{Argument, Fault, Launch, SegmentImage, run};
use xebec_ir::{FunctionId, Id, Segment};

fn launch(text: &str, launch: &Launch, arguments: &mut [Argument]) -> Result<Vec<u32>, Fault> {
    let module = xebec_llvm::parse(text).unwrap_or_else(|error| panic!("{error}"));
    run(&module, module.kernels().next().unwrap().1, launch, arguments)?;
    Ok(arguments[0].to_words())
}

/// Each work-item runs `body`, which has `%id` and defines the `i32` `%result`.
fn results(globals: &str, body: &str, items: u32) -> Result<Vec<u32>, Fault> {
    let text = format!(
        "{globals}
        define spir_kernel void @k(ptr addrspace(1) %out) {{
        entry:
          %id = call i32 @xebec.global_id.x()
          {body}
          %mine = getelementptr i32, ptr addrspace(1) %out, i32 %id
          store i32 %result, ptr addrspace(1) %mine
          ret void
        }}"
    );
    let settings = Launch { step_limit: 100_000, ..Launch::new(&[items], &[4]) };
    launch(&text, &settings, &mut [Argument::words(&vec![0; items as usize])])
}

#[test]
fn phis_are_read_before_any_is_written() {
    let fibonacci = "
          br label %loop
        loop:
          %result = phi i32 [0, %entry], [%b, %loop]
          %b = phi i32 [1, %entry], [%sum, %loop]
          %i = phi i32 [0, %entry], [%next, %loop]
          %sum = add i32 %result, %b
          %next = add i32 %i, 1
          %more = icmp ult i32 %i, %id
          br i1 %more, label %loop, label %done
        done:";
    assert_eq!(results("", fibonacci, 8).unwrap(), [0, 1, 1, 2, 3, 5, 8, 13]);
}

#[test]
fn a_barrier_shows_each_group_its_own_local_memory() {
    let reverse = "
        %local = call i32 @xebec.local_id.x()
        %to = getelementptr i32, ptr addrspace(3) @shared, i32 %local
        store i32 %id, ptr addrspace(3) %to
        call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
        %other = sub i32 3, %local
        %from = getelementptr i32, ptr addrspace(3) @shared, i32 %other
        %result = load i32, ptr addrspace(3) %from";
    assert_eq!(results("@shared = addrspace(3) global [4 x i32] undef", reverse, 8).unwrap(), [3, 2, 1, 0, 7, 6, 5, 4]);
}

#[test]
fn atomics_give_the_old_value() {
    let count = "
        %old = atomicrmw add ptr addrspace(1) @counter, i32 10 monotonic
        %pair = cmpxchg ptr addrspace(1) @counter, i32 25, i32 100 monotonic monotonic
        %swapped = extractvalue {i32, i1} %pair, 1
        %result = select i1 %swapped, i32 1, i32 %old";
    assert_eq!(results("@counter = addrspace(1) global i32 5", count, 4).unwrap(), [5, 1, 100, 110]);
}

#[test]
fn a_generic_pointer_remembers_its_space() {
    let globals = "@shared = addrspace(3) global i32 undef
        @seven = addrspace(1) global i32 7
        @indirect = addrspace(2) constant ptr addrspace(1) @seven";
    let body = "
        %slot = alloca i32
        store i32 20, ptr %slot
        store i32 300, ptr addrspace(3) @shared
        %private = addrspacecast ptr %slot to ptr addrspace(4)
        %loaded = load ptr addrspace(1), ptr addrspace(2) @indirect
        %global = addrspacecast ptr addrspace(1) %loaded to ptr addrspace(4)
        %first = icmp eq i32 %id, 0
        %second = icmp eq i32 %id, 1
        %either = select i1 %first, ptr addrspace(4) %private, ptr addrspace(4) %global
        %any = select i1 %second, ptr addrspace(4) addrspacecast (ptr addrspace(3) @shared to ptr addrspace(4)), ptr addrspace(4) %either
        %value = load i32, ptr addrspace(4) %any
        %is_local = call i1 @xebec.in_space.local(ptr addrspace(4) %any)
        %mark = zext i1 %is_local to i32
        %result = add i32 %value, %mark";
    assert_eq!(results(globals, body, 3).unwrap(), [20, 301, 7]);
}

#[test]
fn a_callee_changes_only_its_own_copy_of_a_struct() {
    let callee = "
        define {i8, <2 x i16>} @change(ptr byval({i8, <2 x i16>}) %copy) {
          %whole = load {i8, <2 x i16>}, ptr %copy
          call void @llvm.memset.p0.i32(ptr %copy, i8 0, i32 8, i1 false)
          %changed = insertvalue {i8, <2 x i16>} %whole, i8 9, 0
          ret {i8, <2 x i16>} %changed
        }";
    let body = "
        %slot = alloca {i8, <2 x i16>}
        store {i8, <2 x i16>} {i8 1, <2 x i16> <i16 2, i16 3>}, ptr %slot
        %returned = call {i8, <2 x i16>} @change(ptr %slot)
        %vector = extractvalue {i8, <2 x i16>} %returned, 1
        %bits = bitcast <2 x i16> %vector to i32
        %kept = load i8, ptr %slot
        %wide = zext i8 %kept to i32
        %high = shl i32 %wide, 24
        %result = or i32 %bits, %high";
    assert_eq!(results(callee, body, 1).unwrap(), [0x0103_0002]);
}

#[test]
fn each_work_item_calls_its_own_function() {
    let functions = "@table = addrspace(2) constant [2 x ptr] [ptr @negate, ptr @factorial]
        define i32 @negate(i32 %x) {\n %y = sub i32 0, %x\n ret i32 %y\n }
        define i32 @factorial(i32 %x) {
          switch i32 %x, label %more [i32 0, label %done]
        more:
          %less = sub i32 %x, 1
          %below = call i32 @factorial(i32 %less)
          %product = mul i32 %below, %x
          ret i32 %product
        done:
          ret i32 1
        }";
    let body = "
        %index = and i32 %id, 1
        %place = getelementptr ptr, ptr addrspace(2) @table, i32 %index
        %target = load ptr, ptr addrspace(2) %place
        %result = call i32 %target(i32 %id)";
    assert_eq!(results(functions, body, 6).unwrap(), [0, 1, -2_i32 as u32, 6, -4_i32 as u32, 120]);
}

#[test]
fn restoring_the_stack_frees_only_later_arrays() {
    let body = "
        %length = add i32 %id, 1
        %kept = alloca i32, i32 %length
        %mark = call ptr @llvm.stacksave()
        %freed = alloca i32, i32 %length
        %last = getelementptr i32, ptr %kept, i32 %id
        store i32 %length, ptr %last
        call void @llvm.stackrestore(ptr %mark)
        %result = load i32, ptr %last";
    assert_eq!(results("", body, 3).unwrap(), [1, 2, 3]);
    let fault = results("", &body.replace("load i32, ptr %last", "load i32, ptr %freed"), 3).unwrap_err();
    assert!(fault.reason.contains("of a private object"), "{fault}");
}

#[test]
fn lowered_code_reaches_the_stack_by_global_addresses() {
    let text = r#"
        define i32 @add(i32 %low, i32 %high) "referenced-indirectly" "xebec-convention"="(8)->(4)" {
          %own_low = call i32 @xebec.stack_frame.low()
          %own_high = call i32 @xebec.stack_frame.high()
          %offset = call i32 @xebec.allocate.align16.i32(i32 4)
          %array = add i32 %own_low, %offset
          call void @xebec.store.flat.align4(i32 300, i32 %array, i32 %own_high)
          call void @xebec.store.flat.align4(i32 20, i32 %own_low, i32 %own_high)
          %x = call i32 @xebec.load.flat.align4(i32 %low, i32 %high)
          %y = call i32 @xebec.load.flat.align4(i32 %own_low, i32 %own_high)
          %z = call i32 @xebec.load.flat.align4(i32 %array, i32 %own_high)
          %part = add i32 %x, %y
          %sum = add i32 %part, %z
          ret i32 %sum
        }
        declare i32 @through(i32, i32, i32) "xebec-prototype" "xebec-convention"="(8)->(4)"
        define spir_kernel void @k(ptr addrspace(1) %out) {
          %low = call i32 @xebec.stack_frame.low()
          %high = call i32 @xebec.stack_frame.high()
          call void @xebec.store.flat.align4(i32 1, i32 %low, i32 %high)
          %address = call i32 @xebec.function_address.low(ptr @add)
          %target = call i32 @xebec.first_lane(i32 %address)
          %sum = call i32 @through(i32 %low, i32 %high, i32 %target)
          call void @xebec.store.buffer0.align4(i32 %sum, i32 0)
          ret void
        }"#;
    let mut settings = Launch::new(&[1], &[1]);
    let reason = |settings: &Launch| launch(text, settings, &mut [Argument::words(&[0])]).unwrap_err().reason;
    assert!(reason(&settings).contains("lowered for a stack"));
    (settings.lowered.uses_stack, settings.lowered.private_size) = (true, 4);
    assert!(reason(&settings).contains("object of 0 bytes"));
    settings.lowered.frame_sizes = vec![(FunctionId::new(0), 4)];
    assert_eq!(launch(text, &settings, &mut [Argument::words(&[0])]).unwrap(), [321]);
}

#[test]
fn a_broken_promise_gives_junk() {
    let body = "%result = add nsw i32 %id, 2147483647";
    assert_eq!(results("", body, 2).unwrap(), [0x7fff_ffff, 0xcdcd_cdcd]);
}

#[test]
fn the_last_group_may_be_smaller() {
    let body = "
        %size = call i32 @xebec.local_size.x()
        %groups = call i32 @xebec.num_groups.x()
        %result = mul i32 %size, %groups";
    assert_eq!(results("", body, 6).unwrap(), [8, 8, 8, 8, 4, 4]);
}

#[test]
fn lowered_code_reaches_every_surface() {
    let text = "
        define spir_kernel void @k(ptr addrspace(1) %whole, ptr addrspace(1) %part, i64 %n, ptr addrspace(3) %shared) {
          %low = call i32 @xebec.segment_address.constant.low()
          %high = call i32 @xebec.segment_address.constant.high()
          %pointer = call <2 x i32> @xebec.load.flat.align4(i32 %low, i32 %high)
          %pointer_low = extractelement <2 x i32> %pointer, i32 0
          %pointer_high = extractelement <2 x i32> %pointer, i32 1
          %global = call i32 @xebec.load.flat.align4(i32 %pointer_low, i32 %pointer_high)
          %upper = call i32 @xebec.argument.2.offset4()
          %offset = call i32 @xebec.argument.3.offset0()
          call void @xebec.store.local.align4(i32 %global, i32 %offset)
          call void @xebec.store.local.align4(i32 0, i32 4)
          call void @xebec.store.private.align4(i32 %upper, i32 4)
          %from_local = call i32 @xebec.load.local.align4(i32 %offset)
          %from_private = call i32 @xebec.load.private.align4(i32 4)
          %start = call i32 @xebec.buffer_offset.1()
          call void @xebec.store.buffer1.align4(i32 %from_local, i32 %start)
          call void @xebec.store.buffer1.align4(i32 %from_private, i32 0)
          ret void
        }";
    let mut settings = Launch::new(&[1], &[1]);
    (settings.lowered.local_size, settings.lowered.private_size) = (8, 8);
    settings.lowered.constant =
        SegmentImage { bytes: vec![0; 8], pointers: vec![(0, Segment::Global, 4)], ..Default::default() };
    settings.lowered.global.bytes = vec![1, 0, 0, 0, 42, 0, 0, 0];
    let mut arguments = [
        Argument::words(&[0; 3]),
        Argument::Within { buffer: 0, offset: 8 },
        Argument::Value((77_u64 << 32).to_le_bytes().to_vec()),
        Argument::Local(4),
    ];
    assert_eq!(launch(text, &settings, &mut arguments).unwrap(), [77, 0, 42]);
}

#[test]
fn faults_name_their_cause() {
    let globals = "@table = addrspace(2) constant [2 x i32] zeroinitializer
        declare i32 @missing()
        define i32 @endless() {\n %x = call i32 @endless()\n ret i32 %x\n }";
    let cases = [
        (
            "%p = getelementptr i32, ptr addrspace(2) @table, i32 %id\n %result = load i32, ptr addrspace(2) %p",
            "work-item [2, 0, 0]: it reads 4 bytes at offset 8 of a global object of 8 bytes",
        ),
        ("%result = load i32, ptr addrspace(1) null", "where there is no object"),
        ("%result = atomicrmw add ptr addrspace(2) @table, i32 1 monotonic", "it writes constant memory"),
        (
            "%p = getelementptr i8, ptr addrspace(1) %out, i32 1\n %result = load i32, ptr addrspace(1) %p",
            "not a multiple of 4",
        ),
        ("%result = call i32 @xebec.builtin.clz(i32 %id)", "the builtin `clz` must be expanded first"),
        ("%result = call i32 @missing()", "the function `missing` has no body"),
        ("%result = call i32 @endless()", "calls nest more than"),
        ("%p = inttoptr i32 %id to ptr\n %result = call i32 %p()", "where there is no function"),
        (
            "%p = select i1 true, ptr @endless, ptr null\n %result = call i32 %p(i32 1)",
            "it calls `endless` through a pointer of another signature",
        ),
        ("call void @llvm.stackrestore(ptr null)\n %result = add i32 0, 0", "a mark that this call did not save"),
        ("br label %spin\n spin: br label %spin\n after: %result = add i32 0, 0", "limit of 100000 steps"),
        (
            "%result = and i32 %id, 1\n switch i32 %result, label %after [i32 0, label %wait]
             wait: call void @xebec.barrier.workgroup.fence.workgroup.acq_rel()\n br label %after\n after:",
            "not all work-items reach the same barrier",
        ),
    ];
    for (body, expected) in cases {
        let fault = results(globals, body, 4).unwrap_err().to_string();
        assert!(fault.contains(expected), "{fault}");
    }
}

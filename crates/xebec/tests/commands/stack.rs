//! What OpenCL C cannot say: function pointers and variable-length arrays. And the size of the stack.

use xebec_isa::{File, TARGETS, TGL, Target};
use xebec_witness::{llvm, require};

use crate::folder::Folder;

const POINTERS: &str = include_str!("calls/pointers.ll");
const ARRAYS: &str = include_str!("calls/arrays.ll");
const DEEP: &str = include_str!("calls/deep.ll");

/// Leaves the last thread part empty at every width.
const ITEMS: u32 = 20;

fn from_text(text: &str) -> (Folder, &'static str) {
    let folder = Folder::new();
    folder.write("test.ll", text);
    (folder, "test.ll")
}

fn from_spirv(text: &str) -> (Folder, &'static str) {
    let folder = Folder::new();
    let extensions = "--spirv-ext=+SPV_INTEL_function_pointers,+SPV_INTEL_variable_length_array";
    folder.write("test.spv", llvm::text_to_spirv(text, &[extensions]).unwrap());
    (folder, "test.spv")
}

fn run_line(n: u32) -> String {
    format!("run test.zebin --kernel test --global {ITEMS} --local {ITEMS} --arg zeros:u32:{ITEMS} --arg u32:{n}")
}

/// Builds with `flags` for each target, and checks each work-item's result.
#[track_caller]
fn check(program: &(Folder, &str), flags: &str, n: u32, expected: impl Fn(u32) -> u32) {
    for target in TARGETS {
        check_on(target, program, flags, n, &expected);
    }
}

/// A target without SIMD8 takes SIMD32 in its place.
#[track_caller]
fn check_on(target: &Target, (folder, input): &(Folder, &str), flags: &str, n: u32, expected: impl Fn(u32) -> u32) {
    let width = if target.simd_widths.contains(&8) { "--simd 8" } else { "--simd 32" };
    let line = format!("build {input} --target {} {}", target.name, flags.replace("--simd 8", width));
    folder.succeed(&line);
    folder.succeed(&format!("{} --save 0=out.npy", run_line(n)));
    assert_eq!(folder.read_array::<u32>("out.npy").1, Vec::from_iter((0..ITEMS).map(expected)), "{line}");
}

fn check_pointers(program: &(Folder, &str)) {
    let expected = |id: u32| match [2 * 7, 7 * 7, 7 + id][id as usize % 3] {
        first if id % 3 == 1 => first,
        first if id % 2 == 1 => first.pow(4),
        first => first + 2 * id,
    };
    for flags in ["", "--simd 8 --calls stack", "--simd 16 --calls subroutine", "--calls inline --check-stack"] {
        check(program, flags, 7, expected);
    }
}

#[test]
fn lanes_call_different_functions_from_text() {
    check_pointers(&from_text(POINTERS));
}

#[test]
fn lanes_call_different_functions_from_spirv() {
    require!(Opt, LlvmSpirv);
    check_pointers(&from_spirv(POINTERS));
}

#[test]
fn a_call_through_a_pointer_cannot_be_simd32_on_fused_eus() {
    for target in ["dg2", "tgl"] {
        from_text(POINTERS).0.fail(&format!("build test.ll --simd 32 --target {target}"), 1, "SIMD32");
    }
}

/// The simulator does not show what these are for.
#[test]
fn fused_eus_pass_the_second_target_in_lanes_that_always_run() {
    for target in ["dg2", "tgl"] {
        let assembly = from_text(POINTERS).0.succeed(&format!("build test.ll --emit asm --target {target}"));
        let lines: Vec<Vec<&str>> = assembly.lines().map(|line| line.split_whitespace().collect()).collect();
        assert!(
            lines.iter().any(|line| line.contains(&"sr0.2<1>:ud") && line.contains(&"0xFFFF0000:ud")),
            "{assembly}"
        );
        let readers: Vec<_> = lines
            .iter()
            .filter(|line| line.iter().any(|word| word.starts_with("r124.0<0;1,0>:d") || *word == "r124.0"))
            .collect();
        assert!(
            !readers.is_empty() && readers.iter().all(|line| line[0] == "calla" || line.contains(&"(1|M16)")),
            "{assembly}"
        );
        assert!(
            !lines.iter().any(|line| line.contains(&"r127.0<1>:ud") && line.contains(&"r124.0<0;1,0>:ud")),
            "{assembly}"
        );
    }
}

/// An EU with no lane on runs its partner's callee while it holds arguments or results of its own.
#[test]
fn on_tgl_a_function_writes_arguments_only_in_lanes_that_are_on() {
    let definitions = "@pointer = addrspace(1) global ptr @allocates
        define i32 @allocates(i32 %x) {
          %array = alloca i32, i32 %x
          store volatile i32 %x, ptr %array
          fence seq_cst
          %f = load volatile ptr, ptr addrspace(1) @pointer
          %result = call i32 %f(i32 %x)
          ret i32 %result
        }";
    let (folder, _) =
        around(definitions, "%f = load volatile ptr, ptr addrspace(1) @pointer\n%result = call i32 %f(i32 %id)");
    folder.succeed("build test.ll --target tgl");
    let binary = xebec_zebin::Program::read(&folder.read("test.zebin")).unwrap();
    let code = &binary.kernels.iter().find(|kernel| kernel.name == xebec_zebin::SHARED_FUNCTIONS_KERNEL).unwrap().code;
    let writes_arguments = |instruction: &xebec_isa::Instruction| {
        let footprint = instruction.footprint(&TGL);
        let spans = footprint.writes().iter().filter(|span| span.file == File::General);
        spans.flat_map(|span| span.registers(&TGL)).any(|register| (26..38).contains(&register))
    };
    let writers: Vec<_> =
        xebec_isa::decode_all(code, &TGL).flat_map(|(_, each)| each).filter(writes_arguments).collect();
    assert!(!writers.is_empty() && writers.iter().all(|each| !each.no_mask), "{}", xebec_isa::disassemble(code, &TGL));
}

/// The rounds would fill the stack if each did not free its array.
fn check_arrays(program: &(Folder, &str)) {
    let expected = |id: u32| 1000 + id + (0..100).map(|round| round + (id + round) % 5).sum::<u32>();
    for flags in ["--simd 8 --calls stack", "--simd 16 --calls subroutine --check-stack", "--simd 32 --calls inline"] {
        check(program, &format!("{flags} --stack-size 1024"), 100, expected);
    }
}

#[test]
fn arrays_have_a_length_for_each_lane_from_text() {
    check_arrays(&from_text(ARRAYS));
}

#[test]
fn arrays_have_a_length_for_each_lane_from_spirv() {
    require!(Opt, LlvmSpirv);
    check_arrays(&from_spirv(ARRAYS));
}

#[test]
fn an_array_that_outgrows_the_stack_is_reported() {
    let (folder, _) = from_text(&ARRAYS.replace("%length = add i32 %id, 1", "%length = add i32 %id, 1000"));
    for (target, flags) in TARGETS.iter().flat_map(|target| ["", "--check-stack"].map(|flags| (target.name, flags))) {
        folder.succeed(&format!("build test.ll --target {target} --stack-size 1024 {flags}"));
        folder.fail(&run_line(1), 1, "stack overflow");
    }
}

#[test]
fn recursion_needs_a_stack_that_is_large_enough() {
    let program = from_text(DEEP);
    let triangle = |n: u32| move |id: u32| (n + id) * (n + id + 1) / 2;
    check(&program, "", 1, triangle(1));
    // Only checked code stops by itself. The simulator reports the other overflow.
    for (flags, words) in [("", "stack overflow"), ("--check-stack", "the code's check")] {
        check(&program, &format!("--stack-size 65536 {flags}"), 200, triangle(200));
        for target in TARGETS {
            check_on(target, &program, &format!("--stack-size 8192 {flags}"), 2, triangle(2));
            program.0.fail(&run_line(200), 1, words);
        }
    }
}

/// A kernel that stores the `%result` of `body`, which may use `%id` and `%n`.
fn around(definitions: &str, body: &str) -> (Folder, &'static str) {
    from_text(&format!(
        "declare i64 @_Z13get_global_idj(i32)
        {definitions}
        define spir_kernel void @test(ptr addrspace(1) %out, i32 %n) {{
          %wide = call i64 @_Z13get_global_idj(i32 0)
          %id = trunc i64 %wide to i32
          %own = getelementptr i32, ptr addrspace(1) %out, i64 %wide
          {body}
          store i32 %result, ptr addrspace(1) %own
          ret void
        }}"
    ))
}

/// A function that adds `addend`, through a variable of this type.
fn adder(name: &str, variable: &str, addend: u32) -> String {
    format!(
        "define i32 @{name}(i32 %x) noinline {{
          %variable = alloca {variable}
          store volatile i32 %x, ptr %variable
          %back = load volatile i32, ptr %variable
          %sum = add i32 %back, {addend}
          ret i32 %sum
        }}
        "
    )
}

#[test]
fn a_constant_table_of_numbered_functions_is_read_at_a_constant_index() {
    let table = "@table = addrspace(2) constant [2 x ptr] [ptr @0, ptr @1]\n";
    let body = "%f = load ptr, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @table, i64 8)
        %result = call i32 %f(i32 %id)";
    check(&around(&[table, &adder("0", "i32", 1), &adder("1", "i32", 2)].concat(), body), "", 0, |id| id + 2);
}

#[test]
fn the_frame_of_a_function_behind_a_pointer_is_counted() {
    let definitions = format!("@pointer = addrspace(1) global ptr @large\n{}", adder("large", "[3000 x i32]", 5));
    let body = "%f = load volatile ptr, ptr addrspace(1) @pointer\n%result = call i32 %f(i32 %id)";
    check(&around(&definitions, body), "--check-stack", 0, |id| id + 5);
}

#[test]
fn a_variable_can_hold_the_address_of_a_kernel() {
    let definitions = "@pointer = addrspace(1) global ptr @other
        define spir_kernel void @other(ptr addrspace(1) %to, i32 %x) {
          store i32 %x, ptr addrspace(1) %to
          ret void
        }";
    let body = "%f = load volatile ptr, ptr addrspace(1) @pointer
        call spir_kernel void %f(ptr addrspace(1) %own, i32 %id)
        %result = load volatile i32, ptr addrspace(1) %own";
    check(&around(definitions, body), "", 0, |id| id);
}

#[test]
fn a_subroutine_may_have_a_variable_with_a_huge_alignment() {
    let body = "%variable = alloca i32, align 32768
        store volatile i32 %id, ptr %variable
        %result = call i32 @aligned(i32 %id)";
    check(&around(&adder("aligned", "i32, align 32768", 3), body), "", 0, |id| id + 3);
}

#[test]
fn the_size_of_an_array_does_not_wrap() {
    let body = "%one = zext i32 %n to i64
        %count = shl i64 1, %one
        %array = alloca i32, i64 %count
        store volatile i32 %id, ptr %array
        %result = load volatile i32, ptr %array";
    let program = around("", body);
    check(&program, "--check-stack", 3, |id| id);
    [26, 38, 62].into_iter().for_each(|bits| program.0.fail(&run_line(bits), 1, "the code's check"));
}

#[test]
fn structs_that_are_returned_must_have_one_size_in_all_files() {
    let declared = "declare void @make(ptr sret({ i32, i32 }))";
    let body = "%to = alloca { i32, i32 }\ncall void @make(ptr sret({ i32, i32 }) %to)\n%result = load i32, ptr %to";
    let (folder, _) = around(declared, body);
    folder.write("make.ll", "define void @make(ptr sret([40 x i32]) %to) {\nret void\n}");
    folder.fail("build test.ll make.ll -o test.zebin", 1, "160 bytes");
}

#[test]
fn a_stack_function_knows_its_global_id_in_a_smaller_last_group() {
    let definition = "define i32 @where() \"visaStackCall\" {
          %wide = call i64 @_Z13get_global_idj(i32 0)
          %id = trunc i64 %wide to i32
          ret i32 %id
        }";
    let (folder, _) = around(definition, "%result = call i32 @where()");
    for target in TARGETS {
        folder.succeed(&format!("build test.ll --target {}", target.name));
        let mut memory = xebec_sim::Memory::new();
        let binary = xebec_zebin::Program::read(&folder.read("test.zebin")).unwrap();
        let program = xebec_sim::Program::load(&binary, &mut memory).unwrap();
        let out = memory.create(4 * 20).unwrap();
        let arguments = vec![xebec_sim::Argument::Buffer(out), xebec_sim::Argument::Value(vec![0; 4])];
        let mut launch = xebec_sim::Launch::new("test", &[20], arguments).with_local_size(&[8]);
        launch.options.non_uniform_groups = true;
        program.run(&memory, &launch).unwrap();
        assert_eq!(memory.read(out), Vec::from_iter((0..20).flat_map(u32::to_le_bytes)));
    }
}

#[test]
fn another_kernels_function_pointer_costs_a_plain_kernel_nothing() {
    let code = |definitions: &str| {
        let (folder, _) = around(definitions, "%result = add i32 %id, 1");
        folder.succeed("build test.ll");
        xebec_zebin::Program::read(&folder.read("test.zebin")).unwrap().kernel("test").unwrap().code.clone()
    };
    let other = "define spir_kernel void @other(ptr addrspace(1) %to) {
          store ptr @target, ptr addrspace(1) %to
          ret void
        }\n";
    assert_eq!(code(&[other, &adder("target", "i32", 1)].concat()), code(""));
}

#[test]
fn a_cycle_longer_than_the_stack_can_be_entered() {
    const LENGTH: u32 = 2500;
    let link = |index: u32| {
        format!(
            "define i32 @link{index}(i32 %left) noinline {{
              %ends = icmp eq i32 %left, 0
              br i1 %ends, label %end, label %on
            on:
              %less = sub i32 %left, 1
              %rest = call i32 @link{}(i32 %less)
              %sum = add i32 %rest, %left
              ret i32 %sum
            end:
              ret i32 0
            }}\n",
            (index + 1) % LENGTH
        )
    };
    check_on(
        TARGETS[0],
        &around(&String::from_iter((0..LENGTH).map(link)), "%result = call i32 @link0(i32 %n)"),
        "",
        4,
        |_| 10,
    );
}

#[test]
fn local_variables_behind_a_pointer_are_not_placed_by_one_pass_alone() {
    let definitions = "@shared = addrspace(3) global i32 undef
        @pointer = addrspace(1) global ptr @reads
        define i32 @reads() {
          %word = load i32, ptr addrspace(3) @shared
          ret i32 %word
        }";
    let (folder, _) = around(definitions, "%f = load ptr, ptr addrspace(1) @pointer\n%result = call i32 %f()");
    folder.fail("opt test.ll --pass place-local-memory", 1, "only the whole pipeline");
}

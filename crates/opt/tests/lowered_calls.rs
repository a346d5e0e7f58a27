//! Calls that stay: the lowered group computes what the source does, has IGC's signatures, and shares its callees.

use std::sync::Arc;

use xebec_ir::interpreter::{self, Argument, Launch, Lowered, SegmentImage};
use xebec_ir::{Function, Module, Op};
use xebec_opt::{CallPolicy, Capabilities, LoweredKernel, Optimizer, Options, SegmentData, Settings};

const VALUES: &str = include_str!("programs/values.ll");
const MEMORY: &str = include_str!("programs/memory.ll");
const STACK: &str = include_str!("programs/stack.ll");
const POINTERS: &str = include_str!("programs/pointers.ll");

fn parse(text: &str) -> Module {
    let module = xebec_llvm::parse(text).unwrap_or_else(|error| panic!("{error}"));
    xebec_ir::verify(&module).unwrap();
    module
}

fn settings(calls: CallPolicy) -> Settings {
    let capabilities = Capabilities {
        local_memory: 65536,
        buffer_surfaces: 64,
        fused_calls: true,
        has_doubles: false,
        adds_floats_atomically: true,
    };
    Settings { options: Options { calls, ..Options::default() }, verify: true, ..Settings::new(capabilities) }
}

fn lower(text: &str, calls: CallPolicy) -> (Optimizer, Vec<LoweredKernel>) {
    let optimizer = Optimizer::new(parse(text), settings(calls)).unwrap();
    let kernels = optimizer.module().kernels().map(|(id, _)| optimizer.lower(id).unwrap()).collect();
    (optimizer, kernels)
}

fn run(module: &Module, kernel: &Function, lowered: Lowered, items: u32, number: u32) -> Vec<u32> {
    let input: Vec<u32> = (1..=32_u32).map(|index| index.wrapping_mul(0x9e37_39b9)).collect();
    let mut arguments =
        [Argument::words(&[0; 80]), Argument::words(&input), Argument::Value(number.to_le_bytes().to_vec())];
    let launch = Launch { lowered, ..Launch::new(&[items], &[items]) };
    interpreter::run(module, kernel, &launch, &mut arguments).unwrap_or_else(|fault| panic!("{fault}"));
    arguments[0].to_words()
}

fn assert_same_results(text: &str, items: u32) {
    let mut source = parse(text);
    xebec_opt::make_interpretable(&mut source).unwrap();
    let printed =
        |policy| xebec_llvm::print(&xebec_opt::run_passes(parse(text), &["default"], settings(policy)).unwrap());
    // Text that is lowered already keeps its calls, whatever the policy.
    for (text, policy) in [
        (text.to_owned(), CallPolicy::Subroutine),
        (text.to_owned(), CallPolicy::Stack),
        (printed(CallPolicy::Subroutine), CallPolicy::Stack),
        (printed(CallPolicy::Stack), CallPolicy::Inline),
    ] {
        let (optimizer, kernels) = lower(&text, policy);
        let (kernel, indirect) = (&kernels[0], optimizer.lower_indirect().unwrap());
        let callees = || kernel.callees.iter().chain(&indirect.functions);
        assert!(callees().count() > 1);
        let mut module = optimizer.module().clone();
        callees().for_each(|callee| module.functions[callee.id] = callee.function.clone());
        let image = |data: &SegmentData| SegmentImage {
            bytes: data.bytes.clone(),
            pointers: data.relocations.iter().map(|pointer| (pointer.offset, pointer.target, pointer.addend)).collect(),
            function_pointers: data.function_pointers.clone(),
        };
        let lowered = Lowered {
            local_size: kernel.local_size,
            private_size: kernel.private_size,
            constant: image(&optimizer.segments().constant),
            global: image(&optimizer.segments().global),
            uses_stack: kernel.uses_stack,
            frame_sizes: callees().map(|callee| (callee.id, callee.private_size)).collect(),
        };
        for number in 0..4 {
            let expected = run(&source, source.kernels().next().unwrap().1, Lowered::default(), items, number);
            assert_eq!(
                run(&module, &kernel.function, lowered.clone(), items, number),
                expected,
                "{policy:?}, {number}"
            );
        }
    }
}

#[test]
fn every_kind_of_value_crosses_a_call() {
    assert_same_results(VALUES, 1);
}

#[test]
fn callees_reach_every_kind_of_memory() {
    assert_same_results(MEMORY, 4);
    // Asking for the space makes pointers into the stack carry their tag.
    let asking = "%is.private = call i1 @xebec.in_space.private(ptr addrspace(4) %p)
                  %mark = select i1 %is.private, i32 4096, i32 0
                  %marked = xor i32 %x, %mark
                  ret i32 %marked";
    assert_same_results(&MEMORY.replace("ret i32 %x", asking), 4);
}

#[test]
fn frames_and_arrays_on_the_stack_keep_apart() {
    assert_same_results(STACK, 1);
}

#[test]
fn each_lane_calls_its_own_target() {
    assert_same_results(POINTERS, 4);
    let (_, kernels) = lower(POINTERS, CallPolicy::Automatic);
    let function = &kernels[0].function;
    // The second call's target is uniform.
    assert_eq!(function.instructions().filter(|&value| function[value].op == Op::FirstLane).count(), 1);
    assert_eq!(kernels[0].local_size, 32);
}

#[test]
fn stack_functions_have_the_signatures_that_igc_gives_them() {
    let (_, kernels) = lower(VALUES, CallPolicy::Stack);
    let signature = |name: &str| {
        let callee = kernels[0].callees.iter().find(|callee| callee.function.name == name).unwrap();
        let convention = callee.function.attributes.convention.as_ref().unwrap();
        format!("{:?} -> {:?}", convention.parameters, convention.result)
    };
    assert_eq!(signature("odd"), "[[1], [4], [2], [1, 1, 1], [8]] -> [1]");
    assert_eq!(signature("swap"), "[[4, 2]] -> [4, 2]");
    assert_eq!(signature("bump"), "[[8], [8], [4]] -> [8]");
    assert_eq!(signature("by.value"), "[[8], [8], [8]] -> [8]");
}

#[test]
fn kernels_share_a_callee_unless_their_memory_differs() {
    let kernel = |name: &str, bytes: u32| {
        format!(
            "define spir_kernel void @{name}(i32 %n) {{
               %array = alloca [{bytes} x i8]
               call void @fill(ptr %array, i32 %n)
               ret void
             }}\n"
        )
    };
    let callee = "define void @fill(ptr %array, i32 %n) noinline {
                    %p = getelementptr i8, ptr %array, i32 %n
                    store volatile i8 1, ptr %p
                    ret void
                  }\n";
    let text = [callee.to_owned(), kernel("a", 16), kernel("b", 64), kernel("large", 8192)].concat();
    let (_, kernels) = lower(&text, CallPolicy::Subroutine);
    assert_eq!(kernels.iter().map(|kernel| kernel.uses_stack).collect::<Vec<_>>(), [false, false, true]);
    assert!(Arc::ptr_eq(&kernels[0].callees[0], &kernels[1].callees[0]));
    assert!(kernels[2].callees[0].uses_stack);
}

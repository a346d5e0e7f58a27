//! Calls of every kind, as LLVM's translator writes them.

use xebec_ir::{Calling, Inlining, Linkage, Module};
use xebec_witness::{llvm, require};

use crate::assembly::{Text, read, run};

const EXTENSIONS: &str = "--spirv-ext=+SPV_INTEL_function_pointers,+SPV_INTEL_variable_length_array,+SPV_KHR_linkonce_odr,+SPV_INTEL_optnone";

fn translate(text: &str) -> Module {
    read(&llvm::text_to_spirv(&format!("target triple = \"spir64\"\n{text}"), &[EXTENSIONS]).unwrap())
}

#[test]
fn pointers_in_code_and_in_tables() {
    require!(LlvmSpirv, Opt);
    let module = translate(
        "@table = internal addrspace(2) constant [2 x i32 (i32)*] [i32 (i32)* @twice, i32 (i32)* @square]
        define internal spir_func i32 @twice(i32 %x) { %y = add i32 %x, %x  ret i32 %y }
        define internal spir_func i32 @square(i32 %x) { %y = mul i32 %x, %x  ret i32 %y }
        define internal spir_func i32 @next(i32 %x) { %y = add i32 %x, 1  ret i32 %y }
        define spir_func i32 @unused(i32 %x) { ret i32 %x }
        define spir_kernel void @k(i32 addrspace(1)* %out) {
          %zero = load i32, i32 addrspace(1)* %out
          %one = add i32 %zero, 1
          %entry = getelementptr [2 x i32 (i32)*], [2 x i32 (i32)*] addrspace(2)* @table, i32 0, i32 %one
          %first = load i32 (i32)*, i32 (i32)* addrspace(2)* %entry
          %a = call spir_func i32 %first(i32 7)
          %is_zero = icmp eq i32 %zero, 0
          %second = select i1 %is_zero, i32 (i32)* @next, i32 (i32)* @twice
          %b = call spir_func i32 %second(i32 %a)
          store i32 %b, i32 addrspace(1)* %out
          ret void
        }",
    );
    assert_eq!(run(&module, 1), [50]);
    let mut names: Vec<&str> = module.functions.values().map(|function| function.name.as_str()).collect();
    names.sort_unstable();
    assert_eq!(names, ["k", "next", "prototype.0", "square", "twice"]);
}

#[test]
fn structs_through_a_pointer_are_copied() {
    require!(LlvmSpirv, Opt);
    let module = translate(
        "%s = type { i32, i32 }
        define internal spir_func void @bump(%s* sret(%s) %result, %s* byval(%s) %copy) {
          %from = bitcast %s* %copy to i32*
          %to = bitcast %s* %result to i32*
          %old = load i32, i32* %from
          store i32 %old, i32* %to
          store i32 1000, i32* %from
          ret void
        }
        define spir_kernel void @k(i32 addrspace(1)* %out) {
          %given = alloca %s
          %got = alloca %s
          %slot = alloca void (%s*, %s*)*
          store %s { i32 21, i32 0 }, %s* %given
          store void (%s*, %s*)* @bump, void (%s*, %s*)** %slot
          %f = load void (%s*, %s*)*, void (%s*, %s*)** %slot
          call spir_func void %f(%s* sret(%s) %got, %s* byval(%s) %given)
          %p = bitcast %s* %given to i32*
          %q = bitcast %s* %got to i32*
          %x = load i32, i32* %p
          %y = load i32, i32* %q
          %sum = add i32 %x, %y
          store i32 %sum, i32 addrspace(1)* %out
          ret void
        }",
    );
    assert_eq!(run(&module, 1), [42]);
    for function in module.functions.values().filter(|function| function.kernel.is_none()) {
        let (returned, copied) = (function.parameters[0].returned, function.parameters[1].by_value.unwrap().ty);
        assert!(returned.is_some() && returned == copied, "{}", function.name);
    }
}

#[test]
fn recursion_with_a_variable_length_array() {
    require!(LlvmSpirv, Opt);
    let module = translate(
        "declare i8* @llvm.stacksave()
        declare void @llvm.stackrestore(i8*)
        define internal spir_func i32 @sum(i32 %n) {
          %done = icmp eq i32 %n, 0
          br i1 %done, label %end, label %more
        more:
          %mark = call i8* @llvm.stacksave()
          %array = alloca i32, i32 %n, align 4
          %less = sub i32 %n, 1
          %last = getelementptr i32, i32* %array, i32 %less
          store i32 %n, i32* %last
          %rest = call spir_func i32 @sum(i32 %less)
          %own = load i32, i32* %last
          call void @llvm.stackrestore(i8* %mark)
          %total = add i32 %own, %rest
          ret i32 %total
        end:
          ret i32 0
        }
        define spir_kernel void @k(i32 addrspace(1)* %out) {
          %x = call spir_func i32 @sum(i32 10)
          store i32 %x, i32 addrspace(1)* %out
          ret void
        }",
    );
    assert_eq!(run(&module, 1), [55]);
}

#[test]
fn a_kernel_calls_a_kernel() {
    require!(Clang, LlvmSpirv, Opt);
    let source = "kernel void inner(global int *out, int x);
        kernel void outer(global int *out) { inner(out, 3); inner(out, 4); }
        kernel void inner(global int *out, int x) { *out += x; }";
    let module = read(&llvm::source_to_spirv(source, &["-O0"]).unwrap());
    assert_eq!((run(&module, 1), module.kernels().count()), (vec![7], 2));
}

#[test]
fn linkage_and_symbols_are_kept() {
    require!(LlvmSpirv, Opt);
    let module = translate(
        r#"define linkonce_odr spir_func void @once() noinline optnone { ret void }
        define spir_func void @wanted() noinline "referenced-indirectly" { call spir_func void @once()  ret void }"#,
    );
    let found: Vec<_> = module
        .functions
        .values()
        .map(|each| (each.attributes.linkage, each.attributes.calling, each.inlining))
        .collect();
    let expected = [
        (Linkage::External, Calling::Indirect, Inlining::Never),
        (Linkage::Once, Calling::Unspecified, Inlining::Unspecified),
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_function_can_ask_for_the_stack() {
    require!(SpirvAs);
    let text = Text {
        annotations: "OpDecorate %helper StackCallINTEL",
        body: "%nothing = OpFunctionCall %void %helper %out\nOpStore %out %c1",
        functions: "%helper = OpFunction %void None %signature\n%p = OpFunctionParameter %global\n%l = OpLabel
            OpReturn\nOpFunctionEnd",
        ..Text::default()
    };
    let module = read(&text.bytes());
    assert_eq!(module.functions.values().last().unwrap().attributes.calling, Calling::Stack);
}

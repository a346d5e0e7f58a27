//! Addresses in buffers too large for the interpreter to hold: the kernels store the distance from base to address.

use xebec_ir::Module;
use xebec_ir::interpreter::{self, Argument, Launch};
use xebec_opt::{Capabilities, Options, Settings};

fn lowered(text: &str, options: Options) -> Module {
    let settings = Settings {
        options,
        ..Settings::new(Capabilities {
            local_memory: 65536,
            buffer_surfaces: 64,
            fused_calls: true,
            has_doubles: false,
            adds_floats_atomically: true,
        })
    };
    xebec_opt::run_passes(xebec_llvm::parse(text).unwrap(), &["lower-addresses"], settings).unwrap()
}

/// How far `p[%index]` is from `p`, an array of dwords, and whether 32 bits were used for that.
fn distance(index: &str, x: i64, options: Options) -> (i64, bool) {
    let text = format!(
        "define spir_kernel void @k(ptr addrspace(1) %p, i64 %x) {{
           {index}
           %at = getelementptr inbounds i32, ptr addrspace(1) %p, i64 %index
           %end = ptrtoint ptr addrspace(1) %at to i64
           %start = ptrtoint ptr addrspace(1) %p to i64
           %distance = sub i64 %end, %start
           store i64 %distance, ptr addrspace(1) %p
           ret void
         }}"
    );
    let module = lowered(&text, options);
    let kernel = module.kernels().next().unwrap().1;
    let mut arguments = [Argument::words(&[0, 0]), Argument::Value(x.to_le_bytes().to_vec())];
    interpreter::run(&module, kernel, &Launch::new(&[1], &[1]), &mut arguments).unwrap();
    let words = arguments[0].to_words();
    (i64::from(words[0]) | i64::from(words[1]) << 32, xebec_llvm::print_function(&module, kernel).contains("shl i32"))
}

const FORWARD: &str = "%index = lshr i64 %x, 1";

#[test]
fn an_offset_between_2_and_4_gb_stays_positive() {
    assert_eq!(distance(FORWARD, 3 << 29, Options::default()), (3 << 30, true));
}

#[test]
fn large_buffers_get_wide_offsets_whatever_else_is_promised() {
    for small_buffers in [false, true] {
        let options = Options { large_buffers: true, small_buffers, ..Options::default() };
        assert_eq!(distance(FORWARD, 5 << 29, options), (5 << 30, false));
    }
}

#[test]
fn only_small_buffers_get_signed_offsets() {
    let index = "%index = add i64 %x, 3";
    assert_eq!(distance(index, -5, Options { small_buffers: true, ..Options::default() }), (-8, true));
    assert_eq!(distance(index, 3 << 28, Options::default()), ((3 << 30) + 12, false));
}

#[test]
fn a_constant_does_not_leave_a_narrow_offset_that_needs_it() {
    // Without the 8, the offset is just below -2 GB.
    let small = Options { small_buffers: true, ..Options::default() };
    assert_eq!(distance("%index = add nsw i64 %x, 8", -(1 << 29) - 4, small), (16 - (1 << 31), true));
}

#[test]
fn a_deep_chain_of_shared_operands_is_narrowed_once() {
    let mut text = "define void @f(ptr addrspace(3) %p, i64 %x0) {\n".to_owned();
    for level in 1..=1000 {
        let last = level - 1;
        text += &format!(
            "%x{level} = mul i64 %x{last}, %x{last}
             %p{level} = getelementptr i8, ptr addrspace(3) %p, i64 %x{level}
             store i8 0, ptr addrspace(3) %p{level}\n"
        );
    }
    let printed = xebec_llvm::print(&lowered(&(text + "ret void\n}"), Options::default()));
    assert_eq!(printed.matches("mul i32").count(), 1000);
}

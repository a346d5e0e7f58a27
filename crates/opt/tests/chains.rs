//! Chains and rematerialisation on shared operands, where a walk along every path would never end.

use xebec_opt::{Capabilities, Chains, Settings};

const DEPTH: usize = 5_000;

/// Each level reads the one before along two paths.
fn ladder(mark: &str) -> xebec_ir::Module {
    let mut text = String::from("define void @ladder(ptr addrspace(1) %p, i32 %v0) {\n");
    text += "  %early = getelementptr i8, ptr addrspace(1) %p, i32 8\n";
    for level in 1..=DEPTH {
        let before = level - 1;
        text += &format!("  %a{level} = add i32 %v{before}, 1{mark}\n  %b{level} = shl i32 %v{before}, 1{mark}\n");
        text += &format!("  %v{level} = xor i32 %a{level}, %b{level}{mark}\n");
    }
    text += &format!("  %q = getelementptr i8, ptr addrspace(1) %p, i32 %v{DEPTH}\n");
    text += "  store i8 0, ptr addrspace(1) %early\n  store i8 1, ptr addrspace(1) %q\n  ret void\n}\n";
    xebec_llvm::parse(&text).unwrap()
}

fn chain_lengths(module: &xebec_ir::Module) -> Vec<usize> {
    let chains = Chains::new(module.functions.values().next().unwrap());
    chains.chains.values().map(|chain| chain.instructions.len()).collect()
}

#[test]
fn a_chain_takes_each_shared_copy_once() {
    assert_eq!(chain_lengths(&ladder(", !remat !{}")), [1, 3 * DEPTH + 1]);
}

#[test]
fn a_chain_ends_at_a_shared_value_that_is_no_copy() {
    assert_eq!(chain_lengths(&ladder("")), [1, 4]);
}

#[test]
fn copies_of_shared_operands_are_bounded() {
    let mut settings = Settings::new(Capabilities {
        local_memory: 0,
        buffer_surfaces: 0,
        fused_calls: true,
        has_doubles: false,
        adds_floats_atomically: true,
    });
    settings.registers.count = 1;
    let after = xebec_opt::run_passes(ladder(""), &["rematerialize"], settings).unwrap();
    // The early address moves down. The ladder is too deep to copy.
    assert_eq!(xebec_llvm::print(&after).matches("remat").count(), 1);
    assert_eq!(after.functions.values().next().unwrap().instruction_count(), 3 * DEPTH + 4);
}

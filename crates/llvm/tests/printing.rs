//! The text that we print. `every_opcode.ll` and `calls.ll` also stand for the text that users have stored: add to them,
//! but change nothing in them.

use xebec_llvm::{parse, print};

const EVERY_OPCODE: &str = include_str!("every_opcode.ll");
const CALLS: &str = include_str!("calls.ll");

#[test]
fn every_opcode_prints_as_it_was_read() {
    assert_eq!(print(&parse(EVERY_OPCODE).unwrap()), EVERY_OPCODE);
    assert_eq!(print(&parse(CALLS).unwrap()), CALLS);
}

#[test]
fn llvm_accepts_every_opcode() {
    xebec_witness::require!(Opt);
    xebec_witness::llvm::verify(EVERY_OPCODE).unwrap();
    xebec_witness::llvm::verify(CALLS).unwrap();
}

#[test]
fn calls_of_one_signature_share_a_prototype() {
    let module = parse(CALLS).unwrap();
    let prototypes = module.functions.values().filter(|each| each.attributes.calling == xebec_ir::Calling::Prototype);
    assert_eq!(prototypes.map(|each| each.parameters.len()).collect::<Vec<_>>(), [2, 3, 2]);
}

#[test]
fn a_parameter_keeps_its_qualifiers() {
    let qualifiers = r#"!kernel_arg_type_qual !{!"restrict volatile", !""}"#;
    let text = format!("define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {qualifiers} {{\n ret void\n}}");
    assert!(print(&parse(&text).unwrap()).contains(qualifiers));
}

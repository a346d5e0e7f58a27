//! The text that we print. `every_opcode.ll` also stands for the text that users have stored: add to it, but change
//! nothing in it.

use xebec_llvm::{parse, print};

const EVERY_OPCODE: &str = include_str!("every_opcode.ll");

#[test]
fn every_opcode_prints_as_it_was_read() {
    assert_eq!(print(&parse(EVERY_OPCODE).unwrap()), EVERY_OPCODE);
}

#[test]
fn llvm_accepts_every_opcode() {
    xebec_witness::require!(Opt);
    xebec_witness::llvm::verify(EVERY_OPCODE).unwrap();
}

//! What printed analyses call blocks and instructions.

use xebec_ir::{Block, Function, Id, Op, Value};

/// Its name, or else its number.
pub fn block_label(function: &Function, block: Block) -> String {
    function.names.blocks.get(&block).cloned().unwrap_or_else(|| block.index().to_string())
}

/// Its name, or else its place in its block, from 0, and its kind.
pub fn instruction_label(function: &Function, value: Value, place: usize) -> String {
    if let Some(name) = function.names.values.get(&value) {
        return format!("%{name}");
    }
    let kind = match function[value].op {
        Op::Binary(op) => format!("{op:?}"),
        Op::Unary(op) => format!("{op:?}"),
        op => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    format!("#{place} {}", kind.to_lowercase())
}

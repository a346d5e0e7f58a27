//! OpenCL's library, written against the IR builder.
//!
//! Both stages take one instruction at a time, inside [`Function::rewrite`](xebec_ir::Function::rewrite).
//! [`expand_early`] opens up what the optimiser should see through. [`LateExpander`] writes out the long sequences once
//! constants have been folded.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod query;

use xebec_ir::{Builder, Op, Refusal, Rewrite, Value};

/// The user's choices. Fast-math choices are the instructions' flags.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// `-cl-fp32-correctly-rounded-divide-sqrt`.
    pub correctly_rounded_divide_sqrt: bool,
}

/// Expands a thin builtin or a derived query, on scalars or vectors, without adding blocks.
///
/// Each builtin that stays is pure and works element by element, on operands as long as its result.
pub fn expand_early(builder: &mut Builder, value: Value) -> Result<Rewrite, Refusal> {
    Ok(match builder.function[value].op {
        Op::Query(query) => query::expand(builder, query).map_or(Rewrite::Keep, Rewrite::Replace),
        _ => Rewrite::Keep,
    })
}

/// Expands the remaining builtins, and the arithmetic that the code generator lacks. Use one for each function.
#[derive(Debug)]
pub struct LateExpander {
    /// The user's choices.
    pub options: Options,
}

impl LateExpander {
    /// An expander for one sweep over one function.
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// Expands one scalar instruction, perhaps into several blocks. The result may hold 64-bit integer arithmetic.
    pub fn expand(&mut self, builder: &mut Builder, value: Value) -> Result<Rewrite, Refusal> {
        match builder.function[value].op {
            Op::Builtin(builtin) => {
                Err(Refusal::new(builder.function, builder.position, format!("`{}` is not supported", builtin.name())))
            }
            _ => expand_early(builder, value),
        }
    }
}

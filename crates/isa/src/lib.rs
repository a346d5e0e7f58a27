//! The instruction set of Intel's Xe GPUs.
//!
//! An [`Instruction`] is one plain record, shared by the code generator and the simulator. A [`Target`] says what one
//! GPU can do. A [`Message`] is the meaning of a `send`.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod annotation;
pub mod audit;
mod binary;
mod coded;
mod footprint;
mod instruction;
pub mod message;
mod opcode;
mod operand;
mod products;
mod target;
mod text;
mod timing;
mod validate;
mod violation;

pub use annotation::{Annotation, Distance, Pipe, Token, TokenMode};
pub use binary::{CompactionTables, DecodeError, Encoding, decode, decode_all, encode};
pub use footprint::{Footprint, Span};
pub use instruction::{
    Branch, Condition, Descriptor, Detail, Flag, Instruction, NO_MACRO, Predicate, PredicateMode, Send, SharedFunction,
    Systolic,
};
pub use message::Message;
pub use opcode::{Format, MathFunction, Opcode, SyncFunction};
pub use operand::{Bits, Destination, File, Indirect, Operand, Region, Register, Source, Type};
pub use products::{PRODUCTS, Product, ip_version};
pub use target::{DG2, PVC, TARGETS, TGL, Target, Workarounds};
pub use text::{disassemble, disassemble_with_headings, instruction_texts};
pub use timing::Timing;
pub use validate::validate;
pub use violation::Violation;

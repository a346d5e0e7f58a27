//! Xebec's SSA form: typed ids into tables, with LLVM's meaning for instructions and their flags.
//!
//! A [`Module`] holds functions and variables. A [`Function`] owns its values, constants included, so functions can
//! be changed in parallel. There are no use lists: [`Function::replace`] leaves an alias, and
//! [`Function::resolve_aliases`] rewrites all users in one sweep.
//!
//! This crate knows no file format and no GPU. It is internal to Xebec: its interface may change in any release.

mod aliases;
mod arithmetic;
mod block;
mod builder;
mod builtin;
mod calling;
mod collective;
mod declaration;
mod dominators;
mod edges;
pub mod evaluate;
mod function;
mod id;
mod image;
mod instruction;
pub mod interpreter;
pub mod link;
mod loops;
mod matrix;
mod memory;
mod module;
mod op;
mod prototypes;
mod query;
mod reading_budget;
mod remembered_flow;
mod semidominators;
mod tile;
mod types;
mod unplaced;
mod values;
mod verify;

pub use arithmetic::{Binary, Cast, FloatPredicate, IntPredicate, Unary};
pub use block::{Block, BlockData, Terminator, Unrolling};
pub use builder::{Builder, Rewrite};
pub use builtin::{Builtin, Conversion, Rounding};
pub use calling::{Attributes, Calling, Convention, Linkage};
pub use collective::{Collective, Scan, Team};
pub use declaration::{ByValue, Inlining, Kernel, Parameter};
pub use dominators::Dominators;
pub use function::{Function, Names, Value};
pub use id::{Id, Table};
pub use image::{
    Addressing, Handle, ImageAccess, ImageBlock, ImageOp, ImageShape, PixelOp, Property, Sampler, SamplerState,
};
pub use instruction::{Flags, Instruction, Operands};
pub use loops::{Loop, LoopData, Loops};
pub use matrix::{MatrixElement, MatrixProduct};
pub use memory::{Access, Atomic, AtomicOp, Fence, Ordering, Scope, Surface};
pub use module::{
    FunctionId, FunctionPointer, Global, GlobalId, Location, Module, Position, Refusal, Relocation, Segment,
};
pub use op::Op;
pub use prototypes::Prototypes;
pub use query::{Axis, MAX_GROUP_SIZE, MAX_SUB_GROUP_SIZE, Query};
pub use reading_budget::{OverBudget, ReadingBudget};
pub use tile::{Tile, TileAction, UnsupportedTile};
pub use types::{AddressSpace, Aggregate, AggregateId, Aggregates, Layout, Scalar, Type};
pub use values::{Contents, Values};
pub use verify::{Invalid, verify, verify_function};

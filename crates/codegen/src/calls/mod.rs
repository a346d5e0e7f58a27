//! Real calls. `docs/calls.md` describes the convention and the frames.
//!
//! Each function is compiled alone, after those that it calls, and a kernel's code is its own followed by a copy of
//! theirs. Register assignment ignores calls: a function takes a window of the registers, away from its callees' where
//! there is room, and each call saves the live registers that its callee really writes. That also protects the values
//! of lanes that are off, which no assignment along the lanes' paths could.

mod cache;
pub mod convention;
mod depth;
mod group;
mod indirect;
mod link;
mod linkage;
mod mode;
mod window;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use xebec_ir::{self as ir, FunctionId};

pub use self::group::Compiler;
pub use self::indirect::INDIRECT_WIDTH;
pub use self::linkage::{Linkage, Start};
pub use self::mode::{
    calls_by_pointer, file_beside_callees, file_beside_calls, passes_in_registers, widest_with_calls,
};
pub use self::window::Window;
use crate::explain::{Explanation, Spill};
use crate::finish::Code;
use crate::{Needs, Symbol};

/// A set of the registers that called functions use: all of the usual file, or the upper half of the large one.
pub type Registers = u128;

/// How a function is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// By the driver.
    Kernel,
    /// By a call that shares its caller's frames.
    Subroutine,
    /// By a call on the stack, or through a pointer.
    StackFunction,
}

/// What a subroutine takes of the frames and registers that it shares, together with the subroutines below it.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// Bytes from the start of the frame in scratch memory.
    pub scratch_end: u32,
    /// Bytes from the start of the frame on the stack.
    pub frame_end: u32,
    pub outgoing: u32,
    pub calls_by_stack: bool,
    /// The first register of their uniforms, and that of their varyings.
    pub floor: [u32; 2],
}

impl Extent {
    pub const NOTHING: Self = Self {
        scratch_end: convention::RESERVED_SCRATCH,
        frame_end: 0,
        outgoing: 0,
        calls_by_stack: false,
        floor: [u32::MAX; 2],
    };

    fn beside(self, other: Self) -> Self {
        Self {
            scratch_end: self.scratch_end.max(other.scratch_end),
            frame_end: self.frame_end.max(other.frame_end),
            outgoing: self.outgoing.max(other.outgoing),
            calls_by_stack: self.calls_by_stack || other.calls_by_stack,
            floor: [0, 1].map(|kind| self.floor[kind].min(other.floor[kind])),
        }
    }
}

/// An immediate that is filled in later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Patch {
    /// By the loader, with this half of an address.
    Address { symbol: Symbol, high: bool },
    /// When the kernel's code is put together, with the distance to a callee.
    Call(FunctionId),
    /// Then too, with the distance back from the next [`Landing`](Self::Landing).
    Origin,
    /// No immediate: it marks the call that an [`Origin`](Self::Origin) is for.
    Landing,
}

impl Patch {
    pub const PAYLOAD_OFFSET: Self = Self::Address { symbol: Symbol::PayloadOffset, high: false };
}

/// One compiled function.
#[derive(Debug)]
pub struct Routine {
    pub role: Role,
    pub code: Code,
    /// What each of the code's relocation tags stands for.
    pub patches: Vec<Patch>,
    /// The registers that a call of it may change.
    pub clobbers: Registers,
    /// The register in which a subroutine expects its return address.
    pub link: u8,
    /// Where in the frame a subroutine's arguments and results are, if they do not fit in registers.
    pub overflow: u32,
    pub extent: Extent,
    pub needs: Needs,
    pub spill: Option<Spill>,
    pub explanation: Option<Box<Explanation>>,
}

type Routines = FxHashMap<FunctionId, Arc<Routine>>;

/// The functions and prototypes that a function calls, as often as it does.
fn callees(function: &ir::Function) -> impl Iterator<Item = FunctionId> {
    function.instructions().filter_map(|value| if let ir::Op::Call(id) = function[value].op { Some(id) } else { None })
}

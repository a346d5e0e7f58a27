//! What a function of a group with calls must know of its callees, its frames and its kernel.

use std::sync::Arc;

use xebec_ir::{self as ir, Calling, Module};

use super::convention::{Layout, STACK_ALIGNMENT};
use super::indirect::can_call_indirectly;
use super::link::JUMP_BYTES;
use super::mode::Mode;
use super::{Compiler, Extent, Role, Routines, callees};

/// What a function of a group with calls is compiled against.
pub struct Linkage<'a> {
    pub module: &'a Module,
    pub role: Role,
    pub simd: u8,
    /// The size of the thread's register file. Only a group without a stack can have the large one.
    pub register_count: u32,
    pub uses_stack: bool,
    pub checks_stack: bool,
    /// The subroutines that it calls itself.
    pub subroutines: Routines,
    /// What those take. The function's own parts of the frames lie above.
    pub below: Extent,
    /// The end of the thread's variables on the stack, with this function's.
    pub frame_end: u32,
    /// The most bytes of arguments that it, or a subroutine of it, passes on the stack.
    pub outgoing: u32,
    /// Bytes of each work-item's variables on the stack.
    pub private_size: u32,
    /// The registers for arguments, beyond the usual ones, that its own signature or a callee's takes.
    pub extra_registers: u32,
    /// The registers that it has for headers, apart from the arguments. If none, it uses the first for arguments.
    pub header_registers: u32,
    /// Whether it, or a subroutine of it, makes a stack call.
    pub calls_by_stack: bool,
    /// What a call through a pointer adds to the address, to reach the variant for this width.
    pub variant_offset: u32,
    /// For a kernel.
    pub start: Start,
}

/// What a kernel sets up for its callees.
#[derive(Clone, Copy, Debug, Default)]
pub struct Start {
    /// The bytes of scratch memory that stack functions get, beyond the kernel's own frame.
    pub scratch_stack: u32,
    /// The size of the thread's stack for variables.
    pub stack: u32,
    /// Whether anything in the group calls through a pointer.
    pub calls_by_pointer: bool,
}

impl<'a> Compiler<'a> {
    /// `routines` has the code of the subroutines that the function calls.
    pub(super) fn linkage(
        &self,
        function: &ir::Function,
        role: Role,
        private_size: u32,
        uses_stack: bool,
        Mode { simd, register_count }: Mode,
        routines: &Routines,
    ) -> Linkage<'a> {
        let (mut subroutines, mut below) = (Routines::default(), Extent::NOTHING);
        let (mut outgoing, mut calls_by_stack) = (0, false);
        let extra = |attributes: &ir::Attributes| match &attributes.convention {
            Some(convention) if attributes.calling == Calling::Subroutine => {
                Layout::of_subroutine(convention, simd, uses_stack, self.target).extra_registers
            }
            _ => 0,
        };
        let mut extra_registers = extra(&function.attributes);
        for id in callees(function) {
            let attributes = &self.module.functions[id].attributes;
            if attributes.calling == Calling::Subroutine {
                extra_registers = extra_registers.max(extra(attributes));
                below = below.beside(routines[&id].extent);
                subroutines.insert(id, Arc::clone(&routines[&id]));
            } else {
                let convention = attributes.convention.as_ref().expect("a callee's signature is lowered");
                outgoing = outgoing.max(Layout::of_stack_call(convention, simd, self.target).memory_bytes);
                calls_by_stack = true;
            }
        }
        let private_size = if uses_stack { private_size.next_multiple_of(STACK_ALIGNMENT) } else { 0 };
        // An EU with no lane on runs the other's callee too, between the passing of its own arguments and its own call.
        let runs_idle = self.target.workarounds.guard_unmasked && uses_stack && can_call_indirectly(simd, self.target);
        Linkage {
            module: self.module,
            role,
            simd,
            register_count,
            uses_stack,
            checks_stack: self.options.check_stack && uses_stack,
            subroutines,
            below,
            frame_end: below.frame_end.saturating_add(private_size.saturating_mul(simd.into())),
            outgoing: outgoing.max(below.outgoing),
            private_size,
            extra_registers,
            header_registers: if runs_idle { self.target.registers_for(4 * u32::from(simd)) } else { 0 },
            calls_by_stack: calls_by_stack || below.calls_by_stack,
            variant_offset: JUMP_BYTES
                * self.indirect.widths.iter().position(|&width| width == simd).unwrap_or(0) as u32,
            start: Start::default(),
        }
    }
}

//! Chooses the SIMD width and the register file of a kernel with calls.
//!
//! Arguments are laid out by the width, so it is chosen before selection, from the pressure of each function's IR.

use std::sync::Arc;

use xebec_ir::{self as ir, Calling, Module, Position, Refusal};
use xebec_isa::Target;
use xebec_opt::{LoweredFunction, LoweredKernel, Pressure, RegisterFile};

use super::Compiler;
use super::convention::{ARGUMENTS_WITHOUT_STACK, Layout};
use super::indirect::{INDIRECT_WIDTH, can_call_indirectly};
use crate::frame::Frame;
use crate::width::{self, Room};
use crate::{Needs, Options};

/// The widest that a group with a stack is chosen to be. Wider frames would fill scratch memory in half as many calls.
const STACK_WIDTH: u8 = 16;

/// What all functions of a group are compiled for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mode {
    pub simd: u8,
    pub register_count: u32,
}

impl Compiler<'_> {
    pub(super) fn usual(&self, simd: u8) -> Mode {
        Mode { simd, register_count: self.target.register_count }
    }

    /// If the user leaves the register file open, it is the large one when the kernel is not expected to fit beside its
    /// largest callee. It then keeps the narrowest width, since a wider one would spend the room on lanes.
    pub(super) fn choose_mode(&self, lowered: &LoweredKernel) -> Result<Mode, Refusal> {
        if lowered.uses_stack {
            let widths = width::allowed_widths(lowered, self.target, self.options)?;
            return Ok(
                self.usual(self.choose_width(lowered, Room { register_count: self.target.register_count, widths })?)
            );
        }
        let rooms = width::allowed_rooms(lowered, self.target, self.options)?;
        let room = match rooms[..] {
            [usual, large] if !self.fits_beside_callees(lowered, usual.widths[0]) => {
                Room { widths: &large.widths[..1], ..large }
            }
            _ => rooms[0],
        };
        Ok(Mode { simd: self.choose_width(lowered, room)?, register_count: room.register_count })
    }

    fn fits_beside_callees(&self, lowered: &LoweredKernel, simd: u8) -> bool {
        let file = file_beside_callees(lowered, self.module, simd, self.target, self.options);
        Pressure::of(&lowered.function, self.module).fits(&file, simd)
    }

    /// Whether the IR's pressure says that a function fits beside the convention's registers.
    fn fits(&self, function: &ir::Function, simd: u8, register_count: u32) -> bool {
        let file = file_beside_calls(register_count, self.target, self.options);
        Pressure::of(function, self.module).fits(&file, simd)
    }

    /// The widest of one message at which no function is expected to spill and no subroutine takes arguments in
    /// memory, unless the width is set.
    fn choose_width(&self, lowered: &LoweredKernel, Room { register_count, widths }: Room) -> Result<u8, Refusal> {
        if calls_by_pointer(lowered, self.module) {
            let required = lowered.function.kernel.as_ref().and_then(|kernel| kernel.required_sub_group_size);
            let simd = if required.is_some() || self.options.simd.is_some() { widths[0] } else { INDIRECT_WIDTH };
            let name = self.target.name;
            let reason = format!("{name} cannot call through a pointer at SIMD{simd}: choose SIMD8 or SIMD16");
            return match can_call_indirectly(simd, self.target) {
                true => Ok(simd),
                false => Err(Refusal::new(&lowered.function, Position::default(), reason)),
            };
        }
        let all_fit = |&simd: &u8| {
            let callee_fits = |callee: &Arc<LoweredFunction>| {
                let fits = || self.fits(&callee.function, simd, self.target.register_count);
                self.fits.get(callee, self.usual(simd), || passes_in_registers(callee, simd, self.target) && fits())
            };
            (lowered.uses_stack || Frame::suits_scratch(lowered.private_size, simd, self.target))
                && self.fits(&lowered.function, simd, register_count)
                && lowered.callees.iter().all(callee_fits)
        };
        Ok(widths[1..]
            .iter()
            .rev()
            .copied()
            .filter(|&simd| simd <= widest_with_calls(lowered.uses_stack, self.target))
            .find(all_fit)
            .unwrap_or(widths[0]))
    }
}

/// What the convention's registers leave of a file.
pub fn file_beside_calls(register_count: u32, target: &Target, options: &Options) -> RegisterFile {
    let file = options.file_of(register_count, target);
    RegisterFile {
        count: file.count.min(register_count - target.register_count + ARGUMENTS_WITHOUT_STACK.start),
        ..file
    }
}

/// What the usual file leaves to a kernel if no call is to save a register.
pub fn file_beside_callees(
    lowered: &LoweredKernel,
    module: &Module,
    simd: u8,
    target: &Target,
    options: &Options,
) -> RegisterFile {
    let file = file_beside_calls(target.register_count, target, options);
    let taken = |callee: &Arc<LoweredFunction>| Pressure::of(&callee.function, module).peak.registers(&file, simd);
    let most = lowered.callees.iter().map(taken).max().unwrap_or(0);
    RegisterFile { count: u64::from(file.count).saturating_sub(most) as u32, ..file }
}

/// The widest that a group with calls is chosen to be.
pub fn widest_with_calls(uses_stack: bool, target: &Target) -> u8 {
    if uses_stack { STACK_WIDTH } else { target.message_lanes }
}

/// Whether any function of the group does.
pub fn calls_by_pointer(lowered: &LoweredKernel, module: &Module) -> bool {
    let has_prototypes = module.functions.values().any(|each| each.attributes.calling == Calling::Prototype);
    let mut functions = lowered.callees.iter().map(|callee| &callee.function).chain([&lowered.function]);
    has_prototypes && functions.any(|function| Needs::of(function, module).contains(Needs::POINTER_CALLS))
}

/// Whether a function is no subroutine that takes arguments in memory.
pub fn passes_in_registers(callee: &LoweredFunction, simd: u8, target: &Target) -> bool {
    match &callee.function.attributes {
        ir::Attributes { calling: Calling::Subroutine, convention: Some(convention), .. } => {
            Layout::of_subroutine(convention, simd, callee.uses_stack, target).memory_bytes == 0
        }
        _ => true,
    }
}

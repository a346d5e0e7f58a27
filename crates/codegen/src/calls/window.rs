//! Which registers a function of a group with calls takes.
//!
//! A kernel or a stack function starts at the bottom of the file. A subroutine starts right below the subroutines that
//! it calls, or at the top again when there is no room left. No choice here affects correctness: it only decides how
//! much a call must save.
//!
//! In the large register file, the subroutines and the convention's registers move to the upper half, and the kernel
//! has all below those.

use std::ops::Range;

use super::convention::{ARGUMENTS, ARGUMENTS_WITHOUT_STACK, FIRST_CALLEE_SAVED, FUSED_TARGET};
use super::{Linkage, Registers, Role};

/// What placing a function's registers depends on.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    pub role: Role,
    pub uses_stack: bool,
    /// The register that is number 0 in the convention.
    pub shared_start: u32,
    calls_by_stack: bool,
    extra_registers: u32,
    header_registers: u32,
    floor: [u32; 2],
}

impl Window {
    /// Slots beyond the demand that a function may use, to hide latency.
    pub const SPARE_SLOTS: u32 = 4;

    pub fn new(linkage: &Linkage) -> Self {
        let Linkage { role, uses_stack, calls_by_stack, extra_registers, header_registers, below, .. } = *linkage;
        let shared_start = linkage.register_count - Registers::BITS;
        let floor = below.floor.map(|floor| floor - shared_start);
        Self { role, uses_stack, shared_start, calls_by_stack, extra_registers, header_registers, floor }
    }

    pub fn arguments(&self) -> Range<u32> {
        let Range { start, end } = if self.uses_stack { ARGUMENTS } else { ARGUMENTS_WITHOUT_STACK };
        self.shared_start + start..self.shared_start + end
    }

    /// Where the headers of messages are put together, and other work that ignores the mask is done.
    pub fn header(&self) -> u32 {
        if self.header_registers > 0 { ARGUMENTS.end + self.extra_registers } else { self.arguments().start }
    }

    /// The first register that is not for values, counted from the lowest that the function may have.
    pub fn end(&self) -> u32 {
        let below = if self.role == Role::Kernel { self.shared_start } else { 0 };
        below + if self.uses_stack { FUSED_TARGET.into() } else { ARGUMENTS_WITHOUT_STACK.start - self.extra_registers }
    }

    /// With a stack, the first register after the arguments and the header.
    pub fn after_arguments(&self) -> u32 {
        (ARGUMENTS.end + self.extra_registers).max(self.header() + self.header_registers)
    }

    /// Whether so many registers of each kind leave the convention's alone. `uniforms` counts r0.
    fn holds(&self, uniforms: u32, varyings: u32) -> bool {
        match self.uses_stack {
            true => uniforms <= ARGUMENTS.start && self.after_arguments() + varyings <= self.end(),
            false => uniforms + varyings <= self.end(),
        }
    }

    /// How far the uniforms move up from r1, and where the varyings start, if they fit. `uniforms` counts r0.
    pub fn place(&self, uniforms: u32, varyings: u32) -> Option<(u32, u32)> {
        let below = |floor: u32, end: u32, lowest: u32, size: u32| {
            floor.min(end).checked_sub(size).filter(|&start| start >= lowest).unwrap_or(end - size)
        };
        let end = self.end();
        self.holds(uniforms, varyings).then(|| match (self.role, self.uses_stack) {
            (Role::Subroutine, false) => {
                let start = self.shared_start + below(self.floor[0], end, uniforms, varyings);
                (start - uniforms, start)
            }
            (Role::Subroutine, true) => (
                below(self.floor[0], ARGUMENTS.start, 0, uniforms),
                below(self.floor[1], end, self.after_arguments(), varyings),
            ),
            (_, false) => (0, uniforms),
            // What lives across stack calls is best kept where they leave it alone.
            (_, true) if self.calls_by_stack && FIRST_CALLEE_SAVED + varyings <= end => (0, FIRST_CALLEE_SAVED),
            (_, true) => (0, self.after_arguments()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_placed_over_the_conventions_registers() {
        for (role, uses_stack) in [(Role::Kernel, false), (Role::Subroutine, false), (Role::StackFunction, true)] {
            let (shared_start, extra_registers, header_registers, floor) = (0, 0, 0, [u32::MAX; 2]);
            let calls_by_stack = uses_stack;
            let window =
                Window { role, uses_stack, shared_start, calls_by_stack, extra_registers, header_registers, floor };
            let first = if uses_stack { ARGUMENTS.end } else { 4 };
            let most = window.end() - first;
            assert_eq!([most, most + 1].map(|varyings| window.place(4, varyings)), [Some((0, first)), None]);
        }
    }
}

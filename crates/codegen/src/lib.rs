//! Turns lowered IR into Xe machine code. [`compile`] is the list of stages.
//!
//! This crate is internal to Xebec: its interface may change in any release.

mod allocate;
mod clean;
mod emit;
pub mod finish;
mod frame;
mod kernel;
mod liveness;
mod machine;
mod payload;
mod registers;
mod schedule;
mod select;
mod timeline;
mod uniform_phis;
mod width;

use std::time::{Duration, Instant};

pub use kernel::{Contents, Kernel, Options, Relocation, Slot};
pub use payload::local_alignment;
use xebec_ir::{Position, Refusal};
use xebec_isa::Target;
use xebec_isa::message::Operation;
use xebec_opt::LoweredKernel;

use crate::allocate::Assignment;
use crate::frame::Frame;
use crate::liveness::Liveness;
use crate::machine::{Function, Op, Space};
use crate::payload::Payload;
use crate::schedule::Budget;

/// Compiles one kernel. Nothing is ever compiled twice: the width is chosen from measured demand.
pub fn compile(lowered: &LoweredKernel, target: &'static Target, options: &Options) -> Result<Kernel, Refusal> {
    // A failed check is our bug and no reason to refuse the program, so it is reported as every other such bug is.
    let name = &lowered.function.name;
    let check = options.check || cfg!(debug_assertions);
    let mut stages = Stages::default();

    let (payload, function, assignment) = stages.up_to_assignment(lowered, target, options)?;
    if check {
        stages
            .run("check-assignment", || allocate::check_assignment(&function, &assignment))
            .unwrap_or_else(|fault| panic!("in `{name}`: {fault}"));
    }
    let (listing, segments) = stages.run("emit", || emit::emit(&function, &assignment, &payload));
    let finishing =
        finish::Options { large_register_file: false, validate: check, wait_for_everything: options.plain_scoreboard };
    let code = stages
        .run("finish", || finish::finish(listing, target, finishing))
        .unwrap_or_else(|fault| panic!("in `{name}`: {fault}"));

    let geometry = assignment.partition.geometry;
    let relocation = |&(offset, tag): &(u32, u32)| {
        let (segment, high) = segments[tag as usize];
        Relocation { offset, segment, high }
    };
    let accesses = || function.instructions().filter_map(|instruction| instruction.access());
    let is_global = |space: Space| matches!(space, Space::Flat | Space::Binding(_));
    Ok(Kernel {
        second_entry: code.second_entry_offset,
        relocations: code.relocations.iter().map(relocation).collect(),
        positions: code.positions.iter().map(|&(offset, position)| (offset, Position(position))).collect(),
        code: code.bytes,
        simd: geometry.simd,
        register_count: target.register_count,
        inline_bytes: payload.inline_size,
        local_id_bytes: (geometry.inline_register - 1) * target.register_bytes,
        payload: payload.slots,
        bindings: payload.bindings,
        local_bytes: payload.local_start,
        scratch_bytes: function.scratch_bytes,
        spill_bytes: function.scratch_bytes - payload.frame.in_scratch * u32::from(geometry.simd),
        private_buffer_bytes: payload.frame.in_buffer,
        has_barrier: function.instructions().any(|instruction| instruction.op == Op::Barrier),
        has_global_atomics: accesses()
            .any(|access| is_global(access.space) && matches!(access.operation, Operation::Atomic { .. })),
        has_flat_writes: accesses().any(|access| access.space == Space::Flat && access.operation != Operation::Load),
        times: stages.times,
    })
}

#[derive(Default)]
struct Stages {
    times: Vec<(&'static str, Duration)>,
}

impl Stages {
    fn run<T>(&mut self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = stage();
        self.times.push((name, start.elapsed()));
        result
    }

    fn up_to_assignment(
        &mut self,
        lowered: &LoweredKernel,
        target: &'static Target,
        options: &Options,
    ) -> Result<(Payload, Function, Assignment), Refusal> {
        let widths = width::allowed_widths(lowered, target, options)?;
        let frame = Frame::new(lowered, widths[0], target)?;
        let payload = Payload::new(&lowered.function, lowered.local_size, frame, target)?;
        let mut function = self.run("select", || select::select(&lowered.function, &payload, target));
        self.run("clean", || clean::clean(&mut function));
        self.run("uniform-phis", || uniform_phis::remove_uniform_phis(&mut function));
        let liveness = self.run("liveness", || Liveness::new(&function));
        let demand = self.run("demand", || liveness.mark_deaths(&mut function));
        let (geometry, uniform_registers) =
            self.run("width", || width::choose_width(widths, &function, &payload, demand.peak(), target, options));
        function.scratch_bytes = frame.in_scratch * u32::from(geometry.simd);
        let budget = Budget::new(&geometry, demand.peak(), uniform_registers);
        self.run("schedule", || schedule::schedule(&mut function, &liveness, &demand, &geometry, budget));
        let assignment = self.run("assign", || allocate::assign_registers(&mut function, &liveness, geometry));
        if function.scratch_bytes > target.scratch_bytes {
            let (needed, limit) = (function.scratch_bytes, target.scratch_bytes);
            let reason = format!("with its spills a thread needs {needed} bytes of scratch memory, and has {limit}");
            return Err(Refusal::new(&lowered.function, Position::default(), reason));
        }
        Ok((payload, function, assignment))
    }
}

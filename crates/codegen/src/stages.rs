//! The stages that take one function from lowered IR to machine code, in order.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use xebec_ir::{self as ir, Position, Refusal};
use xebec_isa::Target;
use xebec_opt::{LoweredKernel, Uniformity};

use crate::allocate::{self, Assignment, UniformDemand};
use crate::calls::{Extent, Linkage, Role, Routine, Window};
use crate::explain::{Recorder, Spill, SpillWatch, Trial, trials};
use crate::finish::Finisher;
use crate::frame::Frame;
use crate::liveness::Liveness;
use crate::machine::Function;
use crate::payload::Payload;
use crate::registers::Geometry;
use crate::schedule::{self, Budget};
use crate::width::{Room, Widths};
use crate::{Needs, Options, clean, emit, features, finish, guards, matrices, select, uniform_phis, width};

/// How long each run of each stage took.
#[derive(Default)]
pub struct Times(Mutex<Vec<(&'static str, Duration)>>);

impl Times {
    pub fn all(&self) -> Vec<(&'static str, Duration)> {
        self.0.lock().expect("no thread panics while it records a time").clone()
    }

    fn add(&self, name: &'static str, start: Instant) {
        self.0.lock().expect("no thread panics while it records a time").push((name, start.elapsed()));
    }
}

pub struct Stages<'a> {
    pub target: &'static Target,
    pub options: &'a Options,
    pub times: &'a Times,
}

const FITS: &str = "a frame in memory always fits";

/// A function's machine IR, with what else the next stages need to know of its body.
struct Selected {
    function: Function,
    first_tile: Option<Position>,
}

/// A function that has its registers.
pub struct Assigned {
    pub function: Function,
    pub assignment: Assignment,
    spill: Option<Spill>,
    /// Present if the user wants an explanation.
    recorder: Option<Box<Recorder>>,
}

pub struct Compiled {
    pub routine: Routine,
    pub payload: Payload,
    pub geometry: Geometry,
}

impl Stages<'_> {
    /// Completes what [`assign_alone`](Self::assign_alone) began.
    pub fn encode_alone(
        &self,
        lowered: &LoweredKernel,
        (payload, assigned): (Payload, Assigned),
    ) -> Result<Compiled, Refusal> {
        self.encode(&lowered.function, assigned, payload, None, Needs::empty())
    }

    /// Compiles one function of a group with calls. A kernel is told what its callees need.
    pub fn compile_linked(
        &self,
        source: &ir::Function,
        payload: Payload,
        linkage: &Linkage,
        needs: Needs,
    ) -> Result<Compiled, Refusal> {
        features::check(source, self.target)?;
        let rooms = [Room { register_count: linkage.register_count, widths: &[linkage.simd] }];
        let selected = self.select(source, None, &payload, &rooms, Some(linkage))?;
        let assigned = self.assign(source, selected, &payload, &rooms, Some(linkage))?.expect(FITS);
        self.encode(source, assigned, payload, Some(linkage), needs)
    }

    /// The stages up to assignment, for a kernel that calls nothing and has no stack. It may lose its body.
    pub fn assign_alone(&self, lowered: &mut LoweredKernel) -> Result<(Payload, Assigned), Refusal> {
        features::check(&lowered.function, self.target)?;
        let rooms = width::allowed_rooms(lowered, self.target, self.options)?;
        let source = &lowered.function;
        let payload = |frame| Payload::new(source, lowered.local_size, frame, Vec::new(), self.target);
        // Only selection tells whether a small frame fits in registers. If it does not, selection runs again.
        if let Some((frame, uniformity)) = Frame::in_registers(lowered, self.target) {
            let payload = payload(frame)?;
            let selected = self.select(source, Some(uniformity), &payload, &rooms, None)?;
            if let Some(assigned) = self.assign(source, selected, &payload, &rooms, None)? {
                lowered.function = source.declaration();
                return Ok((payload, assigned));
            }
        }
        let payload = payload(Frame::in_memory(lowered, rooms[0].widths[0], self.target)?)?;
        let selected = self.select(source, None, &payload, &rooms, None)?;
        // The later stages take the memory that this frees.
        if !self.options.explain {
            lowered.function = source.declaration();
        }
        let assigned = self.assign(&lowered.function, selected, &payload, &rooms, None)?.expect(FITS);
        Ok((payload, assigned))
    }

    /// A frame in registers brings its own `uniformity`.
    fn select(
        &self,
        source: &ir::Function,
        uniformity: Option<Uniformity>,
        payload: &Payload,
        rooms: &[Room],
        linkage: Option<&Linkage>,
    ) -> Result<Selected, Refusal> {
        let uniformity = uniformity.unwrap_or_else(|| self.run("uniformity", || Uniformity::of(source)));
        if source.may_have(ir::Contents::MATRIX) {
            matrices::check(source, rooms, self.target)?;
        }
        let function = self.run("select", || select::select(source, &uniformity, payload, linkage, self.target));
        Ok(Selected { function, first_tile: self.target.has_2d_blocks.then(|| features::first_tile(source)).flatten() })
    }

    /// Gives `None` if the frame is in registers that cannot be spared. Only an explanation needs the source's body.
    fn assign(
        &self,
        source: &ir::Function,
        Selected { mut function, first_tile }: Selected,
        payload: &Payload,
        rooms: &[Room],
        linkage: Option<&Linkage>,
    ) -> Result<Option<Assigned>, Refusal> {
        let (target, options, window) = (self.target, self.options, linkage.map(Window::new));
        self.run("clean", || clean::clean(&mut function));
        let needs_guards = target.workarounds.guard_unmasked;
        if needs_guards {
            self.run("guards", || guards::guard_loop_results(&mut function));
        }
        self.run("uniform-phis", || uniform_phis::remove_uniform_phis(&mut function, needs_guards));
        let liveness = self.run("liveness", || Liveness::new(&function));
        let liveness = liveness.map_err(|reason| Refusal::new(source, Position::default(), reason))?;
        let mut demand = self.run("demand", || liveness.mark_deaths(&mut function));
        let mut all_trials = Vec::new();
        let chosen = self.run("width", || {
            let (demand, uniforms, messages) = (demand.peak(), UniformDemand::new(&function), function.messages());
            let widths = Widths { function: &function, messages, payload, demand, uniforms, window, target, options };
            if options.explain && linkage.is_none() {
                all_trials = trials::of_kernel(source, &widths);
            }
            widths.choose(rooms)
        });
        let Some((geometry, uniform_registers)) = chosen else { return Ok(None) };
        features::check_payload(source, &geometry)?;
        features::check_tiles(source, first_tile, &geometry)?;
        function.scratch_bytes += payload.frame.scratch_bytes(geometry.simd);
        let watch = SpillWatch::new(&function, &demand, geometry.budget(uniform_registers));
        let mut recorder = options.explain.then(|| {
            let trials = (Trial::measured(&geometry, uniform_registers, demand.peak()), all_trials);
            Recorder::start(source, &mut function, (&liveness, &demand), trials, payload.frame, linkage)
        });
        let budget = Budget::new(&geometry, demand.peak(), uniform_registers);
        demand = self.run("schedule", || schedule::schedule(&mut function, &liveness, &demand, &geometry, budget));
        if let Some(recorder) = &mut recorder {
            recorder.scheduled(&function, &demand);
        }
        let assignment = self.run("assign", || allocate::assign_registers(&mut function, &liveness, &demand, geometry));
        let assignment = assignment.ok_or_else(|| features::too_few_registers(source, geometry.simd))?;
        let spill = watch.spill(&source.name, &function, recorder.as_deref());
        if let Some(recorder) = &mut recorder {
            recorder.assigned(&mut function, &assignment, spill.as_ref().map_or(0, |spill| spill.bytes));
        }
        Ok(assignment.partition.leaves_frame_alone().then_some(Assigned { function, assignment, spill, recorder }))
    }

    fn encode(
        &self,
        source: &ir::Function,
        Assigned { function, assignment, spill, recorder }: Assigned,
        mut payload: Payload,
        linkage: Option<&Linkage>,
        needs: Needs,
    ) -> Result<Compiled, Refusal> {
        // A failed check is our bug and no reason to refuse the program, so it is reported as every other such bug is.
        let name = &source.name;
        let check = self.options.check || cfg!(debug_assertions);
        if check {
            self.run("check-assignment", || allocate::check_assignment(&function, &assignment))
                .unwrap_or_else(|fault| panic!("in `{name}`: {fault}"));
        }
        payload.choose_local_ids(source, assignment.partition.geometry.simd, self.target);
        let finishing = finish::Options {
            large_register_file: assignment.partition.geometry.register_count > self.target.register_count,
            validate: check,
            wait_for_everything: self.options.plain_scoreboard,
            callees_need_fence: needs.intersects(Needs::FENCE_BEFORE_END | Needs::POINTER_CALLS),
        };
        let mut finisher = Finisher::new(self.target, finishing);
        let mut start = Instant::now();
        let emitted =
            emit::emit(&function, &assignment, &payload, linkage, self.options.flush_denormals, &mut |piece| {
                self.times.add("emit", start);
                self.run("finish", || finisher.take(piece));
                start = Instant::now();
            });
        self.times.add("emit", start);
        self.check_scratch(source, emitted.scratch_end)?;
        let mut needs = needs | function.needs;
        drop(function);
        let mut code = self
            .run("finish", || finisher.finish(emitted.listing))
            .unwrap_or_else(|fault| panic!("in `{name}`: {fault}"));
        let explanation = recorder.map(|recorder| recorder.finish(&mut code));

        let partition = &assignment.partition;
        needs.set(Needs::FENCE_BEFORE_END, code.needs_fence);
        let mut extent = Extent { scratch_end: emitted.scratch_end, ..Extent::NOTHING };
        if let Some(&Linkage { frame_end, outgoing, calls_by_stack, .. }) = linkage {
            let floor = [partition.uniform_shift + 1, partition.staging_start];
            extent = Extent { frame_end, outgoing, calls_by_stack, floor, ..extent };
        }
        let routine = Routine {
            role: linkage.map_or(Role::Kernel, |linkage| linkage.role),
            code,
            patches: emitted.patches,
            clobbers: emitted.clobbers,
            link: partition.link_register(),
            overflow: linkage.map_or(0, |linkage| linkage.below.scratch_end),
            extent,
            needs,
            spill,
            explanation,
        };
        Ok(Compiled { routine, payload, geometry: partition.geometry })
    }

    pub fn check_scratch(&self, source: &ir::Function, needed: u32) -> Result<(), Refusal> {
        let limit = self.target.scratch_bytes;
        let reason =
            || format!("with its spills and calls a thread needs {needed} bytes of scratch memory, and has {limit}");
        if needed <= limit { Ok(()) } else { Err(Refusal::new(source, Position::default(), reason())) }
    }

    fn run<T>(&self, name: &'static str, stage: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = stage();
        self.times.add(name, start);
        result
    }
}

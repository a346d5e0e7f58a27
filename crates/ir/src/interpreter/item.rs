//! One work-item: its calls and its control flow.

use std::rc::Rc;

use smallvec::SmallVec;

use super::Fault;
use super::access::View;
use super::calls::{address_of, resolve};
use super::compute::{Operand, compute};
use super::dispatch::{Place, Shared};
use super::memory::{Region, cast};
use super::registers::{Prepared, decode};
use crate::{Access, AddressSpace, Binary, Block, Function, Instruction, Op, Scope, Terminator, Type, Value};

/// Deeper calls are taken for endless recursion.
const MAX_CALL_DEPTH: usize = 1024;

/// Why a work-item is not running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pause {
    Finished,
    Barrier(Scope, *const Function, Value),
}

pub(super) struct Item<'a> {
    place: Place,
    private: Region,
    frames: Vec<Frame<'a>>,
    /// For a result on its way to its slots.
    scratch: Vec<u64>,
}

struct Frame<'a> {
    prepared: Rc<Prepared<'a>>,
    slots: Vec<u64>,
    block: Block,
    /// The index in the block of the next instruction.
    next: usize,
    /// How many private objects outlive the call.
    outer_objects: usize,
    /// How many there are before anything is allocated.
    fixed_objects: usize,
    /// Its `StackFrame`, if there is a stack.
    base: Option<u64>,
}

impl Frame<'_> {
    fn get(&self, value: Value) -> Operand<'_> {
        (self.prepared.function.ty(value), &self.slots[self.prepared.places[value].clone()])
    }

    fn set(&mut self, value: Value, slots: &[u64]) {
        self.slots[self.prepared.places[value].clone()].copy_from_slice(slots);
    }

    fn base(&self) -> Result<u64, String> {
        self.base.ok_or_else(|| "it is lowered for a stack, and the launch has none".into())
    }

    /// What a place on the stack counts from: nothing in a pointer, and the frame once it is lowered to an `i32`.
    fn origin(&self, ty: Type) -> Result<u64, String> {
        if ty == Type::I32 { self.base() } else { Ok(0) }
    }

    /// The instruction last started, unless that is the terminator.
    fn current(&self) -> Option<Value> {
        self.prepared.function[self.block].instructions.get(self.next.checked_sub(1)?).copied()
    }

    /// All phis read before any is written.
    fn go_to(&mut self, target: Block, scratch: &mut Vec<u64>) {
        let function = self.prepared.function;
        let edge = function.predecessor_index(self.block, target);
        scratch.clear();
        function.phis(target).for_each(|phi| scratch.extend(self.get(function[phi].operands[edge]).1));
        (self.block, self.next) = (target, 0);
        let mut rest = &scratch[..];
        for phi in function.phis(target) {
            let slots;
            (slots, rest) = rest.split_at(self.prepared.places[phi].len());
            self.set(phi, slots);
            self.next += 1;
        }
    }
}

fn half(address: u64, high: bool) -> u64 {
    if high { address >> 32 } else { address & 0xffff_ffff }
}

impl<'a> Item<'a> {
    pub fn new(shared: &mut Shared<'a>, place: Place) -> Result<Self, Fault> {
        let mut item = Self { place, private: shared.private.clone(), frames: Vec::new(), scratch: Vec::new() };
        let (kernel, arguments) = (shared.kernel.clone(), shared.argument_slots.clone());
        item.enter(shared, kernel, &arguments).map_err(|reason| item.fault(shared, reason))?;
        Ok(item)
    }

    pub fn fault(&self, shared: &Shared, reason: String) -> Fault {
        let frame = self.frames.last();
        let function = frame.map_or(shared.kernel.function, |frame| frame.prepared.function);
        let position =
            frame.map(|frame| frame.current().map_or(function[frame.block].position, |value| function[value].position));
        let work_item = Some(self.place.global_id(shared.launch));
        Fault { reason, function: function.name.clone(), work_item, position: position.unwrap_or_default() }
    }

    pub fn run(&mut self, shared: &mut Shared<'a>) -> Result<Pause, Fault> {
        shared.races.switch_to(self.place.global_id(shared.launch));
        loop {
            match self.step(shared) {
                Ok(None) => {}
                Ok(Some(pause)) => return Ok(pause),
                Err(reason) => return Err(self.fault(shared, reason)),
            }
        }
    }

    fn step(&mut self, shared: &mut Shared<'a>) -> Result<Option<Pause>, String> {
        let Some(frame) = self.frames.last_mut() else { return Ok(Some(Pause::Finished)) };
        shared.count_step()?;
        frame.next += 1;
        let (function, block) = (frame.prepared.function, frame.block);
        let Some(value) = frame.current() else { return self.terminate(&function[block].terminator).map(|()| None) };
        let instruction @ &Instruction { op, ty, .. } = &function[value];
        let operands: SmallVec<[Operand; 4]> = instruction.operands.iter().map(|&operand| frame.get(operand)).collect();
        let result = &mut self.scratch;
        result.clear();
        result.resize(
            frame.prepared.places[value].len(),
            shared.launch.junk_bits() & ty.scalar().map_or(0xff, |scalar| scalar.mask()),
        );
        match op {
            Op::Barrier(Scope::WorkItem, _) | Op::Fence(_) | Op::Arrive(_) => {}
            Op::Await(_) => return Ok(Some(Pause::Barrier(Scope::WorkGroup, function, value))),
            Op::Barrier(scope, _) => return Ok(Some(Pause::Barrier(scope, function, value))),
            Op::Call(callee) => {
                let (callee, passed) = resolve(shared.module, callee, &operands)?;
                let arguments: Vec<Vec<u64>> = passed.iter().map(|operand| operand.1.to_vec()).collect();
                drop(operands);
                let callee = shared.prepared(callee)?;
                return self.enter(shared, callee, &arguments).map(|()| None);
            }
            Op::Builtin(crate::Builtin::Printf) | Op::SegmentAddress { segment: crate::Segment::Strings, .. } => {
                return Err("the interpreter does not support `printf`".into());
            }
            Op::Builtin(builtin) => return Err(format!("the builtin `{}` must be expanded first", builtin.name())),
            Op::Tile(_) => return Err("the interpreter has no 2D block accesses".into()),
            Op::Collective(_) => return Err("collective functions must be expanded first".into()),
            Op::Shuffle | Op::MatrixProduct(_) | Op::LoadRows(_) | Op::StoreRows(_) => {
                return Err("sub-group and work-group functions cannot be interpreted".into());
            }
            Op::Image(_) | Op::Pixel(..) | Op::Property(..) => return Err("the interpreter has no images".into()),
            Op::Alloca { .. } => return Ok(None),
            Op::Allocate { .. } if ty == Type::I32 => {
                result[0] = self.private.add_frame(operands[0].1[0])? - frame.base()?
            }
            Op::Allocate { align } => result[0] = self.private.add_near(operands[0].1[0], align)?,
            Op::SaveStack => result[0] = self.private.end() - frame.origin(ty)?,
            Op::RestoreStack => {
                let (ty, mark) = operands[0];
                self.private.restore(mark[0] + frame.origin(ty)?, frame.fixed_objects)?
            }
            Op::StackFrame { high } => result[0] = half(frame.base()?, high),
            Op::FunctionAddress { function, high } => result[0] = half(address_of(function), high),
            Op::FirstLane => result[0] = operands[0].1[0],
            Op::Query(query) => result[0] = self.place.answer(shared.launch, query).into(),
            Op::Argument { parameter, offset } => decode(ty, shared.argument_bytes(parameter, offset), result),
            Op::SegmentAddress { segment, high } => result[0] = half(shared.segments[segment as usize], high),
            Op::BufferOffset(parameter) => result[0] = shared.buffer_offset(parameter),
            Op::Binary(Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem)
                if shared.launch.stop_at_division_by_zero && operands[1].1.contains(&0) =>
            {
                return Err("it divides by zero".into());
            }
            _ if op.is_pure() => compute(&shared.module.aggregates, instruction, &operands, result),
            _ => View { shared, private: &mut self.private }.access(instruction, &operands, result)?,
        }
        drop(operands);
        frame.set(value, result);
        Ok(None)
    }

    fn enter(
        &mut self,
        shared: &mut Shared<'a>,
        prepared: Rc<Prepared<'a>>,
        arguments: &[Vec<u64>],
    ) -> Result<(), String> {
        if self.frames.len() == MAX_CALL_DEPTH {
            return Err(format!("calls nest more than {MAX_CALL_DEPTH} deep"));
        }
        let (function, outer_objects) = (prepared.function, self.private.objects.len());
        let base = match self.frames[..] {
            _ if !shared.launch.lowered.uses_stack => None,
            [] => Some(self.private.start()),
            _ => Some(self.private.add_frame(prepared.frame_size.into())?),
        };
        let mut frame = Frame {
            slots: prepared.initial.clone(),
            prepared: prepared.clone(),
            block: function.entry(),
            next: 0,
            outer_objects,
            fixed_objects: 0,
            base,
        };
        for &(index, value) in &prepared.parameters {
            let (Some(parameter), Some(argument)) = (function.parameters.get(index), arguments.get(index)) else {
                continue;
            };
            let Some(by_value) = parameter.by_value else {
                frame.set(value, argument);
                continue;
            };
            let (size, pointer) = (by_value.size.into(), parameter.ty);
            let bytes = match self.frames[..] {
                [] => shared.argument_bytes(index as u16, 0).to_vec(),
                _ => View { shared, private: &mut self.private }
                    .bytes(Access::aligned(1), &[(pointer, argument)], size, false)?
                    .to_vec(),
            };
            let copy = self.private.add_near(size, by_value.align)?;
            self.private.bytes(copy, size, true)?.copy_from_slice(&bytes);
            let Some(space @ (AddressSpace::Private | AddressSpace::Generic)) = pointer.address_space() else {
                return Err(format!("the `byval` parameter {index} of `{}` must be made private first", function.name));
            };
            frame.set(value, &[cast(copy, AddressSpace::Private, space)]);
        }
        // Variables last for the whole call, even those that stand after a `SaveStack`.
        for &value in &function[frame.block].instructions {
            if let Op::Alloca { size, align } = function[value].op {
                frame.set(value, &[self.private.add_near(size.into(), align)?]);
            }
        }
        frame.fixed_objects = self.private.objects.len();
        self.frames.push(frame);
        Ok(())
    }

    fn terminate(&mut self, terminator: &Terminator) -> Result<(), String> {
        let Some((frame, callers)) = self.frames.split_last_mut() else { return Ok(()) };
        let target = match *terminator {
            Terminator::Unreachable => return Err("it reaches `unreachable`".into()),
            Terminator::Jump(target) => target,
            Terminator::Branch { condition, if_true, if_false } => {
                if frame.get(condition).1[0] != 0 {
                    if_true
                } else {
                    if_false
                }
            }
            Terminator::Switch { value, default, ref cases } => {
                let bits = frame.get(value).1[0];
                cases.iter().find(|case| case.0 == bits).map_or(default, |case| case.1)
            }
            Terminator::Return(value) => {
                if let (Some(value), Some(caller)) = (value, callers.last_mut())
                    && let Some(call) = caller.current()
                {
                    caller.set(call, frame.get(value).1);
                }
                self.private.objects.truncate(frame.outer_objects);
                self.frames.pop();
                return Ok(());
            }
        };
        frame.go_to(target, &mut self.scratch);
        Ok(())
    }
}

//! Copies callees. The calls that are open form a stack of its own, so a chain of any length takes one walk.

use std::rc::Rc;

use xebec_ir::{Access, AddressSpace, ByValue, Flags, FunctionId, Op, Operands, Parameter, Type, Value};

use super::shape::Shape;
use super::{Copier, Frame, Origin};

const PRIVATE: Type = Type::pointer(AddressSpace::Private);

/// A call that is to become a copy of its callee.
pub struct Call {
    /// Its place in its block.
    pub index: usize,
    pub callee: FunctionId,
    pub arguments: Operands,
}

/// A callee that is being copied.
struct OpenCall<'a> {
    frame: Frame<'a>,
    /// The call's place in its caller's block.
    index: usize,
    /// The current block's place in the order of the walk.
    rank: usize,
    /// Where the current block goes on, if it does.
    next: Option<usize>,
    /// The stack before the call, if the callee allocates on it.
    mark: Option<Value>,
}

impl<'a> Copier<'a> {
    /// Copies a callee to the current block. Gives its result, or `None` if it never returns.
    pub(super) fn inline(&mut self, call: Call) -> Option<Value> {
        let (mut open, mut callers) = (self.open_call(call), Vec::new());
        loop {
            let block = open.frame.shape.order[open.rank];
            if let Some(call) = open.next.take().and_then(|start| self.copy_until_call(&mut open.frame, block, start)) {
                callers.push(std::mem::replace(&mut open, self.open_call(call)));
            } else if let Some(&block) = open.frame.shape.order.get(open.rank + 1) {
                let cycle = open.frame.shape.cycles[block];
                open.rank += 1;
                open.next = self.open_block(&mut open.frame, block, cycle).then_some(0);
            } else {
                let (result, index) = (self.close_call(&open), open.index);
                let Some(caller) = callers.pop() else { return result };
                open = caller;
                if let Some(result) = result {
                    let call = open.frame.source[open.frame.shape.order[open.rank]].instructions[index];
                    self.define(&mut open.frame, call, result);
                    open.next = Some(index + 1);
                }
            }
        }
    }

    fn open_call(&mut self, Call { index, callee: id, arguments }: Call) -> OpenCall<'a> {
        let callee = &self.module.functions[id];
        let (shape, allocates) = (self.callees.entry(id))
            .or_insert_with(|| {
                let allocates = callee.instructions().any(|value| matches!(callee[value].op, Op::Allocate { .. }));
                (Rc::new(Shape::new(callee)), allocates)
            })
            .clone();
        let origin = Origin { callee: id, next: self.waiting_block(), position: self.folder.position };
        let mut frame = Frame::new(callee, shape, Some(origin));
        let passed = callee.parameters.iter().zip(arguments);
        frame.arguments = passed.map(|(parameter, argument)| self.pass(parameter, argument)).collect();
        let mark = allocates.then(|| self.folder.emit(Op::SaveStack, PRIVATE, &[], Flags::empty()));
        OpenCall { frame, index, rank: 0, next: Some(0), mark }
    }

    fn close_call(&mut self, open: &OpenCall) -> Option<Value> {
        let Origin { next, position, .. } = open.frame.call.expect("the frame is a callee's");
        if self.folder.function[next].predecessors.is_empty() {
            return None;
        }
        self.enter_or_continue(next);
        self.folder.position = position;
        let result = match &std::mem::take(&mut self.arguments[next])[..] {
            [] => self.folder.function.undefined(Type::Void),
            results => self.folder.phi(open.frame.source.result, results),
        };
        if let Some(mark) = open.mark {
            self.folder.emit(Op::RestoreStack, Type::Void, &[mark], Flags::empty());
        }
        Some(result)
    }

    /// A callee's variable. Its contents are discarded at each call, or a loop around the call would carry them along.
    pub(super) fn fresh_variable(&mut self, size: u32, align: u32) -> Value {
        let variable = self.folder.emit(Op::Alloca { size, align }, PRIVATE, &[], Flags::empty());
        let function = &mut self.folder.function;
        let operands = [variable, function.undefined(Type::I8), function.constant(Type::I64, size.into())];
        self.folder.emit(Op::SetMemory(Access::aligned(align)), Type::Void, &operands, Flags::empty());
        variable
    }

    /// What the callee sees of an argument: for a struct by value, its own copy.
    fn pass(&mut self, parameter: &Parameter, argument: Value) -> Value {
        let Some(ByValue { size, align, .. }) = parameter.by_value else { return argument };
        let copy = self.fresh_variable(size, align);
        let count = self.folder.function.constant(Type::I64, size.into());
        let op = Op::CopyMemory { target: Access::aligned(align), source: Access::aligned(align), overlapping: false };
        self.folder.emit(op, Type::Void, &[copy, argument, count], Flags::empty());
        copy
    }
}

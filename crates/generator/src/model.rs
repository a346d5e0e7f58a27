//! What sub-group and work-group functions mean, in terms that the interpreter has: local memory and barriers.
//!
//! It shares nothing with the compiler's expansion. The whole group must reach each function together, and a sub-group
//! must be a run of linear ids, as it is in a group of one dimension.

use xebec_ir::evaluate::from_f64;
use xebec_ir::interpreter::Launch;
use xebec_ir::{
    Access, AddressSpace, Binary, Builder, Collective, Fence, Instruction, IntPredicate, Module, Op, Ordering, Query,
    Rewrite, Scan, Scope, Team, Type, Value,
};

use crate::case::variable;

const CELL_BYTES: u32 = 8;
const CELL: Access = Access::aligned(CELL_BYTES);

/// Replaces every collective function.
pub(crate) fn replace_collectives(module: &mut Module, launch: &Launch) {
    let (size, width) = (launch.local_size.iter().product(), launch.sub_group_size);
    let cells = module.globals.push(variable("cells", AddressSpace::Local, size * CELL_BYTES, Vec::new()));
    for function in module.functions.values_mut().filter(|function| !function.layout.is_empty()) {
        function.rewrite_all(|builder, value| {
            let Instruction { op: Op::Collective(collective), ty, operands, .. } = builder.function[value].clone()
            else {
                return Rewrite::Keep;
            };
            let cells = builder.function.global(cells, AddressSpace::Local);
            let me = builder.push(Op::Query(Query::LocalLinearId), Type::I32, &[]);
            Rewrite::Replace(Model { builder, cells, me, size, width }.result(collective, ty, &operands))
        });
    }
}

struct Model<'a, 'f> {
    builder: &'a mut Builder<'f>,
    /// One for each work-item of the group.
    cells: Value,
    me: Value,
    size: u32,
    width: u32,
}

impl Model<'_, '_> {
    fn result(&mut self, collective: Collective, ty: Type, operands: &[Value]) -> Value {
        let (x, last, width) = (operands[0], operands[operands.len() - 1], u64::from(self.width));
        let lane = self.builder.binary_constant(Binary::URem, self.me, width);
        match collective {
            Collective::Combine(Team::SubGroup, scan, op) => self.combine(x, scan, op, self.width),
            Collective::Combine(Team::WorkGroup, scan, op) => self.combine(x, scan, op, self.size),
            Collective::Broadcast => self.exchange(x, last, |_| {}),
            Collective::Shuffle => self.shuffle(x, last),
            Collective::ShuffleXor => {
                let other = self.builder.xor(lane, last);
                self.shuffle(x, other)
            }
            Collective::ShuffleUp | Collective::ShuffleDown => {
                let is_up = collective == Collective::ShuffleUp;
                let other = self.builder.binary(if is_up { Binary::Sub } else { Binary::Add }, lane, last);
                let is_within = self.builder.compare_constant(IntPredicate::Ult, other, width);
                let wrapped = self.builder.binary_constant(Binary::URem, other, width);
                let [first, second] = [x, operands[1]].map(|side| self.shuffle(side, wrapped));
                let (current, beyond) = if is_up { (second, first) } else { (first, second) };
                self.builder.select(is_within, current, beyond)
            }
            Collective::BlockRead => {
                let bytes = ty.bits() / 8;
                let row = |row: u64| {
                    let index = self.builder.binary_constant(Binary::Add, lane, row * width);
                    let address = self.builder.push(Op::Offset(bytes.into()), self.builder.ty(x), &[x, index]);
                    self.builder.load(ty.element(), address, Access::aligned(1))
                };
                let rows: Vec<Value> = (0..ty.lanes() as u64).map(row).collect();
                if ty.is_vector() { self.builder.push(Op::Build, ty, &rows) } else { rows[0] }
            }
            Collective::BlockWrite | Collective::Copy(_) | Collective::Tile(_) => unreachable!("no kernel has these"),
        }
    }

    /// The first id in this work-item's team of so many.
    fn first_of(&mut self, team: u32) -> Value {
        let place = self.builder.binary_constant(Binary::URem, self.me, team.into());
        self.builder.sub(self.me, place)
    }

    fn shuffle(&mut self, x: Value, lane: Value) -> Value {
        let first = self.first_of(self.width);
        let source = self.builder.add(first, lane);
        self.exchange(x, source, |_| {})
    }

    fn combine(&mut self, x: Value, scan: Scan, op: Binary, team: u32) -> Value {
        let (ty, first) = (self.builder.ty(x), self.first_of(team));
        let is_first = self.builder.compare(IntPredicate::Eq, self.me, first);
        let source = match scan {
            Scan::Inclusive => self.me,
            Scan::Exclusive => {
                let before = self.builder.binary_constant(Binary::Sub, self.me, 1);
                self.builder.select(is_first, self.me, before)
            }
            Scan::Reduce => {
                let last = self.builder.binary_constant(Binary::Add, first, u64::from(team) - 1);
                self.builder.binary_constant(Binary::UMin, last, u64::from(self.size) - 1)
            }
        };
        let result = self.exchange(x, source, |this| this.accumulate(ty, op, team));
        let nothing = self.builder.constant(ty, identity(op, ty));
        if scan == Scan::Exclusive { self.builder.select(is_first, nothing, result) } else { result }
    }

    /// The first work-item turns the cells into each team's running totals.
    fn accumulate(&mut self, ty: Type, op: Binary, team: u32) {
        let builder = &mut *self.builder;
        let [work, after] = [(); 2].map(|()| builder.function.add_block());
        let is_leader = builder.compare_constant(IntPredicate::Eq, self.me, 0);
        builder.branch(is_leader, work, after);
        builder.block = work;
        for index in (0..self.size).filter(|index| index % team != 0) {
            let places = [index - 1, index].map(|index| builder.offset_bytes(self.cells, (index * CELL_BYTES).into()));
            let [before, own] = places.map(|place| builder.load(ty, place, CELL));
            let total = builder.binary(op, before, own);
            builder.store(total, places[1], CELL);
        }
        builder.jump(after);
        builder.block = after;
        self.barrier();
    }

    /// Leaves `x` in this work-item's cell, and gives what the cell `source` holds after `meanwhile`.
    fn exchange(&mut self, x: Value, source: Value, meanwhile: impl FnOnce(&mut Self)) -> Value {
        let (cell, pointer) = (Op::Offset(CELL_BYTES.into()), self.builder.ty(self.cells));
        let [mine, theirs] = [self.me, source].map(|index| self.builder.push(cell, pointer, &[self.cells, index]));
        self.builder.store(x, mine, CELL);
        self.barrier();
        meanwhile(self);
        let result = self.builder.load(self.builder.ty(x), theirs, CELL);
        self.barrier();
        result
    }

    fn barrier(&mut self) {
        let fence = Fence { scope: Scope::WorkGroup, ordering: Ordering::AcquireRelease, global: false, local: true };
        self.builder.push(Op::Barrier(Scope::WorkGroup, fence), Type::Void, &[]);
    }
}

fn identity(op: Binary, ty: Type) -> u64 {
    match op {
        Binary::Mul => 1,
        Binary::And | Binary::UMin => ty.mask(),
        Binary::SMin => ty.mask() >> 1,
        Binary::SMax => ty.mask() / 2 + 1,
        Binary::FMin => from_f64(ty.bits(), f64::INFINITY),
        Binary::FMax => from_f64(ty.bits(), f64::NEG_INFINITY),
        _ => 0,
    }
}

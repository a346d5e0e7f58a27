//! Pointer arithmetic as integer arithmetic, for `promote-buffers` and `lower-addresses`.
//!
//! An address is kept as a value plus a constant, and the constant is added only where the address is used. So
//! `a[i]`, `a[i + 1]` and `a[i].y` share all but that last addition.

use xebec_ir::{Access, Atomic, Binary, Block, Builder, Function, Op, Table, Type, Value};

use super::indices::Indices;

/// `variable + constant`, in the width of `ty`.
#[derive(Clone, Copy)]
pub struct Address {
    pub ty: Type,
    pub variable: Option<Value>,
    pub constant: u64,
}

impl Address {
    /// The integer itself.
    pub fn of(function: &Function, value: Value) -> Self {
        Self { ty: function.ty(value), variable: Some(value), constant: 0 }
    }

    pub fn zero(ty: Type) -> Self {
        Self { ty, variable: None, constant: 0 }
    }

    /// So many bytes further on.
    pub fn plus(self, bytes: u64) -> Self {
        Self { constant: self.constant.wrapping_add(bytes), ..self }
    }

    /// The sum, as one value.
    pub fn value(self, builder: &mut Builder) -> Value {
        match self.variable {
            None => builder.constant(self.ty, self.constant),
            Some(variable) if self.constant & self.ty.mask() == 0 => variable,
            Some(variable) => builder.binary_constant(Binary::Add, variable, self.constant),
        }
    }
}

/// The address of each pointer, filled in during a sweep.
pub struct Addresses {
    known: Table<Value, Option<Address>>,
    /// Each phi of pointers, with its block and the phi of integers that waits for operands.
    phis: Vec<(Block, Value, Value)>,
    indices: Indices,
}

impl Addresses {
    pub fn new(function: &Function, indices: Indices) -> Self {
        Self { known: Table::filled(function.values.len(), None), phis: Vec::new(), indices }
    }

    pub fn get(&self, pointer: Value) -> Option<Address> {
        self.known.get(pointer).copied().flatten()
    }

    pub fn set(&mut self, pointer: Value, address: Address) {
        self.known.grow(xebec_ir::Id::index(pointer) + 1, None);
        self.known[pointer] = Some(address);
    }

    /// Finds the address of an offset, a select or a phi. `of` gives an operand's.
    pub fn follow(
        &mut self,
        builder: &mut Builder,
        pointer: Value,
        ty: Type,
        of: impl Fn(&Self, &mut Builder, Value) -> Address,
    ) {
        let instruction = &builder.function[pointer];
        let address = match (instruction.op, &instruction.operands[..]) {
            (Op::Offset(_), &[base, _]) => {
                let base = of(self, builder, base);
                self.indices.step(builder, base, pointer)
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                let [if_true, if_false] = [if_true, if_false].map(|choice| of(self, builder, choice).value(builder));
                Address { ty, variable: Some(builder.select(condition, if_true, if_false)), constant: 0 }
            }
            _ => {
                let phi = builder.push(Op::Phi, ty, &[]);
                self.phis.push((builder.block, pointer, phi));
                Address::of(builder.function, phi)
            }
        };
        self.set(pointer, address);
    }

    /// Gives the new phis their operands, once the sweep is over.
    pub fn finish(self, function: &mut Function, of: impl Fn(&Self, &mut Builder, Value) -> Address) {
        for &(block, old, new) in &self.phis {
            for edge in 0..function[old].operands.len() {
                let (from, incoming) = (function[block].predecessors[edge], function[old].operands[edge]);
                let builder = &mut Builder::new(function, from);
                builder.position = builder.function[from].position;
                let incoming = of(&self, builder, incoming).value(builder);
                function.values.operands_mut(new).push(incoming);
            }
        }
        self.indices.finish(function);
    }
}

/// Makes a load, store or atomic operation use integers on a surface instead of its pointer.
pub fn readdress(function: &mut Function, access: Value, surface: xebec_ir::Surface, address: &[Value]) {
    let op = match function[access].op {
        Op::Load(old) => Op::Load(Access { surface, ..old }),
        Op::Store(old) => Op::Store(Access { surface, ..old }),
        Op::LoadRows(old) => Op::LoadRows(Access { surface, ..old }),
        Op::StoreRows(old) => Op::StoreRows(Access { surface, ..old }),
        Op::Atomic(old) => Op::Atomic(Atomic { surface, ..old }),
        op => unreachable!("{op:?} has no address"),
    };
    function.values.set_op(access, op);
    let operands = function.values.operands_mut(access);
    operands.pop();
    operands.extend_from_slice(address);
}

/// The pointer that a load, store or atomic operation goes through.
pub fn accessed_pointer(function: &Function, access: Value) -> Option<Value> {
    function[access].address().first().copied().filter(|&pointer| function.ty(pointer).address_space().is_some())
}

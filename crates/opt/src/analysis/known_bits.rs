//! Which bits of an integer are the same in every execution.
//!
//! One forward sweep, with no iteration: a loop's phi is understood by its constant step, and by the test that
//! repeats the loop.

use std::fmt::Write;

use xebec_ir::evaluate::sign_extend;
use xebec_ir::{
    Binary, Block, Cast, Flags, Function, IntPredicate, MAX_GROUP_SIZE, MAX_SUB_GROUP_SIZE, Op, Query, Scalar, Table,
    Terminator, Type, Unary, Value,
};

use crate::pass::Printer;

/// What is known of a scalar integer, taken as zero-extended to 64 bits. Of any other value nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    /// The bits that are clear.
    pub zeros: u64,
    /// The bits that are set.
    pub ones: u64,
}

/// What is known of each value that the function uses.
pub fn known_bits(function: &Function) -> Table<Value, KnownBits> {
    let initial = |value: Value| match function[value].op {
        Op::Constant(bits) if is_integer(function.ty(value)) => KnownBits::exactly(bits),
        _ => KnownBits::unknown(function.ty(value)),
    };
    let mut table: Table<Value, KnownBits> = function.values.ids().map(initial).collect();
    let mut seen = Table::filled(function.blocks.len(), false);
    for block in function.reverse_postorder() {
        let predecessors = &function[block].predecessors;
        let mut later = (0..predecessors.len()).filter(|&edge| !seen[predecessors[edge]]);
        let back_edge = later.next().filter(|_| later.next().is_none());
        for &value in &function[block].instructions {
            let instruction = &function[value];
            let known = |operand| table[operand];
            table[value] = if instruction.op.is_phi() {
                let entering = instruction.operands.iter().enumerate().filter(|entry| Some(entry.0) != back_edge);
                let start = entering.map(|entry| table[*entry.1]).reduce(KnownBits::either).unwrap_or(table[value]);
                back_edge.map_or(start, |edge| loop_phi(function, block, value, edge, start, known))
            } else {
                transfer(function, instruction.op, instruction.ty, &instruction.operands, known)
            };
        }
        seen[block] = true;
    }
    table
}

pub(crate) const PRINTER: Printer = Printer {
    name: "known-bits",
    summary: "The bits of each integer that are always clear or always set",
    print: |function, _, _| {
        let table = known_bits(function);
        let mut text = String::new();
        for value in function.instructions().filter(|&value| is_integer(function.ty(value))) {
            let KnownBits { zeros, ones } = table[value];
            let digit = |bit: u32| ['?', '0', '1'][(zeros >> bit & 1 | (ones >> bit & 1) << 1) as usize];
            let digits: String = (0..function.ty(value).bits()).rev().map(digit).collect();
            let name = function.names.values.get(&value).cloned().unwrap_or_else(|| format!("{value:?}"));
            writeln!(text, "  %{name}: {digits}").expect("a string takes any text");
        }
        text
    },
};

/// Whether this is one integer, and not a vector of them.
pub(crate) fn is_integer(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Int(_)))
}

/// What is known of a phi whose block has one back edge, the one with index `edge`, given what is known on entry.
pub(crate) fn loop_phi(
    function: &Function,
    header: Block,
    phi: Value,
    edge: usize,
    start: KnownBits,
    known: impl Fn(Value) -> KnownBits,
) -> KnownBits {
    let (ty, next) = (function.ty(phi), function[phi].operands[edge]);
    let mut result = KnownBits::unknown(ty);
    if !is_integer(ty) {
        return result;
    }
    let sign = 1 << (ty.bits() - 1);
    if let (Op::Binary(op), &[x, y]) = (function[next].op, &function[next].operands[..])
        && let Some(amount) = function.constant_bits(y).filter(|_| x == phi)
    {
        let shrinks = match op {
            Binary::LShr | Binary::AShr => amount < ty.bits().into(),
            Binary::UDiv | Binary::SDiv => (1..sign).contains(&amount),
            _ => false,
        };
        if shrinks && start.max() < sign {
            result.zeros |= KnownBits::at_most(start.max()).zeros;
        } else if op == Binary::Add {
            let stays_positive = function[next].flags.contains(Flags::NO_SIGNED_WRAP) && amount < sign;
            let unchanged = low_bits(amount.trailing_zeros());
            result.zeros |= start.zeros & (unchanged | if stays_positive { sign } else { 0 });
            result.ones = start.ones & unchanged;
        }
    }
    // The test that takes the back edge bounds the next value, if that cannot be negative.
    let greatest = match repeats_while(function, function[header].predecessors[edge], header, next) {
        Some((IntPredicate::Ult, bound)) => known(bound).max().saturating_sub(1),
        Some((IntPredicate::Ule, bound)) => known(bound).max(),
        Some((IntPredicate::Slt | IntPredicate::Sle, bound)) if result.max() < sign => known(bound).max(),
        _ => u64::MAX,
    };
    KnownBits { zeros: result.zeros | KnownBits::at_most(greatest.max(start.max())).zeros, ..result }
}

/// How `value` compares with what, whenever `latch` goes to `header`.
fn repeats_while(function: &Function, latch: Block, header: Block, value: Value) -> Option<(IntPredicate, Value)> {
    let Terminator::Branch { condition, if_true, if_false } = function[latch].terminator else { return None };
    let (Op::IntCompare(predicate), &[x, y]) = (function[condition].op, &function[condition].operands[..]) else {
        return None;
    };
    let predicate = if if_true == header { predicate } else { predicate.inverse() };
    let found = if x == value { Some((predicate, y)) } else { (y == value).then_some((predicate.swapped(), x)) };
    found.filter(|_| if_true != if_false)
}

impl KnownBits {
    /// Only what the type says.
    pub fn unknown(ty: Type) -> Self {
        Self { zeros: if is_integer(ty) { !ty.mask() } else { 0 }, ones: 0 }
    }

    /// A constant.
    pub fn exactly(bits: u64) -> Self {
        Self { zeros: !bits, ones: bits }
    }

    fn at_most(max: u64) -> Self {
        Self { zeros: !low_bits(64 - max.leading_zeros()), ones: 0 }
    }

    /// The value, if every bit is known.
    pub fn constant(self) -> Option<u64> {
        (self.zeros | self.ones == u64::MAX).then_some(self.ones)
    }

    /// The bits that may be set, which is also the greatest unsigned value.
    pub fn max(self) -> u64 {
        !self.zeros
    }

    /// Whether the value, taken as unsigned, fits in so many bits.
    pub fn fits(self, bits: u32) -> bool {
        self.max() <= low_bits(bits)
    }

    /// Whether the value can be `bits`.
    pub fn admits(self, bits: u64) -> bool {
        bits & self.zeros == 0 && !bits & self.ones == 0
    }

    /// How many low bits are clear.
    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// The least and the greatest value of an integer that is so many bits wide.
    pub fn range(self, bits: u32, signed: bool) -> (i128, i128) {
        if !signed {
            return (self.ones.into(), self.max().into());
        }
        let open_sign = 1 << (bits - 1) & !(self.zeros | self.ones);
        (sign_extend(bits, self.ones | open_sign).into(), sign_extend(bits, self.max() & !open_sign).into())
    }

    /// What holds of a value that is one or the other.
    pub fn either(self, other: Self) -> Self {
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    fn not(self) -> Self {
        Self { zeros: self.ones, ones: self.zeros }
    }

    fn map(self, shuffle: impl Fn(u64) -> u64) -> Self {
        Self { zeros: !shuffle(self.max()), ones: shuffle(self.ones) }
    }

    /// A bit of the sum is known where both operands' bits are, and the least and greatest sums carry alike.
    fn add(self, other: Self, carry: u64) -> Self {
        let greatest = self.max().wrapping_add(other.max()).wrapping_add(carry);
        let least = self.ones.wrapping_add(other.ones).wrapping_add(carry);
        let same_carry = !(greatest ^ self.max() ^ other.max() ^ least ^ self.ones ^ other.ones);
        let known = (self.zeros | self.ones) & (other.zeros | other.ones) & same_carry;
        Self { zeros: !least & known, ones: least & known }
    }
}

/// A mask of so many low bits, up to 64.
pub(crate) fn low_bits(count: u32) -> u64 {
    u64::MAX.checked_shl(count).map_or(u64::MAX, |high| !high)
}

/// What is known of an instruction other than a phi, given what is known of its operands.
#[inline]
pub(crate) fn transfer(
    function: &Function,
    op: Op,
    ty: Type,
    operands: &[Value],
    known: impl Fn(Value) -> KnownBits,
) -> KnownBits {
    if !is_integer(ty) {
        return KnownBits::default();
    }
    let bits = ty.bits();
    let result = match op {
        Op::Binary(op) => binary(op, bits, known(operands[0]), known(operands[1])),
        Op::Select => known(operands[1]).either(known(operands[2])),
        Op::Cast(Cast::Truncate | Cast::ZeroExtend) => known(operands[0]),
        Op::Cast(Cast::SignExtend) => {
            known(operands[0]).map(|mask| sign_extend(function.ty(operands[0]).bits(), mask) as u64)
        }
        Op::Unary(Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros) => KnownBits::at_most(bits.into()),
        Op::Query(query) => KnownBits::at_most(greatest_answer(function, query)),
        _ => KnownBits::default(),
    };
    KnownBits { zeros: result.zeros | !ty.mask(), ones: result.ones & ty.mask() }
}

fn binary(op: Binary, bits: u32, x: KnownBits, y: KnownBits) -> KnownBits {
    let amount = y.constant().filter(|&amount| amount < bits.into());
    let non_negative = x.fits(bits - 1) && y.fits(bits - 1);
    match (op, amount) {
        (Binary::And, _) => KnownBits { zeros: x.zeros | y.zeros, ones: x.ones & y.ones },
        (Binary::Or, _) => KnownBits { zeros: x.zeros & y.zeros, ones: x.ones | y.ones },
        (Binary::Xor, _) => {
            KnownBits { zeros: x.zeros & y.zeros | x.ones & y.ones, ones: x.zeros & y.ones | x.ones & y.zeros }
        }
        (Binary::Add, _) => x.add(y, 0),
        (Binary::Sub, _) => x.add(y.not(), 1),
        (Binary::Mul, _) => {
            let high = KnownBits::at_most(x.max().saturating_mul(y.max()));
            KnownBits { zeros: high.zeros | low_bits(x.trailing_zeros() + y.trailing_zeros()), ones: 0 }
        }
        (Binary::UMulHigh, _) => KnownBits::at_most(((u128::from(x.max()) * u128::from(y.max())) >> bits) as u64),
        (Binary::Shl, Some(amount)) => x.map(|mask| mask << amount),
        (Binary::Shl, None) => {
            let bounded = y.max() < bits.min(x.max().leading_zeros()).into();
            let high = if bounded { KnownBits::at_most(x.max() << y.max()).zeros } else { 0 };
            KnownBits { zeros: high | low_bits(x.trailing_zeros()), ones: 0 }
        }
        (Binary::LShr, Some(amount)) => x.map(|mask| mask >> amount),
        (Binary::LShr, None) => KnownBits::at_most(x.max()),
        (Binary::AShr, Some(amount)) => x.map(|mask| (sign_extend(bits, mask) >> amount) as u64),
        (Binary::RotateLeft, Some(amount @ 1..)) => x.map(|mask| mask << amount | mask >> (u64::from(bits) - amount)),
        // Dividing by zero may give any value, which a mask after it must still confine.
        (Binary::UDiv, _) if y.ones != 0 => KnownBits::at_most(x.max() / y.ones),
        (Binary::URem, _) if y.ones != 0 => KnownBits::at_most(x.max().min(y.max() - 1)),
        (Binary::UMin, _) => KnownBits::at_most(x.max().min(y.max())),
        (Binary::SMin, _) if non_negative => KnownBits::at_most(x.max().min(y.max())),
        (Binary::SMax, _) if !non_negative && (x.fits(bits - 1) || y.fits(bits - 1)) => {
            KnownBits::at_most(low_bits(bits - 1))
        }
        (Binary::UMax | Binary::SMin | Binary::SMax, _) => x.either(y),
        _ => KnownBits::default(),
    }
}

fn greatest_answer(function: &Function, query: Query) -> u64 {
    let required = function.kernel.as_ref().and_then(|kernel| kernel.required_group_size);
    let size = |axis| u64::from(required.map_or(MAX_GROUP_SIZE, |size| size[axis as usize]).max(1));
    match query {
        Query::LocalId(axis) => size(axis) - 1,
        Query::LocalSize(axis) | Query::EnqueuedLocalSize(axis) => size(axis),
        Query::LocalLinearId | Query::SubGroupId => u64::from(MAX_GROUP_SIZE) - 1,
        Query::SubGroupCount | Query::EnqueuedSubGroupCount => MAX_GROUP_SIZE.into(),
        Query::WorkDimensions => 3,
        Query::MaxSubGroupSize | Query::SubGroupSize => MAX_SUB_GROUP_SIZE.into(),
        Query::SubGroupLocalId => u64::from(MAX_SUB_GROUP_SIZE) - 1,
        _ => u32::MAX.into(),
    }
}

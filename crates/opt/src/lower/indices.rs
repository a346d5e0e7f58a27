//! Adds a scaled index to an address, in the order and the width that cost least.
//!
//! The index's constants go to the address's own, which is added last. In a loop, its invariant terms are added to an
//! invariant base first, so that the sum can leave the loop. A 64-bit address gets a 32-bit offset where the size of
//! buffers allows it.

use smallvec::SmallVec;
use xebec_ir::{AddressSpace, Binary, Block, Builder, Flags, Function, Op, Table, Type, Value};

use super::bits::shift;
use super::narrowing::Narrowing;
use super::offsets::Address;
use crate::Options;
use crate::analysis::invariance::Invariance;
use crate::analysis::magnitude::magnitude_bits;
use crate::analysis::symbolic::Term;

/// How many operations in a row are searched for constants.
const MAX_PEELED: usize = 8;

/// How many invariant terms are taken out of one index.
const MAX_INVARIANT_TERMS: usize = 4;

/// So few terms of so many bits cannot wrap a 64-bit sum.
const SMALL_TERM_BITS: u32 = 60;

/// An index in bytes. The terms are in the order of their addition.
struct Sum {
    terms: SmallVec<[Term; MAX_INVARIANT_TERMS + 1]>,
    constant: u64,
}

/// What decides whether to take a sum in a loop apart.
struct InLoops {
    invariance: Invariance,
    /// Whether more than indices need a value. Such a sum is computed anyway.
    is_data: Table<Value, bool>,
}

/// Lowers the indices of one function.
#[derive(Default)]
pub struct Indices {
    /// What the user promises of buffers. Without it, each index is just scaled and added.
    options: Option<Options>,
    loops: Option<InLoops>,
    narrowing: Narrowing,
}

impl Indices {
    /// With all the improvements. The default has none.
    pub fn improving(function: &Function, options: Options) -> Self {
        let loops = Invariance::new(function)
            .map(|invariance| InLoops { is_data: find_data(function, &invariance), invariance });
        Self { options: Some(options), loops, narrowing: Narrowing::default() }
    }

    /// The address of an `Offset`, given that of its base.
    pub fn step(&mut self, builder: &mut Builder, base: Address, offset: Value) -> Address {
        let (function, block) = (&*builder.function, builder.block);
        let (Op::Offset(scale), &[pointer, index]) = (function[offset].op, &function[offset].operands[..]) else {
            unreachable!("only an offset has an index")
        };
        let whole = Term { value: index, signed: true, scale };
        let Some(options) = self.options else {
            let address = self.add(builder, base, whole, base.ty).value(builder);
            return Address::of(builder.function, address);
        };
        let loops =
            self.loops.as_ref().filter(|loops| base.variable.is_some() && loops.invariance.is_fixed(pointer, block));
        let sum = Sum::new(function, whole, base.ty.bits(), loops.map(|loops| (loops, block)));
        if base.ty == Type::I32 || sum.terms.is_empty() {
            return self.add_all(builder, base, &sum, base.ty);
        }
        let signed = narrow_offset_is_signed(function, offset, whole, options);
        // A part of an offset fits where the whole does only if no other part is negative.
        let parts_fit = |bits: u32| sum.terms.iter().all(|&term| forward_bits(function, term) <= bits);
        if parts_fit(32) || signed == Some(false) && sum.constant >> 32 == 0 && parts_fit(SMALL_TERM_BITS) {
            return self.add_all(builder, base, &sum, Type::I32);
        }
        let Some(signed) = signed else { return self.add_all(builder, base, &sum, base.ty) };
        let sum = Sum::new(function, whole, 32, None);
        let bytes = self.add_all(builder, Address::zero(Type::I32), &sum, Type::I32).value(builder);
        self.add(builder, base, Term { value: bytes, signed, scale: 1 }, base.ty)
    }

    /// Completes the arithmetic, once the sweep is over.
    pub fn finish(self, function: &mut Function) {
        self.narrowing.finish(function);
    }

    fn add_all(&mut self, builder: &mut Builder, base: Address, sum: &Sum, ty: Type) -> Address {
        sum.terms.iter().fold(base.plus(sum.constant), |address, &term| self.add(builder, address, term, ty))
    }

    /// Scales the term in `ty`, and adds it as an unsigned number.
    fn add(&mut self, builder: &mut Builder, base: Address, term: Term, ty: Type) -> Address {
        if let Some(known) = term.extended(builder.function, term.value) {
            return base.plus(known.wrapping_mul(term.scale));
        }
        let negated = term.scale.wrapping_neg() & ty.mask();
        let subtracts = base.variable.is_some() && ty == base.ty && negated.is_power_of_two();
        let (op, scale) = if subtracts { (Binary::Sub, negated) } else { (Binary::Add, term.scale & ty.mask()) };
        let index = self.narrowing.resize(builder, term.value, ty, term.signed);
        let scaled = match scale.is_power_of_two() {
            true => shift(builder, Binary::Shl, index, scale.trailing_zeros()),
            false => builder.binary_constant(Binary::Mul, index, scale),
        };
        let bytes = builder.resize(scaled, base.ty, false);
        Address { variable: Some(base.variable.map_or(bytes, |variable| builder.binary(op, variable, bytes))), ..base }
    }
}

impl Sum {
    /// Takes the constants out of `rest`, and then the terms that the loop around a block does not change.
    fn new(function: &Function, mut rest: Term, bits: u32, place: Option<(&InLoops, Block)>) -> Self {
        let mut sum = Self { terms: SmallVec::new(), constant: 0 };
        for _ in 0..MAX_INVARIANT_TERMS {
            rest = sum.peel(function, rest, bits);
            let Some((loops, block)) = place.filter(|place| place.0.is_data.get(rest.value) == Some(&false)) else {
                break;
            };
            let is_fixed = |value: Value| loops.invariance.is_fixed(value, block);
            let (fixed, varying) = match rest.split(function, bits) {
                Some([x, y]) if is_fixed(x.value) && !is_fixed(y.value) => (x, y),
                Some([x, y]) if is_fixed(y.value) && !is_fixed(x.value) => (y, x),
                _ => break,
            };
            let fixed = sum.peel(function, fixed, bits);
            sum.push(function, fixed, bits);
            rest = varying;
        }
        sum.push(function, rest, bits);
        sum
    }

    fn peel(&mut self, function: &Function, mut term: Term, bits: u32) -> Term {
        for _ in 0..MAX_PEELED {
            let Some((simpler, constant)) = term.peel(function, bits) else { break };
            (term, self.constant) = (simpler, self.constant.wrapping_add(constant));
        }
        term
    }

    fn push(&mut self, function: &Function, term: Term, bits: u32) {
        match term.extended(function, term.value) {
            Some(known) => self.constant = self.constant.wrapping_add(known.wrapping_mul(term.scale)),
            None if term.scale.trailing_zeros() >= bits => {}
            None => self.terms.push(term),
        }
    }
}

/// The values that are needed whole: by anything but an offset, or a step towards one that [`Sum::new`] undoes.
fn find_data(function: &Function, invariance: &Invariance) -> Table<Value, bool> {
    let is_arithmetic = |value: Value| matches!(function[value].op, Op::Binary(_) | Op::Cast(_));
    let mut pending: Vec<Value> = Vec::new();
    for &block in &function.layout {
        for &user in &function[block].instructions {
            let operands = &function[user].operands;
            let is_undone = match function[user].op {
                Op::Offset(_) | Op::Cast(_) => true,
                Op::Binary(Binary::Add | Binary::Sub) => operands.iter().any(|&x| invariance.is_fixed(x, block)),
                Op::Binary(Binary::Mul | Binary::Shl | Binary::Or) => function.constant_bits(operands[1]).is_some(),
                _ => false,
            };
            if !is_undone {
                pending.extend_from_slice(operands);
            }
        }
        pending.extend(function[block].terminator.operand());
    }
    let mut is_data = Table::filled(function.values.len(), false);
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_data[value], true) && is_arithmetic(value) {
            pending.extend_from_slice(&function[value].operands);
        }
    }
    is_data
}

/// A number of bits that the term fits in; 64 or more if it may be negative.
fn forward_bits(function: &Function, term: Term) -> u32 {
    let bits = magnitude_bits(function, term.value);
    if term.signed && bits == function.ty(term.value).bits() {
        return u64::BITS;
    }
    bits + (u64::BITS - term.scale.saturating_sub(1).leading_zeros())
}

/// How a 32-bit offset is extended, if that gives the true one.
fn narrow_offset_is_signed(function: &Function, offset: Value, index: Term, options: Options) -> Option<bool> {
    if options.large_buffers || !function[offset].flags.contains(Flags::IN_BOUNDS) {
        return None;
    }
    let bits = magnitude_bits(function, index.value);
    if bits < function.ty(index.value).bits() && index.scale >> 32 == 0 {
        // A whole `uint` of elements is how programs walk shared memory of over 4 GB unannounced. IGC allows it too.
        return (bits != 32 || index.scale == 1 || options.small_buffers).then_some(false);
    }
    (options.small_buffers || function.ty(offset) == Type::pointer(AddressSpace::Constant)).then_some(true)
}

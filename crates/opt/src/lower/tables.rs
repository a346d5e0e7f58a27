//! Computes the addresses of program-scope variables, mostly constant tables, in 32 bits.
//!
//! A segment is far smaller than 4 GB. So only the low half of an address in it needs computing: the high half is the
//! segment's own, plus one if the low half has wrapped round to below the segment's.

use xebec_ir::{Contents, Function, IntPredicate, Op, Segment, Surface, Type, Value};

use super::addresses::indices_for;
use super::offsets::{Address, Addresses, accessed_pointer, readdress};
use super::origins::{is_flat_pointer, narrow, trace};
use crate::Optimizer;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "narrow-table-addresses",
    summary: "Computes the addresses of program-scope variables in 32 bits",
    run: |unit, optimizer| {
        narrow_addresses(&mut unit.function, optimizer);
        Ok(())
    },
};

fn narrow_addresses(function: &mut Function, optimizer: &Optimizer) {
    if !function.may_have(Contents::GLOBAL) {
        return;
    }
    let is_flat =
        |value: Value| accessed_pointer(function, value).is_some_and(|pointer| is_flat_pointer(function.ty(pointer)));
    if !super::calls::is_compiled(function) || !function.instructions().any(is_flat) {
        return;
    }
    let used = super::used_globals(function).into_iter().filter(|&(value, _)| is_flat_pointer(function.ty(value)));
    let variables: Vec<(Value, (Segment, u64))> =
        used.filter_map(|(value, id)| Some((value, optimizer.places[id]?))).collect();
    if variables.is_empty() {
        return;
    }
    let roots: Vec<(Value, u16)> = variables.iter().map(|&(value, (segment, _))| (value, segment as u16)).collect();
    let origins = trace(function, &roots);
    let starts = super::at_entry(function, |builder| {
        let mut half =
            |segment: Segment, high: bool| builder.push(Op::SegmentAddress { segment, high }, Type::I32, &[]);
        [Segment::Constant, Segment::Global].map(|segment| [half(segment, false), half(segment, true)])
    });
    let mut addresses = Addresses::new(function, indices_for(function, optimizer));
    for (value, (segment, offset)) in variables {
        addresses.set(value, Address::of(function, starts[segment as usize][0]).plus(offset));
    }
    narrow(
        function,
        &origins,
        |_| true,
        addresses,
        |builder, access, segment, low| {
            let [start_low, start_high] = starts[usize::from(segment)];
            let wrapped = builder.compare(IntPredicate::Ult, low, start_low);
            let carry = builder.resize(wrapped, Type::I32, false);
            let high = builder.add(start_high, carry);
            readdress(builder.function, access, Surface::Flat, &[low, high]);
        },
    );
}

//! Keeps the elements that a loop has read ahead in phis, which move up by one on each iteration.
//!
//! When the queues are empty the header refills them: with a batch if that many iterations remain, or else with one
//! element. The body is not copied.

use xebec_ir::{Binary, Builder, Cast, Function, IntPredicate, Op, Type, Value};

use super::BATCH;
use super::streams::{Counted, Stream};

/// Leaves the loads as aliases.
#[inline(never)]
pub fn add_queues(function: &mut Function, counted: &Counted, streams: &[Stream]) {
    let header = counted.header;
    let [refill, many, one, body] = [(); 4].map(|()| function.add_block());
    let phis = function.phis(header).count();
    let rest = function[header].instructions.split_off(phis);
    function.move_terminator(header, body);
    let (nothing, zero) = (function.undefined(Type::I32), function.constant(Type::I32, 0));
    let mut builder = Builder { position: function[streams[0].load].position, function, block: header };

    // The number of elements in each queue, and then the queues. The last place of each is free at the header.
    let mut held = vec![builder.push(Op::Phi, Type::I32, &[zero; 2])];
    for place in (0..BATCH).cycle().take(BATCH * streams.len()) {
        held.push(if place + 1 < BATCH { builder.push(Op::Phi, Type::I32, &[nothing; 2]) } else { nothing });
    }
    let is_empty = builder.compare_constant(IntPredicate::Eq, held[0], 0);
    builder.branch(is_empty, refill, body);

    builder.block = refill;
    let address_of = |stream: &Stream| {
        let address = builder.function[stream.load].operands[0];
        counted.recompute(&mut builder, address)
    };
    let addresses: Vec<Value> = streams.iter().map(address_of).collect();
    let has_batch = counted.has_more(&mut builder, counted.counter, BATCH - 1);
    builder.branch(has_batch, many, one);
    let [batch, single] = [(many, BATCH), (one, 1)].map(|(block, count)| {
        builder.block = block;
        let mut filled = vec![builder.i32(count as u32)];
        for (stream, &address) in streams.iter().zip(&addresses) {
            filled.extend(fetch(&mut builder, counted, stream, address, count));
            filled.extend(std::iter::repeat_n(nothing, BATCH - count));
        }
        builder.jump(body);
        filled
    });

    builder.block = body;
    let join = |place: usize| builder.push(Op::Phi, Type::I32, &[held[place], batch[place], single[place]]);
    let ready: Vec<Value> = (0..held.len()).map(join).collect();
    let left = builder.binary_constant(Binary::Add, ready[0], u32::MAX.into());
    let back_edge = 1 - counted.entry_edge;
    builder.function.values.operands_mut(held[0])[back_edge] = left;
    for (stream, (held, ready)) in streams.iter().zip(held[1..].chunks(BATCH).zip(ready[1..].chunks(BATCH))) {
        for (&phi, &behind) in held.iter().zip(&ready[1..]) {
            builder.function.values.operands_mut(phi)[back_edge] = behind;
        }
        let element = builder.cast(Cast::Bits, ready[0], builder.ty(stream.load));
        builder.function.replace(stream.load, element);
    }
    function[body].instructions.extend(rest);
}

/// Loads so many elements, if the stream's guard lets it.
fn fetch(builder: &mut Builder, counted: &Counted, stream: &Stream, address: Value, count: usize) -> Vec<Value> {
    let load = |builder: &mut Builder| {
        let loaded = builder.load(Type::dwords(count), address, stream.access);
        if count == 1 { vec![loaded] } else { (0..count).map(|index| builder.extract(loaded, index)).collect() }
    };
    let Some((condition, wanted)) = stream.guard else { return load(builder) };
    let condition = counted.recompute(builder, condition);
    let [inside, after] = [(); 2].map(|()| builder.function.add_block());
    let (if_true, if_false) = if wanted { (inside, after) } else { (after, inside) };
    builder.branch(condition, if_true, if_false);
    builder.block = inside;
    let elements = load(builder);
    builder.jump(after);
    builder.block = after;
    let nothing = builder.function.undefined(Type::I32);
    elements.into_iter().map(|element| builder.push(Op::Phi, Type::I32, &[nothing, element])).collect()
}

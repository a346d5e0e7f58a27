//! What the analyses say of a loop's counter, which no pattern can express.

use fastrand::Rng;
use xebec_ir::{Binary, Builder, Flags, Function, IntPredicate, Op, Parameter, Terminator, Type, Value, evaluate};
use xebec_opt::{known_bits, magnitude_bits};

use crate::meaning::keeps_promises;
use crate::pattern::flag_sets;
use crate::random::PREDICATES;
use crate::values::sample;

/// `counter = x & mask; do counter = counter op step; while (counter predicate bound)`.
#[derive(Clone, Copy, Debug)]
struct Counter {
    op: Binary,
    flags: Flags,
    predicate: IntPredicate,
    mask: u64,
    step: u64,
    bound: u64,
}

impl Counter {
    /// The function and its phi. The test is written in one of four ways.
    fn function(self, rng: &mut Rng) -> (Function, Value) {
        let mut function = Function::new("f", vec![Parameter::new(Type::I8)], Type::Void);
        let ([entry, body, exit], x) = ([(); 3].map(|()| function.add_block()), function.parameter(0));
        let mut builder = Builder::new(&mut function, entry);
        let start = builder.binary_constant(Binary::And, x, self.mask);
        builder.jump(body);
        builder.block = body;
        let [step, bound] = [self.step, self.bound].map(|bits| builder.constant(Type::I8, bits));
        let phi = builder.push(Op::Phi, Type::I8, &[start]);
        let next = builder.push_with(Op::Binary(self.op), Type::I8, &[phi, step], self.flags);
        let (predicate, if_true, if_false) =
            if rng.bool() { (self.predicate, body, exit) } else { (self.predicate.inverse(), exit, body) };
        let (predicate, left, right) =
            if rng.bool() { (predicate, next, bound) } else { (predicate.swapped(), bound, next) };
        let condition = builder.compare(predicate, left, right);
        builder.branch(condition, if_true, if_false);
        builder.block = exit;
        builder.terminate(Terminator::Return(None));
        function[phi].operands.push(next);
        (function, phi)
    }

    /// Nothing, if the loop ends or breaks a promise.
    fn after(self, value: u64) -> Option<u64> {
        let next = evaluate::scalar(Op::Binary(self.op), Type::I8, Type::I8, &[value, self.step])?;
        let repeats = evaluate::scalar(Op::IntCompare(self.predicate), Type::BOOL, Type::I8, &[next, self.bound])? == 1;
        (repeats && keeps_promises(self.op, self.flags, Type::I8, [value, self.step], next)).then_some(next)
    }
}

/// Checks so many random counters, each with every value that it can reach.
pub fn check(count: usize) {
    use Binary::*;
    let mut rng = Rng::with_seed(1);
    for _ in 0..count {
        let op = rng.choice([Add, Add, Add, Sub, Mul, Shl, LShr, AShr, UDiv, SDiv]).unwrap();
        let (flags, predicate) =
            (rng.choice(flag_sets(Op::Binary(op), false)).unwrap(), rng.choice(PREDICATES).unwrap());
        let [mask, step, bound] = [(); 3].map(|()| sample(&mut rng, Type::I8, &[]));
        let counter = Counter { op, flags, predicate, mask, step, bound };
        let (function, phi) = counter.function(&mut rng);
        let (known, magnitude, mut seen) = (known_bits(&function)[phi], magnitude_bits(&function, phi), [false; 256]);
        for start in (0..256).filter(|start| start & !mask == 0) {
            let values = std::iter::successors(Some(start), |&value| counter.after(value));
            for value in values.take_while(|&value| !std::mem::replace(&mut seen[value as usize], true)) {
                assert!(known.admits(value) && value >> magnitude == 0, "{counter:?} reaches {value}");
            }
        }
    }
}

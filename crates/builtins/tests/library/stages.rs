//! What the stages share and leave.

use xebec_builtins::{LateExpander, Options};
use xebec_ir::{Binary, Builtin, Module, Op, Terminator, Type, verify_function};

use crate::machine::{Machine, POINTER, function};

#[test]
fn a_sine_and_a_cosine_share_one_reduction() {
    let blocks = |builtin, types: &[Type]| Machine::builtin(builtin, Type::F32, types).function.layout.len();
    assert_eq!(blocks(Builtin::Sincos, &[Type::F32, POINTER]), blocks(Builtin::Sin, &[Type::F32]));
}

#[test]
fn a_quotient_and_a_remainder_share_one_loop() {
    let function = function(&[Type::I64; 2], |builder, x| {
        let [quotient, remainder] = [Binary::UDiv, Binary::URem].map(|op| builder.binary(op, x[0], x[1]));
        builder.sub(quotient, remainder)
    });
    let mut machine = Machine::new(function, Options::default());
    assert_eq!((machine.run(&[100, 7]), machine.function.layout.len()), (12, 3));
}

#[test]
fn nothing_is_shared_across_a_branch() {
    let mut function = function(&[Type::BOOL, Type::F32], |builder, x| {
        let [first, second] = [(); 2].map(|()| builder.function.add_block());
        builder.branch(x[0], first, second);
        builder.block = first;
        let sine = builder.push(Op::Builtin(Builtin::Sin), Type::F32, &x[1..]);
        builder.terminate(Terminator::Return(Some(sine)));
        builder.block = second;
        builder.push(Op::Builtin(Builtin::Cos), Type::F32, &x[1..])
    });
    let mut late = LateExpander::new(Options::default());
    function.rewrite(|builder, value| late.expand(builder, value)).unwrap();
    verify_function(&Module::default(), &function).unwrap();
}

/// The maximum comes first, which is the order that `combine-min-max` may turn into a saturation.
#[test]
fn clamping_to_the_unit_range_gives_what_saturation_gives() {
    let function = function(&[Type::F32], |builder, x| {
        let [low, high] = [0.0, 1.0].map(|limit| builder.float(Type::F32, limit));
        builder.push(Op::Builtin(Builtin::Fclamp), Type::F32, &[x[0], low, high])
    });
    let mut machine = Machine::new(function, Options::default());
    let results = [-2.0, 0.25, 7.0, f32::NAN].map(|x| f32::from_bits(machine.run(&[x.to_bits().into()]) as u32));
    assert_eq!((results, machine.size()), ([0.0, 0.25, 1.0, 0.0], 2));
}

#[test]
fn a_vector_is_refused_by_the_late_stage() {
    let pair = Type::Vector(xebec_ir::Scalar::Float(32), 2);
    let mut function = function(&[pair, pair], |builder, x| builder.push(Op::Builtin(Builtin::Fmod), pair, x));
    let mut late = LateExpander::new(Options::default());
    let refusal = function.rewrite(|builder, value| late.expand(builder, value)).unwrap_err();
    assert_eq!(refusal.reason, "the builtin `fmod` of <2 x float> must first be split into its elements");
}

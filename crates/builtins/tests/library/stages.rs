//! What the stages share, leave and refuse.

use xebec_builtins::{LateExpander, Options};
use xebec_ir::{Binary, Builtin, Cast, Flags, FloatPredicate, Module, Op, Terminator, Type, verify_function};

use crate::machine::{Machine, POINTER, expand, function, single};

#[test]
fn double_arithmetic_is_refused_by_name() {
    let double = Type::F64;
    for (op, result, types, name) in [
        (Op::Binary(Binary::FAdd), double, &[double; 2][..], "+"),
        (Op::Binary(Binary::FDiv), double, &[double; 2], "/"),
        (Op::FloatCompare(FloatPredicate::LESS), Type::BOOL, &[double; 2], "fcmp"),
        (Op::Cast(Cast::FloatExtend), double, &[Type::F32], "convert"),
        (Op::Cast(Cast::FloatToSigned), Type::I32, &[double], "convert"),
        (Op::Builtin(Builtin::Sin), double, &[double], "sin"),
        (Op::Builtin(Builtin::Floor), double, &[double], "floor"),
        (Op::Builtin(Builtin::Frexp), double, &[double, POINTER], "frexp"),
    ] {
        let refusal = expand(single(op, result, types, Flags::empty()), Options::default()).unwrap_err();
        assert_eq!(refusal.reason, format!("`double` arithmetic is not supported (here, `{name}`)"));
    }
    assert_eq!(Machine::builtin(Builtin::Select, double, &[double, double, Type::I64]).run(&[5, 6, 1]), 6);
}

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

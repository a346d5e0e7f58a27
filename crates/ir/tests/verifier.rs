//! The verifier, on valid IR that is then broken in one way.

use xebec_ir::{
    Block, Calling, Convention, Flags, Function, FunctionId, GlobalId, Id, Instruction, Module, Op, Relocation,
    Terminator, Type, Value, verify,
};

const VALID: &str = "
    @table = addrspace(2) constant [2 x i64] [i64 1, i64 2]
    define i32 @f(i32 %x, i1 %c) {
    entry:
      %slot = alloca i32
      br i1 %c, label %then, label %join
    then:
      %sum = add i32 %x, 1
      %twice = add i32 %sum, %sum
      br label %join
    join:
      %phi = phi i32 [%x, %entry], [%twice, %then]
      %last = call i32 @f(i32 %phi, i1 %c)
      ret i32 %last
    }";

fn value(function: &Function, name: &str) -> Value {
    *function.names.values.iter().find(|entry| entry.1 == name).unwrap().0
}

fn edit<'f>(function: &'f mut Function, name: &str) -> &'f mut Instruction {
    let value = value(function, name);
    &mut function[value]
}

fn reason(change: impl FnOnce(&mut Module)) -> String {
    let mut module = xebec_llvm::parse(VALID).unwrap();
    verify(&module).unwrap();
    change(&mut module);
    verify(&module).unwrap_err().to_string()
}

#[test]
fn each_broken_rule_of_a_function_is_named() {
    type Change = fn(&mut Function, [Block; 3]);
    let cases: &[(Change, &str)] = &[
        (|f, [entry, ..]| f.layout.push(entry), "in the layout twice"),
        (|f, _| f.layout.push(Block::new(99)), "a block that does not exist"),
        (|f, _| f.layout.truncate(2), "is not in the layout"),
        (|f, [entry, then, _]| f[then].terminator = Terminator::Jump(entry), "nothing may branch to the entry"),
        (|f, [_, then, _]| f[then].predecessors.clear(), "its predecessors are listed as []"),
        (|f, [.., join]| f[join].predecessors.reverse(), "not defined on every path"),
        (|f, [.., join]| f[join].instructions.reverse(), "a phi follows"),
        (|f, [_, then, _]| f[then].instructions.reverse(), "not defined on every path"),
        (|f, [_, then, _]| f[then].instructions.push(Value::new(999)), "the instruction does not exist"),
        (|f, [_, then, _]| f[then].instructions.extend_from_within(..1), "stands in two places"),
        (|f, [_, then, _]| f[then].instructions.truncate(1), "that is in no block"),
        (|f, [entry, then, _]| f[then].instructions = std::mem::take(&mut f[entry].instructions), "an alloca must"),
        (|f, _| edit(f, "phi").operands.truncate(1), "1 operands for 2 predecessors"),
        (|f, _| edit(f, "last").operands[0] = value(f, "sum"), "operand 0 of a call is not defined"),
        (|f, _| edit(f, "sum").operands[1] = Value::new(999), "operand 1 of an integer operation does not exist"),
        (|f, _| edit(f, "sum").op = Op::Offset(1), "an address computation cannot be (i32, i32) -> i32"),
        (|f, _| edit(f, "sum").operands[1] = f.constant(Type::I8, 1), "cannot be (i32, i8) -> i32"),
        (|f, _| edit(f, "sum").operands[1] = f.unplaced(Op::Constant(1 << 32), Type::I32), "does not fit in i32"),
        (|f, _| edit(f, "sum").operands[1] = f.unplaced(Op::Parameter(1), Type::I32), "parameter 1 as i32"),
        (|f, _| edit(f, "sum").operands[1] = f.unplaced(Op::Global(GlobalId::new(7)), Type::I32), "does not exist"),
        (|f, _| edit(f, "sum").ty = Type::int(65), "there is no type"),
        (|f, _| edit(f, "sum").flags = Flags::VOLATILE, "cannot be volatile"),
        (|f, _| edit(f, "last").op = Op::Call(FunctionId::new(5)), "the function called does not exist"),
        (|f, _| edit(f, "last").operands.truncate(1), "`f` is (i32, i1) -> i32, but is called as (i32) -> i32"),
        (|f, _| f.replace(value(f, "twice"), value(f, "sum")), "cannot stand in a block"),
        (|f, [.., join]| f[join].terminator = Terminator::Return(None), "returns void from a function of i32"),
        (|f, _| f.parameters[0].align = 3, "parameter 0: the alignment 3"),
        (|f, _| f.kernel = Some(Default::default()), "a kernel cannot return a value"),
        (|f, _| f.attributes.calling = Calling::Prototype, "a prototype cannot have a body"),
        (|f, _| f.attributes.convention = Some(Convention::default()), "of a lowered signature must be an i32"),
        (|f, _| edit(f, "sum").operands[1] = f.address_of(FunctionId::new(5)), "a function that does not exist"),
        (|f, _| edit(f, "sum").op = Op::FirstLane, "this group function cannot be (i32, i32) -> i32"),
        (|f, _| edit(f, "slot").op = Op::Allocate { align: 4 }, "cannot be () -> ptr"),
        (|f, _| edit(f, "slot").op = Op::StackFrame { high: true }, "cannot be () -> ptr"),
    ];
    for (change, expected) in cases {
        let reason = reason(|module| {
            let function = &mut module.functions[FunctionId::new(0)];
            let blocks = function.layout[..].try_into().unwrap();
            change(function, blocks);
        });
        assert!(reason.contains(expected), "`{reason}` lacks `{expected}`");
    }
}

#[test]
fn pointers_in_a_variable_must_fit() {
    let table = GlobalId::new(0);
    let with_pointers = |offsets: &[u64]| {
        let relocations = offsets.iter().map(|&offset| Relocation { offset, target: table, addend: 0 }).collect();
        reason(|module| module.globals[table].relocations = relocations)
    };
    assert_eq!(with_pointers(&[9]), "in variable `table`: no pointer fits at offset 9");
    assert!(with_pointers(&[4, 0]).contains("overlap"));
}

#[test]
fn a_lowered_signature_must_match_its_convention() {
    let with = |calling, parameters: &[u8], result: &[u8]| {
        let mut module = xebec_llvm::parse("declare i32 @f(i32, i32)").unwrap();
        let attributes = &mut module.functions[FunctionId::new(0)].attributes;
        attributes.calling = calling;
        attributes.convention = Some(Convention { parameters: vec![parameters.into()], result: result.into() });
        verify(&module).err().map(|invalid| invalid.reason).unwrap_or_default()
    };
    assert_eq!(with(Calling::Stack, &[8], &[1]), "");
    assert_eq!(with(Calling::Prototype, &[2], &[4]), "");
    assert!(with(Calling::Stack, &[4], &[4]).contains("2 parameters, but its convention passes 1"));
    assert!(with(Calling::Prototype, &[8], &[4]).contains("its convention passes 2"));
    assert!(with(Calling::Stack, &[8], &[8]).contains("its convention returns 2"));
    assert!(with(Calling::Stack, &[3, 4], &[4]).contains("1, 2, 4 or 8 bytes"));
}

#[test]
fn a_parameter_that_is_passed_by_value_is_no_buffer() {
    for access in ["load.buffer0.align4(i32 0)", "buffer_offset.0()"] {
        let text = |attribute: &str| {
            format!("define void @f(ptr addrspace(1) {attribute} %p) {{\n%r = call i32 @xebec.{access}\nret void\n}}")
        };
        xebec_llvm::parse(&text("")).unwrap();
        let error = xebec_llvm::parse(&text("byval(i32)")).unwrap_err();
        assert!(error.line == 2 && error.message.contains(" cannot be ("), "{error}");
    }
}

#[test]
fn ill_typed_instructions_are_refused() {
    let instructions = [
        "%r = fadd i32 %i, %i",
        "%r = add float %f, %f",
        "%r = icmp eq float %f, %f",
        "%r = select i32 %i, i32 %i, i32 %i",
        "%r = zext i32 %i to i16",
        "%r = zext <2 x i32> %v to i64",
        "%r = bitcast i32 %i to i64",
        "%r = addrspacecast i32 %i to ptr addrspace(4)",
        "%r = insertelement <2 x i32> %v, float %f, i32 0",
        "%r = load i32, i32 %i",
        "%r = atomicrmw fadd ptr %p, i32 %i monotonic",
        "%r = call <3 x i32> @xebec.build(i32 %i, i32 %i)",
        "%r = call i32 @xebec.load.flat.align4(i32 %i)",
        "%r = call i32 @xebec.load.buffer0.align4(i32 %i)",
        "%r = call i32 @xebec.argument.0.offset2()",
        "%r = call i64 @xebec.local_id.x()",
        "%r = call float @xebec.builtin.pown(float %f, float %f)",
        "%r = call <2 x i32> @xebec.builtin.s_max(<2 x i32> %v, i32 %i)",
        "%r = call i32 @xebec.builtin.is_nan(float %f)",
        "%r = call float @xebec.builtin.sincos(float %f)",
    ];
    for instruction in instructions {
        let text = format!("define void @f(i32 %i, float %f, <2 x i32> %v, ptr %p) {{\n{instruction}\nret void\n}}");
        let error = xebec_llvm::parse(&text).unwrap_err();
        assert!(error.line == 2 && error.message.contains(" cannot be ("), "{instruction}: {error}");
    }
}

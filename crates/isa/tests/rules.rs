//! Each of the validator's rules, with an instruction that keeps it and a near one that breaks it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use xebec_isa::Opcode::*;
use xebec_isa::Type::*;
use xebec_isa::message::*;
use xebec_isa::{
    Annotation, Branch, Condition, DG2, Descriptor, Destination, Detail, File, Flag, Indirect, Instruction,
    MathFunction, Opcode, PVC, Pipe, Predicate, PredicateMode, Region, Register, Send, SharedFunction, Source,
    Systolic, TGL, Target, TokenMode, Type, validate,
};

const ACC: Register = Register::ACCUMULATOR;

fn r(number: u8) -> Register {
    Register::general(number)
}

/// Eight lanes of one type, in r10, r20, r30 and r40.
fn op(opcode: Opcode, ty: Type) -> Instruction {
    let [a, b, c] = [20, 30, 40].map(|number| r(number).vector(ty));
    Instruction::ternary(opcode, 8, r(10).destination(ty), a, b, c)
}

trait Change: Sized {
    fn change(self, change: impl FnOnce(&mut Instruction)) -> Instruction;
    fn to(self, destination: Destination) -> Instruction {
        self.change(|instruction| instruction.destination = destination)
    }
    fn with(self, index: usize, source: Source) -> Instruction {
        self.change(|instruction| instruction.sources[index] = source)
    }
    fn region(self, vertical: u8, width: u8, horizontal: u8) -> Instruction {
        self.change(|instruction| instruction.sources[0].region = Region::new(vertical, width, horizontal))
    }
    fn lanes(self, lanes: u8) -> Instruction {
        self.change(|instruction| instruction.lanes = lanes)
    }
    fn test(self, condition: Condition) -> Instruction {
        self.change(|instruction| instruction.condition = Some(condition))
    }
    fn fields(self, change: impl FnOnce(&mut Send)) -> Instruction {
        self.change(|instruction| {
            if let Detail::Send(send) = &mut instruction.detail {
                change(send);
            }
        })
    }
}

impl Change for Instruction {
    fn change(mut self, change: impl FnOnce(&mut Instruction)) -> Instruction {
        change(&mut self);
        self
    }
}

thread_local! {
    static TRIPPED: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) };
}

/// The strings in each file that can refuse an instruction. Each is a rule.
fn sentences(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| sentences(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let refuses = text.contains("require(") || text.contains("Violation(");
    let code = text.lines().filter(|line| refuses && !line.trim_start().starts_with(['/', '#']));
    code.flat_map(|line| line.split('"').skip(1).step_by(2)).map(String::from).collect()
}

#[test]
fn every_rule_in_the_source_has_its_own_sentence_and_is_tripped() {
    let tests = [
        fields_must_fit,
        fields_of_pvc,
        controls,
        types,
        regions,
        float_lanes_stay_aligned,
        packed_words_keep_their_places_on_pvc,
        operations,
        macros_and_division,
        sends,
        image_messages,
        messages_that_a_target_lacks,
        blocks_of_matrices,
    ];
    tests.iter().for_each(|test| test());
    let mut rules = sentences(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    rules.sort();
    assert_eq!(rules.windows(2).find(|pair| pair[0] == pair[1]), None, "two rules cannot be told apart");
    let tripped = TRIPPED.take();
    let untested: Vec<&String> = rules.iter().filter(|rule| !tripped.contains(rule.as_str())).collect();
    assert!(untested.is_empty(), "no test trips {untested:#?}");
    assert_eq!(rules.len(), tripped.len(), "a rule was not found in the source");
}

#[track_caller]
fn rule_on(target: &Target, words: &str, accepted: Instruction, refused: Instruction) {
    assert_eq!(validate(&accepted, target), Ok(()), "{accepted}");
    let violation = validate(&refused, target).expect_err(words);
    assert!(violation.0.contains(words), "expected `{words}`, got `{violation}`");
    TRIPPED.with_borrow_mut(|tripped| tripped.insert(violation.0));
}

/// `accepted` passes, and after `change` it is refused in a message with these words.
#[track_caller]
fn rule(words: &str, accepted: Instruction, change: impl FnOnce(Instruction) -> Instruction) {
    rule_on(&DG2, words, accepted, change(accepted));
}

fn rows(address: u8, ty: Type) -> Source {
    Source::indirect(Indirect { address, offset: 0 }, Region::new(Region::ADDRESS_PER_ROW, 1, 0), ty)
}

#[test]
fn fields_must_fit() {
    let (add, mad) = (op(Add, D), op(Mad, F));
    rule("execution size must be", add, |i| i.lanes(3));
    rule("multiple of 4", add.lanes(2).at_lane(4), |i| i.at_lane(2));
    rule("flag register does not exist", add.predicated(Flag(3), false), |i| i.predicated(Flag(4), false));
    rule("cannot hold", add.annotated(Annotation::distance(Pipe::All, 7)), |i| {
        i.annotated(Annotation::distance(Pipe::All, 8))
    });
    rule("within its register", add, |i| i.with(0, r(2).at(32).scalar(D)));
    rule("stride must be", add, |i| i.region(3, 1, 0));
    rule("width must be", add, |i| i.region(4, 3, 1));
    rule("stride cannot be 0", add, |i| i.to(i.destination.strided(0)));
    rule("only the second can be an immediate", add.with(1, Source::d(1)), |i| i.with(0, Source::d(1)));
    rule("cannot be a byte", add, |i| i.with(1, Source::immediate(B, 1)));
    rule("immediate cannot have a source modifier", add, |i| i.with(1, Source::d(1).negated()));
    rule("64-bit immediate", add, |i| i.with(1, Source::immediate(Q, 1)));
    rule("only an immediate can be a packed", add, |i| i.with(1, r(2).vector(V)));
    rule("no compacted form", add.change(|i| i.compacted = true), |i| i.with(1, Source::d(2048)));
    rule("must have 16 bits", mad, |i| i.with(2, Source::f(1.0)));
    rule("the second cannot be an immediate", op(Add3, D).with(0, Source::w(1)), |i| i.with(1, Source::w(1)));
    rule("a scalar byte cannot", op(Mov, D).with(0, r(2).scalar(B)), |i| i.to(r(1).destination(F)));
    rule("all floats or all integers", mad, |i| i.with(2, r(2).vector(D)));
    rule("step evenly", op(Add3, D).region(2, 1, 0), |i| i.region(1, 4, 0));
    rule("stride of 1 or 2", mad, |i| i.to(i.destination.strided(4)));
    rule("instruction names", mad, |i| i.with(0, rows(0, F)));
    rule("lacks its opcode's fields", add, |i| i.change(|i| i.opcode = Math));
    let boolean = op(Bfn, UD).change(|i| i.detail = Detail::Boolean(0x96));
    rule("only the condition modifiers", boolean.test(Condition::Equal), |i| i.test(Condition::NotEqual));
    rule("no source modifiers", boolean, |i| i.with(0, r(2).vector(UD).negated()));
    rule("width cannot be 0", mad, |i| i.region(1, 0, 0));
    let flags = |number| op(Mov, D).with(0, Register::new(File::Flag, number, 0).scalar(D));
    rule("architecture register does not exist", flags(1), |_| flags(4));
    let indirect = |address, offset| add.with(0, Source::indirect(Indirect { address, offset }, Region::SCALAR, D));
    rule("a0 has 16 words", indirect(15, 0), |_| indirect(16, 0));
    rule("an indirect offset", indirect(0, 508), |_| indirect(0, 512));
}

#[test]
fn fields_of_pvc() {
    let add = op(Add, D);
    rule_on(&PVC, "multiple of 8", add.lanes(4).at_lane(8), add.lanes(4).at_lane(4));
    rule_on(&PVC, "only `mach` can", add, add.writing_accumulator());
    let any = |mode| add.change(|i| i.predicate = Some(Predicate { mode, inverted: false }));
    rule_on(&PVC, "a predicate combines", any(PredicateMode::Any8), any(PredicateMode::Any4));
    rule_on(&PVC, "an odd byte", add.with(0, r(2).at(1).scalar(B)), add.with(1, r(2).at(1).scalar(B)));
    let read = |register: Register| op(Mov, UW).with(0, register.scalar(UW));
    rule_on(&PVC, "`mme` is no operand", read(ACC), read(Register::new(File::Accumulator, 8, 0)));
    rule_on(&PVC, "named from its start", read(Register::CHANNEL_ENABLE), read(Register::CHANNEL_ENABLE.at(2)));
}

#[test]
fn controls() {
    let add = op(Add, D);
    rule("multiple of the execution size", add.at_lane(8), |i| i.at_lane(4));
    rule("upper half", add.at_lane(16).predicated(Flag(0), false), |i| i.predicated(Flag(1), false));
    rule("can take a token", add, |i| i.annotated(Annotation::token(1, TokenMode::Set)));
    rule("past the end of its register file", add.to(r(255).destination(D)), |i| i.lanes(16));
    let waits = |id| add.annotated(Annotation::token(id, TokenMode::Source));
    rule_on(&Target { large_token_count: 8, ..DG2.clone() }, "token does not exist", waits(7), waits(8));
    rule("`jmpi` has one lane", Instruction::branch(Jmpi, 1).no_mask(), |i| i.lanes(8));
    rule("`join` cannot", Instruction::branch(Join, 16), |i| i.predicated(Flag(0), false));
    let goto = |uip| Instruction {
        detail: Detail::Branch(Branch { jip: 16, uip, control: false }),
        ..Instruction::branch(Goto, 16)
    };
    rule("BranchCtrl", goto(16), |_| goto(-16));
    rule("multiples of 8", goto(24), |_| goto(20));
}

#[test]
fn types() {
    let (add, mov) = (op(Add, D), op(Mov, D));
    rule("no 64-bit integer", mov, |_| op(Mov, Q));
    rule("no 64-bit float", mov, |_| op(Mov, DF));
    let wide = Target { has_int64: true, ..DG2.clone() };
    rule_on(&wide, "nothing converts directly", op(Mov, Q), op(Mov, Q).with(0, r(2).scalar(B)));
    rule("only the first source can be a byte", add.with(0, r(2).vector(B)), |i| i.with(1, r(2).vector(B)));
    rule("all floats or all integers", add, |i| i.with(1, r(2).vector(F)));
    rule("only `mov` converts", mov.to(r(1).destination(F)), |i| i.change(|i| i.opcode = Add));
    let ids = op(Mov, UW).with(0, Source::immediate(UV, 0x7654_3210));
    rule("aligned to 16 bytes", ids, |i| i.to(r(1).at(8).destination(UW)));
    rule("steps by a word", ids, |i| i.to(r(1).destination(UD)));
    rule("bfloat must meet", op(Mov, F).to(r(1).destination(BF)), |_| op(Mov, BF));
    rule("start of each dword", mov.to(r(1).destination(HF).strided(2)), |i| i.to(r(1).destination(HF)));
    rule("must step by a multiple", add.to(r(1).destination(W).strided(2)), |i| i.to(r(1).destination(W)));
    rule("must step by a multiple", op(Mov, UB), |i| i.saturated());
    rule("aligned to the operation's size", add.to(r(1).at(1).destination(B).strided(4)), |i| {
        i.to(r(1).at(2).destination(B).strided(4))
    });
    let narrow = op(Mov, F).to(r(1).destination(HF));
    rule("read indirectly", narrow, |i| {
        i.with(0, Source::indirect(Indirect { address: 0, offset: 0 }, Region::SCALAR, F))
    });
    rule("16-bit results", narrow, |i| i.lanes(16));
    rule("floats of two sizes is limited", op(Add, F).with(1, r(2).scalar(HF)), |i| i.lanes(16));
}

#[test]
fn regions() {
    let add = op(Add, D);
    rule("aligned to its type", add, |i| i.with(0, r(2).at(2).scalar(D)));
    rule("span only two", add.lanes(16), |i| i.with(0, r(2).at(4).vector(D)));
    rule("span only two", add.to(r(1).destination(D).strided(2)), |i| i.lanes(16));
    rule("must fit in two registers", op(Add, W).lanes(32), |i| i.with(1, Source::d(1)).to(Destination::null(D)));
    rule("upper half of the lanes", add.lanes(16).with(0, r(10).vector(D)), |i| i.with(0, r(9).vector(D)));
    rule("upper half of the lanes", add.lanes(16).with(0, r(11).scalar(D)), |i| i.with(0, r(10).scalar(D)));
    rule("wider than the execution size", add.region(8, 8, 1), |i| i.region(16, 16, 1));
    rule("width 1 must have", add, |i| i.region(1, 1, 1));
    rule("region of one row", add.region(8, 8, 1), |i| i.region(4, 8, 1));
    rule("single lane", op(Mov, D).lanes(1).region(0, 1, 0), |i| i.region(1, 1, 0));
    rule("no strides", add.region(0, 4, 1), |i| i.region(0, 4, 0));
    rule("only the vertical stride", add.region(8, 4, 2), |i| i.region(16, 8, 2));
    let sum = Instruction::ternary(Mad, 1, r(1).destination(F), r(2).scalar(F), r(3).scalar(F), r(4).scalar(F));
    rule_on(&TGL, "cannot start at this byte", sum, sum.to(r(1).at(4).destination(F)));
    rule("only the first source can have an address", add.with(0, rows(0, D)), |i| i.with(1, rows(0, D)));
    rule("floats and 64-bit values cannot", op(Mov, D).with(0, rows(0, D)), |i| i.with(0, rows(0, F)));
    rule("end of a0", add.with(0, rows(8, D)), |i| i.with(0, rows(9, D)));
    rule("can name only null", op(Mov, D).with(0, Register::STATE.scalar(D)), |i| i.to(r(1).destination(F)));
}

#[test]
fn float_lanes_stay_aligned() {
    let words = "each lane's source";
    rule(words, op(Mov, D).region(2, 1, 0), |i| i.to(r(1).destination(F)));
    rule(words, op(Mov, F).with(0, r(2).source(Region::strided(2), W)), |i| i.region(1, 1, 0));
    rule(words, op(Add, F).lanes(4).with(0, r(2).at(16).scalar(F)), |i| i.region(1, 1, 0));
    rule(words, op(Mad, F), |i| i.with(2, r(2).source(Region::strided(2), F)));
    let low_words = op(Add3, D).with(2, r(2).source(Region::strided(2), UW));
    rule("a third source must be", low_words, |i| i.with(2, r(2).vector(UW)));
    rule("a third source must be", low_words, |i| i.with(2, r(2).at(2).source(Region::strided(2), UW)));
    let wide = Target { has_int64: true, ..DG2.clone() };
    let widen = op(Mov, D).to(r(1).destination(Q));
    rule_on(&wide, words, widen.region(2, 1, 0), widen);
}

#[test]
fn packed_words_keep_their_places_on_pvc() {
    let pack = |to: Register, from: u8, stride| {
        Instruction::mov(8, to.destination(UW), r(20).at(from).source(Region::strided(stride), UW))
    };
    let holds = |instruction: Instruction| validate(&instruction, &xebec_isa::PVC).is_ok();
    assert_eq!([pack(r(10), 0, 2), pack(r(10).at(16), 34, 2), pack(r(10).at(32), 0, 2)].map(holds), [true; 3]);
    assert_eq!([pack(r(10).at(16), 0, 2), pack(r(10), 0, 4), pack(Register::NULL, 0, 1)].map(holds), [false; 3]);
    assert_eq!(validate(&pack(r(10).at(16), 0, 2), &DG2), Ok(()));
    rule_on(&PVC, "keep its lane's place", pack(r(10), 0, 2), pack(r(10).at(16), 0, 2));
    rule_on(&PVC, "a null result of words", pack(r(10), 0, 1), pack(Register::NULL, 0, 1));
}

#[test]
fn operations() {
    let (and, multiply) = (op(And, D), op(Mul, D).with(1, r(2).vector(UW)));
    rule("cannot be null", and, |i| i.with(1, Source::NONE));
    rule("third source cannot be an accumulator", op(Mad, F).with(0, ACC.vector(F)), |i| i.with(2, ACC.vector(F)));
    rule("takes only integers", and, |_| op(And, F));
    rule("no source modifiers", op(Rol, UD), |i| i.with(1, r(2).vector(UD).negated()));
    rule("cannot saturate", and, |i| i.saturated());
    rule("has no condition modifier", op(Cbit, UD), |i| i.test(Condition::Equal));
    rule("needs a condition", op(Cmp, D).test(Condition::Less), |_| op(Cmp, D));
    rule("either a predicate", op(Sel, D).test(Condition::Less), |i| i.predicated(Flag(0), false));
    rule("`csel` cannot", op(Csel, D).test(Condition::Less), |i| i.predicated(Flag(0), false));
    rule("all words or all dwords", op(Csel, D).test(Condition::Less), |i| i.with(2, r(2).vector(W)));
    rule("`mad` multiplies by a word", op(Mad, D).with(2, Source::w(3)), |_| op(Mad, D));
    rule("integer words and dwords", op(Add3, W), |_| op(Add3, F));
    rule("rotation keeps", op(Rol, UW), |_| op(Rol, D));
    rule("only integer dwords", op(Bfrev, UD), |_| op(Bfrev, UW));
    rule("only integer dwords", op(Bfi2, UD), |i| i.with(0, Source::uw(1)));
    rule("only 32-bit floats", op(Rndd, F), |_| op(Rndd, HF));
    rule("absolute value", and.with(0, r(2).vector(D).negated()), |i| i.with(0, r(2).vector(D).abs()));
    rule("invert an accumulator", and.with(0, ACC.vector(D)), |i| i.with(0, ACC.vector(D).negated()));
    rule("overflow or NaN", and.test(Condition::Equal), |i| i.test(Condition::Overflow));
    rule("cannot read an accumulator", multiply, |i| i.with(0, ACC.vector(D)));
    rule("`mul` multiplies by a word", multiply, |_| op(Mul, D));
    rule("multiplies a dword", multiply, |i| i.with(1, r(2).vector(W).negated()));
    rule("dword `mul` cannot", multiply, |i| i.saturated());
    let carry = op(Addc, UD).writing_accumulator();
    rule("work on ud", carry, |i| i.to(r(1).destination(D)));
    rule("need AccWrEn", carry, |_| op(Addc, UD));
    rule("only one register", op(Mach, D), |i| i.lanes(16));
    let math = |function, ty| op(Math, ty).change(|i| i.detail = Detail::Math(function));
    rule("no division", math(MathFunction::Inverse, F), |_| math(MathFunction::Divide, F));
    rule("all f or all hf", math(MathFunction::Sqrt, HF), |_| math(MathFunction::Sqrt, D));
    rule("only general registers", math(MathFunction::Sqrt, F), |i| i.with(0, ACC.vector(F)));
    rule("broadcast a half", math(MathFunction::Sqrt, HF), |i| i.region(0, 1, 0));
    rule("`math` cannot have a condition", math(MathFunction::Sqrt, F), |i| i.test(Condition::Equal));
    rule("`mach` takes", op(Mach, D), |i| i.to(r(1).destination(W).strided(2)));
    rule_on(&TGL, "does not have the operation", op(Add, D), op(Add3, D));
    let shape = Detail::Systolic(Systolic { depth: 8, repeat: 1, halvings: [0; 2] });
    let dpas = op(Dpas, B).to(r(1).destination(D)).with(0, r(2).vector(D)).change(|i| i.detail = shape);
    rule("depth 8", dpas, |i| i.lanes(16));
    rule("each start a register", dpas, |i| i.to(r(1).at(4).destination(D)));
    rule("sums bytes", dpas, |i| i.with(1, r(2).vector(W)));
    let too_long = Detail::Systolic(Systolic { depth: 8, repeat: 9, halvings: [0; 2] });
    rule("shape does not exist", dpas, |i| i.change(|i| i.detail = too_long));
}

#[test]
fn macros_and_division() {
    rule("each with `mme0`", op(Madm, F), |i| i.change(|i| i.macro_registers[1] = 9));
    rule("`madm` are all", op(Madm, F), |_| op(Madm, HF));
    let divide = |ty| op(Math, ty).change(|i| i.detail = Detail::Math(MathFunction::Quotient));
    rule_on(&TGL, "`math` takes only integer dwords", divide(D), divide(W));
    rule_on(&TGL, "`math` has no source modifiers", divide(D), divide(D).with(0, r(2).vector(D).negated()));
}

#[test]
fn sends() {
    let base = Lsc {
        operation: Operation::Store,
        space: Space::Flat,
        address_size: AddressSize::A64,
        data_size: DataSize::D32,
        shape: Shape::Vector(1),
        cache: Cache::Default,
    };
    let send = |access, lanes| Instruction::message(Message::Lsc(access), lanes, Register::NULL, r(20), r(30), &DG2);
    let store = send(base, 16);
    let end = Instruction::message(Message::EndOfThread, 8, Register::NULL, r(112), Register::NULL, &DG2);
    rule("whole registers", store, |i| i.with(0, r(2).at(4).vector(UD)));
    rule("only arithmetic", store, |i| i.saturated());
    rule("are general registers", store, |i| i.with(1, ACC.vector(UD)));
    rule("top 16", end, |i| i.with(0, r(111).vector(UD)));
    rule("second source is null exactly", store, |i| i.with(1, Source::NONE));
    rule("destination is null exactly", store, |i| i.to(r(1).destination(UD)));
    rule("cannot overlap", store.with(1, r(24).vector(UD)), |i| i.with(1, r(23).vector(UD)));
    rule("known message", store, |i| i.fields(|send| send.descriptor = Descriptor::Immediate(0x0200_003f)));
    rule("must be in a0.0", store, |i| i.fields(|send| send.descriptor = Descriptor::Address(1)));
    rule("11 low zeros", store, |i| i.fields(|send| send.surface_offset = true));
    rule("at most 31 registers", store, |i| i.fields(|send| send.source1_length = 32));
    rule("lengths are not", store, |i| i.lanes(8));
    rule("more lanes", store, |_| send(base, 32));
    rule_on(&Target { has_lsc: false, ..DG2.clone() }, "no load/store cache", end, store);
    rule("only flat global", store, |_| send(Lsc { space: Space::Local, ..base }, 16));
    rule("transposed", send(Lsc { shape: Shape::Transposed(16), ..base }, 1), |i| i.lanes(8));
    let channels = Lsc { shape: Shape::Channels(3), ..base };
    rule("channel mask", send(channels, 8), |_| send(Lsc { data_size: DataSize::D64, ..channels }, 8));
    rule("a lane moves", send(Lsc { data_size: DataSize::D8U32, ..base }, 8), |_| {
        send(Lsc { data_size: DataSize::D8, ..base }, 8)
    });
    let eight = Lsc { shape: Shape::Vector(8), ..base };
    rule("at most 8 registers", send(eight, 8), |_| send(eight, 16));
    let atomic = Lsc { operation: Operation::Atomic { operation: Atomic::Add, returns: false }, ..base };
    rule("an atomic works on", send(atomic, 8), |_| send(Lsc { shape: Shape::Vector(2), ..atomic }, 8));
    rule("cached in L1", send(atomic, 8), |_| send(Lsc { cache: Cache::WriteBack, ..atomic }, 8));
}

#[test]
fn image_messages() {
    use xebec_isa::message::{Lengths, Sampler, SamplerOperation, Typed};
    let sample = |address, result| {
        let (operation, lengths) = (SamplerOperation::SampleLevel, Lengths { address, data: 0, result });
        let message =
            Sampler { operation, surface: 1, sampler: 2, lanes: 16, header: false, half_results: false, lengths };
        Instruction::message(Message::Sampler(message), 16, r(40), r(20), Register::NULL, &DG2)
    };
    for (address, result) in [(2, 8), (5, 8), (10, 8), (6, 3), (6, 10)] {
        rule("the sampler takes", sample(6, 8), |_| sample(address, result));
    }
    rule("more lanes", sample(6, 8), |i| i.lanes(32));
    let typed = |store, address, result| {
        let lengths = Lengths { address, data: 0, result };
        let message = Typed { store, surface: 1, channels: 0xf, upper_lanes: false, header: false, lengths };
        let result = if store { Register::NULL } else { r(40) };
        Instruction::message(Message::Typed(message), 8, result, r(20), Register::NULL, &DG2)
    };
    rule("1 to 4 coordinates", typed(true, 6, 0), |_| typed(true, 4, 0));
    rule("more lanes", typed(true, 6, 0), |i| i.lanes(16));
    rule("lengths are not", typed(false, 2, 4), |_| typed(false, 2, 3));
    rule("needs a channel", typed(false, 2, 4), |i| {
        // The descriptor lists the channels that are left out.
        i.fields(|send| {
            if let Descriptor::Immediate(bits) = &mut send.descriptor {
                *bits |= 0xf00;
            }
        })
    });
    let block = |registers| load(Message::MediaBlock(MediaBlock { store: false, surface: 1, registers }), 1, &DG2);
    rule("a media block fills", block(8), |_| block(9));
    rule_on(&Target { has_sampler: false, ..DG2.clone() }, "no sampler", block(8), sample(6, 8));
}

fn load(message: Message, lanes: u8, target: &Target) -> Instruction {
    Instruction::message(message, lanes, r(40), r(20), Register::NULL, target)
}

#[test]
fn messages_that_a_target_lacks() {
    let end = |target| Instruction::message(Message::EndOfThread, 8, Register::NULL, r(112), Register::NULL, target);
    rule_on(&TGL, "another unit ends", end(&TGL), end(&DG2));
    rule_on(&PVC, "only fused EUs", end(&PVC), end(&PVC).fields(|send| send.serialize = true));
    let (surface, data) = (Surface::Local, ScatteredData::Channels(1));
    let access = Scattered { operation: Operation::Load, surface, a64: false, data, lanes: 8, header: false };
    let gather = load(Message::Scattered(access), 8, &TGL);
    rule_on(&TGL, "the scattered message", gather, gather.lanes(16));
    let in_address = gather.fields(|send| send.extended = Descriptor::Address(2));
    rule_on(&TGL, "no ExBSO", in_address, in_address.fields(|send| send.surface_offset = true));
    let unit = SharedFunction::UntypedGlobal;
    let fence = Message::Fence(Fence { unit, scope: FenceScope::Local, flush: Flush::None });
    rule_on(&TGL, "cache to fence", gather, load(fence, 1, &DG2));
}

#[test]
fn blocks_of_matrices() {
    let (data_size, cache) = (DataSize::D16, Cache::Default);
    let words = Block2d { store: false, data_size, transposed: false, packed: false, cache, registers: 4 };
    let dwords = Block2d { data_size: DataSize::D32, ..words };
    let send = |block| load(Message::Block2d(block), 1, &PVC);
    rule_on(&Target { has_2d_blocks: false, ..PVC.clone() }, "no 2D block", op(Add, D), send(words));
    rule_on(&PVC, "not widened", send(words), send(Block2d { data_size: DataSize::D16U32, ..words }));
    let [transposed, packed] =
        [|block| Block2d { transposed: true, ..block }, |block| Block2d { packed: true, ..block }];
    rule_on(&PVC, "are transposed", send(transposed(dwords)), send(transposed(words)));
    rule_on(&PVC, "are packed", send(packed(words)), send(packed(dwords)));
}

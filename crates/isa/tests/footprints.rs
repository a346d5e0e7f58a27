//! The bytes that instructions touch.

use xebec_isa::Type::*;
use xebec_isa::{Condition, DG2, File, Flag, Instruction, Opcode, Pipe, PredicateMode, Region, Register, Source, Span};

fn ranges(spans: &[Span]) -> Vec<(File, u16, u16)> {
    spans.iter().map(|span| (span.file, span.start, span.end)).collect()
}

#[test]
fn unnamed_operands_count() {
    let (a, b) = (Register::general(2).vector(UD), Register::general(4).at(8).scalar(UD));
    let carry = Instruction::binary(Opcode::Addc, 8, Register::general(1).destination(UD), a, b).writing_accumulator();
    let footprint = carry.predicated_by(PredicateMode::Any16, Flag::new(1, 1), false).footprint(&DG2);
    assert_eq!(ranges(footprint.writes()), [(File::General, 32, 64), (File::Accumulator, 0, 64)]);
    assert_eq!(ranges(footprint.reads()), [(File::General, 64, 96), (File::General, 136, 140), (File::Flag, 6, 8)]);

    let upper = Instruction::compare(16, Condition::Less, Flag::new(0, 0), a, Source::ud(1)).at_lane(16);
    assert_eq!(ranges(upper.footprint(&DG2).writes()), [(File::Flag, 2, 4)]);
    let least = Instruction { opcode: Opcode::Sel, ..upper };
    assert_eq!(ranges(least.footprint(&DG2).writes()), []);
}

#[test]
fn a_span_runs_from_the_first_element_to_the_last() {
    let from = Register::general(4).source(Region::new(8, 2, 1), UW);
    let footprint = Instruction::mov(4, Register::general(2).at(4).destination(UD).strided(2), from).footprint(&DG2);
    assert_eq!(ranges(footprint.writes()), [(File::General, 68, 96)]);
    assert_eq!(ranges(footprint.reads()), [(File::General, 128, 148)]);
}

#[test]
fn the_destination_chooses_the_pipe() {
    let convert = |to, from| {
        Instruction::mov(8, Register::general(1).destination(to), Register::general(2).vector(from)).pipe(&DG2)
    };
    assert_eq!([convert(F, D), convert(D, F), convert(F, DF)], [Pipe::Float, Pipe::Integer, Pipe::Long].map(Some));
}

//! Truth values, and the flags that selects and branches read.
//!
//! A truth value lives in a register as 0 or all ones. A flag is only ever a copy: it is set shortly before it is read,
//! by comparing again or by testing the register, so flags need no allocator and never spill. `a && b` and `a || b`
//! become one comparison predicated on the other.

use xebec_ir::{self as ir, Binary, Cast, FloatPredicate, IntPredicate, Value};
use xebec_isa::{Condition, Opcode, Type};

use super::Selector;
use super::operands::Reads;
use crate::machine::{Flag, Lanes, Op, Operand, Test};

/// How many `and`s and `or`s one flag is carried through.
const MAX_CHAIN: u32 = 8;

/// What the most recent flags hold.
#[derive(Default)]
pub struct Flags {
    next: u8,
    held: [Option<Held>; Flag::REMEMBERED],
}

#[derive(Clone, Copy)]
struct Held {
    /// `None` for the mask of active lanes.
    value: Option<Value>,
    test: Test,
    /// Whose bits were written.
    lanes: Lanes,
}

impl Flags {
    pub fn forget(&mut self) {
        self.held = Default::default();
    }

    fn take(&mut self) -> Flag {
        let flag = Flag(self.next);
        self.next = flag.next().0;
        self.held[usize::from(flag.0) % Flag::REMEMBERED] = None;
        flag
    }

    fn remember(&mut self, value: Option<Value>, test: Test, lanes: Lanes) {
        self.held[usize::from(test.flag.0) % Flag::REMEMBERED] = Some(Held { value, test, lanes });
    }

    fn find(&self, value: Option<Value>, lanes: Lanes) -> Option<Test> {
        let serves = |held: &&Held| held.value == value && (held.lanes == lanes || held.lanes == Lanes::All);
        self.held.iter().flatten().find(serves).map(|held| held.test)
    }
}

/// One `cmp`, whose flag is a truth value or, if `inverted`, its opposite.
#[derive(Clone, Copy)]
struct Comparison {
    condition: Condition,
    sources: [Operand; 2],
    inverted: bool,
}

impl Comparison {
    /// The same truth value with the other polarity, if one `cmp` gives it. With a NaN, "not less" is not "at least".
    fn flipped(self) -> Option<Self> {
        use Condition::*;
        let condition = match self.condition {
            Equal => NotEqual,
            NotEqual => Equal,
            _ if self.sources[0].ty.is_float() => return None,
            Less => GreaterOrEqual,
            LessOrEqual => Greater,
            Greater => LessOrEqual,
            _ => Less,
        };
        Some(Self { condition, inverted: !self.inverted, ..self })
    }
}

fn mirrored(condition: Condition) -> Condition {
    use Condition::*;
    match condition {
        Less => Greater,
        LessOrEqual => GreaterOrEqual,
        Greater => Less,
        GreaterOrEqual => LessOrEqual,
        symmetric => symmetric,
    }
}

/// The hardware's float conditions. Only `NotEqual` holds for a NaN.
fn float_condition(predicate: FloatPredicate) -> Option<Condition> {
    use Condition::*;
    Some(match predicate.bits() {
        1 => Equal,
        2 => Greater,
        3 => GreaterOrEqual,
        4 => Less,
        5 => LessOrEqual,
        14 => NotEqual,
        _ => return None,
    })
}

impl Selector<'_> {
    /// A comparison's result, in a register.
    pub(super) fn comparison(&mut self, value: Value) -> Operand {
        let fills_dword = |comparison: &Comparison| !comparison.inverted && comparison.sources[0].ty != Type::DF;
        match self.as_comparison(value).filter(fills_dword) {
            Some(mut comparison) => {
                // A dword of result needs a comparison of dwords.
                if comparison.sources.iter().all(|source| source.ty.bytes() < 4) {
                    let second = comparison.sources[1];
                    let ty = if second.ty.is_signed() { Type::D } else { Type::UD };
                    comparison.sources[1] = self.copy(second).typed(ty);
                }
                let (flag, result) = (self.flags.take(), self.fresh());
                self.compare(comparison, flag, self.lanes, Some(result));
                self.flags.remember(Some(value), Test { flag, inverted: false }, self.lanes);
                result
            }
            None => {
                let test = self.test(value);
                self.choose(test, Operand::immediate(u32::MAX), Operand::immediate(0))
            }
        }
    }

    /// The truth value of a comparison that the IR does not have.
    pub(super) fn compare_registers(&mut self, condition: Condition, x: Operand, y: Operand) -> Operand {
        let (flag, result) = (self.flags.take(), self.fresh());
        self.compare(Comparison { condition, sources: [x, y], inverted: false }, flag, self.lanes, Some(result));
        result
    }

    pub(super) fn choice(&mut self, condition: Value, if_true: Value, if_false: Value) -> Operand {
        let test = self.test(condition);
        self.choose(test, self.plain(if_true), self.plain(if_false))
    }

    fn choose(&mut self, test: Test, if_true: Operand, if_false: Operand) -> Operand {
        let (test, first, second) = if Self::better_swapped(if_true, if_false) {
            (!test, if_false, if_true)
        } else {
            (test, if_true, if_false)
        };
        let result = self.binary(Opcode::Sel, Type::UD, first, second);
        self.last().predicate_on(test);
        result
    }

    /// A truth value in a flag that the current lanes can read.
    pub(super) fn test(&mut self, value: Value) -> Test {
        let (value, inverted) = self.without_not(value);
        let test = self.flags.find(Some(value), self.lanes).unwrap_or_else(|| {
            let reader = self.lanes;
            let lanes = if reader == Lanes::Active && self.uniformity.is_uniform(value) { Lanes::All } else { reader };
            self.lanes = if lanes == Lanes::All { Lanes::One } else { lanes };
            let flag = self.flags.take();
            let test = Test { flag, inverted: self.set_flag(value, flag, lanes, MAX_CHAIN) };
            self.lanes = reader;
            self.flags.remember(Some(value), test, lanes);
            test
        });
        if inverted { !test } else { test }
    }

    /// A flag that is set for the active lanes only.
    pub(super) fn active_lanes(&mut self) -> Flag {
        if let Some(test) = self.flags.find(None, Lanes::All) {
            return test.flag;
        }
        let flag = self.flags.take();
        self.push(Op::ActiveLanes, Lanes::Active, &[], &[]).flag = flag;
        self.flags.remember(None, Test { flag, inverted: false }, Lanes::All);
        flag
    }

    /// Puts a truth value in `flag`, and says whether it is inverted there.
    fn set_flag(&mut self, value: Value, flag: Flag, lanes: Lanes, depth: u32) -> bool {
        let (value, negated) = self.without_not(value);
        let usage = self.usage[value];
        let inverted = match self.nearby(value) {
            Some(&ir::Instruction { op: ir::Op::Binary(op @ (Binary::And | Binary::Or)), ref operands, .. })
                if depth > 0 && (usage.uses == 1 || usage.uses == usage.tests) =>
            {
                let is_logic = |value: Value| matches!(self.source[value].op, ir::Op::Binary(_));
                let (first, second) =
                    if is_logic(operands[1]) { (operands[1], operands[0]) } else { (operands[0], operands[1]) };
                let inverted = self.set_flag(first, flag, lanes, depth - 1);
                let second = self.comparison_with_polarity(second, inverted);
                // Only the lanes that the first operand has not decided compare again.
                self.compare(second, flag, lanes, None);
                self.last().predicate_on(Test { flag, inverted: inverted != (op == Binary::Or) });
                inverted
            }
            _ => match self.as_comparison(value) {
                Some(comparison) => {
                    self.compare(comparison, flag, lanes, None);
                    comparison.inverted
                }
                None => self.set_flag_otherwise(value, flag, lanes),
            },
        };
        inverted != negated
    }

    /// Sets the flag for what is not one comparison.
    fn set_flag_otherwise(&mut self, value: Value, flag: Flag, lanes: Lanes) -> bool {
        match self.nearby(value) {
            Some(&ir::Instruction { op: ir::Op::FloatCompare(predicate), ref operands, .. }) => {
                let (x, y) = (self.compared(operands[0]), self.compared(operands[1]));
                let inverted = predicate.contains(FloatPredicate::UNORDERED);
                let ordered = if inverted { !predicate } else { predicate };
                let against = |condition, sources| Comparison { condition, sources, inverted: false };
                // What is left: never, "less or greater", and "neither is a NaN".
                let (first, second, if_clear) = match ordered.bits() {
                    0 => (against(Condition::Less, [x, x]), None, false),
                    6 => (against(Condition::Less, [x, y]), Some(against(Condition::Greater, [x, y])), true),
                    _ => {
                        (against(Condition::Equal, [x, x]), (x != y).then(|| against(Condition::Equal, [y, y])), false)
                    }
                };
                self.compare(first, flag, lanes, None);
                if let Some(second) = second {
                    self.compare(second, flag, lanes, None);
                    self.last().predicate_on(Test { flag, inverted: if_clear });
                }
                inverted
            }
            Some(ir::Instruction { op: ir::Op::Cast(Cast::Truncate), operands, .. }) => {
                let sources = self.legal_pair(self.plain(operands[0]), Operand::immediate(1));
                let instruction = self.push(Op::Alu(Opcode::And), lanes, &[], &sources);
                (instruction.condition, instruction.flag) = (Some(Condition::NotEqual), flag);
                false
            }
            _ => {
                self.compare(self.register_test(value, false), flag, lanes, None);
                false
            }
        }
    }

    fn comparison_with_polarity(&mut self, value: Value, inverted: bool) -> Comparison {
        let (inner, negated) = self.without_not(value);
        let wanted = inverted != negated;
        let found = self.as_comparison(inner);
        found
            .and_then(|found| if found.inverted == wanted { Some(found) } else { found.flipped() })
            .unwrap_or_else(|| self.register_test(inner, wanted))
    }

    fn register_test(&self, value: Value, inverted: bool) -> Comparison {
        let condition = if inverted { Condition::Equal } else { Condition::NotEqual };
        Comparison { condition, sources: [self.plain(value), Operand::immediate(0)], inverted }
    }

    fn as_comparison(&mut self, value: Value) -> Option<Comparison> {
        let instruction = self.nearby(value)?;
        let (condition, sources, inverted) = match instruction.op {
            ir::Op::IntCompare(predicate) => {
                use IntPredicate::*;
                let condition = match predicate {
                    Eq => Condition::Equal,
                    Ne => Condition::NotEqual,
                    Ult | Slt => Condition::Less,
                    Ule | Sle => Condition::LessOrEqual,
                    Ugt | Sgt => Condition::Greater,
                    Uge | Sge => Condition::GreaterOrEqual,
                };
                let (x, y, signed) = (instruction.operands[0], instruction.operands[1], predicate.is_signed());
                let x = self.exact(x, signed, Reads::Bytes);
                let y = match self.exact(y, signed, Reads::Words) {
                    _ if x.ty.bytes() < 4 && self.source.ty(y) == ir::Type::I32 => {
                        self.plain(y).typed(if signed { Type::D } else { Type::UD })
                    }
                    y => y,
                };
                (condition, [x, y], false)
            }
            ir::Op::FloatCompare(predicate) => {
                let inverted = float_condition(predicate).is_none();
                let condition = float_condition(if inverted { !predicate } else { predicate })?;
                (condition, [self.compared(instruction.operands[0]), self.compared(instruction.operands[1])], inverted)
            }
            _ => return None,
        };
        Some(if Self::better_swapped(sources[0], sources[1]) {
            Comparison { condition: mirrored(condition), sources: [sources[1], sources[0]], inverted }
        } else {
            Comparison { condition, sources, inverted }
        })
    }

    fn compare(&mut self, comparison: Comparison, flag: Flag, lanes: Lanes, result: Option<Operand>) {
        let sources = self.legal_pair(comparison.sources[0], comparison.sources[1]);
        let ty = if sources[0].ty.is_float() { Type::F } else { Type::D };
        let result = result.map(|result| result.typed(ty));
        let op = if sources[0].ty == Type::DF { Op::Wide(Opcode::Cmp) } else { Op::Alu(Opcode::Cmp) };
        let instruction = self.push(op, lanes, result.as_slice(), &sources);
        (instruction.condition, instruction.flag) = (Some(comparison.condition), flag);
    }
}

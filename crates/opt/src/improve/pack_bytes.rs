//! Turns a word that is put together from bytes or halves, by `or`, shifts and masks, into a vector build.
//!
//! Each field of the word is traced down the tree on its own. An `or` is passed where known bits show that one side
//! has nothing in the field. The code generator makes one move for each field, so the tree is replaced only if it takes
//! at least as many instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::{Binary, Block, Builder, Cast, Contents, Function, Op, Rewrite, Scalar, Table, Type, Value};

use super::dead_code::remove_dead_code;
use crate::analysis::known_bits::{KnownBits, known_bits, low_bits};
use crate::lower::bits::shift;
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "pack-bytes",
    summary: "Turns shifts and ors that put four bytes or two halves in a word into a vector build",
    run: |unit, _| {
        pack(&mut unit.function);
        Ok(())
    },
};

/// How many instructions one field is traced through.
const MAX_STEPS: usize = 12;
/// How many instructions back the range of a signed value is followed.
const MAX_RANGE_DEPTH: u32 = 4;

/// Where a field of the word comes from.
#[derive(Clone, Copy)]
enum Field {
    Constant(u64),
    /// The bits of a value from this one up.
    Of(Value, u32),
}

type Fields = SmallVec<[Field; 4]>;

fn with_constant(function: &Function, value: Value, op: Binary) -> Option<(Value, u64)> {
    let (true, &[x, y]) = (function[value].op == Op::Binary(op), &function[value].operands[..]) else { return None };
    let in_order = function.constant_bits(y).map(|bits| (x, bits));
    in_order.or_else(|| Some((y, function.constant_bits(x).filter(|_| op.is_commutative())?)))
}

/// The `or`s over enough shifts to be worth tracing: one to the upper half, or two to other bytes. Most functions have
/// none, and are spared the analyses.
fn likely_joins(function: &Function) -> Vec<Value> {
    let mut weights = Table::filled(function.values.len(), 0_u8);
    let mut joins = Vec::new();
    for value in function.instructions() {
        let instruction = &function[value];
        let own = match instruction.op {
            Op::Binary(Binary::Or | Binary::And) | Op::Cast(Cast::ZeroExtend) => 0,
            Op::Binary(Binary::Shl) => match function.constant_bits(instruction.operands[1]) {
                Some(8 | 24) => 1,
                Some(16) => 2,
                _ => continue,
            },
            _ => continue,
        };
        weights[value] =
            instruction.operands.iter().fold(own, |sum: u8, &operand| sum.saturating_add(weights[operand]));
        if weights[value] >= 2 && (instruction.op, instruction.ty) == (Op::Binary(Binary::Or), Type::I32) {
            joins.push(value);
        }
    }
    joins
}

fn pack(function: &mut Function) {
    if !function.may_have(Contents::OR) {
        return;
    }
    let joins = likely_joins(function);
    if joins.is_empty() {
        return;
    }
    let tracer = Tracer::new(function);
    let mut absorbed = Table::filled(function.values.len(), false);
    let mut words = FxHashMap::default();
    for &root in joins.iter().rev() {
        if !absorbed[root]
            && let Some((fields, dead)) = tracer.word(root, 8).or_else(|| tracer.word(root, 16))
        {
            dead.iter().for_each(|&value| absorbed[value] = true);
            words.insert(root, fields);
        }
    }
    if words.is_empty() {
        return;
    }
    function.rewrite_all(|builder, value| {
        // The root changes in place, so that another word's fields can still name it.
        if let Some(fields) = absorbed[value].then(|| words.get(&value)).flatten() {
            let vector = build(builder, fields);
            let root = &mut builder.function[value];
            (root.op, root.operands, root.flags) = (Op::Cast(Cast::Bits), [vector][..].into(), Default::default());
        }
        Rewrite::Keep
    });
    remove_dead_code(function);
}

fn build(builder: &mut Builder, fields: &[Field]) -> Value {
    let width = 32 / fields.len() as u32;
    let element = |&field: &Field| match field {
        Field::Constant(bits) => builder.constant(Type::int(width), bits),
        Field::Of(value, start) => {
            let lowered = shift(builder, Binary::LShr, value, start);
            builder.cast(Cast::Truncate, lowered, Type::int(width))
        }
    };
    let elements: SmallVec<[Value; 4]> = fields.iter().map(element).collect();
    builder.push(Op::Build, Type::Vector(Scalar::Int(width as _), fields.len() as u8), &elements)
}

/// The instructions that nothing needs once a word is built from its fields.
type Dead = SmallVec<[Value; 16]>;

struct Tracer<'a> {
    function: &'a Function,
    known: Table<Value, KnownBits>,
    uses: Table<Value, u32>,
    homes: Table<Value, Option<Block>>,
    /// Whether each value is an operand of `and`, `or` or `xor`.
    feeds_logic: Table<Value, bool>,
}

impl<'a> Tracer<'a> {
    fn new(function: &'a Function) -> Self {
        let mut feeds_logic = Table::filled(function.values.len(), false);
        for value in function.instructions() {
            if let Op::Binary(Binary::And | Binary::Or | Binary::Xor) = function[value].op {
                function[value].operands.iter().for_each(|&operand| feeds_logic[operand] = true);
            }
        }
        let (uses, homes) = (function.use_counts(), function.defining_blocks());
        Self { function, known: known_bits(function), uses, homes, feeds_logic }
    }

    /// The fields of so many bits that make up `root`, if moving them is no longer than its tree.
    fn word(&self, root: Value, width: u32) -> Option<(Fields, Dead)> {
        let (mut fields, mut dead) = (Fields::new(), Dead::new());
        for start in (0..32).step_by(width as usize) {
            match self.trace(root, start, width, &mut dead) {
                Field::Of(value, _) if value == root => return None,
                field => fields.push(field),
            }
        }
        let sources =
            || fields.iter().filter_map(|field| if let Field::Of(value, _) = field { Some(value) } else { None });
        let is_whole = sources().count() > 1 && sources().all(|source| !dead.contains(source));
        (is_whole && self.least_cost(root, &dead) >= fields.len()).then_some((fields, dead))
    }

    /// The fewest machine instructions that these can take. Extensions, right shifts and masks of a byte or a half may
    /// be source regions. Two logic operations may be one `bfn`, and an odd one may join its user's.
    fn least_cost(&self, root: Value, dead: &[Value]) -> usize {
        let (mut shifts, mut logic) = (0, 0_usize);
        for &value in dead {
            match self.function[value].op {
                Op::Binary(Binary::Shl) => shifts += 1,
                Op::Binary(Binary::Or) => logic += 1,
                Op::Binary(Binary::And) => {
                    logic += usize::from(!matches!(
                        with_constant(self.function, value, Binary::And),
                        Some((_, 0xff | 0xffff))
                    ));
                }
                _ => {}
            }
        }
        let user_may_absorb = self.feeds_logic[root] && self.uses[root] == 1;
        shifts + if user_may_absorb { logic / 2 } else { logic.div_ceil(2) }
    }

    fn trace(&self, root: Value, mut start: u32, width: u32, dead: &mut Dead) -> Field {
        let (mut value, mut dies) = (root, true);
        for _ in 0..MAX_STEPS {
            let KnownBits { zeros, ones } = self.known[value];
            if (zeros | ones) >> start & low_bits(width) == low_bits(width) {
                return Field::Constant(ones >> start & low_bits(width));
            }
            dies &= value == root || self.uses[value] == 1;
            // What stays anyway is as good a source as its operands, unless it is only a view of one.
            let is_work = matches!(self.function[value].op, Op::Binary(Binary::Or | Binary::Shl));
            if self.homes[value] != self.homes[root] || is_work && !dies {
                break;
            }
            let mut passed = Dead::from_slice(&[value]);
            let step =
                self.step(value, start, width).or_else(|| self.sign_and_magnitude(value, start, width, &mut passed));
            let Some(next) = step else { break };
            for passed in passed {
                if dies && !dead.contains(&passed) {
                    dead.push(passed);
                }
            }
            (value, start) = next;
        }
        Field::Of(value, start)
    }

    /// The operand that has the same field as `value`, and where in it that starts.
    fn step(&self, value: Value, start: u32, width: u32) -> Option<(Value, u32)> {
        let instruction = &self.function[value];
        let field = low_bits(width) << start;
        let either = || [(0, 1), (1, 0)].into_iter().map(|(x, y)| (instruction.operands[x], instruction.operands[y]));
        let (source, start) = match instruction.op {
            Op::Binary(Binary::Or) => (either().find(|&(_, y)| self.known[y].max() & field == 0)?.0, start),
            Op::Binary(Binary::And) => {
                (either().find(|&(x, y)| self.known[x].max() & field & !self.known[y].ones == 0)?.0, start)
            }
            Op::Binary(op @ (Binary::Shl | Binary::LShr | Binary::AShr)) => {
                let (source, amount) = with_constant(self.function, value, op).filter(|&(_, amount)| amount < 32)?;
                (source, if op == Binary::Shl { start.checked_sub(amount as u32)? } else { start + amount as u32 })
            }
            Op::Cast(Cast::ZeroExtend | Cast::SignExtend | Cast::Truncate) => (instruction.operands[0], start),
            _ => return None,
        };
        let bits = self.function.ty(source).bits();
        (start % width == 0 && start + width <= bits && bits <= 32).then_some((source, start))
    }

    /// A field that joins a value's sign to its low bits is those of its truncation, but only if the value fits.
    fn sign_and_magnitude(&self, value: Value, start: u32, width: u32, passed: &mut Dead) -> Option<(Value, u32)> {
        let (Op::Binary(Binary::Or), &[x, y]) = (self.function[value].op, &self.function[value].operands[..]) else {
            return None;
        };
        let (field, top) = (low_bits(width) << start, start + width - 1);
        let (sign, magnitude) = if self.known[x].max() & field == 1 << top { (x, y) } else { (y, x) };
        if self.known[sign].max() & field != 1 << top || self.known[magnitude].max() >> top & 1 != 0 {
            return None;
        }
        let mut seen = Dead::new();
        let (source, low) = self.bits_of(magnitude, start, width - 1, None, &mut seen);
        let (signed, bit) = self.bits_of(sign, top, 1, Some(source), &mut seen);
        let (least, greatest) = self.signed_range(source, MAX_RANGE_DEPTH);
        let fits = -(1 << (width - 1)) <= least && greatest < 1 << (width - 1);
        if !fits || signed != source || low != 0 || bit < width - 1 {
            return None;
        }
        passed.extend(seen.into_iter().filter(|&value| self.uses[value] == 1));
        Some((source, 0))
    }

    /// Follows `count` bits back through masks that keep them and through shifts, no further than `goal`.
    fn bits_of(
        &self,
        mut value: Value,
        mut start: u32,
        count: u32,
        goal: Option<Value>,
        seen: &mut Dead,
    ) -> (Value, u32) {
        let constant = |value, op| with_constant(self.function, value, op);
        let bits = u64::from(self.function.ty(value).bits());
        for _ in 0..MAX_STEPS {
            let wanted = low_bits(count) << start;
            let masked = constant(value, Binary::And).filter(|&(_, mask)| wanted & !mask == 0).map(|(x, _)| (x, start));
            let left = || {
                constant(value, Binary::Shl).filter(|&(_, by)| by <= start.into()).map(|(x, by)| (x, start - by as u32))
            };
            // Low bits that start at bit 0 are the value's own, whatever shift it came from.
            let right = || {
                let (x, by) = constant(value, Binary::LShr).or_else(|| constant(value, Binary::AShr))?;
                (start > 0 && by <= bits - u64::from(start + count)).then(|| (x, start + by as u32))
            };
            let Some(next) = masked.or_else(left).or_else(right).filter(|_| Some(value) != goal) else { break };
            seen.push(value);
            (value, start) = next;
        }
        (value, start)
    }

    /// The least and the greatest that a value can be, taken as signed. Known bits cannot say that high bits are equal.
    fn signed_range(&self, value: Value, depth: u32) -> (i128, i128) {
        let instruction = &self.function[value];
        let bits = instruction.ty.bits();
        let known = self.known[value].range(bits, true);
        let operand = |index: usize| self.signed_range(instruction.operands[index], depth - 1);
        let both = |x, y, join: fn(i128, i128) -> i128| {
            let (x, y) = (operand(x), operand(y));
            (join(x.0, y.0), join(x.1, y.1))
        };
        let found = match instruction.op {
            _ if depth == 0 => known,
            Op::Cast(Cast::SignExtend) => operand(0),
            Op::Binary(Binary::SMin) => both(0, 1, i128::min),
            Op::Binary(Binary::SMax) => both(0, 1, i128::max),
            Op::Binary(Binary::AShr) => match self.function.constant_bits(instruction.operands[1]) {
                Some(amount) if amount < bits.into() => {
                    let (least, greatest) = operand(0);
                    (least >> amount, greatest >> amount)
                }
                _ => known,
            },
            Op::Select => {
                let (x, y) = (operand(1), operand(2));
                (x.0.min(y.0), x.1.max(y.1))
            }
            _ => known,
        };
        (found.0.max(known.0), found.1.min(known.1))
    }
}

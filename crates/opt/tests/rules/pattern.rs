//! Expressions with holes, such as `(add* (shl|mul x a) b)`, and the functions that fill them.
//!
//! | Text | Meaning |
//! |---|---|
//! | `x y z` | Inputs of the type under test |
//! | `p q s`, `r`, `v` | Inputs: truth values, a pointer, and a pair of the type under test |
//! | `a b c d` | Constants, of the type of the operand beside them |
//! | `3`, `-0.0`, `width`, `last` | Fixed numbers. The last two are the type's width, and that less one |
//! | `add\|sub`, `CMP` | Each of these operations, or of a [group](GROUPS). The same text is the same choice |
//! | `add*` | With each set of flags. Samples have random flags everywhere |
//! | `zext:64`, `fpext:f64`, `gep:4` | The result's type, if it is not the one under test, or the scale |

use xebec_ir::{
    AddressSpace, Binary, Builder, Cast, Flags, FloatPredicate, Function, IntPredicate, Op, Parameter, Terminator,
    Type, Unary, Value, evaluate,
};

const GROUPS: [(&str, &str); 5] = [
    ("CMP", "eq|ne|ult|ule|ugt|uge|slt|sle|sgt|sge"),
    ("DIV", "udiv|sdiv|urem|srem"),
    ("EXTREME", "smin|smax|umin|umax"),
    ("COUNT", "abs|countones|leadingzeros|trailingzeros|reversebits"),
    (
        "ANY",
        "add|sub|mul|udiv|sdiv|urem|srem|and|or|xor|shl|lshr|ashr|rotateleft|smin|smax|umin|umax|umulhigh|smulhigh",
    ),
];

fn all_operations() -> impl Iterator<Item = Op> {
    use {Binary::*, Cast::*, IntPredicate::*, Unary::*};
    let integer = [Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, RotateLeft];
    let others = [SMin, SMax, UMin, UMax, UMulHigh, SMulHigh, FAdd, FSub, FMul, FDiv, FMin, FMax];
    let counts = [Abs, CountOnes, LeadingZeros, TrailingZeros, ReverseBits];
    let on_floats = [FNeg, FAbs, Floor, Ceil, Unary::Truncate, RoundEven, Saturate];
    let resizes =
        [Cast::Truncate, ZeroExtend, SignExtend, FloatTruncate, FloatExtend, Bits, PointerToInt, IntToPointer];
    let conversions = [FloatToUnsigned, FloatToSigned, UnsignedToFloat, SignedToFloat];
    (integer.into_iter().chain(others).map(Op::Binary))
        .chain(counts.into_iter().chain(on_floats).map(Op::Unary))
        .chain(resizes.into_iter().chain(conversions).map(Op::Cast))
        .chain([Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge].map(Op::IntCompare))
        .chain((0..16).map(|bits| Op::FloatCompare(FloatPredicate::from_bits_truncate(bits))))
        .chain([Op::Fma, Op::Select, Op::Build, Op::ExtractElement, Op::InsertElement, Op::Offset(1)])
}

fn name(op: Op) -> String {
    let name = match op {
        Op::Binary(op) => return format!("{op:?}").to_lowercase(),
        Op::Unary(op) => return format!("{op:?}").to_lowercase(),
        Op::IntCompare(predicate) => return format!("{predicate:?}").to_lowercase(),
        Op::Cast(Cast::Truncate) => "trunc",
        Op::Cast(Cast::ZeroExtend) => "zext",
        Op::Cast(Cast::SignExtend) => "sext",
        Op::Cast(Cast::FloatTruncate) => "fptrunc",
        Op::Cast(Cast::FloatExtend) => "fpext",
        Op::Cast(Cast::FloatToUnsigned) => "fptoui",
        Op::Cast(Cast::FloatToSigned) => "fptosi",
        Op::Cast(Cast::UnsignedToFloat) => "uitofp",
        Op::Cast(Cast::SignedToFloat) => "sitofp",
        Op::Cast(Cast::PointerToInt) => "ptrtoint",
        Op::Cast(Cast::IntToPointer) => "inttoptr",
        Op::Cast(_) => "bitcast",
        Op::FloatCompare(_) => "fcmp",
        Op::ExtractElement => "extract",
        Op::InsertElement => "insert",
        Op::Offset(_) => "gep",
        other => return format!("{other:?}").to_lowercase(),
    };
    name.into()
}

pub fn returned(function: &Function) -> Value {
    function[function.entry()].terminator.operand().unwrap()
}

/// What a function returns, in the words of a pattern, with `_` for each constant.
pub fn shape(function: &Function, value: Value) -> String {
    match function[value].op {
        Op::Constant(_) => "_".into(),
        Op::Parameter(index) => function.parameters[index as usize].name.clone(),
        op => {
            let operands = function[value].operands.iter().map(|&operand| shape(function, operand));
            format!("({} {})", name(op), operands.collect::<Vec<_>>().join(" "))
        }
    }
}

/// The sets of flags that matter to an operation.
pub fn flag_sets(op: Op, is_float: bool) -> Vec<Flags> {
    use Binary::*;
    let [none, signed, unsigned] = [Flags::empty(), Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP];
    let [numbers, any_zero] = [Flags::NO_NANS, Flags::NO_SIGNED_ZEROS];
    let orders = [none, numbers, any_zero, numbers | any_zero];
    let others = [Flags::NO_INFINITIES, Flags::RECIPROCAL, Flags::CONTRACT, Flags::REASSOCIATE | any_zero, Flags::FAST];
    match op {
        Op::Binary(Add | Sub | Mul | Shl) => vec![none, signed, unsigned, signed | unsigned],
        Op::Binary(UDiv | SDiv | LShr | AShr) => vec![none, Flags::EXACT],
        Op::Binary(FAdd | FSub | FMul | FDiv) | Op::Fma => [&orders[..], &others].concat(),
        Op::Binary(FMin | FMax) | Op::FloatCompare(_) => orders.into(),
        Op::Select if is_float => orders.into(),
        _ => vec![none],
    }
}

enum Tree {
    Word(String),
    List(String, Vec<Tree>),
}

impl Tree {
    fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        match words.next()? {
            ")" => None,
            "(" => Some(Self::List(words.next()?.into(), std::iter::from_fn(|| Self::parse(words)).collect())),
            word => Some(Self::Word(word.into())),
        }
    }

    fn is_constant(&self) -> bool {
        matches!(self, Self::Word(word) if !matches!(word.as_str(), "x" | "y" | "z" | "p" | "q" | "s" | "r" | "v"))
    }
}

#[derive(PartialEq)]
enum Node {
    Input(usize),
    Constant(usize),
    Fixed(u64),
    /// Which choice of operation, whether it has a star, and the operands' nodes.
    Operation(usize, bool, Vec<usize>),
}

/// A pattern at one type. Equal parts of its text are one node.
#[derive(Default)]
pub struct Pattern {
    nodes: Vec<(Node, Type)>,
    pub inputs: Vec<(String, Type)>,
    pub constants: Vec<(String, Type)>,
    pub operations: Vec<(String, Vec<Op>)>,
}

/// The index of an entry, which is added if it is new.
fn intern<T: PartialEq>(list: &mut Vec<T>, entry: T) -> usize {
    list.iter().position(|other| *other == entry).unwrap_or_else(|| {
        list.push(entry);
        list.len() - 1
    })
}

impl Pattern {
    pub fn new(text: &str, tested: Type) -> Self {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        let spaced = GROUPS.iter().fold(spaced, |text, (group, members)| text.replace(group, members));
        let mut pattern = Self::default();
        pattern.add(&Tree::parse(&mut spaced.split_whitespace()).unwrap(), tested, tested);
        pattern
    }

    fn add(&mut self, tree: &Tree, beside: Type, tested: Type) -> usize {
        let node = match tree {
            Tree::Word(word) if tree.is_constant() => (self.constant(word, beside), beside),
            Tree::Word(word) => {
                let ty = match word.as_str() {
                    "x" | "y" | "z" => tested,
                    "r" => Type::pointer(AddressSpace::Global),
                    "v" => Type::Vector(tested.scalar().unwrap(), 2),
                    _ => Type::BOOL,
                };
                (Node::Input(intern(&mut self.inputs, (word.clone(), ty))), ty)
            }
            Tree::List(head, operands) => self.operation(head, operands, tested),
        };
        intern(&mut self.nodes, node)
    }

    fn constant(&mut self, word: &str, ty: Type) -> Node {
        match word {
            "a" | "b" | "c" | "d" => Node::Constant(intern(&mut self.constants, (word.into(), ty))),
            "width" => Node::Fixed(ty.bits().into()),
            "last" => Node::Fixed(u64::from(ty.bits()) - 1),
            _ if ty.is_float() => Node::Fixed(evaluate::from_f64(ty.bits(), word.parse().unwrap())),
            _ => Node::Fixed(word.parse::<i64>().unwrap() as u64),
        }
    }

    fn operation(&mut self, head: &str, operands: &[Tree], tested: Type) -> (Node, Type) {
        let (names, suffix) = head.trim_end_matches('*').split_once(':').unwrap_or((head.trim_end_matches('*'), ""));
        let named = all_operations().filter(|&op| names.split('|').any(|wanted| wanted == name(op)));
        let ops: Vec<Op> =
            named.map(|op| if let Op::Offset(_) = op { Op::Offset(suffix.parse().unwrap()) } else { op }).collect();
        let op = *ops.first().unwrap_or_else(|| panic!("`{head}` is no operation"));
        let typed = operands[usize::from(op == Op::Select)..].iter().find(|operand| !operand.is_constant());
        let common = typed.map(|operand| self.add(operand, tested, tested)).map_or(tested, |node| self.nodes[node].1);
        let beside = if matches!(op, Op::Offset(_) | Op::ExtractElement | Op::InsertElement) { tested } else { common };
        let operands: Vec<usize> = operands.iter().map(|operand| self.add(operand, beside, tested)).collect();
        let ty = match (op, suffix) {
            (Op::Cast(Cast::IntToPointer), _) => Type::pointer(AddressSpace::Global),
            (Op::Cast(_), "") => tested,
            (Op::Cast(_), "f16") => Type::F16,
            (Op::Cast(_), "f32") => Type::F32,
            (Op::Cast(_), "f64") => Type::F64,
            (Op::Cast(_), bits) => Type::int(bits.parse().unwrap()),
            (Op::IntCompare(_) | Op::FloatCompare(_), _) => Type::BOOL,
            (Op::Build, _) => Type::Vector(common.scalar().unwrap(), operands.len() as u8),
            (Op::ExtractElement, _) => common.element(),
            _ => common,
        };
        (Node::Operation(intern(&mut self.operations, (names.into(), ops)), head.ends_with('*'), operands), ty)
    }

    /// With these operations, the sets of flags that each node may have.
    pub fn flag_choices(&self, ops: &[Op], only_starred: bool) -> Vec<Vec<Flags>> {
        let choices = |(node, ty): &(Node, Type)| match *node {
            Node::Operation(choice, starred, _) if starred || !only_starred => flag_sets(ops[choice], ty.is_float()),
            _ => vec![Flags::empty()],
        };
        self.nodes.iter().map(choices).collect()
    }

    pub fn function(&self, ops: &[Op], flags: &[Flags], constants: &[u64]) -> Function {
        let parameters = self.inputs.iter().map(|(name, ty)| Parameter { name: name.clone(), ..Parameter::new(*ty) });
        let mut function = Function::new("f", parameters.collect(), self.nodes[self.nodes.len() - 1].1);
        let block = function.add_block();
        let (mut builder, mut values) = (Builder::new(&mut function, block), Vec::new());
        for (&(ref node, ty), &flags) in self.nodes.iter().zip(flags) {
            values.push(match *node {
                Node::Input(index) => builder.function.parameter(index),
                Node::Constant(index) => builder.constant(ty, constants[index]),
                Node::Fixed(bits) => builder.constant(ty, bits),
                Node::Operation(choice, _, ref operands) => {
                    let operands: Vec<Value> = operands.iter().map(|&node| values[node]).collect();
                    builder.push_with(ops[choice], ty, &operands, flags)
                }
            });
        }
        builder.terminate(Terminator::Return(values.pop()));
        function
    }
}

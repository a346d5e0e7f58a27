//! Types. Each struct gets a name, so that no spelling recurses or grows with the depth of nesting.

use rustc_hash::FxHashMap;
use xebec_ir::{Aggregate, AggregateId, Aggregates, Scalar, Type};

pub(super) struct Types<'a> {
    aggregates: &'a Aggregates,
    /// The structs met so far.
    structs: Vec<AggregateId>,
    numbers: FxHashMap<AggregateId, usize>,
}

impl<'a> Types<'a> {
    pub fn new(aggregates: &'a Aggregates) -> Self {
        Self { aggregates, structs: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn spell(&mut self, mut ty: Type) -> String {
        let (mut text, mut depth) = (String::new(), 0);
        while let Type::Aggregate(id) = ty
            && let Aggregate::Array { element, length } = *self.aggregates.get(id)
        {
            put!(text, "[{length} x ");
            (ty, depth) = (element, depth + 1);
        }
        match ty {
            Type::Aggregate(id) => {
                let number = *self.numbers.entry(id).or_insert_with(|| {
                    self.structs.push(id);
                    self.structs.len() - 1
                });
                put!(text, "%struct.{number}");
            }
            _ => put!(text, "{ty}"),
        }
        text.extend(std::iter::repeat_n(']', depth));
        text
    }

    /// Of every struct that has been spelled, and of those inside them.
    pub fn definitions(&mut self) -> String {
        let (mut text, mut number) = (String::new(), 0);
        while let Some(&id) = self.structs.get(number) {
            if let Aggregate::Struct { fields, packed } = self.aggregates.get(id) {
                let fields = fields.iter().map(|&field| self.spell(field)).collect::<Vec<_>>().join(", ");
                let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                put!(text, "%struct.{number} = type {open} {fields} {close}\n");
            }
            number += 1;
        }
        text
    }
}

/// A type as it stands in an intrinsic's name. Aggregates are all `s0`.
pub(super) fn suffix(ty: Type) -> String {
    match ty {
        Type::Scalar(Scalar::Int(bits)) => format!("i{bits}"),
        Type::Scalar(Scalar::Float(bits)) => format!("f{bits}"),
        Type::Scalar(Scalar::Pointer(space)) => format!("p{}", space as u8),
        Type::Vector(_, lanes) => format!("v{lanes}{}", suffix(ty.element())),
        Type::Aggregate(_) | Type::Void => "s0".into(),
    }
}

/// A type of that size.
pub(super) fn bytes(size: u64) -> String {
    if size == 1 { "i8".into() } else { format!("[{size} x i8]") }
}

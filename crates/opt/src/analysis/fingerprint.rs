//! Tells whether a pass changed a function, without the pass's own word for it.

use std::hash::{DefaultHasher, Hash, Hasher};

use xebec_ir::{Function, Table, Terminator, Value};

/// A hash of the code in its layout. Names, positions, garbage and the numbering of values and blocks do not count.
pub fn fingerprint(function: &Function) -> u64 {
    let mut ordinals = Table::filled(function.values.len(), 0);
    (1u32..).zip(function.instructions()).for_each(|(ordinal, value)| ordinals[value] = ordinal);
    let mut places = Table::filled(function.blocks.len(), 0);
    (0u32..).zip(&function.layout).for_each(|(place, &block)| places[block] = place);
    let identity = |value: Value| (ordinals[value], function[value].op, function[value].ty);

    let mut hasher = DefaultHasher::new();
    function.parameters.len().hash(&mut hasher);
    for &block in &function.layout {
        let data = &function[block];
        for &value in &data.instructions {
            (identity(value), function[value].flags).hash(&mut hasher);
            function[value].operands.iter().for_each(|&operand| identity(operand).hash(&mut hasher));
        }
        let mut terminator = data.terminator.clone();
        terminator.map_targets(|target| {
            places[target].hash(&mut hasher);
            target
        });
        (terminator.operand().map(identity), terminator == Terminator::Unreachable).hash(&mut hasher);
    }
    hasher.finish()
}

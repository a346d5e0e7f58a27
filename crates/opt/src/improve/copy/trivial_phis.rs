//! A loop's phis are made before its body is seen, so some turn out to merge nothing.

use xebec_ir::{Function, Value};

/// How often the loops' phis are searched for those that merge one value. Each round sees through one more loop.
const MAX_PHI_ROUNDS: usize = 8;

/// Replaces each phi whose operands are one value, or the phi itself, with that value.
pub fn remove_trivial_phis(function: &mut Function) {
    let phis: Vec<Value> = function.layout.iter().flat_map(|&block| function.phis(block)).collect();
    let mut any_removed = false;
    for _ in 0..MAX_PHI_ROUNDS {
        let mut removed = false;
        for &phi in phis.iter().rev() {
            let operands = function[phi].operands.iter().map(|&operand| function.resolve(operand));
            let mut others = operands.filter(|&operand| operand != phi);
            if let Some(only) = others.next().filter(|&first| others.all(|other| other == first)) {
                function.replace(phi, only);
                removed = true;
            }
        }
        any_removed |= removed;
        if !removed {
            break;
        }
    }
    if any_removed {
        function.resolve_aliases();
    }
}

//! The file of `-spec_const`: a line `ID: VALUE` for each constant, in decimal.

use std::collections::BTreeMap;

use crate::status::{Result, fail};

/// Each id, and the bits of its value.
pub fn parse(text: &str) -> Result<Vec<(u32, u64)>> {
    let mut values = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let pair = line.split_once(':').map(|(id, value)| (id.trim().parse::<u32>(), value.trim().parse::<u64>()));
        let Some((Ok(id), Ok(value))) = pair else {
            fail!(INVALID_COMMAND_LINE, "line {number}: `{line}` is not `ID: VALUE`, with the value's bits in decimal");
        };
        if values.insert(id, value).is_some() {
            fail!(INVALID_COMMAND_LINE, "line {number}: the id {id} has a value already");
        }
    }
    if values.is_empty() {
        fail!(INVALID_FILE, "the file has no values");
    }
    if let Some((missing, _)) = (0..).zip(values.keys()).find(|&(place, &id)| place != id && values.len() > 1) {
        fail!(INVALID_COMMAND_LINE, "the id {missing} is missing: as for ocloc, several ids must count up from 0");
    }
    Ok(values.into_iter().collect())
}

//! The implicit arguments: a record of the launch's shape, for functions that the payload's registers do not reach.
//!
//! The record lies where r0.0 points, ahead of the payload, and leads to a table of every thread's local ids (NEO,
//! `implicit_args.h` and `sendCrossThreadData`).

use super::{Dispatch, LOCAL_ID_TABLE_ADDRESS, PRINTF_ADDRESS};
use crate::launch::Launch;

/// The size of the record's version 0 in release 22.43.
pub(super) const RECORD_BYTES: u8 = 96;

pub(super) fn record(dispatch: &Dispatch, launch: &Launch) -> Vec<u8> {
    let dwords = |values: [u32; 3]| values.into_iter().flat_map(u32::to_le_bytes);
    let qwords = |values: [u32; 3]| values.into_iter().flat_map(|value| u64::from(value).to_le_bytes());
    let version = 0;
    let mut bytes = vec![RECORD_BYTES, version, launch.dimensions as u8, dispatch.simd_size as u8];
    bytes.extend(dwords(dispatch.local_size));
    bytes.extend(qwords(launch.global_size));
    bytes.extend(if dispatch.has_printf { PRINTF_ADDRESS } else { 0 }.to_le_bytes());
    bytes.extend(qwords(launch.global_offset));
    bytes.extend(LOCAL_ID_TABLE_ADDRESS.to_le_bytes());
    bytes.extend(dwords(dispatch.group_count));
    bytes.resize(RECORD_BYTES.into(), 0);
    bytes
}

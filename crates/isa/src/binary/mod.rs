//! Instructions as bytes, in both directions.

mod annotation;
mod compact;
mod decode;
mod encode;
mod fields;
mod tables;

pub use decode::{DecodeError, decode, decode_all};
pub use encode::{Encoding, encode};
pub use tables::CompactionTables;
pub(crate) use tables::XE_HPG_TABLES;

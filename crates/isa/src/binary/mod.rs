//! Instructions as bytes, in both directions.

mod annotation;
mod compact;
mod decode;
mod encode;
mod fields;
mod layout;
mod tables;

pub use decode::{DecodeError, decode, decode_all};
pub use encode::{Encoding, encode};
pub(crate) use layout::is_wide;
pub use tables::CompactionTables;
pub(crate) use tables::{XE_HPC_TABLES, XE_HPG_TABLES, XE_LP_TABLES};

//! What `xebec opt`, `xebec run --check-passes` and the tests need, and a build does not.

pub mod by_name;
pub mod check_passes;
pub mod drop_blocks;
mod in_place;
pub mod interpretable;

//! The `xebec` command and library, as users meet them.

mod build;
mod calls;
mod folder;
mod igc_calls;
mod library;
mod link;
mod pressure;
mod run;
mod stack;
mod text;

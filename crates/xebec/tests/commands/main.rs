//! The `xebec` command and library, as users meet them.

mod build;
mod folder;
mod library;
mod link;
mod pressure;
mod run;
mod text;

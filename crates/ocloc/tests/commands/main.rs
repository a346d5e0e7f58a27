//! `xebec-ocloc`, beside the program whose command line it takes.

mod compile;
mod dump;
mod files;
mod folder;
mod ir;
mod table;

//! The `xebec` command and library, as users meet them.

mod blocks_and_hints;
mod build;
mod build_systems;
mod calls;
mod denormals;
mod doubles;
mod folder;
mod gpu;
mod igc_calls;
mod image_blocks;
mod images;
mod library;
mod lines;
mod link;
mod opencl_c;
mod pressure;
mod printf;
mod private;
mod registers;
mod report;
mod run;
mod shell;
mod spills;
mod stack;
mod targets;
mod text;

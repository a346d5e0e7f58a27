//! The simulator against code from Intel's compiler and assembler, whose right answers are known.

mod assembly;
mod calls;
mod damage;
mod estimate;
mod faults;
mod hazards;
mod igc;
mod images;
mod support;
mod targets;

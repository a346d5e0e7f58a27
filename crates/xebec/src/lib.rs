//! A compiler for Intel GPUs.

//! Random choices, arranged so that one part of a kernel can be cut without disturbing the rest.
//!
//! Each statement and expression is a node with a generator of its own, whose seed is also its name. Whatever is cut,
//! what remains was built by the same rules, so a shrunk kernel is as free of undefined behaviour as the whole one.

use std::hash::{BuildHasher, Hash};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How a node is made simpler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cut {
    /// A statement goes; an expression becomes a constant.
    Drop,
    /// An expression becomes a plain input.
    Input,
    /// A statement becomes its body; an expression becomes its operand with this index.
    Unwrap(usize),
}

/// The simplifications to make. The default is none.
#[derive(Clone, Debug, Default)]
pub struct Cuts(pub(crate) FxHashMap<u64, Cut>);

/// A node that was generated.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub name: u64,
    /// Those that would change it, the boldest first.
    pub cuts: &'static [Cut],
}

/// A generator that depends on the key alone, not on what was made before.
pub(crate) fn keyed(seed: u64, key: impl Hash) -> Rng {
    Rng::with_seed(FxBuildHasher.hash_one((seed, key)))
}

pub(crate) trait Choose {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T;
    fn one_in(&mut self, count: u32) -> bool;
    /// Chooses by weight. Some weight must not be zero.
    fn weighted<T: Copy>(&mut self, items: &[(u32, T)]) -> T;
}

impl Choose for Rng {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.u32(..items.len() as u32) as usize]
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.u32(..count) == 0
    }

    fn weighted<T: Copy>(&mut self, items: &[(u32, T)]) -> T {
        let mut rest = self.u32(..items.iter().map(|item| item.0).sum::<u32>());
        let is_chosen = |item: &&(u32, T)| rest.checked_sub(item.0).map(|less| rest = less).is_none();
        items.iter().find(is_chosen).expect("the number is below the sum").1
    }
}

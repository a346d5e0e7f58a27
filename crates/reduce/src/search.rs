//! Tries each kind of edit on ever shorter runs of the places where it applies, and keeps what still fails.
//!
//! This is delta debugging (Zeller and Hildebrandt, 2002) with complements only. It goes through the places backwards,
//! so that uses go before their definitions. It ends because a candidate counts only if it is smaller.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};
use xebec_ir::Module;

use crate::edits::{EDITS, Edit, Sites};
use crate::size::Size;
use crate::sweep;

/// The text of the smallest module found for which `fails` holds, as it must for `module`. Each candidate is valid.
/// One that fails is smaller than all before it, so the caller may save it at once.
pub fn reduce<E>(module: Module, fails: impl FnMut(&str) -> Result<bool, E>) -> Result<String, E> {
    let mut search = Search { size: Size::of(&module), best: module, sweeps: true, judged: Default::default(), fails };
    loop {
        let before = search.size;
        // Some failures need dead code. It then goes like any other, and not with each edit.
        search.sweeps = true;
        search.sweeps = search.attempt(search.best.clone())? || Size::of(&search.swept()) == search.size;
        EDITS.iter().try_for_each(|&edit| search.exhaust(edit))?;
        if search.size == before {
            return Ok(xebec_llvm::print(&search.best));
        }
    }
}

struct Search<F> {
    best: Module,
    size: Size,
    /// Whether each candidate loses what nothing uses.
    sweeps: bool,
    /// The hash of each text that has been judged.
    judged: FxHashSet<u64>,
    fails: F,
}

impl<E, F: FnMut(&str) -> Result<bool, E>> Search<F> {
    fn exhaust(&mut self, edit: Edit) -> Result<(), E> {
        let mut length = self.count(edit);
        while length > 0 {
            let mut end = self.count(edit);
            while end > 0 {
                let (mut candidate, start) = (self.best.clone(), end.saturating_sub(length));
                edit(&mut candidate, &mut Sites::new(start..end));
                end = if self.attempt(candidate)? { start.min(self.count(edit)) } else { start };
            }
            length = length.min(self.count(edit).saturating_mul(2)) / 2;
        }
        Ok(())
    }

    fn count(&self, edit: Edit) -> usize {
        let mut sites = Sites::new(0..0);
        edit(&mut self.best.clone(), &mut sites);
        sites.count()
    }

    fn swept(&self) -> Module {
        let mut module = self.best.clone();
        sweep::remove_unused(&mut module);
        module
    }

    /// Makes the candidate the best, if it is smaller, valid and failing.
    fn attempt(&mut self, mut candidate: Module) -> Result<bool, E> {
        if xebec_ir::verify(&candidate).is_err() {
            return Ok(false);
        }
        if self.sweeps {
            sweep::remove_unused(&mut candidate);
        }
        let size = Size::of(&candidate);
        if size >= self.size {
            return Ok(false);
        }
        let text = xebec_llvm::print(&candidate);
        let is_better = self.judged.insert(FxBuildHasher.hash_one(&text)) && (self.fails)(&text)?;
        if is_better {
            (self.best, self.size) = (candidate, size);
        }
        Ok(is_better)
    }
}

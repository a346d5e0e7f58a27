//! A hash table that forgets old entries, so that it stays in the processor's cache however long a function is.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// An entry lasts for at least so many later ones.
const MIN_LIFETIME: usize = 1536;

/// The entries of two generations. The older goes when the newer is full.
pub struct Recent<K, V> {
    newer: FxHashMap<K, V>,
    older: FxHashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self { newer: FxHashMap::default(), older: FxHashMap::default() }
    }
}

impl<K: Clone + Eq + Hash, V: Copy> Recent<K, V> {
    /// The key's value, whose life then starts anew.
    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some(&value) = self.newer.get(key) {
            return Some(value);
        }
        let value = *self.older.get(key)?;
        self.insert(key.clone(), value);
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        if self.newer.len() == MIN_LIFETIME {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        self.newer.insert(key, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_new_or_in_use() {
        let mut table = Recent::default();
        let end = 5 * MIN_LIFETIME;
        for key in 0..end {
            table.insert(key, key);
            assert_eq!(table.get(&0), Some(0));
        }
        assert_eq!(table.get(&1), None);
        assert_eq!(table.get(&(end - MIN_LIFETIME)), Some(end - MIN_LIFETIME));
    }

    #[test]
    fn a_replaced_value_never_comes_back() {
        let mut table = Recent::default();
        for key in 0..5 * MIN_LIFETIME {
            if key == 0 || key == MIN_LIFETIME + 1 {
                table.insert(0, key);
            }
            table.insert(key + 1, 0);
        }
        assert_ne!(table.get(&0), Some(0));
    }
}

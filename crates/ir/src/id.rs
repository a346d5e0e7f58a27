//! Typed 32-bit ids, and the tables that they index.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// An index into a [`Table`]. Declare one with [`define_id!`](crate::define_id).
pub trait Id: Copy {
    /// The id of the entry at `index`.
    fn new(index: usize) -> Self;
    /// The entry's place in its table.
    fn index(self) -> usize;
}

/// Declares an [`Id`] type. It holds the index plus one, so that an optional id takes no more room than an id.
#[macro_export]
macro_rules! define_id {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $crate::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index as u32))
            }

            #[inline]
            fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}{}", stringify!($name), $crate::Id::index(*self))
            }
        }
    };
}

/// A vector indexed by `K`. It serves both as the owner of entities and as an analysis's side table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table<K, V> {
    entries: Vec<V>,
    key: PhantomData<K>,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), key: PhantomData }
    }
}

impl<K: Id, V> Table<K, V> {
    /// A table of `length` copies of `value`.
    pub fn filled(length: usize, value: V) -> Self
    where
        V: Clone,
    {
        Self { entries: vec![value; length], key: PhantomData }
    }

    /// Extends the table to at least `length` entries, with copies of `value`.
    pub fn grow(&mut self, length: usize, value: V)
    where
        V: Clone,
    {
        if self.entries.len() < length {
            self.entries.resize(length, value);
        }
    }

    /// Makes room for `additional` more entries.
    pub fn reserve(&mut self, additional: usize) {
        self.entries.reserve(additional);
    }

    /// Adds an entry and returns its id.
    #[inline]
    pub fn push(&mut self, value: V) -> K {
        self.entries.push(value);
        K::new(self.entries.len() - 1)
    }

    /// The entry, if the table reaches that far.
    #[inline]
    pub fn get(&self, id: K) -> Option<&V> {
        self.entries.get(id.index())
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is no entry.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// All ids, without borrowing the table.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = K> + use<K, V> {
        (0..self.entries.len()).map(K::new)
    }

    /// All entries with their ids.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (K, &V)> {
        self.entries.iter().enumerate().map(|(index, value)| (K::new(index), value))
    }

    /// All entries.
    pub fn values(&self) -> std::slice::Iter<'_, V> {
        self.entries.iter()
    }

    /// All entries, for changing.
    pub fn values_mut(&mut self) -> std::slice::IterMut<'_, V> {
        self.entries.iter_mut()
    }
}

impl<K, V> FromIterator<V> for Table<K, V> {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Self { entries: values.into_iter().collect(), key: PhantomData }
    }
}

impl<K, V> IntoIterator for Table<K, V> {
    type Item = V;
    type IntoIter = std::vec::IntoIter<V>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.into_iter()
    }
}

impl<K: Id, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, id: K) -> &V {
        &self.entries[id.index()]
    }
}

impl<K: Id, V> IndexMut<K> for Table<K, V> {
    #[inline]
    fn index_mut(&mut self, id: K) -> &mut V {
        &mut self.entries[id.index()]
    }
}

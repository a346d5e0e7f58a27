//! Gives each generic pointer the set of spaces that it was cast from, through offsets, phis and selects.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xebec_ir::{AddressSpace, Cast, Function, Table, Value};

use super::{GENERIC, cast_source, is_null_or_undefined, pointer_sources};

bitflags::bitflags! {
    /// Where a generic pointer may have come from. Constant memory counts as global, and null as nowhere.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Spaces: u8 {
        const PRIVATE = 1;
        const LOCAL = 2;
        const GLOBAL = 4;
        /// A parameter, memory, a call or an integer.
        const UNKNOWN = 8;
    }
}

impl Spaces {
    pub fn of(space: AddressSpace) -> Self {
        match space {
            AddressSpace::Private => Self::PRIVATE,
            AddressSpace::Local => Self::LOCAL,
            AddressSpace::Global | AddressSpace::Constant => Self::GLOBAL,
            AddressSpace::Generic => Self::UNKNOWN,
        }
    }

    /// The space that a value is cast from, if it is a cast to generic.
    pub fn of_cast(function: &Function, value: Value) -> Option<Self> {
        let source = cast_source(function, value, Cast::AddressSpace)?;
        function.ty(source).address_space().filter(|_| function.ty(value).element() == GENERIC).map(Self::of)
    }

    /// The named spaces. Global comes last, as it has no one tag.
    pub fn members(self) -> impl Iterator<Item = AddressSpace> {
        let spaces = [AddressSpace::Private, AddressSpace::Local, AddressSpace::Global];
        spaces.into_iter().filter(move |&space| self.contains(Self::of(space)))
    }

    pub fn only(self) -> Option<AddressSpace> {
        self.members().next().filter(|_| self.bits().is_power_of_two())
    }
}

/// The spaces of a function's generic pointers.
pub struct Trace(Table<Value, Spaces>);

impl Trace {
    pub fn new(function: &Function) -> Self {
        let pointers: Vec<Value> = function.instructions().filter(|&value| function.ty(value) == GENERIC).collect();
        let mut users: FxHashMap<Value, SmallVec<[Value; 2]>> = FxHashMap::default();
        let mut trace = Self(Table::filled(function.values.len(), Spaces::empty()));
        for &value in &pointers {
            let Some(sources) = pointer_sources(&function[value]) else {
                trace.0[value] = Spaces::of_cast(function, value).unwrap_or(Spaces::UNKNOWN);
                continue;
            };
            for &source in sources {
                if function[source].op.is_placed() {
                    users.entry(source).or_default().push(value);
                } else if !is_null_or_undefined(function, source) {
                    trace.0[value] = Spaces::UNKNOWN;
                }
            }
        }
        trace.spread(pointers.clone(), &users);
        // What is still empty is made of nulls alone. It could be offset to anywhere.
        let empty: Vec<Value> = pointers.into_iter().filter(|&value| trace.0[value].is_empty()).collect();
        empty.iter().for_each(|&value| trace.0[value] = Spaces::UNKNOWN);
        trace.spread(empty, &users);
        trace
    }

    /// A set can grow four times, so this is linear.
    fn spread(&mut self, mut pending: Vec<Value>, users: &FxHashMap<Value, SmallVec<[Value; 2]>>) {
        while let Some(value) = pending.pop() {
            let spaces = self.0[value];
            for &user in users.get(&value).into_iter().flatten() {
                if !self.0[user].contains(spaces) {
                    self.0[user] |= spaces;
                    pending.push(user);
                }
            }
        }
    }

    /// Unknown for anything but a generic instruction that was there when the trace was made.
    pub fn spaces(&self, value: Value) -> Spaces {
        self.0.get(value).copied().filter(|spaces| !spaces.is_empty()).unwrap_or(Spaces::UNKNOWN)
    }
}

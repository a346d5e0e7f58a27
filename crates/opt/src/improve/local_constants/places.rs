//! Where in local memory each pointer can point.

use rustc_hash::FxHashMap;
use xebec_ir::{AddressSpace, Cast, Flags, Function, Module, Op, Surface, Table, Type, Value};

use crate::analysis::progression::Progression;
use crate::analysis::{KnownBits, known_bits};
use crate::lower::pointer_bits::BIAS;

/// The width of an address in local memory.
const BITS: u32 = 32;

/// How often the function is swept for the phis of pointers to settle. Each loop around another needs one more.
const MAX_SWEEPS: usize = 12;

/// A local variable, or a kernel's local parameter. No two share a byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Object {
    address: Value,
    align: u32,
}

/// A set of addresses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// What the offsets count from. Without one they are addresses, and may lie in any object.
    pub object: Option<Object>,
    pub offsets: Progression,
}

impl Place {
    fn anywhere() -> Self {
        Self { object: None, offsets: Progression::all(BITS, 0, 1) }
    }

    /// Anywhere in the same object.
    pub fn whole_object(self) -> Self {
        Self { object: self.object, ..Self::anywhere() }
    }

    /// Those that an access with this alignment can use.
    pub fn aligned(self, align: u32) -> Self {
        let align = self.object.map_or(align, |object| object.align.min(align));
        Self { offsets: self.offsets.narrowed(Progression::all(BITS, 0, align.into())), ..self }
    }

    fn addresses(self) -> Progression {
        let Some(object) = self.object else { return self.offsets };
        self.offsets.plus(Progression::all(BITS, 0, object.align.into())).wrapped(BITS)
    }

    /// How many bytes one of these can lie past one of `other`, if they can be in one object.
    pub fn distances_from(self, other: Self) -> Option<Progression> {
        match (self.object, other.object) {
            (Some(own), Some(others)) => (own == others).then(|| self.offsets.plus(other.offsets.times(-1))),
            _ => Some(self.addresses().plus(other.addresses().times(-1))),
        }
    }

    fn or(self, other: Self) -> Self {
        if self.object == other.object {
            return Self { offsets: self.offsets.or(other.offsets), ..self };
        }
        Self { object: None, offsets: self.addresses().or(other.addresses()) }
    }
}

/// Whether a pointer of this type can point into local memory.
pub fn may_be_local(ty: Type) -> bool {
    matches!(ty.element().address_space(), Some(AddressSpace::Local | AddressSpace::Generic))
}

/// The result of the analysis.
pub struct Places<'a> {
    function: &'a Function,
    module: &'a Module,
    known: Table<Value, KnownBits>,
    /// For the instructions that can point into local memory.
    computed: FxHashMap<Value, Place>,
}

impl<'a> Places<'a> {
    /// Analyses a kernel, unless that takes more than [`MAX_SWEEPS`].
    pub fn new(function: &'a Function, module: &'a Module) -> Option<Self> {
        let mut places = Self { function, module, known: known_bits(function), computed: FxHashMap::default() };
        let blocks = function.reverse_postorder();
        let instructions = blocks.iter().flat_map(|&block| &function[block].instructions).copied();
        let pointers: Vec<Value> = instructions.filter(|&value| may_be_local(function.ty(value))).collect();
        let has_phis = pointers.iter().any(|&pointer| function[pointer].op.is_phi());
        (0..MAX_SWEEPS).any(|_| !places.sweep(&pointers) || !has_phis).then_some(places)
    }

    /// Where a pointer can point; `None` if never into local memory.
    pub fn of(&self, pointer: Value) -> Option<Place> {
        let ty = self.function.ty(pointer);
        let is_local = ty == Type::pointer(AddressSpace::Local);
        let start = |align: u32| Place {
            object: Some(Object { address: pointer, align: align.clamp(1, BIAS) }),
            offsets: Progression::exactly(0),
        };
        match self.function[pointer].op {
            _ if !may_be_local(ty) => None,
            op if op.is_placed() => self.computed.get(&pointer).copied(),
            Op::Global(id) if is_local => Some(start(self.module.globals[id].align)),
            Op::Parameter(index) if is_local => Some(start(self.function.parameters[index as usize].align)),
            Op::Constant(bits) if is_local => {
                Some(Place { object: None, offsets: Progression::exactly(bits.into()).wrapped(BITS) })
            }
            Op::Constant(0) | Op::Undefined => None,
            _ => Some(Place::anywhere()),
        }
    }

    /// Where an access with this last operand can go.
    pub fn accessed(&self, surface: Surface, address: Value) -> Option<Place> {
        match surface {
            Surface::Pointer => self.of(address),
            Surface::Local => {
                let offsets = self.integer(address).plus(Progression::exactly(BIAS.into())).wrapped(BITS);
                Some(Place { object: None, offsets })
            }
            Surface::Flat | Surface::Buffer(_) | Surface::Private => None,
        }
    }

    fn integer(&self, value: Value) -> Progression {
        Progression::of(self.function, &self.known, value)
    }

    /// Says whether anything changed.
    fn sweep(&mut self, pointers: &[Value]) -> bool {
        let mut changed = false;
        for &pointer in pointers {
            let Some(mut place) = self.compute(pointer) else { continue };
            if let Some(&old) = self.computed.get(&pointer).filter(|_| self.function[pointer].op.is_phi()) {
                place = place.or(old);
                // A pointer that moves in a loop keeps its stride and loses its bounds.
                if place != old {
                    place.offsets = Progression::all(BITS, place.offsets.first, place.offsets.stride.max(1));
                }
            }
            changed |= self.computed.insert(pointer, place) != Some(place);
        }
        changed
    }

    fn compute(&self, pointer: Value) -> Option<Place> {
        let instruction = &self.function[pointer];
        let any_of = |sources: &[Value]| sources.iter().filter_map(|&source| self.of(source)).reduce(Place::or);
        let is_local = instruction.ty == Type::pointer(AddressSpace::Local);
        match (instruction.op, &instruction.operands[..]) {
            _ if instruction.ty.is_vector() => Some(Place::anywhere()),
            (Op::Phi, sources) | (Op::Select, [_, sources @ ..]) => any_of(sources),
            (Op::Cast(Cast::AddressSpace), &[source]) if may_be_local(self.function.ty(source)) => self.of(source),
            (Op::Cast(Cast::AddressSpace), _) if !is_local => None,
            (Op::Cast(Cast::IntToPointer), &[bits]) if is_local && self.function.ty(bits).bits() >= BITS => {
                Some(Place { object: None, offsets: self.integer(bits).wrapped(BITS) })
            }
            (Op::Offset(stride), &[base, index]) => {
                let base = self.of(base)?;
                let exact = base.offsets.plus(self.integer(index).times(stride as i64));
                let in_bounds = exact.within(i32::MIN.into(), i32::MAX.into());
                let promised = in_bounds.filter(|_| instruction.flags.contains(Flags::IN_BOUNDS));
                Some(Place { offsets: promised.unwrap_or_else(|| exact.wrapped(BITS)), ..base })
            }
            _ => Some(Place::anywhere()),
        }
    }
}

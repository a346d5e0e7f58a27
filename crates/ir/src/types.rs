//! Types and their layout in memory.
//!
//! Scalars and vectors are plain values, so a pass makes them without touching the module. Only structs and arrays
//! live in a table, and only readers add to it.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Id, Table, define_id};

/// Where a pointer points, numbered as in LLVM's SPIR target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AddressSpace {
    /// One work-item's own memory.
    Private = 0,
    /// Buffers and program-scope variables.
    Global = 1,
    /// Global memory that no work-item writes.
    Constant = 2,
    /// Memory shared by a work-group.
    Local = 3,
    /// Private, global or local, decided at run time.
    Generic = 4,
}

/// What one element of a vector can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer of 1 to 64 bits.
    Int(u8),
    /// An IEEE 754 number of 16, 32 or 64 bits.
    Float(u8),
    /// An opaque pointer. In memory it takes 64 bits in every address space.
    Pointer(AddressSpace),
}

impl Scalar {
    /// The width of the value.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Int(bits) | Self::Float(bits) => bits as u32,
            Self::Pointer(_) => 64,
        }
    }

    /// The mask of the value's bits in a `u64`.
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The distance between two such values in an array.
    pub const fn size(self) -> u32 {
        self.bits().div_ceil(8).next_power_of_two()
    }
}

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// No value.
    Void,
    /// One number or pointer.
    Scalar(Scalar),
    /// That many elements.
    Vector(Scalar, u8),
    /// A struct or an array.
    Aggregate(AggregateId),
}

impl Type {
    /// `i1`.
    pub const BOOL: Self = Self::int(1);
    /// `i8`.
    pub const I8: Self = Self::int(8);
    /// `i16`.
    pub const I16: Self = Self::int(16);
    /// `i32`.
    pub const I32: Self = Self::int(32);
    /// `i64`.
    pub const I64: Self = Self::int(64);
    /// `half`.
    pub const F16: Self = Self::Scalar(Scalar::Float(16));
    /// `float`.
    pub const F32: Self = Self::Scalar(Scalar::Float(32));
    /// `double`.
    pub const F64: Self = Self::Scalar(Scalar::Float(64));

    /// An integer of 1 to 64 bits.
    pub const fn int(bits: u32) -> Self {
        Self::Scalar(Scalar::Int(bits as u8))
    }

    /// So many `i32`s: one alone, or a vector of them.
    pub const fn dwords(count: usize) -> Self {
        if count == 1 { Self::I32 } else { Self::Vector(Scalar::Int(32), count as u8) }
    }

    /// A pointer into `space`.
    pub const fn pointer(space: AddressSpace) -> Self {
        Self::Scalar(Scalar::Pointer(space))
    }

    /// The scalar itself, or a vector's element.
    pub const fn scalar(self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(scalar),
            Self::Void | Self::Aggregate(_) => None,
        }
    }

    /// A vector's element type; any other type is its own.
    pub const fn element(self) -> Self {
        match self {
            Self::Vector(scalar, _) => Self::Scalar(scalar),
            other => other,
        }
    }

    /// A vector's length; 1 for any other type.
    pub const fn lanes(self) -> usize {
        match self {
            Self::Vector(_, lanes) => lanes as usize,
            _ => 1,
        }
    }

    /// The type of the same shape whose elements are `element`.
    pub const fn with_element(self, element: Self) -> Self {
        match (self, element) {
            (Self::Vector(_, lanes), Self::Scalar(scalar)) => Self::Vector(scalar, lanes),
            _ => element,
        }
    }

    /// The width of a scalar or of a vector's element; 0 for any other type.
    pub const fn bits(self) -> u32 {
        match self.scalar() {
            Some(scalar) => scalar.bits(),
            None => 0,
        }
    }

    /// The mask of [`bits`](Self::bits) low bits.
    pub const fn mask(self) -> u64 {
        match self.scalar() {
            Some(scalar) => scalar.mask(),
            None => 0,
        }
    }

    /// Whether this is an integer or a vector of them.
    pub const fn is_int(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Int(_)))
    }

    /// Whether this is a floating-point number or a vector of them.
    pub const fn is_float(self) -> bool {
        matches!(self.scalar(), Some(Scalar::Float(_)))
    }

    /// Whether this is a vector.
    pub const fn is_vector(self) -> bool {
        matches!(self, Self::Vector(..))
    }

    /// The address space of a pointer or of a vector of them.
    pub const fn address_space(self) -> Option<AddressSpace> {
        match self.scalar() {
            Some(Scalar::Pointer(space)) => Some(space),
            _ => None,
        }
    }
}

/// LLVM's spelling. Only the module knows an aggregate's members, so it shows as its number.
impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Void => formatter.write_str("void"),
            Self::Scalar(Scalar::Int(bits)) => write!(formatter, "i{bits}"),
            Self::F16 => formatter.write_str("half"),
            Self::F32 => formatter.write_str("float"),
            Self::Scalar(Scalar::Float(_)) => formatter.write_str("double"),
            Self::Scalar(Scalar::Pointer(AddressSpace::Private)) => formatter.write_str("ptr"),
            Self::Scalar(Scalar::Pointer(space)) => write!(formatter, "ptr addrspace({})", space as u8),
            Self::Vector(_, lanes) => write!(formatter, "<{lanes} x {}>", self.element()),
            Self::Aggregate(id) => write!(formatter, "aggregate {}", id.index()),
        }
    }
}

define_id! {
    /// A struct or array type in [`Aggregates`].
    pub struct AggregateId;
}

/// A struct or an array. Equal descriptions are one type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// Fields in order, laid out as in C.
    Struct {
        /// The fields' types.
        fields: Vec<Type>,
        /// Whether the fields have no padding, and the struct an alignment of 1.
        packed: bool,
    },
    /// Equal elements.
    Array {
        /// The elements' type.
        element: Type,
        /// How many there are.
        length: u64,
    },
}

/// The room that a type takes in memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between two values in an array, padding included.
    pub size: u64,
    /// The natural alignment.
    pub align: u32,
}

/// A module's struct and array types, with the layout of LLVM's `spir64` target.
#[derive(Clone, Debug, Default)]
pub struct Aggregates {
    entries: Table<AggregateId, Entry>,
    ids: FxHashMap<Aggregate, AggregateId>,
}

#[derive(Clone, Debug)]
struct Entry {
    aggregate: Aggregate,
    layout: Layout,
    field_offsets: Vec<u64>,
    total_members: u64,
}

impl Aggregates {
    /// The type so described, or `None` if its size does not fit in 64 bits.
    pub fn intern(&mut self, aggregate: Aggregate) -> Option<Type> {
        if let Some(&id) = self.ids.get(&aggregate) {
            return Some(Type::Aggregate(id));
        }
        let mut field_offsets = Vec::new();
        let layout = match &aggregate {
            Aggregate::Array { element, length } => {
                let element = self.layout(*element);
                Layout { size: element.size.checked_mul(*length)?, align: element.align }
            }
            Aggregate::Struct { fields, packed } => {
                let (mut size, mut align) = (0_u64, 1);
                for &field in fields {
                    let field = self.layout(field);
                    let field_align = if *packed { 1 } else { field.align };
                    size = size.checked_next_multiple_of(field_align.into())?;
                    field_offsets.push(size);
                    size = size.checked_add(field.size)?;
                    align = align.max(field_align);
                }
                Layout { size: size.checked_next_multiple_of(align.into())?, align }
            }
        };
        let with_own = |member: &Type| self.total_members(*member).saturating_add(1);
        let total_members = match &aggregate {
            Aggregate::Array { element, length } => with_own(element).saturating_mul(*length),
            Aggregate::Struct { fields, .. } => fields.iter().map(with_own).fold(0, u64::saturating_add),
        };
        let id = self.entries.push(Entry { aggregate: aggregate.clone(), layout, field_offsets, total_members });
        self.ids.insert(aggregate, id);
        Some(Type::Aggregate(id))
    }

    /// Whether the id is one of this table's.
    pub fn contains(&self, id: AggregateId) -> bool {
        self.entries.get(id).is_some()
    }

    /// The description of a type.
    pub fn get(&self, id: AggregateId) -> &Aggregate {
        &self.entries[id].aggregate
    }

    /// The size and alignment of any type. A vector of three takes the room of four.
    pub fn layout(&self, ty: Type) -> Layout {
        let size = match ty {
            Type::Void => return Layout { size: 0, align: 1 },
            Type::Aggregate(id) => return self.entries[id].layout,
            Type::Scalar(scalar) => scalar.size(),
            Type::Vector(scalar, lanes) => (scalar.size() * u32::from(lanes)).next_power_of_two(),
        };
        Layout { size: size.into(), align: size }
    }

    /// How many fields or elements an aggregate has.
    pub fn member_count(&self, id: AggregateId) -> u64 {
        match self.get(id) {
            Aggregate::Struct { fields, .. } => fields.len() as u64,
            Aggregate::Array { length, .. } => *length,
        }
    }

    /// How many members a type has at all depths, or the greatest number if there are more.
    pub fn total_members(&self, ty: Type) -> u64 {
        if let Type::Aggregate(id) = ty { self.entries[id].total_members } else { 0 }
    }

    /// The type and byte offset of a field or element, if it exists.
    pub fn member(&self, id: AggregateId, index: u64) -> Option<(Type, u64)> {
        let entry = &self.entries[id];
        match &entry.aggregate {
            Aggregate::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, entry.field_offsets[index]))
            }
            Aggregate::Array { element, length } => {
                (index < *length).then(|| (*element, self.layout(*element).size * index))
            }
        }
    }
}

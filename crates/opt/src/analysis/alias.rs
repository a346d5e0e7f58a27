//! Which bytes an access touches, and whether two accesses can touch the same. It serves lowered code too.

use xebec_ir::{AddressSpace, Binary, Flags, Function, Op, Surface, Type, Value};

/// How many address computations are followed back in search of the object.
const MAX_ADDRESS_DEPTH: usize = 8;

bitflags::bitflags! {
    /// Kinds of memory that can be written. Constant memory is none of them.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Spaces: u8 {
        const PRIVATE = 1;
        const LOCAL = 2;
        const GLOBAL = 4;
    }
}

impl Spaces {
    fn of_pointer(ty: Type) -> Self {
        match ty.address_space() {
            Some(AddressSpace::Private) => Self::PRIVATE,
            Some(AddressSpace::Local) => Self::LOCAL,
            Some(AddressSpace::Global) => Self::GLOBAL,
            Some(AddressSpace::Generic) => Self::all(),
            Some(AddressSpace::Constant) | None => Self::empty(),
        }
    }

    fn of_access(function: &Function, surface: Surface, address: &[Value]) -> Self {
        match surface {
            Surface::Pointer => Self::of_pointer(function.ty(address[0])),
            Surface::Buffer(parameter) => Self::of_pointer(function.parameters[usize::from(parameter)].ty),
            Surface::Flat => Self::GLOBAL,
            Surface::Local => Self::LOCAL,
            Surface::Private => Self::PRIVATE,
        }
    }

    /// Where memory, as this work-item sees it, may change at an instruction.
    pub fn written_by(function: &Function, value: Value) -> Self {
        let instruction = &function[value];
        let shared = Self::LOCAL | Self::GLOBAL;
        match instruction.op {
            Op::Store(access) => Self::of_access(function, access.surface, instruction.address()),
            _ if is_discard(function, value) => Self::empty(),
            Op::CopyMemory { .. } | Op::SetMemory(_) => Self::of_pointer(function.ty(instruction.operands[0])),
            Op::Atomic(atomic) => shared | Self::of_access(function, atomic.surface, instruction.address()),
            Op::Fence(_) | Op::Barrier(..) | Op::Arrive(_) | Op::Await(_) => shared,
            // Programs that share memory without a fence rely on what follows a volatile load being read afresh.
            _ if instruction.flags.contains(Flags::VOLATILE) => shared,
            Op::Tile(_) => Self::GLOBAL,
            op @ (Op::Image(_) | Op::Pixel(..)) if op.writes_memory() => Self::GLOBAL,
            op if op.writes_memory() => Self::all(),
            _ => Self::empty(),
        }
    }
}

/// Whether an instruction fills memory with undefined bytes. That says the old contents are not needed any more, and
/// leaving them there is one way to do it.
pub fn is_discard(function: &Function, value: Value) -> bool {
    let instruction = &function[value];
    matches!(instruction.op, Op::SetMemory(_))
        && function[instruction.operands[1]].op.is_undefined()
        && !instruction.flags.contains(Flags::VOLATILE)
}

/// Whether a scalar, or each element of a vector, uses every bit of its size. An access to any other type leaves out
/// the padding, and packs its elements bit by bit.
pub fn fills_its_size(ty: Type) -> bool {
    ty.scalar().is_some_and(|scalar| scalar.bits() == 8 * scalar.size())
}

/// An address, as values and a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    surface: Surface,
    /// What the offset is added to: nothing, one value, or the halves of a flat address.
    pub base: [Option<Value>; 2],
    /// In bytes.
    pub offset: i64,
}

/// What a pointer was derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Object {
    Unknown,
    Alloca(Value),
    Variable(Value),
    Parameter { index: u32, restricted: bool },
}

/// The bytes that one load or store touches.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    /// The first of them.
    pub address: Address,
    /// Where they may lie.
    pub spaces: Spaces,
    size: i64,
    object: Object,
}

impl Location {
    /// The place of a `ty` at an access's address operands. Aggregates have none.
    pub fn new(function: &Function, surface: Surface, address: &[Value], ty: Type) -> Option<Self> {
        let size = i64::from(ty.scalar()?.size()) * ty.lanes().next_power_of_two() as i64;
        let first = &function[address[0]];
        let constant = || function.constant_bits(first.operands[1]);
        let (base, offset) = match (surface, first.op) {
            (Surface::Flat, _) => ([Some(address[0]), Some(address[1])], 0),
            (Surface::Pointer, Op::Offset(1))
                if function.ty(first.operands[1]) == Type::I64 && constant().is_some() =>
            {
                ([Some(first.operands[0]), None], constant()? as i64)
            }
            (Surface::Pointer, _) => ([Some(address[0]), None], 0),
            (_, Op::Constant(bits)) => ([None, None], bits as i64),
            (_, Op::Binary(Binary::Add)) if constant().is_some() => {
                ([Some(first.operands[0]), None], constant()? as i64)
            }
            _ => ([Some(address[0]), None], 0),
        };
        let object = match surface {
            Surface::Pointer => object(function, address[0]),
            Surface::Buffer(index) => parameter(function, index.into()),
            _ => Object::Unknown,
        };
        let spaces = Spaces::of_access(function, surface, address);
        Some(Self { address: Address { surface, base, offset }, spaces, size, object })
    }

    /// The place that a load or store touches, unless it is volatile.
    pub fn of(function: &Function, value: Value) -> Option<Self> {
        let instruction = &function[value];
        let (access, ty) = match instruction.op {
            _ if instruction.flags.contains(Flags::VOLATILE) => return None,
            Op::Load(access) => (access, instruction.ty),
            Op::Store(access) => (access, function.ty(instruction.operands[0])),
            _ => return None,
        };
        Self::new(function, access.surface, instruction.address(), ty)
    }

    /// Whether the two can share a byte, when the values in their addresses are the same at both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        let (first, second) = (self.address, other.address);
        if (first.surface, first.base) == (second.surface, second.base) {
            // Offsets may wrap at 32 bits, so the distance is taken modulo that.
            let distance = i64::from(second.offset.wrapping_sub(first.offset) as i32);
            return -other.size < distance && distance < self.size;
        }
        self.may_share_object(other)
    }

    /// Whether the two can lie in one object.
    pub fn may_share_object(&self, other: &Self) -> bool {
        self.spaces.intersects(other.spaces) && !are_distinct(self.object, other.object)
    }
}

fn object(function: &Function, mut pointer: Value) -> Object {
    for _ in 0..MAX_ADDRESS_DEPTH {
        match function[pointer].op {
            Op::Offset(_) | Op::Cast(xebec_ir::Cast::AddressSpace) => pointer = function[pointer].operands[0],
            Op::Alloca { .. } => return Object::Alloca(pointer),
            Op::Global(_) => return Object::Variable(pointer),
            Op::Parameter(index) => return parameter(function, index),
            _ => break,
        }
    }
    Object::Unknown
}

fn parameter(function: &Function, index: u32) -> Object {
    let parameter = &function.parameters[index as usize];
    Object::Parameter { index, restricted: parameter.no_alias || parameter.by_value.is_some() }
}

fn are_distinct(first: Object, second: Object) -> bool {
    match (first, second) {
        (Object::Unknown, _) | (_, Object::Unknown) => false,
        _ if first == second => false,
        (Object::Alloca(_), _) | (_, Object::Alloca(_)) | (Object::Variable(_), Object::Variable(_)) => true,
        _ => [first, second].iter().any(|object| matches!(object, Object::Parameter { restricted: true, .. })),
    }
}

//! Registers, regions, types and immediates.

use crate::coded::coded;

/// The type of an operand's elements, under its assembly name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// Unsigned, 8 bits.
    UB,
    /// Signed, 8 bits.
    B,
    /// Unsigned, 16 bits.
    UW,
    /// Signed, 16 bits.
    W,
    /// Unsigned, 32 bits.
    UD,
    /// Signed, 32 bits.
    D,
    /// Unsigned, 64 bits.
    UQ,
    /// Signed, 64 bits.
    Q,
    /// IEEE half precision.
    HF,
    /// The upper half of a float.
    BF,
    /// IEEE single precision.
    F,
    /// IEEE double precision.
    DF,
    /// An immediate of eight unsigned 4-bit integers, read as words.
    UV,
    /// An immediate of eight signed 4-bit integers, read as words.
    V,
    /// An immediate of four 8-bit floats, read as floats.
    VF,
}

impl Type {
    /// Bytes in one element, as the ALU sees it.
    pub const fn bytes(self) -> u32 {
        use Type::*;
        match self {
            UB | B => 1,
            UW | W | HF | BF | UV | V => 2,
            UD | D | F | VF => 4,
            UQ | Q | DF => 8,
        }
    }

    /// Whether the elements are floating-point numbers.
    pub const fn is_float(self) -> bool {
        matches!(self, Type::HF | Type::BF | Type::F | Type::DF | Type::VF)
    }

    /// Whether the elements are signed integers.
    pub const fn is_signed(self) -> bool {
        matches!(self, Type::B | Type::W | Type::D | Type::Q | Type::V)
    }

    /// Whether this is one of the immediates that hold several elements.
    pub const fn is_packed_vector(self) -> bool {
        matches!(self, Type::UV | Type::V | Type::VF)
    }

    /// The name in assembly text.
    pub const fn name(self) -> &'static str {
        ["ub", "b", "uw", "w", "ud", "d", "uq", "q", "hf", "bf", "f", "df", "uv", "v", "vf"][self as usize]
    }
}

coded! {
    /// A register file. An architecture register's code is the upper half of its encoded number.
    File {
        Null = 0, "null";
        Address = 1, "a";
        Accumulator = 2, "acc";
        Flag = 3, "f";
        ChannelEnable = 4, "ce";
        MessageControl = 5, "msg";
        State = 7, "sr";
        Control = 8, "cr";
        Notification = 9, "n";
        InstructionPointer = 10, "ip";
        ThreadDependency = 11, "tdr";
        Timestamp = 12, "tm";
        FlowControl = 13, "fc";
        Debug = 15, "dbg";
        /// The general registers.
        General = 16, "r";
    }
}

impl File {
    /// How many register numbers an architecture file's encoding has, on any target.
    pub(crate) const fn numbers(self) -> u8 {
        match self {
            File::Accumulator => 16,
            File::MessageControl => 8,
            File::Flag | File::FlowControl => 4,
            _ => 1,
        }
    }
}

/// A byte in a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// The register's file.
    pub file: File,
    /// The register's number in its file.
    pub number: u8,
    /// Bytes (not elements) from the register's start.
    pub offset: u8,
}

impl Register {
    /// Reads as nothing, and discards what is written.
    pub const NULL: Register = Register::new(File::Null, 0, 0);
    /// `a0.0`.
    pub const ADDRESS: Register = Register::new(File::Address, 0, 0);
    /// `acc0.0`.
    pub const ACCUMULATOR: Register = Register::new(File::Accumulator, 0, 0);
    /// `ce0`: the lanes that control flow has left on.
    pub const CHANNEL_ENABLE: Register = Register::new(File::ChannelEnable, 0, 0);
    /// `sr0.0`.
    pub const STATE: Register = Register::new(File::State, 0, 0);
    /// `cr0.0`.
    pub const CONTROL: Register = Register::new(File::Control, 0, 0);

    /// Byte `offset` of register `number` of `file`.
    pub const fn new(file: File, number: u8, offset: u8) -> Register {
        Register { file, number, offset }
    }

    /// The start of general register `number`.
    pub const fn general(number: u8) -> Register {
        Register::new(File::General, number, 0)
    }

    /// The same register, at byte `offset`.
    pub const fn at(self, offset: u8) -> Register {
        Register { offset, ..self }
    }

    /// A destination of adjacent elements.
    pub const fn destination(self, ty: Type) -> Destination {
        Destination { operand: Operand::Register(self), stride: 1, ty }
    }

    /// A source of adjacent elements, one for each lane.
    pub const fn vector(self, ty: Type) -> Source {
        self.source(Region::strided(1), ty)
    }

    /// A source of one element, which every lane reads.
    pub const fn scalar(self, ty: Type) -> Source {
        self.source(Region::SCALAR, ty)
    }

    /// A source with any region.
    pub const fn source(self, region: Region, ty: Type) -> Source {
        Source { operand: Operand::Register(self), region, ty, negate: false, absolute: false }
    }
}

/// A place in the general registers that a0 points to: `r[a0.address, offset]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Indirect {
    /// The word of a0 that holds the byte address.
    pub address: u8,
    /// Bytes added to the address, from -512 to 511, or twice that with 64-byte registers.
    pub offset: i16,
}

/// An immediate's bits, zero-extended from its type. They are kept as bytes so that a [`Source`] stays small.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits([u8; 8]);

impl Bits {
    /// The bits.
    pub const fn get(self) -> u64 {
        u64::from_le_bytes(self.0)
    }
}

/// Where an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// In a register that the instruction names.
    Register(Register),
    /// In the registers that a0 points to.
    Indirect(Indirect),
    /// In the instruction. Never a destination.
    Immediate(Bits),
}

impl Operand {
    /// The register, if the instruction names one.
    pub const fn register(self) -> Option<Register> {
        match self {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }

    /// Whether the instruction names a register of `file`.
    pub fn is_in(self, file: File) -> bool {
        self.register().is_some_and(|register| register.file == file)
    }

    /// Whether this is the null register.
    pub fn is_null(self) -> bool {
        self.is_in(File::Null)
    }
}

/// `<vertical;width,horizontal>`: lane `i` reads element `i / width * vertical + i % width * horizontal`.
///
/// The shorter regions of three-source instructions are held in this full form too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Elements from one row to the next, or [`Region::ADDRESS_PER_ROW`].
    pub vertical: u8,
    /// Lanes in a row.
    pub width: u8,
    /// Elements from one lane of a row to the next.
    pub horizontal: u8,
}

impl Region {
    /// Every lane reads the first element.
    pub const SCALAR: Region = Region::strided(0);
    /// The `vertical` of an indirect source whose rows each have their own word of a0.
    pub const ADDRESS_PER_ROW: u8 = u8::MAX;

    /// `<vertical;width,horizontal>`.
    pub const fn new(vertical: u8, width: u8, horizontal: u8) -> Region {
        Region { vertical, width, horizontal }
    }

    /// `<stride;1,0>`: lane `i` reads element `i * stride`.
    pub const fn strided(stride: u8) -> Region {
        Region::new(stride, 1, 0)
    }

    /// The element that `lane` reads.
    pub const fn element(self, lane: u32) -> u32 {
        lane / self.width as u32 * self.vertical as u32 + lane % self.width as u32 * self.horizontal as u32
    }

    /// The step from each of `lanes` lanes' elements to the next, if it is always the same.
    pub const fn stride(self, lanes: u8) -> Option<u8> {
        if lanes == 1 {
            Some(0)
        } else if self.vertical == Region::ADDRESS_PER_ROW {
            None
        } else if self.width == 1 {
            Some(self.vertical)
        } else if self.width >= lanes || self.vertical as u32 == self.width as u32 * self.horizontal as u32 {
            Some(self.horizontal)
        } else {
            None
        }
    }
}

/// What an instruction writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Destination {
    /// The first lane's element.
    pub operand: Operand,
    /// Elements from one lane to the next: 1, 2 or 4.
    pub stride: u8,
    /// The elements' type.
    pub ty: Type,
}

impl Destination {
    /// The destination of an instruction that has none.
    pub const NONE: Destination = Destination::null(Type::UD);

    /// Discards a result of type `ty`.
    pub const fn null(ty: Type) -> Destination {
        Register::NULL.destination(ty)
    }

    /// The same place, with `stride` elements from one lane to the next.
    pub const fn strided(self, stride: u8) -> Destination {
        Destination { stride, ..self }
    }
}

/// What an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The first lane's element.
    pub operand: Operand,
    /// Where the other lanes' elements are.
    pub region: Region,
    /// The elements' type.
    pub ty: Type,
    /// Minus, applied after `absolute`; in a logic operation, "not".
    pub negate: bool,
    /// The absolute value.
    pub absolute: bool,
}

impl Source {
    /// A source that an instruction does not have.
    pub const NONE: Source = Register::NULL.scalar(Type::UD);

    /// An immediate made of as many low bits of `bits` as `ty` has.
    pub const fn immediate(ty: Type, bits: u64) -> Source {
        let bytes = if ty.is_packed_vector() { 4 } else { ty.bytes() };
        let bits = bits & (u64::MAX >> (64 - 8 * bytes));
        Source { operand: Operand::Immediate(Bits(bits.to_le_bytes())), ty, ..Source::NONE }
    }

    /// An immediate of type `ud`.
    pub const fn ud(value: u32) -> Source {
        Source::immediate(Type::UD, value as u64)
    }

    /// An immediate of type `d`.
    pub const fn d(value: i32) -> Source {
        Source::immediate(Type::D, value as u64)
    }

    /// An immediate of type `uw`.
    pub const fn uw(value: u16) -> Source {
        Source::immediate(Type::UW, value as u64)
    }

    /// An immediate of type `w`.
    pub const fn w(value: i16) -> Source {
        Source::immediate(Type::W, value as u64)
    }

    /// An immediate of type `f`.
    pub const fn f(value: f32) -> Source {
        Source::immediate(Type::F, value.to_bits() as u64)
    }

    /// A source that a0 points to.
    pub const fn indirect(place: Indirect, region: Region, ty: Type) -> Source {
        Source { operand: Operand::Indirect(place), region, ty, ..Source::NONE }
    }

    /// The same register source with `negate` flipped.
    pub const fn negated(self) -> Source {
        Source { negate: !self.negate, ..self }
    }

    /// The absolute value of this register source.
    pub const fn abs(self) -> Source {
        Source { negate: false, absolute: true, ..self }
    }

    /// The bits, if this is an immediate.
    pub const fn bits(self) -> Option<u64> {
        match self.operand {
            Operand::Immediate(bits) => Some(bits.get()),
            _ => None,
        }
    }

    /// Whether this is an immediate.
    pub const fn is_immediate(self) -> bool {
        self.bits().is_some()
    }
}

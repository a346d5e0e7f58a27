//! The instruction record, and the constructors that a code generator uses.

use crate::coded::coded;
use crate::{
    Annotation, Destination, File, MathFunction, Opcode, Operand, Register, Source, SyncFunction, Target, Type,
};

/// Sixteen bits of a flag register, counted from `f0.0`. Lane `i` of the thread has bit `i`, so lanes 16 to 31 use the
/// half after the one that is named.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flag(pub u8);

impl Flag {
    /// `f<number>.<half>`.
    pub const fn new(number: u8, half: u8) -> Flag {
        Flag(number * 2 + half)
    }

    /// The same bits as an operand.
    pub const fn register(self) -> Register {
        Register::new(File::Flag, self.0 / 2, self.0 % 2 * 2)
    }
}

coded! {
    /// How a predicate turns flag bits into enabled lanes.
    PredicateMode {
        /// Each lane has its own bit.
        PerLane = 1, "";
        /// The lane's bit in either flag register.
        AnyVertical = 2, "anyv";
        /// The lane's bit in both flag registers.
        AllVertical = 3, "allv";
        Any2 = 4, "any2h";
        All2 = 5, "all2h";
        Any4 = 6, "any4h";
        All4 = 7, "all4h";
        Any8 = 8, "any8h";
        All8 = 9, "all8h";
        Any16 = 10, "any16h";
        All16 = 11, "all16h";
        Any32 = 12, "any32h";
        All32 = 13, "all32h";
    }
}

impl PredicateMode {
    /// The size of the aligned groups of bits that are combined.
    pub const fn group(self) -> u32 {
        if self.code() < 4 { 1 } else { 1 << (self.code() / 2 - 1) }
    }

    /// The mode that is true where any bit of a group of `lanes` is set.
    pub const fn any(lanes: u8) -> PredicateMode {
        use PredicateMode::*;
        [PerLane, Any2, Any4, Any8, Any16, Any32][lanes.ilog2() as usize]
    }

    /// The mode that is true where every bit of a group of `lanes` is set.
    pub const fn all(lanes: u8) -> PredicateMode {
        use PredicateMode::*;
        [PerLane, All2, All4, All8, All16, All32][lanes.ilog2() as usize]
    }
}

/// A condition on the instruction's flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Predicate {
    /// How bits are combined.
    pub mode: PredicateMode,
    /// Whether the combined result is inverted.
    pub inverted: bool,
}

coded! {
    /// A condition modifier: the test whose result goes to the flag, or by which `sel` and `csel` choose.
    Condition {
        Equal = 1, "eq";
        NotEqual = 2, "ne";
        Greater = 3, "gt";
        GreaterOrEqual = 4, "ge";
        Less = 5, "lt";
        LessOrEqual = 6, "le";
        Overflow = 8, "ov";
        Unordered = 9, "un";
    }
}

coded! {
    /// The unit that receives a message.
    SharedFunction {
        Null = 0, "null";
        UntypedGlobalLowBandwidth = 1, "ugml";
        Sampler = 2, "smpl";
        Gateway = 3, "gtwy";
        DataCache2 = 4, "dc2";
        RenderCache = 5, "rc";
        UnifiedReturnBuffer = 6, "urb";
        /// On Xe-LP this is the thread spawner.
        ThreadDispatch = 7, "btd";
        RayTracing = 8, "rta";
        ConstantCache = 9, "dcro";
        DataCache0 = 10, "dc0";
        PixelInterpolator = 11, "pixi";
        DataCache1 = 12, "dc1";
        TypedGlobal = 13, "tgm";
        SharedLocal = 14, "slm";
        UntypedGlobal = 15, "ugm";
    }
}

/// One of a message's two descriptors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Descriptor {
    /// In the instruction.
    Immediate(u32),
    /// In this dword of a0. The main descriptor can only be in dword 0.
    Address(u8),
}

/// The fields of a `send`. Its destination and two sources are whole registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Send {
    /// The receiver.
    pub function: SharedFunction,
    /// The operation, and the lengths of the first source and of the result.
    pub descriptor: Descriptor,
    /// The extended descriptor. An immediate's low 11 bits are zero: other fields hold what they once did.
    pub extended: Descriptor,
    /// Registers of the second source. If `extended` is in a0 and `surface_offset` is off, its bits 10:6 say instead.
    pub source1_length: u8,
    /// `ExBSO`: the extended descriptor in a0 is all a surface state's offset.
    pub surface_offset: bool,
    /// `EOT`: the thread ends.
    pub end_of_thread: bool,
    /// `Serialize`: fused EUs send the message one after the other.
    pub serialize: bool,
}

impl Send {
    /// Registers of the first source, if the descriptor is an immediate.
    pub const fn source0_length(&self) -> Option<u8> {
        match self.descriptor {
            Descriptor::Immediate(bits) => Some((bits >> 25 & 0xf) as u8),
            Descriptor::Address(_) => None,
        }
    }

    /// Registers of the result, if the descriptor is an immediate.
    pub const fn destination_length(&self) -> Option<u8> {
        match self.descriptor {
            Descriptor::Immediate(bits) => Some((bits >> 20 & 0x1f) as u8),
            Descriptor::Address(_) => None,
        }
    }
}

/// Where a branch goes, in bytes from the branch's own start. A target in a register is the first source instead.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Branch {
    /// Where the thread goes when no lane is left on.
    pub jip: i32,
    /// Where the lanes that take the branch come back on.
    pub uip: i32,
    /// `BranchCtrl`, printed as `.b`: set on a backward `goto`.
    pub control: bool,
}

/// The shape of a `dpas`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Systolic {
    /// The systolic depth: 2, 4, 8 or 16.
    pub depth: u8,
    /// Rows of the result, from 1 to 8.
    pub repeat: u8,
    /// For the second and third source, how often the type's width is halved: 0, or 1 or 2 for 4 or 2 bits.
    pub halvings: [u8; 2],
}

/// The fields that only some opcodes have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    /// Of the opcodes not named below.
    None,
    /// Of `math`.
    Math(MathFunction),
    /// Of `sync`.
    Sync(SyncFunction),
    /// Of `bfn`: bit `s0 | s1 << 1 | s2 << 2` of the table is the result for those source bits.
    Boolean(u8),
    /// Of `send` and `sendc`.
    Send(Send),
    /// Of control flow.
    Branch(Branch),
    /// Of `dpas` and `dpasw`.
    Systolic(Systolic),
}

/// `nomme`: the operand of a macro instruction has no extra precision.
pub const NO_MACRO: u8 = 8;

/// One machine instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// The operation.
    pub opcode: Opcode,
    /// The execution size: 1, 2, 4, 8, 16 or 32.
    pub lanes: u8,
    /// The channel offset: the thread's lane whose mask and flag bits the first lane uses. A multiple of 4.
    pub first_lane: u8,
    /// `(W)`: lanes run even if control flow has turned them off.
    pub no_mask: bool,
    /// The condition under which a lane runs or, in `sel`, takes the first source.
    pub predicate: Option<Predicate>,
    /// The condition modifier.
    pub condition: Option<Condition>,
    /// The flag of both `predicate` and `condition`.
    pub flag: Flag,
    /// Whether the result is clamped to its type's range, or a float to [0, 1].
    pub saturate: bool,
    /// `AccWrEn`: the accumulator is written too. Xe-HPC has no such bit: there it is set in `addc`, `subb` and `mach`,
    /// and `mach` without it is spelled `macl`.
    pub writes_accumulator: bool,
    /// `Atomic`: no other thread issues between this instruction and the next.
    pub atomic: bool,
    /// `Breakpoint`.
    pub breakpoint: bool,
    /// Whether the instruction has the 8-byte encoding.
    pub compacted: bool,
    /// The scoreboard field.
    pub annotation: Annotation,
    /// The destination, or [`Destination::NONE`].
    pub destination: Destination,
    /// The sources, then [`Source::NONE`].
    pub sources: [Source; 3],
    /// In `madm`, `math.invm` and `math.rsqtm`: the `mme` register of the destination and of each source.
    pub macro_registers: [u8; 4],
    /// What is particular to the opcode.
    pub detail: Detail,
}

// A large program has a million of these, so growth is a decision.
const _: () = assert!(size_of::<Instruction>() <= 108);

impl Instruction {
    /// An instruction with no operands yet.
    pub const fn new(opcode: Opcode, lanes: u8) -> Instruction {
        Instruction {
            opcode,
            lanes,
            first_lane: 0,
            no_mask: false,
            predicate: None,
            condition: None,
            flag: Flag(0),
            saturate: false,
            writes_accumulator: false,
            atomic: false,
            breakpoint: false,
            compacted: false,
            annotation: Annotation::NONE,
            destination: Destination::NONE,
            sources: [Source::NONE; 3],
            macro_registers: [NO_MACRO; 4],
            detail: Detail::None,
        }
    }

    /// `nop`.
    pub const fn nop() -> Instruction {
        Instruction::new(Opcode::Nop, 1)
    }

    /// An operation with one source.
    pub const fn unary(opcode: Opcode, lanes: u8, destination: Destination, a: Source) -> Instruction {
        Instruction::binary(opcode, lanes, destination, a, Source::NONE)
    }

    /// An operation with two sources.
    pub const fn binary(opcode: Opcode, lanes: u8, destination: Destination, a: Source, b: Source) -> Instruction {
        Instruction::ternary(opcode, lanes, destination, a, b, Source::NONE)
    }

    /// An operation with three sources. `mad` computes `a + b * c`.
    pub const fn ternary(
        opcode: Opcode,
        lanes: u8,
        destination: Destination,
        a: Source,
        b: Source,
        c: Source,
    ) -> Instruction {
        Instruction { destination, sources: [a, b, c], ..Instruction::new(opcode, lanes) }
    }

    /// `mov`.
    pub const fn mov(lanes: u8, destination: Destination, source: Source) -> Instruction {
        Instruction::unary(Opcode::Mov, lanes, destination, source)
    }

    /// A `cmp` that writes only `flag`.
    pub const fn compare(lanes: u8, condition: Condition, flag: Flag, a: Source, b: Source) -> Instruction {
        Instruction::binary(Opcode::Cmp, lanes, Destination::null(a.ty), a, b).with_condition(condition, flag)
    }

    /// `math` with one source.
    pub const fn math(function: MathFunction, lanes: u8, destination: Destination, a: Source) -> Instruction {
        Instruction { detail: Detail::Math(function), ..Instruction::unary(Opcode::Math, lanes, destination, a) }
    }

    /// `sync` with a null source.
    pub const fn sync(function: SyncFunction) -> Instruction {
        Instruction { detail: Detail::Sync(function), ..Instruction::new(Opcode::Sync, 1) }
    }

    /// A branch whose targets are still to be filled in.
    pub const fn branch(opcode: Opcode, lanes: u8) -> Instruction {
        let detail = Detail::Branch(Branch { jip: 0, uip: 0, control: false });
        Instruction { detail, ..Instruction::new(opcode, lanes) }
    }

    /// `send`. A payload or result that the message does not have is [`Register::NULL`].
    pub const fn send(lanes: u8, send: Send, result: Register, first: Register, second: Register) -> Instruction {
        let (result, first, second) = (result.destination(Type::UD), first.vector(Type::UD), second.vector(Type::UD));
        Instruction { detail: Detail::Send(send), ..Instruction::binary(Opcode::Send, lanes, result, first, second) }
    }

    /// The same with `(W)`.
    pub const fn no_mask(self) -> Instruction {
        Instruction { no_mask: true, ..self }
    }

    /// The same for the thread's lanes from `first_lane` on.
    pub const fn at_lane(self, first_lane: u8) -> Instruction {
        Instruction { first_lane, ..self }
    }

    /// The same for the lanes whose bit of `flag` is set or, if `inverted`, clear.
    pub const fn predicated(self, flag: Flag, inverted: bool) -> Instruction {
        self.predicated_by(PredicateMode::PerLane, flag, inverted)
    }

    /// The same under any kind of predicate.
    pub const fn predicated_by(self, mode: PredicateMode, flag: Flag, inverted: bool) -> Instruction {
        Instruction { predicate: Some(Predicate { mode, inverted }), flag, ..self }
    }

    /// The same with a condition modifier.
    pub const fn with_condition(self, condition: Condition, flag: Flag) -> Instruction {
        Instruction { condition: Some(condition), flag, ..self }
    }

    /// The same with `(sat)`.
    pub const fn saturated(self) -> Instruction {
        Instruction { saturate: true, ..self }
    }

    /// The same with `AccWrEn`.
    pub const fn writing_accumulator(self) -> Instruction {
        Instruction { writes_accumulator: true, ..self }
    }

    /// The same with a scoreboard annotation.
    pub const fn annotated(self, annotation: Annotation) -> Instruction {
        Instruction { annotation, ..self }
    }

    /// Bytes of the encoding.
    pub const fn size(&self) -> u32 {
        if self.compacted { 8 } else { 16 }
    }

    /// The sources that the opcode has. A branch has one, which is null unless its target is in a register.
    #[inline]
    pub fn used_sources(&self) -> &[Source] {
        let count = match self.detail {
            Detail::Math(function) => function.source_count(),
            _ => self.opcode.source_count(),
        };
        &self.sources[..count]
    }

    /// Whether any operand is reached through a0.
    pub fn is_indirect(&self) -> bool {
        let sources = self.used_sources().iter().map(|source| source.operand);
        sources.chain([self.destination.operand]).any(|operand| matches!(operand, Operand::Indirect(_)))
    }

    /// The fields of a `send`.
    pub const fn as_send(&self) -> Option<&Send> {
        match &self.detail {
            Detail::Send(send) => Some(send),
            _ => None,
        }
    }

    /// Whether the thread ends here.
    pub fn ends_thread(&self) -> bool {
        self.as_send().is_some_and(|send| send.end_of_thread)
    }

    /// Whether the operands have `mme` registers.
    pub const fn is_macro(&self) -> bool {
        matches!(self.opcode, Opcode::Madm)
            || matches!(self.detail, Detail::Math(MathFunction::InverseMacro | MathFunction::InverseSqrtMacro))
    }

    /// Whether the instruction finishes at its own pace, and so is tracked by a token.
    pub const fn is_out_of_order(&self, target: &Target) -> bool {
        match self.opcode {
            Opcode::Send | Opcode::Sendc | Opcode::Dpas | Opcode::Dpasw => true,
            Opcode::Math => target.in_order_pipes < 4,
            _ => false,
        }
    }
}

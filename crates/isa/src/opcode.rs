//! The operations, and the functions of `math` and `sync`.

use crate::coded::coded;

coded! {
    /// An operation.
    Opcode {
        Illegal = 0x00, "illegal";
        Sync = 0x01, "sync";
        Jmpi = 0x20, "jmpi";
        Brd = 0x21, "brd";
        If = 0x22, "if";
        Brc = 0x23, "brc";
        Else = 0x24, "else";
        Endif = 0x25, "endif";
        While = 0x27, "while";
        Break = 0x28, "break";
        Cont = 0x29, "cont";
        Halt = 0x2a, "halt";
        Calla = 0x2b, "calla";
        Call = 0x2c, "call";
        Ret = 0x2d, "ret";
        Goto = 0x2e, "goto";
        Join = 0x2f, "join";
        Send = 0x31, "send";
        Sendc = 0x32, "sendc";
        Math = 0x38, "math";
        Add = 0x40, "add";
        Mul = 0x41, "mul";
        Avg = 0x42, "avg";
        Frc = 0x43, "frc";
        Rndu = 0x44, "rndu";
        Rndd = 0x45, "rndd";
        Rnde = 0x46, "rnde";
        Rndz = 0x47, "rndz";
        Mac = 0x48, "mac";
        Mach = 0x49, "mach";
        Lzd = 0x4a, "lzd";
        Fbh = 0x4b, "fbh";
        Fbl = 0x4c, "fbl";
        Cbit = 0x4d, "cbit";
        Addc = 0x4e, "addc";
        Subb = 0x4f, "subb";
        Add3 = 0x52, "add3";
        Dp4a = 0x58, "dp4a";
        Dpas = 0x59, "dpas";
        Dpasw = 0x5a, "dpasw";
        Mad = 0x5b, "mad";
        Madm = 0x5d, "madm";
        Nop = 0x60, "nop";
        Mov = 0x61, "mov";
        Sel = 0x62, "sel";
        Movi = 0x63, "movi";
        Not = 0x64, "not";
        And = 0x65, "and";
        Or = 0x66, "or";
        Xor = 0x67, "xor";
        Shr = 0x68, "shr";
        Shl = 0x69, "shl";
        Bfn = 0x6b, "bfn";
        Asr = 0x6c, "asr";
        Ror = 0x6e, "ror";
        Rol = 0x6f, "rol";
        Cmp = 0x70, "cmp";
        Cmpn = 0x71, "cmpn";
        Csel = 0x72, "csel";
        Bfrev = 0x77, "bfrev";
        Bfe = 0x78, "bfe";
        Bfi1 = 0x79, "bfi1";
        Bfi2 = 0x7a, "bfi2";
    }
}

/// The layout of an instruction's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// No operand: `nop` and `illegal`.
    Bare,
    /// `sync`: one source, null or a mask of tokens.
    Sync,
    /// A destination and one source.
    Unary,
    /// A destination and two sources. `math` has one or two, by its function.
    Binary,
    /// A destination and three sources.
    Ternary,
    /// `dpas` and `dpasw`.
    Systolic,
    /// `send` and `sendc`.
    Send,
    /// Control flow.
    Branch,
}

/// The format and the number of sources for each code. A `match` would be a jump that the host predicts badly.
static FORMATS: [(Format, u8); 128] = {
    let (mut formats, mut index) = ([(Format::Bare, 0); 128], 0);
    while index < Opcode::ALL.len() {
        let format = Opcode::ALL[index].find_format();
        let sources = match format {
            Format::Bare => 0,
            Format::Sync | Format::Unary | Format::Branch => 1,
            Format::Binary | Format::Send => 2,
            Format::Ternary | Format::Systolic => 3,
        };
        formats[Opcode::ALL[index] as usize] = (format, sources);
        index += 1;
    }
    formats
};

impl Opcode {
    /// The layout of the operands.
    #[inline]
    pub const fn format(self) -> Format {
        FORMATS[self as usize].0
    }

    /// How many sources the format has.
    #[inline]
    pub(crate) const fn source_count(self) -> usize {
        FORMATS[self as usize].1 as usize
    }

    const fn find_format(self) -> Format {
        use Opcode::*;
        match self {
            Illegal | Nop => Format::Bare,
            Sync => Format::Sync,
            Mov | Not | Frc | Rndu | Rndd | Rnde | Rndz | Lzd | Fbh | Fbl | Cbit | Bfrev => Format::Unary,
            Math | Add | Mul | Avg | Mac | Mach | Addc | Subb | Sel | Movi | And | Or | Xor | Shr | Shl | Asr | Ror
            | Rol | Cmp | Cmpn | Bfi1 => Format::Binary,
            Add3 | Dp4a | Mad | Madm | Bfn | Csel | Bfe | Bfi2 => Format::Ternary,
            Dpas | Dpasw => Format::Systolic,
            Send | Sendc => Format::Send,
            Jmpi | Brd | If | Brc | Else | Endif | While | Break | Cont | Halt | Calla | Call | Ret | Goto | Join => {
                Format::Branch
            }
        }
    }

    /// Whether the operation works on bits, so that a source's `negate` means "not".
    pub const fn is_logic(self) -> bool {
        matches!(self, Opcode::Not | Opcode::And | Opcode::Or | Opcode::Xor)
    }

    /// Whether the branch has a UIP as well as a JIP.
    pub const fn has_uip(self) -> bool {
        use Opcode::*;
        matches!(self, If | Brc | Else | Break | Cont | Halt | Goto)
    }
}

coded! {
    /// The function of a `math` instruction.
    MathFunction {
        Inverse = 1, "inv";
        /// Base 2.
        Log = 2, "log";
        /// Base 2.
        Exp = 3, "exp";
        Sqrt = 4, "sqt";
        InverseSqrt = 5, "rsqt";
        Sin = 6, "sin";
        Cos = 7, "cos";
        Divide = 9, "fdiv";
        Power = 10, "pow";
        QuotientAndRemainder = 11, "idiv";
        Quotient = 12, "iqot";
        Remainder = 13, "irem";
        /// The first step of a correctly rounded division.
        InverseMacro = 14, "invm";
        /// The first step of a correctly rounded square root.
        InverseSqrtMacro = 15, "rsqtm";
    }
}

impl MathFunction {
    /// One or two.
    pub const fn source_count(self) -> usize {
        use MathFunction::*;
        match self {
            Divide | Power | QuotientAndRemainder | Quotient | Remainder | InverseMacro => 2,
            Inverse | Log | Exp | Sqrt | InverseSqrt | Sin | Cos | InverseSqrtMacro => 1,
        }
    }
}

coded! {
    /// The function of a `sync` instruction.
    SyncFunction {
        /// Waits only for what its annotation names.
        Nop = 0, "nop";
        /// Waits for `.src` of the tokens in the source's mask, or of all if the source is null.
        AllRead = 2, "allrd";
        /// Waits for `.dst` of the tokens in the source's mask, or of all if the source is null.
        AllWrite = 3, "allwr";
        Fence = 13, "fence";
        /// Waits until every thread of the work-group has signalled the barrier.
        Barrier = 14, "bar";
        Host = 15, "host";
    }
}

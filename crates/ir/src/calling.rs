//! How a function is linked and called.

/// Which modules see a function or a variable, when several are linked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    /// Only its own.
    #[default]
    Internal,
    /// All. There may be one definition; a declaration asks for it.
    External,
    /// All. Any of its definitions will do: `linkonce_odr` and `weak`.
    Once,
    /// A variable that another module defines.
    Imported,
}

/// How the calls of a function that are not inlined are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Calling {
    /// As grouping will decide.
    #[default]
    Unspecified,
    /// In its caller's registers, with no stack.
    Subroutine,
    /// By the stack-call convention. A source can ask for that, and then it is never inlined.
    Stack,
    /// The same, and it also has an address and a symbol: its address is taken, or it is `referenced-indirectly`.
    Indirect,
    /// This is no function, but the signature of a call through a pointer. Its last parameter is that pointer.
    Prototype,
}

/// What a function declares besides its signature.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Who sees it.
    pub linkage: Linkage,
    /// How it is called.
    pub calling: Calling,
    /// Present once its signature has been lowered to dwords.
    pub convention: Option<Convention>,
}

/// What the dwords of a lowered signature stand for, since the stack-call convention lays values out by their types.
///
/// The parameters are then all `i32`, one for each [`Convention::dwords`] of `parameters` in order. A prototype has one
/// more, the low half of the target's address. The result is void, an `i32`, or a vector of them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Convention {
    /// For each value that is passed, the bytes of each of its scalars: 1, 2, 4 or 8.
    pub parameters: Vec<Vec<u8>>,
    /// The same for the result.
    pub result: Vec<u8>,
}

impl Convention {
    /// The dwords that carry some scalars: two for a scalar of 8 bytes, low half first, and one for any other.
    pub fn dwords(scalars: &[u8]) -> usize {
        scalars.iter().map(|&bytes| usize::from(bytes).div_ceil(4)).sum()
    }
}

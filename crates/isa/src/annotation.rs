//! The software scoreboard's annotation: what an instruction waits for before it issues.

/// An in-order pipe, or a choice of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pipe {
    /// `@n`: the annotation names no pipe, and the hardware infers one from the instruction.
    Inferred,
    /// `A@n`: every in-order pipe.
    All,
    /// `F@n`.
    Float,
    /// `I@n`. Where there is one in-order pipe, this is it, and `Inferred` and `All` mean the same.
    Integer,
    /// `L@n`: 64-bit operations.
    Long,
    /// `M@n`: `math`, where it runs in order.
    Math,
}

/// A wait for the `count`th latest instruction of `pipe`, and so for all before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Distance {
    /// The pipe whose instructions are counted.
    pub pipe: Pipe,
    /// From 1 to [`Distance::MAX`].
    pub count: u8,
}

impl Distance {
    /// The largest count that can be encoded.
    pub const MAX: u8 = 7;
}

/// What an instruction does with a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenMode {
    /// `$n`: this out-of-order instruction takes the token, once its last holder has finished.
    Set,
    /// `$n.src`: wait until the holder has read its sources.
    Source,
    /// `$n.dst`: wait until the holder has finished.
    Destination,
}

/// A use of one of the tokens that track out-of-order instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Below the target's token count.
    pub id: u8,
    /// Whether the token is taken or awaited.
    pub mode: TokenMode,
}

/// An instruction's scoreboard field.
///
/// Both parts fit only in a few pairs, which [`Annotation::fits`] knows. Every target has `A@n` with `$n` on a send, `@n`
/// with `$n` on another out-of-order instruction, and `@n` with `$n.dst` on an in-order one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Annotation {
    /// The wait for in-order instructions.
    pub distance: Option<Distance>,
    /// The token taken or awaited.
    pub token: Option<Token>,
}

impl Annotation {
    /// No wait and no token.
    pub const NONE: Annotation = Annotation { distance: None, token: None };

    /// A distance alone.
    pub const fn distance(pipe: Pipe, count: u8) -> Annotation {
        Annotation { distance: Some(Distance { pipe, count }), token: None }
    }

    /// A token alone.
    pub const fn token(id: u8, mode: TokenMode) -> Annotation {
        Annotation { distance: None, token: Some(Token { id, mode }) }
    }
}

//! The kinds of call that a kernel can have, so that a run can say how often it met each.

use std::collections::BTreeSet;

macro_rules! call_kinds {
    ($($name:ident $description:literal,)*) => {
        /// Something that a generated kernel does with calls or the stack.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum CallKind {
            $(#[doc = $description] $name,)*
        }

        impl CallKind {
            /// Each, with its description.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, $description),)*];
        }
    };
}

call_kinds! {
    Any "any call",
    Conditional "a call that not all work-items need reach",
    InLoop "a call in a loop",
    UnderPressure "many values alive across a call",
    Nested "a call in a callee",
    Shared "a function with several callers",
    ManyArguments "arguments of more than 12 dwords",
    LargeResult "a result of more than 8 dwords",
    StructArgument "a struct passed by value",
    StructResult "a struct returned",
    NamedPointer "a private, local or global pointer passed",
    GenericPointer "a generic pointer passed",
    DirectRecursion "direct recursion",
    MutualRecursion "mutual recursion",
    ThroughPointer "a call through a pointer",
    ThroughTable "a table of functions in constant data",
    Barrier "a barrier in a callee",
    LocalVariable "a local variable in a callee",
    Query "a work-item query in a callee",
    OverAligned "an over-aligned variable",
    VariableArray "a variable-length array",
    VariableArrayInLoop "a variable-length array in a loop",
}

/// Those that one kernel has.
pub type CallKinds = BTreeSet<CallKind>;

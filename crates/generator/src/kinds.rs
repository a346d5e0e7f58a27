//! The kinds of code that a kernel can have, so that a run can say how often it met each.

use std::collections::BTreeSet;

macro_rules! kinds {
    ($($name:ident $description:literal,)*) => {
        /// Something that not every generated kernel has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Kind {
            $(#[doc = $description] $name,)*
        }

        impl Kind {
            /// Each, with its description.
            pub const ALL: &[(Self, &str)] = &[$((Self::$name, $description),)*];
        }
    };
}

kinds! {
    Double "`double`",
    OddInteger "an integer of an odd width",
    Builtin "a function of the library",
    Conversion "a conversion with saturation or a rounding mode",
    FastMath "fast math",
    MathUnit "an approximation by the math unit",
    SubGroup "a sub-group function or query",
    WorkGroup "a work-group function",
    Atomic "an atomic operation",
    WideAtomic "an atomic operation on 64 bits",
    FloatAtomic "an atomic operation on a float",
    SplitBarrier "a split barrier",
    BlockCopy "`memmove` or `memset` as a statement",
    Stream "a loop over consecutive elements",
    PrivateConstant "a constant in the private address space",
    PointerInData "a pointer in constant data",
    SecondKernel "a second kernel, which shares the callees",
    Call "any call",
    ConditionalCall "a call that not all work-items need reach",
    CallInLoop "a call in a loop",
    CallUnderPressure "many values alive across a call",
    NestedCall "a call in a callee",
    SharedCallee "a function with several callers",
    ManyArguments "arguments of more than 12 dwords",
    LargeResult "a result of more than 8 dwords",
    StructArgument "a struct passed by value",
    StructResult "a struct returned",
    NamedPointer "a private, local or global pointer passed",
    GenericPointer "a generic pointer passed",
    EarlyReturn "a function with several returns",
    DirectRecursion "direct recursion",
    MutualRecursion "mutual recursion",
    ThroughPointer "a call through a pointer",
    ThroughTable "a table of functions in constant data",
    BarrierInCallee "a barrier in a callee",
    LocalInCallee "a local variable in a callee",
    QueryInCallee "a work-item query in a callee",
    OverAligned "an over-aligned variable",
    VariableArray "a variable-length array",
    VariableArrayInLoop "a variable-length array in a loop",
}

/// Those that one kernel has.
pub type Kinds = BTreeSet<Kind>;

//! The words of the text, each given once for both the printer and the parser.

use xebec_ir::{
    AddressSpace, AtomicOp, Axis, Binary, Cast, Collective, Flags, ImageAccess, IntPredicate, MatrixElement, Ordering,
    Property, Query, Rounding, Scan, Scope, Segment, Team, TileAction, Unary,
};

/// Pairs of a thing and its word.
pub struct Words<T: 'static>(pub &'static [(T, &'static str)]);

impl<T: Copy + PartialEq> Words<T> {
    pub fn word(&self, thing: T) -> Option<&'static str> {
        self.0.iter().find(|pair| pair.0 == thing).map(|pair| pair.1)
    }

    /// For a table that lists every `T`.
    pub fn spell(&self, thing: T) -> &'static str {
        self.word(thing).expect("the table is complete")
    }

    pub fn read(&self, word: &str) -> Option<T> {
        self.0.iter().find(|pair| pair.1 == word).map(|pair| pair.0)
    }
}

macro_rules! words {
    ($($(#[$doc:meta])* $name:ident: $ty:ident { $($variant:ident $word:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        pub const $name: Words<$ty> = Words(&[$(($ty::$variant, $word)),*]);
    )*};
}

words! {
    BINARY_INSTRUCTIONS: Binary {
        Add "add", Sub "sub", Mul "mul", And "and", Or "or", Xor "xor", Shl "shl", LShr "lshr", AShr "ashr",
        FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem", UDiv "udiv", SDiv "sdiv", URem "urem",
        SRem "srem",
    }
    /// After `llvm.`.
    BINARY_INTRINSICS: Binary { SMin "smin", SMax "smax", UMin "umin", UMax "umax", FMin "minnum", FMax "maxnum" }
    /// After `xebec.`.
    OWN_BINARY: Binary { UMulHigh "umul_high", SMulHigh "smul_high" }
    /// After `llvm.`.
    UNARY_INTRINSICS: Unary {
        Abs "abs", CountOnes "ctpop", LeadingZeros "ctlz", TrailingZeros "cttz", ReverseBits "bitreverse", FAbs "fabs",
        Floor "floor", Ceil "ceil", Truncate "trunc", RoundEven "roundeven",
    }
    /// After `xebec.`.
    OWN_UNARY: Unary {
        ArithmeticFence "arithmetic_fence", ToBfloat "to_bfloat",
        Saturate "saturate", NativeReciprocal "native_reciprocal", NativeSqrt "native_sqrt", NativeRsqrt "native_rsqrt",
        NativeExp2 "native_exp2", NativeLog2 "native_log2", NativeSin "native_sin", NativeCos "native_cos",
    }
    TEAMS: Team { SubGroup "sub_group", WorkGroup "work_group" }
    SCANS: Scan { Reduce "reduce", Inclusive "scan_inclusive", Exclusive "scan_exclusive" }
    /// The collective functions that have one word.
    COLLECTIVES: Collective {
        Broadcast "broadcast", Shuffle "shuffle", ShuffleXor "shuffle_xor", ShuffleUp "shuffle_up",
        ShuffleDown "shuffle_down", BlockRead "block_read", BlockWrite "block_write",
    }
    MATRIX_ELEMENTS: MatrixElement { I4 "i4", U4 "u4", I8 "i8", U8 "u8", F16 "f16", BF16 "bf16" }
    IMAGE_ACCESSES: ImageAccess { ReadOnly "read_only", WriteOnly "write_only", ReadWrite "read_write" }
    PROPERTIES: Property {
        Width "width", Height "height", Depth "depth", ArraySize "array_size", ChannelType "channel_type",
        ChannelOrder "channel_order", Addressing "addressing", Normalized "normalized", Snaps "snaps",
    }
    CASTS: Cast {
        Truncate "trunc", ZeroExtend "zext", SignExtend "sext", Bits "bitcast", FloatTruncate "fptrunc",
        FloatExtend "fpext", FloatToUnsigned "fptoui", FloatToSigned "fptosi", UnsignedToFloat "uitofp",
        SignedToFloat "sitofp", PointerToInt "ptrtoint", IntToPointer "inttoptr", AddressSpace "addrspacecast",
    }
    INT_PREDICATES: IntPredicate {
        Eq "eq", Ne "ne", Ult "ult", Ule "ule", Ugt "ugt", Uge "uge", Slt "slt", Sle "sle", Sgt "sgt", Sge "sge",
    }
    /// `fast` comes before the flags that it stands for.
    FLAGS: Flags {
        NO_UNSIGNED_WRAP "nuw", NO_SIGNED_WRAP "nsw", EXACT "exact", IN_BOUNDS "inbounds", VOLATILE "volatile",
        FAST "fast", REASSOCIATE "reassoc", NO_NANS "nnan", NO_INFINITIES "ninf", NO_SIGNED_ZEROS "nsz",
        RECIPROCAL "arcp", CONTRACT "contract", APPROXIMATE "afn", REMATERIALIZED "remat",
        UNCACHED_IN_L1 "l1.uncached", STREAMING_IN_L1 "l1.streaming", UNCACHED_IN_L3 "l3.uncached",
    }
    ATOMIC_OPS: AtomicOp {
        Load "load", Store "store", Exchange "xchg", CompareExchange "cmpxchg", Add "add", Sub "sub", And "and",
        Or "or", Xor "xor", SMin "min", SMax "max", UMin "umin", UMax "umax", FAdd "fadd", FMin "fmin", FMax "fmax",
    }
    TILE_ACTIONS: TileAction {
        Load "load", LoadPacked "load_packed", LoadTransposed "load_transposed", Prefetch "prefetch", Store "store",
    }
    ORDERINGS: Ordering {
        Relaxed "monotonic", Acquire "acquire", Release "release", AcquireRelease "acq_rel", Sequential "seq_cst",
    }
    /// As in `syncscope`, where LLVM leaves the widest unsaid.
    SCOPES: Scope {
        WorkItem "singlethread", SubGroup "subgroup", WorkGroup "workgroup", Device "device", System "system",
    }
    ROUNDINGS: Rounding { NearestEven "rte", TowardZero "rtz", Up "rtp", Down "rtn" }
    AXES: Axis { X "x", Y "y", Z "z" }
    SPACES: AddressSpace { Private "private", Global "global", Constant "constant", Local "local", Generic "generic" }
    SEGMENTS: Segment { Constant "constant", Global "global", Strings "strings" }
    /// OpenCL's names without `get_`.
    PLAIN_QUERIES: Query {
        WorkDimensions "work_dim", MaxSubGroupSize "max_sub_group_size", SubGroupLocalId "sub_group_local_id",
        GlobalLinearId "global_linear_id", LocalLinearId "local_linear_id", SubGroupSize "sub_group_size",
        SubGroupId "sub_group_id", SubGroupCount "num_sub_groups", EnqueuedSubGroupCount "enqueued_num_sub_groups",
        PrintfBufferLow "printf_buffer_low", PrintfBufferHigh "printf_buffer_high",
    }
}

/// A query that is asked for each dimension.
pub type AxisQuery = fn(Axis) -> Query;

/// OpenCL's names without `get_`.
pub const AXIS_QUERIES: [(AxisQuery, &str); 8] = [
    (Query::LocalId, "local_id"),
    (Query::GroupId, "group_id"),
    (Query::GlobalId, "global_id"),
    (Query::LocalSize, "local_size"),
    (Query::EnqueuedLocalSize, "enqueued_local_size"),
    (Query::GlobalSize, "global_size"),
    (Query::GlobalOffset, "global_offset"),
    (Query::GroupCount, "num_groups"),
];

pub fn axis_query(word: &str) -> Option<AxisQuery> {
    AXIS_QUERIES.iter().find(|pair| pair.1 == word).map(|pair| pair.0)
}

/// Indexed by the predicate's bits.
pub const FLOAT_PREDICATES: [&str; 16] =
    ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"];

/// The metadata that holds the flags for which LLVM's form of an instruction has no place.
pub const EXTRA_FLAGS: &str = "xebec.flags";

/// The metadata that gives the bytes of local and of private memory that a lowered kernel reaches by offsets.
pub const PLACED_MEMORY: &str = "xebec.memory";

/// The metadata in which a kernel demands that denormals are flushed, with 1, or kept, with 0.
pub const FLUSH_DENORMALS: &str = "xebec.flush_denormals";

/// The elements of `vec_type_hint`, in LLVM's words and in OpenCL C's.
pub const HINTED_ELEMENTS: [(&str, &str); 7] = [
    ("i8", "char"),
    ("i16", "short"),
    ("i32", "int"),
    ("i64", "long"),
    ("half", "half"),
    ("float", "float"),
    ("double", "double"),
];

pub fn flag_words(mut flags: Flags) -> impl Iterator<Item = &'static str> {
    let take = move |&&(flag, _): &&(Flags, &str)| {
        let is_set = flags.contains(flag);
        flags.remove(if is_set { flag } else { Flags::empty() });
        is_set
    };
    FLAGS.0.iter().filter(take).map(|pair| pair.1)
}

/// Whether a name can hold this byte without quotes.
pub const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

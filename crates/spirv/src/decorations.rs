//! All that the decorations of one id say.

use spirv::{Decoration, FPFastMathMode, FunctionParameterAttribute, LinkageType, LoadCacheControl, StoreCacheControl};
use xebec_ir::{Flags, Linkage, Rounding};
use xebec_llvm::common;

use crate::error::{Result, bail, ensure, enumerant, problem};
use crate::scan::Declarations;
use crate::words::{exactly, leading};

/// Not SPIR-V's, but LLVM's translator writes it for helpers of its own, as for a memory order that is not a constant.
const TRANSLATORS_INTERNAL_LINKAGE: u32 = 0x7fff_fffe;

#[derive(Clone, Copy, Debug, Default)]
pub struct Decorations<'a> {
    pub flags: Flags,
    /// Hints for loads and for stores through this pointer.
    pub load_caching: Flags,
    pub store_caching: Flags,
    pub no_contraction: bool,
    pub rounding: Option<Rounding>,
    pub saturated: bool,
    /// [`Declarations::alignment`] reads these two.
    align: Option<u32>,
    align_id: Option<u32>,
    pub volatile: bool,
    pub packed: bool,
    pub constant: bool,
    pub by_value: bool,
    pub no_alias: bool,
    pub read_only: bool,
    pub returned: bool,
    pub stack_call: bool,
    pub referenced_indirectly: bool,
    pub linkage: Linkage,
    pub built_in: Option<u32>,
    pub specialization_id: Option<u32>,
    pub linkage_name: Option<&'a [u32]>,
    /// A decoration that may change the meaning, and that is not understood.
    unsupported: Option<u32>,
}

impl<'a> Decorations<'a> {
    /// Adds a decoration, given with its operands.
    pub fn add(&mut self, words: &'a [u32]) -> Result<()> {
        use Decoration::*;
        let ([number], operands) = leading(words)?;
        let literal = || leading(operands).map(|([literal], _)| literal);
        match Decoration::from_u32(number) {
            Some(NoSignedWrap) => self.flags |= Flags::NO_SIGNED_WRAP,
            Some(NoUnsignedWrap) => self.flags |= Flags::NO_UNSIGNED_WRAP,
            Some(FPFastMathMode) => self.flags |= fast_math_flags(literal()?),
            Some(CacheControlLoadINTEL) => self.load_caching |= load_caching(exactly(operands)?),
            Some(CacheControlStoreINTEL) => self.store_caching |= store_caching(exactly(operands)?),
            Some(NoContraction) => self.no_contraction = true,
            Some(FPRoundingMode) => self.rounding = Some(rounding(literal()?)?),
            Some(SaturatedConversion) => self.saturated = true,
            Some(Alignment) => self.align = Some(alignment(literal()?)?),
            Some(AlignmentId) => self.align_id = Some(literal()?),
            Some(Volatile) => self.volatile = true,
            Some(CPacked) => self.packed = true,
            Some(Constant) => self.constant = true,
            Some(StackCallINTEL) => self.stack_call = true,
            Some(ReferencedIndirectlyINTEL) => self.referenced_indirectly = true,
            Some(Restrict) => self.no_alias = true,
            Some(BuiltIn) => self.built_in = Some(literal()?),
            Some(SpecId) => self.specialization_id = Some(literal()?),
            Some(FuncParamAttr) => match FunctionParameterAttribute::from_u32(literal()?) {
                Some(FunctionParameterAttribute::ByVal) => self.by_value = true,
                Some(FunctionParameterAttribute::Sret) => self.returned = true,
                Some(FunctionParameterAttribute::NoAlias) => self.no_alias = true,
                Some(FunctionParameterAttribute::NoWrite | FunctionParameterAttribute::NoReadWrite) => {
                    self.read_only = true
                }
                _ => {}
            },
            Some(LinkageAttributes) => {
                let Some((&linkage, name)) = operands.split_last() else { bail!("the linkage has no name") };
                self.linkage = match LinkageType::from_u32(linkage) {
                    Some(LinkageType::Export) => Linkage::External,
                    Some(LinkageType::Import) => Linkage::Imported,
                    Some(LinkageType::LinkOnceODR) => Linkage::Once,
                    None if linkage == TRANSLATORS_INTERNAL_LINKAGE => Linkage::Internal,
                    None => bail!("the linkage type {linkage} is not supported"),
                };
                self.linkage_name = Some(name);
            }
            // Hints and promises that are safe to forget.
            Some(
                Aliased | AliasScopeINTEL | Coherent | HostAccessINTEL | MaxByteOffset | MaxByteOffsetId | NoAliasINTEL
                | NonReadable | NonWritable | RelaxedPrecision | Uniform | UniformId | UserSemantic,
            ) => {}
            _ => self.unsupported = Some(number),
        }
        Ok(())
    }

    /// Adds those of a decoration group.
    pub fn merge(&mut self, group: &Self) {
        self.flags |= group.flags;
        self.load_caching |= group.load_caching;
        self.store_caching |= group.store_caching;
        self.no_contraction |= group.no_contraction;
        self.rounding = self.rounding.or(group.rounding);
        self.saturated |= group.saturated;
        self.align = self.align.max(group.align);
        self.align_id = self.align_id.or(group.align_id);
        self.volatile |= group.volatile;
        self.packed |= group.packed;
        self.constant |= group.constant;
        self.by_value |= group.by_value;
        self.no_alias |= group.no_alias;
        self.read_only |= group.read_only;
        self.returned |= group.returned;
        self.stack_call |= group.stack_call;
        self.referenced_indirectly |= group.referenced_indirectly;
        if self.linkage_name.is_none() {
            self.linkage = group.linkage;
        }
        self.built_in = self.built_in.or(group.built_in);
        self.specialization_id = self.specialization_id.or(group.specialization_id);
        self.linkage_name = self.linkage_name.or(group.linkage_name);
        self.unsupported = self.unsupported.or(group.unsupported);
    }

    /// For an operation that can only round to the nearest.
    pub fn check_rounding(&self) -> Result<()> {
        let is_nearest = self.rounding.is_none_or(|rounding| rounding == Rounding::NearestEven);
        ensure!(is_nearest, "rounding modes on arithmetic are not supported");
        Ok(())
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        let Some(number) = self.unsupported else { return Ok(()) };
        bail!("the decoration {} is not supported", enumerant(Decoration::from_u32(number), number))
    }
}

impl Declarations<'_> {
    /// The alignment that decorations ask for, or 1.
    pub fn alignment(&self, decorations: &Decorations) -> Result<u32> {
        let by_id = decorations.align_id.map_or(Ok(1), |id| alignment(self.integer(id)? as u32))?;
        Ok(by_id.max(decorations.align.unwrap_or(1)))
    }
}

pub fn rounding(literal: u32) -> Result<Rounding> {
    common::rounding(literal.into()).ok_or_else(|| problem!("{literal} is not a rounding mode"))
}

/// LLVM's translator writes 0 for an alignment that it does not know.
pub fn alignment(literal: u32) -> Result<u32> {
    ensure!(literal.count_ones() <= 1, "the alignment {literal} is not a power of two");
    Ok(literal.max(1))
}

/// Level 0 is the cache nearest to the EU. A hint that the hardware has no policy for is dropped.
fn load_caching([level, control]: [u32; 2]) -> Flags {
    use LoadCacheControl::{InvalidateAfterReadINTEL, StreamingINTEL, UncachedINTEL};
    match (level, LoadCacheControl::from_u32(control)) {
        (0, Some(UncachedINTEL)) => Flags::UNCACHED_IN_L1,
        (0, Some(StreamingINTEL | InvalidateAfterReadINTEL)) => Flags::STREAMING_IN_L1,
        (1, Some(UncachedINTEL)) => Flags::UNCACHED_IN_L3,
        _ => Flags::empty(),
    }
}

fn store_caching([level, control]: [u32; 2]) -> Flags {
    use StoreCacheControl::{StreamingINTEL, UncachedINTEL, WriteThroughINTEL};
    match (level, StoreCacheControl::from_u32(control)) {
        (0, Some(UncachedINTEL)) => Flags::UNCACHED_IN_L1,
        (0, Some(StreamingINTEL)) => Flags::STREAMING_IN_L1,
        (0, Some(WriteThroughINTEL)) => Flags::UNCACHED_IN_L1 | Flags::STREAMING_IN_L1,
        (1, Some(UncachedINTEL)) => Flags::UNCACHED_IN_L3,
        _ => Flags::empty(),
    }
}

fn fast_math_flags(mask: u32) -> Flags {
    let meanings = [
        (FPFastMathMode::NOT_NAN, Flags::NO_NANS),
        (FPFastMathMode::NOT_INF, Flags::NO_INFINITIES),
        (FPFastMathMode::NSZ, Flags::NO_SIGNED_ZEROS),
        (FPFastMathMode::ALLOW_RECIP, Flags::RECIPROCAL),
        (FPFastMathMode::FAST, Flags::FAST),
        (FPFastMathMode::ALLOW_CONTRACT, Flags::CONTRACT),
        (FPFastMathMode::ALLOW_REASSOC, Flags::REASSOCIATE),
    ];
    meanings.into_iter().filter(|(mode, _)| mask & mode.bits() != 0).map(|(_, flags)| flags).collect()
}

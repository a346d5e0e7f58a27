//! The names of the `@xebec.*` functions, which stand for the opcodes that LLVM lacks.
//!
//! All that an opcode says is in the name, so a call's arguments are exactly the instruction's operands; only
//! `function_address` takes the function that it names. Types follow, as in LLVM's intrinsics, only to give each
//! signature its own declaration. Users store this text: a name keeps its meaning for good. `docs/ir.md` lists them.

use std::iter::Peekable;
use std::str::{FromStr, Split};

use xebec_ir::{
    Access, Atomic, Axis, Builtin, Collective, Conversion, Fence, Flags, FunctionId, ImageBlock, ImageOp,
    MatrixProduct, Op, PixelOp, Query, Sampler, SamplerState, Surface, Tile,
};

use crate::spelling::{
    ATOMIC_OPS, AXES, AXIS_QUERIES, BINARY_INSTRUCTIONS, BINARY_INTRINSICS, COLLECTIVES, MATRIX_ELEMENTS, ORDERINGS,
    OWN_BINARY, OWN_UNARY, PLAIN_QUERIES, PROPERTIES, ROUNDINGS, SCANS, SCOPES, SEGMENTS, SPACES, TEAMS, TILE_ACTIONS,
    axis_query,
};

pub const PREFIX: &str = "xebec.";

/// The name without its types, if the opcode has one.
pub fn name(op: Op, flags: Flags) -> Option<String> {
    let words = match op {
        Op::Unary(op) => OWN_UNARY.word(op)?.into(),
        Op::Binary(op) => OWN_BINARY.word(op)?.into(),
        Op::Build => "build".into(),
        Op::Load(access) => format!("load.{}.align{}", surface_word(access.surface), access.align()),
        Op::Store(access) => format!("store.{}.align{}", surface_word(access.surface), access.align()),
        Op::Atomic(Atomic { op, surface, scope, ordering }) => {
            let (op, scope, ordering) = (ATOMIC_OPS.spell(op), SCOPES.spell(scope), ORDERINGS.spell(ordering));
            format!("atomic.{op}.{}.{scope}.{ordering}", surface_word(surface))
        }
        Op::Fence(fence) => format!("fence.{}", fence_words(fence)),
        Op::Barrier(scope, fence) => format!("barrier.{}.fence.{}", SCOPES.spell(scope), fence_words(fence)),
        Op::Arrive(fence) => format!("arrive.fence.{}", fence_words(fence)),
        Op::Await(fence) => format!("await.fence.{}", fence_words(fence)),
        Op::Collective(collective) => format!("collective.{}", collective_words(collective)?),
        Op::Tile(tile) => tile_words(tile),
        Op::Shuffle => "shuffle".into(),
        Op::MatrixProduct(MatrixProduct { left, right, lanes }) => {
            format!("matrix_product.{}.{}.lanes{lanes}", MATRIX_ELEMENTS.spell(left), MATRIX_ELEMENTS.spell(right))
        }
        Op::LoadRows(access) => format!("load_rows.{}.align{}", surface_word(access.surface), access.align()),
        Op::StoreRows(access) => format!("store_rows.{}.align{}", surface_word(access.surface), access.align()),
        Op::Query(query) => query_words(query)?,
        Op::Builtin(builtin) => format!("builtin.{}{}", builtin.name(), builtin_modes(builtin)),
        Op::Argument { parameter, offset } => format!("argument.{parameter}.offset{offset}"),
        Op::BufferOffset(parameter) => format!("buffer_offset.{parameter}"),
        Op::Image(ImageOp::Sample) => "image.sample".into(),
        Op::Image(ImageOp::Read) => "image.read".into(),
        Op::Image(ImageOp::Write) => "image.write".into(),
        Op::Image(ImageOp::ReadBlock) => "image.block_read".into(),
        Op::Image(ImageOp::WriteBlock) => "image.block_write".into(),
        Op::Image(ImageOp::Query(property)) => format!("image.{}", PROPERTIES.spell(property)),
        Op::Pixel(image, op) => format!("pixel.{image}.{}", pixel_words(op)),
        Op::Property(parameter, property) => format!("property.{parameter}.{}", PROPERTIES.spell(property)),
        Op::InSpace(space) => format!("in_space.{}", SPACES.spell(space)),
        Op::SegmentAddress { segment, high } => format!("segment_address.{}.{}", SEGMENTS.spell(segment), half(high)),
        Op::FunctionAddress { high, .. } => format!("function_address.{}", half(high)),
        Op::StackFrame { high } => format!("stack_frame.{}", half(high)),
        Op::Allocate { align } => format!("allocate.align{align}"),
        Op::SaveStack => "save_stack".into(),
        Op::RestoreStack => "restore_stack".into(),
        Op::FirstLane => "first_lane".into(),
        _ => return None,
    };
    Some(format!("{PREFIX}{words}{}", if flags.contains(Flags::VOLATILE) { ".volatile" } else { "" }))
}

fn half(high: bool) -> &'static str {
    if high { "high" } else { "low" }
}

fn pixel_words(op: PixelOp) -> String {
    match op {
        PixelOp::Sample(Sampler::Parameter(index)) => format!("sample.parameter.{index}"),
        PixelOp::Sample(Sampler::Constant(state)) => format!("sample.constant.{}", state.bits()),
        PixelOp::Load => "load".into(),
        PixelOp::Store => "store".into(),
        PixelOp::LoadBlock(block) => format!("block_load.bytes{}.rows{}", block.element_bytes, block.rows),
        PixelOp::StoreBlock(block) => format!("block_store.bytes{}.rows{}", block.element_bytes, block.rows),
    }
}

fn surface_word(surface: Surface) -> String {
    match surface {
        Surface::Pointer => "pointer".into(),
        Surface::Flat => "flat".into(),
        Surface::Buffer(parameter) => format!("buffer{parameter}"),
        Surface::Local => "local".into(),
        Surface::Private => "private".into(),
    }
}

fn fence_words(Fence { scope, ordering, global, local }: Fence) -> String {
    let (global, local) = (if global { ".global" } else { "" }, if local { ".local" } else { "" });
    format!("{}.{}{global}{local}", SCOPES.spell(scope), ORDERINGS.spell(ordering))
}

fn collective_words(collective: Collective) -> Option<String> {
    Some(match collective {
        Collective::Combine(team, scan, op) => {
            let op = BINARY_INSTRUCTIONS.word(op).or(BINARY_INTRINSICS.word(op))?;
            format!("{}.{}.{op}", TEAMS.spell(team), SCANS.spell(scan))
        }
        Collective::Tile(tile) => tile_words(tile),
        Collective::Copy(size) => format!("copy.size{size}"),
        _ => COLLECTIVES.spell(collective).into(),
    })
}

fn tile_words(Tile { action, element_bytes, width, height, count }: Tile) -> String {
    format!("tile.{}.bytes{element_bytes}.width{width}.height{height}.count{count}", TILE_ACTIONS.spell(action))
}

fn query_words(query: Query) -> Option<String> {
    let with_axis = AXIS_QUERIES.iter().find_map(|(make, word)| {
        let axis = Axis::ALL.into_iter().find(|&axis| make(axis) == query)?;
        Some(format!("{word}.{}", AXES.spell(axis)))
    });
    with_axis.or(PLAIN_QUERIES.word(query).map(String::from))
}

fn builtin_modes(builtin: Builtin) -> String {
    let sign = |signed| if signed { "signed" } else { "unsigned" };
    match builtin {
        Builtin::Convert(Conversion { from_signed, to_signed, saturate, rounding }) => {
            let saturate = if saturate { ".sat" } else { "" };
            format!(".{}.{}{saturate}.{}", sign(from_signed), sign(to_signed), ROUNDINGS.spell(rounding))
        }
        Builtin::VstoreHalf(rounding) | Builtin::VstoreaHalf(rounding) => format!(".{}", ROUNDINGS.spell(rounding)),
        _ => String::new(),
    }
}

/// The opcode for a name, given without its prefix. `function` is the call's only argument, if that is a function.
pub fn read(name: &str, function: Option<FunctionId>) -> Option<(Op, Flags)> {
    let mut words = Reader(name.split('.').peekable());
    let op = words.op(function)?;
    let flags = if words.take("volatile") { Flags::VOLATILE } else { Flags::empty() };
    // A word from a later release must not be mistaken for a type.
    let is_type = |word: &str| {
        let rest = word.trim_start_matches(['i', 'f', 'p', 'v', 's']);
        word.len() - rest.len() <= 1 && rest.starts_with(|c: char| c.is_ascii_digit())
    };
    words.0.all(is_type).then_some((op, flags))
}

struct Reader<'a>(Peekable<Split<'a, char>>);

impl Reader<'_> {
    fn op(&mut self, function: Option<FunctionId>) -> Option<Op> {
        Some(match self.0.next()? {
            "build" => Op::Build,
            "load" => Op::Load(self.access()?),
            "store" => Op::Store(self.access()?),
            "atomic" => Op::Atomic(Atomic {
                op: ATOMIC_OPS.read(self.0.next()?)?,
                surface: self.surface()?,
                scope: SCOPES.read(self.0.next()?)?,
                ordering: ORDERINGS.read(self.0.next()?)?,
            }),
            "fence" => Op::Fence(self.fence()?),
            "barrier" => {
                let scope = SCOPES.read(self.0.next()?)?;
                self.take("fence").then_some(())?;
                Op::Barrier(scope, self.fence()?)
            }
            "arrive" if self.take("fence") => Op::Arrive(self.fence()?),
            "await" if self.take("fence") => Op::Await(self.fence()?),
            "collective" => Op::Collective(self.collective()?),
            "tile" => Op::Tile(self.tile()?),
            "shuffle" => Op::Shuffle,
            "matrix_product" => Op::MatrixProduct(MatrixProduct {
                left: MATRIX_ELEMENTS.read(self.0.next()?)?,
                right: MATRIX_ELEMENTS.read(self.0.next()?)?,
                lanes: self.number("lanes")?,
            }),
            "load_rows" => Op::LoadRows(self.access()?),
            "store_rows" => Op::StoreRows(self.access()?),
            "builtin" => Op::Builtin(self.builtin()?),
            "argument" => Op::Argument { parameter: self.number("")?, offset: self.number("offset")? },
            "buffer_offset" => Op::BufferOffset(self.number("")?),
            "image" => Op::Image(match self.0.next()? {
                "sample" => ImageOp::Sample,
                "read" => ImageOp::Read,
                "write" => ImageOp::Write,
                "block_read" => ImageOp::ReadBlock,
                "block_write" => ImageOp::WriteBlock,
                word => ImageOp::Query(PROPERTIES.read(word)?),
            }),
            "pixel" => Op::Pixel(self.number("")?, self.pixel()?),
            "property" => Op::Property(self.number("")?, PROPERTIES.read(self.0.next()?)?),
            "in_space" => Op::InSpace(SPACES.read(self.0.next()?)?),
            "segment_address" => {
                Op::SegmentAddress { segment: SEGMENTS.read(self.0.next()?)?, high: self.either("high", "low")? }
            }
            "function_address" => Op::FunctionAddress { function: function?, high: self.either("high", "low")? },
            "stack_frame" => Op::StackFrame { high: self.either("high", "low")? },
            "allocate" => Op::Allocate { align: self.number("align").filter(|align: &u32| align.is_power_of_two())? },
            "save_stack" => Op::SaveStack,
            "restore_stack" => Op::RestoreStack,
            "first_lane" => Op::FirstLane,
            word => match axis_query(word) {
                Some(make) => Op::Query(make(AXES.read(self.0.next()?)?)),
                None => (PLAIN_QUERIES.read(word).map(Op::Query))
                    .or(OWN_UNARY.read(word).map(Op::Unary))
                    .or(OWN_BINARY.read(word).map(Op::Binary))?,
            },
        })
    }

    fn take(&mut self, word: &str) -> bool {
        self.0.next_if_eq(&word).is_some()
    }

    fn either(&mut self, yes: &str, no: &str) -> Option<bool> {
        let word = self.0.next()?;
        (word == yes || word == no).then_some(word == yes)
    }

    fn number<T: FromStr>(&mut self, prefix: &str) -> Option<T> {
        self.0.next()?.strip_prefix(prefix)?.parse().ok()
    }

    fn pixel(&mut self) -> Option<PixelOp> {
        Some(match self.0.next()? {
            "load" => PixelOp::Load,
            "store" => PixelOp::Store,
            "block_load" => PixelOp::LoadBlock(self.image_block()?),
            "block_store" => PixelOp::StoreBlock(self.image_block()?),
            "sample" => PixelOp::Sample(match self.either("parameter", "constant")? {
                true => Sampler::Parameter(self.number("")?),
                false => Sampler::Constant(SamplerState::from_bits(self.number("")?)?),
            }),
            _ => return None,
        })
    }

    fn image_block(&mut self) -> Option<ImageBlock> {
        Some(ImageBlock { element_bytes: self.number("bytes")?, rows: self.number("rows")? })
    }

    fn surface(&mut self) -> Option<Surface> {
        Some(match self.0.next()? {
            "pointer" => Surface::Pointer,
            "flat" => Surface::Flat,
            "local" => Surface::Local,
            "private" => Surface::Private,
            word => Surface::Buffer(word.strip_prefix("buffer")?.parse().ok()?),
        })
    }

    fn access(&mut self) -> Option<Access> {
        let (surface, align) = (self.surface()?, self.number::<u32>("align")?);
        align.is_power_of_two().then_some(Access { surface, ..Access::aligned(align) })
    }

    fn fence(&mut self) -> Option<Fence> {
        let (scope, ordering) = (SCOPES.read(self.0.next()?)?, ORDERINGS.read(self.0.next()?)?);
        Some(Fence { scope, ordering, global: self.take("global"), local: self.take("local") })
    }

    fn collective(&mut self) -> Option<Collective> {
        Some(match self.0.next()? {
            "tile" => Collective::Tile(self.tile()?),
            "copy" => Collective::Copy(self.number("size")?),
            word if let Some(team) = TEAMS.read(word) => {
                let (scan, op) = (SCANS.read(self.0.next()?)?, self.0.next()?);
                Collective::Combine(team, scan, BINARY_INSTRUCTIONS.read(op).or(BINARY_INTRINSICS.read(op))?)
            }
            word => COLLECTIVES.read(word)?,
        })
    }

    fn tile(&mut self) -> Option<Tile> {
        let action = TILE_ACTIONS.read(self.0.next()?)?;
        let sizes = [self.number("bytes")?, self.number("width")?, self.number("height")?, self.number("count")?];
        Tile::new(action, sizes).ok()
    }

    fn builtin(&mut self) -> Option<Builtin> {
        Some(match self.0.next()? {
            "convert" => Builtin::Convert(Conversion {
                from_signed: self.either("signed", "unsigned")?,
                to_signed: self.either("signed", "unsigned")?,
                saturate: self.take("sat"),
                rounding: ROUNDINGS.read(self.0.next()?)?,
            }),
            "vstore_half" => Builtin::VstoreHalf(ROUNDINGS.read(self.0.next()?)?),
            "vstorea_half" => Builtin::VstoreaHalf(ROUNDINGS.read(self.0.next()?)?),
            word => Builtin::from_name(word)?,
        })
    }
}

//! Writes out the machine IR as hardware instructions on physical registers, for one SIMD width.

mod calls;
mod flow;
mod frames;
mod image_blocks;
mod images;
mod local_ids;
mod matrices;
mod messages;
mod pack;
mod pipes;
mod private;
mod prologue;
mod scratch;
mod shuffle;
mod tiles;
mod wide;

use xebec_ir::Position;
use xebec_isa::{self as isa, Condition, Destination, Detail, Opcode, PredicateMode, Region, Register, Source, Type};

use self::pipes::Pipes;
use crate::allocate::Assignment;
use crate::calls::{Linkage, Patch, Registers};
use crate::finish::{Line, Listing};
use crate::machine::{Bits, Flag, Function, Instruction, Lanes, Op, Operand, Place, Predicate, Slots, Uniform};
use crate::payload::Payload;
use crate::registers::{Geometry, Partition};

/// `mach` works on as many lanes as one accumulator register holds dwords.
const ACCUMULATOR_BYTES_PER_LANE: u32 = 4;

/// A function's instructions.
pub struct Emitted {
    pub listing: Listing,
    /// What each of the listing's relocation tags stands for.
    pub patches: Vec<Patch>,
    /// The registers that a call of the function may change.
    pub clobbers: Registers,
    /// Bytes of scratch memory, with those in which registers are saved.
    pub scratch_end: u32,
}

/// A long kernel without calls hands its listing to `take_piece` now and then, and the result has the rest.
pub fn emit(
    function: &Function,
    assignment: &Assignment,
    payload: &Payload,
    linkage: Option<&Linkage>,
    flush_denormals: bool,
    take_piece: &mut dyn FnMut(&mut Listing),
) -> Emitted {
    let mut emitter = Emitter {
        function,
        assignment,
        partition: &assignment.partition,
        geometry: &assignment.partition.geometry,
        slot_bytes: SlotBytes::new(&assignment.partition),
        listing: Listing::default(),
        patches: Vec::new(),
        clobbers: 0,
        scratch_end: function.scratch_bytes,
        parked_slots: 0,
        position: Position::default(),
        next_staging_area: 0,
        private_areas: 0,
        follows_implicit_arguments: payload.follows_implicit_arguments,
        flush_denormals: payload.flush_denormals.unwrap_or(flush_denormals),
        payload_header: None,
        pipes: Pipes::default(),
        stale_factors: None,
    };
    emitter.listing.lines.reserve(expected_lines(function, emitter.geometry, linkage.is_none()));
    if let Some(linkage) = linkage {
        emitter.linked_function(linkage, payload);
    } else {
        emitter.listing.indirect_reach = emitter.indirect_reach();
        emitter.prologue(payload);
        emitter.set_up_spills();
        emitter.blocks(Some(take_piece));
        emitter.end_thread();
    }
    let Emitter { listing, patches, clobbers, scratch_end, .. } = emitter;
    Emitted { listing, patches, clobbers, scratch_end }
}

/// Somewhat more than most functions hold at once: growing would copy everything, and room to spare makes the heap grow.
fn expected_lines(function: &Function, geometry: &Geometry, may_be_cut: bool) -> usize {
    /// For the start and the end of a thread.
    const FIXED: usize = 48;
    /// A larger listing grows without being copied, and a guess that is too high would run into a cap on memory.
    const MOST: usize = 1 << 17;
    let has_loop = || function.blocks.values().any(|block| block.latch.is_some());
    let most = if may_be_cut && !has_loop() { flow::PIECE_LINES * 5 / 4 } else { MOST };
    let halves = usize::from(geometry.halves());
    let lines = |instruction: &Instruction| match (instruction.op, instruction.lanes) {
        (Op::Alu(_) | Op::Math(_) | Op::Boolean(_), Lanes::One) => 1,
        (Op::Alu(_) | Op::Math(_) | Op::Boolean(_) | Op::Move { .. }, _) => halves,
        _ => 4 * halves,
    };
    let mut blocks = function.blocks.values().map(|block| {
        let moves: usize = block.edge_moves.iter().map(|moves| moves.len()).sum();
        block.instructions.iter().map(lines).sum::<usize>() + moves * halves + 2
    });
    let count = blocks.try_fold(0, |sum, lines| Some(sum + lines).filter(|&sum| sum < most)).unwrap_or(most);
    (count + count / 8 + FIXED).min(most)
}

/// [`Partition::register`] in bytes, worked out once.
struct SlotBytes {
    first: u32,
    per_slot: u32,
    per_half: u32,
}

impl SlotBytes {
    fn new(partition: &Partition) -> Self {
        let byte = |slot, half| partition.register(slot, half) * partition.geometry.target.register_bytes;
        let first = byte(0, 0);
        Self { first, per_slot: byte(1, 0) - first, per_half: byte(0, 1) - first }
    }
}

struct Emitter<'a> {
    function: &'a Function,
    assignment: &'a Assignment,
    partition: &'a Partition,
    geometry: &'a Geometry,
    slot_bytes: SlotBytes,
    listing: Listing,
    patches: Vec<Patch>,
    clobbers: Registers,
    scratch_end: u32,
    /// The slots in which lanes that are off during the current block may hold something.
    parked_slots: Slots,
    position: Position,
    next_staging_area: u32,
    /// The staging areas that hold the high halves of private addresses, a bit each. They last until the block ends.
    private_areas: u8,
    follows_implicit_arguments: bool,
    flush_denormals: bool,
    /// If the last register holds the header of a payload load, the offset that it reads.
    payload_header: Option<u32>,
    pipes: Pipes,
    /// For each matrix product that is still to come, whether a workaround precedes it. The first one fills this in.
    stale_factors: Option<std::vec::IntoIter<bool>>,
}

/// Some adjacent lanes, which one instruction runs.
#[derive(Clone, Copy)]
struct Group {
    first: u8,
    count: u8,
    no_mask: bool,
}

impl Group {
    const ONE: Self = Self { first: 0, count: 1, no_mask: true };
}

fn elements_per_dword(ty: Type) -> u8 {
    4 >> ty.bytes().trailing_zeros()
}

impl Emitter<'_> {
    #[inline]
    fn push_line(&mut self, line: Line) {
        self.listing.make_room(1);
        self.listing.lines.push(line);
    }

    fn push(&mut self, instruction: isa::Instruction) {
        self.push_line(Line::new(instruction, self.position.0));
    }

    /// Adds an instruction whose immediate is filled in later.
    fn push_patched(&mut self, instruction: isa::Instruction, patch: Patch) {
        let relocation = Some(self.patches.len() as u32);
        self.push_line(Line { relocation, ..Line::new(instruction, self.position.0) });
        self.patches.push(patch);
    }

    /// Computes one dword, whatever the mask.
    fn scalar(&mut self, opcode: Opcode, result: Register, x: Source, y: Source) {
        self.push(isa::Instruction::binary(opcode, 1, result.destination(Type::UD), x, y).no_mask());
    }

    /// Sets one dword, whatever the mask.
    fn set(&mut self, result: Register, value: Source) {
        self.push(isa::Instruction::mov(1, result.destination(Type::UD), value).no_mask());
    }

    /// Adds an instruction for a group of lanes, under the predicate of `model`.
    fn push_like(&mut self, mut instruction: isa::Instruction, model: &Instruction, group: Group) {
        self.control(&mut instruction, model, group);
        self.push(instruction);
    }

    /// Gives an instruction a group's lanes, and the predicate of `model`.
    #[inline]
    fn control(&self, instruction: &mut isa::Instruction, model: &Instruction, group: Group) {
        (instruction.first_lane, instruction.no_mask) = (group.first, group.no_mask);
        let (mode, inverted) = match model.predicate {
            Predicate::None => return,
            Predicate::IfSet => (PredicateMode::PerLane, false),
            Predicate::IfClear => (PredicateMode::PerLane, true),
            Predicate::IfAny => (PredicateMode::any(self.geometry.simd), false),
        };
        (instruction.predicate, instruction.flag) = (Some(isa::Predicate { mode, inverted }), self.flag(model.flag));
    }

    /// The lanes in groups of at most `size`.
    fn groups(&self, lanes: Lanes, size: u8) -> impl Iterator<Item = Group> + use<> {
        let total = match lanes {
            Lanes::Active | Lanes::All => self.geometry.simd,
            Lanes::One => 1,
            Lanes::Two => 2,
        };
        let count = total.min(size);
        debug_assert!(count.is_power_of_two());
        (0..total >> count.trailing_zeros()).map(move |index| Group {
            first: index * count,
            count,
            no_mask: lanes != Lanes::Active,
        })
    }

    fn instruction(&mut self, instruction: &Instruction) {
        self.position = instruction.position;
        match instruction.op {
            Op::Alu(_) | Op::Math(_) | Op::Boolean(_) => self.arithmetic(instruction),
            Op::Multiply { high } => self.multiply(instruction, high),
            Op::Wide(opcode) => self.wide(instruction, opcode),
            Op::Join => self.join(instruction),
            Op::Pack(packing) => self.pack(instruction, packing),
            Op::Shuffle => self.shuffle(instruction),
            Op::MatrixProduct(product) => self.matrix_product(instruction, product),
            Op::ToBfloat => self.convert_to_bfloat(instruction),
            Op::PairRows => self.pair_rows(instruction),
            Op::Access(access) if access.is_wide() => self.wide_atomic(instruction, access),
            Op::Access(access) => self.access(instruction, access),
            Op::Private(ty) => self.private(instruction, ty),
            Op::Image(binding, message) => self.image(instruction, binding, message),
            Op::Tile(message) => self.tile(instruction, message),
            Op::TileUnit { store, byte, pitch } => self.tile_unit(instruction, store, byte, pitch),
            Op::Fence(fence) => self.fence(fence),
            Op::Barrier { signals, waits } => self.barrier(signals, waits),
            Op::LoadPayload { offset, bytes } => {
                self.load_payload(self.register(instruction.results()[0], Group::ONE), offset.into(), bytes.into())
            }
            Op::LaneNumbers => {
                self.lane_numbers(self.register(instruction.results()[0], Group::ONE), self.geometry.simd)
            }
            Op::ThreadState => {
                let destination = self.destination(instruction.results()[0], Group::ONE);
                self.push(isa::Instruction::mov(1, destination, Register::STATE.scalar(Type::UD)).no_mask());
            }
            Op::ActiveLanes => {
                // A comparison writes only the bits of the lanes that run it.
                let (flag, simd) = (self.flag(instruction.flag), self.geometry.simd);
                let ty = if simd > 16 { Type::UD } else { Type::UW };
                self.push(
                    isa::Instruction::mov(1, flag.register().destination(ty), Source::immediate(ty, 0)).no_mask(),
                );
                let anything = Register::general(0).scalar(Type::UW);
                self.push(isa::Instruction::compare(simd, Condition::Equal, flag, anything, anything));
            }
            Op::FlagBits => {
                let destination = self.destination(instruction.results()[0], Group::ONE);
                let ty = if self.geometry.simd > 16 { Type::UD } else { Type::UW };
                let bits = self.flag(instruction.flag).register().scalar(ty);
                self.push(isa::Instruction::mov(1, destination, bits).no_mask());
            }
            Op::Address { symbol, high } => {
                let destination = self.destination(instruction.results()[0], Group::ONE);
                let copy = isa::Instruction::mov(1, destination, Source::ud(0)).no_mask();
                self.push_patched(copy, Patch::Address { symbol, high });
            }
            Op::Linkage(step) => self.step(instruction, step),
            Op::Move { to, from } => {
                for group in self.groups(Lanes::Active, self.geometry.lanes) {
                    let (to, from) =
                        (self.slot(to, group).destination(Type::UD), self.slot(from, group).vector(Type::UD));
                    let mut copy = isa::Instruction::mov(group.count, to, from);
                    self.pipes.balance(&mut copy, self.geometry.target.in_order_pipes > 1);
                    self.push_like(copy, instruction, group);
                }
            }
            Op::Spill { to, from } => self.spill_or_fill(instruction, to, from, true),
            Op::Fill { to, from } => self.spill_or_fill(instruction, from, to, false),
        }
    }

    /// Most instructions come from here, so each is filled in where it stays.
    fn arithmetic(&mut self, instruction: &Instruction) {
        let only_moves = self.geometry.target.in_order_pipes > 1 && pipes::moves_dwords(instruction);
        let (results, sources) = (instruction.results(), instruction.sources());
        let (opcode, detail) = match instruction.op {
            Op::Math(function) => (Opcode::Math, Detail::Math(function)),
            Op::Boolean(table) => (Opcode::Bfn, Detail::Boolean(table)),
            Op::Alu(opcode) => (opcode, Detail::None),
            op => unreachable!("{op:?} is not arithmetic"),
        };
        let flag = if instruction.writes_flag() { self.flag(instruction.flag) } else { isa::Flag(0) };
        self.listing.make_room(self.geometry.halves().into());
        let mut lines = std::mem::take(&mut self.listing.lines);
        for group in self.groups(instruction.lanes, self.geometry.lanes) {
            let line = lines.push_mut(Line::BLANK);
            line.position = self.position.0;
            let machine = &mut line.instruction;
            (machine.opcode, machine.detail, machine.lanes, machine.flag) = (opcode, detail, group.count, flag);
            (machine.saturate, machine.condition) = (instruction.saturate, instruction.condition);
            for (source, &operand) in machine.sources.iter_mut().zip(sources) {
                *source = self.inline_source(operand, group);
                if instruction.lanes == Lanes::Two {
                    source.region = Region::strided(1);
                }
            }
            machine.destination = match results {
                &[result] => self.destination(result, group),
                _ => Destination::null(if machine.sources[0].ty.is_float() { Type::F } else { Type::D }),
            };
            self.pipes.balance(machine, only_moves);
            self.control(machine, instruction, group);
        }
        self.listing.lines = lines;
    }

    /// `mul` leaves the product with the second factor's low word in the accumulator, and `mach` completes it. With
    /// `AccWrEn` it gives the high half; without, the low half.
    fn multiply(&mut self, instruction: &Instruction, high: bool) {
        let &[result, x, y] = &instruction.operands[..] else { unreachable!("a product has two factors") };
        let size = self.geometry.target.register_bytes / ACCUMULATOR_BYTES_PER_LANE;
        for group in self.groups(instruction.lanes, size as u8) {
            let (x, word, y) = (self.source(x, group), self.source(y.typed(Type::UW), group), self.source(y, group));
            let partial = isa::Instruction::binary(
                Opcode::Mul,
                group.count,
                Register::ACCUMULATOR.destination(result.ty),
                x,
                word,
            );
            self.push(partial.at_lane(group.first).no_mask());
            let complete = isa::Instruction::binary(Opcode::Mach, group.count, self.destination(result, group), x, y);
            self.push_like(if high { complete.writing_accumulator() } else { complete }, instruction, group);
        }
    }

    fn flag(&self, flag: Flag) -> isa::Flag {
        isa::Flag(if self.geometry.simd > 16 { flag.0 % Flag::REMEMBERED as u8 * 2 } else { flag.0 })
    }

    fn register_at(&self, byte: u32) -> Register {
        let shift = self.geometry.target.register_bytes.trailing_zeros();
        Register::general((byte >> shift) as u8).at((byte & ((1 << shift) - 1)) as u8)
    }

    /// Where a group's first lane has its dword of a slot.
    fn slot(&self, slot: u8, group: Group) -> Register {
        self.register_at(self.slot_byte(slot, group))
    }

    fn slot_byte(&self, slot: u8, group: Group) -> u32 {
        let (lanes, SlotBytes { first, per_slot, per_half }) = (self.geometry.lanes, &self.slot_bytes);
        let (half, lane) = (group.first >> lanes.trailing_zeros(), group.first & (lanes - 1));
        first + u32::from(half) * per_half + u32::from(slot) * per_slot + 4 * u32::from(lane)
    }

    fn uniform_byte(&self, uniform: Uniform) -> u32 {
        let (byte, size) = (u32::from(self.assignment.uniforms[uniform]), self.geometry.target.register_bytes);
        if byte < size { byte } else { byte + self.partition.uniform_shift * size }
    }

    /// Where a group's first lane has its element of an operand.
    fn register(&self, operand: Operand, group: Group) -> Register {
        self.inline_register(operand, group)
    }

    /// The same for the few callers that run most. In all of them it would be too much code.
    #[inline(always)]
    fn inline_register(&self, operand: Operand, group: Group) -> Register {
        let start = match operand.place {
            Place::Varying(_) => self.slot_byte(operand.slot, group),
            Place::Uniform(uniform) => self.uniform_byte(uniform),
            Place::Words(uniform) => self.uniform_byte(uniform) + 2 * u32::from(group.first),
            Place::Immediate(_) | Place::TimesWidth(_) => unreachable!("an immediate has no register"),
        };
        self.register_at(start + u32::from(operand.offset))
    }

    #[inline]
    fn destination(&self, operand: Operand, group: Group) -> Destination {
        self.inline_register(operand, group).destination(operand.ty).strided(elements_per_dword(operand.ty))
    }

    fn source(&self, operand: Operand, group: Group) -> Source {
        self.inline_source(operand, group)
    }

    #[inline(always)]
    fn inline_source(&self, operand: Operand, group: Group) -> Source {
        let stride = match operand.place {
            Place::Immediate(Bits(bits)) => return Source::immediate(operand.ty, bits.into()),
            Place::TimesWidth(Bits(bits)) => {
                return Source::immediate(operand.ty, u64::from(bits) * u64::from(self.geometry.simd));
            }
            Place::Varying(_) => elements_per_dword(operand.ty),
            Place::Uniform(_) => 0,
            Place::Words(_) => 1,
        };
        let source = self.inline_register(operand, group).source(Region::strided(stride), operand.ty);
        Source { negate: operand.negate, absolute: operand.absolute, ..source }
    }

    /// The register for the headers of messages: the last, or the window's in a group with calls.
    fn header_register(&self) -> Register {
        let last = self.geometry.register_count - 1;
        Register::general(self.geometry.window.map_or(last, |window| window.header()) as u8)
    }

    /// Writes each lane's number as a word.
    fn lane_numbers(&mut self, start: Register, lanes: u8) {
        self.push(
            isa::Instruction::mov(8, start.destination(Type::UW), Source::immediate(Type::V, 0x7654_3210)).no_mask(),
        );
        for done in [8_u8, 16].into_iter().filter(|&done| done < lanes) {
            let next =
                self.register_at(u32::from(start.number) * self.geometry.target.register_bytes + 2 * u32::from(done));
            let (next, first) = (next.destination(Type::UW), start.vector(Type::UW));
            self.push(isa::Instruction::binary(Opcode::Add, done, next, first, Source::uw(done.into())).no_mask());
        }
    }
}

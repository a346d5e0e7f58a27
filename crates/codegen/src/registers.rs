//! How the register file is divided at one SIMD width.
//!
//! ```text
//! r0      header
//! r1..    uniforms, starting with the local ids and the inline payload
//!         staging, where 64-bit addresses and writes to images are put together
//!         varyings: one bank of slots for each message's worth of lanes
//!         private variables, if they are in registers
//! r127    headers of messages, and the end of the thread; r255 in the large register file
//! ```
//!
//! A slot holds one varying. Where a message has 16 lanes, SIMD32 runs as two halves, each with a bank of its own, so
//! that adjacent slots are a message's payload for either half.
//!
//! In a group with calls, the function's [`Window`] moves the uniforms and the varyings, and keeps the convention's
//! registers free.

use xebec_ir::ImageBlock;
use xebec_isa::Target;
use xebec_opt::RegisterFile;

use crate::calls::convention::ARGUMENTS;
use crate::calls::{Registers, Window};
use crate::frame::Frame;
use crate::machine::{ImageMessage, Instruction, Lanes, Op, Shape, Space};
use crate::payload::Payload;

/// The fewest slots with which every instruction can be assigned: four adjacent ones beside a 64-bit address.
const MIN_SLOTS: u32 = 12;
/// The same beside a sampler's level of detail and three adjacent coordinates, which can leave three gaps of three.
const MIN_SLOTS_WITH_IMAGES: u32 = 14;
/// The same for the results of a matrix product beside three runs of eight, which can leave four gaps of seven.
const MIN_SLOTS_WITH_MATRICES: u32 = 53;
/// Registers past those that arrive filled, in which the uniforms of any one instruction fit when all are spilled.
const MIN_UNIFORM_REGISTERS: u32 = 11;
/// An operation on qwords has up to four operands. With the addresses of their spills, they may need more than that.
const WIDE_OPERANDS: u32 = 4;
/// The most slots that assignment tracks. The number of one just past a message's still fits in a byte.
pub const MAX_SLOTS: u32 = 250;
/// Slots past the assigned ones: one breaks cycles of moves.
pub const RESERVED_SLOTS: u32 = RegisterFile::RESERVED_SLOTS;
/// With spills, three more: a value in transit, an address, and the lanes' offsets in scratch memory.
pub const RESERVED_SLOTS_WITH_SPILLS: u32 = 4;
/// Staging areas are used in turn, so that one message need not wait until the one before has been read.
const MAX_STAGING_AREAS: u32 = 4;
/// A 64-bit atomic is staged whole: its address, two operands and its answer.
pub const WIDE_ATOMIC_ROWS: u32 = 4;

/// The widest block of an image that one message moves. The hardware has 64 bytes too, which IGC does not use.
pub const BLOCK_WIDTH: u8 = 32;

/// How many of an instruction's `lanes` have their part of an image's block staged at a time, behind a header.
pub fn block_lanes(block: ImageBlock, lanes: u8) -> u8 {
    lanes.min(BLOCK_WIDTH / block.element_bytes.min(4))
}

/// The sizes of things at one SIMD width, in registers.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub target: &'static Target,
    pub simd: u8,
    /// Lanes of one instruction.
    pub lanes: u8,
    /// The registers that may be used, r0 and the last one included.
    pub file: RegisterFile,
    /// The registers that the thread has.
    pub register_count: u32,
    /// One axis of local ids.
    pub id_registers: u32,
    /// Where the inline payload arrives.
    pub inline_register: u32,
    /// How many registers of it are read, and at least one.
    pub inline_registers: u32,
    /// One staging area: rows of a 64-bit value for each lane of an instruction, or an image's data. It may be 0.
    pub staging_registers: u32,
    /// The fewest slots with which the function can be assigned.
    pub min_slots: u32,
    /// The fewest registers for uniforms, past those that arrive filled.
    pub min_uniforms: u32,
    /// Present in a group with calls.
    pub window: Option<Window>,
    /// If it is in registers, those are not in `file`.
    pub frame: Frame,
}

impl Geometry {
    /// `messages` are [the function's](crate::machine::Function::messages).
    pub fn new(
        messages: &[&Instruction],
        payload: &Payload,
        target: &'static Target,
        simd: u8,
        mut file: RegisterFile,
        window: Option<Window>,
    ) -> Self {
        file.count = window.map_or(file.count, |window| file.count.min(window.end() + 1));
        let lanes = simd.min(target.message_lanes);
        let id_registers = target.registers_for(2 * u32::from(simd));
        let (mut staging_registers, mut min_slots) = (0, MIN_SLOTS);
        let mut min_uniforms = MIN_UNIFORM_REGISTERS;
        let row = target.registers_for(8 * u32::from(lanes));
        for instruction in messages {
            match instruction.op {
                Op::Access(access) if access.is_wide() => {
                    staging_registers = staging_registers.max(WIDE_ATOMIC_ROWS * row)
                }
                Op::Access(access)
                    if matches!(access.space, Space::Flat | Space::Private) && instruction.lanes == Lanes::Active =>
                {
                    staging_registers = staging_registers.max(row)
                }
                Op::Image(_, ImageMessage::Store) => {
                    staging_registers = staging_registers.max(instruction.sources().len() as u32 - 1);
                }
                Op::Image(_, ImageMessage::LoadBlock(block) | ImageMessage::StoreBlock(block)) => {
                    let bytes = u32::from(block_lanes(block, lanes)) * u32::from(block.element_bytes * block.rows);
                    staging_registers = staging_registers.max(1 + target.registers_for(bytes));
                }
                Op::Image(..) => min_slots = min_slots.max(MIN_SLOTS_WITH_IMAGES),
                Op::MatrixProduct(_) => min_slots = MIN_SLOTS_WITH_MATRICES,
                Op::Wide(_) | Op::Join => min_uniforms = min_uniforms.max(WIDE_OPERANDS * (row + 1)),
                Op::Tile(tile) => {
                    min_slots = MIN_SLOTS_WITH_MATRICES;
                    min_uniforms = min_uniforms.max(MIN_UNIFORM_REGISTERS + u32::from(tile.registers));
                }
                _ => {}
            }
        }
        // A driver that fills the registers sends at least one for each thread (NEO, `getPerThreadSizeLocalIDs`).
        let without_ids = u32::from(!target.loads_own_payload);
        Self {
            target,
            simd,
            lanes,
            file,
            register_count: target.register_count,
            id_registers,
            inline_register: 1 + if payload.local_id_axes > 0 { 3 * id_registers } else { without_ids },
            inline_registers: target.registers_for(payload.received_size(target)).max(1),
            staging_registers,
            min_slots,
            min_uniforms,
            window,
            frame: Frame::default(),
        }
    }

    /// The same without the registers that a frame takes.
    pub fn beside(mut self, frame: Frame) -> Self {
        self.file.count = self.file.count.saturating_sub(frame.registers(self.simd, self.target));
        Self { frame, ..self }
    }

    /// The byte of the register file at which the frame starts. It ends at the last register.
    pub fn frame_byte(&self) -> u32 {
        (self.register_count - 1 - self.frame.registers(self.simd, self.target)) * self.target.register_bytes
    }

    /// With a stack, the argument registers stand between the uniforms and the varyings.
    fn is_split(&self) -> bool {
        self.window.is_some_and(|window| window.uses_stack)
    }

    /// The registers that so many of uniforms keep from the varyings.
    fn taken_by(&self, uniform_registers: u32) -> u32 {
        let split = self.window.filter(|_| self.is_split());
        self.staging_registers + split.map_or(uniform_registers, |window| window.after_arguments())
    }

    /// Instructions for one operation on every lane.
    pub fn halves(&self) -> u8 {
        self.simd / self.lanes
    }

    /// A row of a staging area, for so many lanes.
    pub fn row_registers(&self, lanes: u8) -> u32 {
        self.target.registers_for(8 * u32::from(lanes))
    }

    /// One slot, in all banks together.
    pub fn slot_registers(&self) -> u32 {
        self.file.slot_registers(self.simd)
    }

    /// The registers that a uniform takes, unless it is a single dword.
    pub fn registers_of(&self, shape: Shape) -> Option<u32> {
        match shape {
            Shape::Dword => None,
            Shape::Registers(count) => Some(count.into()),
            Shape::Words | Shape::LocalIds(_) => Some(self.id_registers),
            Shape::Qwords => Some(self.row_registers(self.simd)),
            Shape::Header | Shape::Inline(_) => Some(1),
        }
    }

    /// The fewest registers, r0 included, in which the uniforms can be placed.
    pub fn min_uniform_registers(&self) -> u32 {
        self.inline_register + self.inline_registers + self.min_uniforms
    }

    /// How many registers are missing even if everything spills. What arrives in registers cannot.
    pub fn shortfall(mut self) -> u32 {
        self.file.count = self.window.map_or(self.register_count, |window| window.end() + 1);
        let room = self.room_for_uniforms(self.min_slots + RESERVED_SLOTS_WITH_SPILLS);
        self.min_uniform_registers().saturating_sub(room)
    }

    /// The registers for uniforms, r0 included, that are left by so many slots.
    pub fn room_for_uniforms(&self, slots: u32) -> u32 {
        if self.is_split() {
            ARGUMENTS.start
        } else {
            let left = self.file.left(self.staging_registers + slots * self.slot_registers());
            // What is live across a call is a set of at most so many registers.
            if self.window.is_some() { left.min(Registers::BITS) } else { left }
        }
    }

    /// How many varyings can be live at once beside so many registers of uniforms.
    pub fn budget(&self, uniform_registers: u32) -> u32 {
        self.file.budget(self.simd, self.taken_by(uniform_registers)).min(MAX_SLOTS - RESERVED_SLOTS)
    }

    /// The slots, reserved ones included, that are left by so many registers of uniforms.
    pub fn room_for_slots(&self, uniform_registers: u32) -> u32 {
        (self.file.left(self.taken_by(uniform_registers)) / self.slot_registers()).min(MAX_SLOTS)
    }
}

/// Where everything is in one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Partition {
    pub geometry: Geometry,
    /// How many registers the uniforms, apart from r0, are moved up.
    pub uniform_shift: u32,
    /// The first register after the uniforms.
    pub staging_start: u32,
    pub staging_areas: u32,
    /// The slots that values are assigned to. The reserved ones follow.
    pub slots: u32,
    /// How many of them values take in turn. The others are used only when those are not free.
    pub turn: u32,
    pub spills: bool,
}

impl Partition {
    /// Divides what the uniforms leave, for a kernel in which `demand` varyings are live at once. Gives `None` if even
    /// the fewest registers that it needs reach those of the calling convention.
    pub fn new(geometry: Geometry, uniform_registers: u32, demand: u32) -> Option<Self> {
        let needed = demand.max(geometry.min_slots) + RESERVED_SLOTS;
        let spare = geometry.room_for_uniforms(needed).saturating_sub(uniform_registers);
        let more_areas = (spare / 2).checked_div(geometry.staging_registers).unwrap_or(0).min(MAX_STAGING_AREAS - 1);
        let more_areas = if geometry.window.is_some() { 0 } else { more_areas };
        let room = geometry.room_for_slots(uniform_registers + more_areas * geometry.staging_registers);
        let spills = demand + RESERVED_SLOTS > room && demand > geometry.min_slots;
        let reserved = if spills { RESERVED_SLOTS_WITH_SPILLS } else { RESERVED_SLOTS };
        let slots = room.saturating_sub(reserved).max(geometry.min_slots);
        let (staging_start, staging_areas) = (uniform_registers, 1 + more_areas);
        let whole = Self { geometry, uniform_shift: 0, staging_start, staging_areas, slots, turn: slots, spills };
        let Some(window) = geometry.window else { return Some(whole) };
        // What a function leaves alone, its callers and callees need not save.
        let turn = slots.min(demand + Window::SPARE_SLOTS);
        let compact = Self { slots: turn.max(geometry.min_slots), turn, ..whole };
        let size = geometry.staging_registers + compact.all_slots() * geometry.slot_registers();
        let (uniform_shift, staging_start) = window.place(uniform_registers, size)?;
        Some(Self { uniform_shift, staging_start, ..compact })
    }

    /// Where a subroutine's return address is.
    pub fn link_register(&self) -> u8 {
        (self.geometry.inline_register + self.uniform_shift) as u8
    }

    /// The slot that breaks cycles of moves.
    pub fn spare_slot(&self) -> u8 {
        self.slots as u8
    }

    /// The slot through which a value goes from memory to memory.
    pub fn transit_slot(&self) -> u8 {
        self.slots as u8 + 1
    }

    /// The slot for the address of a spill.
    pub fn address_slot(&self) -> u8 {
        self.slots as u8 + 2
    }

    /// The slot that holds four times each lane's number.
    pub fn offsets_slot(&self) -> u8 {
        self.slots as u8 + 3
    }

    /// The slots in a bank.
    pub fn all_slots(&self) -> u32 {
        self.slots + if self.spills { RESERVED_SLOTS_WITH_SPILLS } else { RESERVED_SLOTS }
    }

    /// Whether the slots end before a frame in registers starts.
    pub fn leaves_frame_alone(&self) -> bool {
        let geometry = &self.geometry;
        let end = self.register(0, 0) + self.all_slots() * geometry.slot_registers();
        !geometry.frame.is_in_registers() || end * geometry.target.register_bytes <= geometry.frame_byte()
    }

    /// The first register of a slot, for one half of the lanes.
    pub fn register(&self, slot: u8, half: u8) -> u32 {
        let start = self.staging_start + self.staging_areas * self.geometry.staging_registers;
        let size = self.geometry.slot_registers() / u32::from(self.geometry.halves());
        start + (u32::from(half) * self.all_slots() + u32::from(slot)) * size
    }
}

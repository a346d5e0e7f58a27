//! What the code generator is told, and what it gives back.

use xebec_ir::{self as ir, Calling, FunctionId, Module, Position, Property, Query, Sampler, Segment};
use xebec_isa::Target;
use xebec_isa::message::Operation;
use xebec_opt::RegisterFile;

use crate::explain::{Explanation, Spill};
use crate::machine::{Function, Op, Space};
use crate::payload::Payload;
use crate::registers::Geometry;

/// A choice of register file. The large one halves the threads that an EU holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RegisterMode {
    /// The target's usual registers.
    #[default]
    Usual,
    /// The large file.
    Large,
    /// The large file if the usual one would spill at every width.
    Automatic,
}

/// The user's choices.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Which register file a kernel gets.
    pub registers: RegisterMode,
    /// The same for each kernel that has one of these in its name. The last that matches counts.
    pub kernel_registers: Vec<(String, RegisterMode)>,
    /// The SIMD width, for kernels that do not require one. By default it is the widest that does not spill.
    pub simd: Option<u8>,
    /// Uses only this many registers, or the few that any instruction needs, so that tests can force spills.
    pub register_limit: Option<u32>,
    /// Checks the register assignment and validates every instruction. Debug builds always do.
    pub check: bool,
    /// Waits for everything after every instruction, to tell whether the scoreboard pass is at fault.
    pub plain_scoreboard: bool,
    /// Bytes of stack for each work-item, where the compiler cannot tell how many are needed.
    pub stack_size: Option<u32>,
    /// Makes each stack function check that its frame fits.
    pub check_stack: bool,
    /// Runs kernels in the mode that flushes `float` denormals to zero, unless they demand otherwise.
    pub flush_denormals: bool,
    /// Records [`Text::explanations`].
    pub explain: bool,
}

impl Options {
    /// The registers and widths that these choices leave, for the optimiser and the back end alike.
    pub fn register_file(&self, target: &Target) -> RegisterFile {
        // The optimiser plans all kernels for one file, which must then be the smallest that any gets.
        let mut modes = self.kernel_registers.iter().map(|named| named.1).chain([self.registers]);
        let is_large = modes.all(|mode| mode == RegisterMode::Large);
        self.file_of(if is_large { target.max_register_count() } else { target.register_count }, target)
    }

    /// The choice of register file for the kernel with this name.
    pub fn register_mode(&self, kernel: &str) -> RegisterMode {
        self.kernel_registers.iter().rfind(|(part, _)| kernel.contains(part)).map_or(self.registers, |named| named.1)
    }

    /// What may be used of a thread's `count` registers.
    pub(crate) fn file_of(&self, count: u32, target: &Target) -> RegisterFile {
        RegisterFile {
            count: self.register_limit.unwrap_or(u32::MAX).min(count),
            register_bytes: target.register_bytes,
            widths: target.simd_widths,
            simd: self.simd,
        }
    }
}

/// A kernel's machine code, and what the driver must know to dispatch it.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its own code, then that of its callees.
    pub text: Text,
    /// Where the driver starts when the hardware makes the local ids.
    pub second_entry: Option<u32>,
    /// The functions that it reaches by direct calls, callers first.
    pub callees: Vec<Callee>,
    /// Whether it has a stack, which then takes its private buffer and the end of its scratch memory.
    pub uses_stack: bool,
    /// Whether the stack is known to be large enough: there is no recursion, call through a pointer or allocation.
    pub is_stack_bounded: bool,
    /// Work-items in a thread.
    pub simd: u8,
    /// The size of the register file that the thread needs.
    pub register_count: u32,
    /// The cross-thread payload, by offset. Every parameter has a slot, except images and samplers.
    pub payload: Vec<Slot>,
    /// Leading bytes of the payload that must arrive in a register.
    pub inline_bytes: u32,
    /// Bytes of local ids that each thread needs: all three axes, or none.
    pub local_id_bytes: u32,
    /// The parameter that each entry of the binding table describes.
    pub bindings: Vec<u16>,
    /// What each entry of the sampler table describes.
    pub samplers: Vec<Sampler>,
    /// Bytes of local memory, not counting local pointer parameters.
    pub local_bytes: u32,
    /// Bytes of scratch memory for each thread.
    pub scratch_bytes: u32,
    /// How many of those are for spills, and for what calls save or pass there. The rest are private variables.
    pub spill_bytes: u32,
    /// Bytes of the driver's private buffer for each work-item.
    pub private_buffer_bytes: u32,
    /// What it and its callees do that the driver must know of.
    pub needs: Needs,
}

impl Kernel {
    pub(crate) fn new(
        text: Text,
        second_entry: Option<u32>,
        payload: Payload,
        geometry: &Geometry,
        scratch_bytes: u32,
        needs: Needs,
    ) -> Self {
        let id_rows = if payload.local_id_axes > 0 && !payload.computes_local_ids { 3 } else { 0 };
        Self {
            text,
            second_entry,
            callees: Vec::new(),
            uses_stack: false,
            is_stack_bounded: true,
            simd: geometry.simd,
            register_count: geometry.register_count,
            inline_bytes: payload.inline_size,
            local_id_bytes: id_rows * geometry.id_registers * geometry.target.register_bytes,
            payload: payload.slots,
            bindings: payload.bindings,
            samplers: payload.samplers,
            local_bytes: payload.local_start,
            scratch_bytes,
            spill_bytes: scratch_bytes - payload.frame.scratch_bytes(geometry.simd),
            private_buffer_bytes: payload.frame.buffer_bytes(),
            needs,
        }
    }
}

/// The contents of one section of code.
#[derive(Clone, Debug, Default)]
pub struct Text {
    /// The instructions, with their padding.
    pub bytes: Vec<u8>,
    /// The bytes before the padding.
    pub length: u32,
    /// Immediates that the loader fills in.
    pub relocations: Vec<Relocation>,
    /// The byte offset at which each run of one source position starts.
    pub positions: Vec<(u32, Position)>,
    /// Each of its functions that spills.
    pub spills: Vec<Spill>,
    /// The byte offset of each function, and how it was compiled, if that was asked for.
    pub explanations: Vec<(u32, Explanation)>,
}

/// A function's copy in a kernel's code.
#[derive(Clone, Copy, Debug)]
pub struct Callee {
    /// Which function.
    pub function: FunctionId,
    /// Bytes from the start of the code.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// The code of the functions that are reached by their addresses. It starts with a kernel that does nothing.
#[derive(Clone, Debug)]
pub struct Indirect {
    /// The code.
    pub text: Text,
    /// The widths that each function is built for.
    pub widths: Vec<u8>,
    /// The size of the register file that they need.
    pub register_count: u32,
    /// Where each is.
    pub variants: Vec<Variant>,
    /// The functions that they call directly, and that have no address.
    pub callees: Vec<Callee>,
    /// What any of them does.
    pub needs: Needs,
}

/// One entry to a function of the indirect group.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// Which function.
    pub function: FunctionId,
    /// `None` for the table of jumps that is the function's address if there are several widths.
    pub simd: Option<u8>,
    /// Bytes from the start of the code.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

bitflags::bitflags! {
    /// What a function does that its kernel must provide for.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Needs: u16 {
        /// It uses the work-group's barrier.
        const BARRIER = 1 << 0;
        /// It has atomics on global memory.
        const GLOBAL_ATOMICS = 1 << 1;
        /// It writes global memory other than through the binding table.
        const FLAT_WRITES = 1 << 2;
        /// It has writes that must be fenced before the thread ends.
        const FENCE_BEFORE_END = 1 << 3;
        /// It calls through a pointer.
        const POINTER_CALLS = 1 << 4;
        /// It allocates on the stack as it runs.
        const ALLOCATES = 1 << 5;
        /// It reads the driver's record for stack functions.
        const IMPLICIT_ARGUMENTS = 1 << 6;
        /// It finds the `printf` buffer in that record.
        const PRINTF_BUFFER = 1 << 7;
        /// It fences accesses to images.
        const IMAGE_FENCE = 1 << 8;
        /// It uses the matrix engine.
        const MATRIX_ENGINE = 1 << 9;
    }
}

impl Needs {
    /// Those that show in the IR.
    pub(crate) fn of(function: &ir::Function, module: &Module) -> Self {
        let need = |value: ir::Value| match function[value].op {
            ir::Op::Call(id) if module.functions[id].attributes.calling == Calling::Prototype => Self::POINTER_CALLS,
            ir::Op::Allocate { .. } => Self::ALLOCATES,
            ir::Op::Query(Query::PrintfBufferLow) if function.kernel.is_none() => {
                Self::IMPLICIT_ARGUMENTS | Self::PRINTF_BUFFER
            }
            ir::Op::Query(query) if function.kernel.is_none() && !crate::payload::is_in_header(query) => {
                Self::IMPLICIT_ARGUMENTS
            }
            _ => Self::empty(),
        };
        function.instructions().map(need).collect()
    }

    /// Those that show in the selected code.
    pub(crate) fn of_code(function: &Function) -> Self {
        let mut needs = Self::empty();
        for instruction in function.instructions() {
            match instruction.op {
                Op::Fence(fence) if fence.unit == xebec_isa::SharedFunction::TypedGlobal => needs |= Self::IMAGE_FENCE,
                Op::Barrier { .. } => needs |= Self::BARRIER,
                Op::MatrixProduct(_) => needs |= Self::MATRIX_ENGINE,
                Op::Tile(tile) if tile.store => needs |= Self::FLAT_WRITES,
                Op::Access(access) if access.operation != Operation::Load => {
                    let is_global = matches!(access.space, Space::Flat | Space::Binding(_));
                    if is_global && access.operation != Operation::Store {
                        needs |= Self::GLOBAL_ATOMICS;
                    }
                    if matches!(access.space, Space::Flat | Space::Private) {
                        needs |= Self::FLAT_WRITES;
                    }
                }
                _ => {}
            }
        }
        needs
    }
}

/// A part of the cross-thread payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// What the driver puts there.
    pub contents: Contents,
    /// Bytes from the start of the payload.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// What the driver puts in a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// The parameter with this index: a whole value, a 64-bit address, or a 32-bit offset into local memory.
    Parameter(u16),
    /// Bytes from the start of this parameter's surface to where the parameter points.
    BufferOffset(u16),
    /// A fact about the image or the sampler in this parameter.
    Property(u16, Property),
    /// The address of the buffer that holds every thread's private variables.
    PrivateBuffer,
    /// The answer to this query, which names axis X, and for as many further axes as the slot has dwords.
    Query(Query),
}

/// What the loader knows the address of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// Program-scope variables.
    Segment(Segment),
    /// A function of the indirect group.
    Function(FunctionId),
    /// No address, but the size of the driver's record in front of the payload.
    PayloadOffset,
}

/// A 32-bit immediate that is half of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// Bytes from the start of the code to the immediate.
    pub offset: u32,
    /// Whose address.
    pub symbol: Symbol,
    /// Whether it is the high half.
    pub high: bool,
}

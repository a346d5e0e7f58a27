//! What an instruction says that it waits for, as the checker and the estimate of cycles both read it.

use xebec_isa::{Detail, Format, Instruction, Pipe, SyncFunction, Target, TokenMode, Type};

/// The in-order pipes, each with how many of its latest instructions may be unfinished (Mesa, `max_dist`; for
/// `math`, IGC's `SWSB_MAX_MATH_DEPENDENCE_DISTANCE`).
pub(super) const PIPES: [(Pipe, usize); 4] =
    [(Pipe::Integer, 10), (Pipe::Float, 10), (Pipe::Long, 14), (Pipe::Math, 17)];

/// The position in [`PIPES`] of the pipe that executes an in-order instruction (IGC, `getInstructionPipeXe`).
pub(crate) fn pipe_of(instruction: &Instruction, target: &Target) -> Option<usize> {
    let pipe = instruction.pipe(target)?;
    PIPES.iter().position(|(candidate, _)| *candidate == pipe)
}

/// A bit for each of [`PIPES`] that the instruction's distance names.
pub(crate) fn awaited_pipes(instruction: &Instruction, target: &Target) -> u32 {
    let named = match instruction.annotation.distance.map(|distance| distance.pipe) {
        Some(Pipe::All) => return (1 << PIPES.len()) - 1,
        Some(Pipe::Inferred) => inferred_pipe(instruction, target),
        named => named,
    };
    PIPES.iter().position(|(pipe, _)| named == Some(*pipe)).map_or(0, |position| 1 << position)
}

/// The pipe that a bare `@n` means: that of the sources' types (Mesa, `inferred_sync_pipe`). For an instruction with
/// no typed source the two compilers disagree, so nothing is guaranteed.
fn inferred_pipe(instruction: &Instruction, target: &Target) -> Option<Pipe> {
    let sources = instruction.used_sources();
    let is_long = |ty: Type| ty == Type::DF || ty.bytes() == 8 && target.in_order_pipes < 4;
    match instruction.opcode.format() {
        _ if target.in_order_pipes == 1 => Some(Pipe::Integer),
        Format::Bare | Format::Sync | Format::Branch | Format::Send => None,
        _ if sources.iter().any(|source| is_long(source.ty)) => Some(Pipe::Long),
        _ if sources.iter().any(|source| !source.ty.is_float()) => Some(Pipe::Integer),
        _ => Some(Pipe::Float),
    }
}

/// Masks of the tokens that the instruction waits for, each with whether their holders must have finished, and not
/// just read their sources. Taking a token waits until its last holder has finished.
#[inline]
pub(crate) fn awaited_tokens(instruction: &Instruction) -> impl Iterator<Item = (u32, bool)> {
    let annotated = instruction.annotation.token.map(|token| (1 << (token.id % 32), token.mode != TokenMode::Source));
    let listed = match instruction.detail {
        Detail::Sync(function @ (SyncFunction::AllRead | SyncFunction::AllWrite)) => Some((
            instruction.sources[0].bits().map_or(u32::MAX, |mask| mask as u32),
            function == SyncFunction::AllWrite,
        )),
        _ => None,
    };
    annotated.into_iter().chain(listed)
}

//! Finds room for an instruction's waits: in its own annotation, in that of one just before it, or in a `sync`.

use xebec_isa::{
    Annotation, Distance, Format, Instruction, Opcode, Pipe, Source, SyncFunction, Target, Token, TokenMode,
};

use super::tokens::TokenSet;
use crate::finish::Line;

/// How many instructions early a token may be awaited to save a `sync`, which would take an issue slot itself.
const MAX_EARLY_WAIT: usize = 3;

/// All that one instruction's annotation would have to say.
pub(super) struct Waits {
    pub distance: Option<Distance>,
    pub sources: TokenSet,
    pub results: TokenSet,
    pub takes: Option<u8>,
}

/// A `sync` that goes before a line, and after any label there.
#[derive(Clone, Copy)]
pub(in crate::finish) struct Sync {
    pub line: u32,
    function: SyncFunction,
    tokens: TokenSet,
    annotation: Annotation,
}

impl Sync {
    pub(super) fn nop(line: u32, annotation: Annotation) -> Sync {
        Sync { line, function: SyncFunction::Nop, tokens: 0, annotation }
    }

    pub(in crate::finish) fn instruction(&self) -> Instruction {
        let mut sync = Instruction::sync(self.function).no_mask().annotated(self.annotation);
        if self.function != SyncFunction::Nop {
            sync.sources[0] = Source::ud(self.tokens);
        }
        sync
    }
}

/// The pipe that a plain `@n` means on this instruction: that of its sources' type, if they leave no doubt.
fn inferred_pipe(instruction: &Instruction) -> Option<Pipe> {
    let is_arithmetic = matches!(instruction.opcode.format(), Format::Unary | Format::Binary | Format::Ternary);
    let sources = instruction.used_sources();
    if !is_arithmetic || sources.iter().any(|source| source.ty.bytes() == 8) {
        return None;
    }
    let floats = sources.iter().filter(|source| source.ty.is_float()).count();
    [(0, Pipe::Integer), (sources.len(), Pipe::Float)].into_iter().find(|case| case.0 == floats).map(|case| case.1)
}

/// The instruction's annotation with `token` added, if the field can hold both.
fn with_token(instruction: &Instruction, token: Token, target: &Target) -> Option<Annotation> {
    let Annotation { distance, token: None } = instruction.annotation else { return None };
    let Some(distance) = distance else { return Some(Annotation { distance: None, token: Some(token) }) };
    let pipe = match (instruction.opcode, token.mode) {
        (_, TokenMode::Source) => return None,
        (_, mode) if target.in_order_pipes == 1 => {
            (instruction.is_out_of_order(target) == (mode == TokenMode::Set)).then_some(Pipe::Inferred)?
        }
        (Opcode::Send | Opcode::Sendc, TokenMode::Set) => Pipe::All,
        // `hasRegDistDepIssue`: the hardware may infer the wrong pipe.
        _ if target.workarounds.pipes_must_be_named => return None,
        _ if inferred_pipe(instruction) == Some(distance.pipe) => Pipe::Inferred,
        _ => return None,
    };
    Some(Annotation { distance: Some(Distance { pipe, ..distance }), token: Some(token) })
}

/// Annotates the last of `lines`, whose syncs go before line `index`; the others are those before it in its block.
pub(super) fn place(waits: Waits, lines: &mut [Line], index: u32, syncs: &mut Vec<Sync>, target: &Target) {
    let Some((line, earlier)) = lines.split_last_mut() else { return };
    let instruction = &mut line.instruction;
    instruction.annotation = Annotation { distance: waits.distance, token: None };
    if let Some(id) = waits.takes {
        instruction.annotation =
            with_token(instruction, Token { id, mode: TokenMode::Set }, target).unwrap_or_else(|| {
                syncs.push(Sync::nop(index, instruction.annotation));
                Annotation::token(id, TokenMode::Set)
            });
    }
    if waits.sources | waits.results == 0 {
        return;
    }

    // A wait cannot move above the instruction that took the token, and no send should be held up for it.
    let nearby =
        earlier.iter().rev().take(MAX_EARLY_WAIT).take_while(|line| !line.instruction.is_out_of_order(target)).count();
    let first = lines.len() - 1 - nearby;
    let hosts = &mut lines[first..];
    let kinds = [
        (waits.results, TokenMode::Destination, SyncFunction::AllWrite),
        (waits.sources, TokenMode::Source, SyncFunction::AllRead),
    ];
    for (mut tokens, mode, function) in kinds {
        let next = |tokens: TokenSet| Token { id: tokens.trailing_zeros() as u8, mode };
        let room = hosts.iter().filter(|host| with_token(&host.instruction, next(tokens), target).is_some()).count();
        if tokens.count_ones() as usize > room + 1 {
            syncs.push(Sync { line: index, function, tokens, annotation: Annotation::NONE });
            continue;
        }
        for host in hosts.iter_mut().rev() {
            if let Some(annotation) = with_token(&host.instruction, next(tokens), target).filter(|_| tokens != 0) {
                host.instruction.annotation = annotation;
                tokens &= tokens - 1;
            }
        }
        if tokens != 0 {
            syncs.push(Sync::nop(index, Annotation { distance: None, token: Some(next(tokens)) }));
        }
    }
}

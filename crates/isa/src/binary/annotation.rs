//! The eight bits of the scoreboard field (IGA's `iga_types_swsb.cpp`, mode `ThreeDistPipe`).

use crate::{Annotation, Distance, Opcode, Pipe, Token, TokenMode};

const BOTH: u8 = 0x80;

const fn pipe_code(pipe: Pipe) -> u8 {
    match pipe {
        Pipe::Inferred => 0x00,
        Pipe::All => 0x08,
        Pipe::Float => 0x10,
        Pipe::Integer => 0x18,
        Pipe::Long => 0x50,
    }
}

const fn mode_code(mode: TokenMode) -> u8 {
    match mode {
        TokenMode::Destination => 0x20,
        TokenMode::Source => 0x30,
        TokenMode::Set => 0x40,
    }
}

/// When the field holds both a distance and a token, the opcode says what they mean.
fn implied(opcode: Opcode) -> (Pipe, TokenMode) {
    match opcode {
        Opcode::Send | Opcode::Sendc => (Pipe::All, TokenMode::Set),
        Opcode::Math | Opcode::Dpas | Opcode::Dpasw => (Pipe::Inferred, TokenMode::Set),
        _ => (Pipe::Inferred, TokenMode::Destination),
    }
}

pub(super) fn encode(annotation: Annotation, opcode: Opcode) -> Option<u8> {
    match (annotation.distance, annotation.token) {
        (Some(Distance { count: 0 | 8.., .. }), _) | (_, Some(Token { id: 16.., .. })) => None,
        (None, None) => Some(0),
        (Some(distance), None) => Some(pipe_code(distance.pipe) | distance.count),
        (None, Some(token)) => Some(mode_code(token.mode) | token.id),
        (Some(distance), Some(token)) => {
            (implied(opcode) == (distance.pipe, token.mode)).then_some(BOTH | distance.count << 4 | token.id)
        }
    }
}

pub(super) fn decode(code: u8, opcode: Opcode) -> Option<Annotation> {
    let distance = |pipe, count| (count != 0).then_some(Distance { pipe, count });
    let id = code & 0xf;
    if code & BOTH != 0 {
        let (pipe, mode) = implied(opcode);
        return Some(Annotation { distance: distance(pipe, code >> 4 & 7), token: Some(Token { id, mode }) });
    }
    let modes = [TokenMode::Destination, TokenMode::Source, TokenMode::Set];
    if let Some(mode) = modes.into_iter().find(|&mode| mode_code(mode) == code & 0xf0) {
        return Some(Annotation::token(id, mode));
    }
    let pipes = [Pipe::Inferred, Pipe::All, Pipe::Float, Pipe::Integer, Pipe::Long];
    let pipe = pipes.into_iter().find(|&pipe| pipe_code(pipe) == code & 0xf8)?;
    Some(Annotation { distance: distance(pipe, code & 7), token: None })
}

//! The scoreboard field (IGA's `iga_types_swsb.cpp`, modes `SingleDistPipe`, `ThreeDistPipe` and `FourDistPipe`).

use crate::{Annotation, Distance, Opcode, Pipe, Target, Token, TokenMode};

const PIPES: [Pipe; 6] = [Pipe::Inferred, Pipe::All, Pipe::Float, Pipe::Integer, Pipe::Long, Pipe::Math];
const MODES: [TokenMode; 3] = [TokenMode::Destination, TokenMode::Source, TokenMode::Set];

/// One way to code the field.
#[derive(Clone, Copy)]
struct Scheme {
    pipes: u8,
    token_bits: u32,
}

impl Scheme {
    #[inline(always)]
    fn of(target: &Target, is_wide: bool) -> Scheme {
        if is_wide {
            Scheme { pipes: 4, token_bits: 5 }
        } else {
            Scheme { pipes: target.in_order_pipes.min(3), token_bits: 4 }
        }
    }

    #[inline(always)]
    fn pipe_code(self, pipe: Pipe) -> Option<u16> {
        Some(match (pipe, self.pipes) {
            (Pipe::Inferred, _) | (Pipe::All | Pipe::Integer, 1) => 0x00,
            (_, 1) | (Pipe::Math, 3) => return None,
            (Pipe::All, _) => 0x08,
            (Pipe::Float, _) => 0x10,
            (Pipe::Integer, _) => 0x18,
            (Pipe::Long, 3) => 0x50,
            (Pipe::Long, _) => 0x20,
            (Pipe::Math, _) => 0x28,
        })
    }

    #[inline(always)]
    fn mode_code(self, mode: TokenMode) -> u16 {
        let codes = if self.pipes == 4 { [0x80, 0xa0, 0xc0] } else { [0x20, 0x30, 0x40] };
        match mode {
            TokenMode::Destination => codes[0],
            TokenMode::Source => codes[1],
            TokenMode::Set => codes[2],
        }
    }

    /// When the field holds both a distance and a token, its top bits count from 1 through these meanings.
    #[inline(always)]
    fn pairs(self, opcode: Opcode) -> &'static [(Pipe, TokenMode)] {
        use {Opcode::*, Pipe::*, TokenMode::*};
        match (opcode, self.pipes) {
            (Send | Sendc, 4) => &[(All, Set), (Float, Set), (Integer, Set)],
            (Dpas | Dpasw, 4) => &[(Inferred, Set), (Inferred, Source), (Inferred, Destination)],
            (_, 4) => &[(Inferred, Destination), (Inferred, Source), (All, Destination)],
            (Send | Sendc, 3) => &[(All, Set)],
            (Send | Sendc | Opcode::Math | Dpas | Dpasw, _) => &[(Inferred, Set)],
            _ => &[(Inferred, Destination)],
        }
    }
}

#[inline(always)]
pub(super) fn encode(annotation: Annotation, opcode: Opcode, target: &Target, is_wide: bool) -> Option<u16> {
    let scheme = Scheme::of(target, is_wide);
    match (annotation.distance, annotation.token) {
        (Some(Distance { count: 0 | 8.., .. }), _) => None,
        (_, Some(token)) if token.id >> scheme.token_bits != 0 => None,
        (None, None) => Some(0),
        (Some(distance), None) => Some(scheme.pipe_code(distance.pipe)? | u16::from(distance.count)),
        (None, Some(token)) => Some(scheme.mode_code(token.mode) | u16::from(token.id)),
        (Some(distance), Some(token)) => {
            let pipe = if scheme.pipe_code(distance.pipe)? == 0 { Pipe::Inferred } else { distance.pipe };
            let pair = scheme.pairs(opcode).iter().position(|&pair| pair == (pipe, token.mode))? as u16 + 1;
            Some((pair << 3 | u16::from(distance.count)) << scheme.token_bits | u16::from(token.id))
        }
    }
}

pub(super) fn decode(code: u16, opcode: Opcode, target: &Target, is_wide: bool) -> Option<Annotation> {
    let scheme = Scheme::of(target, is_wide);
    let distance = |pipe, count: u16| (count & 7 != 0).then_some(Distance { pipe, count: count as u8 & 7 });
    let (id, rest) = (code as u8 & ((1 << scheme.token_bits) - 1), code >> scheme.token_bits);
    if let Some(pair) = (rest >> 3).checked_sub(1) {
        let (pipe, mode) = scheme.pairs(opcode)[usize::from(pair)];
        return Some(Annotation { distance: distance(pipe, rest), token: Some(Token { id, mode }) });
    }
    if let Some(mode) = MODES.into_iter().find(|&mode| scheme.mode_code(mode) == rest << scheme.token_bits) {
        return Some(Annotation::token(id, mode));
    }
    let pipe = PIPES.into_iter().find(|&pipe| scheme.pipe_code(pipe) == Some(code & !7))?;
    Some(Annotation { distance: distance(pipe, code), token: None })
}

//! Damage to words, ids, opcodes, types and whole instructions, much of which leaves the module valid.

use fastrand::Rng;
use spirv::Op;

use super::CHOICE;
use crate::bytes;

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;

pub fn damage(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let mutant = Module::read(input).zip(Module::read(donor)).and_then(|(mut module, donor)| {
        module.mutate(&donor, random)?;
        Some(module.bytes())
    });
    match mutant {
        Some(mutant) => *input = mutant,
        None => bytes::mutate(input, donor, random),
    }
}

struct Module {
    header: [u32; HEADER_WORDS],
    /// Each starts with its opcode, without the length.
    instructions: Vec<Vec<u32>>,
}

/// What an id stands for. One is best replaced by another of its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Type,
    Label,
    Function,
    /// With the id of its type.
    Value(u32),
}

impl Module {
    fn read(bytes: &[u8]) -> Option<Self> {
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (&header, mut rest) = words.split_first_chunk()?;
        let mut instructions = Vec::new();
        while let Some(&first) = rest.first() {
            let whole;
            (whole, rest) = rest.split_at((first as usize >> 16).clamp(1, rest.len()));
            instructions.push([&[first & 0xffff], &whole[1..]].concat());
        }
        Some(Self { header, instructions })
    }

    fn bytes(mut self) -> Vec<u8> {
        self.instructions.iter_mut().for_each(|words| words[0] |= (words.len() as u32) << 16);
        self.header.into_iter().chain(self.instructions.concat()).flat_map(u32::to_le_bytes).collect()
    }

    /// The ids that the instructions before `end` define, as far as that shows without the grammar.
    fn ids(&self, end: usize) -> Vec<(u32, Kind)> {
        let mut ids = Vec::new();
        for words in &self.instructions[..end] {
            let definition = match (Op::from_u32(words[0]), &words[1..]) {
                (Some(op), &[id, ..]) if op.is_type() => (id, Kind::Type),
                (Some(Op::Label), &[id]) => (id, Kind::Label),
                (Some(Op::Function), &[_, id, ..]) => (id, Kind::Function),
                (_, &[ty, id, ..]) if ids.contains(&(ty, Kind::Type)) => (id, Kind::Value(ty)),
                _ => continue,
            };
            ids.push(definition);
        }
        ids
    }

    fn new_id(&mut self) -> u32 {
        let id = self.header[ID_BOUND];
        self.header[ID_BOUND] = id.wrapping_add(1);
        id
    }

    /// The place of an instruction, most often of one in a function.
    fn place(&self, random: &mut Rng) -> Option<usize> {
        let code = self.instructions.iter().position(|words| words[0] == Op::Label as u32);
        let first = code.filter(|_| random.u8(..3) > 0).unwrap_or(0);
        random.choice(first..self.instructions.len())
    }

    fn mutate(&mut self, donor: &Self, random: &mut Rng) -> Option<()> {
        let (place, other) = (self.place(random)?, self.place(random)?);
        let words = &mut self.instructions[place];
        let operand = random.choice(1..words.len());
        match random.u8(..24) {
            0 => self.header[CHOICE] = random.u32(..),
            1..4 => words[operand?] = any_number(words[operand?], random),
            4..7 => words[0] = any_opcode(words[0], random),
            7 => words[0] = donor.instructions[donor.place(random)?][0],
            8 if random.bool() => drop(words.remove(operand?)),
            8 => words.push(words[operand?]),
            9 | 10 => drop(self.instructions.remove(place)),
            11 => {
                let moved = self.instructions.remove(place);
                self.instructions.insert(other, moved);
            }
            12..16 => self.change_id(place, operand?, random)?,
            16..20 => self.change_type(random)?,
            20 | 21 => self.transplant(donor, place, random)?,
            _ => self.change_literal(random)?,
        }
        Some(())
    }

    fn change_id(&mut self, place: usize, operand: usize, random: &mut Rng) -> Option<()> {
        let all = self.ids(self.instructions.len());
        let kind = all.iter().find(|(id, _)| *id == self.instructions[place][operand]).map(|&(_, kind)| kind);
        let mut choices =
            if matches!(kind, Some(Kind::Value(_))) && random.u8(..4) > 0 { self.ids(place) } else { all };
        if random.u8(..4) > 0 {
            choices.retain(|&(_, other)| Some(other) == kind);
        }
        self.instructions[place][operand] = random.choice(choices)?.0;
        Some(())
    }

    /// The number of a library function, a constant's value, an operation on constants, or a decoration.
    fn change_literal(&mut self, random: &mut Rng) -> Option<()> {
        let choices = [(Op::ExtInst, 4), (Op::Constant, 3), (Op::SpecConstantOp, 3), (Op::Decorate, 2)];
        let is_chosen = |words: &[u32], &(op, index): &(Op, usize)| words[0] == op as u32 && index < words.len();
        let literals = self.instructions.iter_mut().filter_map(|words| {
            let &(op, index) = choices.iter().find(|choice| is_chosen(words, choice))?;
            Some((op, &mut words[index]))
        });
        let (op, literal) = random.choice(literals.collect::<Vec<_>>())?;
        *literal = match op {
            Op::Constant => any_number(*literal, random),
            Op::SpecConstantOp => any_opcode(*literal, random),
            _ => random.u32(..205),
        };
        Some(())
    }

    /// Declares a type after another, and has the later instructions use it instead. Constants become null or stay.
    fn change_type(&mut self, random: &mut Rng) -> Option<()> {
        let is_type = |&place: &usize| Op::from_u32(self.instructions[place][0]).is_some_and(Op::is_type);
        let place = random.choice((0..self.instructions.len()).filter(is_type).collect::<Vec<_>>())?;
        let (old, new) = (*self.instructions[place].get(1)?, self.new_id());
        let (op, operands) = match (random.u8(..8), &self.instructions[place][..]) {
            (0..6, &[op, _, _, pointee]) if op == Op::TypePointer as u32 => {
                (Op::TypePointer, vec![random.choice([0, 4, 5, 7, 8])?, pointee])
            }
            (0..3, _) => (Op::TypeInt, vec![random.choice([1, 7, 8, 8, 16, 16, 24, 32, 33, 64, 64])?, 0]),
            (3, _) => (Op::TypeFloat, vec![16 << random.u8(..3)]),
            (4..6, _) => (Op::TypeVector, vec![old, random.choice([2, 3, 4, 8, 16])?]),
            (6, _) => (Op::TypeStruct, vec![old; random.usize(..3)]),
            _ => (Op::TypePointer, vec![random.choice([0, 4, 5, 7, 8])?, old]),
        };
        let keeps_constants = random.bool();
        for words in &mut self.instructions[place + 1..] {
            let uses = match Op::from_u32(words[0]) {
                Some(Op::Constant) if keeps_constants || words.get(1) != Some(&old) => continue,
                Some(Op::Constant) => {
                    words.truncate(3);
                    words[0] = Op::ConstantNull as u32;
                    1..2
                }
                Some(Op::TypeInt | Op::TypeFloat | Op::Line) => continue,
                Some(Op::TypePointer) => 3..4,
                Some(Op::TypeVector | Op::TypeArray) => 2..3,
                Some(Op::TypeStruct | Op::TypeFunction) => 2..words.len(),
                _ => 1..2,
            };
            words.get_mut(uses).into_iter().flatten().filter(|word| **word == old).for_each(|word| *word = new);
        }
        self.instructions.insert(place + 1, [vec![op as u32, new], operands].concat());
        Some(())
    }

    /// Inserts one of the donor's instructions with ids of this module, and has the next one use its result.
    fn transplant(&mut self, donor: &Self, place: usize, random: &mut Rng) -> Option<()> {
        let (theirs, ours) = (donor.ids(donor.instructions.len()), self.ids(place));
        let mut words = donor.instructions[donor.place(random)?].clone();
        let mut chosen_type = None;
        for word in &mut words[1..] {
            let Some(&(_, kind)) = theirs.iter().find(|(id, _)| id == word) else { continue };
            let is_strict = random.u8(..3) > 0;
            let suits = |other: Kind| match (kind, other) {
                (Kind::Value(_), Kind::Value(ty)) => !is_strict || chosen_type.is_none_or(|chosen| chosen == ty),
                _ => kind == other,
            };
            let choices: Vec<_> = ours.iter().filter(|(_, other)| suits(*other)).collect();
            *word = random.choice(choices).map_or(*word, |&(id, _)| id);
            chosen_type = chosen_type.or((kind == Kind::Type).then_some(*word));
        }
        if let [_, ty, result, ..] = &mut words[..]
            && Some(*ty) == chosen_type
        {
            *result = self.new_id();
            let mut later = self.instructions[place..].iter_mut().flat_map(|words| words.iter_mut().skip(2));
            if let Some(word) = later.find(|word| ours.contains(&(**word, Kind::Value(*ty)))) {
                *word = *result;
            }
        }
        self.instructions.insert(place, words);
        Some(())
    }
}

fn any_number(old: u32, random: &mut Rng) -> u32 {
    match random.u8(..5) {
        0 => old ^ 1 << random.u8(..32),
        1 => old.wrapping_add_signed(random.i32(-3..4)),
        2 => u32::MAX >> random.u8(..32),
        3 => 1 << random.u8(..32),
        _ => random.u32(..10),
    }
}

/// Most often a neighbour, which is likely to take the same operands.
fn any_opcode(old: u32, random: &mut Rng) -> u32 {
    loop {
        let new = match random.u8(..8) {
            0 => random.u32(..404),
            1 => random.u32(5500..6500),
            _ => old.wrapping_add_signed(random.i32(-12..13)),
        };
        if Op::from_u32(new).is_some() {
            return new;
        }
    }
}

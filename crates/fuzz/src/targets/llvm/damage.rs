//! Damage to tokens, types and lines, much of which leaves the text valid.

use std::sync::LazyLock;

use fastrand::Rng;

use super::tokens::{Kind, kind, tokens};
use super::transplant::transplant;
use crate::{bytes, repository};

/// The strings in the reader's source, in order, so that neighbours are words for the same place.
static WORDS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let paths = ["crates/llvm/src", "crates/ir/src/builtin.rs", "crates/ir/src/image.rs"];
    let source = paths.into_iter().flat_map(|path| repository::files(path, "rs")).flatten().collect::<Vec<u8>>();
    let source = String::from_utf8_lossy(&source);
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    source.lines().flat_map(|line| line.split('"').skip(1).step_by(2)).filter(is_word).map(String::from).collect()
});

pub fn damage(input: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    let (text, other) = (String::from_utf8_lossy(input), String::from_utf8_lossy(donor));
    let mutant = match random.u8(..16) {
        0 => text.split_once('\n').map(|(_, rest)| format!("; {}\n{rest}", random.u32(..))),
        1..4 => change_lines(&text, &other, random),
        4..7 => add_instruction(&text, &other, random),
        _ => change_tokens(&text, &other, random),
    };
    match mutant {
        Some(mutant) => *input = mutant.into_bytes(),
        None => bytes::mutate(input, donor, random),
    }
}

fn change_lines(text: &str, donor: &str, random: &mut Rng) -> Option<String> {
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let [first, second] = [random.choice(0..lines.len())?, random.choice(0..lines.len())?];
    match random.u8(..7) {
        0 | 1 => drop(lines.remove(first)),
        2 => drop(lines.drain(bytes::short_run(lines.len(), random))),
        3 => lines.swap(first, second),
        4 => lines.insert(first, lines[second]),
        5 => lines.insert(first, random.choice(donor.split_inclusive('\n').collect::<Vec<_>>())?),
        _ => {
            let line = lines.remove(first);
            lines.insert(second, line);
        }
    }
    Some(lines.concat())
}

fn add_instruction(text: &str, donor: &str, random: &mut Rng) -> Option<String> {
    let is_plain = |line: &&str| line.starts_with("  ") && !line.contains("label") && !line.starts_with("  ret");
    let instruction = random.choice(donor.lines().filter(is_plain).collect::<Vec<_>>())?;
    let place = random.choice(text.match_indices("\n  ").map(|(place, _)| place + 1).collect::<Vec<_>>())?;
    Some(transplant(instruction.split(", !").next()?, text, place, random))
}

/// Changes one token, or all that are like it: so a value, a function and its declaration change together.
fn change_tokens(text: &str, donor: &str, random: &mut Rng) -> Option<String> {
    use Kind::*;
    let wanted =
        random.choice([Type, Type, Type, Number, Number, Word, Word, Local, Local, Global, Global, Metadata, Other])?;
    let mut parts = tokens(text);
    let places: Vec<usize> = (0..parts.len()).filter(|&place| kind(parts[place]) == wanted).collect();
    let place = *random.choice(&places)?;
    let old = parts[place];
    let (new, everywhere) = match (wanted, random.u8(..4)) {
        (Type, 0) => (any_type(old, random), false),
        (Type, _) => (any_type(old, random), true),
        (Number, 1..) => (any_number(random), false),
        (Local, 0) => (any_constant(random), false),
        (Word, 1..) => (other_word(old, random)?, false),
        (Global | Metadata, 1..) => (other_name(old, random)?, true),
        (Word | Number | Other, _) => (random.choice(tokens(donor))?.into(), false),
        _ => (parts[*random.choice(&places)?].into(), false),
    };
    parts[place] = &new;
    parts.iter_mut().filter(|part| everywhere && **part == old).for_each(|part| *part = &new);
    Some(parts.concat())
}

/// One that is often like `old`.
fn any_type(old: &str, random: &mut Rng) -> String {
    const INTEGERS: [&str; 10] = ["i1", "i8", "i16", "i32", "i64", "i2", "i7", "i24", "i33", "i48"];
    const FLOATS: [&str; 3] = ["half", "float", "double"];
    const POINTERS: [&str; 5] = ["ptr", "ptr addrspace(1)", "ptr addrspace(2)", "ptr addrspace(3)", "ptr addrspace(4)"];
    let element = old.rsplit_once(" x ").map_or(old, |(_, rest)| rest.trim_end_matches('>'));
    let family: &[&str] = match (random.u8(..8), element.bytes().next()) {
        (0, _) | (3.., Some(b'i')) => &INTEGERS,
        (1, _) | (3.., Some(b'p')) => &POINTERS,
        _ => &FLOATS,
    };
    let other = family[random.usize(..family.len())];
    let count = [1, 2, 3, 4, 5, 8, 16, 17, 0][random.usize(..9)];
    match random.u8(..12) {
        0..3 => format!("<{count} x {element}>"),
        3 => format!("<{count} x {other}>"),
        4 => format!("[{count} x {old}]"),
        5 => {
            [format!("{{ {old}, {other} }}"), format!("<{{ {other}, {old} }}>"), "{}".into()][random.usize(..3)].clone()
        }
        6..9 => old.replace(element, other),
        _ => other.into(),
    }
}

fn any_number(random: &mut Rng) -> String {
    let power = 1_i128 << random.u8(..65);
    match random.u8(..8) {
        0..4 => random.i8(-1..9).to_string(),
        4 => (1 << random.u8(..12)).to_string(),
        5 => power.to_string(),
        6 => (power - 1).to_string(),
        _ => (-power).to_string(),
    }
}

fn any_constant(random: &mut Rng) -> String {
    let words = ["undef", "zeroinitializer", "true", "1.0", "-0.0", "0x7FF8000000000000", "0x7FF0000000000000"];
    words.get(random.usize(..words.len() + 3)).map_or_else(|| any_number(random), |&word| word.into())
}

/// Replaces a word of the reader's in it with a neighbour, or a number in it with another.
fn other_word(old: &str, random: &mut Rng) -> Option<String> {
    if let Some(digits) = random.choice(old.split(|c: char| !c.is_ascii_digit()).collect::<Vec<_>>())
        && !digits.is_empty()
    {
        return Some(old.replacen(digits, &any_number(random), 1));
    }
    let is_part = |word: &str| word == old || word.len() > 2 && old.contains(word);
    let index = random.choice((0..WORDS.len()).filter(|&index| is_part(&WORDS[index])).collect::<Vec<_>>())?;
    let reach = if random.bool() { 6 } else { 60 };
    let neighbour = WORDS.get(random.usize(index.saturating_sub(reach)..=index + reach))?;
    Some(old.replacen(&WORDS[index], neighbour, 1))
}

/// Keeps the length in a mangled name right.
fn other_name(old: &str, random: &mut Rng) -> Option<String> {
    let Some(mangled) = old.strip_prefix("@_Z") else { return other_word(old, random) };
    let (length, rest) = mangled.split_at(mangled.find(|c: char| !c.is_ascii_digit())?);
    let (name, parameters) = rest.split_at_checked(length.parse().ok()?)?;
    let name = other_word(name, random)?;
    Some(format!("@_Z{}{name}{parameters}", name.len()))
}

//! The container, `.ze_info`, line tables and fat binaries, and behind them ocloc's commands and the simulator.
//!
//! Two bytes of the ELF header's padding choose what is done with a binary, and the simulator's options.

use std::ops::Range;
use std::path::Path;

use fastrand::Rng;
use object::LittleEndian as LE;
use object::elf::{FileHeader64, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use xebec_isa::{DG2, Target as Gpu};
use xebec_zebin::{LineTable, Program};

use super::{binaries, decoder, ocloc};
use crate::{Outcome, Seeds, Target, bytes};

pub const TARGET: Target = Target { name: "zebin", run, seeds, tools: &[], mutate, mutants: 500 };

const ACTION: usize = 14;
const CHOICE: usize = 15;

/// A seed must leave room to grow within the fuzzer's 16 KiB.
const MOST_SEED_BYTES: usize = 13_000;

const NUMBERS: [u64; 20] =
    [0, 1, 2, 3, 4, 8, 16, 24, 32, 64, 96, 128, 240, 256, 1024, 0xffff, 1 << 18, 1 << 31, 0xffff_ffff, u64::MAX];

fn run(input: &[u8]) -> Outcome {
    let files = [(Path::new("z"), input)];
    let (program, action) = (Program::read(input), input.get(ACTION).map_or(0, |action| action % 8));
    if action == 1 || input.starts_with(b"!") {
        ocloc::run(["validate", "-file", "z"], &files);
        ocloc::run(["concat", "z", "z"], &files);
    }
    if action == 2
        && let Some(parts) = ocloc::run(["disasm", "-file", "z", "-device", "dg2"], &files)
    {
        let parts: Vec<_> = parts.iter().map(|(name, bytes)| (name.as_path(), bytes.as_slice())).collect();
        ocloc::run(["asm", "-file", "back"], &parts);
    }
    let Ok(program) = program else { return Outcome::Refused };
    let lines = LineTable::read(input, &program).unwrap_or_default();
    for sequence in &lines.sequences {
        let places = sequence.rows.iter().take(8).filter_map(|&(offset, _)| lines.at(sequence.kernel, offset));
        places.for_each(|place| drop(lines.describe(place).to_string()));
    }
    if action == 3 {
        drop(program.write());
    }
    binaries::simulate(&program, input[CHOICE]);
    Outcome::Accepted
}

/// Each kernel that is small enough, as a binary of its own, and a fat binary.
fn seeds(seeds: Seeds) -> Vec<Vec<u8>> {
    let mut files = Vec::new();
    for (_, program) in binaries::compiled(seeds) {
        let whole = program.write().expect("it is our own");
        let alone = |kernel: &xebec_zebin::Kernel| {
            Program { kernels: vec![kernel.clone()], lines: LineTable::default(), ..program.clone() }.write().ok()
        };
        match whole.len() > MOST_SEED_BYTES {
            true => files.extend(program.entry_points().filter_map(alone)),
            false => files.push(whole),
        }
    }
    files.retain(|file| file.len() <= MOST_SEED_BYTES);
    let fat = ocloc::run(["concat", "z"], &[(Path::new("z"), &files[0])]).expect("it names its device").remove(0).1;
    files.push(fat);
    files
}

/// Where the parts of a section are in its file.
#[derive(Clone)]
struct Section {
    name: Vec<u8>,
    header: usize,
    contents: Range<usize>,
}

fn sections(file: &[u8]) -> Option<Vec<Section>> {
    let elf = FileHeader64::<LE>::parse(file).ok()?;
    let table = elf.sections(LE, file).ok()?;
    let section = |(index, header): (usize, &SectionHeader64<LE>)| {
        let (start, size) = (header.sh_offset(LE) as usize, header.data(LE, file).ok()?.len());
        let (name, offset) = (table.section_name(LE, header).ok()?.to_vec(), index * size_of_val(header));
        (size > 0).then(|| Section { name, header: elf.e_shoff(LE) as usize + offset, contents: start..start + size })
    };
    Some(table.iter().enumerate().filter_map(section).collect())
}

fn choose(file: &[u8], prefix: &str, random: &mut Rng) -> Option<Section> {
    let mut sections = sections(file)?;
    sections.retain(|section| section.name.starts_with(prefix.as_bytes()));
    random.choice(sections)
}

fn mutate(file: &mut Vec<u8>, donor: &[u8], random: &mut Rng) {
    if mutate_section(file, donor, random).is_none() {
        bytes::mutate(file, donor, random);
    }
}

/// Leaves the rest of the file as it is, so that the damage gets past the container.
fn mutate_section(file: &mut Vec<u8>, donor: &[u8], random: &mut Rng) -> Option<()> {
    let kind = random.u8(..16);
    let prefix = match kind {
        0..5 => ".text.",
        5..10 => ".ze_info",
        10 => ".debug_line",
        _ => "",
    };
    let section = choose(file, prefix, random)?;
    let mut contents = file[section.contents.clone()].to_vec();
    let given = choose(donor, prefix, random).map_or(&[][..], |section| &donor[section.contents]);
    match kind {
        0..5 => {
            let notes = Program::read(file).map(|program| program.target).unwrap_or_default();
            let gpu = Gpu::of_families(notes.product_family, notes.core_family).unwrap_or(&DG2);
            decoder::damage_instruction(&mut contents, gpu, random);
        }
        5..9 => contents = damage_metadata(&contents, given, random)?,
        9..12 => bytes::mutate(&mut contents, given, random),
        12 => set_number(&mut contents, random),
        13 => {
            set_number(&mut file[section.header..][..size_of::<SectionHeader64<LE>>()], random);
            return Some(());
        }
        _ => {
            file[random.usize(ACTION..=CHOICE)] = random.u8(..);
            return Some(());
        }
    }
    replace(file, &section, &contents);
    Some(())
}

/// Gives one field of a record a value at some edge.
fn set_number(records: &mut [u8], random: &mut Rng) {
    let size = 2 << random.u8(..3);
    if let Some(field) = random.choice(records.chunks_exact_mut(size)) {
        field.copy_from_slice(&NUMBERS[random.usize(..NUMBERS.len())].to_le_bytes()[..size]);
    }
}

/// Changes a line's number, or takes the value of its key from the donor, or removes or inserts a few lines.
fn damage_metadata(text: &[u8], donor: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let [mut lines, given] =
        [text, donor].map(|text| String::from_utf8_lossy(text).lines().map(str::to_owned).collect::<Vec<_>>());
    let run = bytes::short_run(lines.len(), random);
    let line = lines.get(run.start)?.clone();
    let digits =
        random.choice(line.split(|each: char| !each.is_ascii_digit()).filter(|it| !it.is_empty()).collect::<Vec<_>>());
    match (random.u8(..8), digits) {
        (0..5, Some(digits)) => {
            let number = NUMBERS[random.usize(..NUMBERS.len())] as u32;
            lines[run.start] = line.replacen(digits, &number.to_string(), 1);
        }
        (0..5, None) => {
            let key = line.split_inclusive(':').next()?;
            lines[run.start] = random.choice(given.into_iter().filter(|it| it.starts_with(key)).collect::<Vec<_>>())?;
        }
        (5, _) => drop(lines.drain(run)),
        _ => drop(lines.splice(run.start..run.start, given[bytes::short_run(given.len(), random)].to_vec())),
    }
    Some((lines.join("\n") + "\n").into())
}

/// Contents that have grown move to the end of the file.
fn replace(file: &mut Vec<u8>, section: &Section, contents: &[u8]) {
    let Range { mut start, end } = section.contents;
    if contents.len() > end - start {
        start = if end == file.len() { start } else { file.len().next_multiple_of(8) };
        file.resize(start + contents.len(), 0);
    }
    file[start..][..contents.len()].copy_from_slice(contents);
    let place = [start as u64, contents.len() as u64].map(u64::to_le_bytes).concat();
    file[section.header + std::mem::offset_of!(SectionHeader64<LE>, sh_offset)..][..place.len()]
        .copy_from_slice(&place);
}

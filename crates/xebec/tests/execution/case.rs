//! A case's source, launch and inputs, and how its results are judged.

use std::path::Path;

use xebec_isa::Target;
use xebec_witness::opencl::{Argument, Buffers, Call};

const PRELUDE: &str = include_str!("prelude.h");

/// As in the prelude.
const SLOTS: usize = 512;
const INPUTS: usize = 1024;

/// Integers at which arithmetic changes its behaviour.
const EDGES: [u32; 12] = [0, 1, 2, 31, 32, 0x7f, 0x80, 0xffff, 0x7fff_ffff, 0x8000_0000, 0xffff_fffe, 0xffff_ffff];

pub struct Case {
    pub name: String,
    pub source: String,
    /// The `-cl-std` option.
    pub standard: String,
    /// Build options for Xebec alone.
    pub options: String,
    pub call: Call,
    /// The targets that take every route, in place of the usual mixture.
    pub targets: Vec<&'static Target>,
    /// The passes that must change the kernel.
    pub fires: Vec<String>,
    /// What its assembly must hold.
    pub emits: Vec<String>,
    /// The words with which a target may refuse it.
    pub refusals: Vec<String>,
    ulps: u32,
}

impl Case {
    pub fn read(path: &Path) -> Self {
        let text = std::fs::read_to_string(path).unwrap();
        let setting = |key: &str, default: &'static str| {
            text.lines().find_map(|line| line.strip_prefix(&format!("// {key}: "))).unwrap_or(default)
        };
        let sizes =
            |key, default| setting(key, default).split(',').map(|size| size.parse().unwrap()).collect::<Vec<u32>>();
        // A group of 40 leaves the last thread part empty at SIMD16 and at SIMD32.
        let (global, local) = (sizes("global", "80"), sizes("local", "40"));
        let results = vec![0; SLOTS * 4 * global.iter().product::<u32>() as usize];

        let mut random = fastrand::Rng::with_seed(1);
        let word = |_| if random.u8(..4) == 0 { EDGES[random.usize(..EDGES.len())] } else { random.u32(..) };
        let words = (0..INPUTS).map(word).flat_map(u32::to_le_bytes).collect();
        let reals = (0..INPUTS).flat_map(|_| (random.f32() * 16.0 - 8.0).to_le_bytes()).collect();
        let mut arguments = Vec::from([results.clone(), results, words, reals].map(Argument::Buffer));
        arguments.push(Argument::Value(5_u32.to_le_bytes().into()));
        for extra in setting("extra", "").split_terminator(", ") {
            let (kind, size) = extra.split_once(' ').unwrap();
            let size: u32 = size.parse().unwrap();
            let mut bytes = || (0..size).map(|_| random.u8(..)).collect();
            arguments.push(match kind {
                "buffer" => Argument::Buffer(bytes()),
                "value" => Argument::Value(bytes()),
                "local" => Argument::Local(size),
                _ => panic!("{}: no kind of argument is called {kind}", path.display()),
            });
        }
        let mut call = Call::new("test", &global, &local, arguments);
        call.global_offset = sizes("offset", "0,0,0").try_into().unwrap();
        Self {
            name: path.file_stem().unwrap().to_str().unwrap().into(),
            source: format!("{PRELUDE}#line 1\n{text}"),
            standard: format!("-cl-std={}", setting("standard", "CL1.2")),
            options: setting("options", "").into(),
            ulps: setting("ulps", "0").parse().unwrap(),
            targets: setting("target", "").split_terminator(", ").map(|name| Target::named(name).unwrap()).collect(),
            fires: setting("fires", "").split_terminator(", ").map(String::from).collect(),
            emits: text.lines().filter_map(|line| line.strip_prefix("// emits: ")).map(String::from).collect(),
            refusals: text.lines().filter_map(|line| line.strip_prefix("// refused: ")).map(String::from).collect(),
            call,
        }
    }

    pub fn compare(&self, got: &Buffers, expected: &Buffers) -> Result<(), Box<dyn std::error::Error>> {
        let items = self.call.global_size.iter().product::<u32>() as usize;
        let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect::<Vec<_>>();
        for (argument, (got, expected)) in got.iter().zip(expected).enumerate().filter(|(_, (x, y))| x != y) {
            let (got, expected) = (words(got), words(expected));
            let agree = |x, y| x == y || argument == 1 && self.is_near(f32::from_bits(x), f32::from_bits(y));
            let wrong: Vec<usize> = (0..got.len()).filter(|&index| !agree(got[index], expected[index])).collect();
            let Some(&index) = wrong.first() else { continue };
            let (slot, item, got, expected) = (index / items, index % items, got[index], expected[index]);
            let first = match argument {
                0 => format!("PUT {slot} of work-item {item} is {got:#x}, not {expected:#x}"),
                1 => format!(
                    "NEAR {slot} of work-item {item} is {:e}, not {:e}",
                    f32::from_bits(got),
                    f32::from_bits(expected)
                ),
                _ => format!("word {index} of argument {argument} is {got:#x}, not {expected:#x}"),
            };
            return Err(format!("{first}; {} words differ", wrong.len()).into());
        }
        Ok(())
    }

    fn is_near(&self, got: f32, expected: f32) -> bool {
        let ulp = expected.abs().next_up() - expected.abs();
        got.is_nan() && expected.is_nan() || got == expected || (got - expected).abs() <= ulp * self.ulps as f32
    }
}

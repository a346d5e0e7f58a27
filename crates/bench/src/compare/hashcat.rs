//! Inputs on which hashcat's kernels crack something.
//!
//! These kernels hash candidates, and write only if a hash is among the wanted digests. On random inputs they write
//! nothing, and any two binaries would agree. So we learn a candidate's digest from IGC's binary, and put it on the
//! list. Before it searches the list, a kernel looks each word of the digest up in a bitmap; the shortest bitmap on
//! which it stays in bounds gives away the index, which is a byte of the digest.
//!
//! The layouts are those of `inc_types.h` in hashcat 6.2.6.

use anyhow::{Context, Result};
use fastrand::Rng;
use xebec_sim::{FaultKind, Options};
use xebec_witness::opencl::{Argument, Call};
use xebec_zebin::Kernel;

use super::handshake::handshake;
use crate::device::Simulator;
use crate::element::word_bytes;

const TRIALS: u32 = 4;
const WORK_ITEMS: u32 = 64;
/// Work-items from this one on return at once.
const CANDIDATES: u32 = 61;
/// Rules, suffixes or masks that the inner loop of a fast hash applies to each candidate.
const AMPLIFIERS: u32 = 6;
/// Enough for one work-item's state in any slow hash of the corpus.
const STATE_WORDS: u32 = 1100;
const BITMAP_WORDS: usize = 256;
/// For each word of a digest as the kernel computes it, its place in `digest_t`: the corpus's `DGST_R0` to `DGST_R3`.
const DIGEST_ORDER: [usize; 4] = [0, 3, 2, 1];
const RULE_FUNCTIONS: &[u8] = b":lucCtTrdpf{}$^[]DxOio's@zZqkK*LR+-.,yYEe";

type Digest = [u32; 4];

/// `kernel_param_t`, as far as it varies.
#[derive(Clone, Copy)]
pub struct Parameters {
    pub bitmap_shift: u32,
    /// Of a slow hash.
    pub rounds: u32,
    pub amplifiers: u32,
    pub digests: u32,
    pub candidates: u32,
    /// Which side of a combined password the base word is on.
    pub combination_mode: u32,
}

impl Parameters {
    pub fn bytes(self) -> Vec<u8> {
        let (mask, salt, loop_position, digest_offset, salt_repeat) = (BITMAP_WORDS as u32 - 1, 0, 0, 0, 0);
        let bitmaps = [mask, self.bitmap_shift, self.bitmap_shift];
        let loops = [salt, loop_position, self.rounds, self.amplifiers, self.digests, digest_offset];
        let padded_positions = [self.combination_mode, salt_repeat, 0, 0, 0, self.candidates, 0];
        word_bytes([&bitmaps[..], &loops, &padded_positions].concat())
    }
}

/// A call whose buffers can be replaced by name.
#[derive(Clone)]
struct Input<'a> {
    kernel: &'a Kernel,
    call: Call,
    parameters: Parameters,
}

pub fn calls(igc: &mut Simulator, kernel: &Kernel, seed: u64) -> Result<Vec<Call>> {
    let mut random = Rng::with_seed(seed);
    // A kernel for a single hash (`_s04`, `_sxx`) has no bitmaps, but computes the same as its `_m` sibling.
    let sibling = kernel.name.replace("_s", "_m");
    let mut calls = Vec::new();
    for trial in 0..TRIALS {
        let mut input = Input::generate(kernel, trial, &mut random);
        let candidate = random.u32(..CANDIDATES);
        if let Some((_, version @ ("1" | "2" | "3"))) = kernel.name.split_once("_aux") {
            *input.buffer("esalt_bufs")? = handshake(version.parse()?, input.buffer("tmps")?, candidate, &mut random);
        }
        let first_wanted = if sibling == kernel.name { 0 } else { input.parameters.amplifiers - 1 };
        let mut digests = Vec::new();
        for amplifier in first_wanted..input.parameters.amplifiers {
            digests.extend(input.alone(&sibling, candidate, amplifier)?.learn_digest(igc)?);
        }
        // The kernel's binary search compares the last word first.
        digests.sort_by_key(|&[a, b, c, d]| [d, c, b, a]);
        digests.dedup();
        if !digests.is_empty() {
            *input.buffer("digests_buf")? =
                word_bytes(digests.iter().flat_map(|digest| DIGEST_ORDER.map(|word| digest[word])));
            input.parameters.digests = digests.len() as u32;
        }
        calls.push(input.finish()?.clone());
    }
    Ok(calls)
}

impl<'a> Input<'a> {
    fn generate(kernel: &'a Kernel, trial: u32, random: &mut Rng) -> Input<'a> {
        let longest = match kernel.name.get(kernel.name.len().saturating_sub(2)..) {
            Some("08") => 31,
            Some("16") => 55,
            Some("xx") => 30 * (trial + 1),
            _ => 15,
        };
        let is_slow_hash = kernel.argument_info.iter().any(|parameter| parameter.type_name.contains("_tmp_t"));
        let argument = |parameter: &xebec_zebin::ArgumentInfo| {
            Argument::Buffer(match (parameter.name.as_str(), parameter.type_and_size().0) {
                ("pws", _) => (0..WORK_ITEMS).flat_map(|_| password(random, longest)).collect(),
                (_, "pw_t*") => (0..AMPLIFIERS).flat_map(|_| password(random, 8)).collect(),
                (_, "kernel_rule_t*") => (0..AMPLIFIERS).flat_map(|_| rule(random)).collect(),
                (_, "bf_t*" | "u32x*") => word_bytes((0..AMPLIFIERS).map(|_| random.u32(..))),
                (_, "salt_t*") => salt(random),
                ("tmps", _) if is_slow_hash => word_bytes((0..WORK_ITEMS * STATE_WORDS).map(|_| random.u32(..))),
                // Mostly lengths and kinds, which small numbers keep valid.
                ("esalt_bufs", _) => word_bytes((0..512).map(|_| random.u32(1..=2 + trial))),
                (name, _) if name.starts_with("bitmaps") => vec![0xff; 4 * BITMAP_WORDS],
                _ => vec![0; 512],
            })
        };
        let group = kernel.execution_env.required_work_group_size.map_or(32, |required| required[0]);
        let call =
            Call::new(&kernel.name, &[WORK_ITEMS], &[group], kernel.argument_info.iter().map(argument).collect());
        let amplifiers = if is_slow_hash { 1 } else { AMPLIFIERS };
        let combination_mode = 10001 + trial % 2;
        let parameters =
            Parameters { bitmap_shift: 5, rounds: 2, amplifiers, digests: 1, candidates: CANDIDATES, combination_mode };
        Input { kernel, call, parameters }
    }

    fn buffer(&mut self, name: &str) -> Result<&mut Vec<u8>> {
        let mut named = self.kernel.argument_info.iter().zip(&mut self.call.arguments);
        let found = named.find_map(|(parameter, argument)| match argument {
            Argument::Buffer(bytes) if parameter.name == name => Some(bytes),
            _ => None,
        });
        found.with_context(|| format!("this version of hashcat has no parameter `{name}`"))
    }

    fn finish(&mut self) -> Result<&Call> {
        *self.buffer("kernel_param")? = self.parameters.bytes();
        Ok(&self.call)
    }

    /// The same input for `kernel`, cut down to one candidate and one amplifier.
    fn alone(&self, kernel: &str, candidate: u32, amplifier: u32) -> Result<Input<'a>> {
        let mut alone = self.clone();
        alone.call.kernel = kernel.into();
        alone.call.global_size = alone.call.local_size.clone().unwrap_or_default();
        alone.call.global_offset[0] = candidate;
        (alone.parameters.candidates, alone.parameters.amplifiers) = (candidate + 1, 1);
        for amplifiers in &self.kernel.argument_info[1..4] {
            let bytes = alone.buffer(&amplifiers.name)?;
            bytes.drain(..bytes.len() / AMPLIFIERS as usize * amplifier as usize);
        }
        Ok(alone)
    }

    /// The digest that the kernel looks up, if it looks one up.
    fn learn_digest(mut self, igc: &mut Simulator) -> Result<Option<Digest>> {
        let mut digest = Digest::default();
        for (word, letter) in digest.iter_mut().zip('a'..='d') {
            let bitmap = format!("bitmaps_buf_s1_{letter}");
            for shift in [0, 8, 16, 24] {
                self.parameters.bitmap_shift = shift;
                let mut index = 0;
                for bit in (0..BITMAP_WORDS.ilog2()).rev() {
                    if self.overruns(igc, &bitmap, 4 * (index | 1 << bit))? {
                        index |= 1 << bit;
                    }
                }
                // An index of zero is rare. Rather the kernel does not use bitmaps, and then even one byte is enough.
                if index == 0 && !self.overruns(igc, &bitmap, 1)? {
                    return Ok(None);
                }
                *word |= (index as u32) << shift;
            }
        }
        Ok(Some(digest))
    }

    /// Whether the kernel reads beyond the first `size` bytes of a bitmap.
    fn overruns(&mut self, igc: &mut Simulator, bitmap: &str, size: usize) -> Result<bool> {
        self.buffer(bitmap)?.truncate(size);
        let run = igc.run(self.finish()?, Options { serial: true, ..Options::default() });
        self.buffer(bitmap)?.resize(4 * BITMAP_WORDS, 0xff);
        match run {
            Ok(_) => Ok(false),
            Err(fault) if matches!(fault.kind, FaultKind::OutOfBounds | FaultKind::StackOverflow) => Ok(true),
            Err(fault) => Err(fault).context("in IGC's binary"),
        }
    }
}

/// Printable characters padded with zeros to 256 bytes, and how many there are.
fn text(random: &mut Rng, longest: u32) -> (Vec<u8>, u32) {
    let length = random.u32(1..=longest);
    ((0..256).map(|position| if position < length { random.u8(b' '..=b'~') } else { 0 }).collect(), length)
}

/// `pw_t`.
fn password(random: &mut Rng, longest: u32) -> Vec<u8> {
    let (characters, length) = text(random, longest);
    [characters, word_bytes([length])].concat()
}

/// `salt_t`: two texts, their lengths, and counts that the kernels of the corpus do not read.
fn salt(random: &mut Rng) -> Vec<u8> {
    let (characters, length) = text(random, 16);
    [characters, vec![0; 256], word_bytes([length]), vec![0; 60]].concat()
}

/// `kernel_rule_t`: three functions, each with two positions or characters, then zeros.
fn rule(random: &mut Rng) -> Vec<u8> {
    let mut function = || [RULE_FUNCTIONS[random.usize(..RULE_FUNCTIONS.len())], random.u8(..6), random.u8(..6), 0];
    let mut bytes = [function(), function(), function()].concat();
    bytes.resize(128, 0);
    bytes
}

//! hashcat's inner loops: mask attacks on MD5 and SHA-256, and the key stretching of WPA.
//!
//! The layouts are those of `inc_types.h` in hashcat 6.2.6.

use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::*;
use crate::compare::hashcat::Parameters;
use crate::element::{word_bytes, words};

const CANDIDATES: u32 = 128;
const GROUP: u32 = 64;
/// The beginnings that a work-item tries with its password's end.
const BEGINNINGS: u32 = 64;
/// The work-item and the beginning that make the wanted password.
const WANTED: [u32; 2] = [77, 41];

/// The positions of the kernels' parameters.
const PASSWORDS: usize = 0;
const MASK_WORDS: usize = 3;
const STATES: usize = 4;
const CRACKED: usize = 14;
const DIGESTS: usize = 15;
const CRACKED_COUNT: usize = 19;
const PARAMETERS: usize = 24;

/// Four letters that stand for a number.
fn letters(number: u32) -> [u8; 4] {
    [1, 26, 26 * 26, 26 * 26 * 26].map(|unit| b'a' + (number * 1237 / unit % 26) as u8)
}

fn wanted_password() -> Vec<u8> {
    [letters(WANTED[1]), letters(WANTED[0])].concat()
}

pub fn md5(_: &Program, device: &mut Device) -> Result<()> {
    // The optimised kernel is given padded blocks, and a digest without MD5's last addition (RFC 1321, 3.3).
    const INITIAL: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    let digest =
        word_bytes(words(&Md5::digest(wanted_password())).zip(INITIAL).map(|(word, start)| word.wrapping_sub(start)));
    attack(device, "m00000_s04", u32::from_le_bytes, &[(2, 0x80), (14, 64)], digest)
}

pub fn sha256(_: &Program, device: &mut Device) -> Result<()> {
    let digest = word_bytes(big_endian(&Sha256::digest(wanted_password())));
    attack(device, "m01400_sxx", u32::from_be_bytes, &[], digest)
}

/// Tries passwords of eight letters. `padding` has further words of each password's block, after their indices.
fn attack(
    device: &mut Device,
    kernel: &str,
    word: fn([u8; 4]) -> u32,
    padding: &[(usize, u32)],
    digest: Vec<u8>,
) -> Result<()> {
    let password = |candidate: u32| {
        let mut block = [0; 65];
        (block[1], block[64]) = (word(letters(candidate)), 8);
        padding.iter().for_each(|&(index, value)| block[index] = value);
        block
    };
    let buffers = [
        (PASSWORDS, word_bytes((0..CANDIDATES).flat_map(password))),
        (MASK_WORDS, word_bytes((0..BEGINNINGS).map(|beginning| word(letters(beginning))))),
        (DIGESTS, digest),
    ];
    let buffers = device(&call(kernel, 0, &buffers))?;
    expect("the count of cracked hashes", &ints(&buffers[CRACKED_COUNT])[..1], &[1], 0.0)?;
    expect("the cracked password's place", &ints(&buffers[CRACKED])[..3], &[WANTED[0] as i32, 0, WANTED[1] as i32], 0.0)
}

/// Rounds of PBKDF2 with HMAC-SHA1, for both blocks of a key.
pub fn wpa(_: &Program, device: &mut Device) -> Result<()> {
    const ROUNDS: u32 = 32;
    let states = |rounds: u32| {
        word_bytes((0..CANDIDATES).flat_map(|candidate| wpa_state(&letters(candidate).repeat(2), rounds)))
    };
    let buffers = device(&call("m22000_loop", ROUNDS, &[(STATES, states(0))]))?;
    expect("the stretched keys", &ints(&buffers[STATES]), &ints(&states(ROUNDS)), 0.0)
}

/// `wpa_pbkdf2_tmp_t` after the first round and `rounds` more: HMAC's two states, the latest digests, and their sums.
fn wpa_state(password: &[u8], rounds: u32) -> Vec<u32> {
    let keyed = |pad: u8| {
        // FIPS 180-4, 5.3.1.
        let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476, 0xc3d2_e1f0];
        sha1::block_api::compress(&mut state, &[std::array::from_fn(|at| password.get(at).unwrap_or(&0) ^ pad)]);
        state
    };
    let sign = |message: &[u8]| {
        let mac = Hmac::<Sha1>::new_from_slice(password).expect("HMAC takes a key of any length");
        mac.chain_update(message).finalize().into_bytes().to_vec()
    };
    let mut digests = [1u32, 2].map(|block| sign(&[&b"a network"[..], &block.to_be_bytes()].concat()));
    let mut sums = digests.concat();
    for _ in 0..rounds {
        digests = digests.map(|digest| sign(&digest));
        sums.iter_mut().zip(digests.concat()).for_each(|(sum, byte)| *sum ^= byte);
    }
    [&keyed(0x36)[..], &keyed(0x5c), &big_endian(&digests.concat()), &big_endian(&sums)].concat()
}

fn big_endian(bytes: &[u8]) -> Vec<u32> {
    words(bytes).map(u32::swap_bytes).collect()
}

/// A call in which the buffers that are not given hold zeros.
fn call(kernel: &str, rounds: u32, buffers: &[(usize, Vec<u8>)]) -> Call {
    let mut arguments = vec![Argument::Buffer(vec![0; 1024]); PARAMETERS];
    buffers.iter().for_each(|(position, bytes)| arguments[*position] = Argument::Buffer(bytes.clone()));
    let parameters = Parameters {
        bitmap_shift: 0,
        rounds,
        amplifiers: BEGINNINGS,
        digests: 1,
        candidates: CANDIDATES,
        combination_mode: 0,
    };
    arguments.push(Argument::Buffer(parameters.bytes()));
    Call::new(kernel, &[CANDIDATES], &[GROUP], arguments)
}

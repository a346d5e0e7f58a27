//! A WPA handshake that hashcat's `m22000_aux` kernels crack.
//!
//! These compare a message's integrity code directly, so there is no bitmap to learn it from. It is worked out here
//! as IEEE 802.11 defines it: a key is derived from the master key and the nonces, and then signs the message.

use aes::Aes128;
use cmac::Cmac;
use fastrand::Rng;
use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::Sha256;

use crate::element::{word_bytes, words};

/// The size of `wpa_pbkdf2_tmp_t`, and the place of the master key in it.
const STATE_BYTES: usize = 120;
const MASTER_KEY: std::ops::Range<usize> = 80..112;

/// The `wpa_t` of a handshake with key version 1, 2 or 3, which matches the master key of `candidate` in `states`.
pub fn handshake(version: u32, states: &[u8], candidate: u32, random: &mut Rng) -> Vec<u8> {
    let master_key = swap_words(&states[STATE_BYTES * candidate as usize..][MASTER_KEY]);
    let mut bytes = |count: usize| -> Vec<u8> { (0..count).map(|_| random.u8(..)).collect() };
    let (nonces, message) = (bytes(if version == 3 { 102 } else { 100 }), bytes(121));
    let key = if version == 3 {
        sign::<Hmac<Sha256>>(&master_key, &nonces)
    } else {
        sign::<Hmac<Sha1>>(&master_key, &nonces)
    };
    let padded = |bytes: &[u8], size: usize| [bytes, &vec![0; size - bytes.len()]].concat();
    // hashcat's host stores the message as each algorithm reads it, with CMAC's padding in place.
    let (code, stored_message) = match version {
        1 => (sign::<Hmac<Md5>>(&key, &message), padded(&message, 320)),
        2 => (sign::<Hmac<Sha1>>(&key, &message), swap_words(&padded(&message, 320))),
        _ => (sign::<Cmac<Aes128>>(&key, &message), padded(&[&message[..], &[0x80]].concat(), 320)),
    };
    let (eapol_type, nonce_corrections, little_endian_nonce) = (2, 2, 1);
    [
        vec![0; 84], // the network's name and addresses
        word_bytes([eapol_type]),
        vec![0; 80], // only for the PMKID attack
        swap_words(&code),
        vec![0; 32], // the access point's nonce, again
        word_bytes([version]),
        stored_message,
        word_bytes([message.len() as u32]),
        swap_words(&padded(&nonces, 128)),
        word_bytes([0, 0, 0, nonce_corrections, 0, little_endian_nonce, 0]),
    ]
    .concat()
}

/// The first 128 bits of a message authentication code.
fn sign<Algorithm: Mac + KeyInit>(key: &[u8], message: &[u8]) -> Vec<u8> {
    let algorithm = Algorithm::new_from_slice(key).expect("HMAC takes any key, and AES gets 128 bits");
    algorithm.chain_update(message).finalize().into_bytes()[..16].to_vec()
}

fn swap_words(bytes: &[u8]) -> Vec<u8> {
    word_bytes(words(bytes).map(u32::swap_bytes))
}

//! Fat binaries: `ar` archives with a zebin for each device.
//!
//! The driver takes the first member whose name starts as it wants: with `64.` and its IP version, then that without the
//! stepping, then `64.` and its product family. Failing those, it builds `generic_ir` (NEO's
//! `device_binary_format_ar.cpp`).

use object::archive::MAGIC;
use object::read::archive::ArchiveFile;

use crate::devices::{Device, dotted};
use crate::status::{Result, fail, failure};

pub const GENERIC_IR: &str = "generic_ir";

const HEADER_BYTES: usize = 60;
/// The driver reads a zebin's records in place. Members by this name fill the gaps before the others.
const ALIGNMENT: usize = 8;
const PADDING: &str = "pad_";

/// A name and contents.
pub type Member = (String, Vec<u8>);

pub fn member_name(Device { product, is_whole_family }: Device) -> String {
    if is_whole_family { name_for(product.family_name) } else { name_for(&dotted(product.ip_version)) }
}

/// The name of the member for a product family or a dotted version.
pub fn name_for(device: &str) -> String {
    format!("64.{device}")
}

pub fn write(members: &[Member]) -> Result<Vec<u8>> {
    let mut archive = MAGIC.to_vec();
    for (index, (name, bytes)) in members.iter().enumerate() {
        if !(archive.len() + HEADER_BYTES).is_multiple_of(ALIGNMENT) {
            let gap = ALIGNMENT - (archive.len() + 2 * HEADER_BYTES) % ALIGNMENT;
            append(&mut archive, &format!("{PADDING}{index}"), &[b' '; ALIGNMENT][..gap])?;
        }
        append(&mut archive, name, bytes)?;
    }
    Ok(archive)
}

fn append(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) -> Result<()> {
    // The date, the owner and the group are zero, so that builds are reproducible.
    let header = format!("{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, bytes.len());
    if header.len() != HEADER_BYTES {
        fail!(INVALID_FILE, "a fat binary cannot hold `{name}`: a member's name has at most 15 bytes");
    }
    archive.extend_from_slice(header.as_bytes());
    archive.extend_from_slice(bytes);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
    Ok(())
}

/// The members, without those that only fill gaps.
pub fn read(archive: &[u8]) -> Result<Vec<Member>> {
    let members = ArchiveFile::parse(archive).and_then(|file| {
        let copy = |member: object::read::archive::ArchiveMember| {
            Ok((String::from_utf8_lossy(member.name()).into_owned(), member.data(archive)?.to_vec()))
        };
        file.members().map(|member| copy(member?)).collect::<object::Result<Vec<Member>>>()
    });
    let mut members = members.map_err(|error| failure!(INVALID_FILE, "the fat binary is damaged: {error}"))?;
    members.retain(|(name, _)| !name.starts_with(PADDING));
    Ok(members)
}

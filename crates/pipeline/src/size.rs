//! The limit on the size of an input, and reading a file or a stream no further than that.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

/// The most bytes of one input.
const MAX_INPUT_BYTES: usize = 256 << 20;
/// The same for a stream. Its size is found only by reading it, and an endless one must still be refused at once.
const MAX_STREAM_BYTES: usize = 64 << 20;
/// A stream that goes on past so many bytes gets all its room at once, since doubling would take several times as much.
const SHORT_STREAM_BYTES: usize = 16 << 20;

/// How ELF files, archives and NumPy's files start. They hold data, which takes no more than its size to read.
const UNLIMITED: [&[u8; 4]; 3] = [b"\x7fELF", b"!<ar", b"\x93NUM"];

/// Refuses an input that is too large.
pub(crate) fn check_size(bytes: u64) -> io::Result<()> {
    let reason = || format!("the input is larger than the limit of {} MiB", MAX_INPUT_BYTES >> 20);
    if bytes <= MAX_INPUT_BYTES as u64 { Ok(()) } else { Err(io::Error::new(ErrorKind::FileTooLarge, reason())) }
}

/// The contents of a file, a device or a pipe. On the disk, a binary, an archive of them or an array may have any size.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    // What is no ordinary file has no size, and may have no end.
    let size = file.metadata()?.len();
    if size == 0 {
        return read_stream(file);
    }
    check_size(size).or_else(|error| {
        let mut magic = [0; 4];
        file.read_exact_at(&mut magic, 0)?;
        if UNLIMITED.contains(&&magic) { Ok(()) } else { Err(error) }
    })?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// All that a stream gives.
pub fn read_stream(mut stream: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if stream.by_ref().take(SHORT_STREAM_BYTES as u64).read_to_end(&mut bytes)? == SHORT_STREAM_BYTES {
        let rest = MAX_STREAM_BYTES + 1 - bytes.len();
        bytes.try_reserve_exact(rest + 1)?;
        stream.take(rest as u64).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_STREAM_BYTES {
            let reason =
                format!("the stream is longer than the limit of {} MiB: save it as a file", MAX_STREAM_BYTES >> 20);
            return Err(io::Error::new(ErrorKind::FileTooLarge, reason));
        }
        bytes.shrink_to_fit();
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn data_may_be_larger_than_a_program() {
        let sizes = [&b"\x93NUMPY"[..], b"!<arch>\n", b"kernel"].map(|start| {
            let mut file = tempfile::NamedTempFile::new().unwrap();
            file.write_all(start).unwrap();
            file.as_file().set_len(MAX_INPUT_BYTES as u64 + 1).unwrap();
            read_file(file.path()).ok().map(|bytes| bytes.len())
        });
        assert_eq!(sizes, [Some(MAX_INPUT_BYTES + 1), Some(MAX_INPUT_BYTES + 1), None]);
    }
}

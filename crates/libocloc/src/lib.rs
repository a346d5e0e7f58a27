//! `libocloc.so`: the three functions of Intel's `ocloc_api.h`, over the commands of `xebec-ocloc`.
//!
//! A call shares nothing with any other, and changes nothing in the process: it installs no hook, handler or allocator.
//! `docs/ocloc.md` is the manual.

#![expect(unsafe_code, reason = "the C boundary")]

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use xebec_ocloc::{MemoryFile, Output, Session, Status};
use xebec_pipeline::{Error, guard, hosted};

/// `OCLOC_VERSION_1_0`.
const INTERFACE_VERSION: c_int = 1 << 16;

/// The version of the interface.
#[unsafe(export_name = "oclocVersion")]
pub extern "C" fn version() -> c_int {
    INTERFACE_VERSION
}

/// Carries out a command line, whose first word is the program's name. Sources and headers are files in memory. Unless
/// `output_count` is null, the outputs and the messages are handed back in memory too, for [`free_output`] to free.
///
/// # Safety
///
/// Each array must have as many elements as its count says, each name must be a string of C, and each file must have as
/// many bytes as its size says. A null pointer where one is needed is an invalid command line.
#[unsafe(export_name = "oclocInvoke")]
pub unsafe extern "C" fn invoke(
    word_count: c_uint,
    words: *const *const c_char,
    source_count: u32,
    source_data: *const *const u8,
    source_sizes: *const u64,
    source_names: *const *const c_char,
    header_count: u32,
    header_data: *const *const u8,
    header_sizes: *const u64,
    header_names: *const *const c_char,
    output_count: *mut u32,
    output_data: *mut *mut *mut u8,
    output_sizes: *mut *mut u64,
    output_names: *mut *mut *mut c_char,
) -> c_int {
    let keeps_outputs = !output_count.is_null();
    // SAFETY: the caller's promises. Nothing that is borrowed here outlives the call.
    let (words, sources, headers, places) = unsafe {
        (
            strings(word_count, words),
            files(source_count, source_data, source_sizes, source_names),
            files(header_count, header_data, header_sizes, header_names),
            (output_count.as_mut(), output_data.as_mut(), output_sizes.as_mut(), output_names.as_mut()),
        )
    };
    let has_places = matches!(places, (None, ..) | (_, Some(_), Some(_), Some(_)));
    let mut session =
        Session::new(sources.as_deref().unwrap_or_default(), headers.as_deref().unwrap_or_default(), keeps_outputs);
    let status = match words {
        Some(words) if sources.is_some() && headers.is_some() && has_places => {
            let words = words.into_iter().skip(1).map(Into::into).collect();
            let result = guard::<_, Error>(|| Ok(hosted(|| xebec_ocloc::run(words, &mut session))));
            result.unwrap_or_else(|error| session.refuse(Status::COMPILATION_CRASH, error.message))
        }
        _ => session.refuse(Status::INVALID_COMMAND_LINE, "oclocInvoke was given a null pointer".into()),
    };
    match places {
        (Some(count), Some(data), Some(sizes), Some(names)) => {
            (*count, *data, *sizes, *names) = hand_over(session.into_outputs())
        }
        (Some(count), ..) => *count = 0,
        (None, ..) => session.print(),
    }
    status.0
}

/// Frees what [`invoke`] handed back, and clears the caller's variables.
///
/// # Safety
///
/// The variables must be as `invoke` or this function left them.
#[unsafe(export_name = "oclocFreeOutput")]
pub unsafe extern "C" fn free_output(
    count: *mut u32,
    data: *mut *mut *mut u8,
    sizes: *mut *mut u64,
    names: *mut *mut *mut c_char,
) -> c_int {
    // SAFETY: the variables hold what `hand_over` made, or a count of zero.
    unsafe {
        let (Some(count), Some(data), Some(sizes), Some(names)) =
            (count.as_mut(), data.as_mut(), sizes.as_mut(), names.as_mut())
        else {
            return Status::INVALID_COMMAND_LINE.0;
        };
        let count = std::mem::take(count) as usize;
        if count > 0 {
            for (file, size) in take_back(data, count).iter_mut().zip(take_back(sizes, count)) {
                drop(take_back(file, size as usize));
            }
            take_back(names, count).into_iter().for_each(|name| drop(CString::from_raw(name)));
        }
    }
    Status::SUCCESS.0
}

/// The count, and the arrays of contents, sizes and names.
fn hand_over(outputs: Vec<Output>) -> (u32, *mut *mut u8, *mut u64, *mut *mut c_char) {
    let (mut data, mut sizes, mut names) = (Vec::new(), Vec::new(), Vec::new());
    for (name, bytes) in outputs {
        sizes.push(bytes.len() as u64);
        data.push(give(bytes));
        names.push(CString::new(name.into_os_string().into_vec()).unwrap_or_default().into_raw());
    }
    (data.len() as u32, give(data), give(sizes), give(names))
}

fn give<T>(items: Vec<T>) -> *mut T {
    Box::into_raw(items.into_boxed_slice()).cast()
}

/// Undoes [`give`], and leaves the pointer null.
unsafe fn take_back<T>(items: &mut *mut T, count: usize) -> Box<[T]> {
    // SAFETY: the caller passes what `give` made of so many items.
    unsafe { Box::from_raw(std::ptr::slice_from_raw_parts_mut(std::mem::take(items), count)) }
}

/// `None` if there should be items, but the pointer is null.
unsafe fn array<'a, T>(count: u64, items: *const T) -> Option<&'a [T]> {
    // SAFETY: the caller promises so many items.
    if count == 0 { Some(&[]) } else { unsafe { std::ptr::slice_from_raw_parts(items, count as usize).as_ref() } }
}

unsafe fn strings<'a>(count: u32, strings: *const *const c_char) -> Option<Vec<&'a OsStr>> {
    // SAFETY: the caller promises so many strings of C.
    unsafe {
        let string = |&start: &*const c_char| (!start.is_null()).then(|| CStr::from_ptr(start).to_bytes());
        array(count.into(), strings)?.iter().map(|start| string(start).map(OsStr::from_bytes)).collect()
    }
}

unsafe fn files<'a>(
    count: u32,
    data: *const *const u8,
    sizes: *const u64,
    names: *const *const c_char,
) -> Option<Vec<MemoryFile<'a>>> {
    // SAFETY: the caller promises so many files.
    unsafe {
        let contents = array(count.into(), data)?.iter().zip(array(count.into(), sizes)?);
        let file = |(name, (&start, &size))| Some((Path::new::<OsStr>(name), array(size, start)?));
        strings(count, names)?.into_iter().zip(contents).map(file).collect()
    }
}

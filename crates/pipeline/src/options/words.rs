//! Splits build options into words.
//!
//! Quotes and backslashes work as in a shell, except that a character constant in a macro's value keeps its quotes, as
//! it does with other OpenCL compilers. Double quotes only group, there too, as with ocloc and PoCL. Nothing starts a
//! comment.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

/// `None` if a quote is not closed, or the text ends in a backslash. It may have come from a file, with a byte order mark
/// and any line ends, and a path in it need not be UTF-8.
pub fn split(text: &[u8]) -> Option<Vec<OsString>> {
    let mut text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut words: Vec<OsString> = Vec::new();
    loop {
        text = text.trim_ascii_start();
        if let [b'\\', b'\n' | b'\r', rest @ ..] = text {
            text = rest;
        } else if text.is_empty() {
            return Some(words);
        } else {
            words.push(OsString::from_vec(word(&mut text, words.last().is_some_and(|last| last == "-D"))?));
        }
    }
}

fn next(text: &mut &[u8]) -> Option<u8> {
    text.split_off_first().copied()
}

fn word(text: &mut &[u8], is_definition: bool) -> Option<Vec<u8>> {
    let mut word = Vec::new();
    while let Some(byte) = next(text).filter(|byte| !byte.is_ascii_whitespace()) {
        let is_value = || (is_definition || word.starts_with(b"-D")) && word.contains(&b'=');
        match byte {
            b'\'' if let Some(length) = character_length(text).filter(|_| is_value()) => {
                word.push(byte);
                word.extend(text.split_off(..=length)?);
            }
            b'\'' => {
                word.extend(text.split_off(..text.iter().position(|&other| other == byte)?)?);
                next(text);
            }
            b'"' => loop {
                match next(text)? {
                    b'"' => break,
                    b'\\' if b"$`\"\\\n\r".contains(text.first()?) => word.extend(escaped(text)?),
                    other => word.push(other),
                }
            },
            b'\\' => word.extend(escaped(text)?),
            other => word.push(other),
        }
    }
    Some(word)
}

/// What follows a backslash. An escaped line end is nothing.
fn escaped(text: &mut &[u8]) -> Option<Option<u8>> {
    if text.starts_with(b"\r\n") {
        next(text);
    }
    next(text).map(|byte| (!b"\n\r".contains(&byte)).then_some(byte))
}

/// The length of the one character or escape sequence of C that comes before a single quote, if that is so.
fn character_length(text: &[u8]) -> Option<usize> {
    let length = match text {
        [b'\\', b'x' | b'0'..=b'7', rest @ ..] => 2 + rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count(),
        [b'\\', ..] => 2,
        [b'\'', ..] => return None,
        _ => 1,
    };
    (text.get(length) == Some(&b'\'')).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn quotes_group_and_character_constants_stay() {
        for (text, expected) in [
            ("-DA='a' -D B=' ' -DC=(x=='\"')", &["-DA='a'", "-D", "B=' '", "-DC=(x=='\"')"][..]),
            (r"-DA='\'' -DB='\n' -DC='\x41' -DD='\101'", &[r"-DA='\''", r"-DB='\n'", r"-DC='\x41'", r"-DD='\101'"]),
            ("-DA='1 + 2' -DT='float' -DE='' -D'F=1'", &["-DA=1 + 2", "-DT=float", "-DE=", "-DF=1"]),
            ("-I 'a b' -I'a b' -I'a' -Ix='a'", &["-I", "a b", "-Ia b", "-Ia", "-Ix=a"]),
            (r#"-D "X=a b" -DS=\"é\" "-DT=\"\n\"" """#, &["-D", "X=a b", "-DS=\"é\"", r#"-DT="\n""#, ""]),
            (r#"-DA="abc" -DB="a b" -DC=f("x")"#, &["-DA=abc", "-DB=a b", "-DC=f(x)"]),
            ("-igc_opts 'A=1, B=2' \\\n -w\r\n", &["-igc_opts", "A=1, B=2", "-w"]),
            ("\u{feff}-w \\\r\n -DA=\\\r\n1 \"-DB=\\\r\n2\"", &["-w", "-DA=1", "-DB=2"]),
            ("-I #1 -DS(x)=#x -w", &["-I", "#1", "-DS(x)=#x", "-w"]),
        ] {
            assert_eq!(split(text.as_bytes()).unwrap(), expected);
        }
        assert_eq!(["-DA='a", "-I \"a", "-w \\"].map(|text| split(text.as_bytes())), [None, None, None]);
    }
}

//! Splits build options into words.
//!
//! Quotes and backslashes work as in a shell, except that a character constant in a macro's value keeps its quotes, as
//! it does with other OpenCL compilers. Double quotes only group, there too, as with ocloc and PoCL. Nothing starts a
//! comment.

/// `None` if a quote is not closed, or the text ends in a backslash.
pub fn split(mut text: &str) -> Option<Vec<String>> {
    let mut words: Vec<String> = Vec::new();
    loop {
        text = text.trim_ascii_start();
        if let Some(rest) = text.strip_prefix("\\\n") {
            text = rest;
        } else if text.is_empty() {
            return Some(words);
        } else {
            words.push(word(&mut text, words.last().is_some_and(|last| last == "-D"))?);
        }
    }
}

fn next(text: &mut &str) -> Option<char> {
    let character = text.chars().next()?;
    *text = &text[character.len_utf8()..];
    Some(character)
}

fn word(text: &mut &str, is_definition: bool) -> Option<String> {
    let mut word = String::new();
    while let Some(character) = next(text).filter(|character| !character.is_ascii_whitespace()) {
        let is_value = || (is_definition || word.starts_with("-D")) && word.contains('=');
        match character {
            '\'' if let Some(length) = character_length(text).filter(|_| is_value()) => {
                word.extend(["'", &text[..=length]]);
                *text = &text[length + 1..];
            }
            '\'' => {
                let (quoted, rest) = text.split_once('\'')?;
                word.push_str(quoted);
                *text = rest;
            }
            '"' => loop {
                match next(text)? {
                    '"' => break,
                    '\\' if text.starts_with(['$', '`', '"', '\\', '\n']) => word.extend(escaped(text)?),
                    other => word.push(other),
                }
            },
            '\\' => word.extend(escaped(text)?),
            other => word.push(other),
        }
    }
    Some(word)
}

/// What follows a backslash. An escaped line end is nothing.
fn escaped(text: &mut &str) -> Option<Option<char>> {
    next(text).map(|character| (character != '\n').then_some(character))
}

/// The length of the one character or escape sequence of C that comes before a single quote, if that is so.
fn character_length(text: &str) -> Option<usize> {
    let length = match text.as_bytes() {
        [b'\\', b'x' | b'0'..=b'7', rest @ ..] => 2 + rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count(),
        [b'\\', ..] => 2,
        [b'\'', ..] => return None,
        _ => 1,
    };
    (text.as_bytes().get(length) == Some(&b'\'')).then_some(length)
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
            ("-I #1 -DS(x)=#x -w", &["-I", "#1", "-DS(x)=#x", "-w"]),
        ] {
            assert_eq!(split(text).unwrap(), expected);
        }
        assert_eq!(["-DA='a", "-I \"a", "-w \\"].map(split), [None, None, None]);
    }
}

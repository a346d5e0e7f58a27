//! Cuts any text into pieces, of which a simple type is one.

/// All of the text, in order: names with their sigils, words, simple types and single characters.
pub fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let is_named = |c: char| c.is_ascii_alphanumeric() || "._-$".contains(c);
        let length = match first {
            '<' if let Some(end) = text.find('>')
                && text[1..].starts_with(|c: char| c.is_ascii_digit()) =>
            {
                end + 1
            }
            'p' if text.starts_with("ptr addrspace(") => text.find(')').map_or(3, |end| end + 1),
            _ if is_named(first) || "%@!#".contains(first) => {
                text[1..].find(|c| !is_named(c)).map_or(text.len(), |length| length + 1)
            }
            _ => first.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(length);
        tokens.push(token);
    }
    tokens
}

/// What a token is. One is best replaced by another of its kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Type,
    Number,
    Word,
    Local,
    Global,
    Metadata,
    Other,
}

pub fn kind(token: &str) -> Kind {
    match token.as_bytes() {
        b"half" | b"float" | b"double" | b"ptr" | [b'i' | b'<', b'0'..=b'9', ..] => Kind::Type,
        _ if token.starts_with("ptr ") => Kind::Type,
        [b'0'..=b'9' | b'-', ..] => Kind::Number,
        [b'%', _, ..] => Kind::Local,
        [b'@', _, ..] => Kind::Global,
        [b'!' | b'#', _, ..] => Kind::Metadata,
        [first, ..] if first.is_ascii_alphabetic() => Kind::Word,
        _ => Kind::Other,
    }
}

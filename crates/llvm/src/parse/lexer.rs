//! Tokens, made on demand. A cursor is a plain value: copying one looks ahead, and an offset is a bookmark.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use super::error::{Fault, Result, mistake};
use crate::spelling::is_name_byte;

/// Either ends a line, as in LLVM's own lexer.
pub(super) const LINE_ENDS: [char; 2] = ['\n', '\r'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    String,
    /// `%name`.
    Local,
    /// `@name`.
    Global,
    /// `!name`.
    Metadata,
    /// `#name`.
    Group,
    /// `name:`.
    Label,
    Mark(u8),
    Invalid,
    End,
}

/// `%5` and `%"5"` are different names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl Name<'_> {
    /// Empty for a number.
    pub fn text(&self) -> &str {
        match self {
            Self::Number(_) => "",
            Self::Text(text) => text,
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

/// A token, and the way to the next.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    source: &'a str,
    pub kind: Kind,
    /// Without any sigil, quotes or colon.
    pub text: &'a str,
    pub starts_line: bool,
    quoted: bool,
    start: usize,
    end: usize,
}

impl<'a> Cursor<'a> {
    /// At the first token from `offset` on.
    pub fn new(source: &'a str, offset: usize) -> Self {
        let mut cursor =
            Self { source, kind: Kind::End, text: "", starts_line: false, quoted: false, start: offset, end: offset };
        cursor.advance();
        cursor
    }

    pub fn offset(&self) -> usize {
        self.start
    }

    pub fn end(&self) -> usize {
        self.end
    }

    pub fn advance(&mut self) {
        let bytes = self.source.as_bytes();
        let mut at = self.end;
        self.starts_line = false;
        let first = loop {
            match bytes.get(at) {
                Some(b' ' | b'\t') => at += 1,
                Some(b'\n' | b'\r') => (self.starts_line, at) = (true, at + 1),
                Some(b';') => at = self.line_end(at),
                other => break other,
            }
        };
        (self.start, self.quoted) = (at, false);
        let Some(&first) = first else {
            (self.kind, self.text, self.end) = (Kind::End, "", at);
            return;
        };
        let next = bytes.get(at + 1).copied().unwrap_or(0);
        let (kind, from) = match first {
            b'%' if next == b'"' || is_name_byte(next) => (Kind::Local, at + 1),
            b'@' if next == b'"' || is_name_byte(next) => (Kind::Global, at + 1),
            b'!' if is_name_byte(next) => (Kind::Metadata, at + 1),
            b'#' if is_name_byte(next) => (Kind::Group, at + 1),
            b'"' => (Kind::String, at),
            b'0'..=b'9' | b'-' | b'+' => (Kind::Number, at),
            _ if is_name_byte(first) => (Kind::Word, at),
            _ => {
                self.end = self.source.ceil_char_boundary(at + 1);
                self.kind = if first.is_ascii_punctuation() { Kind::Mark(first) } else { Kind::Invalid };
                self.text = &self.source[at..self.end];
                return;
            }
        };
        self.kind = kind;
        if bytes[from] == b'"' {
            let Some(length) = self.source[from + 1..].find('"') else {
                (self.kind, self.text, self.end) = (Kind::Invalid, "\"", from + 1);
                return;
            };
            (self.text, self.end, self.quoted) = (&self.source[from + 1..from + 1 + length], from + length + 2, true);
        } else {
            let continues = |&&byte: &&u8| is_name_byte(byte) || byte == b'+' && kind == Kind::Number;
            self.end = from + bytes[from..].iter().take_while(continues).count();
            self.text = &self.source[from..self.end];
        }
        if bytes.get(self.end) == Some(&b':') && matches!(kind, Kind::Word | Kind::Number | Kind::String) {
            (self.kind, self.end) = (Kind::Label, self.end + 1);
        }
    }

    fn line_end(&self, from: usize) -> usize {
        self.source[from..].find(LINE_ENDS).map_or(self.source.len(), |length| from + length)
    }

    /// The cursor at the next token.
    pub fn peek(mut self) -> Self {
        self.advance();
        self
    }

    /// Moves on, and gives the token that it leaves.
    pub fn bump(&mut self) -> Self {
        let token = *self;
        self.advance();
        token
    }

    pub fn at(&self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }

    /// Empty unless this is a word.
    pub fn word(&self) -> &'a str {
        if self.kind == Kind::Word { self.text } else { "" }
    }

    pub fn eat(&mut self, mark: u8) -> bool {
        self.at(mark).then(|| self.advance()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, mark: u8) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    pub fn take(&mut self, kind: Kind, description: &str) -> Result<Self> {
        if self.kind == kind { Ok(self.bump()) } else { Err(self.expected(description)) }
    }

    /// Takes a word that `read` knows.
    pub fn keyword<T>(&mut self, description: &str, read: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        read(self.word()).inspect(|_| self.advance()).ok_or_else(|| self.expected(description))
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        let token = self.take(Kind::Number, "a number")?;
        token.text.parse().map_err(|_| mistake(token.start, format!("`{}` is not a number that fits here", token.text)))
    }

    pub fn expected(&self, description: &str) -> Fault {
        let found = match self.kind {
            Kind::End => "the text ends".into(),
            Kind::Invalid if self.text == "\"" => "found a string that never ends".into(),
            _ => format!("found `{}`", self.source[self.start..self.end].chars().take(40).collect::<String>()),
        };
        mistake(self.start, format!("expected {description}, but {found}"))
    }

    /// Moves past one item of a list, which may be the last, and tells whether another follows.
    pub fn more(&mut self, close: u8) -> Result<bool> {
        if self.eat(b',') {
            return Ok(true);
        }
        if self.eat(close) { Ok(false) } else { Err(self.expected(&format!("`,` or `{}`", char::from(close)))) }
    }

    /// Moves past one token or, at an opening bracket, past the one that closes it. It does not look at what lies
    /// between, which makes skipping a function's body cheap.
    pub fn skip(&mut self) -> Result<()> {
        let (open, close) = match self.kind {
            Kind::Mark(b'(') => (b'(', b')'),
            Kind::Mark(b'[') => (b'[', b']'),
            Kind::Mark(b'{') => (b'{', b'}'),
            Kind::Mark(b'<') => (b'<', b'>'),
            Kind::End | Kind::Invalid => return Err(self.expected("more")),
            _ => (0, 0),
        };
        let (bytes, mut depth) = (self.source.as_bytes(), usize::from(open != 0));
        while depth > 0 {
            let unclosed = || mistake(self.start, format!("this `{}` is never closed", char::from(open)));
            let matters = |&byte: &u8| byte == open || byte == close || byte == b'"' || byte == b';';
            let at = self.end + bytes[self.end..].iter().position(matters).ok_or_else(unclosed)?;
            self.end = match bytes[at] {
                b'"' => {
                    let length = self.source[at + 1..].find('"');
                    at + 2 + length.ok_or_else(|| mistake(at, "this string never ends"))?
                }
                b';' => self.line_end(at),
                byte => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    at + 1
                }
            };
        }
        self.advance();
        Ok(())
    }

    /// The text from `start` up to this token.
    pub fn since(&self, start: usize) -> &'a str {
        self.source[start..self.start].trim_end()
    }

    pub fn name(&self) -> Name<'a> {
        match self.text.parse() {
            Ok(number) if !self.quoted => Name::Number(number),
            _ => Name::Text(self.string()),
        }
    }

    pub fn string(&self) -> Cow<'a, str> {
        if self.quoted && self.text.contains('\\') {
            String::from_utf8_lossy(&self.bytes()).into_owned().into()
        } else {
            self.text.into()
        }
    }

    /// A string's contents. As in LLVM, a backslash that starts no escape is itself.
    pub fn bytes(&self) -> Vec<u8> {
        let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
        let (mut rest, mut bytes) = (self.text.as_bytes(), Vec::with_capacity(self.text.len()));
        loop {
            let (byte, length) = match *rest {
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (digit(high) << 4 | digit(low), 3)
                }
                [byte, ..] => (byte, 1),
                [] => return bytes,
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }
}

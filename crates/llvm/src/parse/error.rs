//! What is wrong with a text, and where.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::lexer::{Cursor, LINE_ENDS};

/// A mistake in the text, or something in it that is not supported. It displays as the message, then the line with a
/// caret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    /// A whole clause, such as "expected a type".
    pub message: String,
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The name to show for the text. The caller may fill it in.
    pub path: Option<String>,
    /// For text compiled from another language: `file:line:column` in that source, if the text says.
    pub origin: Option<Box<str>>,
    excerpt: Box<str>,
    span: std::ops::Range<usize>,
}

impl Error {
    pub(super) fn new(source: &str, fault: Fault) -> Self {
        let Details { offset, message, origin, .. } = *fault.0;
        let token = Cursor::new(source, offset);
        let offset = token.offset().min(source.trim_end().len());
        let start = source[..offset].rfind(LINE_ENDS).map_or(0, |end| end + 1);
        let excerpt = source[start..].split(LINE_ENDS).next().unwrap_or("");
        let within = |offset: usize| (offset - start).min(excerpt.len());
        Self {
            message,
            line: source[..start].matches(LINE_ENDS).count() - source[..start].matches("\r\n").count() + 1,
            column: source[start..offset].chars().count() + 1,
            path: None,
            origin: origin.map(Into::into),
            excerpt: excerpt.into(),
            span: within(offset)..within(token.end().max(offset)),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.origin.as_ref().map(|origin| format!("from {origin}"));
        let caret = AnnotationKind::Primary.span(self.span.clone()).label(label);
        let snippet =
            Snippet::source(&*self.excerpt).line_start(self.line).path(self.path.as_deref()).annotation(caret);
        let report = [Level::ERROR.no_name().primary_title(&self.message).element(snippet)];
        formatter.write_str(&Renderer::plain().render(&report))
    }
}

/// An [`Error`] on its way out, small enough to return from every function.
#[derive(Debug)]
pub(super) struct Fault(pub Box<Details>);

#[derive(Debug)]
pub(super) struct Details {
    pub offset: usize,
    pub message: String,
    pub origin: Option<String>,
    /// Whether the text is good LLVM.
    pub unsupported: bool,
}

pub(super) type Result<T> = std::result::Result<T, Fault>;

pub(super) fn mistake(offset: usize, message: impl Into<String>) -> Fault {
    Fault(Box::new(Details { offset, message: message.into(), origin: None, unsupported: false }))
}

/// `subject` is singular.
pub(super) fn unsupported(offset: usize, subject: impl fmt::Display) -> Fault {
    let mut fault = mistake(offset, format!("{subject} is not supported"));
    fault.0.unsupported = true;
    fault
}

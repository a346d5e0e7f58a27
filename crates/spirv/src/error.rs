//! What went wrong, and where.

use std::fmt;

use xebec_ir::OverBudget;

use crate::words::Instruction;

/// Why a module cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// A whole clause that names the cause.
    pub reason: String,
    /// The instruction at fault, with its byte offset as `spirv-dis --offsets` shows it.
    pub instruction: Option<String>,
    /// The function that holds it.
    pub function: Option<String>,
    /// Its place in the source, as `file:line:column`.
    pub location: Option<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(formatter, "{location}: ")?;
        }
        if let Some(function) = &self.function {
            write!(formatter, "in function `{function}`: ")?;
        }
        formatter.write_str(&self.reason)?;
        self.instruction.as_ref().map_or(Ok(()), |instruction| write!(formatter, " ({instruction})"))
    }
}

impl std::error::Error for Error {}

/// An error on its way up to the code that knows the place. It is boxed to keep results in registers.
#[derive(Clone, Debug)]
pub(crate) struct Problem(Box<Cause>);

#[derive(Clone, Debug)]
struct Cause {
    reason: String,
    /// The declaration at fault, when the problem shows only at a use of it.
    declaration: Option<String>,
}

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

impl Problem {
    #[cold]
    pub fn new(reason: fmt::Arguments) -> Self {
        Self(Box::new(Cause { reason: reason.to_string(), declaration: None }))
    }

    /// Blames a declaration, unless an earlier one is to blame.
    pub fn declared_by(mut self, declaration: Instruction) -> Self {
        self.0.declaration.get_or_insert_with(|| declaration.to_string());
        self
    }

    pub fn at(self, instruction: Instruction) -> Error {
        let mut error = Error::from(self);
        error.instruction = Some(match error.instruction {
            Some(declaration) => format!("{instruction}, which needs {declaration}"),
            None => instruction.to_string(),
        });
        error
    }
}

impl From<OverBudget> for Problem {
    fn from(limit: OverBudget) -> Self {
        Self::new(format_args!("{limit}"))
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self { reason: problem.0.reason, instruction: problem.0.declaration, function: None, location: None }
    }
}

/// A [`Problem`] with a formatted reason.
macro_rules! problem {
    ($($reason:tt)*) => { $crate::error::Problem::new(format_args!($($reason)*)) };
}

/// Returns a [`Problem`].
macro_rules! bail {
    ($($reason:tt)*) => { return Err($crate::error::problem!($($reason)*).into()) };
}

/// Returns a [`Problem`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($reason:tt)*) => { if !$condition { $crate::error::bail!($($reason)*) } };
}

pub(crate) use {bail, ensure, problem};

/// The specification's name for an enumerant, or its number if it has none.
pub(crate) fn enumerant(known: Option<impl fmt::Debug>, number: u32) -> String {
    known.map_or_else(|| format!("number {number}"), |known| format!("{known:?}"))
}

//! As much of the Itanium C++ ABI's mangling as OpenCL's overloads need: the IR's types tell all but signedness.

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub is_mangled: bool,
    /// Whether the first parameter is, holds or points to signed integers.
    pub is_signed: bool,
}

pub(super) fn demangle(symbol: &str) -> Symbol<'_> {
    match symbol.strip_prefix("_Z").and_then(counted) {
        Some((name, parameters)) => Symbol { name, is_mangled: true, is_signed: is_signed(parameters) },
        None => Symbol { name: symbol, is_mangled: false, is_signed: false },
    }
}

/// Splits `3absi` into `abs` and `i`.
fn counted(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    rest.split_at_checked(length.parse().ok()?)
}

fn is_signed(mut parameters: &str) -> bool {
    loop {
        // Pointers, their qualifiers, and vectors.
        let inner = (parameters.strip_prefix(['P', 'K', 'V', 'r']))
            .or_else(|| Some(counted(parameters.strip_prefix('U')?)?.1))
            .or_else(|| Some(parameters.strip_prefix("Dv")?.split_once('_')?.1));
        match inner {
            Some(inner) => parameters = inner,
            // OpenCL's `char` is signed.
            None => return parameters.starts_with(['c', 'a', 's', 'i', 'l', 'x']),
        }
    }
}

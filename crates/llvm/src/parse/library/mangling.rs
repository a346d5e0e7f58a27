//! As much of the Itanium C++ ABI's mangling as OpenCL's overloads need: the IR's types tell all but signedness.

#[derive(Clone, Copy)]
pub(super) struct Symbol<'a> {
    pub name: &'a str,
    pub is_mangled: bool,
    /// Whether the first parameter is, holds or points to signed integers.
    pub is_signed: bool,
    parameters: &'a str,
}

impl Symbol<'_> {
    /// Whether the image among the parameters has layers, if its type is named.
    pub fn image_is_array(self) -> Option<bool> {
        // The translator names a type after the operands of `OpTypeImage`: sampled type, dimension, depth, arrayed.
        match self.parameters.split_once("__spirv_Image__") {
            Some((_, operands)) => Some(operands.split('_').nth(3)? == "1"),
            None => Some(self.parameters.split_once("ocl_image")?.1.get(2..)?.starts_with("_array")),
        }
    }

    /// The bytes of what the first pointer among the parameters points to, if that is a number or a vector.
    pub fn pointee_size(self) -> Option<u32> {
        let mut rest = self.parameters.split_once('P')?.1;
        while let Some(inner) = rest.strip_prefix(['K', 'V', 'r']).or_else(|| Some(counted(rest.strip_prefix('U')?)?.1))
        {
            rest = inner;
        }
        let (lanes, element) = rest.strip_prefix("Dv").and_then(|rest| rest.split_once('_')).unwrap_or(("1", rest));
        let size = match element.as_bytes() {
            [b'c' | b'a' | b'h', ..] => 1,
            [b's' | b't', ..] | [b'D', b'h', ..] | [b'D', b'F', b'1', b'6', ..] => 2,
            [b'i' | b'j' | b'f', ..] => 4,
            [b'l' | b'm' | b'x' | b'y' | b'd', ..] => 8,
            _ => return None,
        };
        Some(size * u32::from(lanes.parse::<u8>().ok()?).next_power_of_two())
    }
}

pub(super) fn demangle(symbol: &str) -> Symbol<'_> {
    match symbol.strip_prefix("_Z").and_then(counted) {
        Some((name, parameters)) => Symbol { name, is_mangled: true, is_signed: is_signed(parameters), parameters },
        None => Symbol { name: symbol, is_mangled: false, is_signed: false, parameters: "" },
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

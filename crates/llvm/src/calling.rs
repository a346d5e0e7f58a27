//! The words and string attributes that say how something is linked and called.

use xebec_ir::{Attributes, Calling, Convention, Linkage};

/// The attribute whose value is a [`Convention`], such as `(4)(8 8)->(2)`.
pub const CONVENTION: &str = "xebec-convention";

/// A function with several of these is called as the last says. The first of each kind is the one printed.
const CALLINGS: [(Calling, &str); 5] = [
    (Calling::Subroutine, "xebec-subroutine"),
    (Calling::Stack, "visaStackCall"),
    (Calling::Stack, "igc-force-stackcall"),
    (Calling::Indirect, "referenced-indirectly"),
    (Calling::Prototype, "xebec-prototype"),
];

/// What a function with these string attributes asks for.
pub fn calling(has: impl Fn(&str) -> bool) -> Calling {
    CALLINGS.iter().rfind(|entry| has(entry.1)).map_or(Calling::Unspecified, |entry| entry.0)
}

/// The string attributes, each after a space.
pub fn spell(attributes: &Attributes) -> String {
    let word = CALLINGS.iter().find(|entry| entry.0 == attributes.calling);
    let mut text = word.map(|(_, word)| format!(" \"{word}\"")).unwrap_or_default();
    if let Some(Convention { parameters, result }) = &attributes.convention {
        let value =
            |scalars: &Vec<u8>| format!("({})", scalars.iter().map(u8::to_string).collect::<Vec<_>>().join(" "));
        let parameters: String = parameters.iter().map(value).collect();
        text += &format!(" \"{CONVENTION}\"=\"{parameters}->{}\"", value(result));
    }
    text
}

pub fn convention(text: &str) -> Option<Convention> {
    let value = |text: &str| {
        let sizes = text.strip_prefix('(')?.strip_suffix(')')?.split_whitespace();
        sizes.map(|size| size.parse().ok().filter(|size| matches!(size, 1 | 2 | 4 | 8))).collect::<Option<Vec<u8>>>()
    };
    let (parameters, result) = text.split_once("->")?;
    let parameters = parameters.split_inclusive(')').map(value).collect::<Option<_>>()?;
    Some(Convention { parameters, result: value(result)? })
}

/// What the first word of a definition says. `external` is written only of what is defined elsewhere.
pub fn linkage(word: &str) -> Linkage {
    match word {
        "internal" | "private" | "appending" => Linkage::Internal,
        "linkonce" | "linkonce_odr" | "weak" | "weak_odr" | "common" | "available_externally" => Linkage::Once,
        "external" | "extern_weak" => Linkage::Imported,
        _ => Linkage::External,
    }
}

/// With a space after it, if there is a word.
pub fn linkage_word(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::Internal => "internal ",
        Linkage::External => "",
        Linkage::Once => "linkonce_odr ",
        Linkage::Imported => "external ",
    }
}

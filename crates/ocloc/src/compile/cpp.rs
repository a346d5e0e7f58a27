//! What `-cpp_file` writes: a binary as an array of C++.

const WORDS_IN_A_ROW: usize = 8;

/// For the stem `my_kernels`, it defines `MyKernelsBinary_FAMILY` and `MyKernelsBinarySize_FAMILY`.
#[cold]
pub fn array(stem: &str, family: &str, binary: &[u8]) -> String {
    let (name, size) = (identifier(stem), binary.len());
    let word = |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte));
    let words: Vec<String> = binary.chunks(4).map(|bytes| format!("{:#010x},", word(bytes))).collect();
    let rows: String = words.chunks(WORDS_IN_A_ROW).map(|row| format!("    {}\n", row.join(" "))).collect();
    format!(
        "#include <cstddef>\n#include <cstdint>\n\nsize_t {name}BinarySize_{family} = {size};\n\
         uint32_t {name}Binary_{family}[{}] = {{\n{rows}}};\n",
        words.len()
    )
}

fn identifier(stem: &str) -> String {
    let parts = stem.split(|character: char| !character.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    let name: String = parts.map(|part| part[..1].to_uppercase() + &part[1..]).collect();
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}

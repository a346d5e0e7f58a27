//! Recognises text in the languages that are mistaken for ours, so that a refusal can say what to do.

use crate::Error;

/// Each language of shaders, and what starts a line only in it.
const SHADERS: [(&str, &[&str]); 3] = [
    ("GLSL", &["#version ", "layout(", "layout (", "void main("]),
    ("HLSL", &["[numthreads", "[[vk::", "[shader(", "cbuffer ", "RWStructuredBuffer", "RWTexture", "Texture2D"]),
    ("WGSL", &["@compute", "@vertex", "@fragment", "@group("]),
];

/// Whether the first line that is no comment is one of SPIR-V assembly.
pub fn is_spirv_assembly(first_line: &[u8]) -> bool {
    let mut words = first_line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    match [words.next(), words.next(), words.next()] {
        [Some(b"OpCapability" | b"OpExtension" | b"OpMemoryModel"), ..] => true,
        [Some([b'%', ..]), Some(b"="), Some(operation)] => operation.starts_with(b"Op"),
        _ => false,
    }
}

/// Adds a note to the refusal of text that looks like a shader. It may only mention these words, so the reason stays.
#[cold]
pub fn note_shader(text: &[u8], mut error: Error) -> Error {
    let text = String::from_utf8_lossy(text);
    let is_kernel = ["kernel void", "__kernel", "spir_kernel"].iter().any(|mark| text.contains(mark));
    let has = |start: &&str| text.lines().any(|line| line.trim_start().starts_with(start));
    if let Some((language, _)) = SHADERS.iter().find(|(_, starts)| !is_kernel && starts.iter().any(has)) {
        error.message += &format!(
            "\nnote: the input looks like a shader in {language}, which a graphics driver compiles: for Xebec, write \
             it as a kernel in OpenCL C"
        );
    }
    error
}

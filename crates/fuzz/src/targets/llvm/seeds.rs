//! Small texts: one for each function of the optimiser's cases, each instruction's form, and each program in OpenCL C.
//! Some of them also come lowered.

use fastrand::Rng;
use xebec_pipeline::Input;
use xebec_witness::llvm;

use super::tokens::tokens;
use super::transplant::transplant;
use crate::targets::pipeline;
use crate::{Seeds, repository};

/// What a lone instruction is put into.
const KERNEL: &str = r#"@xebec.segment.constant = addrspace(2) constant [4 x i8] c"abcd"
@xebec.segment.global = addrspace(1) global [4 x i8] zeroinitializer
@table = addrspace(2) constant [2 x i32] [i32 1, i32 2]
@shared = addrspace(3) global [64 x i32] undef
define spir_kernel void @k(ptr addrspace(1) %out, i64 %n, ptr addrspace(1) %image, ptr addrspace(2) %sampler) !xebec.memory !{i32 64, i32 16} !kernel_arg_base_type !{!"", !"", !"image2d_t", !"sampler_t"} {
  ret void
}
"#;

/// In bytes. Lowering writes out the library, which makes a few texts long and slow.
const LONGEST_LOWERED: usize = 4000;

pub fn seeds(seeds: Seeds) -> Vec<Vec<u8>> {
    let read = |path| repository::files(path, "ll").into_iter().map(|file| String::from_utf8_lossy(&file).into_owned());
    let cases = ["crates/llvm/tests", "crates/opt/tests/cases", "crates/xebec/tests/commands/calls"];
    let cases = cases.into_iter().flat_map(read).step_by(seeds.step());
    let mut texts: Vec<String> = cases.flat_map(|file| functions(&file)).collect();

    let mut random = Rng::with_seed(0);
    let place = KERNEL.find("  ret").expect("the kernel returns");
    for file in ["crates/llvm/tests/every_opcode.ll", "crates/fuzz/seeds"].into_iter().flat_map(read) {
        let instructions = file.lines().filter(|line| line.starts_with("  "));
        let made = instructions.map(|line| transplant(line, KERNEL, place, &mut random));
        texts.extend(made.filter(|text| xebec_llvm::parse_kernels(text).is_ok()));
    }

    for text in pipeline::programs(seeds) {
        // The translator has names of its own for the library.
        let translated =
            llvm::text_to_spirv(&text, &["--spirv-ext=+all"]).and_then(|spirv| llvm::spirv_to_text(&spirv));
        texts.extend(translated.into_iter().chain([text]).flat_map(|text| functions(&text)));
    }
    let lower = |text: &String| pipeline::lowered(Input { bytes: text.as_bytes(), path: None }, &Default::default());
    let lowered: Vec<String> = texts.iter().step_by(4 * seeds.step()).filter_map(lower).collect();
    texts.extend(lowered.into_iter().filter(|text| text.len() < LONGEST_LOWERED));
    texts.iter().enumerate().map(|(index, text)| format!("; {}\n{text}", index % 3).into_bytes()).collect()
}

/// Each function of a text, with only what it needs. One that is no kernel gets a symbol, so that a build keeps it.
fn functions(text: &str) -> Vec<String> {
    let mut definitions: Vec<String> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with(';')) {
        let open = definitions.pop_if(|last| last.starts_with("define") && !last.ends_with("}\n"));
        definitions.push(open.unwrap_or_default() + line + "\n");
    }
    let parts: Vec<Vec<&str>> = definitions.iter().map(|definition| tokens(definition)).collect();
    let name = |index: usize| {
        let sigil = if parts[index][0].starts_with("de") { &['@'][..] } else { &['@', '%', '!', '#'] };
        parts[index].iter().find(|token| token.starts_with(sigil))
    };
    let slice = |root: usize| {
        let mut kept = vec![root];
        for done in 0.. {
            let Some(&user) = kept.get(done) else { break };
            let is_used = |&index: &usize| name(index).is_some_and(|name| parts[user].contains(name));
            let new: Vec<usize> = (0..parts.len()).filter(|index| !kept.contains(index)).filter(is_used).collect();
            kept.extend(new);
        }
        let symbol = if parts[root].contains(&"spir_kernel") { " {\n" } else { " \"referenced-indirectly\" {\n" };
        let others: String = kept[1..].iter().map(|&index| definitions[index].as_str()).collect();
        definitions[root].replacen(" {\n", symbol, 1) + &others
    };
    (0..parts.len()).filter(|&index| parts[index][0] == "define").map(slice).collect()
}

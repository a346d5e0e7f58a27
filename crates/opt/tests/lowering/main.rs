//! Generated kernels must compute the same before and after the whole pipeline.
//!
//! `XEBEC_SEEDS=100000` tries more of them.

mod generator;

use generator::{GROUP_SIZE, INPUT_BYTES, OUTPUT_BYTES, WORK_ITEMS, generate};
use xebec_ir::interpreter::{self, Argument, Launch, Lowered, SegmentImage};
use xebec_opt::{Capabilities, Optimizer, Options, Settings};

const SEEDS: u64 = 150;

fn check(seed: u64) -> Result<(), Box<dyn std::error::Error>> {
    let module = xebec_llvm::parse(&generate(seed))?;
    xebec_ir::verify(&module)?;
    let (id, kernel) = module.kernels().next().unwrap();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut bytes = |count: u32| (0..count).map(|_| random.u8(..)).collect::<Vec<u8>>();
    let inputs = [
        Argument::Buffer(bytes(WORK_ITEMS * OUTPUT_BYTES)),
        Argument::Buffer(bytes(INPUT_BYTES)),
        Argument::Value(bytes(8)),
    ];
    let mut launch = Launch::new(&[WORK_ITEMS], &[GROUP_SIZE]);
    let mut expected = inputs.clone();
    interpreter::run(&module, kernel, &launch, &mut expected)?;

    let options = Options { large_buffers: seed % 4 == 3, ..Options::default() };
    let capabilities = Capabilities { local_memory: 65536, buffer_surfaces: if seed % 8 == 2 { 1 } else { 64 } };
    let optimizer = Optimizer::new(module.clone(), Settings { options, verify: true, ..Settings::new(capabilities) })?;
    let lowered = optimizer.lower(id)?;
    launch.lowered = Lowered {
        local_size: lowered.local_size,
        private_size: lowered.private_size,
        constant: SegmentImage { bytes: optimizer.segments().constant.bytes.clone(), pointers: Vec::new() },
        global: SegmentImage::default(),
    };
    let mut found = inputs;
    interpreter::run(optimizer.module(), &lowered.function, &launch, &mut found)?;
    let (expected, found) = (expected[0].to_words(), found[0].to_words());
    match expected.iter().zip(&found).position(|(expected, found)| expected != found) {
        Some(index) => Err(format!("word {index} is {:#x}, not {:#x}", found[index], expected[index]).into()),
        None => Ok(()),
    }
}

#[test]
fn generated_kernels_keep_their_meaning() {
    let seeds = std::env::var("XEBEC_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    let failures: Vec<(u64, String)> =
        (0..seeds).filter_map(|seed| Some((seed, check(seed).err()?.to_string()))).collect();
    if let Some(&(seed, _)) = failures.iter().min_by_key(|failure| generate(failure.0).len()) {
        panic!("{}\nis the shortest kernel, seed {seed}, among {failures:#?}", generate(seed));
    }
}

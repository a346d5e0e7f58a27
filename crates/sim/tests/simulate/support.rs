use std::sync::OnceLock;

use xebec_isa::{DG2, PVC, TGL, Target};
use xebec_sim::{Argument, Buffer, Fault, Launch, Memory, Outcome, Program};
use xebec_witness::{Ocloc, Tool, available, iga};
use xebec_zebin::{
    AddressMode, ArgumentType, Binding, BufferType, BufferUsage, ExecutionEnvironment, Kernel, MemoryBuffer,
    PayloadArgument, TargetNotes,
};

/// `kernels.cl` as IGC compiles it at each width, with binding tables and with 64-bit addresses. Empty without ocloc.
pub fn binaries() -> &'static [xebec_zebin::Program] {
    static BINARIES: OnceLock<Vec<xebec_zebin::Program>> = OnceLock::new();
    if !available(&[Tool::Ocloc]) {
        return &[];
    }
    BINARIES.get_or_init(|| {
        let compile = |simd, addressing| {
            let ocloc = Ocloc::default().simd(simd).options("-cl-std=CL2.0 -cl-fp32-correctly-rounded-divide-sqrt");
            let bytes = ocloc
                .options(&format!("-DSIMD={simd} {addressing}"))
                .compile_source(include_str!("kernels.cl"))
                .unwrap();
            xebec_zebin::Program::read(&bytes).unwrap()
        };
        let wide = "-cl-intel-greater-than-4GB-buffer-required";
        let settings = [(8, ""), (8, wide), (16, ""), (16, wide), (32, ""), (32, wide)];
        std::thread::scope(|scope| {
            settings
                .map(|(simd, addressing)| scope.spawn(move || compile(simd, addressing)))
                .map(|job| job.join().unwrap())
                .into()
        })
    })
}

/// IGC's build of a source for a target.
pub fn compile(target: &Target, ocloc: Ocloc, source: &str) -> xebec_zebin::Program {
    xebec_zebin::Program::read(&ocloc.device(target.ocloc_name).compile_source(source).unwrap()).unwrap()
}

/// `kernels.cl` for the other targets, and with 256 registers. Empty without ocloc.
pub fn other_binaries() -> &'static [xebec_zebin::Program] {
    static BINARIES: OnceLock<Vec<xebec_zebin::Program>> = OnceLock::new();
    if !available(&[Tool::Ocloc]) {
        return &[];
    }
    let build = |(target, simd, options)| {
        let options = format!("-cl-std=CL2.0 -cl-fp32-correctly-rounded-divide-sqrt -DSIMD={simd} {options}");
        compile(target, Ocloc::default().simd(simd).options(&options), include_str!("kernels.cl"))
    };
    let (wide, large) = ("-cl-intel-greater-than-4GB-buffer-required", "-cl-intel-256-GRF-per-thread");
    BINARIES.get_or_init(|| {
        [(&TGL, 8, wide), (&TGL, 16, ""), (&PVC, 32, ""), (&PVC, 16, large), (&DG2, 16, large)].map(build).into()
    })
}

/// A program in a memory of its own.
pub struct Device {
    pub memory: Memory,
    pub program: Program,
}

impl Device {
    pub fn new(binary: &xebec_zebin::Program) -> Device {
        let mut memory = Memory::new();
        Device { program: Program::load(binary, &mut memory).unwrap(), memory }
    }

    pub fn buffer(&mut self, dwords: &[u32]) -> Buffer {
        self.memory.create_from(&dwords.iter().flat_map(|dword| dword.to_le_bytes()).collect::<Vec<_>>()).unwrap()
    }

    pub fn dwords(&self, buffer: Buffer) -> Vec<u32> {
        self.memory.read(buffer).as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
    }

    pub fn run(&self, launch: &Launch) -> Result<Outcome, Fault> {
        self.program.run(&self.memory, launch)
    }
}

pub fn int(value: i32) -> Argument {
    Argument::Value(value.to_le_bytes().into())
}

pub fn random_dwords(count: usize) -> Vec<u32> {
    let mut rng = fastrand::Rng::with_seed(7);
    let edges = [0, 1, u32::MAX, 1 << 31, i32::MAX as u32, 0x8000];
    (0..count).map(|_| if rng.u8(..5) == 0 { edges[rng.usize(..edges.len())] } else { rng.u32(..) }).collect()
}

/// Stores r10 and r11 to the buffer, and ends the thread.
const EPILOGUE: &str = "
    (W) sync.allwr null
    (W) mov (1|M0) r126.0<1>:ud 0:ud {A@1}
    (W) mov (8|M0) r127.0<1>:ud r0.0<1;1,0>:ud
    (W) send.ugm (1|M0) null r126 r10:2 0x0 0x620ED504 {A@1,$15}
    (W) send.gtwy (8|M0) null r127 null:0 0x0 0x02000010 {EOT,A@1}
";

/// Runs a listing as one SIMD16 thread, and returns the 16 dwords of r10 and r11. These start as 0 and r2 and r3 as the
/// lanes' numbers; binding 0 is a buffer of 64 zero bytes. Returns `None` without iga64.
pub fn run_listing(listing: &str) -> Option<Result<Vec<u32>, Fault>> {
    let mut device = Device::new(&assemble(listing)?);
    let out = device.buffer(&[0; 16]);
    let mut launch = Launch::new("listing", &[16], vec![Argument::Buffer(out)]);
    launch.options.step_limit = 10_000;
    Some(device.run(&launch).map(|_| device.dwords(out)))
}

/// The program that [`run_listing`] runs.
pub fn assemble(listing: &str) -> Option<xebec_zebin::Program> {
    let prologue = "
        (W) mov (8|M0) r4.0<1>:uw 0x76543210:uv
        (W) mov (8|M0) r4.8<1>:uw 0xFEDCBA98:uv
        (W) mov (16|M0) r10.0<1>:ud 0:ud
        (W) mov (16|M0) r2.0<1>:ud r4.0<1;1,0>:uw {A@1}
        (W) sync.nop null {A@1}
    ";
    if !available(&[Tool::Iga]) {
        return None;
    }
    let pointer = PayloadArgument::new(ArgumentType::ByPointer, 0, 0);
    let scratch = MemoryBuffer {
        kind: BufferType::Scratch,
        usage: BufferUsage::Spill,
        size: 1024,
        slot: 0,
        is_simt_thread: false,
    };
    let kernel = Kernel {
        name: "listing".to_owned(),
        code: iga::assemble(iga::XE_HPG, &format!("{prologue}{listing}\n{EPILOGUE}"), &[]).unwrap(),
        execution_env: ExecutionEnvironment {
            simd_size: 16,
            grf_count: 128,
            slm_size: 256,
            barrier_count: 1,
            ..Default::default()
        },
        payload_arguments: vec![PayloadArgument {
            arg_index: Some(0),
            addrmode: Some(AddressMode::Stateful),
            ..pointer
        }],
        binding_table_indices: vec![Binding { bti_value: 0, arg_index: 0 }],
        per_thread_memory_buffers: vec![scratch],
        ..Kernel::default()
    };
    let target = TargetNotes { product_family: DG2.product_family, ..TargetNotes::default() };
    Some(xebec_zebin::Program { target, kernels: vec![kernel], ..Default::default() })
}

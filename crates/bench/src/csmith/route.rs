//! The ways from a kernel's source to a binary.

use std::fmt;

use anyhow::Result;
use fastrand::Rng;
use xebec_isa::{TARGETS, Target};
use xebec_witness::{Ocloc, llvm};

/// What makes the compiler's input. clang's have a level of optimisation.
#[derive(Clone, Copy)]
pub enum FrontEnd {
    None,
    Text(&'static str),
    Spirv(&'static str),
    Intel,
}

/// Each is as likely as the next.
const FRONT_ENDS: [FrontEnd; 12] = [
    FrontEnd::None,
    FrontEnd::None,
    FrontEnd::None,
    FrontEnd::Text("-O0"),
    FrontEnd::Text("-O1"),
    FrontEnd::Text("-O2"),
    FrontEnd::Text("-O2"),
    FrontEnd::Spirv("-O0"),
    FrontEnd::Spirv("-O0"),
    FrontEnd::Spirv("-O2"),
    FrontEnd::Spirv("-O2"),
    FrontEnd::Intel,
];

/// How one program is compiled.
pub struct Route {
    front_end: FrontEnd,
    /// Whether the language is OpenCL C 2.0, whose pointers are generic.
    pub generic: bool,
    pub target: &'static Target,
    /// The build options.
    pub options: String,
}

impl Route {
    pub fn choose(target: Option<&'static Target>, random: &mut Rng) -> Route {
        let (front_end, generic) = (FRONT_ENDS[random.usize(..FRONT_ENDS.len())], random.bool());
        let target = target.unwrap_or(TARGETS[random.usize(..TARGETS.len())]);
        let calls = ["auto", "auto", "inline", "subroutine", "stack"][random.usize(..5)];
        let mut options = format!("-xebec-check -xebec-calls={calls}");
        if let Some(width) = target.simd_widths.get(random.usize(..=target.simd_widths.len())) {
            options += &format!(" -xebec-simd={width}");
        }
        match random.u8(..8) {
            0 => options += " -xebec-registers=1",
            1 | 2 => options += &format!(" -xebec-registers={}", random.u32(24..96)),
            3 if target.large_register_count.is_some() && calls != "stack" => {
                options += " -cl-intel-256-GRF-per-thread";
            }
            _ => {}
        }
        let mut route = Route { front_end, generic, target, options };
        if matches!(front_end, FrontEnd::None) {
            route.options += &format!(" -w {} -cl-ext=+__cl_clang_bitfields", route.language());
        }
        route
    }

    /// They are an extension of clang's, which Intel's front end does not switch on.
    pub fn takes_bit_fields(&self) -> bool {
        !matches!(self.front_end, FrontEnd::Intel)
    }

    /// The compiler's input and its file's extension. An error is the front end's.
    pub fn input(&self, source: &str) -> Result<(Vec<u8>, &'static str)> {
        let flags = |level| [level, self.language(), "-w", "-fno-strict-aliasing"];
        Ok(match self.front_end {
            FrontEnd::None => (source.into(), "cl"),
            FrontEnd::Text(level) => (llvm::source_to_text(source, &flags(level))?.into(), "ll"),
            FrontEnd::Spirv(level) => {
                // The translator does not know the reductions that vectorising makes.
                let own =
                    ["-fno-vectorize", "-fno-slp-vectorize", "--spirv-ext=+SPV_INTEL_arbitrary_precision_integers"];
                let flags = [&flags(level)[..], &own].concat();
                (llvm::source_to_spirv(source, &flags)?, "spv")
            }
            FrontEnd::Intel => {
                (Ocloc::default().options("-w").options(self.language()).source_to_spirv(source)?, "spv")
            }
        })
    }

    fn language(&self) -> &'static str {
        if self.generic { "-cl-std=CL2.0" } else { "-cl-std=CL1.2" }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.front_end {
            FrontEnd::None => write!(formatter, "OpenCL C"),
            FrontEnd::Text(level) => write!(formatter, "LLVM text at {level}"),
            FrontEnd::Spirv(level) => write!(formatter, "SPIR-V at {level}"),
            FrontEnd::Intel => write!(formatter, "Intel's SPIR-V"),
        }
    }
}

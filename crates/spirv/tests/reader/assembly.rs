//! Small modules around a few instructions.

use xebec_ir::Module;
use xebec_ir::interpreter::{self, Argument, Launch};
use xebec_spirv::Options;

const TYPES: &str = "
%void = OpTypeVoid
%bool = OpTypeBool
%u8 = OpTypeInt 8 0
%u32 = OpTypeInt 32 0
%u64 = OpTypeInt 64 0
%f32 = OpTypeFloat 32
%u32x2 = OpTypeVector %u32 2
%u64x3 = OpTypeVector %u64 3
%global = OpTypePointer CrossWorkgroup %u32
%private = OpTypePointer Function %u32
%signature = OpTypeFunction %void %global
%c0 = OpConstant %u32 0
%c1 = OpConstant %u32 1
%c2 = OpConstant %u32 2
%c3 = OpConstant %u32 3
%c7 = OpConstant %u32 7
%minus7 = OpConstant %u32 0xfffffff9
%true = OpConstantTrue %bool
";

/// A module with the kernel `k(global uint *out)`.
#[derive(Clone, Copy, Default)]
pub struct Text<'a> {
    /// Execution modes, strings, names and decorations.
    pub annotations: &'a str,
    pub declarations: &'a str,
    pub body: &'a str,
    /// The 32-bit integers that the kernel stores, by name.
    pub results: &'a str,
    /// Other functions.
    pub functions: &'a str,
}

impl Text<'_> {
    pub fn assembly(self) -> String {
        let Self { annotations, declarations, body, results, functions } = self;
        let (mut indices, mut stores) = (String::new(), String::new());
        for (index, name) in results.split_whitespace().enumerate() {
            indices += &format!("%index{index} = OpConstant %u32 {index}\n");
            stores +=
                &format!("%at{index} = OpPtrAccessChain %global %out %index{index}\nOpStore %at{index} %{name}\n");
        }
        format!(
            "OpCapability Addresses\nOpCapability Kernel\n%std = OpExtInstImport \"OpenCL.std\"
            OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %k \"k\"\n{annotations}{TYPES}{indices}{declarations}
            %k = OpFunction %void None %signature\n%out = OpFunctionParameter %global\n%entry = OpLabel
            {body}\n{stores}OpReturn\nOpFunctionEnd\n{functions}"
        )
    }

    pub fn bytes(self) -> Vec<u8> {
        assemble(&self.assembly())
    }

    pub fn run(self) -> Vec<u32> {
        run(&read(&self.bytes()), self.results.split_whitespace().count())
    }
}

pub fn assemble(text: &str) -> Vec<u8> {
    xebec_witness::spirv_tools::assemble(text, "1.4").unwrap()
}

pub fn read(bytes: &[u8]) -> Module {
    let module = xebec_spirv::read(bytes, &Options::default()).unwrap_or_else(|error| panic!("{error}"));
    xebec_ir::verify(&module).unwrap();
    module
}

/// What one work-item of the first kernel writes.
pub fn run(module: &Module, count: usize) -> Vec<u32> {
    let mut module = module.clone();
    for function in module.functions.values_mut().filter(|function| !function.layout.is_empty()) {
        function.rewrite(xebec_builtins::expand_early).unwrap();
    }
    let mut arguments = [Argument::words(&vec![0; count])];
    let launch = Launch { global_offset: [10, 20, 30], ..Launch::new(&[1, 1, 1], &[1, 1, 1]) };
    interpreter::run(&module, module.kernels().next().unwrap().1, &launch, &mut arguments).unwrap();
    arguments[0].to_words()
}

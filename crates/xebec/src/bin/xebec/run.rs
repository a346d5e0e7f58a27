//! `xebec run`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};
use xebec_pipeline::{Build, Format, is_same_destination, write_files};
use xebec_sim::{Argument, Buffer, Fault, Launch, Memory};
use xebec_zebin::{ArgumentInfo, Kernel};

use crate::argument::{Contents, Size, Spec, parse_save, parse_size, parse_spec};
use crate::array::Layout;
use crate::element::Element;
use crate::files::{self, Source};
use crate::flags::{DEVELOPERS, Flags};
use crate::functions::Functions;
use crate::gpu::{Check, Gpu};
use crate::interpreted::Interpreted;
use crate::{Usage, image, inspect, statistics};

#[derive(Args)]
pub struct Run {
    /// SPIR-V, LLVM IR, OpenCL C, or a binary from Xebec or from Intel's compiler
    input: PathBuf,
    /// The kernel to run
    #[arg(long, value_name = "NAME")]
    kernel: String,
    /// Work-items in each dimension
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_size)]
    global: Size,
    /// Work-items in a group [default: what the kernel requires, or what a driver would choose]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = parse_size)]
    local: Option<Size>,
    /// One for each parameter, in order: FILE.npy, zeros:TYPE:COUNT, local:BYTES, a value such as f32:2.5 or
    /// i32:1,2,3,4, image:[normalized:]FILE.npy, image:[normalized:]zeros:TYPE:HEIGHT,WIDTH,CHANNELS, or a sampler such
    /// as sampler:normalized,repeat,linear. TYPE is one of i8 u8 i16 u16 i32 u32 i64 u64 f16 f32 f64
    #[arg(long = "arg", value_name = "SPEC", value_parser = OsStringValueParser::new().try_map(parse_spec))]
    arguments: Vec<Spec>,
    /// Write a parameter's buffer or image after the run [default: show the start of each buffer that changed]
    #[arg(long = "save", value_name = "INDEX=FILE.npy", value_parser = OsStringValueParser::new().try_map(parse_save))]
    saves: Vec<(usize, PathBuf)>,
    /// Count what was executed, and estimate its cycles
    #[arg(long)]
    stats: bool,
    /// Stop a work-group after this many instructions [default: 2^30]
    #[arg(long, value_name = "N")]
    step_limit: Option<u64>,
    /// Run on a real Intel GPU, through its OpenCL driver. The target is then that GPU's
    #[arg(long, conflicts_with = "stats")]
    gpu: bool,
    /// With --gpu: run on the simulator too, and fail if the results differ
    #[arg(long, requires = "gpu")]
    check: bool,
    /// With --gpu: the OpenCL device, counted from 0 over all platforms [default: the first supported GPU]
    #[arg(long, value_name = "N", requires = "gpu")]
    device: Option<usize>,
    /// First interpret the kernel after every pass, and name the passes that change its result
    #[arg(long, hide_short_help = true, help_heading = DEVELOPERS)]
    check_passes: bool,
    /// Interpret the kernel too, and fail if the simulator gives another result where that is defined
    #[arg(long, conflicts_with = "gpu", hide_short_help = true, help_heading = DEVELOPERS)]
    check_result: bool,
    #[command(flatten)]
    flags: Flags,
}

/// A buffer or an image that the kernel is given.
pub struct Array {
    /// The parameter's.
    pub index: usize,
    pub layout: Layout,
    pub buffer: Buffer,
    /// What it held before, unless that was zeros.
    initial: Option<Vec<u8>>,
}

impl Run {
    pub fn execute(mut self) -> Result<()> {
        self.check_command_line()?;
        let gpu = self.gpu.then(|| Gpu::choose(self.device, self.flags.target.as_deref())).transpose()?;
        if let Some(Gpu { name, product, .. }) = &gpu {
            files::report(&format!("Running on {name} ({}).\n", product.names[0]));
            self.flags.target = Some(product.target.name.into());
        }
        let options = self.flags.options()?;
        let source = Source::read(&self.input)?;
        self.saves
            .iter()
            .try_for_each(|(_, path)| files::protect_sources(std::slice::from_ref(&source), &options, path))?;
        let (given, mut build) = (source.with(|input| input.format())? == Format::Zebin, None);
        let bytes = if given {
            source.input().bytes.to_vec()
        } else {
            let build = build.insert(source.with(|input| xebec_pipeline::build(input, &options))?);
            files::report(&build.log);
            gpu.iter().try_for_each(|gpu| build.adapt_to(gpu.product))?;
            build.bytes()?
        };
        // Through its bytes, so that what runs is what `xebec build` writes.
        let binary = source.with(|_| xebec_zebin::Program::read(&bytes))?;
        let kernel = source.with(|_| self.find_kernel(&binary))?;

        let mut memory = Memory::new();
        let program = xebec_sim::Program::load(&binary, &mut memory)?;
        let (mut arguments, mut arrays) = (Vec::new(), Vec::new());
        for (index, spec) in self.arguments.iter().enumerate() {
            let argument = argument(kernel, index, spec, &mut memory, &mut arrays);
            arguments.push(argument.with_context(|| describe(kernel, index))?);
        }
        let mut launch = Launch::new(&self.kernel, &self.global.0, arguments);
        if let Some(local) = &self.local {
            launch = launch.with_local_size(&local.0);
        }
        launch.options.step_limit = self.step_limit.unwrap_or(launch.options.step_limit);
        launch.options.estimate = self.stats;
        let interpret = |flag: &str| {
            ensure!(!given, "{flag} needs the program's source or IR, not a binary");
            let dispatch = program.dispatch(&launch)?;
            source.with(|input| Interpreted::new(input, &options, &launch, &dispatch, &memory))
        };
        if self.check_passes {
            let interpreted = interpret("--check-passes")?;
            source.with(|_| interpreted.check_passes(&options))?;
        }
        let explain = |fault: Fault| {
            // The fault matters more than an output that nobody reads.
            files::print(&fault.printed).ok();
            self.explain(&fault, &binary, &bytes, build.as_ref())
        };
        if let Some(gpu) = gpu {
            // This checks the arguments, and chooses the work-group for both.
            let local_size = program.dispatch(&launch).map_err(explain)?.local_size;
            let check = self.check.then(|| Check::start(&program, &launch, &memory, &arrays));
            let check = check.transpose().map_err(explain)?;
            gpu.run(&bytes, &launch, local_size, &memory)?;
            self.deliver(kernel, &arrays, &memory, &[])?;
            return check.map_or(Ok(()), |check| files::print(check.finish(kernel, &arrays)?));
        }
        let simulate = || program.run(&memory, &launch).map_err(explain);
        let outcome = if self.check_result {
            interpret("--check-result")?.check_result(&launch, &memory, simulate)?
        } else {
            simulate()?
        };
        self.deliver(kernel, &arrays, &memory, &outcome.printed)?;
        match &outcome.estimate {
            Some(cycles) => {
                files::print(statistics::counts(kernel, outcome.statistics) + &statistics::estimate(cycles))
            }
            None => Ok(()),
        }
    }

    fn check_command_line(&self) -> Result<()> {
        if self.local.as_ref().is_some_and(|local| local.0.len() != self.global.0.len()) {
            bail!(Usage("--local must have as many dimensions as --global".into()));
        }
        for (number, (index, output)) in self.saves.iter().enumerate() {
            if self.arguments.get(*index).and_then(Spec::contents).is_none() {
                bail!(Usage(format!("--save {index} names no buffer: arguments are counted from 0")));
            }
            if output.as_os_str() == files::STANDARD_STREAM {
                bail!(Usage("--save needs a file's name: standard output shows the results".into()));
            }
            if self.saves[..number].iter().any(|(_, earlier)| is_same_destination(earlier, output)) {
                bail!(Usage(format!("--save names {} twice", output.display())));
            }
            for spec in &self.arguments {
                if let Some(Contents::File(input)) = spec.contents() {
                    files::protect_input(input, output)?;
                }
            }
        }
        Ok(())
    }

    fn find_kernel<'a>(&self, binary: &'a xebec_zebin::Program) -> Result<&'a Kernel> {
        let target = inspect::target_of(binary)?.name;
        ensure!(self.flags.target.as_ref().is_none_or(|asked| asked == target), "the binary is for {target}");
        let Some(kernel) = binary.kernel(&self.kernel) else {
            let names: Vec<&str> = binary.entry_points().map(|kernel| kernel.name.as_str()).collect();
            let names = if names.is_empty() { "none".into() } else { names.join(", ") };
            bail!("there is no kernel `{}`; the program has {names}", self.kernel)
        };
        let (wanted, given) = (kernel.argument_info.len(), self.arguments.len());
        ensure!(wanted == given || wanted == 0, "{} takes {wanted} arguments, not {given}", inspect::signature(kernel));
        Ok(kernel)
    }

    /// Adds the function and the source line to a fault.
    fn explain(
        &self,
        fault: &Fault,
        binary: &xebec_zebin::Program,
        file: &[u8],
        build: Option<&Build>,
    ) -> anyhow::Error {
        let mut text = fault.to_string();
        if let Some(site) = &fault.site {
            let (section, offset) = match site.offset.checked_sub(xebec_sim::SHARED_CODE) {
                Some(offset) => (xebec_zebin::SHARED_FUNCTIONS_KERNEL, offset),
                None => (self.kernel.as_str(), site.offset),
            };
            let index = binary.kernels.iter().position(|kernel| kernel.name == section);
            if let Ok(target) = inspect::target_of(binary)
                && let Some(index) = index
                && let Some(function) = Functions::new(binary, target).at(index, offset)
            {
                text += &format!("\n  in function `{}`", function.name.escape_debug());
            }
            let recorded = || {
                let lines = xebec_zebin::LineTable::read(file, binary).ok()?;
                Some(lines.describe(lines.at(index?, offset)?).to_string())
            };
            if let Some(place) = build.map_or_else(recorded, |build| build.source_of(section, offset)) {
                text += &format!("\n  from {place}");
            }
        }
        if fault.kind == xebec_sim::FaultKind::StackOverflow {
            text += "\n  a build with a larger `--stack-size` gives more room";
        }
        anyhow!(text)
    }

    /// Shows or saves the results.
    fn deliver(&self, kernel: &Kernel, arrays: &[Array], memory: &Memory, printed: &[u8]) -> Result<()> {
        files::print(printed)?;
        if self.saves.is_empty() {
            let changes = preview(kernel, arrays, memory);
            let is_silent = changes.is_empty() && printed.is_empty();
            files::print(if is_silent { "The kernel changed no buffer.\n" } else { &changes })?;
        }
        self.save(arrays, memory)
    }

    fn save(&self, arrays: &[Array], memory: &Memory) -> Result<()> {
        let mut contents = Vec::new();
        for (index, path) in &self.saves {
            let array = arrays.iter().find(|array| array.index == *index);
            let array = array.with_context(|| format!("argument {index} is passed by value, and cannot be saved"))?;
            contents.push((path, array.layout.write(memory.read(array.buffer))?));
        }
        Ok(write_files(&contents)?)
    }
}

fn parameter(kernel: &Kernel, index: usize) -> Option<&ArgumentInfo> {
    kernel.argument_info.iter().find(|info| info.index as usize == index)
}

pub fn describe(kernel: &Kernel, index: usize) -> String {
    let declared = parameter(kernel, index).map(|info| format!(" ({})", inspect::declaration(info)));
    format!("argument {index}{}", declared.unwrap_or_default())
}

fn argument(
    kernel: &Kernel,
    index: usize,
    spec: &Spec,
    memory: &mut Memory,
    arrays: &mut Vec<Array>,
) -> Result<Argument> {
    let parameter = parameter(kernel, index);
    let mut slots = kernel.payload_arguments.iter().filter(|slot| slot.arg_index == Some(index as u32));
    let image_kind = slots.find_map(|slot| slot.image_type);
    ensure!(image_kind.is_none() || matches!(spec, Spec::Image { .. }), "an image is written image:FILE.npy");
    let (type_name, size) = parameter.map_or(("", None), ArgumentInfo::type_and_size);
    let warn_unless_like = |given: Option<Element>| {
        if let Some((given, wanted)) = given.zip(Element::of_opencl(type_name))
            && !given.is_like(wanted)
        {
            let given = given.name;
            files::report(&format!(
                "warning: argument {index} is {type_name}, and gets the bits of {given} unconverted\n"
            ));
        }
    };
    let contents = match spec {
        Spec::Buffer(contents) | Spec::Image { contents, .. } => contents,
        Spec::Sampler(sampler) => return Ok(Argument::Sampler(*sampler)),
        Spec::Local(bytes) => return Ok(Argument::Local(*bytes)),
        Spec::Value(element, bytes) => {
            warn_unless_like(Some(*element));
            // A vector of three takes the room of four.
            let padded =
                bytes.len() == 3 * element.size && type_name.ends_with('3') && size == Some(4 * element.size as u32);
            return Ok(Argument::Value([bytes, &vec![0; if padded { element.size } else { 0 }][..]].concat()));
        }
    };
    let (layout, buffer, initial) = match contents {
        Contents::Zeros(element, shape) => {
            let bytes = shape.iter().try_fold(element.size, |bytes, &count| bytes.checked_mul(count.try_into().ok()?));
            (Layout::new(*element, shape), memory.create(bytes.context("the buffer is too large")?)?, None)
        }
        Contents::File(path) => {
            let (layout, bytes) = Source::read(path)?.with(|file| Layout::read(file.bytes))?;
            if matches!(spec, Spec::Buffer(_)) && parameter.is_some_and(|info| info.address_qualifier == "__private") {
                warn_unless_like(layout.element());
                return Ok(Argument::Value(bytes));
            }
            (layout, memory.create_from(&bytes)?, Some(bytes))
        }
    };
    let argument = if let Spec::Image { normalized, .. } = *spec {
        Argument::Image(image::of_array(image_kind.context("it is not an image")?, &layout, normalized, buffer)?)
    } else {
        warn_unless_like(layout.element());
        Argument::Buffer(buffer)
    };
    arrays.push(Array { index, layout, buffer, initial });
    Ok(argument)
}

/// The start of each buffer that the kernel changed.
fn preview(kernel: &Kernel, arrays: &[Array], memory: &Memory) -> String {
    let line = |array: &Array| {
        let bytes = memory.read(array.buffer);
        let same = array.initial.as_ref().map_or_else(|| bytes.iter().all(|&byte| byte == 0), |old| *old == bytes);
        (!same).then(|| format!("{}: {}\n", describe(kernel, array.index), array.layout.preview(&bytes)))
    };
    arrays.iter().filter_map(line).collect()
}

//! `compile`: one input to a binary for one device, to a fat binary for several, or only to its IR.

mod cpp;
mod names;
mod request;
mod saved_options;
mod source;
mod specializations;

use std::ffi::OsString;
use std::path::PathBuf;

use xebec_isa::{Product, Target};
use xebec_pipeline::{Build, DOUBLE_FEATURES, Format, Options};

use self::names::Names;
use self::request::Ir;
pub use self::request::Request;
use self::source::Source;
use crate::devices::{Device, Selection};
use crate::status::Result;
use crate::words::Words;
use crate::{Output, Session, archive, elf};

/// Whose extensions OpenCL C gets when `-spv_only` comes without a device.
const DEFAULT_DEVICE: &str = "dg2";

pub fn run(words: Words, session: &mut Session) -> Result<()> {
    let mut request = Request::default();
    request.add_flags(words)?;
    compile(request, session).map(drop)
}

/// Gives the name of the main output.
pub fn compile(mut request: Request, session: &mut Session) -> Result<PathBuf> {
    saved_options::add(&mut request, session)?;
    request.check()?;
    let selection = select(&mut request, session)?;
    let mut log = std::mem::take(&mut request.warnings);
    let source = Source::read(&request, session, &mut log)?;
    let mut job = Job { request: &request, source: &source, session, log, used: Vec::new(), offers_double: false };
    let (logged, mut outputs) = (job.log.len(), job.outputs(&selection));
    // A source that can do without `double` must agree with its host, which the driver tells that there is none.
    let emulates = |device: &Device| !device.product.target.has_float64;
    if outputs.is_err() && source.format == Format::OpenClC && selection.devices.iter().any(emulates) {
        job.log.truncate(logged);
        job.offers_double = true;
        outputs = job.outputs(&selection);
    }
    let outputs = outputs.map_err(|failure| failure.within(&request.file))?;
    if source.format == Format::OpenClC {
        job.used.iter().try_for_each(|options| job.session.protect_headers(source.input(), options, &outputs))?;
    }
    let (Job { log, used, .. }, main) = (job, outputs[0].0.clone());
    session.save(&request.folder, outputs)?;
    // Even a quiet build prints the times of the passes.
    if !request.quiet || used.iter().any(|options| options.time_passes) {
        session.complain(&log);
    }
    if !request.quiet {
        session.say("Build succeeded.");
    }
    Ok(main)
}

fn select(request: &mut Request, session: &mut Session) -> Result<Selection> {
    let mut selection = Selection::parse(if request.device.is_empty() { DEFAULT_DEVICE } else { &request.device })?;
    if let Some(revision) = request.revision {
        selection.devices =
            selection.devices.iter().map(|device| device.in_stepping(revision)).collect::<Result<_>>()?;
    }
    // Even a quiet build says so, since the binary lacks something that was asked for.
    if !selection.left_out.is_empty() && !request.ir_only {
        let names = selection.left_out.join(", ");
        session.complain(&format!("warning: the binary has no code for devices that are not supported: {names}\n"));
    }
    for (versions, _) in &request.device_options {
        if !selection.devices.iter().any(|device| versions.has(device.product)) {
            request.warnings +=
                &format!("warning: -device_options names {}, but -device does not\n", versions.spelling);
        }
    }
    Ok(selection)
}

/// What the steps of one compilation share. Each kind of result has its main output first.
struct Job<'a> {
    request: &'a Request,
    source: &'a Source<'a>,
    session: &'a Session<'a>,
    log: String,
    /// The options of each build so far.
    used: Vec<Options>,
    /// Whether OpenCL C is told of `double` even where that is computed in software.
    offers_double: bool,
}

impl Job<'_> {
    fn outputs(&mut self, selection: &Selection) -> Result<Vec<Output>> {
        match selection.devices[0] {
            device if self.request.ir_only => self.ir_alone(device),
            _ if selection.is_fat => self.fat_binary(&selection.devices),
            device => self.binary(device),
        }
    }

    #[cold]
    fn ir_alone(&mut self, device: Device) -> Result<Vec<Output>> {
        let options = self.options(device)?;
        self.log += &options.warnings();
        let ir = self.source.to_ir(self.request.ir, &options, &mut self.log)?;
        Ok(vec![(Names::new(self.request, device).ir(self.request.ir), ir)])
    }

    fn binary(&mut self, device: Device) -> Result<Vec<Output>> {
        let (request, names) = (self.request, Names::new(self.request, device));
        // There is no place for other files beside a device such as `/dev/stdout`.
        let binary = names.binary();
        let is_device = binary.parent().is_some_and(|folder| folder == "/dev" || folder == "/dev/fd");
        let has_one_output = request.whole_name.is_some() || is_device;
        let options = self.options(device)?;
        let (mut build, ir) = self.build(&options, !has_one_output)?;
        let mut outputs = vec![(binary, self.finish(&mut build, device)?)];
        if has_one_output {
            return Ok(outputs);
        }
        outputs.extend(ir.map(|ir| (names.ir(request.ir), ir)));
        // ocloc counts LLVM input as the IR that it has made, and saves a copy.
        if let Some(form) = self.source.llvm_form().filter(|_| request.llvm_input) {
            let copy = Some(names.ir(form)).filter(|copy| !self.session.would_replace(&request.file, copy));
            outputs.extend(copy.map(|copy| (copy, self.source.input().bytes.to_vec())));
        }
        if request.gen_file {
            outputs.push((names.gen_file(), outputs[0].1.clone()));
        }
        if request.cpp_file {
            let text = cpp::array(&request.stem().to_string_lossy(), names.family, &outputs[0].1);
            outputs.push((names.cpp_file(), text.into_bytes()));
        }
        Ok(outputs)
    }

    /// Devices with the same target and options share one build. SPIR-V input is a member of its own.
    #[cold]
    fn fat_binary(&mut self, devices: &[Device]) -> Result<Vec<Output>> {
        let request = self.request;
        let mut builds: Vec<(_, Build)> = Vec::new();
        let (mut members, mut has_ir) = (Vec::new(), self.source.format == Format::Spirv);
        let key = |device: &Device| (device.product.target.name, request.options_for(device.product));
        for &device in devices {
            let index = builds.iter().position(|(other, _)| *other == key(&device)).unwrap_or(builds.len());
            if index == builds.len() {
                let mut options = self.options(device)?;
                has_ir &= !options.exclude_ir;
                options.exclude_ir |= self.source.format == Format::Spirv;
                let sharers = devices.iter().filter(|other| key(other) == key(&device));
                let (names, logged) =
                    (Vec::from_iter(sharers.map(|it| it.product.names[0])).join(", "), self.log.len());
                let (build, _) = self.build(&options, false).map_err(|failure| failure.at(&names))?;
                let said = self.log.split_off(logged);
                self.log.extend(said.split_inclusive('\n').map(|line| match line.strip_prefix("warning: ") {
                    Some(warning) => format!("warning: {names}: {warning}"),
                    None => line.into(),
                }));
                builds.push((key(&device), build));
            }
            members.push((archive::member_name(device), self.finish(&mut builds[index].1, device)?));
        }
        if has_ir {
            let options = request.options_text(devices[0].product);
            members.push((archive::GENERIC_IR.into(), elf::generic_ir(self.source.input().bytes, &options)));
        }
        Ok(vec![(names::fat_binary(request), archive::write(&members)?)])
    }

    fn options(&mut self, device: Device) -> Result<Options> {
        let (request, target) = (self.request, device.product.target);
        let mut options = Options { target, exclude_ir: request.exclude_ir, ..Options::default() };
        options.headers = self.session.headers();
        if self.source.format == Format::OpenClC && !target.has_float64 && !self.offers_double {
            options.extensions.extend(DOUBLE_FEATURES.map(|name| (name.into(), false)));
        }
        let internal = request.internal_options.iter().map(OsString::as_os_str);
        for text in request.options_for(device.product).into_iter().chain(internal) {
            options.add_build_options(text)?;
        }
        if options.drop_absent_register_file() {
            let Target { name, register_count, .. } = target;
            self.log += &format!(
                "warning: {name} has no large register file, so its kernels have {register_count} registers\n"
            );
        }
        self.used.push(options.clone());
        Ok(options)
    }

    /// Compiles for the options' target, and embeds the SPIR-V. With `wants_ir` it also gives the IR of OpenCL C.
    fn build(&mut self, options: &Options, wants_ir: bool) -> Result<(Build, Option<Vec<u8>>)> {
        let embeds_ir = !options.exclude_ir && self.request.ir == Ir::Spirv;
        if self.source.format == Format::OpenClC && (wants_ir || embeds_ir) {
            return self.build_with_ir(options, embeds_ir);
        }
        let mut build = xebec_pipeline::build(self.source.input(), options)?;
        self.log.push_str(&build.log);
        if self.source.format == Format::Spirv && !options.exclude_ir {
            build.program.spirv = self.source.input().bytes.to_vec();
        }
        Ok((build, None))
    }

    /// The code does not come from the IR. So the two are made side by side, and the IR's tools may be missing.
    #[cold]
    fn build_with_ir(&mut self, options: &Options, embeds_ir: bool) -> Result<(Build, Option<Vec<u8>>)> {
        let (source, form) = (self.source, self.request.ir);
        let (build, ir) = std::thread::scope(|scope| {
            let translation = scope.spawn(|| source.to_ir(form, options, &mut String::new()));
            let build = xebec_pipeline::build(source.input(), options);
            (build, translation.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let mut build = build?;
        self.log.push_str(&build.log);
        match &ir {
            Ok(spirv) if embeds_ir => build.program.spirv.clone_from(spirv),
            Ok(_) => {}
            Err(failure) => self.log += &format!("warning: the IR is neither saved nor embedded: {}\n", failure.1),
        }
        Ok((build, ir.ok()))
    }

    /// The zebin for one device of the build's target.
    fn finish(&self, build: &mut Build, Device { product, .. }: Device) -> Result<Vec<u8>> {
        // Early steppings of all Xe-LP chips have DG1's fault, and `-revision_id` may name one.
        let may_be_early = self.request.revision.is_some() && product.target.name == "tgl";
        build.adapt_to(&Product { needs_near_addresses: product.needs_near_addresses || may_be_early, ..*product })?;
        Ok(build.bytes()?)
    }
}

//! Programs: making them, and asking about them (section 5.8).

mod archive;
pub mod build;
pub mod compiler;
pub mod executable;
mod ocloc;

use std::convert::Infallible;
use std::ffi::c_char;
use std::sync::{Arc, Mutex};

use opencl_sys::*;
use xebec_pipeline::hosted;
use xebec_runtime::{EVEN_GROUPS, has_option, is_spirv};

use self::archive::Archive;
use self::executable::Executable;
use crate::boundary::{Host, In, Out};
use crate::context::Context;
use crate::device::Device;
use crate::info::Info;
use crate::object::{Identity, object};
use crate::{Result, ensure, lock};

pub struct Program {
    pub context: Arc<Context>,
    origin: Origin,
    state: Mutex<State>,
    identity: Identity,
}
object!(Program, CL_INVALID_PROGRAM);

enum Origin {
    Source(Vec<u8>),
    Il {
        given: Vec<u8>,
        /// With the specialisation constants that have been set.
        specialized: Mutex<Vec<u8>>,
    },
    Binary(Product),
    Link,
}

/// What a build, a compilation or a link leaves.
#[derive(Clone)]
enum Product {
    Archive(Arc<Archive>),
    Executable(Arc<Executable>),
}

impl Product {
    fn bytes(&self) -> Vec<u8> {
        match self {
            Product::Archive(archive) => archive.write(),
            Product::Executable(executable) => executable.bytes.clone(),
        }
    }
}

struct State {
    status: cl_build_status,
    options: String,
    log: String,
    product: Option<Product>,
    /// Each kernel object holds a copy, and the program cannot be rebuilt until they have gone.
    attachment: Arc<()>,
}

/// What a kernel object needs of its program.
#[derive(Clone)]
pub struct Attachment {
    pub executable: Arc<Executable>,
    /// Whether the last work-group of a dimension may be smaller.
    pub allows_uneven_groups: bool,
    /// Whether the application may ask for the parameters' names and types.
    pub tells_parameters: bool,
    _token: Arc<()>,
}

impl Program {
    fn new(context: Arc<Context>, origin: Origin) -> Arc<Program> {
        let product = if let Origin::Binary(product) = &origin { Some(product.clone()) } else { None };
        let (options, log, attachment) = Default::default();
        let state = Mutex::new(State { status: CL_BUILD_NONE, options, log, product, attachment });
        Arc::new(Program { context, origin, state, identity: Identity::new() })
    }

    pub fn attach(&self) -> Result<Attachment> {
        let state = lock(&self.state);
        let (CL_BUILD_SUCCESS, Some(Product::Executable(executable))) = (state.status, &state.product) else {
            return Err(CL_INVALID_PROGRAM_EXECUTABLE);
        };
        let has = |option| has_option(&state.options, option);
        let is_source = matches!(self.origin, Origin::Source(_));
        let tells_parameters = !is_source || has("-cl-kernel-arg-info");
        let allows_uneven_groups = !executable.needs_even_groups && !has(EVEN_GROUPS);
        Ok(Attachment {
            executable: executable.clone(),
            allows_uneven_groups,
            tells_parameters,
            _token: state.attachment.clone(),
        })
    }
}

pub fn from_source(
    context: Arc<Context>,
    count: cl_uint,
    strings: In<*const c_char>,
    lengths: In<usize>,
) -> Result<Arc<Program>> {
    ensure(count > 0, CL_INVALID_VALUE)?;
    let lengths = lengths.list(count as usize).unwrap_or_else(|| vec![0; count as usize]);
    let mut source = strings.strings(&lengths, true)?.concat();
    // Many applications count the zero that ends a string in its length.
    source.retain(|&byte| byte != 0);
    Ok(Program::new(context, Origin::Source(source)))
}

pub fn from_il(context: Arc<Context>, start: Host, size: usize) -> Result<Arc<Program>> {
    let given = start.read(size);
    ensure(is_spirv(&given), CL_INVALID_VALUE)?;
    Ok(Program::new(context, Origin::Il { specialized: Mutex::new(given.clone()), given }))
}

pub fn from_binary(
    context: Arc<Context>,
    devices: Vec<Arc<Device>>,
    lengths: In<usize>,
    binaries: In<*const u8>,
    statuses: Out<cl_int>,
) -> Result<Arc<Program>> {
    let lengths = lengths.list(devices.len()).filter(|lengths| !lengths.is_empty()).ok_or(CL_INVALID_VALUE)?;
    let product = binaries.strings(&lengths, false).and_then(|mut binaries| {
        let bytes = binaries.swap_remove(0);
        let product = match Archive::read(&bytes) {
            Some(archive) => archive.map(|archive| Product::Archive(archive.into())),
            None => hosted(|| Executable::load(&context, bytes, None))
                .map(|executable| Product::Executable(executable.into())),
        };
        product.map_err(|problem| context.report(CL_INVALID_BINARY, problem))
    });
    statuses.write_list(devices.iter().map(|_| product.as_ref().err().copied().unwrap_or(CL_SUCCESS)));
    Ok(Program::new(context, Origin::Binary(product?)))
}

pub fn from_built_ins(_: Arc<Context>, _: Vec<Arc<Device>>) -> Result<Infallible> {
    Err(CL_INVALID_VALUE)
}

pub fn specialize(program: Arc<Program>, id: cl_uint, size: usize, value: Host) -> Result {
    let Origin::Il { specialized, .. } = &program.origin else { return Err(CL_INVALID_PROGRAM) };
    ensure(size <= size_of::<u64>(), CL_INVALID_VALUE)?;
    xebec_runtime::specialize(&mut lock(specialized), id, &value.read(size))
}

pub fn info(program: Arc<Program>, name: cl_program_info) -> Result<Info> {
    let binary = || lock(&program.state).product.as_ref().map(Product::bytes).unwrap_or_default();
    let kernels = || program.attach().map(|attachment| attachment.executable.kernel_names());
    Ok(match (name, &program.origin) {
        (CL_PROGRAM_REFERENCE_COUNT, _) => Info::references(&*program),
        (CL_PROGRAM_CONTEXT, _) => Info::object(&*program.context),
        (CL_PROGRAM_NUM_DEVICES, _) => Info::of(1u32),
        (CL_PROGRAM_DEVICES, _) => Info::object(&*program.context.device),
        (CL_PROGRAM_SOURCE, Origin::Source(source)) => Info::text(source),
        (CL_PROGRAM_SOURCE, _) => Info::text(""),
        (CL_PROGRAM_IL, Origin::Il { given, .. }) => Info::list(given),
        (CL_PROGRAM_IL, _) => Info::empty(),
        (CL_PROGRAM_BINARY_SIZES, _) => Info::of(binary().len()),
        (CL_PROGRAM_BINARIES, _) => Info { bytes: binary(), is_indirect: true },
        (CL_PROGRAM_NUM_KERNELS, _) => Info::of(kernels()?.len()),
        (CL_PROGRAM_KERNEL_NAMES, _) => Info::text(kernels()?.join(";")),
        (CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT, _) => Info::flag(false),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn build_info(program: Arc<Program>, _: Arc<Device>, name: cl_program_build_info) -> Result<Info> {
    let state = lock(&program.state);
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => Info::of(state.status),
        CL_PROGRAM_BUILD_OPTIONS => Info::text(&state.options),
        CL_PROGRAM_BUILD_LOG => Info::text(&state.log),
        CL_PROGRAM_BINARY_TYPE => Info::of(match &state.product {
            None => CL_PROGRAM_BINARY_TYPE_NONE,
            Some(Product::Archive(archive)) if archive.is_library => CL_PROGRAM_BINARY_TYPE_LIBRARY,
            Some(Product::Archive(_)) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            Some(Product::Executable(_)) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
        }),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => Info::of(match &state.product {
            Some(Product::Executable(executable)) => executable.binary.globals.bytes.len(),
            _ => 0,
        }),
        _ => return Err(CL_INVALID_VALUE),
    })
}

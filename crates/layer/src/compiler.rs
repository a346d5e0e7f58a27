//! Our side of a build, apart from any handle. An error is the reason to leave the program to the driver.

use xebec_pipeline::{Error, Options, guard};
use xebec_runtime::{EVEN_GROUPS, Header, Unit, as_opencl_c, failure, has_option, is_spirv, link_settings, settings};

use crate::device::Device;

/// What the application made a program from.
#[derive(Clone)]
pub enum Code {
    Source(Vec<u8>),
    /// With the specialisation constants that have been set.
    Il(Vec<u8>),
    /// IL with a constant that the driver could set, and we could not.
    Unspecialized(u32),
}

impl Code {
    pub fn specialize(&mut self, id: u32, value: &[u8]) {
        if let Code::Il(module) = self
            && !guard::<_, Error>(|| Ok(xebec_runtime::specialize(module, id, value).is_ok())).unwrap_or(false)
        {
            *self = Code::Unspecialized(id);
        }
    }
}

/// A compiled object or a library.
#[derive(Clone)]
pub struct Object {
    pub device: Device,
    pub units: Vec<Unit>,
}

/// Warnings are added to `log`.
pub fn compile(
    device: Device,
    code: &Code,
    options: &str,
    headers: &[Header],
    log: &mut String,
) -> Result<Object, Error> {
    let mut settings = refuse_unknown(settings(device.product.target, options)?)?;
    let bytes = match code {
        Code::Source(source) => {
            device.set_language(&mut settings);
            xebec_runtime::compile(&as_opencl_c(source), headers, settings, log)?
        }
        Code::Il(bytes) if is_spirv(bytes) => bytes.clone(),
        Code::Il(_) => return Err(failure("its IL is not SPIR-V")),
        Code::Unspecialized(id) => return Err(failure(format!("its specialisation constant {id} cannot be set"))),
    };
    Ok(Object { device, units: vec![Unit { options: options.into(), bytes }] })
}

/// The zebin. Warnings are added to `log`.
pub fn link(Object { device, units }: &Object, options: &str, log: &mut String) -> Result<Vec<u8>, Error> {
    let mut build =
        xebec_runtime::link(units, &refuse_unknown(link_settings(device.product.target, units, options)?)?)?;
    build.adapt_to(device.product)?;
    // The driver would go by the first unit's version alone.
    let may_be_uneven = units.iter().all(|unit| driver_allows_uneven_groups(&unit.options));
    build.program.build_options = if may_be_uneven { "-cl-std=CL3.0" } else { "" }.into();
    log.push_str(&build.log);
    build.bytes()
}

/// The commands pass over an unknown option. Here there is a compiler at hand that may know it.
fn refuse_unknown(settings: Options) -> Result<Options, Error> {
    match settings.ignored.first() {
        Some(option) => Err(failure(format!("the build option `{option}` is not known"))),
        None => Ok(settings),
    }
}

/// The driver goes by the options alone, for IL too.
fn driver_allows_uneven_groups(options: &str) -> bool {
    let is_late = options.split_once("-cl-std=CL").is_some_and(|(_, version)| version.starts_with(['2', '3']));
    is_late && !has_option(options, EVEN_GROUPS)
}

//! `query` and `ids`: what the compiler supports.

use std::fmt::Write;
use std::path::Path;

use xebec_isa::{PRODUCTS, Target};
use xebec_pipeline::{DOUBLE_FEATURES, features};

use crate::devices::{FAMILIES, Meaning, RELEASES, REVISION_MASK, Selection, dotted, lacking, products_in};
use crate::status::{Failure, Result, fail};
use crate::words::Words;
use crate::{Output, Session, Status, VERSION};

/// The size of a name in `ocloc_name_version`.
const NAME_BYTES: usize = 64;

/// Callers take the status of `ids` to say whether they can build for a device, so it fails for those that we lack.
pub fn ids(mut words: Words, session: &mut Session) -> Result<()> {
    let (Some(name), None) = (words.next_flag(), words.next_flag()) else {
        fail!(INVALID_COMMAND_LINE, "`ids` takes the name of one device or family");
    };
    let span = Meaning::of(&name).map(|meaning| meaning.span());
    let versions: Vec<String> = span.iter().flat_map(products_in).map(|product| dotted(product.ip_version)).collect();
    if versions.is_empty() {
        return Err(Failure(Status::INVALID_COMMAND_LINE, lacking(&name).1));
    }
    session.say(format_args!("Matched ids:\n{}", versions.join("\n")));
    Ok(())
}

pub fn run(mut words: Words, session: &mut Session) -> Result<()> {
    let (mut queries, mut device, mut mode) = (Vec::new(), String::from("*"), "concat");
    while let Some(word) = words.next_flag() {
        match word.as_str() {
            "-device" => device = words.text()?,
            "-concat" => mode = "concat",
            "-merge" => mode = "merge",
            _ => queries.push(word),
        }
    }
    if queries.is_empty() {
        fail!(INVALID_COMMAND_LINE, "`query` needs a query: --help lists them");
    }
    let devices = Selection::parse(&device)?.devices;
    let is_common = |name: &&str| devices.iter().all(|device| has_feature(device.product.target, name));
    let common = |start| features(devices[0].product.target).filter(is_common).filter(move |it| it.starts_with(start));
    let mut outputs: Vec<Output> = Vec::new();
    for query in queries {
        let (text, saved) = match query.as_str() {
            "SUPPORTED_DEVICES" => {
                outputs.push((format!("ocloc_supported_devices_{mode}.yaml").into(), supported_devices().into()));
                continue;
            }
            "OCL_DRIVER_VERSION" => plain(VERSION.into(), "\0"),
            "NEO_REVISION" | "IGC_REVISION" => plain(format!("xebec-{VERSION}"), "\0"),
            "CL_DEVICE_PROFILE" => plain("FULL_PROFILE".into(), "\n"),
            "CL_DEVICE_EXTENSIONS" => plain(common("cl_").collect::<Vec<_>>().join(" "), ""),
            "CL_DEVICE_EXTENSIONS_WITH_VERSION" => versioned(common("cl_").map(|name| (name, [1, 0]))),
            "CL_DEVICE_OPENCL_C_FEATURES" => versioned(common("__opencl_c_").map(|name| (name, [3, 0]))),
            "CL_DEVICE_OPENCL_C_ALL_VERSIONS" => versioned([[1, 0], [1, 1], [1, 2], [3, 0]].map(|it| ("OpenCL C", it))),
            _ => fail!(INVALID_COMMAND_LINE, "`{query}` is not a query: --help lists them"),
        };
        session.say(text);
        outputs.push((query.into(), saved));
    }
    session.save(Path::new(""), outputs)
}

/// Callers may hand SPIR-V to the driver, which has no `double` where we compute it in software.
fn has_feature(target: &Target, name: &str) -> bool {
    features(target).any(|own| own == name) && (target.has_float64 || !DOUBLE_FEATURES.contains(&name))
}

/// What is printed, and what is saved.
type Answer = (String, Vec<u8>);

fn plain(text: String, ending: &str) -> Answer {
    let saved = format!("{text}{ending}").into_bytes();
    (text, saved)
}

/// Such a list is saved as an array of `ocloc_name_version`.
fn versioned(items: impl IntoIterator<Item = (&'static str, [u32; 2])>) -> Answer {
    let (mut printed, mut saved) = (Vec::new(), Vec::new());
    for (name, [major, minor]) in items {
        let quote = if name.contains(' ') { "\"" } else { "" };
        printed.push(format!("{quote}{name}{quote}:{major}.{minor}.0"));
        saved.extend((major << 22 | minor << 12).to_ne_bytes());
        saved.extend(name.bytes().chain(std::iter::repeat(0)).take(NAME_BYTES));
    }
    (printed.join(" "), saved)
}

fn supported_devices() -> String {
    let mut yaml = String::from("ocloc:\n  device_ip_versions:\n");
    PRODUCTS.iter().for_each(|product| _ = writeln!(yaml, "    - {:#x}", product.ip_version));
    yaml += "  ip_to_dev_rev_id:\n";
    for (version, id) in PRODUCTS.iter().flat_map(|product| product.pci_ids.iter().map(|id| (product.ip_version, id))) {
        let revision = version & REVISION_MASK;
        _ = writeln!(yaml, "    - ip: {version:#x}\n      revision_id: {revision}\n      device_id: {id:#x}");
    }
    yaml += "  acronym:\n";
    for product in PRODUCTS {
        product.names.iter().for_each(|name| _ = writeln!(yaml, "    {name}: {:#x}", product.ip_version));
    }
    for (key, groups) in [("family_groups", FAMILIES), ("release_groups", RELEASES)] {
        _ = writeln!(yaml, "  {key}:");
        for (name, span) in groups {
            let versions: Vec<String> = products_in(span).map(|product| format!("{:#x}", product.ip_version)).collect();
            if !versions.is_empty() {
                _ = writeln!(yaml, "    {name}: [{}]", versions.join(", "));
            }
        }
    }
    yaml
}

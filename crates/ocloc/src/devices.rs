//! What `-device` names.
//!
//! Every spelling stands for a span of IP versions, and so does a range of two spellings. A device that is named must be
//! one of ours. A family or a range gives those of ours that it holds. The names are those of `platforms.h` in Intel's
//! compute-runtime, and of its earlier releases.

use std::ops::RangeInclusive;

use xebec_isa::{PRODUCTS, Product, ip_version};

use crate::Status;
use crate::status::{Failure, Result, fail, failure};

/// ocloc's status for a list or a range that it cannot read.
const BAD_LIST: Status = Status(1);

/// The bits of an IP version that hold the stepping.
pub const REVISION_MASK: u32 = 0x3f;

/// A name for several devices, and their versions.
pub type Group = (&'static str, RangeInclusive<u32>);

const fn group(name: &'static str, architecture: u32, first_release: u32, last_release: u32) -> Group {
    (name, ip_version(architecture, first_release, 0)..=ip_version(architecture, last_release, REVISION_MASK))
}

pub static FAMILIES: &[Group] = &[
    group("gen8", 8, 0, 255),
    group("gen9", 9, 0, 255),
    group("gen11", 11, 0, 255),
    group("xe", 12, 0, 255),
    group("xe2", 20, 0, 255),
    group("xe3", 30, 0, 255),
    group("xe3p", 35, 0, 255),
];

pub static RELEASES: &[Group] = &[
    group("xe-lp", 12, 0, 10),
    group("gen12lp", 12, 0, 10),
    group("xe-hp", 12, 50, 50),
    group("xe-hpg", 12, 55, 57),
    group("xe-hpc", 12, 60, 60),
    group("xe-hpc-vg", 12, 61, 61),
    group("xe-lpg", 12, 70, 71),
    group("xe-lpgplus", 12, 74, 74),
    group("xe2-hpg", 20, 1, 2),
    group("xe2-lpg", 20, 4, 4),
    group("xe3-lpg", 30, 0, 5),
    group("xe3p-lpg", 35, 10, 10),
    group("xe3p-xpc", 35, 11, 11),
];

/// Chips that we have no code for. A range may end at one, and a warning names those that a build leaves out.
static LACKING: &[(&[&str], u32)] = &[
    (&["bdw"], ip_version(8, 0, 0)),
    (&["skl"], ip_version(9, 0, 9)),
    (&["kbl"], ip_version(9, 1, 9)),
    (&["cfl"], ip_version(9, 2, 9)),
    (&["apl", "bxt"], ip_version(9, 3, 0)),
    (&["glk"], ip_version(9, 4, 0)),
    (&["whl"], ip_version(9, 5, 0)),
    (&["aml"], ip_version(9, 6, 0)),
    (&["cml"], ip_version(9, 7, 0)),
    (&["icllp", "icl"], ip_version(11, 0, 0)),
    (&["lkf"], ip_version(11, 1, 0)),
    (&["ehl", "jsl"], ip_version(11, 2, 0)),
    (&["pvc-sdv"], ip_version(12, 60, 1)),
    (&["pvc-vg"], ip_version(12, 61, 7)),
    (&["mtl-u", "mtl", "mtl-s", "mtl-m", "arl-u", "arl-s"], ip_version(12, 70, 4)),
    (&["mtl-h", "mtl-p"], ip_version(12, 71, 4)),
    (&["arl-h"], ip_version(12, 74, 4)),
    (&["bmg-g21", "bmg"], ip_version(20, 1, 0)),
    (&["bmg-g31"], ip_version(20, 2, 0)),
    (&["lnl-m", "lnl"], ip_version(20, 4, 4)),
    (&["ptl-h", "ptl"], ip_version(30, 0, 4)),
    (&["ptl-u"], ip_version(30, 1, 0)),
    (&["wcl"], ip_version(30, 3, 1)),
    (&["nvl-s", "nvl-hx", "nvl-ul"], ip_version(30, 4, 4)),
    (&["nvl-u", "nvl-h"], ip_version(30, 5, 4)),
    (&["nvl-p"], ip_version(35, 10, 4)),
    (&["cri"], ip_version(35, 11, 0)),
];

/// What one name or number stands for.
pub enum Meaning {
    Device(u32),
    Group(RangeInclusive<u32>),
}

impl Meaning {
    pub fn of(spelling: &str) -> Option<Meaning> {
        let version = if spelling.starts_with(|first: char| first.is_ascii_digit()) {
            number(spelling)?
        } else if let Some(product) = Product::named(spelling) {
            product.ip_version
        } else {
            return Self::of_loose_name(spelling);
        };
        Some(Self::Device(version))
    }

    /// Case, dashes, underscores and a final `_core` do not count.
    #[cold]
    fn of_loose_name(spelling: &str) -> Option<Meaning> {
        let letters = spelling.to_ascii_lowercase().trim_end_matches("_core").replace(['-', '_'], "");
        let is_it = |name: &&str| name.replace('-', "") == letters;
        let ours = PRODUCTS.iter().map(|product| (product.names, product.ip_version));
        if let Some((_, version)) = ours.chain(LACKING.iter().copied()).find(|(names, _)| names.iter().any(is_it)) {
            return Some(Self::Device(version));
        }
        FAMILIES.iter().chain(RELEASES).find(|(name, _)| is_it(name)).map(|(_, span)| Self::Group(span.clone()))
    }

    pub fn span(&self) -> RangeInclusive<u32> {
        match self {
            Self::Device(version) => *version..=*version,
            Self::Group(span) => span.clone(),
        }
    }
}

/// The devices that one name in `-device_options` stands for.
pub struct Versions {
    pub spelling: String,
    span: RangeInclusive<u32>,
}

impl Versions {
    pub fn of_device(spelling: &str) -> Option<Self> {
        let meaning = Meaning::of(if is_whole_family(spelling) { "xe-hpg" } else { spelling })?;
        let is_device = matches!(meaning, Meaning::Device(_)) || is_whole_family(spelling);
        is_device.then(|| Self { spelling: spelling.into(), span: meaning.span() })
    }

    pub fn has(&self, product: &Product) -> bool {
        self.span.contains(&product.ip_version)
    }
}

/// `dg2` names one chip in ocloc's tables, but stands for every chip of that product family.
fn is_whole_family(spelling: &str) -> bool {
    spelling.eq_ignore_ascii_case("dg2")
}

/// The IP version that is given as `12.55.8`, as one decimal number, or by a PCI id.
fn number(spelling: &str) -> Option<u32> {
    if let Some(digits) = spelling.strip_prefix("0x").or(spelling.strip_prefix("0X")) {
        return Some(Product::of_pci_id(u16::from_str_radix(digits, 16).ok()?)?.ip_version);
    }
    let mut parts = spelling.split('.').map(str::parse::<u32>);
    match [parts.next(), parts.next(), parts.next(), parts.next()] {
        [Some(Ok(version)), None, ..] => Some(version),
        [Some(Ok(architecture @ ..1024)), Some(Ok(release @ ..256)), Some(Ok(revision @ ..=REVISION_MASK)), None] => {
            Some(ip_version(architecture, release, revision))
        }
        _ => None,
    }
}

pub fn dotted(version: u32) -> String {
    format!("{}.{}.{}", version >> 22, version >> 14 & 0xff, version & REVISION_MASK)
}

/// Those of our products that have one of these versions.
pub fn products_in(span: &RangeInclusive<u32>) -> impl Iterator<Item = &'static Product> {
    PRODUCTS.iter().filter(|product| span.contains(&product.ip_version))
}

/// One GPU to build for.
#[derive(Clone, Copy, PartialEq)]
pub struct Device {
    pub product: &'static Product,
    /// Whether it was named as `dg2`.
    pub is_whole_family: bool,
}

impl Device {
    /// The same chip in the stepping that `-revision_id` gives. The version of an Xe-LP chip does not tell its stepping.
    #[cold]
    pub fn in_stepping(self, revision: u32) -> Result<Device> {
        let stepping = match self.product.target.name {
            "tgl" => return Ok(self),
            // The higher bits describe the base die (NEO's `pvcSteppingBits`).
            "pvc" => revision & 7,
            _ => revision.min(REVISION_MASK),
        };
        let version = self.product.ip_version & !REVISION_MASK | stepping;
        Ok(Device { product: Product::of_ip_version(version).ok_or_else(|| lacking(&dotted(version)))?, ..self })
    }
}

/// What `-device` asks for.
#[derive(Default)]
pub struct Selection {
    /// At least one.
    pub devices: Vec<Device>,
    /// Whether the binary is to be a fat one, even if it has a single member.
    pub is_fat: bool,
    /// The chips of a family or a range that we have no code for.
    pub left_out: Vec<&'static str>,
}

impl Selection {
    pub fn parse(text: &str) -> Result<Selection> {
        let mut selection = Selection { is_fat: text.contains([',', ':', '*']), ..Selection::default() };
        for item in text.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            match item.split_once(':') {
                Some((first, last)) => selection.add_range(first.trim(), last.trim())?,
                None if item == "*" => selection.add_range("", "")?,
                None => selection.add(item)?,
            }
        }
        if selection.devices.is_empty() {
            fail!(INVALID_DEVICE, "`{text}` has no device that is supported: {}", choices());
        }
        Ok(selection)
    }

    fn meaning(&self, spelling: &str) -> Result<Meaning> {
        let status = if self.is_fat { BAD_LIST } else { Status::INVALID_DEVICE };
        Meaning::of(spelling).ok_or_else(|| Failure(status, lacking(spelling).1))
    }

    fn add(&mut self, spelling: &str) -> Result<()> {
        match self.meaning(spelling)? {
            Meaning::Device(version) => {
                let product = Product::of_ip_version(version).ok_or_else(|| lacking(spelling))?;
                self.push(Device { product, is_whole_family: is_whole_family(spelling) });
            }
            Meaning::Group(span) => self.add_span(span, false),
        }
        Ok(())
    }

    /// Either end may be open, and they may come in either order.
    #[cold]
    fn add_range(&mut self, first: &str, last: &str) -> Result<()> {
        let end = |spelling: &str, open| match spelling {
            "" => Ok(Meaning::Device(open)),
            _ => self.meaning(spelling),
        };
        let ends = [end(first, 0)?, end(last, u32::MAX)?];
        let [first, last] = ends.each_ref().map(Meaning::span);
        let span = *first.start().min(last.start())..=*first.end().max(last.end());
        self.add_span(span, ends.iter().all(|end| matches!(end, Meaning::Device(_))));
        Ok(())
    }

    /// As in ocloc, a range of devices has every stepping, and a family only the last of each chip.
    #[cold]
    fn add_span(&mut self, span: RangeInclusive<u32>, has_every_stepping: bool) {
        self.is_fat = true;
        for product in products_in(&span).filter(|product| has_every_stepping || !product.pci_ids.is_empty()) {
            self.push(Device { product, is_whole_family: false });
        }
        self.left_out.extend(LACKING.iter().filter(|(_, version)| span.contains(version)).map(|(names, _)| names[0]));
    }

    fn push(&mut self, device: Device) {
        if !self.devices.contains(&device) {
            self.devices.push(device);
        }
    }
}

#[cold]
pub fn lacking(spelling: &str) -> Failure {
    failure!(INVALID_DEVICE, "the device `{spelling}` is not supported: {}", choices())
}

fn choices() -> String {
    let chips = PRODUCTS.iter().filter(|product| !product.pci_ids.is_empty()).map(|product| product.names[0]);
    format!("Xebec has the production steppings of {}", chips.collect::<Vec<_>>().join(", "))
}

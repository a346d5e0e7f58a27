//! The products that each target's code suits, and the names and numbers by which Intel's tools know them.
//!
//! Names and versions are those of `platforms.h` in Intel's compute-runtime, and PCI ids those of its
//! `device_ids_configs_*.h`. `docs/isa.md` says why earlier steppings are left out.

use crate::{DG2, PVC, TGL, Target};

/// One stepping of one chip.
#[derive(Debug, PartialEq, Eq)]
pub struct Product {
    /// Whose code it runs.
    pub target: &'static Target,
    /// What `ocloc -device` calls it, the usual name first.
    pub names: &'static [&'static str],
    /// What the driver calls its product family, which several chips can share.
    pub family_name: &'static str,
    /// See [`ip_version`].
    pub ip_version: u32,
    /// The chip's PCI device ids. They do not tell the stepping, so only the last one has them.
    pub pci_ids: &'static [u16],
    /// Whether it has the target's core in another product family, so that a binary must name the core alone.
    pub is_sibling: bool,
    /// 14010595310: the lanes of a load or store with 64-bit addresses must agree in the upper halves.
    pub needs_near_addresses: bool,
}

/// Architecture, release and revision, packed as the driver packs them.
pub const fn ip_version(architecture: u32, release: u32, revision: u32) -> u32 {
    architecture << 22 | release << 14 | revision
}

const fn product(
    target: &'static Target,
    family_name: &'static str,
    [release, revision]: [u32; 2],
    names: &'static [&'static str],
    pci_ids: &'static [u16],
) -> Product {
    let ip_version = ip_version(12, release, revision);
    Product { target, names, family_name, ip_version, pci_ids, is_sibling: false, needs_near_addresses: false }
}

const fn sibling(product: Product) -> Product {
    Product { is_sibling: true, ..product }
}

/// Every product, in the order of the IP versions.
pub static PRODUCTS: &[Product] = &[
    product(&TGL, "tgllp", [0, 0], &["tgllp", "tgl"], TIGER_LAKE),
    sibling(product(&TGL, "rkl", [1, 0], &["rkl"], ROCKET_LAKE)),
    sibling(product(&TGL, "adls", [2, 0], &["adl-s", "rpl-s"], ALDER_LAKE_S)),
    sibling(product(&TGL, "adlp", [3, 0], &["adl-p", "rpl-p"], ALDER_LAKE_P)),
    sibling(product(&TGL, "adln", [4, 0], &["adl-n"], ALDER_LAKE_N)),
    Product { needs_near_addresses: true, ..sibling(product(&TGL, "dg1", [10, 0], &["dg1"], DG1)) },
    product(&DG2, "dg2", [55, 8], &["acm-g10", "dg2-g10", "ats-m150", "dg2-g10-c0", "dg2"], ACM_G10),
    product(&DG2, "dg2", [56, 4], &["dg2-g11-b0"], &[]),
    product(&DG2, "dg2", [56, 5], &["acm-g11", "dg2-g11", "ats-m75", "dg2-g11-b1"], ACM_G11),
    product(&DG2, "dg2", [57, 0], &["acm-g12", "dg2-g12", "dg2-g12-a0"], ACM_G12),
    product(&PVC, "pvc", [60, 5], &["pvc-xt-b0"], &[]),
    product(&PVC, "pvc", [60, 6], &["pvc-xt-b1"], &[]),
    product(&PVC, "pvc", [60, 7], &["pvc", "pvc-xt-c0"], PONTE_VECCHIO_XT),
];

const TIGER_LAKE: &[u16] = &[0x9a40, 0x9a49, 0x9a59, 0x9a60, 0x9a68, 0x9a70, 0x9a78];
const ROCKET_LAKE: &[u16] = &[0x4c80, 0x4c8a, 0x4c8b, 0x4c8c, 0x4c90, 0x4c9a];
const ALDER_LAKE_S: &[u16] = &[
    0x4680, 0x4682, 0x4688, 0x468a, 0x468b, 0x4690, 0x4692, 0x4693, 0xa780, 0xa781, 0xa782, 0xa783, 0xa788, 0xa789,
    0xa78a, 0xa78b,
];
const ALDER_LAKE_P: &[u16] = &[
    0x4626, 0x4628, 0x462a, 0x46a0, 0x46a1, 0x46a3, 0x46a6, 0x46a8, 0x46aa, 0x46b0, 0x46b1, 0x46b3, 0x46c0, 0x46c1,
    0x46c3, 0xa720, 0xa721, 0xa7a0, 0xa7a1, 0xa7a8, 0xa7a9, 0xa7aa, 0xa7ab, 0xa7ac, 0xa7ad,
];
const ALDER_LAKE_N: &[u16] = &[0x46d0, 0x46d1, 0x46d2, 0x46d3, 0x46d4];
const DG1: &[u16] = &[0x4905, 0x4906, 0x4907, 0x4908, 0x4909];
const ACM_G10: &[u16] = &[
    0x4f80, 0x4f81, 0x4f82, 0x4f83, 0x4f84, 0x5690, 0x5691, 0x5692, 0x56a0, 0x56a1, 0x56a2, 0x56af, 0x56be, 0x56bf,
    0x56c0, 0x56c2,
];
const ACM_G11: &[u16] =
    &[0x4f87, 0x4f88, 0x5693, 0x5694, 0x5695, 0x56a5, 0x56a6, 0x56b0, 0x56b1, 0x56ba, 0x56bb, 0x56bc, 0x56bd, 0x56c1];
const ACM_G12: &[u16] = &[0x4f85, 0x4f86, 0x5696, 0x5697, 0x56a3, 0x56a4, 0x56b2, 0x56b3];
const PONTE_VECCHIO_XT: &[u16] = &[0x0b69, 0x0b6e, 0x0bd5, 0x0bd6, 0x0bd7, 0x0bd8, 0x0bd9, 0x0bda, 0x0bdb];

impl Product {
    /// The last stepping of the chip with this PCI device id.
    pub fn of_pci_id(id: u16) -> Option<&'static Product> {
        PRODUCTS.iter().find(|product| product.pci_ids.contains(&id))
    }

    /// The product with exactly this version.
    pub fn of_ip_version(version: u32) -> Option<&'static Product> {
        PRODUCTS.iter().find(|product| product.ip_version == version)
    }

    /// The product that has this among its names.
    pub fn named(name: &str) -> Option<&'static Product> {
        PRODUCTS.iter().find(|product| product.names.contains(&name))
    }
}

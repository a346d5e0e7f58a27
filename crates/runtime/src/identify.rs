//! Tells which product an OpenCL device is, by the queries of `cl_intel_device_attribute_query`.

use opencl_sys::*;
use xebec_isa::Product;

/// Intel's number as a PCI vendor.
pub const INTEL_VENDOR_ID: cl_uint = 0x8086;

/// The text in the answer to a query.
pub fn text(answer: &[u8]) -> String {
    String::from_utf8_lossy(answer).trim_end_matches('\0').to_owned()
}

/// The product, or a sentence that says why we have no code for the device. `ask` is `clGetDeviceInfo`.
pub fn identify(ask: impl Fn(cl_device_info) -> Option<Vec<u8>>) -> Result<&'static Product, String> {
    let number = |name| Some(cl_uint::from_ne_bytes(ask(name)?.try_into().ok()?));
    let kind = ask(CL_DEVICE_TYPE).and_then(|bytes| bytes.try_into().ok()).map_or(0, cl_device_type::from_ne_bytes);
    let name = text(&ask(CL_DEVICE_NAME).unwrap_or_default());
    if number(CL_DEVICE_VENDOR_ID) != Some(INTEL_VENDOR_ID) || kind & CL_DEVICE_TYPE_GPU == 0 {
        return Err(format!("`{name}` is not an Intel GPU"));
    }
    // Only the version tells the stepping. Older drivers, such as 22.43, give a number of another form in its place,
    // which is too small to have an architecture.
    let (product, clue) = match (number(CL_DEVICE_IP_VERSION_INTEL), number(CL_DEVICE_ID_INTEL)) {
        (Some(version), _) if version >> 22 > 0 => {
            let clue = format!("version {}.{}.{}", version >> 22, version >> 14 & 0xff, version & 0x3f);
            (Product::of_ip_version(version), clue)
        }
        (_, Some(id)) => (id.try_into().ok().and_then(Product::of_pci_id), format!("PCI id {id:#06x}")),
        _ => return Err(format!("the driver of `{name}` does not tell which GPU it is")),
    };
    product.ok_or_else(|| format!("`{name}` ({clue}) is not a supported GPU"))
}

#[cfg(test)]
mod tests {
    use xebec_isa::ip_version;

    use super::*;

    fn answer(vendor: u32, kind: cl_device_type, version: Option<u32>, id: Option<u32>) -> String {
        let found = identify(|name| match name {
            CL_DEVICE_NAME => Some(b"G\0".into()),
            CL_DEVICE_TYPE => Some(kind.to_ne_bytes().into()),
            CL_DEVICE_VENDOR_ID => Some(vendor.to_ne_bytes().into()),
            CL_DEVICE_IP_VERSION_INTEL => Some(version?.to_ne_bytes().into()),
            CL_DEVICE_ID_INTEL => Some(id?.to_ne_bytes().into()),
            _ => None,
        });
        found.map_or_else(|reason| reason, |product| product.names[0].into())
    }

    #[test]
    fn the_version_decides_and_else_the_pci_id() {
        let gpu = |version, id| answer(0x8086, CL_DEVICE_TYPE_GPU, version, id);
        assert_eq!(gpu(Some(ip_version(12, 55, 8)), Some(0x56a0)), "acm-g10");
        assert_eq!(gpu(Some(ip_version(12, 55, 4)), Some(0x56a0)), "`G` (version 12.55.4) is not a supported GPU");
        assert_eq!(gpu(Some(0xc0000), Some(0x46a6)), "adl-p");
        assert_eq!(gpu(Some(0x90000), Some(0x1902)), "`G` (PCI id 0x1902) is not a supported GPU");
        assert_eq!(gpu(None, None), "the driver of `G` does not tell which GPU it is");
        assert_eq!(answer(0x8086, CL_DEVICE_TYPE_CPU, None, Some(0x56a0)), "`G` is not an Intel GPU");
        assert_eq!(answer(0x1002, CL_DEVICE_TYPE_GPU, None, Some(0x56a0)), "`G` is not an Intel GPU");
    }
}

//! The answers to queries about a kernel that its binary holds (section 5.9.4 of the OpenCL API specification).

use opencl_sys::*;
use xebec_zebin::{Kernel, UserAttributes};

/// `CL_KERNEL_ATTRIBUTES`.
pub fn attributes(given: &UserAttributes) -> String {
    let sizes = |[x, y, z]: [u32; 3]| format!("{x},{y},{z}");
    let all = [
        ("reqd_work_group_size", given.reqd_work_group_size.map(sizes)),
        ("work_group_size_hint", given.work_group_size_hint.map(sizes)),
        ("intel_reqd_sub_group_size", given.intel_reqd_sub_group_size.map(|size| size.to_string())),
        ("intel_reqd_workgroup_walk_order", given.intel_reqd_workgroup_walk_order.map(sizes)),
        ("vec_type_hint", given.vec_type_hint.clone()),
    ];
    all.into_iter().filter_map(|(name, value)| Some(format!("{name}({})", value?))).collect::<Vec<_>>().join(" ")
}

/// `clGetKernelArgInfo`.
pub fn argument_info(kernel: &Kernel, index: cl_uint, name: cl_kernel_arg_info) -> Result<Vec<u8>, cl_int> {
    if index as usize >= kernel.parameter_count() {
        return Err(CL_INVALID_ARG_INDEX);
    }
    let info = kernel.argument_info.iter().find(|info| info.index == index).ok_or(CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    let (text, number) = (|text: &str| [text.as_bytes(), &[0]].concat(), |number: cl_uint| number.to_ne_bytes().into());
    Ok(match name {
        CL_KERNEL_ARG_NAME => text(&info.name),
        CL_KERNEL_ARG_TYPE_NAME => text(info.type_and_size().0),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => number(match info.address_qualifier.as_str() {
            "__global" => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            "__constant" => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            "__local" => CL_KERNEL_ARG_ADDRESS_LOCAL,
            _ => CL_KERNEL_ARG_ADDRESS_PRIVATE,
        }),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => number(match info.access_qualifier.as_str() {
            "__read_only" => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            "__write_only" => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            "__read_write" => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_TYPE_QUALIFIER => {
            let bit = |word| match word {
                "const" => CL_KERNEL_ARG_TYPE_CONST,
                "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
                "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
                _ => CL_KERNEL_ARG_TYPE_NONE,
            };
            let bits = info.type_qualifiers.split_whitespace().map(bit).fold(0u32, |all, bit| all | bit);
            cl_bitfield::from(bits).to_ne_bytes().into()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

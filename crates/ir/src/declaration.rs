//! What a function declares of its parameters, of itself as a kernel, and to the inliner.

use crate::{Handle, Type};

/// One of a function's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its type.
    pub ty: Type,
    /// Its name in the source; may be empty.
    pub name: String,
    /// A kernel parameter's OpenCL C type, such as `float4*`; may be empty.
    pub type_name: String,
    /// Those of that type, such as `const volatile`, for the host to ask about. They promise nothing.
    pub type_qualifiers: String,
    /// Present if this is a private pointer to the callee's own copy of a struct.
    pub by_value: Option<ByValue>,
    /// Present if this is a kernel's image or sampler.
    pub handle: Option<Handle>,
    /// `sret`: this points to where the function leaves its result, which is of this type.
    pub returned: Option<Type>,
    /// This pointer is never null.
    pub non_null: bool,
    /// `restrict`: what is reached through this pointer is reached through no other.
    pub no_alias: bool,
    /// Nothing is written through this pointer.
    pub read_only: bool,
    /// This pointer is a multiple of so many bytes; 1 if nothing is known.
    pub align: u32,
}

impl Parameter {
    /// An unnamed parameter with no attributes.
    pub fn new(ty: Type) -> Self {
        let (name, type_name, type_qualifiers) = Default::default();
        Self {
            ty,
            name,
            type_name,
            type_qualifiers,
            by_value: None,
            handle: None,
            returned: None,
            non_null: false,
            no_alias: false,
            read_only: false,
            align: 1,
        }
    }
}

/// The bytes that a `byval` parameter points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByValue {
    /// In bytes.
    pub size: u32,
    /// In bytes.
    pub align: u32,
    /// Their type, if it is known. The stack-call convention passes a small struct by its members.
    pub ty: Option<Type>,
}

/// A kernel's attributes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Kernel {
    /// `reqd_work_group_size`.
    pub required_group_size: Option<[u32; 3]>,
    /// `work_group_size_hint`.
    pub group_size_hint: Option<[u32; 3]>,
    /// `intel_reqd_sub_group_size`.
    pub required_sub_group_size: Option<u32>,
    /// `vec_type_hint`, such as `uint4`.
    pub vector_hint: Option<String>,
    /// Whether it and all that it calls take `float` denormals for zero. Without a demand, the build's options decide.
    pub flush_denormals: Option<bool>,
    /// Bytes of local memory in which lowering has placed variables.
    pub local_size: u32,
    /// Bytes of private memory in which lowering has placed variables.
    pub private_size: u32,
}

/// A function's inlining attribute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// None.
    #[default]
    Unspecified,
    /// `alwaysinline`.
    Always,
    /// `noinline`.
    Never,
}

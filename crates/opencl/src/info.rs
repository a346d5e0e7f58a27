//! The answer to a query.

use bytemuck::NoUninit;
use opencl_sys::{CL_NAME_VERSION_MAX_NAME_SIZE, cl_bool, cl_version};

use crate::object::{Handle, Object};

pub struct Info {
    pub bytes: Vec<u8>,
    /// The application's place holds a pointer to where the bytes go, as for a program's binary.
    pub is_indirect: bool,
}

impl Info {
    /// The type is named at each use, since the specification fixes it.
    pub fn of<T: NoUninit>(value: T) -> Info {
        Info::list(&[value])
    }

    pub fn list<T: NoUninit>(values: &[T]) -> Info {
        Info { bytes: bytemuck::cast_slice(values).to_vec(), is_indirect: false }
    }

    pub fn empty() -> Info {
        Info::list::<u8>(&[])
    }

    pub fn flag(value: bool) -> Info {
        Info::of(cl_bool::from(value))
    }

    pub fn text(text: impl AsRef<[u8]>) -> Info {
        Info::list(&[text.as_ref(), &[0]].concat())
    }

    pub fn object(object: &impl Object) -> Info {
        Info::of(object.handle().0)
    }

    pub fn null() -> Info {
        Info::of(Handle::NULL.0)
    }

    pub fn references(object: &impl Object) -> Info {
        Info::of(object.handle().references())
    }

    /// An array of `cl_name_version`.
    pub fn versions<'a>(entries: impl IntoIterator<Item = (&'a str, cl_version)>) -> Info {
        let entry = |(name, version): (&str, cl_version)| {
            let mut bytes = [&version.to_ne_bytes(), name.as_bytes()].concat();
            bytes.resize(size_of::<cl_version>() + CL_NAME_VERSION_MAX_NAME_SIZE, 0);
            bytes
        };
        Info::list(&entries.into_iter().flat_map(entry).collect::<Vec<u8>>())
    }
}

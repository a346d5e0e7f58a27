//! The names of `compile`'s outputs: those of ocloc 22.43, or with `-o` that of later releases.

use std::path::PathBuf;

use super::{Ir, Request};
use crate::devices::Device;

pub struct Names<'a> {
    request: &'a Request,
    /// ocloc's name for the device's core and kind.
    pub family: &'static str,
    /// What `-options_name` adds after an extension.
    options: String,
}

impl<'a> Names<'a> {
    pub fn new(request: &'a Request, device: Device) -> Self {
        let family = match device.product.target.name {
            _ if request.device.is_empty() => "",
            "dg2" => "XE_HPG_COREdg2",
            "pvc" => "XE_HPC_COREpvc",
            "tgl" => "Gen12LPlp",
            _ => device.product.family_name,
        };
        let options = request.options_in_name.then(|| request.options_text(device.product));
        Self { request, family, options: options.map(|text| text.replace([' ', '/'], "_")).unwrap_or_default() }
    }

    pub fn binary(&self) -> PathBuf {
        if self.request.no_suffix { self.path(&[]) } else { self.path(&[".bin", &self.options]) }
    }

    pub fn ir(&self, form: Ir) -> PathBuf {
        let extension = match form {
            Ir::Spirv => ".spv",
            Ir::LlvmText => ".ll",
            Ir::LlvmBitcode => ".bc",
        };
        self.path(&[extension, &self.options])
    }

    pub fn gen_file(&self) -> PathBuf {
        self.path(&[".gen", &self.options])
    }

    pub fn cpp_file(&self) -> PathBuf {
        self.path(&[".cpp"])
    }

    fn path(&self, endings: &[&str]) -> PathBuf {
        let request = self.request;
        if let Some(name) = &request.whole_name {
            return request.folder.join(name);
        }
        let mut name = request.base_name.clone().unwrap_or_else(|| request.stem());
        let suffix = if request.no_suffix { ["", ""] } else { ["_", self.family] };
        suffix.iter().chain(endings).for_each(|part| name.push(part));
        request.folder.join(name)
    }
}

/// A name that is given gets no suffix and no extension.
pub fn fat_binary(request: &Request) -> PathBuf {
    let given = request.whole_name.clone().or(request.base_name.clone());
    request.folder.join(given.unwrap_or_else(|| [request.stem(), ".ar".into()].into_iter().collect()))
}

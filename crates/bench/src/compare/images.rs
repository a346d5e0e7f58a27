//! The texels that a kernel's images should have. A parameter's type does not say, so the source is asked.

use xebec_zebin::{ArgumentInfo, ImageType, Kernel};

use crate::element::{Element, Kind};

/// The shape of an image that the kernel takes and that a call cannot supply, if there is one.
pub fn unsupplied(kernel: &Kernel) -> Option<ImageType> {
    kernel.payload_arguments.iter().filter_map(|slot| slot.image_type).find(|&kind| kind != ImageType::Image2d)
}

pub fn is_image(parameter: &ArgumentInfo) -> bool {
    parameter.type_and_size().0 == "image2d_t"
}

/// The type of each parameter, or of what it holds.
pub fn element_types(kernel: &Kernel, source: &str) -> Vec<Element> {
    let element = |parameter: &ArgumentInfo| match is_image(parameter) {
        true => Element { kind: texel_kind(source, &kernel.name, &parameter.name), size: 4, lanes: 4 },
        false => Element::of(parameter),
    };
    kernel.argument_info.iter().map(element).collect()
}

/// Floats, unless the kernel's own body reads or writes the image as integers.
fn texel_kind(source: &str, kernel: &str, image: &str) -> Kind {
    let names_the_kernel = |&(at, _): &(usize, &str)| {
        source[..at].trim_end().ends_with("void") && source[at + kernel.len()..].trim_start().starts_with('(')
    };
    let rest = source.match_indices(kernel).find(names_the_kernel).map_or("", |(at, _)| &source[at..]);
    let body: String = rest.split("\n}").take(1).flat_map(str::split_whitespace).collect();
    let mut kinds = [("i", Kind::Signed), ("ui", Kind::Unsigned)].into_iter();
    kinds.find(|(suffix, _)| body.contains(&format!("_image{suffix}({image},"))).map_or(Kind::Float, |(_, kind)| kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_speaks_for_its_own_images() {
        let source = "kernel void\nk2 (a, b) {\n write_imageui( b, read_imagei(a, 0));\n}\nkernel void k(a) {\n}";
        let kinds = [("k2", "a"), ("k2", "b"), ("k", "a")].map(|(kernel, image)| texel_kind(source, kernel, image));
        assert_eq!(kinds, [Kind::Signed, Kind::Unsigned, Kind::Float]);
    }
}

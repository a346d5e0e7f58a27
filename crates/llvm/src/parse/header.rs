//! All of a function that comes before its body.

use xebec_ir::{ByValue, Flags, Function, FunctionId, Inlining, Kernel, Parameter};

use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::outline::{EntityKind, at_boundary};
use super::{Pending, Reader, metadata};
use crate::spelling::PLACED_MEMORY;

impl<'a> Reader<'a> {
    pub(super) fn declare_function(&mut self, mut cursor: Cursor<'a>, kind: EntityKind) -> Result<FunctionId> {
        let start = cursor.bump().offset();
        while cursor.kind == Kind::Metadata {
            cursor.advance();
            metadata::skip_node(&mut cursor)?;
        }
        self.attributes(&mut cursor)?;
        let result = self.ty(&mut cursor)?;
        let name = cursor.take(Kind::Global, "the function's name")?.name();
        let mut function = Function::new(name.text(), Vec::new(), result);
        function.kernel = (kind == EntityKind::Kernel).then(Kernel::default);
        cursor.expect(b'(')?;
        let (mut names, mut more) = (Vec::new(), !cursor.eat(b')'));
        while more {
            if cursor.word() == "..." {
                return Err(unsupported(cursor.offset(), format!("the variadic function `{name}`")));
            }
            let mut parameter = self.parameter(&mut cursor)?;
            let name = (cursor.kind == Kind::Local).then(|| cursor.bump());
            parameter.name = name.map(|name| name.name().text().into()).unwrap_or_default();
            function.parameters.push(parameter);
            names.push(name);
            more = cursor.more(b')')?;
        }
        let promises = self.function_options(&mut cursor, &mut function)?;
        xebec_ir::verify_function(&self.module, &function).map_err(|invalid| mistake(start, invalid.reason))?;
        let id = self.module.functions.push(function);
        if kind != EntityKind::Declaration {
            self.pending.push_back((cursor.offset(), Pending::Body(id, names, promises)));
        }
        Ok(id)
    }

    fn parameter(&mut self, cursor: &mut Cursor<'a>) -> Result<Parameter> {
        let offset = cursor.offset();
        let mut parameter = Parameter::new(self.value_type(cursor)?);
        let attributes = self.attributes(cursor)?;
        (parameter.no_alias, parameter.read_only) = (attributes.no_alias, attributes.read_only);
        parameter.align = attributes.align.unwrap_or(1);
        if let Some(ty) = attributes.by_value {
            let layout = self.module.aggregates.layout(ty);
            let size = layout.size.try_into().map_err(|_| unsupported(offset, "a parameter of 4 GB or more"))?;
            parameter.by_value = Some(ByValue { size, align: attributes.align.unwrap_or(layout.align), ty: None });
        }
        Ok(parameter)
    }

    /// Gives the flags that the attributes promise of all the function's floating-point arithmetic.
    fn function_options(&mut self, cursor: &mut Cursor<'a>, function: &mut Function) -> Result<Flags> {
        let (mut words, mut promises) = (Vec::new(), Flags::empty());
        while !cursor.at(b'{') && !at_boundary(cursor) {
            let token = *cursor;
            cursor.skip()?;
            match token.kind {
                Kind::Word => words.push(token.text),
                Kind::String => promises |= promise(token),
                Kind::Group => {
                    // LLVM takes a group that is not defined for an empty one.
                    let Some(&offset) = self.outline.attribute_groups.get(&token.name()) else { continue };
                    let mut group = self.cursor(offset).peek();
                    while !group.at(b'}') {
                        words.push(group.word());
                        promises |= promise(group);
                        group.skip()?;
                    }
                }
                Kind::Metadata => {
                    self.kernel_metadata(token.text, *cursor, function)?;
                    metadata::skip_node(cursor)?;
                }
                _ => {}
            }
        }
        // At -O0 clang marks every function `noinline optnone`, which is no wish of the source's.
        if words.contains(&"alwaysinline") {
            function.inlining = Inlining::Always;
        } else if words.contains(&"noinline") && !words.contains(&"optnone") {
            function.inlining = Inlining::Never;
        }
        Ok(promises)
    }

    fn kernel_metadata(&mut self, name: &str, node: Cursor<'a>, function: &mut Function) -> Result<()> {
        let Some(kernel) = &mut function.kernel else { return Ok(()) };
        match name {
            "reqd_work_group_size" => kernel.required_group_size = Some(self.sizes(node)?),
            "work_group_size_hint" => kernel.group_size_hint = Some(self.sizes(node)?),
            "intel_reqd_sub_group_size" => kernel.required_sub_group_size = Some(self.sizes(node)?[0]),
            PLACED_MEMORY => [kernel.local_size, kernel.private_size, _] = self.sizes(node)?,
            "kernel_arg_name" | "kernel_arg_type" | "kernel_arg_base_type" => {
                for (parameter, item) in function.parameters.iter_mut().zip(self.tuple(node)?) {
                    let text = metadata::string(item)?.into_owned();
                    match name {
                        "kernel_arg_name" => parameter.name = text,
                        "kernel_arg_type" => parameter.type_name = text,
                        _ if is_opaque_object(&text) => {
                            return Err(unsupported(node.offset(), format!("a kernel parameter of type `{text}`")));
                        }
                        _ => {}
                    }
                }
            }
            "kernel_arg_type_qual" => {
                for (parameter, item) in function.parameters.iter_mut().zip(self.tuple(node)?) {
                    parameter.type_qualifiers = metadata::string(item)?.into_owned();
                    if parameter.type_qualifiers.contains("pipe") {
                        return Err(unsupported(node.offset(), "a kernel parameter that is a pipe"));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn sizes(&self, node: Cursor<'a>) -> Result<[u32; 3]> {
        let mut sizes = [1; 3];
        for (size, item) in sizes.iter_mut().zip(self.tuple(node)?) {
            *size = item.peek().number()?;
        }
        Ok(sizes)
    }
}

/// Before LLVM 17 these look like any other pointer.
fn is_opaque_object(type_name: &str) -> bool {
    let is_image = ["image1d", "image2d", "image3d"].iter().any(|start| type_name.starts_with(start));
    is_image && type_name.ends_with("_t") || matches!(type_name, "sampler_t" | "queue_t")
}

/// The flag of an attribute such as `"no-nans-fp-math"="true"` that starts here.
fn promise(mut cursor: Cursor) -> Flags {
    let flag = match (cursor.kind, cursor.text) {
        (Kind::String, "no-nans-fp-math") => Flags::NO_NANS,
        (Kind::String, "no-signed-zeros-fp-math") => Flags::NO_SIGNED_ZEROS,
        _ => return Flags::empty(),
    };
    cursor.advance();
    if cursor.eat(b'=') && cursor.text == "true" { flag } else { Flags::empty() }
}

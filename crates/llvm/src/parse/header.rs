//! All of a function that comes before its body.

use rustc_hash::FxHashSet;
use xebec_ir::{Calling, Flags, Function, FunctionId, Handle, ImageAccess, ImageShape, Inlining, Kernel, Linkage};

use super::error::{Result, mistake, unsupported};
use super::lexer::{Cursor, Kind};
use super::outline::{EntityKind, at_boundary};
use super::{Pending, Reader, metadata};
use crate::calling;
use crate::spelling::{FLUSH_DENORMALS, HINTED_ELEMENTS, IMAGE_ACCESSES, PLACED_MEMORY};

impl<'a> Reader<'a> {
    pub(super) fn declare_function(&mut self, mut cursor: Cursor<'a>, kind: EntityKind) -> Result<FunctionId> {
        let start = cursor.bump().offset();
        let linkage = match calling::linkage(cursor.word()) {
            Linkage::Imported => Linkage::External,
            Linkage::Internal if kind == EntityKind::Kernel => Linkage::External,
            linkage => linkage,
        };
        while cursor.kind == Kind::Metadata {
            cursor.advance();
            metadata::skip_node(&mut cursor)?;
        }
        self.attributes(&mut cursor)?;
        let result = self.ty(&mut cursor)?;
        let name = cursor.take(Kind::Global, "the function's name")?.name();
        let mut function = Function::new(name.text(), Vec::new(), result);
        function.kernel = (kind == EntityKind::Kernel).then(Kernel::default);
        function.attributes.linkage = linkage;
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

    /// Gives the flags that the attributes promise of all the function's floating-point arithmetic.
    fn function_options(&mut self, cursor: &mut Cursor<'a>, function: &mut Function) -> Result<Flags> {
        let mut qualifiers = None;
        let attributes = self.function_attributes(cursor, |reader, name, node| {
            qualifiers = qualifiers.or((name == "kernel_arg_access_qual").then_some(node));
            reader.kernel_metadata(name, node, function)
        })?;
        if let Some(node) = qualifiers.filter(|_| function.parameters.iter().any(|each| each.handle.is_some())) {
            self.qualify_images(node, function)?;
        }
        let words: Vec<&str> = attributes.iter().map(Cursor::word).collect();
        // IGC also says "visaStackCall" of a kernel that makes such calls.
        if function.kernel.is_none() {
            function.attributes.calling = asked_calling(&attributes);
        }
        if let Some(key) = attributes.iter().find(|key| key.kind == Kind::String && key.text == calling::CONVENTION) {
            let value = key.peek().peek();
            let convention =
                calling::convention(value.text).ok_or_else(|| value.expected("sizes, such as `(4)(8 8)->(2)`"));
            function.attributes.convention = Some(convention?);
        }
        // At -O0 clang marks every function `noinline optnone`, which is no wish of the source's.
        if words.contains(&"alwaysinline") {
            function.inlining = Inlining::Always;
        } else if words.contains(&"noinline") && !words.contains(&"optnone") {
            function.inlining = Inlining::Never;
        }
        Ok(attributes.into_iter().map(promise).collect())
    }

    /// The words and strings between the parameters and the body, with those of the groups named there.
    fn function_attributes(
        &self,
        cursor: &mut Cursor<'a>,
        mut on_metadata: impl FnMut(&Self, &str, Cursor<'a>) -> Result<()>,
    ) -> Result<Vec<Cursor<'a>>> {
        let (mut attributes, mut groups) = (Vec::new(), FxHashSet::default());
        while !cursor.at(b'{') && !at_boundary(cursor) {
            let token = *cursor;
            cursor.skip()?;
            match token.kind {
                Kind::Word | Kind::String => attributes.push(token),
                Kind::Group if groups.insert(token.text) => {
                    // LLVM takes a group that is not defined for an empty one.
                    let Some(&offset) = self.outline.attribute_groups.get(&token.name()) else { continue };
                    let (mut group, earlier) = (self.cursor(offset).peek(), attributes.len());
                    while !group.at(b'}') {
                        attributes.push(group);
                        group.skip()?;
                    }
                    self.count_reading(offset, &group, attributes.len() - earlier)?;
                }
                Kind::Metadata => {
                    on_metadata(self, token.text, *cursor)?;
                    metadata::skip_node(cursor)?;
                }
                _ => {}
            }
        }
        Ok(attributes)
    }

    /// Whether the function that is defined here is "referenced-indirectly", so that the host may ask for its address.
    pub(super) fn has_symbol(&self, mut cursor: Cursor<'a>) -> Result<bool> {
        while cursor.kind != Kind::Global {
            cursor.skip()?;
        }
        Ok(asked_calling(&self.function_attributes(&mut cursor, |_, _, _| Ok(()))?) == Calling::Indirect)
    }

    fn kernel_metadata(&self, name: &str, node: Cursor<'a>, function: &mut Function) -> Result<()> {
        let Some(kernel) = &mut function.kernel else { return Ok(()) };
        match name {
            "reqd_work_group_size" => kernel.required_group_size = Some(self.sizes(node)?),
            "work_group_size_hint" => kernel.group_size_hint = Some(self.sizes(node)?),
            "intel_reqd_sub_group_size" => kernel.required_sub_group_size = Some(self.sizes(node)?[0]),
            "vec_type_hint" => kernel.vector_hint = hinted_type(&self.tuple(node)?),
            FLUSH_DENORMALS => kernel.flush_denormals = Some(self.sizes(node)?[0] != 0),
            PLACED_MEMORY => [kernel.local_size, kernel.private_size, _] = self.sizes(node)?,
            "kernel_arg_name" | "kernel_arg_type" | "kernel_arg_base_type" => {
                for (parameter, item) in function.parameters.iter_mut().zip(self.tuple(node)?) {
                    let text = metadata::string(item)?.into_owned();
                    match name {
                        "kernel_arg_name" => parameter.name = text,
                        "kernel_arg_type" => parameter.type_name = text,
                        _ if let Some(handle) = handle(&text) => parameter.handle = Some(handle),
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

    fn qualify_images(&self, node: Cursor<'a>, function: &mut Function) -> Result<()> {
        for (parameter, item) in function.parameters.iter_mut().zip(self.tuple(node)?) {
            if let Some(Handle::Image(_, access)) = &mut parameter.handle {
                *access = IMAGE_ACCESSES.read(&metadata::string(item)?).unwrap_or(ImageAccess::ReadOnly);
            }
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

/// The items are a value of the type, and whether it is a signed integer. A hint in another form is dropped.
fn hinted_type(items: &[Cursor]) -> Option<String> {
    let &[mut value, is_signed] = items else { return None };
    let mut lanes = String::new();
    if value.eat(b'<') {
        lanes = value.number::<u32>().ok()?.to_string();
        value.eat_word("x");
    }
    let (word, element) = HINTED_ELEMENTS.into_iter().find(|&(word, _)| word == value.word())?;
    let sign = if word.starts_with('i') && is_signed.peek().number::<u32>().ok()? == 0 { "u" } else { "" };
    Some(format!("{sign}{element}{lanes}"))
}

fn asked_calling(attributes: &[Cursor]) -> Calling {
    calling::calling(|name| attributes.iter().any(|key| key.kind == Kind::String && key.text == name))
}

/// Before LLVM 17 only its type's name tells a handle from any other pointer.
fn handle(type_name: &str) -> Option<Handle> {
    let images = ImageShape::ALL.map(|shape| Handle::Image(shape, ImageAccess::ReadOnly));
    images.into_iter().chain([Handle::Sampler]).find(|handle| handle.type_name() == type_name)
}

/// The other objects that look like pointers.
fn is_opaque_object(type_name: &str) -> bool {
    let is_image = ["image1d", "image2d", "image3d"].iter().any(|start| type_name.starts_with(start));
    is_image && type_name.ends_with("_t") || type_name == "queue_t"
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

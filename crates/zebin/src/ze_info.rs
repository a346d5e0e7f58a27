//! The text of `.ze_info`.
//!
//! Any YAML without aliases is read. What is written must suit the driver's own parser (`yaml_parser.cpp` in NEO), which knows block
//! style, inline lists of numbers, and quoted strings with no escapes.

use std::collections::HashMap;

use serde::Deserialize;

use crate::Error;
use crate::kernel::*;
use crate::program::{Function, Program};

/// The version that the decoder of driver 22.43 knows. A higher one draws a warning.
const VERSION: &str = "1.15";

#[derive(Deserialize)]
struct Document {
    version: Option<String>,
    kernels: Option<Vec<Kernel>>,
    functions: Option<Vec<Function>>,
    kernels_misc_info: Option<Vec<MiscInfo>>,
}

#[derive(Deserialize)]
struct MiscInfo {
    name: String,
    args_info: Option<Vec<ArgumentInfo>>,
}

/// Returns a program with its metadata only.
pub fn parse(bytes: &[u8]) -> Result<Program, Error> {
    // The default budget caps the node count, which a few thousand kernels exceed. The driver knows no aliases, with
    // which a short text could stand for a huge one.
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_nodes: usize::MAX, max_events: usize::MAX, max_aliases: 0 },
        with_snippet: false,
    };
    let document: Document =
        serde_saphyr::from_slice_with_options(bytes, options).map_err(|error| Error::Metadata(error.to_string()))?;
    if let Some(version) = document.version.filter(|version| !version.starts_with("1.")) {
        return Err(Error::Metadata(format!("version {version} is not supported, only 1.x")));
    }
    let mut arguments: HashMap<String, Vec<ArgumentInfo>> = document
        .kernels_misc_info
        .into_iter()
        .flatten()
        .filter_map(|info| Some((info.name, info.args_info?)))
        .collect();
    let mut kernels = document.kernels.unwrap_or_default();
    for kernel in &mut kernels {
        kernel.argument_info = arguments.remove(&kernel.name).unwrap_or_default();
    }
    Ok(Program { kernels, functions: document.functions.unwrap_or_default(), ..Program::default() })
}

pub fn print(program: &Program) -> Result<String, Error> {
    let mut out = Printer { text: String::with_capacity(2048 * program.kernels.len()), depth: 0, opens_item: false };
    out.text.push_str("---\n");
    out.field("version", Scalar::new(VERSION)?);
    if program.kernels.is_empty() {
        out.text.push_str("kernels:\n");
    }
    out.list("kernels", &program.kernels, print_kernel)?;
    out.list("functions", &program.functions, |out, function| {
        out.field("name", Scalar::new(&function.name)?);
        print_environment(out, &function.execution_env)
    })?;
    // In this list the driver keeps a name's quotes, and so would match a quoted name with the wrong kernel.
    let described = program.kernels.iter().filter(|kernel| !kernel.argument_info.is_empty() && is_plain(&kernel.name));
    out.list("kernels_misc_info", described, |out, kernel| {
        out.field("name", kernel.name.as_str());
        out.list("args_info", &kernel.argument_info, print_argument_info)
    })?;
    out.text.push_str("...\n");
    Ok(out.text)
}

/// Prints the named fields of a record, each with the given method of [`Printer`].
macro_rules! fields {
    ($out:ident . $method:ident, $record:ident: $($field:ident),+) => {
        $($out.$method(stringify!($field), $record.$field);)+
    };
}

fn print_kernel(out: &mut Printer, kernel: &Kernel) -> Result<(), Error> {
    if kernel.name.is_empty() {
        return Err(Error::Unrepresentable("a kernel with no name".into()));
    }
    out.field("name", Scalar::new(&kernel.name)?);
    let attributes = &kernel.user_attributes;
    if *attributes != UserAttributes::default() {
        out.map("user_attributes", |out| {
            fields!(out.optional, attributes: intel_reqd_sub_group_size);
            fields!(out.optional, attributes: intel_reqd_workgroup_walk_order, reqd_work_group_size, work_group_size_hint);
            out.optional("vec_type_hint", attributes.vec_type_hint.as_deref().map(Scalar::new).transpose()?);
            Ok(())
        })?;
    }
    print_environment(out, &kernel.execution_env)?;
    out.list("payload_arguments", &kernel.payload_arguments, |out, argument| {
        fields!(out.field, argument: arg_type, offset, size);
        fields!(out.optional, argument: arg_index, source_offset, addrmode, addrspace, access_type, slm_alignment);
        fields!(out.optional, argument: image_type, sampler_index, sampler_type);
        Ok(())
    })?;
    out.list("per_thread_payload_arguments", &kernel.per_thread_payload_arguments, |out, argument| {
        fields!(out.field, argument: arg_type, offset, size);
        Ok(())
    })?;
    out.list("binding_table_indices", &kernel.binding_table_indices, |out, binding| {
        fields!(out.field, binding: bti_value, arg_index);
        Ok(())
    })?;
    out.list("per_thread_memory_buffers", &kernel.per_thread_memory_buffers, |out, buffer| {
        out.field("type", buffer.kind);
        fields!(out.field, buffer: usage, size);
        fields!(out.unless_default, buffer: slot, is_simt_thread);
        Ok(())
    })?;
    out.list("inline_samplers", &kernel.inline_samplers, |out, sampler| {
        fields!(out.field, sampler: sampler_index, addrmode, filtermode, normalized);
        Ok(())
    })
}

fn print_environment(out: &mut Printer, environment: &ExecutionEnvironment) -> Result<(), Error> {
    out.map("execution_env", |out| {
        fields!(out.field, environment: simd_size, grf_count);
        fields!(out.unless_default, environment: barrier_count, slm_size, spill_size, inline_data_payload_size);
        fields!(out.unless_default, environment: offset_to_skip_per_thread_data_load, required_sub_group_size);
        fields!(out.optional, environment: required_work_group_size, work_group_walk_order_dimensions);
        fields!(out.unless_default, environment: disable_mid_thread_preemption, has_4gb_buffers, has_dpas);
        fields!(out.unless_default, environment: has_fence_for_image_access, has_global_atomics);
        fields!(out.unless_default, environment: has_no_stateless_write, has_stack_calls, require_disable_eufusion);
        fields!(out.unless_default, environment: subgroup_independent_forward_progress);
        Ok(())
    })
}

fn print_argument_info(out: &mut Printer, info: &ArgumentInfo) -> Result<(), Error> {
    out.field("index", info.index);
    for (key, text) in [
        ("name", &info.name),
        ("address_qualifier", &info.address_qualifier),
        ("access_qualifier", &info.access_qualifier),
        ("type_name", &info.type_name),
        ("type_qualifiers", &info.type_qualifiers),
    ] {
        // These are only descriptions, so one that cannot be written does not fail the build.
        out.optional(key, Scalar::new(text).ok().filter(|_| !text.is_empty()));
    }
    Ok(())
}

/// Whether both the driver and YAML read `text` as itself without quotes.
fn is_plain(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b' '))
        && !text.ends_with(' ')
        && !text.eq_ignore_ascii_case("null")
}

/// A string with the quotes that it needs.
struct Scalar<'a> {
    text: &'a str,
    quote: &'static str,
}

impl<'a> Scalar<'a> {
    fn new(text: &'a str) -> Result<Self, Error> {
        let refuse = || {
            let name = text.escape_debug();
            Error::Unrepresentable(format!("the name `{name}`: Intel's driver reads no escapes in its metadata"))
        };
        let unprintable = |c: char| c.is_control() || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
        let quote = match text {
            _ if is_plain(text) => "",
            _ if text.contains(unprintable) || text.ends_with('\\') => return Err(refuse()),
            _ if !text.contains('\'') => "'",
            _ if !text.contains(['"', '\\']) => "\"",
            _ => return Err(refuse()),
        };
        Ok(Scalar { text, quote })
    }
}

/// What can stand after a key. For texts this short, `Display` would take most of the time.
pub trait Value {
    fn append_to(&self, text: &mut String);
}

impl Value for Scalar<'_> {
    fn append_to(&self, text: &mut String) {
        text.push_str(self.quote);
        text.push_str(self.text);
        text.push_str(self.quote);
    }
}

impl Value for &str {
    fn append_to(&self, text: &mut String) {
        text.push_str(self);
    }
}

impl Value for bool {
    fn append_to(&self, text: &mut String) {
        text.push_str(if *self { "true" } else { "false" });
    }
}

impl Value for u32 {
    fn append_to(&self, text: &mut String) {
        if *self >= 10 {
            (self / 10).append_to(text);
        }
        text.push(char::from(b'0' + (self % 10) as u8));
    }
}

impl Value for [u32; 3] {
    fn append_to(&self, text: &mut String) {
        for (before, number) in ["[ ", ", ", ", "].into_iter().zip(self) {
            text.push_str(before);
            number.append_to(text);
        }
        text.push_str(" ]");
    }
}

struct Printer {
    text: String,
    depth: usize,
    /// The next key is the first of a list item, and so carries the dash.
    opens_item: bool,
}

impl Printer {
    fn key(&mut self, key: &str) {
        // A list is two levels, and lists nest two deep.
        const PLAIN: [&str; 5] = ["", "  ", "    ", "      ", "        "];
        const DASHED: [&str; 5] = ["", "- ", "  - ", "    - ", "      - "];
        let margins = if std::mem::take(&mut self.opens_item) { &DASHED } else { &PLAIN };
        self.text.push_str(margins[self.depth]);
        self.text.push_str(key);
    }

    fn field(&mut self, key: &str, value: impl Value) {
        self.line(key, &value);
    }

    fn line(&mut self, key: &str, value: &dyn Value) {
        self.key(key);
        self.text.push_str(": ");
        value.append_to(&mut self.text);
        self.text.push('\n');
    }

    fn optional(&mut self, key: &str, value: Option<impl Value>) {
        if let Some(value) = value {
            self.field(key, value);
        }
    }

    fn unless_default<T: Value + Default + PartialEq>(&mut self, key: &str, value: T) {
        self.optional(key, Some(value).filter(|value| *value != T::default()));
    }

    fn map(&mut self, key: &str, body: impl FnOnce(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.key(key);
        self.text.push_str(":\n");
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        result
    }

    /// Prints a list of maps, or nothing if it is empty.
    fn list<T>(
        &mut self,
        key: &str,
        items: impl IntoIterator<Item = T>,
        print_item: impl Fn(&mut Self, T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Ok(());
        }
        self.map(key, |out| {
            out.depth += 1;
            let result = items.try_for_each(|item| {
                out.opens_item = true;
                print_item(out, item)
            });
            out.depth -= 1;
            result
        })
    }
}

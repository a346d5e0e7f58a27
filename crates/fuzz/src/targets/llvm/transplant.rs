//! Moves an instruction into a function that lacks its operands, so that it is valid there and reaches the back end.

use fastrand::Rng;
use xebec_ir::Type;

use super::tokens::{Kind, kind, tokens};
use crate::fault;

/// The text with the instruction before the line at `place`. An operand is loaded, or is a value that the text has.
pub fn transplant(instruction: &str, text: &str, place: usize, random: &mut Rng) -> String {
    let (before, after) = text.split_at(place);
    let known = tokens(before.rsplit("define ").next().unwrap_or(before));
    let (mut lines, mut line, mut declarations) = (String::new(), String::new(), String::new());
    let (mut ty, mut result) = ("ptr", None);
    let parts = tokens(instruction);
    for (index, &token) in parts.iter().enumerate() {
        match kind(token) {
            Kind::Local if parts[index + 1..].starts_with(&[" ", "="]) => {
                line += result.insert(format!("%r{}", random.u16(..)));
                continue;
            }
            Kind::Local => {
                let is_called = parts.get(index + 1) == Some(&"(");
                line += &operand(if is_called { "ptr" } else { ty }, &known, &mut lines, random);
                continue;
            }
            Kind::Type => ty = token,
            Kind::Global if !text.contains(token) && !token.starts_with("@xebec.") => {
                declarations += &format!("declare void {token}()\n");
            }
            _ => {}
        }
        line += token;
    }
    let join = |store: &str| format!("{before}{lines}{line}\n{store}{after}{declarations}");
    let text = join("");
    match result.and_then(|name| Some((type_of(&name[1..], &text)?, name))) {
        Some((ty, name)) => join(&format!("  store volatile {ty} {name}, ptr addrspace(1) null\n")),
        None => text,
    }
}

/// Adds to `lines` what defines it.
fn operand(ty: &str, known: &[&str], lines: &mut String, random: &mut Rng) -> String {
    let alike: Vec<_> = known.windows(3).filter(|three| three[0] == ty && kind(three[2]) == Kind::Local).collect();
    if let Some(three) = random.choice(alike).filter(|_| random.bool()) {
        return three[2].into();
    }
    let name = format!("%v{}", random.u16(..));
    if random.bool() {
        *lines += &format!("  {name} = load {ty}, ptr addrspace(1) null\n");
    } else {
        *lines += &format!("  {name}.id = call i32 @xebec.local_id.x()\n");
        *lines += &format!("  {name}.at = inttoptr i32 {name}.id to ptr addrspace(1)\n");
        *lines += &format!("  {name} = load {ty}, ptr addrspace(1) {name}.at\n");
    }
    name
}

/// That of a named scalar or vector, if the text is valid.
fn type_of(name: &str, text: &str) -> Option<Type> {
    let module = fault::catch(|| xebec_llvm::parse(text)).ok()?.ok()?;
    let named = module.functions.values().find_map(|function| {
        let (&value, _) = function.names.values.iter().find(|(_, other)| *other == name)?;
        Some(function.ty(value))
    });
    named.filter(|ty| ty.scalar().is_some())
}

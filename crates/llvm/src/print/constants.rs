//! Constants, and variables with their initial values.

use xebec_ir::evaluate::sign_extend;
use xebec_ir::{AddressSpace, Global, GlobalId, Linkage, Module, Scalar, Segment, Type};

use super::names::{Symbols, quote};
use crate::{calling, float};

/// A number with more digits than this is easier to read in hexadecimal.
const MAX_DECIMAL_LENGTH: usize = 12;

pub(super) fn constant(ty: Type, bits: u64) -> String {
    match ty {
        Type::BOOL => (bits != 0).to_string(),
        Type::F16 => format!("0xH{bits:04X}"),
        Type::Scalar(Scalar::Int(width)) => sign_extend(width.into(), bits).to_string(),
        Type::Scalar(Scalar::Float(width)) => {
            let double = if width == 32 { float::widen(bits as u32) } else { bits };
            let decimal = format!("{:?}", f64::from_bits(double));
            let plain = decimal.len() <= MAX_DECIMAL_LENGTH && decimal.contains('.') && !decimal.contains('e');
            if plain { decimal } else { format!("0x{double:016X}") }
        }
        Type::Scalar(Scalar::Pointer(_)) if bits == 0 => "null".into(),
        Type::Scalar(Scalar::Pointer(_)) => format!("inttoptr (i64 {} to {ty})", bits as i64),
        Type::Vector(..) if bits != 0 => {
            let element = format!("{} {}", ty.element(), constant(ty.element(), bits));
            format!("<{}>", vec![element; ty.lanes()].join(", "))
        }
        _ => "zeroinitializer".into(),
    }
}

pub(super) fn variable(module: &Module, symbols: &Symbols, id: GlobalId) -> String {
    let global = &module.globals[id];
    let mut text = format!("{} = ", symbols.globals[id]);
    if !Segment::is_variable_name(&global.name) || global.linkage == Linkage::Imported {
        text += calling::linkage_word(global.linkage);
    }
    if global.space != AddressSpace::Private {
        put!(text, "addrspace({}) ", global.space as u8);
    }
    text += if global.constant { "constant " } else { "global " };
    match &pieces(module, symbols, global)[..] {
        _ if global.linkage == Linkage::Imported => put!(text, "[{} x i8]", global.size),
        _ if global.space == AddressSpace::Local => put!(text, "[{} x i8] undef", global.size),
        [] => text += "[0 x i8] zeroinitializer",
        [(ty, value)] => put!(text, "{ty} {value}"),
        pieces => {
            let types: Vec<&str> = pieces.iter().map(|piece| piece.0.as_str()).collect();
            let values: Vec<String> = pieces.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
            put!(text, "<{{ {} }}> <{{ {} }}>", types.join(", "), values.join(", "));
        }
    }
    put!(text, ", align {}", global.align);
    text
}

/// The types and values of the runs of bytes and of the pointers between them.
fn pieces(module: &Module, symbols: &Symbols, global: &Global) -> Vec<(String, String)> {
    let to_variables = global.relocations.iter().map(|relocation| {
        let (ty, symbol) =
            (Type::pointer(module.globals[relocation.target].space), &symbols.globals[relocation.target]);
        let pointer = match relocation.addend {
            0 => symbol.clone(),
            addend => format!("getelementptr (i8, {ty} {symbol}, i64 {addend})"),
        };
        (relocation.offset, ty.to_string(), pointer)
    });
    let to_functions = (global.function_pointers.iter())
        .map(|pointer| (pointer.offset, "ptr".to_owned(), symbols.functions[pointer.target].clone()));
    let mut pointers: Vec<_> = to_variables.chain(to_functions).collect();
    pointers.sort_by_key(|pointer| pointer.0);
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (offset, ty, pointer) in pointers {
        push_run(&mut pieces, &global.bytes, start, offset);
        pieces.push((ty, pointer));
        start = offset + 8;
    }
    push_run(&mut pieces, &global.bytes, start, global.size);
    pieces
}

/// Fewer zeros than this at the end of a run are written out.
const MIN_ZERO_TAIL: u64 = 32;

fn push_run(pieces: &mut Vec<(String, String)>, bytes: &[u8], start: u64, end: u64) {
    let clamp = |offset: u64| offset.min(bytes.len() as u64) as usize;
    let given = &bytes[clamp(start)..clamp(end)];
    let mut data = given[..given.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)].to_vec();
    if !data.is_empty() {
        if end - start - (data.len() as u64) < MIN_ZERO_TAIL {
            data.resize((end - start) as usize, 0);
        }
        pieces.push((format!("[{} x i8]", data.len()), format!("c{}", quote(&data))));
    }
    let zeros = end - start - data.len() as u64;
    if zeros > 0 {
        pieces.push((format!("[{zeros} x i8]"), "zeroinitializer".into()));
    }
}

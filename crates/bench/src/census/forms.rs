//! The forms of an instruction: one for each group of things that the hardware's rules tie together.

use xebec_isa::message::{Operation, Space, Surface};
use xebec_isa::{Annotation, Detail, File, Format, Instruction, Message, Operand, Region, Source, Type};

/// The instruction without most of what its forms leave out, so that few need to be looked at.
pub fn anonymous(mut instruction: Instruction) -> Instruction {
    let sources = instruction.sources.iter_mut().map(|source| &mut source.operand);
    for operand in sources.chain([&mut instruction.destination.operand]) {
        match operand {
            Operand::Register(register) => register.number = 0,
            Operand::Immediate(_) => *operand = Source::ud(0).operand,
            Operand::Indirect(place) => place.offset = 0,
        }
    }
    Instruction { annotation: Annotation::NONE, ..instruction }
}

pub fn of(instruction: &Instruction) -> Vec<String> {
    let (name, lanes) = (instruction.opcode.name(), instruction.lanes);
    let name = match instruction.detail {
        Detail::Math(function) => format!("{name}.{}", function.name()),
        Detail::Sync(function) => format!("{name}.{}", function.name()),
        Detail::Systolic(shape) => format!("{name}.{}x{}", shape.depth, shape.repeat),
        Detail::Send(send) => return vec![format!("message {} ({lanes})", message(&send))],
        _ => name.to_owned(),
    };
    let format = instruction.opcode.format();
    if matches!(format, Format::Bare | Format::Sync | Format::Branch) {
        return vec![format!("control {name} ({lanes})")];
    }
    let (destination, sources) = (instruction.destination, instruction.used_sources());
    let types = || [destination.ty].into_iter().chain(sources.iter().map(|source| source.ty));
    let widest = types().max_by_key(|ty| (ty.bytes(), ty.is_float())).unwrap_or(destination.ty);
    let saturated = if instruction.saturate { ".sat" } else { "" };
    let mut forms = vec![
        format!("types {name}{saturated} {}", types().map(Type::name).collect::<Vec<_>>().join(" ")),
        format!("width {name} {} ({lanes})", kind(widest)),
    ];
    let (count, result) = (sources.len(), kind(destination.ty));
    forms.push(format!("region {result} from {count}: result {}<{}>", place(destination.operand), destination.stride));
    for (index, source) in sources.iter().enumerate() {
        let Region { vertical, width, horizontal } = source.region;
        let region = match source.region.stride(lanes) {
            _ if source.is_immediate() => String::new(),
            _ if vertical == Region::ADDRESS_PER_ROW => format!("<{width},{horizontal}>"),
            Some(stride) => format!("<{stride}>"),
            None => format!("<{vertical};{width},{horizontal}>"),
        };
        forms.push(format!(
            "region {result} from {count}: source{index} {} {}{region}",
            kind(source.ty),
            place(source.operand)
        ));
    }
    forms
}

/// A type without its sign, which no rule of regions or widths asks for.
fn kind(ty: Type) -> &'static str {
    ty.name().trim_start_matches('u')
}

fn place(operand: Operand) -> &'static str {
    match operand {
        Operand::Register(register) if register.file == File::General => "r",
        Operand::Register(register) => register.file.name(),
        Operand::Indirect(_) => "r[a0]",
        Operand::Immediate(_) => "immediate",
    }
}

/// The message without the numbers of its surface and sampler, or its place in scratch memory.
fn message(send: &xebec_isa::Send) -> String {
    let Ok(mut message) = Message::decode(send) else { return format!("{send:?}") };
    match &mut message {
        Message::Lsc(access) => {
            if let Space::BindingTable(index @ ..240) = &mut access.space {
                *index = 0;
            }
            if let Operation::Atomic { returns: false, .. } = access.operation {
                return format!("{message} without result");
            }
            return message.to_string();
        }
        Message::Scattered(xebec_isa::message::Scattered { surface: Surface::BindingTable(index), .. })
        | Message::Block(xebec_isa::message::Block { surface: Surface::BindingTable(index), .. }) => *index = 0,
        Message::Scratch(access) => access.offset = 0,
        Message::Typed(access) => access.surface = 0,
        Message::MediaBlock(block) => block.surface = 0,
        Message::Sampler(access) => (access.surface, access.sampler) = (0, 0),
        Message::Fence(_) => return message.to_string(),
        _ => {}
    }
    format!("{message:?}")
}

#[cfg(test)]
mod tests {
    use xebec_isa::{Opcode, Register};

    use super::*;

    #[test]
    fn forms_show_types_widths_and_regions_but_not_registers() {
        let add = |number| {
            let register = Register::general(number);
            let every_other = register.source(Region::new(16, 8, 2), Type::UW);
            Instruction::binary(Opcode::Add, 16, register.destination(Type::D), every_other, Source::w(number.into()))
        };
        let wanted = [
            "types add d uw w",
            "width add d (16)",
            "region d from 2: result r<1>",
            "region d from 2: source0 w r<2>",
            "region d from 2: source1 w immediate",
        ];
        assert_eq!(of(&add(3)), wanted);
        assert_eq!(anonymous(add(3)), anonymous(add(9)));
    }
}

//! The last stage, from listings to bytes.

mod layout;
mod other_targets;
mod pieces;
mod relist;
mod scoreboard;
mod simulated;
mod workarounds;

use xebec_codegen::finish::{Code, Finisher, InvalidInstruction, Label, Line, Listing, Options};
use xebec_isa::message::{AddressSize, Cache, DataSize, Lsc, Operation, Shape, Space};
use xebec_isa::{DG2, Flag, Instruction, Message, Opcode, Register, Target, Type, decode_all};

use self::pieces::whole_and_in_pieces;

fn finish(listing: Listing, target: &Target, options: Options) -> Result<Code, InvalidInstruction> {
    Finisher::new(target, options).finish(listing)
}

fn r(number: u8) -> Register {
    Register::general(number)
}

/// `to = a + b` on eight lanes.
fn add(ty: Type, to: u8, a: u8, b: u8) -> Instruction {
    Instruction::binary(Opcode::Add, 8, r(to).destination(ty), r(a).vector(ty), r(b).vector(ty)).no_mask()
}

fn access(operation: Operation, space: Space, cache: Cache, address: u8, value: u8) -> Instruction {
    let (address_size, data_size, shape) = (AddressSize::A32, DataSize::D32, Shape::Vector(1));
    let message = Message::Lsc(Lsc { operation, space, address_size, data_size, shape, cache });
    let (result, data) =
        if operation == Operation::Load { (r(value), Register::NULL) } else { (Register::NULL, r(value)) };
    Instruction::message(message, 8, result, r(address), data, &DG2).no_mask()
}

fn load(to: u8, address: u8) -> Instruction {
    access(Operation::Load, Space::Flat, Cache::Default, address, to)
}

fn store(address: u8, data: u8) -> Instruction {
    access(Operation::Store, Space::Flat, Cache::WriteBack, address, data)
}

/// These instructions and the end of the thread. Label `i` stands before line `i`.
fn listing(instructions: &[Instruction]) -> Listing {
    let end = Instruction::message(Message::EndOfThread, 8, Register::NULL, r(127), Register::NULL, &DG2).no_mask();
    let mut listing = Listing::default();
    for &instruction in instructions.iter().chain([&end]) {
        listing.label_here();
        listing.lines.push(Line::new(instruction, 0));
    }
    listing
}

/// A jump that is taken if f0.0's first bit is set. Its line still needs a label.
fn jump() -> Instruction {
    Instruction::branch(Opcode::Jmpi, 1).no_mask().predicated(Flag(0), false)
}

fn jumping(mut listing: Listing, from: usize, to: u32) -> Listing {
    listing.lines[from].jip = Some(Label(to));
    listing
}

/// The finished instructions, up to the end of the thread.
fn finished(listing: Listing, options: Options) -> Vec<Instruction> {
    let [code, _] = whole_and_in_pieces(listing, 1, &DG2, options);
    decode_all(&code.bytes, &DG2)
        .map(|(_, instruction)| instruction.unwrap())
        .take(code.instruction_count as usize)
        .collect()
}

/// Each finished instruction's mnemonic and annotation, such as `add I@1; sync $0.dst`, without the end of the thread.
fn waits(listing: Listing) -> String {
    let mut instructions = finished(listing, Options::default());
    instructions.pop();
    let text = |instruction: &Instruction| match instruction.sources[0]
        .bits()
        .filter(|_| instruction.opcode == Opcode::Sync)
    {
        Some(tokens) => format!("sync {tokens:#b}"),
        None => format!("{} {}", instruction.opcode.name(), instruction.annotation).trim().to_string(),
    };
    instructions.iter().map(text).collect::<Vec<_>>().join("; ")
}

//! A sub-group's access to a tile becomes accesses that one message makes, and those to each lane's private array.

use xebec_ir::{Access, Binary, Builder, Cast, Flags, Op, Tile, TileAction, Type, Value};

/// The operands are those of [`Collective::Tile`](xebec_ir::Collective::Tile).
pub fn expand(builder: &mut Builder, tile: Tile, operands: &[Value], flags: Flags) {
    let address = builder.cast(Cast::PointerToInt, operands[0], Type::I64);
    let upper = builder.binary_constant(Binary::LShr, address, 32);
    let [low, high] = [address, upper].map(|half| builder.resize(half, Type::I32, false));
    let [width, height, pitch] = [1, 2, 3].map(|index| {
        let size = builder.resize(operands[index], Type::I32, false);
        builder.binary_constant(Binary::Sub, size, 1)
    });
    let start = [0, 1].map(|axis| {
        let coordinate = builder.extract(operands[4], axis);
        builder.resize(coordinate, Type::I32, true)
    });
    let access = Access::aligned(tile.element_bytes.min(tile.unit().bits() as u8 / 8).into());
    let mut offsets = (0..).step_by(tile.unit().bits() as usize / 8);
    let mut next_place = |builder: &mut Builder| builder.offset_bytes(operands[5], offsets.next().unwrap_or(0));
    for (part, distance) in parts(tile, [0, 0]) {
        let [x, y] = [0, 1].map(|axis| builder.binary_constant(Binary::Add, start[axis], distance[axis]));
        let mut sources = vec![low, high, width, height, pitch, x, y];
        for _ in (0..part.units()).filter(|_| tile.action == TileAction::Store) {
            let place = next_place(builder);
            sources.push(builder.load(tile.unit(), place, access));
        }
        let result = builder.push_with(Op::Tile(part), part.result(), &sources, flags);
        for index in (0..part.units() as usize).filter(|_| part.result() != Type::Void) {
            let unit = if part.units() == 1 { result } else { builder.extract(result, index) };
            let place = next_place(builder);
            builder.store(unit, place, access);
        }
    }
}

/// The tile in halves as often as it takes, each with its first column and row, in the order of a lane's units.
fn parts(tile: Tile, [x, y]: [u64; 2]) -> Vec<(Tile, [u64; 2])> {
    if tile.is_lowered() {
        return vec![(tile, [x, y])];
    }
    let half = match tile {
        Tile { count: 2.., .. } => Tile { count: tile.count / 2, ..tile },
        Tile { action: TileAction::LoadTransposed, .. } => Tile { width: tile.width / 2, ..tile },
        _ => Tile { height: tile.height / 2, ..tile },
    };
    let second = match half.height < tile.height {
        true => [x, y + u64::from(half.height)],
        false => [x + u64::from(half.width * half.count), y],
    };
    [parts(half, [x, y]), parts(half, second)].concat()
}

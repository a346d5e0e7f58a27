//! 2D block accesses, by their names in `cl_intel_subgroup_2d_block_io` and in `SPV_INTEL_2d_block_io`.

use xebec_ir::{Builder, Collective, Op, Tile, TileAction, Type, Value};

/// `name` is without `intel_sub_group_2d_block_`, such as `read_transform_16b_32r16x2c`.
pub(super) fn opencl(builder: &mut Builder, name: &str, operands: &[Value]) -> Option<Value> {
    let (rest, shape) = name.rsplit_once('_')?;
    let (action, bits) = rest.rsplit_once('_')?;
    let action = match action {
        "read" => TileAction::Load,
        "read_transform" => TileAction::LoadPacked,
        "read_transpose" => TileAction::LoadTransposed,
        "prefetch" => TileAction::Prefetch,
        "write" => TileAction::Store,
        _ => return None,
    };
    let (height, columns) = shape.strip_suffix('c')?.split_once('r')?;
    let (width, count) = columns.split_once('x')?;
    let [bits, width, height, count] = [bits.strip_suffix('b')?, width, height, count].map(str::parse::<u64>);
    push(builder, action, [bits.ok()? / 8, width.ok()?, height.ok()?, count.ok()?], operands)
}

/// `name` is without `__spirv_Subgroup2DBlock`.
pub(super) fn spirv(builder: &mut Builder, name: &str, operands: &[Value]) -> Option<Value> {
    let action = match name.strip_suffix("INTEL")? {
        "Load" => TileAction::Load,
        "LoadTransform" => TileAction::LoadPacked,
        "LoadTranspose" => TileAction::LoadTransposed,
        "Prefetch" => TileAction::Prefetch,
        "Store" => TileAction::Store,
        _ => return None,
    };
    let (sizes, rest @ [_, ..]) = operands.split_first_chunk::<4>()? else { return None };
    let [bytes, width, height, count] = sizes.map(|size| builder.function.constant_bits(size));
    let mut rest = rest.to_vec();
    rest.rotate_left(usize::from(action == TileAction::Store));
    push(builder, action, [bytes?, width?, height?, count?], &rest)
}

fn push(builder: &mut Builder, action: TileAction, sizes: [u64; 4], operands: &[Value]) -> Option<Value> {
    let tile = Tile::new(action, sizes).ok()?;
    Some(builder.push(Op::Collective(Collective::Tile(tile)), Type::Void, operands))
}

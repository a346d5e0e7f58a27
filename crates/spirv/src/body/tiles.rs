//! `SPV_INTEL_2d_block_io`.

use spirv::Op as Spirv;
use xebec_ir::{Collective, Op, Tile, TileAction, Type};

use super::Body;
use crate::error::{Result, ensure, problem};
use crate::words::{exactly, leading};

impl Body<'_, '_> {
    #[inline(never)]
    pub(super) fn tile(&mut self, op: Spirv, operands: &[u32]) -> Result<()> {
        let action = match op {
            Spirv::Subgroup2DBlockLoadINTEL => TileAction::Load,
            Spirv::Subgroup2DBlockLoadTransformINTEL => TileAction::LoadPacked,
            Spirv::Subgroup2DBlockLoadTransposeINTEL => TileAction::LoadTransposed,
            Spirv::Subgroup2DBlockPrefetchINTEL => TileAction::Prefetch,
            _ => TileAction::Store,
        };
        let (ids, rest) = leading::<4>(operands)?;
        let mut sizes = [0; 4];
        for (size, id) in sizes.iter_mut().zip(ids) {
            let value = self.integer(id)?;
            *size =
                self.function.constant_bits(value).ok_or_else(|| problem!("a 2D block's shape must be constant"))?;
        }
        let tile = Tile::new(action, sizes).map_err(|unsupported| problem!("{unsupported}"))?;
        let mut ids = match action {
            TileAction::Prefetch => exactly::<5>(rest)?.to_vec(),
            _ => exactly::<6>(rest)?.to_vec(),
        };
        let decorations = self.declarations.decorations(ids[usize::from(action == TileAction::Store)]);
        let mut caching = decorations.load_caching;
        if action == TileAction::Store {
            ids.rotate_left(1);
            self.target(ids[0])?;
            caching = decorations.store_caching;
        }
        let values = ids.into_iter().map(|id| Ok(self.operand(id)?.value)).collect::<Result<Vec<_>>>()?;
        let types: Vec<Type> = values.iter().map(|&value| self.function.ty(value)).collect();
        ensure!(Collective::Tile(tile).fits(Type::Void, &types), "the operands' types do not suit a 2D block");
        self.builder().push_with(Op::Collective(Collective::Tile(tile)), Type::Void, &values, caching);
        Ok(())
    }
}

//! The messages that IGC was not seen to emit, each with what shows that the hardware has it.

use xebec_isa::message::{
    AddressSize, Atomic, Cache, DataSize, Fence, FenceScope, Flush, Lsc, Operation, Sampler, Scattered, ScatteredData,
    Scratch, Shape, Space, Surface,
};
use xebec_isa::{Message, SharedFunction, Target};

const LSC_ACCESS: &str =
    "Mesa's `lower_lsc_memory_logical_send`; IGC's `LSC_UNTYPED.md` for the widths, vectors and cache policies";
const LSC_ATOMIC: &str =
    "Mesa's `lower_lsc_memory_logical_send`; IGC's `LSC_UNTYPED.md` for the operations, with a result or none";
const BLOCK_2D: &str =
    "IGC's `LSC_UNTYPED.md` for the shapes; its `__builtin_IB_subgroup_block_read_flat_*` give 16 lanes";
const DATA_PORT: &str = "Mesa's `lower_hdc_memory_logical_send` and `brw_dp_*_desc`: up to 8 lanes, or 16";
const A64_ATOMIC: &str = "Mesa's `brw_dp_a64_untyped_atomic_desc`; IGC's `SVM_ATOMIC.md`: up to 8 lanes";
const SAMPLER: &str =
    "Mesa's `brw_from_nir_emit_texture` and `lower_sampler_logical_send`: leading channels need no header";
const EVICTION: &str = "Mesa's `brw_from_nir.cpp` evicts for a device's fence; IGC's `LSC_FENCE.md` has the scopes";

/// The source of a message of so many lanes.
pub fn source(message: Message, lanes: u8, target: &Target) -> Option<&'static str> {
    match message {
        Message::Lsc(access) if target.has_lsc && lanes <= target.message_lanes => of_cache(access, lanes),
        Message::Block2d(_) if target.has_2d_blocks && lanes == 16 => Some(BLOCK_2D),
        Message::Scratch(Scratch { store: false, dword_lanes: false, .. }) if !target.has_lsc && lanes == 16 => {
            Some("IGC's `expandFillNonStackcall`: 16 lanes, whatever the size")
        }
        Message::Scattered(access) if !target.has_lsc => of_data_port(access, lanes),
        Message::Sampler(Sampler { header: false, half_results: false, lanes: width, .. }) => {
            (target.has_sampler && width == lanes).then_some(SAMPLER)
        }
        Message::Fence(Fence { unit: SharedFunction::UntypedGlobal, scope, flush: Flush::Evict }) => {
            (target.has_lsc && matches!(scope, FenceScope::Gpu | FenceScope::SystemRelease)).then_some(EVICTION)
        }
        Message::Fence(Fence {
            unit: SharedFunction::UntypedGlobal,
            scope: FenceScope::Tile,
            flush: Flush::Invalidate,
        }) => target.has_lsc.then_some("IGC's `LSC_FENCE.md`"),
        _ => None,
    }
}

/// Which of those on floats a GPU has, only IGC's output shows.
fn is_on_integers(operation: Atomic) -> bool {
    use Atomic::{FloatAdd, FloatCompareExchange, FloatMax, FloatMin, FloatSubtract};
    !matches!(operation, FloatAdd | FloatSubtract | FloatMin | FloatMax | FloatCompareExchange)
}

fn of_cache(Lsc { operation, space, address_size, data_size, shape, cache }: Lsc, lanes: u8) -> Option<&'static str> {
    let is_local = space == Space::Local;
    if address_size != if space == Space::Flat { AddressSize::A64 } else { AddressSize::A32 } {
        return None;
    }
    if let Operation::Atomic { operation, .. } = operation {
        let has_size = data_size == DataSize::D32 || data_size == DataSize::D64 && !is_local;
        let has_space = matches!(space, Space::Local | Space::Flat | Space::BindingTable(_));
        let is_plain = shape == Shape::Vector(1) && cache == Cache::Default;
        return (is_on_integers(operation) && has_size && has_space && is_plain).then_some(LSC_ATOMIC);
    }
    let usual = if operation == Operation::Load { Cache::CachedCached } else { Cache::WriteBack };
    let has_policy = cache == Cache::Default || !is_local && (cache == usual || cache == Cache::UncachedUncached);
    let has_shape = match (data_size, shape) {
        (DataSize::D8U32 | DataSize::D16U32, Shape::Vector(1)) | (DataSize::D32, Shape::Vector(1..=4)) => true,
        (DataSize::D32, Shape::Transposed(_)) => lanes == 1,
        _ => false,
    };
    (has_policy && has_shape).then_some(LSC_ACCESS)
}

fn of_data_port(access: Scattered, lanes: u8) -> Option<&'static str> {
    let Scattered { operation, surface, a64, data, header, .. } = access;
    let is_stateless = matches!(surface, Surface::Stateless { .. });
    if header || access.lanes != lanes.max(8) || a64 && !is_stateless {
        return None;
    }
    match (operation, data) {
        (Operation::Atomic { operation, .. }, _) if !is_on_integers(operation) || operation == Atomic::Load => None,
        (Operation::Atomic { .. }, ScatteredData::Dwords(1) | ScatteredData::Qwords(1)) if a64 => {
            (lanes <= 8).then_some(A64_ATOMIC)
        }
        (Operation::Atomic { .. }, data) => (data == ScatteredData::Dwords(1)).then_some(DATA_PORT),
        (_, ScatteredData::Bytes(1 | 2 | 4) | ScatteredData::Channels(1 | 3 | 7 | 15)) => Some(DATA_PORT),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use xebec_isa::{DG2, PVC, TGL};

    use super::*;

    #[test]
    fn a_source_covers_only_its_own_messages() {
        let (address_size, data_size, shape) = (AddressSize::A32, DataSize::D32, Shape::Vector(1));
        let load = Lsc {
            operation: Operation::Load,
            space: Space::Local,
            address_size,
            data_size,
            shape,
            cache: Cache::Default,
        };
        let cited = [&DG2, &TGL, &PVC].map(|target| source(Message::Lsc(load), 32, target).is_some());
        assert_eq!(cited, [false, false, true]);
        let add = Operation::Atomic { operation: Atomic::Add, returns: true };
        for other in [
            Lsc { cache: Cache::UncachedUncached, ..load },
            Lsc { shape: Shape::Transposed(4), ..load },
            Lsc { operation: add, data_size: DataSize::D64, ..load },
        ] {
            assert_eq!(source(Message::Lsc(other), 8, &DG2), None, "{other:?}");
        }
        let (surface, data) = (Surface::Stateless { coherent: true }, ScatteredData::Dwords(1));
        let atomic = |lanes| Scattered { operation: add, surface, a64: true, data, lanes, header: false };
        let cited = [8, 16].map(|lanes| source(Message::Scattered(atomic(lanes)), lanes, &TGL));
        assert_eq!(cited, [Some(A64_ATOMIC), None]);
    }
}

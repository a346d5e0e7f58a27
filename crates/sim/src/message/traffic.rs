//! Describes a message to the estimate of cycles.

use xebec_isa::message::Operation;

use super::block_2d::Rectangles;
use super::{Request, Send, Space};
use crate::estimate::{Path, Traffic};
use crate::lanes::lanes_of;
use crate::registers::{Layout, Registers};

impl Send {
    /// What the message asks of its unit, if anything. `thread` tells the threads of a group apart.
    pub fn traffic(&self, layout: &Layout, registers: &Registers, active: u32, thread: u32) -> Option<Traffic> {
        let enabled = self.gate.running(active) & self.gate.passing(registers);
        let operation = if let Request::Access(access) = &self.request { Some(access.operation) } else { None };
        let is_atomic = matches!(operation, Some(Operation::Atomic { .. }));
        let path = match &self.request {
            _ if enabled == 0 => return None,
            Request::EndOfThread => return None,
            Request::Barrier => Path::Barrier,
            Request::Fence => Path::Fence { is_local: self.unit.1 },
            Request::Image(_) if self.unit.0 == xebec_isa::SharedFunction::Sampler => Path::Sampler,
            Request::Image(_) | Request::MediaBlock(_) => Path::Typed,
            Request::Block2d(_) => Path::Cached { space: Space::Flat, owner: 0 },
            Request::Access(access) => match access.space {
                Space::Local => Path::Local,
                _ if is_atomic || self.bypasses_cache => Path::Uncached,
                space => Path::Cached {
                    space,
                    owner: if matches!(space, Space::Scratch | Space::ScratchHeap) { thread } else { 0 },
                },
            },
        };
        let mut traffic = Traffic {
            path,
            lanes: self.gate.all_lanes.count_ones(),
            payload_registers: (self.payload.size() / layout.register_bytes) as u32,
            payload_bytes: self.payload.size() as u32,
            result_bytes: self.result.len() as u32,
            is_atomic,
            is_store: operation == Some(Operation::Store),
            places: Vec::new(),
        };
        if let Request::Access(access) = &self.request {
            let addresses =
                lanes_of(access.addressing_lanes(enabled)).map(|lane| access.address(self, registers, lane));
            traffic.touch(addresses, access.extent(), &layout.target.timing);
        }
        if let Request::Block2d(block) = self.request {
            let rectangles = Rectangles::new(block, self, registers);
            let addresses = rectangles.elements().map(|(_, address)| address);
            traffic.is_store = block.store;
            traffic.touch(addresses, rectangles.element_bytes as usize, &layout.target.timing);
        }
        Some(traffic)
    }
}

//! Puts a launch's arguments, segments and variables into memory.

use super::calls::address_of;
use super::memory::{BIAS, Region, filled};
use super::registers::decode;
use super::{Argument, Launch};
use crate::{AddressSpace, Function, GlobalId, Module, Parameter, Table, Type};

/// The driver loads a segment at the start of a page.
const SEGMENT_ALIGN: u32 = 4096;

/// The three regions while they are filled.
pub(super) struct Memory {
    pub global: Region,
    pub local: Region,
    pub private: Region,
}

/// A parameter's value, and the bytes that the host set for it.
type Passed = (Vec<u64>, Vec<u8>);

impl Memory {
    pub fn add_arguments(
        &mut self,
        module: &Module,
        kernel: &Function,
        arguments: &[Argument],
    ) -> Result<Vec<Passed>, String> {
        let add = |argument: &Argument| match argument {
            Argument::Buffer(bytes) => Some(self.global.add_far(bytes.clone(), 1, false)),
            _ => None,
        };
        let starts: Vec<Option<u64>> = arguments.iter().map(add).collect();
        let pass = |(index, (parameter, argument)): (usize, (&Parameter, &Argument))| {
            let (ty, space) = (parameter.ty, parameter.ty.address_space());
            let is_global = matches!(space, Some(AddressSpace::Global | AddressSpace::Constant));
            let size = parameter.by_value.map_or(module.aggregates.layout(ty).size, |bytes| bytes.size.into());
            let pointer = match *argument {
                Argument::Buffer(_) if is_global => starts[index],
                Argument::Within { buffer, offset } if is_global => {
                    starts.get(buffer).and_then(|start| Some((*start)? + u64::from(offset)))
                }
                Argument::Null if is_global => Some(0),
                Argument::Local(size) if space == Some(AddressSpace::Local) => {
                    let pointer = self.local.add_near(size.into(), 1)?;
                    return Ok((vec![pointer], (pointer - BIAS).to_le_bytes().to_vec()));
                }
                Argument::Value(ref bytes)
                    if bytes.len() as u64 == size && (space.is_none() || parameter.by_value.is_some()) =>
                {
                    let mut slots = vec![0; if let Type::Aggregate(_) = ty { bytes.len() } else { ty.lanes() }];
                    decode(ty, bytes, &mut slots);
                    return Ok((slots, bytes.clone()));
                }
                _ => None,
            };
            let pointer = pointer
                .ok_or_else(|| format!("argument {index} does not suit a parameter of type {ty} and {size} bytes"))?;
            Ok((vec![pointer], pointer.to_le_bytes().to_vec()))
        };
        kernel.parameters.iter().zip(arguments).enumerate().map(pass).collect()
    }

    pub fn add_segments(&mut self, launch: &Launch) -> Result<[u64; 2], String> {
        let images = [(&launch.lowered.constant, true), (&launch.lowered.global, false)];
        let starts =
            images.map(|(image, read_only)| self.global.add_far(image.bytes.clone(), SEGMENT_ALIGN, read_only));
        for ((image, _), start) in images.into_iter().zip(starts) {
            for &(offset, target, addend) in &image.pointers {
                self.global.relocate(start + offset, starts[target as usize].wrapping_add(addend))?;
            }
            for pointer in &image.function_pointers {
                self.global.relocate(start + pointer.offset, address_of(pointer.target))?;
            }
        }
        Ok(starts)
    }

    pub fn add_variables(&mut self, module: &Module) -> Result<Table<GlobalId, u64>, String> {
        let mut addresses = Table::default();
        for global in module.globals.values() {
            let mut bytes = filled(global.size, 0)?;
            bytes[..global.bytes.len()].copy_from_slice(&global.bytes);
            addresses.push(match global.space {
                AddressSpace::Local => self.local.add_near(global.size, global.align)?,
                AddressSpace::Private => {
                    let address = self.private.add_near(global.size, global.align)?;
                    self.private.bytes(address, global.size, true)?.copy_from_slice(&bytes);
                    address
                }
                space => self.global.add_far(bytes, global.align, global.constant || space == AddressSpace::Constant),
            });
        }
        for (id, global) in module.globals.iter() {
            let region = if global.space == AddressSpace::Private { &mut self.private } else { &mut self.global };
            for relocation in &global.relocations {
                let pointer = u64::wrapping_add_signed(addresses[relocation.target], relocation.addend);
                region.relocate(addresses[id] + relocation.offset, pointer)?;
            }
            for pointer in &global.function_pointers {
                region.relocate(addresses[id] + pointer.offset, address_of(pointer.target))?;
            }
        }
        Ok(addresses)
    }
}

//! Loads, stores, atomic operations and block copies.

use super::compute::Operand;
use super::dispatch::Shared;
use super::memory::{BIAS, Region, is_on_stack, untag};
use super::registers::{decode, encode, stored_size};
use crate::{Access, AddressSpace, Atomic, AtomicOp, Instruction, Op, Surface, Type, evaluate};

/// All the memory that one work-item sees.
pub(super) struct View<'v, 'a> {
    pub shared: &'v mut Shared<'a>,
    pub private: &'v mut Region,
}

impl View<'_, '_> {
    pub fn access(
        &mut self,
        instruction: &Instruction,
        operands: &[Operand],
        result: &mut [u64],
    ) -> Result<(), String> {
        let ty = instruction.ty;
        match (instruction.op, operands) {
            (Op::Load(access), address) => {
                decode(ty, self.bytes(access, address, stored_size(ty, result.len()), false)?, result)
            }
            (Op::Store(access), &[(ty, slots), ref address @ ..]) => {
                encode(ty, slots, self.bytes(access, address, stored_size(ty, slots.len()), true)?);
            }
            (Op::Atomic(atomic), _) => self.atomic(atomic, ty, operands, result)?,
            (_, &[_, _, (_, &[0])]) => {}
            (Op::CopyMemory { target, source, .. }, &[to, from, (_, &[count])]) => {
                let bytes = self.bytes(source, &[from], count, false)?.to_vec();
                self.bytes(target, &[to], count, true)?.copy_from_slice(&bytes);
            }
            (Op::SetMemory(access), &[to, (_, &[byte]), (_, &[count])]) => {
                self.bytes(access, &[to], count, true)?.fill(byte as u8)
            }
            (op, _) => return Err(format!("{op:?} is malformed")),
        }
        Ok(())
    }

    fn atomic(
        &mut self,
        atomic: Atomic,
        result_type: Type,
        operands: &[Operand],
        result: &mut [u64],
    ) -> Result<(), String> {
        let (data, address) = operands.split_at(atomic.op.data_operands());
        let ty = data.first().map_or(result_type, |operand| operand.0);
        if ty.is_vector() {
            let joined: Vec<[u64; 1]> = data.iter().map(|(_, halves)| [halves[0] | halves[1] << 32]).collect();
            let whole: Vec<Operand> =
                joined.iter().map(|bits| (Type::I64, &bits[..])).chain(address.iter().copied()).collect();
            let mut old = [0];
            self.atomic(atomic, Type::I64, &whole, &mut old)?;
            result.iter_mut().zip([old[0] & 0xffff_ffff, old[0] >> 32]).for_each(|(slot, half)| *slot = half);
            return Ok(());
        }
        let access = Access { surface: atomic.surface, ..Access::aligned(ty.bits() / 8) };
        let bytes =
            self.bytes_at(access, self.resolve(access, address), stored_size(ty, 1), atomic.op != AtomicOp::Load)?;
        let mut old = [0];
        decode(ty, bytes, &mut old);
        result.fill(old[0]);
        let given = data.last().map_or(old[0], |operand| operand.1[0]);
        let new = match atomic.op.arithmetic() {
            Some(op) => evaluate::scalar(Op::Binary(op), ty, ty, &[old[0], given]).unwrap_or(0),
            None if atomic.op == AtomicOp::CompareExchange && data[0].1 != old => old[0],
            None => given,
        };
        encode(ty, &[new], bytes);
        Ok(())
    }

    pub fn bytes(
        &mut self,
        access: Access,
        address: &[Operand],
        size: u64,
        writing: bool,
    ) -> Result<&mut [u8], String> {
        let (space, address) = self.resolve(access, address);
        if self.shared.launch.stop_at_races && space != AddressSpace::Private {
            self.bytes_at(access, (space, address), size, writing)?;
            self.shared.races.note(space, address, size, writing)?;
        }
        self.bytes_at(access, (space, address), size, writing)
    }

    fn resolve(&self, access: Access, address: &[Operand]) -> (AddressSpace, u64) {
        let (ty, first) = (address[0].0, address[0].1[0]);
        let (space, address) = match (access.surface, ty.address_space()) {
            (Surface::Pointer, Some(AddressSpace::Generic) | None) => untag(first),
            (Surface::Pointer, Some(space)) => (space, first),
            (Surface::Flat, _) => (AddressSpace::Global, first | address[1].1[0] << 32),
            (Surface::Buffer(parameter), _) => (AddressSpace::Global, self.shared.surface_start(parameter) + first),
            (Surface::Local, _) => (AddressSpace::Local, BIAS + first),
            (Surface::Private, _) => (AddressSpace::Private, BIAS + first),
        };
        (if space != AddressSpace::Local && is_on_stack(address) { AddressSpace::Private } else { space }, address)
    }

    fn bytes_at(
        &mut self,
        access: Access,
        (space, address): (AddressSpace, u64),
        size: u64,
        writing: bool,
    ) -> Result<&mut [u8], String> {
        let region = match space {
            AddressSpace::Local => &mut self.shared.local,
            AddressSpace::Private => &mut *self.private,
            _ => &mut self.shared.global,
        };
        let bytes = region.bytes(address, size, writing)?;
        if !address.is_multiple_of(access.align().into()) {
            return Err(format!(
                "the address {address:#x} is not a multiple of {}, as the access promises",
                access.align()
            ));
        }
        Ok(bytes)
    }
}

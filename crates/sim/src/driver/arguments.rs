//! Filling the cross-thread payload and the binding table from a launch's arguments.

use xebec_isa::Target;
use xebec_zebin::{AddressMode, AddressSpace, ArgumentType, Kernel, PayloadArgument};

use super::{Dispatch, PRINTF_ADDRESS, PRIVATE_ADDRESS, images};
use crate::fault::{Fault, FaultKind, invalid_binary, invalid_launch};
use crate::image::{Image, Sampler};
use crate::launch::{Argument, Launch};
use crate::memory::Buffer;

pub(super) fn bind(dispatch: &mut Dispatch, target: &Target, kernel: &Kernel, launch: &Launch) -> Result<(), Fault> {
    let (expected, given) = (kernel.parameter_count(), launch.arguments.len());
    // Without `argument_info`, a binary does not mention trailing parameters that its code does not use.
    if given < expected || (given > expected && !kernel.argument_info.is_empty()) {
        return Err(invalid_launch(format!("the kernel takes {expected} arguments, but {given} were given")));
    }
    let arguments = Arguments { kernel, values: &launch.arguments };
    arguments.check_value_sizes()?;
    let local_offsets = arguments.place_local_memory(dispatch, target, launch.options.local_padding)?;
    dispatch.cross_thread = vec![0; kernel.cross_thread_size() as usize];
    for (position, slot) in kernel.payload_arguments.iter().enumerate() {
        // The driver keeps one offset for each implicit argument. IGC lists `local_size` twice, and reads the last.
        let later = &kernel.payload_arguments[position + 1..];
        if slot.arg_index.is_none() && later.iter().any(|other| other.arg_type == slot.arg_type) {
            continue;
        }
        let dwords = |values: [u32; 3]| values.into_iter().flat_map(u32::to_le_bytes).collect();
        let qword = |value: u64| value.to_le_bytes().to_vec();
        let address = || Ok::<_, Fault>(arguments.buffer(parameter_of(slot)?)?.map_or(0, Buffer::address));
        let bytes = match (slot.arg_type, slot.addrspace, slot.addrmode) {
            (ArgumentType::GlobalIdOffset, ..) => dwords(launch.global_offset),
            (ArgumentType::GlobalSize, ..) => dwords(launch.global_size),
            (ArgumentType::LocalSize, ..) => dwords(dispatch.local_size),
            (ArgumentType::EnqueuedLocalSize, ..) => dwords(dispatch.enqueued_local_size),
            (ArgumentType::GroupCount, ..) => dwords(dispatch.group_count),
            (ArgumentType::WorkDimensions, ..) => qword(launch.dimensions.into()),
            (ArgumentType::PrivateBaseStateless, ..) if dispatch.private_size == 0 => qword(0),
            (ArgumentType::PrivateBaseStateless, ..) => qword(PRIVATE_ADDRESS),
            (ArgumentType::PrintfBuffer, ..) => qword(PRINTF_ADDRESS),
            (ArgumentType::ByValue, ..) => arguments.piece_of_value(slot)?.to_vec(),
            (ArgumentType::ByPointer, _, Some(AddressMode::Bindless)) => {
                return Err(Fault::new(FaultKind::Unsupported, "bindless addressing"));
            }
            (ArgumentType::ByPointer, Some(AddressSpace::Image), _) => arguments.image(slot).map(|_| Vec::new())?,
            (ArgumentType::ByPointer, Some(AddressSpace::Sampler), _) => {
                let index = slot.sampler_index.ok_or_else(|| invalid_binary("a sampler has no `sampler_index`"))?;
                dispatch.samplers.push((index, *arguments.sampler(slot)?));
                Vec::new()
            }
            (ArgumentType::ByPointer, _, Some(AddressMode::SharedLocal)) => qword(local_offsets[parameter_of(slot)?]),
            (ArgumentType::ByPointer, _, Some(AddressMode::Stateful)) => address().map(|_| Vec::new())?,
            (ArgumentType::ByPointer | ArgumentType::BufferAddress, ..) => qword(address()?),
            // A surface starts at its buffer's first byte, even a sub-buffer's (NEO, `Kernel::setArgBuffer`).
            (ArgumentType::BufferOffset, ..) => qword(0),
            (other, ..) => match (images::image_property(other), images::sampler_property(other)) {
                (Some(property), _) => qword(property(arguments.image(slot)?).into()),
                (_, Some(property)) => qword(property(arguments.sampler(slot)?).into()),
                _ => return Err(Fault::new(FaultKind::Unsupported, format!("the payload argument `{other}`"))),
            },
        };
        let size = bytes.len().min(slot.size as usize);
        dispatch.cross_thread[slot.offset as usize..][..size].copy_from_slice(&bytes[..size]);
        dispatch.has_printf |= slot.arg_type == ArgumentType::PrintfBuffer;
    }
    for binding in &kernel.binding_table_indices {
        // IGC also lists a binding for a parameter that the code reaches only by address, or not at all.
        match launch.arguments.get(binding.arg_index as usize) {
            Some(Argument::Buffer(buffer)) => dispatch.bindings.push((binding.bti_value, Some(*buffer))),
            Some(Argument::Null) => dispatch.bindings.push((binding.bti_value, None)),
            Some(Argument::Image(image)) if image.problem().is_none() => {
                dispatch.images.push((binding.bti_value, *image))
            }
            _ => {}
        }
    }
    for inline in &kernel.inline_samplers {
        let sampler = Sampler { normalized: inline.normalized, addressing: inline.addrmode, filter: inline.filtermode };
        dispatch.samplers.push((inline.sampler_index, sampler));
    }
    Ok(())
}

fn parameter_of(slot: &PayloadArgument) -> Result<usize, Fault> {
    let index = slot.arg_index.map(|index| index as usize);
    index.ok_or_else(|| invalid_binary(format!("a payload argument `{}` names no parameter", slot.arg_type)))
}

struct Arguments<'a> {
    kernel: &'a Kernel,
    values: &'a [Argument],
}

impl Arguments<'_> {
    fn describe(&self, index: usize) -> String {
        match self.kernel.argument_info.iter().find(|info| info.index as usize == index && !info.name.is_empty()) {
            Some(info) => format!("argument {index} (`{} {}`)", info.type_and_size().0, info.name),
            None => format!("argument {index}"),
        }
    }

    fn mismatch(&self, index: usize, expected: &str) -> Fault {
        let given = match &self.values[index] {
            Argument::Buffer(_) => "a buffer".to_owned(),
            Argument::Null => "a null pointer".to_owned(),
            Argument::Image(_) => "an image".to_owned(),
            Argument::Sampler(_) => "a sampler".to_owned(),
            Argument::Local(_) => "local memory".to_owned(),
            Argument::Value(bytes) => format!("a value of {} bytes", bytes.len()),
        };
        invalid_launch(format!("{} must be {expected}, not {given}", self.describe(index)))
    }

    fn buffer(&self, index: usize) -> Result<Option<Buffer>, Fault> {
        match self.values[index] {
            Argument::Buffer(buffer) => Ok(Some(buffer)),
            Argument::Null => Ok(None),
            _ => Err(self.mismatch(index, "a buffer")),
        }
    }

    fn image(&self, slot: &PayloadArgument) -> Result<&Image, Fault> {
        let index = parameter_of(slot)?;
        let Argument::Image(image) = &self.values[index] else { return Err(self.mismatch(index, "an image")) };
        images::misfit(image, slot)
            .map_or(Ok(image), |why| Err(invalid_launch(format!("{} {why}", self.describe(index)))))
    }

    fn sampler(&self, slot: &PayloadArgument) -> Result<&Sampler, Fault> {
        let index = parameter_of(slot)?;
        let Argument::Sampler(sampler) = &self.values[index] else { return Err(self.mismatch(index, "a sampler")) };
        Ok(sampler)
    }

    fn check_value_sizes(&self) -> Result<(), Fault> {
        for info in self.kernel.argument_info.iter().filter(|info| info.address_qualifier == "__private") {
            if let (Argument::Value(bytes), Some(size)) = (&self.values[info.index as usize], info.type_and_size().1)
                && bytes.len() != size as usize
                && size > 0
            {
                return Err(self.mismatch(info.index as usize, &format!("a value of {size} bytes")));
            }
        }
        Ok(())
    }

    fn piece_of_value(&self, slot: &PayloadArgument) -> Result<&[u8], Fault> {
        let index = parameter_of(slot)?;
        // Where a piece does not say where it starts, the driver takes pieces one after the other.
        let earlier = self.kernel.payload_arguments.iter().take_while(|other| !std::ptr::eq(*other, slot));
        let pieces = earlier.filter(|other| other.arg_type == slot.arg_type && other.arg_index == slot.arg_index);
        let start = slot.source_offset.map_or_else(|| pieces.map(|piece| piece.size as usize).sum(), |at| at as usize);
        let end = start + slot.size as usize;
        // IGC gives even a `char` a slot of 4 bytes.
        match &self.values[index] {
            Argument::Value(bytes) if start < bytes.len() && end <= bytes.len().next_multiple_of(4) => {
                Ok(&bytes[start..end.min(bytes.len())])
            }
            Argument::Value(_) => Err(self.mismatch(index, &format!("a value of at least {end} bytes"))),
            _ => Err(self.mismatch(index, "a value")),
        }
    }

    /// Each local pointer's offset. They count from 0, and the code adds the size of its own local variables
    /// (NEO, `Kernel::setArgLocal`).
    fn place_local_memory(&self, dispatch: &mut Dispatch, target: &Target, padding: u16) -> Result<Vec<u64>, Fault> {
        let mut offsets = vec![0; self.values.len()];
        let mut slots: Vec<&PayloadArgument> = self.kernel.payload_arguments.iter().collect();
        slots.retain(|slot| slot.addrmode == Some(AddressMode::SharedLocal));
        slots.sort_by_key(|slot| slot.arg_index);
        let mut end = 0u64;
        for slot in slots {
            let index = parameter_of(slot)?;
            let Argument::Local(size) = self.values[index] else { return Err(self.mismatch(index, "local memory")) };
            offsets[index] = end.next_multiple_of(slot.slm_alignment.unwrap_or(16).max(1).into());
            end = offsets[index] + u64::from(size);
        }
        let (total, most) = (end + u64::from(self.kernel.execution_env.slm_size), target.local_memory_bytes);
        if total > most.into() {
            return Err(invalid_launch(format!("a work-group needs {total} bytes of local memory, and has {most}")));
        }
        dispatch.local_memory_size = if total == 0 { 0 } else { most.min(total as u32 + u32::from(padding)) };
        Ok(offsets)
    }
}

//! Symbols and relocations, by the rules of NEO's `linker.cpp` and `external_functions.cpp`.

use rustc_hash::FxHashMap;
use xebec_zebin::{IMPLICIT_ARGUMENTS_SYMBOL, Kernel, Program, Relocation, RelocationKind, Section, Symbol};

use super::implicit;
use crate::code::SHARED_CODE;
use crate::fault::{Fault, FaultKind, invalid_binary};
use crate::memory::Buffer;

pub(super) struct Linker<'a> {
    binary: &'a Program,
    /// Constants, variables and strings.
    data: [Buffer; 3],
    /// A global symbol hides a local one.
    symbols: FxHashMap<&'a str, &'a Symbol>,
    /// The kernel whose section holds the functions that have global symbols.
    pub exporter: Option<&'a Kernel>,
    /// The barriers that each function in `.ze_info` declares.
    barriers: FxHashMap<&'a str, u32>,
    /// The functions that each one's relocations name.
    references: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Linker<'a> {
    pub fn new(binary: &'a Program, data: [Buffer; 3]) -> Result<Self, Fault> {
        let with_binding = |global| binary.symbols.iter().filter(move |symbol| symbol.global == global);
        let symbols = with_binding(false).chain(with_binding(true)).map(|symbol| (&*symbol.name, symbol)).collect();
        let mut sections = with_binding(true).filter_map(|symbol| match symbol.section {
            Section::Text(index) => Some(index),
            _ => None,
        });
        let first = sections.next();
        if sections.any(|other| Some(other) != first) {
            return Err(invalid_binary("functions with global symbols lie in more than one section"));
        }
        let mut references = FxHashMap::<_, Vec<_>>::default();
        for (user, used) in binary.function_references() {
            references.entry(user).or_default().push(used);
        }
        let barriers = binary.functions.iter().map(|each| (&*each.name, each.execution_env.barrier_count)).collect();
        let exporter = first.and_then(|index| binary.kernels.get(index));
        Ok(Linker { binary, data, symbols, exporter, barriers, references })
    }

    /// In data the driver adds an address to what is there.
    pub fn link_data(&self, bytes: &mut [u8], relocations: &[Relocation]) -> Result<(), Fault> {
        relocations.iter().try_for_each(|relocation| patch(bytes, relocation, self.value(relocation, None)?, true))
    }

    /// The kernel's code with its relocations applied. In code the driver overwrites what is there.
    pub fn link_code(&self, kernel: &Kernel) -> Result<Vec<u8>, Fault> {
        let mut code = kernel.code.clone();
        for relocation in &kernel.relocations {
            if relocation.symbol != IMPLICIT_ARGUMENTS_SYMBOL {
                patch(&mut code, relocation, self.value(relocation, Some(kernel))?, false)?;
            } else if kernel.execution_env.has_stack_calls {
                patch(&mut code, relocation, implicit::RECORD_BYTES.into(), false)?;
            }
        }
        Ok(code)
    }

    /// A kernel is given the barriers of the functions that relocations in code lead to, but not those in data.
    pub fn barrier_count(&self, kernel: &'a Kernel) -> u32 {
        let mut most = kernel.execution_env.barrier_count;
        let mut reached = rustc_hash::FxHashSet::default();
        let mut pending: Vec<&str> = kernel.relocations.iter().map(|relocation| &*relocation.symbol).collect();
        while let Some(name) = pending.pop() {
            if reached.insert(name) {
                most = most.max(self.barriers.get(name).copied().unwrap_or(0));
                pending.extend(self.references.get(name).into_iter().flatten());
            }
        }
        most
    }

    fn value(&self, relocation: &Relocation, within: Option<&Kernel>) -> Result<u64, Fault> {
        if relocation.kind == RelocationKind::PerThreadPayloadOffset {
            return Err(Fault::new(FaultKind::Unsupported, "a relocation for the per-thread payload's offset"));
        }
        let address = self.address_of(&relocation.symbol, within)?.wrapping_add_signed(relocation.addend);
        Ok(if relocation.kind == RelocationKind::AddressHigh { address >> 32 } else { address })
    }

    fn address_of(&self, name: &str, within: Option<&Kernel>) -> Result<u64, Fault> {
        let symbol =
            self.symbols.get(name).ok_or_else(|| invalid_binary(format!("the symbol `{name}` is not defined")))?;
        let [constants, globals, strings] = self.data.map(Buffer::address);
        let is_own_kernel = |index: usize| {
            [within, self.binary.kernels.get(index)].iter().all(|kernel| kernel.is_some_and(|found| found.name == name))
        };
        let base = match symbol.section {
            Section::Constants => constants,
            Section::Globals => globals,
            Section::Strings => strings,
            Section::Text(_) if symbol.global => SHARED_CODE.into(),
            Section::Text(index) if is_own_kernel(index) => {
                if self.exporter.is_some_and(|exporter| exporter.name == name) { SHARED_CODE.into() } else { 0 }
            }
            Section::Text(_) => {
                return Err(invalid_binary(format!("a relocation names `{name}`, which is not global")));
            }
        };
        Ok(base.wrapping_add(symbol.offset))
    }
}

fn patch(bytes: &mut [u8], relocation: &Relocation, value: u64, adds: bool) -> Result<(), Fault> {
    let size = relocation.kind.size() as usize;
    let Some(field) = bytes.get_mut(relocation.offset as usize..).and_then(|rest| rest.get_mut(..size)) else {
        return Err(invalid_binary(format!("a relocation for `{}` lies outside its section", relocation.symbol)));
    };
    let mut old = [0; 8];
    if adds {
        old[..size].copy_from_slice(field);
    }
    field.copy_from_slice(&u64::from_le_bytes(old).wrapping_add(value).to_le_bytes()[..size]);
    Ok(())
}

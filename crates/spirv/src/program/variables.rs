//! A program's variables and their initial values.

use xebec_ir::link::Symbol;
use xebec_ir::{AddressSpace, FunctionPointer, Global, GlobalId, Linkage, Relocation};
use xebec_llvm::common::is_packed;

use super::Program;
use crate::constants::{Constant, Content};
use crate::error::{Result, ensure};
use crate::scan::{Entity, Variable};
use crate::types::member;

impl<'a> Program<'a> {
    pub fn variable(&self, id: u32) -> Result<Variable<'a>> {
        match self.declarations.entities.get(id) {
            Some(Entity::Variable(variable)) => Ok(*variable),
            _ => Err(self.declarations.not_a("a variable", id)),
        }
    }

    pub fn global(&mut self, id: u32) -> Result<GlobalId> {
        if let Some(&global) = self.globals.get(&id) {
            return Ok(global);
        }
        let (declarations, variable) = (self.declarations, self.variable(id)?);
        let decorations = declarations.decorations(id);
        ensure!(decorations.built_in.is_none(), "the address of a built-in variable is not a constant");
        let layout = self.module.aggregates.layout(declarations.value_type(declarations.pointee(variable.type_id)?)?);
        let import = self.import(id, "variable", decorations.linkage != Linkage::Imported)?;
        let global = Global {
            function_pointers: Vec::new(),
            linkage: if import.is_some() { Linkage::Imported } else { decorations.linkage },
            name: self.symbol(id, "variable"),
            space: variable.space,
            size: layout.size,
            align: layout.align.max(declarations.alignment(decorations)?),
            constant: variable.space == AddressSpace::Constant
                || decorations.constant && variable.space != AddressSpace::Local,
            bytes: Vec::new(),
            relocations: Vec::new(),
        };
        let global = self.module.globals.push(global);
        self.globals.insert(id, global);
        match import {
            Some(name) => self.imports.push((name, Symbol::Variable(global))),
            None => self.pending_globals.push((global, variable)),
        }
        Ok(global)
    }

    pub(super) fn initialize(&mut self, global: GlobalId, variable: Variable) -> Result<()> {
        let declarations = self.declarations;
        let Some(initializer) = variable.initializer else { return Ok(()) };
        let constant = declarations.constant(initializer)?;
        let ty = declarations.ty(declarations.pointee(variable.type_id)?)?.ir;
        ensure!(constant.ty == ty, "the initial value is {}, not {}", constant.ty, ty);
        if variable.space == AddressSpace::Local {
            let undefined = matches!(constant.content, Content::Undefined);
            ensure!(undefined, "initial values for local memory are not supported");
        }

        self.write(global, 0, &constant)
    }

    fn write(&mut self, global: GlobalId, offset: u64, constant: &Constant) -> Result<()> {
        match constant.content {
            Content::Bits(0) | Content::Undefined => {}
            Content::Bits(bits) => {
                let size = self.module.aggregates.layout(constant.ty).size as usize;
                let bytes = &mut self.module.globals[global].bytes;
                self.declarations.budget.initialize(bytes, offset, &bits.to_le_bytes()[..size])?;
            }
            Content::Members(ref members) => {
                ensure!(!is_packed(constant.ty), "an initial value of {} is not supported", constant.ty);
                self.declarations.budget.spend(members.len())?;
                for (index, part) in (0..).zip(members.iter()) {
                    self.write(global, offset + member(constant.ty, index, &self.module.aggregates)?.1, part)?;
                }
            }
            Content::Function(id) => {
                let target = self.function(id)?;
                self.module.globals[global].function_pointers.push(FunctionPointer { offset, target });
            }
            Content::Address { variable, offset: addend } => {
                let target = self.global(variable)?;
                let local = self.module.globals[target].space == AddressSpace::Local;
                ensure!(!local, "an initial value cannot point into local memory");
                self.module.globals[global].relocations.push(Relocation { offset, target, addend: addend as i64 });
            }
        }
        Ok(())
    }
}

//! The signatures of calls through pointers.

use rustc_hash::FxHashMap;

use crate::{AddressSpace, Calling, Function, FunctionId, Module, Parameter, Type};

/// What a call states of an argument: its type, its `byval` size, alignment and type, and its `sret` type.
type Passing = (Type, Option<(u32, u32, Option<Type>)>, Option<Type>);

/// Gives a module one [prototype](Calling::Prototype) for each signature.
#[derive(Debug, Default)]
pub struct Prototypes(FxHashMap<(Vec<Passing>, Type), FunctionId>);

impl Prototypes {
    /// The prototype for these parameters, which do not include the pointer. Their names and promises are dropped.
    pub fn get(&mut self, module: &mut Module, parameters: &[Parameter], result: Type) -> FunctionId {
        let passing =
            |each: &Parameter| (each.ty, each.by_value.map(|bytes| (bytes.size, bytes.align, bytes.ty)), each.returned);
        let number = self.0.len();
        *self.0.entry((parameters.iter().map(passing).collect(), result)).or_insert_with(|| {
            let plain = |each: &Parameter| Parameter {
                by_value: each.by_value,
                returned: each.returned,
                ..Parameter::new(each.ty)
            };
            let target = Parameter::new(Type::pointer(AddressSpace::Private));
            let parameters = parameters.iter().map(plain).chain([target]).collect();
            let mut prototype = Function::new(format!("prototype.{number}"), parameters, result);
            prototype.attributes.calling = Calling::Prototype;
            module.functions.push(prototype)
        })
    }
}

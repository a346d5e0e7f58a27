//! Reads several inputs as one program.
//!
//! Each input is first only outlined, which tells who defines each name. Then each reads what its own kernels reach, and
//! a queue passes every import that is met to the input that defines it. So what no kernel reaches is never decoded.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use xebec_ir::link::{Import, Part, Symbol};
use xebec_ir::{Linkage, Module};

use crate::input::relax;
use crate::{Error, Format, Input, Options, Reach, read};

/// Reads the kernels of all inputs, and what they reach. With several inputs, an error names those at fault.
pub fn read_linked(inputs: &[Input], options: &Options, log: &mut String) -> Result<Module, Error> {
    match *inputs {
        [] => return Err(Error::input("there is no input")),
        [input] => return read(input, options, Reach::Kernels, log),
        _ => {}
    }
    let name = |index: usize| {
        inputs[index].path.map_or_else(|| format!("input {}", index + 1), |path| path.display().to_string())
    };
    let names: Vec<String> = (0..inputs.len()).map(name).collect();
    let contents = for_each(&names, |index| Contents::new(inputs[index], options, log))?;
    let outlines = for_each(&names, |index| contents[index].outline(options))?;
    for &(id, _) in &options.spirv.specializations {
        if !outlines.iter().any(|outline| matches!(outline, Outline::Spirv(module) if module.has_specialization(id))) {
            return Err(Error::input(format!("no input has a specialisation constant with the id {id}")));
        }
    }
    let owners = &choose_definitions(&outlines, &names)?;
    let elsewhere: Vec<_> = (0..inputs.len())
        .map(|index| move |name: &str| owners.get(name).is_some_and(|owner| owner.0 != index))
        .collect();
    let mut units = for_each(&names, |index| outlines[index].start(&elsewhere[index]))?;

    let mut imports: Vec<Vec<Import>> = inputs.iter().map(|_| Vec::new()).collect();
    let mut queue: VecDeque<usize> = (0..inputs.len()).collect();
    while let Some(index) = queue.pop_front() {
        for (name, declaration) in units[index].take_imports() {
            let (part, _) = owners[&name];
            let definition = units[part].export(&name).map_err(|error| in_file(&names[part], error))?;
            imports[index].push(Import { name, declaration, part, definition });
            queue.push_back(part);
        }
    }
    let parts = names.into_iter().zip(units).zip(imports);
    let parts = parts.map(|((name, unit), imports)| Part { name, module: unit.finish(), imports });
    let mut module = xebec_ir::link::link(parts.collect()).map_err(Error::input)?;
    relax(&mut module, options.fast_math);
    Ok(module)
}

fn for_each<T>(names: &[String], mut work: impl FnMut(usize) -> Result<T, Error>) -> Result<Vec<T>, Error> {
    names.iter().enumerate().map(|(index, name)| work(index).map_err(|error| in_file(name, error))).collect()
}

fn in_file(name: &str, error: Error) -> Error {
    Error { message: format!("{name}: {error}"), ..error }
}

/// For each exported name, the input whose definition counts: the one that is not `Once`, or else the first.
fn choose_definitions(outlines: &[Outline], names: &[String]) -> Result<HashMap<String, (usize, Linkage)>, Error> {
    let mut owners = HashMap::new();
    for (index, outline) in outlines.iter().enumerate() {
        for (name, linkage) in outline.exports() {
            match (owners.get(&name), linkage) {
                (Some(_), Linkage::Once) => {}
                (Some(&(first, Linkage::External)), _) => {
                    let (first, second): (&String, _) = (&names[first], &names[index]);
                    return Err(Error::input(format!("`{name}` is defined twice: in {first} and in {second}")));
                }
                _ => drop(owners.insert(name, (index, linkage))),
            }
        }
    }
    Ok(owners)
}

/// The input that some LLVM text came from.
#[derive(Clone, Copy)]
struct Origin<'a>(Input<'a>, Format, &'a Options);

impl Origin<'_> {
    fn error(self, error: xebec_llvm::Error) -> Error {
        self.0.llvm_error(self.1, self.2, error)
    }
}

/// An input in the form that its reader takes. An [`Outline`] borrows from it, and a [`Unit`] from that.
enum Contents<'a> {
    Spirv(xebec_spirv::Words<'a>),
    Llvm(Cow<'a, str>, Origin<'a>),
}

enum Outline<'a> {
    Spirv(Box<xebec_spirv::Outlined<'a>>),
    Llvm(Box<xebec_llvm::Outlined<'a>>, Origin<'a>),
}

enum Unit<'a> {
    Spirv(xebec_spirv::Unit<'a>),
    Llvm(xebec_llvm::Unit<'a>, Origin<'a>),
}

impl<'a> Contents<'a> {
    fn new(input: Input<'a>, options: &'a Options, log: &mut String) -> Result<Self, Error> {
        Ok(match input.source_format()? {
            Format::Spirv => Self::Spirv(xebec_spirv::Words::new(input.bytes).map_err(Error::input)?),
            format => Self::Llvm(input.llvm_text(format, options, log)?, Origin(input, format, options)),
        })
    }

    fn outline(&'a self, options: &'a Options) -> Result<Outline<'a>, Error> {
        Ok(match *self {
            Self::Spirv(ref words) => {
                Outline::Spirv(xebec_spirv::Outlined::new(words, &options.spirv).map_err(Error::input)?.into())
            }
            Self::Llvm(ref text, origin) => {
                Outline::Llvm(xebec_llvm::Outlined::new(text).map_err(|error| origin.error(error))?.into(), origin)
            }
        })
    }
}

impl<'a> Outline<'a> {
    fn exports(&self) -> Vec<(String, Linkage)> {
        match self {
            Self::Spirv(module) => module.exports(),
            Self::Llvm(text, _) => text.exports(),
        }
    }

    fn start(&'a self, elsewhere: &'a dyn Fn(&str) -> bool) -> Result<Unit<'a>, Error> {
        Ok(match *self {
            Self::Spirv(ref module) => Unit::Spirv(xebec_spirv::Unit::new(module, elsewhere).map_err(Error::input)?),
            Self::Llvm(ref text, origin) => {
                Unit::Llvm(xebec_llvm::Unit::new(text, elsewhere).map_err(|error| origin.error(error))?, origin)
            }
        })
    }
}

impl Unit<'_> {
    fn export(&mut self, name: &str) -> Result<Symbol, Error> {
        match self {
            Self::Spirv(unit) => unit.export(name).map_err(Error::input),
            Self::Llvm(unit, origin) => unit.export(name).map_err(|error| origin.error(error)),
        }
    }

    fn take_imports(&mut self) -> Vec<(String, Symbol)> {
        match self {
            Self::Spirv(unit) => unit.take_imports(),
            Self::Llvm(unit, _) => unit.take_imports(),
        }
    }

    fn finish(self) -> Module {
        match self {
            Self::Spirv(unit) => unit.finish(),
            Self::Llvm(unit, _) => unit.finish(),
        }
    }
}

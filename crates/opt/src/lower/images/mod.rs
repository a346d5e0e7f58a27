//! Turns operations on the handles of images into accesses that name a kernel's parameters.
//!
//! A message has its image and its sampler in its descriptor. So each handle is traced through phis and selects, and
//! where it may stand for several, a branch tries each. For that, a parameter's handle becomes a constant of its own.

mod blocks;
mod pixels;

use rustc_hash::{FxHashMap, FxHashSet};
use xebec_ir::{
    Builder, Cast, Contents, Function, Handle, ImageOp, Inlining, IntPredicate, Module, Op, Position, Refusal, Rewrite,
    Sampler, SamplerState, Type, Value,
};

use self::pixels::Image;
use crate::analysis::calls::{CallGraph, reached};
use crate::pass::Pass;

pub const PASS: Pass = Pass {
    name: "lower-images",
    summary: "Finds the parameter or constant behind each image and sampler, and makes the hardware's accesses",
    run: |unit, optimizer| lower(&mut unit.function, optimizer.settings.capabilities.buffer_surfaces as usize),
};

/// The most phis, selects and origins that are looked at for one handle.
const MAX_TRACED: usize = 1024;
/// A parameter's handle is a multiple of this, which no constant sampler is.
const HANDLE_STEP: u64 = 1 << 8;

fn uses_images(function: &Function) -> bool {
    super::has(function, Contents::IMAGE, |instruction| matches!(instruction.op, Op::Image(_)))
}

/// Has every function inlined that uses an image, or leads to one that does.
pub fn inline_users(module: &mut Module) {
    if module.kernels().flat_map(|(_, kernel)| &kernel.parameters).all(|parameter| parameter.handle.is_none()) {
        return;
    }
    let users = module.functions.ids().filter(|&id| uses_images(&module.functions[id]));
    let leads_to_one = reached(&CallGraph::new(module).callers(), users);
    for (id, &leads) in leads_to_one.iter() {
        if leads && module.functions[id].kernel.is_none() {
            module.functions[id].inlining = Inlining::Always;
        }
    }
}

/// How many entries of the binding table a kernel's images take. The driver needs one for each, used or not.
pub fn image_count(function: &Function) -> usize {
    function.parameters.iter().filter(|parameter| matches!(parameter.handle, Some(Handle::Image(..)))).count()
}

fn lower(function: &mut Function, surfaces: usize) -> Result<(), Refusal> {
    if image_count(function) > surfaces {
        return Err(Refusal::new(function, Position::default(), format!("it takes more than {surfaces} images")));
    }
    if uses_images(function) {
        let mut origins = Origins::default();
        function.rewrite(|builder, value| match builder.function[value].op {
            Op::Image(op) => lower_operation(builder, value, op, &mut origins)
                .map_err(|reason| Refusal::new(builder.function, builder.position, reason)),
            _ => Ok(Rewrite::Keep),
        })?;
    }
    let mut constants = Vec::new();
    for index in 0..function.parameters.len() {
        if let Some(handle) = function.parameters[index].handle.filter(|_| function.kernel.is_some()) {
            constants
                .push((function.parameter(index), function.constant(handle.ty(), HANDLE_STEP * (index as u64 + 1))));
        }
    }
    super::substitute(function, &constants);
    Ok(())
}

fn lower_operation(builder: &mut Builder, value: Value, op: ImageOp, origins: &mut Origins) -> Result<Rewrite, String> {
    if builder.function.kernel.is_none() {
        return Err("an image cannot be used in a function that is recursive, has an address or is not inlined".into());
    }
    let (ty, operands) = (builder.ty(value), builder.function[value].operands.clone());
    let images = origins.of(builder.function, operands[0], image_of).ok_or(
        "an image must be a kernel parameter or a choice between such, and cannot come from memory or from a call",
    )?;
    let result = for_each_origin(builder, operands[0], &images, ty, |builder, image| match op {
        ImageOp::Query(property) => Ok(builder.push(Op::Property(image.parameter, property), ty, &[])),
        ImageOp::Read => image.read(builder, operands[1], ty),
        ImageOp::Write => image.write(builder, operands[1], operands[2]),
        ImageOp::ReadBlock => image.read_block(builder, operands[1], ty),
        ImageOp::WriteBlock => image.write_block(builder, operands[1], operands[2]),
        ImageOp::Sample => {
            let samplers = origins.of(builder.function, operands[1], sampler_of).ok_or(
                "a sampler must be a kernel parameter, a valid constant or a choice between such, and cannot come from \
                 memory or from a call",
            )?;
            let sample = |builder: &mut Builder, sampler| image.sample(builder, sampler, operands[2], ty);
            for_each_origin(builder, operands[1], &samplers, ty, sample)
        }
    })?;
    Ok(if ty == Type::Void { Rewrite::Remove } else { Rewrite::Replace(result) })
}

fn image_of(function: &Function, origin: Value) -> Option<Image> {
    let Op::Parameter(index) = function[origin].op else { return None };
    let Handle::Image(shape, access) = function.parameters[index as usize].handle? else { return None };
    Some(Image { parameter: index as u16, shape, access })
}

fn sampler_of(function: &Function, origin: Value) -> Option<Sampler> {
    match function[origin].op {
        Op::Parameter(index) => function.parameters[index as usize].handle.map(|_| Sampler::Parameter(index as u16)),
        Op::Constant(bits) => SamplerState::from_bits(bits).map(Sampler::Constant),
        _ => None,
    }
}

/// The values that each handle may be a copy of.
#[derive(Default)]
struct Origins(FxHashMap<Value, Vec<Value>>);

impl Origins {
    /// Each origin with what `identify` makes of it, if there are some and it knows them all.
    fn of<T>(
        &mut self,
        function: &mut Function,
        handle: Value,
        identify: fn(&Function, Value) -> Option<T>,
    ) -> Option<Vec<(Value, T)>> {
        let origins = self.0.entry(handle).or_insert_with(|| trace(function, handle));
        let identified = origins.iter().map(|&origin| Some((origin, identify(function, origin)?)));
        identified.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
    }
}

/// Gives nothing if the search passes its bound.
fn trace(function: &mut Function, handle: Value) -> Vec<Value> {
    let (mut seen, mut pending, mut origins) = (FxHashSet::default(), vec![handle], Vec::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if seen.len() > MAX_TRACED {
            return Vec::new();
        }
        match (function[value].op, &function[value].operands[..]) {
            (Op::Phi, sources) | (Op::Select, [_, sources @ ..]) => pending.extend(sources),
            (Op::Cast(Cast::IntToPointer), &[number]) if let Some(bits) = function.constant_bits(number) => {
                pending.push(function.constant(function.ty(value), bits));
            }
            (Op::Undefined, _) => {}
            _ => origins.push(value),
        }
    }
    origins
}

/// Builds what `build` gives for the origin that the handle has when the code runs.
fn for_each_origin<T: Copy>(
    builder: &mut Builder,
    handle: Value,
    origins: &[(Value, T)],
    ty: Type,
    mut build: impl FnMut(&mut Builder, T) -> Result<Value, String>,
) -> Result<Value, String> {
    let test = |builder: &mut Builder, index: usize| builder.compare(IntPredicate::Eq, handle, origins[index].0);
    cases(builder, origins.len(), ty, test, |builder, index| build(builder, origins[index].1))
}

/// Runs the first of so many cases whose test holds. The last has no test.
fn cases(
    builder: &mut Builder,
    count: usize,
    ty: Type,
    test: impl Fn(&mut Builder, usize) -> Value,
    mut build: impl FnMut(&mut Builder, usize) -> Result<Value, String>,
) -> Result<Value, String> {
    if count == 1 {
        return build(builder, 0);
    }
    let (join, mut results) = (builder.function.add_block(), Vec::new());
    for index in 0..count {
        let mut next = join;
        if index + 1 < count {
            let (holds, case) = (test(builder, index), builder.function.add_block());
            next = builder.function.add_block();
            builder.branch(holds, case, next);
            builder.block = case;
        }
        results.push(build(builder, index)?);
        builder.jump(join);
        builder.block = next;
    }
    Ok(if ty == Type::Void { results[0] } else { builder.push(Op::Phi, ty, &results) })
}

//! Asks of every width and register file what the choice among them asked only of some.

use xebec_ir::{self as ir, Module};
use xebec_isa::Target;
use xebec_opt::LoweredKernel;

use super::{Basis, Obstacle, Trial};
use crate::calls::{
    INDIRECT_WIDTH, calls_by_pointer, file_beside_callees, file_beside_calls, passes_in_registers, widest_with_calls,
};
use crate::frame::Frame;
use crate::registers::Geometry;
use crate::width::{self, Room, Widths};
use crate::{Options, RegisterMode};

impl Trial {
    /// The figures of the selected code.
    pub(crate) fn measured(geometry: &Geometry, uniforms: u32, demand: u32) -> Self {
        let basis = Basis::Code { uniforms, frame: geometry.frame.registers(geometry.simd, geometry.target) };
        let Geometry { register_count, simd, .. } = *geometry;
        Self { register_count, simd, demand, budget: geometry.budget(uniforms), basis, obstacle: None }
    }
}

/// For a kernel without calls, which [`Widths::choose`] judges by its selected code.
#[cold]
pub fn of_kernel(kernel: &ir::Function, widths: &Widths) -> Vec<Trial> {
    let Widths { target, options, demand, payload, .. } = *widths;
    let trial = |(register_count, simd): (u32, u8)| {
        let room = Room { register_count, widths: &[simd] };
        let (geometry, uniforms) = widths.measure(widths.at(room, simd, payload.frame));
        let trial = Trial::measured(&geometry, uniforms, demand);
        let is_refused = demand <= trial.budget && widths.widest(room, payload.frame, demand).is_none();
        let own = if !target.loads_own_payload && geometry.shortfall() > 0 {
            Some(Obstacle::Parameters)
        } else {
            is_refused.then_some(Obstacle::PrivateVariables)
        };
        Trial { obstacle: obstacle(kernel, register_count, simd, own, target, options), ..trial }
    };
    candidates(target).map(trial).collect()
}

/// For a kernel with calls or a stack, which is judged by the pressure of each function's IR.
#[cold]
pub fn of_group(lowered: &LoweredKernel, module: &Module, target: &Target, options: &Options) -> Vec<Trial> {
    let LoweredKernel { function: kernel, callees, uses_stack, .. } = lowered;
    let functions = [kernel].into_iter().chain(callees.iter().map(|callee| &callee.function));
    let pressures: Vec<_> = functions.map(|function| (function, xebec_opt::Pressure::of(function, module))).collect();
    let has_pointers = calls_by_pointer(lowered, module);
    let is_set = options.simd.is_some() || required_width(kernel).is_some();
    let narrowest = |register_count: u32| {
        let obstacle = |simd| obstacle(kernel, register_count, simd, None, target, options);
        let allowed = |&simd: &u8| matches!(obstacle(simd), None | Some(Obstacle::RequestedFile));
        target.simd_widths.iter().copied().find(allowed)
    };
    let is_open = options.register_mode(&kernel.name) == RegisterMode::Automatic && !uses_stack;
    let trial = |(register_count, simd): (u32, u8)| {
        let is_large = register_count > target.register_count;
        let decides_file = is_open && !is_large && Some(simd) == narrowest(register_count);
        let figures = pressures.iter().map(|(function, pressure)| {
            let file = match function.kernel {
                Some(_) if decides_file => file_beside_callees(lowered, module, simd, target, options),
                // Only the kernel gains room in the large file.
                Some(_) => file_beside_calls(register_count, target, options),
                None => file_beside_calls(target.register_count, target, options),
            };
            (function, pressure.peak.varying.max(1), pressure.budget(&file, simd))
        });
        let (tightest, demand, budget) = figures
            .min_by_key(|&(_, demand, budget)| i64::from(budget) - i64::from(demand))
            .expect("a group has a kernel");
        let own = if has_pointers {
            (simd != INDIRECT_WIDTH && !is_set).then_some(Obstacle::PointerCalls)
        } else if is_set || Some(simd) == narrowest(register_count) {
            // It is taken if no other will do.
            None
        } else if simd > widest_with_calls(*uses_stack, target) || is_open && is_large {
            Some(Obstacle::Calls)
        } else if !uses_stack && !Frame::suits_scratch(lowered.private_size, simd, target) {
            Some(Obstacle::PrivateVariables)
        } else {
            callees.iter().any(|callee| !passes_in_registers(callee, simd, target)).then_some(Obstacle::Arguments)
        };
        let obstacle = match (*uses_stack, is_large) {
            (true, true) => Some(Obstacle::Stack),
            (true, false) => width_obstacle(kernel, simd, target, options).filter(|_| is_set || !has_pointers).or(own),
            (false, _) => obstacle(kernel, register_count, simd, own, target, options),
        };
        Trial { register_count, simd, demand, budget, basis: Basis::Estimate(tightest.name.clone()), obstacle }
    };
    candidates(target).map(trial).collect()
}

fn candidates(target: &Target) -> impl Iterator<Item = (u32, u8)> {
    let counts = [target.register_count].into_iter().chain(target.large_register_count);
    counts.flat_map(|count| target.simd_widths.iter().map(move |&simd| (count, simd)))
}

fn required_width(kernel: &ir::Function) -> Option<u32> {
    kernel.kernel.as_ref()?.required_sub_group_size
}

/// The choice of register file comes last, so that it is named only where another option would help.
fn obstacle(
    kernel: &ir::Function,
    register_count: u32,
    simd: u8,
    own: Option<Obstacle>,
    target: &Target,
    options: &Options,
) -> Option<Obstacle> {
    let is_large = register_count > target.register_count;
    let group = (is_large && width::large_room(kernel, &[simd], target).is_err()).then_some(Obstacle::LargeGroup);
    let other_file = if is_large { RegisterMode::Usual } else { RegisterMode::Large };
    let file = (options.register_mode(&kernel.name) == other_file).then_some(Obstacle::RequestedFile);
    width_obstacle(kernel, simd, target, options).or(group).or(own).or(file)
}

fn width_obstacle(kernel: &ir::Function, simd: u8, target: &Target, options: &Options) -> Option<Obstacle> {
    let allowed = options.register_file(target).widths_for(kernel).unwrap_or_default();
    (!allowed.contains(&simd)).then(|| match (required_width(kernel), options.simd) {
        (Some(_), _) => Obstacle::RequiredWidth,
        (None, Some(_)) => Obstacle::RequestedWidth,
        (None, None) => Obstacle::SmallGroup,
    })
}

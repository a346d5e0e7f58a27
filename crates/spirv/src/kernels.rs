//! Entry points, with their execution modes and the names of their arguments' types.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionMode, ExecutionModel, Op};
use xebec_ir::{Kernel, Linkage};

use crate::error::{Error, Result, bail, ensure, enumerant};
use crate::scan::Declarations;
use crate::words::{Instruction, exactly, leading, string};

pub struct EntryPoint<'a> {
    pub name: String,
    pub function: Instruction<'a>,
    /// The function that holds the code. LLVM's translator makes each entry point a wrapper that only calls it.
    pub body: Instruction<'a>,
    pub kernel: Kernel,
    pub linkage: Linkage,
    pub contraction: bool,
    pub type_names: Vec<String>,
    pub type_qualifiers: Vec<String>,
}

pub fn entry_points<'a>(declarations: &Declarations<'a>) -> Result<Vec<EntryPoint<'a>>, Error> {
    let mut modes: FxHashMap<u32, Vec<Instruction>> = FxHashMap::default();
    for &mode in &declarations.execution_modes {
        let ([function], _) = leading(mode.operands).map_err(|problem| problem.at(mode))?;
        modes.entry(function).or_default().push(mode);
    }
    let mut type_names = argument_lists(declarations, "kernel_arg_type.");
    let mut type_qualifiers = argument_lists(declarations, "kernel_arg_type_qual.");
    let kernels: FxHashSet<u32> =
        declarations.entry_points.iter().filter_map(|entry| entry.operands.get(1)).copied().collect();
    let mut entry_points = Vec::new();
    for &instruction in &declarations.entry_points {
        let mut entry = entry_point(declarations, instruction).map_err(|problem| problem.at(instruction))?;
        // A kernel that only calls another has its own modes.
        let is_wrapped = !kernels.contains(&entry.body.operands[1]);
        for function in is_wrapped.then_some(entry.body).into_iter().chain([entry.function]) {
            for &mode in modes.get(&function.operands[1]).into_iter().flatten() {
                let applied = apply_mode(declarations, &mut entry, mode);
                applied.map_err(|problem| Error { function: Some(entry.name.clone()), ..problem.at(mode) })?;
            }
        }
        count_repeats(declarations, &entry, &modes).map_err(|problem| problem.at(instruction))?;
        entry.type_names = type_names.remove(&entry.name).unwrap_or_default();
        entry.type_qualifiers = type_qualifiers.remove(&entry.name).unwrap_or_default();
        entry_points.push(entry);
    }
    Ok(entry_points)
}

/// Any number of entry points may share a function, and each reads its modes, its name and its parameters.
fn count_repeats(
    declarations: &Declarations,
    entry: &EntryPoint,
    modes: &FxHashMap<u32, Vec<Instruction>>,
) -> Result<()> {
    for function in [entry.function, entry.body] {
        let (id, head) =
            (function.operands[1], declarations.following(function).take_while(|next| !next.is(Op::Label)));
        declarations
            .budget
            .spend(modes.get(&id).map_or(0, Vec::len) + declarations.name(id).len() / 4 + head.count())?;
    }
    Ok(())
}

fn entry_point<'a>(declarations: &Declarations<'a>, instruction: Instruction) -> Result<EntryPoint<'a>> {
    let ([model, id], name) = leading(instruction.operands)?;
    ensure!(
        model == ExecutionModel::Kernel as u32,
        "the execution model {} is not supported: only Kernel is",
        enumerant(ExecutionModel::from_u32(model), model)
    );
    let (name, function) = (string(name), declarations.function(id)?);
    ensure!(!name.is_empty(), "the kernel has no name");
    let is_once = |function: Instruction| declarations.decorations(function.operands[1]).linkage == Linkage::Once;
    // A function that another module may define is not this kernel's own code.
    let is_own = |&body: &Instruction<'a>| {
        declarations.has_body(body) && (!is_once(body) || declarations.name(body.operands[1]) == name)
    };
    let body = wrapped(declarations, function).filter(is_own).unwrap_or(function);
    ensure!(declarations.has_body(body), "the kernel `{name}` has no body");
    let linkage = if is_once(body) { Linkage::Once } else { Linkage::External };
    let (kernel, type_names, type_qualifiers) = Default::default();
    Ok(EntryPoint { name, function, body, kernel, linkage, contraction: true, type_names, type_qualifiers })
}

/// The function of the same type to which this one does nothing but hand its parameters.
fn wrapped<'a>(declarations: &Declarations<'a>, function: Instruction<'a>) -> Option<Instruction<'a>> {
    let mut following = declarations.following(function).peekable();
    let mut parameters = Vec::new();
    while let Some(parameter) = following.next_if(|next| next.is(Op::FunctionParameter)) {
        parameters.push(*parameter.operands.get(1)?);
    }
    let mut expect = |op| following.next_if(|next| next.is(op));
    let (_, call, _) = (expect(Op::Label)?, expect(Op::FunctionCall)?, expect(Op::Return)?);
    let ([_, _, callee], arguments) = leading(call.operands).ok()?;
    let callee = declarations.function(callee).ok()?;
    (arguments == parameters && callee.operands[3] == function.operands[3]).then_some(callee)
}

fn apply_mode(declarations: &Declarations, entry: &mut EntryPoint, instruction: Instruction) -> Result<()> {
    use ExecutionMode::*;
    let ([_, number], operands) = leading(instruction.operands)?;
    let sizes = || -> Result<_> {
        let mut sizes: [u32; 3] = exactly(operands)?;
        for size in &mut sizes {
            if instruction.is(Op::ExecutionModeId) {
                *size = declarations.integer(*size)?.try_into().unwrap_or(u32::MAX);
            }
            ensure!(*size != 0, "a work-group size cannot be zero");
        }
        Ok(Some(sizes))
    };
    match ExecutionMode::from_u32(number) {
        Some(LocalSize | LocalSizeId) => entry.kernel.required_group_size = sizes()?,
        Some(LocalSizeHint | LocalSizeHintId) => entry.kernel.group_size_hint = sizes()?,
        Some(SubgroupSize) => entry.kernel.required_sub_group_size = Some(exactly::<1>(operands)?[0]),
        Some(ContractionOff) => entry.contraction = false,
        Some(VecTypeHint) => entry.kernel.vector_hint = hinted_type(exactly::<1>(operands)?[0]),
        Some(mode @ (DenormPreserve | DenormFlushToZero)) => match (exactly(operands)?, mode == DenormFlushToZero) {
            ([32], flush) => {
                let earlier = entry.kernel.flush_denormals.replace(flush);
                ensure!(earlier != Some(!flush), "DenormPreserve and DenormFlushToZero contradict each other");
            }
            // Those of `half` and `double` are always kept.
            (_, false) => {}
            ([bits], true) => bail!("the execution mode DenormFlushToZero is not supported for {bits} bits"),
        },
        // What the code does anyway.
        Some(SignedZeroInfNanPreserve | RoundingModeRTE) => {}
        // Promises about the launch, and hints for FPGAs.
        Some(
            MaxWorkgroupSizeINTEL
            | MaxWorkDimINTEL
            | NoGlobalOffsetINTEL
            | NumSIMDWorkitemsINTEL
            | SchedulerTargetFmaxMhzINTEL,
        ) => {}
        other => bail!("the execution mode {} is not supported", enumerant(other, number)),
    }
    Ok(())
}

/// The low half of the word is the element, without its sign, and the high half is the number of them.
fn hinted_type(word: u32) -> Option<String> {
    let element = *["char", "short", "int", "long", "half", "float", "double"].get(word as usize & 0xffff)?;
    Some(if word >> 16 > 1 { format!("{element}{}", word >> 16) } else { element.into() })
}

/// LLVM's translator keeps each kernel's OpenCL C types and qualifiers in strings: `kernel_arg_type.NAME.float*,int,`.
fn argument_lists(declarations: &Declarations, prefix: &str) -> FxHashMap<String, Vec<String>> {
    let parse = |text: String| {
        let (kernel, list) = text.strip_prefix(prefix)?.rsplit_once('.')?;
        // The arguments of a C++ template hold commas too.
        let mut depth = 0;
        let names = list.split(|character| {
            depth += i32::from(character == '<') - i32::from(character == '>');
            character == ',' && depth == 0
        });
        Some((kernel.to_owned(), names.map(str::to_owned).collect()))
    };
    // Whole words are compared first, since most strings are of the other kind or of neither.
    let start = prefix.as_bytes().as_chunks::<4>().0.iter().map(|&word| u32::from_le_bytes(word));
    let may_match = |words: &&&[u32]| start.clone().zip(words.iter()).all(|(wanted, &word)| wanted == word);
    declarations.strings.iter().filter(may_match).filter_map(|words| parse(string(words))).collect()
}

//! Each opcode as an instruction of LLVM's, as one of its intrinsics, or else as a call of `@xebec.*`.

use xebec_ir::{
    Access, Atomic, AtomicOp, Binary, Block, Fence, Flags, FunctionId, Instruction, Op, Ordering, Scope, Surface, Type,
    Unary, Value,
};

use super::function::{Writer, calling_convention, is_implied};
use super::types::{bytes, suffix};
use crate::intrinsic;
use crate::spelling::{
    ATOMIC_OPS, BINARY_INSTRUCTIONS, BINARY_INTRINSICS, CASTS, EXTRA_FLAGS, FLOAT_PREDICATES, INT_PREDICATES,
    ORDERINGS, SCOPES, UNARY_INTRINSICS, flag_words,
};

impl Writer<'_, '_> {
    /// All that follows `%name = `.
    pub(super) fn instruction(&mut self, block: Block, instruction: &Instruction) {
        let in_syntax = instruction.flags & flags_in_syntax(instruction);
        let flags: String = flag_words(in_syntax).flat_map(|word| [" ", word]).collect();
        let text = (self.llvm_instruction(block, instruction, &flags))
            .or_else(|| self.llvm_intrinsic(instruction, &flags))
            .unwrap_or_else(|| self.own_intrinsic(instruction, &flags));
        self.text += &text;
        if let (false, Op::Call(_), Some(scope)) =
            (self.position(instruction.position), instruction.op, self.subprogram)
        {
            // In a function with positions, LLVM wants one on each call.
            put!(self.text, ", !dbg !DILocation(line: 0, scope: !{scope})");
        }
        let rest: Vec<&str> = flag_words(instruction.flags - in_syntax - Flags::VOLATILE).collect();
        if !rest.is_empty() {
            put!(self.text, ", !{EXTRA_FLAGS} !{{!\"{}\"}}", rest.join("\", !\""));
        }
    }

    fn llvm_instruction(&mut self, block: Block, instruction: &Instruction, flags: &str) -> Option<String> {
        let operands = &instruction.operands[..];
        let ty = self.ty(instruction.ty);
        let volatile = if instruction.flags.contains(Flags::VOLATILE) { " volatile" } else { "" };
        Some(match (instruction.op, operands) {
            (Op::Phi, _) => {
                let mut entries = Vec::new();
                for (&value, &from) in operands.iter().zip(&self.function[block].predecessors) {
                    let count = self.repeated_edges.get(&(from, block)).copied().unwrap_or(1);
                    entries.extend(std::iter::repeat_n(
                        format!(" [ {}, {} ]", self.value(value), self.labels[from]),
                        count,
                    ));
                }
                format!("phi{flags} {ty}{}", entries.join(","))
            }
            (Op::Unary(Unary::FNeg), _) => format!("fneg{flags} {}", self.list(operands)),
            (Op::Binary(op), &[x, y]) => format!("{}{flags} {}", BINARY_INSTRUCTIONS.word(op)?, self.pair(x, y)),
            (Op::IntCompare(predicate), &[x, y]) => {
                format!("icmp {} {}", INT_PREDICATES.spell(predicate), self.pair(x, y))
            }
            (Op::FloatCompare(predicate), &[x, y]) => {
                format!("fcmp{flags} {} {}", FLOAT_PREDICATES[usize::from(predicate.bits() & 15)], self.pair(x, y))
            }
            (Op::Select, _) => format!("select{flags} {}", self.list(operands)),
            (Op::Cast(cast), _) => format!("{} {} to {ty}", CASTS.spell(cast), self.list(operands)),
            (Op::ExtractElement, _) => format!("extractelement {}", self.list(operands)),
            (Op::InsertElement, _) => format!("insertelement {}", self.list(operands)),
            (Op::ExtractMember(index), _) => format!("extractvalue {}, {index}", self.list(operands)),
            (Op::InsertMember(index), _) => format!("insertvalue {}, {index}", self.list(operands)),
            (Op::Alloca { size, align }, _) => format!("alloca {}, align {align}", bytes(size.into())),
            // With a constant count, LLVM's form would be read as a variable of the frame.
            (Op::Allocate { align }, &[count])
                if !instruction.ty.is_int() && self.function.constant_bits(count).is_none() =>
            {
                format!("alloca i8, {}, align {align}", self.typed(count))
            }
            (Op::Offset(scale), _) => format!("getelementptr{flags} {}, {}", bytes(scale), self.list(operands)),
            (Op::Load(access @ Access { surface: Surface::Pointer, .. }), _) => {
                format!("load{volatile} {ty}, {}, align {}", self.list(operands), access.align())
            }
            (Op::Store(access @ Access { surface: Surface::Pointer, .. }), _) => {
                format!("store{volatile} {}, align {}", self.list(operands), access.align())
            }
            (Op::Atomic(atomic @ Atomic { surface: Surface::Pointer, .. }), _) => {
                self.atomic(atomic, instruction, volatile)?
            }
            (Op::Fence(Fence { scope, ordering, global: true, local: true }), _) if ordering != Ordering::Relaxed => {
                format!("fence {}", synchronisation(scope, ordering))
            }
            (Op::Call(callee), _) => self.call(callee, operands, &ty, flags),
            _ => return None,
        })
    }

    fn atomic(&mut self, atomic: Atomic, instruction: &Instruction, volatile: &str) -> Option<String> {
        use Ordering::{Acquire, Relaxed, Release, Sequential};
        let (text, ty) = match (atomic.op, atomic.ordering, &instruction.operands[..]) {
            (AtomicOp::Load, Relaxed | Acquire | Sequential, &[pointer]) => {
                (format!("load atomic{volatile} {}, {}", instruction.ty, self.typed(pointer)), instruction.ty)
            }
            (AtomicOp::Store, Relaxed | Release | Sequential, &[value, pointer]) => {
                (format!("store atomic{volatile} {}", self.list(&[value, pointer])), self.function.ty(value))
            }
            (AtomicOp::Store, ..) => return None,
            (op, _, &[value, pointer]) => (
                format!("atomicrmw{volatile} {} {}", ATOMIC_OPS.spell(op), self.list(&[pointer, value])),
                instruction.ty,
            ),
            _ => return None,
        };
        Some(format!("{text} {}, align {}", synchronisation(atomic.scope, atomic.ordering), ty.bits() / 8))
    }

    fn call(&mut self, id: FunctionId, operands: &[Value], result: &str, flags: &str) -> String {
        let callee = &self.printer.module.functions[id];
        let (target, operands) = match operands.split_last().filter(|_| is_implied(callee)) {
            // The cast keeps it a call through a pointer, whose signature need not be the function's.
            Some((&pointer, rest)) if matches!(self.function[pointer].op, Op::Function(_)) => {
                (format!("bitcast ({} to ptr)", self.typed(pointer)), rest)
            }
            Some((&pointer, rest)) => (self.value(pointer), rest),
            None => (self.printer.symbols.functions[id].clone(), operands),
        };
        let arguments: Vec<String> = (operands.iter().enumerate())
            .map(|(index, &value)| {
                let attribute = callee.parameters.get(index).map(|each| self.passing(each)).unwrap_or_default();
                format!("{}{attribute} {}", self.ty(self.function.ty(value)), self.value(value))
            })
            .collect();
        format!("call{flags} {}{result} {target}({})", calling_convention(callee), arguments.join(", "))
    }

    fn llvm_intrinsic(&mut self, instruction: &Instruction, flags: &str) -> Option<String> {
        let operands = &instruction.operands[..];
        let volatile = instruction.flags.contains(Flags::VOLATILE);
        let result = [instruction.ty];
        let types: Vec<Type> = operands.iter().map(|&value| self.function.ty(value)).collect();
        // The last is a constant `i1`, for the intrinsics that end with one.
        let (word, overloads, operands, accesses, switch): (_, &[Type], &[Value], &[Access], _) =
            match (instruction.op, operands) {
                (Op::Unary(op), _) => {
                    let has_switch = matches!(op, Unary::Abs | Unary::LeadingZeros | Unary::TrailingZeros);
                    (UNARY_INTRINSICS.word(op)?, &result, operands, &[], has_switch.then_some(false))
                }
                (Op::Binary(Binary::RotateLeft), &[x, amount]) => ("fshl", &result, &[x, x, amount], &[], None),
                (Op::Binary(op), _) => (BINARY_INTRINSICS.word(op)?, &result, operands, &[], None),
                (Op::SaveStack, _) if !instruction.ty.is_int() => ("stacksave", &[], operands, &[], None),
                (Op::RestoreStack, [_]) if !types[0].is_int() => ("stackrestore", &[], operands, &[], None),
                (Op::Fma, _) => ("fma", &result, operands, &[], None),
                (Op::CopyMemory { target, source, overlapping }, _) => (
                    if overlapping { "memmove" } else { "memcpy" },
                    &types,
                    operands,
                    &[target, source],
                    Some(volatile),
                ),
                (Op::SetMemory(access), [_, _, _]) => {
                    ("memset", &[types[0], types[2]], operands, &[access], Some(volatile))
                }
                _ => return None,
            };
        let mut arguments = self.arguments(operands, accesses);
        arguments.extend(switch.map(|switch| ("i1".into(), switch.to_string())));
        Some(self.intrinsic_call(format!("llvm.{word}"), overloads, instruction.ty, &arguments, flags))
    }

    fn own_intrinsic(&mut self, instruction: &Instruction, flags: &str) -> String {
        let Instruction { op, ty, ref operands, .. } = *instruction;
        let name = intrinsic::name(op, instruction.flags).unwrap_or_else(|| format!("<malformed {op:?}>"));
        let operand_types = operands.iter().map(|&value| self.function.ty(value));
        let mut overloads: Vec<Type> = match op {
            Op::Query(_) | Op::SegmentAddress { .. } | Op::BufferOffset(_) | Op::InSpace(_) => Vec::new(),
            Op::FunctionAddress { .. } | Op::StackFrame { .. } | Op::FirstLane => Vec::new(),
            Op::Shuffle => Vec::new(),
            Op::Pixel(..) | Op::Property(..) => Vec::new(),
            Op::MatrixProduct(_) if ty.lanes() > 1 => [ty].into_iter().chain(operand_types.take(1)).collect(),
            Op::Build => vec![ty],
            Op::Load(Access { surface, .. })
            | Op::Store(Access { surface, .. })
            | Op::Atomic(Atomic { surface, .. })
                if surface != Surface::Pointer =>
            {
                [ty].into_iter().chain(operand_types.take(usize::from(ty == Type::Void))).collect()
            }
            _ => [ty].into_iter().chain(operand_types).collect(),
        };
        overloads.retain(|&ty| ty != Type::Void);
        // Only `printf` and `store_rows` take any number of operands of one type.
        if !matches!(op, Op::Builtin(xebec_ir::Builtin::Printf) | Op::StoreRows(_)) {
            overloads.dedup();
        }
        let arguments = match op {
            Op::FunctionAddress { function, .. } => {
                vec![("ptr".into(), self.printer.symbols.functions[function].clone())]
            }
            _ => self.arguments(operands, &[]),
        };
        self.intrinsic_call(name, &overloads, ty, &arguments, flags)
    }

    /// Each operand's type, and the rest of it.
    fn arguments(&mut self, operands: &[Value], accesses: &[Access]) -> Vec<(String, String)> {
        let argument = |(index, &value): (usize, &Value)| {
            let align = accesses.get(index).map(|access| format!("align {} ", access.align())).unwrap_or_default();
            (self.ty(self.function.ty(value)), align + &self.value(value))
        };
        operands.iter().enumerate().map(argument).collect()
    }

    fn intrinsic_call(
        &mut self,
        mut stem: String,
        overloads: &[Type],
        result: Type,
        arguments: &[(String, String)],
        flags: &str,
    ) -> String {
        overloads.iter().for_each(|&ty| put!(stem, ".{}", suffix(ty)));
        let result = self.ty(result);
        let types: Vec<&str> = arguments.iter().map(|argument| argument.0.as_str()).collect();
        let name = self.printer.declare(&stem, &result, &types.join(", "));
        let arguments: Vec<String> = arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        format!("call{flags} {result} @{name}({})", arguments.join(", "))
    }

    fn list(&mut self, values: &[Value]) -> String {
        values.iter().map(|&value| self.typed(value)).collect::<Vec<_>>().join(", ")
    }

    fn pair(&mut self, x: Value, y: Value) -> String {
        format!("{}, {}", self.typed(x), self.value(y))
    }
}

/// The flags that LLVM 15 lets follow this instruction's keyword.
fn flags_in_syntax(instruction: &Instruction) -> Flags {
    use Binary::{AShr, Add, LShr, Mul, SDiv, Shl, Sub, UDiv};
    match instruction.op {
        Op::Binary(Add | Sub | Mul | Shl) => Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP,
        Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
        Op::Offset(_) => Flags::IN_BOUNDS,
        Op::FloatCompare(_) => Flags::FAST,
        Op::Phi | Op::Unary(_) | Op::Binary(_) | Op::Fma | Op::Select | Op::Call(_) | Op::Builtin(_)
            if instruction.ty.is_float() =>
        {
            Flags::FAST
        }
        _ => Flags::empty(),
    }
}

fn synchronisation(scope: Scope, ordering: Ordering) -> String {
    let ordering = ORDERINGS.spell(ordering);
    if scope == Scope::System { ordering.into() } else { format!("syncscope(\"{}\") {ordering}", SCOPES.spell(scope)) }
}

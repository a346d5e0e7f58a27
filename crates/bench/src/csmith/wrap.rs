//! Makes a kernel of a program of csmith's, by rewriting its lines.
//!
//! Each function gets a first parameter, `state`, and each global variable becomes a macro that reaches the lane's own
//! copy through it. The kernel initialises the copies in the order of their declarations, so one can point at another.
//!
//! Some integers in initialisers become inputs. That brings in no undefined behaviour: csmith's arithmetic checks its
//! operands, its pointers are valid along every path, and an index is set by the loop that uses it.

use std::fmt::Write;

use anyhow::{Context, Result};
use fastrand::Rng;

/// The work-items of the one work-group. At SIMD16 and 32 the last thread is not full.
pub const LANES: usize = 40;
/// The most integers of one initialiser that become inputs.
const INPUTS_OF_A_VARIABLE: usize = 3;
/// So many scalars for each lane fit in local memory.
const LOCAL_VARIABLES: usize = 128;

/// A program that is both OpenCL C and C, with the kernel `run(checksums, inputs, far)`.
pub struct Kernel {
    pub source: String,
    /// A row for each lane.
    pub inputs: Vec<u64>,
}

impl Kernel {
    pub fn input_bytes(&self) -> Vec<u8> {
        self.inputs.iter().flat_map(|input| input.to_le_bytes()).collect()
    }
}

/// Where a lane has its copy of a global variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    /// In the state itself.
    Member,
    /// In a variable of the kernel, to which the state points.
    Variable,
    /// In global memory.
    Far,
    /// In local memory.
    Near,
}

/// The parts of the kernel's source, as they grow.
#[derive(Default)]
struct Parts {
    types: String,
    state: String,
    far: String,
    near: String,
    macros: String,
    functions: String,
    setup: String,
    /// What stood in the place of each input.
    literals: Vec<u64>,
}

/// `arithmetic` is csmith's `safe_math.h`. Only with `generic` pointers can variables lie outside private memory.
pub fn wrap(program: &str, arithmetic: &str, generic: bool, random: &mut Rng) -> Result<Kernel> {
    // In OpenCL C, `long long` has 128 bits.
    let (program, arithmetic) = (program.replace("LL", "L"), arithmetic.replace("long long", "long"));
    let (_, program) = program.split_once("static long __undefined;").context("the program has no start")?;
    let (program, main) = program.split_once("int main").context("the program has no `main`")?;
    let checksum: Vec<&str> = (main.lines().skip_while(|line| line.trim() != "func_1();").skip(1))
        .take_while(|line| !line.contains("platform_main_end"))
        .collect();
    let (types, rest) = program.split_at(program.find("\nstatic ").context("the program has no function")?);

    let homes: &[Home] = match (generic, random.u8(..3)) {
        (false, 0) => &[Home::Member],
        (false, _) | (true, 0) => &[Home::Variable],
        (true, _) => &[Home::Member, Home::Variable, Home::Far, Home::Near],
    };
    let mut parts = Parts { types: with_short_runs(types), ..Parts::default() };
    // csmith takes the addresses of packed fields too. Such pointers are valid only if no type asks for alignment.
    let is_unaligned = types.contains("#pragma pack(1)") && takes_address_of_field(rest);
    if is_unaligned {
        parts.types = parts.types.replace("\nstruct ", "\nstruct __attribute__((packed)) ");
    }
    let alignment = if is_unaligned { "__attribute__((aligned(1)))" } else { "" };
    for line in rest.lines() {
        match declaration(line) {
            Some((declared, name, value)) if name.starts_with("g_") => {
                let value = parts.with_inputs(declared, value, random);
                parts.add_global(&declared["static ".len()..], name, &value, homes[random.usize(..homes.len())]);
            }
            Some((declared, _, value)) => {
                let value = parts.with_inputs(declared, value, random);
                writeln!(parts.functions, "{declared} = {value};")?;
            }
            None => writeln!(parts.functions, "{}", with_state(line))?,
        }
    }

    let Parts { types, state, far, near, macros, functions, setup, mut literals } = parts;
    // A buffer cannot be empty.
    literals.push(0);
    let is_called = |function: &&str| {
        let name = function.split_once("FUNC_NAME(").and_then(|(_, rest)| rest.split_once(')'));
        name.is_some_and(|(name, _)| functions.contains(&format!("safe_{name}")))
    };
    let arithmetic: String = arithmetic.split_inclusive("\n}\n").filter_map(from_start).filter(is_called).collect();
    let (prelude, checksum, row) = (include_str!("prelude.h"), checksum.join("\n"), literals.len());
    let source = format!(
        "#define ALIGNMENT {alignment}\n{prelude}{arithmetic}{types}
struct Far {{\n    char first;\n{far}}};
struct Near {{\n    char first;\n{near}}};
struct State {{
    global const uint64_t *own_inputs, *first_inputs;
    global struct Far *far;
    local struct Near *near;
{state}}};
#ifndef __OPENCL_C_VERSION__
const uint64_t far_size = sizeof(struct Far);
#endif
{macros}{functions}
kernel void run(global uint64_t *checksums, global const uint64_t *inputs, global struct Far *far) {{
    local struct Near near[{LANES}];
    struct State own_state, *state = &own_state;
    uint64_t lane = get_global_id(0), checksum = 0;
    int i, j, k;
    state->own_inputs = inputs + lane * {row}, state->first_inputs = inputs;
    state->far = far + lane, state->near = near + lane;
{setup}    func_1(state);
{checksum}
    checksums[lane] = checksum;
}}
"
    );
    let inputs = (0..LANES).flat_map(|_| &literals).map(|&literal| input(literal, random)).collect();
    Ok(Kernel { source, inputs })
}

impl Parts {
    fn add_global(&mut self, declared: &str, name: &str, value: &str, home: Home) {
        let is_scalar = !["[", "struct", "union"].iter().any(|word| declared.contains(word));
        let fits_near = is_scalar && self.near.lines().count() < LOCAL_VARIABLES;
        let home = if home == Home::Near && !fits_near { Home::Far } else { home };
        let (member, own) = (format!("{name}_"), declared.replace(name, &format!("{name}_")));
        let (members, path) = match home {
            Home::Member => (&mut self.state, "state"),
            Home::Far => (&mut self.far, "state->far"),
            Home::Near => (&mut self.near, "state->near"),
            Home::Variable => {
                self.state += &format!("    {};\n", declared.replace(name, &format!("(*{member})")));
                self.macros += &format!("#define {name} (*state->{member})\n");
                self.setup += &format!("    {own} = {value};\n    state->{member} = &{member};\n");
                return;
            }
        };
        *members += &format!("    {own};\n");
        // Pointers to two named spaces could not be compared.
        self.macros += &format!("#define {name} (*({})&{path}->{member})\n", declared.replace(name, "(*)"));
        self.setup += &if is_scalar && !declared.contains("const") {
            format!("    {name} = {value};\n")
        } else {
            let copy = format!("__builtin_memcpy((void *)&{name}, (void *)&{member}, sizeof {member})");
            format!("    {own} = {value};\n    {copy};\n")
        };
    }

    /// An initialiser, with some of its integers turned into inputs.
    fn with_inputs(&mut self, declared: &str, value: &str, random: &mut Rng) -> String {
        if declared.contains('*') {
            return value.into();
        }
        let (mut changed, first) = (String::new(), self.literals.len());
        for piece in value.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric()) {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|letter: char| !letter.is_alphanumeric()).len());
            // A bare 0 may be a union's null pointer.
            let is_wanted = word != "0" && self.literals.len() - first < INPUTS_OF_A_VARIABLE && random.bool();
            match integer(word).filter(|_| is_wanted) {
                Some(literal) => {
                    let kind = if random.u8(..4) == 0 { "UNIFORM" } else { "VARYING" };
                    changed += &format!("{kind}({}){rest}", self.literals.len());
                    self.literals.push(literal);
                }
                None => changed += piece,
            }
        }
        changed
    }
}

/// The type with the name, the name, and the initial value, if the line declares a variable that has one.
fn declaration(line: &str) -> Option<(&str, &str, &str)> {
    let (declared, value) = line.trim_end().strip_suffix(';')?.split_once(" = ")?;
    let (_, last) = declared.trim_start().rsplit_once(' ')?;
    let name = last.trim_start_matches('*').split('[').next()?;
    let is_variable = name.starts_with("g_") && line.starts_with("static ") || name.starts_with("l_");
    (is_variable && !declared.contains('(')).then_some((declared, name, value))
}

fn integer(word: &str) -> Option<u64> {
    let digits = word.trim_end_matches(['U', 'L']);
    digits.strip_prefix("0x").map_or_else(|| digits.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok())
}

/// A lane's value in the place of a literal. Many are 0, since most conditions only ask whether a value is.
fn input(literal: u64, random: &mut Rng) -> u64 {
    match random.u8(..8) {
        0..3 => literal,
        3 | 4 => 0,
        5 => random.i64(-4..8) as u64,
        6 => (1u64 << [7, 8, 15, 16, 31, 32, 63][random.usize(..7)]) - random.u64(..2),
        _ => random.u64(..),
    }
}

/// The line with the state added to each function that it declares or calls.
fn with_state(line: &str) -> String {
    let state = if line.starts_with("static ") { "struct State *state" } else { "state" };
    let mut pieces = line.split("func_");
    let mut changed = String::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        changed += &match piece.split_once('(').filter(|(number, _)| number.parse::<u32>().is_ok()) {
            Some((number, rest)) => match rest.strip_prefix("void)").or(rest.strip_prefix(')')) {
                Some(rest) => format!("func_{number}({state}){rest}"),
                None => format!("func_{number}({state}, {rest}"),
            },
            None => format!("func_{piece}"),
        };
    }
    changed
}

/// The types, with a break in each run of bit-fields that passes 64 bits: clang makes one integer of a run.
fn with_short_runs(types: &str) -> String {
    let (mut changed, mut run, mut in_union) = (String::new(), 0, false);
    for line in types.lines() {
        in_union = line.starts_with("union") || in_union && !line.starts_with("struct");
        let width = line.trim_end().strip_suffix(';').and_then(|line| line.rsplit_once(" : ")?.1.parse::<u32>().ok());
        run = width.filter(|_| !in_union).map_or(0, |width| run + width);
        if run > u64::BITS {
            changed += "   unsigned : 0;\n";
            run = width.unwrap_or(0);
        }
        changed += line;
        changed.push('\n');
    }
    changed
}

fn takes_address_of_field(program: &str) -> bool {
    program.split('&').skip(1).any(|rest| {
        let mut rest = rest.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        while let Some((_, after)) = rest.strip_prefix('[').and_then(|index| index.split_once(']')) {
            rest = after;
        }
        rest.starts_with('.')
    })
}

/// A function of `safe_math.h`, without the directives before it.
fn from_start(text: &str) -> Option<&str> {
    text.find("STATIC ").map(|start| &text[start..])
}

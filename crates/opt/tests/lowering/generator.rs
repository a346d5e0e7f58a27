//! Random kernels, as LLVM text, that are free of undefined behaviour and races by construction.
//!
//! Blocks jump anywhere, on conditions that are uniform or not, until a work-item's fuel is spent. They compute on
//! integers and vectors of many widths, and each work-item moves data between its own slices of global, local and
//! private memory, also through generic pointers. At the end all its state is written to its slice of the output.

use std::fmt::Write;

use fastrand::Rng;

pub const WORK_ITEMS: u32 = 40;
pub const GROUP_SIZE: u32 = 20;
/// Bytes of the first parameter for each work-item.
pub const OUTPUT_BYTES: u32 = 512;
/// Bytes of the second parameter. The third is a `long`.
pub const INPUT_BYTES: u32 = 256;

const SLICE_BYTES: u32 = 128;
const WIDTHS: [u32; 12] = [1, 5, 8, 16, 24, 32, 32, 32, 47, 64, 64, 64];
const VARIABLES: [u32; 7] = [8, 24, 32, 32, 32, 64, 64];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const GENERIC: &str = "ptr addrspace(4)";
/// Each work-item's own memory: the pointer's type and name.
const SLICES: [(&str, &str); 3] =
    [("ptr addrspace(1)", "%global"), ("ptr addrspace(3)", "%local"), ("ptr", "%private")];

/// A typed operand.
#[derive(Clone)]
struct Operand {
    ty: String,
    name: String,
}

impl std::fmt::Display for Operand {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} {}", self.ty, self.name)
    }
}

fn operand(ty: &str, name: impl ToString) -> Operand {
    Operand { ty: ty.to_owned(), name: name.to_string() }
}

struct Generator {
    random: Rng,
    text: String,
    count: u32,
    /// The integers that the current block has computed, with their widths.
    pool: Vec<(u32, Operand)>,
    /// Of a hundred leaves, how many differ between work-items.
    variety: u32,
}

/// The kernel `@generated`.
pub fn generate(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let variety = [0, 3, 10, 40][random.usize(..4)];
    let mut generator = Generator { random, text: String::new(), count: 0, pool: Vec::new(), variety };
    generator.kernel();
    generator.text
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        writeln!(self.text, "  {}", line.as_ref()).unwrap();
    }

    fn define(&mut self, ty: &str, definition: String) -> Operand {
        self.count += 1;
        self.line(format!("%v{} = {definition}", self.count));
        operand(ty, format!("%v{}", self.count))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn binary(&mut self, op: &str, x: &Operand, y: impl ToString) -> Operand {
        self.define(&x.ty, format!("{op} {x}, {}", y.to_string()))
    }

    fn cast(&mut self, cast: &str, x: Operand, ty: &str) -> Operand {
        if x.ty == ty { x } else { self.define(ty, format!("{cast} {x} to {ty}")) }
    }

    fn kernel(&mut self) {
        let table: Vec<String> = (0..INPUT_BYTES).map(|_| format!("i8 {}", self.random.i8(..))).collect();
        self.text = format!(
            "@shared = internal addrspace(3) global [{} x i8] undef, align 16
@table = internal addrspace(2) constant [{INPUT_BYTES} x i8] [{}], align 16
declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z12get_local_idj(i32)
define spir_kernel void @generated(ptr addrspace(1) %output, ptr addrspace(1) %input, i64 %uniform) {{
entry:
  %private = alloca [{SLICE_BYTES} x i8], align 16
  %pointer = alloca {GENERIC}
  %fuel = alloca i32
",
            GROUP_SIZE * SLICE_BYTES,
            table.join(", ")
        );
        for (index, bits) in VARIABLES.into_iter().enumerate() {
            self.line(format!("%variable{index} = alloca i{bits}, align 8"));
        }
        self.line("%id = call i64 @_Z13get_global_idj(i32 0)");
        self.line("%local_id = call i64 @_Z12get_local_idj(i32 0)");
        self.line("%hash = mul i64 %id, -7046029254386353131");
        self.line(format!("%global = getelementptr [{OUTPUT_BYTES} x i8], ptr addrspace(1) %output, i64 %id"));
        self.line(format!("%local = getelementptr [{SLICE_BYTES} x i8], ptr addrspace(3) @shared, i64 %local_id"));
        for (ty, name) in SLICES {
            self.copy(
                "memcpy",
                &operand(ty, name),
                &operand("ptr addrspace(1)", "%input"),
                16,
                &operand("i64", SLICE_BYTES),
            );
        }
        self.line("store i32 0, ptr %fuel");
        self.line(format!("%start = addrspacecast ptr addrspace(1) %global to {GENERIC}"));
        self.line(format!("store {GENERIC} %start, ptr %pointer"));
        for (index, bits) in VARIABLES.into_iter().enumerate() {
            let value = self.constant(bits);
            self.line(format!("store {value}, ptr %variable{index}"));
        }
        self.line("br label %block0");
        let blocks = self.random.u32(1..10);
        (0..blocks).for_each(|block| self.block(block, blocks));
        writeln!(self.text, "block{blocks}:").unwrap();
        let global = operand(SLICES[0].0, SLICES[0].1);
        for (index, (ty, name)) in (1..).zip(&SLICES[1..]) {
            let target = self.offset(&global, &operand("i32", index * SLICE_BYTES));
            self.copy("memcpy", &target, &operand(ty, name), 16, &operand("i64", SLICE_BYTES));
        }
        for (index, bits) in (0..).zip(VARIABLES) {
            let value = self.define(&format!("i{bits}"), format!("load i{bits}, ptr %variable{index}"));
            let target = self.offset(&global, &operand("i32", 3 * SLICE_BYTES + 8 * index));
            self.line(format!("store {value}, {target}, align 8"));
        }
        self.text += "  ret void\n}\n";
    }

    fn block(&mut self, block: u32, blocks: u32) {
        writeln!(self.text, "block{block}:").unwrap();
        self.pool.clear();
        (0..self.random.u32(..7)).for_each(|_| self.statement());
        let backward = self.random.u32(..3) == 0;
        let target =
            |random: &mut Rng| format!("label %block{}", random.u32(if backward { 0 } else { block + 1 }..=blocks));
        if backward {
            let spent = self.define("i32", "load i32, ptr %fuel".to_owned());
            let spent = self.binary("add", &spent, 1);
            self.line(format!("store {spent}, ptr %fuel"));
            let is_left = self.define("i1", format!("icmp ult {spent}, 12"));
            self.line(format!("br {is_left}, label %jump{block}, label %block{}\njump{block}:", block + 1));
        }
        let first = target(&mut self.random);
        if self.random.u32(..4) == 0 {
            let bits = self.pick(&[5, 8, 32, 64]);
            let value = self.integer(bits);
            let value = self.binary("and", &value, 15);
            let mut cases = String::new();
            for case in 0..16 {
                if self.random.bool() {
                    write!(cases, " i{bits} {case}, {}", target(&mut self.random)).unwrap();
                }
            }
            self.line(format!("switch {value}, {first} [{cases} ]"));
        } else {
            let condition = self.integer(1);
            self.line(format!("br {condition}, {first}, label %block{}", block + 1));
        }
    }

    fn statement(&mut self) {
        match self.random.u32(..12) {
            0..6 => {
                let index = self.random.usize(..VARIABLES.len());
                let value = self.computed(VARIABLES[index]);
                let old = self.define(&value.ty, format!("load {}, ptr %variable{index}", value.ty));
                let new = self.binary("add", &old, value.name);
                self.line(format!("store {new}, ptr %variable{index}"));
            }
            6 => {
                let pointer = self.generic();
                self.line(format!("store {pointer}, ptr %pointer"));
            }
            7 => self.transfer(),
            8 | 9 => self.neighbours(),
            _ => {
                let (bits, lanes) = self.shape();
                let (value, (pointer, align)) = (self.vector(bits, lanes), self.address(false));
                self.line(format!("store {value}, {pointer}, align {align}"));
            }
        }
    }

    /// Loads and stores of scalars near one address.
    fn neighbours(&mut self) {
        let (base, align) = self.address(false);
        let bytes: u32 = self.pick(&[1, 2, 4, 4]);
        for _ in 0..self.random.u32(2..9) {
            let offset = bytes * self.random.u32(..6);
            let (pointer, align) =
                (self.offset(&base, &operand("i32", offset)), 1 << (align | offset).trailing_zeros());
            if self.random.bool() {
                let value = self.integer(8 * bytes);
                self.line(format!("store {value}, {pointer}, align {align}"));
            } else {
                let loaded =
                    self.define(&format!("i{}", 8 * bytes), format!("load i{}, {pointer}, align {align}", 8 * bytes));
                self.pool.push((8 * bytes, loaded));
            }
        }
    }

    fn transfer(&mut self) {
        let ((target, first), (source, second)) = (self.address(false), self.address(true));
        let mut count = operand("i64", self.random.u32(..=64));
        if self.random.bool() {
            count = self.integer(64);
            count = self.binary("and", &count, 31);
        }
        if self.random.u32(..3) == 0 {
            let byte = self.integer(8);
            self.line(format!(
                "call void @llvm.memset({} align {first} {}, {byte}, {count}, i1 false)",
                target.ty, target.name
            ));
        } else {
            let name = if source.ty == "ptr addrspace(2)" { "memcpy" } else { "memmove" };
            self.copy(name, &target, &source, first.min(second), &count);
        }
    }

    fn copy(&mut self, name: &str, target: &Operand, source: &Operand, align: u32, count: &Operand) {
        let [target, source] = [target, source].map(|pointer| format!("{} align {align} {}", pointer.ty, pointer.name));
        self.line(format!("call void @llvm.{name}({target}, {source}, {count}, i1 false)"));
    }

    fn offset(&mut self, pointer: &Operand, bytes: &Operand) -> Operand {
        self.define(&pointer.ty, format!("getelementptr inbounds i8, {pointer}, {bytes}"))
    }

    /// A generic pointer to the start of one of the slices.
    fn generic(&mut self) -> Operand {
        match self.random.u32(..6) {
            0 => self.define(GENERIC, format!("load {GENERIC}, ptr %pointer")),
            1 => {
                let (condition, first, second) = (self.leaf(1), self.generic(), self.generic());
                self.define(GENERIC, format!("select {condition}, {first}, {second}"))
            }
            2 => {
                let pointer = self.generic();
                let bits = self.cast("ptrtoint", pointer, "i64");
                self.cast("inttoptr", bits, GENERIC)
            }
            _ => {
                let (ty, name) = self.pick(&SLICES);
                self.cast("addrspacecast", operand(ty, name), GENERIC)
            }
        }
    }

    /// A pointer with half a slice after it, and its alignment.
    fn address(&mut self, may_be_shared: bool) -> (Operand, u32) {
        let (ty, name) = self.pick(&SLICES);
        let base = match self.random.u32(..if may_be_shared { 12 } else { 4 }) {
            0 => self.generic(),
            1..4 => operand(ty, name),
            4..8 => operand("ptr addrspace(1)", "%input"),
            _ => operand("ptr addrspace(2)", "@table"),
        };
        let align = self.pick(&[1, 2, 4, 4, 8, 16]);
        let mut pointer = self.offset(&base, &operand("i64", 32));
        if self.random.bool() {
            let bits = self.pick(&[8, 32, 64]);
            let index = self.leaf(bits);
            let index = self.binary("and", &index, 32 - align);
            let index = self.binary("sub nsw", &index, 32);
            pointer = self.offset(&pointer, &index);
        }
        let last = operand("i32", self.random.u32(..=32) & !(align - 1));
        (self.offset(&pointer, &last), align)
    }

    fn shape(&mut self) -> (u32, u32) {
        (self.pick(&[8, 16, 32, 64]), self.pick(&[1, 1, 2, 3, 4, 8]))
    }

    /// A scalar if `lanes` is 1.
    fn vector(&mut self, bits: u32, lanes: u32) -> Operand {
        if lanes == 1 {
            return self.integer(bits);
        }
        let ty = format!("<{lanes} x i{bits}>");
        let (pointer, align) = self.address(true);
        let loaded = self.define(&ty, format!("load {ty}, {pointer}, align {align}"));
        let (element, index) = (self.leaf(bits), self.index(lanes));
        let changed = self.define(&ty, format!("insertelement {loaded}, {element}, {index}"));
        let op = self.pick(&["add", "mul", "or"]);
        self.binary(op, &changed, loaded.name)
    }

    fn index(&mut self, lanes: u32) -> Operand {
        let index = self.leaf(32);
        self.binary("urem", &index, lanes)
    }

    fn constant(&mut self, bits: u32) -> Operand {
        let any = self.random.i64(..);
        let value =
            self.pick(&[0, 1, -1, any, any, any >> 32, any << 32, any & 63, 0xffff_ffff, i64::MIN >> (64 - bits)]);
        operand(&format!("i{bits}"), value << (64 - bits) >> (64 - bits))
    }

    fn resize(&mut self, (from, value): (u32, Operand), bits: u32) -> Operand {
        let cast = if bits < from { "trunc" } else { self.pick(&["zext", "sext"]) };
        self.cast(cast, value, &format!("i{bits}"))
    }

    fn leaf(&mut self, bits: u32) -> Operand {
        let found = match self.random.u32(..10) {
            _ if self.random.u32(..100) < self.variety => (64, operand("i64", "%hash")),
            0 | 1 => return self.constant(bits),
            2 => (64, operand("i64", "%uniform")),
            3..6 if !self.pool.is_empty() => self.pool[self.random.usize(..self.pool.len())].clone(),
            _ => {
                let index = self.random.usize(..VARIABLES.len());
                let ty = format!("i{}", VARIABLES[index]);
                (VARIABLES[index], self.define(&ty, format!("load {ty}, ptr %variable{index}")))
            }
        };
        self.resize(found, bits)
    }

    fn integer(&mut self, bits: u32) -> Operand {
        if self.random.u32(..5) < 2 { self.computed(bits) } else { self.leaf(bits) }
    }

    fn computed(&mut self, wanted: u32) -> Operand {
        let bits = self.pick(&WIDTHS);
        let (x, ty) = (self.integer(bits), format!("i{bits}"));
        let result = match self.random.u32(..12) {
            0..4 => {
                let (op, y) = (self.pick(&["add", "sub", "mul", "and", "or", "xor"]), self.integer(bits));
                (bits, self.binary(op, &x, y.name))
            }
            4 | 5 if bits > 1 => {
                let amount = if self.random.bool() { operand(&ty, self.random.u32(..bits)) } else { self.leaf(bits) };
                let amount = self.binary("urem", &amount, bits);
                match self.pick(&["shl", "lshr", "ashr", "fshl"]) {
                    "fshl" if bits.is_power_of_two() => {
                        (bits, self.define(&ty, format!("call {ty} @llvm.fshl({x}, {x}, {amount})")))
                    }
                    op => (bits, self.binary(op.trim_start_matches('f'), &x, amount.name)),
                }
            }
            6 => {
                let (name, y) = (self.pick(&["smin", "smax", "umin", "umax"]), self.integer(bits));
                (bits, self.define(&ty, format!("call {ty} @llvm.{name}({x}, {y})")))
            }
            7 => {
                let name = self.pick(&["abs", "ctlz", "cttz", "ctpop", "bitreverse"]);
                let flag = if ["ctpop", "bitreverse"].contains(&name) { "" } else { ", i1 false" };
                (bits, self.define(&ty, format!("call {ty} @llvm.{name}({x}{flag})")))
            }
            8 => {
                let (bits, lanes) = self.pick(&[(8, 4), (8, 8), (16, 2), (16, 4), (32, 2), (8, 3)]);
                let vector = self.vector(bits, lanes);
                (bits * lanes, self.cast("bitcast", vector, &format!("i{}", bits * lanes)))
            }
            9 => {
                let (bits, lanes) = self.shape();
                let (vector, index) = (self.vector(bits, lanes.max(2)), self.index(lanes));
                (bits, self.define(&format!("i{bits}"), format!("extractelement {vector}, {index}")))
            }
            _ => {
                let (predicate, y) = (self.pick(&PREDICATES), self.integer(bits));
                (1, self.define("i1", format!("icmp {predicate} {x}, {}", y.name)))
            }
        };
        self.pool.push(result.clone());
        self.resize(result, wanted)
    }
}

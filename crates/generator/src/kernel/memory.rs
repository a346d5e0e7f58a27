//! Pointers and accesses, within memory that is read-only or one work-item's own.

use fastrand::Rng;
use xebec_ir::{
    Access, AddressSpace, Aggregate, Binary, Cast, Flags, IntPredicate, Op, Relocation, Scalar, Type, Value,
};

use super::control::MAX_TRIPS;
use super::expressions::Tree;
use super::signatures::Role;
use super::{Generator, Variable};
use crate::case::{self, AREA, Given, INPUT_BYTES};
use crate::choices::{Choose, Cut, keyed};
use crate::kinds::Kind;

/// At least [`AREA`] bytes that are aligned to 16, hold defined values, and belong to one work-item.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Area {
    /// An array of `AREA << n` bytes.
    Private(u32),
    /// A `byval` parameter.
    Record,
    Work,
    Alias,
    /// Part of a program-scope variable.
    ProgramScope,
    LocalVariable,
    LocalArgument,
}

impl Generator<'_> {
    pub(super) fn global(&mut self, name: &'static str, space: AddressSpace, size: u32) -> Value {
        self.note(Kind::LocalInCallee, space == AddressSpace::Local && !self.is_kernel());
        let id = *self.globals.entry(name).or_insert_with(|| {
            let bytes = if space == AddressSpace::Local {
                Vec::new()
            } else {
                case::data(&mut keyed(self.seed, name), size.min(INPUT_BYTES / 4))
            };
            self.module.globals.push(case::variable(name, space, size, bytes))
        });
        self.unit.function.global(id, space)
    }

    pub(super) fn area(&mut self, area: Area) -> Value {
        if let Some(&pointer) = self.unit.areas.get(&area) {
            return pointer;
        }
        let pointer = self.in_setup(|this| this.make_area(area));
        self.unit.areas.insert(area, pointer);
        pointer
    }

    fn make_area(&mut self, area: Area) -> Value {
        let (all, index) = match area {
            Area::Record if self.is_kernel() => return self.given(Given::Record),
            Area::Record => return self.in_role(Role::Record).unwrap_or_else(|| self.area(Area::Private(0))),
            Area::Work | Area::Alias if !self.is_kernel() => return self.area(Area::ProgramScope),
            Area::LocalArgument if !self.is_kernel() => return self.area(Area::LocalVariable),
            Area::LocalVariable if self.is_addressed() => {
                return self.in_role(Role::Pointer(AddressSpace::Local)).expect("only then is the space chosen");
            }
            Area::Private(scale) => {
                let array = self.alloca(AREA << scale, 16);
                return self.fill(array, AREA << scale, area);
            }
            Area::Work => (self.given(Given::Work), self.item()),
            Area::Alias => (self.given(Given::Alias), self.item()),
            Area::ProgramScope => {
                let size = self.launch.global_size.iter().product::<u32>() * AREA;
                (self.global("variable", AddressSpace::Global, size), self.item())
            }
            Area::LocalVariable => {
                (self.global("areas", AddressSpace::Local, self.group_size() * AREA), self.local_item())
            }
            Area::LocalArgument => (self.given(Given::Shared), self.local_item()),
        };
        let mine = self.element(all, index, AREA);
        if matches!(area, Area::LocalVariable | Area::LocalArgument) { self.fill(mine, AREA, area) } else { mine }
    }

    fn fill(&mut self, pointer: Value, size: u32, area: Area) -> Value {
        let (mut rng, access, count) =
            (keyed(self.unit.seed, area), Access::aligned(16), self.constant(Type::I64, size.into()));
        let (op, source) = match rng.u32(..3) {
            0 => (Op::SetMemory(access), self.constant(Type::I8, rng.pick(&[0, 0, 0x5a]))),
            choice => {
                let source = if choice == 1 && self.is_kernel() { self.given(Given::Input) } else { self.table() };
                (Op::CopyMemory { target: access, source: access, overlapping: false }, source)
            }
        };
        self.build().push(op, Type::Void, &[pointer, source, count]);
        pointer
    }

    pub(super) fn table(&mut self) -> Value {
        self.global("constants", AddressSpace::Constant, INPUT_BYTES / 2)
    }

    /// A pointer to an area's worth of the table, from a list of such pointers in constant data.
    fn listed_pointer(&mut self, tree: &mut Tree) -> Value {
        const NAME: &str = "pointers";
        self.note(Kind::PointerInData, true);
        let (table, list) = (self.table(), self.global(NAME, AddressSpace::Constant, 16));
        let Op::Global(target) = self.unit.function[table].op else { unreachable!("the table is a variable") };
        let data = &mut self.module.globals[self.globals[NAME]];
        data.bytes.clear();
        data.relocations = [(0, 80), (8, 16)].map(|(offset, addend)| Relocation { offset, target, addend }).into();
        let entry = self.within(tree, list, 16, 8, 8);
        self.build().load(Type::pointer(AddressSpace::Constant), entry, Access::aligned(8))
    }

    pub(super) fn initial_pointer(&mut self, space: AddressSpace) -> Value {
        let area = match space {
            AddressSpace::Global => Area::Work,
            AddressSpace::Local => Area::LocalVariable,
            _ => Area::Private(0),
        };
        let pointer = self.area(area);
        self.build().cast(Cast::AddressSpace, pointer, Type::pointer(space))
    }

    pub(super) fn is_addressed(&self) -> bool {
        self.unit.callee.is_some_and(|callee| callee.family.addressed)
    }

    fn has_local_area(&self) -> bool {
        !self.is_addressed() || self.unit.roles.contains(&Role::Pointer(AddressSpace::Local))
    }

    pub(super) fn own_space(&self, rng: &mut Rng) -> AddressSpace {
        let in_kernel = u32::from(self.is_kernel());
        rng.weighted(&[
            (3, AddressSpace::Private),
            (2 + in_kernel, AddressSpace::Global),
            (u32::from(self.has_local_area()) + in_kernel, AddressSpace::Local),
            (2 * self.features.generic_pointers + 2 * (1 - in_kernel), AddressSpace::Generic),
        ])
    }

    /// The start of some area.
    pub(super) fn own_pointer(&mut self, tree: &mut Tree, space: AddressSpace) -> Value {
        let ty = Type::pointer(space);
        match tree.rng.u32(..14) {
            0 | 1 => self.read(Variable { ty, uniform: false, index: tree.rng.u32(..2) }),
            2 => {
                let condition = self.operand(tree, Type::BOOL);
                let (x, y) = (self.own_pointer(tree, space), self.own_pointer(tree, space));
                self.build().select(condition, x, y)
            }
            3 if self.features.generic_pointers > 0 => {
                let pointer = self.own_pointer(tree, space);
                self.disguise(&mut tree.rng, pointer)
            }
            4..11 if let Some(passed) = self.in_role(Role::Pointer(space)) => passed,
            _ => {
                let named = if space == AddressSpace::Generic { self.own_space(&mut tree.rng) } else { space };
                let area = match named {
                    AddressSpace::Global => tree.rng.pick(&[Area::Work, Area::Work, Area::Alias, Area::ProgramScope]),
                    AddressSpace::Local => tree.rng.pick(&[Area::LocalVariable, Area::LocalArgument]),
                    _ => tree.rng.pick(&[Area::Private(0), Area::Private(0), Area::Private(1), Area::Record]),
                };
                let pointer = self.area(area);
                self.build().cast(Cast::AddressSpace, pointer, ty)
            }
        }
    }

    /// The same pointer, stored and loaded as volatile.
    pub(super) fn through_memory(&mut self, pointer: Value) -> Value {
        let (ty, slot, access) = (self.unit.function.ty(pointer), self.alloca(8, 8), Access::aligned(8));
        self.build().push_with(Op::Store(access), Type::Void, &[pointer, slot], Flags::VOLATILE);
        self.build().push_with(Op::Load(access), ty, &[slot], Flags::VOLATILE)
    }

    /// The same pointer, after a trip that hides where it came from.
    fn disguise(&mut self, rng: &mut Rng, pointer: Value) -> Value {
        if rng.bool() {
            return self.through_memory(pointer);
        }
        let ty = self.unit.function.ty(pointer);
        let generic = (Cast::AddressSpace, Type::pointer(AddressSpace::Generic), Cast::AddressSpace);
        let (there, other, back) = rng.pick(&[(Cast::PointerToInt, Type::I64, Cast::IntToPointer), generic]);
        let disguised = self.build().cast(there, pointer, other);
        self.build().cast(back, disguised, ty)
    }

    /// A place for `size` bytes that may be written.
    pub(super) fn own_address(&mut self, tree: &mut Tree, size: u32, align: u32) -> Value {
        let space = self.own_space(&mut tree.rng);
        if space == AddressSpace::Private && tree.rng.one_in(4) {
            let array = self.area(Area::Private(3));
            return self.within(tree, array, AREA << 3, size, align);
        }
        let base = self.own_pointer(tree, space);
        self.within(tree, base, AREA, size, align)
    }

    pub(super) fn readable_address(&mut self, tree: &mut Tree, size: u32, align: u32) -> Value {
        if self.features.unusual_data && tree.rng.one_in(3) {
            let is_private = tree.rng.bool();
            self.note(Kind::PrivateConstant, is_private);
            let base = if is_private {
                self.global("private", AddressSpace::Private, AREA)
            } else {
                self.listed_pointer(tree)
            };
            return self.within(tree, base, AREA, size, align);
        }
        let base = match tree.rng.u32(..if tree.uniform { 3 } else { 9 }) {
            0 if self.is_kernel() => self.given(Given::Input),
            1 if self.is_kernel() => self.given(Given::Table),
            0..3 => self.table(),
            _ => return self.own_address(tree, size, align),
        };
        self.within(tree, base, INPUT_BYTES / 2, size, align)
    }

    /// Indexes an object of `room` bytes, by sums that may wrap or go backwards on the way.
    fn within(&mut self, tree: &mut Tree, mut base: Value, room: u32, size: u32, align: u32) -> Value {
        let count = u64::from((room - size) / align + 1);
        let form = tree.rng.u32(..10);
        if form < 3 {
            return self.build().offset_bytes(base, tree.rng.u64(..count) * u64::from(align));
        }
        if !self.unit.counters.is_empty() && count >= MAX_TRIPS && tree.rng.bool() {
            let index = self.linear_in_counters(&mut tree.rng, count);
            return self.element(base, index, align);
        }
        let kept = Some(self.any_type(&mut tree.rng)).filter(|ty| ty.is_int() && !ty.is_vector() && ty.bits() > 16);
        let ty = tree.rng.pick(&[Type::I32, Type::I32, kept.unwrap_or(Type::I32), Type::I64, Type::I16]);
        let (any, mask, sign) = (self.operand(tree, ty), (1 << count.ilog2()) - 1, 1 << (ty.bits() - 1));
        let mut builder = self.build();
        let mut index = builder.binary_constant(Binary::And, any, if form == 3 { mask / 2 } else { mask });
        let mut signed = tree.rng.bool();
        match form {
            3 => {
                let step = builder.constant(ty, tree.rng.u64(..=mask / 2));
                index = builder.push_with(
                    Op::Binary(Binary::Add),
                    ty,
                    &[index, step],
                    tree.rng.pick(&[Flags::NO_SIGNED_WRAP, Flags::NO_UNSIGNED_WRAP]),
                );
            }
            4 => {
                let zero = builder.constant(ty, 0);
                index = builder.push_with(Op::Binary(Binary::Sub), ty, &[zero, index], Flags::NO_SIGNED_WRAP);
                (base, signed) = (builder.offset_bytes(base, mask * u64::from(align)), true);
            }
            5 => {
                let bias = tree.rng.pick(&[!mask, sign]);
                let biased = builder.binary_constant(Binary::Or, index, bias);
                index = builder.binary_constant(Binary::Add, biased, bias.wrapping_neg());
            }
            6 => index = builder.binary_constant(Binary::URem, any, count),
            _ => {}
        }
        if tree.rng.bool() {
            index = builder.resize(index, Type::I64, signed);
        }
        self.element(base, index, align)
    }

    /// `a * i + b * j + c`, below `count`.
    fn linear_in_counters(&mut self, rng: &mut Rng, count: u64) -> Value {
        let (ty, mut spare) = (rng.pick(&[Type::I32, Type::I32, Type::I64]), count - 1);
        let flags = rng.pick(&[Flags::empty(), Flags::NO_SIGNED_WRAP, Flags::NO_SIGNED_WRAP | Flags::NO_UNSIGNED_WRAP]);
        let mut sum = self.constant(ty, 0);
        for _ in 0..2 {
            let (counter, most) = (rng.pick(&self.unit.counters), spare / (MAX_TRIPS - 1));
            let factor = rng.u64(most.min(1)..=most.min(5));
            spare -= factor * (MAX_TRIPS - 1);
            let mut builder = self.build();
            let operands = [builder.resize(counter, ty, rng.bool()), builder.constant(ty, factor)];
            let term = builder.push_with(Op::Binary(Binary::Mul), ty, &operands, flags);
            sum = builder.push_with(Op::Binary(Binary::Add), ty, &[sum, term], flags);
        }
        let start = self.constant(ty, rng.u64(..=spare));
        let index = self.build().push_with(Op::Binary(Binary::Add), ty, &[sum, start], flags);
        self.build().resize(index, Type::I64, rng.bool())
    }

    /// Loads and stores close to each other, through one or two pointers that may meet.
    pub(super) fn neighbours(&mut self, rng: &mut Rng) {
        let (mut tree, align) = (self.root(rng), rng.pick(&[1, 2, 4, 4, 4, 16]));
        let bases = [(); 2].map(|()| self.own_address(&mut tree, 32, align));
        let (usual, stores_in_four, mut next) =
            (rng.pick(&[Type::I32, Type::I32, Type::I16, Type::I8]), rng.u32(..5), 0);
        let mut loaded = Vec::new();
        for _ in 0..rng.u32(2..9) {
            let ty = if rng.one_in(6) { rng.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]) } else { usual };
            let size = u64::from(ty.bits() / 8);
            let offset = if rng.one_in(4) || next + size > 32 { rng.u64(..32 / size) * size } else { next };
            next = offset + size;
            let (mut rng, None) = self.node(rng, &[Cut::Drop]) else { continue };
            let address = self.build().offset_bytes(bases[usize::from(rng.one_in(6))], offset);
            let access = Access::aligned(align).at_offset(offset);
            if rng.u32(..4) >= stores_in_four {
                loaded.push(self.build().load(ty, address, access));
                continue;
            }
            let value = match loaded.last() {
                Some(&last) if rng.bool() => self.convert(&mut rng, last, ty),
                _ => self.input(&mut rng, ty, false),
            };
            self.build().store(value, address, access);
        }
        loaded.into_iter().for_each(|value| self.observe(value));
    }

    /// A loop that moves a pointer through an area until it meets another.
    pub(super) fn walk(&mut self, rng: &mut Rng) {
        let (mut tree, space, ty) = (self.root(rng), self.own_space(rng), rng.pick(&[Type::I8, Type::I32, Type::I64]));
        let (base, any, size) = (self.own_pointer(&mut tree, space), self.operand(&mut tree, Type::I32), ty.bits() / 8);
        let (count, [header, step, after]) = (self.build().binary_constant(Binary::And, any, 7), self.blocks());
        let (end, backwards, access) = (self.element(base, count, size), rng.bool(), Access::aligned(size));
        let (start, stop) = if backwards { (end, base) } else { (base, end) };
        self.continue_in(header);
        let pointer = self.build().push(Op::Phi, Type::pointer(space), &[start]);
        let before = if backwards { IntPredicate::Ugt } else { IntPredicate::Ult };
        let more = self.build().compare(rng.pick(&[IntPredicate::Ne, before]), pointer, stop);
        self.build().branch(more, step, after);
        self.unit.block = step;
        let old = self.build().load(ty, pointer, access);
        self.observe(old);
        if rng.bool() {
            let new = self.build().not(old);
            self.build().store(new, pointer, access);
        }
        let one = self.constant(Type::I64, if backwards { u64::MAX } else { 1 });
        let next = self.element(pointer, one, size);
        self.build().jump(header);
        self.unit.function[pointer].operands.push(next);
        self.unit.block = after;
    }

    /// How a value of about this type is accessed: as which type, with how many bytes, and how aligned.
    fn manner(&self, rng: &mut Rng, ty: Type) -> (Type, u32, u32, Flags) {
        let is_whole_bytes =
            ty.bits().is_power_of_two() && ty.bits() >= 8 || !ty.is_vector() && ty.bits().is_multiple_of(8);
        let stored = if is_whole_bytes { ty } else { ty.with_element(Type::I16) };
        let layout = self.module.aggregates.layout(stored);
        let element = stored.bits().next_power_of_two() / 8;
        let align = rng.weighted(&[(6, layout.align.min(16)), (3, element), (1, 1), (1, 2)]);
        (stored, layout.size as u32, align, if rng.one_in(16) { Flags::VOLATILE } else { Flags::empty() })
    }

    pub(super) fn load(&mut self, tree: &mut Tree) -> Value {
        let (mut stored, mut size, mut align, flags) = self.manner(&mut tree.rng, tree.ty);
        if size > AREA {
            (stored, size, align) = (Type::I32, 4, 4);
        }
        let address = self.readable_address(tree, size, align);
        let value = self.build().push_with(Op::Load(Access::aligned(align)), stored, &[address], flags);
        self.convert(&mut tree.rng, value, tree.ty)
    }

    /// A tree for the operands of a statement.
    pub(super) fn root(&self, rng: &mut Rng) -> Tree {
        Tree::new(rng.fork(), Type::Void, false, self.features.expression_depth)
    }

    pub(super) fn store(&mut self, rng: &mut Rng) {
        let (mut tree, ty) = (self.root(rng), self.any_type(rng));
        let (stored, size, align, flags) = self.manner(rng, ty);
        let value = self.operand(&mut tree, stored);
        let bits = self.bits_of(value);
        let value = self.build().cast(Cast::Bits, bits, stored);
        let address = self.own_address(&mut tree, size, align);
        self.build().push_with(Op::Store(Access::aligned(align)), Type::Void, &[value, address], flags);
    }

    pub(super) fn copy(&mut self, rng: &mut Rng) {
        let (mut tree, size, align) =
            (self.root(rng), rng.pick(&[1, 3, 4, 7, 12, 16, 31, 48]), rng.pick(&[1, 2, 4, 16]));
        self.note(Kind::BlockCopy, true);
        let (target, access) = (self.own_address(&mut tree, size, align), Access::aligned(align));
        let mut count = self.constant(Type::I64, size.into());
        if rng.one_in(3) {
            let any = self.operand(&mut tree, Type::I32);
            count = self.build().binary_constant(Binary::And, any, size.into());
        }
        let (op, source) = match rng.bool() {
            true => (Op::SetMemory(access), self.operand(&mut tree, Type::I8)),
            false => (
                Op::CopyMemory { target: access, source: access, overlapping: true },
                self.readable_address(&mut tree, size, align),
            ),
        };
        self.build().push(op, Type::Void, &[target, source, count]);
    }

    /// Assigns a pointer variable, and sometimes asks about the pointer.
    pub(super) fn point(&mut self, rng: &mut Rng) {
        let (mut tree, space) = (self.root(rng), self.own_space(rng));
        let variable = Variable { ty: Type::pointer(space), uniform: false, index: rng.u32(..2) };
        let (old, pointer) = (self.read(variable), self.own_pointer(&mut tree, space));
        self.write(variable, pointer);
        let mut builder = self.build();
        let answer = match rng.u32(..6) {
            0 => builder.compare(IntPredicate::Eq, old, pointer),
            1 => builder.compare_constant(IntPredicate::Ne, pointer, 0),
            2 | 3 if space == AddressSpace::Generic => {
                let asked = rng.pick(&[AddressSpace::Private, AddressSpace::Global, AddressSpace::Local]);
                builder.push(Op::InSpace(asked), Type::BOOL, &[pointer])
            }
            _ => return,
        };
        self.observe(answer);
    }

    /// Moves a struct, which has no padding, between a variable and memory, changing a member on the way.
    pub(super) fn change_struct(&mut self, rng: &mut Rng) {
        let mut intern = |aggregate| self.module.aggregates.intern(aggregate).expect("it is small");
        let array = intern(Aggregate::Array { element: Type::I16, length: 2 });
        let fields = [Type::I64, Type::I32, array, Type::Vector(Scalar::Int(8), 4), Type::I8, Type::I8, Type::I16];
        let ty = intern(Aggregate::Struct { fields: fields.into(), packed: false });
        let (mut tree, variable, access) =
            (self.root(rng), Variable { ty, uniform: false, index: rng.u32(..2) }, Access::aligned(8));
        let mut whole = self.read(variable);
        if rng.bool() {
            let (address, condition) = (self.readable_address(&mut tree, 24, 8), self.operand(&mut tree, Type::BOOL));
            let loaded = self.build().load(ty, address, access);
            whole = match rng.u32(..3) {
                0 => loaded,
                1 => self.build().select(condition, loaded, whole),
                _ => {
                    self.only_if(condition, |_| {});
                    self.build().push(Op::Phi, ty, &[whole, loaded])
                }
            };
        }
        let [changed, seen] = [(); 2].map(|()| rng.u32(..fields.len() as u32));
        let member = match fields[changed as usize] {
            Type::Aggregate(_) => {
                let elements = [Type::I16; 2].map(|ty| self.operand(&mut tree, ty));
                self.build().push(Op::Build, array, &elements)
            }
            ty => self.operand(&mut tree, ty),
        };
        whole = self.build().push(Op::InsertMember(changed), ty, &[whole, member]);
        let mut member = self.build().push(Op::ExtractMember(seen), fields[seen as usize], &[whole]);
        if fields[seen as usize] == array {
            member = self.build().push(Op::ExtractMember(rng.u32(..2)), Type::I16, &[member]);
        }
        self.observe(member);
        self.write(variable, whole);
        if rng.bool() {
            let address = self.own_address(&mut tree, 24, 8);
            self.build().store(whole, address, access);
        }
    }
}

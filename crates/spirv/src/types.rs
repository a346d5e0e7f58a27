//! Types. The IR's pointers are opaque, so what each SPIR-V type is made of is kept here for access chains.

use spirv::{Dim, Op, StorageClass};
use xebec_ir::{AddressSpace, Aggregate, Aggregates, Handle, ImageAccess, ImageShape, Scalar, Type, evaluate};
use xebec_llvm::common::is_packed;

use crate::decorations::Decorations;
use crate::error::{Result, bail, ensure, enumerant, problem};
use crate::scan::{Declarations, Entity};
use crate::support::unsupported;
use crate::words::{Instruction, exactly, leading};

/// The deepest nesting of structs that every consumer must accept (section 2.17). It bounds all recursion on types.
const MAX_NESTING: u32 = 255;

#[derive(Clone, Copy, Debug)]
pub struct TypeInfo<'a> {
    pub ir: Type,
    pub shape: Shape<'a>,
    nesting: u32,
}

/// The ids of the types that a type refers to.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    Plain,
    Pointer(u32),
    ForwardPointer,
    Handle(Handle),
    SampledImage,
    /// A vector or an array.
    Sequence(u32),
    /// The `OpTypeStruct`.
    Struct(Instruction<'a>),
    Function {
        result: u32,
        parameters: &'a [u32],
    },
}

/// What one index of an access chain adds to the address.
pub enum Step {
    /// That many bytes.
    Field(u64),
    /// That many bytes times the index.
    Stride(u64),
}

impl Step {
    /// The bytes for a constant index of that many bits.
    pub fn bytes(self, index: u64, bits: u32) -> u64 {
        match self {
            Self::Field(offset) => offset,
            Self::Stride(stride) => stride.wrapping_mul(evaluate::sign_extend(bits, index) as u64),
        }
    }
}

impl<'a> Declarations<'a> {
    #[inline]
    pub fn ty(&self, id: u32) -> Result<&TypeInfo<'a>> {
        match self.entities.get(id) {
            Some(Entity::Type(info)) => Ok(info),
            _ => Err(self.not_a("a type", id)),
        }
    }

    /// A type that values can have.
    #[inline]
    pub fn value_type(&self, id: u32) -> Result<Type> {
        let ty = self.ty(id)?.ir;
        ensure!(ty != Type::Void, "no value can have the type %{id}");
        Ok(ty)
    }

    /// The id of the type that a pointer type points to.
    #[inline]
    pub fn pointee(&self, id: u32) -> Result<u32> {
        let info = self.ty(id)?;
        let Shape::Pointer(pointee) = info.shape else { bail!("a pointer is needed, not {}", info.ir) };
        Ok(pointee)
    }

    /// Follows the index at `place` in an access chain, given if it is constant, from one type's id to the next.
    #[inline]
    pub fn step(
        &self,
        op: Op,
        place: usize,
        id: u32,
        index: Option<u64>,
        aggregates: &Aggregates,
    ) -> Result<(u32, Step)> {
        if place == 0 && matches!(op, Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
            return Ok((id, Step::Stride(aggregates.layout(self.value_type(id)?).size)));
        }
        let info = self.ty(id)?;
        match (info.shape, info.ir) {
            (_, ty) if is_packed(ty) => bail!("a pointer to an element of {ty} is not supported"),
            (Shape::Sequence(element), _) => Ok((element, Step::Stride(aggregates.layout(self.ty(element)?.ir).size))),
            (Shape::Struct(declaration), Type::Aggregate(aggregate)) => {
                let Some(index) = index else { bail!("an index into a struct must be a constant") };
                let Some((_, offset)) = aggregates.member(aggregate, index) else {
                    bail!("the struct has no field {index}")
                };
                let field = self.fields(declaration).nth(index as usize).expect("the aggregate has these fields");
                Ok((field, Step::Field(offset)))
            }
            _ => bail!("an index goes into {}, which has no members", info.ir),
        }
    }

    fn fields(&self, declaration: Instruction<'a>) -> impl Iterator<Item = u32> + use<'a> {
        declaration.operands[1..].iter().copied().chain(self.continuation(declaration))
    }

    /// The type that an instruction declares.
    pub fn declare_type(
        &self,
        op: Op,
        instruction: Instruction<'a>,
        aggregates: &mut Aggregates,
    ) -> Result<TypeInfo<'a>> {
        let ([id], operands) = leading(instruction.operands)?;
        let flat = |ir, shape| Ok(TypeInfo { ir, shape, nesting: 0 });
        let mut nested = |aggregate, shape: Shape<'a>, members: &[u32]| {
            let nesting = 1 + members.iter().flat_map(|&id| self.ty(id)).map(|info| info.nesting).max().unwrap_or(0);
            ensure!(nesting <= MAX_NESTING, "types nested more than {MAX_NESTING} deep are not supported");
            let ir = aggregates.intern(aggregate).ok_or_else(|| problem!("the type's size does not fit in 64 bits"))?;
            Ok(TypeInfo { ir, shape, nesting })
        };
        match op {
            Op::TypeVoid => flat(Type::Void, Shape::Plain),
            Op::TypeBool => flat(Type::BOOL, Shape::Plain),
            Op::TypeInt => {
                let [bits, _signedness] = exactly(operands)?;
                ensure!((1..=64).contains(&bits), "integers of {bits} bits are not supported");
                flat(Type::int(bits), Shape::Plain)
            }
            Op::TypeFloat => match *operands {
                [bits @ (16 | 32 | 64)] => flat(Type::Scalar(Scalar::Float(bits as u8)), Shape::Plain),
                _ => bail!("floating-point types other than half, float and double are not supported"),
            },
            Op::TypeVector => {
                let [element, lanes] = exactly(operands)?;
                ensure!(matches!(lanes, 2..=4 | 8 | 16), "vectors of {lanes} elements are not supported");
                match self.ty(element)?.ir {
                    Type::Scalar(scalar @ (Scalar::Int(_) | Scalar::Float(_))) => {
                        flat(Type::Vector(scalar, lanes as u8), Shape::Sequence(element))
                    }
                    other => bail!("vectors of {} are not supported", other),
                }
            }
            Op::TypeArray => {
                let [element, length] = exactly(operands)?;
                let array = Aggregate::Array { element: self.value_type(element)?, length: self.integer(length)? };
                nested(array, Shape::Sequence(element), &[element])
            }
            Op::TypeStruct => {
                let ids: Vec<u32> = self.fields(instruction).collect();
                let fields = ids.iter().map(|&field| self.value_type(field)).collect::<Result<_>>()?;
                let Decorations { packed, volatile, .. } = *self.decorations(id);
                ensure!(!volatile, "the decoration Volatile is not supported on a struct's member");
                nested(Aggregate::Struct { fields, packed }, Shape::Struct(instruction), &ids)
            }
            Op::TypePointer => {
                let [class, pointee] = exactly(operands)?;
                flat(Type::pointer(address_space(class)?), Shape::Pointer(pointee))
            }
            Op::TypeForwardPointer => {
                flat(Type::pointer(address_space(exactly::<1>(operands)?[0])?), Shape::ForwardPointer)
            }
            Op::TypeFunction => {
                let ([result], parameters) = leading(operands)?;
                flat(Type::Void, Shape::Function { result, parameters })
            }
            Op::TypeEvent => flat(Type::pointer(AddressSpace::Private), Shape::Plain),
            Op::TypeImage => flat(Handle::IMAGE, Shape::Handle(image(operands)?)),
            Op::TypeSampler => flat(Handle::SAMPLER, Shape::Handle(Handle::Sampler)),
            Op::TypeSampledImage => {
                let fields = vec![self.value_type(exactly::<1>(operands)?[0])?, Handle::SAMPLER];
                ensure!(fields[0] == Handle::IMAGE, "only an image can be sampled");
                nested(Aggregate::Struct { fields, packed: false }, Shape::SampledImage, &[])
            }
            Op::TypeOpaque => bail!("the contents of an opaque struct are not known"),
            _ => Err(unsupported(op)),
        }
    }
}

/// The operands of `OpTypeImage`.
fn image(operands: &[u32]) -> Result<Handle> {
    let ([_, dimensions, depth, arrayed, multisampled, _, _], access) = leading(operands)?;
    ensure!(multisampled == 0, "multisampled images are not supported");
    let shape = match (Dim::from_u32(dimensions), arrayed != 0, depth == 1) {
        (Some(Dim::Dim1D), false, false) => ImageShape::Image1d,
        (Some(Dim::Dim1D), true, false) => ImageShape::Image1dArray,
        (Some(Dim::DimBuffer), false, false) => ImageShape::Image1dBuffer,
        (Some(Dim::Dim2D), false, false) => ImageShape::Image2d,
        (Some(Dim::Dim2D), true, false) => ImageShape::Image2dArray,
        (Some(Dim::Dim2D), false, true) => ImageShape::Image2dDepth,
        (Some(Dim::Dim2D), true, true) => ImageShape::Image2dArrayDepth,
        (Some(Dim::Dim3D), false, false) => ImageShape::Image3d,
        (other, ..) => bail!("this kind of {} image is not supported", enumerant(other, dimensions)),
    };
    let access = match access {
        [] | [0] => ImageAccess::ReadOnly,
        [1] => ImageAccess::WriteOnly,
        [2] => ImageAccess::ReadWrite,
        _ => bail!("the image's access qualifier is not known"),
    };
    Ok(Handle::Image(shape, access))
}

pub fn address_space(class: u32) -> Result<AddressSpace> {
    use StorageClass::*;
    match StorageClass::from_u32(class) {
        // A built-in variable whose address is taken becomes a private copy.
        Some(Function | Private | Input) => Ok(AddressSpace::Private),
        Some(CrossWorkgroup | DeviceOnlyALTERA | HostOnlyALTERA) => Ok(AddressSpace::Global),
        Some(UniformConstant) => Ok(AddressSpace::Constant),
        Some(Workgroup) => Ok(AddressSpace::Local),
        Some(Generic) => Ok(AddressSpace::Generic),
        Some(CodeSectionINTEL) => Ok(AddressSpace::Private),
        other => bail!("the storage class {} is not supported", enumerant(other, class)),
    }
}

/// How many members a vector or an aggregate has.
pub fn member_count(ty: Type, aggregates: &Aggregates) -> Result<u64> {
    match ty {
        Type::Vector(_, lanes) => Ok(lanes.into()),
        Type::Aggregate(id) => Ok(aggregates.member_count(id)),
        _ => bail!("{} has no members", ty),
    }
}

/// The type and byte offset of a member of a vector or an aggregate.
pub fn member(ty: Type, index: u64, aggregates: &Aggregates) -> Result<(Type, u64)> {
    let member = match ty {
        Type::Vector(scalar, lanes) if index < lanes.into() => Some((ty.element(), u64::from(scalar.size()) * index)),
        Type::Aggregate(id) => aggregates.member(id, index),
        _ => None,
    };
    member.ok_or_else(|| problem!("{} has no member {index}", ty))
}

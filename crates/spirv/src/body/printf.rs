//! OpenCL.std's `printf`.

use xebec_ir::{Builtin, Op, Type, Value};

use super::Body;
use crate::error::{Result, ensure};
use crate::words::leading;

impl Body<'_, '_> {
    pub(super) fn printf(&mut self, ty: Type, ids: &[u32]) -> Result<Value> {
        ensure!(ty == Type::I32, "printf gives i32, not {ty}");
        let ([format], arguments) = leading(ids)?;
        let mut operands = vec![self.pointer(format)?.value];
        for &id in arguments {
            let argument = self.operand(id)?;
            ensure!(argument.ty.scalar().is_some(), "printf takes only scalars and vectors");
            operands.push(argument.value);
        }
        Ok(self.builder().push(Op::Builtin(Builtin::Printf), ty, &operands))
    }
}

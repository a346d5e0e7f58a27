//! Fits a target's code to one of the products that it suits.

use xebec_isa::message::Operation;
use xebec_isa::{Instruction, Message, Product, decode_all};
use xebec_zebin::Kernel;

use crate::{Build, Error};

impl Build {
    /// Has the binary load on a product of the target that it was built for. Refuses code that is right for the target,
    /// but that a fault of this product alone could make wrong.
    pub fn adapt_to(&mut self, product: &Product) -> Result<(), Error> {
        self.program.target.product_family = if product.is_sibling { 0 } else { product.target.product_family };
        if product.needs_near_addresses {
            self.program.kernels.iter().try_for_each(|kernel| refuse_far_addresses(kernel, product))?;
        }
        Ok(())
    }
}

#[cold]
fn refuse_far_addresses(kernel: &Kernel, product: &Product) -> Result<(), Error> {
    let is_wide = |instruction: Instruction| {
        matches!(instruction.as_send().map(Message::decode), Some(Ok(Message::Scattered(access)))
            if access.a64 && instruction.lanes > 1 && matches!(access.operation, Operation::Load | Operation::Store))
    };
    if decode_all(&kernel.code, product.target).any(|(_, each)| each.is_ok_and(is_wide)) {
        return Err(Error::input(format!(
            "kernel `{}` loads or stores at a 64-bit address for each lane, which on {} needs workaround \
             14010595310; that is not supported, and the other Xe-LP devices do without it",
            kernel.name, product.names[0]
        )));
    }
    Ok(())
}

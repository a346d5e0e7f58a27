//! The warning about a kernel that spills.

use xebec_codegen::explain::Spill;
use xebec_ir::Module;
use xebec_zebin::SHARED_FUNCTIONS_KERNEL;

/// One line, about the function that spills most. Triton looks for the word "spilled".
#[cold]
pub fn warning(kernel: &str, spills: &[Spill], sources: &Module) -> String {
    let Spill { function, position, demand, budget, bytes } =
        spills.iter().rev().max_by_key(|spill| spill.bytes).expect("something has spilled");
    let place = sources.describe(*position).map(|place| place + ": ").unwrap_or_default();
    let who = match kernel {
        SHARED_FUNCTIONS_KERNEL => format!("function `{function}` spilled {bytes} bytes"),
        _ if kernel == function => format!("kernel `{kernel}` spilled {bytes} bytes"),
        _ => format!("kernel `{kernel}` spilled {bytes} bytes in `{function}`"),
    };
    let why = match demand > budget {
        true => format!("{demand} values are live at once, and {budget} fit"),
        false => "its uniform values do not fit".into(),
    };
    format!("warning: {place}{who}: {why} in registers; `xebec report` says more").replace(char::is_control, " ") + "\n"
}

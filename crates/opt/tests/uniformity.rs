//! Uniformity on graphs too long for a text case.

use xebec_ir::{Dominators, Loops, Op};
use xebec_opt::Uniformity;

/// Lanes part at the top of a ladder of uniform branches, whose rails cross at every rung, and stay apart to its end.
#[test]
fn a_search_that_runs_out_of_steps_errs_towards_varying() {
    const RUNGS: u32 = 400;
    let mut text = String::from(
        "define spir_kernel void @k(i1 %uniform) {
         entry:
           %id = call i32 @xebec.local_id.x()
           %varying = trunc i32 %id to i1
           br i1 %varying, label %left0, label %right0\n",
    );
    for rung in 0..RUNGS {
        for rail in ["left", "right"] {
            let next = rung + 1;
            text += &format!("{rail}{rung}:\n  br i1 %uniform, label %left{next}, label %right{next}\n");
        }
    }
    text += &format!(
        "left{RUNGS}:
           %met = phi i32 [ 1, %left{0} ], [ 2, %right{0} ]
           br label %after
         right{RUNGS}:
           br label %after
         after:
           br i1 %uniform, label %side, label %exit
         side:
           br label %exit
         exit:
           %together = phi i32 [ 1, %after ], [ 2, %side ]
           ret void
         }}",
        RUNGS - 1
    );
    let module = xebec_llvm::parse(&text).unwrap();
    let function = module.kernels().next().unwrap().1;
    let dominators = Dominators::new(function);
    let uniformity = Uniformity::new(function, &dominators, &Loops::new(function, &dominators));
    let phis = function.instructions().filter(|&value| function[value].op == Op::Phi);
    assert_eq!(phis.map(|phi| uniformity.is_uniform(phi)).collect::<Vec<_>>(), [false, true]);
}

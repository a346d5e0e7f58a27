//! SPIR-V as clang with LLVM's translator, and as ocloc, write it.

use xebec_ir::{ByValue, Op};
use xebec_witness::{Ocloc, llvm, require};

use crate::assembly::{read, run};

const SOURCE: &str = "
typedef struct { char tag; long wide; } record;
constant int table[4] = {2, 3, 5, 7};
constant int *constant rest = table + 1;
int pick(record r, int *where) { return r.wide + (to_private(where) ? *where : 100); }
kernel void first(global int *out) {
    record r = {1, 40};
    int own = rest[get_global_id(0) % 3];
    out[0] = pick(r, &own);
    out[1] = pick(r, out);
    switch (own) { case 5: out[2] = convert_uchar_sat(own * 100.5f); break; case 6: out[2] = 1; }
    for (int i = 0; i < own; i++) atomic_add(out + 3, rotate(i, 4) + (int)fmax((float2)(i, 1), 2.0f).x);
    barrier(CLK_GLOBAL_MEM_FENCE);
}
__attribute__((reqd_work_group_size(8, 2, 1)))
kernel void second(global float4 *restrict values, record settings, local long16 *scratch) {
    values[0] = settings.wide;
}
";

fn modules() -> Vec<Vec<u8>> {
    let flags: [&[&str]; 3] = [&["-O0", "--spirv-max-version=1.0"], &["-O2"], &["-O1", "-g"]];
    let translate = |flags: &[&str]| llvm::source_to_spirv(SOURCE, &[&["-cl-std=CL2.0"], flags].concat()).unwrap();
    let mut modules = Vec::from(flags.map(translate));
    modules.push(Ocloc::default().options("-cl-std=CL2.0 -cl-kernel-arg-info").source_to_spirv(SOURCE).unwrap());
    modules
}

#[test]
fn every_front_end_gives_the_same_program() {
    require!(Clang, LlvmSpirv, Ocloc, Opt);
    let modules: Vec<_> = modules().iter().map(|bytes| read(bytes)).collect();
    for module in &modules {
        assert_eq!(run(module, 4), [45, 140, 255, 173]);
        let kernels: Vec<_> = module.kernels().map(|(_, kernel)| kernel).collect();
        let [first, second] = kernels[..] else { panic!("{} kernels", kernels.len()) };
        assert_eq!([&first.name, &second.name], ["first", "second"]);
        assert!(second.values.values().all(|value| !matches!(value.op, Op::Call(_))), "the wrapper is still there");
        assert_eq!(second.kernel.as_ref().unwrap().required_group_size, Some([8, 2, 1]));
        assert!(second.parameters[0].no_alias);
        assert!(matches!(second.parameters[1].by_value, Some(ByValue { size: 16, align: 8, ty: Some(_) })));
        assert_eq!(second.parameters[2].align, 128);
    }

    let (debug, second) = (&modules[2], modules[2].kernels().nth(1).unwrap().1);
    let store = second.values.values().find(|value| matches!(value.op, Op::Store(_))).unwrap();
    assert!(debug.describe(store.position).unwrap().ends_with("kernel.cl:17:15"));

    let parameters = &modules[3].kernels().nth(1).unwrap().1.parameters;
    let declared: Vec<_> = parameters.iter().map(|each| format!("{} {}", each.type_name, each.name)).collect();
    assert_eq!(declared, ["float4* values", "record settings", "long16* scratch"]);
}

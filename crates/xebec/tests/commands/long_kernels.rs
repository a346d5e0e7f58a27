//! A kernel with so many instructions that it is finished in pieces, with branches and messages under way at the cuts.

use crate::folder::Folder;

/// Divergent diamonds that take `%x{first}` in `b{first}` to `%x{last}` in `b{last}`.
fn diamonds(first: usize, last: usize) -> String {
    let diamond = |before: usize| {
        let now = before + 1;
        format!(
            "  %loaded{now} = load volatile i32, ptr addrspace(1) %own
  %product{now} = mul i32 %x{before}, %id
  %high{now} = lshr i32 %product{now}, {shift}
  %bit{now} = and i32 %high{now}, 1
  %taken{now} = icmp eq i32 %bit{now}, 0
  br i1 %taken{now}, label %side{now}, label %b{now}
side{now}:
  %mixed{now} = xor i32 %high{now}, %loaded{now}
  store volatile i32 %mixed{now}, ptr addrspace(1) %own
  br label %b{now}
b{now}:
  %chosen{now} = phi i32 [ %mixed{now}, %side{now} ], [ %loaded{now}, %b{before} ]
  %x{now} = add i32 %chosen{now}, {addend}
",
            shift = 1 + now % 13,
            addend = now * 2_000_003
        )
    };
    (first..last).map(diamond).collect()
}

/// An early exit jumps over all cuts, and the first must wait for the end of a loop.
fn kernel() -> String {
    format!(
        "define spir_kernel void @k(ptr addrspace(1) %out) {{
start:
  %id = call i32 @xebec.global_id.x()
  %own = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %rounds = and i32 %id, 3
  %idle = icmp eq i32 %rounds, 0
  br i1 %idle, label %end, label %b0
b0:
  %x0 = phi i32 [ %id, %start ], [ %x250, %b250 ]
  %round = phi i32 [ 0, %start ], [ %next, %b250 ]
{}  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %b0, label %b251
b251:
  %x251 = xor i32 %x250, %next
{}  store i32 %x700, ptr addrspace(1) %own
  br label %end
end:
  ret void
}}",
        diamonds(0, 250),
        diamonds(251, 700)
    )
}

#[test]
fn it_gives_the_interpreters_result_on_each_target() {
    let folder = Folder::new();
    folder.write("k.ll", kernel());
    for target in ["dg2", "tgl", "pvc"] {
        let run =
            format!("run k.ll --target {target} --simd 32 --kernel k --global 64 --arg zeros:u32:64 --check-result");
        let output = folder.command(&run).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "The result is the interpreter's.\n", "{target}");
    }
    let listing = folder.command("build k.ll --simd 32 --emit asm").output().unwrap().stdout;
    let count = listing.iter().filter(|&&byte| byte == b'\n').count();
    assert!(count > 3 * 4096, "{count} lines are too few for two cuts");
}

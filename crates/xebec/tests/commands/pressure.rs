//! What rematerialisation and its chains do to the machine code.

use crate::folder::Folder;

/// Stores to `count` addresses before a loop and again after it.
fn far_addresses(count: usize) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..count).map(line).collect::<String>();
    let store = |value: &str, n| format!("  call void @xebec.store.buffer0.align4(i32 {value}, i32 %a{n})\n");
    let before = each(&|n| format!("  %a{n} = xor i32 %base, {}\n{}", 4096 * (n + 1), store("%id", n)));
    let after = each(&|n| store("%z", n));
    let load = |n| format!("  %y{n} = call i32 @xebec.load.buffer0.align4(i32 %y{})\n", n - 1);
    let loads: String = (1..=32).map(load).collect();
    format!(
        "define spir_kernel void @far(ptr addrspace(1) %p) {{
entry:
  %id = call i32 @xebec.local_id.x()
  %base = shl i32 %id, 2
{before}  br label %loop
loop:
  %y0 = phi i32 [ %base, %entry ], [ %z, %loop ]
{loads}  %z = and i32 %y32, 1020
  %again = icmp ne i32 %z, 0
  br i1 %again, label %loop, label %exit
exit:
{after}  ret void
}}
"
    )
}

#[test]
fn recomputed_addresses_give_a_wider_thread() {
    let folder = Folder::new();
    folder.write("far.ll", far_addresses(32));
    assert!(folder.succeed("build far.ll --emit asm --skip-pass rematerialize").contains("SIMD16"));
    assert!(folder.succeed("build far.ll --emit asm").contains("SIMD32"));
    let figures = |options: &str| folder.succeed(&format!("opt far.ll --print pressure {options}"));
    assert!(figures("").contains("SIMD16: peak") && figures("--pass rematerialize").contains("SIMD32: peak"));
}

#[test]
fn recomputed_addresses_are_not_spilled() {
    let folder = Folder::new();
    folder.write("far.ll", far_addresses(40));
    let messages = |options: &str| {
        folder.succeed(&format!("build far.ll --emit asm --simd 32 {options}")).matches("send.ugm").count()
    };
    // Each of the kernel's own accesses is two messages, of 16 lanes each.
    assert_eq!(messages(""), 2 * (2 * 40 + 32));
    assert!(messages("--skip-pass rematerialize") > messages(""));
}

/// How many of `count` loads stand right behind the two instructions that compute their address.
fn whole_chains(count: usize, mark: &str) -> usize {
    let mut text = String::from("define spir_kernel void @chains(ptr addrspace(1) %p) {\n");
    text += "  %id = call i32 @xebec.local_id.x()\n  %s0 = call i32 @xebec.load.buffer0.align4(i32 %id)\n";
    for n in 1..=count {
        text += &format!("  %a{n} = add i32 %s0, {}{mark}\n  %b{n} = lshr i32 %a{n}, 3{mark}\n", 4096 + n);
        text += &format!("  %x{n} = call i32 @xebec.load.buffer0.align4(i32 %b{n})\n");
        text += &format!("  %m{n} = mul i32 %s{}, 77\n  %s{n} = xor i32 %m{n}, %x{n}\n", n - 1);
    }
    text += &format!("  call void @xebec.store.buffer0.align4(i32 %s{count}, i32 %id)\n  ret void\n}}\n");
    let folder = Folder::new();
    folder.write("chains.ll", text);
    let assembly = folder.succeed("build chains.ll --emit asm --simd 8");
    let lines: Vec<&str> = assembly.lines().filter(|line| !line.contains("sync.")).collect();
    let is_whole = |lines: &[&str], n: usize| {
        lines[0].contains(&format!(" {}:", 4096 + n)) && lines[1].contains("shr") && lines[2].contains("send")
    };
    (1..=count).filter(|&n| lines.windows(3).any(|lines| is_whole(lines, n))).count()
}

#[test]
fn the_scheduler_keeps_each_chain_before_its_target() {
    // That is more code than the scheduler takes at once.
    assert_eq!(whole_chains(40, ", !xebec.flags !{!\"remat\"}"), 40);
    assert!(whole_chains(40, "") < 20);
}

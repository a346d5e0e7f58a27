//! `drop-blocks`, which changes what a function computes and so has no place among the cases.

use xebec_opt::drop_blocks::drop_blocks;

const SOURCE: &str = "
define i32 @f(i32 %n, ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  switch i32 %i, label %latch [ i32 1, label %one i32 2, label %two i32 3, label %one i32 4, label %spin ]
one:
  %loaded = load i32, ptr %p
  br label %latch
two:
  store i32 2, ptr %p
  %early = icmp eq i32 %n, 9
  br i1 %early, label %leave, label %one
spin:
  br label %spin
latch:
  %step = phi i32 [ 1, %body ], [ %loaded, %one ]
  %next = add i32 %i, %step
  br label %head
leave:
  ret i32 -1
done:
  ret i32 %i
}";

const LABELS: [&str; 8] = ["head", "body", "one", "two", "spin", "latch", "leave", "done"];

fn without(labels: &[&str]) -> String {
    let mut module = xebec_llvm::parse(SOURCE).unwrap();
    drop_blocks(&mut module, &labels.iter().map(|label| label.to_string()).collect::<Vec<_>>()).unwrap();
    xebec_ir::verify(&module).unwrap_or_else(|invalid| panic!("without {labels:?}: {invalid}"));
    xebec_llvm::print(&module)
}

#[test]
fn any_blocks_can_go() {
    for chosen in 0..1 << LABELS.len() {
        let labels: Vec<&str> =
            (0..).zip(LABELS).filter(|(bit, _)| chosen >> bit & 1 == 1).map(|pair| pair.1).collect();
        let text = without(&labels);
        xebec_llvm::parse(&text).unwrap();
        assert!(labels.iter().all(|label| !text.contains(&format!("\n{label}:"))), "{labels:?}\n{text}");
    }
}

#[test]
fn a_loop_without_its_test_is_left() {
    let text = without(&["head"]);
    assert!(text.contains("entry:\n  br label %done\n\ndone:\n  ret i32 undef\n}"), "{text}");
}

#[test]
fn an_edge_that_is_there_keeps_its_value() {
    let text = without(&["one"]);
    assert!(
        text.contains("[ 1, %body ]") && text.contains("[ undef, %two ]") && text.contains("store i32 2"),
        "{text}"
    );
}

#[test]
fn a_dropped_exit_still_leaves_the_loop() {
    let text = without(&["done"]);
    assert!(text.contains("br i1 %more, label %body, label %0") && text.contains("0:\n  ret i32 undef"), "{text}");
}

; passes: layout-blocks
; The exit stands inside the loop, and a join before one of its sides.
define spir_kernel void @scattered(ptr addrspace(1) %out, i32 %n) {
entry:
  br label %head
end:
  ret void
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %done = icmp eq i32 %i, %n
  br i1 %done, label %exit, label %body
exit:
  store i32 %i, ptr addrspace(1) %out
  br label %end
latch:
  %next = add i32 %i, 1
  br label %head
body:
  %odd = trunc i32 %i to i1
  br i1 %odd, label %side, label %latch
side:
  store i32 0, ptr addrspace(1) %out
  br label %latch
}

; An order that is good already stays, and each of several returns with its own path.
define i32 @good(i1 %c) {
entry:
  br i1 %c, label %right, label %left
left:
  br label %left.end
left.end:
  ret i32 1
right:
  br label %right.end
right.end:
  ret i32 2
}

; A cycle with two entries is no loop. A block that nothing reaches goes.
define void @irreducible(i1 %c, i1 %d) {
entry:
  br i1 %c, label %one, label %two
end:
  ret void
lost:
  br label %two
two:
  br i1 %d, label %one, label %end
one:
  br label %two
}

; ---- expected ----
; define spir_kernel void @scattered(ptr addrspace(1) %out, i32 %n) {
; entry:
;   br label %head
;
; head:
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   %done = icmp eq i32 %i, %n
;   br i1 %done, label %exit, label %body
;
; body:
;   %odd = trunc i32 %i to i1
;   br i1 %odd, label %side, label %latch
;
; side:
;   store i32 0, ptr addrspace(1) %out, align 4
;   br label %latch
;
; latch:
;   %next = add i32 %i, 1
;   br label %head
;
; exit:
;   store i32 %i, ptr addrspace(1) %out, align 4
;   br label %end
;
; end:
;   ret void
; }
;
; define spir_func i32 @good(i1 %c) {
; entry:
;   br i1 %c, label %right, label %left
;
; left:
;   br label %left.end
;
; left.end:
;   ret i32 1
;
; right:
;   br label %right.end
;
; right.end:
;   ret i32 2
; }
;
; define spir_func void @irreducible(i1 %c, i1 %d) {
; entry:
;   br i1 %c, label %one, label %two
;
; two:
;   br i1 %d, label %one, label %end
;
; one:
;   br label %two
;
; end:
;   ret void
; }

; passes: reassociate, hoist-invariants, reduce-strength
; The invariant terms combine in front of the loop, and the product becomes a counter.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 2, %entry ], [ %next, %loop ]
  %row = mul i32 %i, %n
  %a = add i32 %row, %x
  %b = add i32 %a, %n
  %c = add i32 %b, 7
  %offset = shl i32 %c, 2
  store volatile i32 %offset, ptr addrspace(1) %p
  %next = add i32 %i, 3
  %more = icmp ult i32 %next, 20
  br i1 %more, label %loop, label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %0 = add i32 %n, 7
;   %1 = add i32 %x, %0
;   %2 = shl i32 %n, 1
;   %3 = add i32 %1, %2
;   %4 = shl i32 %3, 2
;   %5 = mul i32 %n, 12
;   br label %loop
;
; loop:
;   %i = phi i32 [ 2, %entry ], [ %next, %loop ]
;   %6 = phi i32 [ %4, %entry ], [ %7, %loop ]
;   store volatile i32 %6, ptr addrspace(1) %p, align 4
;   %next = add i32 %i, 3
;   %more = icmp ult i32 %next, 20
;   %7 = add i32 %5, %6
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }

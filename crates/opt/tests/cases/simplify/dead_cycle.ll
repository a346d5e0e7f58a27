; passes: remove-dead-code
; Two values that only feed each other go. A volatile load stays.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %kept = load volatile i32, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %dead = phi i32 [ 1, %entry ], [ %doubled, %loop ]
  %doubled = shl i32 %dead, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %kept = load volatile i32, ptr addrspace(1) %p, align 4
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, %n
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }

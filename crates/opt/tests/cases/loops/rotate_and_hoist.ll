; passes: rotate-loops, hoist-invariants
; The product and the load through the restricted pointer leave the loop. The load that the store may change stays.
define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) noalias %q, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %end
body:
  %fixed = load i32, ptr addrspace(1) %q
  %scaled = mul i32 %fixed, %n
  %changing = load i32, ptr addrspace(1) %p
  %sum = add i32 %scaled, %changing
  %pi = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 %sum, ptr addrspace(1) %pi
  %next = add i32 %i, 1
  br label %head
end:
  store i32 %i, ptr addrspace(1) %q
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) noalias %q, i32 %n) {
; entry:
;   %0 = icmp sgt i32 %n, 0
;   br i1 %0, label %1, label %end
;
; 1:
;   %fixed = load i32, ptr addrspace(1) %q, align 4
;   %scaled = mul i32 %n, %fixed
;   br label %body
;
; body:
;   %2 = phi i32 [ 0, %1 ], [ %next, %body ]
;   %changing = load i32, ptr addrspace(1) %p, align 4
;   %sum = add i32 %scaled, %changing
;   %pi = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %2
;   store i32 %sum, ptr addrspace(1) %pi, align 4
;   %next = add i32 %2, 1
;   %more = icmp sgt i32 %n, %next
;   br i1 %more, label %body, label %end
;
; end:
;   %3 = phi i32 [ 0, %entry ], [ %next, %body ]
;   store i32 %3, ptr addrspace(1) %q, align 4
;   ret void
; }

; passes: simplify,merge-branches,reassociate,sink,hoist-invariants,rematerialize

; Marked copies are not shared, merged, sunk or hoisted, and a chain that has come apart is gathered at its target.
define spir_kernel void @copies(ptr addrspace(1) %p, i32 %n) {
entry:
  %plain = xor i32 %n, 5
  %early = xor i32 %n, 5, !xebec.flags !{!"remat"}
  store i32 %plain, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %invariant = xor i32 %n, 5, !xebec.flags !{!"remat"}
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %invariant
  %next = add i32 %i, 1
  store volatile i32 %next, ptr addrspace(1) %a
  %again = icmp ult i32 %next, %n
  br i1 %again, label %loop, label %after
after:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %left, label %right
left:
  %l = add i32 %n, 9, !xebec.flags !{!"remat"}
  %b = getelementptr i32, ptr addrspace(1) %p, i32 %l
  store i32 %early, ptr addrspace(1) %b
  ret void
right:
  %r = add i32 %n, 9, !xebec.flags !{!"remat"}
  %c = getelementptr i8, ptr addrspace(1) %p, i32 %r
  store i8 2, ptr addrspace(1) %c
  ret void
}

; ---- expected ----
; define spir_kernel void @copies(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %plain = xor i32 %n, 5
;   %early = xor i32 %n, 5, !xebec.flags !{!"remat"}
;   store i32 %plain, ptr addrspace(1) %p, align 4
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %next = add i32 %i, 1
;   %invariant = xor i32 %n, 5, !xebec.flags !{!"remat"}
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %invariant
;   store volatile i32 %next, ptr addrspace(1) %a, align 4
;   %again = icmp ugt i32 %n, %next
;   br i1 %again, label %loop, label %after
;
; after:
;   %odd = trunc i32 %n to i1
;   br i1 %odd, label %left, label %right
;
; left:
;   %l = add i32 %n, 9, !xebec.flags !{!"remat"}
;   %b = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %l
;   store i32 %early, ptr addrspace(1) %b, align 4
;   ret void
;
; right:
;   %r = add i32 %n, 9, !xebec.flags !{!"remat"}
;   %c = getelementptr i8, ptr addrspace(1) %p, i32 %r
;   store i8 2, ptr addrspace(1) %c, align 1
;   ret void
; }

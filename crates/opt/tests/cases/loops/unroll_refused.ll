; passes: unroll
; One loop is too long, and the source forbids the others.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %long
long:
  %i = phi i32 [ 0, %entry ], [ %i1, %long ]
  store volatile i32 %i, ptr addrspace(1) %p
  %i1 = add i32 %i, 1
  %more = icmp ne i32 %i1, 200
  br i1 %more, label %long, label %short
short:
  %j = phi i32 [ 0, %long ], [ %j1, %short ]
  store volatile i32 %j, ptr addrspace(1) %p
  %j1 = add i32 %j, 1
  %again = icmp ne i32 %j1, 2
  br i1 %again, label %short, label %once, !llvm.loop !0
once:
  %l = phi i32 [ 0, %short ], [ %l1, %once ]
  store volatile i32 %l, ptr addrspace(1) %p
  %l1 = add i32 %l, 1
  %further = icmp ne i32 %l1, 3
  br i1 %further, label %once, label %end, !llvm.loop !2
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = distinct !{!2, !3}
!3 = !{!"llvm.loop.unroll.count", i32 1}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   br label %long
;
; long:
;   %i = phi i32 [ 0, %entry ], [ %i1, %long ]
;   store volatile i32 %i, ptr addrspace(1) %p, align 4
;   %i1 = add i32 %i, 1
;   %more = icmp ne i32 %i1, 200
;   br i1 %more, label %long, label %short
;
; short:
;   %j = phi i32 [ 0, %long ], [ %j1, %short ]
;   store volatile i32 %j, ptr addrspace(1) %p, align 4
;   %j1 = add i32 %j, 1
;   %again = icmp ne i32 %j1, 2
;   br i1 %again, label %short, label %once, !llvm.loop !0
;
; once:
;   %l = phi i32 [ 0, %short ], [ %l1, %once ]
;   store volatile i32 %l, ptr addrspace(1) %p, align 4
;   %l1 = add i32 %l, 1
;   %further = icmp ne i32 %l1, 3
;   br i1 %further, label %once, label %end, !llvm.loop !1
;
; end:
;   ret void
; }

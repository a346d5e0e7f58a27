; passes: unroll
; One loop is too long, and the source forbids the other.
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
  br i1 %again, label %short, label %end, !llvm.loop !0
end:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}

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
;   br i1 %again, label %short, label %end, !llvm.loop !0
;
; end:
;   ret void
; }

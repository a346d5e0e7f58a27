; passes: make-reducible,unify-exits,close-loops,layout-blocks
declare i64 @_Z12get_local_idj(i32)

define spir_kernel void @two_entries(i1 %start, i1 %again) {
entry:
  br i1 %start, label %left, label %right
left:
  %x = phi i32 [ 1, %entry ], [ 2, %right ]
  br label %right
right:
  br i1 %again, label %left, label %exit
exit:
  ret void
}

; The counter leaves by either exit, and the loop's blocks come before both.
define spir_kernel void @search(ptr addrspace(1) %out) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %header
header:
  %counter = phi i64 [ 0, %entry ], [ %next, %latch ]
  %is_mine = icmp eq i64 %counter, %id
  br i1 %is_mine, label %found, label %latch
found:
  br label %exit
latch:
  %next = add i64 %counter, 1
  %again = icmp ult i64 %next, 10
  br i1 %again, label %header, label %exit
exit:
  store i64 %counter, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @two_entries(i1 %start, i1 %again) {
; entry:
;   br i1 %start, label %0, label %1
;
; 0:
;   br label %2
;
; 1:
;   br label %2
;
; 2:
;   %3 = phi i32 [ 0, %1 ], [ 0, %6 ], [ 1, %0 ]
;   %4 = phi i32 [ undef, %1 ], [ undef, %6 ], [ 1, %0 ]
;   %5 = icmp eq i32 %3, 1
;   br i1 %5, label %left, label %right
;
; right:
;   br i1 %again, label %left, label %exit
;
; left:
;   %x = phi i32 [ 2, %right ], [ %4, %2 ]
;   br label %6
;
; 6:
;   br label %2
;
; exit:
;   ret void
; }
;
; define spir_kernel void @search(ptr addrspace(1) %out) {
; entry:
;   %0 = call i32 @xebec.local_id.x()
;   %id = zext i32 %0 to i64
;   br label %header
;
; header:
;   %counter = phi i64 [ 0, %entry ], [ %next, %latch ]
;   %is_mine = icmp eq i64 %counter, %id
;   br i1 %is_mine, label %found, label %latch
;
; latch:
;   %next = add i64 %counter, 1
;   %again = icmp ult i64 %next, 10
;   br i1 %again, label %header, label %exit
;
; found:
;   %1 = phi i64 [ %counter, %header ]
;   br label %exit
;
; exit:
;   %2 = phi i64 [ %1, %found ], [ %counter, %latch ]
;   store i64 %2, ptr addrspace(1) %out, align 8
;   ret void
; }

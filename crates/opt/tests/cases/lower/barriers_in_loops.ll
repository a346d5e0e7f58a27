; passes: make-reducible,unify-exits,layout-blocks
declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32)

; Lanes go round without the barrier for different numbers of times, so that way round must be an inner loop.
define spir_kernel void @nested(i1 %again) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %header
header:
  %count = phi i64 [ 0, %entry ], [ %next, %header ], [ 0, %wait ]
  %next = add i64 %count, 1
  %is_busy = icmp ult i64 %count, %id
  br i1 %is_busy, label %header, label %wait
wait:
  call void @_Z7barrierj(i32 1)
  br i1 %again, label %header, label %exit
exit:
  ret void
}

; Here a lane that continues must wait for the others before it meets the barrier again.
define spir_kernel void @continued(i1 %skip) {
entry:
  br label %header
header:
  call void @_Z7barrierj(i32 1)
  br i1 %skip, label %header, label %rest
rest:
  br label %header
}

; ---- expected ----
; define spir_kernel void @nested(i1 %again) {
; entry:
;   %0 = call i32 @xebec.local_id.x()
;   %id = zext i32 %0 to i64
;   br label %1
;
; 1:
;   br label %header
;
; header:
;   %count = phi i64 [ %next, %header ], [ 0, %1 ]
;   %next = add i64 %count, 1
;   %is_busy = icmp ult i64 %count, %id
;   br i1 %is_busy, label %header, label %wait
;
; wait:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   br i1 %again, label %1, label %exit
;
; exit:
;   ret void
; }
;
; define spir_kernel void @continued(i1 %skip) {
; entry:
;   br label %header
;
; header:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   br i1 %skip, label %0, label %rest
;
; rest:
;   br label %0
;
; 0:
;   br label %header
; }

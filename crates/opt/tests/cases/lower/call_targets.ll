; passes: default
; A target that differs between lanes is called in a loop.
declare i64 @_Z12get_local_idj(i32)

define spir_kernel void @k(ptr addrspace(1) %table) {
  %id = call i64 @_Z12get_local_idj(i32 0)
  %entry = getelementptr inbounds ptr, ptr addrspace(1) %table, i64 %id
  %target = load ptr, ptr addrspace(1) %entry
  %r = call i64 %target(i32 7)
  store i64 %r, ptr addrspace(1) %entry
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %table) {
;   %1 = call i32 @xebec.local_id.x()
;   %2 = shl i32 %1, 3
;   %3 = call i32 @xebec.load.buffer0.align8.i32(i32 %2)
;   br label %4
;
; 4:
;   %5 = call i32 @xebec.first_lane(i32 %3)
;   %6 = icmp eq i32 %3, %5
;   br i1 %6, label %7, label %11
;
; 7:
;   %8 = call spir_func <2 x i32> @prototype.0(i32 7, i32 %5)
;   %9 = extractelement <2 x i32> %8, i32 0
;   %10 = extractelement <2 x i32> %8, i32 1
;   br label %11
;
; 11:
;   %12 = phi i32 [ undef, %4 ], [ %9, %7 ]
;   %13 = phi i32 [ undef, %4 ], [ %10, %7 ]
;   br i1 %6, label %14, label %4
;
; 14:
;   %15 = call <2 x i32> @xebec.build.v2i32(i32 %12, i32 %13)
;   call void @xebec.store.buffer0.align8.v2i32(<2 x i32> %15, i32 %2)
;   ret void
; }

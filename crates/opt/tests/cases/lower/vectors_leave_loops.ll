; passes: localize-vectors,close-loops
define spir_kernel void @after_the_loop(ptr addrspace(1) %p) {
entry:
  %id = call i32 @xebec.local_id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %loaded = call <2 x i32> @xebec.load.buffer0.align4(i32 %i)
  %next = add i32 %i, 4
  %built = call <2 x i32> @xebec.build(i32 %next, i32 7)
  %again = icmp ult i32 %i, %id
  br i1 %again, label %loop, label %exit
exit:
  %second = extractelement <2 x i32> %loaded, i32 1
  call void @xebec.store.buffer0.align4(<2 x i32> %built, i32 %second)
  ret void
}

; ---- expected ----
; define spir_kernel void @after_the_loop(ptr addrspace(1) %p) {
; entry:
;   %id = call i32 @xebec.local_id.x()
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %loaded = call <2 x i32> @xebec.load.buffer0.align4.v2i32(i32 %i)
;   %next = add i32 %i, 4
;   %built = call <2 x i32> @xebec.build.v2i32(i32 %next, i32 7)
;   %again = icmp ult i32 %i, %id
;   %second = extractelement <2 x i32> %loaded, i32 1
;   br i1 %again, label %loop, label %exit
;
; exit:
;   %0 = phi i32 [ %next, %loop ]
;   %1 = phi i32 [ %second, %loop ]
;   %2 = call <2 x i32> @xebec.build.v2i32(i32 %0, i32 7)
;   call void @xebec.store.buffer0.align4.v2i32(<2 x i32> %2, i32 %1)
;   ret void
; }

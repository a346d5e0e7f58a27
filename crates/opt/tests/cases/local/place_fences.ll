; passes: place-fences
; In @tree the fence moves to the two stores. It stays where a thread would meet two, or one in each iteration.
@cell = internal addrspace(3) global i32 undef

define spir_kernel void @tree(i1 %c) {
entry:
  store i32 0, ptr addrspace(3) @cell
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  br i1 %c, label %side, label %latch
side:
  store i32 1, ptr addrspace(3) @cell
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  ret void
}

define spir_kernel void @two_stores(i1 %c) {
entry:
  br i1 %c, label %first, label %between
first:
  store i32 0, ptr addrspace(3) @cell
  br label %between
between:
  br i1 %c, label %second, label %end
second:
  store i32 1, ptr addrspace(3) @cell
  br label %end
end:
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  ; Nothing is left for this one to wait for.
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  ret void
}

define spir_kernel void @stores_in_loop(i1 %c) {
entry:
  br i1 %c, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr addrspace(3) @cell
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %end
end:
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  ret void
}

; Its caller may have accessed local memory.
define spir_func void @callee() {
  call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
  ret void
}

declare void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()

; ---- expected ----
; define spir_kernel void @tree(i1 %c) {
; entry:
;   store i32 0, ptr addrspace(3) @cell, align 4
;   call void @xebec.fence.workgroup.acq_rel.local()
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %latch ]
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel()
;   br i1 %c, label %side, label %latch
;
; side:
;   store i32 1, ptr addrspace(3) @cell, align 4
;   call void @xebec.fence.workgroup.acq_rel.local()
;   br label %latch
;
; latch:
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, 3
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }
;
; define spir_kernel void @two_stores(i1 %c) {
; entry:
;   br i1 %c, label %first, label %between
;
; first:
;   store i32 0, ptr addrspace(3) @cell, align 4
;   br label %between
;
; between:
;   br i1 %c, label %second, label %end
;
; second:
;   store i32 1, ptr addrspace(3) @cell, align 4
;   br label %end
;
; end:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel()
;   ret void
; }
;
; define spir_kernel void @stores_in_loop(i1 %c) {
; entry:
;   br i1 %c, label %loop, label %end
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   store i32 %i, ptr addrspace(3) @cell, align 4
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, 3
;   br i1 %more, label %loop, label %end
;
; end:
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   ret void
; }
;
; define spir_func void @callee() {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   ret void
; }

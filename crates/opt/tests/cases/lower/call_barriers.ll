; passes: default
; calls: subroutine
; The loop goes round with and without the barrier in `wait`, so it becomes two.
declare void @_Z7barrierj(i32)

define void @wait() noinline {
  call void @_Z7barrierj(i32 1)
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p) {
entry:
  br label %head
head:
  %x = load volatile i32, ptr addrspace(1) %p
  %again = icmp eq i32 %x, 0
  br i1 %again, label %head, label %meet
meet:
  call void @wait()
  %more = icmp eq i32 %x, 1
  br i1 %more, label %head, label %end
end:
  ret void
}

; ---- expected ----
; define spir_func void @wait() noinline "xebec-subroutine" "xebec-convention"="->()" {
;   call void @xebec.barrier.workgroup.fence.workgroup.acq_rel.local()
;   ret void
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p) {
; entry:
;   br label %0
;
; 0:
;   br label %head
;
; head:
;   %x = call i32 @xebec.load.buffer0.align4.volatile.i32(i32 0)
;   %again = icmp eq i32 %x, 0
;   br i1 %again, label %head, label %meet
;
; meet:
;   call spir_func void @wait()
;   %more = icmp eq i32 %x, 1
;   br i1 %more, label %0, label %end
;
; end:
;   ret void
; }

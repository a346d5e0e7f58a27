; passes: trim-loads
; The shorter load keeps the cache hint.
define spir_kernel void @k(ptr addrspace(1) %p) {
entry:
  %all = call <4 x i32> @xebec.load.buffer0.align16(i32 0), !xebec.flags !{!"l1.uncached"}
  %x = extractelement <4 x i32> %all, i32 2
  call void @xebec.store.buffer0.align4(i32 %x, i32 0)
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p) {
; entry:
;   %0 = add i32 0, 8
;   %1 = call i32 @xebec.load.buffer0.align8.i32(i32 %0), !xebec.flags !{!"l1.uncached"}
;   call void @xebec.store.buffer0.align4.i32(i32 %1, i32 0)
;   ret void
; }

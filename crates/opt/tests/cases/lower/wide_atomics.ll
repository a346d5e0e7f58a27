; passes: default
define spir_kernel void @counter(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i64 1 monotonic
  ret void
}

; ---- expected ----
; define spir_kernel void @counter(ptr addrspace(1) %p) {
;   %1 = call <2 x i32> @xebec.build.v2i32(i32 1, i32 0)
;   %2 = call <2 x i32> @xebec.atomic.add.buffer0.system.monotonic.v2i32(<2 x i32> %1, i32 0)
;   ret void
; }

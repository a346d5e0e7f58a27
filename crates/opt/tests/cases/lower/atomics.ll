; passes: lower-atomics
define spir_kernel void @ordered(ptr addrspace(1) %p) {
  %own = alloca i32
  %a = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %b = load atomic i32, ptr addrspace(1) %p acquire, align 4
  store atomic i32 %b, ptr addrspace(1) %p release, align 4
  %c = atomicrmw umax ptr %own, i32 %a seq_cst
  ret void
}

; ---- expected ----
; define spir_kernel void @ordered(ptr addrspace(1) %p) {
;   %own = alloca [4 x i8], align 4
;   %a = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic, align 4
;   %1 = load atomic i32, ptr addrspace(1) %p monotonic, align 4
;   call void @xebec.fence.system.acquire.global()
;   call void @xebec.fence.system.release.global()
;   store atomic i32 %1, ptr addrspace(1) %p monotonic, align 4
;   %2 = load i32, ptr %own, align 4
;   %3 = call i32 @llvm.umax.i32(i32 %2, i32 %a)
;   store i32 %3, ptr %own, align 4
;   ret void
; }

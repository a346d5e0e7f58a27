; passes: default
define spir_kernel void @counter(ptr addrspace(1) %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i64 1 monotonic
  ret void
}

; ---- expected ----
; refused in function `counter`: 64-bit atomic operations are not supported

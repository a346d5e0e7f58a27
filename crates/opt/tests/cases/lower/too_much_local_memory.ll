; passes: place-local-memory
@large = internal addrspace(3) global [16385 x i32] undef, align 4

define spir_kernel void @greedy() {
  store i32 0, ptr addrspace(3) @large, align 4
  ret void
}

; ---- expected ----
; refused in function `greedy`: its local variables take 65540 bytes; the device has 65536 bytes of local memory

; passes: simplify
; Only the module that defines a constant knows its value.
@elsewhere = external addrspace(2) constant i32

define spir_kernel void @k(ptr addrspace(1) %p) {
entry:
  %x = load i32, ptr addrspace(2) @elsewhere
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p) {
; entry:
;   %x = load i32, ptr addrspace(2) @elsewhere, align 4
;   store i32 %x, ptr addrspace(1) %p, align 4
;   ret void
; }

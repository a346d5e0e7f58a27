; passes: default
; A variable that is only declared gets no zeros of its own.
@elsewhere = external addrspace(2) constant i32

define spir_kernel void @k(ptr addrspace(1) %p) {
entry:
  %x = load i32, ptr addrspace(2) @elsewhere
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; refused in function `k`: the variable `elsewhere` is used but not defined

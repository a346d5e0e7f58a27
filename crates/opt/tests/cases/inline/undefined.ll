; passes: default
declare void @elsewhere()

define spir_kernel void @k() {
  call void @elsewhere()
  ret void
}

; ---- expected ----
; refused in function `k`: `elsewhere` is called but not defined

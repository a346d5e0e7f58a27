; passes: check-lowered
define spir_kernel void @not_lowered() {
  %quotient = udiv i32 7, 2
  ret void
}

; ---- expected ----
; refused in function `not_lowered`: lowering left Binary(UDiv) from [Scalar(Int(32)), Scalar(Int(32))] to Scalar(Int(32)), which is a fault in the compiler

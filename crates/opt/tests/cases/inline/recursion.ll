; passes: default
define void @ping() {
  call void @pong()
  ret void
}

define void @pong() {
  call void @ping()
  ret void
}

define spir_kernel void @k() {
  call void @ping()
  ret void
}

; ---- expected ----
; refused in function `pong`: the call of `ping` is recursive, and recursion is not supported

; print: pressure
; simd: 16

; A uniform counts once. A varying that only one side reads is not live on the other, but a uniform is.
define spir_kernel void @sides(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @xebec.local_id.x()
  %wide = zext i32 %id to i64
  %twice = shl i32 %n, 1
  %low = icmp ult i32 %id, 4
  br i1 %low, label %first, label %second
first:
  store i32 1, ptr addrspace(1) %out
  ret void
second:
  %p = getelementptr i32, ptr addrspace(1) %out, i64 %wide
  store i32 %twice, ptr addrspace(1) %p
  ret void
}

; What enters a loop lives through all of it. A load holds its address, and a bit cast takes no register.
define float @loop(ptr addrspace(1) %p, i32 %step) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, %step
  %q = getelementptr i8, ptr addrspace(1) %p, i32 %next
  %word = load i32, ptr addrspace(1) %q
  %real = bitcast i32 %word to float
  %again = icmp ne i32 %word, 0
  br i1 %again, label %body, label %exit
exit:
  ret float %real
}

; ---- expected ----
; @sides:
; SIMD16: peak 204 bytes, 7 registers (3 varying, 3 uniform); room for 59 varying
; entry:
;   %id: 76 bytes, 3 registers (1 varying, 3 uniform)
;   %wide: 204 bytes, 7 registers (3 varying, 3 uniform)
;   %twice: 204 bytes, 7 registers (3 varying, 3 uniform)
;   %low: 204 bytes, 7 registers (3 varying, 3 uniform)
;   end: 140 bytes, 5 registers (2 varying, 3 uniform)
; first:
;   #0 store: 12 bytes, 1 registers (0 varying, 3 uniform)
;   end: 12 bytes, 1 registers (0 varying, 3 uniform)
; second:
;   %p: 132 bytes, 5 registers (2 varying, 1 uniform)
;   #1 store: 0 bytes, 0 registers (0 varying, 0 uniform)
;   end: 0 bytes, 0 registers (0 varying, 0 uniform)
; @loop:
; SIMD16: peak 448 bytes, 14 registers (7 varying, 0 uniform); room for 61 varying
; entry:
;   end: 192 bytes, 6 registers (3 varying, 0 uniform)
; body:
;   %i: 256 bytes, 8 registers (4 varying, 0 uniform)
;   %next: 256 bytes, 8 registers (4 varying, 0 uniform)
;   %q: 384 bytes, 12 registers (6 varying, 0 uniform)
;   %word: 448 bytes, 14 registers (7 varying, 0 uniform)
;   %real: 320 bytes, 10 registers (5 varying, 0 uniform)
;   %again: 384 bytes, 12 registers (6 varying, 0 uniform)
;   end: 320 bytes, 10 registers (5 varying, 0 uniform)
; exit:
;   end: 0 bytes, 0 registers (0 varying, 0 uniform)

; passes: inline, promote-private
; The callee changes its own copy, not the caller's struct.
define i32 @bump(ptr byval({ i32, i32 }) align 4 %s) {
entry:
  %old = load i32, ptr %s
  %new = add i32 %old, 1
  store i32 %new, ptr %s
  ret i32 %new
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %s = alloca { i32, i32 }, align 4
  store i32 %n, ptr %s
  %bumped = call i32 @bump(ptr byval({ i32, i32 }) align 4 %s)
  %own = load i32, ptr %s
  %product = mul i32 %bumped, %own
  store i32 %product, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_func i32 @bump(ptr byval(%struct.0) align 4 %s) {
; entry:
;   %old = load i32, ptr %s, align 4
;   %new = add i32 %old, 1
;   store i32 %new, ptr %s, align 4
;   ret i32 %new
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %bumped = add i32 %n, 1
;   %product = mul i32 %n, %bumped
;   store i32 %product, ptr addrspace(1) %p, align 4
;   ret void
; }

; passes: simplify
; As a float the first constant is denormal, and a kernel that flushes those would take it for zero. The second is not.
define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
entry:
  %wide = fpext float %x to double
  %below = fcmp olt double %wide, 0x3730000000000000
  %product = fmul double %wide, 0x3730000000000000
  %kept = fptrunc double %product to float
  %normal = fmul double %wide, 0x3810000000000000
  %narrowed = fptrunc double %normal to float
  %r = select i1 %below, float %kept, float %narrowed
  store float %r, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, float %x) {
; entry:
;   %wide = fpext float %x to double
;   %below = fcmp olt double %wide, 0x3730000000000000
;   %product = fmul double %wide, 0x3730000000000000
;   %kept = fptrunc double %product to float
;   %narrowed = fmul float %x, 0x3810000000000000
;   %r = select i1 %below, float %kept, float %narrowed
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }

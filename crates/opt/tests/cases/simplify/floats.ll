; passes: simplify, fuse-multiply-add
; Adding zero and dividing by three change results, so they stay without flags. Only a contractable product fuses.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = sitofp i32 %n to float
  %one = fmul float %x, 1.0
  %zero = fadd float %one, 0.0
  %quarter = fdiv float %zero, 4.0
  %third = fdiv float %quarter, 3.0
  %wide = fpext float %third to double
  %product = fmul double %wide, 0.5
  %narrow = fptrunc double %product to float
  %kept = fadd contract float %narrow, %x
  %square = fmul contract float %x, %x
  %fused = fsub contract float %kept, %square
  store float %fused, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = sitofp i32 %n to float
;   %zero = fadd float %x, 0.0
;   %quarter = fmul float %zero, 0.25
;   %third = fdiv float %quarter, 3.0
;   %narrow = fmul float %third, 0.5
;   %kept = fadd contract float %x, %narrow
;   %0 = fneg float %x
;   %fused = call contract float @llvm.fma.f32(float %0, float %x, float %kept)
;   store float %fused, ptr addrspace(1) %p, align 4
;   ret void
; }

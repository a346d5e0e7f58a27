; passes: promote-private
; One array as words, a byte, a float, a vector and a misaligned word, also through a generic pointer.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %a = alloca [4 x i32], align 16
  %v = load <4 x i32>, ptr addrspace(1) %p
  store <4 x i32> %v, ptr %a
  %generic = addrspacecast ptr %a to ptr addrspace(4)
  %b1 = getelementptr i8, ptr addrspace(4) %generic, i64 1
  store i8 7, ptr addrspace(4) %b1
  %w3 = getelementptr i32, ptr %a, i64 3
  store float 1.0, ptr %w3
  %b6 = getelementptr i8, ptr %a, i64 6
  store i32 %n, ptr %b6, align 2
  %all = load <4 x i32>, ptr %a
  store <4 x i32> %all, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %v = load <4 x i32>, ptr addrspace(1) %p, align 16
;   %0 = extractelement <4 x i32> %v, i32 0
;   %1 = extractelement <4 x i32> %v, i32 1
;   %2 = extractelement <4 x i32> %v, i32 2
;   %3 = and i32 %0, -65281
;   %4 = or i32 %3, 1792
;   %5 = and i32 %1, 65535
;   %6 = shl i32 %n, 16
;   %7 = or i32 %5, %6
;   %8 = and i32 %2, -65536
;   %9 = lshr i32 %n, 16
;   %10 = or i32 %8, %9
;   %11 = call <4 x i32> @xebec.build.v4i32(i32 %4, i32 %7, i32 %10, i32 1065353216)
;   store <4 x i32> %11, ptr addrspace(1) %p, align 16
;   ret void
; }

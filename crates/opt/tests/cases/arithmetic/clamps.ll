; passes: combine-min-max
; `%x` is in turn a NaN, -0, 0, 0.5, 3, -2, 2^24 and 1.

; Constants fold.
define spir_kernel void @constants(ptr addrspace(1) %p, i32 %n) {
entry:
  %c0 = call float @llvm.maxnum.f32(float 10.0, float 5.0)
  %r = call float @llvm.minnum.f32(float %c0, float 8.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; The tighter bound of each side stays.
define spir_kernel void @nested(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float -4.0)
  %c1 = call float @llvm.minnum.f32(float %c0, float 2.0)
  %c2 = call float @llvm.maxnum.f32(float %c1, float -1.0)
  %r = call float @llvm.minnum.f32(float %c2, float 8.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; The second clamp does nothing.
define spir_kernel void @same(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.minnum.f32(float %x, float 4.0)
  %c1 = call float @llvm.maxnum.f32(float %c0, float 2.0)
  %c2 = call float @llvm.maxnum.f32(float %c1, float 2.0)
  %r = call float @llvm.minnum.f32(float %c2, float 4.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; Ranges that do not meet leave a constant.
define spir_kernel void @apart(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float 0.0)
  %c1 = call float @llvm.minnum.f32(float %c0, float 2.0)
  %r = call float @llvm.maxnum.f32(float %c1, float 3.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; A saturation of a saturation.
define spir_kernel void @twice(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float 0.0)
  %c1 = call float @llvm.minnum.f32(float %c0, float 1.0)
  %c2 = call float @llvm.maxnum.f32(float %c1, float 0.0)
  %r = call float @llvm.minnum.f32(float %c2, float 1.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; A saturation gives the upper bound for free.
define spir_kernel void @upper_half(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float 0.5)
  %r = call float @llvm.minnum.f32(float %c0, float 1.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)

; ---- expected ----
; define spir_kernel void @constants(ptr addrspace(1) %p, i32 %n) {
; entry:
;   store float 8.0, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @nested(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @llvm.maxnum.f32(float %x, float -1.0)
;   %2 = call float @llvm.minnum.f32(float %1, float 2.0)
;   store float %2, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @same(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %c0 = call float @llvm.minnum.f32(float %x, float 4.0)
;   %c1 = call float @llvm.maxnum.f32(float %c0, float 2.0)
;   store float %c1, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @apart(ptr addrspace(1) %p, i32 %n) {
; entry:
;   store float 3.0, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @twice(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @xebec.saturate.f32(float %x)
;   store float %1, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @upper_half(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @llvm.maxnum.f32(float %x, float 0.5)
;   %2 = call float @xebec.saturate.f32(float %1)
;   store float %2, ptr addrspace(1) %p, align 4
;   ret void
; }

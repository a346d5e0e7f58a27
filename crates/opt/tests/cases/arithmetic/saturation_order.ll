; passes: combine-min-max
; `%x` is in turn a NaN, -0, 0, 0.5, 3, -2, 2^24 and 1.

; A NaN gives 0, as in a saturation.
define spir_kernel void @max_first(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %c0, float 1.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; A NaN gives 1, so this stays.
define spir_kernel void @min_first(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.minnum.f32(float %x, float 1.0)
  %r = call float @llvm.maxnum.f32(float %c0, float 0.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; The NaN is gone before the promise is made, so this stays.
define spir_kernel void @late_promise(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.minnum.f32(float %x, float 1.0)
  %r = call nnan float @llvm.maxnum.f32(float %c0, float 0.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; This keeps -0, so it stays.
define spir_kernel void @negative_zero(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c0 = call float @llvm.maxnum.f32(float %x, float -0.0)
  %r = call float @llvm.minnum.f32(float %c0, float 1.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

; Without NaNs the order does not matter.
define spir_kernel void @no_nans(ptr addrspace(1) %p, i32 %n) {
entry:
  store i32 %n, ptr addrspace(1) %p
  %x = load float, ptr addrspace(1) %p
  %c0 = call nnan float @llvm.minnum.f32(float %x, float 1.0)
  %r = call float @llvm.maxnum.f32(float %c0, float 0.0)
  store float %r, ptr addrspace(1) %p
  ret void
}

declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)

; ---- expected ----
; define spir_kernel void @max_first(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @xebec.saturate.f32(float %x)
;   store float %1, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @min_first(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %c0 = call float @llvm.minnum.f32(float %x, float 1.0)
;   %r = call float @llvm.maxnum.f32(float %c0, float 0.0)
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @late_promise(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %c0 = call float @llvm.minnum.f32(float %x, float 1.0)
;   %r = call nnan float @llvm.maxnum.f32(float %c0, float 0.0)
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @negative_zero(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %c0 = call float @llvm.maxnum.f32(float %x, float -0.0)
;   %r = call float @llvm.minnum.f32(float %c0, float 1.0)
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @no_nans(ptr addrspace(1) %p, i32 %n) {
; entry:
;   store i32 %n, ptr addrspace(1) %p, align 4
;   %x = load float, ptr addrspace(1) %p, align 4
;   %0 = call float @xebec.saturate.f32(float %x)
;   store float %0, ptr addrspace(1) %p, align 4
;   ret void
; }

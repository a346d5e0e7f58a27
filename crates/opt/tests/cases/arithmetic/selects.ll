; passes: combine-min-max
; `%x` is in turn a NaN, -0, 0, 0.5, 3, -2, 2^24 and 1.

; With these constants the selects agree on NaNs and zeros.
define spir_kernel void @bounds(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %a = fcmp ogt float %x, 0.0
  %low = select i1 %a, float %x, float 0.0
  %b = fcmp ogt float %low, 1.0
  %r = select i1 %b, float 1.0, float %low
  store float %r, ptr addrspace(1) %p
  ret void
}

; This gives a NaN back, so it stays.
define spir_kernel void @passes_nan(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %a = fcmp olt float %x, 2.0
  %r = select i1 %a, float 2.0, float %x
  store float %r, ptr addrspace(1) %p
  ret void
}

; This gives -0 back, so it stays.
define spir_kernel void @keeps_zero(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %a = fcmp oge float %x, 0.0
  %r = select i1 %a, float %x, float 0.0
  store float %r, ptr addrspace(1) %p
  ret void
}

; Here `%x` and `%y` can be 0 and -0, and the result shows which was taken.
define spir_kernel void @seen_zero(ptr addrspace(1) %p, i32 %n) {
entry:
  %i = sub i32 3, %n
  %a = sitofp i32 %i to float
  %x = fmul float %a, 0.5
  %y = fneg float %x
  %c = fcmp nnan ogt float %x, %y
  %r = select i1 %c, float %x, float %y
  store float %r, ptr addrspace(1) %p
  ret void
}

; Here it does not, and an attribute rules out NaNs.
define spir_kernel void @hidden_zero(ptr addrspace(1) %p, i32 %n) "no-nans-fp-math"="true" {
entry:
  %i = sub i32 3, %n
  %a = sitofp i32 %i to float
  %x = fmul float %a, 0.5
  %y = fneg float %x
  %c = fcmp ogt float %x, %y
  %m = select i1 %c, float %x, float %y
  %r = call float @llvm.maxnum.f32(float %m, float 0.25)
  store float %r, ptr addrspace(1) %p
  ret void
}

; The flags allow it.
define spir_kernel void @any_zero(ptr addrspace(1) %p, i32 %n) {
entry:
  %i = sub i32 3, %n
  %a = sitofp i32 %i to float
  %x = fmul float %a, 0.5
  %y = fneg float %x
  %c = fcmp nnan nsz ult float %x, %a
  %r = select i1 %c, float %x, float %a
  store float %r, ptr addrspace(1) %p
  ret void
}

; The selected values are casts of the compared ones.
define spir_kernel void @casts(ptr addrspace(1) %p, i32 %n) {
entry:
  %i = sub i32 3, %n
  %a = sitofp i32 %i to float
  %x = fmul float %a, 0.5
  %y = fneg float %x
  %c = fcmp nnan olt float %x, %y
  %u = fptosi float %x to i32
  %v = fptosi float %y to i32
  %r = select i1 %c, i32 %u, i32 %v
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; 2^24 is the cast of the compared constant.
define spir_kernel void @exact_constant(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c = fcmp olt float %x, 16777216.0
  %u = fptosi float %x to i32
  %r = select i1 %c, i32 %u, i32 16777216
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; 2^24 + 1 only rounds to it, so this stays.
define spir_kernel void @inexact_constant(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %c = fcmp olt float %x, 16777216.0
  %u = fptosi float %x to i32
  %r = select i1 %c, i32 %u, i32 16777217
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; Vectors go the same way.
define spir_kernel void @vector(ptr addrspace(1) %p, i32 %n) {
entry:
  %bits = extractelement <8 x i32> <i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216>, i32 %n
  %x = bitcast i32 %bits to float
  %v = insertelement <2 x float> zeroinitializer, float %x, i32 1
  %a = fcmp ogt <2 x float> %v, zeroinitializer
  %low = select <2 x i1> %a, <2 x float> %v, <2 x float> zeroinitializer
  %b = fcmp olt <2 x float> %low, <float 1.0, float 1.0>
  %r = select <2 x i1> %b, <2 x float> %low, <2 x float> <float 1.0, float 1.0>
  store <2 x float> %r, ptr addrspace(1) %p
  ret void
}

declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)

; ---- expected ----
; define spir_kernel void @bounds(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @xebec.saturate.f32(float %x)
;   store float %1, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @passes_nan(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %a = fcmp olt float %x, 2.0
;   %r = select i1 %a, float 2.0, float %x
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @keeps_zero(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %a = fcmp oge float %x, 0.0
;   %r = select i1 %a, float %x, float 0.0
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @seen_zero(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %i = sub i32 3, %n
;   %a = sitofp i32 %i to float
;   %x = fmul float %a, 0.5
;   %y = fneg float %x
;   %c = fcmp nnan ogt float %x, %y
;   %r = select i1 %c, float %x, float %y
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @hidden_zero(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %i = sub i32 3, %n
;   %a = sitofp i32 %i to float
;   %x = fmul nnan float %a, 0.5
;   %y = fneg float %x
;   %0 = call nnan float @llvm.maxnum.f32(float %x, float %y)
;   %r = call nnan float @llvm.maxnum.f32(float %0, float 0.25)
;   store float %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @any_zero(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %i = sub i32 3, %n
;   %a = sitofp i32 %i to float
;   %x = fmul float %a, 0.5
;   %0 = call nnan nsz float @llvm.minnum.f32(float %x, float %a)
;   store float %0, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @casts(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %i = sub i32 3, %n
;   %a = sitofp i32 %i to float
;   %x = fmul float %a, 0.5
;   %y = fneg float %x
;   %0 = call nnan float @llvm.minnum.f32(float %x, float %y)
;   %1 = fptosi float %0 to i32
;   store i32 %1, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @exact_constant(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %1 = call float @llvm.minnum.f32(float %x, float 16777216.0)
;   %2 = fptosi float %1 to i32
;   store i32 %2, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @inexact_constant(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %c = fcmp olt float %x, 16777216.0
;   %u = fptosi float %x to i32
;   %r = select i1 %c, i32 %u, i32 16777217
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @vector(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = call <8 x i32> @xebec.build.v8i32(i32 2143289344, i32 -2147483648, i32 0, i32 1056964608, i32 1077936128, i32 -1073741824, i32 1266679808, i32 1065353216)
;   %bits = extractelement <8 x i32> %0, i32 %n
;   %x = bitcast i32 %bits to float
;   %v = insertelement <2 x float> zeroinitializer, float %x, i32 1
;   %1 = call <2 x float> @xebec.saturate.v2f32(<2 x float> %v)
;   store <2 x float> %1, ptr addrspace(1) %p, align 8
;   ret void
; }

; passes: default
; A collective function becomes shuffles. The fence keeps the product from being fused.
define spir_kernel void @broadcast(ptr addrspace(1) %p, float %x) {
  %lane = call i32 @xebec.sub_group_local_id()
  %third = call i32 @xebec.collective.shuffle.i32(i32 %lane, i32 3)
  %at = getelementptr float, ptr addrspace(1) %p, i32 %third
  %product = fmul fast float %x, %x
  %kept = call float @llvm.arithmetic.fence.f32(float %product)
  %sum = fadd fast float %kept, %x
  store float %sum, ptr addrspace(1) %at
  ret void
}

; ---- expected ----
; define spir_kernel void @broadcast(ptr addrspace(1) %p, float %x) {
;   %1 = call i32 @xebec.buffer_offset.0()
;   %2 = call float @xebec.argument.1.offset0.f32()
;   %lane = call i32 @xebec.sub_group_local_id()
;   %3 = call i32 @xebec.shuffle(i32 %lane, i32 3)
;   %4 = shl i32 %3, 2
;   %5 = add i32 %1, %4
;   %product = fmul fast float %2, %2
;   %kept = call float @xebec.arithmetic_fence.f32(float %product)
;   %sum = fadd fast float %2, %kept
;   call void @xebec.store.buffer0.align4.f32(float %sum, i32 %5)
;   ret void
; }

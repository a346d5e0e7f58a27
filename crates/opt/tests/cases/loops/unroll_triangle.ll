; passes: unroll
; The inner trip count is constant only once the outer loop is unrolled. The array then becomes values.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %a = alloca [3 x i32]
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %store ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %body ]
  %product = phi i32 [ %n, %outer ], [ %product1, %body ]
  %earlier = icmp slt i32 %j, %i
  br i1 %earlier, label %body, label %store
body:
  %aj = getelementptr i32, ptr %a, i32 %j
  %x = load i32, ptr %aj
  %product1 = mul i32 %product, %x
  %j1 = add i32 %j, 1
  br label %inner
store:
  %ai = getelementptr i32, ptr %a, i32 %i
  store i32 %product, ptr %ai
  %i1 = add i32 %i, 1
  %more = icmp slt i32 %i1, 3
  br i1 %more, label %outer, label %end
end:
  store i32 %product, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = mul i32 %n, %n
;   %1 = mul i32 %0, %0
;   store i32 %1, ptr addrspace(1) %p, align 4
;   ret void
; }

; passes: merge-accesses,remove-dead-code
; Loads and stores of one array pass each other, since their bytes differ.
define spir_kernel void @in_place(ptr addrspace(1) %p, i32 %i) {
  %a = getelementptr float, ptr addrspace(1) %p, i32 %i
  %x = load float, ptr addrspace(1) %a, align 4
  %nx = fneg float %x
  store float %nx, ptr addrspace(1) %a, align 4
  %next = add nsw i32 %i, 1
  %b = getelementptr float, ptr addrspace(1) %p, i32 %next
  %y = load float, ptr addrspace(1) %b, align 4
  %ny = fneg float %y
  store float %ny, ptr addrspace(1) %b, align 4
  ret void
}

; Nothing merges: %q may be %p.
define spir_kernel void @aliased(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load i32, ptr addrspace(1) %p, align 4
  store i32 %x, ptr addrspace(1) %q, align 4
  %p1 = getelementptr i32, ptr addrspace(1) %p, i32 1
  %y = load i32, ptr addrspace(1) %p1, align 4
  %q1 = getelementptr i32, ptr addrspace(1) %q, i32 1
  store i32 %y, ptr addrspace(1) %q1, align 4
  ret void
}

; Nothing merges: the sum may wrap at 16 bits, one store is volatile, and a store may not cover a gap.
define spir_kernel void @apart(ptr addrspace(1) %p, i16 %i) {
  %a = getelementptr i32, ptr addrspace(1) %p, i16 %i
  store i32 1, ptr addrspace(1) %a, align 4
  %next = add i16 %i, 1
  %b = getelementptr i32, ptr addrspace(1) %p, i16 %next
  store i32 2, ptr addrspace(1) %b, align 4
  %c = getelementptr i32, ptr addrspace(1) %b, i32 2
  store i32 3, ptr addrspace(1) %c, align 4
  %d = getelementptr i32, ptr addrspace(1) %c, i32 1
  store volatile i32 4, ptr addrspace(1) %d, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @in_place(ptr addrspace(1) %p, i32 %i) {
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %i
;   %1 = load <2 x i32>, ptr addrspace(1) %a, align 4
;   %2 = extractelement <2 x i32> %1, i32 0
;   %3 = extractelement <2 x i32> %1, i32 1
;   %4 = bitcast i32 %2 to float
;   %5 = bitcast i32 %3 to float
;   %nx = fneg float %4
;   %next = add nsw i32 %i, 1
;   %b = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %next
;   %ny = fneg float %5
;   %6 = getelementptr inbounds i8, ptr addrspace(1) %b, i64 -4
;   %7 = bitcast float %nx to i32
;   %8 = bitcast float %ny to i32
;   %9 = call <2 x i32> @xebec.build.v2i32(i32 %7, i32 %8)
;   store <2 x i32> %9, ptr addrspace(1) %6, align 4
;   ret void
; }
;
; define spir_kernel void @aliased(ptr addrspace(1) %p, ptr addrspace(1) %q) {
;   %x = load i32, ptr addrspace(1) %p, align 4
;   store i32 %x, ptr addrspace(1) %q, align 4
;   %p1 = getelementptr [4 x i8], ptr addrspace(1) %p, i32 1
;   %y = load i32, ptr addrspace(1) %p1, align 4
;   %q1 = getelementptr [4 x i8], ptr addrspace(1) %q, i32 1
;   store i32 %y, ptr addrspace(1) %q1, align 4
;   ret void
; }
;
; define spir_kernel void @apart(ptr addrspace(1) %p, i16 %i) {
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i16 %i
;   store i32 1, ptr addrspace(1) %a, align 4
;   %next = add i16 %i, 1
;   %b = getelementptr [4 x i8], ptr addrspace(1) %p, i16 %next
;   store i32 2, ptr addrspace(1) %b, align 4
;   %c = getelementptr [4 x i8], ptr addrspace(1) %b, i32 2
;   store i32 3, ptr addrspace(1) %c, align 4
;   %d = getelementptr [4 x i8], ptr addrspace(1) %c, i32 1
;   store volatile i32 4, ptr addrspace(1) %d, align 4
;   ret void
; }

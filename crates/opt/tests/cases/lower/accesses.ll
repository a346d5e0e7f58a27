; passes: raise-alignment,split-accesses,scalarize,simplify
define spir_kernel void @wide(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %x = load <6 x float>, ptr addrspace(1) %in, align 4
  store <6 x float> %x, ptr addrspace(1) %out, align 1
  ret void
}

; An `i24` is three bytes. The private variable is on a dword, whatever its type says.
define spir_kernel void @narrow(ptr addrspace(1) %out, i64 %i) {
  %bytes = alloca [64 x i8], align 1
  store i24 7, ptr addrspace(1) %out, align 4
  %whole = getelementptr [4 x i8], ptr %bytes, i64 %i
  store volatile i32 1, ptr %whole, align 1
  %half = getelementptr [2 x i8], ptr %bytes, i64 %i
  store volatile i32 2, ptr %half, align 1
  ret void
}

; ---- expected ----
; define spir_kernel void @wide(ptr addrspace(1) %in, ptr addrspace(1) %out) {
;   %1 = load <4 x i32>, ptr addrspace(1) %in, align 4
;   %2 = extractelement <4 x i32> %1, i32 0
;   %3 = extractelement <4 x i32> %1, i32 1
;   %4 = extractelement <4 x i32> %1, i32 2
;   %5 = extractelement <4 x i32> %1, i32 3
;   %6 = getelementptr inbounds i8, ptr addrspace(1) %in, i64 16
;   %7 = load <2 x i32>, ptr addrspace(1) %6, align 4
;   %8 = extractelement <2 x i32> %7, i32 0
;   %9 = extractelement <2 x i32> %7, i32 1
;   store i32 %2, ptr addrspace(1) %out, align 1
;   %10 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 4
;   store i32 %3, ptr addrspace(1) %10, align 1
;   %11 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 8
;   store i32 %4, ptr addrspace(1) %11, align 1
;   %12 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 12
;   store i32 %5, ptr addrspace(1) %12, align 1
;   %13 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 16
;   store i32 %8, ptr addrspace(1) %13, align 1
;   %14 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 20
;   store i32 %9, ptr addrspace(1) %14, align 1
;   ret void
; }
;
; define spir_kernel void @narrow(ptr addrspace(1) %out, i64 %i) {
;   %bytes = alloca [64 x i8], align 4
;   store i16 7, ptr addrspace(1) %out, align 4
;   %1 = getelementptr inbounds i8, ptr addrspace(1) %out, i64 2
;   store i8 0, ptr addrspace(1) %1, align 2
;   %whole = getelementptr [4 x i8], ptr %bytes, i64 %i
;   store volatile i32 1, ptr %whole, align 4
;   %half = getelementptr [2 x i8], ptr %bytes, i64 %i
;   store volatile i16 2, ptr %half, align 2
;   %2 = getelementptr inbounds i8, ptr %half, i64 2
;   store volatile i16 0, ptr %2, align 2
;   ret void
; }

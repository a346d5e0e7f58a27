; passes: simplify,select-elements
; Eight truth values share one byte, in a constant and in an array.
@bytes = addrspace(2) constant [8 x i8] c"\05\00\00\00\00\00\00\00"

define spir_kernel void @constant(ptr addrspace(1) %out) {
  %bits = load <8 x i1>, ptr addrspace(2) @bytes
  store <8 x i1> %bits, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @indexed(ptr addrspace(1) %out, i32 %n) {
  %array = alloca i64
  store i64 578437695752307201, ptr %array
  %p = getelementptr i8, ptr %array, i32 %n
  %bits = load <8 x i1>, ptr %p, align 1
  store <8 x i1> %bits, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @constant(ptr addrspace(1) %out) {
;   %bits = load <8 x i1>, ptr addrspace(2) @bytes, align 8
;   store <8 x i1> %bits, ptr addrspace(1) %out, align 8
;   ret void
; }
;
; define spir_kernel void @indexed(ptr addrspace(1) %out, i32 %n) {
;   %array = alloca [8 x i8], align 8
;   store i64 578437695752307201, ptr %array, align 8
;   %p = getelementptr i8, ptr %array, i32 %n
;   %bits = load <8 x i1>, ptr %p, align 1
;   store <8 x i1> %bits, ptr addrspace(1) %out, align 8
;   ret void
; }

; passes: promote-private
; A store of an i24 leaves the fourth byte alone.
define spir_kernel void @three_bytes(ptr addrspace(1) %out, i32 %n) {
  %a = alloca i32
  store i32 -1, ptr %a
  %low = trunc i32 %n to i24
  store i24 %low, ptr %a
  %all = load i32, ptr %a
  store i32 %all, ptr addrspace(1) %out
  ret void
}

; Eight truth values share one byte.
define spir_kernel void @packed(ptr addrspace(1) %out, i8 %n) {
  %a = alloca i64
  store i64 0, ptr %a
  store i8 %n, ptr %a
  %bits = load <8 x i1>, ptr %a
  store <8 x i1> %bits, ptr addrspace(1) %out
  ret void
}

; The byte is an i1 on one path only.
define spir_kernel void @filled(ptr addrspace(1) %out, i32 %n) {
entry:
  %a = alloca i32
  call void @llvm.memset.p0.i64(ptr %a, i8 6, i64 4, i1 false)
  %c = icmp eq i32 %n, 1
  br i1 %c, label %set, label %join
set:
  store i1 true, ptr %a
  br label %join
join:
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %out, ptr %a, i64 4, i1 false)
  ret void
}

define spir_kernel void @one_view(ptr addrspace(1) %out, i32 %n) {
  %a = alloca i24
  %low = trunc i32 %n to i24
  store i24 %low, ptr %a
  %again = load i24, ptr %a
  store i24 %again, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @three_bytes(ptr addrspace(1) %out, i32 %n) {
;   %a = alloca [4 x i8], align 4
;   store i32 -1, ptr %a, align 4
;   %low = trunc i32 %n to i24
;   store i24 %low, ptr %a, align 4
;   %all = load i32, ptr %a, align 4
;   store i32 %all, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @packed(ptr addrspace(1) %out, i8 %n) {
;   %a = alloca [8 x i8], align 8
;   store i64 0, ptr %a, align 8
;   store i8 %n, ptr %a, align 1
;   %bits = load <8 x i1>, ptr %a, align 8
;   store <8 x i1> %bits, ptr addrspace(1) %out, align 8
;   ret void
; }
;
; define spir_kernel void @filled(ptr addrspace(1) %out, i32 %n) {
; entry:
;   %a = alloca [4 x i8], align 4
;   call void @llvm.memset.p0.i64(ptr align 1 %a, i8 6, i64 4, i1 false)
;   %c = icmp eq i32 %n, 1
;   br i1 %c, label %set, label %join
;
; set:
;   store i1 true, ptr %a, align 1
;   br label %join
;
; join:
;   call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 1 %out, ptr align 1 %a, i64 4, i1 false)
;   ret void
; }
;
; define spir_kernel void @one_view(ptr addrspace(1) %out, i32 %n) {
;   %low = trunc i32 %n to i24
;   store i24 %low, ptr addrspace(1) %out, align 4
;   ret void
; }

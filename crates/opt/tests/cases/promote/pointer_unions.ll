; passes: promote-private
; A local pointer has only 32 bits in the end, so the number must not become one.
define spir_kernel void @stored(ptr addrspace(1) %out, ptr addrspace(3) %p, i64 %n) {
entry:
  %union = alloca i64
  store ptr addrspace(3) %p, ptr %union
  %c = icmp ne i64 %n, 9
  br i1 %c, label %number, label %join
number:
  store i64 %n, ptr %union
  br label %join
join:
  %bits = load i64, ptr %union
  store i64 %bits, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @copied(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %union = alloca i64
  call void @llvm.memcpy.p0.p1.i64(ptr %union, ptr addrspace(1) %in, i64 8, i1 false)
  %c = icmp eq i32 %n, 9
  br i1 %c, label %pointer, label %join
pointer:
  %p = load ptr addrspace(3), ptr %union
  store i32 1, ptr addrspace(3) %p
  br label %join
join:
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %out, ptr %union, i64 8, i1 false)
  ret void
}

; ---- expected ----
; define spir_kernel void @stored(ptr addrspace(1) %out, ptr addrspace(3) %p, i64 %n) {
; entry:
;   %0 = ptrtoint ptr addrspace(3) %p to i64
;   %c = icmp ne i64 %n, 9
;   br i1 %c, label %number, label %join
;
; number:
;   br label %join
;
; join:
;   %1 = phi i64 [ %0, %entry ], [ %n, %number ]
;   store i64 %1, ptr addrspace(1) %out, align 8
;   ret void
; }
;
; define spir_kernel void @copied(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
; entry:
;   %0 = load i64, ptr addrspace(1) %in, align 1
;   %c = icmp eq i32 %n, 9
;   br i1 %c, label %pointer, label %join
;
; pointer:
;   %1 = inttoptr i64 %0 to ptr addrspace(3)
;   store i32 1, ptr addrspace(3) %1, align 4
;   br label %join
;
; join:
;   store i64 %0, ptr addrspace(1) %out, align 1
;   ret void
; }

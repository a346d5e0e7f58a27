; passes: promote-private
; Fills and copies are taken apart, and a pointer that a variable holds frees the variable that it points to.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %a = alloca { i32, i16, i16, i32 }, align 4
  %b = alloca { i32, i16, i16, i32 }, align 4
  %holder = alloca ptr, align 8
  store ptr %a, ptr %holder
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 1, i64 12, i1 false)
  %big = icmp ugt i32 %n, 3
  br i1 %big, label %set, label %end
set:
  %held = load ptr, ptr %holder
  store i32 %n, ptr %held
  br label %end
end:
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %b, ptr align 4 %a, i64 12, i1 false)
  %half = getelementptr i8, ptr %b, i64 6
  store i16 5, ptr %half
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 4 %p, ptr align 4 %b, i64 12, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %big = icmp ugt i32 %n, 3
;   br i1 %big, label %set, label %end
;
; set:
;   br label %end
;
; end:
;   %0 = phi i32 [ 16843009, %entry ], [ %n, %set ]
;   store i32 %0, ptr addrspace(1) %p, align 4
;   %1 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 4
;   store i16 257, ptr addrspace(1) %1, align 4
;   %2 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 6
;   store i16 5, ptr addrspace(1) %2, align 2
;   %3 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8
;   store i32 16843009, ptr addrspace(1) %3, align 4
;   ret void
; }

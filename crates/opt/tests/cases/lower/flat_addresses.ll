; passes: lower-addresses,simplify
; The constant leaves a sign extension with `nsw`, but not a zero extension without `nuw`.
define spir_kernel void @extensions(ptr addrspace(1) %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %signed = sext i32 %next to i64
  %a = getelementptr i32, ptr addrspace(1) %p, i64 %signed
  store i32 1, ptr addrspace(1) %a, align 4
  %unsigned = zext i32 %next to i64
  %b = getelementptr i32, ptr addrspace(1) %p, i64 %unsigned
  store i32 2, ptr addrspace(1) %b, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @extensions(ptr addrspace(1) %p, i32 %i) {
;   %next = add nsw i32 %i, 1
;   %1 = call i64 @xebec.argument.0.offset0.i64()
;   %2 = sext i32 %i to i64
;   %3 = shl i64 %2, 2
;   %4 = add i64 %1, %3
;   %5 = add i64 %4, 4
;   %6 = trunc i64 %4 to i32
;   %7 = add i32 %6, 4
;   %8 = lshr i64 %5, 32
;   %9 = trunc i64 %8 to i32
;   call void @xebec.store.flat.align4.i32(i32 1, i32 %7, i32 %9)
;   %unsigned = zext i32 %next to i64
;   %10 = shl i64 %unsigned, 2
;   %11 = add i64 %1, %10
;   %12 = trunc i64 %11 to i32
;   %13 = lshr i64 %11, 32
;   %14 = trunc i64 %13 to i32
;   call void @xebec.store.flat.align4.i32(i32 2, i32 %12, i32 %14)
;   ret void
; }

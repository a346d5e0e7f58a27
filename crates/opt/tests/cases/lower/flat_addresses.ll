; passes: lower-parameters,lower-addresses,simplify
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
;   %1 = call i32 @xebec.argument.1.offset0.i32()
;   %next = add nsw i32 %1, 1
;   %2 = call i64 @xebec.argument.0.offset0.i64()
;   %3 = sext i32 %1 to i64
;   %4 = shl i64 %3, 2
;   %5 = add i64 %2, %4
;   %6 = add i64 %5, 4
;   %7 = trunc i64 %5 to i32
;   %8 = add i32 %7, 4
;   %9 = lshr i64 %6, 32
;   %10 = trunc i64 %9 to i32
;   call void @xebec.store.flat.align4.i32(i32 1, i32 %8, i32 %10)
;   %unsigned = zext i32 %next to i64
;   %11 = shl i64 %unsigned, 2
;   %12 = add i64 %2, %11
;   %13 = trunc i64 %12 to i32
;   %14 = lshr i64 %12, 32
;   %15 = trunc i64 %14 to i32
;   call void @xebec.store.flat.align4.i32(i32 2, i32 %13, i32 %15)
;   ret void
; }

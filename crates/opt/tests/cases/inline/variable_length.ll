; passes: inline
; What a callee allocates is freed where it returned, or a loop around the call would use up the stack.
define internal spir_func i32 @scratch(i32 %n) {
  %count = add i32 %n, 1
  %array = alloca i32, i32 %count
  %last = getelementptr i32, ptr %array, i32 %n
  store volatile i32 %n, ptr %last
  %r = load volatile i32, ptr %last
  ret i32 %r
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %r = call spir_func i32 @scratch(i32 %n)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
;   %1 = call ptr @llvm.stacksave()
;   %2 = add i32 %n, 1
;   %3 = zext i32 %2 to i64
;   %4 = shl i64 %3, 2
;   %5 = alloca i8, i64 %4, align 4
;   %6 = getelementptr [4 x i8], ptr %5, i32 %n
;   store volatile i32 %n, ptr %6, align 4
;   %r = load volatile i32, ptr %6, align 4
;   call void @llvm.stackrestore(ptr %1)
;   store i32 %r, ptr addrspace(1) %p, align 4
;   ret void
; }

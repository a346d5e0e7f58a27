; passes: trim-private,promote-private
; Only the struct's array stays in memory.
define spir_kernel void @member(ptr addrspace(1) %out, i32 %n) {
  %record = alloca { i32, [4 x i32], i32 }, align 4
  %array = getelementptr i8, ptr %record, i32 4
  %second = getelementptr i8, ptr %record, i32 8
  %last = getelementptr i8, ptr %record, i32 20
  store i32 1, ptr %record
  store i32 2, ptr %last
  %index = and i32 %n, 3
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 3, ptr %second
  store i32 4, ptr %element
  %a = load i32, ptr %record
  %b = load i32, ptr %second
  %c = load i32, ptr %last
  %ab = add i32 %a, %b
  %sum = add i32 %ab, %c
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; This index may be negative, and reach the first member.
define spir_kernel void @negative(ptr addrspace(1) %out, i32 %n) {
  %record = alloca { i32, [4 x i32] }, align 4
  %array = getelementptr i8, ptr %record, i32 4
  store i32 1, ptr %record
  %index = ashr i32 %n, 31
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 4, ptr %element
  %a = load i32, ptr %record
  store i32 %a, ptr addrspace(1) %out
  ret void
}

; One load has bytes on both sides of the array's end.
define spir_kernel void @across(ptr addrspace(1) %out, i32 %n) {
  %record = alloca { [2 x i32], i32 }, align 4
  %second = getelementptr i8, ptr %record, i32 4
  store i64 5, ptr %second, align 4
  %index = and i32 %n, 1
  %element = getelementptr i32, ptr %record, i32 %index
  store i32 4, ptr %element
  %both = load i64, ptr %second, align 4
  store i64 %both, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @unread(ptr addrspace(1) %out, i32 %n) {
  %array = alloca [4 x i32], align 4
  %index = and i32 %n, 3
  %element = getelementptr i32, ptr %array, i32 %index
  store i32 4, ptr %element
  store i32 %n, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @member(ptr addrspace(1) %out, i32 %n) {
;   %1 = alloca [16 x i8], align 4
;   %2 = getelementptr i8, ptr %1, i64 4
;   %index = and i32 %n, 3
;   %3 = getelementptr [4 x i8], ptr %1, i32 %index
;   store i32 3, ptr %2, align 4
;   store i32 4, ptr %3, align 4
;   %b = load i32, ptr %2, align 4
;   %sum = add i32 %b, 3
;   store i32 %sum, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @negative(ptr addrspace(1) %out, i32 %n) {
;   %record = alloca [20 x i8], align 4
;   %array = getelementptr i8, ptr %record, i32 4
;   store i32 1, ptr %record, align 4
;   %index = ashr i32 %n, 31
;   %element = getelementptr [4 x i8], ptr %array, i32 %index
;   store i32 4, ptr %element, align 4
;   %a = load i32, ptr %record, align 4
;   store i32 %a, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @across(ptr addrspace(1) %out, i32 %n) {
;   %record = alloca [12 x i8], align 4
;   %second = getelementptr i8, ptr %record, i32 4
;   store i64 5, ptr %second, align 4
;   %index = and i32 %n, 1
;   %element = getelementptr [4 x i8], ptr %record, i32 %index
;   store i32 4, ptr %element, align 4
;   %both = load i64, ptr %second, align 4
;   store i64 %both, ptr addrspace(1) %out, align 8
;   ret void
; }
;
; define spir_kernel void @unread(ptr addrspace(1) %out, i32 %n) {
;   store i32 %n, ptr addrspace(1) %out, align 4
;   ret void
; }

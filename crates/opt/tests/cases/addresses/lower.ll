; passes: lower-addresses
%cell = type { i32, [2 x i32] }

; Constants go last, also from under a sign extension. A stride of 12 is a product, and one of 4 a shift.
define spir_kernel void @constants(ptr addrspace(1) %p, i32 %i, i64 %j) {
  %next = add nsw i32 %i, 2
  %wide = sext i32 %next to i64
  %a = getelementptr %cell, ptr addrspace(1) %p, i64 %wide, i32 1, i64 %j
  store i32 1, ptr addrspace(1) %a
  ret void
}

define spir_kernel void @integer(ptr addrspace(1) %p, i64 %i) {
  %bits = ptrtoint ptr addrspace(1) %p to i64
  %moved = add i64 %bits, 8
  %q = inttoptr i64 %moved to ptr addrspace(1)
  %a = getelementptr i32, ptr addrspace(1) %q, i64 %i
  store i32 1, ptr addrspace(1) %a
  ret void
}

define spir_kernel void @invariant(ptr addrspace(1) %p, i64 %row) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %start = mul i64 %row, %row
  %index = add i64 %i, %start
  %a = getelementptr i32, ptr addrspace(1) %p, i64 %index
  store i32 1, ptr addrspace(1) %a
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 4
  br i1 %more, label %loop, label %end
end:
  ret void
}

define spir_kernel void @vectors(ptr addrspace(1) %p, i32 %i) {
  %indices = insertelement <2 x i32> <i32 9, i32 9>, i32 %i, i32 1
  %both = getelementptr i32, ptr addrspace(1) %p, <2 x i32> %indices
  %further = getelementptr i16, <2 x ptr addrspace(1)> %both, i32 2
  %a = extractelement <2 x ptr addrspace(1)> %further, i32 1
  store i32 1, ptr addrspace(1) %a
  ret void
}

; ---- expected ----
; define spir_kernel void @constants(ptr addrspace(1) %p, i32 %i, i64 %j) {
;   %next = add nsw i32 %i, 2
;   %wide = sext i32 %next to i64
;   %1 = ptrtoint ptr addrspace(1) %p to i64
;   %2 = sext i32 %i to i64
;   %3 = mul i64 %2, 12
;   %4 = add i64 %1, %3
;   %5 = shl i64 %j, 2
;   %6 = add i64 %4, %5
;   %7 = add i64 %6, 28
;   %a = inttoptr i64 %7 to ptr addrspace(1)
;   store i32 1, ptr addrspace(1) %a, align 4
;   ret void
; }
;
; define spir_kernel void @integer(ptr addrspace(1) %p, i64 %i) {
;   %bits = ptrtoint ptr addrspace(1) %p to i64
;   %moved = add i64 %bits, 8
;   %q = inttoptr i64 %moved to ptr addrspace(1)
;   %1 = shl i64 %i, 2
;   %2 = add i64 %moved, %1
;   %a = inttoptr i64 %2 to ptr addrspace(1)
;   store i32 1, ptr addrspace(1) %a, align 4
;   ret void
; }
;
; define spir_kernel void @invariant(ptr addrspace(1) %p, i64 %row) {
; entry:
;   br label %loop
;
; loop:
;   %i = phi i64 [ 0, %entry ], [ %next, %loop ]
;   %start = mul i64 %row, %row
;   %index = add i64 %i, %start
;   %0 = ptrtoint ptr addrspace(1) %p to i64
;   %1 = shl i64 %start, 2
;   %2 = add i64 %0, %1
;   %3 = shl i64 %i, 2
;   %4 = add i64 %2, %3
;   %a = inttoptr i64 %4 to ptr addrspace(1)
;   store i32 1, ptr addrspace(1) %a, align 4
;   %next = add i64 %i, 1
;   %more = icmp ult i64 %next, 4
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }
;
; define spir_kernel void @vectors(ptr addrspace(1) %p, i32 %i) {
;   %indices = insertelement <2 x i32> <i32 9, i32 9>, i32 %i, i32 1
;   %1 = extractelement <2 x i32> %indices, i32 0
;   %2 = ptrtoint ptr addrspace(1) %p to i64
;   %3 = sext i32 %1 to i64
;   %4 = shl i64 %3, 2
;   %5 = add i64 %2, %4
;   %6 = inttoptr i64 %5 to ptr addrspace(1)
;   %7 = extractelement <2 x i32> %indices, i32 1
;   %8 = sext i32 %7 to i64
;   %9 = shl i64 %8, 2
;   %10 = add i64 %2, %9
;   %11 = inttoptr i64 %10 to ptr addrspace(1)
;   %both = call <2 x ptr addrspace(1)> @xebec.build.v2p1(ptr addrspace(1) %6, ptr addrspace(1) %11)
;   %12 = extractelement <2 x ptr addrspace(1)> %both, i32 0
;   %13 = ptrtoint ptr addrspace(1) %12 to i64
;   %14 = add i64 %13, 4
;   %15 = inttoptr i64 %14 to ptr addrspace(1)
;   %16 = extractelement <2 x ptr addrspace(1)> %both, i32 1
;   %17 = ptrtoint ptr addrspace(1) %16 to i64
;   %18 = add i64 %17, 4
;   %19 = inttoptr i64 %18 to ptr addrspace(1)
;   %further = call <2 x ptr addrspace(1)> @xebec.build.v2p1(ptr addrspace(1) %15, ptr addrspace(1) %19)
;   %a = extractelement <2 x ptr addrspace(1)> %further, i32 1
;   store i32 1, ptr addrspace(1) %a, align 4
;   ret void
; }

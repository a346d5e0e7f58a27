; passes: simplify
; Loads take values from constants, stores and loads, but not past a store that may overlap, or into a loop that writes.
@table = addrspace(2) constant [3 x i16] [i16 1, i16 515, i16 5]

define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
entry:
  %t = getelementptr i16, ptr addrspace(2) @table, i64 1
  %constant = load i32, ptr addrspace(2) %t, align 2
  %p1 = getelementptr i32, ptr addrspace(1) %p, i64 1
  %p2 = getelementptr i32, ptr addrspace(1) %p1, i32 1
  store i32 %n, ptr addrspace(1) %p
  store i32 %constant, ptr addrspace(1) %p1
  %forwarded = load float, ptr addrspace(1) %p
  store float %forwarded, ptr addrspace(1) %p2
  %byte = getelementptr i8, ptr addrspace(1) %p, i64 7
  store i8 9, ptr addrspace(1) %byte
  %overlapped = load i32, ptr addrspace(1) %p1
  store i32 %overlapped, ptr addrspace(1) %q
  %aliased = load i32, ptr addrspace(1) %p
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %fresh = load i32, ptr addrspace(1) %p
  %sum = add i32 %fresh, %aliased
  store i32 %sum, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n) {
; entry:
;   %p1 = getelementptr i8, ptr addrspace(1) %p, i64 4
;   %p2 = getelementptr i8, ptr addrspace(1) %p, i64 8
;   store i32 %n, ptr addrspace(1) %p, align 4
;   store i32 328195, ptr addrspace(1) %p1, align 4
;   %forwarded = bitcast i32 %n to float
;   store float %forwarded, ptr addrspace(1) %p2, align 4
;   %byte = getelementptr i8, ptr addrspace(1) %p, i64 7
;   store i8 9, ptr addrspace(1) %byte, align 1
;   %overlapped = load i32, ptr addrspace(1) %p1, align 4
;   store i32 %overlapped, ptr addrspace(1) %q, align 4
;   %aliased = load i32, ptr addrspace(1) %p, align 4
;   br label %loop
;
; loop:
;   %i = phi i32 [ 0, %entry ], [ %next, %loop ]
;   %fresh = load i32, ptr addrspace(1) %p, align 4
;   %sum = add i32 %aliased, %fresh
;   store i32 %sum, ptr addrspace(1) %p, align 4
;   %next = add i32 %i, 1
;   %more = icmp ugt i32 %n, %next
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }

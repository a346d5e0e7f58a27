; passes: split-aggregates, simplify
; Nested members through a load, a phi, a select and a store.
%pair = type { i32, [2 x i16] }

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %loaded = load %pair, ptr addrspace(1) %p
  %odd = trunc i32 %n to i1
  br i1 %odd, label %change, label %end
change:
  %changed = insertvalue %pair %loaded, i16 3, 1, 1
  br label %end
end:
  %merged = phi %pair [ %loaded, %entry ], [ %changed, %change ]
  %first = extractvalue %pair %merged, 0
  %big = icmp ugt i32 %first, %n
  %chosen = select i1 %big, %pair %merged, %pair zeroinitializer
  store %pair %chosen, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %0 = load i32, ptr addrspace(1) %p, align 4
;   %1 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 4
;   %2 = load i16, ptr addrspace(1) %1, align 4
;   %3 = getelementptr inbounds i8, ptr addrspace(1) %p, i64 6
;   %4 = load i16, ptr addrspace(1) %3, align 2
;   %odd = trunc i32 %n to i1
;   br i1 %odd, label %change, label %end
;
; change:
;   br label %end
;
; end:
;   %5 = phi i16 [ %4, %entry ], [ 3, %change ]
;   %big = icmp ult i32 %n, %0
;   %6 = select i1 %big, i32 %0, i32 0
;   %7 = select i1 %big, i16 %2, i16 0
;   %8 = select i1 %big, i16 %5, i16 0
;   store i32 %6, ptr addrspace(1) %p, align 4
;   store i16 %7, ptr addrspace(1) %1, align 4
;   store i16 %8, ptr addrspace(1) %3, align 2
;   ret void
; }

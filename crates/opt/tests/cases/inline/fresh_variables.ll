; passes: inline, promote-private
; The callee's variable is set on one path only. It starts afresh at each call, so the loop gets no phi for it.
define void @sometimes(ptr addrspace(1) %p, i32 %i) {
entry:
  %v = alloca i32
  %odd = trunc i32 %i to i1
  br i1 %odd, label %set, label %next
set:
  %x = load volatile i32, ptr addrspace(1) %p
  store i32 %x, ptr %v
  br label %next
next:
  %y = load i32, ptr %v
  %z = select i1 %odd, i32 %y, i32 0
  store i32 %z, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  call void @sometimes(ptr addrspace(1) %p, i32 %i)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 8
  br i1 %more, label %loop, label %end
end:
  ret void
}

; ---- expected ----
; define spir_func void @sometimes(ptr addrspace(1) %p, i32 %i) {
; entry:
;   %odd = trunc i32 %i to i1
;   br i1 %odd, label %set, label %next
;
; set:
;   %x = load volatile i32, ptr addrspace(1) %p, align 4
;   br label %next
;
; next:
;   %0 = phi i32 [ undef, %entry ], [ %x, %set ]
;   %z = select i1 %odd, i32 %0, i32 0
;   store i32 %z, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   br label %loop
;
; loop:
;   %i = phi i32 [ %n, %entry ], [ %next, %3 ]
;   %0 = trunc i32 %i to i1
;   br i1 %0, label %1, label %3
;
; 1:
;   %2 = load volatile i32, ptr addrspace(1) %p, align 4
;   br label %3
;
; 3:
;   %4 = phi i32 [ undef, %loop ], [ %2, %1 ]
;   %5 = select i1 %0, i32 %4, i32 0
;   store i32 %5, ptr addrspace(1) %p, align 4
;   %next = add i32 %i, 1
;   %more = icmp ult i32 %next, 8
;   br i1 %more, label %loop, label %end
;
; end:
;   ret void
; }

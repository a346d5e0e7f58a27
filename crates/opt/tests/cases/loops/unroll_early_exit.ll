; passes: unroll
; Each copy keeps the exit that is not constant, and what leaves by it meets in a phi.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %x = phi i32 [ %n, %entry ], [ %tripled, %latch ]
  %tripled = mul i32 %x, 3
  %enough = icmp ugt i32 %tripled, 10
  br i1 %enough, label %end, label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 2
  br i1 %more, label %head, label %end
end:
  %result = add i32 %tripled, %i
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %tripled = mul i32 %n, 3
;   %enough = icmp ugt i32 %tripled, 10
;   br i1 %enough, label %end, label %latch
;
; latch:
;   %0 = mul i32 %n, 9
;   %1 = icmp ugt i32 %0, 10
;   br i1 %1, label %end, label %latch.1
;
; latch.1:
;   br label %end
;
; end:
;   %2 = phi i32 [ %tripled, %entry ], [ %0, %latch ], [ %0, %latch.1 ]
;   %3 = phi i32 [ 0, %entry ], [ 1, %latch ], [ 1, %latch.1 ]
;   %result = add i32 %2, %3
;   store i32 %result, ptr addrspace(1) %p, align 4
;   ret void
; }

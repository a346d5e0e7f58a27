; passes: simplify
; A cycle with two entries: what one side computes is not available on the other. A branch with one target
; says nothing of its condition.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [ 0, %entry ], [ %b1, %right ]
  %triple = mul i32 %n, 3
  %a1 = add i32 %a, %triple
  br label %right
right:
  %b = phi i32 [ 1, %entry ], [ %a1, %left ]
  %again = mul i32 %n, 3
  %b1 = add i32 %b, 1
  store i32 %again, ptr addrspace(1) %p
  %more = icmp ult i32 %b1, 20
  br i1 %more, label %left, label %end
end:
  br i1 %odd, label %last, label %last
last:
  %either = select i1 %odd, i32 4, i32 5
  store i32 %either, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %odd = trunc i32 %n to i1
;   br i1 %odd, label %left, label %right
;
; right:
;   %b = phi i32 [ 1, %entry ], [ %a1, %left ]
;   %again = mul i32 %n, 3
;   %b1 = add i32 %b, 1
;   store i32 %again, ptr addrspace(1) %p, align 4
;   %more = icmp ult i32 %b1, 20
;   br i1 %more, label %left, label %end
;
; left:
;   %a = phi i32 [ 0, %entry ], [ %b1, %right ]
;   %triple = mul i32 %n, 3
;   %a1 = add i32 %a, %triple
;   br label %right
;
; end:
;   br i1 %odd, label %last, label %last
;
; last:
;   %either = select i1 %odd, i32 4, i32 5
;   store i32 %either, ptr addrspace(1) %p, align 4
;   ret void
; }

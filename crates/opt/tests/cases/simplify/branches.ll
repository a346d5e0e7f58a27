; passes: simplify
; A constant switch and a test that an earlier branch has settled both go, with the code behind them.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %four = add i32 1, 3
  switch i32 %four, label %other [ i32 3, label %other  i32 4, label %taken ]
other:
  store i32 0, ptr addrspace(1) %p
  br label %end
taken:
  %small = icmp ult i32 %n, 5
  br i1 %small, label %again, label %end
again:
  %same = icmp ugt i32 5, %n
  %x = select i1 %same, i32 %n, i32 7
  store i32 %x, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %small = icmp ult i32 %n, 5
;   br i1 %small, label %again, label %end
;
; again:
;   store i32 %n, ptr addrspace(1) %p, align 4
;   br label %end
;
; end:
;   ret void
; }

; passes: lower-switches
define i32 @runs(i8 %x) {
entry:
  switch i8 %x, label %other [
    i8 0, label %low  i8 1, label %low  i8 2, label %low
    i8 3, label %exit  i8 10, label %low  i8 11, label %low  i8 20, label %other  i8 255, label %exit
  ]
low:
  br label %exit
other:
  br label %exit
exit:
  %result = phi i32 [ 1, %low ], [ 2, %other ], [ 3, %entry ], [ 3, %entry ]
  ret i32 %result
}

; ---- expected ----
; define spir_func i32 @runs(i8 %x) {
; entry:
;   %0 = icmp ult i8 %x, 10
;   br i1 %0, label %1, label %3
;
; low:
;   br label %exit
;
; other:
;   br label %exit
;
; exit:
;   %result = phi i32 [ 1, %low ], [ 2, %other ], [ 3, %5 ], [ 3, %7 ]
;   ret i32 %result
;
; 1:
;   %2 = icmp ule i8 %x, 2
;   br i1 %2, label %low, label %5
;
; 3:
;   %4 = icmp ule i8 %x, 11
;   br i1 %4, label %low, label %7
;
; 5:
;   %6 = icmp eq i8 %x, 3
;   br i1 %6, label %exit, label %other
;
; 7:
;   %8 = icmp eq i8 %x, -1
;   br i1 %8, label %exit, label %other
; }

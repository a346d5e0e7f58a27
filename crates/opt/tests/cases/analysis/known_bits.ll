; print: known-bits
define void @f(i8 %x) {
entry:
  %low = and i8 %x, 7
  %odd = or i8 %low, 1
  %shifted = shl i8 %odd, 2
  %sum = add i8 %shifted, 2
  %wide = sext i8 %sum to i16
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %next = add nsw i8 %i, 4
  br label %loop
}

; ---- expected ----
; @f:
;   %low: 00000???
;   %odd: 00000??1
;   %shifted: 000??100
;   %sum: 000??110
;   %wide: 00000000000??110
;   %i: 0?????01
;   %next: ??????01

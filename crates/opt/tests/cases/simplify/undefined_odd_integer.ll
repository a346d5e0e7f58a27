; passes: widen-odd-integers
; The high byte is defined even where the three below it are not.
define spir_kernel void @high_byte(ptr addrspace(1) %out, i32 %n) {
entry:
  %c = icmp eq i32 %n, 1
  br i1 %c, label %set, label %join
set:
  %some = trunc i32 %n to i24
  br label %join
join:
  %low = phi i24 [ undef, %entry ], [ %some, %set ]
  %wide = zext i24 %low to i32
  %high = lshr i32 %wide, 24
  store i32 %high, ptr addrspace(1) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @high_byte(ptr addrspace(1) %out, i32 %n) {
; entry:
;   %c = icmp eq i32 %n, 1
;   br i1 %c, label %set, label %join
;
; set:
;   %0 = and i32 %n, 16777215
;   br label %join
;
; join:
;   %1 = phi i32 [ 0, %entry ], [ %0, %set ]
;   %high = lshr i32 %1, 24
;   store i32 %high, ptr addrspace(1) %out, align 4
;   ret void
; }

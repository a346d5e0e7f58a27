; passes: simplify
; The first counter has a bound and the second only shrinks, so both are computed in 32 bits. The third may pass them.
define spir_kernel void @k(ptr addrspace(1) %p, i16 %n) {
entry:
  %wide = zext i16 %n to i64
  br label %up
up:
  %i = phi i64 [ 0, %entry ], [ %i1, %up ]
  %i1 = add i64 %i, 3
  store volatile i64 %i1, ptr addrspace(1) %p
  %below = icmp ult i64 %i1, %wide
  br i1 %below, label %up, label %down
down:
  %j = phi i64 [ %wide, %up ], [ %j1, %down ]
  %k = phi i64 [ 1, %up ], [ %k1, %down ]
  %j1 = lshr i64 %j, 1
  %k1 = shl i64 %k, 20
  store volatile i64 %k1, ptr addrspace(1) %p
  %left = icmp ne i64 %j1, 0
  br i1 %left, label %down, label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i16 %n) {
; entry:
;   %wide = zext i16 %n to i64
;   br label %up
;
; up:
;   %i = phi i64 [ 0, %entry ], [ %i1, %up ]
;   %0 = trunc i64 %i to i32
;   %1 = add i32 %0, 3
;   %i1 = zext i32 %1 to i64
;   store volatile i64 %i1, ptr addrspace(1) %p, align 8
;   %2 = zext i16 %n to i32
;   %below = icmp ult i32 %1, %2
;   br i1 %below, label %up, label %down
;
; down:
;   %j = phi i64 [ %wide, %up ], [ %j1, %down ]
;   %k = phi i64 [ 1, %up ], [ %k1, %down ]
;   %3 = trunc i64 %j to i32
;   %4 = lshr i32 %3, 1
;   %j1 = zext i32 %4 to i64
;   %k1 = shl i64 %k, 20
;   store volatile i64 %k1, ptr addrspace(1) %p, align 8
;   %left = icmp ne i32 %4, 0
;   br i1 %left, label %down, label %end
;
; end:
;   ret void
; }

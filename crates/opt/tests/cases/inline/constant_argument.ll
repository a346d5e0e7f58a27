; passes: inline
; Only the case that the argument picks is copied. Several returns meet in a phi.
define i32 @pick(i32 %which, i32 %x) {
entry:
  switch i32 %which, label %none [ i32 0, label %zero  i32 1, label %one ]
zero:
  ret i32 %x
one:
  %double = shl i32 %x, 1
  ret i32 %double
none:
  ret i32 -1
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %known = call i32 @pick(i32 1, i32 %n)
  %unknown = call i32 @pick(i32 %n, i32 %known)
  store i32 %unknown, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_func i32 @pick(i32 %which, i32 %x) {
; entry:
;   switch i32 %which, label %none [
;     i32 0, label %zero
;     i32 1, label %one
;   ]
;
; zero:
;   ret i32 %x
;
; one:
;   %double = shl i32 %x, 1
;   ret i32 %double
;
; none:
;   ret i32 -1
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %known = shl i32 %n, 1
;   switch i32 %n, label %3 [
;     i32 0, label %0
;     i32 1, label %1
;   ]
;
; 0:
;   br label %4
;
; 1:
;   %2 = shl i32 %n, 2
;   br label %4
;
; 3:
;   br label %4
;
; 4:
;   %unknown = phi i32 [ %known, %0 ], [ %2, %1 ], [ -1, %3 ]
;   store i32 %unknown, ptr addrspace(1) %p, align 4
;   ret void
; }

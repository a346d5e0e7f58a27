; passes: promote-private
; A volatile access and an address that is chosen at run time keep variables in memory.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  store volatile i32 1, ptr %a
  store i32 2, ptr %b
  store i32 3, ptr %c
  %odd = trunc i32 %n to i1
  %either = select i1 %odd, ptr %b, ptr %c
  %x = load i32, ptr %either
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %a = alloca [4 x i8], align 4
;   %b = alloca [4 x i8], align 4
;   %c = alloca [4 x i8], align 4
;   store volatile i32 1, ptr %a, align 4
;   store i32 2, ptr %b, align 4
;   store i32 3, ptr %c, align 4
;   %odd = trunc i32 %n to i1
;   %either = select i1 %odd, ptr %b, ptr %c
;   %x = load i32, ptr %either, align 4
;   store i32 %x, ptr addrspace(1) %p, align 4
;   ret void
; }

; passes: prune-arguments
; An argument that is only handed on goes too. A kernel, an exported function and one with an address keep theirs.
@table = addrspace(2) constant ptr @pointed_to

define internal spir_func i32 @inner(i32 %unread, i32 %x) {
  ret i32 %x
}

define internal spir_func i32 @outer(i32 %x, i32 %handed_on) {
  %square = mul i32 %handed_on, %handed_on
  %r = call spir_func i32 @inner(i32 %square, i32 %x)
  ret i32 %r
}

define internal spir_func i32 @pointed_to(i32 %unread, i32 %x) {
  ret i32 %x
}

define spir_func i32 @exported(ptr byval(i32) %copied, i32 %unread, i32 %x) {
  ret i32 %x
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n, i32 %unread) {
  %variable = alloca i32
  %costly = udiv i32 1000, 7
  %a = call spir_func i32 @outer(i32 %n, i32 %costly)
  %b = call spir_func i32 @pointed_to(i32 %costly, i32 %a)
  %c = call spir_func i32 @exported(ptr byval(i32) %variable, i32 %costly, i32 %b)
  store i32 %c, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define internal spir_func i32 @inner(i32 %x) {
;   ret i32 %x
; }
;
; define internal spir_func i32 @outer(i32 %x) {
;   %r = call spir_func i32 @inner(i32 %x)
;   ret i32 %r
; }
;
; define internal spir_func i32 @pointed_to(i32 %unread, i32 %x) {
;   ret i32 %x
; }
;
; define spir_func i32 @exported(ptr byval(i32) align 4 %copied, i32 %unread, i32 %x) {
;   ret i32 %x
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n, i32 %unread) {
;   %variable = alloca [4 x i8], align 4
;   %a = call spir_func i32 @outer(i32 %n)
;   %b = call spir_func i32 @pointed_to(i32 undef, i32 %a)
;   %c = call spir_func i32 @exported(ptr byval(i32) align 4 %variable, i32 undef, i32 %b)
;   store i32 %c, ptr addrspace(1) %p, align 4
;   ret void
; }

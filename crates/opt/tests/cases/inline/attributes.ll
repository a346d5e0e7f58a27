; passes: inline
; `noinline` and forced stack calls stay. What is exported, or named by a variable, is alive; the rest goes.
@table = addrspace(2) constant ptr @in_table

define internal spir_func i32 @never(i32 %x) noinline {
  ret i32 %x
}

define internal spir_func i32 @forced(i32 %x) "visaStackCall" {
  ret i32 %x
}

define internal spir_func i32 @in_table(i32 %x) {
  ret i32 %x
}

define spir_func i32 @exported(i32 %x) {
  ret i32 %x
}

define internal spir_func i32 @dead(i32 %x) noinline {
  %r = call spir_func i32 @dead(i32 %x)
  ret i32 %r
}

define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %a = call spir_func i32 @never(i32 %n)
  %b = call spir_func i32 @forced(i32 %a)
  %c = call spir_func i32 @in_table(i32 %b)
  %d = call spir_func i32 @exported(i32 %c)
  store i32 %d, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define internal spir_func i32 @never(i32 %x) noinline {
;   ret i32 %x
; }
;
; define internal spir_func i32 @forced(i32 %x) "visaStackCall" {
;   ret i32 %x
; }
;
; define internal spir_func i32 @in_table(i32 %x) {
;   ret i32 %x
; }
;
; define spir_func i32 @exported(i32 %x) {
;   ret i32 %x
; }
;
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
;   %a = call spir_func i32 @never(i32 %n)
;   %b = call spir_func i32 @forced(i32 %a)
;   store i32 %b, ptr addrspace(1) %p, align 4
;   ret void
; }

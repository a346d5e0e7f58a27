; passes: group-functions
; Each clone has parameters of its own, so one can be non-null while the other is not. A called kernel is copied.
define internal spir_func void @set(ptr %target, i32 %x) {
entry:
  %absent = icmp eq ptr %target, null
  br i1 %absent, label %end, label %present
present:
  store i32 %x, ptr %target
  br label %end
end:
  ret void
}

define spir_kernel void @first(ptr addrspace(1) %p, i32 %n) {
  %variable = alloca i32
  call spir_func void @set(ptr %variable, i32 %n)
  %x = load i32, ptr %variable
  store i32 %x, ptr addrspace(1) %p
  ret void
}

define spir_kernel void @second(ptr addrspace(1) %p, i32 %n) {
  call spir_func void @set(ptr null, i32 %n)
  call spir_kernel void @first(ptr addrspace(1) %p, i32 %n)
  ret void
}

; ---- expected ----
; define spir_kernel void @first(ptr addrspace(1) %p, i32 %n) {
;   %variable = alloca [4 x i8], align 4
;   call spir_func void @set(ptr %variable, i32 %n)
;   %x = load i32, ptr %variable, align 4
;   store i32 %x, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define internal spir_func void @set(ptr nonnull %target, i32 %x) "xebec-subroutine" {
; entry:
;   %absent = icmp eq ptr %target, null
;   br i1 %absent, label %end, label %present
;
; present:
;   store i32 %x, ptr %target, align 4
;   br label %end
;
; end:
;   ret void
; }
;
; define spir_kernel void @second(ptr addrspace(1) %p, i32 %n) {
;   call spir_func void @set.second(ptr null, i32 %n)
;   call spir_func void @first.called(ptr addrspace(1) %p, i32 %n)
;   ret void
; }
;
; define internal spir_func void @first.called(ptr addrspace(1) %p, i32 %n) "xebec-subroutine" {
;   %variable = alloca [4 x i8], align 4
;   call spir_func void @set.second(ptr %variable, i32 %n)
;   %x = load i32, ptr %variable, align 4
;   store i32 %x, ptr addrspace(1) %p, align 4
;   ret void
; }
;
; define internal spir_func void @set.second(ptr %target, i32 %x) "xebec-subroutine" {
; entry:
;   %absent = icmp eq ptr %target, null
;   br i1 %absent, label %end, label %present
;
; present:
;   store i32 %x, ptr %target, align 4
;   br label %end
;
; end:
;   ret void
; }

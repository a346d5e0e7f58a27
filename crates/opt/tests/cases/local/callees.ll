; passes: place-local-memory
@small = internal addrspace(3) global i32 undef, align 4
@large = internal addrspace(3) global [4 x i64] undef, align 16

define ptr addrspace(3) @where() {
  ret ptr addrspace(3) @small
}

define i32 @peek() {
  %p = call ptr addrspace(3) @where()
  %x = load i32, ptr addrspace(3) %p
  ret i32 %x
}

; It names no variable, so all kernels share it.
define void @put(ptr addrspace(3) %p, i32 %x) {
  store i32 %x, ptr addrspace(3) %p
  ret void
}

; @small is at offset 0 here.
define spir_kernel void @alone(ptr addrspace(1) %out, i32 %n) {
  call void @put(ptr addrspace(3) @small, i32 %n)
  %x = call i32 @peek()
  store i32 %x, ptr addrspace(1) %out, align 4
  ret void
}

; Here it follows @large, in the callees too, one of which is a kernel.
define spir_kernel void @second(ptr addrspace(1) %out, i32 %n) {
  call void @put(ptr addrspace(3) @large, i32 9)
  call spir_kernel void @alone(ptr addrspace(1) %out, i32 %n)
  %x = call i32 @peek()
  %y = load i32, ptr addrspace(3) @large, align 4
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out, align 4
  ret void
}

; ---- expected ----
; define spir_func ptr addrspace(3) @where() {
;   ret ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3))
; }
;
; define spir_func i32 @peek() {
;   %p = call spir_func ptr addrspace(3) @where()
;   %x = load i32, ptr addrspace(3) %p, align 4
;   ret i32 %x
; }
;
; define spir_func void @put(ptr addrspace(3) %p, i32 %x) {
;   store i32 %x, ptr addrspace(3) %p, align 4
;   ret void
; }
;
; define spir_kernel void @alone(ptr addrspace(1) %out, i32 %n) !xebec.memory !{i32 4, i32 0} {
;   call spir_func void @put(ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), i32 %n)
;   %x = call spir_func i32 @peek()
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_kernel void @second(ptr addrspace(1) %out, i32 %n) !xebec.memory !{i32 36, i32 0} {
;   call spir_func void @put(ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), i32 9)
;   call spir_func void @alone.second(ptr addrspace(1) %out, i32 %n)
;   %x = call spir_func i32 @peek.second()
;   %y = load i32, ptr addrspace(3) inttoptr (i64 1073741824 to ptr addrspace(3)), align 4
;   %sum = add i32 %x, %y
;   store i32 %sum, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func void @alone.second(ptr addrspace(1) %out, i32 %n) {
;   call spir_func void @put(ptr addrspace(3) inttoptr (i64 1073741856 to ptr addrspace(3)), i32 %n)
;   %x = call spir_func i32 @peek.second()
;   store i32 %x, ptr addrspace(1) %out, align 4
;   ret void
; }
;
; define spir_func i32 @peek.second() {
;   %p = call spir_func ptr addrspace(3) @where.second()
;   %x = load i32, ptr addrspace(3) %p, align 4
;   ret i32 %x
; }
;
; define spir_func ptr addrspace(3) @where.second() {
;   ret ptr addrspace(3) inttoptr (i64 1073741856 to ptr addrspace(3))
; }

; passes: rematerialize

; With registers to spare, nothing changes.
define spir_kernel void @indices(ptr addrspace(1) %p) {
  %id = call i32 @xebec.local_id.x()
  %a = add i32 %id, 1
  %b = add i32 %id, 3
  %c = add i32 %id, 5
  %small = icmp ult i32 %id, 2
  %quotient = udiv i32 %id, 3
  %from = getelementptr i32, ptr addrspace(1) %p, i32 %quotient
  %x = load i32, ptr addrspace(1) %from
  %pa = getelementptr i32, ptr addrspace(1) %p, i32 %a
  %y = select i1 %small, i32 %x, i32 %quotient
  store i32 %y, ptr addrspace(1) %pa
  %pb = getelementptr i32, ptr addrspace(1) %p, i32 %b
  store i32 %x, ptr addrspace(1) %pb
  %pc = getelementptr i32, ptr addrspace(1) %p, i32 %c
  store i32 %x, ptr addrspace(1) %pc
  ret void
}

; ---- expected ----
; define spir_kernel void @indices(ptr addrspace(1) %p) {
;   %id = call i32 @xebec.local_id.x()
;   %a = add i32 %id, 1
;   %b = add i32 %id, 3
;   %c = add i32 %id, 5
;   %small = icmp ult i32 %id, 2
;   %quotient = udiv i32 %id, 3
;   %from = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %quotient
;   %x = load i32, ptr addrspace(1) %from, align 4
;   %pa = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %a
;   %y = select i1 %small, i32 %x, i32 %quotient
;   store i32 %y, ptr addrspace(1) %pa, align 4
;   %pb = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %b
;   store i32 %x, ptr addrspace(1) %pb, align 4
;   %pc = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %c
;   store i32 %x, ptr addrspace(1) %pc, align 4
;   ret void
; }

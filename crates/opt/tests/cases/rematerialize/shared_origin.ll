; passes: rematerialize
; simd: 8
; registers: 14

; Four indices would cross the load. One origin does in their place. A quotient is not cheap, and stays.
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
;   %quotient = udiv i32 %id, 3
;   %from = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %quotient
;   %x = load i32, ptr addrspace(1) %from, align 4
;   %1 = icmp ult i32 %id, 2, !xebec.flags !{!"remat"}
;   %y = select i1 %1, i32 %x, i32 %quotient
;   %2 = add i32 %id, 1, !xebec.flags !{!"remat"}
;   %3 = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %2, !xebec.flags !{!"remat"}
;   store i32 %y, ptr addrspace(1) %3, align 4
;   %4 = add i32 %id, 3, !xebec.flags !{!"remat"}
;   %pb = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %4
;   store i32 %x, ptr addrspace(1) %pb, align 4
;   %5 = add i32 %id, 5, !xebec.flags !{!"remat"}
;   %pc = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %5
;   store i32 %x, ptr addrspace(1) %pc, align 4
;   ret void
; }

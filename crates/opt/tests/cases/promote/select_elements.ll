; passes: select-elements
; The index's known bits leave two of the four elements for the store, and two others for the load.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %a = alloca [4 x i32], align 16
  %v = load <4 x i32>, ptr addrspace(1) %p
  store <4 x i32> %v, ptr %a
  %low = and i32 %n, 1
  %to = getelementptr i32, ptr %a, i32 %low
  store i32 %n, ptr %to
  %high = and i32 %n, 2
  %from = getelementptr i32, ptr %a, i32 %high
  %x = load i32, ptr %from
  store i32 %x, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %v = load <4 x i32>, ptr addrspace(1) %p, align 16
;   %0 = extractelement <4 x i32> %v, i32 0
;   %1 = extractelement <4 x i32> %v, i32 2
;   %low = and i32 %n, 1
;   %2 = icmp eq i32 %low, 0
;   %3 = select i1 %2, i32 %n, i32 %0
;   %high = and i32 %n, 2
;   %4 = icmp ne i32 %high, 0
;   %5 = select i1 %4, i32 %1, i32 %3
;   store i32 %5, ptr addrspace(1) %p, align 4
;   ret void
; }

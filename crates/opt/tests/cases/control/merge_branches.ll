; passes: merge-branches, simplify-cfg
; Both sides load and store the same element, so no branch is left.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %odd = trunc i32 %n to i1
  br i1 %odd, label %add, label %flip
add:
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %n
  %x = load i32, ptr addrspace(1) %a
  %sum = add i32 %x, 1
  store i32 %sum, ptr addrspace(1) %a
  br label %end
flip:
  %b = getelementptr i32, ptr addrspace(1) %p, i32 %n
  %y = load i32, ptr addrspace(1) %b
  %flipped = xor i32 %y, 5
  store i32 %flipped, ptr addrspace(1) %b
  br label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %odd = trunc i32 %n to i1
;   %a = getelementptr [4 x i8], ptr addrspace(1) %p, i32 %n
;   %x = load i32, ptr addrspace(1) %a, align 4
;   %sum = add i32 %x, 1
;   %flipped = xor i32 %x, 5
;   %0 = select i1 %odd, i32 %sum, i32 %flipped
;   store i32 %0, ptr addrspace(1) %a, align 4
;   ret void
; }

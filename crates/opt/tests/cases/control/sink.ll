; passes: sink
; The chain on one value moves down. The sum of two would keep both alive, so it stays.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = load volatile i32, ptr addrspace(1) %p
  %sum = add i32 %x, %y
  %shifted = shl i32 %sum, 3
  %flipped = xor i32 %shifted, %n
  %odd = trunc i32 %n to i1
  br i1 %odd, label %write, label %end
write:
  store i32 %flipped, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %y = load volatile i32, ptr addrspace(1) %p, align 4
;   %sum = add i32 %x, %y
;   %odd = trunc i32 %n to i1
;   br i1 %odd, label %write, label %end
;
; write:
;   %shifted = shl i32 %sum, 3
;   %flipped = xor i32 %shifted, %n
;   store i32 %flipped, ptr addrspace(1) %p, align 4
;   br label %end
;
; end:
;   ret void
; }

; passes: simplify-cfg
; Nested conditions around cheap code become selects, and `a && b` one branch. The store keeps its branch.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %odd = trunc i32 %n to i1
  br i1 %odd, label %outer, label %join
outer:
  %big = icmp ugt i32 %n, 4
  br i1 %big, label %add, label %flip
add:
  %sum = add i32 %x, %n
  br label %inner
flip:
  %flipped = xor i32 %x, %n
  br label %inner
inner:
  %either = phi i32 [ %sum, %add ], [ %flipped, %flip ]
  br label %join
join:
  %result = phi i32 [ %x, %entry ], [ %either, %inner ]
  %first = icmp ne i32 %n, 2
  br i1 %first, label %second, label %end
second:
  %positive = icmp sgt i32 %result, 0
  br i1 %positive, label %write, label %end
write:
  store i32 %result, ptr addrspace(1) %p
  br label %end
end:
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %odd = trunc i32 %n to i1
;   %big = icmp ugt i32 %n, 4
;   %sum = add i32 %n, %x
;   %flipped = xor i32 %n, %x
;   %0 = select i1 %big, i32 %sum, i32 %flipped
;   %1 = select i1 %odd, i32 %0, i32 %x
;   %first = icmp ne i32 %n, 2
;   %positive = icmp sgt i32 %1, 0
;   %2 = and i1 %first, %positive
;   br i1 %2, label %write, label %end
;
; write:
;   store i32 %1, ptr addrspace(1) %p, align 4
;   br label %end
;
; end:
;   ret void
; }

; passes: thread-jumps, simplify-cfg
; The clean-up switch that clang leaves for a `break`. The other phi of that block is used beyond it.
define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %stop = icmp uge i32 %i, %n
  br i1 %stop, label %leave, label %body
leave:
  store i32 1, ptr addrspace(1) %p
  br label %cleanup
body:
  %x = load i32, ptr addrspace(1) %p
  br label %cleanup
cleanup:
  %destination = phi i32 [ 2, %leave ], [ 0, %body ]
  %value = phi i32 [ %i, %leave ], [ %x, %body ]
  switch i32 %destination, label %never [ i32 0, label %latch  i32 2, label %end ]
latch:
  %sum = add i32 %value, %i
  store i32 %sum, ptr addrspace(1) %p
  %next = add i32 %i, 1
  br label %head
never:
  unreachable
end:
  %p1 = getelementptr i32, ptr addrspace(1) %p, i64 1
  store i32 %value, ptr addrspace(1) %p1
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {
; entry:
;   br label %head
;
; head:
;   %i = phi i32 [ 0, %entry ], [ %next, %body ]
;   %stop = icmp ule i32 %n, %i
;   br i1 %stop, label %leave, label %body
;
; leave:
;   store i32 1, ptr addrspace(1) %p, align 4
;   %p1 = getelementptr i8, ptr addrspace(1) %p, i64 4
;   store i32 %i, ptr addrspace(1) %p1, align 4
;   ret void
;
; body:
;   %x = load i32, ptr addrspace(1) %p, align 4
;   %sum = add i32 %i, %x
;   store i32 %sum, ptr addrspace(1) %p, align 4
;   %next = add i32 %i, 1
;   br label %head
; }

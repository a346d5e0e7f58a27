; passes: promote-buffers, batch-loads
; Four iterations share a load, and the original loop runs those that are left.
define spir_kernel void @k(ptr addrspace(1) align 4 %p) {
entry:
  %word = load i32, ptr addrspace(1) %p
  %count = and i32 %word, 15
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new, %loop ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %new = sub i32 %x, %sum
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %end
end:
  store i32 %new, ptr addrspace(1) %p
  ret void
}

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) align 4 %p) {
; entry:
;   %0 = call i32 @xebec.buffer_offset.0()
;   %word = call i32 @xebec.load.buffer0.align4.i32(i32 %0)
;   %count = and i32 %word, 15
;   %1 = icmp ugt i32 %count, 3
;   %2 = icmp sgt i32 %count, 0
;   %3 = and i1 %1, %2
;   br i1 %3, label %4, label %23
;
; 4:
;   %5 = phi i32 [ 0, %entry ], [ %18, %4 ]
;   %6 = phi i32 [ 0, %entry ], [ %17, %4 ]
;   %7 = shl i32 %5, 2
;   %8 = add i32 %0, %7
;   %9 = call <4 x i32> @xebec.load.buffer0.align4.v4i32(i32 %8)
;   %10 = extractelement <4 x i32> %9, i32 0
;   %11 = sub i32 %10, %6
;   %12 = extractelement <4 x i32> %9, i32 1
;   %13 = sub i32 %12, %11
;   %14 = extractelement <4 x i32> %9, i32 2
;   %15 = sub i32 %14, %13
;   %16 = extractelement <4 x i32> %9, i32 3
;   %17 = sub i32 %16, %15
;   %18 = add i32 %5, 4
;   %19 = icmp sgt i32 %count, %18
;   %20 = sub i32 %count, %5
;   %21 = icmp ugt i32 %20, 7
;   br i1 %21, label %4, label %22
;
; 22:
;   br i1 %19, label %23, label %end
;
; 23:
;   %24 = phi i32 [ 0, %entry ], [ %18, %22 ]
;   %25 = phi i32 [ 0, %entry ], [ %17, %22 ]
;   br label %loop
;
; loop:
;   %i = phi i32 [ %24, %23 ], [ %next, %loop ]
;   %sum = phi i32 [ %25, %23 ], [ %new, %loop ]
;   %26 = shl i32 %i, 2
;   %27 = add i32 %0, %26
;   %x = call i32 @xebec.load.buffer0.align4.i32(i32 %27)
;   %new = sub i32 %x, %sum
;   %next = add i32 %i, 1
;   %more = icmp sgt i32 %count, %next
;   br i1 %more, label %loop, label %end
;
; end:
;   %28 = phi i32 [ %17, %22 ], [ %new, %loop ]
;   call void @xebec.store.buffer0.align4.i32(i32 %28, i32 %0)
;   ret void
; }

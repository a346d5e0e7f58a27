; passes: promote-buffers, batch-loads
; A loop with a branch is not copied. The load of %x gets a queue; that of %y may not run, and stays.
define spir_kernel void @k(ptr addrspace(1) align 4 %p) {
entry:
  %id = call i32 @xebec.local_id.x()
  %end = add i32 %id, 6
  br label %loop
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
  %at = getelementptr inbounds i32, ptr addrspace(1) %p, i32 %i
  %x = load i32, ptr addrspace(1) %at
  %low = icmp ult i32 %x, %sum
  br i1 %low, label %side, label %latch
side:
  %beside = getelementptr inbounds i32, ptr addrspace(1) %at, i32 1
  %y = load i32, ptr addrspace(1) %beside
  br label %latch
latch:
  %new = phi i32 [ %x, %loop ], [ %y, %side ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  store i32 %new, ptr addrspace(1) %p
  ret void
}

declare i32 @xebec.local_id.x()

; ---- expected ----
; define spir_kernel void @k(ptr addrspace(1) align 4 %p) {
; entry:
;   %0 = call i32 @xebec.buffer_offset.0()
;   %id = call i32 @xebec.local_id.x()
;   %end = add i32 %id, 6
;   br label %loop
;
; loop:
;   %i = phi i32 [ %id, %entry ], [ %next, %latch ]
;   %sum = phi i32 [ 0, %entry ], [ %new, %latch ]
;   %1 = phi i32 [ 0, %entry ], [ %26, %latch ]
;   %2 = phi i32 [ undef, %entry ], [ %23, %latch ]
;   %3 = phi i32 [ undef, %entry ], [ %24, %latch ]
;   %4 = phi i32 [ undef, %entry ], [ %25, %latch ]
;   %5 = icmp eq i32 %1, 0
;   br i1 %5, label %7, label %20
;
; side:
;   %6 = add i32 %28, 4
;   %y = call i32 @xebec.load.buffer0.align4.i32(i32 %6)
;   br label %latch
;
; latch:
;   %new = phi i32 [ %22, %20 ], [ %y, %side ]
;   %next = add i32 %i, 1
;   %more = icmp ne i32 %next, %end
;   br i1 %more, label %loop, label %done
;
; done:
;   call void @xebec.store.buffer0.align4.i32(i32 %new, i32 %0)
;   ret void
;
; 7:
;   %8 = shl i32 %i, 2
;   %9 = add i32 %0, %8
;   %10 = sub i32 %end, %i
;   %11 = icmp ugt i32 %10, 3
;   br i1 %11, label %12, label %18
;
; 12:
;   %13 = call <4 x i32> @xebec.load.buffer0.align4.v4i32(i32 %9)
;   %14 = extractelement <4 x i32> %13, i32 0
;   %15 = extractelement <4 x i32> %13, i32 1
;   %16 = extractelement <4 x i32> %13, i32 2
;   %17 = extractelement <4 x i32> %13, i32 3
;   br label %20
;
; 18:
;   %19 = call i32 @xebec.load.buffer0.align4.i32(i32 %9)
;   br label %20
;
; 20:
;   %21 = phi i32 [ %1, %loop ], [ 4, %12 ], [ 1, %18 ]
;   %22 = phi i32 [ %2, %loop ], [ %14, %12 ], [ %19, %18 ]
;   %23 = phi i32 [ %3, %loop ], [ %15, %12 ], [ undef, %18 ]
;   %24 = phi i32 [ %4, %loop ], [ %16, %12 ], [ undef, %18 ]
;   %25 = phi i32 [ undef, %loop ], [ %17, %12 ], [ undef, %18 ]
;   %26 = add i32 %21, -1
;   %27 = shl i32 %i, 2
;   %28 = add i32 %0, %27
;   %low = icmp ult i32 %22, %sum
;   br i1 %low, label %side, label %latch
; }

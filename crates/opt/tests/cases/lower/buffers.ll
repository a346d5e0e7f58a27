; passes: promote-buffers,simplify
; %forward needs no buffer offset. %signed may be indexed backwards, and %bytes may be unaligned.
define spir_kernel void @offsets(ptr addrspace(1) %forward, ptr addrspace(1) %signed, ptr addrspace(1) %bytes, i32 %i) {
  %unsigned = zext i32 %i to i64
  %a = getelementptr inbounds i32, ptr addrspace(1) %forward, i64 %unsigned
  %next = add nsw i32 %i, 1
  %b = getelementptr inbounds i32, ptr addrspace(1) %signed, i32 %next
  %c = getelementptr inbounds i8, ptr addrspace(1) %bytes, i64 %unsigned
  %x = load i32, ptr addrspace(1) %a, align 4
  store i32 %x, ptr addrspace(1) %b, align 4
  store i8 1, ptr addrspace(1) %c, align 1
  ret void
}

; A pointer that walks one buffer is an offset. One that may be in either of two stays a pointer.
define spir_kernel void @origins(ptr addrspace(1) %first, ptr addrspace(1) %second, i1 %which) {
entry:
  %end = getelementptr inbounds i32, ptr addrspace(1) %first, i64 100
  %either = select i1 %which, ptr addrspace(1) %first, ptr addrspace(1) %second
  br label %loop
loop:
  %at = phi ptr addrspace(1) [ %first, %entry ], [ %next, %loop ]
  %x = load i32, ptr addrspace(1) %either, align 4
  store i32 %x, ptr addrspace(1) %at, align 4
  %next = getelementptr inbounds i32, ptr addrspace(1) %at, i64 1
  %done = icmp eq ptr addrspace(1) %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; ---- expected ----
; define spir_kernel void @offsets(ptr addrspace(1) %forward, ptr addrspace(1) %signed, ptr addrspace(1) %bytes, i32 %i) {
;   %1 = call i32 @xebec.buffer_offset.1()
;   %2 = call i32 @xebec.buffer_offset.2()
;   %3 = shl i32 %i, 2
;   %4 = add i32 %1, %3
;   %5 = add i32 %i, %2
;   %x = call i32 @xebec.load.buffer0.align4.i32(i32 %3)
;   %6 = add i32 %4, 4
;   call void @xebec.store.buffer1.align4.i32(i32 %x, i32 %6)
;   call void @xebec.store.buffer2.align1.i8(i8 1, i32 %5)
;   ret void
; }
;
; define spir_kernel void @origins(ptr addrspace(1) %first, ptr addrspace(1) %second, i1 %which) {
; entry:
;   %either = select i1 %which, ptr addrspace(1) %first, ptr addrspace(1) %second
;   br label %loop
;
; loop:
;   %0 = phi i32 [ 0, %entry ], [ %1, %loop ]
;   %x = load i32, ptr addrspace(1) %either, align 4
;   call void @xebec.store.buffer0.align4.i32(i32 %x, i32 %0)
;   %1 = add i32 %0, 4
;   %done = icmp eq i32 %1, 400
;   br i1 %done, label %exit, label %loop
;
; exit:
;   ret void
; }

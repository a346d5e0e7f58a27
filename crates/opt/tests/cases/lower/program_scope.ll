; passes: default
@unused = internal addrspace(2) constant [64 x i32] zeroinitializer, align 4
@first = internal addrspace(2) constant [3 x i8] c"abc", align 1
@second = internal addrspace(2) constant [2 x i32] [i32 5, i32 6], align 8
@private = private constant [2 x i32] [i32 7, i32 8], align 4

; @second is at offset 8, after @first. @private is copied into the frame.
define spir_kernel void @tables(ptr addrspace(3) %out, i32 %i) {
  %x = load volatile i8, ptr addrspace(2) @first
  %y = load volatile i32, ptr addrspace(2) @second
  %at = getelementptr i32, ptr @private, i32 %i
  %z = load i32, ptr %at
  store i32 %z, ptr addrspace(3) %out
  ret void
}

; ---- expected ----
; define spir_kernel void @tables(ptr addrspace(3) %out, i32 %i) !xebec.memory !{i32 0, i32 8} {
;   %1 = call i32 @xebec.segment_address.constant.low()
;   %2 = call i32 @xebec.segment_address.constant.high()
;   call void @xebec.store.private.align4.i32(i32 7, i32 0)
;   call void @xebec.store.private.align4.i32(i32 8, i32 4)
;   %3 = call i32 @xebec.argument.1.offset0.i32()
;   %x = call i8 @xebec.load.flat.align4.volatile.i8(i32 %1, i32 %2)
;   %4 = add i32 %1, 8
;   %5 = icmp ugt i32 %1, %4
;   %6 = zext i1 %5 to i32
;   %7 = add i32 %2, %6
;   %y = call i32 @xebec.load.flat.align4.volatile.i32(i32 %4, i32 %7)
;   %8 = shl i32 %3, 2
;   %z = call i32 @xebec.load.private.align4.i32(i32 %8)
;   %9 = call i32 @xebec.argument.0.offset0.i32()
;   call void @xebec.store.local.align4.i32(i32 %z, i32 %9)
;   ret void
; }

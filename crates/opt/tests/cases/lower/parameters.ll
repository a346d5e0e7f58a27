; passes: default
%pair = type { i8, double }

; A struct by value never touches memory, and a double can be moved though not computed with.
define spir_kernel void @by_value(ptr addrspace(1) %out, ptr byval(%pair) align 8 %pair, <2 x i16> %vector) {
  %field = getelementptr %pair, ptr %pair, i32 0, i32 1
  %x = load double, ptr %field, align 8
  store double %x, ptr addrspace(1) %out, align 8
  %y = extractelement <2 x i16> %vector, i32 1
  %after = getelementptr i8, ptr addrspace(1) %out, i32 100
  store i16 %y, ptr addrspace(1) %after, align 4
  ret void
}

; ---- expected ----
; define spir_kernel void @by_value(ptr addrspace(1) %out, ptr byval(%struct.0) align 8 %pair, <2 x i16> %vector) {
;   %y = call i16 @xebec.argument.2.offset2.i16()
;   %1 = call i32 @xebec.argument.1.offset8.i32()
;   %2 = call i32 @xebec.argument.1.offset12.i32()
;   %3 = call <2 x i32> @xebec.build.v2i32(i32 %1, i32 %2)
;   call void @xebec.store.buffer0.align8.v2i32(<2 x i32> %3, i32 0)
;   call void @xebec.store.buffer0.align4.i16(i16 %y, i32 100)
;   ret void
; }

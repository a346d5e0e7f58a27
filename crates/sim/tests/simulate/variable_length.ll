; Puts n % 8 + 1 squares in an array, and returns the middle one plus n % 8. The array's length, 8 or 9, is the same
; in every lane: IGC's lanes overlap otherwise.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare i8* @llvm.stacksave()
declare void @llvm.stackrestore(i8*)

define spir_kernel void @squares(i32 addrspace(1)* %out, i32 addrspace(1)* %in) {
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %from = getelementptr i32, i32 addrspace(1)* %in, i64 %id
  %n = load i32, i32 addrspace(1)* %from
  %first = load i32, i32 addrspace(1)* %in
  %spare = and i32 %first, 1
  %count = add i32 %spare, 8
  %answer = call spir_func i32 @middle_square(i32 %n, i32 %count)
  %to = getelementptr i32, i32 addrspace(1)* %out, i64 %id
  store i32 %answer, i32 addrspace(1)* %to
  ret void
}

; IGC asks the driver for a stack only if there is a stack call.
define spir_func i32 @middle_square(i32 %n, i32 %count) noinline "referenced-indirectly" {
entry:
  %last = and i32 %n, 7
  %length = zext i32 %count to i64
  %top = call i8* @llvm.stacksave()
  %array = alloca i32, i64 %length, align 4
  br label %fill
fill:
  %i = phi i32 [ 0, %entry ], [ %next, %fill ]
  %square = mul i32 %i, %i
  %element = getelementptr i32, i32* %array, i32 %i
  store volatile i32 %square, i32* %element
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %last
  br i1 %more, label %fill, label %done
done:
  %half = lshr i32 %last, 1
  %middle = getelementptr i32, i32* %array, i32 %half
  %found = load volatile i32, i32* %middle
  call void @llvm.stackrestore(i8* %top)
  %sum = add i32 %found, %last
  ret i32 %sum
}

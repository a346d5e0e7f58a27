target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%struct.0 = type { i32, float }

@table = internal addrspace(2) constant <{ ptr, ptr addrspace(1), ptr }> <{ ptr @pair, ptr addrspace(1) @imported, ptr @shared }>, align 8
@imported = external addrspace(1) global [4 x i8], align 4
@once = linkonce_odr addrspace(1) global [4 x i8] zeroinitializer, align 4

define internal spir_func void @pair(ptr sret(%struct.0) %result, ptr nonnull byval(%struct.0) align 4 %copy) "referenced-indirectly" {
  ret void
}

define linkonce_odr spir_func i32 @shared(i32 %x) noinline "visaStackCall" {
  %y = call spir_func i32 @shared(i32 %x)
  ret i32 %y
}

define spir_kernel void @pointers(i1 %which, i64 %n) {
  %room = alloca [8 x i8], align 4
  %mark = call ptr @llvm.stacksave()
  %array = alloca i8, i64 %n, align 64
  %fixed = call ptr @xebec.allocate.align4.p0.i64(i64 12)
  %target = select i1 %which, ptr @pair, ptr null
  call spir_func void %target(ptr sret(%struct.0) %room, ptr byval(%struct.0) align 4 %array)
  call spir_func void %target(ptr sret(%struct.0) %array, ptr byval(%struct.0) align 4 %fixed)
  %known = call spir_func i32 bitcast (ptr @shared to ptr)(i32 1)
  call void @llvm.stackrestore(ptr %mark)
  ret void
}

declare spir_func i32 @through(i32, i32) "xebec-prototype" "xebec-convention"="(2)->(4)"

define internal spir_func i32 @lowered(i32 %low, i32 %high, i32 %byte) "xebec-subroutine" "xebec-convention"="(8 1)()->(4)" {
  %frame = call i32 @xebec.stack_frame.high()
  %mark = call i32 @xebec.save_stack.i32()
  %array = call i32 @xebec.allocate.align16.i32(i32 %low)
  %address = call i32 @xebec.function_address.low(ptr @pair)
  %target = call i32 @xebec.first_lane(i32 %address)
  %result = call spir_func i32 @through(i32 %byte, i32 %target)
  call void @xebec.restore_stack.i32(i32 %mark)
  ret i32 %result
}

declare ptr @llvm.stacksave()
declare ptr @xebec.allocate.align4.p0.i64(i64)
declare void @llvm.stackrestore(ptr)
declare i32 @xebec.stack_frame.high()
declare i32 @xebec.save_stack.i32()
declare i32 @xebec.allocate.align16.i32(i32)
declare i32 @xebec.function_address.low(ptr)
declare i32 @xebec.first_lane(i32)
declare void @xebec.restore_stack.i32(i32)

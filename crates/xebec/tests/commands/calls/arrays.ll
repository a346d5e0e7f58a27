; In each of n rounds, a work-item makes an array of (id + round) % 5 + 1 words. Another array outlives them all.
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)
declare i8* @llvm.stacksave()
declare void @llvm.stackrestore(i8*)

; Fills the array with start, start + 1 and so on.
define internal spir_func void @fill(i32* %array, i32 %count, i32 %start) noinline {
entry:
  br label %loop
loop:
  %index = phi i32 [0, %entry], [%next, %loop]
  %place = getelementptr i32, i32* %array, i32 %index
  %value = add i32 %start, %index
  store i32 %value, i32* %place, align 4
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

define spir_kernel void @test(i32 addrspace(1)* %out, i32 %n) {
entry:
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %length = add i32 %id, 1
  %outer = alloca i32, i32 %length, align 4
  call spir_func void @fill(i32* %outer, i32 %length, i32 1000)
  br label %loop
loop:
  %round = phi i32 [0, %entry], [%next, %loop]
  %sum = phi i32 [0, %entry], [%total, %loop]
  %mark = call i8* @llvm.stacksave()
  %mixed = add i32 %id, %round
  %last = urem i32 %mixed, 5
  %count = add i32 %last, 1
  %inner = alloca i32, i32 %count, align 64
  call spir_func void @fill(i32* %inner, i32 %count, i32 %round)
  %place = getelementptr i32, i32* %inner, i32 %last
  %value = load i32, i32* %place, align 4
  %total = add i32 %sum, %value
  call void @llvm.stackrestore(i8* %mark)
  %next = add i32 %round, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %end = getelementptr i32, i32* %outer, i32 %id
  %kept = load i32, i32* %end, align 4
  %result = add i32 %total, %kept
  %mine = getelementptr i32, i32 addrspace(1)* %out, i64 %wide
  store i32 %result, i32 addrspace(1)* %mine, align 4
  ret void
}

; The translator knows OpenCL's functions only in a module with this.
!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}

; Each work-item calls one function from a table, and then one that it passes on.
target triple = "spir64-unknown-unknown"

@table = internal addrspace(2) constant [3 x i32 (i32)*] [i32 (i32)* @double, i32 (i32)* @square, i32 (i32)* @add_id]

declare spir_func i64 @_Z13get_global_idj(i32)

define internal spir_func i32 @double(i32 %x) {
  %result = shl i32 %x, 1
  ret i32 %result
}

define internal spir_func i32 @square(i32 %x) {
  %result = mul i32 %x, %x
  ret i32 %result
}

define internal spir_func i32 @add_id(i32 %x) {
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %result = add i32 %x, %id
  ret i32 %result
}

define internal spir_func i32 @twice(i32 (i32)* %function, i32 %x) noinline {
  %once = call spir_func i32 %function(i32 %x)
  %result = call spir_func i32 %function(i32 %once)
  ret i32 %result
}

define spir_kernel void @test(i32 addrspace(1)* %out, i32 %n) {
entry:
  %id = call spir_func i64 @_Z13get_global_idj(i32 0)
  %index = urem i64 %id, 3
  %place = getelementptr [3 x i32 (i32)*], [3 x i32 (i32)*] addrspace(2)* @table, i64 0, i64 %index
  %listed = load i32 (i32)*, i32 (i32)* addrspace(2)* %place, align 8
  %first = call spir_func i32 %listed(i32 %n)
  %is_square = icmp eq i32 (i32)* %listed, @square
  br i1 %is_square, label %done, label %again
again:
  %is_odd = trunc i64 %id to i1
  %chosen = select i1 %is_odd, i32 (i32)* @square, i32 (i32)* @add_id
  %second = call spir_func i32 @twice(i32 (i32)* %chosen, i32 %first)
  br label %done
done:
  %result = phi i32 [%first, %entry], [%second, %again]
  %mine = getelementptr i32, i32 addrspace(1)* %out, i64 %id
  store i32 %result, i32 addrspace(1)* %mine, align 4
  ret void
}

; The translator knows OpenCL's functions only in a module with this.
!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}

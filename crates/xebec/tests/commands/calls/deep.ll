; Recursion n + id deep, with 64 bytes of variables at each level.
target triple = "spir64-unknown-unknown"

declare spir_func i64 @_Z13get_global_idj(i32)

define internal spir_func i32 @triangle(i32 %n) {
entry:
  %frame = alloca [16 x i32], align 4
  %index = and i32 %n, 15
  %place = getelementptr [16 x i32], [16 x i32]* %frame, i32 0, i32 %index
  store volatile i32 %n, i32* %place, align 4
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %last, label %deeper
deeper:
  %less = sub i32 %n, 1
  %below = call spir_func i32 @triangle(i32 %less)
  %kept = load volatile i32, i32* %place, align 4
  %sum = add i32 %below, %kept
  ret i32 %sum
last:
  ret i32 0
}

define spir_kernel void @test(i32 addrspace(1)* %out, i32 %n) {
  %wide = call spir_func i64 @_Z13get_global_idj(i32 0)
  %id = trunc i64 %wide to i32
  %depth = add i32 %n, %id
  %result = call spir_func i32 @triangle(i32 %depth)
  %mine = getelementptr i32, i32 addrspace(1)* %out, i64 %wide
  store i32 %result, i32 addrspace(1)* %mine, align 4
  ret void
}

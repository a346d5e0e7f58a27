; Recursion, arrays of variable length, and a private constant that outlasts the call which names it.
@primes = private constant [4 x i32] [i32 2, i32 3, i32 5, i32 7]

declare ptr @llvm.stacksave()
declare void @llvm.stackrestore(ptr)

define ptr @prime(i32 %n) noinline {
  %p = getelementptr i32, ptr @primes, i32 %n
  ret ptr %p
}

define i32 @sum(ptr %above, i32 %n) noinline {
entry:
  %mine = alloca i32
  %x = load i32, ptr %above
  %y = add i32 %x, %n
  store i32 %y, ptr %mine
  %done = icmp eq i32 %n, 0
  br i1 %done, label %end, label %deeper
deeper:
  %mark = call ptr @llvm.stacksave()
  %array = alloca i32, i32 %n, align 128
  %less = sub i32 %n, 1
  %last = getelementptr i32, ptr %array, i32 %less
  %bits = ptrtoint ptr %array to i32
  %misplaced = and i32 %bits, 127
  %z = add i32 %y, %misplaced
  store i32 %z, ptr %last
  %below = call i32 @sum(ptr %last, i32 %less)
  %again = load i32, ptr %last
  call void @llvm.stackrestore(ptr %mark)
  %own = load volatile i32, ptr %mine
  %both = add i32 %below, %again
  %r = mul i32 %both, %own
  ret i32 %r
end:
  ret i32 %y
}

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %p = call ptr @prime(i32 %n)
  %x = call i32 @sum(ptr %p, i32 %n)
  store i32 %x, ptr addrspace(1) %out
  ret void
}

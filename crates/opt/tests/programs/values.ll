; Every kind of parameter and result.
%small = type { i32, i16 }
%large = type { [20 x i32] }
%mixed = type { i64, <3 x float>, [2 x i8] }

define i1 @odd(i1 %b, i24 %x, half %h, <3 x i8> %v, ptr addrspace(1) %out) noinline {
  %wide = sext i24 %x to i32
  store i32 %wide, ptr addrspace(1) %out
  %bits = bitcast half %h to i16
  %last = extractelement <3 x i8> %v, i32 2
  %a = zext i16 %bits to i32
  %c = sext i8 %last to i32
  %sum = add i32 %a, %c
  %p = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %sum, ptr addrspace(1) %p
  %not = xor i1 %b, true
  ret i1 %not
}

define <4 x i64> @wide(<4 x i64> %v, i32 %n, ptr addrspace(1) %out) noinline {
  %early = icmp ult i32 %n, 2
  br i1 %early, label %constant, label %computed
constant:
  store volatile i32 %n, ptr addrspace(1) %out
  ret <4 x i64> zeroinitializer
computed:
  %r = mul <4 x i64> %v, %v
  ret <4 x i64> %r
}

define void @swap(ptr sret(%small) %result, ptr byval(%small) %s) noinline {
  %a = load i32, ptr %s
  %second = getelementptr %small, ptr %s, i32 0, i32 1
  %b = load i16, ptr %second
  store i32 99, ptr %s
  %new.a = zext i16 %b to i32
  %new.b = trunc i32 %a to i16
  store i32 %new.a, ptr %result
  %target = getelementptr %small, ptr %result, i32 0, i32 1
  store i16 %new.b, ptr %target
  ret void
}

define void @bump(ptr sret(%large) %result, ptr byval(%large) %s, i32 %n) noinline {
  %p = getelementptr i32, ptr %s, i32 %n
  %x = load i32, ptr %p
  %y = add i32 %x, 1000
  store i32 %y, ptr %p
  %all = load %large, ptr %s
  store %large %all, ptr %result
  ret void
}

define %mixed @by.value(%mixed %m, %large %l) noinline {
  %x = extractvalue %large %l, 0, 3
  %old = extractvalue %mixed %m, 0
  %wide = zext i32 %x to i64
  %new = add i64 %old, %wide
  %r = insertvalue %mixed %m, i64 %new, 0
  ret %mixed %r
}

define %large @large.value(%large %l, i32 %x) noinline {
  %r = insertvalue %large %l, i32 %x, 0, 19
  ret %large %r
}

define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in, i32 %n) {
  %s = alloca %small
  %t = alloca %small
  %l = alloca %large
  %m = alloca %large
  %b = trunc i32 %n to i1
  %x = load i24, ptr addrspace(1) %in
  %h = load half, ptr addrspace(1) %in
  %v = load <3 x i8>, ptr addrspace(1) %in
  %not = call i1 @odd(i1 %b, i24 %x, half %h, <3 x i8> %v, ptr addrspace(1) %out)
  %flag = zext i1 %not to i32
  %o2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  store i32 %flag, ptr addrspace(1) %o2

  %longs = load <4 x i64>, ptr addrspace(1) %in
  %o3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  %squares = call <4 x i64> @wide(<4 x i64> %longs, i32 %n, ptr addrspace(1) %o3)
  %o8 = getelementptr i32, ptr addrspace(1) %out, i32 8
  store <4 x i64> %squares, ptr addrspace(1) %o8

  %small = load %small, ptr addrspace(1) %in
  store %small %small, ptr %s
  call void @swap(ptr sret(%small) %t, ptr byval(%small) %s)
  %kept = load i32, ptr %s
  %swapped = load %small, ptr %t
  %o4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store i32 %kept, ptr addrspace(1) %o4
  %o5 = getelementptr i32, ptr addrspace(1) %out, i32 5
  %first = extractvalue %small %swapped, 0
  store i32 %first, ptr addrspace(1) %o5
  %o6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  %second = extractvalue %small %swapped, 1
  store i16 %second, ptr addrspace(1) %o6

  %large = load %large, ptr addrspace(1) %in
  store %large %large, ptr %l
  call void @bump(ptr sret(%large) %m, ptr byval(%large) %l, i32 %n)
  %before = load %large, ptr %l
  %after = load %large, ptr %m
  %o16 = getelementptr i32, ptr addrspace(1) %out, i32 16
  store %large %before, ptr addrspace(1) %o16
  %changed = call %large @large.value(%large %after, i32 %n)
  %o36 = getelementptr i32, ptr addrspace(1) %out, i32 36
  store %large %changed, ptr addrspace(1) %o36

  %mixed = load %mixed, ptr addrspace(1) %in
  %added = call %mixed @by.value(%mixed %mixed, %large %large)
  %o64 = getelementptr i32, ptr addrspace(1) %out, i32 64
  %long = extractvalue %mixed %added, 0
  store i64 %long, ptr addrspace(1) %o64
  %o66 = getelementptr i32, ptr addrspace(1) %out, i32 66
  %bytes = extractvalue %mixed %added, 2
  store [2 x i8] %bytes, ptr addrspace(1) %o66
  ret void
}

; passes: place-private-memory,lower-parameters,lower-addresses,remove-dead-code
; %before and %after share offset 0 with %first. %second does not: the loop carries %first past it.
; %third shares with %second, since each trip overwrites both.
define spir_kernel void @shared(i1 %again) {
entry:
  %before = alloca i32
  %first = alloca i32
  %second = alloca i32
  %third = alloca i32
  %after = alloca i32
  store volatile i32 1, ptr %before
  br label %loop
loop:
  %old = load volatile i32, ptr %first
  store volatile i32 2, ptr %first
  store volatile i32 3, ptr %second
  store volatile i32 %old, ptr %third
  br i1 %again, label %loop, label %exit
exit:
  store volatile i32 4, ptr %after
  ret void
}

; The address of %chosen goes where it is not followed, so its bytes stay its own.
define spir_kernel void @escaped(i1 %which) {
  %chosen = alloca i32
  %other = alloca i32
  %pointer = select i1 %which, ptr %chosen, ptr null
  store volatile i32 1, ptr %other
  store volatile i32 2, ptr %pointer
  ret void
}

; ---- expected ----
; define spir_kernel void @shared(i1 %again) !xebec.memory !{i32 0, i32 8} {
; entry:
;   %0 = call i8 @xebec.argument.0.offset0.i8()
;   %1 = trunc i8 %0 to i1
;   call void @xebec.store.private.align4.volatile.i32(i32 1, i32 0)
;   br label %loop
;
; loop:
;   %old = call i32 @xebec.load.private.align4.volatile.i32(i32 0)
;   call void @xebec.store.private.align4.volatile.i32(i32 2, i32 0)
;   call void @xebec.store.private.align4.volatile.i32(i32 3, i32 4)
;   call void @xebec.store.private.align4.volatile.i32(i32 %old, i32 4)
;   br i1 %1, label %loop, label %exit
;
; exit:
;   call void @xebec.store.private.align4.volatile.i32(i32 4, i32 0)
;   ret void
; }
;
; define spir_kernel void @escaped(i1 %which) !xebec.memory !{i32 0, i32 8} {
;   %1 = call i8 @xebec.argument.0.offset0.i8()
;   %2 = trunc i8 %1 to i1
;   %3 = select i1 %2, i32 0, i32 -1073741824
;   call void @xebec.store.private.align4.volatile.i32(i32 1, i32 4)
;   call void @xebec.store.private.align4.volatile.i32(i32 2, i32 %3)
;   ret void
; }
